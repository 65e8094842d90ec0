//! The objects of [`Family::Collected`]: when pointers to them expire, and when they are released.
//!
//! A collection only advances the heap's epoch. The first time in an epoch that an object is reached from a root, or
//! through a field, it gets a newer generation, and older keys to it are stale. So a copy that hid in a global, on the
//! stack or in an integer no longer works. Now and then the unreachable objects are swept, to bound memory.

use llvet_semantics::{Byte, Note, Rule, Scalar, State, Stop, Value};

use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Life, Location, ObjectKind, Slot, Storage};
use crate::{Family, Pointer};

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

#[derive(Default)]
pub(super) struct Heap {
    epoch: u64,
    /// By slot.
    visits: Vec<Visit>,
    slots: Vec<Slot>,
    /// The bytes of all its objects, and of what the last sweep had to trace.
    bytes: u64,
    traced: u64,
}

type Word = smallvec::SmallVec<[Byte; 8]>;

fn key_in(word: &[Byte]) -> Option<Key> {
    if let Note::Pointer { provenance, .. } = word.first()?.note { Some(provenance.into()) } else { None }
}

impl<E: Engine> Machine<'_, E> {
    /// Takes charge of an object that has just been made.
    pub fn manage(&mut self, key: Key, size: u64) {
        let (heap, slot) = (&mut self.collector.heap, key.slot());
        heap.visits.resize(heap.visits.len().max(slot.index() + 1), Visit::default());
        heap.visits[slot.index()] = Visit { epoch: heap.epoch, generation: key.generation() };
        heap.slots.push(slot);
        heap.bytes += size + OVERHEAD;
        self.objects.refresh(slot);
        if self.is_scanned(slot) {
            self.mutator().unfinished.push(slot);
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

    fn is_stale(&self, key: Key) -> bool {
        self.collected_slot(key).is_some_and(|slot| {
            let (heap, visit) = (&self.collector.heap, self.collector.heap.visits[slot.index()]);
            visit.epoch != heap.epoch || key.generation() < visit.generation
        })
    }

    /// What a collector would leave in a root or a field that held `key`.
    fn renew(&mut self, key: Key) -> Key {
        let Some(slot) = self.collected_slot(key) else { return key };
        let (heap, object) = (&mut self.collector.heap, &mut self.objects[slot]);
        let visit = &mut heap.visits[slot.index()];
        // Promises about arguments tell keys apart by generation too, and must not be disturbed.
        if std::mem::replace(&mut visit.epoch, heap.epoch) != heap.epoch
            && object.tracking.is_none()
            && object.newest < u32::MAX / 2
        {
            object.newest += 1;
            visit.generation = object.newest;
        }
        Key::new(slot, key.generation().max(visit.generation), key.permission())
    }

    /// Reports the use of a pointer to `slot`. `action` is completed by "a pointer".
    #[cold]
    pub fn stale_pointer(&mut self, action: std::fmt::Arguments<'_>, slot: Slot) -> Result<(), Stop> {
        let mut remarks = self.object_remarks(slot);
        remarks.truncate(1);
        remarks.extend(self.statepoint_remarks());
        let what = self.describe_object(slot);
        let message = format!("{action} a pointer to {what} that was hidden from the collector at a statepoint");
        self.breach(Rule::StalePointer, message, remarks)
    }

    /// The key that a collector would know a pointer by. One made from an integer gets its object's, unless it is odd.
    fn recognise(&mut self, key: Key, address: u64, action: &str) -> Result<Key, Stop> {
        if self.is_stale(key) {
            self.stale_pointer(format_args!("{action}"), key.slot())?;
        }
        if key.0 != 0 || !address.is_multiple_of(2) {
            return Ok(key);
        }
        let slot = self.objects.exposed_at(address).filter(|&slot| self.objects[slot].kind.is_collected());
        Ok(slot.map_or(key, |slot| self.renew(self.objects.birth_key(slot))))
    }

    /// Checks the pointers in a value that the collector is about to see.
    pub(super) fn admit(&mut self, mut value: Value, action: &str) -> Result<Value, Stop> {
        let mut outcome = Ok(());
        value.for_each_scalar_mut(&mut |scalar| {
            if outcome.is_ok() && scalar.origin().is_none() && scalar.width() == self.pointer_width {
                let key = self.recognise(scalar.provenance().into(), scalar.bits.low_u64(), action);
                outcome = key.map(|key| set_key(scalar, key));
            }
        });
        outcome.map(|()| value)
    }

    pub(super) fn admit_root(&mut self, value: Value) -> Result<Value, Stop> {
        const ACTION: &str = "the live values include";
        if let Value::Scalar(scalar) = &value
            && let Some(slot) = self.spill_slot(scalar.provenance().into())
        {
            self.admit_words(slot, 0, u64::MAX, ACTION)?;
        }
        self.admit(value, ACTION)
    }

    /// The aligned words of an object that `length` bytes from `offset` touch.
    fn words(&self, slot: Slot, offset: u64, length: u64) -> impl Iterator<Item = Location> + use<E> {
        let (extent, size) = (self.objects.extent(slot), u64::from(self.pointer_width.div_ceil(8)));
        let end = offset.saturating_add(length).div_ceil(size).min(extent.size / size);
        (offset / size..end).map(move |index| Location::start(slot, extent).plus(index * size))
    }

    fn word_at(&self, at: Location) -> Word {
        let mut word = Word::from_elem(Byte::UNWRITTEN, self.pointer_width.div_ceil(8) as usize);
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
        for at in self.words(slot, offset, length) {
            let word = self.word_at(at);
            if let Some(key) = key_in(&word).filter(|_| word.iter().all(Byte::is_defined)).map(|key| self.renew(key)) {
                self.rekey_word(at, word, key);
            }
        }
    }

    /// Checks the pointers among some words, and says whether all the words are defined.
    fn admit_words(&mut self, slot: Slot, offset: u64, length: u64, action: &str) -> Result<bool, Stop> {
        let mut all_defined = true;
        for at in self.words(slot, offset, length) {
            let word = self.word_at(at);
            if !word.iter().all(Byte::is_defined) {
                all_defined = false;
                continue;
            }
            let append = |value: u64, byte: &Byte| value << 8 | u64::from(byte.bits);
            let address = if self.big_endian { word.iter().fold(0, append) } else { word.iter().rfold(0, append) };
            let key = self.recognise(key_in(&word).unwrap_or(Key(0)), address, action)?;
            self.rekey_word(at, word, key);
        }
        Ok(all_defined)
    }

    /// Comes before every access to a collected object. Fields are brought up to date only as they are touched.
    pub fn before_collected_access(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        if self.is_stale(access.pointer.provenance.into()) {
            self.stale_pointer(format_args!("{access} through"), slot)?;
        }
        if self.is_scanned(slot) && self.objects[slot].life == Life::Live {
            self.renew_words(slot, access.pointer.address.wrapping_sub(self.objects.extent(slot).base), access.length);
        }
        Ok(())
    }

    pub fn after_collected_write(&mut self, at: Location, length: u64) -> Result<(), Stop> {
        if self.is_scanned(at.slot) && !self.admit_words(at.slot, at.offset, length, "a field is given")? {
            let unfinished = &mut self.mutator().unfinished;
            unfinished.extend((unfinished.last() != Some(&at.slot)).then_some(at.slot));
        }
        Ok(())
    }

    /// A collector would follow whatever an uninitialised field holds.
    pub(super) fn check_unfinished(&mut self) -> Result<(), Stop> {
        while let Some(slot) = self.mutator().unfinished.pop() {
            let is_undefined = |&(_, at): &(usize, Location)| !self.word_at(at).iter().all(Byte::is_defined);
            if let Some((field, _)) = self.words(slot, 0, u64::MAX).enumerate().find(is_undefined) {
                let message =
                    format!("field {field} of {} is uninitialised at a statepoint", self.describe_object(slot));
                self.breach(Rule::UninitialisedField, message, self.object_remarks(slot))?;
            }
        }
        Ok(())
    }

    /// Expires every pointer but those in `kept` and in fields. Outer statepoints renew theirs as they return.
    pub(super) fn collect(&mut self, kept: &mut [Value]) -> Result<(), Stop> {
        // A real collector would wait for the other threads to reach statepoints, and they may never do so.
        if self.scheduler.has_others() || !self.options.checks.has(Rule::StalePointer) {
            self.renew_roots(kept);
            return Ok(());
        }
        self.collector.heap.epoch += 1;
        self.objects.conceal_collected();
        self.renew_roots(kept);
        let heap = &self.collector.heap;
        let is_due = heap.bytes > 2 * heap.traced + FIRST_SWEEP.min(self.options.max_memory / 8);
        // A run that goes past stale pointers may still reach any object.
        if is_due && !self.options.keep_going { self.sweep(kept) } else { Ok(()) }
    }

    fn renew_roots(&mut self, roots: &mut [Value]) {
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

    fn sweep(&mut self, kept: &[Value]) -> Result<(), Stop> {
        let mut pending = Vec::<Key>::new();
        for root in kept.iter().chain(&self.mutator().live) {
            root.for_each_scalar(&mut |scalar| pending.push(scalar.provenance().into()));
        }
        let root_bytes = 8 * pending.len() as u64;
        let spills: Vec<_> = pending.iter().filter_map(|&key| self.spill_slot(key)).collect();
        let keys_in = |slot| self.words(slot, 0, u64::MAX).filter_map(|at| key_in(&self.word_at(at)));
        pending.extend(spills.into_iter().flat_map(keys_in));
        let mut reached = vec![false; self.collector.heap.visits.len()];
        while let Some(key) = pending.pop() {
            if let Some(slot) = self.collected_slot(key).filter(|&slot| self.objects[slot].life == Life::Live)
                && !std::mem::replace(&mut reached[slot.index()], true)
                && self.is_scanned(slot)
            {
                pending.extend(keys_in(slot));
            }
        }

        self.collector.mutators.iter_mut().for_each(|it| it.unfinished.retain(|slot| reached[slot.index()]));
        for slot in std::mem::take(&mut self.collector.heap.slots) {
            let (extent, kind) = (self.objects.extent(slot), self.objects[slot].kind);
            if let (false, ObjectKind::Heap(family)) = (reached[slot.index()], kind) {
                self.collector.heap.bytes -= extent.size + OVERHEAD;
                let start = Pointer { address: extent.base, provenance: self.objects.birth_key(slot).provenance() };
                self.free_block(family, start, None)?;
            } else {
                self.collector.heap.slots.push(slot);
            }
        }
        self.collector.heap.traced = self.collector.heap.bytes + root_bytes;
        Ok(())
    }
}

fn set_key(scalar: &mut Scalar, key: Key) {
    if let Some(provenance) = key.provenance() {
        scalar.state = State::Pointer(provenance);
    }
}
