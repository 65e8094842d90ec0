//! What the target's promises ask of an unknown callee, and what the source's let it assume.

use llvet_ir::MemoryLocation;
use llvet_semantics::decoded::{Contract, ParamContract};

use super::{OutsideCall, Precedent};
use crate::Side;
use crate::encode::Encoder;
use crate::encode::memory::Reach;
use crate::encode::objects::{NOWHERE, object_id};
use crate::encode::permissions::{Passed, Permissions};
use crate::encode::value::{Choose, Provenance};
use crate::term::Term;

impl Encoder<'_, '_> {
    /// Lets the target's callee do all that the source let it, unless its declaration says otherwise.
    pub(super) fn follow_source(
        &mut self,
        call: &mut OutsideCall,
        precedents: &[Precedent],
        declared: &Contract,
        passed: &[Passed],
    ) {
        let (own, limits) = (call.permissions.clone(), self.limits_of(declared, passed, &call.results));
        call.permissions =
            precedents.iter().fold(own.clone(), |rest, it| Permissions::choose(it.condition, &it.permissions, &rest));
        call.reads = self.reach(&call.permissions, passed, |rights| rights.reads);
        let mut broken = call.permissions.beyond(limits, &own);
        // What the source does with an exception that it catches may be UB too, so only one that is thrown counts.
        broken.unwinds &= Term::truth(self.source.is_none_or(|source| !source.has_handlers));
        let may_be_implied = broken.halts.only_if(self.scopes[0].call_contract.function.mustprogress);
        self.doubt_if(may_be_implied, "what `mustprogress` says of callees");
        let (is_broken, may_be_broken) = broken.allows_anything();
        self.undefined_if(is_broken, "the callee may do something that only the target's attributes forbid");
        self.gap_if(may_be_broken, "whether the callee keeps a promise that only the target makes");
    }

    pub(super) fn note_unchecked_promises(
        &mut self,
        contract: &Contract,
        call: &OutsideCall,
        passed: &[Passed],
        writes: &Reach,
    ) {
        let sees_forbidden = self.scopes.iter().map(|scope| self.sees_any_of(&scope.forbidden_stack, passed));
        self.unchecked_if(Term::any(sees_forbidden), "what `tail` says of the callees of its callee");
        let function = &contract.function;
        if self.side == Side::Source {
            let is_exclusive = self.marks_of_promise(|it, index| it.params[index].pointer.noalias) != 0;
            self.doubt_if(Term::truth(is_exclusive && !writes.is_empty()), "what `noalias` says of callees");
            let is_dying =
                |param: &ParamContract| param.pointer.dead_on_return.is_some() || !param.pointer.initializes.is_empty();
            let is_dying = contract.params.iter().any(is_dying);
            self.doubt_if(Term::truth(is_dying), "`initializes` and `dead_on_return` on an outside call");
            let allocates = function.allockind.is_some() || function.allocsize.is_some() || function.builtin;
            self.doubt_if(Term::truth(allocates), "what an allocator's attributes promise");
            let [errno, other] = [MemoryLocation::Errno, MemoryLocation::Other].map(|it| function.memory.get(it));
            self.doubt_if(Term::truth(errno.union(other) != other), "where `errno` lies");
            return;
        }
        let is_twin = |old: &OutsideCall| old.guard == call.guard && old.callee.name == call.callee.name;
        let is_moved = function.convergent && self.source.is_some_and(|source| !source.calls.iter().any(is_twin));
        self.gap_if(Term::truth(is_moved), "which threads take part in a `convergent` call under other branches");
        let is_new =
            |promises: fn(&ParamContract) -> bool| self.marks_of_promise(|it, at| promises(&it.params[at])) != 0;
        let is_new = is_new(|it| it.pointer.noalias)
            || is_new(|it| it.pointer.dead_on_unwind)
            || is_new(|it| it.pointer.dead_on_return.is_some());
        self.gap_if(Term::truth(is_new), "what a new `noalias`, `dead_on_return` or `dead_on_unwind` says of callees");
        let access = |it: &Contract, at: usize| {
            it.params[at].pointer.access().intersect(it.function.memory.get(MemoryLocation::Argument))
        };
        let restricted = [
            (self.marks_of_promise(|it, at| !access(it, at).reads()), !call.reads.is_empty()),
            (
                self.marks_of_promise(|it, at| !access(it, at).writes() || it.params[at].pointer.nofree),
                !writes.is_empty(),
            ),
        ];
        let leaked = Provenance { marks: self.leaked_marks, ..Provenance::of(object_id(NOWHERE)) };
        let is_at_risk = Term::any(restricted.map(|(marks, is_used)| leaked.is_marked(marks).only_if(is_used)));
        self.gap_if(is_at_risk, "what a callee does through a copy of a pointer that has a new promise");
        let must_progress = |it: &Contract| it.function.mustprogress || it.function.willreturn;
        let is_new = self.scopes[0].call_contract.function.mustprogress && !must_progress(self.original);
        self.gap_if(call.permissions.halts.only_if(is_new), "what a new `mustprogress` says of callees");
    }
}
