//! What a frame's accesses under alias scopes have touched.
//!
//! A scope's part of the history ends each time that its `llvm.experimental.noalias.scope.decl` runs. A scope without a
//! declaration holds within one run of one block. Nothing is erased when a scope ends: records and declarations carry
//! times, and the records that no scope can reach any more go when the table is full.

use std::ops::Range;
use std::rc::Rc;

use crate::analysis::{AliasClass, AliasScopes, BLOCK_SCOPE, Facts, ScopedAccess};
use crate::memory::{Key, words};
use crate::thread::Frame;

/// Of a longer copy, only the start is compared.
const LONGEST_TRACKED: u64 = 1024;
const FEWEST_BUCKETS: usize = 16;
const END: u32 = u32::MAX;

/// An access's class, its size of at most 8 bytes and whether it writes, packed so that they compare at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape(u32);

impl Shape {
    /// Set in a record if one of its word, itself included, is of a class that could ever be set apart from it.
    const CONTESTED: u32 = 1 << 5;

    #[inline(always)]
    pub fn new(class: AliasClass, size: u8, writes: bool) -> Self {
        Self(class.0 << 6 | u32::from(size) << 1 | u32::from(writes))
    }

    #[inline(always)]
    pub fn class(self) -> AliasClass {
        AliasClass(self.0 >> 6)
    }

    #[inline(always)]
    pub fn size(self) -> u64 {
        (self.0 >> 1 & 15).into()
    }

    #[inline(always)]
    pub fn writes(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    fn contested(self) -> Self {
        Self(self.0 | Self::CONTESTED)
    }
}

/// An access that lies within an aligned word.
#[derive(Clone, Copy, Debug)]
struct Past {
    address: u64,
    time: u64,
    /// Tells apart the objects that have had this address.
    object: u32,
    /// A key of that object.
    key: Key,
    position: u32,
    shape: Shape,
    /// The next record in its bucket.
    next: u32,
}

/// An earlier access that scopes set apart from one that overlaps it. The least is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Overlap {
    /// Whether the one under `!noalias` is a read, which may have been speculated.
    pub doubtful: bool,
    pub position: u32,
    pub wrote: bool,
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
fn bucket_of(address: u64, buckets: &[u32]) -> usize {
    // Neighbouring words stay neighbours, for the processor's cache.
    ((address >> 3) + (address >> 12) * 9) as usize & buckets.len().wrapping_sub(1)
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

    /// Records an access that plainly overlaps nothing that matters, if one of the newest records is just like it.
    #[inline(always)]
    pub fn repeat(&mut self, shape: Shape, position: u32, key: Key, address: u64) -> Option<()> {
        let mut index = *self.buckets.get(bucket_of(address, &self.buckets))?;
        for _ in 0..3 {
            let past = self.records.get_mut(index as usize)?;
            if past.shape == shape && past.address == address && past.key == key {
                (past.time, past.position) = (self.declarations.now, position);
                return Some(());
            }
            index = past.next;
        }
        None
    }

    /// Records an access, and gives an earlier one that it may not overlap. If `STOPS`, such an access is recorded no
    /// further than that, so that it can be tried again. Without an `object` it is to a constant, which nothing aliases.
    #[inline(always)]
    pub fn record<const STOPS: bool>(
        &mut self,
        site: ScopedAccess,
        object: Option<(u32, Key)>,
        addresses: Range<u64>,
        wrote: bool,
    ) -> Option<Overlap> {
        if site.opens_block {
            self.declare(BLOCK_SCOPE);
        }
        let ((object, key), time, mut worst) = (object?, self.declarations.now, None::<Overlap>);
        let ScopedAccess { position, class, .. } = site;
        let contests_itself = wrote && self.scopes.may_separate(class, class);
        for (word, mask) in words(addresses.start..addresses.end.min(addresses.start + LONGEST_TRACKED)) {
            let address = 8 * word + u64::from(mask.trailing_zeros());
            let shape = Shape::new(class, (8 - mask.leading_zeros() - mask.trailing_zeros()) as u8, wrote);
            let shape = if contests_itself { shape.contested() } else { shape };
            let mut new = Past { address, time, object, key, position, shape, next: END };
            let bucket = bucket_of(address, &self.buckets);
            // The record that the new one makes redundant, and the one before it in the bucket.
            let (mut outdated, mut previous, mut index) = ((END, END), END, self.buckets[bucket]);
            while let Some(&past) = self.records.get(index as usize) {
                if past.address / 8 == word {
                    if past.object != object || (past.address, past.shape.contested()) == (address, shape.contested()) {
                        outdated = (index, previous);
                    }
                    if (wrote || past.shape.writes())
                        && past.object == object
                        && self.scopes.may_separate(past.shape.class(), class)
                    {
                        (new.shape, self.records[index as usize].shape) = (shape.contested(), past.shape.contested());
                        match self.overlap(&past, &new) {
                            Some(overlap) if STOPS => return Some(overlap),
                            overlap => worst = worst.into_iter().chain(overlap).min(),
                        }
                    }
                }
                (previous, index) = (index, past.next);
            }
            self.put_first(bucket, new, outdated);
        }
        worst
    }

    #[inline(always)]
    fn put_first(&mut self, bucket: usize, new: Past, (outdated, previous): (u32, u32)) {
        let Some(&Past { next, .. }) = self.records.get(outdated as usize) else {
            let next = std::mem::replace(&mut self.buckets[bucket], self.records.len() as u32);
            self.records.push(Past { next, ..new });
            if self.records.len() > self.buckets.len() {
                self.make_room();
            }
            return;
        };
        *self.records.get_mut(previous as usize).map_or(&mut self.buckets[bucket], |past| &mut past.next) = next;
        self.records[outdated as usize] = Past { next: std::mem::replace(&mut self.buckets[bucket], outdated), ..new };
    }

    #[inline]
    fn overlap(&self, past: &Past, new: &Past) -> Option<Overlap> {
        // The read and the write of one copy share a position, and say nothing about each other.
        if past.address + past.shape.size() <= new.address
            || new.address + new.shape.size() <= past.address
            || past.position == new.position
        {
            return None;
        }
        let holds = |scope| self.declarations.has_held_since(scope, past.time);
        let new_is_foreign = self.scopes.separates(past.shape.class(), new.shape.class(), holds);
        let past_is_foreign = self.scopes.separates(new.shape.class(), past.shape.class(), holds);
        let doubtful = (new_is_foreign && !new.shape.writes()) || (past_is_foreign && !past.shape.writes());
        (new_is_foreign || past_is_foreign).then_some(Overlap {
            position: past.position,
            wrote: past.shape.writes(),
            doubtful,
        })
    }

    #[inline(never)]
    fn make_room(&mut self) {
        let matters = |past: &Past| {
            self.scopes.mentioned(past.shape.class()).any(|scope| self.declarations.has_held_since(scope, past.time))
        };
        self.records.retain(matters);
        let count = (4 * self.records.len()).next_power_of_two().max(self.buckets.len());
        self.buckets.clear();
        self.buckets.resize(count, END);
        for (index, past) in (0..).zip(&mut self.records) {
            let bucket = bucket_of(past.address, &self.buckets);
            past.next = std::mem::replace(&mut self.buckets[bucket], index);
        }
    }
}

/// A thread's histories. One is reused when a frame at or below its depth starts its own, so a return has nothing to do.
#[derive(Debug, Default)]
pub(crate) struct Histories {
    /// By rising depth up to `active`, then spare.
    all: Vec<ScopeHistory>,
    active: usize,
}

impl Histories {
    /// The index of a frame that has none yet.
    pub const NONE: u32 = u32::MAX;

    #[inline(always)]
    pub fn existing(&mut self, frame: &Frame) -> Option<&mut ScopeHistory> {
        self.all.get_mut(frame.history as usize)
    }

    /// The newest frame's.
    #[inline(always)]
    pub fn of(&mut self, frames: &mut [Frame], facts: &[Option<Rc<Facts>>]) -> &mut ScopeHistory {
        let depth = frames.len() - 1;
        if frames[depth].history == Self::NONE {
            frames[depth].history = self.start(depth, facts[frames[depth].routine.index()].as_ref());
        }
        &mut self.all[frames[depth].history as usize]
    }

    #[inline(never)]
    fn start(&mut self, depth: usize, facts: Option<&Rc<Facts>>) -> u32 {
        let index =
            self.all[..self.active].iter().rposition(|history| history.depth < depth).map_or(0, |last| last + 1);
        if index == self.all.len() {
            self.all.push(ScopeHistory::default());
        }
        self.all[index].restart(depth, &facts.expect("it is running").annotations.scopes);
        self.active = index + 1;
        index as u32
    }
}
