//! What an object remembers while promises are in force on it.
//!
//! Many promises are about the pointers that are *based on* one pointer: an argument, a `noalias` result, a
//! `getelementptr` with `inrange`. That pointer gets a newer generation of the object's key, which its copies keep, and
//! the object maps runs of generations to their [`Lineage`]. When a call ends, its runs pass to whatever its argument was
//! based on and merge with their neighbours, so nothing is kept for most finished calls.

use std::ops::Range;

use super::invariants::Invariants;
use super::{ResultLog, Route, Scope};
use crate::model::{Key, Permission, ThreadId};

/// What a key is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    window: u32,
}

impl Lineage {
    /// Of a key that is older than all that its object tracks.
    #[inline(always)]
    pub fn untracked(key: Key) -> Self {
        Self { owner: 0, permission: key.permission(), ceiling: Permission::Full, result: 0, window: 0 }
    }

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

/// The promises that are in force on one object.
#[derive(Debug, Default)]
pub struct Tracking {
    /// By rising generation, and so for one thread by rising depth.
    pub(crate) scopes: Vec<Scope>,
    runs: Vec<Run>,
    /// The addresses that each `inrange` allows.
    windows: Vec<Range<u64>>,
    pub(crate) results: Vec<ResultLog>,
    pub(crate) invariants: Invariants,
}

impl Tracking {
    /// Whether the verdict on an access depends on what its pointer is based on.
    #[inline(always)]
    pub fn tells_pointers_apart(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Whether a write must be compared with what it overwrites.
    #[inline(always)]
    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty()
    }

    /// Whether the call at `depth` of this thread has got a `noalias` result in the object.
    #[inline(always)]
    pub fn has_results_for(&self, thread: ThreadId, depth: u32) -> bool {
        self.results.iter().rev().any(|log| (log.thread, log.depth) == (thread, depth))
    }

    /// Whether the log of any call's `noalias` results has these bytes.
    #[inline(always)]
    pub fn results_cover(&self, addresses: &Range<u64>) -> bool {
        self.results.iter().any(|log| log.covers(addresses))
    }

    /// Whether a scope depends on which bytes its call has written.
    #[inline(always)]
    pub fn awaits_writes(&self) -> bool {
        self.scopes.iter().any(|scope| scope.promises.writeonly || !scope.promises.initializes.is_empty())
    }

    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.runs.is_empty() && self.invariants.is_empty()
    }

    /// The bytes that its runs take.
    #[inline(always)]
    pub(crate) fn size(&self) -> u64 {
        size_of_val(&self.runs[..]) as u64
    }

    /// Drops what was promised of the bytes, and says whether nothing is left to track.
    pub(crate) fn forget_contents(&mut self) -> bool {
        self.invariants = Invariants::default();
        self.results.iter_mut().for_each(ResultLog::forget_accesses);
        self.is_idle()
    }

    /// What a key of this object is based on.
    #[inline(always)]
    pub fn lineage(&self, key: Key) -> Lineage {
        let generation = key.generation();
        let run = match self.runs.last() {
            Some(newest) if newest.first <= generation => Some(newest),
            _ => self.runs[..self.runs.partition_point(|run| run.first <= generation)].last(),
        };
        match run.map(|run| run.lineage) {
            Some(lineage) if key.permission() < lineage.ceiling => lineage.with_permission(key.permission()),
            lineage => lineage.unwrap_or(Lineage::untracked(key)),
        }
    }

    /// The addresses that `inrange` allows a key.
    #[inline(always)]
    pub fn window(&self, lineage: Lineage) -> Option<&Range<u64>> {
        self.windows.get((lineage.window as usize).checked_sub(1)?)
    }

    /// Every active scope, innermost first, with how a key of this lineage stands to it.
    #[inline(always)]
    pub fn scopes_for(&mut self, lineage: Lineage) -> impl Iterator<Item = (&mut Scope, Route)> {
        let mut owner = lineage.owner;
        self.scopes.iter_mut().rev().map(move |scope| {
            if scope.generation != owner {
                return (scope, Route::Foreign);
            }
            owner = scope.parent;
            (scope, Route::Based)
        })
    }

    /// The active scopes that a key is based on, innermost first.
    pub(crate) fn ancestry(&mut self, lineage: Lineage) -> impl Iterator<Item = &mut Scope> {
        let count = if lineage.owner == 0 { 0 } else { usize::MAX };
        self.scopes_for(lineage).take(count).filter_map(|(scope, route)| (route == Route::Based).then_some(scope))
    }

    /// Gives the keys from `generation` on a lineage. That generation must be the object's newest.
    #[inline(always)]
    pub(crate) fn derive(&mut self, generation: u32, lineage: Lineage) {
        if self.runs.last().is_none_or(|newest| newest.lineage != lineage) {
            self.runs.push(Run { first: generation, lineage });
        }
    }

    /// The lineage of a key that is based on one of `parent`, and may access only `addresses`.
    pub(crate) fn narrowed(&mut self, parent: Lineage, addresses: Range<u64>) -> Lineage {
        let outer = self.window(parent).cloned().unwrap_or(0..u64::MAX);
        self.windows.push(addresses.start.max(outer.start)..addresses.end.min(outer.end));
        Lineage { window: self.windows.len() as u32, ..parent }
    }

    /// Starts a scope on an argument of lineage `parent`. The callee's key is of `generation`, the object's newest.
    #[inline(always)]
    pub(crate) fn open(&mut self, scope: impl FnOnce() -> Scope, generation: u32, parent: Lineage) {
        // A scope is large. This makes it where it is to lie.
        self.scopes.extend(std::iter::once_with(|| Scope {
            generation,
            parent: parent.owner,
            outer_ceiling: parent.ceiling,
            ..scope()
        }));
        let ceiling = self.scopes.last().map_or(parent.ceiling, |scope| scope.promises.kept.min(parent.ceiling));
        self.runs.push(Run { first: generation, lineage: Lineage { owner: generation, ceiling, ..parent } });
    }

    /// Ends the scope at this index of `scopes`.
    #[inline]
    pub(crate) fn close(&mut self, index: usize) {
        let Scope { generation, parent, outer_ceiling: ceiling, .. } = self.scopes[index];
        let kept = self.scopes[index].promises.kept;
        if index + 1 == self.scopes.len() {
            self.scopes.truncate(index);
        } else {
            // Scopes of other threads may outlive their parent.
            self.scopes.remove(index);
            let orphans = self.scopes[index..].iter_mut().filter(|scope| scope.parent == generation);
            orphans.for_each(|scope| scope.parent = parent);
        }
        self.rewrite_runs(generation, |lineage| match lineage.permission.min(kept) {
            _ if lineage.owner != generation => lineage,
            // The keys' own bits say this much. Leaving it to them lets the runs of a loop's calls merge.
            permission if permission < ceiling => {
                Lineage { owner: parent, permission: Permission::Full, ceiling, ..lineage }
            }
            permission => Lineage { owner: parent, permission, ceiling, ..lineage },
        });
    }

    /// Ends the log at this index of `results`.
    pub(crate) fn close_results(&mut self, index: usize) {
        let log = self.results.remove(index);
        self.rewrite_runs(log.first_generation(), |lineage| Lineage {
            result: log.outer_result(lineage.result),
            ..lineage
        });
    }

    /// Changes the lineages of the runs from `generation` on, and merges neighbours that become equal.
    #[inline(always)]
    fn rewrite_runs(&mut self, generation: u32, change: impl Fn(Lineage) -> Lineage) {
        // With nothing left to be based on, each key's own bits say all that its run would.
        if self.scopes.is_empty() && self.results.is_empty() && self.windows.is_empty() {
            return self.runs.clear();
        }
        let first = self.runs.partition_point(|run| run.first < generation);
        let mut length = first;
        for index in first..self.runs.len() {
            let run = Run { lineage: change(self.runs[index].lineage), ..self.runs[index] };
            if length == 0 || self.runs[length - 1].lineage != run.lineage {
                self.runs[length] = run;
                length += 1;
            }
        }
        self.runs.truncate(length);
    }
}
