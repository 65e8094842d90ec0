//! The `futex` system call.

use llvet_machine::Kind;
use llvet_semantics::Rule;

use super::clock::{Clock, deadline_after, deadline_at};
use super::wait::{Waited, wait_on, wake_waiters};
use crate::call::{Call, Errno, LibraryResult};

/// `syscall(SYS_futex, word, operation, value, timeout, _, bits)`.
pub(crate) fn futex(c: &mut Call<'_>) -> LibraryResult {
    const WAIT: i32 = 0;
    const WAKE: i32 = 1;
    const WAIT_BITSET: i32 = 9;
    const WAKE_BITSET: i32 = 10;
    const PRIVATE: i32 = 128;
    const REAL_TIME: i32 = 256;
    let (word, operation, value) = (c.pointer(1)?, c.integer(2)? as i32, c.integer(3)? as u32);
    let command = operation & !(PRIVATE | REAL_TIME);
    if matches!(command, WAIT_BITSET | WAKE_BITSET) && c.integer(6)? as u32 != u32::MAX {
        return Err(c.unsupported(format_args!("of a futex with only some of its bits")).into());
    }
    let deadline = match command {
        WAKE | WAKE_BITSET => {
            let count = wake_waiters(c, word.address, value as usize);
            return c.give(count);
        }
        WAIT | WAIT_BITSET if c.integer(4)? == 0 => None,
        WAIT => Some(deadline_after(c, 4)?),
        WAIT_BITSET => {
            Some(deadline_at(c, 4, if operation & REAL_TIME == 0 { Clock::MONOTONIC } else { Clock::REAL })?)
        }
        _ => return Err(c.unsupported(format_args!("of futex operation {command}")).into()),
    };
    let held = c.guest.load_atomic(word, Kind::Int(32))?;
    c.guest.require_defined(Rule::LibraryInput, "the word of a futex", &held)?;
    if held.bits.low_u64() != u64::from(value) {
        c.guest.offer_switch();
        return Err(Errno::AGAIN.into());
    }
    wait_on(c, word.address, format!("the futex at {:#x}", word.address), deadline, |c, waited| match waited {
        Waited::Woken => c.give(0),
        Waited::TimedOut => Err(Errno::TIMEDOUT.into()),
    })
}
