//! The fast storage: planes that are indexed by address and committed only where they are touched.
//!
//! One plane holds the data, one a state for each byte, and one a tag for each aligned 8-byte word: the provenance of
//! the pointer there, or the origin of its poison or undef. The rare byte that this cannot express is kept whole in a
//! map. A tag or an entry of the map means something only while a state refers to it, so neither is ever cleared.

use std::ops::Range;

use llvet_memory::{Contents, Key, Location, Slot, Storage};
use llvet_semantics::{Byte, Note, Origin, Scalar};
use memmap2::{MmapMut, MmapOptions};
use rustc_hash::FxHashMap;

use super::planes::{BIT, DATA, IN_MAP, POINTER, POISON, Planes, STORED_FALSE, UNDEF, UNWRITTEN, get, put, uses_tag};

const PAGE: usize = 4096;
/// An odd offset between the planes, which keeps one address of the three out of one cache set.
const SKEW: usize = PAGE + 1344;
/// Addresses above the heap that are reserved from the start if the host has them, since to add any takes a copy.
const ROOM_FOR_MAPPINGS: u64 = 64 << 30;

/// Whether at most a page holds only zeros. Such a page may never have been touched, and should stay uncommitted.
fn is_blank(bytes: &[u8]) -> bool {
    bytes == &[0; PAGE][..bytes.len()]
}

/// The bytes of all objects, by address.
pub struct FlatStorage {
    mapping: MmapMut,
    length: usize,
    irregular: FxHashMap<u64, Byte>,
}

impl FlatStorage {
    fn of_size(size: u64) -> Option<Self> {
        let length = usize::try_from(size).ok()?.checked_next_multiple_of(PAGE)?.checked_add(SKEW)?;
        let mapping = MmapOptions::new().len(length.checked_mul(3)?).no_reserve_swap().map_anon().ok()?;
        Some(Self { mapping, length, irregular: FxHashMap::default() })
    }

    #[inline(always)]
    pub(crate) fn planes(&mut self) -> Planes<'_> {
        let (data, rest) = self.mapping.split_at_mut(self.length);
        let (states, rest) = rest.split_at_mut(self.length);
        Planes { data, states, tags: &mut rest[..self.length] }
    }

    fn get(&self, address: u64) -> Byte {
        let (bits, state) = (self.mapping[address as usize], self.mapping[self.length + address as usize]);
        let tag = || get::<8>(&self.mapping[2 * self.length..], address & !7).expect("inside the planes");
        let origin = || Note::Origin(Origin(tag() as u32));
        let plain = Byte::defined(bits);
        match state {
            DATA => plain,
            UNWRITTEN => Byte::UNWRITTEN,
            BIT => Byte { bits, ..STORED_FALSE },
            POINTER => {
                let provenance = Key(tag()).provenance().expect("a pointer's tag is its key");
                Byte { note: Note::Pointer { provenance, index: address as u8 & 7 }, ..plain }
            }
            UNDEF => Byte { undef: 0xff, note: origin(), ..plain },
            POISON => Byte { poison: 0xff, note: origin(), ..plain },
            _ => self.irregular[&address],
        }
    }

    /// Sets a byte whose state has been cleared.
    fn set(&mut self, address: u64, byte: Byte) {
        let (state, tag) = match byte.note {
            Note::None => (DATA, 0),
            _ if byte == Byte::UNWRITTEN => (UNWRITTEN, 0),
            _ if Byte { bits: byte.bits & !1, ..byte } == STORED_FALSE => (BIT, 0),
            Note::Pointer { provenance, index } if u64::from(index) == address % 8 => (POINTER, provenance.0.get()),
            Note::Origin(origin) if byte.undef == 0xff && !byte.inexact => (UNDEF, origin.0.into()),
            Note::Origin(origin) if byte.poison == 0xff => (POISON, origin.0.into()),
            _ => (IN_MAP, 0),
        };
        let (planes, word) = (self.planes(), address & !7);
        let mut state = state;
        if uses_tag(state) && get::<8>(planes.tags, word) != Some(tag) {
            if planes.states[word as usize..][..8].iter().copied().any(uses_tag) {
                state = IN_MAP;
            } else {
                put::<8>(planes.tags, word, tag);
            }
        }
        (planes.data[address as usize], planes.states[address as usize]) = (byte.bits, state);
        if state == IN_MAP {
            self.irregular.insert(address, byte);
        }
    }

    /// Gives an origin to the bytes that were never written, as a read of them does.
    pub(crate) fn name_unwritten(&mut self, start: u64, length: u64, mut origin: impl FnMut() -> Origin) {
        let (states, mut known) = (&self.mapping[self.length + start as usize..][..length as usize], None);
        if states.iter().all(|&state| state == DATA || state == POINTER) {
            return;
        }
        for address in start..start + length {
            let byte = self.get(address);
            if byte.note == Note::Origin(Origin::UNWRITTEN) {
                self.planes().states[address as usize] = DATA;
                self.set(address, Byte { note: Note::Origin(*known.get_or_insert_with(&mut origin)), ..byte });
            }
        }
    }

    fn clear_states(&mut self, at: Location, length: u64) {
        self.planes().states[at.address as usize..][..length as usize].fill(DATA);
    }
}

impl Storage for FlatStorage {
    fn reserve(size: u64) -> Option<Self> {
        Self::of_size(size.saturating_add(ROOM_FOR_MAPPINGS)).or_else(|| Self::of_size(size.saturating_add(size / 4)))
    }

    fn size(&self) -> u64 {
        (self.length - SKEW) as u64
    }

    fn duplicate(&self, size: u64, used: &[Range<u64>]) -> Option<Self> {
        let mut copy = Self { irregular: self.irregular.clone(), ..Self::of_size(size)? };
        for (plane, run) in (0..3).flat_map(|plane| used.iter().map(move |run| (plane, run))) {
            let run = run.start as usize..(run.end as usize).next_multiple_of(8);
            let to = &mut copy.mapping[plane * copy.length..][run.clone()];
            for (to, from) in to.chunks_mut(PAGE).zip(self.mapping[plane * self.length..][run].chunks(PAGE)) {
                if !is_blank(from) {
                    to.copy_from_slice(from);
                }
            }
        }
        Some(copy)
    }

    #[inline]
    fn create(&mut self, at: Location, size: u64, contents: Contents) {
        match contents {
            Contents::Unwritten => self.planes().forget(at.address, size),
            Contents::Zero => self.planes().fill(at.address, size, 0),
            Contents::Untouched => {}
        }
    }

    #[inline(always)]
    fn destroy(&mut self, _slot: Slot) {}

    fn clear(&mut self, at: Location, length: u64) {
        let Planes { data, states, .. } = self.planes();
        for plane in [data, states] {
            let pages = plane[at.address as usize..][..length as usize].chunks_mut(PAGE);
            pages.filter(|page| !is_blank(page)).for_each(|page| page.fill(0));
        }
    }

    fn read(&self, at: Location, out: &mut [Byte]) {
        (at.address..).zip(out).for_each(|(address, byte)| *byte = self.get(address));
    }

    fn write(&mut self, at: Location, bytes: &[Byte]) {
        self.clear_states(at, bytes.len() as u64);
        (at.address..).zip(bytes).for_each(|(address, &byte)| self.set(address, byte));
    }

    fn write_data(&mut self, at: Location, data: &[u8]) {
        self.clear_states(at, data.len() as u64);
        self.planes().data[at.address as usize..][..data.len()].copy_from_slice(data);
    }

    fn fill(&mut self, at: Location, length: u64, byte: Byte) {
        if byte.note == Note::None {
            return self.planes().fill(at.address, length, byte.bits);
        }
        self.clear_states(at, length);
        (at.address..at.address + length).for_each(|address| self.set(address, byte));
    }

    fn copy(&mut self, to: Location, from: Location, length: u64) {
        const PIECE: u64 = 64;
        if self.planes().copy(to.address, from.address, length).is_some() {
            return;
        }
        // Pieces end at aligned addresses, so that no pointer is cut in two and only the awkward ones are slow.
        let skew = to.address % PIECE;
        let pieces = 0..(skew + length).div_ceil(PIECE);
        let copy_piece = |piece: u64| {
            let start = (piece * PIECE).saturating_sub(skew);
            let length = ((piece + 1) * PIECE - skew).min(length) - start;
            if self.planes().copy(to.address + start, from.address + start, length).is_none() {
                let bytes = &mut [Byte::UNWRITTEN; PIECE as usize][..length as usize];
                self.read(from.plus(start), bytes);
                self.write(to.plus(start), bytes);
            }
        };
        if to.address <= from.address { pieces.for_each(copy_piece) } else { pieces.rev().for_each(copy_piece) }
    }

    #[inline]
    fn write_scalar(&mut self, at: Location, scalar: &Scalar, big_endian: bool) {
        let (size, key, mut planes) = ((scalar.width() / 8) as u8, Key::from(scalar.provenance()), self.planes());
        let stored = match scalar.origin() {
            _ if big_endian || !matches!(scalar.width(), 8 | 16 | 32 | 64) => None,
            None => planes.store_sized(at.address, size, scalar.bits.low_u64(), key),
            Some(_) => planes.store_tainted(at.address, scalar),
        };
        if stored.is_none() {
            self.write_encoded(at, scalar, big_endian);
        }
    }

    fn plain_data(&mut self, at: Location, limit: u64) -> &[u8] {
        let start = at.address as usize;
        let states = &self.mapping[self.length + start..][..limit as usize];
        let words = states.as_chunks::<8>().0.iter().take_while(|word| **word == [DATA; 8]).count();
        let length = 8 * words + states[8 * words..].iter().take_while(|&&state| state == DATA).count();
        &self.mapping[start..start + length]
    }
}

#[cfg(test)]
mod tests {
    use llvet_memory::{Contents, Key, Location, PlainStorage, Slot, Storage};
    use llvet_semantics::{Byte, Note, Origin};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::FlatStorage;

    const SIZE: u64 = 200;

    fn random_bytes(below: &mut impl FnMut(u64) -> u64) -> Vec<Byte> {
        let (bits, origin) = (below(256) as u8, Note::Origin(Origin(1 + below(3) as u32)));
        let provenance = Key(2 + below(3)).provenance().unwrap();
        let byte = match below(9) {
            5 => Byte { bits: bits & 3, ..super::STORED_FALSE },
            0 => Byte::UNWRITTEN,
            1 => Byte { undef: 0xff, note: origin, ..Byte::defined(bits) },
            2 => Byte { poison: 0xff, note: origin, ..Byte::defined(bits) },
            3 => Byte { undef: 0x0f, note: origin, ..Byte::defined(bits) },
            4 => Byte::defined(bits),
            _ => {
                return (0..8)
                    .map(|index| Byte { note: Note::Pointer { provenance, index }, ..Byte::defined(bits) })
                    .collect();
            }
        };
        vec![byte; 1 + below(8) as usize]
    }

    #[test]
    fn flat_storage_holds_what_plain_storage_does() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |bound: u64| random.next_u64() % bound;
        let start = Location { slot: Slot(0), offset: 0, address: 64 };
        let (mut flat, mut plain) = (FlatStorage::reserve(4096).unwrap(), PlainStorage::default());
        flat.create(start, SIZE, Contents::Unwritten);
        plain.create(start, SIZE, Contents::Unwritten);
        for _ in 0..5000 {
            let grain = [1, 8, 8][below(3) as usize];
            let [to, from] = [0; 2].map(|_| start.plus(below(SIZE / 2) / grain * grain));
            if below(3) == 0 {
                let length = below(SIZE / 2);
                flat.copy(to, from, length);
                plain.copy(to, from, length);
            } else {
                let bytes = random_bytes(&mut below);
                flat.write(to, &bytes);
                plain.write(to, &bytes);
            }
            let [mut ours, mut theirs] = [[Byte::UNWRITTEN; SIZE as usize]; 2];
            flat.read(start, &mut ours);
            plain.read(start, &mut theirs);
            assert_eq!(ours, theirs);
            assert_eq!(flat.plain_data(to, 50), plain.plain_data(to, 50));
        }
    }
}
