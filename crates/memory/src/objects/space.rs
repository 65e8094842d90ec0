//! Hands out addresses. Objects never touch, and none gets more alignment than it asked for, so that overruns and
//! false claims of alignment show on every run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The first address from `from` on that is a multiple of `align` but not of twice that.
#[inline(always)]
pub(crate) fn exactly_aligned(from: u64, align: u64) -> u64 {
    from + (align.wrapping_sub(from) & (2 * align - 1))
}

/// Runs of address space begin and end at multiples of this.
pub(crate) const GRAIN: u64 = 32;
/// Freed runs up to this length are kept by length; longer ones are merged with their neighbours.
const SMALL: u64 = 4096;

/// The addresses that objects may take.
#[derive(Clone, Debug)]
pub struct AddressSpace {
    start: u64,
    /// Nothing from here on was ever used.
    top: u64,
    end: u64,
    /// The bytes of heap, stack and used pages that are taken.
    in_use: u64,
    small: Vec<Vec<u64>>,
    large_by_start: BTreeMap<u64, u64>,
    large_by_length: BTreeSet<(u64, u64)>,
}

/// A run of addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: u64,
    pub length: u64,
}

impl Span {
    /// The length of the run that holds a block, with room to align it and a gap.
    #[inline]
    pub fn length_for(size: u64, align: u64) -> Option<u64> {
        size.checked_add(if align < GRAIN { align + 1 } else { 2 * align })?.checked_next_multiple_of(GRAIN)
    }

    pub fn end(self) -> u64 {
        self.start + self.length
    }
}

impl AddressSpace {
    /// The addresses from `start` up to `end`.
    pub fn new(start: u64, end: u64) -> Self {
        Self {
            start,
            top: start,
            end,
            in_use: 0,
            small: vec![Vec::new(); (SMALL / GRAIN) as usize + 1],
            large_by_start: BTreeMap::new(),
            large_by_length: BTreeSet::new(),
        }
    }

    pub(crate) fn in_use(&self) -> u64 {
        self.in_use
    }

    pub(crate) fn top(&self) -> u64 {
        self.top
    }

    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    /// The addresses that have ever been handed out.
    pub(crate) fn used_range(&self) -> Range<u64> {
        self.start..self.top
    }

    /// Counts bytes that lie elsewhere as taken.
    pub(crate) fn charge(&mut self, bytes: u64) {
        self.in_use += bytes;
    }

    pub(crate) fn refund(&mut self, bytes: u64) {
        self.in_use -= bytes;
    }

    /// Takes this very run, which is not small, and says whether it was free.
    pub(crate) fn take_exactly(&mut self, wanted: Span) -> bool {
        let Some(end) = wanted.start.checked_add(wanted.length).filter(|&end| end <= self.end) else { return false };
        let below =
            self.large_by_start.range(..=wanted.start).next_back().map(|(&start, &length)| Span { start, length });
        let reaches_top = |run: &Span| run.end() == self.top;
        let free = match below.filter(|run| end <= run.end() || reaches_top(run)) {
            Some(run) => {
                self.unlist(run.start, run.length);
                run.start..run.end()
            }
            None if wanted.start >= self.top => self.top..end,
            None => return false,
        };
        for rest in [free.start..wanted.start, end..free.end].into_iter().filter(|rest| !rest.is_empty()) {
            self.list(rest.start, rest.end - rest.start);
        }
        self.top = self.top.max(end);
        self.in_use += wanted.length;
        true
    }

    /// Places an object for good, at addresses that were never used.
    pub(crate) fn place(&mut self, size: u64, align: u64) -> Option<u64> {
        let base = exactly_aligned(self.top, align);
        self.top = base.checked_add(size)?.checked_add(1).filter(|&top| top <= self.end)?;
        Some(base)
    }

    /// Takes a run whose length is a multiple of the grain, and says whether it was never used.
    #[inline]
    pub(crate) fn take(&mut self, length: u64) -> Option<(Span, bool)> {
        let reused =
            if length <= SMALL { self.small[(length / GRAIN) as usize].pop() } else { self.take_large(length) };
        let start = match reused {
            Some(start) => start,
            None => {
                let start = self.top.next_multiple_of(GRAIN);
                self.top = start.checked_add(length).filter(|&top| top <= self.end)?;
                start
            }
        };
        self.in_use += length;
        Some((Span { start, length }, reused.is_none()))
    }

    fn take_large(&mut self, length: u64) -> Option<u64> {
        let &(found, start) = self.large_by_length.range((length, 0)..).next()?;
        self.unlist(start, found);
        if found > length {
            self.list(start + length, found - length);
        }
        Some(start)
    }

    pub(crate) fn give_back(&mut self, Span { mut start, mut length }: Span) {
        self.in_use -= length;
        if length <= SMALL {
            return self.small[(length / GRAIN) as usize].push(start);
        }
        if let Some(&after) = self.large_by_start.get(&(start + length)) {
            self.unlist(start + length, after);
            length += after;
        }
        if let Some((&before, &its_length)) = self.large_by_start.range(..start).next_back()
            && before + its_length == start
        {
            self.unlist(before, its_length);
            (start, length) = (before, length + its_length);
        }
        self.list(start, length);
    }

    fn list(&mut self, start: u64, length: u64) {
        self.large_by_start.insert(start, length);
        self.large_by_length.insert((length, start));
    }

    fn unlist(&mut self, start: u64, length: u64) {
        self.large_by_start.remove(&start);
        self.large_by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use super::{AddressSpace, exactly_aligned};

    #[test]
    fn alignment_is_no_more_than_asked_for() {
        for from in 0..200 {
            for align in [1, 2, 8, 64] {
                let address = exactly_aligned(from, align);
                assert!((from..from + 2 * align).contains(&address));
                assert_eq!(address % (2 * align), align);
            }
        }
    }

    #[test]
    fn neighbouring_large_runs_merge() {
        let mut space = AddressSpace::new(0, 1 << 20);
        let spans = [8192; 3].map(|length| space.take(length).unwrap().0);
        [0, 2, 1].into_iter().for_each(|index| space.give_back(spans[index]));
        let (whole, untouched) = space.take(3 * 8192).unwrap();
        assert_eq!((whole.start, untouched, space.in_use()), (0, false, 3 * 8192));
    }
}
