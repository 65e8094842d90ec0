//! The objects of [`Family::Collected`]: when pointers to them expire, and when they are released.
//!
//! A collection only advances the heap's epoch. The first time in an epoch that an object is reached from a root, or
//! through a field, it gets a newer generation, and older keys to it are stale. So a copy that hid in a global, on the
//! stack or in an integer no longer works. Now and then the unreachable objects are swept, to bound memory.

use llvet_report::{Action, CollectorUse, Problem};
use llvet_semantics::{Byte, Note, Scalar, State, Value};
use smallvec::SmallVec;

use super::{Backend, Memory};
use crate::model::{Access, Breach, Family, Key, Pointer, Slot, Trace};
use crate::objects::{Life, ObjectKind};
use crate::storage::{Location, Storage};

/// The most bytes allocated before the first sweep.
const FIRST_SWEEP: u64 = 4 << 20;
/// About what an object takes beyond its size.
const OVERHEAD: u64 = 32;

/// When an object was last reached.
#[derive(Clone, Copy, Default)]
struct Visit {
    epoch: u64,
    /// The oldest generation that still works.
    generation: u32,
}

#[derive(Clone, Default)]
pub(super) struct CollectedHeap {
    epoch: u64,
    /// By slot.
    visits: Vec<Visit>,
    slots: Vec<Slot>,
    /// The bytes of all its objects.
    bytes: u64,
    /// The bytes that the last sweep had to trace.
    traced: u64,
}

type Word = SmallVec<[Byte; 8]>;

fn key_in(word: &[Byte]) -> Option<Key> {
    if let Note::Pointer { provenance, .. } = word.first()?.note { Some(provenance.into()) } else { None }
}

fn set_key(scalar: &mut Scalar, key: Key) {
    if let Some(provenance) = key.provenance() {
        scalar.state = State::Pointer(provenance);
    }
}

impl<B: Backend> Memory<B> {
    /// Takes charge of an object that has just been made.
    pub(super) fn manage(&mut self, key: Key, size: u64) {
        let (heap, slot) = (&mut self.collected, key.slot());
        heap.visits.resize(heap.visits.len().max(slot.index() + 1), Visit::default());
        heap.visits[slot.index()] = Visit { epoch: heap.epoch, generation: key.generation() };
        heap.slots.push(slot);
        heap.bytes += size + OVERHEAD;
        if self.is_scanned(slot) {
            self.running.unfinished.push(slot);
        }
    }

    fn is_scanned(&self, slot: Slot) -> bool {
        self.objects[slot].kind == ObjectKind::Heap(Family::Collected { scanned: true })
    }

    fn collected_slot(&self, key: Key) -> Option<Slot> {
        self.objects.slot_of(key).filter(|&slot| self.objects[slot].kind.is_collected())
    }

    /// The stack object that a live value points to, whose contents a collector updates in place.
    fn spill_slot(&self, key: Key) -> Option<Slot> {
        let is_live_local =
            |&slot: &Slot| (self.objects[slot].kind, self.objects[slot].life) == (ObjectKind::Stack, Life::Live);
        self.objects.slot_of(key).filter(is_live_local)
    }

    pub(super) fn is_stale(&self, key: Key) -> bool {
        self.collected_slot(key).is_some_and(|slot| {
            let visit = self.collected.visits[slot.index()];
            visit.epoch != self.collected.epoch || key.generation() < visit.generation
        })
    }

    /// What a collector would leave in a root or a field that held `key`.
    fn renew(&mut self, key: Key) -> Key {
        let Some(slot) = self.collected_slot(key) else { return key };
        let visit = &mut self.collected.visits[slot.index()];
        let is_first_visit = std::mem::replace(&mut visit.epoch, self.collected.epoch) != self.collected.epoch;
        // Promises about arguments tell keys apart by generation too, and must not be disturbed.
        if is_first_visit && self.objects[slot].tracking.is_none() {
            visit.generation = self.objects.next_generation(slot).unwrap_or(visit.generation);
        }
        Key::new(slot, key.generation().max(visit.generation), key.permission())
    }

    /// The object that a pointer made from an integer points into. An odd one is a tagged integer.
    fn object_at(&mut self, pointer: Pointer) -> Option<Slot> {
        if pointer.provenance.is_some() || !pointer.address.is_multiple_of(2) {
            return None;
        }
        self.objects.exposed_at(pointer.address)
    }

    fn collected_at(&mut self, pointer: Pointer) -> Option<Slot> {
        self.object_at(pointer).filter(|&slot| self.objects[slot].kind.is_collected())
    }

    /// Whether a collector would have to update some part of `value`.
    pub fn points_to_collected(&mut self, value: &Value) -> bool {
        self.points_to(value, ObjectKind::is_collected)
    }

    /// Whether some part of `value` points into memory that a collector of the program's own could manage. A program that
    /// has made a collected object is taken to have no such collector.
    pub fn points_to_own_heap(&mut self, value: &Value) -> bool {
        let is_heap = |kind| matches!(kind, ObjectKind::Heap(family) if family != Family::Runtime);
        self.collected.visits.is_empty() && self.points_to(value, is_heap)
    }

    fn points_to(&mut self, value: &Value, accept: fn(ObjectKind) -> bool) -> bool {
        let mut found = false;
        value.for_each_scalar(&mut |scalar| {
            if self.may_be_pointer(scalar) {
                let pointer = Pointer::of(scalar);
                let slot = self.objects.slot_of(pointer.key()).or_else(|| self.object_at(pointer));
                found |= slot.is_some_and(|slot| accept(self.objects[slot].kind));
            }
        });
        found
    }

    fn may_be_pointer(&self, scalar: &Scalar) -> bool {
        scalar.origin().is_none() && scalar.width() == self.layout.pointer_width
    }

    /// The key that a collector would know a pointer by. One made from an integer gets its object's.
    fn recognise(&mut self, pointer: Pointer, shown: CollectorUse, breaches: &mut Vec<Breach>) -> Key {
        let key = pointer.key();
        if self.is_stale(key) {
            breaches.push(Breach::new(Action::Show(shown), pointer, Some(key.slot()), Problem::Stale));
        }
        self.collected_at(pointer).map_or(key, |slot| self.renew(self.objects.birth_key(slot)))
    }

    /// Checks the pointers in a value that the collector is about to see, and gives each the key that it knows it by.
    pub fn show_to_collector(&mut self, value: &mut Value, shown: CollectorUse) -> Vec<Breach> {
        let mut breaches = Vec::new();
        if let (Value::Scalar(root), CollectorUse::Root) = (&*value, shown)
            && let Some(slot) = self.spill_slot(root.provenance().into())
        {
            self.recognise_words(slot, 0, u64::MAX, shown, &mut breaches);
        }
        value.for_each_scalar_mut(&mut |scalar| {
            if self.may_be_pointer(scalar) {
                let key = self.recognise(Pointer::of(scalar), shown, &mut breaches);
                set_key(scalar, key);
            }
        });
        breaches
    }

    /// The aligned words of an object that `length` bytes from `offset` touch.
    fn fields(&self, slot: Slot, offset: u64, length: u64) -> impl Iterator<Item = Location> + use<B> {
        let (extent, size) = (self.objects[slot].extent, u64::from(self.layout.pointer_width.div_ceil(8)));
        let end = offset.saturating_add(length).div_ceil(size).min(extent.size / size);
        (offset / size..end).map(move |index| Location::start(slot, extent).plus(index * size))
    }

    fn word_at(&self, at: Location) -> Word {
        let mut word = Word::from_elem(Byte::UNWRITTEN, self.layout.pointer_width.div_ceil(8) as usize);
        self.storage.read(at, &mut word);
        word
    }

    fn rekey_word(&mut self, at: Location, mut word: Word, key: Key) {
        if let Some(provenance) = key.provenance().filter(|_| key_in(&word) != Some(key)) {
            (0..).zip(&mut word).for_each(|(index, byte)| byte.note = Note::Pointer { provenance, index });
            self.storage.write(at, &word);
        }
    }

    fn renew_words(&mut self, slot: Slot, offset: u64, length: u64) {
        for at in self.fields(slot, offset, length) {
            let word = self.word_at(at);
            if let Some(key) = key_in(&word).filter(|_| word.iter().all(Byte::is_defined)).map(|key| self.renew(key)) {
                self.rekey_word(at, word, key);
            }
        }
    }

    /// Checks the pointers among some words, and says whether all the words are defined.
    fn recognise_words(
        &mut self,
        slot: Slot,
        offset: u64,
        length: u64,
        shown: CollectorUse,
        breaches: &mut Vec<Breach>,
    ) -> bool {
        let mut all_defined = true;
        for at in self.fields(slot, offset, length) {
            let word = self.word_at(at);
            let Some(address) = self.address_in(&word) else {
                all_defined = false;
                continue;
            };
            let pointer = Pointer { address, provenance: key_in(&word).and_then(Key::provenance) };
            let key = self.recognise(pointer, shown, breaches);
            self.rekey_word(at, word, key);
        }
        all_defined
    }

    /// Part of the check of every access. Fields are brought up to date only as they are touched.
    pub(super) fn check_collected(&mut self, access: &Access, slot: Slot, breaches: &mut Vec<Breach>) {
        if !self.objects[slot].kind.is_collected() {
            return;
        }
        if self.is_stale(access.pointer.key()) {
            breaches.push(Breach::of(access, slot, Problem::Stale));
        }
        if self.is_scanned(slot) {
            self.renew_words(slot, access.pointer.address - self.objects[slot].extent.base, access.length);
        }
    }

    pub(super) fn after_collected_write(&mut self, at: Location, length: u64, breaches: &mut Vec<Breach>) {
        if self.is_scanned(at.slot) && !self.recognise_words(at.slot, at.offset, length, CollectorUse::Field, breaches)
        {
            let unfinished = &mut self.running.unfinished;
            unfinished.extend((unfinished.last() != Some(&at.slot)).then_some(at.slot));
        }
    }

    /// The objects, each with its first such field, in which the running thread has left a field uninitialised since it
    /// last asked. A collector would follow whatever that holds.
    pub fn take_uninitialised_fields(&mut self) -> Vec<(Slot, u64)> {
        let mut found = Vec::new();
        while let Some(slot) = self.running.unfinished.pop() {
            let is_undefined = |at| !self.word_at(at).iter().all(Byte::is_defined);
            found.extend(self.fields(slot, 0, u64::MAX).position(is_undefined).map(|field| (slot, field as u64)));
        }
        found
    }

    /// Expires every pointer to a collected object that is not in a field, until it is renewed.
    pub fn begin_collection(&mut self) {
        self.collected.epoch += 1;
        self.objects.conceal_collected();
    }

    /// Updates roots as a collector would.
    pub fn renew_roots(&mut self, roots: &mut [Value]) {
        for root in roots {
            root.for_each_scalar_mut(&mut |scalar| {
                let key = scalar.provenance().into();
                match self.spill_slot(key) {
                    Some(slot) => self.renew_words(slot, 0, u64::MAX),
                    None => set_key(scalar, self.renew(key)),
                }
            });
        }
    }

    /// Whether enough has been allocated since the last sweep to pay for another.
    pub fn is_sweep_due(&self) -> bool {
        self.collected.bytes > 2 * self.collected.traced + FIRST_SWEEP.min(self.limit / 8)
    }

    /// Releases the collected objects that `roots` do not lead to. No other thread may be alive.
    pub fn sweep<'a>(&mut self, roots: impl IntoIterator<Item = &'a Value>, at: Trace) {
        let mut keys = Vec::<Key>::new();
        for root in roots {
            root.for_each_scalar(&mut |scalar| keys.push(scalar.provenance().into()));
        }
        let root_bytes = 8 * keys.len() as u64;
        let reached = self.reachable_from(keys);

        self.running.unfinished.retain(|slot| reached[slot.index()]);
        for slot in std::mem::take(&mut self.collected.slots) {
            if reached[slot.index()] {
                self.collected.slots.push(slot);
            } else {
                self.collected.bytes -= self.objects[slot].extent.size + OVERHEAD;
                self.release_block(slot, at);
            }
        }
        self.collected.traced = self.collected.bytes + root_bytes;
    }

    /// By slot.
    fn reachable_from(&self, mut pending: Vec<Key>) -> Vec<bool> {
        let spills: Vec<_> = pending.iter().filter_map(|&key| self.spill_slot(key)).collect();
        let keys_in = |slot| self.fields(slot, 0, u64::MAX).filter_map(|at| key_in(&self.word_at(at)));
        pending.extend(spills.into_iter().flat_map(keys_in));
        let mut reached = vec![false; self.collected.visits.len()];
        while let Some(key) = pending.pop() {
            if let Some(slot) = self.collected_slot(key).filter(|&slot| self.objects[slot].life == Life::Live)
                && !std::mem::replace(&mut reached[slot.index()], true)
                && self.is_scanned(slot)
            {
                pending.extend(keys_in(slot));
            }
        }
        reached
    }
}
