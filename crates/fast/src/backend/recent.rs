//! The words that a thread has lately accessed while others run.
//!
//! The check of races adds nothing for an access that its thread has already made in the same epoch. If that one did not
//! race, and no other thread has touched the word since, then neither does this one. So it need not be checked at all.

use std::ops::Range;

use llvet_memory::{Epoch, Key, Mode, words};

const ENTRIES: usize = RecentAccess::COUNT;

/// What one thread has done to one word in one epoch.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct RecentAccess {
    /// The address over eight.
    pub word: u64,
    /// The key that the object was born with; zero in an entry that says nothing.
    pub birth: u64,
    /// The thread's.
    pub epoch: Epoch,
    /// The bytes that were read or written.
    pub touched: u8,
    /// Those that were written.
    pub written: u8,
}

impl RecentAccess {
    /// The length of their table, a power of two. A word's entry is at the remainder of its number.
    pub const COUNT: usize = 4096;
    const NONE: Self = Self { word: 0, birth: 0, epoch: Epoch(0), touched: 0, written: 0 };
}

/// By the low bits of the word. It is empty until a second thread has run.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecentAccesses(Vec<RecentAccess>);

impl RecentAccesses {
    /// Where a whole table lies. It stays there, but one that is still empty may be left behind by the first addition.
    #[inline(always)]
    pub fn table(&self) -> *const RecentAccess {
        static EMPTY: [RecentAccess; ENTRIES] = [RecentAccess::NONE; ENTRIES];
        if self.0.is_empty() { EMPTY.as_ptr() } else { self.0.as_ptr() }
    }

    /// Whether an access to the bytes `mask` of a word only repeats an earlier one.
    #[inline(always)]
    pub fn repeats(&self, birth: Key, epoch: Epoch, (word, mask): (u64, u8), mode: Mode) -> bool {
        let Some(entry) = self.0.get(word as usize % ENTRIES) else { return false };
        let covered = if mode == Mode::Write { entry.written } else { entry.touched };
        entry.word == word && entry.birth == birth.0 && entry.epoch == epoch && mask & !covered == 0
    }

    #[inline(always)]
    pub fn add(&mut self, birth: Key, epoch: Epoch, addresses: Range<u64>, mode: Mode) {
        if self.0.is_empty() {
            self.0.resize(ENTRIES, RecentAccess::NONE);
        }
        for (word, mask) in words(addresses) {
            let entry = &mut self.0[word as usize % ENTRIES];
            if (entry.word, entry.birth, entry.epoch) != (word, birth.0, epoch) {
                *entry = RecentAccess { word, birth: birth.0, epoch, touched: 0, written: 0 };
            }
            entry.touched |= mask;
            if mode == Mode::Write {
                entry.written |= mask;
            }
        }
    }

    #[inline]
    pub fn forget(&mut self, addresses: Range<u64>) {
        for (word, _) in words(addresses).take(self.0.len()) {
            self.0[word as usize % ENTRIES].birth = 0;
        }
    }
}
