//! The second of the three checks that an access may meet.
//!
//! The first is an object's capability, and the third, in `access`, finds out what is wrong and reports it. This one
//! lets pass what needs only bookkeeping: a pointer without provenance, an object under a promise that the access
//! keeps, a repeated access while threads run. It may record an access and still refuse it, so recording one twice
//! must be the same as once.

use std::ops::Range;

use super::{Key, Life, Mode, ObjectKind, Objects, Slot, Watch, single_word, words};
use crate::races::Races;

/// Where an access goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    /// It may be any register tag.
    pub key: Key,
    pub address: u64,
    pub length: u64,
    /// The start and the length of what must lie in the object: the bytes, and any step that led to them.
    pub reach: (u64, u64),
}

impl Target {
    #[inline(always)]
    pub fn new(key: Key, address: u64, length: u64) -> Self {
        Self { key, address, length, reach: (address, length) }
    }

    #[inline(always)]
    pub fn addresses(self) -> Range<u64> {
        self.address..self.address.wrapping_add(self.length)
    }
}

impl Objects {
    /// The object that a register points into; `None` for poison or undef.
    #[inline(always)]
    pub fn resolve(&mut self, key: Key, address: u64) -> Option<Slot> {
        match key.0 as i64 {
            0 => self.exposed_at(address),
            1.. => self.slot_of(key),
            _ => None,
        }
    }

    /// The object of an access that is neither volatile nor atomic, if nothing is wrong with it but perhaps alignment.
    #[inline(always)]
    pub fn admit(&mut self, races: &Races, target: Target, mode: Mode) -> Option<Slot> {
        self.admit_repeat(races, target, mode).or_else(|| self.admit_by_object(races, &target, mode))
    }

    /// The part of that which needs only the capability: a repeated access to one word, while threads run.
    #[inline(always)]
    pub fn admit_repeat(&self, races: &Races, target: Target, mode: Mode) -> Option<Slot> {
        let Target { key, reach: (start, length), .. } = target;
        (self.watch() == Watch::Races).then_some(())?;
        let birth = match key.0 {
            0 => self.unwatched_birth(self.birth_key(self.guess_exposed(start)?), start, length, mode),
            _ => self.unwatched_birth(key, start, length, mode),
        }?;
        races.repeats(birth, single_word(target.address, target.length)?, mode == Mode::Write).then(|| birth.slot())
    }

    /// The rest of it.
    #[inline(never)]
    pub fn admit_by_object(&mut self, races: &Races, &target: &Target, mode: Mode) -> Option<Slot> {
        let Target { key, reach: (start, length), .. } = target;
        (self.watch() != Watch::Everything).then_some(())?;
        let writes = mode == Mode::Write;
        let slot = self.resolve(key, start).filter(|&slot| self.holds(slot, start, length))?;
        let object = &self[slot];
        let is_open = object.life == Life::Live
            && !object.barred
            && !object.kind.is_collected()
            && (object.writable || !writes)
            && !matches!(object.kind, ObjectKind::Code | ObjectKind::Unknown);
        let may_race = self.watch() == Watch::Races && object.is_shared();
        let repeats = || words(target.addresses()).all(|word| races.repeats(self.birth_key(slot), word, writes));
        if !is_open || may_race && !repeats() {
            return None;
        }
        let keeps_promises = match &mut self[slot].tracking {
            Some(tracking) if writes && tracking.has_invariants() => false,
            _ if key.0 == 0 => true,
            Some(tracking) => tracking.admit(key, target.addresses(), mode),
            None => key.permission().allows(mode),
        };
        keeps_promises.then_some(slot)
    }
}
