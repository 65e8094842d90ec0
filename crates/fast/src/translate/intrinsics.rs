//! Lowers the common intrinsics.

use std::num::NonZeroU16;

use llvet_ir::{Flags, InstKind, IntPredicate, Type};
use llvet_machine::engine::{CallSite, Engine};
use llvet_semantics::decoded::{Assumption, BulkForm, Effect, ValueContract};
use llvet_semantics::int::IntOp;
use llvet_semantics::{Arithmetic, Hint, Pure, Rule, VectorOp};

use super::Translator;
use super::values::CHANGING_FLAGS;
use crate::bytecode::{Binary, Bulk, LaneOp, LoggedBulk, Op, Reg, Requirement};

impl<'m, E: Engine> Translator<'_, 'm, E> {
    /// Goes on only if an argument, which must be defined, keeps its attributes.
    pub(super) fn emit_argument_checks(&mut self, site: CallSite<'m>, index: usize) -> Option<()> {
        let arg = site.call.args[index];
        for contract in self.argument_contracts(site, index) {
            if !contract.allows_any_defined_value() {
                let register = self.read(arg)?;
                self.emit_checks(register, self.type_of(arg), contract)?;
            }
        }
        Some(())
    }

    pub(super) fn lower_pure(&mut self, site: CallSite<'m>, pure: Pure) -> Option<()> {
        let (args, ty, flags) = (&site.call.args[..], site.result(), self.function[site.inst].flags);
        let (to, is_on_words) = (self.result(site.inst)?, self.word_width(self.type_of(*args.first()?)).is_some());
        (0..args.len()).try_for_each(|index| self.emit_argument_checks(site, index))?;
        if let Some(op) = self.float_intrinsic(pure, ty) {
            return self.lower_float(op, site.inst, to, args);
        }
        let is_on_scalars = self.module.types.lanes(self.type_of(args[0])).is_none();
        let mut binary = |make: fn(Binary) -> Op| self.emit_binary((make, None, false), flags, to, [args[0], args[1]]);
        match pure {
            Pure::Int(op) if !is_on_words => self.emit_lanes(LaneOp::Intrinsic(op), site.inst, to, args),
            Pure::WithOverflow(op) if !is_on_words && is_on_scalars => {
                self.emit_lanes(LaneOp::WithOverflow(op), site.inst, to, args)
            }
            Pure::Vector(VectorOp::Reduce(&combine)) => self.lower_reduction(combine, site.inst, to, args),
            Pure::Int(IntOp::UMin) => binary(Op::UMin),
            Pure::Int(IntOp::UMax) => binary(Op::UMax),
            Pure::Int(IntOp::SMin) => binary(Op::SMin),
            Pure::Int(IntOp::SMax) => binary(Op::SMax),
            Pure::Int(op) => {
                let (width, mut operands) = (self.word_width(ty)?, [self.read(args[0])?; 3]);
                for (register, &arg) in operands.iter_mut().zip(args).skip(1) {
                    *register = self.read(arg)?;
                }
                self.emit(Op::Intrinsic { op, width, to, operands })
            }
            Pure::WithOverflow(op) => {
                let (width, a, b) = (self.word_width(self.type_of(args[0]))?, self.read(args[0])?, self.read(args[1])?);
                self.emit(Op::WithOverflow { op, width, to, a, b })
            }
            Pure::Arithmetic(Arithmetic::ThreeWay(less)) => {
                let make: fn(Binary) -> Op = if less == IntPredicate::Slt { Op::Slt } else { Op::Ult };
                let (width, above, below) = (self.word_width(ty)?, self.take_scratch(1)?, self.take_scratch(1)?);
                self.emit_binary((make, None, true), Flags::NONE, above, [args[0], args[1]])?;
                self.emit_binary((make, None, false), Flags::NONE, below, [args[0], args[1]])?;
                self.emit(Op::Sub(Binary { width, flags: Flags::NONE, to, a: above, b: below.into() }))
            }
            Pure::Hint(Hint::Answer(answer)) if let (&[arg], Type::I1) = (args, ty) => {
                let unused = self.word_width(self.type_of(arg)).and_then(|_| self.take_scratch(1))?;
                self.emit_defined_copy(unused, arg)?;
                self.emit(Op::Constant { to, bits: answer.into() })
            }
            Pure::Hint(Hint::Identity) if !flags.intersects(CHANGING_FLAGS) => {
                // The other arguments must be defined only where their attributes say so, and literals are.
                args[1..].iter().try_for_each(|&arg| self.immediate(arg).map(drop))?;
                self.emit_defined_copy(to, args[0])
            }
            _ => None,
        }
    }

    pub(super) fn lower_effect(&mut self, site: CallSite<'m>, effect: Effect) -> Option<()> {
        match effect {
            Effect::Nothing | Effect::SideEffect | Effect::Fence => Some(()),
            Effect::ScopeDeclaration => {
                let scope = self.outline.annotations.declared_scope(site.inst);
                scope.map_or(Some(()), |scope| self.emit(Op::DeclareScope { scope }))
            }
            Effect::LifetimeStart | Effect::LifetimeEnd => self.lower_lifetime(site, effect == Effect::LifetimeStart),
            Effect::ThreadLocalAddress => self.lower_thread_local(site),
            Effect::VaStart | Effect::VaEnd if self.machine.has_system_v_lists(self.routine) => {
                self.is_flat_pointer(site.call.args[0])
                    .filter(|()| self.outline.annotations.at(self.position).is_none())?;
                self.emit_argument_checks(site, 0)?;
                let list = self.read(site.call.args[0])?;
                self.emit(if effect == Effect::VaStart { Op::StartList { list } } else { Op::EndList { list } })
            }
            Effect::Assume => self.lower_assume(site),
            Effect::MemCopy(form) | Effect::MemMove(form) | Effect::MemSet(form) => self.lower_bulk(site, effect, form),
            _ => None,
        }
    }

    fn lower_lifetime(&mut self, site: CallSite<'m>, starts: bool) -> Option<()> {
        let (index, &object) = site.call.args.iter().enumerate().next_back()?;
        if let Some(alloca) = self.outline.variables.at(object) {
            let (variables, unwritten) =
                (self.plan.resets.remove(&site.inst).unwrap_or_default(), self.unwritten(alloca));
            return variables.into_iter().try_for_each(|variable| {
                let op = self.home(variable.into()).map(|to| self.fill_op(to, &[unwritten]))?;
                self.emit(op)
            });
        }
        let is_alloca =
            object.as_inst().is_some_and(|inst| matches!(self.function[inst].kind, InstKind::Alloca { .. }));
        let asks_nothing = |contract: &&ValueContract| {
            ValueContract { nonnull: contract.nonnull && !is_alloca, ..(*contract).clone() }.allows_any_defined_value()
        };
        if !self.argument_contracts(site, index).iter().all(asks_nothing) {
            return None;
        }
        let op = Op::Lifetime { starts, object: self.read(object)?, position: self.position };
        if self.machine.options.checks.has(Rule::Lifetime) { self.emit(op) } else { Some(()) }
    }

    fn lower_assume(&mut self, site: CallSite<'m>) -> Option<()> {
        self.emit_argument_checks(site, 0)?;
        if self.immediate(site.call.args[0]) != Some(1) {
            let value = self.read(site.call.args[0])?;
            self.emit(Op::NonZero { value });
        }
        site.call.bundles.iter().try_for_each(|bundle| match Assumption::of(self.module, bundle) {
            Assumption::Nothing | Assumption::Other => Some(()),
            Assumption::NonNull { pointer } => {
                let value = self.word_width(self.type_of(pointer)).and_then(|_| self.read(pointer))?;
                self.emit(Op::NonZero { value })
            }
            Assumption::Align { pointer, align, offset: None } => {
                let misalignment = self.immediate(align).filter(|align| align.is_power_of_two())? - 1;
                let value = self.word_width(self.type_of(pointer)).and_then(|_| self.read(pointer))?;
                self.emit(Op::Aligned { may_be_null: true, value, misalignment })
            }
            _ => None,
        })
    }

    fn lower_bulk(&mut self, site: CallSite<'m>, effect: Effect, form: BulkForm) -> Option<()> {
        let (args, is_copy) = (&site.call.args, !matches!(effect, Effect::MemSet(_)));
        let pointers = if is_copy { 2 } else { 1 };
        if form == BulkForm::ElementAtomic {
            return None;
        }
        // An access that succeeds bears out `nonnull`, and `dereferenceable` up to its length.
        let (mut least, mut aligns) = (0, [0; 2]);
        for (index, align) in aligns.iter_mut().enumerate().take(pointers) {
            for contract in self.argument_contracts(site, index) {
                self.is_flat_pointer(args[index]).filter(|()| !contract.writable)?;
                least = contract.dereferenceable.max(contract.dereferenceable_or_null).max(least);
                *align = u8::try_from(contract.align_bytes() - 1).ok()?.max(*align);
            }
        }
        (pointers..args.len()).try_for_each(|index| self.emit_argument_checks(site, index))?;

        self.word_width(self.type_of(args[2]))?;
        let (length, least) = match self.immediate(args[2]).filter(|&length| length >= least) {
            Some(length) => (None, length),
            None => (NonZeroU16::new(self.read(args[2])? + 1), least),
        };
        let (to, from, least) = (self.read(args[0])?, self.read(args[1])?, least.try_into().ok()?);
        if form.is_volatile(self.module, site.call) {
            self.emit(Op::Require { pointer: to, what: Requirement::NoPromise });
        }
        if site.is_tail() {
            [to, from].into_iter().take(pointers).for_each(|pointer| self.require_outside_frame(pointer));
        }
        let bulk = Bulk { may_overlap: matches!(effect, Effect::MemMove(_)), to, from, length, least, aligns };
        let Some(class) = self.outline.annotations.at(self.position).and_then(|annotation| annotation.class) else {
            return self.emit(if is_copy { Op::Copy(bulk) } else { Op::Fill(bulk) });
        };
        self.code.logged_bulks.push(LoggedBulk { bulk, is_copy, class, position: self.position });
        self.emit(Op::LoggedBulk { index: self.code.logged_bulks.len() as u32 - 1 })
    }

    fn require_outside_frame(&mut self, pointer: Reg) {
        if self.machine.options.checks.has(Rule::TailCall) {
            self.emit(Op::Require { pointer, what: Requirement::OutsideFrame });
        }
    }
}
