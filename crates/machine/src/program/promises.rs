//! What a call and its callee promise together of all that the call does, in the terms that memory tracks.

use llvet_ir::{AttributeKind, CaptureComponents, Function};
use llvet_memory::{ArgumentPromises, Effects, Permission, Routine};
use llvet_semantics::Rule;
use llvet_semantics::decoded::{AllocSize, FunctionContract, Language, ParamContract, PointerContract};

use super::{CallSite, Callee, Operand, Program};

/// What a call of a defined function must keep track of until it ends.
#[derive(Clone, Debug)]
pub struct CallPromises {
    /// Of the call as a whole.
    pub effects: Effects,
    /// Of each pointer argument, with its index.
    pub arguments: Vec<(u32, ArgumentPromises)>,
    /// The `allocptr` arguments, which go back to their allocator free of all that was promised of them.
    pub unrestricted: Vec<u32>,
    /// The argument that must come back.
    pub returned: Option<usize>,
}

impl CallPromises {
    /// Has `memory(...)` tell its arguments from the rest if it must, and drops the arguments that need nothing.
    pub(crate) fn settle(&mut self) {
        let marks_arguments = self.effects.tells_arguments_apart();
        self.arguments.iter_mut().for_each(|(_, promises)| promises.marks_argument = marks_arguments);
        self.arguments.retain(|(_, promises)| !promises.is_empty());
    }
}

/// What a call of a library function promises. Each mask has a bit for each of the first 63 arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryContract {
    pub(crate) effects: Effects,
    pub(crate) readonly: u64,
    pub(crate) readnone: u64,
    pub(crate) writeonly: u64,
    pub(crate) nofree: u64,
    /// Whether any argument is `byval`.
    pub has_byval: bool,
}

impl LibraryContract {
    pub(crate) const NONE: Self =
        Self { effects: Effects::ANY, readonly: 0, readnone: 0, writeonly: 0, nofree: 0, has_byval: false };
}

pub(super) fn permission(captured: CaptureComponents) -> Permission {
    match (captured.provenance, captured.read_provenance) {
        (true, _) => Permission::Full,
        (false, true) => Permission::Read,
        (false, false) => Permission::Nothing,
    }
}

impl<'m> Program<'m> {
    /// What a call may do to memory.
    pub fn effects(&self, site: Option<CallSite<'m>>, callee: Routine) -> Effects {
        let declared = self.header_contract(callee);
        let at_call =
            site.map(|site| declared.at_call(site.call, self.function_contract(site.call.attributes.function)));
        let contract = at_call.as_ref().unwrap_or(declared);
        Effects { memory: contract.memory, nofree: contract.nofree }
    }

    /// Whether a call or its callee has a function attribute. A call by the host has no site.
    pub fn call_has(
        &self,
        site: Option<CallSite<'m>>,
        callee: Routine,
        attribute: fn(&FunctionContract) -> bool,
    ) -> bool {
        self.attribute_lists(site, callee).iter().any(|list| attribute(self.function_contract(list.function)))
    }

    /// The arguments whose product a call, or the function that it names, promises as its `allocsize`.
    pub fn allocation_size(&self, site: CallSite<'m>) -> Option<(Operand, Option<Operand>)> {
        let module = self.module;
        let named = module.direct_callee(site.call).filter(|_| !self.may_cross_directly(site));
        let lists = self.attribute_lists(Some(site), named.map_or(Routine::RUNTIME, Routine::from));
        let AllocSize { size, count } =
            lists.iter().find_map(|list| self.function_contract(list.function).allocsize)?;
        // The call may have another type than the function.
        module.types.address_space(site.result())?;
        let integer = |index: u32| {
            let argument = *site.call.args.get(index as usize)?;
            module.types.int_width(module.type_of(site.function, argument)).map(|_| argument)
        };
        let count = if let Some(count) = count { Some(integer(count)?) } else { None };
        Some((integer(size)?, count))
    }

    /// Whether a call's last argument is `inalloca`, and is not just its caller's own that `musttail` passes on.
    pub fn passes_argument_memory(&self, site: CallSite<'m>, callee: Routine) -> bool {
        let Some(last) = site.call.args.len().checked_sub(1).filter(|_| !site.replaces_caller()) else { return false };
        let lists = self.attribute_lists(Some(site), callee);
        lists.iter().any(|list| self.param_contract(list.param(last)).special_slot == Some(AttributeKind::InAlloca))
    }

    /// What a call and its callee promise of one argument.
    pub fn argument_contract(&self, site: Option<CallSite<'m>>, callee: Routine, index: usize) -> ParamContract {
        let [ours, theirs] = self.attribute_lists(site, callee).map(|list| self.param_contract(list.param(index)));
        let mut contract = ours.clone();
        contract.add(theirs);
        contract
    }

    /// Whether a call of the host puts the caller's stack out of its reach. The host reads a `byval` argument in place.
    pub fn is_tail_call_of_host(&self, site: CallSite<'m>) -> bool {
        let is_by_value = |index| self.param_contract(site.call.attributes.param(index)).byval_align().is_some();
        site.is_tail() && !(0..site.call.args.len()).any(is_by_value)
    }

    /// What must be tracked of an argument with this contract.
    pub fn argument_promises(&self, contract: &ParamContract) -> ArgumentPromises {
        let ParamContract { value, pointer, .. } = contract;
        if self.goes_back_to_allocator(contract) {
            return ArgumentPromises::default();
        }
        ArgumentPromises {
            noalias: pointer.noalias && self.options.checks.has(Rule::NoAlias),
            readonly: pointer.readonly,
            readnone: pointer.readnone,
            writeonly: pointer.writeonly,
            nofree: pointer.nofree,
            nofreeobj: pointer.nofreeobj,
            dead_on_return: pointer.dead_on_return,
            dead_on_unwind: pointer.dead_on_unwind,
            implicitly_written: if value.writable { value.dereferenceable } else { 0 },
            initializes: (!pointer.initializes.is_empty())
                .then(|| pointer.initializes.iter().map(|range| (range.start, range.end)).collect()),
            kept: permission(pointer.captures.other),
            returned: permission(pointer.captures.ret),
            marks_argument: false,
        }
    }

    /// An allocator that the module defines keeps what it is given, whatever its declaration says.
    fn goes_back_to_allocator(&self, contract: &ParamContract) -> bool {
        contract.allocptr && !self.options.strict
    }

    /// Every promise of a call of a defined function.
    pub(crate) fn call_promises(&self, site: Option<CallSite<'m>>, callee: Routine) -> CallPromises {
        let (module, params) = (self.module, &self.function(callee).params);
        let effects = self.effects(site, callee);
        let mut promises = CallPromises { effects, arguments: Vec::new(), unrestricted: Vec::new(), returned: None };
        for index in 0..site.map_or(params.len(), |site| site.call.args.len()) {
            let contract = self.argument_contract(site, callee, index);
            if contract.returned {
                promises.returned = Some(index);
            }
            // Merged functions may take as an integer what is passed as a pointer, and the reverse.
            let types = [site.map(|site| site.arg_type(module, index)), params.get(index).map(|param| param.ty)];
            if types.into_iter().flatten().any(|ty| module.types.address_space(ty).is_some()) {
                promises.unrestricted.extend(self.goes_back_to_allocator(&contract).then_some(index as u32));
                promises.arguments.push((index as u32, self.argument_promises(&contract)));
            }
        }
        // A frame in the middle of a chain of tail calls ends while its arguments are still in use.
        if site.is_some_and(|site| site.replaces_caller()) && self.outline(callee).may_give_way {
            for (_, argument) in &mut promises.arguments {
                (argument.kept, argument.returned) = (Permission::Full, Permission::Full);
            }
        }
        promises
    }

    /// Whether a call, or the function that it names, promises this of its result.
    fn result_has(&self, site: CallSite<'m>, attribute: fn(&PointerContract) -> bool) -> bool {
        let named = self.module.direct_callee(site.call).map_or(Routine::RUNTIME, Routine::from);
        self.attribute_lists(Some(site), named).iter().any(|list| attribute(&self.param_contract(list.result).pointer))
    }

    /// Whether a call promises a `noalias` result.
    pub fn has_noalias_result(&self, site: CallSite<'m>) -> bool {
        self.options.checks.has(Rule::NoAliasResult) && self.result_has(site, |pointer| pointer.noalias)
    }

    /// Whether a call promises a `nofreeobj` result. Only the machine checks that.
    pub fn has_nofreeobj_result(&self, site: CallSite<'m>) -> bool {
        self.result_has(site, |pointer| pointer.nofreeobj)
    }

    /// Whether a `noalias` result that is a whole new heap block needs no further check. The library keeps no pointer to
    /// one. An allocator that the module defines may, which is held against it only if its programmer made the promise:
    /// compilers make it for `operator new` and for Rust's allocator, whatever those do.
    pub fn trusts_fresh_result(&self, site: CallSite<'m>) -> bool {
        match self.direct_callee(site.call) {
            Some(Callee::Host(_)) => true,
            Some(Callee::Pure(_) | Callee::Effect(_)) => false,
            _ => !self.options.strict && !self.calls_annotated_allocator(site),
        }
    }

    fn calls_annotated_allocator(&self, site: CallSite<'m>) -> bool {
        let is_plain_source = |function: &Function| {
            let contract = self.function_contract(function.attributes.function);
            contract.is_unoptimised() && contract.source != Some(Language::Rust) && !contract.nobuiltin
        };
        let callee = self.module.direct_callee(site.call).and_then(|callee| self.module.function(callee));
        is_plain_source(site.function) && callee.is_some_and(is_plain_source)
    }

    /// What a call of a library function with `count` arguments promises.
    pub fn library_contract(&self, site: Option<CallSite<'m>>, callee: Routine, count: usize) -> LibraryContract {
        let mut contract = LibraryContract { effects: self.effects(site, callee), ..LibraryContract::NONE };
        // LLVM declares `qsort`, `fclose` and others `nofree`, although they free.
        contract.effects.nofree &= self.options.strict;
        for list in self.attribute_lists(site, callee) {
            for (index, &set) in list.params.iter().enumerate().take(count.min(63)) {
                contract.has_byval |= self.param_contract(set).byval.is_some();
                let pointer = &self.param_contract(set).pointer;
                contract.readonly |= u64::from(pointer.readonly) << index;
                contract.readnone |= u64::from(pointer.readnone) << index;
                contract.writeonly |= u64::from(pointer.writeonly) << index;
                contract.nofree |= u64::from(pointer.nofree) << index;
            }
        }
        contract
    }
}
