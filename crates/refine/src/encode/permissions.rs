//! What an unknown callee may do, by its own attributes and by those of the calls that are active.

use llvet_ir::{Access, CaptureComponents, MemoryLocation};
use llvet_semantics::decoded::{Contract, FunctionContract};

use super::Encoder;
use super::memory::Reach;
use super::objects::{Storage, local_id};
use super::scope::Rights;
use super::value::{Choose, Scalar};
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
}

impl Grant {
    pub fn conditions(&mut self) -> [&mut Term; 4] {
        [&mut self.rights.reads, &mut self.rights.writes, &mut self.keeps, &mut self.returns]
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

    fn combine(mut self, mut other: Self, combine: impl Fn(Term, Term) -> Term) -> Self {
        self.conditions().zip(other.conditions()).for_each(|(own, other)| *own = combine(*own, *other));
        self
    }

    /// What this and `limits` allow, and `other` does not.
    pub fn beyond(&self, limits: Self, other: &Self) -> Self {
        self.clone().combine(limits, |a, b| a & b).combine(other.clone(), |a, b| a & !b)
    }

    pub fn allows_anything(mut self) -> Term {
        Term::any(self.conditions().map(|condition| *condition))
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

impl Encoder<'_, '_> {
    pub(super) fn permissions(&self, call_contract: &Contract, passed: &[Passed], has_result: bool) -> Permissions {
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
        let shown = escaped.iter().map(|&(index, condition)| (local_id(index), condition));
        let shown = shown.chain(passed.iter().map(|it| (it.pointer.object(), Term::truth(!it.is_copied))));
        let sees_stack = Term::any(shown.map(|(object, condition)| condition & self.is_stack(object)));
        let mut permissions = Permissions {
            outer: rights(&FunctionContract::other_memory),
            locals: Rights {
                reads: has_escaped.only_if(own.other_memory().reads()),
                writes: has_escaped.only_if(own.other_memory().writes()),
            },
            hidden: rights(&|it| it.memory.get(MemoryLocation::Inaccessible)),
            halts: all(&|it| !it.willreturn),
            unwinds: all(&|it| !it.nounwind),
            frees: all(&|it| !it.nofree),
            uses_stack: sees_stack.only_if(!own.tail),
            synchronises: all(&|it| !it.nosync),
            calls_back: all(&|it| !it.norecurse && !it.nocallback),
            grants: passed.iter().map(|&passed| self.grant(call_contract, passed, has_result)).collect(),
        };
        // What cannot be done without writing.
        let writes = permissions.writes();
        [&mut permissions.frees, &mut permissions.synchronises, &mut permissions.calls_back]
            .into_iter()
            .for_each(|it| *it &= writes);
        permissions.grants.iter_mut().for_each(|grant| grant.keeps &= writes | permissions.unwinds);
        permissions
    }

    fn grant(&self, call_contract: &Contract, Passed { index, pointer, is_copied }: Passed, has_result: bool) -> Grant {
        let (contract, provenance) = (&call_contract.params[index], pointer.based_on());
        let access = contract.pointer.access().intersect(call_contract.function.memory.get(MemoryLocation::Argument));
        let Rights { reads, writes } = self.rights(provenance);
        let is_private = Term::any(
            self.scopes
                .iter()
                .map(|scope| scope.is_from(provenance, |it| it.pointer.captures.other == CaptureComponents::NONE)),
        );
        let leaks = |parts: CaptureComponents| !is_copied && (parts.provenance || parts.read_provenance);
        Grant {
            rights: Rights {
                reads: reads.only_if(access.reads() || is_copied),
                writes: writes.only_if(access.writes() && !is_copied),
            },
            keeps: (!is_private).only_if(leaks(contract.pointer.captures.other)),
            returns: Term::truth(leaks(contract.pointer.captures.ret) && has_result),
        }
    }

    /// What a declaration alone lets the callee do.
    pub(super) fn limits_of(&mut self, declared: &Contract, passed: &[Passed], has_result: bool) -> Permissions {
        let scopes = std::mem::take(&mut self.scopes);
        let limits = self.permissions(declared, passed, has_result);
        self.scopes = scopes;
        limits
    }

    fn is_stack(&self, object: Term) -> Term {
        self.world.is_local(object, |_, local| local.storage == Storage::Stack)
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
