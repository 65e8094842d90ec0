//! The table of allocated objects.
//!
//! A released object keeps its slot for a while, so that reports can describe it and `inbounds` knows its bounds.
//! Then the slot is reused under a newer generation, so the table follows the live objects and needs no collector.

use std::ops::Index;

use llvet_semantics::Extent;

use super::exposure::ExposedIndex;
use super::object::Exposure;
use super::released::Released;
use super::tracked::SpareTrackings;
use super::{Life, Object, ObjectKind, Observer, Pages, Protection, Watchers};
use crate::model::{Key, Point, Pointer, Slot, Trace};
use crate::promise::{RecentCaptures, Tracking};
use crate::storage::Location;

/// Slot 0 stands for no provenance and slot 1 for `Provenance::NOTHING`.
const RESERVED_SLOTS: u32 = 2;

/// Every object that is remembered, by slot.
#[derive(Clone, Debug)]
pub struct Objects<O> {
    pub(super) objects: Vec<Object>,
    released: Released,
    pub(super) exposed: ExposedIndex,
    next_serial: u64,
    newest_block: Slot,
    /// The depth of the outermost call that has got the newest block as a new one, and where it did.
    newest_receiver: (u32, Point),
    pub(super) spare_trackings: SpareTrackings,
    pub(crate) recent_captures: RecentCaptures,
    /// The pages of mappings.
    pub pages: Pages,
    /// Told of every change.
    pub observer: O,
}

impl<O: Observer> Default for Objects<O> {
    fn default() -> Self {
        let mut table = Self {
            objects: Vec::new(),
            released: Released::default(),
            exposed: ExposedIndex::default(),
            next_serial: 0,
            newest_block: Slot(0),
            newest_receiver: (0, Point::NONE),
            spare_trackings: SpareTrackings::default(),
            recent_captures: RecentCaptures::default(),
            pages: Pages::default(),
            observer: O::default(),
        };
        for _ in 0..RESERVED_SLOTS {
            let slot = table.new_slot();
            table.change(slot, |object| object.birth = u32::MAX);
        }
        table
    }
}

impl<O: Observer> Objects<O> {
    pub(crate) fn is_full(&self) -> bool {
        self.objects.len() >= Slot::COUNT
    }

    /// The serial that the next object will get.
    #[inline]
    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    /// Notes that the allocator at `depth` has made the newest heap block, for the call at `point`.
    #[inline]
    pub(crate) fn set_newest_block_maker(&mut self, depth: u32, point: Point) {
        self.newest_receiver = (depth.saturating_sub(1), point);
    }

    /// Whether the call at `depth` gets a whole new block as the result of the instruction at `point`. That is the heap
    /// block that was made last, for as long as it is passed outwards from the call that made it. An engine may ask twice.
    #[inline]
    pub fn receive_new_block(&mut self, result: Pointer, depth: u32, point: Point) -> bool {
        let is_new = self.slot_of(result.key()) == Some(self.newest_block)
            && self[self.newest_block].extent.base == result.address
            && (depth < self.newest_receiver.0 || point == self.newest_receiver.1);
        if is_new {
            self.newest_receiver = (depth, point);
        }
        is_new
    }

    #[cold]
    fn new_slot(&mut self) -> Slot {
        self.objects.push(Object::vacant());
        Slot(self.objects.len() as u32 - 1)
    }

    /// Adds a writable object and gives its key.
    #[inline(always)]
    pub(crate) fn create(&mut self, kind: ObjectKind, life: Life, extent: Extent, made: Trace) -> Key {
        let slot = self.released.take(kind).unwrap_or_else(|| self.new_slot());
        let object = &mut self.objects[slot.index()];
        object.newest += 1;
        object.birth = object.newest;
        (object.kind, object.life, object.extent) = (kind, life, extent);
        (object.writable, object.open_to, object.is_taken_for_constant) = (true, Protection::ReadWrite, false);
        (object.is_behind_tail_call, object.watchers) = (false, Watchers::default());
        (object.serial, object.made, object.ended) = (self.next_serial, made, Trace::NONE);
        self.next_serial += 1;
        if matches!(kind, ObjectKind::Heap(_)) {
            self.newest_block = slot;
        }
        self.observer.created(slot, object);
        object.birth_key(slot)
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, slot: Slot, ended: Trace) {
        let object = &mut self.objects[slot.index()];
        (object.life, object.ended) = (Life::Released, ended);
        if object.tracking.is_some() {
            object.tracking = None;
        }
        self.exposed.conceal(object);
        self.observer.released(slot);
        // A slot whose generations are running out is retired.
        if object.newest < u32::MAX / 2 {
            self.released.add(object.kind, slot);
        }
    }

    /// Changes an object. Every change that bears on accesses goes through here, so that the observer hears of it.
    #[inline(always)]
    pub(crate) fn change<T>(&mut self, slot: Slot, change: impl FnOnce(&mut Object) -> T) -> T {
        let object = &mut self.objects[slot.index()];
        let result = change(object);
        self.observer.changed(slot, object);
        result
    }

    /// Hands out an object's next generation, if it has one left.
    #[inline(always)]
    pub(crate) fn next_generation(&mut self, slot: Slot) -> Option<u32> {
        let object = &mut self.objects[slot.index()];
        object.newest = object.newest.checked_add(1)?;
        Some(object.newest)
    }

    /// The promises on an object, to record an access in.
    #[inline(always)]
    pub fn tracking_mut(&mut self, slot: Slot) -> Option<&mut Tracking> {
        self.objects[slot.index()].tracking.as_deref_mut()
    }

    /// Moves the stack object that starts at `pointer` in or out of its lifetime, and gives it. Markers on anything else
    /// do nothing. Its contents are the caller's to reset.
    #[inline(always)]
    pub fn set_lifetime(&mut self, pointer: Pointer, life: Life, at: Trace) -> Option<(Slot, Extent)> {
        let slot = self.slot_of(pointer.key())?;
        let Object { kind, life: before, extent, .. } = self[slot];
        let is_alloca = matches!(kind, ObjectKind::Stack | ObjectKind::Unaddressed);
        if !is_alloca || before == Life::Released || extent.base != pointer.address {
            return None;
        }
        let object = &mut self.objects[slot.index()];
        if before == Life::Live {
            object.ended = at;
        }
        object.life = life;
        if object.tracking.is_some() {
            object.forget_contents();
        }
        self.observer.changed(slot, object);
        Some((slot, extent))
    }

    /// Whatever has a slot, if there is such a slot.
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<&Object> {
        self.objects.get(slot.index())
    }

    /// The key's object, live or not, unless its slot has been reused.
    #[inline(always)]
    pub fn slot_of(&self, key: Key) -> Option<Slot> {
        (key.generation() >= self.get(key.slot())?.birth).then_some(key.slot())
    }

    /// The object that a pointer reaches, live or not. Without provenance that is the exposed one at its address.
    #[inline(always)]
    pub fn object_of(&mut self, pointer: Pointer) -> Option<Slot> {
        match pointer.provenance {
            Some(provenance) => self.slot_of(provenance.into()),
            None => self.exposed_at(pointer.address),
        }
    }

    /// The byte of an object at an address that lies in it or at its end.
    #[inline(always)]
    pub fn location(&self, slot: Slot, address: u64) -> Location {
        Location { slot, offset: address - self[slot].extent.base, address }
    }

    /// Whether some of `length` bytes at `address`, which lie in the object, are in pages that are not mapped.
    #[inline]
    pub fn lacks_pages(&self, slot: Slot, address: u64, length: u64) -> bool {
        self[slot].open_to == Protection::None && length > 0 && !self.pages.are_mapped(&(address..address + length))
    }

    /// The key that an object was born with.
    #[inline(always)]
    pub fn birth_key(&self, slot: Slot) -> Key {
        self[slot].birth_key(slot)
    }

    fn slots(&self) -> impl Iterator<Item = Slot> + use<O> {
        (RESERVED_SLOTS..self.objects.len() as u32).map(Slot)
    }

    /// Every object that has not been released.
    pub(crate) fn live(&self) -> impl Iterator<Item = Slot> + '_ {
        self.slots().filter(|&slot| self[slot].life != Life::Released)
    }

    /// The newest remembered object at `address`, exposed or not. It searches the whole table, so it is for reports.
    pub fn any_at(&self, address: u64) -> Option<Slot> {
        let has_address = |&slot: &Slot| self[slot].kind != ObjectKind::Unaddressed && self[slot].holds(address, 1);
        self.slots().filter(has_address).max_by_key(|&slot| self[slot].serial)
    }

    /// Whether a pointer without provenance can reach the object.
    #[inline(always)]
    pub fn is_exposed(&self, slot: Slot) -> bool {
        self[slot].exposure != Exposure::Hidden
    }
}

impl<O> Index<Slot> for Objects<O> {
    type Output = Object;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Object {
        &self.objects[slot.index()]
    }
}
