//! The loops of a function that declare accesses parallel (LangRef, "'llvm.loop.parallel_accesses' Metadata").

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{Block, Function, Metadata, Module};
use llvet_semantics::decoded::parallel_access_groups;
use rustc_hash::FxHashSet;

/// A natural loop.
#[derive(Debug)]
pub(super) struct ParallelLoop {
    pub header: Block,
    pub blocks: FxHashSet<Block>,
    /// The access groups that every one of its back edges declares parallel.
    pub groups: Vec<Metadata>,
}

pub(super) fn parallel_loops(module: &Module, function: &Function) -> Vec<ParallelLoop> {
    let cfg = Cfg::new(function);
    let dominators = DominatorTree::new(&cfg);
    let groups_of = |latch: Block| {
        let branch = function.layout.last_inst(latch).expect("a block has a terminator");
        parallel_access_groups(module, &function[branch].attachments)
    };
    let loop_at = |header: Block| {
        let is_latch = |&block: &Block| dominators.is_reachable(block) && dominators.dominates(header, block);
        let latches: Vec<_> = cfg.predecessors(header).iter().copied().filter(is_latch).collect();
        let groups = latches.iter().map(|&latch| groups_of(latch)).reduce(|mut shared, others| {
            shared.retain(|group| others.contains(group));
            shared
        })?;
        (!groups.is_empty()).then(|| ParallelLoop { header, blocks: blocks_of_loop(&cfg, header, latches), groups })
    };
    function.layout.blocks().filter_map(loop_at).collect()
}

/// The header, and the blocks that reach a latch without passing it.
fn blocks_of_loop(cfg: &Cfg, header: Block, latches: Vec<Block>) -> FxHashSet<Block> {
    let (mut blocks, mut work) = (FxHashSet::from_iter([header]), latches);
    while let Some(block) = work.pop() {
        if blocks.insert(block) {
            work.extend_from_slice(cfg.predecessors(block));
        }
    }
    blocks
}
