//! Functions: their signature, the blocks and instructions that they own, and edits to those.
//!
//! There are no use lists. Replacing uses sweeps the function, so replace many at once with [`Function::map_values`].

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::{
    Align, AttributeList, Block, Constant, Convention, Inst, InstData, InstKind, Layout, Location, Name, Symbol, Type,
    Types, Value,
};

/// A function's declaration or definition. What all globals have is in [`crate::GlobalData`].
#[derive(Clone, Debug)]
pub struct Function {
    /// Its function type.
    pub ty: Type,
    /// Its return type, as in `ty`.
    pub result: Type,
    /// Its fixed parameters, with the types in `ty`.
    pub params: Vec<Param>,
    /// Whether it takes more arguments, as in `ty`.
    pub variadic: bool,
    /// Its calling convention.
    pub convention: Convention,
    /// Its attributes, and those of its result and parameters.
    pub attributes: AttributeList,
    /// `gc "name"`
    pub gc: Option<Symbol>,
    /// `prefalign(N)`, from LLVM 23.
    pub preferred_align: Option<Align>,
    /// `prefix`
    pub prefix: Option<Constant>,
    /// `prologue`
    pub prologue: Option<Constant>,
    /// `personality`
    pub personality: Option<Constant>,
    /// Every instruction made for it, including those no longer in the layout.
    pub insts: PrimaryMap<Inst, InstData>,
    /// Every block made for it, including those no longer in the layout.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Which blocks and instructions it has, and in what order.
    pub layout: Layout,
}

/// A parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    /// Its type.
    pub ty: Type,
    /// Its name.
    pub name: Name,
}

/// A basic block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockData {
    /// Its label.
    pub name: Name,
    /// Where its label is, or else its first instruction.
    pub location: Location,
}

impl Function {
    /// A declaration with the function type `ty`.
    ///
    /// # Panics
    /// If `ty` is not a function type.
    pub fn new(types: &Types, ty: Type) -> Self {
        let signature = types.as_function(ty).expect("a function has a function type");
        Self {
            ty,
            result: signature.result,
            params: signature.params.iter().map(|&ty| Param { ty, name: Name::None }).collect(),
            variadic: signature.variadic,
            convention: Convention::C,
            attributes: AttributeList::default(),
            gc: None,
            preferred_align: None,
            prefix: None,
            prologue: None,
            personality: None,
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            layout: Layout::default(),
        }
    }

    /// Whether it has no body.
    pub fn is_declaration(&self) -> bool {
        self.layout.entry().is_none()
    }

    /// The last instruction of `block`, if that is a terminator.
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.layout.last_inst(block).filter(|&inst| self[inst].kind.is_terminator())
    }

    /// The target of each edge out of `block`, with repeats.
    pub fn successors(&self, block: Block) -> SmallVec<[Block; 4]> {
        self.terminator(block).map(|inst| self[inst].kind.successors()).unwrap_or_default()
    }

    /// The phis at the start of `block`.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.layout.block_insts(block).take_while(|&inst| self[inst].kind.is_phi())
    }

    /// The first instruction of `block` that is not a phi.
    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.layout.block_insts(block).find(|&inst| !self[inst].kind.is_phi())
    }

    /// Adds an empty block at the end.
    pub fn append_block(&mut self, name: Name) -> Block {
        let block = self.blocks.push(BlockData { name, location: Location::default() });
        self.layout.append_block(block);
        block
    }

    /// Adds an instruction at the end of `block`.
    pub fn append_inst(&mut self, block: Block, data: InstData) -> Inst {
        let inst = self.insts.push(data);
        self.layout.append_inst(inst, block);
        inst
    }

    /// Adds an instruction just before `before`.
    pub fn insert_before(&mut self, before: Inst, data: InstData) -> Inst {
        let inst = self.insts.push(data);
        self.layout.insert_inst_before(inst, before);
        inst
    }

    /// Adds an instruction just after `after`.
    pub fn insert_after(&mut self, after: Inst, data: InstData) -> Inst {
        let inst = self.insts.push(data);
        self.layout.insert_inst_after(inst, after);
        inst
    }

    /// Takes `inst` out, handing its debug records to the next instruction. Its uses are the caller's to replace.
    pub fn remove_inst(&mut self, inst: Inst) {
        if let Some(next) = self.layout.next_inst(inst) {
            let mut records = std::mem::take(&mut self[inst].debug_records);
            records.append(&mut self[next].debug_records);
            self[next].debug_records = records;
        }
        self.layout.remove_inst(inst);
    }

    /// Passes every operand, and every value in a debug record, through `map`.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        for inst in self.layout.insts() {
            let data = &mut self.insts[inst];
            data.kind.for_each_operand_mut(|value| *value = map(*value));
            for record in &mut data.debug_records {
                record.for_each_value_mut(|value| *value = map(*value));
            }
        }
    }

    /// Replaces every use of `old` by `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.map_values(|value| if value == old { new } else { value });
    }

    /// Makes the phis of `block` take from `new` what they took from `old`.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |incoming| {
            incoming.iter_mut().filter(|(_, from)| *from == old).for_each(|(_, from)| *from = new);
        });
    }

    /// Drops from each phi of `block` one entry for `predecessor`, as when one edge is removed.
    pub fn remove_phi_edge(&mut self, block: Block, predecessor: Block) {
        self.edit_phis(block, |incoming| {
            if let Some(index) = incoming.iter().position(|&(_, from)| from == predecessor) {
                incoming.remove(index);
            }
        });
    }

    fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Vec<(Value, Block)>)) {
        for inst in self.layout.block_insts(block) {
            let InstKind::Phi { incoming } = &mut self.insts[inst].kind else { break };
            edit(incoming);
        }
    }

    /// Moves `first` and all after it to a new block, which the old one then branches to. Phis are kept right.
    ///
    /// # Panics
    /// If `first` is in no block.
    pub fn split_block(&mut self, first: Inst, name: Name) -> Block {
        let old = self.layout.inst_block(first).expect("the instruction is in a block");
        let location = self[first].location;
        let new = self.blocks.push(BlockData { name, location });
        self.layout.insert_block_after(new, old);
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.layout.next_inst(inst);
            self.layout.remove_inst(inst);
            self.layout.append_inst(inst, new);
        }
        self.append_inst(old, InstData { location, ..InstData::new(InstKind::Br { target: new }, Type::VOID) });
        let mut successors = self.successors(new);
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            self.replace_phi_predecessor(successor, old, new);
        }
        new
    }

    /// Drops the body, leaving a declaration.
    pub fn clear_body(&mut self) {
        (self.insts, self.blocks, self.layout) = Default::default();
        (self.prefix, self.prologue, self.personality) = (None, None, None);
    }
}

impl Index<Inst> for Function {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Function {
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
