//! The fast engine's parts of memory, and its short ways of showing that an access is allowed.
//!
//! An access meets up to three checks. The first is its object's *capability*: two comparisons, made inline. The second
//! is *admission*, which also keeps the records that promises need. The third is memory's full check. The first two can
//! only say "allowed" or "ask the next", so every report comes from the third.

mod admission;
mod alias_log;
mod capabilities;
mod exposed;
mod planes;
mod recent;
mod storage;
mod trail;
mod word_log;

pub(crate) use admission::{
    Caller, Request, admit, admit_at_once, admit_by_object, admit_with_race_record, is_dereferenceable, resolve,
};
pub(crate) use alias_log::TrailLog;
pub(crate) use capabilities::Capabilities;
pub use capabilities::Capability;
pub use exposed::ExposedKeys;
pub use planes::POINTER;
pub(crate) use planes::Planes;
pub use recent::RecentAccess;
pub(crate) use storage::FlatStorage;

/// Flat storage, capabilities, and alias logs of trails.
#[derive(Clone, Debug)]
pub struct Flat;

impl llvet_memory::Backend for Flat {
    type Storage = FlatStorage;
    type Observer = Capabilities;
    type AliasLog = TrailLog;
    const SHORTCUTS: llvet_memory::Shortcuts = llvet_memory::Shortcuts { most_asked: 32, has_lines: true };
}

/// The table of objects, with their capabilities.
pub(crate) type ObjectTable = llvet_memory::Objects<Capabilities>;
