//! LLVM IR in memory: reading, verifying, linking and printing (internal to llvet).
//!
//! A [`Module`] owns everything. Its entities are small typed indices ([`Type`], [`Constant`], [`Global`], and within
//! a [`Function`], [`Block`] and [`Inst`]) that are read by indexing their owner: `module[ty]`, `function[inst]`.

mod error;
mod model;

pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use error::{Error, ErrorKind};
pub use model::*;
