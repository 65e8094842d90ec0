//! Computes what is too long or too rare for the dispatch loop. A kernel sees only registers, so any tier can call it.

mod double_word;
pub(crate) mod float;
mod lanes;
mod x87;

pub(crate) use lanes::{kernel_for, repack};
use llvet_semantics::int::IntResult;

/// The value of an integer operation, unless that is poison or UB.
#[inline(always)]
pub(crate) fn defined<V>(outcome: IntResult<V>) -> Option<V> {
    (!(outcome.poison | outcome.ub)).then_some(outcome.value)
}
