//! `memcpy`: three ways to do without a copy into or out of a stack slot.

mod argument;
mod call_slot;
mod stack_move;

use llvet_ir::{Inst, Value};

use crate::analysis::flow::Flow;
use crate::analysis::memory::{AliasAnalysis, Place};
use crate::body::Body;
use crate::program::CalleeKind;

/// A `memcpy` or `memmove` of a constant size other than zero, between two pointers of one type.
#[derive(Clone, Copy)]
struct Copy {
    inst: Inst,
    target: Value,
    source: Value,
    size: u64,
}

/// What the three transformations work with.
struct CopyOptimizer<'c, 'a> {
    body: &'c mut Body<'a>,
    flow: &'c Flow,
    memory: AliasAnalysis,
}

pub(super) fn run(body: &mut Body) {
    let flow = body.flow();
    let mut optimizer = CopyOptimizer { memory: AliasAnalysis::new(body), body, flow: &flow };
    for inst in optimizer.body.insts_of(&flow.order) {
        if !optimizer.body.contains(inst) {
            continue;
        }
        if let Some(copy) = optimizer.copy(inst) {
            optimizer.move_on_stack(copy).or_else(|| optimizer.forward_call_slot(copy));
        } else if optimizer.body.callee(inst) == Some(CalleeKind::Opaque) {
            optimizer.pass_originals(inst);
        }
    }
}

impl CopyOptimizer<'_, '_> {
    fn copy(&self, inst: Inst) -> Option<Copy> {
        let transfer = self.body.transfer(inst)?;
        let (target, source, size) = (transfer.target, transfer.source?, transfer.size?);
        let is_plain = size > 0 && target != source && self.body.type_of(target) == self.body.type_of(source);
        is_plain.then_some(Copy { inst, target, source, size })
    }

    fn is_whole_slot(&self, pointer: Value, size: u64) -> bool {
        self.memory.slot_size(self.body, pointer) == Some(size)
    }

    fn access(&self, inst: Inst, place: Place) -> llvet_ir::Access {
        self.memory.access(self.body, inst, place)
    }

    fn starts_lifetime(&self, inst: Inst) -> bool {
        self.body.callee(inst) == Some(CalleeKind::LifetimeStart)
    }

    /// Whether `pointer` is aligned as well as `slot`, so that it can take its place.
    fn is_aligned_like(&self, pointer: Value, slot: Value) -> bool {
        self.body.alignment(pointer, |_| 0) >= self.body.alignment(slot, |_| 0)
    }

    /// Makes `call` pass `new` as each argument for which `is_replaced` holds.
    fn replace_arguments(&mut self, call: Inst, new: Value, is_replaced: impl Fn(usize, Value) -> bool) {
        self.body.edit(call, |data| {
            let args = data.kind.as_call_mut().into_iter().flat_map(|call| call.args.iter_mut().enumerate());
            args.filter(|(index, arg)| is_replaced(*index, **arg)).for_each(|(_, arg)| *arg = new);
        });
        self.body.drop_alias_metadata(call);
    }
}
