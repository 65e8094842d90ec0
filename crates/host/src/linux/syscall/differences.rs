//! The system calls whose interface differs from that of the C library's function, or that have no such function.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Scalar;
use rustc_hash::FxHashMap;

use super::{Argument, ask, forward, passed_from};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::paths::working_directory;
use crate::linux::fs::poll::{self, Timeout};
use crate::linux::futex::futex;
use crate::linux::mapping::move_break;
use crate::linux::process::thread_id;
use crate::linux::signal;

/// The functions that these bodies go on with, beyond those that have a system call's name.
pub(super) const USED: &str =
    "_exit _Fork sigaction sigprocmask sigpending sigsuspend sigtimedwait fstatat futimens posix_fadvise";

/// The size of the kernel's set of signals, and that of the library's.
const KERNEL_SET: u64 = 8;
const LIBRARY_SET: u64 = 128;

pub(super) const CALLS: Table = &[
    // Only the name differs.
    on_linux64("exit_group", sig!(fn()), |c| renamed(c, "_exit")),
    on_linux64("newfstatat", sig!(fn()), |c| renamed(c, "fstatat")),
    on_linux64("fadvise64", sig!(fn()), |c| renamed(c, "posix_fadvise")),
    on_linux64("eventfd2", sig!(fn()), |c| renamed(c, "eventfd")),
    on_linux64("faccessat2", sig!(fn()), |c| renamed(c, "faccessat")),
    on_linux64("fork", sig!(fn()), |c| renamed(c, "_Fork")).calling_back(),
    // The library's function has flags at the end.
    on_linux64("eventfd", sig!(fn(Int)), |c| without_flags(c, "eventfd")),
    on_linux64("faccessat", sig!(fn(Int, Ptr, Int)), |c| without_flags(c, "faccessat")),
    on_linux64("fchmodat", sig!(fn(Int, Ptr, Int)), |c| without_flags(c, "fchmodat")),
    // It writes what is left of its time.
    on_linux64("ppoll", sig!(fn(Ptr, Int, Ptr, Ptr)), |c| {
        let signals = c.pointer(3)?;
        if !signals.is_null() {
            check_set_size(c, 4)?;
        }
        poll::ppoll(c, Timeout::Updated)
    })
    .calling_back(),
    on_linux64("pselect6", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr, Ptr)), |c| {
        let pair = c.pointer(5)?;
        let signals = if pair.is_null() { pair } else { c.load_pointer(pair)? };
        if !signals.is_null() && c.load_long(pair.offset(8))? as u64 != KERNEL_SET {
            return Err(Errno::INVAL.into());
        }
        poll::pselect(c, Timeout::Updated, signals)
    })
    .calling_back(),
    on_linux64("futex", sig!(fn(Ptr, Int, Int, ...)), futex),
    on_linux64("rt_sigaction", sig!(fn(Int, Ptr, Ptr, Size)), rt_sigaction),
    on_linux64("rt_sigprocmask", sig!(fn(Int, Ptr, Ptr, Size)), rt_sigprocmask).calling_back(),
    on_linux64("rt_sigpending", sig!(fn(Ptr, Size)), |c| {
        let (result, set) = (c.pointer(0)?, scratch(c)?);
        check_set_size(c, 1)?;
        ask(c, "sigpending", vec![pointer(set)])??;
        c.move_bytes(result, set, KERNEL_SET)?;
        c.give(0)
    }),
    on_linux64("rt_sigsuspend", sig!(fn(Ptr, Size)), |c| check_set_size(c, 1).and_then(|()| renamed(c, "sigsuspend")))
        .calling_back(),
    on_linux64("rt_sigtimedwait", sig!(fn(Ptr, Ptr, Ptr, Size)), |c| {
        check_set_size(c, 3).and_then(|()| renamed(c, "sigtimedwait"))
    })
    .calling_back(),
    on_linux64("tkill", sig!(fn(Int, Int)), |c| {
        let process = ask(c, "getpid", Vec::new())??;
        forward(c, "tgkill", [vec![(Kind::Int(64), process)], passed_from(c, 0)].concat())
    })
    .calling_back(),
    on_linux64("clone", sig!(fn(Long, Ptr)), |c| {
        const SIGCHLD: i64 = 17;
        if c.long(0)? != SIGCHLD || !c.pointer(1)?.is_null() {
            return Err(c.unsupported(format_args!("that does more than `fork`")).into());
        }
        renamed(c, "_Fork")
    })
    .calling_back(),
    on_linux64("exit", sig!(fn(Int)), |c| match c.guest.threads().len() {
        1 => renamed(c, "_exit"),
        _ => Err(c.unsupported(format_args!("of one thread among several")).into()),
    }),
    on_linux64("waitid", sig!(fn(Int, Int, Ptr, Int, Ptr)), |c| match c.pointer(4)?.is_null() {
        true => renamed(c, "waitid"),
        false => Err(c.unsupported(format_args!("that asks for the use of resources")).into()),
    })
    .calling_back(),
    // The result is the break, whether or not it has moved.
    on_linux64("brk", sig!(fn(Ptr)), |c| {
        let wanted = c.pointer(0)?.address;
        let end = move_break(c, wanted)?;
        c.give(end)
    }),
    on_linux64("getcwd", sig!(fn(Ptr, Size)), |c| {
        c.guest.outside_effect()?;
        let (buffer, path) = (c.pointer(0)?, working_directory(c)?.into_os_string().into_encoded_bytes());
        if path.len() as u64 >= c.size(1)? {
            return Err(Errno::RANGE.into());
        }
        c.write_text(buffer, &path)?;
        c.give(path.len() + 1)
    }),
    on_linux64("utimensat", sig!(fn(Int, Ptr, Ptr, Int)), |c| match (c.pointer(1)?.is_null(), c.int(3)?) {
        (false, _) => renamed(c, "utimensat"),
        (true, 0) => {
            let arguments = vec![integer(c.int(0)?.into()), pointer(c.pointer(2)?)];
            forward(c, "futimens", arguments)
        }
        (true, _) => Err(Errno::INVAL.into()),
    }),
    // The result is the size of the kernel's set of processors.
    on_linux64("sched_getaffinity", sig!(fn(Int, Int, Ptr)), |c| {
        const SET_SIZE: i32 = 8;
        let (process, size, set) = (c.int(0)?, c.int(1)?, c.pointer(2)?);
        if size == 0 || size % SET_SIZE != 0 {
            return Err(Errno::INVAL.into());
        }
        ask(c, "sched_getaffinity", vec![integer(process.into()), integer(SET_SIZE.into()), pointer(set)])??;
        c.give(SET_SIZE)
    }),
    // The result is shifted, so that it is never negative.
    on_linux64("getpriority", sig!(fn(Int, Int)), |c| {
        let niceness = ask(c, "getpriority", passed_from(c, 0))??;
        c.give(20 - niceness.bits.low_u64() as i64)
    }),
    // Only `clone` makes threads that could see the word cleared.
    on_linux64("set_tid_address", sig!(fn(Ptr)), |c| {
        let id = thread_id(c);
        c.give(id)
    }),
    on_linux64("prctl", sig!(fn(Int, ...)), |c| {
        /// Linux 6.1 does not know it yet, so its callers read `/proc/self/auxv`.
        const GET_AUXILIARY_VECTOR: i32 = 0x4155_5856;
        if c.int(0)? == GET_AUXILIARY_VECTOR { Err(Errno::INVAL.into()) } else { renamed(c, "prctl") }
    }),
    on_linux64("arch_prctl", sig!(fn(Int, Ptr)), arch_prctl),
];

fn integer(value: i64) -> Argument {
    (Kind::Int(64), Scalar::int(64, value as u64))
}

fn pointer(value: Pointer) -> Argument {
    (Kind::Pointer, value.to_scalar(64))
}

fn renamed(c: &mut Call<'_>, function: &str) -> LibraryResult {
    forward(c, function, passed_from(c, 0))
}

fn without_flags(c: &mut Call<'_>, function: &str) -> LibraryResult {
    let given = passed_from(c, 0).into_iter().take(c.parameter_count());
    forward(c, function, given.chain([integer(0)]).collect())
}

fn check_set_size(c: &mut Call<'_>, index: usize) -> Result<(), Failure> {
    if c.integer(index)? as u64 == KERNEL_SET { Ok(()) } else { Err(Errno::INVAL.into()) }
}

/// Room for the library's form of a structure, which serves for one step of one call.
fn scratch(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    Ok(c.variable("the arguments of a system call", 4 * LIBRARY_SET, |_, _| Ok(()))?)
}

/// For each signal, the code that the program wants its handler to return to. Handlers return to llvet instead.
#[derive(Clone, Default)]
struct Restorers(FxHashMap<i32, Pointer>);

fn rt_sigaction(c: &mut Call<'_>) -> LibraryResult {
    /// The handler, the flags and the mask: the offset in the kernel's structure, that in the library's, and the size.
    const FIELDS: [(u64, u64, u64); 3] = [(0, 0, 8), (8, 136, 4), (24, 8, KERNEL_SET)];
    const RESTORER: u64 = 16;
    check_set_size(c, 3)?;
    let (signal, new, old) = (c.int(0)?, c.pointer(1)?, c.pointer(2)?);
    let converted_old = scratch(c)?;
    let converted_new = if new.is_null() { new } else { converted_old.offset(2 * LIBRARY_SET) };
    if !new.is_null() {
        for (kernel, library, size) in FIELDS {
            c.move_bytes(converted_new.offset(library), new.offset(kernel), size)?;
        }
    }
    ask(c, "sigaction", vec![integer(signal.into()), pointer(converted_new), pointer(converted_old)])??;

    let old_restorer = c.state.get::<Restorers>().0.get(&signal).copied().unwrap_or(Pointer::NULL);
    if !new.is_null() {
        let restorer = Pointer::of(&c.guest.load(new.offset(RESTORER), Kind::Pointer)?);
        c.state.get_mut::<Restorers>().0.insert(signal, restorer);
    }
    if !old.is_null() {
        c.zero(old, 32)?;
        c.store_pointer(old.offset(RESTORER), old_restorer)?;
        for (kernel, library, size) in FIELDS {
            c.move_bytes(old.offset(kernel), converted_old.offset(library), size)?;
        }
    }
    c.give(0)
}

fn rt_sigprocmask(c: &mut Call<'_>) -> LibraryResult {
    check_set_size(c, 3)?;
    let (how, mut new, old) = (c.int(0)?, c.pointer(1)?, c.pointer(2)?);
    if !new.is_null() {
        if !(0..=2).contains(&how) {
            return Err(Errno::INVAL.into());
        }
        // The two sets may be one.
        let copy = scratch(c)?;
        c.move_bytes(copy, new, KERNEL_SET)?;
        new = copy;
    }
    if !old.is_null() {
        c.store_long(old, signal::mask(c) as i64)?;
    }
    forward(c, "sigprocmask", vec![integer(how.into()), pointer(new), pointer(Pointer::NULL)])
}

/// What each thread has put in the base of its `fs` segment. Thread-local variables of IR do not depend on it.
#[derive(Clone, Default)]
struct SegmentBases(FxHashMap<u32, Pointer>);

fn arch_prctl(c: &mut Call<'_>) -> LibraryResult {
    const SET_FS: i32 = 0x1002;
    const GET_FS: i32 = 0x1003;
    let (request, address, thread) = (c.int(0)?, c.pointer(1)?, c.guest.thread().0);
    match (request, c.state.get::<SegmentBases>().0.get(&thread)) {
        (SET_FS, _) => drop(c.state.get_mut::<SegmentBases>().0.insert(thread, address)),
        (GET_FS, Some(&base)) => c.store_pointer(address, base)?,
        _ => return Err(c.unsupported(format_args!("with request {request:#x}")).into()),
    }
    c.give(0)
}
