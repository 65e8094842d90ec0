//! The bytes of an object that may not change.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeMap;

use crate::model::{Invariance, Trace};

/// A promise that bytes do not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vow {
    pub kind: Invariance,
    pub made: Trace,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Invariants {
    /// Those that last as long as the object.
    lasting: RangeMap<u64, Vow>,
    /// Those of `llvm.invariant.start`, by their first address: where each ends, oldest first.
    started: BTreeMap<u64, Vec<(u64, Vow)>>,
    /// No range of `started` is longer.
    longest: u64,
}

impl Invariants {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lasting.is_empty() && self.started.is_empty()
    }

    /// Bytes that were invariant already keep their first promise.
    pub fn add_lasting(&mut self, addresses: Range<u64>, vow: Vow) {
        let gaps: Vec<_> = self.lasting.gaps(&addresses).collect();
        gaps.into_iter().for_each(|gap| self.lasting.insert(gap, vow));
    }

    pub fn start(&mut self, addresses: Range<u64>, vow: Vow) {
        self.longest = self.longest.max(addresses.end - addresses.start);
        self.started.entry(addresses.start).or_default().push((addresses.end, vow));
    }

    /// Ends the newest range that has these addresses, or else the newest that starts with them.
    pub fn end(&mut self, addresses: Range<u64>) {
        let Some(ends) = self.started.get_mut(&addresses.start) else { return };
        ends.remove(ends.iter().rposition(|&(end, _)| end == addresses.end).unwrap_or(ends.len() - 1));
        if ends.is_empty() {
            self.started.remove(&addresses.start);
        }
    }

    /// The invariant parts of some addresses.
    pub fn within(&self, addresses: &Range<u64>) -> Vec<(Range<u64>, Vow)> {
        let lasting = self.lasting.overlapping(addresses).map(|(range, &vow)| (range.clone(), vow));
        let near = self.started.range(addresses.start.saturating_sub(self.longest)..addresses.end);
        let started = near.flat_map(|(&start, ends)| ends.iter().map(move |&(end, vow)| (start..end, vow)));
        let clip =
            |(range, vow): (Range<u64>, Vow)| (range.start.max(addresses.start)..range.end.min(addresses.end), vow);
        lasting.chain(started).map(clip).filter(|(range, _)| !range.is_empty()).collect()
    }
}
