//! The encoding of provenance.
//!
//! From the top bit down, a key is: zero, may-write, may-read, a 32-bit generation, a slot. A slot's generations only
//! rise, and every one since an object's birth names that object: calls that make promises about an argument give it a
//! newer one. So, for one slot, keys with more permission or a newer generation compare greater.

use std::num::NonZeroU64;

use llvet_report::Mode;
use llvet_semantics::Provenance;

/// An entry of the object table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u32);

impl Slot {
    /// How many there can be.
    pub const COUNT: usize = 1 << SLOT_BITS;

    /// As an index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a pointer may still do once the calls that restrict it have returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Permission {
    /// No access.
    Nothing,
    /// Only reads.
    Read,
    /// Any access.
    #[default]
    Full,
}

impl Permission {
    /// Whether it allows an access.
    #[inline(always)]
    pub fn allows(self, mode: Mode) -> bool {
        self >= if mode == Mode::Write { Self::Full } else { Self::Read }
    }
}

/// A provenance, taken apart. Zero is no provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub u64);

const SLOT_BITS: u32 = 29;
const MAY_READ: u64 = 1 << 61;
const MAY_WRITE: u64 = 1 << 62;

impl Key {
    /// Puts a key together.
    #[inline(always)]
    pub fn new(slot: Slot, generation: u32, permission: Permission) -> Self {
        let flags = match permission {
            Permission::Nothing => 0,
            Permission::Read => MAY_READ,
            Permission::Full => MAY_READ | MAY_WRITE,
        };
        Self(flags | u64::from(generation) << SLOT_BITS | u64::from(slot.0))
    }

    /// The slot of its object.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(self.0 as u32 & (Slot::COUNT as u32 - 1))
    }

    /// Its generation.
    #[inline(always)]
    pub fn generation(self) -> u32 {
        (self.0 >> SLOT_BITS) as u32
    }

    /// What it may do once the calls that restrict it have returned.
    #[inline(always)]
    pub fn permission(self) -> Permission {
        match (self.0 & MAY_READ != 0, self.0 & MAY_WRITE != 0) {
            (true, true) => Permission::Full,
            (true, false) => Permission::Read,
            (false, _) => Permission::Nothing,
        }
    }

    /// The key with the bit that allows writing set, for comparisons that ask only about reading.
    #[inline(always)]
    pub fn ignoring_writes(self) -> Self {
        Self(self.0 | MAY_WRITE)
    }

    /// What a value carries of it.
    #[inline(always)]
    pub fn provenance(self) -> Option<Provenance> {
        NonZeroU64::new(self.0).map(Provenance)
    }
}

impl From<Provenance> for Key {
    #[inline(always)]
    fn from(provenance: Provenance) -> Self {
        Self(provenance.0.get())
    }
}

impl From<Option<Provenance>> for Key {
    #[inline(always)]
    fn from(provenance: Option<Provenance>) -> Self {
        provenance.map_or(Self(0), Self::from)
    }
}
