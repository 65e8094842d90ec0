//! Sets of addresses, as bit masks over 64-byte chunks.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

/// The bytes that one mask covers.
pub(super) const CHUNK: u64 = 64;

/// Splits `start..start + length` into chunks: the index of each, and the mask of its bytes that are covered.
#[inline(always)]
pub(super) fn chunks(start: u64, length: u64) -> impl Iterator<Item = (u64, u64)> {
    let (mut at, mut left) = (start, length);
    std::iter::from_fn(move || {
        let count = left.min(CHUNK - at % CHUNK);
        let chunk = (at / CHUNK, u64::MAX.checked_shr((CHUNK - count) as u32)? << (at % CHUNK));
        (at, left) = (at.wrapping_add(count), left - count);
        Some(chunk)
    })
}

/// The runs of set bits in a mask, as addresses from `first`.
pub(crate) fn runs(first: u64, mut mask: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let start = mask.trailing_zeros();
        let length = mask.checked_shr(start)?.trailing_ones();
        mask &= u64::MAX.checked_shl(start + length).unwrap_or(0);
        Some(first.wrapping_add(start.into())..first.wrapping_add((start + length).into()))
    })
}

/// A map by the index of a chunk, in which neighbours lie together. A walk along an array then misses the cache seldom,
/// however many maps it adds to.
pub(super) type ChunkMap<T> = HashMap<u64, T, BuildHasherDefault<ChunkHasher>>;

#[derive(Default)]
pub(super) struct ChunkHasher(u64);

impl Hasher for ChunkHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are `u64`");
    }

    /// A table takes the place from the low bits of a hash, and tells neighbours apart by the top seven.
    #[inline(always)]
    fn write_u64(&mut self, index: u64) {
        const TOGETHER: u64 = 8;
        let (group, member) = (index / TOGETHER, index % TOGETHER);
        self.0 = FxBuildHasher.hash_one(group).wrapping_add(member | member << 57);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

const NEAR: usize = 2;

/// `N` sets at once. Chunks count from an anchor, and the first few past it need no lookup.
#[derive(Clone, Debug)]
pub(crate) struct ByteSets<const N: usize> {
    /// It may change only while the sets are empty.
    pub anchor: u64,
    near: [[u64; N]; NEAR],
    far: ChunkMap<[u64; N]>,
}

impl<const N: usize> ByteSets<N> {
    #[inline(always)]
    pub fn new(anchor: u64) -> Self {
        Self { anchor, near: [[0; N]; NEAR], far: ChunkMap::default() }
    }

    /// Visits each chunk that `addresses` touch: its first address, their mask in it, and its masks in each set.
    #[inline(always)]
    pub fn visit(&mut self, addresses: Range<u64>, mut visit: impl FnMut(u64, u64, &mut [u64; N])) {
        for (index, mask) in chunks(addresses.start.wrapping_sub(self.anchor), addresses.end - addresses.start) {
            let sets = match self.near.get_mut(index as usize) {
                Some(sets) => sets,
                None => self.far.entry(index).or_insert([0; N]),
            };
            visit(self.anchor.wrapping_add(index * CHUNK), mask, sets);
        }
    }

    /// The mask of some bytes and the masks of their chunk, if they lie in one that needs no lookup.
    #[inline(always)]
    pub fn near_chunk(&mut self, address: u64, length: u64) -> Option<(u64, &mut [u64; N])> {
        let offset = address.wrapping_sub(self.anchor);
        let sets =
            self.near.get_mut((offset / CHUNK) as usize).filter(|_| length.wrapping_sub(1) < CHUNK - offset % CHUNK)?;
        Some((u64::MAX >> (CHUNK - length) << (offset % CHUNK), sets))
    }

    /// The runs of addresses in one of the sets.
    pub fn members(&self, set: usize) -> impl Iterator<Item = Range<u64>> {
        let chunks = (0..).zip(&self.near).chain(self.far.iter().map(|(&index, sets)| (index, sets)));
        chunks.flat_map(move |(index, sets)| runs(self.anchor.wrapping_add(index * CHUNK), sets[set]))
    }
}

#[cfg(test)]
mod tests {
    use super::ByteSets;

    #[test]
    fn ranges_on_both_sides_of_the_anchor_come_back_whole() {
        let mut sets = ByteSets::<1>::new(1000);
        for range in [990..1003, 1060..1300] {
            sets.visit(range, |_, mask, [set]| *set |= mask);
        }
        let mut members: Vec<u64> = sets.members(0).flatten().collect();
        members.sort_unstable();
        assert_eq!(members, (990..1003).chain(1060..1300).collect::<Vec<_>>());
    }
}
