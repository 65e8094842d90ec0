//! Scalars with undef bits, seen as sets of values.
//!
//! Each use of an undef bit picks afresh (LangRef, "Undefined Values"), so the operands of an operation are
//! independent sets, and its result is the set of the results of all their members. If one of those is poison, the
//! result is poison. A mask must cover that set always, and may be called exact only if it is that set.

mod operation;
pub(crate) mod rules;
mod sets;

pub(crate) use operation::{Operation, Search, opaque};
pub(crate) use sets::{Cube, Spread};
