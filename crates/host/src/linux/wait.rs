//! Queues of threads that wait on an address. Everything that blocks is built on them.

use std::collections::VecDeque;

use llvet_machine::{Reply, ThreadId};
use rustc_hash::FxHashMap;

use crate::call::{Call, LibraryResult, Part, State};

/// What a thread waits on for a change in any pipe, socket or other descriptor.
pub(crate) const DESCRIPTORS: u64 = 1;
/// What it waits on for a child's end, or for anything else that another process does. A waiter must look again when it
/// wakes, and must not wake others unless it has changed something.
pub(crate) const OTHER_PROCESSES: u64 = 5;
/// The addresses whose waiters are woken in every process. No object has them.
const KERNEL_WIDE: [u64; 2] = [DESCRIPTORS, OTHER_PROCESSES];

#[derive(Clone, Default)]
struct Queues {
    /// The waiting threads, first come first.
    by_address: FxHashMap<u64, VecDeque<ThreadId>>,
    waits: FxHashMap<ThreadId, Wait>,
    /// What ended the latest wait of each thread, if a signal did.
    interruptions: FxHashMap<ThreadId, Interruption>,
}

/// How often each of the kernel-wide addresses has been woken.
#[derive(Default)]
struct News([u64; KERNEL_WIDE.len()]);

impl Part for News {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

/// The [`News`] that a process had heard when it last gave way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Heard([u64; KERNEL_WIDE.len()]);

/// A thread's wait.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    address: u64,
    /// Whether a signal's handler ends it.
    is_interruptible: bool,
    /// Set once a handler has run during it.
    interruption: Option<Interruption>,
}

/// How a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waited {
    Woken,
    TimedOut,
}

/// What the handler that ran during a wait asks of the function that waited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interruption {
    /// It has `SA_RESTART`. Sleeping and polling fail all the same.
    Restart,
    /// The function fails with `EINTR`.
    Fail,
}

impl Queues {
    /// Gives whether the thread was still in the queue.
    fn dequeue(&mut self, address: u64, thread: ThreadId) -> bool {
        let Some(queue) = self.by_address.get_mut(&address) else { return false };
        queue.iter().rposition(|&waiter| waiter == thread).and_then(|index| queue.remove(index)).is_some()
    }
}

/// Waits for [`wake_waiters`] on `address`. `reason` completes "thread 1 waits for ...".
pub(crate) fn wait_on(
    c: &mut Call<'_>,
    address: u64,
    reason: String,
    deadline: Option<u64>,
    rest: impl FnOnce(&mut Call<'_>, Waited) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (thread, queues) = (c.guest.thread(), c.state.get_mut::<Queues>());
    queues.by_address.entry(address).or_default().push_back(thread);
    queues.waits.insert(thread, Wait { address, is_interruptible: false, interruption: None });
    queues.interruptions.remove(&thread);
    let same_reason = reason.clone();
    let then = c.then(move |c, _| {
        let queues = c.state.get_mut::<Queues>();
        let wait = queues.waits.remove(&thread).expect("a thread that waits is listed");
        // A thread that was woken after its deadline, but before it ran, has still used up that wake-up.
        let is_unwoken = queues.dequeue(address, thread);
        match wait.interruption {
            Some(interruption) if wait.is_interruptible => {
                queues.interruptions.insert(thread, interruption);
                rest(c, Waited::Woken)
            }
            Some(_) if is_unwoken && deadline.is_none_or(|deadline| deadline > c.guest.now()) => {
                wait_on(c, address, same_reason, deadline, rest)
            }
            _ => rest(c, if is_unwoken { Waited::TimedOut } else { Waited::Woken }),
        }
    });
    Ok(Reply::Wait { reason, deadline, then })
}

/// Lets a signal's handler end the wait that the running thread has just begun. It then counts as woken, and
/// [`take_interruption`] tells the two apart.
pub(crate) fn allow_interruption(c: &mut Call<'_>) {
    if let Some(wait) = c.state.get_mut::<Queues>().waits.get_mut(&c.guest.thread()) {
        wait.is_interruptible = true;
    }
}

/// Whether a signal's handler ran during the running thread's latest wait. What it waited for may have come too, and then
/// that goes first.
pub(crate) fn take_interruption(c: &mut Call<'_>) -> Option<Interruption> {
    c.state.get_mut::<Queues>().interruptions.remove(&c.guest.thread())
}

/// Sets aside the running thread's wait, if it is in one, while a handler runs.
pub(crate) fn suspend_wait(c: &mut Call<'_>, interruption: Interruption) -> Option<Wait> {
    let (thread, queues) = (c.guest.thread(), c.state.get_mut::<Queues>());
    let mut wait = queues.waits.remove(&thread)?;
    // The handler may jump away, so a wait that can end leaves its queue now.
    if wait.is_interruptible {
        queues.dequeue(wait.address, thread);
    }
    wait.interruption = Some(interruption);
    Some(wait)
}

/// Undoes [`suspend_wait`], once the handler has returned.
pub(crate) fn resume_wait(c: &mut Call<'_>, wait: Wait) {
    c.state.get_mut::<Queues>().waits.insert(c.guest.thread(), wait);
}

/// Wakes at most `limit` threads, and gives their number. This orders nothing by itself.
pub(crate) fn wake_waiters(c: &mut Call<'_>, address: u64, limit: usize) -> usize {
    c.guest.offer_switch();
    if let Some(index) = KERNEL_WIDE.iter().position(|&wide| wide == address) {
        c.state.get_mut::<News>().0[index] += 1;
    }
    wake_own_waiters(c, address, limit)
}

fn wake_own_waiters(c: &mut Call<'_>, address: u64, limit: usize) -> usize {
    let Queues { by_address, waits, .. } = c.state.get_mut::<Queues>();
    let Some(queue) = by_address.get_mut(&address) else { return 0 };
    let count = limit.min(queue.len());
    for thread in queue.drain(..count) {
        // A thread whose wait is suspended may be in another, which its handler began.
        if waits.get(&thread).is_some_and(|wait| wait.address == address) {
            c.guest.wake(thread);
        }
    }
    if queue.is_empty() {
        by_address.remove(&address);
    }
    count
}

pub(crate) fn has_waiters(c: &Call<'_>, address: u64) -> bool {
    c.state.get::<Queues>().by_address.get(&address).is_some_and(|queue| !queue.is_empty())
}

/// All the news so far.
pub(crate) fn latest_news(state: &State) -> Heard {
    Heard(state.get::<News>().0)
}

/// Wakes the threads that other processes have woken since this one had `heard`.
pub(crate) fn catch_up(c: &mut Call<'_>, heard: Heard) {
    let latest = latest_news(c.state);
    for (index, address) in KERNEL_WIDE.into_iter().enumerate() {
        if latest.0[index] != heard.0[index] {
            wake_own_waiters(c, address, usize::MAX);
        }
    }
}

/// Forgets the waits of the threads that a child does not inherit.
pub(crate) fn forget_waits(c: &mut Call<'_>) {
    c.state.set(Queues::default());
}
