//! Allocas that take more stack on each turn of a loop.
//!
//! An `alloca` lasts until its function returns or `llvm.stackrestore` releases it. Lifetime markers release nothing.
//! A correct program may do this, so it is only a note.

use llvet_ir::analysis::Cfg;
use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{Block, EntitySet, InstKind};
use llvet_semantics::decoded::Effect;

use crate::body::LintedFunction;

/// `blocks` are the reachable ones, in reverse postorder.
pub(super) fn check(body: LintedFunction<'_>, cfg: &Cfg, blocks: &[Block]) -> Vec<Finding> {
    let function = body.function;
    let mut findings = Vec::new();
    for members in outermost_loops(cfg, blocks) {
        let insts = || members.iter().flat_map(|&block| function.layout.block_insts(block));
        if insts().any(|inst| body.effect(inst) == Some(Effect::StackRestore)) {
            continue;
        }
        for alloca in insts().filter(|&inst| matches!(function[inst].kind, InstKind::Alloca { .. })) {
            let message = format!(
                "{} takes more stack on each turn of its loop, until the function returns",
                body.show_alloca(alloca)
            );
            let help = "if no later turn uses it, move it to the entry block or release it with `llvm.stackrestore`";
            findings.push(Finding::new(Rule::AllocaInLoop, message).at(function[alloca].location).with_help(help));
        }
    }
    findings
}

/// The strongly connected components that hold a cycle, by Kosaraju's algorithm.
///
/// This relies on `blocks` being in reverse postorder: then the unplaced blocks that reach one are its component.
fn outermost_loops(cfg: &Cfg, blocks: &[Block]) -> Vec<Vec<Block>> {
    let mut unplaced = EntitySet::new();
    unplaced.extend(blocks.iter().copied());
    let mut loops = Vec::new();
    for &head in blocks {
        if !unplaced.remove(head) {
            continue;
        }
        let (mut members, mut pending) = (Vec::new(), vec![head]);
        while let Some(block) = pending.pop() {
            members.push(block);
            pending.extend(cfg.predecessors(block).iter().filter(|&&from| unplaced.remove(from)));
        }
        if members.len() > 1 || cfg.successors(head).contains(&head) {
            loops.push(members);
        }
    }
    loops
}
