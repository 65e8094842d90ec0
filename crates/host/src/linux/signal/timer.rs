//! Timers that send a signal. While any is set, a thread of the library's own waits for the first of them.

use std::collections::BTreeMap;

use llvet_machine::{Kind, Pointer, Reply};
use llvet_semantics::{Scalar, Stop};

use super::send::enqueue;
use super::state::Signals;
use super::{ALARM, BEFORE_DELIVERY, bit};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::{Clock, SECOND, load_time, store_time};
use crate::linux::process::mail::{Cause, Sent};
use crate::linux::wait::{wait_on, wake_waiters};

/// What the library's thread waits on. No object has this address.
const TIMERS: u64 = 4;
/// The number of the timer that `alarm` and `setitimer` share.
const ALARM_TIMER: i32 = -1;
const MAX_TIMERS: usize = 4096;
const MICROSECOND: u64 = 1000;

/// A timer's setting, in nanoseconds. A `left` of zero means that it is not running.
#[derive(Clone, Copy, Default)]
struct Setting {
    interval: u64,
    left: u64,
}

#[derive(Clone)]
struct Timer {
    clock: Clock,
    /// `None` for one that is only read.
    signal: Option<Sent>,
    /// When it expires, on the machine's clock.
    deadline: Option<u64>,
    interval: u64,
    /// How many expiries its latest signal stands for, besides one.
    overruns: u64,
}

#[derive(Clone, Default)]
pub(super) struct Timers {
    all: BTreeMap<i32, Timer>,
    made: i32,
    has_keeper: bool,
}

impl Timers {
    /// Only the alarm outlasts an `exec`.
    pub fn after_exec(mut self) -> Self {
        self.all.retain(|&number, _| number == ALARM_TIMER);
        Self { all: self.all, ..Self::default() }
    }

    fn earliest(&self) -> Option<u64> {
        self.all.values().filter_map(|timer| timer.deadline).min()
    }
}

pub(super) const FUNCTIONS: Table = &[
    on_linux64("alarm", sig!(fn(Int) -> Int), |c| {
        let left = u64::from(c.int(0)? as u32) * SECOND;
        let old = set(c, ALARM_TIMER, Setting { interval: 0, left })?.left;
        c.give(if old == 0 { 0 } else { ((old + SECOND / 2) / SECOND).max(1) })
    }),
    on_linux64("ualarm", sig!(fn(Int, Int) -> Int), |c| {
        let [left, interval] = [c.int(0)?, c.int(1)?].map(|time| u64::from(time as u32) * MICROSECOND);
        if left >= SECOND || interval >= SECOND {
            return Err(Errno::INVAL.into());
        }
        let old = set(c, ALARM_TIMER, Setting { interval, left })?;
        c.give(old.left / MICROSECOND)
    }),
    on_linux64("setitimer", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        let (is_real, new, old) = (is_real_timer(c)?, c.pointer(1)?, c.pointer(2)?);
        let new = if new.is_null() { Setting::default() } else { load_setting(c, new, MICROSECOND)? };
        if !is_real && new.left != 0 {
            return Err(c.unsupported(format_args!("by processor time")).into());
        }
        let previous = if is_real { set(c, ALARM_TIMER, new)? } else { Setting::default() };
        give_setting(c, old, previous, MICROSECOND)
    }),
    on_linux64("getitimer", sig!(fn(Int, Ptr) -> Int), |c| {
        let setting = if is_real_timer(c)? { get(c, ALARM_TIMER)? } else { Setting::default() };
        let record = c.pointer(1)?;
        give_setting(c, record, setting, MICROSECOND)
    }),
    on_linux64("timer_create", sig!(fn(Int, Ptr, Ptr) -> Int), timer_create),
    on_linux64("timer_delete", sig!(fn(Ptr) -> Int), |c| {
        let number = timer_argument(c)?;
        set(c, number, Setting::default())?;
        timers(c).all.remove(&number);
        c.give(0)
    }),
    on_linux64("timer_settime", sig!(fn(Ptr, Int, Ptr, Ptr) -> Int), |c| {
        const ABSOLUTE: i32 = 1;
        let (number, flags, new, old) = (timer_argument(c)?, c.int(1)?, c.pointer(2)?, c.pointer(3)?);
        let mut new = load_setting(c, new, 1)?;
        if flags & ABSOLUTE != 0 && new.left != 0 {
            let clock = timer(c, number)?.clock;
            new.left = new.left.saturating_sub(clock.read(c)).max(1);
        }
        let previous = set(c, number, new)?;
        give_setting(c, old, previous, 1)
    }),
    on_linux64("timer_gettime", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (number, record) = (timer_argument(c)?, c.pointer(1)?);
        let setting = get(c, number)?;
        give_setting(c, record, setting, 1)
    }),
    on_linux64("timer_getoverrun", sig!(fn(Ptr) -> Int), |c| {
        let number = timer_argument(c)?;
        let overruns = timer(c, number)?.overruns;
        c.give(overruns.min(i32::MAX as u64))
    }),
];

fn timers<'a>(c: &'a mut Call<'_>) -> &'a mut Timers {
    &mut c.state.get_mut::<Signals>().timers
}

fn timer<'a>(c: &'a mut Call<'_>, number: i32) -> Result<&'a mut Timer, Errno> {
    let all = &mut timers(c).all;
    if number == ALARM_TIMER {
        let signal = Some(Sent { signal: ALARM, target: None, cause: Cause::Kernel });
        all.entry(number).or_insert(Timer {
            clock: Clock::Monotonic,
            signal,
            deadline: None,
            interval: 0,
            overruns: 0,
        });
    }
    all.get_mut(&number).ok_or(Errno::INVAL)
}

fn timer_argument(c: &mut Call<'_>) -> Result<i32, Failure> {
    Ok(i32::try_from(c.pointer(0)?.address).map_err(|_| Errno::INVAL)?)
}

/// Whether argument 0 is `ITIMER_REAL`, and not one of the two that count processor time.
fn is_real_timer(c: &mut Call<'_>) -> Result<bool, Failure> {
    match c.int(0)? {
        which @ 0..=2 => Ok(which == 0),
        _ => Err(Errno::INVAL.into()),
    }
}

fn timer_create(c: &mut Call<'_>) -> LibraryResult {
    const BY_SIGNAL: i32 = 0;
    const SILENT: i32 = 1;
    let (clock, event, result) = (Clock::numbered(c.int(0)?)?, c.pointer(1)?, c.pointer(2)?);
    if clock != Clock::Real && clock != Clock::Monotonic {
        return Err(c.unsupported(format_args!("by processor time")).into());
    } else if timers(c).all.len() >= MAX_TIMERS {
        return Err(Errno::AGAIN.into());
    }
    let number = timers(c).made;
    let sent = |signal, value| Sent { signal, target: None, cause: Cause::Timer(number, value) };
    let signal = match (!event.is_null()).then(|| c.load_int(event.offset(12))).transpose()? {
        None => Some(sent(ALARM, Scalar::int(64, number as u64))),
        Some(SILENT) => None,
        Some(BY_SIGNAL) => {
            let signal = c.load_int(event.offset(8))?;
            bit(signal)?;
            Some(sent(signal, c.guest.load(event, Kind::Pointer)?))
        }
        Some(_) => return Err(c.unsupported(format_args!("that notifies a thread")).into()),
    };
    c.store_long(result, number.into())?;
    timers(c).made = number.checked_add(1).ok_or(Errno::AGAIN)?;
    timers(c).all.insert(number, Timer { clock, signal, deadline: None, interval: 0, overruns: 0 });
    c.give(0)
}

/// Reads two times, whose fractions count in `unit` nanoseconds.
fn load_setting(c: &mut Call<'_>, record: Pointer, unit: u64) -> Result<Setting, Failure> {
    let mut load = |at: Pointer| -> Result<u64, Failure> { Ok(load_time(c, at, unit)?.ok_or(Errno::INVAL)?) };
    Ok(Setting { interval: load(record)?, left: load(record.offset(16))? })
}

fn give_setting(c: &mut Call<'_>, record: Pointer, setting: Setting, unit: u64) -> LibraryResult {
    if !record.is_null() {
        store_time(c, record, setting.interval, unit)?;
        store_time(c, record.offset(16), setting.left.next_multiple_of(unit), unit)?;
    }
    c.give(0)
}

fn get(c: &mut Call<'_>, number: i32) -> Result<Setting, Errno> {
    let now = c.guest.now();
    let Timer { interval, deadline, .. } = *timer(c, number)?;
    Ok(Setting { interval, left: deadline.map_or(0, |deadline| deadline.saturating_sub(now).max(1)) })
}

/// Gives the old setting.
fn set(c: &mut Call<'_>, number: i32, Setting { interval, left }: Setting) -> Result<Setting, Failure> {
    let (old, now) = (get(c, number)?, c.guest.now());
    let timer = timer(c, number)?;
    (timer.deadline, timer.interval) = if left == 0 { (None, 0) } else { (Some(now.saturating_add(left)), interval) };
    c.guest.release(BEFORE_DELIVERY);
    wake_waiters(c, TIMERS, usize::MAX);
    restart_timers(c)?;
    Ok(old)
}

/// Starts the thread that keeps the time, if a timer needs it.
pub(crate) fn restart_timers(c: &mut Call<'_>) -> Result<(), Stop> {
    if timers(c).earliest().is_some() && !std::mem::replace(&mut timers(c).has_keeper, true) {
        let keeper = c.guest.spawn(c.then(|c, _| keep_time(c)))?;
        c.state.get_mut::<Signals>().threads.entry(keeper).or_default().mask = u64::MAX;
    }
    Ok(())
}

fn keep_time(c: &mut Call<'_>) -> LibraryResult {
    let (now, mut due) = (c.guest.now(), Vec::new());
    for timer in timers(c).all.values_mut() {
        let Some(deadline) = timer.deadline.filter(|&deadline| deadline <= now) else { continue };
        let missed = (now - deadline).checked_div(timer.interval);
        timer.overruns = missed.unwrap_or(0);
        timer.deadline = missed.map(|missed| deadline.saturating_add((missed + 1) * timer.interval));
        due.extend(timer.signal.clone());
    }
    for sent in due {
        // Whatever its signal, a timer has only one pending.
        let number = |sent: &Sent| if let Cause::Timer(number, _) = sent.cause { Some(number) } else { None };
        let pending = &c.state.get::<Signals>().pending;
        match number(&sent).filter(|&own| pending.iter().any(|other| number(other) == Some(own))) {
            Some(own) => timer(c, own)?.overruns += 1,
            None => enqueue(c, sent)?,
        }
    }
    let Some(deadline) = timers(c).earliest() else {
        timers(c).has_keeper = false;
        c.state.get_mut::<Signals>().threads.remove(&c.guest.thread());
        return Ok(Reply::EndThread);
    };
    wait_on(c, TIMERS, "its timer".into(), Some(deadline), |c, _| keep_time(c))
}
