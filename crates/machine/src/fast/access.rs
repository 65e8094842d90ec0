//! The operations that address memory. Each gives `None` where the general path must take over.
//!
//! An access is tried against its object's capability, inline. If that fails it gets a second try, out of line, which
//! keeps the records that promises and threads need.

use llvet_semantics::int::Word;

use super::op::{Bulk, Indexed, Near, Note, Requirement, Step};
use super::registers::{Frame, get, is_tainted, plain, put};
use crate::analysis::ScopedAccess;
use crate::memory::{Key, Mode, Objects, Planes, Target};
use crate::promise::ScopeHistory;
use crate::races::Races;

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
        let index = i32::try_from(Word::new(self.index_width.into()).signed(plain(frame, self.index)?)).ok()?;
        let offset = i64::from(index) * i64::from(self.stride) + i64::from(self.near.offset);
        let address = base.wrapping_add_signed(offset);
        let reach = if index >= 0 {
            (base, offset as u64 + size)
        } else {
            std::hint::cold_path();
            self.may_step_back.then_some((address, size.max(offset.unsigned_abs())))?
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

/// The address of several lanes.
#[inline(always)]
pub(super) fn lanes(
    frame: &Frame,
    objects: &mut Objects,
    races: &Races,
    near: Near,
    size: u64,
    mode: Mode,
) -> Option<u64> {
    let target = near.target(frame, size)?;
    (is_plainly_open(objects, target, mode) || is_admitted(objects, races, target, mode)).then_some(target.address)
}

/// Loads `N` bytes. Unless they are loaded as a pointer, they expose the one that they hold.
#[inline(always)]
pub(super) fn load<const N: usize, const EXPOSES: bool>(
    frame: &mut Frame,
    objects: &mut Objects,
    races: &Races,
    planes: &Planes<'_>,
    place: &impl Place,
) -> Option<()> {
    #[inline(always)]
    fn finish<const N: usize, const EXPOSES: bool>(
        (frame, objects, planes): (&mut Frame, &mut Objects, &Planes<'_>),
        near: Near,
        address: u64,
    ) -> Option<()> {
        let (bits, key) = planes.load::<N>(address)?;
        put(frame, near.value, (bits, key.0));
        if EXPOSES && key.0 != 0 {
            objects.expose(key);
        }
        Some(())
    }

    #[inline(never)]
    fn again<const N: usize, const EXPOSES: bool>(
        frame: &mut Frame,
        objects: &mut Objects,
        races: &Races,
        planes: &Planes<'_>,
        place: &impl Place,
    ) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        objects.admit(races, target, Mode::Read)?;
        finish::<N, EXPOSES>((frame, objects, planes), place.near(), target.address)
    }

    let target = place.target(frame, N as u64)?;
    if is_plainly_open(objects, target, Mode::Read) {
        return finish::<N, EXPOSES>((frame, objects, planes), place.near(), target.address);
    }
    std::hint::cold_path();
    again::<N, EXPOSES>(frame, objects, races, planes, place)
}

#[inline(always)]
pub(super) fn store<const N: usize>(
    frame: &Frame,
    objects: &mut Objects,
    races: &Races,
    planes: &mut Planes<'_>,
    place: &impl Place,
) -> Option<()> {
    #[inline(always)]
    fn finish<const N: usize>(frame: &Frame, planes: &mut Planes<'_>, near: Near, address: u64) -> Option<()> {
        let (bits, tag) = get(frame, near.value);
        planes.store::<N>(address, bits, Key(tag))
    }

    #[inline(never)]
    fn again<const N: usize>(
        frame: &Frame,
        objects: &mut Objects,
        races: &Races,
        planes: &mut Planes<'_>,
        place: &impl Place,
    ) -> Option<()> {
        let target = place.target(frame, N as u64)?;
        objects.admit(races, target, Mode::Write)?;
        finish::<N>(frame, planes, place.near(), target.address)
    }

    let target = place.target(frame, N as u64)?;
    if is_plainly_open(objects, target, Mode::Write) {
        return finish::<N>(frame, planes, place.near(), target.address);
    }
    std::hint::cold_path();
    again::<N>(frame, objects, races, planes, place)
}

/// Moves a pointer `offset` further on, if no flag of `getelementptr` could make that poison.
#[inline(always)]
pub(super) fn step(frame: &mut Frame, objects: &mut Objects, step: Step, offset: i64) -> Option<()> {
    #[inline(never)]
    fn stays_in_exposed(objects: &mut Objects, base: u64, address: u64) -> bool {
        objects.exposed_at(base).is_some_and(|slot| objects.holds(slot, address, 0))
    }

    let (base, tag) = get(frame, step.base);
    let address = base.checked_add_signed(offset).filter(|_| !is_tainted(tag))?;
    if !objects.spans(Key(tag), base, address) {
        std::hint::cold_path();
        (!step.inbounds || offset == 0 || tag == 0 && stays_in_exposed(objects, base, address)).then_some(())?;
    }
    put(frame, step.to, (address, tag));
    Some(())
}

#[inline(always)]
fn bulk_length(frame: &Frame, bulk: Bulk) -> Option<u64> {
    let least = u64::from(bulk.least);
    { bulk.length }.map_or(Some(least), |length| plain(frame, length.get() - 1).filter(|&length| length >= least))
}

/// Whether a pointer is open to a copy or fill. For one of no bytes, it need only keep its attributes.
#[inline(always)]
fn is_open(objects: &mut Objects, races: Option<&Races>, target: Target, align: u8, mode: Mode) -> bool {
    target.address & u64::from(align) == 0
        && match target.length {
            0 => target.address != 0 && !is_tainted(target.key.0),
            _ => {
                is_plainly_open(objects, target, mode)
                    || races.is_some_and(|races| is_admitted(objects, races, target, mode))
            }
        }
}

#[inline(never)]
pub(super) fn copy(
    frame: &Frame,
    objects: &mut Objects,
    races: &Races,
    planes: &mut Planes<'_>,
    bulk: Bulk,
) -> Option<()> {
    let length = bulk_length(frame, bulk)?;
    let [to, from] =
        [get(frame, bulk.to), get(frame, bulk.from)].map(|(address, tag)| Target::new(Key(tag), address, length));
    let are_apart = to.address.abs_diff(from.address) >= length;
    // Should the copy be tried again, a record of its write must not come before that of its read.
    let is_allowed = (are_apart || bulk.may_overlap || to.address == from.address)
        && is_open(objects, Some(races), from, bulk.aligns[1], Mode::Read)
        && is_open(objects, are_apart.then_some(races), to, bulk.aligns[0], Mode::Write);
    is_allowed.then_some(())?;
    if length == 0 { Some(()) } else { planes.copy(to.address, from.address, length) }
}

#[inline(never)]
pub(super) fn fill(
    frame: &Frame,
    objects: &mut Objects,
    races: &Races,
    planes: &mut Planes<'_>,
    bulk: Bulk,
) -> Option<()> {
    let ((address, tag), byte, length) = (get(frame, bulk.to), plain(frame, bulk.from)?, bulk_length(frame, bulk)?);
    is_open(objects, Some(races), Target::new(Key(tag), address, length), bulk.aligns[0], Mode::Write).then_some(())?;
    if length > 0 {
        planes.fill(address, length, byte as u8);
    }
    Some(())
}

/// Records in its frame's history the access that follows.
#[inline(never)]
pub(super) fn note(
    frame: &Frame,
    objects: &mut Objects,
    history: &mut ScopeHistory,
    note: &Note,
    &(site, size): &(ScopedAccess, u32),
) -> Option<()> {
    let (base, tag) = get(frame, note.base);
    let length = { note.length }.map_or(Some(size.into()), |length| plain(frame, length.get() - 1))?;
    if length == 0 {
        return Some(());
    }
    let address = base.wrapping_add(note.offset.into());
    let slot = objects.resolve(Key(tag), address).filter(|&slot| objects.holds(slot, address, length))?;
    let object = Some(&objects[slot]).filter(|object| object.life == crate::memory::Life::Live)?;
    let overlap = history.record::<true>(site, object.identity_if_writable(), address..address + length, note.writes);
    overlap.is_none().then_some(())
}

#[inline(never)]
pub(super) fn require(objects: &mut Objects, (address, tag): (u64, u64), what: Requirement) -> Option<()> {
    let slot = objects.resolve(Key(tag), address)?;
    match what {
        Requirement::Constant => !objects[slot].writable,
        Requirement::NoPromise => objects[slot].tracking.is_none(),
    }
    .then_some(())
}
