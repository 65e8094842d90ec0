//! Lowers the calls of the host whose arguments are all plain words.

use llvet_ir::Type;
use llvet_machine::engine::{CallSite, Engine, kind_of};
use llvet_machine::{HostFunction, Kind};
use llvet_memory::Mode;

use super::Translator;
use super::values::CHANGING_FLAGS;
use crate::bytecode::{Check, HostSite, Op, Scan};

impl<'m, E: Engine> Translator<'_, 'm, E> {
    /// The width of a type that the host sees as one word.
    fn host_word_width(&self, ty: Type) -> Option<u32> {
        let is_known = kind_of(self.module, ty) != Kind::Other && self.module.types.address_space(ty).unwrap_or(0) == 0;
        self.word_width(ty).filter(|_| is_known).map(u32::from)
    }

    /// What a call does, if it is of a function that only reads through its pointers, and may.
    fn scan_of(&self, site: CallSite<'m>, kinds: &[Kind]) -> Option<Scan> {
        use Kind::{Int, Pointer};
        let (program, callee) = (&self.machine.program, self.named_callee(site));
        let scan = match (&*self.module.global_name(callee.global()), kinds, kind_of(self.module, site.result())) {
            ("strlen", [Pointer], Int(64)) => Scan::Length,
            ("strcmp", [Pointer, Pointer], Int(32)) => Scan::CompareStrings,
            ("memcmp" | "bcmp", [Pointer, Pointer, Int(64)], Int(32)) => Scan::CompareBytes,
            _ => return None,
        };
        let may_be_read = |index| {
            let pointer = program.argument_contract(Some(site), callee, index).pointer;
            !pointer.readnone && !pointer.writeonly
        };
        let is_allowed = self.machine.image.standard_functions.contains(callee.global())
            && !self.machine.options.watches_library
            && program.effects(Some(site), callee).allows(Mode::Read, Some(true))
            && (0..kinds.len()).all(may_be_read);
        self.is_flat_pointer(site.call.args[0]).and(is_allowed.then_some(scan))
    }

    pub(super) fn emit_host_call(&mut self, site: CallSite<'m>, function: HostFunction) -> Option<()> {
        let (module, routine) = (self.module, self.named_callee(site));
        if !self.outline.annotations.allows_callee(site.inst, routine.global()) {
            return None;
        }
        let ((result, listed), scoped) = (self.call_operands(site)?, self.scoped_site()?);
        let (mut args, mut kinds, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..site.call.args.len() {
            let ty = site.arg_type(module, index);
            args.push((*listed.get(index)?, self.host_word_width(ty)?));
            kinds.push(kind_of(module, ty));
            for contract in self.argument_contracts(site, index) {
                if !contract.allows_any_defined_value() {
                    checks.push(Check::new(module, ty, contract)?.of_register(index.try_into().ok()?));
                }
            }
        }

        let program = &self.machine.program;
        let lists = program.attribute_lists(Some(site), routine);
        let leaves_slowly = lists.iter().any(|list| program.function_contract(list.function).noreturn)
            || self.function[site.inst].flags.intersects(CHANGING_FLAGS);
        let scan = self.scan_of(site, &kinds).filter(|_| scoped.is_none() && !leaves_slowly);
        let host_site = HostSite {
            scan,
            routine,
            function,
            position: self.position,
            contract: program.library_contract(Some(site), routine, args.len()),
            args,
            kinds,
            checks,
            result_kind: kind_of(module, site.result()),
            result_width: self.host_word_width(site.result()),
            result,
            is_tail: program.is_tail_call_of_host(site),
            scoped,
            leaves_slowly,
        };
        self.code.host_sites.push(host_site);
        self.emit(Op::CallHost { site: self.code.host_sites.len() as u32 - 1 })
    }
}
