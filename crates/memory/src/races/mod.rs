//! Finds data races with vector clocks (LangRef, "Memory Model for Concurrent Operations").
//!
//! Every load sees the latest store, but an atomic operation orders only what its ordering promises. So a race that
//! weak ordering allows is found even though this run read the right value.

mod clock;
mod records;

use std::ops::Range;

pub use clock::Clock;
use llvet_ir::AtomicOrdering;
pub(crate) use records::{Keep, Race, Record};
use rustc_hash::FxHashMap;

use self::clock::Joins;
use self::records::Records;
use crate::model::{Atomic, AtomicKind, ThreadId, single_word};

/// A thread with its own time. Nothing that it does within one epoch is published to another thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch(pub u64);

#[derive(Clone, Debug, Default)]
struct ThreadClocks {
    now: Clock,
    /// As of its last releasing fence, which later relaxed stores publish.
    fenced: Clock,
    /// What its relaxed loads have seen, which an acquiring fence takes on.
    seen: Clock,
}

/// By the thread's number; `None` once it has ended.
#[derive(Clone, Debug, Default)]
struct Threads(Vec<Option<Box<ThreadClocks>>>);

impl Threads {
    #[inline]
    fn find(&self, thread: ThreadId) -> Option<&ThreadClocks> {
        self.0.get(thread.0 as usize)?.as_deref()
    }

    #[inline]
    fn of(&self, thread: ThreadId) -> &ThreadClocks {
        self.find(thread).expect("only a live thread acts")
    }

    fn of_mut(&mut self, thread: ThreadId) -> &mut ThreadClocks {
        self.0[thread.0 as usize].as_deref_mut().expect("only a live thread acts")
    }

    fn add(&mut self, thread: ThreadId, mut now: Clock) {
        now.tick(thread);
        self.0.push(Some(Box::new(ThreadClocks { now, ..ThreadClocks::default() })));
    }
}

/// The clocks of all threads, and the accesses that a later one could race with.
#[derive(Clone, Debug, Default)]
pub struct Races {
    /// Whether some access may be unordered with a later one.
    watching: bool,
    threads: Threads,
    live: usize,
    /// The joined final clocks of the threads that have ended.
    ended: Clock,
    /// What the last release of each atomic variable published.
    variables: FxHashMap<u64, Clock>,
    /// The same for the host's mutexes and the like.
    locks: FxHashMap<u64, Clock>,
    sequential_fences: Clock,
    joins: Joins,
    records: Records,
}

fn acquires(ordering: AtomicOrdering) -> bool {
    matches!(ordering, AtomicOrdering::Acquire | AtomicOrdering::AcqRel | AtomicOrdering::SeqCst)
}

fn releases(ordering: AtomicOrdering) -> bool {
    matches!(ordering, AtomicOrdering::Release | AtomicOrdering::AcqRel | AtomicOrdering::SeqCst)
}

impl Races {
    #[inline(always)]
    pub(crate) fn is_watching(&self) -> bool {
        self.watching
    }

    pub(crate) fn epoch(&self, thread: ThreadId) -> Epoch {
        let time = self.clock(thread).map_or(0, |clock| clock.of(thread));
        Epoch(u64::from(thread.0) << 32 | u64::from(time))
    }

    pub(crate) fn clock(&self, thread: ThreadId) -> Option<&Clock> {
        self.threads.find(thread).map(|clocks| &clocks.now)
    }

    fn tick(&mut self, running: ThreadId) {
        self.threads.of_mut(running).now.tick(running);
    }

    pub(crate) fn spawn(&mut self, parent: ThreadId, child: ThreadId) {
        if self.threads.0.is_empty() {
            self.threads.add(parent, Clock::default());
            self.live = 1;
        }
        self.threads.add(child, self.threads.of(parent).now.clone());
        self.joins.count_thread();
        self.tick(parent);
        (self.live, self.watching) = (self.live + 1, true);
    }

    pub(crate) fn end(&mut self, thread: ThreadId) {
        let mut last = self.threads.0[thread.0 as usize].take().expect("a thread ends once").now;
        // Its last tick came after the release that joining it acquires.
        last.set(thread, last.of(thread) - 1);
        self.ended.join(&last, &mut self.joins);
        self.live -= 1;
    }

    pub(crate) fn forget_accesses(&mut self) {
        self.records = Records::default();
    }

    pub(crate) fn release(&mut self, thread: ThreadId, lock: u64) {
        if self.watching {
            self.locks.entry(lock).or_default().join(&self.threads.of(thread).now, &mut self.joins);
            self.tick(thread);
        }
    }

    pub(crate) fn acquire(&mut self, thread: ThreadId, lock: u64) {
        let Some(published) = self.locks.get(&lock).filter(|_| self.watching) else { return };
        let now = &mut self.threads.of_mut(thread).now;
        now.join(published, &mut self.joins);
        // Once the only thread is ordered after all the others, nothing that has happened can race any more.
        if self.live == 1 && now.includes(&self.ended, &mut self.joins) {
            self.watching = false;
            // Clearing a table takes as long as its largest size, and this may happen after every thread.
            (self.records, self.variables, self.locks) = Default::default();
        }
    }

    /// Drops what was released on a lock that nothing will acquire again.
    pub(crate) fn forget(&mut self, lock: u64) {
        self.locks.remove(&lock);
    }

    /// The half of an atomic operation that comes before its access is judged.
    pub(crate) fn before_atomic(&mut self, thread: ThreadId, address: u64, Atomic { kind, ordering }: Atomic) {
        if self.watching
            && kind != AtomicKind::Store
            && ordering != AtomicOrdering::Unordered
            && let Some(published) = self.variables.get(&address)
        {
            let clocks = self.threads.of_mut(thread);
            let learner = if acquires(ordering) { &mut clocks.now } else { &mut clocks.seen };
            learner.join(published, &mut self.joins);
        }
    }

    /// The half of an atomic operation that follows its write.
    pub(crate) fn after_atomic(&mut self, thread: ThreadId, address: u64, Atomic { kind, ordering }: Atomic) {
        if !self.watching || kind == AtomicKind::Load {
            return;
        }
        let (clocks, published) = (self.threads.of(thread), self.variables.entry(address).or_default());
        // An update continues the release sequence that it reads from; a store starts a new one.
        if kind == AtomicKind::Store {
            *published = Clock::default();
        }
        published.join(if releases(ordering) { &clocks.now } else { &clocks.fenced }, &mut self.joins);
        if releases(ordering) {
            self.tick(thread);
        }
    }

    pub(crate) fn fence(&mut self, thread: ThreadId, ordering: AtomicOrdering) {
        if !self.watching {
            return;
        }
        let clocks = self.threads.of_mut(thread);
        if acquires(ordering) {
            clocks.now.join(&clocks.seen, &mut self.joins);
        }
        if ordering == AtomicOrdering::SeqCst {
            clocks.now.join(&self.sequential_fences, &mut self.joins);
            self.sequential_fences = clocks.now.clone();
        }
        if releases(ordering) {
            clocks.fenced = clocks.now.clone();
            self.tick(thread);
        }
    }

    /// The usual case of [`access`](Self::access), which races with nothing. Says whether it was that.
    #[inline(always)]
    pub(crate) fn access_at_once(&mut self, addresses: &Range<u64>, new: Record) -> bool {
        let Some((word, mask)) = single_word(addresses.start, addresses.end - addresses.start) else { return false };
        let now = &self.threads.of(ThreadId(new.thread)).now;
        self.records.replace(word, Record { time: now.of(ThreadId(new.thread)), mask, ..new }, now)
    }

    /// Judges an access, and gives an earlier one that it races with.
    pub(crate) fn access(&mut self, addresses: Range<u64>, new: Record, keep: Keep) -> Option<Race> {
        let now = &self.threads.of(ThreadId(new.thread)).now;
        let has_ended = |thread: u32| self.threads.0[thread as usize].is_none();
        self.records.access(addresses, Record { time: now.of(ThreadId(new.thread)), ..new }, now, keep, has_ended)
    }
}
