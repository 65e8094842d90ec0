//! Waiting for descriptors.
//!
//! Every such wait is on one address, and any change to any channel wakes them all. Each then tries its operation
//! again, so a needless wake-up is harmless, and a process needs to know nothing of the waits of another.

use super::channel::{Channel, Direction};
use super::descriptor::{OpenFile, OpenFlags};
use super::host_stream;
use super::timer::Timers;
use crate::call::{Call, Errno, Failure, LibraryResult};
use crate::linux::cancellation::wait_interruptibly;
use crate::linux::signal::set_mask;
use crate::linux::wait::{DESCRIPTORS, Interruption, wake_waiters};

/// What an operation waits for, and how long.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    /// Completes "thread 1 waits for ... descriptor 3".
    pub(crate) what: &'static str,
    pub(crate) descriptor: Option<i32>,
    /// On the machine's clock.
    pub(crate) deadline: Option<u64>,
    /// Whether it goes on after a handler that has `SA_RESTART`. A wait with a deadline never does.
    pub(crate) restarts: bool,
    /// The signals to block once it is over, if others are blocked during it.
    pub(crate) mask_after: Option<u64>,
}

impl Wait {
    /// A deadline that has always passed.
    pub(crate) const NEVER_WAITS: Option<u64> = Some(0);

    pub(crate) fn new(what: &'static str, descriptor: Option<i32>, deadline: Option<u64>) -> Self {
        Self { what, descriptor, deadline, restarts: true, mask_after: None }
    }

    /// That of a transfer through `file`, which is open as descriptor `number`.
    pub(crate) fn for_transfer(c: &Call<'_>, number: i32, file: &OpenFile, direction: Direction) -> Self {
        let timeout = file.channel().and_then(|channel| channel.timeout(direction));
        let deadline = match file.flags.has(OpenFlags::NON_BLOCKING) {
            true => Self::NEVER_WAITS,
            false => timeout.map(|timeout| c.guest.now().saturating_add(timeout)),
        };
        let what = if direction == Direction::In { "data from" } else { "room in" };
        Self::new(what, Some(number), deadline)
    }
}

/// Why an attempt may be the last, so that it should give what it has done so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    /// It is not the last.
    Early,
    /// A signal's handler has run.
    Interrupted,
    /// Time is up, or the operation never waits.
    Late,
}

/// Runs `attempt` until it gives something other than `EAGAIN`, or its last turn is over.
pub(crate) fn retry(
    c: &mut Call<'_>,
    wait: Wait,
    attempt: impl FnMut(&mut Call<'_>, Turn) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    retry_after(c, wait, None, attempt)
}

fn retry_after(
    c: &mut Call<'_>,
    wait: Wait,
    interruption: Option<Interruption>,
    mut attempt: impl FnMut(&mut Call<'_>, Turn) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let now = c.guest.now();
    let turn = match interruption {
        Some(_) => Turn::Interrupted,
        None if wait.deadline.is_some_and(|deadline| deadline <= now) => Turn::Late,
        None => Turn::Early,
    };
    let restarts = interruption == Some(Interruption::Restart) && wait.restarts && wait.deadline.is_none();
    c.state.get::<Timers>().advance(now);
    let ending = match attempt(c, turn) {
        Err(Failure::Errno(Errno::AGAIN)) if turn == Turn::Interrupted && !restarts => Some(Err(Errno::INTR.into())),
        Err(Failure::Errno(Errno::AGAIN)) if turn != Turn::Late => None,
        outcome => Some(outcome),
    };
    let awaits_host = host_stream::take_awaited(c);
    if let Some(outcome) = ending {
        wait.mask_after.inspect(|&mask| set_mask(c, mask));
        return outcome;
    }
    let reason = match wait.descriptor {
        Some(number) => format!("{} descriptor {number}", wait.what),
        None => format!("{} in `{}`", wait.what, c.name()),
    };
    // Nobody wakes a waiter when a timer expires, or when a stream of the host changes.
    let next_look = awaits_host.then(|| host_stream::rest(c));
    let alarm = wait.deadline.into_iter().chain(c.state.get::<Timers>().next_expiry()).chain(next_look).min();
    wait_interruptibly(c, DESCRIPTORS, reason, alarm, move |c, interruption| {
        retry_after(c, wait, interruption, attempt)
    })
}

/// Has every waiter try again.
pub(crate) fn wake_all(c: &mut Call<'_>) {
    wake_waiters(c, DESCRIPTORS, usize::MAX);
}

/// Follows whatever puts something into a channel: orders its reader after the running thread, and wakes it.
pub(crate) fn announce(c: &mut Call<'_>, channel: &dyn Channel) {
    c.guest.release(channel.outgoing());
    wake_all(c);
}

/// Follows whatever takes something out of a channel: orders the running thread after its writers, and wakes them.
pub(crate) fn acknowledge(c: &mut Call<'_>, channel: &dyn Channel) {
    c.guest.acquire(channel.anchor().incoming());
    wake_all(c);
}
