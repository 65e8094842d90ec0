//! The memory model (internal to llvet).
//!
//! [`Memory`] owns the objects, their bytes, the promises that are in force on them, and the clocks that find races. It
//! knows nothing of instructions or frames: a call is a depth, and a place in the program is a [`Point`].
//!
//! [`Memory::access`] makes the full check, and answers with a [`Grant`] or a [`Breach`]. A breach is a fact, such as
//! "this reads a freed block". Whether that ends the run is for the caller to decide.
//!
//! With the [`Plain`] backend, this crate takes no shortcut. An engine that wants one brings its own [`Backend`], which
//! is told of every change that could matter to it.

mod model;
mod objects;
mod promise;
mod races;
mod state;
mod storage;

pub use llvet_report::Mode;
pub use model::{
    Access, Actor, Atomic, AtomicKind, Breach, Callers, Checks, Claims, Consequence, Family, Invariance, Key,
    Permission, Point, Pointer, Promise, Routine, ScopedAccess, Slot, Style, SyncId, ThreadId, Trace, single_word,
    words,
};
pub use model::{AliasClass, AliasLogId};
pub use objects::{
    AddressSpace, Life, Local, Mirror, Object, ObjectKind, Objects, Observer, Pages, Protection, Stack, StackRequest,
    Watch, Watchers, intersection,
};
pub use promise::{
    AliasClasses, AliasLog, AliasLogs, ArgumentPromises, BLOCK_SCOPE, ClassScopes, Declarations, Departure, Dependence,
    Effects, Footprints, IterationLog, Lineage, LoggedAccess, Overlap, RivalClass, Route, Scope, ScopedTouch,
    Shortcuts, Touch, Tracking, runs,
};
pub use races::{Clock, Epoch, Races};
pub use state::{
    ActiveScopes, Backend, BlockRequest, Content, FreeGrant, Grant, Heap, Layout, LeakGroup, Leftover, LeftoverCause,
    Memory, Paging, Parts, Patch, Plain, Watched, WatchedBytes,
};
pub use storage::{Contents, Location, PlainStorage, Storage};
