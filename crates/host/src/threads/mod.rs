//! The life of threads, for POSIX and C11. The machine schedules them and keeps their clocks.

pub(crate) mod cancel;
pub(crate) mod futex;
pub(crate) mod local;
pub(crate) mod mutex;
mod object;
pub(crate) mod signalling;

use std::rc::Weak;

use llvet_machine::{Kind, Pointer, Reply, SyncId, ThreadId};
use llvet_semantics::{Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use self::cancel::Cancellation;
use self::futex::{Queues, Waited};
use self::local::{Keys, Locals};
use self::object::{Patience, patiently};
use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::heap::PAGE_SIZE;
use crate::os::STACK_SIZE;
use crate::table::{Table, Variables};
use crate::time::Clock;
use crate::{jump, process, signal};

// The words of a `pthread_attr_t`.
const DETACHED: u64 = 0;
const STACK: u64 = 1;
const GUARD: u64 = 2;

/// Every thread that has run, and what they wait on.
#[derive(Default)]
pub(crate) struct Threads {
    all: FxHashMap<ThreadId, Thread>,
    /// How many run besides one.
    others: u64,
    queues: Queues,
    keys: Keys,
    /// The `pthread_once` functions that have started, by their flag. One that threw is no longer alive.
    attempts: FxHashMap<u64, Weak<()>>,
}

#[derive(Default)]
struct Thread {
    /// What it returned or gave to `pthread_exit`.
    result: Option<Scalar>,
    has_ended: bool,
    /// Whether it has been joined or detached.
    is_claimed: bool,
    name: Vec<u8>,
    /// The buffers of `pthread_cleanup_push`, innermost last.
    cleanups: Vec<Pointer>,
    locals: Locals,
    cancellation: Cancellation,
}

impl Threads {
    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        let unjoined = |thread: &Thread| thread.result.as_ref().filter(|_| !thread.is_claimed).map(Pointer::of);
        self.all.values().flat_map(move |thread| thread.locals.roots().chain(unjoined(thread)))
    }
}

pub(crate) const VARIABLES: Variables = &[("__libc_single_threaded", single_threaded)];

pub(crate) const FUNCTIONS: Table = &[
    ("pthread_create", |c| {
        let (handle, attributes, function, argument) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
        let is_detached = !attributes.is_null() && c.load_long(attributes)? != 0;
        create(c, handle, function, argument)?.is_claimed = is_detached;
        c.give(0)
    }),
    ("thrd_create", |c| {
        let (handle, function, argument) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
        create(c, handle, function, argument)?;
        c.give(0)
    }),
    ("pthread_join pthread_tryjoin_np pthread_timedjoin_np pthread_clockjoin_np thrd_join", |c| {
        let (thread, result) = (thread_argument(c)?, c.pointer(1)?);
        if thread == c.guest.thread() {
            return c.give_status(Errno::DEADLK);
        }
        claim(c, thread)?;
        patiently(c, 2, Clock::REAL, |c, patience| join(c, thread, result, patience))
    }),
    ("pthread_detach thrd_detach", |c| {
        let thread = thread_argument(c)?;
        claim(c, thread)?;
        c.give(0)
    }),
    ("pthread_exit thrd_exit", |c| {
        let kind = if c.name == "thrd_exit" { Kind::Int(32) } else { Kind::Pointer };
        c.this_thread().result = Some(c.argument(0, kind)?.clone());
        c.guest.end_promises();
        leave(c)
    }),
    // In C, `pthread_cleanup_push` is a `setjmp` that `pthread_exit` jumps back to.
    ("__pthread_register_cancel", |c| {
        let buffer = c.pointer(0)?;
        c.this_thread().cleanups.push(buffer);
        c.give(())
    }),
    ("__pthread_unregister_cancel", |c| {
        c.this_thread().cleanups.pop();
        c.give(())
    }),
    ("__pthread_unwind_next", leave),
    ("pthread_self thrd_current", |c| c.give(handle_of(c.guest.thread()))),
    ("pthread_equal thrd_equal", |c| {
        let is_equal = c.size(0)? == c.size(1)?;
        c.give(is_equal)
    }),
    ("sched_yield pthread_yield thrd_yield", yield_now),
    ("pthread_setname_np", |c| {
        let (thread, name) = (thread_argument(c)?, c.string(1)?);
        if name.len() > 15 {
            return c.give_status(Errno::RANGE);
        }
        c.thread_state(thread).name = name;
        c.give(0)
    }),
    ("pthread_getname_np", |c| {
        let (thread, buffer, size) = (thread_argument(c)?, c.pointer(1)?, c.size(2)?);
        let name = c.thread_state(thread).name.clone();
        c.write_truncated(buffer, size, &name)?;
        c.give(0)
    }),
    ("pthread_attr_init", |c| default_attributes(c, 0)),
    ("pthread_getattr_np", |c| default_attributes(c, 1)),
    ("pthread_attr_setdetachstate", |c| set_attribute(c, DETACHED)),
    ("pthread_attr_setstacksize", |c| set_attribute(c, STACK)),
    ("pthread_attr_setguardsize", |c| set_attribute(c, GUARD)),
    ("pthread_attr_getdetachstate", |c| get_attribute(c, DETACHED, 1, 32)),
    ("pthread_attr_getstacksize", |c| get_attribute(c, STACK, 1, c.guest.pointer_width())),
    ("pthread_attr_getguardsize", |c| get_attribute(c, GUARD, 1, c.guest.pointer_width())),
    ("pthread_attr_getstack", |c| {
        // Frames are not laid out in a stack. Runtimes only use its address to recognise an overflow.
        let address = c.pointer(1)?;
        c.store_pointer(address, Pointer::from_address(0x7000_0000))?;
        get_attribute(c, STACK, 2, c.guest.pointer_width())
    }),
    // Without priorities or `fork`, these change nothing.
    (
        "pthread_attr_destroy pthread_attr_setscope pthread_attr_setschedpolicy pthread_attr_setschedparam \
         pthread_attr_setinheritsched pthread_setaffinity_np pthread_setconcurrency pthread_atfork \
         pthread_attr_setaffinity_np pthread_setschedparam sched_setaffinity",
        |c| c.give(0),
    ),
];

impl Call<'_> {
    fn thread_state(&mut self, thread: ThreadId) -> &mut Thread {
        self.system.threads.all.entry(thread).or_default()
    }

    fn this_thread(&mut self) -> &mut Thread {
        self.thread_state(self.guest.thread())
    }

    /// Returns an error as this function's family does: POSIX's number, C11's code, or -1 and `errno`.
    fn give_status(&mut self, errno: Errno) -> Outcome {
        match errno {
            _ if self.name.starts_with("pthread") => self.give(errno.0),
            _ if self.name.starts_with("sem") => Err(errno.into()),
            Errno::BUSY => self.give(1),
            Errno::TIMEDOUT => self.give(4),
            _ => self.give(2),
        }
    }
}

pub(crate) fn yield_now(c: &mut Call<'_>) -> Outcome {
    c.guest.offer_switch();
    c.give(0)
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
    let exists = thread.0 == 0 || c.system.threads.all.contains_key(&thread);
    if !exists || handle_of(thread) & mask != handle {
        return Err(c.misuse(format_args!("needs a thread, but gets {handle:#x}")));
    }
    Ok(thread)
}

fn claim(c: &mut Call<'_>, thread: ThreadId) -> Result<(), Stop> {
    if std::mem::replace(&mut c.thread_state(thread).is_claimed, true) {
        return Err(c.misuse(format_args!("gets thread {}, which has already been joined or detached", thread.0)));
    }
    Ok(())
}

fn create<'a>(
    c: &'a mut Call<'_>,
    handle: Pointer,
    function: Pointer,
    argument: Pointer,
) -> Result<&'a mut Thread, Stop> {
    c.require_linux()?;
    if c.system.threads.all.keys().all(|thread| thread.0 == 0) {
        let flag = single_threaded(c)?;
        c.guest.write(flag, &[0])?;
    }
    let body = c.then(move |c, _| {
        // The new thread may read its own handle, which was stored after it was spawned.
        c.guest.acquire(SyncId(handle_of(c.guest.thread())));
        c.call_back(function, vec![c.pointer_value(argument)], |c, result| {
            c.this_thread().result = if let Value::Scalar(result) = result { Some(result) } else { None };
            end(c)
        })
    });
    let thread = c.guest.spawn(body)?;
    signal::inherit_mask(c, thread);
    c.store_long(handle, handle_of(thread) as i64)?;
    c.guest.release(SyncId(handle_of(thread)));
    c.guest.offer_switch();
    c.system.threads.others += 1;
    Ok(c.thread_state(thread))
}

/// Goes on with `pthread_exit`: to the next cleanup handler, or else to the thread's end.
fn leave(c: &mut Call<'_>) -> Outcome {
    match c.this_thread().cleanups.pop() {
        Some(buffer) => jump::longjmp(c, buffer, 1),
        None if c.guest.has_landing_pads() => {
            Err(c.unsupported(format_args!("that would unwind the thread through landing pads")).into())
        }
        None => end(c),
    }
}

fn end(c: &mut Call<'_>) -> Outcome {
    local::destroy_objects(c, |c| {
        local::destroy_keys(c, 0, |c| {
            let Some(others) = c.system.threads.others.checked_sub(1) else {
                // The exit handlers come after all that the other threads did.
                let ended: Vec<_> = c.system.threads.all.keys().copied().collect();
                ended.into_iter().for_each(|thread| c.guest.acquire(SyncId(handle_of(thread))));
                return process::exit(c, 0);
            };
            c.system.threads.others = others;
            c.this_thread().has_ended = true;
            let handle = handle_of(c.guest.thread());
            c.guest.release(SyncId(handle));
            c.wake_waiters(handle, usize::MAX);
            Ok(Reply::EndThread)
        })
    })
}

fn join(c: &mut Call<'_>, thread: ThreadId, result: Pointer, patience: Patience) -> Outcome {
    if !c.thread_state(thread).has_ended {
        let give_up = move |c: &mut Call<'_>, errno: Option<Errno>| {
            c.thread_state(thread).is_claimed = false;
            if let Some(errno) = errno { c.give_status(errno) } else { cancel::act(c) }
        };
        if let Patience::None = patience {
            c.guest.offer_switch();
            return give_up(c, Some(Errno::BUSY));
        }
        let reason = format!("thread {} to end", thread.0);
        return c.wait_until_cancelled(handle_of(thread), reason, patience.deadline(), move |c, waited| match waited {
            Some(Waited::Woken) => join(c, thread, result, patience),
            _ => give_up(c, waited.and(Some(Errno::TIMEDOUT))),
        });
    }
    c.guest.acquire(SyncId(handle_of(thread)));
    if !result.is_null() {
        let width = if c.name == "thrd_join" { 32 } else { c.guest.pointer_width() };
        let value = c.thread_state(thread).result.take().unwrap_or(Scalar::int(width, 0));
        c.guest.store(
            result,
            &if value.bits.width() == width { value } else { Scalar::int(width, value.bits.low_u64()) },
        )?;
    }
    c.give(0)
}

fn default_attributes(c: &mut Call<'_>, index: usize) -> Outcome {
    let (attributes, word) = (c.pointer(index)?, c.word_size());
    let fields = [(STACK * word, word as u32, STACK_SIZE), (GUARD * word, word as u32, PAGE_SIZE as i64)];
    c.write_record(attributes, 3 * word, &fields)?;
    c.give(0)
}

fn set_attribute(c: &mut Call<'_>, word: u64) -> Outcome {
    let (attributes, value) = (c.pointer(0)?, c.integer(1)?);
    c.store_long(attributes.offset(word * c.word_size()), value)?;
    c.give(0)
}

/// Stores an attribute, in `width` bits, where argument `index` points.
fn get_attribute(c: &mut Call<'_>, word: u64, index: usize, width: u32) -> Outcome {
    let (attributes, result) = (c.pointer(0)?, c.pointer(index)?);
    let value = c.load_long(attributes.offset(word * c.word_size()))?;
    c.guest.store(result, &Scalar::int(width, value as u64))?;
    c.give(0)
}
