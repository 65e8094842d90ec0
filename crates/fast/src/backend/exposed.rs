//! A guess at the key for a pointer that has no provenance.

use llvet_memory::Key;

/// For each hash of an address, the key that the exposed object that was last found there was born with; or zero.
///
/// An object whose capability can be open stays exposed until it is released. So if such a key passes the first check at an
/// address, that is the object which a pointer without provenance reaches there.
#[derive(Clone, Debug)]
pub struct ExposedKeys(Vec<u64>);

impl ExposedKeys {
    /// The index of an address is its quotient by the first, modulo the second. Both are powers of two.
    pub const GRAIN: u64 = 64;
    /// See [`GRAIN`](Self::GRAIN).
    pub const COUNT: u64 = 4096;

    #[inline(always)]
    pub(super) fn at(&self, address: u64) -> Key {
        Key(self.0[(address / Self::GRAIN % Self::COUNT) as usize])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, address: u64, birth: Key) {
        self.0[(address / Self::GRAIN % Self::COUNT) as usize] = birth.0;
    }

    /// Where the keys lie, which never changes.
    #[inline(always)]
    pub(crate) fn table(&self) -> *const u64 {
        self.0.as_ptr()
    }
}

impl Default for ExposedKeys {
    fn default() -> Self {
        Self(vec![0; Self::COUNT as usize])
    }
}
