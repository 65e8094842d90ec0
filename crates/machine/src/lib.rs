//! Runs LLVM IR: the memory model, the reference stepper, the fast engine, and how a run ends.

mod host;

pub use host::{
    Continuation, Family, Guest, Host, HostCall, HostFunction, Kind, Pointer, Reply, SyncId, ThreadId, Wakeup,
};
