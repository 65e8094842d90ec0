//! What each LLVM operation means, with its poison and UB conditions, and the table of rules.
//!
//! Nothing here has state: whatever an operation needs from the world it asks of a [`Context`].

mod bits;
mod byte;
mod context;
mod rule;
mod value;

pub use bits::Bits;
pub use byte::{Byte, Note};
pub use context::{Choice, Context, Extent, Stop};
pub use rule::{Coverage, Rule};
pub use value::{Origin, Provenance, Scalar, State, Undef, Value};
