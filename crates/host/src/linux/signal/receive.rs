//! Waiting for a signal.

use super::sets::{load_set, mask, set_mask};
use super::state::Signals;
use super::{BEFORE_DELIVERY, KILL, LISTENERS, STOP, bit};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::cancellation::wait_interruptibly;
use crate::linux::clock::deadline_after;
use crate::linux::process::mail::{Cause, Sent};

pub(super) const FUNCTIONS: Table = &[
    on_linux64("pause", sig!(fn() -> Int), |c| suspend(c, mask(c))).calling_back(),
    on_linux64("sigsuspend", sig!(fn(Ptr) -> Int), |c| {
        let (old, new) = (mask(c), load_set(c, 0)?);
        set_mask(c, new);
        suspend(c, old)
    })
    .calling_back(),
    on_linux64("sigwait", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let (set, result) = (load_set(c, 0)?, c.pointer(1)?);
        take_signal(c, Request { set, deadline: None, restarts: true }, move |c, sent| {
            c.store_int(result, sent.signal)?;
            c.give(0)
        })
    })
    .calling_back(),
    on_linux64("sigwaitinfo", sig!(fn(Ptr, Ptr) -> Int), |c| wait_for_information(c, None)).calling_back(),
    on_linux64("sigtimedwait", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let deadline = if c.pointer(2)?.is_null() { None } else { Some(deadline_after(c, 2)?) };
        wait_for_information(c, deadline)
    })
    .calling_back(),
];

/// Waits until a handler has run, and then blocks `mask_after`.
fn suspend(c: &mut Call<'_>, mask_after: u64) -> LibraryResult {
    /// No object has this address, and nobody wakes its waiters.
    const SUSPENDED: u64 = 6;
    wait_interruptibly(c, SUSPENDED, "a signal".into(), None, move |c, interruption| {
        if interruption.is_none() {
            return suspend(c, mask_after);
        }
        set_mask(c, mask_after);
        Err(Errno::INTR.into())
    })
}

#[derive(Clone, Copy)]
struct Request {
    set: u64,
    deadline: Option<u64>,
    /// Whether the wait goes on after the handler of another signal.
    restarts: bool,
}

fn wait_for_information(c: &mut Call<'_>, deadline: Option<u64>) -> LibraryResult {
    let (set, record) = (load_set(c, 0)?, c.pointer(1)?);
    take_signal(c, Request { set, deadline, restarts: false }, move |c, mut sent| {
        if !record.is_null() {
            // The C library hides that `raise` aims at a thread.
            if let Cause::ThreadKill(sender) = sent.cause {
                sent.cause = Cause::Kill(sender);
            }
            sent.describe(c, record)?;
        }
        c.give(sent.signal)
    })
}

fn take_signal(
    c: &mut Call<'_>,
    request: Request,
    rest: impl FnOnce(&mut Call<'_>, Sent) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (thread, set) = (c.guest.thread(), request.set & !(bit(KILL)? | bit(STOP)?));
    if let Some(sent) = c.state.get_mut::<Signals>().take(thread, set) {
        c.guest.acquire(BEFORE_DELIVERY);
        return rest(c, sent);
    }
    c.state.get_mut::<Signals>().threads.entry(thread).or_default().awaited = set;
    wait_interruptibly(c, LISTENERS, "a signal".into(), request.deadline, move |c, interruption| {
        c.state.get_mut::<Signals>().threads.entry(thread).or_default().awaited = 0;
        let is_due = c.state.get::<Signals>().pending_for(thread) & set != 0;
        match interruption {
            _ if is_due => take_signal(c, request, rest),
            Some(_) if !request.restarts => Err(Errno::INTR.into()),
            _ if request.deadline.is_some_and(|deadline| deadline <= c.guest.now()) => Err(Errno::AGAIN.into()),
            _ => take_signal(c, request, rest),
        }
    })
}
