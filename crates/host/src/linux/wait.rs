//! Queues of threads that wait on an address. Everything that blocks is built on them.

use std::collections::VecDeque;

use llvet_machine::{Reply, ThreadId};
use rustc_hash::FxHashMap;

use crate::call::{Call, LibraryResult};

/// The waiting threads by address, first come first.
#[derive(Clone, Default)]
struct Queues(FxHashMap<u64, VecDeque<ThreadId>>);

/// How a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waited {
    Woken,
    TimedOut,
}

/// Waits for [`wake_waiters`] on `address`. `reason` completes "thread 1 waits for ...".
pub(crate) fn wait_on(
    c: &mut Call<'_>,
    address: u64,
    reason: String,
    deadline: Option<u64>,
    rest: impl FnOnce(&mut Call<'_>, Waited) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let thread = c.guest.thread();
    c.state.get_mut::<Queues>().0.entry(address).or_default().push_back(thread);
    let then = c.then(move |c, _| {
        // A thread that was woken after its deadline, but before it ran, has still used up that wake-up.
        let queue = c.state.get_mut::<Queues>().0.get_mut(&address);
        let unwoken = queue.and_then(|queue| queue.remove(queue.iter().position(|&waiter| waiter == thread)?));
        rest(c, if unwoken.is_some() { Waited::TimedOut } else { Waited::Woken })
    });
    Ok(Reply::Wait { reason, deadline, then })
}

/// Wakes at most `limit` threads, and gives their number. This orders nothing by itself.
pub(crate) fn wake_waiters(c: &mut Call<'_>, address: u64, limit: usize) -> usize {
    c.guest.offer_switch();
    let Some(queue) = c.state.get_mut::<Queues>().0.get_mut(&address) else { return 0 };
    let count = limit.min(queue.len());
    queue.drain(..count).for_each(|thread| c.guest.wake(thread));
    if queue.is_empty() {
        c.state.get_mut::<Queues>().0.remove(&address);
    }
    count
}

pub(crate) fn has_waiters(c: &Call<'_>, address: u64) -> bool {
    c.state.get::<Queues>().0.get(&address).is_some_and(|queue| !queue.is_empty())
}
