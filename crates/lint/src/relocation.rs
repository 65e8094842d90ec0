//! Collected pointers that are used after a statepoint, which may have moved what they point to.
//!
//! From each use, the search goes backwards to the pointer's definition. It visits a block once for each pointer
//! that is live there, so it costs what computing liveness does.

use std::collections::HashSet;

use llvet_ir::analysis::{Cfg, relocated_pointers};
use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{Block, CastOp, Inst, InstKind, SecondaryMap, Value};
use llvet_semantics::decoded::{Effect, GcOp};

use crate::body::LintedFunction;

/// The address space of collected pointers, by the convention of every statepoint strategy in LLVM.
const COLLECTED_SPACE: u32 = 1;

/// A point in a block: what is known there of the instructions before it.
#[derive(Clone, Copy)]
struct Point {
    block: Block,
    /// The nearest statepoint before it in the block.
    statepoint: Option<Inst>,
}

struct Search<'a> {
    body: LintedFunction<'a>,
    cfg: &'a Cfg,
    positions: SecondaryMap<Inst, usize>,
    last_statepoints: SecondaryMap<Block, Option<Inst>>,
    /// The pointer for which each block was last entered from its end.
    visited: SecondaryMap<Block, Option<Value>>,
}

/// Reports each pointer once, at its first stale use. `blocks` are the reachable ones.
pub(super) fn check(body: LintedFunction<'_>, cfg: &Cfg, blocks: &[Block]) -> Vec<Finding> {
    let function = body.function;
    if function.gc.is_none() {
        return Vec::new();
    }
    let (positions, last_statepoints, visited) = Default::default();
    let mut search = Search { body, cfg, positions, last_statepoints, visited };
    let mut uses = Vec::new();
    let mut phi_uses = Vec::new();
    for &block in blocks {
        for (position, inst) in function.layout.block_insts(block).enumerate() {
            search.positions[inst] = position;
            let point = Point { block, statepoint: search.last_statepoints[block] };
            match &function[inst].kind {
                InstKind::Phi { incoming } => {
                    phi_uses.extend(incoming.iter().map(|&(value, from)| (value, inst, from)))
                }
                // Moving an object does not change whether a pointer to it is null.
                InstKind::ICmp { lhs, rhs, .. } if lhs.as_constant().or(rhs.as_constant()).is_some() => {}
                kind => kind.for_each_operand(|value| uses.push((value, inst, point))),
            }
            if body.effect(inst) == Some(Effect::Gc(GcOp::Statepoint)) {
                search.last_statepoints[block] = Some(inst);
            }
        }
    }
    uses.extend(phi_uses.into_iter().map(|(value, phi, from)| (value, phi, search.end_of(from))));
    let types = &body.module.types;
    let relocated = relocated_values(body);
    uses.retain(|&(value, ..)| {
        let has_collected_type = types.address_space(types.scalar(body.ty(value))) == Some(COLLECTED_SPACE);
        value.as_constant().is_none() && (has_collected_type || relocated.contains(&value))
    });
    uses.sort_by_key(|&(value, user, _)| (value, function[user].location));

    let stale_use = |uses: &[(Value, Inst, Point)]| {
        let (user, statepoint) =
            uses.iter().find_map(|&(value, user, point)| Some((user, search.statepoint_before(value, point)?)))?;
        let finding = Finding::new(
            Rule::UnrelocatedPointer,
            "a collected pointer is used after a statepoint, without being relocated",
        )
        .at(function[user].location)
        .with_related(function[statepoint].location, "the collector may move its object here")
        .with_help("list it in the \"gc-live\" bundle, and use the result of `llvm.experimental.gc.relocate` instead");
        Some(finding)
    };
    uses.chunk_by(|a, b| a.0 == b.0).filter_map(stale_use).collect()
}

/// What `gc.relocate` takes and gives: all that marks a pointer of another address space as the collector's.
fn relocated_values(body: LintedFunction<'_>) -> HashSet<Value> {
    // A local never moves, and nor does a tagged integer.
    let may_move = |&[source, _]: &[Value; 2]| {
        let definition = source.as_inst().map(|inst| &body.function[inst].kind);
        !matches!(definition, Some(InstKind::Alloca { .. } | InstKind::Cast { op: CastOp::IntToPtr, .. }))
    };
    relocated_pointers(body.module, body.function).into_iter().filter(may_move).flatten().collect()
}

impl Search<'_> {
    fn end_of(&self, block: Block) -> Point {
        Point { block, statepoint: self.last_statepoints[block] }
    }

    /// A statepoint on some path from the definition of `pointer` to `point`.
    fn statepoint_before(&mut self, pointer: Value, point: Point) -> Option<Inst> {
        let definition = pointer.as_inst();
        let home = definition.and_then(|inst| self.body.function.layout.inst_block(inst));
        let mut pending = vec![point];
        while let Some(Point { block, statepoint }) = pending.pop() {
            let defined_here = definition.filter(|_| home == Some(block));
            match (statepoint, defined_here) {
                (Some(statepoint), Some(inst)) if self.positions[statepoint] <= self.positions[inst] => {}
                (Some(statepoint), _) => return Some(statepoint),
                (None, Some(_)) => {}
                (None, None) => {
                    for &from in self.cfg.predecessors(block) {
                        if self.visited[from].replace(pointer) != Some(pointer) {
                            pending.push(self.end_of(from));
                        }
                    }
                }
            }
        }
        None
    }
}
