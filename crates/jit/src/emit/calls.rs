//! Calls and returns, which push and pop the machine's frames as the loop does.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use llvet_fast::tier::{Call, Callee, Edge, Input, MADE_BY_TAIL_CALL, Reg};
use llvet_machine::engine::{Cleanup, Frame, Window};

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use crate::runtime::{Shared, Status, Unit, callbacks};

const FRAME: i32 = size_of::<Frame>() as i32;
const ROUTINE: i32 = offset_of!(Frame, routine) as i32;
const POSITION: i32 = offset_of!(Frame, position) as i32;
const PC: i32 = offset_of!(Frame, pc) as i32;
const START: i32 = offset_of!(Frame, window.start) as i32;
const END: i32 = offset_of!(Frame, window.end) as i32;
const RESULT: i32 = offset_of!(Frame, result) as i32;
const CLEANUP: i32 = offset_of!(Frame, cleanup) as i32;
const LEAVES_SLOWLY: i32 = offset_of!(Frame, leaves_slowly) as i32;

fn known(value: impl Into<u64>) -> Int {
    Int::Known(value.into())
}

impl Emitter<'_, '_> {
    fn shared(&self, offset: usize) -> Int {
        self.out.load(8, self.context, offset as i32)
    }

    fn has_nothing_to_clean_up(&self, frame: Int) -> Condition {
        Condition::compare(IntCC::Equal, self.out.load(1, frame, CLEANUP), known(Cleanup::Nothing as u8))
    }

    pub(super) fn call(&mut self, call: &Call) -> Option<u32> {
        let (out, returned) = (self.out, self.out.new_block());
        let status = out.parameter(returned);
        self.for_each_callee(call, |this, callee| out.jump(returned, &[this.enter(call, callee)]));
        out.jump(returned, &[self.call_for_operation(callbacks::call)]);
        out.switch_to(returned);
        self.go_on_after(status);
        self.debt = 0;
        self.take(Edge { target: self.pc + 1, steps: 0 })
    }

    /// The native stack must not grow, so the callee is reached through the runtime.
    pub(super) fn tail_call(&mut self, call: &Call) {
        self.for_each_callee(call, |this, callee| {
            let (out, top) = (this.out, this.shared(offset_of!(Shared, top)));
            let is_in_chain = Condition::compare(IntCC::Equal, out.load(2, top, RESULT), known(MADE_BY_TAIL_CALL));
            this.guard(&is_in_chain.and(this.has_nothing_to_clean_up(top)));
            this.pass_arguments(call, callee, 0);
            this.fill_frame(top, out.load(4, top, START), callee, (MADE_BY_TAIL_CALL, true));
            this.leave(Int::Known(Status::arrived(callee.entry, 0).0));
        });
        self.hand_back();
    }

    /// Gives each callee a block, which `make` ends. Goes on in a block for any other case.
    fn for_each_callee(&mut self, call: &Call, make: impl Fn(&mut Self, &Callee)) {
        if call.callees.is_empty() {
            return;
        }
        let (out, otherwise) = (self.out, self.out.cold_block());
        let outer = self.failure.replace(otherwise);
        self.guard_defined(&call.args.iter().copied().chain(call.address).collect::<Vec<_>>());
        for (index, callee) in call.callees.iter().enumerate() {
            let next = if index + 1 == call.callees.len() { otherwise } else { out.new_block() };
            if let Some(address) = call.address.map(|address| self.bits(address)) {
                out.require(&Condition::compare(IntCC::Equal, address, known(callee.address)), || next);
            }
            let before = self.known.clone();
            for check in &callee.checks {
                self.check(call.args[usize::from(check.register / 2)], check);
            }
            make(self, callee);
            self.known = before;
            out.switch_to(next);
        }
        self.failure = outer;
    }

    /// Takes the call's steps and fills the callee's registers, which start at this word of the frame. No guard may follow.
    fn pass_arguments(&mut self, call: &Call, callee: &Callee, first: u32) {
        let (out, frame) = (self.out, self.frame());
        let end = out.plus(frame, 8 * (i64::from(first) + i64::from(callee.size)));
        self.guard(&Condition::compare(IntCC::UnsignedLessThanOrEqual, end, self.shared(offset_of!(Shared, room))));
        let fuel = out.plus(self.fuel(), -(self.debt + i64::from(call.position) + 1));
        self.guard(&Condition::compare(IntCC::SignedGreaterThan, fuel, ZERO));
        self.set_fuel(fuel);
        let args: Vec<_> = call.args.iter().map(|&arg| (self.bits(arg), self.tag(arg))).collect();
        for (offset, (bits, tag)) in (8 * first as i32..).step_by(16).zip(args) {
            out.store(8, frame, offset, bits);
            out.store(8, frame, offset + 8, tag);
        }
    }

    /// Pushes the callee's frame and runs it. Gives its status.
    fn enter(&mut self, call: &Call, callee: &Callee) -> Int {
        let (out, size, top) = (self.out, self.plan.function.size, self.shared(offset_of!(Shared, top)));
        if callee.is_tail {
            self.guard(&self.has_nothing_to_clean_up(top));
        }
        self.guard(&Condition::compare(IntCC::UnsignedLessThan, top, self.shared(offset_of!(Shared, last_frame))));
        self.pass_arguments(call, callee, size);
        out.store(4, top, POSITION, known(call.position));
        out.store(4, top, PC, known(self.pc + 1));
        let pushed = out.plus(top, FRAME.into());
        self.fill_frame(pushed, out.load(4, top, END), callee, (call.result, callee.leaves_slowly));
        out.store(8, self.context, offset_of!(Shared, top) as i32, pushed);

        let units = self.shared(offset_of!(Shared, units));
        let unit = out.load(8, out.plus(units, (callee.routine.index() * size_of::<Unit>()) as i64), 0);
        let window = out.plus(self.frame(), 8 * i64::from(size));
        out.call(unit, &[out.value(self.context), out.value(window), out.narrow(ZERO, I32)])
    }

    fn fill_frame(&self, frame: Int, start: Int, callee: &Callee, (result, leaves_slowly): (Reg, bool)) {
        // Every field is named, so that a new one cannot be forgotten.
        let Frame { routine, position, pc, window: _, result: _, cleanup, leaves_slowly: _, callers, alias_log } =
            Frame::new(callee.routine, 0, callee.entry, Window::default());
        let fields = [
            (ROUTINE, 4, known(routine.0)),
            (POSITION, 4, known(position)),
            (PC, 4, known(pc)),
            (START, 4, start),
            (END, 4, self.out.plus(start, callee.size.into())),
            (RESULT, 2, known(result)),
            (CLEANUP, 1, known(cleanup as u8)),
            (LEAVES_SLOWLY, 1, known(leaves_slowly)),
            (offset_of!(Frame, callers) as i32, 4, known(callers.0)),
            (offset_of!(Frame, alias_log) as i32, 4, known(alias_log.0)),
        ];
        fields.into_iter().for_each(|(offset, size, value)| self.out.store(size, frame, offset, value));
    }

    pub(super) fn finish(&mut self, results: &[Input], position: u32) {
        let (out, in_loop) = (self.out, self.out.cold_block());
        let outer = self.failure.replace(in_loop);
        let top = self.shared(offset_of!(Shared, top));
        let leaves_at_once = Condition::is_zero(out.load(1, top, LEAVES_SLOWLY));
        let are_defined = self.are_defined(results);
        self.guard(&self.has_nothing_to_clean_up(top).and(leaves_at_once).and(are_defined));
        if !results.is_empty() {
            let caller_start = out.add(out.load(4, top, START - FRAME), out.load(2, top, RESULT));
            let to = out.add(self.frame(), out.mul(out.sub(caller_start, out.load(4, top, START)), known(8u8)));
            for (offset, &result) in (0..).step_by(16).zip(results) {
                out.store(8, to, offset, self.bits(result));
                out.store(8, to, offset + 8, self.tag(result));
            }
        }
        let fuel = out.add(self.fuel(), out.load(4, top, POSITION - FRAME));
        self.set_fuel(out.plus(fuel, -(self.debt + i64::from(position))));
        out.store(4, self.context, offset_of!(Shared, returned_from) as i32, known(self.plan.function.routine.0));
        out.store(8, self.context, offset_of!(Shared, top) as i32, out.plus(top, (-FRAME).into()));
        self.leave(ZERO);

        self.failure = outer;
        out.switch_to(in_loop);
        let status = self.call_for_operation(callbacks::leave);
        self.leave(status);
    }
}
