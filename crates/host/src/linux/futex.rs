//! The `futex` system call.

use std::rc::{Rc, Weak};

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Rule;

use super::clock::{Clock, deadline_after, deadline_at};
use super::fs::Identity;
use super::fs::mapped::Mappings;
use super::wait::{
    Interruption, OTHER_PROCESSES, Waited, allow_interruption, take_interruption, wait_on, wake_waiters,
};
use crate::call::{Call, Errno, LibraryResult, Part};

/// A word of shared memory: its file, and its offset there.
type Place = (Identity, u64);

/// The threads of all processes that wait on shared words, first come first. Each holds a ticket for as long as it waits.
#[derive(Default)]
struct SharedWaiters(Vec<(Place, Weak<()>)>);

impl Part for SharedWaiters {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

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
    if !word.address.is_multiple_of(4) {
        return Err(Errno::INVAL.into());
    } else if operation & REAL_TIME != 0 && matches!(command, WAIT | WAKE | WAKE_BITSET) {
        return Err(Errno::NOSYS.into());
    }
    let place = c.state.get::<Mappings>().shared_place(word.address).filter(|_| operation & PRIVATE == 0);
    let deadline = match command {
        WAKE | WAKE_BITSET => {
            // Linux compares only after it has woken one.
            let limit = (value as i32).max(1) as usize;
            let count = match place {
                Some(place) => wake_shared(c, place, limit),
                None => wake_waiters(c, word.address, limit),
            };
            return c.give(count);
        }
        WAIT | WAIT_BITSET if c.integer(3)? == 0 => None,
        WAIT => Some(deadline_after(c, 3)?),
        WAIT_BITSET => {
            Some(deadline_at(c, 3, if operation & REAL_TIME == 0 { Clock::Monotonic } else { Clock::Real })?)
        }
        _ => return Err(c.unsupported(format_args!("of futex operation {command}")).into()),
    };
    wait(c, word, place, value, deadline)
}

fn wait(c: &mut Call<'_>, word: Pointer, place: Option<Place>, value: u32, deadline: Option<u64>) -> LibraryResult {
    let held = c.guest.load_atomic(word, Kind::Int(32))?;
    c.guest.require_defined(Rule::LibraryInput, "the word of a futex", &held)?;
    if held.bits.low_u64() != u64::from(value) {
        c.guest.offer_switch();
        return Err(Errno::AGAIN.into());
    }
    let ticket = place.map(|place| {
        let ticket = Rc::new(());
        c.state.get_mut::<SharedWaiters>().0.push((place, Rc::downgrade(&ticket)));
        ticket
    });
    sleep(c, word, ticket, deadline, move |c| wait(c, word, place, value, deadline))
}

/// Waits until the thread is woken, or for a shared word until its ticket has been taken off the list.
fn sleep(
    c: &mut Call<'_>,
    word: Pointer,
    ticket: Option<Rc<()>>,
    deadline: Option<u64>,
    restart: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let queue = if ticket.is_some() { OTHER_PROCESSES } else { word.address };
    let reply = wait_on(c, queue, format!("the futex at {:#x}", word.address), deadline, move |c, waited| {
        let is_listed = ticket.as_ref().map(|ticket| Rc::weak_count(ticket) > 0);
        match (take_interruption(c), waited) {
            _ if is_listed == Some(false) => c.give(0),
            (Some(Interruption::Restart), _) if deadline.is_none() => restart(c),
            (Some(_), _) => Err(Errno::INTR.into()),
            (None, Waited::Woken) if is_listed.is_some() => sleep(c, word, ticket, deadline, restart),
            (None, Waited::Woken) => c.give(0),
            (None, Waited::TimedOut) => Err(Errno::TIMEDOUT.into()),
        }
    });
    allow_interruption(c);
    reply
}

/// Wakes at most `limit` of the threads that wait on a shared word, and gives their number.
fn wake_shared(c: &mut Call<'_>, place: Place, limit: usize) -> usize {
    let waiters = &mut c.state.get_mut::<SharedWaiters>().0;
    waiters.retain(|(_, ticket)| ticket.strong_count() > 0);
    let count = waiters.extract_if(.., |(other, _)| *other == place).take(limit).count();
    if count > 0 {
        wake_waiters(c, OTHER_PROCESSES, usize::MAX);
    }
    count
}
