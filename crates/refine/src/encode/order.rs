//! The order in which blocks are encoded: loops nested by strongly connected components, irreducible ones too.
//!
//! Every edge goes forward in it, or back to the head of a loop that it is in.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{Block, Function};
use rustc_hash::{FxHashMap, FxHashSet};

/// A block, or a whole loop.
pub enum Region {
    Block(Block),
    /// An index into [`Order::loops`].
    Loop(usize),
}

pub struct Loop {
    pub head: Block,
    /// What follows the head.
    pub body: Vec<Region>,
    pub members: FxHashSet<Block>,
}

#[derive(Default)]
pub struct Order {
    pub regions: Vec<Region>,
    pub loops: Vec<Loop>,
    innermost: FxHashMap<Block, usize>,
    /// Whether each loop is entered only at its head.
    pub is_reducible: bool,
}

impl Order {
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let mut order = Self::default();
        order.regions = order.arrange(&cfg, &cfg.reverse_postorder());
        let dominators = DominatorTree::new(&cfg);
        let has_one_entry = |cycle: &Loop| cycle.members.iter().all(|&block| dominators.dominates(cycle.head, block));
        order.is_reducible = order.loops.iter().all(has_one_entry);
        order
    }

    /// Whether a use in `user` of what `definer` defines always sees the run of `definer` that was encoded last.
    pub fn sees_latest(&self, definer: Block, user: Block) -> bool {
        let is_inside = |&index: &usize| self.is_reducible && self.loops[index].members.contains(&user);
        self.innermost.get(&definer).is_none_or(is_inside)
    }

    /// Kosaraju's algorithm on the graph of `blocks` alone.
    fn arrange(&mut self, cfg: &Cfg, blocks: &[Block]) -> Vec<Region> {
        let mut unseen: FxHashSet<Block> = blocks.iter().copied().collect();
        let mut unplaced = unseen.clone();
        let mut finished = Vec::new();
        blocks.iter().for_each(|&block| visit(block, &|block| cfg.successors(block), &mut unseen, &mut finished));
        let mut regions = Vec::new();
        for &head in finished.iter().rev() {
            let mut component = Vec::new();
            visit(head, &|block| cfg.predecessors(block), &mut unplaced, &mut component);
            if component.len() > 1 || component.len() == 1 && cfg.successors(head).contains(&head) {
                let members: FxHashSet<Block> = component.into_iter().collect();
                let rest: Vec<Block> = blocks.iter().copied().filter(|b| *b != head && members.contains(b)).collect();
                let index = self.loops.len();
                self.innermost.extend(members.iter().map(|&block| (block, index)));
                self.loops.push(Loop { head, body: Vec::new(), members });
                self.loops[index].body = self.arrange(cfg, &rest);
                regions.push(Region::Loop(index));
            } else {
                regions.extend(component.into_iter().map(Region::Block));
            }
        }
        regions
    }
}

fn visit<'a>(
    block: Block,
    next: &dyn Fn(Block) -> &'a [Block],
    unseen: &mut FxHashSet<Block>,
    finished: &mut Vec<Block>,
) {
    if unseen.remove(&block) {
        next(block).iter().for_each(|&other| visit(other, next, unseen, finished));
        finished.push(block);
    }
}
