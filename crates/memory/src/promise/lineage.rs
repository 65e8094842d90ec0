//! What each key of an object is based on.
//!
//! Many promises are about the pointers that are *based on* one pointer: an argument, a `noalias` result, a
//! `getelementptr` with `inrange`. That pointer gets a newer generation of the object's key, which its copies keep, and
//! the object maps runs of generations to their [`Lineage`]. When a call ends, its runs pass to whatever its argument was
//! based on and merge with their neighbours, so nothing is kept for most finished calls.

use super::folded::Folded;
use crate::model::{Key, Permission};

/// The most runs that the end of a call under a journal leaves unfolded.
const MOST_RUNS_LEFT: usize = 16;

/// What a key is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lineage {
    /// The generation of the innermost active scope, or zero.
    pub owner: u32,
    /// What the calls that have returned leave of its permission.
    pub permission: Permission,
    /// What the active calls will leave of it. A key whose own bits allow less has lost that to a call that has returned.
    pub(super) ceiling: Permission,
    /// The generation of the newest `noalias` result whose caller is active, or zero.
    pub(crate) result: u32,
    /// The index of its `inrange` plus one, or zero.
    pub(super) window: u32,
}

impl Lineage {
    /// Of the keys that are older than all runs.
    const UNTRACKED: Self =
        Self { owner: 0, permission: Permission::Full, ceiling: Permission::Full, result: 0, window: 0 };
    /// Of a run that stands for folded ones. No scope has this generation.
    const FOLDED: Self = Self { owner: u32::MAX, ..Self::UNTRACKED };

    /// Of a key that is older than all that its object tracks.
    #[inline(always)]
    pub fn untracked(key: Key) -> Self {
        Self { permission: key.permission(), ..Self::UNTRACKED }
    }

    #[inline(always)]
    pub(crate) fn with_permission(self, permission: Permission) -> Self {
        Self { permission, ..self }
    }

    pub(crate) fn with_result(self, result: u32) -> Self {
        Self { result, ..self }
    }
}

/// The keys from one generation up to the next run's.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: u32,
    lineage: Lineage,
}

/// The lineage of every key of an object.
#[derive(Clone, Debug, Default)]
pub(super) struct Runs {
    list: Vec<Run>,
    folded: Option<Box<Folded>>,
}

impl Runs {
    #[inline(always)]
    pub fn lineage(&self, key: Key) -> Lineage {
        // It goes by reference until the end. A copy in between would be stored in pieces and loaded whole, which stalls.
        let of_run = match self.list.last() {
            None => &Lineage::UNTRACKED,
            Some(newest) if newest.first <= key.generation() && self.folded.is_none() => &newest.lineage,
            Some(_) => self.search(key.generation()),
        };
        let permission = if key.permission() < of_run.ceiling { key.permission() } else { of_run.permission };
        Lineage {
            owner: of_run.owner,
            permission,
            ceiling: of_run.ceiling,
            result: of_run.result,
            window: of_run.window,
        }
    }

    #[inline(never)]
    fn search(&self, generation: u32) -> &Lineage {
        // Most keys that are not of the newest run are of one just before it.
        let (older, recent) = self.list.split_at(self.list.len().saturating_sub(4));
        let run = recent.iter().rfind(|run| run.first <= generation);
        let lineage = match run.or_else(|| older[..older.partition_point(|run| run.first <= generation)].last()) {
            Some(run) if run.lineage == Lineage::FOLDED => self.folded.as_ref().and_then(|it| it.lineage(generation)),
            run => run.map(|run| &run.lineage),
        };
        lineage.unwrap_or(&Lineage::UNTRACKED)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.list.clear();
        if self.folded.is_some() {
            self.folded = None;
        }
    }

    /// Adds the run of a new scope, whose generation is the object's newest.
    #[inline(always)]
    pub fn add_scope(&mut self, generation: u32, ceiling: Permission, parent: Lineage) {
        self.list.push(Run { first: generation, lineage: Lineage { owner: generation, ceiling, ..parent } });
    }

    /// Gives the keys from `generation` on a lineage. That generation must be the object's newest.
    #[inline(always)]
    pub fn add(&mut self, generation: u32, lineage: Lineage) {
        if self.list.last().is_none_or(|newest| newest.lineage != lineage) {
            self.list.push(Run { first: generation, lineage });
        }
    }

    /// Changes the lineages of the runs from `generation` on, and merges neighbours that become equal. `change` must
    /// leave those of earlier runs as they are.
    #[inline(always)]
    pub fn rewrite(&mut self, generation: u32, may_fold: bool, change: impl Fn(Lineage) -> Lineage) {
        let first = self.rewrite_list(generation, &change);
        if self.folded.is_some() || may_fold {
            self.rewrite_folded(generation, first, may_fold, &change);
        }
    }

    /// Gives the index of the first run that it looked at.
    #[inline(always)]
    fn rewrite_list(&mut self, generation: u32, change: impl Fn(Lineage) -> Lineage) -> usize {
        let runs = &mut self.list;
        let mut first = runs.len();
        while first > 0 && runs[first - 1].first >= generation {
            first -= 1;
        }
        let mut length = first;
        for index in first..runs.len() {
            let (first, lineage) = (runs[index].first, change(runs[index].lineage));
            if length == 0 || runs[length - 1].lineage != lineage {
                runs[length] = Run { first, lineage };
                length += 1;
            }
        }
        runs.truncate(length);
        first
    }

    #[inline(never)]
    fn rewrite_folded(&mut self, generation: u32, first: usize, may_fold: bool, change: &dyn Fn(Lineage) -> Lineage) {
        if let Some(folded) = &mut self.folded
            && let Some(span) = folded.span().filter(|span| *span.end() >= generation)
            && let Some(only) = folded.rewrite(change)
        {
            self.folded = None;
            self.rewrite_list(*span.start(), |lineage| if lineage == Lineage::FOLDED { only } else { lineage });
        } else if may_fold && self.list.len() > first + MOST_RUNS_LEFT {
            let (folded, start) = (self.folded.get_or_insert_default(), self.list[first].first);
            let plain = self.list.drain(first..).filter(|run| run.lineage != Lineage::FOLDED);
            plain.for_each(|run| folded.add(run.first, run.lineage));
            self.list.push(Run { first: start, lineage: Lineage::FOLDED });
        }
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::*;
    use crate::model::Slot;

    #[test]
    fn folding_changes_no_lineage() {
        let key = |generation| Key::new(Slot(1), generation, Permission::Full);
        let mut folds = 0;
        for seed in 0..40 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut below = |count: usize| random.next_u32() as usize % count;
            let ([mut plain, mut folding], mut open): ([Runs; 2], Vec<(u32, u32)>) = Default::default();
            for generation in 1..300 {
                // Waves of calls and returns. A scope is mostly based on a recent one, and mostly the newest ends.
                if open.is_empty() || below(10) < if generation / 60 % 2 == 0 { 9 } else { 1 } {
                    let parent = open.len().checked_sub(1 + below(3)).map_or(0, |index| open[index].0);
                    let lineage = Lineage { owner: generation, ..Lineage::untracked(key(0)) };
                    plain.add(generation, lineage);
                    folding.add(generation, lineage);
                    open.push((generation, parent));
                    continue;
                }
                let (ending, parent) = open.remove(if below(8) == 0 { below(open.len()) } else { open.len() - 1 });
                open.iter_mut().filter(|scope| scope.1 == ending).for_each(|scope| scope.1 = parent);
                let change = |it: Lineage| if it.owner == ending { Lineage { owner: parent, ..it } } else { it };
                plain.rewrite(ending, false, change);
                folding.rewrite(ending, true, change);
                folds += u32::from(folding.folded.is_some());
                for old in (0..=generation).map(key) {
                    assert_eq!(folding.lineage(old), plain.lineage(old), "seed {seed}, at {generation}");
                }
            }
        }
        assert!(folds > 100, "{folds}");
    }
}
