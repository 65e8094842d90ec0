//! Pointers, and the names of allocators and threads.

use llvet_report::Allocator;
use llvet_semantics::{Bits, Provenance, Scalar, State};

use super::Key;

/// A defined pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// Where it points.
    pub address: u64,
    /// What it may access; `None` reaches any exposed object.
    pub provenance: Option<Provenance>,
}

impl Pointer {
    /// The null pointer.
    pub const NULL: Self = Self::from_address(0);

    /// What `inttoptr` gives.
    pub const fn from_address(address: u64) -> Self {
        Self { address, provenance: None }
    }

    /// The pointer in a scalar that is known to be defined.
    #[inline]
    pub fn of(scalar: &Scalar) -> Self {
        Self { address: scalar.bits.low_u64(), provenance: scalar.provenance() }
    }

    /// Its provenance, taken apart.
    #[inline(always)]
    pub fn key(self) -> Key {
        self.provenance.into()
    }

    /// Whether the address is zero.
    pub fn is_null(self) -> bool {
        self.address == 0
    }

    /// The pointer `bytes` further on, wrapping, into the same object.
    #[inline]
    pub fn offset(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }

    /// As a register holds it.
    #[inline]
    pub fn to_scalar(self, width: u32) -> Scalar {
        Scalar {
            bits: Bits::new(width, self.address.into()),
            state: self.provenance.map_or(State::Defined, State::Pointer),
        }
    }
}

/// A thread of the program. The first is 0, and numbers are not reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreadId(pub u32);

/// Something that threads synchronise on, named by its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncId(pub u64);

/// The allocator that a heap block came from, and that must release it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `malloc` and its kin.
    Malloc,
    /// `operator new`.
    New,
    /// `operator new[]`.
    NewArray,
    /// Rust's default allocator.
    Rust,
    /// `mmap`.
    Mapping,
    /// The host's own objects, such as a `FILE`. They never count as leaks.
    Runtime,
    /// A moving collector's. Pointers to the block expire at statepoints, and it is released once it is unreachable.
    Collected {
        /// Whether its words are fields, which the collector follows and which must be initialised by then.
        scanned: bool,
    },
}

impl Family {
    /// As reports name it.
    pub fn allocator(self) -> Allocator {
        match self {
            Self::Malloc => Allocator::Malloc,
            Self::New => Allocator::New,
            Self::NewArray => Allocator::NewArray,
            Self::Rust => Allocator::Rust,
            Self::Mapping => Allocator::Mapping,
            Self::Runtime => Allocator::Library,
            Self::Collected { .. } => Allocator::Collector,
        }
    }

    /// Whether the program itself asks for such blocks, and releases them.
    pub fn is_manual(self) -> bool {
        !matches!(self, Self::Runtime | Self::Collected { .. })
    }
}
