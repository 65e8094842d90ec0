//! Statepoints: the calls during which a collector may move objects (LLVM's "Garbage Collection Safepoints").
//!
//! Nothing moves in llvet. Instead, whatever a moving collector would not have updated expires, and using it is UB.
//! `lower` rewrites a module that has statepoints into plain calls and [`Hook`]s, so no engine knows of statepoints, and
//! other modules pay nothing. `registers` finds the values that can expire.

mod lower;
mod registers;

pub(crate) use lower::{Lowering, SHARED_PAD};
pub(crate) use registers::FRESH;

/// A call that lowering adds. Its first argument is the number of added instructions to take off the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// Comes before the wrapped call. It takes the statepoint's number, then the live values.
    Enter,
    /// Comes after the wrapped call returns or unwinds. It takes the statepoint's number and any result, and gives a
    /// struct of the relocated values and that result.
    Leave,
    /// Gives the thread's epoch. It may take a value, and whether that is relocated. If a collector would leave such a
    /// value alone, it gives [`FRESH`] instead.
    Stamp,
    /// Takes a stamp, which must be of the thread's epoch.
    Check,
}

impl Hook {
    const ALL: [Self; 4] = [Self::Enter, Self::Leave, Self::Stamp, Self::Check];
}
