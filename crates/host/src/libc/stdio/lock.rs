//! The lock by which a thread keeps a stream to itself.

use llvet_machine::SyncId;

use super::output::write_without_orienting;
use super::{StreamId, stream_argument, stream_state};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::wait::{wait_on, wake_waiters};

pub(crate) const FUNCTIONS: Table = &[
    on_linux("flockfile", sig!(fn(Ptr)), |c| {
        let (stream, address) = (stream_argument(c, 0)?, c.pointer(0)?.address);
        lock(c, stream, address)
    }),
    on_linux("ftrylockfile", sig!(fn(Ptr) -> Int), |c| {
        let (stream, address) = (stream_argument(c, 0)?, c.pointer(0)?.address);
        let is_taken = try_lock(c, stream, address);
        c.give(if is_taken { 0 } else { Errno::BUSY.0 })
    }),
    on_linux("funlockfile", sig!(fn(Ptr)), |c| {
        let (stream, address, thread) = (stream_argument(c, 0)?, c.pointer(0)?.address, c.guest.thread());
        let Some((_, depth)) = stream_state(c, stream).holder.filter(|&(holder, _)| holder == thread) else {
            return Err(c.misuse(format_args!("needs a stream that this thread has locked")).into());
        };
        let state = stream_state(c, stream);
        state.holder = (depth > 1).then_some((thread, depth - 1));
        if depth == 1 && !state.postponed.is_empty() {
            let postponed = std::mem::take(&mut state.postponed);
            write_without_orienting(c, stream, &postponed)?;
        }
        c.guest.release(SyncId(address + 1));
        wake_waiters(c, address, 1);
        c.give(())
    }),
];

fn try_lock(c: &mut Call<'_>, stream: StreamId, address: u64) -> bool {
    let thread = c.guest.thread();
    let state = stream_state(c, stream);
    let (holder, depth) = state.holder.unwrap_or((thread, 0));
    if holder == thread {
        state.holder = Some((thread, depth + 1));
        c.guest.acquire(SyncId(address + 1));
    }
    holder == thread
}

fn lock(c: &mut Call<'_>, stream: StreamId, address: u64) -> LibraryResult {
    if try_lock(c, stream, address) {
        return c.give(());
    }
    wait_on(c, address, format!("the lock of the stream at {address:#x}"), None, move |c, _| lock(c, stream, address))
}
