//! Control flow: the graph, its dominators, and walks along it.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{Block, EntitySet, Function, Inst, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::body::Body;

/// A block with more edges than this, in or out, is *wide*. Nothing looks through all of them for the sake of one.
pub(crate) const MOST_EDGES: usize = 256;

/// How many instructions one question may look at.
pub(crate) const WALK_BUDGET: usize = 256;

pub(crate) struct Flow {
    pub cfg: Cfg,
    pub dominators: DominatorTree,
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    ranks: SecondaryMap<Block, u32>,
    guards: SecondaryMap<Block, Option<Block>>,
    children: SecondaryMap<Block, Vec<Block>>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let (dominators, order) = (DominatorTree::new(&cfg), cfg.reverse_postorder());
        let mut ranks = SecondaryMap::with_default(u32::MAX);
        let (mut guards, mut children) = (SecondaryMap::new(), SecondaryMap::<_, Vec<_>>::new());
        for (rank, &block) in (0..).zip(&order) {
            ranks[block] = rank;
            let Some(parent) = dominators.immediate_dominator(block) else { continue };
            children[parent].push(block);
            let is_guard = cfg.predecessors(block).len() == 1 && cfg.successors(parent).len() > 1;
            guards[block] = if is_guard { Some(block) } else { guards[parent] };
        }
        Self { cfg, dominators, order, ranks, guards, children }
    }

    /// Whether an edge into `block` comes from later in [`Flow::order`], or from unreachable code.
    pub fn heads_cycle(&self, block: Block) -> bool {
        self.cfg.predecessors(block).iter().any(|&source| self.ranks[source] >= self.ranks[block])
    }

    /// The edges out of a choice that every path to `block` takes, nearest first.
    pub fn guards(&self, block: Block) -> impl Iterator<Item = (Block, Block)> {
        let edge = |block: Block| self.guards[block].map(|target| (self.cfg.predecessors(target)[0], target));
        std::iter::successors(edge(block), move |&(from, _)| edge(from))
    }

    /// The blocks that `root` dominates, each directly before those that it dominates in turn.
    pub fn dominated_by(&self, root: Block) -> Vec<Block> {
        let (mut blocks, mut pending) = (Vec::new(), vec![root]);
        while let Some(block) = pending.pop() {
            blocks.push(block);
            pending.extend(self.children[block].iter().rev());
        }
        blocks
    }

    /// The blocks that can be entered after `start` is left.
    pub fn reachable_from(&self, start: Block) -> EntitySet<Block> {
        let (mut reached, mut pending) = (EntitySet::new(), vec![start]);
        while let Some(block) = pending.pop() {
            pending.extend(self.cfg.successors(block).iter().filter(|&&next| reached.insert(next)));
        }
        reached
    }

    /// Whether `test` holds of all that can run after `from` and before `to`, which `from` dominates.
    pub fn all_between(&self, body: &Body, from: Inst, to: Inst, mut test: impl FnMut(Inst) -> bool) -> bool {
        let (mut budget, mut entered) = (WALK_BUDGET, FxHashSet::default());
        let mut pending = vec![(body.block_of(to), body.layout().previous_inst(to))];
        'paths: while let Some((block, last)) = pending.pop() {
            for inst in std::iter::successors(last, |&inst| body.layout().previous_inst(inst)) {
                if inst == from {
                    continue 'paths;
                }
                budget -= 1;
                if budget == 0 || !test(inst) {
                    return false;
                }
            }
            let sources = self.cfg.predecessors(block).iter().filter(|&&it| self.dominators.is_reachable(it));
            pending.extend(sources.filter(|&&it| entered.insert(it)).map(|&it| (it, Some(body.terminator(it)))));
        }
        true
    }
}

impl Body<'_> {
    /// The instructions before `inst` in its block, nearest first.
    pub fn before(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        std::iter::successors(Some(inst), |&inst| self.layout().previous_inst(inst)).skip(1)
    }

    /// `inst` and the instructions after it in its block.
    pub fn onwards(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        std::iter::successors(Some(inst), |&inst| self.layout().next_inst(inst))
    }
}
