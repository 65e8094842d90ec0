//! What the target's accesses owe to the source's. Above all, no store that another thread could see is new.

use llvet_machine::Site;
use rustc_hash::FxHashMap;

use super::compare::Probe;
use super::objects::{local_id, same_object};
use super::scope::GuardedAccess;
use super::tags::TaggedPart;
use super::unordered::Unordered;
use super::value::Scalar;
use super::{Incident, World};
use crate::term::Term;

/// An access, with what its obligations depend on.
pub struct NotedAccess {
    pub access: GuardedAccess,
    pub site: Site,
    pub parts: Vec<TaggedPart>,
    /// See [`super::State::epoch`].
    pub epoch: Term,
    /// Whether another thread may be using the object.
    pub is_shared: Term,
    /// Whether it goes through a `noalias` argument, so that no other thread uses the bytes that it writes.
    pub is_exclusive: Term,
    pub unordered: Option<Unordered>,
}

impl NotedAccess {
    pub fn gap(&self, condition: Term, what: &str) -> Option<Incident> {
        (!condition.is_never()).then(|| Incident { condition, site: self.site, what: what.to_owned(), step: 0 })
    }
}

impl World<'_> {
    /// Whether `outer` happens and has all the bytes of `inner`, which is the other side's.
    pub(super) fn encloses(&self, outer: GuardedAccess, inner: GuardedAccess) -> Term {
        let [a, b] = [outer, inner].map(|access| self.shared_name(access.pointer.object()));
        let is_same = outer.guard & same_object(a, b);
        if is_same.is_never() {
            return is_same;
        }
        let start = inner.pointer.bits - outer.pointer.bits;
        is_same & start.ule(outer.length) & inner.length.ule(outer.length - start)
    }

    /// Where the target writes the probed byte, and the source does not between the same two synchronisations.
    pub(super) fn added_stores(&self, [source, target]: [&[NotedAccess]; 2], probe: Probe) -> Vec<Incident> {
        let shown = self.counterparts().into_iter().filter(|&(_, local)| self.locals[local].is_shown);
        let objects: Vec<[Term; 2]> =
            shown.map(|(a, b)| [local_id(a), local_id(b)]).chain([[probe.object; 2]]).collect();
        let hits =
            |noted: &NotedAccess, object| noted.access.touches(Scalar::pointer(object, probe.offset), self.word(1));
        let old_writes = || source.iter().filter(|noted| noted.access.writes);
        let (mut written, mut gaps) = (FxHashMap::default(), Vec::new());
        for new in target.iter().filter(|noted| noted.access.writes && !noted.is_shared.is_never()) {
            let is_kept =
                |old: &NotedAccess| old.epoch == new.epoch && self.encloses(old.access, new.access) == new.access.guard;
            if self.history.is_spent() || old_writes().any(is_kept) {
                continue;
            }
            let is_added = objects.iter().map(|&[old_object, new_object]| {
                let is_hit = new.is_shared & hits(new, new_object);
                if is_hit.is_never() {
                    return is_hit;
                }
                let in_time = |old: &NotedAccess| old.epoch.equals(new.epoch) | old.is_exclusive;
                let was_written = || Term::any(old_writes().map(|old| hits(old, old_object) & in_time(old)));
                is_hit & !*written.entry((old_object, new.epoch)).or_insert_with(was_written)
            });
            gaps.extend(
                new.gap(Term::any(is_added), "other threads, which could see this store that the source lacks"),
            );
        }
        gaps
    }
}
