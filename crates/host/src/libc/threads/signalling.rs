//! Condition variables, semaphores, barriers and `pthread_once`.

use std::rc::Rc;

use llvet_machine::Pointer;

use super::Threads;
use super::mutex::Mutex;
use super::object::{Patience, SyncObject, Timing, attribute};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::cancellation::{wait_cancellably, wait_until_cancelled};
use crate::linux::clock::Clock;
use crate::linux::wait::Waited;

const CONDITION: &str = "condition variable";

// The fields of a barrier.
const PARTIES: u64 = 0;
const ARRIVED: u64 = 1;
const ROUND: u64 = 2;

pub(crate) const FUNCTIONS: Table = &[
    // A condition variable's one field is its clock.
    on_linux("pthread_cond_init", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let clock = attribute(c, 1)?;
        SyncObject::initialise(c, &[clock])
    }),
    on_linux("cnd_init", sig!(fn(Ptr) -> ThreadCode), |c| SyncObject::initialise(c, &[0])),
    on_linux("pthread_cond_wait", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| wait(c, Timing::Forever)).calling_back(),
    on_linux("cnd_wait", sig!(fn(Ptr, Ptr) -> ThreadCode), |c| wait(c, Timing::Forever)).calling_back(),
    on_linux("pthread_cond_timedwait", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| wait(c, Timing::Timed))
        .calling_back(),
    on_linux("cnd_timedwait", sig!(fn(Ptr, Ptr, Ptr) -> ThreadCode), |c| wait(c, Timing::Timed)).calling_back(),
    on_linux("pthread_cond_clockwait", sig!(fn(Ptr, Ptr, Int, Ptr) -> ErrorNumber), |c| wait(c, Timing::OnClock))
        .calling_back(),
    on_linux("pthread_cond_signal", sig!(fn(Ptr) -> ErrorNumber), |c| notify(c, 1)),
    on_linux("cnd_signal", sig!(fn(Ptr) -> ThreadCode), |c| notify(c, 1)),
    on_linux("pthread_cond_broadcast", sig!(fn(Ptr) -> ErrorNumber), |c| notify(c, usize::MAX)),
    on_linux("cnd_broadcast", sig!(fn(Ptr) -> ThreadCode), |c| notify(c, usize::MAX)),
    on_linux("pthread_cond_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        SyncObject::argument(c, 0, CONDITION)?.destroy(c, false)
    }),
    on_linux("cnd_destroy", sig!(fn(Ptr)), |c| SyncObject::argument(c, 0, CONDITION)?.destroy(c, false)),
    // A semaphore's one field is its value.
    on_linux("sem_init", sig!(fn(Ptr, Int, Int) -> Int), |c| {
        let value = u32::try_from(c.int(2)?).map_err(|_| Errno::INVAL)?;
        SyncObject::initialise(c, &[value])
    }),
    on_linux("sem_wait", sig!(fn(Ptr) -> Int), |c| begin_take(c, Timing::Forever)).calling_back(),
    on_linux("sem_trywait", sig!(fn(Ptr) -> Int), |c| begin_take(c, Timing::Try)).calling_back(),
    on_linux("sem_timedwait", sig!(fn(Ptr, Ptr) -> Int), |c| begin_take(c, Timing::Timed)).calling_back(),
    on_linux("sem_clockwait", sig!(fn(Ptr, Int, Ptr) -> Int), |c| begin_take(c, Timing::OnClock)).calling_back(),
    on_linux("sem_post", sig!(fn(Ptr) -> Int), |c| {
        let semaphore = SyncObject::argument(c, 0, "semaphore")?;
        let value = (semaphore.get(c, 0)? as i32).checked_add(1).ok_or(Errno::OVERFLOW)?;
        semaphore.set(c, 0, value as u32)?;
        c.guest.release(semaphore.clock(0));
        semaphore.wake(c, 1);
        c.give(0)
    }),
    on_linux("sem_getvalue", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (value, result) = (SyncObject::argument(c, 0, "semaphore")?.get(c, 0)?, c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }),
    on_linux("sem_destroy", sig!(fn(Ptr) -> Int), |c| SyncObject::argument(c, 0, "semaphore")?.destroy(c, false)),
    on_linux("pthread_barrier_init", sig!(fn(Ptr, Ptr, Int) -> ErrorNumber), |c| match c.int(2)? {
        parties @ 1.. => SyncObject::initialise(c, &[parties as u32, 0, 0]),
        _ => Err(Errno::INVAL.into()),
    }),
    on_linux("pthread_barrier_wait", sig!(fn(Ptr) -> ErrorNumber), arrive),
    on_linux("pthread_barrier_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        SyncObject::argument(c, 0, "barrier")?.destroy(c, false)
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
    c.guest.release(condition.clock(0));
    condition.wake(c, limit);
    c.give(0)
}

fn wait(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (condition, mutex) = (SyncObject::argument(c, 0, CONDITION)?, Mutex::argument(c, 1)?);
    let clock = Clock::numbered(condition.get(c, 0)? as i32).unwrap_or(Clock::REAL);
    let patience = timing.patience(c, 2, clock)?;
    if !mutex.unlock(c)? {
        return Err(Errno::PERM.into());
    }
    wait_until_cancelled(c, condition.pointer.address, condition.reason(""), patience.deadline(), move |c, waited| {
        if waited == Some(Waited::Woken) {
            c.guest.acquire(condition.clock(0));
        }
        mutex.lock(c, Patience::Forever, move |c| match waited {
            Some(Waited::Woken) => c.give(0),
            Some(Waited::TimedOut) => Err(Errno::TIMEDOUT.into()),
            None => super::cancel::act(c),
        })
    })
}

fn begin_take(c: &mut Call<'_>, timing: Timing) -> LibraryResult {
    let (semaphore, patience) = (SyncObject::argument(c, 0, "semaphore")?, timing.patience(c, 1, Clock::REAL)?);
    take(c, semaphore, patience)
}

/// Unlike a lock, a semaphore is a cancellation point.
fn take(c: &mut Call<'_>, semaphore: SyncObject, patience: Patience) -> LibraryResult {
    let Some(value) = semaphore.get(c, 0)?.checked_sub(1) else {
        if let Patience::None = patience {
            return Err(Errno::AGAIN.into());
        }
        let (address, reason) = (semaphore.pointer.address, semaphore.reason(""));
        return wait_cancellably(c, address, reason, patience.deadline(), move |c, waited| match waited {
            Waited::Woken => take(c, semaphore, patience),
            Waited::TimedOut => Err(Errno::TIMEDOUT.into()),
        });
    };
    c.guest.acquire(semaphore.clock(0));
    semaphore.set(c, 0, value)?;
    c.give(0)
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
    barrier.retry(c, Patience::Forever, &format!(", which needs {parties} threads"), move |c| {
        c.guest.acquire(clock);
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
