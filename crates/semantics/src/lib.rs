//! What each LLVM operation means, with its poison and UB conditions, and the table of rules.
//!
//! Nothing here has state: whatever an operation needs from the world it asks of a [`Context`].
//!
//! There are three layers. [`int`] and [`float`] compute on defined bits. Above them, `integer`, `floating` and
//! `address` work on a [`Scalar`], which may be poison or have undef bits. On top, [`evaluate`], [`call_intrinsic`] and
//! [`constant`] take IR and whole [`Value`]s, and [`encode`] and [`decode`] move those to and from [`Byte`]s.
//! Beside them, [`decoded`] reads alignments, `getelementptr` steps, intrinsics' names and attributes for every tool.

mod address;
mod atomic;
mod bit_field;
mod bits;
mod byte;
mod cast;
mod choice;
mod constant;
mod context;
pub mod decoded;
mod denormal;
pub mod float;
mod floating;
mod instruction;
pub mod int;
mod integer;
mod intrinsic;
mod members;
mod representation;
mod rule;
mod shape;
mod undef;
mod value;

pub use atomic::atomic_update;
pub use bits::Bits;
pub use byte::{Byte, Note};
pub use choice::freeze;
pub use constant::{Symbols, constant};
pub use context::{Choice, Context, Extent, Stop};
pub use denormal::{DenormalHandling, Denormals};
pub use floating::{apply_fast_math, float_class_matches};
pub use instruction::evaluate;
pub use integer::{explain_poison, is_negative, resize};
pub use intrinsic::{Arithmetic, Hint, Maths, Pure, Rounding, VectorOp, call_intrinsic};
pub use representation::{decode, decode_scalar, encode, encode_scalar};
pub use rule::{Coverage, Rule};
pub use shape::{filled, require_holdable};
pub use value::{Origin, Provenance, Scalar, State, Undef, Value};
