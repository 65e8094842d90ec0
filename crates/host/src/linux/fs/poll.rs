//! `poll` and `select`. Only a pipe is ever not ready.

use llvet_machine::{Kind, Pointer};

use super::descriptor::{Descriptors, Resource};
use super::io::{PIPES, descriptor_argument};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::cancellation::wait_cancellably;
use crate::linux::clock::{SECOND, store_time};

/// `POLLIN` and `POLLRDNORM`.
const READABLE: u64 = 0x41;
/// `POLLOUT` and `POLLWRNORM`.
const WRITABLE: u64 = 0x104;
const BROKEN: u64 = 8;
const HUNG_UP: u64 = 0x10;
const INVALID: u64 = 0x20;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("poll", sig!(fn(Ptr, Long, Int) -> Int), |c| {
        c.guest.outside_effect()?;
        let (array, count, timeout) = (c.pointer(0)?, c.size(1)?, c.int(2)?);
        let deadline = u64::try_from(timeout).ok().map(|milliseconds| c.guest.now() + milliseconds * 1_000_000);
        until_ready(c, deadline, move |c, _| poll(c, array, count))
    })
    .calling_back(),
    on_linux64("select", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr) -> Int), |c| {
        let (count, sets, timeout) =
            (descriptor_argument(c, 0)?, [c.pointer(1)?, c.pointer(2)?, c.pointer(3)?], c.pointer(4)?);
        let count = u64::try_from(count).map_err(|_| Errno::INVAL)?;
        let mut deadline = None;
        if !timeout.is_null() {
            let [seconds, microseconds] = [c.load_long(timeout)?, c.load_long(timeout.offset(8))?].map(u64::try_from);
            let (Ok(seconds), Ok(microseconds)) = (seconds, microseconds) else { return Err(Errno::INVAL.into()) };
            deadline = Some(c.guest.now() + seconds.min(1 << 32) * SECOND + microseconds.min(1 << 50) * 1000);
        }
        until_ready(c, deadline, move |c, is_last| {
            let ready = select(c, count, sets, is_last)?;
            if let Some(deadline) = deadline.filter(|_| ready > 0 || is_last) {
                store_time(c, timeout, deadline.saturating_sub(c.guest.now()), 1000)?;
            }
            Ok(ready)
        })
    })
    .calling_back(),
    on_linux64("__fdelt_chk", sig!(fn(Long) -> Long), |c| {
        let number = c.long(0)?;
        c.give(number / i64::from(c.guest.pointer_width()))
    }),
];

/// Returns what `count_ready` gives once that is not zero, or time is up, which it is told.
fn until_ready(
    c: &mut Call<'_>,
    deadline: Option<u64>,
    count_ready: impl Fn(&mut Call<'_>, bool) -> Result<u32, Failure> + Clone + 'static,
) -> LibraryResult {
    let is_last = deadline.is_some_and(|deadline| deadline <= c.guest.now());
    match count_ready(c, is_last)? {
        0 if !is_last => {
            wait_cancellably(c, PIPES, format!("a descriptor in `{}`", c.name()), deadline, move |c, _| {
                until_ready(c, deadline, count_ready)
            })
        }
        ready => c.give(ready),
    }
}

fn events(c: &Call<'_>, number: i32) -> Result<u64, Errno> {
    let file = c.state.get::<Descriptors>().get(number)?;
    let (reads, writes) = (file.flags.can_read(), file.flags.can_write());
    let conditions = match &file.object {
        Resource::Pipe(pipe) if reads => [(READABLE, !pipe.borrow().is_empty()), (HUNG_UP, file.is_orphaned_pipe())],
        Resource::Pipe(_) => [(WRITABLE, !file.is_full_pipe()), (BROKEN, file.is_orphaned_pipe())],
        Resource::Input(_) | Resource::Output { .. } => [(READABLE, reads), (WRITABLE, writes)],
        _ => [(READABLE, true), (WRITABLE, true)],
    };
    Ok(conditions.into_iter().filter(|&(_, holds)| holds).map(|(event, _)| event).sum())
}

fn poll(c: &mut Call<'_>, array: Pointer, count: u64) -> Result<u32, Failure> {
    let mut ready = 0;
    for entry in (0..count).map(|index| array.offset(index * 8)) {
        let (number, wanted) = (c.load_int(entry)?, c.load_defined(entry.offset(4), Kind::Int(16))?.bits.low_u64());
        let events = if number < 0 {
            0
        } else {
            events(c, number).map_or(INVALID, |events| events & (wanted | HUNG_UP | BROKEN))
        };
        c.write_record(entry.offset(6), 2, &[(0, 2, events as i64)])?;
        ready += u32::from(events != 0);
    }
    Ok(ready)
}

/// The sets change only if this is the answer.
fn select(c: &mut Call<'_>, count: u64, sets: [Pointer; 3], is_last: bool) -> Result<u32, Failure> {
    let (mut answers, mut ready) = (Vec::new(), 0);
    let meanings = [READABLE | HUNG_UP | BROKEN, WRITABLE | BROKEN, 0];
    for (set, event) in sets.into_iter().zip(meanings).filter(|(set, _)| !set.is_null() && count > 0) {
        let wanted = c.guest.inspect(set, count.div_ceil(8))?.to_vec();
        let mut answer = vec![0; wanted.len()];
        for number in (0..count as usize).filter(|number| wanted[number / 8] >> (number % 8) & 1 != 0) {
            let is_ready = events(c, number as i32)? & event != 0;
            answer[number / 8] |= u8::from(is_ready) << (number % 8);
            ready += u32::from(is_ready);
        }
        answers.push((set, answer));
    }
    if ready > 0 || is_last {
        answers.into_iter().try_for_each(|(set, answer)| c.guest.write(set, &answer))?;
    }
    Ok(ready)
}
