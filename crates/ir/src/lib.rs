//! LLVM IR in memory: reading, verifying, linking and printing (internal to llvet).
//!
//! A [`Module`] owns everything. Its entities are small typed indices ([`Type`], [`Constant`], [`Global`], and within
//! a [`Function`], [`Block`] and [`Inst`]) that are read by indexing their owner: `module[ty]`, `function[inst]`.

pub mod analysis;
pub mod bitcode;
pub mod dot;
mod error;
pub mod findings;
mod link;
mod model;
mod parse;
mod print;
mod release;
mod stack;
mod upgrade;
pub mod verify;

pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use error::{Error, ErrorKind};
pub use link::{Candidate, Canonical, FrontEnds, extract, link, needed_modules, prune};
pub use model::*;
pub use parse::{MAX_NESTING, MAX_TEXT_BYTES, ParseOptions, Parsed, Refusal, STACK_SIZE, parse, parse_all, parse_with};
pub use print::{FunctionPrinter, print};
pub use release::{Release, print_for, print_for_optimizer, relocates_plain_pointers};
pub use stack::with_deep_stack;
