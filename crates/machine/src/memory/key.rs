//! The encoding of provenance.
//!
//! From the top bit down, a key is: zero, may-write, may-read, a 32-bit generation, a slot. A slot's generations only
//! rise, and every one since an object's birth names that object: calls that make promises about an argument give it a
//! newer one. So one signed comparison with the key of birth checks liveness and permission, and it also refuses the
//! fast engine's poison tags, which are negative.

use std::num::NonZeroU64;

use llvet_semantics::Provenance;

use super::Mode;

/// An entry of the object table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

impl Slot {
    pub const COUNT: usize = 1 << SLOT_BITS;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a pointer may still do once the calls that restrict it have returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Permission {
    Nothing,
    Read,
    #[default]
    Full,
}

impl Permission {
    #[inline(always)]
    pub fn allows(self, mode: Mode) -> bool {
        self >= if mode == Mode::Write { Self::Full } else { Self::Read }
    }
}

/// A provenance, taken apart. Zero is no provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub u64);

const SLOT_BITS: u32 = 29;
const MAY_READ: u64 = 1 << 61;
const MAY_WRITE: u64 = 1 << 62;

impl Key {
    #[inline(always)]
    pub fn new(slot: Slot, generation: u32, permission: Permission) -> Self {
        let flags = match permission {
            Permission::Nothing => 0,
            Permission::Read => MAY_READ,
            Permission::Full => MAY_READ | MAY_WRITE,
        };
        Self(flags | u64::from(generation) << SLOT_BITS | u64::from(slot.0))
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(self.0 as u32 & (Slot::COUNT as u32 - 1))
    }

    #[inline(always)]
    pub fn generation(self) -> u32 {
        (self.0 >> SLOT_BITS) as u32
    }

    #[inline(always)]
    pub fn permission(self) -> Permission {
        match (self.0 & MAY_READ != 0, self.0 & MAY_WRITE != 0) {
            (true, true) => Permission::Full,
            (true, false) => Permission::Read,
            (false, _) => Permission::Nothing,
        }
    }

    /// What to compare with an object's floor for reading.
    #[inline(always)]
    pub fn rank_for_reading(self) -> i64 {
        (self.0 | MAY_WRITE) as i64
    }

    /// What to compare with an object's floor for writing.
    #[inline(always)]
    pub fn rank_for_writing(self) -> i64 {
        self.0 as i64
    }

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
