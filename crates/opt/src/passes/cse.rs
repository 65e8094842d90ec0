//! `cse`: replaces a computation by an equal one that dominates it, and a load by what was last loaded or stored there.
//!
//! The instruction that stays now stands for both, so it keeps only the flags and metadata that both had.

use llvet_ir::{Block, Inst, InstKind, Metadata, Module, NodeKind, Symbol, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::flow::Flow;
use crate::analysis::memory::AliasAnalysis;
use crate::body::Body;
use crate::pattern::{Op, is_commutative, predicate};

/// What makes two instructions give the same value.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Computed(InstKind, Type),
    /// The contents of memory at an address.
    Contents(Value, Type),
}

pub(super) fn run(body: &mut Body) {
    let (flow, memory, has_statepoints) = (body.flow(), AliasAnalysis::new(body), body.has_statepoints());
    let mut seen: FxHashMap<Key, Vec<(Block, Inst)>> = FxHashMap::default();
    for inst in body.insts_of(&flow.dominated_by(body.entry())) {
        let Some(key) = key(body, inst) else { continue };
        let (block, candidates) = (body.block_of(inst), seen.entry(key).or_default());
        // The walk never returns below a block that it has left.
        while candidates.pop_if(|(from, _)| !flow.dominators.dominates(*from, block)).is_some() {}
        let still_holds = |earlier| match body.plain_load(inst) {
            Some(pointer) => is_unchanged(body, &flow, &memory, [earlier, inst], pointer),
            None if has_statepoints => flow.all_between(body, earlier, inst, |it| !body.is_statepoint(it)),
            None => true,
        };
        match candidates.last().map(|entry| entry.1) {
            Some(earlier) if body.plain_store(inst).is_none() && still_holds(earlier) => merge(body, earlier, inst),
            _ => candidates.push((block, inst)),
        }
    }
}

fn key(body: &Body, inst: Inst) -> Option<Key> {
    if let Some(pointer) = body.plain_load(inst) {
        return Some(Key::Contents(pointer, body[inst].ty));
    }
    if let Some((value, pointer)) = body.plain_store(inst) {
        return Some(Key::Contents(pointer, body.type_of(value)));
    }
    let kind = match body.op(inst.into()) {
        _ if !body.is_pure(inst) => return None,
        Op::Binary(op, a, b) if is_commutative(op) && b < a => Op::Binary(op, b, a).kind(),
        Op::Compare(stated, a, b) if b < a => Op::Compare(predicate::swapped(stated), b, a).kind(),
        _ => body[inst].kind.clone(),
    };
    Some(Key::Computed(kind, body[inst].ty))
}

fn is_unchanged(body: &Body, flow: &Flow, memory: &AliasAnalysis, [earlier, load]: [Inst; 2], pointer: Value) -> bool {
    let place = body.typed_place(pointer, body[load].ty);
    flow.all_between(body, earlier, load, |inst| !memory.access(body, inst, place).writes())
}

fn merge(body: &mut Body, kept: Inst, gone: Inst) {
    if let Some((value, _)) = body.plain_store(kept) {
        return body.replace(gone, value);
    }
    let (flags, mut attachments) = (body[kept].flags & body[gone].flags, body[kept].attachments.clone());
    attachments.0.retain(|&mut (kind, node)| {
        kind == Symbol::DBG || body[gone].attachments.get(kind).is_some_and(|other| same_node(body.module, node, other))
    });
    body.edit(kept, |data| (data.flags, data.attachments) = (flags, attachments));
    body.replace(gone, kept.into());
}

fn same_node(module: &Module, a: Metadata, b: Metadata) -> bool {
    let contents =
        |id| Some(module.node(id)).filter(|it| it.kind == NodeKind::Tuple && !it.distinct).map(|it| it.operands);
    a == b || contents(a).is_some() && contents(a) == contents(b)
}
