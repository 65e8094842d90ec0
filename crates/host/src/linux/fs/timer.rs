//! `timerfd`: a timer behind a descriptor.
//!
//! Nothing runs when a timer expires. Whatever may look at one first brings them all up to date by [`Timers::advance`].

use std::cell::Cell;
use std::rc::{Rc, Weak};

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::FileType;
use super::channel::{Anchor, Channel, channel_argument, event, open_channel};
use super::descriptor::OpenFlags;
use super::waiting::announce;
use crate::call::{Call, Errno, LibraryResult, Part, Table, on_linux64, sig};
use crate::linux::clock::{Clock, load_duration, store_time};

/// The offset of `it_value` in `struct itimerspec`, which starts with the interval.
const VALUE: u64 = 16;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("timerfd_create", sig!(fn(Int, Int) -> Int), create),
    on_linux64("timerfd_settime", sig!(fn(Int, Int, Ptr, Ptr) -> Int), set),
    on_linux64("timerfd_gettime", sig!(fn(Int, Ptr) -> Int), |c| {
        let (timer, result) = (channel_argument::<Timer>(c, 0, Errno::INVAL)?, c.pointer(1)?);
        timer.store_setting(c, result)?;
        c.give(0)
    }),
];

/// The timers of all processes.
#[derive(Default)]
pub(super) struct Timers(Vec<Weak<Timer>>);

impl Part for Timers {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Timers {
    /// Counts the expiries up to `now`. Watchers hear of them in the order in which they came.
    pub(super) fn advance(&self, now: u64) {
        let mut due: Vec<_> = self.0.iter().filter_map(Weak::upgrade).filter(|timer| timer.is_due(now)).collect();
        due.sort_by_key(|timer| timer.next.get());
        due.iter().for_each(|timer| timer.expire(now));
    }

    /// When a timer next becomes readable.
    pub(super) fn next_expiry(&self) -> Option<u64> {
        let quiet = self.0.iter().filter_map(Weak::upgrade).filter(|timer| timer.expiries.get() == 0);
        quiet.filter_map(|timer| timer.next.get()).min()
    }
}

struct Timer {
    anchor: Anchor,
    clock: Clock,
    /// On the machine's clock.
    next: Cell<Option<u64>>,
    /// Zero if it does not repeat.
    interval: Cell<u64>,
    /// Those that have not been read.
    expiries: Cell<u64>,
}

impl Timer {
    fn is_due(&self, now: u64) -> bool {
        self.next.get().is_some_and(|next| next <= now)
    }

    fn expire(&self, now: u64) {
        let (first, interval) = (self.next.get().unwrap_or(now), self.interval.get());
        let count = 1 + (now - first).checked_div(interval).unwrap_or(0);
        self.next.set((interval > 0).then(|| first.saturating_add(count.saturating_mul(interval))));
        if self.expiries.replace(self.expiries.get().saturating_add(count)) == 0 {
            self.anchor.notify(event::IN);
        }
    }

    fn store_setting(&self, c: &mut Call<'_>, record: Pointer) -> Result<(), Stop> {
        let now = c.guest.now();
        c.state.get::<Timers>().advance(now);
        store_time(c, record, self.interval.get(), 1)?;
        store_time(c, record.offset(VALUE), self.next.get().map_or(0, |next| next.saturating_sub(now)), 1)
    }
}

impl Channel for Timer {
    fn anchor(&self) -> &Anchor {
        &self.anchor
    }

    fn events(&self) -> u32 {
        event::those([(event::IN, self.expiries.get() > 0)])
    }

    fn read(&self, limit: usize, _: OpenFlags) -> Result<Vec<u8>, Errno> {
        if limit < 8 {
            return Err(Errno::INVAL);
        }
        match self.expiries.take() {
            0 => Err(Errno::AGAIN),
            count => Ok(count.to_le_bytes().to_vec()),
        }
    }
}

fn create(c: &mut Call<'_>) -> LibraryResult {
    let (id, flags) = (c.int(0)?, c.int(1)?);
    let clock = match id {
        _ if flags & !(OpenFlags::NON_BLOCKING | OpenFlags::CLOSE_ON_EXEC) != 0 => Err(Errno::INVAL),
        0 | 1 | 7 => Clock::numbered(id),
        // These would wake a machine that sleeps.
        8 | 9 => Err(Errno::PERM),
        _ => Err(Errno::INVAL),
    }?;
    let (anchor, (next, interval, expiries)) = (Anchor::new(c, FileType::Anonymous), Default::default());
    let timer = Rc::new(Timer { anchor, clock, next, interval, expiries });
    let timers = &mut c.state.get_mut::<Timers>().0;
    timers.retain(|timer| timer.strong_count() > 0);
    timers.push(Rc::downgrade(&timer));
    let number = open_channel(c, timer, flags)?;
    c.give(number)
}

fn set(c: &mut Call<'_>) -> LibraryResult {
    const ABSOLUTE: i32 = 1;
    /// Nobody sets the clock.
    const CANCEL_WHEN_CLOCK_IS_SET: i32 = 2;
    let (flags, new, old) = (c.int(1)?, c.pointer(2)?, c.pointer(3)?);
    let (interval, value) = (load_duration(c, new)?, load_duration(c, new.offset(VALUE))?);
    if flags & !(ABSOLUTE | CANCEL_WHEN_CLOCK_IS_SET) != 0 {
        return Err(Errno::INVAL.into());
    }
    let timer = channel_argument::<Timer>(c, 0, Errno::INVAL)?;
    if !old.is_null() {
        timer.store_setting(c, old)?;
    }
    timer.interval.set(interval);
    timer.expiries.set(0);
    let origin = timer.clock.origin(c);
    match value {
        0 => timer.next.set(None),
        _ if flags & ABSOLUTE == 0 => timer.next.set(Some(c.guest.now().saturating_add(value))),
        _ if value >= origin || interval == 0 => timer.next.set(Some(value.saturating_sub(origin))),
        // It has been repeating since before the machine's clock began.
        _ => {
            let missed = (origin - value).div_ceil(interval);
            timer.expiries.set(missed);
            timer.next.set(Some(value + missed * interval - origin));
            timer.anchor.notify(event::IN);
        }
    }
    announce(c, &*timer);
    c.give(0)
}
