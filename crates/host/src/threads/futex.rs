//! Queues of threads that wait on an address, which everything that blocks is built on, and the `futex` call.

use std::collections::VecDeque;

use llvet_machine::{Kind, Reply, ThreadId};
use llvet_semantics::Rule;
use rustc_hash::FxHashMap;

use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::time::Clock;

/// The waiting threads by address, first come first.
#[derive(Default)]
pub(super) struct Queues(FxHashMap<u64, VecDeque<ThreadId>>);

/// How a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waited {
    Woken,
    TimedOut,
}

impl Call<'_> {
    /// Waits for [`wake_waiters`](Self::wake_waiters) on `address`. `reason` completes "thread 1 waits for ...".
    pub(crate) fn wait_on(
        &mut self,
        address: u64,
        reason: String,
        deadline: Option<u64>,
        rest: impl FnOnce(&mut Call<'_>, Waited) -> Outcome + 'static,
    ) -> Outcome {
        let thread = self.guest.thread();
        self.system.threads.queues.0.entry(address).or_default().push_back(thread);
        let then = self.then(move |c, _| {
            // A thread that was woken after its deadline, but before it ran, has still used up that wake-up.
            let queue = c.system.threads.queues.0.get_mut(&address);
            let unwoken = queue.and_then(|queue| queue.remove(queue.iter().position(|&waiter| waiter == thread)?));
            rest(c, if unwoken.is_some() { Waited::TimedOut } else { Waited::Woken })
        });
        Ok(Reply::Wait { reason, deadline, then })
    }

    /// Wakes at most `limit` threads, and gives their number. This orders nothing by itself.
    pub(crate) fn wake_waiters(&mut self, address: u64, limit: usize) -> usize {
        self.guest.offer_switch();
        let Some(queue) = self.system.threads.queues.0.get_mut(&address) else { return 0 };
        let count = limit.min(queue.len());
        queue.drain(..count).for_each(|thread| self.guest.wake(thread));
        if queue.is_empty() {
            self.system.threads.queues.0.remove(&address);
        }
        count
    }

    pub(crate) fn has_waiters(&self, address: u64) -> bool {
        self.system.threads.queues.0.get(&address).is_some_and(|queue| !queue.is_empty())
    }
}

/// `syscall(SYS_futex, word, operation, value, timeout, _, bits)`.
pub(crate) fn futex(c: &mut Call<'_>) -> Outcome {
    const WAIT: i32 = 0;
    const WAKE: i32 = 1;
    const WAIT_BITSET: i32 = 9;
    const WAKE_BITSET: i32 = 10;
    const PRIVATE: i32 = 128;
    const REAL_TIME: i32 = 256;
    let (word, operation, value) = (c.pointer(1)?, c.integer(2)? as i32, c.integer(3)? as u32);
    let command = operation & !(PRIVATE | REAL_TIME);
    if matches!(command, WAIT_BITSET | WAKE_BITSET) && c.integer(6)? as u32 != u32::MAX {
        return Err(c.unsupported(format_args!("of a futex with only some of its bits")).into());
    }
    let deadline = match command {
        WAKE | WAKE_BITSET => {
            let count = c.wake_waiters(word.address, value as usize);
            return c.give(count);
        }
        WAIT | WAIT_BITSET if c.integer(4)? == 0 => None,
        WAIT => Some(c.deadline_after(4)?),
        WAIT_BITSET => Some(c.deadline_at(4, if operation & REAL_TIME == 0 { Clock::MONOTONIC } else { Clock::REAL })?),
        _ => return Err(c.unsupported(format_args!("of futex operation {command}")).into()),
    };
    let held = c.guest.load_atomic(word, Kind::Int(32))?;
    c.guest.require_defined(Rule::LibraryInput, "the word of a futex", &held)?;
    if held.bits.low_u64() != u64::from(value) {
        c.guest.offer_switch();
        return Err(Errno::AGAIN.into());
    }
    c.wait_on(word.address, format!("the futex at {:#x}", word.address), deadline, |c, waited| match waited {
        Waited::Woken => c.give(0),
        Waited::TimedOut => Err(Errno::TIMEDOUT.into()),
    })
}
