//! The fast engine's parts of memory, and its short ways of showing that an access is allowed.
//!
//! An access meets up to three checks. The first is its object's *capability*: two comparisons, made inline. The second
//! is *admission*, which also keeps the records that promises need. The third is memory's full check. The first two can
//! only say "allowed" or "ask the next", so every report comes from the third.

mod admission;
mod alias_log;
mod capabilities;
mod planes;
mod recent;
mod storage;

pub(crate) use admission::{Caller, Request, admit, birth_if_allowed, is_dereferenceable, resolve};
pub(crate) use alias_log::WordLog;
pub(crate) use capabilities::Capabilities;
pub use capabilities::Capability;
pub use planes::POINTER;
pub(crate) use planes::Planes;
pub(crate) use storage::FlatStorage;

/// Flat storage, capabilities, and alias logs by the word.
#[derive(Clone, Debug)]
pub struct Flat;

impl llvet_memory::Backend for Flat {
    type Storage = FlatStorage;
    type Observer = Capabilities;
    type AliasLog = WordLog;
    const MOST_SCOPES_ASKED: usize = 32;
}

/// The table of objects, with their capabilities.
pub(crate) type ObjectTable = llvet_memory::Objects<Capabilities>;
