//! What the bytes of objects hold. A storage judges nothing: every range that it is given has been checked.

mod plain;

use std::ops::Range;

use llvet_semantics::{Byte, Extent, Scalar, encode_scalar};
pub use plain::PlainStorage;
use smallvec::SmallVec;

use crate::model::Slot;

/// A byte of a live object, named both ways that a storage may want it.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The object.
    pub slot: Slot,
    /// The byte's offset in it.
    pub offset: u64,
    /// The byte's address.
    pub address: u64,
}

impl Location {
    /// An object's first byte.
    #[inline]
    pub fn start(slot: Slot, extent: Extent) -> Self {
        Self { slot, offset: 0, address: extent.base }
    }

    /// A later byte of the same object.
    #[inline]
    pub fn plus(self, bytes: u64) -> Self {
        Self { slot: self.slot, offset: self.offset + bytes, address: self.address + bytes }
    }
}

/// What a new object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Undef.
    Unwritten,
    /// Zeros.
    Zero,
    /// Zeros, at addresses that were never used before.
    Untouched,
}

/// Holds the bytes of objects.
pub trait Storage: Sized {
    /// Storage for the addresses below `size`, if the host has that much address space.
    fn reserve(size: u64) -> Option<Self>;

    /// It has the addresses below this, which may be more than were asked for.
    fn size(&self) -> u64;

    /// A copy that has the addresses below `size`. All but those that are `used` hold zeros.
    fn duplicate(&self, size: u64, used: &[Range<u64>]) -> Option<Self>;

    /// Starts an object, or starts its contents afresh.
    fn create(&mut self, at: Location, size: u64, contents: Contents);

    /// Lets go of an object's bytes.
    fn destroy(&mut self, slot: Slot);

    /// Makes whole pages of a mapping, or of no object, hold zeros. It touches none that never held anything else.
    fn clear(&mut self, at: Location, length: u64);

    /// Reads bytes with their state.
    fn read(&self, at: Location, out: &mut [Byte]);

    /// Writes bytes with their state.
    fn write(&mut self, at: Location, bytes: &[Byte]);

    /// Writes defined bytes.
    fn write_data(&mut self, at: Location, data: &[u8]);

    /// Writes a scalar in as many bytes as its width needs.
    fn write_scalar(&mut self, at: Location, scalar: &Scalar, big_endian: bool) {
        self.write_encoded(at, scalar, big_endian);
    }

    /// The same, byte by byte.
    fn write_encoded(&mut self, at: Location, scalar: &Scalar, big_endian: bool) {
        let mut bytes = SmallVec::<[Byte; 16]>::from_elem(Byte::UNWRITTEN, scalar.width().div_ceil(8) as usize);
        encode_scalar(scalar, big_endian, &mut bytes);
        self.write(at, &bytes);
    }

    /// Writes `length` copies of a byte.
    fn fill(&mut self, at: Location, length: u64, byte: Byte);

    /// Copies bytes with their state. The ranges may overlap.
    fn copy(&mut self, to: Location, from: Location, length: u64);

    /// The bytes from `at` on, up to `limit` or the first that is not plain data.
    fn plain_data(&mut self, at: Location, limit: u64) -> &[u8];
}
