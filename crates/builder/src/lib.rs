//! The IR builder that the `llvet` crate re-exports (internal to llvet).
//!
//! Everything at this crate's root is part of `llvet`'s public API, and so cannot change. [`internal`] is for the
//! `llvet` package alone: a front end, even one of this workspace, does not use it.

#[macro_use]
mod misuse;
#[macro_use]
mod operator;

mod attribute;
mod builder;
mod call;
mod declaration;
mod diagnostic;
mod flag;
mod metadata;
mod module;
mod number;
mod release;
#[cfg(feature = "reports")]
mod report;
#[cfg_attr(not(feature = "reports"), path = "no_texts.rs")]
mod texts;
mod uses;
mod value;
mod walk;

pub use attribute::{Attribute, Slot};
pub use builder::{Builder, Position};
pub use call::{Assembly, Callee, Clause, Signature};
pub use declaration::{ComdatKind, Convention, Linkage, Property, TlsModel, Variable};
pub use diagnostic::Diagnostic;
pub use flag::Flag;
pub use metadata::{Item, Merge, Metadata, Node};
pub use module::Module;
pub use operator::{Access, BinaryOp, CastOp, FloatPredicate, IntPredicate, RmwOp};
pub use release::Release;
#[cfg(feature = "reports")]
pub use report::{Category, Frame, Place, Severity};
pub use value::{Block, Function, Type, Value};
pub use walk::{ConstantForm, TypeForm, Walk};

/// The ways between the public types and the internal ones.
pub mod internal {
    pub use crate::diagnostic::diagnostic;
    pub use crate::module::{into_ir, ir};
    pub use crate::release::ir_release;
    #[cfg(feature = "reports")]
    pub use crate::report::{Account, first_of, quoted_line, reported};
    #[cfg(feature = "reports")]
    pub use crate::texts::{Validity, from_ir, sources};
}
