//! Moves bytes in and out of objects, once an access has been granted.

use std::ops::Range;

use llvet_report::Problem;
use llvet_semantics::{Byte, Rule, Scalar, encode_scalar};

use super::{Backend, Memory};
use crate::model::{Access, Breach, Invariance, Point, Pointer, Slot, Trace};
use crate::objects::{Life, Protection};
use crate::promise::Vow;
use crate::storage::{Location, Storage};

/// Bytes of a read that give something else than memory holds.
#[derive(Clone, Debug)]
pub struct Patch {
    /// Which, counted from the start of the read.
    pub offsets: Range<u64>,
    /// What each gives.
    pub byte: Byte,
}

/// What a write puts in memory.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// Bytes with their state.
    Bytes(&'a [Byte]),
    /// Defined bytes.
    Data(&'a [u8]),
    /// One scalar.
    Scalar(&'a Scalar),
    /// The same byte throughout.
    Fill(Byte),
    /// What a granted read gives. A read that has no bytes to go to gives zeros, apart from its patches.
    Copy(Option<Location>, &'a [Patch]),
}

impl<B: Backend> Memory<B> {
    /// Where a pointer into a live object points, and how many bytes follow. It checks and records nothing.
    #[inline]
    pub fn locate(&mut self, pointer: Pointer) -> Option<(Location, u64)> {
        let slot = self.object_of(pointer)?;
        let object = &self.objects[slot];
        let is_there = object.life == Life::Live && object.kind.has_bytes() && object.holds(pointer.address, 0);
        let location = is_there.then(|| self.objects.location(slot, pointer.address))?;
        Some((location, object.extent.size - location.offset))
    }

    /// Reads bytes with their state.
    #[inline]
    pub fn read(&self, at: Location, out: &mut [Byte]) {
        self.storage.read(at, out);
    }

    /// The bytes from `at` on, up to `limit` or the first that is not plain data.
    #[inline]
    pub fn plain_data(&mut self, at: Location, limit: u64) -> &[u8] {
        self.storage.plain_data(at, limit)
    }

    /// Makes a write that was granted `at`, and gives what is wrong with the bytes that it wrote.
    #[inline(always)]
    pub fn write(&mut self, access: &Access, at: Location, content: Content<'_>) -> Vec<Breach> {
        let object = &self.objects[at.slot];
        let (mut breaches, is_paged) = (Vec::new(), object.open_to != Protection::ReadWrite);
        if object.kind.is_collected() || object.tracking.as_ref().is_some_and(|tracking| tracking.has_invariants()) {
            self.write_and_compare(access, at, content, &mut breaches);
        } else {
            self.overwrite(at, access.length, content);
        }
        if is_paged {
            self.reflect_write(at.slot, &access.addresses());
        }
        self.finish_write(access);
        breaches
    }

    /// Changes bytes outside the program's own accesses, as the loader does.
    #[inline(always)]
    pub fn overwrite(&mut self, at: Location, length: u64, content: Content<'_>) {
        match content {
            Content::Bytes(bytes) => self.storage.write(at, bytes),
            Content::Data(data) => self.storage.write_data(at, data),
            Content::Scalar(scalar) => self.storage.write_scalar(at, scalar, self.layout.big_endian),
            Content::Fill(byte) => self.storage.fill(at, length, byte),
            Content::Copy(source, patches) => {
                match source {
                    Some(source) => self.storage.copy(at, source, length),
                    None => self.storage.fill(at, length, Byte::defined(0)),
                }
                for Patch { offsets, byte } in patches {
                    self.storage.fill(at.plus(offsets.start), offsets.end - offsets.start, *byte);
                }
            }
        }
    }

    /// The same with only the first `length` bytes of the content, for a run that goes on past an overrun.
    #[cold]
    pub fn overwrite_first(&mut self, at: Location, length: u64, content: Content<'_>) {
        match content {
            Content::Bytes(bytes) => self.storage.write(at, &bytes[..length as usize]),
            Content::Data(data) => self.storage.write_data(at, &data[..length as usize]),
            Content::Scalar(scalar) => {
                let mut bytes = vec![Byte::UNWRITTEN; scalar.width().div_ceil(8) as usize];
                encode_scalar(scalar, self.layout.big_endian, &mut bytes);
                self.overwrite_first(at, length, Content::Bytes(&bytes));
            }
            Content::Fill(_) => self.overwrite(at, length, content),
            Content::Copy(source, patches) => {
                let cut = |Patch { offsets, byte }: &Patch| Patch {
                    offsets: offsets.start.min(length)..offsets.end.min(length),
                    byte: *byte,
                };
                self.overwrite(at, length, Content::Copy(source, &Vec::from_iter(patches.iter().map(cut))));
            }
        }
    }

    /// Read literally, `!invariant.load` forbids even the store that initialised the memory. So only a write that
    /// changes defined bytes is wrong.
    #[cold]
    fn write_and_compare(&mut self, access: &Access, at: Location, content: Content<'_>, breaches: &mut Vec<Breach>) {
        let tracking = self.objects[at.slot].tracking.as_ref();
        let invariants = tracking.map(|tracking| tracking.invariants.within(&access.addresses())).unwrap_or_default();
        let before: Vec<_> = invariants.iter().map(|(addresses, _)| self.bytes_at(at.slot, addresses)).collect();
        self.overwrite(at, access.length, content);

        let is_changed = |(old, new): (&Byte, Byte)| old.is_defined() && (!new.is_defined() || old.bits != new.bits);
        let broken = invariants
            .iter()
            .zip(&before)
            .find(|((addresses, _), before)| before.iter().zip(self.bytes_at(at.slot, addresses)).any(is_changed));
        if let Some(((_, vow), _)) = broken {
            let problem = if vow.kind == Invariance::ConstantTag { Problem::ConstantTag } else { Problem::Invariant };
            breaches.push(Breach::of(access, at.slot, problem).involving(vow.made));
        }
        self.after_collected_write(at, access.length, breaches);
    }

    fn bytes_at(&self, slot: Slot, addresses: &Range<u64>) -> Vec<Byte> {
        let mut bytes = vec![Byte::UNWRITTEN; (addresses.end - addresses.start) as usize];
        self.storage.read(self.objects.location(slot, addresses.start), &mut bytes);
        bytes
    }

    pub(super) fn add_lasting_invariant(&mut self, slot: Slot, addresses: Range<u64>, vow: Vow) {
        if self.objects[slot].writable {
            self.track(slot, |tracking| tracking.invariants.add_lasting(addresses, vow));
        }
    }

    /// `llvm.invariant.start`. The range is cut at the end of its object.
    pub fn start_invariant(&mut self, pointer: Pointer, length: u64, at: Point) {
        let Some((Location { slot, address, .. }, room)) = self.locate(pointer) else { return };
        if self.objects[slot].writable && self.checks.has(Rule::Invariant) {
            let vow = Vow { kind: Invariance::Declared, made: Trace::at(at) };
            self.track(slot, |tracking| tracking.invariants.start(address..address + length.min(room), vow));
        }
    }

    /// `llvm.invariant.end`.
    pub fn end_invariant(&mut self, pointer: Pointer, length: u64) {
        if let Some((Location { slot, address, .. }, room)) = self.locate(pointer) {
            self.track(slot, |tracking| tracking.invariants.end(address..address + length.min(room)));
        }
    }
}
