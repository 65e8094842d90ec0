//! Reads an instruction, an intrinsic's name, an attribute or a piece of metadata once, for every tool.
//!
//! The IR's model keeps what the text says. This module says what that amounts to: the alignment that a missing `align`
//! stands for, the bytes that each index of a `getelementptr` adds, which [`Intrinsic`] a name is, and what attributes,
//! metadata and bundles promise. Nothing here depends on which checks are on, and all of it expects a verified module.

mod alignment;
mod assumption;
mod attributes;
mod contract;
mod environment;
mod function;
mod gep;
mod intrinsic;
mod language;
mod metadata;
mod names;
mod parameter;
mod section;
mod tbaa;
mod triple;

pub use alignment::{MemoryOperation, access_align, alloca_align, guaranteed_variable_align, variable_align};
pub use assumption::Assumption;
pub use attributes::{ContractTable, SetContract};
pub use contract::Contract;
pub use environment::observes_float_environment;
pub use function::{AllocKind, AllocSize, FunctionContract};
pub use gep::{ByteCount, Gep, GepOffset, GepStep, gep_offsets, gep_steps, underlying_global, underlying_object};
pub use intrinsic::{BulkForm, Effect, EnvironmentOp, GcOp, Intrinsic, Masked, VectorAccess};
pub use language::Language;
pub use metadata::{AccessContract, declared_scopes, listed_nodes, parallel_access_groups};
pub use parameter::{ByVal, DeadBytes, ParamContract, PointerContract, Ranges, ValueContract};
pub use section::{holds_address, listed_globals, section_of};
pub use tbaa::TbaaTag;
pub use triple::{ObjectFormat, Platform, Processor, Triple};
