//! `unordered` stores, and the element-wise atomic copies. They order nothing, so they are plain accesses, but another
//! thread may use the same bytes meanwhile without a race. The target must stay as atomic, and show no other values.

use llvet_ir::{Atomic, AtomicOrdering};

use super::access::Transfer;
use super::obligations::NotedAccess;
use super::value::Scalar;
use super::{Encoder, Incident, World};
use crate::term::Term;

#[derive(Clone)]
pub struct Unordered {
    /// The bytes in each atomic access.
    pub element: u64,
    /// What tells the bytes that a write gives from those that another gives to the same place.
    pub data: Vec<Term>,
}

impl Encoder<'_, '_> {
    /// Whether an access orders nothing, and is atomic for every thread.
    pub(super) fn is_unordered(&self, atomic: Atomic) -> bool {
        atomic.ordering == AtomicOrdering::Unordered && self.module[atomic.scope].is_empty() && !atomic.elementwise
    }

    /// `llvm.memcpy.element.unordered.atomic` and its kin.
    pub(super) fn transfer_elements(&mut self, transfer: Transfer, [to, from, length, element]: [Scalar; 4]) {
        let (size, count) = (element.bits.small_value().unwrap_or(1), self.length(length, "the length"));
        self.undefined_if(!count.urem(self.world.word(size)).is_zero(), "the length is not a multiple of the element");
        let data = match transfer {
            Transfer::Fill => vec![from.bits, from.poison],
            _ => vec![self.world.shared_name(from.object()), from.bits - to.bits],
        };
        let data = data.into_iter().map(|part| Scalar::plain(part).look(self.looking_role()).bits).collect();
        self.unordered(Unordered { element: size, data }, |encoder| encoder.transfer(transfer, [to, from, length]));
    }

    /// Does `work`, whose accesses are atomic.
    pub(super) fn unordered<T>(&mut self, manner: Unordered, work: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.behaviour.accesses.len();
        let result = work(self);
        self.behaviour.accesses[first..].iter_mut().for_each(|noted| noted.unordered = Some(manner.clone()));
        result
    }
}

impl World<'_> {
    /// Where an access of the target's may behave otherwise than the source's, if another thread uses its bytes.
    pub(super) fn changed_atomicity(&self, [source, target]: [&[NotedAccess]; 2]) -> Vec<Incident> {
        if source.iter().chain(target).all(|noted| noted.unordered.is_none()) {
            return Vec::new();
        }
        let overlap = |a: &NotedAccess, b: &NotedAccess| {
            let [x, y] = [a, b].map(|it| it.access.with_object(self.shared_name(it.access.pointer.object())));
            x.touches(y.pointer, y.length)
        };
        let gaps = target.iter().enumerate().take_while(|_| !self.history.is_spent()).filter_map(|(index, new)| {
            let models = source.iter().filter(|old| old.access.writes == new.access.writes);
            let is_kept = Term::any(models.map(|old| {
                let is_alike = match (&old.unordered, &new.unordered) {
                    // Then no other thread uses the bytes, or what is read is undef.
                    (None, _) => Term::truth(true),
                    (Some(old), Some(new)) => old.is_like(new),
                    (Some(_), None) => Term::truth(false),
                };
                is_alike & old.epoch.equals(new.epoch) & self.encloses(old.access, new.access)
            }));
            let is_atomic = Term::any(source.iter().filter(|old| old.unordered.is_some()).map(|old| overlap(old, new)));
            // The encoding lets two reads agree, and a read agree with a write, where another thread may come between.
            let others = target.iter().enumerate().filter(|&(at, _)| at != index).map(|(_, other)| other);
            let others = others.chain(source.iter().filter(|old| old.access.writes));
            let others = others.filter(|_| new.unordered.is_some() && !new.access.writes);
            let is_repeated = Term::any(others.map(|other| overlap(other, new) & !other.is_same_copy(new)));
            let differs = (is_atomic | Term::truth(new.unordered.is_some())) & !is_kept | is_repeated;
            new.gap(
                new.access.guard & new.is_shared & differs,
                "what other threads see of an `unordered` access that has changed",
            )
        });
        gaps.collect()
    }
}

impl Unordered {
    fn is_like(&self, other: &Self) -> Term {
        let widths = |it: &Self| it.data.iter().map(|term| term.width()).collect::<Vec<_>>();
        if self.element != other.element || widths(self) != widths(other) {
            return Term::truth(false);
        }
        Term::all(self.data.iter().zip(&other.data).map(|(a, b)| a.equals(*b)))
    }
}

impl NotedAccess {
    /// Whether this is the write of a copy, or of its twin in the source, whose `read` is from the same bytes.
    fn is_same_copy(&self, read: &Self) -> Term {
        let both = self.unordered.as_ref().zip(read.unordered.as_ref()).filter(|_| self.access.writes);
        both.map_or(Term::truth(false), |(write, read)| write.is_like(read))
    }
}
