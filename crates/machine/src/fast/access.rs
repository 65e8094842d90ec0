//! The operations that address memory. Each gives `None` where the general path must take over.
//!
//! An access is tried against its object's capability, inline. If that fails it gets a second try, out of line, which
//! keeps the records that promises and threads need.

use llvet_semantics::int::Word;

use super::frames::Core;
use super::lanes;
use super::op::{Bulk, Indexed, Near, Note, NoteWord, Op, Requirement, Step};
use super::registers::{Frame, get, is_tainted, plain, put};
use crate::analysis::ScopedAccess;
use crate::memory::{Key, Life, Mode, Objects, Planes, Target, Watch};
use crate::races::Races;

/// What an access needs of the machine.
pub(super) struct Memory<'a> {
    pub objects: &'a mut Objects,
    pub planes: Planes<'a>,
    pub races: &'a Races,
}

/// An index below this is not negative, since none is narrower than 32 bits, and no stride makes it overflow.
const SMALL_INDEX: u64 = 1 << 31;

/// The ways in which an operation names an address.
pub(super) trait Place: Copy {
    fn near(self) -> Near;

    /// Where `size` bytes lie, if they are aligned. They reach back to the base, so that one check covers the step too.
    fn target(self, frame: &Frame, size: u64) -> Option<Target>;
}

impl Place for Near {
    #[inline(always)]
    fn near(self) -> Near {
        self
    }

    #[inline(always)]
    fn target(self, frame: &Frame, size: u64) -> Option<Target> {
        let ((base, tag), offset) = (get(frame, self.base), u64::from(self.offset));
        let target = Target { reach: (base, offset + size), ..Target::new(Key(tag), base.wrapping_add(offset), size) };
        (target.address & u64::from(self.align) == 0).then_some(target)
    }
}

impl Place for Indexed {
    #[inline(always)]
    fn near(self) -> Near {
        self.near
    }

    #[inline(always)]
    fn target(self, frame: &Frame, size: u64) -> Option<Target> {
        let (base, tag) = get(frame, self.near.base);
        let (index, stride) = (plain(frame, self.index)?, u64::from(self.stride));
        let (address, reach) = if index < SMALL_INDEX {
            let offset = index * stride + u64::from(self.near.offset);
            (base.wrapping_add(offset), (base, offset + size))
        } else {
            std::hint::cold_path();
            let index = i32::try_from(Word::new(self.index_width.into()).signed(index)).ok()?;
            let distance = self.may_step_back.then_some(u64::from(index.unsigned_abs()) * stride)?;
            (base.wrapping_sub(distance), (base.wrapping_sub(distance), size.max(distance)))
        };
        (address & u64::from(self.near.align) == 0).then_some(Target { reach, ..Target::new(Key(tag), address, size) })
    }
}

#[inline(always)]
fn is_plainly_open(objects: &Objects, target: Target, mode: Mode) -> bool {
    let (start, length) = target.reach;
    match mode {
        Mode::Read => objects.may_read(target.key, start, length),
        Mode::Write => objects.may_write(target.key, start, length),
    }
}

#[inline(never)]
fn is_admitted(objects: &mut Objects, races: &Races, target: Target, mode: Mode) -> bool {
    objects.admit(races, target, mode).is_some()
}

impl Memory<'_> {
    #[inline(always)]
    fn is_open(&mut self, target: Target, mode: Mode) -> bool {
        is_plainly_open(self.objects, target, mode) || is_admitted(self.objects, self.races, target, mode)
    }

    #[inline(never)]
    pub fn load_lanes(&mut self, frame: &mut Frame, near: &Near, [size, count]: [u8; 2], whole: bool) -> Option<()> {
        let target =
            near.target(frame, u64::from(size) * u64::from(count)).filter(|&it| self.is_open(it, Mode::Read))?;
        let registers = &mut frame[near.value.into()..][..2 * usize::from(count)];
        lanes::load(registers, &self.planes, self.objects, target.address, size, whole)
    }

    #[inline(never)]
    pub fn store_lanes(&mut self, frame: &Frame, near: &Near, [size, count]: [u8; 2]) -> Option<()> {
        let target =
            near.target(frame, u64::from(size) * u64::from(count)).filter(|&it| self.is_open(it, Mode::Write))?;
        lanes::store(&frame[near.value.into()..][..2 * usize::from(count)], &mut self.planes, target.address, size)
    }

    /// Loads `N` bytes. Unless they are loaded as a pointer, they expose the one that they hold.
    #[inline(always)]
    pub fn load<const N: usize, const EXPOSES: bool>(&mut self, frame: &mut Frame, place: &impl Place) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        if is_plainly_open(self.objects, target, Mode::Read) {
            return self.finish_load::<N, EXPOSES>(frame, place.near(), target.address);
        }
        std::hint::cold_path();
        self.load_again::<N, EXPOSES>(frame, place)
    }

    #[inline(never)]
    fn load_again<const N: usize, const EXPOSES: bool>(&mut self, frame: &mut Frame, place: &impl Place) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        self.objects.admit(self.races, target, Mode::Read)?;
        self.finish_load::<N, EXPOSES>(frame, place.near(), target.address)
    }

    /// Does the access of `op` to an aligned word, if it is of a usual kind and needs only its object's capability.
    #[inline(always)]
    fn access_word(&mut self, frame: &mut Frame, op: &Op, target: Target, mode: Mode) -> Option<()> {
        match self.objects.watch() {
            Watch::Nothing => is_plainly_open(self.objects, target, mode).then_some(())?,
            _ => _ = self.objects.admit_repeat(self.races, target, mode)?,
        }
        match (op, mode) {
            (Op::Load64(near), Mode::Read) => self.finish_load::<8, true>(frame, *near, target.address),
            (Op::LoadPointer(near), Mode::Read) => self.finish_load::<8, false>(frame, *near, target.address),
            (Op::Store64(near), Mode::Write) => self.finish_store::<8>(frame, *near, target.address),
            _ => None,
        }
    }

    #[inline(always)]
    fn finish_load<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Frame,
        near: Near,
        at: u64,
    ) -> Option<()> {
        let (bits, key) = self.planes.load::<N>(at)?;
        put(frame, near.value, (bits, key.0));
        if EXPOSES && key.0 != 0 {
            self.objects.expose(key);
        }
        Some(())
    }

    #[inline(always)]
    pub fn store<const N: usize>(&mut self, frame: &Frame, place: &impl Place) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        if is_plainly_open(self.objects, target, Mode::Write) {
            return self.finish_store::<N>(frame, place.near(), target.address);
        }
        std::hint::cold_path();
        self.store_again::<N>(frame, place)
    }

    #[inline(never)]
    fn store_again<const N: usize>(&mut self, frame: &Frame, place: &impl Place) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        self.objects.admit(self.races, target, Mode::Write)?;
        self.finish_store::<N>(frame, place.near(), target.address)
    }

    #[inline(always)]
    fn finish_store<const N: usize>(&mut self, frame: &Frame, near: Near, at: u64) -> Option<()> {
        let (bits, tag) = get(frame, near.value);
        self.planes.store::<N>(at, bits, Key(tag))
    }

    /// Moves a pointer by an index.
    #[inline(always)]
    pub fn index(&mut self, frame: &mut Frame, step: &Step) -> Option<()> {
        let index = plain(frame, step.index)?;
        if index < SMALL_INDEX {
            return self.step(frame, step, (index * u64::from(step.stride as u32)) as i64);
        }
        let index = Word::new(step.index_width.into()).signed(index);
        self.step(frame, step, index.checked_mul(step.stride.into()).filter(|_| index >= 0 || step.may_step_back)?)
    }

    /// Moves a pointer `offset` further on, if no flag of `getelementptr` could make that poison.
    #[inline(always)]
    pub fn step(&mut self, frame: &mut Frame, step: &Step, offset: i64) -> Option<()> {
        let (base, tag) = (plain(frame, step.base)?, get(frame, step.base).1);
        let address = base.wrapping_add_signed(offset);
        if !self.objects.spans(Key(tag), if offset < 0 { address } else { base }, offset.unsigned_abs()) {
            std::hint::cold_path();
            return self.step_again(frame, step, offset);
        }
        put(frame, step.to, (address, tag));
        Some(())
    }

    #[inline(never)]
    fn step_again(&mut self, frame: &mut Frame, step: &Step, offset: i64) -> Option<()> {
        let (base, tag) = get(frame, step.base);
        let address = base.checked_add_signed(offset)?;
        if step.inbounds && offset != 0 {
            (tag == 0).then_some(())?;
            self.objects.exposed_at(base).filter(|&slot| self.objects.holds(slot, address, 0))?;
        }
        put(frame, step.to, (address, tag));
        Some(())
    }

    /// Whether a pointer is open to a copy or fill. For one of no bytes, it need only keep its attributes.
    #[inline(always)]
    fn is_open_in_bulk(&mut self, target: Target, align: u8, mode: Mode) -> bool {
        target.address & u64::from(align) == 0
            && match target.length {
                0 => target.address != 0 && !is_tainted(target.key.0),
                _ => self.is_open(target, mode),
            }
    }

    #[inline(never)]
    pub fn copy(&mut self, frame: &Frame, bulk: &Bulk) -> Option<()> {
        let length = bulk_length(frame, *bulk)?;
        let target = |register| Target::new(Key(get(frame, register).1), get(frame, register).0, length);
        let (to, from) = (target(bulk.to), target(bulk.from));
        // Should an overlapping copy be tried again, a record of its write must not come before that of its read.
        let may_overlap =
            || (bulk.may_overlap || to.address == from.address) && is_plainly_open(self.objects, to, Mode::Write);
        let is_allowed = (to.address.abs_diff(from.address) >= length || may_overlap())
            && self.is_open_in_bulk(from, bulk.aligns[1], Mode::Read)
            && self.is_open_in_bulk(to, bulk.aligns[0], Mode::Write);
        is_allowed.then_some(())?;
        if length == 0 { Some(()) } else { self.planes.copy(to.address, from.address, length) }
    }

    #[inline(never)]
    pub fn fill(&mut self, frame: &Frame, bulk: &Bulk) -> Option<()> {
        let ((address, tag), byte, length) =
            (get(frame, bulk.to), plain(frame, bulk.from)?, bulk_length(frame, *bulk)?);
        self.is_open_in_bulk(Target::new(Key(tag), address, length), bulk.aligns[0], Mode::Write).then_some(())?;
        if length > 0 {
            self.planes.fill(address, length, byte as u8);
        }
        Some(())
    }

    #[inline(never)]
    pub fn require(&mut self, (address, tag): (u64, u64), what: Requirement) -> Option<()> {
        let slot = self.objects.resolve(Key(tag), address)?;
        match what {
            Requirement::Constant => !self.objects[slot].writable,
            Requirement::NoPromise => self.objects[slot].tracking.is_none(),
        }
        .then_some(())
    }
}

#[inline(always)]
fn bulk_length(frame: &Frame, bulk: Bulk) -> Option<u64> {
    let least = u64::from(bulk.least);
    { bulk.length }.map_or(Some(least), |length| plain(frame, length.get() - 1).filter(|&length| length >= least))
}

impl Core<'_> {
    #[inline(always)]
    pub fn declare_scope(&mut self, scope: u32) {
        self.histories.of(self.frames, self.facts).declare(scope);
    }

    /// Records in its frame's history the access that follows.
    #[inline(never)]
    pub fn note(&mut self, frame: &Frame, note: &Note) -> Option<()> {
        let ((base, tag), (site, size)) = (get(frame, note.base), self.code.scoped[note.site as usize]);
        match { note.length }.map_or(Some(size.into()), |length| plain(frame, length.get() - 1))? {
            0 => Some(()),
            length => {
                self.record(site, Target::new(Key(tag), base.wrapping_add(note.offset.into()), length), note.writes)
            }
        }
    }

    /// Says whether it has done the access too, which is `next`.
    #[inline(always)]
    pub fn note_word(&mut self, frame: &mut Frame, note: &NoteWord, next: &Op) -> Option<bool> {
        self.repeat_access(frame, note, next).or_else(|| self.note_anew(frame, note).map(|()| false))
    }

    #[inline(never)]
    fn repeat_access(&mut self, frame: &mut Frame, note: &NoteWord, next: &Op) -> Option<bool> {
        let ((base, tag), offset, objects) = (get(frame, note.base), u64::from(note.offset), &*self.memory.objects);
        let address = base.wrapping_add(offset);
        // A key names one object for good. An access that turns out to be wrong changes only a record's time.
        let key = if tag == 0 { objects.birth_key(objects.guess_exposed(address)?) } else { Key(tag) };
        self.histories.existing(self.frames.last()?)?.repeat(note.shape, note.position, key, address)?;
        if !note.leads_word {
            return Some(false);
        }
        // The record shows that the 8 bytes lie in one word.
        let target = Target { reach: (base, offset + 8), ..Target::new(key, address & !7, 8) };
        let done = match { note.shape }.writes() {
            true => self.memory.access_word(frame, next, target, Mode::Write),
            false => self.memory.access_word(frame, next, target, Mode::Read),
        };
        Some(done.is_some())
    }

    #[inline(never)]
    fn note_anew(&mut self, frame: &Frame, &NoteWord { base, offset, shape, position, .. }: &NoteWord) -> Option<()> {
        let (base, tag) = get(frame, base);
        let target = Target::new(Key(tag), base.wrapping_add(offset.into()), shape.size());
        self.record(ScopedAccess { position, class: shape.class(), opens_block: false }, target, shape.writes())
    }

    #[inline(always)]
    fn record(&mut self, site: ScopedAccess, target: Target, writes: bool) -> Option<()> {
        let (Target { key, address, length, .. }, objects) = (target, &mut *self.memory.objects);
        let slot = objects.resolve(key, address).filter(|&slot| objects.holds(slot, address, length))?;
        let object = objects.identify(slot, key);
        (objects[slot].life == Life::Live).then_some(())?;
        let history = self.histories.of(self.frames, self.facts);
        history.record::<true>(site, object, target.addresses(), writes).is_none().then_some(())
    }
}
