//! Where blocks and instructions sit: linked lists, so that every edit takes constant time.
//!
//! An entity that is not in the layout is not part of the function, although its id stays valid.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{Block, Inst};

#[derive(Clone, Copy, Debug, Default)]
struct BlockNode {
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
}

#[derive(Clone, Copy, Debug, Default)]
struct InstNode {
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
}

/// The order of a function's blocks, and of each block's instructions.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    blocks: SecondaryMap<Block, BlockNode>,
    insts: SecondaryMap<Inst, InstNode>,
    first: Option<Block>,
    last: Option<Block>,
}

impl Layout {
    /// The first block; a declaration has none.
    pub fn entry(&self) -> Option<Block> {
        self.first
    }

    /// The blocks in order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone + '_ {
        std::iter::successors(self.first, |&block| self.next_block(block))
    }

    /// The block after `block`.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// Whether `block` is in the function.
    pub fn contains_block(&self, block: Block) -> bool {
        self.first == Some(block) || self.blocks[block].previous.is_some()
    }

    /// The instructions of `block` in order.
    pub fn block_insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// Every instruction, block by block.
    pub fn insts(&self) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.blocks().flat_map(|block| self.block_insts(block))
    }

    /// The first instruction of `block`.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The block that holds `inst`.
    #[inline]
    pub fn inst_block(&self, inst: Inst) -> Option<Block> {
        self.insts[inst].block.expand()
    }

    /// Puts a block that is not in the function last.
    pub fn append_block(&mut self, block: Block) {
        self.link_block(block, self.last, None);
    }

    /// Puts a block that is not in the function just after one that is.
    pub fn insert_block_after(&mut self, block: Block, after: Block) {
        self.link_block(block, Some(after), self.next_block(after));
    }

    /// Puts a block that is not in the function just before one that is.
    pub fn insert_block_before(&mut self, block: Block, before: Block) {
        self.link_block(block, self.blocks[before].previous.expand(), Some(before));
    }

    fn link_block(&mut self, block: Block, previous: Option<Block>, next: Option<Block>) {
        assert!(!self.contains_block(block), "{block} is already in the function");
        self.join_blocks(previous, Some(block));
        self.join_blocks(Some(block), next);
    }

    fn join_blocks(&mut self, previous: Option<Block>, next: Option<Block>) {
        match previous {
            Some(previous) => self.blocks[previous].next = next.into(),
            None => self.first = next,
        }
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.last = previous,
        }
    }

    /// Takes `block` out of the function, if it is in. It keeps its instructions, and may be put back.
    pub fn remove_block(&mut self, block: Block) {
        if self.contains_block(block) {
            let node = &mut self.blocks[block];
            let (previous, next) = (node.previous.take(), node.next.take());
            self.join_blocks(previous, next);
        }
    }

    /// Puts an instruction that is in no block at the end of `block`.
    pub fn append_inst(&mut self, inst: Inst, block: Block) {
        self.link_inst(inst, block, self.last_inst(block), None);
    }

    /// Puts an instruction that is in no block just before one that is.
    pub fn insert_inst_before(&mut self, inst: Inst, before: Inst) {
        let block = self.inst_block(before).expect("the neighbour is in a block");
        self.link_inst(inst, block, self.previous_inst(before), Some(before));
    }

    /// Puts an instruction that is in no block just after one that is.
    pub fn insert_inst_after(&mut self, inst: Inst, after: Inst) {
        let block = self.inst_block(after).expect("the neighbour is in a block");
        self.link_inst(inst, block, Some(after), self.next_inst(after));
    }

    fn link_inst(&mut self, inst: Inst, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        assert!(self.inst_block(inst).is_none(), "{inst} is already in a block");
        self.insts[inst].block = block.into();
        self.join_insts(block, previous, Some(inst));
        self.join_insts(block, Some(inst), next);
    }

    fn join_insts(&mut self, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        match previous {
            Some(previous) => self.insts[previous].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self.insts[next].previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
    }

    /// Takes `inst` out of its block, if it is in one. It may be put back anywhere.
    pub fn remove_inst(&mut self, inst: Inst) {
        let node = std::mem::take(&mut self.insts[inst]);
        if let Some(block) = node.block.expand() {
            self.join_insts(block, node.previous.expand(), node.next.expand());
        }
    }
}
