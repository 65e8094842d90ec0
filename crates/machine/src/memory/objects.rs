//! The table of allocated objects.
//!
//! A released object keeps its slot for a while, so that reports can describe it and `inbounds` knows its bounds.
//! Then the slot is reused under a newer generation, so the table follows the live objects and needs no collector.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};

use llvet_semantics::Extent;

use super::{Key, Mode, Permission, Slot};
use crate::Family;
use crate::promise::Tracking;
use crate::trace::Trace;

/// All that the common access needs to know of an object.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Capability {
    /// The least [`Key::rank_for_reading`] that needs no further check.
    read_floor: i64,
    write_floor: i64,
    base: u64,
    size: u64,
}

/// A floor that no key reaches.
const CLOSED: i64 = i64::MAX;

impl Capability {
    #[inline(always)]
    fn holds(&self, address: u64, length: u64) -> bool {
        address.wrapping_sub(self.base).checked_add(length).is_some_and(|end| end <= self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectKind {
    /// An `alloca`.
    Stack,
    /// An `alloca` that is only loaded and stored whole. Nothing can see its address, so it takes none.
    Private,
    /// A `byval` copy, or the arguments of a variadic call.
    Arguments,
    Heap(Family),
    Global,
    /// A variable of the host, with the index of its name.
    HostVariable(u32),
    /// An external variable that nothing defines.
    Unknown,
    /// All functions and blocks.
    Code,
}

impl ObjectKind {
    #[inline(always)]
    pub fn is_collected(self) -> bool {
        matches!(self, Self::Heap(Family::Collected { .. }))
    }

    /// The queue that its slot waits in, and how many later releases it waits for.
    #[inline(always)]
    fn pool(self) -> (usize, usize) {
        match self {
            Self::Stack | Self::Arguments => (0, 64),
            Self::Private => (1, 0),
            _ => (2, 4096),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Live,
    /// A stack object outside its lifetime markers.
    Dormant,
    Released,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exposure {
    Hidden,
    /// Exposed, but not yet in the index by address.
    Pending,
    Indexed,
}

#[derive(Debug)]
pub(crate) struct Object {
    pub kind: ObjectKind,
    pub life: Life,
    pub writable: bool,
    exposure: Exposure,
    /// The generation that it was born with.
    pub birth: u32,
    /// The last generation that was handed out.
    pub newest: u32,
    /// Counts the objects born before it.
    pub serial: u64,
    pub made: Trace,
    /// Where it was freed or its lifetime ended.
    pub ended: Trace,
    /// Whether its function is in a `tail` call.
    pub barred: bool,
    pub tracking: Option<Box<Tracking>>,
}

impl Object {
    /// Whether threads could race on it. The library locks its own objects.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.writable
            && !matches!(
                self.kind,
                ObjectKind::Private | ObjectKind::HostVariable(_) | ObjectKind::Heap(Family::Runtime)
            )
    }
}

/// What must see the accesses that capabilities would let pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    Nothing,
    Races,
    Everything,
}

/// The entries of [`Objects::recently_exposed`].
const RECENT: usize = 1024;

#[inline(always)]
fn recent_index(address: u64) -> usize {
    (address / 64) as usize % RECENT
}

#[derive(Debug)]
pub(crate) struct Objects {
    capabilities: Vec<Capability>,
    objects: Vec<Object>,
    watch: Watch,
    /// All ones while nothing watches, and otherwise zero.
    gate: i64,
    released: [VecDeque<Slot>; 3],
    /// Exposed live objects by base address. Most exposed objects are never looked up, so they are indexed on demand.
    exposed: BTreeMap<u64, Slot>,
    pending: Vec<Slot>,
    exposed_collected: Vec<Slot>,
    /// Guesses that spare a search of the index: the last object found, and one for each hash of an address.
    last_found: Slot,
    recently_exposed: Box<[Slot; RECENT]>,
    next_serial: u64,
}

/// Slot 0 stands for no provenance and slot 1 for `Provenance::NOTHING`.
const RESERVED_SLOTS: u32 = 2;

impl Default for Objects {
    fn default() -> Self {
        let mut objects = Self {
            capabilities: Vec::new(),
            objects: Vec::new(),
            watch: Watch::Nothing,
            gate: -1,
            released: Default::default(),
            exposed: BTreeMap::new(),
            pending: Vec::new(),
            exposed_collected: Vec::new(),
            last_found: Slot(0),
            recently_exposed: Box::new([Slot(0); RECENT]),
            next_serial: 0,
        };
        for _ in 0..RESERVED_SLOTS {
            let slot = objects.new_slot();
            objects[slot].birth = u32::MAX;
        }
        objects
    }
}

impl Objects {
    /// Whether a read needs no check beyond its alignment. `key` may be any register tag.
    #[inline(always)]
    pub fn may_read(&self, key: Key, address: u64, length: u64) -> bool {
        let Some(it) = self.capabilities.get(key.slot().index()) else { return false };
        key.rank_for_reading() & self.gate >= it.read_floor && it.holds(address, length)
    }

    /// Whether a write needs no check beyond its alignment. `key` may be any register tag.
    #[inline(always)]
    pub fn may_write(&self, key: Key, address: u64, length: u64) -> bool {
        let Some(it) = self.capabilities.get(key.slot().index()) else { return false };
        key.rank_for_writing() & self.gate >= it.write_floor && it.holds(address, length)
    }

    /// Whether `length` bytes lie in whatever object has the key's slot.
    #[inline(always)]
    pub fn spans(&self, key: Key, address: u64, length: u64) -> bool {
        self.capabilities.get(key.slot().index()).is_some_and(|it| it.holds(address, length))
    }

    /// Whether `length` bytes at `address` lie in the key's object, and that has not been released.
    #[inline(never)]
    pub fn is_dereferenceable(&mut self, key: Key, address: u64, length: u64, for_writing: bool) -> bool {
        self.resolve(key, address).is_some_and(|slot| {
            let object = &self[slot];
            object.life != Life::Released && self.holds(slot, address, length) && (object.writable || !for_writing)
        })
    }

    #[inline(always)]
    pub fn holds(&self, slot: Slot, address: u64, length: u64) -> bool {
        self.capabilities[slot.index()].holds(address, length)
    }

    /// The key that the object was born with, if the access would need no further check were nothing watching.
    #[inline(always)]
    pub(super) fn unwatched_birth(&self, key: Key, address: u64, length: u64, mode: Mode) -> Option<Key> {
        let capability = self.capabilities.get(key.slot().index())?;
        let (rank, floor) = match mode {
            Mode::Read => (key.rank_for_reading(), capability.read_floor),
            Mode::Write => (key.rank_for_writing(), capability.write_floor),
        };
        (rank >= floor && capability.holds(address, length)).then_some(Key(floor as u64))
    }

    pub fn set_watch(&mut self, watch: Watch) {
        (self.watch, self.gate) = (watch, if watch == Watch::Nothing { -1 } else { 0 });
    }

    #[inline(always)]
    pub fn watch(&self) -> Watch {
        self.watch
    }

    pub fn is_full(&self) -> bool {
        self.objects.len() >= Slot::COUNT
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    #[cold]
    fn new_slot(&mut self) -> Slot {
        self.capabilities.push(Capability { read_floor: CLOSED, write_floor: CLOSED, base: u64::MAX, size: 0 });
        self.objects.push(Object {
            kind: ObjectKind::Unknown,
            life: Life::Released,
            writable: false,
            exposure: Exposure::Hidden,
            birth: 0,
            newest: 0,
            serial: 0,
            made: Trace::NONE,
            ended: Trace::NONE,
            barred: false,
            tracking: None,
        });
        Slot(self.objects.len() as u32 - 1)
    }

    /// Adds a writable object and gives its key.
    #[inline(always)]
    pub fn create(&mut self, kind: ObjectKind, life: Life, extent: Extent, made: Trace) -> Key {
        let (pool, wait) = kind.pool();
        let reused = if self.released[pool].len() > wait { self.released[pool].pop_front() } else { None };
        let slot = reused.unwrap_or_else(|| self.new_slot());
        let object = &mut self.objects[slot.index()];
        object.newest += 1;
        object.birth = object.newest;
        (object.kind, object.life, object.writable, object.barred) = (kind, life, true, false);
        (object.serial, object.made, object.ended) = (self.next_serial, made, Trace::NONE);
        self.next_serial += 1;
        let key = Key::new(slot, object.birth, Permission::Full);
        let floor = if life == Life::Live { key.0 as i64 } else { CLOSED };
        self.capabilities[slot.index()] =
            Capability { read_floor: floor, write_floor: floor, base: extent.base, size: extent.size };
        key
    }

    #[inline(always)]
    pub fn release(&mut self, slot: Slot, ended: Trace) {
        let (object, capability) = (&mut self.objects[slot.index()], &mut self.capabilities[slot.index()]);
        (capability.read_floor, capability.write_floor) = (CLOSED, CLOSED);
        (object.life, object.ended) = (Life::Released, ended);
        if object.tracking.is_some() {
            object.tracking = None;
        }
        if std::mem::replace(&mut object.exposure, Exposure::Hidden) == Exposure::Indexed {
            self.exposed.remove(&capability.base);
        }
        // A slot whose generations are running out is retired.
        if object.newest < u32::MAX / 2 {
            self.released[object.kind.pool().0].push_back(slot);
        }
    }

    /// Brings the capability in line with the object, after a change to that.
    #[inline(always)]
    pub fn refresh(&mut self, slot: Slot) {
        let object = &self.objects[slot.index()];
        let plain = object.life == Life::Live
            && !object.barred
            && !object.kind.is_collected()
            && !matches!(object.kind, ObjectKind::Code | ObjectKind::Unknown)
            && !object.tracking.as_ref().is_some_and(|tracking| tracking.has_scopes());
        let floor = if plain { Key::new(slot, object.birth, Permission::Full).0 as i64 } else { CLOSED };
        let capability = &mut self.capabilities[slot.index()];
        capability.read_floor = floor;
        capability.write_floor = if object.writable && object.tracking.is_none() { floor } else { CLOSED };
    }

    /// The key's object, live or not, unless its slot has been reused.
    #[inline(always)]
    pub fn slot_of(&self, key: Key) -> Option<Slot> {
        self.objects.get(key.slot().index()).filter(|object| key.generation() >= object.birth).map(|_| key.slot())
    }

    /// What tells a writable object from others that have had its address, and `key` or else its key of birth.
    #[inline(always)]
    pub fn identify(&self, slot: Slot, key: Key) -> Option<(u32, Key)> {
        self[slot].writable.then(|| (self[slot].serial as u32, if key.0 == 0 { self.birth_key(slot) } else { key }))
    }

    /// The key that an object was born with.
    #[inline(always)]
    pub fn birth_key(&self, slot: Slot) -> Key {
        Key::new(slot, self[slot].birth, Permission::Full)
    }

    #[inline]
    pub fn extent(&self, slot: Slot) -> Extent {
        let Capability { base, size, .. } = self.capabilities[slot.index()];
        Extent { base, size }
    }

    /// Every object that has not been released.
    pub fn live(&self) -> impl Iterator<Item = Slot> + '_ {
        (RESERVED_SLOTS..self.objects.len() as u32).map(Slot).filter(|&slot| self[slot].life != Life::Released)
    }

    /// Lets pointers without provenance reach the key's object.
    #[inline(always)]
    pub fn expose(&mut self, key: Key) {
        if self.slot_of(key).is_some_and(|slot| self[slot].exposure == Exposure::Hidden) {
            self.expose_anew(key.slot());
        }
    }

    #[inline(never)]
    fn expose_anew(&mut self, slot: Slot) {
        if self[slot].life == Life::Released {
            return;
        }
        self[slot].exposure = Exposure::Pending;
        self.recently_exposed[recent_index(self.extent(slot).base)] = slot;
        self.pending.push(slot);
        self.exposed_collected.extend(self[slot].kind.is_collected().then_some(slot));
        if self.pending.len() > 2 * self.objects.len() {
            let mut seen = vec![false; self.objects.len()];
            self.pending.retain(|slot| {
                self.objects[slot.index()].exposure == Exposure::Pending
                    && !std::mem::replace(&mut seen[slot.index()], true)
            });
        }
    }

    /// Ends the exposure of collected objects, whose addresses a collection may have changed.
    pub fn conceal_collected(&mut self) {
        while let Some(slot) = self.exposed_collected.pop() {
            if std::mem::replace(&mut self[slot].exposure, Exposure::Hidden) == Exposure::Indexed {
                self.exposed.remove(&self.extent(slot).base);
            }
        }
    }

    /// The exposed object that `address` lies in or at the end of. Objects never touch, so there is at most one.
    #[inline(always)]
    pub fn exposed_at(&mut self, address: u64) -> Option<Slot> {
        self.guess_exposed(address).or_else(|| self.search_exposed(address))
    }

    /// The same, if it was looked up or exposed a short while ago.
    #[inline(always)]
    pub fn guess_exposed(&self, address: u64) -> Option<Slot> {
        Some(self.recently_exposed[recent_index(address)])
            .filter(|&slot| self.holds(slot, address, 0) && self[slot].exposure != Exposure::Hidden)
    }

    #[inline(never)]
    fn search_exposed(&mut self, address: u64) -> Option<Slot> {
        if self[self.last_found].exposure == Exposure::Hidden || !self.holds(self.last_found, address, 0) {
            self.last_found = self.look_up_exposed(address)?;
        }
        self.recently_exposed[recent_index(address)] = self.last_found;
        Some(self.last_found)
    }

    fn look_up_exposed(&mut self, address: u64) -> Option<Slot> {
        for slot in self.pending.drain(..) {
            let object = &mut self.objects[slot.index()];
            if object.exposure == Exposure::Pending {
                object.exposure = Exposure::Indexed;
                self.exposed.insert(self.capabilities[slot.index()].base, slot);
            }
        }
        let (_, &slot) = self.exposed.range(..=address).next_back()?;
        self.holds(slot, address, 0).then_some(slot)
    }

    /// The newest remembered object at `address`, exposed or not. It searches the whole table, to word a report.
    pub fn any_at(&self, address: u64) -> Option<Slot> {
        (RESERVED_SLOTS..self.objects.len() as u32)
            .map(Slot)
            .filter(|&slot| self[slot].kind != ObjectKind::Private && self.holds(slot, address, 1))
            .max_by_key(|&slot| self[slot].serial)
    }
}

impl Index<Slot> for Objects {
    type Output = Object;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Object {
        &self.objects[slot.index()]
    }
}

impl IndexMut<Slot> for Objects {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Object {
        &mut self.objects[slot.index()]
    }
}
