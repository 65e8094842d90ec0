//! The promises that the encoding does not give a meaning. The target may make one only where the source does.
//!
//! Each contract is taken apart without a `..`, so a new kind of promise does not compile until it is placed here.

use llvet_semantics::decoded::{AccessContract, Contract, FunctionContract, ParamContract, PointerContract};

/// Each promise by its name, with whatever else tells it from another of that name.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Promises(Vec<(&'static str, String)>);

impl Promises {
    /// Those that are checked neither in a body nor at an outside call.
    pub fn unchecked(contract: &Contract) -> Self {
        let FunctionContract {
            // `scope` checks these in a body, and `permissions` at an outside call.
            memory: _,
            nofree: _,
            nosync: _,
            nounwind: _,
            noreturn: _,
            willreturn: _,
            norecurse: _,
            tail: _,
            mustprogress: _,
            nocallback: _,
            // A function or a call with one of these is encoded by its own rules, or not at all.
            null_pointer_is_valid: _,
            denormals: _,
            vscale_range: _,
            // These say how the body came to be, and promise nothing.
            optnone: _,
            source: _,
            speculatable,
            nocreateundeforpoison,
            builtin,
            allocsize,
            allockind,
            ref alloc_family,
            // With these, it is the absence that gives an optimiser leave.
            convergent,
            nobuiltin,
            strictfp,
            returns_twice,
        } = contract.function;
        let mut promises = Self::default();
        promises.add("`speculatable`", speculatable, ());
        promises.add("`nocreateundeforpoison`", nocreateundeforpoison, ());
        promises.add("`builtin`", builtin, ());
        promises.add("`allocsize`", allocsize.is_some(), allocsize);
        promises.add("`allockind`", allockind.is_some(), allockind);
        promises.add("\"alloc-family\"", alloc_family.is_some(), alloc_family);
        promises.add("dropping `convergent`", !convergent, ());
        promises.add("dropping `nobuiltin`", !nobuiltin, ());
        promises.add("dropping `strictfp`", !strictfp, ());
        promises.add("dropping `returns_twice`", !returns_twice, ());
        for (index, param) in contract.params.iter().enumerate() {
            // `enforce` deals with `value` and `special_slot`, and `Self::shaping` with the rest.
            let ParamContract { value: _, special_slot: _, pointer: _, byval: _, returned: _, allocptr, allocalign } =
                *param;
            promises.add("`allocptr`", allocptr, index);
            promises.add("`allocalign`", allocalign, index);
        }
        for (index, param) in [&contract.result].into_iter().chain(&contract.params).enumerate() {
            promises.add("`nofreeobj`", param.pointer.nofreeobj, index);
        }
        promises
    }

    /// Those that are not checked in a body.
    pub fn of_definition(contract: &Contract) -> Self {
        let mut promises = Self::unchecked(contract);
        promises.add("`nocallback`", contract.function.nocallback, ());
        promises
    }

    /// Those that are checked in a body, and that change what an outside call is taken to do.
    pub fn shaping(contract: &Contract) -> Self {
        let mut promises = Self::default();
        for (index, param) in contract.params.iter().chain([&contract.result]).enumerate() {
            let PointerContract {
                readnone: _,
                readonly: _,
                writeonly: _,
                nofree: _,
                // `Self::unchecked` has this.
                nofreeobj: _,
                captures: _,
                noalias,
                ref initializes,
                dead_on_return,
                dead_on_unwind,
            } = param.pointer;
            promises.add("`noalias`", noalias, index);
            promises.add("`returned`", param.returned, index);
            promises.add("`byval`", param.byval.is_some(), index);
            promises.add("`dead_on_return`", dead_on_return.is_some(), index);
            promises.add("`dead_on_unwind`", dead_on_unwind, index);
            promises.add("`initializes`", !initializes.is_empty(), (index, initializes));
        }
        promises
    }

    /// Those of an instruction's metadata that are not checked.
    pub fn of_metadata(contract: &AccessContract) -> Self {
        let AccessContract {
            // `obligations` checks the tags, and `calls` the callees.
            tbaa: _,
            has_unread_tbaa: _,
            callees: _,
            invariant_load,
            invariant_group,
            alias_scope,
            noalias,
            captures,
            nofree,
            ref noalias_addrspace,
            ref access_groups,
        } = *contract;
        let mut promises = Self::default();
        promises.add("`!alias.scope` metadata", alias_scope.is_some(), ());
        promises.add("`!noalias` metadata", noalias.is_some(), ());
        promises.add("`!invariant.load` metadata", invariant_load, ());
        promises.add("`!invariant.group` metadata", invariant_group, ());
        promises.add("`!captures` metadata", captures.is_some(), ());
        promises.add("`!nofree` metadata", nofree, ());
        promises.add("`!noalias.addrspace` metadata", noalias_addrspace.is_some(), ());
        promises.add("`!llvm.access.group` metadata", !access_groups.is_empty(), ());
        promises
    }

    fn add(&mut self, name: &'static str, is_made: bool, detail: impl std::fmt::Debug) {
        self.0.extend(is_made.then(|| (name, format!("{detail:?}"))));
    }

    /// The name of one that `known` does not have.
    pub fn beyond(&self, known: &Self) -> Option<&'static str> {
        self.0.iter().find(|promise| !known.0.contains(promise)).map(|(name, _)| *name)
    }
}
