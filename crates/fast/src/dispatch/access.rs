//! The operations that address memory. Each gives `None` where the general path must take over.
//!
//! An access is tried against its object's capability, inline. If that fails it gets a second try, out of line, which
//! keeps the records that promises and threads need.

use llvet_memory::{Key, Mode, Pointer, Slot};
use llvet_semantics::int::Word;

use super::{AccessSite, Core};
use crate::backend::{Request, is_dereferenceable, resolve};
use crate::bytecode::registers::{Registers, get, plain, put};
use crate::bytecode::{Indexed, Near, PointerStep, Reg, Requirement};

/// An index below this is not negative, since none is narrower than 32 bits, and no stride makes it overflow.
const SMALL_INDEX: u64 = 1 << 31;

/// The ways in which an operation names an address.
pub(super) trait Addressing: Copy {
    fn near(self) -> Near;

    /// Where `size` bytes lie, if they are aligned. They reach back to the base, so that one check covers the step too.
    fn request(self, frame: &Registers, size: u64) -> Option<Request>;
}

impl Addressing for Near {
    #[inline(always)]
    fn near(self) -> Near {
        self
    }

    #[inline(always)]
    fn request(self, frame: &Registers, size: u64) -> Option<Request> {
        let ((base, tag), offset) = (get(frame, self.base), u64::from(self.offset));
        let request =
            Request { reach: (base, offset + size), ..Request::new(Key(tag), base.wrapping_add(offset), size) };
        (request.address & u64::from(self.align) == 0).then_some(request)
    }
}

impl Addressing for Indexed {
    #[inline(always)]
    fn near(self) -> Near {
        self.near
    }

    #[inline(always)]
    fn request(self, frame: &Registers, size: u64) -> Option<Request> {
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
        (address & u64::from(self.near.align) == 0)
            .then_some(Request { reach, ..Request::new(Key(tag), address, size) })
    }
}

impl Core<'_> {
    /// The object of an access that the first or the second check allows.
    #[inline(always)]
    pub(super) fn open_object(&mut self, site: AccessSite, request: Request, mode: Mode) -> Option<Slot> {
        if request.has_capability(self.objects, mode) {
            Some(request.key.slot())
        } else {
            self.admitted_object(site, request, mode)
        }
    }

    #[inline(never)]
    fn admitted_object(&mut self, site: AccessSite, request: Request, mode: Mode) -> Option<Slot> {
        self.note_second_try(request);
        self.admit(site, request, mode)
    }

    /// Loads `N` bytes. Unless they are loaded as a pointer, they expose the one that they hold.
    #[inline(always)]
    pub(super) fn load<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        place: &impl Addressing,
    ) -> Option<()> {
        let request = place.request(frame, N as u64)?;
        if request.has_capability(self.objects, Mode::Read) {
            return self.finish_load::<N, EXPOSES>(frame, place.near(), request.address);
        }
        std::hint::cold_path();
        self.load_again::<N, EXPOSES>(frame, place)
    }

    #[inline(never)]
    fn load_again<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        place: &impl Addressing,
    ) -> Option<()> {
        let request = place.request(frame, N as u64)?;
        self.note_second_try(request);
        self.admit(AccessSite::of(place), request, Mode::Read)?;
        self.finish_load::<N, EXPOSES>(frame, place.near(), request.address)
    }

    #[inline(always)]
    pub(super) fn finish_load<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        near: Near,
        at: u64,
    ) -> Option<()> {
        let (bits, key) = self.planes.load::<N>(at)?;
        put(frame, near.value, (bits, key.0));
        if EXPOSES && key.0 != 0 {
            self.detours.exposure = true;
            self.objects.expose(key);
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn store<const N: usize>(&mut self, frame: &Registers, place: &impl Addressing) -> Option<()> {
        let request = place.request(frame, N as u64)?;
        if request.has_capability(self.objects, Mode::Write) {
            return self.finish_store::<N>(frame, place.near(), request.address);
        }
        std::hint::cold_path();
        self.store_again::<N>(frame, place)
    }

    #[inline(never)]
    fn store_again<const N: usize>(&mut self, frame: &Registers, place: &impl Addressing) -> Option<()> {
        let request = place.request(frame, N as u64)?;
        self.note_second_try(request);
        self.admit(AccessSite::of(place), request, Mode::Write)?;
        self.finish_store::<N>(frame, place.near(), request.address)
    }

    #[inline(always)]
    pub(super) fn finish_store<const N: usize>(&mut self, frame: &Registers, near: Near, at: u64) -> Option<()> {
        let (bits, tag) = get(frame, near.value);
        self.planes.store::<N>(at, bits, Key(tag))
    }

    /// Moves a pointer by an index.
    #[inline(always)]
    pub(super) fn index(&mut self, frame: &mut Registers, step: &PointerStep) -> Option<()> {
        let index = plain(frame, step.index)?;
        if index < SMALL_INDEX {
            return self.step(frame, step, (index * u64::from(step.stride as u32)) as i64);
        }
        let index = Word::new(step.index_width.into()).signed(index);
        self.step(frame, step, index.checked_mul(step.stride.into()).filter(|_| index >= 0 || step.may_step_back)?)
    }

    /// Moves a pointer `offset` further on, if no flag of `getelementptr` could make that poison.
    #[inline(always)]
    pub(super) fn step(&mut self, frame: &mut Registers, step: &PointerStep, offset: i64) -> Option<()> {
        let (base, tag) = (plain(frame, step.base)?, get(frame, step.base).1);
        let address = base.wrapping_add_signed(offset);
        if !self.objects.observer.span(Key(tag), if offset < 0 { address } else { base }, offset.unsigned_abs()) {
            std::hint::cold_path();
            return self.step_again(frame, step, offset);
        }
        put(frame, step.to, (address, tag));
        Some(())
    }

    #[inline(never)]
    fn step_again(&mut self, frame: &mut Registers, step: &PointerStep, offset: i64) -> Option<()> {
        let (base, tag) = get(frame, step.base);
        let address = base.checked_add_signed(offset)?;
        self.detours.second_try |= step.inbounds;
        if step.inbounds && offset != 0 {
            (tag == 0).then_some(())?;
            self.detours.bare = true;
            resolve(self.objects, Key(0), base).filter(|&slot| self.objects[slot].holds(address, 0))?;
        }
        put(frame, step.to, (address, tag));
        Some(())
    }

    #[inline(never)]
    pub(super) fn is_allocated(
        &mut self,
        frame: &Registers,
        pointer: Reg,
        size: Reg,
        count: Option<Reg>,
    ) -> Option<()> {
        let length = plain(frame, size)?.checked_mul(count.map_or(Some(1), |count| plain(frame, count))?)?;
        let (address, tag) = get(frame, pointer);
        (address == 0 || is_dereferenceable(self.objects, Key(tag), address, length, Mode::Read)).then_some(())
    }

    #[inline(never)]
    pub(super) fn require(&mut self, (address, tag): (u64, u64), what: Requirement) -> Option<()> {
        let (key, depth) = (Key(tag), self.depth());
        let is_met = match (what, resolve(self.objects, key, address)) {
            (Requirement::NoProvenance | Requirement::NewBlock, _) if tag == 0 => true,
            (Requirement::NoProvenance, _) | (_, None) => false,
            (Requirement::NewBlock, _) => {
                let result = Pointer { address, provenance: key.provenance() };
                self.objects.receive_new_block(result, depth, self.frames.last()?.point())
            }
            (Requirement::Constant, Some(slot)) => !self.objects[slot].writable,
            (Requirement::NoPromise, Some(slot)) => self.objects[slot].tracking.is_none(),
            (Requirement::OutsideFrame, Some(slot)) => !self.objects[slot].kind.is_local() || !self.owns(slot),
        };
        is_met.then_some(())
    }
}
