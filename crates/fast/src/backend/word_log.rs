//! What a call's accesses under alias scopes have touched, indexed by the aligned word.
//!
//! It holds just what the reference log does: for each byte, instruction and mode, the last access. Short accesses go in a hash
//! table, where one that is repeated changes only its record's time. Long ones go in ranges, as the reference keeps them.
//! Nothing is erased when a scope ends: the records that no scope can reach any more go when the table is full.

use std::ops::Range;
use std::rc::Rc;

use llvet_memory::{
    AliasClass, AliasClasses, Declarations, Footprints, Key, LoggedAccess, Mode, Overlap, ScopedTouch, runs,
    single_word, words,
};

/// A longer access is kept as a range.
const LONGEST_BY_WORDS: u64 = 256;
const FEWEST_BUCKETS: usize = 16;
const END: u32 = u32::MAX;

/// What a record is of, packed so that it compares at once: its class, its mode, and the bytes of its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Signature(u64);

impl Signature {
    const WRITES: u64 = 1 << 8;
    /// Its bytes have had an access that scopes could set apart from it, so a repeat must be compared with that.
    const CONTESTED: u64 = 1 << 9;

    #[inline(always)]
    fn new(class: AliasClass, mode: Mode, mask: u8) -> Self {
        Self(u64::from(class.0) << 32 | if mode == Mode::Write { Self::WRITES } else { 0 } | u64::from(mask))
    }

    #[inline(always)]
    fn class(self) -> AliasClass {
        AliasClass((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn mode(self) -> Mode {
        if self.0 & Self::WRITES != 0 { Mode::Write } else { Mode::Read }
    }

    #[inline(always)]
    fn mask(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    fn give_up_bytes(&mut self, mask: u8) {
        self.0 &= !u64::from(mask);
    }

    #[inline(always)]
    fn contest(&mut self) {
        self.0 |= Self::CONTESTED;
    }
}

/// The bytes of one word for which an access is the last of its instruction and mode.
#[derive(Clone, Copy, Debug)]
struct WordRecord {
    word: u64,
    /// The key that its object was born with.
    object: Key,
    signature: Signature,
    time: u64,
    position: u32,
    /// The next record in its bucket.
    next: u32,
}

impl WordRecord {
    #[inline(always)]
    fn access(&self) -> LoggedAccess {
        let Self { position, time, signature, .. } = *self;
        LoggedAccess { position, class: signature.class(), mode: signature.mode(), time }
    }
}

/// The log of one call.
#[derive(Clone, Debug, Default)]
pub(super) struct WordLog {
    pub classes: Rc<AliasClasses>,
    pub declarations: Declarations,
    /// Their number is a power of two.
    buckets: Vec<Bucket>,
    records: Vec<WordRecord>,
    long_accesses: Footprints,
}

/// A chain of records.
#[derive(Clone, Copy, Debug)]
struct Bucket {
    first: u32,
    /// A bit for the hash of each word that has been in it. A new word can mostly tell from this that it has no record,
    /// which spares it the cache misses of a walk.
    filter: u32,
}

impl Bucket {
    const EMPTY: Self = Self { first: END, filter: 0 };

    #[inline(always)]
    fn bit_of(word: u64) -> u32 {
        1 << (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59)
    }

    /// The record at which to start looking for a word's.
    #[inline(always)]
    fn first_for(self, word: u64) -> u32 {
        if self.filter & Self::bit_of(word) != 0 { self.first } else { END }
    }

    /// Puts a record of `word` first, and gives the one that is to follow it.
    #[inline(always)]
    fn push(&mut self, word: u64, index: u32) -> u32 {
        self.filter |= Self::bit_of(word);
        std::mem::replace(&mut self.first, index)
    }
}

#[inline(always)]
fn bucket_of(word: u64, buckets: &[Bucket]) -> usize {
    // Neighbouring words stay neighbours, for the processor's cache.
    (word + (word >> 9) * 9) as usize & buckets.len().wrapping_sub(1)
}

/// A record in its bucket.
#[derive(Clone, Copy)]
struct Chained {
    index: u32,
    previous: u32,
}

/// What an access has met so far.
#[derive(Default)]
struct Meetings {
    is_contested: bool,
    worst: Option<Overlap>,
}

impl WordLog {
    /// Records an access to one word if one of the newest records is just like it and uncontested, and says whether it did.
    #[inline(always)]
    pub fn repeat(&mut self, touch: &ScopedTouch) -> bool {
        let ScopedTouch { position, class, mode, object, addresses: Range { start, end } } = *touch;
        let Some((word, mask)) = single_word(start, end - start) else { return false };
        let (signature, now) = (Signature::new(class, mode, mask), self.declarations.now());
        let mut index = self.buckets.get(bucket_of(word, &self.buckets)).map_or(END, |bucket| bucket.first_for(word));
        for _ in 0..8 {
            let Some(record) = self.records.get_mut(index as usize) else { break };
            if record.signature == signature
                && (record.word, record.object, record.position) == (word, object, position)
            {
                record.time = now;
                return true;
            }
            index = record.next;
        }
        false
    }

    /// Records an access that happens at `time`, and gives an earlier one that it may not overlap.
    ///
    /// If `STOPS`, it stops at the first such one. All that it has replaced by then was harmless, so recording the access
    /// again finds what this would have.
    #[inline(always)]
    pub fn enter<const STOPS: bool>(&mut self, touch: &ScopedTouch, time: u64) -> Option<Overlap> {
        let later = touch.at(time);
        let mut met = Meetings { is_contested: self.classes.may_conflict(later, later), worst: None };
        let is_long = touch.addresses.end - touch.addresses.start > LONGEST_BY_WORDS;
        if !self.long_accesses.is_empty() {
            self.meet_long_accesses(touch, &mut met);
        }
        for (word, mask) in words(touch.addresses.clone()) {
            let spare = self.meet_word::<STOPS>(touch, word, mask, &mut met);
            if STOPS && met.worst.is_some() {
                return met.worst;
            }
            if !is_long {
                let mut signature = Signature::new(touch.class, touch.mode, mask);
                if met.is_contested {
                    signature.contest();
                }
                let LoggedAccess { time, position, .. } = later;
                self.put_first(WordRecord { word, object: touch.object, signature, time, position, next: END }, spare);
            }
        }
        if is_long {
            self.long_accesses.insert(&self.classes, &self.declarations, touch, time);
        } else if !self.long_accesses.is_empty() {
            self.long_accesses.erase(touch);
        }
        met.worst
    }

    #[inline(never)]
    fn meet_long_accesses(&self, touch: &ScopedTouch, met: &mut Meetings) {
        self.long_accesses.rivals(&self.classes, touch).for_each(|earlier| self.meet_rival(earlier, touch, met));
    }

    #[inline(never)]
    fn meet_rival(&self, earlier: LoggedAccess, touch: &ScopedTouch, met: &mut Meetings) {
        let overlap = self.classes.overlap(&self.declarations, earlier, touch.at(self.declarations.now()));
        *met = Meetings { is_contested: true, worst: met.worst.into_iter().chain(overlap).min() };
    }

    /// Compares the bytes `mask` of an access with the records of their word, and takes them from those that it replaces.
    /// Gives a record of the bucket that has no bytes left.
    #[inline(always)]
    fn meet_word<const STOPS: bool>(
        &mut self,
        touch: &ScopedTouch,
        word: u64,
        mask: u8,
        met: &mut Meetings,
    ) -> Option<Chained> {
        let mut at = Chained { index: self.buckets[bucket_of(word, &self.buckets)].first_for(word), previous: END };
        let mut spare = None;
        while let Some(&old) = self.records.get(at.index as usize) {
            let mut signature = old.signature;
            if old.word == word && signature.mask() & mask != 0 {
                // Another object's record of the same bytes is of one that is gone.
                let is_gone = old.object != touch.object;
                if !is_gone && self.classes.may_conflict(old.access(), touch.at(0)) {
                    signature.contest();
                    self.meet_rival(old.access(), touch, met);
                    if STOPS && met.worst.is_some() {
                        return None;
                    }
                }
                if is_gone || (old.position, signature.mode()) == (touch.position, touch.mode) {
                    signature.give_up_bytes(mask);
                }
                self.records[at.index as usize].signature = signature;
            }
            if signature.mask() == 0 {
                spare = Some(at);
            }
            at = Chained { index: old.next, previous: at.index };
        }
        spare
    }

    /// Puts a record first in its bucket, in the place of a spare one if there is one.
    #[inline(always)]
    fn put_first(&mut self, new: WordRecord, spare: Option<Chained>) {
        let bucket = bucket_of(new.word, &self.buckets);
        let Some(Chained { index, previous }) = spare else {
            let next = self.buckets[bucket].push(new.word, self.records.len() as u32);
            self.records.push(WordRecord { next, ..new });
            if self.records.len() > self.buckets.len() {
                self.make_room();
            }
            return;
        };
        let after = self.records[index as usize].next;
        match self.records.get_mut(previous as usize) {
            Some(before) => before.next = after,
            None => self.buckets[bucket].first = after,
        }
        let next = self.buckets[bucket].push(new.word, index);
        self.records[index as usize] = WordRecord { next, ..new };
    }

    #[inline(never)]
    fn make_room(&mut self) {
        let (classes, declarations) = (&self.classes, &self.declarations);
        self.records.retain(|it| {
            it.signature.mask() != 0 && classes.still_matters(declarations, it.signature.class(), it.time)
        });
        let count = (2 * self.records.len()).next_power_of_two().max(self.buckets.len());
        self.buckets.clear();
        self.buckets.resize(count, Bucket::EMPTY);
        for (index, record) in (0..).zip(&mut self.records) {
            let bucket = bucket_of(record.word, &self.buckets);
            record.next = self.buckets[bucket].push(record.word, index);
        }
    }

    /// Forgets every access. This must come before the first is recorded.
    pub fn clear(&mut self) {
        self.records.clear();
        self.buckets.clear();
        self.buckets.resize(FEWEST_BUCKETS, Bucket::EMPTY);
        if !self.long_accesses.is_empty() {
            self.long_accesses = Footprints::default();
        }
    }

    /// How many words it has room for.
    pub fn room(&self) -> usize {
        self.buckets.len()
    }

    /// The accesses that still matter, each with its time, if they are all short and take at most `most` records.
    pub fn accesses_if_few(&mut self, most: usize) -> Option<Vec<(ScopedTouch, u64)>> {
        self.make_room();
        self.long_accesses.forget_outdated(&self.classes, &self.declarations);
        if self.records.len() > most || !self.long_accesses.is_empty() {
            return None;
        }
        let mut accesses = Vec::new();
        for record in &self.records {
            let LoggedAccess { position, class, mode, time } = record.access();
            for addresses in runs(8 * record.word, record.signature.mask().into()) {
                accesses.push((ScopedTouch { position, class, mode, object: record.object, addresses }, time));
            }
        }
        Some(accesses)
    }
}
