//! The promises of a call that only an uncommon event can break, and that are looked up when it happens (LangRef,
//! "Function Attributes" and "Parameter Attributes").

use llvet_ir::{AttributeKind, InstKind};
use llvet_memory::{Life, Mode, ObjectKind, Pointer, Promise, Routine, Slot};
use llvet_report::{Bytes, CallProblem, Fault, Role};
use llvet_semantics::{Rule, Stop, Value};

use crate::program::CallSite;
use crate::state::{Engine, Machine};

fn is_defined(value: &Value) -> bool {
    let mut is_defined = true;
    value.for_each_scalar(&mut |scalar| is_defined &= scalar.origin().is_none());
    is_defined
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Whether the frame that a call is about to make is free from `nocreateundeforpoison`, although it has that.
    pub(super) fn may_create_undef(&mut self, site: Option<CallSite<'m>>, callee: Routine, args: &[Value]) -> bool {
        // A guaranteed tail call returns to its caller's call, and so takes over that one's excuse.
        let is_inherited = site.is_some_and(|site| site.replaces_caller())
            && self.thread.existing_extra().is_some_and(|extra| extra.had_undefined_argument);
        is_inherited
            || self.program.call_has(site, callee, |it| it.nocreateundeforpoison) && !args.iter().all(is_defined)
    }

    /// `nocreateundeforpoison`, as the newest frame returns `result`.
    pub(super) fn check_no_undef_created(&mut self, result: &Value) -> Result<(), Stop> {
        if is_defined(result) || self.thread.existing_extra().is_some_and(|extra| extra.had_undefined_argument) {
            return Ok(());
        }
        let (site, routine) = (self.call_site_at(self.thread.depth() - 1), self.thread.top().routine);
        if !self.program.call_has(site, routine, |it| it.nocreateundeforpoison) {
            return Ok(());
        }
        let mut undefined = Vec::new();
        result.for_each_scalar(&mut |scalar| undefined.extend(scalar.origin().map(|_| scalar.clone())));
        undefined.iter().try_for_each(|scalar| {
            let remarks = self.promise_remarks(self.promise_of_call(None), AttributeKind::NoCreateUndefOrPoison);
            self.undefined_use(Rule::NoCreateUndef, Role::Result(self.program.name_of(routine)), scalar, remarks)
        })
    }

    /// `allocsize`, once the running call has its result. An engine must keep the arguments that it names until then.
    pub(super) fn check_allocation_size(
        &mut self,
        site: CallSite<'m>,
        callee: Routine,
        result: &Value,
    ) -> Result<(), Stop> {
        let Some((size, count)) = self.program.allocation_size(site) else { return Ok(()) };
        if !is_defined(result) || Pointer::of(result.scalar()).is_null() {
            return Ok(());
        }
        let mut length = 1u64;
        for factor in [size].into_iter().chain(count) {
            let factor = self.operand(factor)?;
            if !is_defined(&factor) {
                return Ok(());
            }
            length = length.saturating_mul(factor.scalar().bits.low_u128().try_into().unwrap_or(u64::MAX));
        }
        let Some((why, object_remarks)) = self.not_dereferenceable(Pointer::of(result.scalar()), length, Mode::Read)?
        else {
            return Ok(());
        };
        let promised =
            self.promise_remarks(Promise { call: self.point(), callee, argument: None }, AttributeKind::AllocSize);
        let problem = CallProblem::ShortAllocation(Bytes(length), Box::new(why));
        self.breach(Fault::Call(self.program.name_of(callee), problem), [promised, object_remarks].concat())
    }

    /// `nocallback`, as the library goes back into `target`. It binds only functions that the module does not define,
    /// and speaks only of the module that called them.
    pub(super) fn check_callback(&mut self, target: Routine) -> Result<(), Stop> {
        let library = (1..=self.thread.depth()).rev().take_while(|&depth| {
            let frame = &self.thread.frames[depth as usize];
            // An interruption is no part of the call below it.
            frame.is_host() && frame.routine != Routine::RUNTIME
        });
        let is_bound = |&depth: &u32| {
            let routine = self.thread.frames[depth as usize].routine;
            self.program.call_has(self.call_site_at(depth - 1), routine, |it| it.nocallback)
        };
        let Some(promise) = library.filter(is_bound).last().map(|depth| self.promise_of_call_at(depth, None)) else {
            return Ok(());
        };
        let file_of =
            |routine: Routine| self.program.declaration(routine).map(|_| self.module[routine.global()].location.file);
        if file_of(promise.call.routine) != file_of(target) {
            return Ok(());
        }
        let fault =
            Fault::Call(self.program.name_of(promise.callee), CallProblem::CallsBack(self.program.name_of(target)));
        self.breach(fault, self.promise_remarks(promise, AttributeKind::NoCallback))
    }

    /// `inalloca`, on the last of the running call's arguments.
    pub(super) fn check_argument_memory(
        &mut self,
        site: CallSite<'m>,
        callee: Routine,
        args: &[Value],
    ) -> Result<(), Stop> {
        let Some(Value::Scalar(argument)) = args.last().filter(|_| self.program.passes_argument_memory(site, callee))
        else {
            return Ok(());
        };
        let pointer = Pointer::of(argument);
        let slot = self.memory.object_of(pointer);
        let problem = match slot.filter(|&slot| self.is_argument_memory(slot, pointer.address)) {
            Some(slot) => self.spend_argument_memory(slot),
            None => Some(CallProblem::NotArgumentMemory),
        };
        problem.map_or(Ok(()), |problem| {
            self.breach(Fault::Call(self.program.name_of(callee), problem), self.object_remarks(slot))
        })
    }

    fn is_argument_memory(&self, slot: Slot, address: u64) -> bool {
        let object = &self.memory.objects()[slot];
        let maker = self.program.instruction_at(object.made.point).map(|(function, inst)| &function[inst].kind);
        object.extent.base == address && matches!(maker, Some(InstKind::Alloca { inalloca: true, .. }))
    }

    /// A call may deallocate its argument memory, so an object that has served one no longer counts as live.
    fn spend_argument_memory(&mut self, slot: Slot) -> Option<CallProblem> {
        let (objects, locals) = (self.memory.objects(), self.memory.stack().locals());
        // The object is usually the caller's own, but it may have been passed down.
        let Some(index) = locals.iter().rposition(|local| local.slot == slot) else {
            return Some(CallProblem::ArgumentMemoryBuried);
        };
        let (serial, spent) = (objects[slot].serial, &mut self.thread.extra_at(locals[index].depth).spent_arguments);
        if spent.insert(slot, serial) == Some(serial) {
            return Some(CallProblem::ArgumentMemoryReused);
        }
        let is_buried = locals[index + 1..].iter().any(|local| {
            let newer = &objects[local.slot];
            newer.kind == ObjectKind::Stack && newer.life == Life::Live && spent.get(&local.slot) != Some(&newer.serial)
        });
        is_buried.then_some(CallProblem::ArgumentMemoryBuried)
    }
}
