//! How threads are scheduled, as far as a program can ask. It has no privilege, so they all have the usual policy.

use llvet_machine::ThreadId;
use llvet_semantics::Stop;

use super::{thread_argument, thread_state};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_linux64, sig};
use crate::linux::process::{PROCESSORS, thread_of};

const ALL_PROCESSORS: u64 = (1 << PROCESSORS) - 1;
const USUAL_POLICY: i32 = 0;

/// What `pthread_setconcurrency` was told.
#[derive(Clone, Default)]
struct Concurrency(i32);

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("sched_getaffinity", sig!(fn(Int, Size, Ptr) -> Int), |c| give_affinity(c, task_argument)),
    on_linux64("pthread_getaffinity_np", sig!(fn(Long, Size, Ptr) -> ErrorNumber), |c| {
        give_affinity(c, thread_argument)
    }),
    on_linux("sched_setaffinity", sig!(fn(Int, Size, Ptr) -> Int), |c| set_affinity(c, task_argument)),
    on_linux("pthread_setaffinity_np", sig!(fn(Long, Size, Ptr) -> ErrorNumber), |c| set_affinity(c, thread_argument)),
    on_linux64("sched_getcpu", sig!(fn() -> Int), |c| {
        let mask = affinity(c, c.guest.thread());
        c.give(mask.trailing_zeros())
    }),
    on_linux("sched_getscheduler", sig!(fn(Int) -> Int), |c| {
        task_argument(c)?;
        c.give(USUAL_POLICY)
    }),
    on_linux("sched_getparam", sig!(fn(Int, Ptr) -> Int), |c| {
        let (_, parameters) = (task_argument(c)?, c.pointer(1)?);
        c.store_int(parameters, 0)?;
        c.give(0)
    }),
    on_linux("pthread_getschedparam", sig!(fn(Long, Ptr, Ptr) -> ErrorNumber), |c| {
        let (_, policy, parameters) = (thread_argument(c)?, c.pointer(1)?, c.pointer(2)?);
        c.store_int(policy, USUAL_POLICY)?;
        c.store_int(parameters, 0)?;
        c.give(0)
    }),
    on_linux("sched_setscheduler", sig!(fn(Int, Int, Ptr) -> Int), |c| {
        let (_, policy) = (task_argument(c)?, c.int(1)?);
        set_policy(c, policy, 2)
    }),
    on_linux("pthread_setschedparam", sig!(fn(Long, Int, Ptr) -> ErrorNumber), |c| {
        let (_, policy) = (thread_argument(c)?, c.int(1)?);
        set_policy(c, policy, 2)
    }),
    on_linux("sched_setparam", sig!(fn(Int, Ptr) -> Int), |c| {
        task_argument(c)?;
        set_policy(c, USUAL_POLICY, 1)
    }),
    on_linux("pthread_setschedprio", sig!(fn(Long, Int) -> ErrorNumber), |c| {
        let (_, priority) = (thread_argument(c)?, c.int(1)?);
        check_priority(USUAL_POLICY, priority)?;
        c.give(0)
    }),
    on_linux64("sched_rr_get_interval", sig!(fn(Int, Ptr) -> Int), |c| {
        // Each instruction takes a nanosecond.
        let (_, interval) = (task_argument(c)?, c.pointer(1)?);
        c.write_record(interval, 16, &[(8, 8, llvet_machine::LONGEST_QUANTUM)])?;
        c.give(0)
    }),
    on_linux("pthread_setconcurrency", sig!(fn(Int) -> ErrorNumber), |c| {
        let level @ 0.. = c.int(0)? else { return Err(Errno::INVAL.into()) };
        c.state.set(Concurrency(level));
        c.give(0)
    }),
    on_linux("pthread_getconcurrency", sig!(fn() -> Int), |c| c.give(c.state.get::<Concurrency>().0)),
];

/// The thread that argument 0 names, as `gettid` does.
fn task_argument(c: &mut Call<'_>) -> Result<ThreadId, Stop> {
    let number = c.int(0)?;
    if number == 0 {
        return Ok(c.guest.thread());
    }
    thread_of(c, number).ok_or_else(|| c.unsupported(format_args!("of another process")))
}

/// The processors that a thread may run on.
pub(super) fn affinity(c: &mut Call<'_>, thread: ThreadId) -> u64 {
    thread_state(c, thread).processors.unwrap_or(ALL_PROCESSORS)
}

/// The first byte of the set of processors in arguments 1 and 2, which has all that exist.
pub(super) fn mask_argument(c: &mut Call<'_>) -> Result<u64, Stop> {
    let (size, set) = (c.size(1)?, c.pointer(2)?);
    Ok(c.guest.inspect(set, size)?.first().map_or(0, |&byte| byte.into()))
}

/// The processors of a mask that exist. There must be one.
pub(super) fn existing(mask: u64) -> Result<u64, Errno> {
    Some(mask & ALL_PROCESSORS).filter(|&mask| mask != 0).ok_or(Errno::INVAL)
}

type ThreadReader = fn(&mut Call<'_>) -> Result<ThreadId, Stop>;

fn give_affinity(c: &mut Call<'_>, thread: ThreadReader) -> LibraryResult {
    let (thread, size, set) = (thread(c)?, c.size(1)?, c.pointer(2)?);
    if size == 0 || !size.is_multiple_of(8) {
        return Err(Errno::INVAL.into());
    }
    let mask = affinity(c, thread);
    c.write_record(set, size, &[(0, 8, mask as i64)])?;
    c.give(0)
}

fn set_affinity(c: &mut Call<'_>, thread: ThreadReader) -> LibraryResult {
    let (thread, mask) = (thread(c)?, existing(mask_argument(c)?)?);
    thread_state(c, thread).processors = Some(mask);
    c.give(0)
}

fn is_real_time(policy: i32) -> bool {
    matches!(policy, 1 | 2)
}

pub(super) fn check_priority(policy: i32, priority: i32) -> Result<(), Errno> {
    let allowed = if is_real_time(policy) { 1..=99 } else { 0..=0 };
    if allowed.contains(&priority) { Ok(()) } else { Err(Errno::INVAL) }
}

/// Fails unless a thread may have this policy and priority.
pub(super) fn check_policy(c: &mut Call<'_>, policy: i32, priority: i32) -> Result<(), Failure> {
    check_priority(policy, priority)?;
    match policy {
        USUAL_POLICY => Ok(()),
        ..0 => Err(Errno::INVAL.into()),
        _ if is_real_time(policy) => Err(Errno::PERM.into()),
        _ => Err(c.unsupported(format_args!("with the policy {policy}")).into()),
    }
}

/// The priority is where argument `index` points.
fn set_policy(c: &mut Call<'_>, policy: i32, index: usize) -> LibraryResult {
    let parameters = c.pointer(index)?;
    let priority = c.load_int(parameters)?;
    check_policy(c, policy, priority)?;
    c.give(0)
}
