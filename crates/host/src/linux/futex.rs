//! The `futex` system call.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Rule;

use super::clock::{Clock, deadline_after, deadline_at};
use super::mapping::shared::is_shared;
use super::wait::{Interruption, Waited, allow_interruption, take_interruption, wait_on, wake_waiters};
use crate::call::{Call, Errno, LibraryResult};

/// `futex(word, operation, value, timeout, _, bits)`.
pub(crate) fn futex(c: &mut Call<'_>) -> LibraryResult {
    const WAIT: i32 = 0;
    const WAKE: i32 = 1;
    const WAIT_BITSET: i32 = 9;
    const WAKE_BITSET: i32 = 10;
    const PRIVATE: i32 = 128;
    const REAL_TIME: i32 = 256;
    let (word, operation, value) = (c.pointer(0)?, c.int(1)?, c.int(2)? as u32);
    let command = operation & !(PRIVATE | REAL_TIME);
    if matches!(command, WAIT_BITSET | WAKE_BITSET) && c.integer(5)? as u32 != u32::MAX {
        return Err(c.unsupported(format_args!("of a futex with only some of its bits")).into());
    }
    if operation & PRIVATE == 0 && is_shared(c, word.address) {
        return Err(c.unsupported(format_args!("in memory that processes share")).into());
    }
    let deadline = match command {
        WAKE | WAKE_BITSET => {
            let count = wake_waiters(c, word.address, value as usize);
            return c.give(count);
        }
        WAIT | WAIT_BITSET if c.integer(3)? == 0 => None,
        WAIT => Some(deadline_after(c, 3)?),
        WAIT_BITSET => {
            Some(deadline_at(c, 3, if operation & REAL_TIME == 0 { Clock::MONOTONIC } else { Clock::REAL })?)
        }
        _ => return Err(c.unsupported(format_args!("of futex operation {command}")).into()),
    };
    wait(c, word, value, deadline)
}

fn wait(c: &mut Call<'_>, word: Pointer, value: u32, deadline: Option<u64>) -> LibraryResult {
    let held = c.guest.load_atomic(word, Kind::Int(32))?;
    c.guest.require_defined(Rule::LibraryInput, "the word of a futex", &held)?;
    if held.bits.low_u64() != u64::from(value) {
        c.guest.offer_switch();
        return Err(Errno::AGAIN.into());
    }
    let reason = format!("the futex at {:#x}", word.address);
    let reply = wait_on(c, word.address, reason, deadline, move |c, waited| match (take_interruption(c), waited) {
        (Some(Interruption::Restart), _) if deadline.is_none() => wait(c, word, value, deadline),
        (Some(_), _) => Err(Errno::INTR.into()),
        (None, Waited::Woken) => c.give(0),
        (None, Waited::TimedOut) => Err(Errno::TIMEDOUT.into()),
    });
    allow_interruption(c);
    reply
}
