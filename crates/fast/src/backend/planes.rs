//! Moves the common kinds of bytes in and out of the planes of [`FlatStorage`](super::FlatStorage).

use std::ops::Range;

use llvet_memory::{Key, single_word};
use llvet_semantics::{Byte, Origin, Scalar, State, Undef};

pub(super) const DATA: u8 = 0;
/// Undef with no origin. Its witness is zero, whatever the data plane holds.
pub(super) const UNWRITTEN: u8 = 1;
/// The state of the byte at this position of the pointer whose key is the word's tag.
pub const POINTER: u8 = 2;
/// What a store of `i1` leaves: one bit of data, under seven that are unwritten.
pub(super) const BIT: u8 = 3;
pub(super) const UNDEF: u8 = 4;
pub(super) const POISON: u8 = 6;
pub(super) const IN_MAP: u8 = 8;

pub(super) const STORED_FALSE: Byte = Byte { undef: 0xfe, ..Byte::UNWRITTEN };

#[inline(always)]
const fn in_each_byte(state: u8) -> u64 {
    u64::from_ne_bytes([state; 8])
}

pub(super) fn uses_tag(state: u8) -> bool {
    matches!(state, POINTER | UNDEF | POISON)
}

/// The planes, for accesses that have been checked. Each gives up where the bytes are not of the common kinds.
pub(crate) struct Planes<'a> {
    pub data: &'a mut [u8],
    pub states: &'a mut [u8],
    pub tags: &'a mut [u8],
}

#[inline(always)]
pub(super) fn get<const N: usize>(plane: &[u8], address: u64) -> Option<u64> {
    let mut word = [0; 8];
    *word.first_chunk_mut::<N>()? = *plane.get(address as usize..(address as usize).wrapping_add(N))?.first_chunk()?;
    Some(u64::from_le_bytes(word))
}

#[inline(always)]
pub(super) fn put<const N: usize>(plane: &mut [u8], address: u64, value: u64) -> Option<()> {
    let bytes = plane.get_mut(address as usize..(address as usize).wrapping_add(N))?;
    *bytes.first_chunk_mut::<N>()? = *value.to_le_bytes().first_chunk()?;
    Some(())
}

impl Planes<'_> {
    /// Loads `N` little-endian bytes of plain data, or a whole pointer, as its bits and its key.
    #[inline(always)]
    pub fn load<const N: usize>(&self, address: u64) -> Option<(u64, Key)> {
        let (bits, states) = (get::<N>(self.data, address)?, get::<N>(self.states, address)?);
        if states == 0 {
            Some((bits, Key(0)))
        } else if N == 8 && states == in_each_byte(POINTER) && address.is_multiple_of(8) {
            Some((bits, Key(get::<8>(self.tags, address)?)))
        } else {
            None
        }
    }

    /// Stores `N` little-endian bytes of plain data, or an aligned pointer. `key` may be any register tag.
    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: u64, bits: u64, key: Key) -> Option<()> {
        if key.0 == 0 {
            put::<N>(self.states, address, 0)?;
        } else if N == 8 && key.0 as i64 > 0 && address.is_multiple_of(8) {
            put::<8>(self.states, address, in_each_byte(POINTER))?;
            put::<8>(self.tags, address, key.0)?;
        } else {
            return None;
        }
        put::<N>(self.data, address, bits)
    }

    #[inline(always)]
    pub fn load_sized(&self, address: u64, size: u8) -> Option<(u64, Key)> {
        match size {
            1 => self.load::<1>(address),
            2 => self.load::<2>(address),
            4 => self.load::<4>(address),
            _ => self.load::<8>(address),
        }
    }

    #[inline(always)]
    pub fn store_sized(&mut self, address: u64, size: u8, bits: u64, key: Key) -> Option<()> {
        match size {
            1 => self.store::<1>(address, bits, key),
            2 => self.store::<2>(address, bits, key),
            4 => self.store::<4>(address, bits, key),
            _ => self.store::<8>(address, bits, key),
        }
    }

    /// Loads plain data into registers, `N` bytes each.
    #[inline(always)]
    pub fn load_data<const N: usize>(&self, address: u64, registers: &mut [[u64; 2]]) -> Option<()> {
        let range = address as usize..address as usize + N * registers.len();
        let (data, states, mut all) = (self.data.get(range.clone())?, self.states.get(range)?, 0);
        for (index, register) in registers.iter_mut().enumerate() {
            *register = [get::<N>(data, (N * index) as u64)?, 0];
            all |= get::<N>(states, (N * index) as u64)?;
        }
        (all == 0).then_some(())
    }

    /// Stores registers of plain data, `N` bytes each. If any is not, the bytes are left for the caller to write again.
    #[inline(always)]
    pub fn store_data<const N: usize>(&mut self, address: u64, registers: &[[u64; 2]]) -> Option<()> {
        let range = address as usize..address as usize + N * registers.len();
        let (data, states, mut tags) = (self.data.get_mut(range.clone())?, self.states.get_mut(range)?, 0);
        for (index, &[bits, tag]) in registers.iter().enumerate() {
            put::<N>(data, (N * index) as u64, bits)?;
            put::<N>(states, (N * index) as u64, 0)?;
            tags |= tag;
        }
        (tags == 0).then_some(())
    }

    /// Loads up to eight bytes of plain data.
    #[inline(always)]
    pub fn load_bytes(&self, address: u64, size: u8) -> Option<u64> {
        let mask = u64::MAX >> (64 - 8 * size);
        (get::<8>(self.states, address)? & mask == 0).then_some(get::<8>(self.data, address)? & mask)
    }

    #[inline(always)]
    pub fn store_bytes(&mut self, address: u64, size: u8, bits: u64) {
        let kept = !(u64::MAX >> (64 - 8 * size));
        for (plane, new) in [(&mut *self.data, bits), (&mut *self.states, 0)] {
            let word = plane[address as usize..].first_chunk_mut().expect("the planes reach past every object");
            *word = (u64::from_le_bytes(*word) & kept | new).to_le_bytes();
        }
    }

    /// Loads bytes of one word that are data or undef, and not all data. Gives their bits, the mask of the undef ones, and
    /// the origin of the first of those.
    #[inline]
    pub fn load_undef(&self, address: u64, length: u64) -> Option<(u64, u64, Origin)> {
        single_word(address, length)?;
        let (states, mut bits) = (get::<8>(self.states, address)?.to_le_bytes(), get::<8>(self.data, address)?);
        let (mut mask, mut first) = (0, None);
        for (index, &state) in states[..length as usize].iter().enumerate().rev() {
            match state {
                DATA => continue,
                UNWRITTEN => (bits, first) = (bits & !(0xff << (8 * index)), Some(Origin::UNWRITTEN)),
                UNDEF => first = Some(Origin(get::<8>(self.tags, address & !7)? as u32)),
                _ => return None,
            }
            mask |= 0xff << (8 * index);
        }
        Some((bits, mask, first?))
    }

    /// Stores a scalar of one word that is poison, or has whole bytes that are exactly undef, unless others need the word's tag.
    #[inline]
    pub(super) fn store_tainted(&mut self, address: u64, scalar: &Scalar) -> Option<()> {
        let (size, origin) = (scalar.width() as u8 / 8, scalar.origin()?);
        let (state, mask) = match &scalar.state {
            State::Poison(_) => (POISON, u64::MAX >> (64 - scalar.width())),
            State::Undef(Undef { mask, inexact: false, is_poison: false, .. }) => (UNDEF, mask.low_u64()),
            _ => return None,
        };
        let (word, own) = (address & !7, single_word(address, size.into())?.1);
        let mut states = get::<8>(self.states, word)?.to_le_bytes().into_iter().enumerate();
        let is_tag_free = get::<8>(self.tags, word)? == u64::from(origin.0)
            || states.all(|(index, state)| own >> index & 1 == 1 || !uses_tag(state));
        if !is_tag_free || (mask & in_each_byte(1)) * 0xff != mask {
            return None;
        }
        self.store_bytes(address, size, scalar.bits.low_u64());
        put::<8>(self.states, address, get::<8>(self.states, address)? | mask & in_each_byte(state))?;
        put::<8>(self.tags, word, origin.0.into())
    }

    /// Loads an `i1`.
    #[inline(always)]
    pub fn load_bit(&self, address: u64) -> Option<u64> {
        matches!(self.states[address as usize], DATA | BIT).then(|| u64::from(self.data[address as usize] & 1))
    }

    #[inline(always)]
    pub fn store_bit(&mut self, address: u64, bit: u64) {
        (self.data[address as usize], self.states[address as usize]) = (bit as u8, BIT);
    }

    /// What the data plane holds, whatever the states say.
    #[inline(always)]
    pub fn unchecked_data(&self, address: u64, length: u64) -> Option<&[u8]> {
        self.data.get(address as usize..)?.get(..length as usize)
    }

    #[inline(always)]
    pub fn is_data(&self, address: u64, length: u64) -> bool {
        self.states[address as usize..][..length as usize].iter().fold(0, |all, state| all | state) == DATA
    }

    /// Makes bytes unwritten.
    #[inline(always)]
    pub fn forget(&mut self, address: u64, length: u64) {
        let states = &mut self.states[address as usize..(address + length) as usize];
        // Most stack objects are too small to be worth a call to `memset`.
        match states.len() {
            4..8 => {
                *states.first_chunk_mut().expect("long enough") = [UNWRITTEN; 4];
                *states.last_chunk_mut().expect("long enough") = [UNWRITTEN; 4];
            }
            8..=16 => {
                *states.first_chunk_mut().expect("long enough") = [UNWRITTEN; 8];
                *states.last_chunk_mut().expect("long enough") = [UNWRITTEN; 8];
            }
            17..=32 => {
                *states.first_chunk_mut().expect("long enough") = [UNWRITTEN; 16];
                *states.last_chunk_mut().expect("long enough") = [UNWRITTEN; 16];
            }
            _ => states.fill(UNWRITTEN),
        }
    }

    pub fn fill(&mut self, address: u64, length: u64, bits: u8) {
        let range = address as usize..(address + length) as usize;
        self.data[range.clone()].fill(bits);
        self.states[range].fill(DATA);
    }

    /// Whether whole words hold only data and pointers.
    #[inline(always)]
    pub fn are_written(&self, address: u64, length: u64) -> bool {
        let is_written =
            |offset| get::<8>(self.states, address + offset).is_some_and(|it| it & !in_each_byte(POINTER) == 0);
        (address | length).is_multiple_of(8) && (0..length / 8).all(|word| is_written(8 * word))
    }

    /// Copies a range that may overlap its destination. If it gives up, the source is as it was.
    #[inline(always)]
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Option<()> {
        // Most copies are of a few words, too few to be worth three calls of `memmove`.
        if !(to | from | length).is_multiple_of(8) || length > 64 || to.abs_diff(from) < length {
            return self.copy_any(to, from, length);
        }
        for word in 0..length / 8 {
            let (to, from) = (to + 8 * word, from + 8 * word);
            let states = get::<8>(self.states, from)?;
            if states & !in_each_byte(UNWRITTEN) != 0 {
                put::<8>(self.tags, to, get::<8>(self.tags, from).filter(|_| states & in_each_byte(IN_MAP) == 0)?)?;
            }
            put::<8>(self.states, to, states)?;
            put::<8>(self.data, to, get::<8>(self.data, from)?)?;
        }
        Some(())
    }

    /// Whether a range can be [copied](Self::copy) to any place that lies as far into its word.
    pub fn can_copy_alike(&self, from: u64, length: u64) -> bool {
        self.words_with_tags(from as usize, length as usize).is_some()
    }

    /// The whole words of a range that a copy must bring the tags of. `None` if it would need more than those.
    #[inline(always)]
    fn words_with_tags(&self, from: usize, length: usize) -> Option<Range<usize>> {
        let states = self.states[from..from + length].iter().fold(0, |all, state| all | state);
        if states <= UNWRITTEN {
            return Some(from..from);
        }
        // A word that is copied in part cannot bring its tag along.
        let first = from.next_multiple_of(8).min(from + length);
        let last = ((from + length) / 8 * 8).max(first);
        let mut edges = self.states[from..first].iter().chain(&self.states[last..from + length]);
        (states & IN_MAP == 0 && !edges.any(|&state| uses_tag(state))).then_some(first..last)
    }

    #[inline(never)]
    fn copy_any(&mut self, to: u64, from: u64, length: u64) -> Option<()> {
        let (to, from, length) = (to as usize, from as usize, length as usize);
        let words = self.words_with_tags(from, length)?;
        if !words.is_empty() {
            (to % 8 == from % 8).then_some(())?;
            self.tags.copy_within(words.clone(), to + (words.start - from));
        }
        self.states.copy_within(from..from + length, to);
        self.data.copy_within(from..from + length, to);
        Some(())
    }
}
