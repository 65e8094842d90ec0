//! What the operating system says about itself, and the raw `syscall`.
//!
//! Nothing here starts a process or opens a connection: `fork`, `system`, `popen` and `socket` are left undefined, so
//! reaching one is `unsupported`.

use llvet_machine::Pointer;

use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::fs::descriptor::MAX_DESCRIPTORS;
use crate::heap::PAGE_SIZE;
use crate::table::{Table, Variables};
use crate::{fs, process, random, threads, time};

pub(crate) const PROCESS: i64 = 1000;
/// The user and the group.
pub(crate) const USER: i64 = 1000;
pub(crate) const STACK_SIZE: i64 = 8 << 20;
const PROCESSORS: i64 = 4;
const HOST_NAME: &str = "llvet";

/// What `__builtin_cpu_supports` reads. Like `cpuid`, it shows a baseline x86-64 processor.
pub(crate) const VARIABLES: Variables = &[
    ("__cpu_model", |c| {
        /// CMOV, MMX, SSE and SSE2.
        const FEATURES: i32 = 0b11011;
        c.variable("__cpu_model", 16, |c, model| c.store_int(model.offset(12), FEATURES))
    }),
    ("__cpu_features2", |c| c.variable("__cpu_features2", 12, |_, _| Ok(()))),
];

pub(crate) const FUNCTIONS: Table = &[
    ("__cpu_indicator_init sched_getcpu getpriority setpriority nice", |c| c.give(0)),
    ("getdtablesize", |c| c.give(MAX_DESCRIPTORS)),
    // The system's log goes nowhere.
    ("openlog closelog setlogmask syslog vsyslog __syslog_chk", |c| c.give(0)),
    ("getpid getpgrp", |c| c.give(PROCESS)),
    ("getppid", |c| c.give(1)),
    ("gettid", gettid),
    ("getuid geteuid getgid getegid", |c| c.give(USER)),
    ("getpagesize", |c| c.give(PAGE_SIZE)),
    ("get_nprocs get_nprocs_conf", |c| c.give(PROCESSORS)),
    ("sched_getaffinity pthread_getaffinity_np", |c| {
        let (size, set) = (c.size(1)?, c.pointer(2)?);
        c.write_record(set, size, &[(0, c.word_size() as u32, (1 << PROCESSORS) - 1)])?;
        c.give(0)
    }),
    ("__sched_cpucount", |c| {
        let (size, set) = (c.size(0)?, c.pointer(1)?);
        let count: u32 = c.guest.inspect(set, size)?.iter().map(|byte| byte.count_ones()).sum();
        c.give(count)
    }),
    ("sysconf", sysconf),
    ("getauxval", |c| {
        const AT_PAGESZ: u64 = 6;
        let is_page_size = c.size(0)? == AT_PAGESZ;
        c.give(if is_page_size { PAGE_SIZE } else { 0 })
    }),
    ("getrlimit getrlimit64", |c| {
        const STACK: i32 = 3;
        const FILES: i32 = 7;
        const UNLIMITED: i64 = -1;
        c.require_x86_64_layout()?;
        let (resource, limits) = (c.int(0)?, c.pointer(1)?);
        let limit = match resource {
            STACK => STACK_SIZE,
            FILES => MAX_DESCRIPTORS.into(),
            _ => UNLIMITED,
        };
        c.write_record(limits, 16, &[(0, 8, limit), (8, 8, UNLIMITED)])?;
        c.give(0)
    }),
    ("setrlimit setrlimit64", |_| Err(Errno::PERM.into())),
    ("gethostname", |c| {
        let (buffer, size) = (c.pointer(0)?, c.size(1)?);
        c.write_truncated(buffer, size, HOST_NAME.as_bytes())?;
        if size > HOST_NAME.len() as u64 { c.give(0) } else { Err(Errno::NAMETOOLONG.into()) }
    }),
    ("uname", |c| {
        const FIELD_SIZE: u64 = 65;
        c.require_x86_64_layout()?;
        let record = c.pointer(0)?;
        c.zero(record, 6 * FIELD_SIZE)?;
        for (index, text) in (0..).zip(["Linux", HOST_NAME, "6.1.0", "#1", "x86_64"]) {
            c.write_text(record.offset(index * FIELD_SIZE), text.as_bytes())?;
        }
        c.give(0)
    }),
    ("gnu_get_libc_version", |c| {
        let version = c.constant_text(b"2.36")?;
        c.give(version)
    }),
    // There are no accounts, no shared libraries and no children.
    ("getpwuid getpwnam getlogin dlopen dlsym", |c| c.give(Pointer::NULL)),
    ("getpwuid_r getpwnam_r", |c| {
        let result = c.pointer(4)?;
        c.store_pointer(result, Pointer::NULL)?;
        c.give(0)
    }),
    ("dlerror", |c| {
        let text = c.constant_text(b"dynamic loading is not available")?;
        c.give(text)
    }),
    ("wait waitpid waitid", |_| Err(Errno::CHILD.into())),
    ("system", |c| match c.pointer(0)?.is_null() {
        true => c.give(0),
        false => Err(c.unsupported(format_args!("would start a process")).into()),
    }),
    ("syscall", syscall),
];

fn gettid(c: &mut Call<'_>) -> Outcome {
    c.give(PROCESS + i64::from(c.guest.thread().0))
}

fn sysconf(c: &mut Call<'_>) -> Outcome {
    const CLOCK_TICKS: i32 = 2;
    const OPEN_MAX: i32 = 4;
    const PAGE: i32 = 30;
    const PASSWORD_ENTRY: i32 = 70;
    const THREAD_STACK_MIN: i32 = 75;
    const PROCESSORS_CONFIGURED: i32 = 83;
    const PROCESSORS_ONLINE: i32 = 84;
    const PHYSICAL_PAGES: i32 = 85;
    const AVAILABLE_PAGES: i32 = 86;
    const HOST_NAME_MAX: i32 = 180;
    const CACHE_LINE: i32 = 190;
    const MIN_SIGNAL_STACK: i32 = 249;
    const SIGNAL_STACK: i32 = 250;
    c.require_linux()?;
    let value = match c.int(0)? {
        CLOCK_TICKS => 100,
        OPEN_MAX => MAX_DESCRIPTORS.into(),
        PAGE => PAGE_SIZE as i64,
        PASSWORD_ENTRY => 1024,
        THREAD_STACK_MIN => 16384,
        PROCESSORS_CONFIGURED | PROCESSORS_ONLINE => PROCESSORS,
        PHYSICAL_PAGES | AVAILABLE_PAGES => 1 << 20,
        HOST_NAME_MAX | CACHE_LINE => 64,
        MIN_SIGNAL_STACK | SIGNAL_STACK => 8192,
        other => return Err(c.unsupported(format_args!("of variable {other}")).into()),
    };
    c.give(value)
}

fn syscall(c: &mut Call<'_>) -> Outcome {
    c.require_x86_64_layout()?;
    match c.integer(0)? {
        1 => {
            let (number, buffer, length) = (c.integer(1)? as i32, c.pointer(2)?, c.integer(3)? as u64);
            let bytes = c.outgoing_bytes(buffer, length)?;
            c.write_descriptor(number, &bytes)?;
            c.give(length)
        }
        24 => threads::yield_now(c),
        39 => c.give(PROCESS),
        186 => gettid(c),
        202 => threads::futex::futex(c),
        228 => time::clock_gettime(c, 1),
        231 => {
            let status = c.integer(1)?;
            process::exit_now(c, status as i32)
        }
        318 => random::getrandom(c, 1),
        326 => Err(Errno::NOSYS.into()),
        332 => fs::status::statx(c, 1),
        number => Err(c.unsupported(format_args!("number {number}")).into()),
    }
}
