//! The IR builder that the `llvet` crate re-exports (internal to llvet).
//!
//! Everything at this crate's root is part of `llvet`'s public API, and so cannot change. [`internal`] is for the
//! `llvet` package alone: a front end, even one of this workspace, does not use it.

mod builder;
mod declaration;
mod diagnostic;
mod module;
mod operator;
mod release;
#[cfg(feature = "reports")]
mod report;
#[cfg_attr(not(feature = "reports"), path = "no_texts.rs")]
mod texts;
mod value;

pub use builder::Builder;
pub use declaration::{Callee, Convention, Linkage, Signature, Variable};
pub use diagnostic::Diagnostic;
pub use module::Module;
pub use operator::{Access, BinaryOp, CastOp, Flag, FloatPredicate, IntPredicate, RmwOp};
pub use release::Release;
#[cfg(feature = "reports")]
pub use report::{Category, Frame, Place, Severity};
pub use value::{Block, Function, Type, Value};

/// The ways between the public types and the internal ones.
pub mod internal {
    pub use crate::diagnostic::diagnostic;
    pub use crate::module::{into_ir, ir};
    pub use crate::release::ir_release;
    #[cfg(feature = "reports")]
    pub use crate::report::{Account, reported};
    #[cfg(feature = "reports")]
    pub use crate::texts::{Validity, from_ir, sources};
}
