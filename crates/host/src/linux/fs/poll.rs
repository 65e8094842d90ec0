//! `poll` and `select`.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::channel::event;
use super::descriptor::Descriptors;
use super::host_stream;
use super::waiting::{Turn, Wait, retry};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::{SECOND, deadline_after, store_time};
use crate::linux::process::MAX_DESCRIPTORS;
use crate::linux::signal;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("poll", sig!(fn(Ptr, Long, Int) -> Int), |c| {
        let (array, count, deadline) = (c.pointer(0)?, c.size(1)?, after_milliseconds(c, 2)?);
        wait_for_events(c, deadline, Pointer::NULL, move |c, _| poll(c, array, count))
    })
    .calling_back(),
    on_linux64("ppoll", sig!(fn(Ptr, Long, Ptr, Ptr) -> Int), |c| ppoll(c, Timeout::Kept)).calling_back(),
    on_linux64("select", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr) -> Int), |c| {
        let (timeout, mut limit) = (c.pointer(4)?, TimeLimit::NONE);
        if !timeout.is_null() {
            let [seconds, microseconds] = [c.load_long(timeout)?, c.load_long(timeout.offset(8))?].map(u64::try_from);
            let (Ok(seconds), Ok(microseconds)) = (seconds, microseconds) else { return Err(Errno::INVAL.into()) };
            let deadline = c.guest.now() + seconds.min(1 << 32) * SECOND + microseconds.min(1 << 50) * 1000;
            limit = TimeLimit { deadline: Some(deadline), remainder: timeout, unit: 1000 };
        }
        select(c, limit, Pointer::NULL)
    })
    .calling_back(),
    on_linux64("pselect", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr, Ptr) -> Int), |c| {
        let signals = c.pointer(5)?;
        pselect(c, Timeout::Kept, signals)
    })
    .calling_back(),
    on_linux64("__fdelt_chk", sig!(fn(Long) -> Long), |c| {
        let number = c.long(0)?;
        c.give(number / i64::from(c.guest.pointer_width()))
    }),
];

/// What becomes of a `timespec` that limits a wait. The kernel updates it, and the C library hides that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timeout {
    Kept,
    Updated,
}

#[derive(Clone, Copy)]
struct TimeLimit {
    deadline: Option<u64>,
    /// Where to store the time that is left, or null.
    remainder: Pointer,
    /// The nanoseconds in one unit of that record's fraction.
    unit: u64,
}

impl TimeLimit {
    const NONE: Self = Self { deadline: None, remainder: Pointer::NULL, unit: 1 };

    /// That of the `timespec` that an argument points to.
    fn from_argument(c: &mut Call<'_>, index: usize, timeout: Timeout) -> Result<Self, Failure> {
        let record = c.pointer(index)?;
        if record.is_null() {
            return Ok(Self::NONE);
        }
        let (deadline, is_updated) = (deadline_after(c, index)?, timeout == Timeout::Updated);
        let remainder = if is_updated && deadline > c.guest.now() { record } else { Pointer::NULL };
        Ok(Self { deadline: Some(deadline), remainder, unit: 1 })
    }

    fn store_remainder(self, c: &mut Call<'_>) -> Result<(), Stop> {
        store_time(c, self.remainder, self.deadline.unwrap_or(0).saturating_sub(c.guest.now()), self.unit)
    }
}

/// The deadline for an argument that is a timeout in milliseconds, or negative for none.
pub(super) fn after_milliseconds(c: &mut Call<'_>, index: usize) -> Result<Option<u64>, Stop> {
    Ok(u64::try_from(c.int(index)?).ok().map(|milliseconds| c.guest.now().saturating_add(milliseconds * 1_000_000)))
}

/// Returns what `count_ready` gives once that is not zero, or time is up, which it is told. `signals` points to the
/// signals to block meanwhile, or is null.
pub(super) fn wait_for_events(
    c: &mut Call<'_>,
    deadline: Option<u64>,
    signals: Pointer,
    count_ready: impl Fn(&mut Call<'_>, bool) -> Result<usize, Failure> + Clone + 'static,
) -> LibraryResult {
    c.guest.outside_effect()?;
    let mut wait = Wait { restarts: false, ..Wait::new("a descriptor", None, deadline) };
    if !signals.is_null() {
        let meanwhile = c.load_long(signals)? as u64;
        wait.mask_after = Some(signal::mask(c));
        signal::set_mask(c, meanwhile);
        // It waits at least for a moment, in which a signal that was pending can interrupt it.
        wait.deadline = deadline.map(|deadline| deadline.max(c.guest.now() + 1));
    }
    retry(c, wait, move |c, turn| match count_ready(c, turn == Turn::Late)? {
        0 if turn != Turn::Late => Err(Errno::AGAIN.into()),
        ready => c.give(ready),
    })
}

/// Those of `wanted` that hold for a descriptor. Whoever brought them about is ordered before the running thread.
fn events(c: &mut Call<'_>, number: i32, wanted: u32) -> Result<u32, Errno> {
    if c.state.get::<Descriptors>().get(number)?.is_host_stream {
        host_stream::await_change(c);
    }
    let file = c.state.get::<Descriptors>().get(number)?;
    let events = file.events() & wanted;
    if let Some(channel) = file.channel().filter(|_| events & !(event::WRITABLE | event::BAND_WRITABLE) != 0) {
        c.guest.acquire(channel.anchor().incoming());
    }
    Ok(events)
}

pub(crate) fn ppoll(c: &mut Call<'_>, timeout: Timeout) -> LibraryResult {
    let (array, count, signals) = (c.pointer(0)?, c.size(1)?, c.pointer(3)?);
    let limit = TimeLimit::from_argument(c, 2, timeout)?;
    wait_for_events(c, limit.deadline, signals, move |c, _| {
        limit.store_remainder(c)?;
        poll(c, array, count)
    })
}

fn poll(c: &mut Call<'_>, array: Pointer, count: u64) -> Result<usize, Failure> {
    const INVALID: u32 = 0x20;
    if count > MAX_DESCRIPTORS as u64 {
        return Err(Errno::INVAL.into());
    }
    let mut ready = 0;
    for entry in (0..count).map(|index| array.offset(index * 8)) {
        let (number, mut found) = (c.load_int(entry)?, 0);
        if number >= 0 {
            let wanted = c.load_defined(entry.offset(4), Kind::Int(16))?.bits.low_u64() as u32;
            found = events(c, number, wanted | event::HUNG_UP | event::ERROR).unwrap_or(INVALID);
        }
        c.write_record(entry.offset(6), 2, &[(0, 2, found.into())])?;
        ready += usize::from(found != 0);
    }
    Ok(ready)
}

pub(crate) fn pselect(c: &mut Call<'_>, timeout: Timeout, signals: Pointer) -> LibraryResult {
    let limit = TimeLimit::from_argument(c, 4, timeout)?;
    select(c, limit, signals)
}

fn select(c: &mut Call<'_>, limit: TimeLimit, signals: Pointer) -> LibraryResult {
    let count = u64::try_from(c.int(0)?.min(MAX_DESCRIPTORS)).map_err(|_| Errno::INVAL)?;
    let sets = [c.pointer(1)?, c.pointer(2)?, c.pointer(3)?];
    wait_for_events(c, limit.deadline, signals, move |c, is_last| {
        limit.store_remainder(c)?;
        select_now(c, count, sets, is_last)
    })
}

/// The sets change only if this is the answer.
fn select_now(c: &mut Call<'_>, count: u64, sets: [Pointer; 3], is_last: bool) -> Result<usize, Failure> {
    let (mut answers, mut ready) = (Vec::new(), 0);
    let meanings = [event::READABLE | event::HUNG_UP | event::ERROR, event::WRITABLE | event::ERROR, event::URGENT];
    for (set, meaning) in sets.into_iter().zip(meanings).filter(|(set, _)| !set.is_null() && count > 0) {
        let wanted = c.guest.inspect(set, count.div_ceil(8))?.to_vec();
        // Linux writes whole words.
        let mut answer = vec![0; wanted.len().next_multiple_of(8)];
        for number in (0..count as usize).filter(|number| wanted[number / 8] >> (number % 8) & 1 != 0) {
            let is_ready = events(c, number as i32, meaning)? != 0;
            answer[number / 8] |= u8::from(is_ready) << (number % 8);
            ready += usize::from(is_ready);
        }
        answers.push((set, answer));
    }
    if ready > 0 || is_last {
        answers.into_iter().try_for_each(|(set, answer)| c.guest.write(set, &answer))?;
    }
    Ok(ready)
}
