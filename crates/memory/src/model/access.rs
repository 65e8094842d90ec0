//! What a program asks of memory.

use std::ops::Range;

use llvet_ir::{AtomicOrdering, Metadata};
use llvet_report::{Action, Mode};

use super::{Point, Pointer};

/// What an atomic operation does to the value at its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicKind {
    /// It only reads.
    Load,
    /// It only writes.
    Store,
    /// It reads and writes as one step. Both of its accesses have this kind.
    Update,
}

/// How an atomic access synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    /// What its operation does.
    pub kind: AtomicKind,
    /// Its ordering.
    pub ordering: AtomicOrdering,
}

/// What makes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// An ordinary `load` or `store`: the only kind that an optimiser speculates.
    Plain,
    /// A memory intrinsic or a library function.
    Bulk,
    /// A volatile operation.
    Volatile,
    /// An atomic operation.
    Atomic(Atomic),
}

impl Style {
    /// Whether it is neither volatile nor atomic.
    #[inline(always)]
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Plain | Self::Bulk)
    }
}

/// A distinct pair of `!alias.scope` and `!noalias` lists in one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AliasClass(pub u32);

/// The log of one active call's accesses under alias scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AliasLogId(pub u32);

impl AliasLogId {
    /// No log has been started.
    pub const NONE: Self = Self(u32::MAX);
}

/// An instruction that has alias scopes, as it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopedAccess {
    /// The log of the call that runs it.
    pub log: AliasLogId,
    /// The instruction.
    pub point: Point,
    /// Its scopes.
    pub class: AliasClass,
}

/// What says that the accessed bytes never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariance {
    /// `!invariant.load` or `llvm.invariant.start`.
    Declared,
    /// The constant flag of a TBAA tag.
    ConstantTag,
}

/// What the metadata of an instruction claims of its access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    /// Its TBAA tag.
    pub tag: Option<Metadata>,
    /// Whether the bytes never change.
    pub invariance: Option<Invariance>,
    /// Its alias scopes.
    pub scoped: Option<ScopedAccess>,
}

impl Claims {
    /// Claims nothing.
    pub const NONE: Self = Self { tag: None, invariance: None, scoped: None };
}

/// A read or write of at least one byte.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The first byte.
    pub pointer: Pointer,
    /// The number of bytes.
    pub length: u64,
    /// The alignment that it claims.
    pub align: u64,
    /// Whether it writes.
    pub mode: Mode,
    /// What makes it.
    pub style: Style,
    /// What its instruction claims of it.
    pub claims: Claims,
}

impl Access {
    /// An access of a memory intrinsic or a library function that claims nothing.
    #[inline]
    pub fn bulk(mode: Mode, pointer: Pointer, length: u64) -> Self {
        Self { pointer, length, align: 1, mode, style: Style::Bulk, claims: Claims::NONE }
    }

    /// Whether it writes.
    #[inline]
    pub fn writes(&self) -> bool {
        self.mode == Mode::Write
    }

    /// The addresses of its bytes.
    #[inline]
    pub fn addresses(&self) -> Range<u64> {
        self.pointer.address..self.pointer.address.saturating_add(self.length)
    }

    /// As reports name it.
    pub fn action(&self) -> Action {
        Action::Access(self.mode, self.length)
    }
}
