//! What the target's accesses owe to the source's: no store that another thread could see is new, and no `!tbaa` tag.

use llvet_ir::Metadata;
use llvet_machine::Site;
use llvet_semantics::decoded::TbaaTag;
use rustc_hash::FxHashMap;

use super::compare::Probe;
use super::objects::{local_id, same_object};
use super::scope::GuardedAccess;
use super::value::Scalar;
use super::{Incident, World};
use crate::term::Term;

/// An access, with what its obligations depend on.
pub struct NotedAccess {
    pub access: GuardedAccess,
    pub site: Site,
    /// Its `!tbaa` or `!tbaa.struct`.
    pub tag: Option<Metadata>,
    /// See [`super::State::epoch`].
    pub epoch: Term,
    /// Whether another thread may be using the object.
    pub is_shared: Term,
    /// Whether it goes through a `noalias` argument, so that no other thread uses the bytes that it writes.
    pub is_exclusive: Term,
}

impl NotedAccess {
    fn gap(&self, condition: Term, what: &str) -> Option<Incident> {
        (!condition.is_never()).then(|| Incident { condition, site: self.site, what: what.to_owned(), step: 0 })
    }
}

impl World<'_> {
    /// Whether `outer` happens and has all the bytes of `inner`, which is the other side's.
    fn encloses(&self, outer: GuardedAccess, inner: GuardedAccess) -> Term {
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

    /// Where a tag of the target's may be false.
    ///
    /// Code that the function does not show may touch the same bytes, so a tag is right only if the source accesses
    /// them under one that says as much, and not also under less. In an object that the outside never sees, it is enough that no two clash.
    pub(super) fn new_tags(&self, [source, target]: [&[NotedAccess]; 2]) -> Vec<Incident> {
        let (mut implied, mut gaps) = (FxHashMap::default(), Vec::new());
        for (new, tag) in target.iter().filter_map(|noted| Some((noted, noted.tag?))) {
            if self.history.is_spent() {
                break;
            }
            let is_constant = TbaaTag::read(self.modules()[1], tag).is_some_and(|tag| tag.is_constant);
            let is_private =
                self.is_local(new.access.pointer.object(), |_, local| local.rank.is_none() && !is_constant);
            let rivals =
                target.iter().filter(|other| !is_private.is_never() && (other.access.writes || new.access.writes));
            let rivals = rivals.filter(|other| other.tag.is_some_and(|other| !self.may_alias(tag, other)));
            let clashes = Term::any(rivals.map(|other| other.access.touches(new.access.pointer, new.access.length)));
            let mut says_as_much = |old: &NotedAccess| {
                old.tag.is_some_and(|old| *implied.entry((old, tag)).or_insert_with(|| self.implies(old, tag)))
            };
            let (models, others): (Vec<_>, Vec<_>) = source.iter().partition(|old| says_as_much(old));
            // It may just as well stand for a like access that says less.
            let is_like = |old: &&&NotedAccess| {
                let [a, b] = [old, &new].map(|it| self.shared_name(it.access.pointer.object()));
                a == b && old.access.writes == new.access.writes
            };
            let [is_known, is_unknown] = [models.iter().collect::<Vec<_>>(), others.iter().filter(is_like).collect()]
                .map(|list| Term::any(list.into_iter().map(|old| self.encloses(old.access, new.access))));
            let is_known = is_known & !is_unknown;
            let what = "whether a `!tbaa` tag is right that the source does not give these bytes";
            gaps.extend(new.gap(new.access.guard & is_private.ite(clashes, !is_known), what));
        }
        gaps
    }

    /// Both are the target's.
    fn may_alias(&self, a: Metadata, b: Metadata) -> bool {
        let module = self.modules()[1];
        a == b || TbaaTag::read(module, a).zip(TbaaTag::read(module, b)).is_some_and(|(a, b)| a.may_alias(module, b))
    }

    fn implies(&self, old: Metadata, new: Metadata) -> bool {
        let ([before, after], ids) = (self.modules(), &self.pair.ids);
        let is_same = |a, b| ids[0].of_node(a) == ids[1].of_node(b);
        let read = TbaaTag::read(before, old).zip(TbaaTag::read(after, new));
        is_same(old, new) || read.is_some_and(|(old, new)| old.implies(before, new, is_same))
    }
}
