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
mod rewriter;
mod statepoints;
mod x86;

pub(crate) use calls::{add_element_types, label_arguments};
pub(crate) use expressions::Deferred;
pub(crate) use intrinsics::declare;
pub(crate) use mangling::{suffixes, without_pointees};

use crate::{Error, Module};

/// Makes every upgrade that needs only the module, and not how it was written: those of intrinsics and of metadata.
///
/// `notes` receives the debug intrinsics that are too broken to keep.
pub(crate) fn intrinsics(module: &mut Module, notes: &mut Vec<Error>) -> Result<(), Error> {
    intrinsics::upgrade(module, notes)?;
    assumptions::upgrade(module);
    metadata::upgrade(module);
    alias_domains::upgrade(module)
}
