//! The memory model: objects with provenance, bounds, lifetime and alignment, over swappable byte storage.
//!
//! [`Objects`] says what exists and who may touch it, [`AddressSpace`] where it lies, and a [`Storage`] what its
//! bytes hold. Every access of either engine or the host is judged by `access`, unless its object's capability or
//! `admission` has already said yes.

mod access;
mod admission;
mod allocation;
mod flat;
mod key;
mod leaks;
mod objects;
mod plain;
mod space;
mod transfer;

pub(crate) use access::{Access, Mode, Spoiled, Style};
pub(crate) use admission::Target;
pub(crate) use allocation::{Local, Stack};
pub(crate) use flat::{FlatStorage, Planes};
pub(crate) use key::{Key, Permission, Slot};
use llvet_semantics::{Byte, Extent};
pub(crate) use objects::{Life, ObjectKind, Objects, Watch};
pub(crate) use plain::PlainStorage;
pub(crate) use space::{AddressSpace, Span};

/// A byte of a live object, named both ways that storage may want it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    pub slot: Slot,
    pub offset: u64,
    pub address: u64,
}

impl Location {
    pub fn start(slot: Slot, extent: Extent) -> Self {
        Self { slot, offset: 0, address: extent.base }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { slot: self.slot, offset: self.offset + bytes, address: self.address + bytes }
    }
}

/// The aligned 8-byte words that some addresses touch: the index of each, and the mask of its bytes that are covered.
#[inline(always)]
pub(crate) fn words(std::ops::Range { mut start, end }: std::ops::Range<u64>) -> impl Iterator<Item = (u64, u8)> {
    std::iter::from_fn(move || {
        let count = end.checked_sub(start).filter(|&left| left > 0)?.min(8 - start % 8);
        start += count;
        single_word(start - count, count)
    })
}

/// The same, if they lie in one word.
#[inline(always)]
pub(crate) fn single_word(address: u64, length: u64) -> Option<(u64, u8)> {
    (length <= 8 - address % 8).then(|| (address / 8, (((1u32 << length) - 1) << (address % 8)) as u8))
}

/// What a new object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    Unwritten,
    Zero,
    /// Zero, at addresses that were never used before.
    Untouched,
}

/// Holds the bytes of objects. Every range that it is given has been checked.
pub(crate) trait Storage: Sized {
    /// Storage for the addresses below `size`, if the host has that much address space.
    fn reserve(size: u64) -> Option<Self>;

    /// Starts an object, or starts its contents afresh.
    fn create(&mut self, at: Location, size: u64, contents: Contents);

    fn destroy(&mut self, slot: Slot);

    fn read(&self, at: Location, out: &mut [Byte]);

    fn write(&mut self, at: Location, bytes: &[Byte]);

    fn write_data(&mut self, at: Location, data: &[u8]);

    fn fill(&mut self, at: Location, length: u64, byte: Byte);

    /// The ranges may overlap.
    fn copy(&mut self, to: Location, from: Location, length: u64);

    /// Little-endian plain data of 1, 2, 4 or 8 bytes, or a whole pointer. It may give up on any.
    fn load_word(&mut self, _at: Location, _size: u8) -> Option<(u64, Key)> {
        None
    }

    /// Stores what [`load_word`](Self::load_word) would give. It may give up, having changed nothing.
    fn store_word(&mut self, _at: Location, _size: u8, _bits: u64, _key: Key) -> Option<()> {
        None
    }

    /// The bytes from `at` on, up to `limit` or the first that is not plain data.
    fn plain_data(&mut self, at: Location, limit: u64) -> &[u8];
}
