//! Lowers the calls of the host whose arguments are all plain words.

use llvet_ir::Type;
use llvet_machine::engine::{CallSite, Engine, kind_of};
use llvet_machine::{HostFunction, Kind, Shortcut};
use llvet_memory::{Family, Mode};
use llvet_report::Action;

use super::Translator;
use super::values::CHANGING_FLAGS;
use crate::bytecode::{Check, HostSite, Op};

impl<'m, E: Engine> Translator<'_, 'm, E> {
    /// The width of a type that the host sees as one word.
    fn host_word_width(&self, ty: Type) -> Option<u32> {
        let is_known = kind_of(self.module, ty) != Kind::Other && self.module.types.address_space(ty).unwrap_or(0) == 0;
        self.word_width(ty).filter(|_| is_known).map(u32::from)
    }

    /// The function's shortcut, if the call has the right types and promises nothing that the shortcut could break.
    fn shortcut_of(&self, site: &HostSite, result: Type) -> Option<Shortcut> {
        use Kind::{Int, Pointer, Void};
        let (shortcut, options) = (*self.machine.image.shortcuts.get(&site.function)?, self.machine.options);
        let may_read = |index| site.scoped.is_none() && site.contract.allows(Action::Access(Mode::Read, 1), index);
        let may_free = |family: Family| site.contract.allows(Action::Free(family.allocator()), 0);
        let may_allocate = !options.allocation_may_fail;
        let is_allowed = match (shortcut, &site.kinds[..], kind_of(self.module, result)) {
            (Shortcut::Length, [Pointer], Int(64)) => may_read(0),
            (Shortcut::CompareStrings, [Pointer, Pointer], Int(32))
            | (Shortcut::CompareBytes, [Pointer, Pointer, Int(64)], Int(32)) => may_read(0) && may_read(1),
            (Shortcut::SamePointer, [], Pointer) => true,
            (Shortcut::Allocate(_), [Int(64)], Pointer) | (Shortcut::RustAllocate, [Int(64), Int(64)], Pointer) => {
                may_allocate
            }
            (Shortcut::Free(family), [Pointer], Void) | (Shortcut::FreeSized(family), [Pointer, Int(64)], Void) => {
                may_free(family)
            }
            (Shortcut::RustFree, [Pointer, Int(64), Int(64)], Void) => may_free(Family::Rust),
            (Shortcut::Reallocate, [Pointer, Int(64)], Pointer) => {
                may_allocate && may_read(0) && may_free(Family::Malloc)
            }
            (Shortcut::RustReallocate, [Pointer, Int(64), Int(64), Int(64)], Pointer) => {
                may_allocate && may_read(0) && may_free(Family::Rust)
            }
            _ => false,
        };
        let layout = self.machine.memory.layout();
        let is_flat = layout.pointer_width == 64 && !layout.big_endian;
        (is_allowed && is_flat && !options.watches_library && !site.leaves_slowly && !site.contract.has_byval)
            .then_some(shortcut)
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
        let mut host_site = HostSite {
            shortcut: None,
            known: None,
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
        host_site.shortcut = self.shortcut_of(&host_site, site.result());
        self.code.host_sites.push(host_site);
        self.emit(Op::CallHost { site: self.code.host_sites.len() as u32 - 1 })
    }
}
