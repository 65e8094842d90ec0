//! `dse`: removes a store, `memset` or `memcpy` if on every path its bytes are overwritten or die before they are read.
//!
//! Each store follows the paths that leave it, so a function pays only for the stores that it has.

use llvet_ir::{Inst, InstKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::flow::{Flow, WALK_BUDGET};
use crate::analysis::memory::{AliasAnalysis, Place};
use crate::body::Body;

/// What becomes of the stored bytes at one instruction.
enum Fate {
    Seen,
    Gone,
    Kept,
}

pub(super) fn run(body: &mut Body) {
    let (flow, memory) = (body.flow(), AliasAnalysis::new(body));
    let mut unread: FxHashMap<Value, bool> = FxHashMap::default();
    // Going backwards, a copy is gone by the time that the stores which only it read are looked at.
    for inst in body.insts_of(&flow.order).into_iter().rev() {
        let Some(place) = body.written_place(inst) else { continue };
        let slot = place.address.object.filter(|&object| body.is_alloca(object));
        let is_unread =
            slot.is_some_and(|slot| *unread.entry(slot).or_insert_with(|| is_never_read(body, &memory, slot)));
        if is_unread || is_dead(body, &flow, &memory, inst, place) {
            body.erase(inst);
        }
    }
}

fn is_never_read(body: &Body, memory: &AliasAnalysis, slot: Value) -> bool {
    let whole = body.place(slot, None);
    body.accesses(slot).is_some_and(|all| all.into_iter().all(|inst| !memory.access(body, inst, whole).reads()))
}

fn is_dead(body: &Body, flow: &Flow, memory: &AliasAnalysis, store: Inst, place: Place) -> bool {
    let (mut budget, mut entered) = (WALK_BUDGET, FxHashSet::default());
    let mut pending = Vec::from_iter(body.layout().next_inst(store));
    'paths: while let Some(first) = pending.pop() {
        for inst in body.onwards(first) {
            budget -= 1;
            match fate(body, memory, inst, place) {
                _ if budget == 0 => return false,
                Fate::Seen => return false,
                Fate::Gone => continue 'paths,
                Fate::Kept => {}
            }
        }
        let next = flow.cfg.successors(body.block_of(first)).iter().filter(|&&block| entered.insert(block));
        pending.extend(next.filter_map(|&block| body.layout().first_inst(block)));
    }
    true
}

fn fate(body: &Body, memory: &AliasAnalysis, inst: Inst, place: Place) -> Fate {
    let on_stack = place.address.object.is_some_and(|object| body.is_alloca(object));
    let leaves = body.may_unwind(inst) || matches!(body[inst].kind, InstKind::Ret { .. });
    // Once a loop has computed the address anew, an equal pointer is no longer the same place.
    let is_recomputed = [Some(place.address.root), place.address.object].contains(&Some(inst.into()));
    if is_recomputed || leaves && !on_stack || memory.access(body, inst, place).reads() {
        return Fate::Seen;
    }
    let marked = body[inst].kind.as_call().filter(|_| body.is_lifetime_marker(inst)).map(|call| call.args[0]);
    let is_overwritten = body.written_place(inst).is_some_and(|written| written.covers(place));
    if is_overwritten || marked.is_some() && marked == place.address.object { Fate::Gone } else { Fate::Kept }
}
