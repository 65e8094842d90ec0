//! Leaving many frames at once: exceptions, in the two phases of the Itanium ABI, and `longjmp`.
//!
//! A personality routine reads tables that only compiled code has, so none is run: clauses are matched here.

use llvet_ir::{AttributeKind, Block, Clause, InstKind, Type};
use llvet_memory::{Departure, Pointer, Routine, Style, Trace};
use llvet_report::{CallProblem, Fault, Note, Outcome};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value, filled, require_holdable};

use crate::boundary::{Host, Kind};
use crate::program::Operand;
use crate::state::{Engine, Event, Flow, JumpTarget, Machine};

/// The selectors of a landing pad that are not a type's.
const CLEANUP: i32 = 0;
const FILTER: i32 = -1;

impl<E: Engine> Machine<'_, E> {
    pub(super) fn funclets_are_unsupported(&mut self) -> Stop {
        self.unsupported(format_args!("exception handling by Windows funclets"))
    }

    /// `llvm.eh.typeid.for`.
    pub(super) fn type_id(&mut self, type_info: u64) -> i32 {
        let index = self.type_ids.iter().position(|&known| known == type_info).unwrap_or_else(|| {
            self.type_ids.push(type_info);
            self.type_ids.len() - 1
        });
        index as i32 + 1
    }

    /// The landing pad that the frame at `depth` has for an exception, with its selector.
    fn pad_for(&mut self, host: &mut dyn Host, depth: u32, exception: Pointer) -> Result<Option<(Block, i32)>, Stop> {
        let Some((function, inst)) = self.program.instruction_at(self.thread.frames[depth as usize].point()) else {
            return Ok(None);
        };
        let InstKind::Invoke { unwind, .. } = function[inst].kind else { return Ok(None) };
        let Some(InstKind::LandingPad { cleanup, clauses }) =
            function.first_non_phi(unwind).map(|pad| &function[pad].kind)
        else {
            return Err(self.funclets_are_unsupported());
        };
        for &clause in clauses {
            let (Clause::Catch(constant) | Clause::Filter(constant)) = clause;
            let mut types = Vec::new();
            self.constant(constant)?.for_each_scalar(&mut |scalar| types.push(Pointer::of(scalar)));
            let mut matched = None;
            for type_info in types {
                if type_info.is_null() || (!exception.is_null() && host.catches(self, exception, type_info)?) {
                    matched = Some(type_info.address);
                    break;
                }
            }
            match (clause, matched) {
                (Clause::Catch(_), Some(type_info)) => return Ok(Some((unwind, self.type_id(type_info)))),
                (Clause::Filter(_), None) => return Ok(Some((unwind, FILTER))),
                _ => {}
            }
        }
        Ok(cleanup.then_some((unwind, CLEANUP)))
    }

    /// The search phase.
    pub(crate) fn will_be_caught(&mut self, host: &mut dyn Host, exception: Pointer) -> Result<bool, Stop> {
        for depth in (0..self.thread.depth()).rev() {
            if self.thread.host_catches_at(depth)
                || self.pad_for(host, depth, exception)?.is_some_and(|(_, selector)| selector != CLEANUP)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The cleanup phase: leaves the newest frame, and others up to the next landing pad. Says whether it came to
    /// a host function that catches instead.
    pub(crate) fn unwind(&mut self, host: &mut dyn Host, exception: Pointer) -> Result<bool, Stop> {
        let thrown_at = self.trace();
        loop {
            if self.thread.depth() == 0 {
                let abort =
                    |machine: &mut Self| machine.end_with(Outcome::Abort, format_args!("an exception was not caught"));
                return Err(self.on_behalf_of(thrown_at.point, abort));
            }
            self.check_may_unwind(thrown_at)?;
            self.pop_frame(Departure::Unwind);
            if self.thread.host_catches_at(self.thread.depth()) {
                return Ok(true);
            }
            if let Some((pad, selector)) = self.pad_for(host, self.thread.depth(), exception)? {
                self.thread.landing = (exception, selector);
                return self.jump(pad).map(|_| false);
            }
        }
    }

    /// `nounwind` on the newest frame's function, or on its call.
    fn check_may_unwind(&mut self, thrown_at: Trace) -> Result<(), Stop> {
        let routine = self.thread.top().routine;
        let site = self.call_site_at(self.thread.depth() - 1);
        let lists = self.program.attribute_lists(site, routine);
        if !lists.iter().any(|list| self.program.function_contract(list.function).nounwind) {
            return Ok(());
        }
        let mut remarks = self.promise_remarks(self.promise_of_call(None), AttributeKind::NoUnwind);
        if thrown_at.point != self.point() {
            remarks.push(self.remark(thrown_at, Note::Thrown));
        }
        self.breach(Fault::Call(self.program.name_of(routine), CallProblem::Unwinds), remarks)
    }

    pub(super) fn resume(&mut self, value: Operand) -> Result<Flow, Stop> {
        let exception = match self.operand(value)?.parts().first() {
            Some(Value::Scalar(first)) if first.origin().is_none() => Pointer::of(first),
            _ => Pointer::NULL,
        };
        Ok(Flow::Event(Event::Unwinding(exception)))
    }

    /// The first scalar is the exception and the second the selector, whatever the type.
    pub(super) fn landing_pad(&mut self, ty: Type) -> Result<Value, Stop> {
        let module = self.module;
        require_holdable(self, module, ty)?;
        let (mut value, mut index) = (filled(self.module, ty, self.options.vscale, &|width| Scalar::int(width, 0)), 0);
        let (exception, selector) = self.thread.landing;
        value.for_each_scalar_mut(&mut |scalar| {
            let width = scalar.bits.width();
            match index {
                0 if width == self.pointer_width() => *scalar = exception.to_scalar(width),
                1 => *scalar = Scalar::int(width, selector as u64),
                _ => {}
            }
            index += 1;
        });
        Ok(value)
    }

    /// The word of a buffer of `llvm.eh.sjlj.setjmp` that holds where to go on. The front end fills those around it.
    fn resume_word(&mut self, buffer: &Value) -> Result<Pointer, Stop> {
        Ok(self.address(buffer)?.offset(u64::from(self.pointer_width() / 8)))
    }

    /// `llvm.eh.sjlj.setjmp` (LLVM's "Exception Handling" manual, "SJLJ Intrinsics").
    pub(super) fn builtin_setjmp(&mut self, buffer: &Value) -> Result<Value, Stop> {
        let (word, target) = (self.resume_word(buffer)?, self.make_jump_target(self.thread.depth()));
        self.store_scalar(word, &Scalar::int(self.pointer_width(), target), Style::Bulk)?;
        Ok(Scalar::int(32, 0).into())
    }

    /// `llvm.eh.sjlj.longjmp`.
    pub(super) fn builtin_longjmp(&mut self, buffer: &Value) -> Result<Flow, Stop> {
        let word = self.resume_word(buffer)?;
        let target = self.load_scalar(word, Kind::Int(self.pointer_width()), Style::Bulk)?;
        self.require_defined(Rule::LongJump, "the buffer of `longjmp`", &target)?;
        self.long_jump(target.bits.low_u64(), Scalar::int(32, 1).into())?;
        Ok(self.moved_or_paused())
    }

    /// Remembers the call that the frame at `depth` is making.
    pub(crate) fn make_jump_target(&mut self, depth: u32) -> u64 {
        let (frame, locals) = (self.thread.frames[depth as usize], self.memory.stack().locals().len());
        let targets = &mut self.thread.extra_at(depth).jump_targets;
        if let Some(known) = targets.iter_mut().find(|target| target.position == frame.position) {
            known.locals = locals;
            return known.number;
        }
        self.jump_targets_made += 1;
        targets.push(JumpTarget { number: self.jump_targets_made, position: frame.position, pc: frame.pc, locals });
        self.jump_targets_made
    }

    pub(crate) fn long_jump(&mut self, number: u64, value: Value) -> Result<(), Stop> {
        let mut extras = self.thread.extras.iter().rev();
        let found = extras
            .find_map(|extra| Some((extra.depth, *extra.jump_targets.iter().find(|target| target.number == number)?)));
        let Some((depth, target)) = found.filter(|&(depth, _)| !self.thread.frames[depth as usize].is_host()) else {
            let why = if (1..=self.jump_targets_made).contains(&number) {
                "was set in a call that has ended, or in another thread"
            } else {
                "was never set"
            };
            return Err(self.end_at_stated_ub(Rule::LongJump, format_args!("`longjmp` to a buffer that {why}")));
        };
        let routine = self.thread.frames[depth as usize].routine;
        self.check_callback(routine)?;
        // What is worked out from a function's text assumes that only its own edges lead into it.
        if !self.program.outline(routine).may_be_reentered {
            return Err(self.unsupported(format_args!("`longjmp` to an indirect call that lacks `returns_twice`")));
        }
        let at = self.point();
        while self.thread.depth() > depth {
            self.pop_frame(Departure::Abandon);
        }
        self.memory.release_locals_after(target.locals, at);
        let top = self.thread.top_mut();
        self.steps.base += i64::from(top.position) - i64::from(target.position);
        (top.position, top.pc) = (target.position, target.pc);
        let site = self.call_site_at(depth).expect("a call made the target");
        let value = self.fit_result(site, Routine::RUNTIME, value)?;
        self.deliver(site, Routine::RUNTIME, value).map(drop)
    }
}
