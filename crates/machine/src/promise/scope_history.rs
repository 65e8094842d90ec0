//! What a frame's accesses under alias scopes have touched.
//!
//! A scope's part of the history ends each time that its `llvm.experimental.noalias.scope.decl` runs. A scope without a
//! declaration holds within one run of one block. Nothing is erased when a scope ends: records and declarations carry
//! times, and the records that no scope can reach any more go when the table is full.

use std::ops::Range;
use std::rc::Rc;

use crate::analysis::{AliasClass, AliasScopes, BLOCK_SCOPE, Facts, ScopedAccess};
use crate::memory::words;
use crate::thread::Frame;

/// Of a longer copy, only the start is compared.
const LONGEST_TRACKED: u64 = 1024;
const FEWEST_BUCKETS: usize = 16;
const END: u32 = u32::MAX;

/// An access to part of an aligned word.
#[derive(Clone, Copy, Debug)]
struct Past {
    word: u64,
    time: u64,
    /// Tells apart the objects that have had this address.
    object: u32,
    position: u32,
    class: AliasClass,
    /// The next record in its bucket.
    next: u32,
    mask: u8,
    wrote: bool,
}

/// An earlier access that scopes set apart from one that overlaps it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    pub position: u32,
    pub wrote: bool,
    /// Whether the one under `!noalias` is a read, which may have been speculated.
    pub doubtful: bool,
}

/// When each scope was last declared.
#[derive(Debug, Default)]
struct Declarations {
    times: Vec<u64>,
    /// Earlier times are of frames that have ended.
    first: u64,
    now: u64,
}

impl Declarations {
    #[inline(always)]
    fn has_held_since(&self, scope: u32, time: u64) -> bool {
        let declared = self.times[scope as usize];
        self.first <= declared && declared <= time
    }
}

#[derive(Debug, Default)]
pub(crate) struct ScopeHistory {
    /// The index of its frame.
    depth: usize,
    scopes: Rc<AliasScopes>,
    declarations: Declarations,
    /// The first record of each bucket. Their number is a power of two.
    buckets: Vec<u32>,
    records: Vec<Past>,
}

#[inline(always)]
fn bucket_of(word: u64, buckets: &[u32]) -> usize {
    // Neighbouring words stay neighbours, for the processor's cache.
    (word + (word >> 9) * 11) as usize & buckets.len().wrapping_sub(1)
}

impl ScopeHistory {
    fn restart(&mut self, depth: usize, scopes: &Rc<AliasScopes>) {
        let declarations = &mut self.declarations;
        declarations.first = declarations.now + 1;
        declarations.times.resize(declarations.times.len().max(scopes.count()), 0);
        (self.depth, self.scopes) = (depth, scopes.clone());
        self.records.clear();
        self.buckets.clear();
        self.buckets.resize(FEWEST_BUCKETS, END);
    }

    #[inline(always)]
    pub fn declare(&mut self, scope: u32) {
        self.declarations.now += 1;
        self.declarations.times[scope as usize] = self.declarations.now;
    }

    /// Records an access, and gives an earlier one that it may not overlap. If `STOPS`, such an access is recorded no
    /// further than that, so that it can be tried again. Without an `object` it is to a constant, which nothing aliases.
    #[inline(always)]
    pub fn record<const STOPS: bool>(
        &mut self,
        site: ScopedAccess,
        object: Option<u32>,
        addresses: Range<u64>,
        wrote: bool,
    ) -> Option<Overlap> {
        if site.opens_block {
            self.declare(BLOCK_SCOPE);
        }
        let (object, time, mut worst) = (object?, self.declarations.now, None::<Overlap>);
        let ScopedAccess { position, class, .. } = site;
        for (word, mask) in words(addresses.start..addresses.end.min(addresses.start + LONGEST_TRACKED)) {
            let mut new = Past { word, time, object, position, class, next: END, mask, wrote };
            let (bucket, mut outdated) = (bucket_of(word, &self.buckets), END);
            let mut index = self.buckets[bucket];
            while let Some(past) = self.records.get(index as usize) {
                if past.word == word {
                    if past.object != object || (past.class == class && past.wrote <= wrote && past.mask & !mask == 0) {
                        outdated = index;
                    }
                    if (wrote || past.wrote)
                        && self.scopes.may_separate(past.class, class)
                        && let Some(overlap) = self.overlap(past, &new)
                    {
                        if STOPS {
                            return Some(overlap);
                        }
                        worst = worst.filter(|worst| !worst.doubtful).or(Some(overlap));
                    }
                }
                index = past.next;
            }
            if let Some(past) = self.records.get_mut(outdated as usize) {
                *past = Past { next: past.next, ..new };
            } else {
                new.next = std::mem::replace(&mut self.buckets[bucket], self.records.len() as u32);
                self.records.push(new);
                if self.records.len() > self.buckets.len() {
                    self.make_room();
                }
            }
        }
        worst
    }

    #[inline]
    fn overlap(&self, past: &Past, new: &Past) -> Option<Overlap> {
        // The read and the write of one copy share a position, and say nothing about each other.
        if past.mask & new.mask == 0 || past.object != new.object || past.position == new.position {
            return None;
        }
        let holds = |scope| self.declarations.has_held_since(scope, past.time);
        let new_is_foreign = self.scopes.separates(past.class, new.class, holds);
        let past_is_foreign = self.scopes.separates(new.class, past.class, holds);
        let doubtful = (new_is_foreign && !new.wrote) || (past_is_foreign && !past.wrote);
        (new_is_foreign || past_is_foreign).then_some(Overlap { position: past.position, wrote: past.wrote, doubtful })
    }

    #[inline(never)]
    fn make_room(&mut self) {
        let matters = |past: &Past| {
            self.scopes.mentioned(past.class).any(|scope| self.declarations.has_held_since(scope, past.time))
        };
        self.records.retain(matters);
        let count = (4 * self.records.len()).next_power_of_two().max(self.buckets.len());
        self.buckets.clear();
        self.buckets.resize(count, END);
        for (index, past) in (0..).zip(&mut self.records) {
            let bucket = bucket_of(past.word, &self.buckets);
            past.next = std::mem::replace(&mut self.buckets[bucket], index);
        }
    }
}

/// A thread's histories. One is dropped when a frame below it next needs its own, so a return has nothing to do.
#[derive(Debug, Default)]
pub(crate) struct Histories {
    /// By rising depth up to `active`, then spare.
    all: Vec<ScopeHistory>,
    active: usize,
}

impl Histories {
    /// The newest frame's.
    #[inline(always)]
    pub fn of(&mut self, frames: &mut [Frame], facts: &[Option<Rc<Facts>>]) -> &mut ScopeHistory {
        let depth = frames.len() - 1;
        if !frames[depth].has_history || self.all[self.active - 1].depth != depth {
            self.turn_to(&mut frames[depth], depth, facts);
        }
        &mut self.all[self.active - 1]
    }

    #[inline(never)]
    fn turn_to(&mut self, frame: &mut Frame, depth: usize, facts: &[Option<Rc<Facts>>]) {
        let is_kept = |history: &ScopeHistory| history.depth < depth + usize::from(frame.has_history);
        self.active = self.all[..self.active].iter().rposition(is_kept).map_or(0, |index| index + 1);
        if !std::mem::replace(&mut frame.has_history, true) {
            if self.active == self.all.len() {
                self.all.push(ScopeHistory::default());
            }
            let facts = facts[frame.routine.index()].as_ref().expect("it is running");
            self.all[self.active].restart(depth, &facts.annotations.scopes);
            self.active += 1;
        }
    }
}
