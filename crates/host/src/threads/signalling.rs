//! Condition variables, semaphores, barriers and `pthread_once`.

use std::rc::Rc;

use llvet_machine::Pointer;

use super::futex::Waited;
use super::mutex::Mutex;
use super::object::{Object, Patience, attribute, patiently};
use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::table::Table;
use crate::time::Clock;

const CONDITION: &str = "condition variable";

// The fields of a barrier.
const PARTIES: u64 = 0;
const ARRIVED: u64 = 1;
const ROUND: u64 = 2;

pub(crate) const FUNCTIONS: Table = &[
    // A condition variable's one field is its clock.
    ("pthread_cond_init", |c| {
        let clock = attribute(c, 1)?;
        Object::initialise(c, &[clock])
    }),
    ("cnd_init", |c| Object::initialise(c, &[0])),
    ("pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait", wait),
    ("pthread_cond_signal cnd_signal", |c| notify(c, 1)),
    ("pthread_cond_broadcast cnd_broadcast", |c| notify(c, usize::MAX)),
    ("pthread_cond_destroy cnd_destroy", |c| Object::argument(c, 0, CONDITION)?.destroy(c, false)),
    // A semaphore's one field is its value.
    ("sem_init", |c| {
        let value = u32::try_from(c.int(2)?).map_err(|_| Errno::INVAL)?;
        Object::initialise(c, &[value])
    }),
    ("sem_wait sem_trywait sem_timedwait sem_clockwait", |c| {
        let semaphore = Object::argument(c, 0, "semaphore")?;
        patiently(c, 1, Clock::REAL, |c, patience| take(c, semaphore, patience))
    }),
    ("sem_post", |c| {
        let semaphore = Object::argument(c, 0, "semaphore")?;
        let value = (semaphore.get(c, 0)? as i32).checked_add(1).ok_or(Errno::OVERFLOW)?;
        semaphore.set(c, 0, value as u32)?;
        c.guest.release(semaphore.clock(0));
        semaphore.wake(c, 1);
        c.give(0)
    }),
    ("sem_getvalue", |c| {
        let (value, result) = (Object::argument(c, 0, "semaphore")?.get(c, 0)?, c.pointer(1)?);
        c.store_int(result, value as i32)?;
        c.give(0)
    }),
    ("sem_destroy", |c| Object::argument(c, 0, "semaphore")?.destroy(c, false)),
    ("pthread_barrier_init", |c| match c.int(2)? {
        parties @ 1.. => Object::initialise(c, &[parties as u32, 0, 0]),
        _ => c.give_status(Errno::INVAL),
    }),
    ("pthread_barrier_wait", arrive),
    ("pthread_barrier_destroy", |c| Object::argument(c, 0, "barrier")?.destroy(c, false)),
    ("pthread_once call_once", |c| {
        let (flag, function) = (Object::argument(c, 0, "once flag")?, c.pointer(1)?);
        once(c, flag, function)
    }),
];

fn notify(c: &mut Call<'_>, limit: usize) -> Outcome {
    let condition = Object::argument(c, 0, CONDITION)?;
    c.guest.release(condition.clock(0));
    condition.wake(c, limit);
    c.give(0)
}

fn wait(c: &mut Call<'_>) -> Outcome {
    let (condition, mutex) = (Object::argument(c, 0, CONDITION)?, Mutex::argument(c, 1)?);
    let clock = Clock::numbered(condition.get(c, 0)? as i32).unwrap_or(Clock::REAL);
    patiently(c, 2, clock, |c, patience| {
        if !mutex.unlock(c)? {
            return c.give_status(Errno::PERM);
        }
        c.wait_until_cancelled(
            condition.pointer.address,
            condition.reason(""),
            patience.deadline(),
            move |c, waited| {
                if waited == Some(Waited::Woken) {
                    c.guest.acquire(condition.clock(0));
                }
                mutex.lock(c, Patience::Forever, move |c| match waited {
                    Some(Waited::Woken) => c.give(0),
                    Some(Waited::TimedOut) => c.give_status(Errno::TIMEDOUT),
                    None => super::cancel::act(c),
                })
            },
        )
    })
}

fn take(c: &mut Call<'_>, semaphore: Object, patience: Patience) -> Outcome {
    let Some(value) = semaphore.get(c, 0)?.checked_sub(1) else {
        return semaphore.retry(c, patience, "", move |c| take(c, semaphore, patience));
    };
    c.guest.acquire(semaphore.clock(0));
    semaphore.set(c, 0, value)?;
    c.give(0)
}

fn arrive(c: &mut Call<'_>) -> Outcome {
    const SERIAL_THREAD: i32 = -1;
    let barrier = Object::argument(c, 0, "barrier")?;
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

fn once(c: &mut Call<'_>, flag: Object, function: Pointer) -> Outcome {
    const RUNNING: u32 = 1;
    const DONE: u32 = 2;
    let (address, state) = (flag.pointer.address, flag.get(c, 0)?);
    if state == DONE {
        c.guest.acquire(flag.clock(0));
        return c.give(0);
    } else if state == RUNNING
        && c.system.threads.attempts.get(&address).is_some_and(|attempt| attempt.strong_count() > 0)
    {
        return flag.retry(c, Patience::Forever, "", move |c| once(c, flag, function));
    }
    flag.set(c, 0, RUNNING)?;
    // The continuation holds the attempt, and is dropped if an exception leaves through it.
    let attempt = Rc::new(());
    c.system.threads.attempts.insert(address, Rc::downgrade(&attempt));
    c.call_back(function, Vec::new(), move |c, _| {
        drop(attempt);
        c.system.threads.attempts.remove(&address);
        flag.set(c, 0, DONE)?;
        c.guest.release(flag.clock(0));
        flag.wake(c, usize::MAX);
        c.give(0)
    })
}
