//! The vocabulary of the memory model: pointers, accesses, places in the program, and what can be wrong.

mod access;
mod breach;
mod checks;
mod key;
mod pointer;
mod trace;
mod words;

pub use access::{Access, AliasClass, AliasLogId, Atomic, AtomicKind, Claims, Invariance, ScopedAccess, Style};
pub use breach::{Actor, Breach, Consequence, Promise};
pub use checks::Checks;
pub use key::{Key, Permission, Slot};
pub use pointer::{Family, Pointer, SyncId, ThreadId};
pub use trace::{Callers, Point, Routine, Trace};
pub use words::{single_word, words};
