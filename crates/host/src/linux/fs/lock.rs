//! Advisory locks on files: those of `flock`, and the ranges of `fcntl` and `lockf`. The two kinds ignore each other.
//!
//! A lock names its holder weakly, so it ends when the open file or the process's table of descriptors is dropped.

use std::io::SeekFrom;
use std::ops::Range;
use std::rc::{Rc, Weak};

use llvet_machine::{Kind, Pointer, SyncId};

use super::Identity;
use super::descriptor::{Descriptors, descriptor_metadata};
use super::io::descriptor_argument;
use super::waiting::{Wait, retry, wake_all};
use crate::call::{Call, Errno, Failure, LibraryResult, Part, Table, on_linux64, sig};
use crate::linux::process::process_id;

/// Orders whoever takes a lock after those who held one. No object has this address.
const LOCKS: SyncId = SyncId(5);
/// The end of a range that covers whatever the file grows to.
const ENDLESS: u64 = 1 << 63;

// The offsets in `struct flock`, which starts with the mode.
const WHENCE: u64 = 2;
const START: u64 = 8;
const LENGTH: u64 = 16;
const HOLDER: u64 = 24;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("flock", sig!(fn(Int, Int) -> Int), flock).calling_back(),
    on_linux64("lockf lockf64", sig!(fn(Int, Int, Long) -> Int), lockf).calling_back(),
];

/// Stands for an open file or a process. A copy, such as a child's, holds nothing.
#[derive(Default)]
pub(super) struct Holder(Rc<()>);

impl Clone for Holder {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// With the numbers of `F_RDLCK` and its kin.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shared = 0,
    Exclusive = 1,
    Unlocked = 2,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// That of `flock`.
    WholeFile,
    RangeOfProcess,
    RangeOfOpenFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Test,
    Try,
    Wait,
}

#[derive(Clone)]
struct Lock {
    holder: Weak<()>,
    /// What `F_GETLK` says of the holder.
    process: i64,
    style: Style,
    file: Identity,
    range: Range<u64>,
    mode: Mode,
}

impl Lock {
    fn new(c: &Call<'_>, number: i32, style: Style, range: Range<u64>, mode: Mode) -> Result<Self, Errno> {
        let (table, file) = (c.state.get::<Descriptors>(), descriptor_metadata(c, number)?.identity());
        table.get(number)?.require_contents()?;
        let (holder, process) = match style {
            Style::RangeOfProcess => (Rc::downgrade(&table.holder.0), i64::from(process_id(c))),
            _ => (Rc::downgrade(&table.get(number)?.holder.0), -1),
        };
        Ok(Self { holder, process, style, file, range, mode })
    }

    fn is_of_same_kind(&self, other: &Self) -> bool {
        self.file == other.file && (self.style == Style::WholeFile) == (other.style == Style::WholeFile)
    }

    fn excludes(&self, wanted: &Self) -> bool {
        let overlaps = self.range.start < wanted.range.end && wanted.range.start < self.range.end;
        let is_other = self.holder.strong_count() > 0 && !self.holder.ptr_eq(&wanted.holder);
        let is_shared = self.mode == Mode::Shared && wanted.mode == Mode::Shared;
        self.is_of_same_kind(wanted) && overlaps && is_other && !is_shared && wanted.mode != Mode::Unlocked
    }
}

/// The locks of all processes.
#[derive(Default)]
struct Locks {
    held: Vec<Lock>,
    /// Each lasts as long as the call that waits for it.
    awaited: Vec<Weak<Lock>>,
}

impl Part for Locks {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Locks {
    fn obstacle(&self, wanted: &Lock) -> Option<&Lock> {
        self.held.iter().filter(|held| held.excludes(wanted)).min_by_key(|held| held.range.start)
    }

    /// Whether the process in the way waits, through any number of others, for the one that wants this lock.
    fn would_deadlock(&self, wanted: &Lock) -> bool {
        let awaited: Vec<_> = self.awaited.iter().filter_map(Weak::upgrade).collect();
        let next = |obstacle: &&Lock| self.obstacle(awaited.iter().find(|it| it.holder.ptr_eq(&obstacle.holder))?);
        let chain = std::iter::successors(self.obstacle(wanted), next);
        chain.take(awaited.len() + 1).any(|obstacle| obstacle.holder.ptr_eq(&wanted.holder))
    }

    /// Replaces what the holder has in the range. Neighbours of the same mode become one lock.
    fn apply(&mut self, mut new: Lock) {
        let cut = new.range.clone();
        for old in std::mem::take(&mut self.held).into_iter().filter(|old| old.holder.strong_count() > 0) {
            let Range { start, end } = old.range;
            if !old.is_of_same_kind(&new) || !old.holder.ptr_eq(&new.holder) || end < cut.start || cut.end < start {
                self.held.push(old);
            } else if old.mode == new.mode {
                new.range = new.range.start.min(start)..new.range.end.max(end);
            } else {
                let rests = [start..cut.start, cut.end..end].into_iter().filter(|range| !range.is_empty());
                self.held.extend(rests.map(|range| Lock { range, ..old.clone() }));
            }
        }
        self.held.extend(Some(new).filter(|new| new.mode != Mode::Unlocked));
    }
}

fn apply(c: &mut Call<'_>, lock: Lock) {
    c.guest.acquire(LOCKS);
    c.guest.release(LOCKS);
    c.state.get_mut::<Locks>().apply(lock);
    wake_all(c);
}

/// A process loses all its ranges of a file when it closes any descriptor of that file.
pub(super) fn release_on_closing(c: &mut Call<'_>, number: i32) {
    if !c.state.get::<Locks>().held.is_empty()
        && let Ok(unlocking) = Lock::new(c, number, Style::RangeOfProcess, 0..ENDLESS, Mode::Unlocked)
    {
        apply(c, unlocking);
    }
}

fn take(c: &mut Call<'_>, number: i32, wanted: Lock, request: Request) -> LibraryResult {
    let wanted = Rc::new(wanted);
    let detects_deadlock = wanted.style == Style::RangeOfProcess && request == Request::Wait;
    if detects_deadlock {
        let awaited = &mut c.state.get_mut::<Locks>().awaited;
        awaited.retain(|lock| lock.strong_count() > 0);
        awaited.push(Rc::downgrade(&wanted));
    }
    let deadline = if request == Request::Wait { None } else { Wait::NEVER_WAITS };
    retry(c, Wait::new("a lock on", Some(number), deadline), move |c, _| {
        let locks = c.state.get::<Locks>();
        if locks.obstacle(&wanted).is_some() {
            let is_hopeless = detects_deadlock && locks.would_deadlock(&wanted);
            return Err(if is_hopeless { Errno::DEADLK } else { Errno::AGAIN }.into());
        }
        apply(c, Lock::clone(&wanted));
        c.give(0)
    })
}

fn flock(c: &mut Call<'_>) -> LibraryResult {
    const NO_WAIT: i32 = 4;
    let (number, operation) = (descriptor_argument(c, 0)?, c.int(1)?);
    let mode = match operation & !NO_WAIT {
        1 => Mode::Shared,
        2 => Mode::Exclusive,
        8 => Mode::Unlocked,
        _ => return Err(Errno::INVAL.into()),
    };
    let wanted = Lock::new(c, number, Style::WholeFile, 0..ENDLESS, mode)?;
    // A change of mode gives up the old lock first, even if it then fails.
    apply(c, Lock { mode: Mode::Unlocked, ..wanted.clone() });
    take(c, number, wanted, if operation & NO_WAIT == 0 { Request::Wait } else { Request::Try })
}

/// The bytes that a start, counted as `lseek` does, and a length of either sign stand for.
fn range_of(c: &Call<'_>, number: i32, whence: u64, start: i64, length: i64) -> Result<Range<u64>, Errno> {
    let base = match whence {
        0 => 0,
        1 => c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0)).unwrap_or(0),
        2 => descriptor_metadata(c, number)?.size,
        _ => return Err(Errno::INVAL),
    };
    let one_end = i128::from(base) + i128::from(start);
    let other_end = if length == 0 { ENDLESS.into() } else { one_end + i128::from(length) };
    match (one_end.min(other_end), one_end.max(other_end)) {
        (..0, _) => Err(Errno::INVAL),
        (start, end) if start == end || end > ENDLESS.into() => Err(Errno::OVERFLOW),
        (start, end) => Ok(start as u64..end as u64),
    }
}

fn take_range(c: &mut Call<'_>, number: i32, wanted: Lock, request: Request) -> LibraryResult {
    let flags = c.state.get::<Descriptors>().get(number)?.flags;
    match wanted.mode {
        Mode::Shared if !flags.can_read() => Err(Errno::BADF.into()),
        Mode::Exclusive if !flags.can_write() => Err(Errno::BADF.into()),
        _ => take(c, number, wanted, request),
    }
}

fn load_lock(c: &mut Call<'_>, number: i32, record: Pointer, style: Style) -> Result<Lock, Failure> {
    let mut short = |offset| c.load_defined(record.offset(offset), Kind::Int(16)).map(|it| it.bits.low_u64());
    let (mode, whence) = (short(0)?, short(WHENCE)?);
    let mode = *[Mode::Shared, Mode::Exclusive, Mode::Unlocked].get(mode as usize).ok_or(Errno::INVAL)?;
    let (start, length) = (c.load_long(record.offset(START))?, c.load_long(record.offset(LENGTH))?);
    if style == Style::RangeOfOpenFile && c.load_int(record.offset(HOLDER))? != 0 {
        return Err(Errno::INVAL.into());
    }
    Ok(Lock::new(c, number, style, range_of(c, number, whence, start, length)?, mode)?)
}

/// Does what `fcntl` does with a `struct flock`.
pub(super) fn control_lock(c: &mut Call<'_>, number: i32, style: Style, request: Request) -> LibraryResult {
    let record = c.pointer(2)?;
    let wanted = load_lock(c, number, record, style)?;
    if request != Request::Test {
        return take_range(c, number, wanted, request);
    } else if wanted.mode == Mode::Unlocked {
        return Err(Errno::INVAL.into());
    }
    match c.state.get::<Locks>().obstacle(&wanted).cloned() {
        None => c.write_record(record, 2, &[(0, 2, Mode::Unlocked as i64)])?,
        Some(Lock { mode, range: Range { start, end }, process, .. }) => {
            let length = if end == ENDLESS { 0 } else { end - start };
            let fields =
                [(0, 2, mode as i64), (START, 8, start as i64), (LENGTH, 8, length as i64), (HOLDER, 4, process)];
            c.write_record(record, HOLDER + 4, &fields)?;
        }
    }
    c.give(0)
}

fn lockf(c: &mut Call<'_>) -> LibraryResult {
    let (number, length) = (descriptor_argument(c, 0)?, c.long(2)?);
    let (mode, request) = match c.int(1)? {
        0 => (Mode::Unlocked, Request::Try),
        1 => (Mode::Exclusive, Request::Wait),
        2 => (Mode::Exclusive, Request::Try),
        3 => (Mode::Shared, Request::Test),
        _ => return Err(Errno::INVAL.into()),
    };
    let wanted = Lock::new(c, number, Style::RangeOfProcess, range_of(c, number, 1, 0, length)?, mode)?;
    match request {
        Request::Test if c.state.get::<Locks>().obstacle(&wanted).is_some() => Err(Errno::ACCES.into()),
        Request::Test => c.give(0),
        _ => take_range(c, number, wanted, request),
    }
}
