//! Clocks and sleeping. Every clock follows the machine's, which counts steps, so runs repeat and sleeping is free.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::cancellation::wait_interruptibly;
use super::process::children_time;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_posix, on_unix, portable, sig};

pub(crate) const SECOND: u64 = 1_000_000_000;
/// When every run begins, in nanoseconds since 1970: the first moment of 2025.
pub(crate) const START: u64 = 1_735_689_600 * SECOND;
/// How long the system has been up by then.
const UPTIME: u64 = 1000 * SECOND;

/// A clock, as what it shows when the run begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Clock(u64);

impl Clock {
    pub(crate) const REAL: Self = Self(START);
    pub(crate) const MONOTONIC: Self = Self(UPTIME);
    /// It stands still while every thread waits.
    const PROCESSOR: Self = Self(0);

    /// What it shows when the run begins, in nanoseconds.
    pub(crate) fn origin(self) -> u64 {
        self.0
    }

    /// What it shows now, in nanoseconds.
    fn read(self, c: &Call<'_>) -> u64 {
        if self == Self::PROCESSOR { c.guest.busy_time() } else { self.0.saturating_add(c.guest.now()) }
    }

    /// The clock that a `clockid_t` names, if a lock or a condition variable can wait by it.
    pub(crate) fn for_waiting(id: i32) -> Result<Self, Errno> {
        if matches!(id, 0 | 1) { Self::numbered(id) } else { Err(Errno::INVAL) }
    }

    /// The clock that a `clockid_t` names.
    pub(crate) fn numbered(id: i32) -> Result<Self, Errno> {
        match id {
            // `CLOCK_TAI` too, until somebody tells the kernel of the leap seconds.
            0 | 5 | 11 => Ok(Self::REAL),
            1 | 4 | 6 | 7 => Ok(Self::MONOTONIC),
            2 | 3 => Ok(Self::PROCESSOR),
            _ => Err(Errno::INVAL),
        }
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_unix("time", sig!(fn(Ptr) -> Long), |c| {
        let (result, seconds) = (c.pointer(0)?, real_time(c) / SECOND);
        if !result.is_null() {
            c.store_long(result, seconds as i64)?;
        }
        c.give(seconds)
    }),
    portable("clock", sig!(fn() -> Long), |c| c.give(Clock::PROCESSOR.read(c) / 1000)),
    on_unix("difftime", sig!(fn(Long, Long) -> Double), |c| {
        let difference = i128::from(c.long(0)?) - i128::from(c.long(1)?);
        c.give(difference as f64)
    }),
    on_unix("gettimeofday", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (time, zone) = (c.pointer(0)?, c.pointer(1)?);
        store_time(c, time, real_time(c), 1000)?;
        c.zero(zone, if zone.is_null() { 0 } else { 8 })?;
        c.give(0)
    }),
    on_linux("clock_gettime", sig!(fn(Int, Ptr) -> Int), |c| {
        let (clock, result) = (Clock::numbered(c.int(0)?)?, c.pointer(1)?);
        write_time(c, result, clock.read(c), 1)?;
        c.give(0)
    }),
    on_linux("clock_getres", sig!(fn(Int, Ptr) -> Int), |c| {
        let (_, result) = (Clock::numbered(c.int(0)?)?, c.pointer(1)?);
        store_time(c, result, 1, 1)?;
        c.give(0)
    }),
    on_linux("timespec_get", sig!(fn(Ptr, Int) -> Int), |c| {
        const TIME_UTC: i32 = 1;
        let (result, is_known) = (c.pointer(0)?, c.int(1)? == TIME_UTC);
        if is_known {
            write_time(c, result, real_time(c), 1)?;
        }
        c.give(is_known)
    }),
    on_linux("getrusage", sig!(fn(Int, Ptr) -> Int), |c| {
        const CHILDREN: i32 = -1;
        let time = match c.int(0)? {
            CHILDREN => children_time(c),
            0 | 1 => Clock::PROCESSOR.read(c),
            _ => return Err(Errno::INVAL.into()),
        };
        let usage = c.pointer(1)?;
        c.zero(usage, 18 * c.word_size())?;
        store_time(c, usage, time, 1000)?;
        c.give(0)
    }),
    on_linux("times", sig!(fn(Ptr) -> Long), |c| {
        const TICK: u64 = SECOND / 100;
        let (record, word, used) = (c.pointer(0)?, c.word_size(), Clock::PROCESSOR.read(c));
        if !record.is_null() {
            c.write_record(
                record,
                4 * word,
                &[(0, used), (2 * word, children_time(c))].map(|(at, time)| (at, word as u32, (time / TICK) as i64)),
            )?;
        }
        c.give(Clock::MONOTONIC.read(c) / TICK)
    }),
    on_posix("sleep", sig!(fn(Int) -> Int), |c| {
        let duration = u64::from(c.int(0)? as u32) * SECOND;
        sleep_until(c, c.guest.now().saturating_add(duration), |c, left| {
            c.set_errno(Errno::INTR)?;
            c.give(left / SECOND)
        })
    })
    .calling_back(),
    on_posix("usleep", sig!(fn(Int) -> Int), |c| {
        let duration = u64::from(c.int(0)? as u32) * 1000;
        sleep_noting_rest(c, c.guest.now().saturating_add(duration), Pointer::NULL)
    })
    .calling_back(),
    on_unix("nanosleep", sig!(fn(Ptr, Ptr) -> Int), nanosleep).calling_back(),
    on_linux("thrd_sleep", sig!(fn(Ptr, Ptr) -> Int), nanosleep).calling_back(),
    on_linux("clock_nanosleep", sig!(fn(Int, Int, Ptr, Ptr) -> ErrorNumber), |c| {
        const ABSOLUTE: i32 = 1;
        let (clock, is_absolute) = (Clock::numbered(c.int(0)?)?, c.int(1)? & ABSOLUTE != 0);
        if clock == Clock::PROCESSOR {
            return Err(c.unsupported(format_args!("by a clock of processor time")).into());
        } else if matches!(c.int(0)?, 4..=6) {
            // The raw clock and the coarse ones have no timers.
            return Err(Errno::OPNOTSUPP.into());
        }
        let deadline = if is_absolute { deadline_at(c, 2, clock)? } else { deadline_after(c, 2)? };
        let rest = if is_absolute { Pointer::NULL } else { c.pointer(3)? };
        sleep_noting_rest(c, deadline, rest)
    })
    .calling_back(),
];

fn nanosleep(c: &mut Call<'_>) -> LibraryResult {
    let (deadline, rest) = (deadline_after(c, 0)?, c.pointer(1)?);
    sleep_noting_rest(c, deadline, rest)
}

/// Nanoseconds since 1970.
pub(crate) fn real_time(c: &Call<'_>) -> u64 {
    Clock::REAL.read(c)
}

/// The nanoseconds in a `timespec`, unless it is negative.
fn load_time(c: &mut Call<'_>, time: Pointer) -> Result<Option<u64>, Failure> {
    /// About 146 years. Adding the clock to it cannot overflow.
    const LATEST: u64 = u64::MAX / 4;
    let (seconds, nanoseconds) = (c.load_long(time)?, c.load_long(time.offset(c.word_size()))? as u64);
    if nanoseconds >= SECOND {
        return Err(Errno::INVAL.into());
    }
    Ok(u64::try_from(seconds)
        .ok()
        .map(|seconds| seconds.saturating_mul(SECOND).saturating_add(nanoseconds).min(LATEST)))
}

/// The nanoseconds in a `timespec`, which must not be negative.
pub(super) fn load_duration(c: &mut Call<'_>, time: Pointer) -> Result<u64, Failure> {
    Ok(load_time(c, time)?.ok_or(Errno::INVAL)?)
}

/// The moment on the machine's clock when `clock` shows the `timespec` that an argument points to.
pub(crate) fn deadline_at(c: &mut Call<'_>, index: usize, clock: Clock) -> Result<u64, Failure> {
    let time = c.pointer(index)?;
    Ok(load_duration(c, time)?.saturating_sub(clock.0))
}

/// The same for the library's own waits. The kernel refuses a negative time, but to them it is long past.
pub(crate) fn lenient_deadline_at(c: &mut Call<'_>, index: usize, clock: Clock) -> Result<u64, Failure> {
    let time = c.pointer(index)?;
    Ok(load_time(c, time)?.unwrap_or(0).saturating_sub(clock.0))
}

/// The moment on the machine's clock when the `timespec` that an argument points to has passed.
pub(crate) fn deadline_after(c: &mut Call<'_>, index: usize) -> Result<u64, Failure> {
    let time = c.pointer(index)?;
    Ok(load_duration(c, time)?.saturating_add(c.guest.now()))
}

/// Stores seconds and their fraction, in `unit` nanoseconds, unless `record` is null.
pub(crate) fn store_time(c: &mut Call<'_>, record: Pointer, nanoseconds: u64, unit: u64) -> Result<(), Stop> {
    if record.is_null() { Ok(()) } else { write_time(c, record, nanoseconds, unit) }
}

fn write_time(c: &mut Call<'_>, record: Pointer, nanoseconds: u64, unit: u64) -> Result<(), Stop> {
    c.store_long(record, (nanoseconds / SECOND) as i64)?;
    c.store_long(record.offset(c.word_size()), (nanoseconds % SECOND / unit) as i64)
}

/// If a signal's handler ends the sleep, the time that is left goes to `rest`, unless that is null.
fn sleep_noting_rest(c: &mut Call<'_>, deadline: u64, rest: Pointer) -> LibraryResult {
    sleep_until(c, deadline, move |c, left| {
        store_time(c, rest, left, 1)?;
        Err(Errno::INTR.into())
    })
}

/// `interrupted` gets the nanoseconds that are left when a signal's handler ends the sleep.
fn sleep_until(
    c: &mut Call<'_>,
    deadline: u64,
    interrupted: impl FnOnce(&mut Call<'_>, u64) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    /// No object has this address, and nobody wakes its waiters.
    const SLEEPERS: u64 = 3;
    wait_interruptibly(
        c,
        SLEEPERS,
        "the end of its sleep".into(),
        Some(deadline),
        move |c, interruption| match deadline.checked_sub(c.guest.now()) {
            Some(left @ 1..) if interruption.is_some() => interrupted(c, left),
            _ => c.give(0),
        },
    )
}
