//! The life of threads, for POSIX and C11. The machine schedules them and keeps their clocks.

pub(crate) mod attributes;
pub(crate) mod cancel;
pub(crate) mod local;
mod lock_attributes;
pub(crate) mod mutex;
mod object;
mod scheduling;
mod semaphore;
pub(crate) mod signalling;

use std::rc::Weak;

use llvet_machine::{Kind, Pointer, Reply, SyncId, ThreadId};
use llvet_semantics::{Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use self::attributes::Attributes;
use self::local::{Keys, Locals};
use self::mutex::Mutex;
use self::object::{Patience, Timing};
use super::process;
use crate::call::{Call, Errno, LibraryResult, Table, Variables, on_linux, sig};
use crate::linux::cancellation::wait_until_cancelled;
use crate::linux::clock::Clock;
use crate::linux::process::ThreadNames;
use crate::linux::signal;
use crate::linux::wait::{Waited, wake_waiters};
use crate::unwind::jump;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    attributes::FUNCTIONS,
    cancel::FUNCTIONS,
    local::FUNCTIONS,
    lock_attributes::FUNCTIONS,
    FUNCTIONS,
    mutex::FUNCTIONS,
    scheduling::FUNCTIONS,
    semaphore::FUNCTIONS,
    signalling::FUNCTIONS,
];

/// Orders the end of every thread before the exit handlers. No object has this address, and no thread this handle.
const ENDED: SyncId = SyncId(u64::MAX);

/// The threads, and what they wait on.
#[derive(Clone, Default)]
pub(crate) struct Threads {
    /// A thread is forgotten once it has ended and has been joined or detached.
    all: FxHashMap<ThreadId, Thread>,
    /// The number of the newest.
    newest: u32,
    /// How many run besides one.
    others: u64,

    keys: Keys,
    /// The `pthread_once` functions that have started, by their flag. One that threw is no longer alive.
    attempts: FxHashMap<u64, Weak<()>>,
}

#[derive(Clone, Default)]
struct Thread {
    /// What it returned or gave to `pthread_exit`.
    result: Option<Scalar>,
    has_ended: bool,
    /// Whether it has been joined or detached.
    is_claimed: bool,
    attributes: Attributes,
    /// The mask of the processors that it may run on, if that has been set.
    processors: Option<u64>,
    /// The robust mutexes that it holds.
    robust: Vec<Mutex>,
    /// The buffers of `pthread_cleanup_push`, innermost last.
    cleanups: Vec<Pointer>,
    locals: Locals,
}

impl Threads {
    /// In the child of a `fork`, only the running thread is left.
    pub(crate) fn forget_others(&mut self) {
        self.others = 0;
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        let unjoined = |thread: &Thread| thread.result.as_ref().filter(|_| !thread.is_claimed).map(Pointer::of);
        self.all.values().flat_map(move |thread| thread.locals.roots().chain(unjoined(thread)))
    }
}

pub(crate) const VARIABLES: Variables = &[("__libc_single_threaded", single_threaded)];

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_create", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        let (handle, attributes, function, argument) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
        let (attributes, processors) = Attributes::load(c, attributes)?;
        let thread = create(c, handle, function, argument, attributes)?;
        thread.processors = processors.or(thread.processors);
        c.give(0)
    })
    .calling_back(),
    on_linux("thrd_create", sig!(fn(Ptr, Ptr, Ptr) -> ThreadCode), |c| {
        let (handle, function, argument) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
        create(c, handle, function, argument, Attributes::default())?;
        c.give(0)
    })
    .calling_back(),
    on_linux("pthread_join", sig!(fn(Long, Ptr) -> ErrorNumber), |c| begin_join(c, Timing::Forever, Kind::Pointer))
        .calling_back(),
    on_linux("pthread_tryjoin_np", sig!(fn(Long, Ptr) -> ErrorNumber), |c| begin_join(c, Timing::Try, Kind::Pointer))
        .calling_back(),
    on_linux("pthread_timedjoin_np", sig!(fn(Long, Ptr, Ptr) -> ErrorNumber), |c| {
        begin_join(c, Timing::Timed, Kind::Pointer)
    })
    .calling_back(),
    on_linux("pthread_clockjoin_np", sig!(fn(Long, Ptr, Int, Ptr) -> ErrorNumber), |c| {
        begin_join(c, Timing::OnClock, Kind::Pointer)
    })
    .calling_back(),
    on_linux("thrd_join", sig!(fn(Long, Ptr) -> ThreadCode), |c| begin_join(c, Timing::Forever, Kind::Int(32)))
        .calling_back(),
    on_linux("pthread_detach", sig!(fn(Long) -> ErrorNumber), detach),
    on_linux("thrd_detach", sig!(fn(Long) -> ThreadCode), detach),
    on_linux("pthread_exit", sig!(fn(Ptr)), |c| exit(c, Kind::Pointer)).calling_back(),
    on_linux("thrd_exit", sig!(fn(Int)), |c| exit(c, Kind::Int(32))).calling_back(),
    // In C, `pthread_cleanup_push` is a `setjmp` that `pthread_exit` jumps back to.
    on_linux("__pthread_register_cancel", sig!(fn(Ptr)), |c| {
        let buffer = c.pointer(0)?;
        this_thread(c).cleanups.push(buffer);
        c.give(())
    }),
    on_linux("__pthread_unregister_cancel", sig!(fn(Ptr)), |c| {
        this_thread(c).cleanups.pop();
        c.give(())
    }),
    on_linux("__pthread_unwind_next", sig!(fn(Ptr)), leave).calling_back(),
    on_linux("pthread_self thrd_current", sig!(fn() -> Long), |c| c.give(handle_of(c.guest.thread()))),
    on_linux("pthread_equal thrd_equal", sig!(fn(Long, Long) -> Int), |c| {
        let is_equal = c.size(0)? == c.size(1)?;
        c.give(is_equal)
    }),
    on_linux("pthread_kill", sig!(fn(Long, Int) -> ErrorNumber), |c| {
        let (thread, number) = (thread_argument(c)?, c.int(1)?);
        signal::send_to_thread(c, thread, number)
    })
    .calling_back(),
    on_linux("pthread_setname_np", sig!(fn(Long, Ptr) -> ErrorNumber), |c| {
        let (thread, name) = (thread_argument(c)?, c.string(1)?);
        if name.len() > ThreadNames::LONGEST {
            return Err(Errno::RANGE.into());
        }
        c.state.get_mut::<ThreadNames>().set(thread, name);
        c.give(0)
    }),
    on_linux("pthread_getname_np", sig!(fn(Long, Ptr, Size) -> ErrorNumber), |c| {
        let (thread, buffer, size) = (thread_argument(c)?, c.pointer(1)?, c.size(2)?);
        if size <= ThreadNames::LONGEST as u64 {
            return Err(Errno::RANGE.into());
        }
        let name = c.state.get::<ThreadNames>().of(thread).to_vec();
        c.write_text(buffer, &name)?;
        c.give(0)
    }),
];

fn detach(c: &mut Call<'_>) -> LibraryResult {
    let thread = thread_argument(c)?;
    claim(c, thread)?;
    let state = thread_state(c, thread);
    state.attributes.is_detached = true;
    if state.has_ended {
        forget(c, thread);
    }
    c.give(0)
}

fn forget(c: &mut Call<'_>, thread: ThreadId) {
    // The first thread has no entry until it needs one, so a missing one could not mean that it is gone.
    if thread.0 != 0 {
        c.state.get_mut::<Threads>().all.remove(&thread);
        c.guest.forget_releases(SyncId(handle_of(thread)));
    }
}

fn thread_state<'a>(c: &'a mut Call<'_>, thread: ThreadId) -> &'a mut Thread {
    let is_forgotten = thread.0 != 0;
    let missing = || Thread { has_ended: is_forgotten, is_claimed: is_forgotten, ..Thread::default() };
    c.state.get_mut::<Threads>().all.entry(thread).or_insert_with(missing)
}

fn this_thread<'a>(c: &'a mut Call<'_>) -> &'a mut Thread {
    thread_state(c, c.guest.thread())
}

fn single_threaded(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("__libc_single_threaded", 1, |c, flag| c.guest.write(flag, &[1]))
}

/// A thread's `pthread_t`. It is also what joiners wait on, for no object has an address this high.
fn handle_of(thread: ThreadId) -> u64 {
    !u64::from(thread.0) << 4
}

pub(crate) fn thread_argument(c: &mut Call<'_>) -> Result<ThreadId, Stop> {
    let (handle, mask) = (c.size(0)?, u64::MAX >> (64 - c.guest.pointer_width()));
    let thread = ThreadId(((!handle & mask) >> 4) as u32);
    if thread.0 > c.state.get::<Threads>().newest || handle_of(thread) & mask != handle {
        return Err(c.misuse(format_args!("needs a thread, but gets {handle:#x}")));
    }
    Ok(thread)
}

fn claim(c: &mut Call<'_>, thread: ThreadId) -> Result<(), Stop> {
    if std::mem::replace(&mut thread_state(c, thread).is_claimed, true) {
        return Err(c.misuse(format_args!("gets thread {}, which has already been joined or detached", thread.0)));
    }
    Ok(())
}

fn create<'a>(
    c: &'a mut Call<'_>,
    handle: Pointer,
    function: Pointer,
    argument: Pointer,
    attributes: Attributes,
) -> Result<&'a mut Thread, Stop> {
    if c.state.get::<Threads>().newest == 0 {
        let flag = single_threaded(c)?;
        c.guest.write(flag, &[0])?;
    }
    let body = c.then(move |c, _| {
        // The new thread may read its own handle, which was stored after it was spawned.
        c.guest.acquire(SyncId(handle_of(c.guest.thread())));
        c.call_back(function, vec![c.pointer_value(argument)], |c, result| {
            this_thread(c).result = if let Value::Scalar(result) = result { Some(result) } else { None };
            end(c)
        })
    });
    let thread = c.guest.spawn(body)?;
    signal::inherit_mask(c, thread);
    c.store_long(handle, handle_of(thread) as i64)?;
    c.guest.release(SyncId(handle_of(thread)));
    c.guest.offer_switch();
    c.state.get_mut::<ThreadNames>().inherit(c.guest.thread(), thread);
    let processors = this_thread(c).processors;
    let threads = c.state.get_mut::<Threads>();
    (threads.others, threads.newest) = (threads.others + 1, thread.0);
    threads
        .all
        .insert(thread, Thread { is_claimed: attributes.is_detached, attributes, processors, ..Thread::default() });
    attributes::place_stack(c, thread);
    Ok(thread_state(c, thread))
}

/// Goes on with `pthread_exit`: to the next cleanup handler, or else to the thread's end.
fn leave(c: &mut Call<'_>) -> LibraryResult {
    match this_thread(c).cleanups.pop() {
        Some(buffer) => jump::longjmp(c, buffer, 1),
        None if c.guest.has_landing_pads() => {
            Err(c.unsupported(format_args!("that would unwind the thread through landing pads")).into())
        }
        None => end(c),
    }
}

fn end(c: &mut Call<'_>) -> LibraryResult {
    process::destroy_thread_objects(c, |c| {
        local::destroy_keys(c, 0, |c| {
            let Some(others) = c.state.get::<Threads>().others.checked_sub(1) else {
                c.guest.acquire(ENDED);
                return process::exit(c, 0);
            };
            c.state.get_mut::<Threads>().others = others;
            this_thread(c).has_ended = true;
            mutex::abandon_robust(c)?;
            signal::retire_thread(c);
            let handle = handle_of(c.guest.thread());
            c.guest.release(ENDED);
            c.guest.release(SyncId(handle));
            wake_waiters(c, handle, usize::MAX);
            if this_thread(c).attributes.is_detached {
                forget(c, c.guest.thread());
            }
            Ok(Reply::EndThread)
        })
    })
}

/// Joins the thread in argument 0, whose result is of type `kind`.
fn begin_join(c: &mut Call<'_>, timing: Timing, kind: Kind) -> LibraryResult {
    let (thread, result) = (thread_argument(c)?, c.pointer(1)?);
    if thread == c.guest.thread() {
        return Err(Errno::DEADLK.into());
    }
    claim(c, thread)?;
    let patience = timing.patience(c, 2, Clock::Real)?;
    join(c, thread, result, kind, patience)
}

fn join(c: &mut Call<'_>, thread: ThreadId, result: Pointer, kind: Kind, patience: Patience) -> LibraryResult {
    if !thread_state(c, thread).has_ended {
        let give_up = move |c: &mut Call<'_>, errno: Option<Errno>| {
            thread_state(c, thread).is_claimed = false;
            if let Some(errno) = errno { Err(errno.into()) } else { cancel::act(c) }
        };
        if let Patience::None = patience {
            c.guest.offer_switch();
            return give_up(c, Some(Errno::BUSY));
        }
        let reason = format!("thread {} to end", thread.0);
        return wait_until_cancelled(
            c,
            handle_of(thread),
            reason,
            patience.deadline(),
            move |c, waited| match waited {
                Some(Waited::Woken) => join(c, thread, result, kind, patience),
                _ => give_up(c, waited.and(Some(Errno::TIMEDOUT))),
            },
        );
    }
    c.guest.acquire(SyncId(handle_of(thread)));
    if !result.is_null() {
        let width = if let Kind::Int(width) = kind { width } else { c.guest.pointer_width() };
        let value = thread_state(c, thread).result.take().unwrap_or(Scalar::int(width, 0));
        c.guest.store(
            result,
            &if value.bits.width() == width { value } else { Scalar::int(width, value.bits.low_u64()) },
        )?;
    }
    forget(c, thread);
    c.give(0)
}

fn exit(c: &mut Call<'_>, kind: Kind) -> LibraryResult {
    this_thread(c).result = Some(c.argument(0, kind)?.clone());
    c.guest.end_promises();
    leave(c)
}
