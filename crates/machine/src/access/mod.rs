//! What it means to load, store, copy and free.
//!
//! Every access is first put to memory, and `permit` decides what comes of the answer. `load` and `store` move values,
//! `bulk` moves bytes, `heap` makes and frees blocks, and `library` holds a library function to its own declaration.
//! `rare_metadata` adds the checks that few programs ask for.

mod bulk;
mod function_type;
mod heap;
mod library;
mod load;
mod permit;
mod rare_metadata;
mod store;
mod typed;

pub(crate) use typed::Sizes;
pub use typed::TypedAccess;
