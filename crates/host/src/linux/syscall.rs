//! The raw `syscall`, with the numbers that x86-64 gives to the system calls.

use super::clock::clock_gettime;
use super::entropy::getrandom;
use super::fs::io::write_once;
use super::fs::status::statx;
use super::futex::futex;
use super::process::{PROCESS, exit_now, gettid, yield_now};
use super::signal::Handlers;
use crate::call::{Call, Errno, LibraryResult, Table, on_x86_64, sig};

pub(crate) const FUNCTIONS: Table = &[on_x86_64("syscall", sig!(fn(Long, ...) -> Long), syscall)];

fn syscall(c: &mut Call<'_>) -> LibraryResult {
    const WRITE: i64 = 1;
    const SCHED_YIELD: i64 = 24;
    const GETPID: i64 = 39;
    const GETTID: i64 = 186;
    const FUTEX: i64 = 202;
    const CLOCK_GETTIME: i64 = 228;
    const EXIT_GROUP: i64 = 231;
    const GETRANDOM: i64 = 318;
    const COPY_FILE_RANGE: i64 = 326;
    const STATX: i64 = 332;
    match c.integer(0)? {
        WRITE => {
            let (number, buffer, length) = (c.integer(1)? as i32, c.pointer(2)?, c.integer(3)? as u64);
            let bytes = c.outgoing_bytes(buffer, length)?;
            let count = write_once(c, number, &bytes, Handlers::Refuse)?;
            c.give(count)
        }
        SCHED_YIELD => yield_now(c),
        GETPID => c.give(PROCESS),
        GETTID => gettid(c),
        FUTEX => futex(c),
        CLOCK_GETTIME => clock_gettime(c, 1),
        EXIT_GROUP => {
            let status = c.integer(1)?;
            exit_now(c, status as i32)
        }
        GETRANDOM => getrandom(c, 1),
        COPY_FILE_RANGE => Err(Errno::NOSYS.into()),
        STATX => statx(c, 1),
        number => Err(c.unsupported(format_args!("number {number}")).into()),
    }
}
