//! For each word, the accesses that a later one could race with.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Clock;
use crate::model::{ThreadId, Trace};

/// An access to one word that no later access has made redundant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub thread: u32,
    /// Its thread's own time. [`Races::access`](super::Races::access) sets it.
    pub time: u32,
    /// The low bits of the object's serial, since addresses are reused.
    pub object: u32,
    pub trace: Trace,
    /// The bytes of the word that it covered. [`Records::access`] sets it.
    pub mask: u8,
    pub wrote: bool,
    pub atomic: bool,
}

impl Record {
    /// Whether the two must be ordered if they share a byte.
    #[inline]
    fn conflicts_with(&self, other: &Self) -> bool {
        (self.wrote || other.wrote) && !(self.atomic && other.atomic)
    }

    /// Whether nothing is left of an old record once this one, which neither repeats it nor races with it, is added.
    #[inline(always)]
    fn outdates_wholly(&self, old: &Self, now: &Clock) -> bool {
        let is_other_epoch = (old.thread, old.time) != (self.thread, self.time);
        old.mask & !self.mask == 0
            && (old.object != self.object || (is_other_epoch && old.happens_before(now) && self.stands_for(old)))
    }

    /// Whether whatever would race with an old access, which happens before this one, races with this one too.
    #[inline]
    fn stands_for(&self, old: &Self) -> bool {
        old.wrote <= self.wrote && old.atomic >= self.atomic
    }

    #[inline]
    fn happens_before(&self, now: &Clock) -> bool {
        self.time <= now.of(ThreadId(self.thread))
    }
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
/// A word with more records than this has those of ended threads set aside.
const CROWD: usize = 32;

type WordRecords = SmallVec<[Record; 1]>;

/// The records of one word whose threads have ended. Threads that are never joined can leave any number of them, so an
/// access looks through them only if it may conflict with one.
#[derive(Clone, Debug, Default)]
struct SetAside {
    records: WordRecords,
    /// One for each kind of access among them, with the bytes of all of that kind.
    kinds: SmallVec<[Record; 4]>,
}

impl SetAside {
    fn add(&mut self, record: Record) {
        self.records.push(record);
        match self.kinds.iter_mut().find(|kind| (kind.wrote, kind.atomic) == (record.wrote, record.atomic)) {
            Some(kind) => kind.mask |= record.mask,
            None => self.kinds.push(record),
        }
    }

    /// Like [`compare`].
    #[cold]
    fn compare(&mut self, new: &Record, fresh: u8, now: &Clock) -> Option<(Record, u8)> {
        self.kinds.iter().find(|kind| kind.mask & new.mask != 0 && kind.conflicts_with(new))?;
        let races_wholly = |old: &&Record| {
            old.object == new.object && new.mask & !old.mask == 0 && old.conflicts_with(new) && !old.happens_before(now)
        };
        if let Some(&earlier) = self.records.iter().rfind(races_wholly) {
            return Some((earlier, new.mask));
        }
        let mut records = std::mem::take(self).records;
        let race = compare(&mut records, new, fresh, now);
        records.into_iter().for_each(|record| self.add(record));
        race
    }
}

#[derive(Clone, Debug)]
struct Page {
    number: u64,
    words: Box<[WordRecords]>,
}

/// The records of every word.
#[derive(Clone, Debug, Default)]
pub(super) struct Records {
    pages: Vec<Page>,
    /// The index of each page, by its number.
    indices: FxHashMap<u64, usize>,
    /// That of the page that was last used.
    latest: usize,
    set_aside: FxHashMap<u64, SetAside>,
}

impl Records {
    /// The index of a page, if any of its words has had a record.
    #[inline(always)]
    fn find_page(&mut self, number: u64) -> Option<usize> {
        if self.pages.get(self.latest).is_none_or(|page| page.number != number) {
            self.latest = *self.indices.get(&number)?;
        }
        Some(self.latest)
    }

    #[cold]
    fn add_page(&mut self, number: u64) -> usize {
        self.indices.insert(number, self.pages.len());
        self.pages.push(Page { number, words: vec![SmallVec::new(); WORDS_PER_PAGE as usize].into() });
        self.pages.len() - 1
    }

    /// Records an access to the bytes `new.mask` of a word, if it takes the place of the only record there. Mostly a thread
    /// does again what it did in an earlier epoch. Says whether it did.
    #[inline(always)]
    pub fn replace(&mut self, word: u64, new: Record, now: &Clock) -> bool {
        let Some(page) = self.find_page(word / WORDS_PER_PAGE).filter(|_| self.set_aside.is_empty()) else {
            return false;
        };
        let [old] = self.pages[page].words[(word % WORDS_PER_PAGE) as usize].as_mut_slice() else { return false };
        let is_outdated = new.outdates_wholly(old, now);
        if is_outdated {
            *old = new;
        }
        is_outdated
    }

    /// Judges an access by the thread whose clock is `now`, and gives an earlier one that it races with.
    #[inline]
    pub fn access(
        &mut self,
        Range { start, end }: Range<u64>,
        mut new: Record,
        now: &Clock,
        keep: Keep,
        has_ended: impl Fn(u32) -> bool,
    ) -> Option<Race> {
        let mut race = None::<Race>;
        let mut word = start / 8;
        while word < end.div_ceil(8) {
            let number = word / WORDS_PER_PAGE;
            let words = word..((number + 1) * WORDS_PER_PAGE).min(end.div_ceil(8));
            word = words.end;
            let page = match (self.find_page(number), keep) {
                (Some(page), _) => page,
                (None, Keep::Record) => self.add_page(number),
                (None, Keep::Nothing) => continue,
            };
            let page = &mut self.pages[page].words;
            for word in words {
                new.mask = (0xff << start.saturating_sub(word * 8)) & (0xff >> (word * 8 + 8).saturating_sub(end));
                let records = &mut page[(word % WORDS_PER_PAGE) as usize];
                if records.is_empty() && keep == Keep::Nothing && self.set_aside.is_empty() {
                    continue;
                }
                let fresh = new.mask & !repeated_bytes(records, &new);
                let with_recent = compare(records, &new, fresh, now);
                let with_set_aside = self.set_aside.get_mut(&word).and_then(|old| old.compare(&new, fresh, now));
                for (earlier, bytes) in with_recent.into_iter().chain(with_set_aside) {
                    race.get_or_insert(Race { earlier, addresses: RangeSet::new() }).add(word, bytes);
                }
                if keep == Keep::Record && fresh != 0 {
                    records.push(Record { mask: fresh, ..new });
                    if records.len() > CROWD {
                        let ended = records.iter().filter(|old| has_ended(old.thread));
                        ended.for_each(|&old| self.set_aside.entry(word).or_default().add(old));
                        records.retain(|old| !has_ended(old.thread));
                    }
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
fn compare(records: &mut WordRecords, new: &Record, fresh: u8, now: &Clock) -> Option<(Record, u8)> {
    let mut race = None;
    let mut outlasts = |old: &mut Record| {
        // Small objects share a word. Another object's record of the same bytes is of one that is gone.
        if old.object != new.object {
            old.mask &= !new.mask;
            return old.mask != 0;
        }
        let is_ordered = old.happens_before(now);
        if old.mask & new.mask != 0 && old.conflicts_with(new) && !is_ordered {
            race.get_or_insert((*old, 0)).1 |= old.mask & new.mask;
        }
        if is_ordered && new.stands_for(old) {
            old.mask &= !fresh;
        }
        old.mask != 0
    };
    // `SmallVec::retain` would work out where the records lie at every step.
    let (all, mut count) = (records.as_mut_slice(), 0);
    for index in 0..all.len() {
        if outlasts(&mut all[index]) {
            all[count] = all[index];
            count += 1;
        }
    }
    records.truncate(count);
    race
}
