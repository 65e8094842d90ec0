//! Rewrites the forms of older releases as those of LLVM 22, so that nothing else needs to know them.

mod calls;
mod debug;
mod expressions;
mod fold;
mod intrinsics;
mod lifetimes;
mod mangling;
mod statepoints;

pub(crate) use calls::{add_element_types, label_arguments};
pub(crate) use expressions::Deferred;
pub(crate) use intrinsics::{declare, intrinsics};
pub(crate) use mangling::{suffixes, without_pointees};
