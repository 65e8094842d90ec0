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
pub fn runs(first: u64, mut mask: u64) -> impl Iterator<Item = Range<u64>> {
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

const NEAR: usize = 3;

/// `N` sets at once. The first few chunks from an anchor on need no lookup.
#[derive(Clone, Debug)]
pub(crate) struct ByteSets<const N: usize> {
    /// The index of the first of `near`.
    anchor: u64,
    near: [[u64; N]; NEAR],
    far: Option<Box<ChunkMap<[u64; N]>>>,
}

impl<const N: usize> ByteSets<N> {
    #[inline(always)]
    pub fn new(anchor: u64) -> Self {
        Self { anchor: anchor / CHUNK, near: [[0; N]; NEAR], far: None }
    }

    /// Empties sets that have no far chunks, and gives them a new anchor.
    #[inline(always)]
    pub fn restart(&mut self, anchor: u64) {
        (self.anchor, self.near) = (anchor / CHUNK, [[0; N]; NEAR]);
    }

    /// Gives back the memory of the chunks that need a lookup.
    #[inline(always)]
    pub fn forget_far(&mut self) {
        if self.far.is_some() {
            self.far = None;
        }
    }

    #[inline(always)]
    fn chunk(&mut self, index: u64) -> &mut [u64; N] {
        match self.near.get_mut(index.wrapping_sub(self.anchor) as usize) {
            Some(sets) => sets,
            None => far_chunk(&mut self.far, index),
        }
    }

    /// Visits each chunk that `addresses` touch: its first address, their mask in it, and its masks in each set.
    #[inline(always)]
    pub fn visit(&mut self, addresses: Range<u64>, mut visit: impl FnMut(u64, u64, &mut [u64; N])) {
        for (index, mask) in chunks(addresses.start, addresses.end - addresses.start) {
            visit(index * CHUNK, mask, self.chunk(index));
        }
    }

    /// The mask of some bytes and the masks of their chunk, if they lie in one that needs no lookup.
    #[inline(always)]
    pub fn near_chunk(&mut self, address: u64, length: u64) -> Option<(u64, &mut [u64; N])> {
        let sets = self.near.get_mut((address / CHUNK).wrapping_sub(self.anchor) as usize)?;
        let offset = address % CHUNK;
        (length.wrapping_sub(1) < CHUNK - offset).then(|| (u64::MAX >> (CHUNK - length) << offset, sets))
    }

    /// The runs of addresses in one of the sets.
    pub fn members(&self, set: usize) -> impl Iterator<Item = Range<u64>> {
        let far = self.far.iter().flat_map(|far| far.iter()).map(|(&index, sets)| (index, sets));
        let chunks = (self.anchor..).zip(&self.near).chain(far);
        chunks.flat_map(move |(index, sets)| runs(index.wrapping_mul(CHUNK), sets[set]))
    }

    #[inline(always)]
    fn add_chunk(&mut self, index: u64, masks: &[u64; N]) {
        for (set, ours) in self.chunk(index).iter_mut().enumerate() {
            *ours |= masks[set];
        }
    }

    /// Adds each set of `other` to its own, and leaves that with only some of its members.
    #[inline(always)]
    pub fn take_from(&mut self, other: &mut Self) {
        for near in 0..NEAR {
            if other.near[near].iter().fold(0, |all, mask| all | mask) != 0 {
                self.add_chunk(other.anchor + near as u64, &other.near[near]);
            }
        }
        if let Some(far) = other.far.take() {
            self.add_far(far);
        }
    }

    /// The smaller map goes into the larger, so that a chunk that is passed down a recursion is seldom moved.
    #[inline(never)]
    fn add_far(&mut self, mut theirs: Box<ChunkMap<[u64; N]>>) {
        if self.far.as_ref().is_none_or(|ours| ours.len() < theirs.len()) {
            for index in self.anchor..self.anchor + NEAR as u64 {
                theirs.remove(&index).inspect(|masks| self.add_chunk(index, masks));
            }
            let Some(ours) = self.far.replace(theirs) else { return };
            theirs = ours;
        }
        theirs.iter().for_each(|(&index, masks)| self.add_chunk(index, masks));
    }
}

#[inline(never)]
fn far_chunk<const N: usize>(far: &mut Option<Box<ChunkMap<[u64; N]>>>, index: u64) -> &mut [u64; N] {
    far.get_or_insert_default().entry(index).or_insert([0; N])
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

    #[test]
    fn a_set_takes_what_is_near_and_far_in_another() {
        let (short, long) = ([1000..1010, 5000..5001], [990..1100, 3000..4000]);
        for (our_ranges, their_ranges) in [(&short, &long), (&long, &short)] {
            let [mut ours, mut theirs] = [(1000, our_ranges), (3000, their_ranges)].map(|(anchor, ranges)| {
                let mut sets = ByteSets::<1>::new(anchor);
                ranges.iter().for_each(|range| sets.visit(range.clone(), |_, mask, [set]| *set |= mask));
                sets
            });
            ours.take_from(&mut theirs);
            let mut members: Vec<u64> = ours.members(0).flatten().collect();
            members.sort_unstable();
            assert_eq!(members, (990..1100).chain(3000..4000).chain([5000]).collect::<Vec<_>>());
        }
    }
}
