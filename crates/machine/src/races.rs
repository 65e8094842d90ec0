//! Finds data races with vector clocks (LangRef, "Memory Model for Concurrent Operations").
//!
//! Every load sees the latest store, but an atomic operation orders only what its ordering promises. So a race that
//! weak ordering allows is found even though this run read the right value.

use std::ops::Range;

use llvet_ir::AtomicOrdering;
use llvet_semantics::{Byte, Note, Rule, Stop};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ThreadId;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Slot, Spoiled, Style, words};
use crate::trace::Trace;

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

/// An access that no later one has made redundant.
#[derive(Clone, Copy, Debug)]
struct Past {
    thread: u32,
    time: u32,
    /// The low bits of the object's serial, since addresses are reused.
    object: u32,
    trace: Trace,
    /// The bytes of the aligned word that it covered.
    mask: u8,
    wrote: bool,
    atomic: bool,
}

/// What one thread has done to a word since it last released anything, with no other thread in between. Doing it
/// again can neither race nor change what will.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Recent {
    word: u64,
    /// The key that the object was born with.
    object: u64,
    epoch: u64,
    /// The bytes that were read or written, and those that were written.
    masks: [u8; 2],
}

const RECENT_WORDS: usize = 4096;
const WORDS_PER_PAGE: u64 = 128;
type Page = Box<[SmallVec<[Past; 1]>]>;

/// What an atomic instruction does to the value at its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicKind {
    Load,
    Store,
    Update,
}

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
    /// By the low bits of the word; absent unless watching.
    recent: Option<Box<[Recent; RECENT_WORDS]>>,
    /// The running thread and its own time.
    epoch: u64,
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

    /// Notes which thread runs from now on.
    pub fn turn_to(&mut self, thread: ThreadId) {
        let time = self.threads.get(thread.0 as usize).map_or(0, |clocks| clocks.now.of(thread.0));
        self.epoch = u64::from(thread.0) << 32 | u64::from(time);
    }

    fn tick(&mut self, running: ThreadId) {
        self.threads[running.0 as usize].now.tick(running);
        self.turn_to(running);
    }

    /// Whether an access to part of a word, and not atomic, only repeats what the running thread has just done.
    #[inline(always)]
    pub fn repeats(&self, birth: Key, (word, mask): (u64, u8), writes: bool) -> bool {
        let Some(all) = &self.recent else { return false };
        let recent = &all[word as usize % RECENT_WORDS];
        recent.word == word
            && recent.object == birth.0
            && recent.epoch == self.epoch
            && mask & !recent.masks[usize::from(writes)] == 0
    }

    /// With no `birth`, nothing that came before the access may be taken as a reason to skip a later one.
    fn note_recent(&mut self, birth: Option<Key>, addresses: Range<u64>, writes: bool) {
        let (object, epoch) = (birth.map_or(0, |key| key.0), self.epoch);
        let Some(all) = &mut self.recent else { return };
        for (word, mask) in words(addresses) {
            let recent = &mut all[word as usize % RECENT_WORDS];
            let is_same = (recent.word, recent.object, recent.epoch) == (word, object, epoch);
            let [touched, written] = if is_same { recent.masks } else { [0; 2] };
            *recent = Recent { word, object, epoch, masks: [touched | mask, written | if writes { mask } else { 0 }] };
        }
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
        self.recent = self.recent.take().or_else(|| vec![Recent::default(); RECENT_WORDS].try_into().ok());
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
            self.recent = None;
            self.variables.clear();
            self.locks.clear();
        }
    }

    /// The half of an atomic operation that comes before its access is judged.
    pub fn before_atomic(&mut self, thread: ThreadId, address: u64, kind: AtomicKind, ordering: AtomicOrdering) {
        if self.watching
            && kind != AtomicKind::Store
            && ordering != AtomicOrdering::Unordered
            && let Some(published) = self.variables.get(&address)
        {
            let clocks = &mut self.threads[thread.0 as usize];
            if acquires(ordering) { clocks.now.join(published) } else { clocks.seen.join(published) }
        }
    }

    pub fn after_atomic(&mut self, thread: ThreadId, address: u64, kind: AtomicKind, ordering: AtomicOrdering) {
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

    /// Records an access, and gives an earlier one that it races with. With `only_check`, it leaves no record.
    fn access(&mut self, access: Access, mut new: Past, only_check: bool) -> Option<Past> {
        let now = &self.threads[new.thread as usize].now;
        new.time = now.of(new.thread);
        let (start, end) = (access.pointer.address, access.pointer.address + access.length);
        let (mut word, mut race) = (start / 8, None);
        while word < end.div_ceil(8) {
            let number = word / WORDS_PER_PAGE;
            let words = word..((number + 1) * WORDS_PER_PAGE).min(end.div_ceil(8));
            word = words.end;
            if only_check && !self.pages.contains_key(&number) {
                continue;
            }
            let page =
                self.pages.entry(number).or_insert_with(|| vec![SmallVec::new(); WORDS_PER_PAGE as usize].into());
            for word in words {
                new.mask = (0xff << start.saturating_sub(word * 8)) & (0xff >> (word * 8 + 8).saturating_sub(end));
                let pasts = &mut page[(word % WORDS_PER_PAGE) as usize];
                pasts.retain(|past| {
                    if past.object != new.object {
                        return false;
                    }
                    let ordered = past.time <= now.of(past.thread);
                    if !ordered
                        && past.mask & new.mask != 0
                        && (past.wrote || new.wrote)
                        && !(past.atomic && new.atomic)
                    {
                        race = race.or(Some(*past));
                    }
                    // Whatever would race with the old access then races with the new one too.
                    if ordered && past.wrote <= new.wrote && past.atomic >= new.atomic {
                        past.mask &= !new.mask;
                    }
                    past.mask != 0
                });
                if !only_check {
                    pasts.push(new);
                }
            }
        }
        race
    }
}

impl<E: Engine> Machine<'_, E> {
    #[inline]
    pub fn check_race(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        if self.races.watching { self.look_for_race(access, slot, false) } else { Ok(()) }
    }

    pub fn check_race_at_free(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        if self.races.watching { self.look_for_race(access, slot, true) } else { Ok(()) }
    }

    fn look_for_race(&mut self, access: Access, slot: Slot, frees: bool) -> Result<(), Stop> {
        let object = &self.objects[slot];
        if !object.is_shared() || !self.options.checks.has(Rule::DataRace) {
            return Ok(());
        }
        let (thread, object, atomic) = (self.thread.id.0, object.serial as u32, access.style == Style::Atomic);
        let new = Past { thread, time: 0, object, trace: self.trace(), mask: 0, wrote: access.writes(), atomic };
        let race = self.races.access(access, new, frees);
        if !frees {
            let birth = (race.is_none() && !atomic).then(|| self.objects.birth_key(slot));
            self.races.note_recent(birth, access.addresses(), access.writes());
        }
        let Some(past) = race else { return Ok(()) };
        // What a racing volatile load gives is left to the target.
        if !access.writes() && access.style != Style::Volatile {
            let point = self.point();
            let origin = self.origins.undef(point, format_args!("the read races with a write"));
            let byte = Byte { note: Note::Origin(origin), ..Byte::UNWRITTEN };
            self.spoiled.push(Spoiled { addresses: access.addresses(), byte });
        }
        if !self.would_warn(Rule::DataRace) {
            return Ok(());
        }
        let earlier = format!(
            "{}{} by thread {}",
            if past.atomic { "atomic " } else { "" },
            if past.wrote { "write" } else { "read" },
            past.thread
        );
        let action =
            if frees { format!("freeing {}", self.describe_object(slot)) } else { self.describe_access(access, slot) };
        let mut remarks = vec![self.remark(past.trace, format!("the {earlier} was here"))];
        remarks.extend(self.object_remarks(slot));
        self.warning(
            Rule::DataRace,
            format!("data race: {action} by thread {thread} is not ordered after the {earlier}"),
            remarks,
        )
    }
}
