//! Sets of seeds, kept as ranges.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Half-open ranges, sorted and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, u64)>")]
pub(super) struct Seeds(Vec<(u64, u64)>);

impl From<Vec<(u64, u64)>> for Seeds {
    fn from(ranges: Vec<(u64, u64)>) -> Self {
        let mut seeds = Self::default();
        ranges.into_iter().for_each(|(start, end)| seeds.insert(start..end));
        seeds
    }
}

impl Seeds {
    pub fn insert(&mut self, Range { start, end }: Range<u64>) {
        if start < end {
            let touched = self.0.partition_point(|it| it.1 < start)..self.0.partition_point(|it| it.0 <= end);
            let whole = self.0[touched.clone()].iter().fold((start, end), |a, b| (a.0.min(b.0), a.1.max(b.1)));
            self.0.splice(touched, [whole]);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|&(start, end)| self.insert(start..end));
    }

    pub fn remove(&mut self, Range { start, end }: Range<u64>) {
        let touched = self.0.partition_point(|it| it.1 <= start)..self.0.partition_point(|it| it.0 < end);
        if start < end && !touched.is_empty() {
            let ends = [(self.0[touched.start].0, start), (end, self.0[touched.end - 1].1)];
            self.0.splice(touched, ends.into_iter().filter(|(start, end)| start < end));
        }
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        other.0.iter().for_each(|&(start, end)| rest.remove(start..end));
        rest
    }

    /// The first seed from `seed` on that is in the set.
    pub fn first_present(&self, seed: u64) -> Option<u64> {
        self.0.get(self.0.partition_point(|it| it.1 <= seed)).map(|it| it.0.max(seed))
    }

    /// The first seed from `seed` on that is not in the set.
    pub fn first_missing(&self, seed: u64) -> u64 {
        self.0.get(self.0.partition_point(|it| it.1 <= seed)).filter(|it| it.0 <= seed).map_or(seed, |it| it.1)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(start, end)| end - start).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_that_touch_or_overlap_are_joined() {
        let seeds = Seeds::from(vec![(10, 12), (0, 2), (20, 21), (2, 3), (11, 20), (7, 5), (5, 6)]);
        assert_eq!(seeds, Seeds(vec![(0, 3), (5, 6), (10, 21)]));
        assert_eq!([0, 3, 5, 9, 10, 21].map(|seed| seeds.first_missing(seed)), [3, 3, 6, 9, 21, 21]);
        assert_eq!(seeds.count(), 15);
    }

    #[test]
    fn removing_cuts_and_splits_ranges() {
        let seeds = Seeds::from(vec![(0, 3), (5, 6), (10, 21)]);
        let rest = seeds.without(&Seeds::from(vec![(2, 7), (8, 10), (12, 13), (20, 30)]));
        assert_eq!(rest, Seeds(vec![(0, 2), (10, 12), (13, 20)]));
        assert_eq!([1, 2, 12, 20].map(|seed| rest.first_present(seed)), [Some(1), Some(10), Some(13), None]);
    }
}
