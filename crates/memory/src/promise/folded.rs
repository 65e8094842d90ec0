//! Many runs of generations that have few lineages among them.
//!
//! A deep recursion with two arguments into one object leaves runs that alternate, and so never merge. Here runs share
//! their lineage, so that the end of a call changes it once for all of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Lineage;

/// The runs that have had one lineage at some time. Classes that come to have the same are united.
#[derive(Clone, Copy, Debug)]
struct Class {
    /// The class that it was united with, or itself. The rest counts only for such a leader.
    leader: usize,
    size: usize,
    lineage: Lineage,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Folded {
    /// The class of each run, by its first generation.
    runs: BTreeMap<u32, usize>,
    classes: Vec<Class>,
    leaders: FxHashMap<Lineage, usize>,
}

impl Folded {
    pub fn add(&mut self, first: u32, lineage: Lineage) {
        let class = *self.leaders.entry(lineage).or_insert_with(|| {
            self.classes.push(Class { leader: self.classes.len(), size: 1, lineage });
            self.classes.len() - 1
        });
        self.runs.insert(first, class);
    }

    /// The first generations of its first run and of its last.
    pub fn span(&self) -> Option<RangeInclusive<u32>> {
        Some(*self.runs.first_key_value()?.0..=*self.runs.last_key_value()?.0)
    }

    #[cold]
    pub fn lineage(&self, generation: u32) -> Option<&Lineage> {
        let mut class = *self.runs.range(..=generation).next_back()?.1;
        while self.classes[class].leader != class {
            class = self.classes[class].leader;
        }
        Some(&self.classes[class].lineage)
    }

    /// Changes every lineage. Gives the one that is left, if all have become the same.
    pub fn rewrite(&mut self, change: impl Fn(Lineage) -> Lineage) -> Option<Lineage> {
        for (lineage, class) in std::mem::take(&mut self.leaders) {
            let lineage = change(lineage);
            let other = *self.leaders.entry(lineage).or_insert(class);
            // The smaller joins the larger, which keeps the way to a leader short.
            let (small, large) =
                if self.classes[class].size < self.classes[other].size { (class, other) } else { (other, class) };
            if small != large {
                self.classes[small].leader = large;
                self.classes[large].size += self.classes[small].size;
            }
            self.classes[large].lineage = lineage;
            self.leaders.insert(lineage, large);
        }
        self.leaders.keys().next().copied().filter(|_| self.leaders.len() == 1)
    }
}
