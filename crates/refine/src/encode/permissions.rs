//! What an unknown callee may do, by its own attributes and by those of the calls that are active.

use llvet_ir::{Access, CaptureComponents, Captures, MemoryLocation};
use llvet_semantics::decoded::{Contract, FunctionContract, PointerContract};

use super::Encoder;
use super::memory::Reach;
use super::objects::local_id;
use super::scope::Rights;
use super::value::{Choose, Kind, Scalar};
use crate::term::Term;

/// A pointer among the arguments of a call.
#[derive(Clone, Copy)]
pub struct Passed {
    /// The position of its argument.
    pub index: usize,
    pub pointer: Scalar,
    /// Whether the callee gets a copy of what it points to.
    pub is_copied: bool,
}

/// What the callee may do with one pointer.
#[derive(Clone)]
pub struct Grant {
    pub rights: Rights,
    pub keeps: Term,
    pub returns: Term,
    /// The rest are among the [details](Permissions::details). These two have each part of `captures`.
    frees: Term,
    kept_parts: [Term; 4],
    returned_parts: [Term; 4],
}

impl Grant {
    pub fn conditions(&mut self) -> [&mut Term; 4] {
        [&mut self.rights.reads, &mut self.rights.writes, &mut self.keeps, &mut self.returns]
    }

    pub fn details(&mut self) -> impl Iterator<Item = &mut Term> {
        self.kept_parts.iter_mut().chain(&mut self.returned_parts).chain([&mut self.frees])
    }
}

/// The conditions under which the callee may do each thing.
#[derive(Clone)]
pub struct Permissions {
    outer: Rights,
    /// To the locals that have escaped.
    locals: Rights,
    /// To memory that the module cannot reach.
    pub hidden: Rights,
    pub halts: Term,
    pub unwinds: Term,
    pub frees: Term,
    uses_stack: Term,
    synchronises: Term,
    calls_back: Term,
    /// Finer rights, which change nothing in the encoding. A target that takes one away is neither proved nor refuted.
    details: Vec<Term>,
    /// One for each [`Passed`].
    pub grants: Vec<Grant>,
}

impl Permissions {
    fn conditions(&mut self) -> impl Iterator<Item = &mut Term> {
        let rights = [&mut self.outer, &mut self.locals, &mut self.hidden]
            .into_iter()
            .flat_map(|it| [&mut it.reads, &mut it.writes]);
        let others = [
            &mut self.halts,
            &mut self.unwinds,
            &mut self.frees,
            &mut self.uses_stack,
            &mut self.synchronises,
            &mut self.calls_back,
        ];
        rights.chain(others).chain(self.grants.iter_mut().flat_map(Grant::conditions))
    }

    fn details(&mut self) -> impl Iterator<Item = &mut Term> {
        self.details.iter_mut().chain(self.grants.iter_mut().flat_map(Grant::details))
    }

    fn combine(mut self, mut other: Self, combine: impl Fn(Term, Term) -> Term) -> Self {
        self.conditions().zip(other.conditions()).for_each(|(own, other)| *own = combine(*own, *other));
        self.details().zip(other.details()).for_each(|(own, other)| *own = combine(*own, *other));
        self
    }

    /// What this and `limits` allow, and `other` does not.
    pub fn beyond(&self, limits: Self, other: &Self) -> Self {
        self.clone().combine(limits, |a, b| a & b).combine(other.clone(), |a, b| a & !b)
    }

    /// Whether it allows anything, and whether it allows any of the details.
    pub fn allows_anything(mut self) -> (Term, Term) {
        (Term::any(self.conditions().map(|condition| *condition)), Term::any(self.details().map(|detail| *detail)))
    }

    /// Whether the callee may tell another thread to go on with the module's memory, or wait for one.
    pub fn hands_over(&self) -> Term {
        self.synchronises & (self.outer.reads | self.outer.writes)
    }

    pub fn writes(&self) -> Term {
        self.outer.writes
            | self.locals.writes
            | self.hidden.writes
            | Term::any(self.grants.iter().map(|grant| grant.rights.writes))
    }
}

impl Choose for Permissions {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        a.clone().combine(b.clone(), |a, b| condition.ite(a, b))
    }
}

/// Whether a result has a part that is no pointer, and so may hold an address unnoticed.
pub fn has_data(results: &[Kind]) -> bool {
    results.iter().any(|kind| !kind.is_pointer())
}

impl Encoder<'_, '_> {
    pub(super) fn permissions(&self, call_contract: &Contract, passed: &[Passed], results: &[Kind]) -> Permissions {
        let own = &call_contract.function;
        let all = |allows: &dyn Fn(&FunctionContract) -> bool| {
            Term::truth(allows(own) && self.scopes.iter().all(|scope| allows(&scope.call_contract.function)))
        };
        let rights = |access: &dyn Fn(&FunctionContract) -> Access| Rights {
            reads: all(&|it| access(it).reads()),
            writes: all(&|it| access(it).writes()),
        };
        let escaped = self.world.escaped(self.side);
        let has_escaped = Term::any(escaped.iter().map(|&(_, condition)| condition));
        let sees_stack = self.sees_any_of(self.own_stack(), passed);
        let locations = MemoryLocation::ALL.iter().filter(|&&location| location != MemoryLocation::Argument);
        let details = locations.map(|&location| rights(&|it| it.memory.get(location)));
        let mut permissions = Permissions {
            outer: rights(&FunctionContract::other_memory),
            locals: Rights {
                reads: has_escaped.only_if(own.other_memory().reads()),
                writes: has_escaped.only_if(own.other_memory().writes()),
            },
            hidden: rights(&|it| it.memory.get(MemoryLocation::Inaccessible)),
            halts: all(&|it| !it.willreturn),
            unwinds: Term::truth(!own.nounwind && self.may_unwind()),
            frees: all(&|it| !it.nofree),
            uses_stack: sees_stack.only_if(!own.tail),
            synchronises: all(&|it| !it.nosync),
            calls_back: all(&|it| !it.norecurse && !it.nocallback),
            details: details.flat_map(|rights| [rights.reads, rights.writes]).collect(),
            grants: passed.iter().map(|&passed| self.grant(call_contract, passed, results)).collect(),
        };
        // What cannot be done without writing.
        let writes = permissions.writes();
        permissions.frees &= writes;
        permissions.synchronises &= writes;
        let can_tell = writes | permissions.unwinds;
        for grant in &mut permissions.grants {
            grant.frees &= permissions.frees;
            grant.keeps &= can_tell;
            grant.kept_parts.iter_mut().for_each(|it| *it &= can_tell | Term::truth(has_data(results)));
        }
        permissions
    }

    fn grant(&self, call_contract: &Contract, Passed { index, pointer, is_copied }: Passed, results: &[Kind]) -> Grant {
        let (contract, provenance) = (&call_contract.params[index], pointer.based_on());
        let access = contract.pointer.access().intersect(call_contract.function.memory.get(MemoryLocation::Argument));
        let Rights { reads, writes } = self.rights(provenance);
        let is_bound = |promises: &dyn Fn(&PointerContract) -> bool| {
            Term::any(self.scopes.iter().map(|scope| scope.is_from(provenance, |it| promises(&it.pointer))))
        };
        let is_private = is_bound(&|it| it.captures.other == CaptureComponents::NONE);
        let parts: [fn(CaptureComponents) -> bool; 4] =
            [|it| it.address_is_null, |it| it.address, |it| it.read_provenance, |it| it.provenance];
        let kept_parts = parts.map(|part| {
            let Captures { other, ret } = contract.pointer.captures;
            let is_captured = !is_copied && (part(other) || part(ret) && has_data(results));
            (!is_bound(&|it| !part(it.captures.other))).only_if(is_captured)
        });
        let frees = (!is_bound(&|it| it.nofree)).only_if(!contract.pointer.nofree && !is_copied);
        let is_constant = self.world.is_global(provenance.object, |global| global.is_constant);
        let leaks = |parts: CaptureComponents| !is_copied && (parts.provenance || parts.read_provenance);
        Grant {
            rights: Rights {
                reads: reads.only_if(access.reads() || is_copied),
                writes: (writes & !is_constant).only_if(access.writes() && !is_copied),
            },
            keeps: (!is_private).only_if(leaks(contract.pointer.captures.other)),
            returns: Term::truth(leaks(contract.pointer.captures.ret) && !results.is_empty()),
            frees,
            kept_parts,
            returned_parts: parts
                .map(|part| Term::truth(part(contract.pointer.captures.ret) && !is_copied && !results.is_empty())),
        }
    }

    /// What a declaration alone lets the callee do.
    pub(super) fn limits_of(&mut self, declared: &Contract, passed: &[Passed], results: &[Kind]) -> Permissions {
        let scopes = std::mem::take(&mut self.scopes);
        let limits = self.permissions(declared, passed, results);
        self.scopes = scopes;
        limits
    }

    /// The locals that end with the frame which makes the call.
    fn own_stack(&self) -> &[usize] {
        self.frames.last().map_or(&[], |frame| &frame.stack)
    }

    fn is_stack(&self, object: Term) -> Term {
        self.world.is_local(object, |index, _| self.own_stack().contains(&index))
    }

    /// Whether the callee can reach one of `locals`.
    pub(super) fn sees_any_of(&self, locals: &[usize], passed: &[Passed]) -> Term {
        let passed = passed.iter().filter(|it| !it.is_copied);
        let is_passed = passed.map(|it| self.world.is_local(it.pointer.object(), |index, _| locals.contains(&index)));
        Term::any(is_passed.chain(locals.iter().map(|&index| self.world.locals[index].escaped)))
    }

    /// The objects to which the callee has the right that `right` picks.
    pub(super) fn reach(&self, permissions: &Permissions, passed: &[Passed], right: fn(Rights) -> Term) -> Reach {
        let is_allowed = |object| permissions.uses_stack | !self.is_stack(object);
        let escaped = self.world.escaped(self.side).into_iter().map(|(index, condition)| {
            (local_id(index), condition & right(permissions.locals) & is_allowed(local_id(index)))
        });
        let passed = passed.iter().zip(&permissions.grants).map(|(it, grant)| {
            (it.pointer.object(), right(grant.rights) & (is_allowed(it.pointer.object()) | Term::truth(it.is_copied)))
        });
        Reach { outer: right(permissions.outer), objects: escaped.chain(passed).collect() }
    }
}
