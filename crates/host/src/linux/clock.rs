//! Clocks and sleeping. Every clock follows the machine's, which counts steps, so runs repeat and sleeping is free.

use std::cell::Cell;
use std::time::UNIX_EPOCH;

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use llvet_semantics::float::Round;

use super::cancellation::wait_interruptibly;
use super::process::children_time;
use super::reality::is_real;
use crate::call::{Call, Errno, Failure, LibraryResult, Part, Table, on_linux, on_posix, on_unix, portable, sig};

pub(crate) const SECOND: u64 = 1_000_000_000;
/// When a run begins, unless it is on the real system, in nanoseconds since 1970: the first moment of 2025.
pub(crate) const START: u64 = 1_735_689_600 * SECOND;
/// How long the system has been up by then.
const UPTIME: u64 = 1000 * SECOND;

/// What the clocks show when the machine's is at zero, in nanoseconds.
pub(crate) struct Origins {
    /// On the real system it grows, so that the date keeps up with the times of the host's files.
    date: Cell<u64>,
    uptime: u64,
}

impl Default for Origins {
    fn default() -> Self {
        Self { date: START.into(), uptime: UPTIME }
    }
}

impl Part for Origins {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Origins {
    /// Programs seed the names of their files with the uptime, so no two runs may share it.
    pub(crate) fn real() -> Self {
        Self { date: host_date().into(), uptime: UPTIME + host_date().saturating_sub(START) }
    }
}

fn host_date() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    Real,
    Monotonic,
    /// It stands still while every thread waits.
    Processor,
}

impl Clock {
    /// What it shows when the machine's clock is at zero, in nanoseconds.
    pub(crate) fn origin(self, c: &Call<'_>) -> u64 {
        let Origins { date, uptime } = c.state.get::<Origins>();
        match self {
            Self::Real if is_real(c) => {
                date.set(date.get().max(host_date().saturating_sub(c.guest.now())));
                date.get()
            }
            Self::Real => date.get(),
            Self::Monotonic => *uptime,
            Self::Processor => 0,
        }
    }

    /// What it shows now, in nanoseconds.
    pub(crate) fn read(self, c: &Call<'_>) -> u64 {
        if self == Self::Processor { c.guest.busy_time() } else { self.origin(c).saturating_add(c.guest.now()) }
    }

    /// The clock that a `clockid_t` names, if a lock or a condition variable can wait by it.
    pub(crate) fn for_waiting(id: i32) -> Result<Self, Errno> {
        if matches!(id, 0 | 1) { Self::numbered(id) } else { Err(Errno::INVAL) }
    }

    /// The clock that a `clockid_t` names.
    pub(crate) fn numbered(id: i32) -> Result<Self, Errno> {
        match id {
            // `CLOCK_TAI` too, until somebody tells the kernel of the leap seconds.
            0 | 5 | 11 => Ok(Self::Real),
            1 | 4 | 6 | 7 => Ok(Self::Monotonic),
            2 | 3 => Ok(Self::Processor),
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
    portable("clock", sig!(fn() -> Long), |c| c.give(Clock::Processor.read(c) / 1000)),
    on_unix("difftime", sig!(fn(Long, Long) -> Double), |c| {
        let difference = i128::from(c.long(0)?) - i128::from(c.long(1)?);
        if difference as f64 as i128 != difference && c.rounding() != Round::NearestTiesToEven {
            return Err(c.unsupported(format_args!("that must round in a mode other than `FE_TONEAREST`")).into());
        }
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
            0 | 1 => Clock::Processor.read(c),
            _ => return Err(Errno::INVAL.into()),
        };
        let usage = c.pointer(1)?;
        store_usage(c, usage, time)?;
        c.give(0)
    }),
    on_linux("times", sig!(fn(Ptr) -> Long), |c| {
        const TICK: u64 = SECOND / 100;
        let (record, word, used) = (c.pointer(0)?, c.word_size(), Clock::Processor.read(c));
        if !record.is_null() {
            c.write_record(
                record,
                4 * word,
                &[(0, used), (2 * word, children_time(c))].map(|(at, time)| (at, word as u32, (time / TICK) as i64)),
            )?;
        }
        c.give(Clock::Monotonic.read(c) / TICK)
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
        if clock == Clock::Processor {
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
    Clock::Real.read(c)
}

/// The nanoseconds in a `timespec` or a `timeval`, whose fraction counts in `unit` of them, unless it is negative.
pub(crate) fn load_time(c: &mut Call<'_>, time: Pointer, unit: u64) -> Result<Option<u64>, Failure> {
    /// About 146 years. Adding the clock to it cannot overflow.
    const LATEST: u64 = u64::MAX / 4;
    let (seconds, fraction) = (c.load_long(time)?, c.load_long(time.offset(c.word_size()))? as u64);
    if fraction >= SECOND / unit {
        return Err(Errno::INVAL.into());
    }
    let seconds = u64::try_from(seconds).ok();
    Ok(seconds.map(|seconds| seconds.saturating_mul(SECOND).saturating_add(fraction * unit).min(LATEST)))
}

/// The nanoseconds in a `timespec`, which must not be negative.
pub(super) fn load_duration(c: &mut Call<'_>, time: Pointer) -> Result<u64, Failure> {
    Ok(load_time(c, time, 1)?.ok_or(Errno::INVAL)?)
}

/// The moment on the machine's clock when `clock` shows the `timespec` that an argument points to.
pub(crate) fn deadline_at(c: &mut Call<'_>, index: usize, clock: Clock) -> Result<u64, Failure> {
    let time = c.pointer(index)?;
    Ok(load_duration(c, time)?.saturating_sub(clock.origin(c)))
}

/// The same for the library's own waits. The kernel refuses a negative time, but to them it is long past.
pub(crate) fn lenient_deadline_at(c: &mut Call<'_>, index: usize, clock: Clock) -> Result<u64, Failure> {
    let time = c.pointer(index)?;
    Ok(load_time(c, time, 1)?.unwrap_or(0).saturating_sub(clock.origin(c)))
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

/// Fills a `struct rusage`, of which only the time in user mode is kept.
pub(crate) fn store_usage(c: &mut Call<'_>, record: Pointer, time: u64) -> Result<(), Stop> {
    c.zero(record, 18 * c.word_size())?;
    write_time(c, record, time, 1000)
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
