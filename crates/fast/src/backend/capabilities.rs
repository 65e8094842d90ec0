//! For each object, all that the common access needs to know of it.
//!
//! A capability is *open* while its object is live and nothing must be recorded of an access to it. It then holds the key
//! that the object was born with, as a floor. That relies on the order of keys: one of the same slot is at or above the
//! floor exactly if it names this object and has the permission. Poison and undef are negative, and so below every floor.

use std::ops::Range;

use llvet_memory::{Family, Key, Life, Mode, Object, ObjectKind, Observer, Protection, Slot, Watch};

use super::exposed::ExposedKeys;
use super::recent::RecentAccesses;
use super::trail::EntryGuesses;

/// The first check of an access to one object.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct Capability {
    /// The least key that may read, once it has been made [to ignore writes](Key::ignoring_writes).
    pub read_floor: i64,
    /// The least key that may write.
    pub write_floor: i64,
    /// The address of the first byte.
    pub base: u64,
    /// The address after the last.
    pub end: u64,
}

/// A floor that no key reaches.
const CLOSED: i64 = i64::MAX;
/// Those of no provenance, and of provenance that reaches nothing.
const RESERVED_SLOTS: usize = 2;

impl Capability {
    const VACANT: Self = Self { read_floor: CLOSED, write_floor: CLOSED, base: i64::MAX as u64, end: 0 };

    /// Whether it lets a key through. `gate` is all ones, or else zero, which closes it.
    #[inline(always)]
    pub fn is_open(&self, key: Key, gate: i64, mode: Mode) -> bool {
        let (rank, floor) = self.rank_and_floor(key, mode);
        rank & gate >= floor
    }

    /// Whether `length` bytes at `address` lie within it.
    #[inline(always)]
    pub fn holds(&self, address: u64, length: u64) -> bool {
        address >= self.base && address.checked_add(length).is_some_and(|end| end <= self.end)
    }

    /// A key as it compares for this mode, and the floor that it must reach.
    #[inline(always)]
    fn rank_and_floor(&self, key: Key, mode: Mode) -> (i64, i64) {
        match mode {
            Mode::Read => (key.ignoring_writes().0 as i64, self.read_floor),
            Mode::Write => (key.0 as i64, self.write_floor),
        }
    }
}

/// Whether an access to an object depends on nothing but its bounds, its pages, its watchers and its tracking.
#[inline(always)]
pub(super) fn is_ordinary(object: &Object) -> bool {
    object.life == Life::Live && object.kind.has_bytes() && !object.kind.is_collected() && !object.is_behind_tail_call
}

const EXPOSURE_GUESSES: usize = 1024;

#[inline(always)]
fn guess_index(address: u64) -> usize {
    (address / 64) as usize % EXPOSURE_GUESSES
}

/// The capabilities of all objects, and the caches that admission uses.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// By slot. It has every slot that a key has ever had.
    pub(crate) table: Vec<Capability>,
    /// No capability has been open beyond this address.
    pub(crate) highest_end: u64,
    /// All ones while nothing must see every access. Otherwise it is zero, which takes every key below its floor.
    pub(crate) gate: i64,
    pub(crate) watch: Watch,
    pub(crate) recent: RecentAccesses,
    pub(crate) entry_guesses: Box<EntryGuesses>,
    /// Whether any scope has objected to an access.
    pub(super) has_objected: bool,
    /// The exposed object that was last found at each hash of an address, and the last of all.
    exposed_near: Box<[Slot; EXPOSURE_GUESSES]>,
    last_exposed: Slot,
    pub(crate) exposed_keys: ExposedKeys,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            table: vec![Capability::VACANT; RESERVED_SLOTS],
            highest_end: 0,
            gate: -1,
            watch: Watch::Nothing,
            recent: RecentAccesses::default(),
            entry_guesses: Box::default(),
            has_objected: false,
            exposed_near: Box::new([Slot(0); EXPOSURE_GUESSES]),
            last_exposed: Slot(0),
            exposed_keys: ExposedKeys::default(),
        }
    }
}

impl Capabilities {
    /// Whether an access needs no check beyond its alignment. `key` may be any register's tag.
    #[inline(always)]
    pub(crate) fn allow(&self, key: Key, address: u64, length: u64, mode: Mode) -> bool {
        let Some(capability) = self.table.get(key.slot().index()) else { return false };
        capability.is_open(key, self.gate, mode) && capability.holds(address, length)
    }

    /// The key that the object was born with, if [`allow`](Self::allow) would hold were nothing watching.
    #[inline(always)]
    pub(crate) fn unwatched_birth(&self, key: Key, address: u64, length: u64, mode: Mode) -> Option<Key> {
        let capability = self.table.get(key.slot().index())?;
        let (rank, floor) = capability.rank_and_floor(key, mode);
        (rank >= floor && capability.holds(address, length)).then_some(Key(floor as u64))
    }

    /// Whether `length` bytes lie in whatever object has the key's slot.
    #[inline(always)]
    pub(crate) fn span(&self, key: Key, address: u64, length: u64) -> bool {
        self.table.get(key.slot().index()).is_some_and(|capability| capability.holds(address, length))
    }

    #[cold]
    fn grow_to(&mut self, slot: Slot) {
        self.table.resize(slot.index() + 1, Capability::VACANT);
    }
}

impl Observer for Capabilities {
    #[inline(always)]
    fn created(&mut self, slot: Slot, object: &Object) {
        if slot.index() >= self.table.len() {
            self.grow_to(slot);
        }
        let (base, end) = (object.extent.base, object.extent.base.saturating_add(object.extent.size));
        // A mapping starts with no pages.
        let is_open = is_ordinary(object) && object.kind != ObjectKind::Heap(Family::Mapping);
        let floor = if is_open { object.birth_key(slot).0 as i64 } else { CLOSED };
        self.table[slot.index()] = Capability { read_floor: floor, write_floor: floor, base, end };
        if is_open {
            self.highest_end = self.highest_end.max(end);
        }
    }

    #[inline(always)]
    fn changed(&mut self, slot: Slot, object: &Object) {
        let Some(capability) = self.table.get_mut(slot.index()) else { return };
        let tells_pointers_apart = object.tracking.as_ref().is_some_and(|tracking| tracking.tells_pointers_apart());
        let floor = if is_ordinary(object) && !tells_pointers_apart { object.birth_key(slot).0 as i64 } else { CLOSED };
        let takes_reads = object.open_to.allows(Mode::Read) && !object.watchers.hear(Mode::Read);
        capability.read_floor = if takes_reads { floor } else { CLOSED };
        // What is left to track is invariants, which only a write can break.
        let takes_writes = object.writable
            && object.open_to == Protection::ReadWrite
            && object.tracking.is_none()
            && !object.watchers.hear(Mode::Write);
        capability.write_floor = if takes_writes { floor } else { CLOSED };
        if capability.end > self.highest_end && floor != CLOSED && (takes_reads || takes_writes) {
            self.highest_end = capability.end;
        }
    }

    #[inline(always)]
    fn released(&mut self, slot: Slot) {
        let capability = &mut self.table[slot.index()];
        (capability.read_floor, capability.write_floor) = (CLOSED, CLOSED);
    }

    #[inline]
    fn watch(&mut self, watch: Watch) {
        self.watch = watch;
        self.gate = if watch == Watch::Nothing { -1 } else { 0 };
    }

    #[inline(always)]
    fn recorded(&mut self, birth: Option<Key>, addresses: Range<u64>, mode: Mode) {
        match (birth, self.watch) {
            (Some(birth), Watch::Races(epoch)) => self.recent.add(birth, epoch, addresses, mode),
            _ => self.recent.forget(addresses),
        }
    }

    fn objected(&mut self) {
        self.has_objected = true;
    }

    #[inline]
    fn exposed(&mut self, slot: Slot, address: u64) {
        self.exposed_near[guess_index(address)] = slot;
        self.last_exposed = slot;
    }

    #[inline(always)]
    fn guess_exposed(&self, address: u64) -> Option<[Slot; 2]> {
        Some([self.exposed_near[guess_index(address)], self.last_exposed])
    }
}
