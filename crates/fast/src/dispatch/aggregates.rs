//! Loads and stores of several registers, or of odd widths. Each gives `None` where the general path must take over.
//!
//! One may give up halfway, since the general path does all of it again.

use llvet_memory::{Key, Mode};

use super::access::Addressing;
use super::{AccessSite, Core};
use crate::bytecode::registers::{Registers, get, put};
use crate::bytecode::{Near, Part, PartKind, Reg, Shape};

impl Core<'_> {
    #[inline(never)]
    pub(super) fn load_lanes(
        &mut self,
        frame: &mut Registers,
        near: &Near,
        [size, count]: [u8; 2],
        whole: bool,
    ) -> Option<()> {
        let request = near.request(frame, u64::from(size) * u64::from(count))?;
        self.open_object(AccessSite::of(near), request, Mode::Read)?;
        let registers = frame[near.value.into()..][..2 * usize::from(count)].as_chunks_mut().0;
        // Vectorisers mostly make four lanes, and a known count unrolls the loop.
        match (size, count) {
            (1, 4) => self.planes.load_data::<1>(request.address, &mut registers[..4]),
            (4, 4) => self.planes.load_data::<4>(request.address, &mut registers[..4]),
            (1, _) => self.planes.load_data::<1>(request.address, registers),
            (2, _) => self.planes.load_data::<2>(request.address, registers),
            (4, _) => self.planes.load_data::<4>(request.address, registers),
            _ => self.load_words(registers, request.address, whole),
        }
    }

    #[inline(always)]
    fn load_words(&mut self, registers: &mut [[u64; 2]], address: u64, whole: bool) -> Option<()> {
        for (index, register) in registers.iter_mut().enumerate() {
            let (bits, key) = self.planes.load::<8>(address + 8 * index as u64)?;
            if key.0 != 0 {
                self.detours.exposure = true;
                self.objects.expose(key);
            }
            *register = [bits, if whole { 0 } else { key.0 }];
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn store_lanes(&mut self, frame: &Registers, near: &Near, [size, count]: [u8; 2]) -> Option<()> {
        let request = near.request(frame, u64::from(size) * u64::from(count))?;
        self.open_object(AccessSite::of(near), request, Mode::Write)?;
        let registers = frame[near.value.into()..][..2 * usize::from(count)].as_chunks().0;
        match (size, count) {
            (1, 4) => self.planes.store_data::<1>(request.address, &registers[..4]),
            (4, 4) => self.planes.store_data::<4>(request.address, &registers[..4]),
            (1, _) => self.planes.store_data::<1>(request.address, registers),
            (2, _) => self.planes.store_data::<2>(request.address, registers),
            (4, _) => self.planes.store_data::<4>(request.address, registers),
            _ => {
                for (index, &[bits, tag]) in registers.iter().enumerate() {
                    self.planes.store::<8>(request.address + 8 * index as u64, bits, Key(tag))?;
                }
                Some(())
            }
        }
    }

    #[inline(never)]
    pub(super) fn load_parts(&mut self, frame: &mut Registers, near: &Near, shape: &Shape) -> Option<()> {
        let request = near.request(frame, shape.length)?;
        self.open_object(AccessSite::of(near), request, Mode::Read)?;
        for (index, &Part { offset, kind }) in shape.parts.iter().enumerate() {
            let (address, to) = (request.address + offset, near.value + 2 * index as Reg);
            let (bits, key) = match kind {
                PartKind::Pointer | PartKind::Word => self.planes.load::<8>(address)?,
                PartKind::Bytes(size) => (self.planes.load_bytes(address, size)?, Key(0)),
                PartKind::Bit => (self.planes.load_bit(address)?, Key(0)),
            };
            if kind == PartKind::Word && key.0 != 0 {
                self.detours.exposure = true;
                self.objects.expose(key);
            }
            put(frame, to, (bits, key.0));
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn store_parts(&mut self, frame: &Registers, near: &Near, shape: &Shape) -> Option<()> {
        let request = near.request(frame, shape.length)?;
        self.open_object(AccessSite::of(near), request, Mode::Write)?;
        for (index, &Part { offset, kind }) in shape.parts.iter().enumerate() {
            let (address, (bits, tag)) = (request.address + offset, get(frame, near.value + 2 * index as Reg));
            match kind {
                PartKind::Pointer | PartKind::Word => self.planes.store::<8>(address, bits, Key(tag))?,
                _ if tag != 0 => return None,
                PartKind::Bytes(size) => self.planes.store_bytes(address, size, bits),
                PartKind::Bit => self.planes.store_bit(address, bits),
            }
        }
        shape.padding.iter().for_each(|gap| self.planes.forget(request.address + gap.start, gap.end - gap.start));
        Some(())
    }
}
