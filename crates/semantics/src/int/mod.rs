//! Integer operations, each defined once over a [`Domain`] and without branching on values.
//!
//! The fast engine runs them on machine words ([`Word`]), everything else on bit patterns of any width ([`Wide`]).
//! Operands are defined here: poison and undef operands are dealt with a layer above.

mod domain;
mod instructions;
mod intrinsics;
mod wide;
mod word;

pub use domain::Domain;
pub use instructions::{binary, cast, compare, holds};
pub use intrinsics::{IntOp, OverflowOp, intrinsic, with_overflow};
pub use wide::Wide;
pub use word::Word;

/// What an operation gives on defined operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntResult<V = u64, B = bool> {
    /// The result; under `poison`, what x86-64 would give.
    pub value: V,
    /// Whether the result is poison.
    pub poison: B,
    /// Whether the operation is immediate UB.
    pub ub: B,
}

/// The [`IntResult`] of an operation in domain `D`.
pub type OutcomeIn<D> = IntResult<<D as Domain>::Value, <D as Domain>::Bool>;
