//! Lowers calls and returns.

use llvet_ir::{Call, Inst, Type};
use llvet_machine::engine::{CallSite, Callee, Engine, LONG_OPERATION, Operand};
use llvet_memory::Routine;
use llvet_semantics::decoded::ValueContract;
use smallvec::SmallVec;

use super::Translator;
use crate::bytecode::{Check, Fallback, Link, LinkedSite, Listed, Op, Reg, Requirement, ScopedSite};

impl<'m, E: Engine> Translator<'_, 'm, E> {
    /// Goes on only if a value keeps a contract. That it is defined is the caller's to check.
    pub(super) fn emit_checks(&mut self, value: Reg, ty: Type, contract: &ValueContract) -> Option<()> {
        if contract.allows_any_defined_value() {
            return Some(());
        }
        let check = Check::new(self.module, ty, contract)?;
        if let Some(op) = check.as_op(value) {
            return self.emit(op);
        }
        self.code.checks.push(check);
        self.emit(Op::Check { value, check: self.code.checks.len() as u32 - 1 })
    }

    /// The function that a call names, or else [`Routine::RUNTIME`], which has no attributes.
    pub(super) fn named_callee(&self, site: CallSite<'m>) -> Routine {
        self.module.direct_callee(site.call).map_or(Routine::RUNTIME, Routine::from)
    }

    /// What a call and the function that it names promise of an argument's value.
    pub(super) fn argument_contracts(&self, site: CallSite<'m>, index: usize) -> [&'m ValueContract; 2] {
        let program = &self.machine.program;
        let lists = program.attribute_lists(Some(site), self.named_callee(site));
        lists.map(|list| &program.param_contract(list.param(index)).value)
    }

    pub(super) fn lower_return(&mut self, value: Option<Operand>) -> Option<()> {
        let program = &self.machine.program;
        if program.header_contract(self.routine).noreturn {
            return None;
        }
        let contract = &program.param_contract(self.function.attributes.result).value;
        let Some(value) = value else { return self.emit(Op::Return { from: 0, count: 0, position: self.position }) };
        let (from, count) = (self.read(value)?, self.count(self.function.result) as u16);
        self.emit_checks(from, self.function.result, contract)?;
        self.emit(Op::Return { from, count, position: self.position })
    }

    pub(super) fn lower_call(&mut self, inst: Inst, call: &'m Call) -> Option<()> {
        let site = CallSite { function: self.function, inst, call };
        let callee = self.machine.program.direct_callee(call);
        match callee {
            _ if self.machine.program.has_nofreeobj_result(site) => return None,
            Some(Callee::Pure(pure)) => self.lower_pure(site, pure)?,
            Some(Callee::Effect(effect)) => return self.lower_effect(site, effect),
            Some(Callee::Host(function)) => self.emit_host_call(site, function)?,
            Some(Callee::Hook(_)) => return None,
            Some(Callee::Defined) if !site.replaces_caller() => self.emit_call(site, None)?,
            Some(Callee::Defined | Callee::Unknown) | None => {
                let address = self.read(call.callee)?;
                self.emit_call(site, Some(address))?;
            }
        }
        if site.result() == Type::VOID {
            return Some(());
        }
        self.fallback = Fallback::CheckResult;
        self.emit_result_checks(site, matches!(callee, Some(Callee::Defined)))
    }

    /// A definition has been held to its own attributes as it returned.
    fn emit_result_checks(&mut self, site: CallSite<'m>, is_defined: bool) -> Option<()> {
        let (program, outline) = (&self.machine.program, self.outline.clone());
        let lists = program.attribute_lists(Some(site), self.named_callee(site));
        let [ours, theirs] = lists.map(|list| &program.param_contract(list.result).value);
        let freshness = match (program.has_noalias_result(site), program.trusts_fresh_result(site)) {
            (false, _) => None,
            (true, true) => Some(Requirement::NewBlock),
            (true, false) => Some(Requirement::NoProvenance),
        };

        let to = self.result(site.inst)?;
        let promised =
            [(ours != theirs).then_some(ours), (!is_defined).then_some(theirs), outline.annotations.result(site.inst)];
        promised.into_iter().flatten().try_for_each(|contract| self.emit_checks(to, site.result(), contract))?;
        if let Some((size, count)) = self.machine.program.allocation_size(site) {
            let mut read_word = |factor| self.word_width(self.type_of(factor)).and_then(|_| self.read(factor));
            let (size, count) =
                (read_word(size)?, if let Some(count) = count { Some(read_word(count)?) } else { None });
            self.word_width(site.result())?;
            self.emit(Op::Allocated { pointer: to, size, count });
        }
        freshness.map_or(Some(()), |what| self.emit(Op::Require { pointer: to, what }))
    }

    /// The register of a call's result, and its arguments.
    pub(super) fn call_operands(&mut self, site: CallSite<'m>) -> Option<(Reg, Vec<Listed>)> {
        let result = if site.result() == Type::VOID { 0 } else { self.result(site.inst)? };
        let mut args = Vec::new();
        for &arg in &site.call.args {
            args.extend(self.listed(arg)?);
        }
        Some((result, args))
    }

    /// The entry of `Code::scoped_sites` for the call that is being lowered, if it has alias scopes.
    pub(super) fn scoped_site(&mut self) -> Option<Option<u32>> {
        let Some(class) = self.outline.annotations.at(self.position).and_then(|annotation| annotation.class) else {
            return Some(None);
        };
        let mut watched = None;
        if let Some(list) = self.proofs.watchlist(self.point()) {
            let mut pointers = SmallVec::new();
            for &pointer in &list.pointers {
                pointers.extend(self.listed(pointer).filter(|registers| registers.len() == 1)?);
            }
            watched = Some((list.clone(), pointers));
        }
        self.code.scoped_sites.push(ScopedSite { class, watched });
        Some(Some(self.code.scoped_sites.len() as u32 - 1))
    }

    /// `callee` holds the address of an indirect call.
    fn emit_call(&mut self, site: CallSite<'m>, callee: Option<Reg>) -> Option<()> {
        let ((result, args), scoped) = (self.call_operands(site)?, self.scoped_site()?);
        self.emit_reads_of_copies(site)?;
        let (first_arg, arg_count) = (self.code.operands.len() as u32, args.len().try_into().ok()?);
        self.code.operands.extend(args);
        let position = self.position;
        self.code.sites.push(LinkedSite {
            first_arg,
            arg_count,
            result,
            position,
            caller_size: 0,
            scoped,
            link: Link::NONE,
        });
        let (replaces_caller, site) = (site.replaces_caller(), self.code.sites.len() as u32 - 1);
        self.emit(match callee {
            None => Op::Unlinked { site },
            Some(callee) if replaces_caller => Op::TailCall { callee, site },
            Some(callee) => Op::CallIndirect { callee, site },
        })
    }

    /// A `byval` argument is read before the callee has a frame.
    fn emit_reads_of_copies(&mut self, site: CallSite<'m>) -> Option<()> {
        for (index, &arg) in site.call.args.iter().enumerate() {
            if let Some(byval) = self.machine.program.param_contract(site.call.attributes.param(index)).byval {
                self.is_flat_pointer(arg).filter(|()| (1..LONG_OPERATION).contains(&byval.size))?;
                self.emit_argument_checks(site, index)?;
                let pointer = self.read(arg)?;
                self.emit(Op::Readable { pointer, length: byval.size as u32 });
            }
        }
        Some(())
    }
}
