//! Floating-point arithmetic on bit patterns. It is in the default environment, unless a [`Unit`] does it.
//!
//! A value is its bits in a `u128`, and the operations are methods of its [`Format`]. Results are the same on every
//! host, and a NaN result is the one that x86-64 gives. The [`Elementary`] functions alone follow the host's library.

/// Evaluates `$body` with `$soft` naming the software implementation of `$format`.
macro_rules! with_soft {
    ($format:expr, $soft:ident => $body:expr) => {{
        use rustc_apfloat::ieee;
        match $format {
            Format::Half => {
                type $soft = ieee::Half;
                $body
            }
            Format::BFloat => {
                type $soft = ieee::BFloat;
                $body
            }
            Format::Single => {
                type $soft = ieee::Single;
                $body
            }
            Format::Double => {
                type $soft = ieee::Double;
                $body
            }
            Format::X87 => {
                type $soft = ieee::X87DoubleExtended;
                $body
            }
            Format::Quad => {
                type $soft = ieee::Quad;
                $body
            }
        }
    }};
}

mod arithmetic;
mod conversion;
mod elementary;
mod environment;
mod format;
mod wide;

pub use arithmetic::{Extremum, NanPolicy};
pub use elementary::Elementary;
pub use environment::{Environment, Exact, Exceptions, Unit, X86_DIRECTIONS};
pub use format::{FloatClass, Format};
pub use rustc_apfloat::Round;
pub use wide::Wide;
