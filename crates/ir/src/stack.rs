//! A stack that the deepest nesting fits in.

use std::sync::Mutex;
use std::{panic, thread};

use crate::STACK_SIZE;

/// Runs `work` with [`STACK_SIZE`] of stack, whatever the caller's is. If no thread can be had, it runs on the caller's.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let work = Mutex::new(Some(work));
    let run = || work.lock().ok().and_then(|mut work| work.take()).expect("the work runs once")();
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(_) => run(),
    })
}
