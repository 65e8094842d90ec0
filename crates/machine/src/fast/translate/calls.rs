//! Lowers calls, returns and the common intrinsics.

use std::num::NonZeroU16;

use llvet_ir::{AttributeKind, BinaryOp, Call, EntityRef, Flags, Inst, IntPredicate, Type};
use llvet_semantics::int::IntOp;
use llvet_semantics::{Arithmetic, Choice, Intrinsic, Rule};

use super::Translator;
use crate::HostFunction;
use crate::analysis::Operand;
use crate::execute::{Builtin, CallSite, Callee};
use crate::fast::Fallback;
use crate::fast::link::{Check, Link, LinkedSite};
use crate::fast::op::{Binary, Bulk, FloatOp, LaneOp, Note, Op, Reg, Requirement};
use crate::memory::Style;
use crate::promise::ValueTerms;

impl<'m> Translator<'_, 'm> {
    /// Goes on only if a value keeps `terms`. That it is defined is the caller's to check.
    pub(super) fn emit_checks(&mut self, value: Reg, ty: Type, terms: &ValueTerms) -> Option<()> {
        if terms.any_defined_value_fits() {
            return Some(());
        }
        let check = Check::new(self.module, ty, terms)?;
        if let Some(op) = check.as_op(value) {
            return self.emit(op);
        }
        let checks = &mut self.machine.engine.code.checks;
        checks.push(check);
        let check = checks.len() as u32 - 1;
        self.emit(Op::Check { value, check })
    }

    fn terms(&self, set: llvet_ir::AttributeSet) -> ValueTerms {
        self.machine.terms[set.index()].value.clone()
    }

    pub(super) fn lower_return(&mut self, value: Option<Operand>) -> Option<()> {
        if self.module[self.function.attributes.function].has(AttributeKind::NoReturn) {
            return None;
        }
        let Some(value) = value else { return self.emit(Op::Return { from: 0, count: 0, position: self.position }) };
        let (from, count) = (self.read(value)?, self.count(self.function.result) as u16);
        self.emit_checks(from, self.function.result, &self.terms(self.function.attributes.result))?;
        self.emit(Op::Return { from, count, position: self.position })
    }

    pub(super) fn lower_call(&mut self, inst: Inst, call: &'m Call) -> Option<()> {
        let (site, direct) = (CallSite { function: self.function, inst, call }, self.module.direct_callee(call));
        let declared = direct.and_then(|global| self.module.function(global));
        let theirs = declared.map(|callee| self.terms(callee.attributes.result)).unwrap_or_default();
        let checks_own_result = match self.machine.surroundings().callee(call) {
            Some(Callee::Pure(intrinsic)) => self.lower_intrinsic(site, intrinsic).map(|()| false)?,
            Some(Callee::Builtin(builtin)) => return self.lower_builtin(site, builtin),
            Some(Callee::Host(function)) => self.emit_host_call(site, function).map(|()| false)?,
            _ => self.emit_call(site, declared.is_some()).map(|()| true)?,
        };
        if site.result() == Type::VOID {
            return Some(());
        }
        self.fallback = Fallback::CheckResult;
        let (to, ours) = (self.result(inst)?, self.terms(call.attributes.result));
        let promised = [
            (ours != theirs).then_some(ours),
            (!checks_own_result).then_some(theirs),
            self.facts.annotations.result(inst).cloned(),
        ];
        promised.iter().flatten().try_for_each(|terms| self.emit_checks(to, site.result(), terms))
    }

    /// The register of a call's result, and its arguments as entries of `Code::operands`.
    fn call_operands(&mut self, site: CallSite<'m>) -> Option<(Reg, Vec<u32>)> {
        let result = if site.result() == Type::VOID { 0 } else { self.result(site.inst)? };
        let mut args = Vec::new();
        for &arg in &site.call.args {
            args.extend(self.listed(arg)?);
        }
        Some((result, args))
    }

    fn emit_host_call(&mut self, site: CallSite<'m>, function: HostFunction) -> Option<()> {
        let (result, args) = self.call_operands(site)?;
        let linked = self.machine.link_host(site, function, &args, result)?;
        let sites = &mut self.machine.engine.code.host_sites;
        sites.push(linked);
        let site = sites.len() as u32 - 1;
        self.emit(Op::CallHost { site })
    }

    fn emit_call(&mut self, site: CallSite<'m>, is_direct: bool) -> Option<()> {
        let callee = if is_direct { None } else { Some(self.read(site.call.callee)?) };
        let (result, args) = self.call_operands(site)?;
        let code = &mut self.machine.engine.code;
        let (first_arg, arg_count) = (code.operands.len() as u32, args.len().try_into().ok()?);
        code.operands.extend(args);
        code.sites.push(LinkedSite {
            first_arg,
            arg_count,
            result,
            position: self.position,
            caller_size: 0,
            link: Link::NONE,
        });
        let site = code.sites.len() as u32 - 1;
        self.emit(callee.map_or(Op::Unlinked { site }, |callee| Op::CallIndirect { callee, site }))
    }

    /// What the call and the declaration promise of an argument.
    fn argument_terms(&self, site: CallSite<'m>, index: usize) -> [ValueTerms; 2] {
        let callee = self.module.direct_callee(site.call).expect("intrinsics are called directly");
        self.machine.attribute_lists(Some(site), callee.into()).map(|list| self.terms(list.param(index)))
    }

    fn takes_any_defined_arguments(&self, site: CallSite<'m>) -> Option<()> {
        (0..site.call.args.len())
            .flat_map(|index| self.argument_terms(site, index))
            .all(|terms| terms.any_defined_value_fits())
            .then_some(())
    }

    fn lower_intrinsic(&mut self, site: CallSite<'m>, intrinsic: Intrinsic) -> Option<()> {
        let (args, ty, flags) = (&site.call.args[..], site.result(), self.function[site.inst].flags);
        let (to, is_vector) = (self.result(site.inst)?, self.module.types.lanes(ty).is_some());
        for (index, &arg) in args.iter().enumerate() {
            for terms in self.argument_terms(site, index).iter().filter(|terms| !terms.any_defined_value_fits()) {
                let register = self.read(arg)?;
                self.emit_checks(register, self.type_of(arg), terms)?;
            }
        }
        let mut binary = |make: fn(Binary) -> Op| self.emit_binary((make, None, false), flags, to, [args[0], args[1]]);
        match intrinsic {
            Intrinsic::Int(op) if is_vector => self.emit_lanes(LaneOp::Intrinsic(op), site.inst, args),
            Intrinsic::Int(IntOp::UMin) => binary(Op::UMin),
            Intrinsic::Int(IntOp::UMax) => binary(Op::UMax),
            Intrinsic::Int(IntOp::SMin) => binary(Op::SMin),
            Intrinsic::Int(IntOp::SMax) => binary(Op::SMax),
            Intrinsic::Int(op) => {
                let (width, mut operands) = (self.word_width(ty)?, [self.read(args[0])?; 3]);
                for (register, &arg) in operands.iter_mut().zip(args).skip(1) {
                    *register = self.read(arg)?;
                }
                self.emit(Op::Intrinsic { op, width, to, operands })
            }
            Intrinsic::WithOverflow(op) => {
                let (width, a, b) = (self.word_width(self.type_of(args[0]))?, self.read(args[0])?, self.read(args[1])?);
                self.emit(Op::WithOverflow { op, width, to, a, b })
            }
            Intrinsic::Arithmetic(Arithmetic::ThreeWay(less)) => {
                let make: fn(Binary) -> Op = if less == IntPredicate::Slt { Op::Slt } else { Op::Ult };
                let (width, above, below) = (self.word_width(ty)?, self.take_scratch(1)?, self.take_scratch(1)?);
                self.emit_binary((make, None, true), Flags::NONE, above, [args[0], args[1]])?;
                self.emit_binary((make, None, false), Flags::NONE, below, [args[0], args[1]])?;
                self.emit(Op::Sub(Binary { width, flags: Flags::NONE, to, a: above, b: below.into() }))
            }
            Intrinsic::Fabs => self.emit_sign_change(false, site.inst, to, args[0]),
            Intrinsic::Sqrt if !flags.contains(Flags::NINF) => {
                let (width, a) = (self.float_width(ty, flags)?, self.read(args[0])?);
                self.emit(Op::Float { op: FloatOp::Sqrt, width, to, a, b: a })
            }
            Intrinsic::FmulAdd if self.machine.choices.is_settled(Choice::Float) => {
                let (width, product) = (self.float_width(ty, flags)?, self.take_scratch(1)?);
                let (a, b, c) = (self.read(args[0])?, self.read(args[1])?, self.read(args[2])?);
                self.emit(Self::float_op(BinaryOp::FMul, width, flags, product, a, b)?);
                self.emit(Self::float_op(BinaryOp::FAdd, width, flags, to, product, c)?)
            }
            Intrinsic::Hint(llvet_semantics::Hint::Identity) => self.emit_defined_copy(to, args[0]),
            _ => None,
        }
    }

    fn lower_builtin(&mut self, site: CallSite<'m>, builtin: Builtin) -> Option<()> {
        let args = &site.call.args;
        match builtin {
            Builtin::Nothing => Some(()),
            Builtin::ScopeDeclaration => self
                .facts
                .annotations
                .declared_scope(site.inst)
                .map_or(Some(()), |scope| self.emit(Op::DeclareScope { scope })),
            Builtin::LifetimeStart | Builtin::LifetimeEnd => {
                // Whatever attributes say of the operand holds of an alloca.
                let object = *args.last()?;
                let is_alloca = object
                    .as_inst()
                    .is_some_and(|inst| matches!(self.function[inst].kind, llvet_ir::InstKind::Alloca { .. }));
                let is_harmless = |terms: &ValueTerms| {
                    (ValueTerms { nonnull: terms.nonnull && !is_alloca, ..terms.clone() }).any_defined_value_fits()
                };
                self.argument_terms(site, args.len() - 1).iter().all(is_harmless).then_some(())?;
                let op = Op::Lifetime {
                    starts: builtin == Builtin::LifetimeStart,
                    object: self.read(object)?,
                    position: self.position,
                };
                if self.machine.options.checks.has(Rule::Lifetime) { self.emit(op) } else { Some(()) }
            }
            Builtin::Assume => {
                self.takes_any_defined_arguments(site)?;
                if self.immediate(args[0]) != Some(1) {
                    let value = self.read(args[0])?;
                    self.emit(Op::NonZero { value });
                }
                site.call.bundles.iter().try_for_each(|bundle| {
                    let terms = match (&self.module[bundle.tag], &bundle.args[..]) {
                        (b"nonnull", [_]) => ValueTerms { nonnull: true, ..ValueTerms::default() },
                        (b"align", &[_, align]) => ValueTerms {
                            align: self.immediate(align).filter(|&it| it > 1 && it.is_power_of_two())?,
                            ..ValueTerms::default()
                        },
                        _ => return None,
                    };
                    let value = self.read(bundle.args[0])?;
                    self.emit_checks(value, self.type_of(bundle.args[0]), &terms)
                })
            }
            Builtin::MemCopy | Builtin::MemMove | Builtin::MemSet => self.lower_bulk(site, builtin),
            _ => None,
        }
    }

    fn lower_bulk(&mut self, site: CallSite<'m>, builtin: Builtin) -> Option<()> {
        let args = &site.call.args;
        let style = site.bulk_style(self.module);
        if style == Style::Atomic || site.passes_local_in_tail_call() {
            return None;
        }
        // An access that succeeds bears out `nonnull`, and `dereferenceable` up to its length.
        let (mut least, mut aligns, pointers) = (0, [0; 2], if builtin == Builtin::MemSet { 1 } else { 2 });
        for index in 0..args.len() {
            for terms in self.argument_terms(site, index) {
                if index < pointers {
                    self.is_flat_pointer(args[index]).filter(|()| !terms.writable)?;
                    least = terms.dereferenceable.max(terms.dereferenceable_or_null).max(least);
                    aligns[index] = u8::try_from(terms.align.saturating_sub(1)).ok()?.max(aligns[index]);
                } else if !terms.any_defined_value_fits() {
                    let register = self.read(args[index])?;
                    self.emit_checks(register, self.type_of(args[index]), &terms)?;
                }
            }
        }
        self.word_width(self.type_of(args[2]))?;
        let (length, least) = match self.immediate(args[2]).filter(|&length| length >= least) {
            Some(length) => (None, length),
            None => (NonZeroU16::new(self.read(args[2])? + 1), least),
        };
        let (to, from, least) = (self.read(args[0])?, self.read(args[1])?, least.try_into().ok()?);
        if style == Style::Volatile {
            self.emit(Op::Require { pointer: to, what: Requirement::NoPromise });
        }
        for (base, writes) in [(to, true), (from, false)].into_iter().take(pointers).rev() {
            self.emit_note(Note { writes, base, length, offset: 0, site: 0 }, least, false);
        }
        let bulk = Bulk { may_overlap: builtin == Builtin::MemMove, to, from, length, least, aligns };
        self.emit(if builtin == Builtin::MemSet { Op::Fill(bulk) } else { Op::Copy(bulk) })
    }
}
