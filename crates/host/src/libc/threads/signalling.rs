//! Condition variables, barriers and `pthread_once`.

use std::rc::Rc;

use llvet_machine::Pointer;

use super::Threads;
use super::lock_attributes::CLOCK;
use super::mutex::Mutex;
use super::object::{Patience, SyncObject, Timing, attribute};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::cancellation::wait_until_cancelled;
use crate::linux::clock::Clock;
use crate::linux::wait::Waited;

const CONDITION: &str = "condition variable";

/// The field of a condition variable after its clock. It counts only in shared memory.
const NOTIFICATIONS: u64 = 1;

// The fields of a barrier.
const PARTIES: u64 = 0;
const ARRIVED: u64 = 1;
const ROUND: u64 = 2;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_cond_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let clock = CLOCK.of(attribute(c, 1)?);
        SyncObject::initialise(c, &[clock, 0])
    }),
    on_linux("cnd_init", sig!(fn(Ptr) -> ThreadCode), |c| SyncObject::initialise(c, &[0, 0])),
    on_linux("pthread_cond_wait", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| begin_wait(c, Timing::Forever)).calling_back(),
    on_linux("cnd_wait", sig!(fn(Ptr, Ptr) -> ThreadCode), |c| begin_wait(c, Timing::Forever)).calling_back(),
    on_linux("pthread_cond_timedwait", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| begin_wait(c, Timing::Timed))
        .calling_back(),
    on_linux("cnd_timedwait", sig!(fn(Ptr, Ptr, Ptr) -> ThreadCode), |c| begin_wait(c, Timing::Timed)).calling_back(),
    on_linux("pthread_cond_clockwait", sig!(fn(Ptr, Ptr, Int, Ptr) -> ErrorNumber), |c| begin_wait(c, Timing::OnClock))
        .calling_back(),
    on_linux("pthread_cond_signal", sig!(fn(Ptr) -> ErrorNumber), |c| notify(c, 1)),
    on_linux("cnd_signal", sig!(fn(Ptr) -> ThreadCode), |c| notify(c, 1)),
    on_linux("pthread_cond_broadcast", sig!(fn(Ptr) -> ErrorNumber), |c| notify(c, usize::MAX)),
    on_linux("cnd_broadcast", sig!(fn(Ptr) -> ThreadCode), |c| notify(c, usize::MAX)),
    on_linux("pthread_cond_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        SyncObject::argument(c, 0, CONDITION)?.destroy(c)
    }),
    on_linux("cnd_destroy", sig!(fn(Ptr)), |c| SyncObject::argument(c, 0, CONDITION)?.destroy(c)),
    on_linux("pthread_barrier_init", sig!(fn(Ptr, Ptr, Int) -> ErrorNumber), |c| match c.int(2)? {
        parties @ 1.. => SyncObject::initialise(c, &[parties as u32, 0, 0]),
        _ => Err(Errno::INVAL.into()),
    }),
    on_linux("pthread_barrier_wait", sig!(fn(Ptr) -> ErrorNumber), arrive),
    on_linux("pthread_barrier_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        SyncObject::argument(c, 0, "barrier")?.destroy(c)
    }),
    on_linux("pthread_once", sig!(fn(Ptr, Ptr) -> ErrorNumber), begin_once).calling_back(),
    on_linux("call_once", sig!(fn(Ptr, Ptr)), begin_once).calling_back(),
];

fn begin_once(c: &mut Call<'_>) -> LibraryResult {
    let (flag, function) = (SyncObject::argument(c, 0, "once flag")?, c.pointer(1)?);
    once(c, flag, function)
}

fn notify(c: &mut Call<'_>, limit: usize) -> LibraryResult {
    let condition = SyncObject::argument(c, 0, CONDITION)?;
    if condition.is_shared(c) {
        let count = condition.get(c, NOTIFICATIONS)?;
        condition.set(c, NOTIFICATIONS, count.wrapping_add(1))?;
    }
    c.guest.release(condition.clock(0));
    condition.wake(c, limit);
    c.give(0)
}

fn begin_wait(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (condition, mutex) = (SyncObject::argument(c, 0, CONDITION)?, Mutex::argument(c, 1)?);
    let clock = Clock::numbered(condition.get(c, 0)? as i32).unwrap_or(Clock::Real);
    let patience = timing.patience(c, 2, clock)?;
    let seen = if condition.is_shared(c) { Some(condition.get(c, NOTIFICATIONS)?) } else { None };
    if !mutex.unlock(c)? {
        return Err(Errno::PERM.into());
    }
    wait(c, condition, mutex, patience, seen)
}

/// In shared memory a waiter is woken for other things too, so it waits until the count of notifications is not `seen`.
fn wait(c: &mut Call<'_>, condition: SyncObject, mutex: Mutex, patience: Patience, seen: Option<u32>) -> LibraryResult {
    wait_until_cancelled(c, condition.queue(c), condition.reason(""), patience.deadline(), move |c, waited| {
        if waited == Some(Waited::Woken) {
            if seen.is_some() && seen == Some(condition.get(c, NOTIFICATIONS)?) {
                return wait(c, condition, mutex, patience, seen);
            }
            c.guest.acquire(condition.clock(0));
        }
        mutex.lock(c, Patience::Forever, move |c| match waited {
            Some(Waited::Woken) => c.give(0),
            Some(Waited::TimedOut) => Err(Errno::TIMEDOUT.into()),
            None => super::cancel::act(c),
        })
    })
}

fn arrive(c: &mut Call<'_>) -> LibraryResult {
    const SERIAL_THREAD: i32 = -1;
    let barrier = SyncObject::argument(c, 0, "barrier")?;
    let (parties, arrived, round) =
        (barrier.get(c, PARTIES)?, barrier.get(c, ARRIVED)?.saturating_add(1), barrier.get(c, ROUND)?);
    // Rounds alternate between two clocks, so that a slow thread is not ordered after what a fast one did next.
    let (clock, is_last) = (barrier.clock(u64::from(round & 1)), arrived >= parties);
    barrier.set(c, ARRIVED, if is_last { 0 } else { arrived })?;
    barrier.set(c, ROUND, round.wrapping_add(is_last.into()))?;
    c.guest.release(clock);
    if is_last {
        c.guest.acquire(clock);
        barrier.wake(c, usize::MAX);
        return c.give(SERIAL_THREAD);
    }
    await_round(c, barrier, parties, round)
}

fn await_round(c: &mut Call<'_>, barrier: SyncObject, parties: u32, round: u32) -> LibraryResult {
    barrier.retry(c, Patience::Forever, &format!(", which needs {parties} threads"), move |c| {
        if barrier.is_shared(c) && barrier.get(c, ROUND)? == round {
            return await_round(c, barrier, parties, round);
        }
        c.guest.acquire(barrier.clock(u64::from(round & 1)));
        c.give(0)
    })
}

fn once(c: &mut Call<'_>, flag: SyncObject, function: Pointer) -> LibraryResult {
    const RUNNING: u32 = 1;
    const DONE: u32 = 2;
    let (address, state) = (flag.pointer.address, flag.get(c, 0)?);
    if state == DONE {
        c.guest.acquire(flag.clock(0));
        return c.give(0);
    } else if state == RUNNING
        && c.state.get::<Threads>().attempts.get(&address).is_some_and(|attempt| attempt.strong_count() > 0)
    {
        return flag.retry(c, Patience::Forever, "", move |c| once(c, flag, function));
    }
    flag.set(c, 0, RUNNING)?;
    // The continuation holds the attempt, and is dropped if an exception leaves through it.
    let attempt = Rc::new(());
    c.state.get_mut::<Threads>().attempts.insert(address, Rc::downgrade(&attempt));
    c.call_back(function, Vec::new(), move |c, _| {
        drop(attempt);
        c.state.get_mut::<Threads>().attempts.remove(&address);
        flag.set(c, 0, DONE)?;
        c.guest.release(flag.clock(0));
        flag.wake(c, usize::MAX);
        c.give(0)
    })
}
