//! Passes the original instead of a copy, where the callee can neither change the argument nor tell its address.
//!
//! The copy stays, for `dse` to remove if nothing else reads it.

use llvet_ir::{Inst, Value};

use super::CopyOptimizer;
use crate::analysis::flow::WALK_BUDGET;

impl CopyOptimizer<'_, '_> {
    pub(super) fn pass_originals(&mut self, call: Inst) {
        for index in 0..self.body[call].kind.as_call().map_or(0, |call| call.args.len()) {
            if let Some(original) = self.original(call, index) {
                self.replace_arguments(call, original, |position, _| position == index);
            }
        }
    }

    fn original(&self, inst: Inst, index: usize) -> Option<Value> {
        let body = &*self.body;
        // A `tail` call promises to leave the caller's slots alone.
        let call = body[inst].kind.as_call().filter(|call| call.tail.is_none() && body.is_uncaptured(call, index))?;
        let slot = call.args[index];
        let size = self.memory.slot_size(body, slot)?;
        let whole = body.place(slot, Some(size));
        let writer = body.before(inst).take(WALK_BUDGET).find(|&it| self.access(it, whole).writes())?;
        let copy = self.copy(writer).filter(|copy| copy.target == slot && copy.size == size)?;
        let source = body.place(copy.source, Some(size));
        // `byval` makes its own copy before the callee runs, so what the callee then writes does not matter.
        let contract = body.argument_contract(call, index);
        let stays_equal =
            contract.byval.is_some() || !self.access(inst, whole).writes() && !self.access(inst, source).writes();
        let hands_over =
            contract.value.writable || contract.pointer.dead_on_return.is_some() || contract.pointer.dead_on_unwind;
        let is_sound = stays_equal
            && !hands_over
            && self.is_aligned_like(copy.source, slot)
            && !self.memory.may_alias(body, source, whole)
            && self.flow.all_between(body, writer, inst, |it| !self.access(it, source).writes());
        is_sound.then_some(copy.source)
    }
}
