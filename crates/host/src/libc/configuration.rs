//! `sysconf` and `confstr`: the limits and options of the system.

use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::{MAX_DESCRIPTORS, PAGE_SIZE, PROCESSORS};

/// The size of the memory that the system claims to have.
pub(super) const PHYSICAL_PAGES: i64 = 1 << 20;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("sysconf __sysconf", sig!(fn(Int) -> Long), sysconf),
    on_linux64("confstr", sig!(fn(Int, Ptr, Size) -> Size), |c| {
        let text = match c.int(0)? {
            0 => "/bin:/usr/bin",
            2 => "glibc 2.36",
            3 => "NPTL 2.36",
            name @ (1 | 4 | 5 | 1000..=1149) => return Err(c.unsupported(format_args!("of variable {name}")).into()),
            _ => {
                c.set_errno(Errno::INVAL)?;
                return c.give(0);
            }
        };
        let (buffer, size) = (c.pointer(1)?, c.size(2)?);
        if !buffer.is_null() {
            c.write_truncated(buffer, size, text.as_bytes())?;
        }
        c.give(text.len() + 1)
    }),
];

/// The comments name the variables without their `_SC_`.
fn sysconf(c: &mut Call<'_>) -> LibraryResult {
    const POSIX_2008: i64 = 200809;
    const NO_LIMIT: i64 = -1;
    let value = match c.int(0)? {
        0 => 2 << 20,                               // ARG_MAX
        2 => 100,                                   // CLK_TCK
        3 => 65536,                                 // NGROUPS_MAX
        4 => MAX_DESCRIPTORS.into(),                // OPEN_MAX
        5 => 16,                                    // STREAM_MAX
        6 | 76 | 173 => NO_LIMIT,                   // TZNAME_MAX, THREAD_THREADS_MAX, SYMLOOP_MAX
        7 | 8 => 1,                                 // JOB_CONTROL, SAVED_IDS
        9..=22 | 29 | 46 => POSIX_2008,             // the real-time options, VERSION, 2_VERSION
        67 | 68 | 77..=82 => POSIX_2008,            // THREADS and their options
        132 | 133 | 137..=139 | 149 => POSIX_2008,  // ADVISORY_INFO, BARRIERS, the clocks
        153 | 154 | 159 | 164 => POSIX_2008,        // READER_WRITER_LOCKS, SPIN_LOCKS, SPAWN, TIMEOUTS
        30 => PAGE_SIZE as i64,                     // PAGESIZE
        31 | 42 | 72 => 32,                         // RTSIG_MAX, EXPR_NEST_MAX, TTY_NAME_MAX
        33 | 87 => i32::MAX.into(),                 // SEM_VALUE_MAX, ATEXIT_MAX
        43 => 2048,                                 // LINE_MAX
        44 => 32767,                                // RE_DUP_MAX
        60 | 69 | 70 | 74 => 1024,                  // IOV_MAX, GETGR_R_SIZE_MAX, GETPW_R_SIZE_MAX, THREAD_KEYS_MAX
        71 => 256,                                  // LOGIN_NAME_MAX
        73 => 4,                                    // THREAD_DESTRUCTOR_ITERATIONS
        75 => c.target().aarch64_or(131072, 16384), // THREAD_STACK_MIN
        83 | 84 => PROCESSORS,                      // NPROCESSORS_CONF, NPROCESSORS_ONLN
        85 | 86 => PHYSICAL_PAGES,                  // PHYS_PAGES, AVPHYS_PAGES
        89 => 700,                                  // XOPEN_VERSION
        180 | 190 => 64,                            // HOST_NAME_MAX, LEVEL1_DCACHE_LINESIZE
        249 => 8192,                                // MINSIGSTKSZ
        250 => c.target().aarch64_or(32768, 8192),  // SIGSTKSZ
        name @ 0..=250 => return Err(c.unsupported(format_args!("of variable {name}")).into()),
        _ => return Err(Errno::INVAL.into()),
    };
    c.give(value)
}
