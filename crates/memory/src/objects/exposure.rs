//! The objects that a pointer made from an integer can reach: those whose address the program has taken as an integer.

use std::collections::BTreeMap;

use super::object::Exposure;
use super::{Life, Object, Objects, Observer};
use crate::model::{Key, Slot};

#[derive(Clone, Debug, Default)]
pub(super) struct ExposedIndex {
    by_base: BTreeMap<u64, Slot>,
    /// Most exposed objects are never looked up, so they wait here until something is. An entry may be out of date.
    pending: Vec<Slot>,
    collected: Vec<Slot>,
}

impl ExposedIndex {
    #[inline(always)]
    pub(super) fn conceal(&mut self, object: &mut Object) {
        if std::mem::replace(&mut object.exposure, Exposure::Hidden) == Exposure::Indexed {
            self.by_base.remove(&object.extent.base);
        }
    }
}

impl<O: Observer> Objects<O> {
    /// Lets pointers without provenance reach the key's object.
    #[inline(always)]
    pub fn expose(&mut self, key: Key) {
        if self.slot_of(key).is_some_and(|slot| !self.is_exposed(slot)) {
            self.expose_anew(key.slot());
        }
    }

    #[inline(never)]
    fn expose_anew(&mut self, slot: Slot) {
        let object = &mut self.objects[slot.index()];
        if object.life == Life::Released {
            return;
        }
        object.exposure = Exposure::Pending;
        self.observer.exposed(slot, object.extent.base);
        self.exposed.pending.push(slot);
        if object.kind.is_collected() {
            self.exposed.collected.push(slot);
        }
        if self.exposed.pending.len() > 2 * self.objects.len() {
            self.drop_outdated_pending();
        }
    }

    fn drop_outdated_pending(&mut self) {
        let mut seen = vec![false; self.objects.len()];
        self.exposed.pending.retain(|slot| {
            let is_repeated = std::mem::replace(&mut seen[slot.index()], true);
            self.objects[slot.index()].exposure == Exposure::Pending && !is_repeated
        });
    }

    /// Ends the exposure of collected objects, whose addresses a collection may have changed.
    pub(crate) fn conceal_collected(&mut self) {
        while let Some(slot) = self.exposed.collected.pop() {
            self.exposed.conceal(&mut self.objects[slot.index()]);
        }
    }

    /// The exposed object that `address` lies in or at the end of. Objects never touch, so there is at most one.
    #[inline(always)]
    pub fn exposed_at(&mut self, address: u64) -> Option<Slot> {
        match self.observer.guess_exposed(address) {
            Some([first, _]) if self.is_exposed_at(first, address) => Some(first),
            guesses => self.search_exposed(address, guesses.map(|[_, second]| second)),
        }
    }

    /// Whether `slot` is the exposed object at `address`.
    #[inline(always)]
    pub fn is_exposed_at(&self, slot: Slot, address: u64) -> bool {
        self[slot].holds(address, 0) && self.is_exposed(slot)
    }

    #[inline(never)]
    fn search_exposed(&mut self, address: u64, guess: Option<Slot>) -> Option<Slot> {
        let slot = guess.filter(|&slot| self.is_exposed_at(slot, address)).or_else(|| self.look_up_exposed(address))?;
        self.observer.exposed(slot, address);
        Some(slot)
    }

    fn look_up_exposed(&mut self, address: u64) -> Option<Slot> {
        for slot in self.exposed.pending.drain(..) {
            let object = &mut self.objects[slot.index()];
            if object.exposure == Exposure::Pending {
                object.exposure = Exposure::Indexed;
                self.exposed.by_base.insert(object.extent.base, slot);
            }
        }
        let (_, &slot) = self.exposed.by_base.range(..=address).next_back()?;
        self[slot].holds(address, 0).then_some(slot)
    }
}
