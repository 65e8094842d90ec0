//! Finds data races with vector clocks (LangRef, "Memory Model for Concurrent Operations").
//!
//! Every load sees the latest store, but an atomic operation orders only what its ordering promises. So a race that
//! weak ordering allows is found even though this run read the right value.

use std::ops::Range;

use llvet_ir::AtomicOrdering;
use rangemap::RangeSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Atomic, AtomicKind, ThreadId, Trace};

/// A thread with its own time. Nothing that it does within one epoch is published to another thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch(u64);

/// For each thread, how much of it happens before.
#[derive(Clone, Debug, Default)]
struct Clock(SmallVec<[u32; 8]>);

impl Clock {
    fn of(&self, thread: u32) -> u32 {
        self.0.get(thread as usize).copied().unwrap_or(0)
    }

    fn join(&mut self, other: &Self) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours = (*theirs).max(*ours));
    }

    fn tick(&mut self, thread: ThreadId) {
        let index = thread.0 as usize;
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] = self.0[index].saturating_add(1);
    }
}

#[derive(Clone, Debug, Default)]
struct ThreadClocks {
    now: Clock,
    /// As of its last releasing fence, which later relaxed stores publish.
    fenced: Clock,
    /// What its relaxed loads have seen, which an acquiring fence takes on.
    seen: Clock,
}

/// An access to one word that no later access has made redundant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub thread: u32,
    /// Its thread's own time. [`Races::access`] sets it.
    pub time: u32,
    /// The low bits of the object's serial, since addresses are reused.
    pub object: u32,
    pub trace: Trace,
    /// The bytes of the word that it covered. [`Races::access`] sets it.
    pub mask: u8,
    pub wrote: bool,
    pub atomic: bool,
}

/// What an access races with.
#[derive(Debug)]
pub(crate) struct Race {
    /// One of the earlier accesses.
    pub earlier: Record,
    /// The bytes that race with any of them.
    pub addresses: RangeSet<u64>,
}

impl Race {
    fn add(&mut self, word: u64, bytes: u8) {
        let addresses = (0..8).filter(|byte| bytes >> byte & 1 != 0).map(|byte| 8 * word + byte);
        addresses.for_each(|address| self.addresses.insert(address..address + 1));
    }
}

/// Whether an access leaves a record. Freeing a block does not, since nothing may follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Record,
    Nothing,
}

const WORDS_PER_PAGE: u64 = 128;
type Page = Box<[SmallVec<[Record; 1]>]>;

#[derive(Debug, Default)]
pub(crate) struct Races {
    /// Whether some access may be unordered with a later one.
    watching: bool,
    threads: Vec<ThreadClocks>,
    live: usize,
    /// The joined final clocks of the threads that have ended.
    ended: Clock,
    /// What the last release of each atomic variable published.
    variables: FxHashMap<u64, Clock>,
    /// The same for the host's mutexes and the like.
    locks: FxHashMap<u64, Clock>,
    sequential_fences: Clock,
    pages: FxHashMap<u64, Page>,
}

fn acquires(ordering: AtomicOrdering) -> bool {
    matches!(ordering, AtomicOrdering::Acquire | AtomicOrdering::AcqRel | AtomicOrdering::SeqCst)
}

fn releases(ordering: AtomicOrdering) -> bool {
    matches!(ordering, AtomicOrdering::Release | AtomicOrdering::AcqRel | AtomicOrdering::SeqCst)
}

impl Races {
    #[inline(always)]
    pub fn is_watching(&self) -> bool {
        self.watching
    }

    pub fn epoch(&self, thread: ThreadId) -> Epoch {
        let time = self.threads.get(thread.0 as usize).map_or(0, |clocks| clocks.now.of(thread.0));
        Epoch(u64::from(thread.0) << 32 | u64::from(time))
    }

    pub fn clock(&self, thread: ThreadId) -> &[u32] {
        self.threads.get(thread.0 as usize).map_or(&[], |clocks| &clocks.now.0)
    }

    fn tick(&mut self, running: ThreadId) {
        self.threads[running.0 as usize].now.tick(running);
    }

    pub fn spawn(&mut self, parent: ThreadId, child: ThreadId) {
        if self.threads.is_empty() {
            self.threads.push(ThreadClocks::default());
            self.threads[0].now.tick(parent);
            self.live = 1;
        }
        let mut now = self.threads[parent.0 as usize].now.clone();
        now.tick(child);
        self.tick(parent);
        self.threads.push(ThreadClocks { now, ..ThreadClocks::default() });
        (self.live, self.watching) = (self.live + 1, true);
    }

    pub fn end(&mut self, thread: ThreadId) {
        let mut last = std::mem::take(&mut self.threads[thread.0 as usize]).now;
        // Its last tick came after the release that joining it acquires.
        last.0[thread.0 as usize] -= 1;
        self.ended.join(&last);
        self.live -= 1;
    }

    pub fn release(&mut self, thread: ThreadId, lock: u64) {
        if self.watching {
            self.locks.entry(lock).or_default().join(&self.threads[thread.0 as usize].now);
            self.tick(thread);
        }
    }

    pub fn acquire(&mut self, thread: ThreadId, lock: u64) {
        let Some(published) = self.locks.get(&lock).filter(|_| self.watching) else { return };
        let now = &mut self.threads[thread.0 as usize].now;
        now.join(published);
        // Once the only thread is ordered after all the others, nothing that has happened can race any more.
        if self.live == 1 && (0..).zip(&self.ended.0).all(|(other, &time)| time <= now.of(other)) {
            self.watching = false;
            self.pages.clear();
            self.variables.clear();
            self.locks.clear();
        }
    }

    /// The half of an atomic operation that comes before its access is judged.
    pub fn before_atomic(&mut self, thread: ThreadId, address: u64, Atomic { kind, ordering }: Atomic) {
        if self.watching
            && kind != AtomicKind::Store
            && ordering != AtomicOrdering::Unordered
            && let Some(published) = self.variables.get(&address)
        {
            let clocks = &mut self.threads[thread.0 as usize];
            if acquires(ordering) { clocks.now.join(published) } else { clocks.seen.join(published) }
        }
    }

    /// The half of an atomic operation that follows its write.
    pub fn after_atomic(&mut self, thread: ThreadId, address: u64, Atomic { kind, ordering }: Atomic) {
        if !self.watching || kind == AtomicKind::Load {
            return;
        }
        let (clocks, published) = (&mut self.threads[thread.0 as usize], self.variables.entry(address).or_default());
        // An update continues the release sequence that it reads from; a store starts a new one.
        if kind == AtomicKind::Store {
            published.0.clear();
        }
        published.join(if releases(ordering) { &clocks.now } else { &clocks.fenced });
        if releases(ordering) {
            self.tick(thread);
        }
    }

    pub fn fence(&mut self, thread: ThreadId, ordering: AtomicOrdering) {
        if !self.watching {
            return;
        }
        let clocks = &mut self.threads[thread.0 as usize];
        if acquires(ordering) {
            clocks.now.join(&clocks.seen);
        }
        if ordering == AtomicOrdering::SeqCst {
            clocks.now.join(&self.sequential_fences);
            self.sequential_fences = clocks.now.clone();
        }
        if releases(ordering) {
            clocks.fenced = clocks.now.clone();
            self.tick(thread);
        }
    }

    /// Judges an access, and gives an earlier one that it races with.
    pub fn access(&mut self, addresses: Range<u64>, mut new: Record, keep: Keep) -> Option<Race> {
        let now = &self.threads[new.thread as usize].now;
        new.time = now.of(new.thread);
        let Range { start, end } = addresses;
        let mut race = None::<Race>;
        let mut word = start / 8;
        while word < end.div_ceil(8) {
            let number = word / WORDS_PER_PAGE;
            let words = word..((number + 1) * WORDS_PER_PAGE).min(end.div_ceil(8));
            word = words.end;
            if keep == Keep::Nothing && !self.pages.contains_key(&number) {
                continue;
            }
            let page =
                self.pages.entry(number).or_insert_with(|| vec![SmallVec::new(); WORDS_PER_PAGE as usize].into());
            for word in words {
                new.mask = (0xff << start.saturating_sub(word * 8)) & (0xff >> (word * 8 + 8).saturating_sub(end));
                let records = &mut page[(word % WORDS_PER_PAGE) as usize];
                let fresh = new.mask & !repeated_bytes(records, &new);
                if let Some((earlier, bytes)) = compare(records, &new, fresh, now) {
                    race.get_or_insert(Race { earlier, addresses: RangeSet::new() }).add(word, bytes);
                }
                if keep == Keep::Record && fresh != 0 {
                    records.push(Record { mask: fresh, ..new });
                }
            }
        }
        race
    }
}

/// The bytes for which an access only repeats one of the same epoch. Whatever races with it races with that one, so the
/// first is the one that reports show.
#[inline]
fn repeated_bytes(records: &[Record], new: &Record) -> u8 {
    let is_repeated = |old: &&Record| {
        (old.object, old.thread, old.time) == (new.object, new.thread, new.time)
            && old.wrote >= new.wrote
            && !old.atomic
            && !new.atomic
    };
    records.iter().filter(is_repeated).fold(0, |bytes, old| bytes | old.mask)
}

/// Compares an access with the records of its word, and gives one that it races with and all the bytes that race. Drops
/// those that its `fresh` bytes outdate.
#[inline]
fn compare(records: &mut SmallVec<[Record; 1]>, new: &Record, fresh: u8, now: &Clock) -> Option<(Record, u8)> {
    let mut race = None;
    records.retain(|old| {
        // Small objects share a word. Another object's record of the same bytes is of one that is gone.
        if old.object != new.object {
            old.mask &= !new.mask;
            return old.mask != 0;
        }
        let is_ordered = old.time <= now.of(old.thread);
        let conflicts = old.mask & new.mask != 0 && (old.wrote || new.wrote) && !(old.atomic && new.atomic);
        if conflicts && !is_ordered {
            race.get_or_insert((*old, 0)).1 |= old.mask & new.mask;
        }
        // Whatever would race with the old access then races with the new one too.
        if is_ordered && old.wrote <= new.wrote && old.atomic >= new.atomic {
            old.mask &= !fresh;
        }
        old.mask != 0
    });
    race
}
