//! Call-slot forwarding: a call fills a fresh slot that is then copied, so it may as well fill the copy's target.
//!
//! The target is then written earlier than it was, and even if the call never returns. So it must be writable by then,
//! and nobody may see it meanwhile: not the callee, and not whoever catches an exception.

use std::ops::Range;

use llvet_ir::{Access, Call, ConstantKind, Flags, Inst, InstKind, Type, Value};

use super::{Copy, CopyOptimizer};
use crate::analysis::flow::WALK_BUDGET;
use crate::program::CalleeKind;

impl CopyOptimizer<'_, '_> {
    pub(super) fn forward_call_slot(&mut self, copy: Copy) -> Option<()> {
        let call = self.filler(copy)?;
        let body = &*self.body;
        let span = || body.onwards(call).take_while(|&inst| inst != copy.inst);
        let (target, source) = (body.place(copy.target, Some(copy.size)), body.place(copy.source, None));
        let object = target.address.root;
        let is_unseen_on_unwind = body.is_alloca(object) || body.contract_of(object).pointer.dead_on_unwind;
        let is_sound = target.address.ascends
            && target.address.offset + i128::from(copy.size) <= self.writable_bytes(object)?.into()
            && self.memory.is_private(body, object)
            && self.is_aligned_like(copy.target, copy.source)
            && span().all(|inst| copy.target != inst.into() && self.access(inst, target) == Access::None)
            && span().skip(1).all(|inst| self.access(inst, source) == Access::None)
            && (is_unseen_on_unwind || span().all(|inst| !body.may_unwind(inst)));
        if !is_sound {
            return None;
        }
        if !self.initializes(call, copy) {
            self.clear(copy, call);
        }
        self.replace_arguments(call, copy.target, |_, arg| arg == copy.source);
        self.body.erase(copy.inst);
        Some(())
    }

    /// The call, earlier in the block, that alone has touched the copy's source since that was undefined.
    fn filler(&self, copy: Copy) -> Option<Inst> {
        let body = &*self.body;
        let slot =
            Some(copy.source).filter(|&it| self.is_whole_slot(it, copy.size) && self.memory.is_private(body, it))?;
        let mut others = body.users(slot).iter().filter(|&&user| user != copy.inst && !body.is_lifetime_marker(user));
        let call = *others.next().filter(|&&first| others.all(|&other| other == first))?;
        let is_earlier = body.before(copy.inst).take(WALK_BUDGET).any(|inst| inst == call);
        let is_restarted = |inst| self.starts_lifetime(inst) && body.users(slot).contains(&inst);
        // In a loop, the callee might read what it wrote the round before.
        let block = body.block_of(call);
        let is_fresh = || body.before(call).any(is_restarted) || !self.flow.reachable_from(block).contains(block);
        (is_earlier && body.callee(call) == Some(CalleeKind::Opaque) && is_fresh()).then_some(call)
    }

    /// How many bytes of `object` may be written and read at any time.
    fn writable_bytes(&self, object: Value) -> Option<u64> {
        let Value::Param(_) = object else { return self.memory.slot_size(self.body, object) };
        let contract = self.body.contract_of(object);
        (contract.value.writable && !contract.pointer.writeonly).then_some(contract.value.dereferenceable)
    }

    /// Whether the callee promises to write all of the slot before it reads any.
    fn initializes(&self, inst: Inst, copy: Copy) -> bool {
        let Some(call) = self.body[inst].kind.as_call() else { return false };
        let mut positions = (0..call.args.len()).filter(|&index| call.args[index] == copy.source);
        let covers = |range: &Range<i64>| range.start <= 0 && i128::from(range.end) >= copy.size.into();
        positions.all(|index| self.body.argument_contract(call, index).pointer.initializes.iter().any(covers))
    }

    /// Fills the target with `undef`, as the slot was. Bytes that the callee leaves alone might otherwise be poison.
    fn clear(&mut self, copy: Copy, before: Inst) {
        let body = &mut *self.body;
        let pointer = body.type_of(copy.target);
        let name = format!("llvm.memset.p{}.i64", body.module.types.address_space(pointer).unwrap_or(0));
        let ty = body.module.types.function(Type::VOID, &[pointer, Type::I8, Type::I64, Type::I1], false);
        let memset = body.program.intrinsic(body.module, &name, ty);
        let undef = body.module.constants.intern(Type::I8, ConstantKind::Undef).into();
        let args = vec![copy.target, undef, body.int(Type::I64, copy.size.into()), body.int(Type::I1, 0)];
        let call = Box::new(Call::new(ty, body.module.address_of(memset).into(), args));
        body.insert(before, InstKind::Call { call }, Type::VOID, Flags::NONE);
    }
}
