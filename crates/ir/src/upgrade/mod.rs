//! Rewrites the forms of other releases as those of LLVM 22, so that nothing else needs to know them.

mod alias_domains;
mod assumptions;
mod calls;
mod debug;
mod expressions;
mod fold;
mod intrinsics;
mod lifetimes;
mod mangling;
mod metadata;
mod old_attributes;
mod rewriter;
mod statepoints;
mod x86;

pub(crate) use calls::{add_element_types, label_arguments};
pub(crate) use expressions::Deferred;
pub(crate) use intrinsics::declare;
pub(crate) use mangling::{suffixes, without_pointees};
pub(crate) use old_attributes::{FunctionAttributes, old_value_attribute, with_interrupt_frame};

use crate::{Error, Module, Type, TypeData};

/// What `x86_mmx` has become.
pub(crate) const X86_MMX: TypeData = TypeData::Vector { element: Type::I64, lanes: 1, scalable: false };

/// The upgrades that wait until a whole module has been read, from text or from bitcode.
///
/// `notes` receives the debug intrinsics that are too broken to keep.
pub(crate) fn finish(module: &mut Module, deferred: Deferred, notes: &mut Vec<Error>) -> Result<(), Error> {
    deferred.expand(module)?;
    intrinsics::upgrade(module, notes)?;
    assumptions::upgrade(module);
    metadata::upgrade(module);
    alias_domains::upgrade(module)
}
