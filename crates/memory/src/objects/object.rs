//! One allocated object.

use std::ops::Range;

use llvet_report::Mode;
use llvet_semantics::Extent;

use super::Protection;
use crate::model::{Family, Key, Permission, Slot, Trace};
use crate::promise::Tracking;

/// What made an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// An `alloca`.
    Stack,
    /// An `alloca` whose address nothing can see. It takes no address space, and is checked like any other.
    Unaddressed,
    /// A `byval` copy.
    ByValue,
    /// The arguments of a variadic call.
    Variadic,
    /// An allocator.
    Heap(Family),
    /// A global variable.
    Global,
    /// A variable of the host, with the index of its name.
    HostVariable(u32),
    /// An external variable that nothing defines.
    Unknown,
    /// All functions and blocks.
    Code,
}

impl ObjectKind {
    /// Whether a moving collector manages it.
    #[inline(always)]
    pub fn is_collected(self) -> bool {
        matches!(self, Self::Heap(Family::Collected { .. }))
    }

    /// Whether it ends with a call.
    #[inline(always)]
    pub fn is_local(self) -> bool {
        matches!(self, Self::Stack | Self::Unaddressed | Self::ByValue | Self::Variadic)
    }

    /// Whether it is the library's own, which no promise of the program covers and which the library locks.
    #[inline(always)]
    pub fn is_library_state(self) -> bool {
        matches!(self, Self::HostVariable(_) | Self::Heap(Family::Runtime))
    }

    /// Whether llvet knows what its bytes are.
    #[inline(always)]
    pub fn has_bytes(self) -> bool {
        !matches!(self, Self::Code | Self::Unknown)
    }
}

/// Whether an object may be accessed (LangRef, "Object Lifetime").
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// It may.
    Live,
    /// It is a stack object outside its lifetime markers.
    Dormant,
    /// It has been freed, or its function has returned.
    Released,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    Hidden,
    /// Exposed, but not yet in the index by address.
    Pending,
    Indexed,
}

/// How many watches there are on an object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watchers {
    pub(crate) of_writes: u32,
    /// Those among them that hear of reads too.
    pub(crate) of_reads: u32,
}

impl Watchers {
    /// Whether any hears of this kind of access.
    #[inline(always)]
    pub fn hear(self, mode: Mode) -> bool {
        (if mode == Mode::Write { self.of_writes } else { self.of_reads }) > 0
    }
}

/// An allocated object, live or lately released.
#[derive(Clone, Debug)]
pub struct Object {
    /// What made it.
    pub kind: ObjectKind,
    /// Whether it may be accessed.
    pub life: Life,
    /// Whether it may be written.
    pub writable: bool,
    /// What it allows without a look at its [pages](super::Pages). Only a mapping or `mprotect` makes that less than all.
    pub open_to: Protection,
    /// Whether some code is told that it is constant, so that `memory(...)` says nothing of reading it.
    pub is_taken_for_constant: bool,
    /// Its addresses.
    pub extent: Extent,
    /// Counts the objects born before it.
    pub serial: u64,
    /// Where it was made.
    pub made: Trace,
    /// Where it was freed or its lifetime ended.
    pub ended: Trace,
    /// Whether its function is in a `tail` call, whose callee may not access it.
    pub is_behind_tail_call: bool,
    /// The active calls with alias scopes that have asked to hear of its accesses.
    pub watchers: Watchers,
    /// The promises that are in force on it.
    pub tracking: Option<Box<Tracking>>,
    pub(super) exposure: Exposure,
    /// The generation that it was born with.
    pub(crate) birth: u32,
    /// The last generation that was handed out.
    pub(crate) newest: u32,
}

impl Object {
    /// What a slot holds before its first object.
    pub(super) fn vacant() -> Self {
        Self {
            kind: ObjectKind::Unknown,
            life: Life::Released,
            writable: false,
            open_to: Protection::ReadWrite,
            is_taken_for_constant: false,
            extent: Extent { base: u64::MAX, size: 0 },
            serial: 0,
            made: Trace::NONE,
            ended: Trace::NONE,
            is_behind_tail_call: false,
            watchers: Watchers::default(),
            tracking: None,
            exposure: Exposure::Hidden,
            birth: 0,
            newest: 0,
        }
    }

    /// Whatever was promised of its contents ends with them.
    #[inline(never)]
    pub(super) fn forget_contents(&mut self) {
        self.tracking.take_if(|tracking| tracking.forget_contents());
    }

    /// Whether `length` bytes at `address` lie inside it.
    #[inline(always)]
    pub fn holds(&self, address: u64, length: u64) -> bool {
        address.wrapping_sub(self.extent.base).checked_add(length).is_some_and(|end| end <= self.extent.size)
    }

    /// Its addresses.
    pub(crate) fn addresses(&self) -> Range<u64> {
        self.extent.base..self.extent.base + self.extent.size
    }

    /// Whether threads could race on it.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.writable && !self.kind.is_library_state()
    }

    /// Whether a promise about all that a call does covers it, if `first_own` is the serial of the first object made
    /// during the call.
    #[inline]
    pub fn predates(&self, first_own: u64) -> bool {
        // A thread's copy of a thread-local variable is made on first use, but stands for one that was always there.
        self.is_shared() && (self.kind == ObjectKind::Global || self.serial < first_own)
    }

    /// Whether `memory(...)` on such a call speaks of this kind of access to it.
    #[inline]
    pub fn is_under_effects(&self, first_own: u64, mode: Mode) -> bool {
        self.predates(first_own) && (mode == Mode::Write || !self.is_taken_for_constant)
    }

    /// The key that it was born with, given its slot.
    #[inline(always)]
    pub fn birth_key(&self, slot: Slot) -> Key {
        Key::new(slot, self.birth, Permission::Full)
    }
}
