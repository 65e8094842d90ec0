//! What an object remembers while promises are in force on it.
//!
//! A call that promises something of an argument gives it a newer generation of the object's key, which copies of it
//! keep. The object lists those scopes, and maps runs of generations to the innermost active scope that they are based
//! on. When a scope ends its runs pass to its parent, so nothing is kept per finished call.

use std::ops::Range;

use smallvec::SmallVec;

use super::byte_set::ByteSets;
use super::{PointerTerms, Promise};
use crate::Pointer;
use crate::memory::{Key, Permission};
use crate::trace::Trace;

pub(super) const OWN_READS: usize = 0;
pub(super) const OWN_WRITES: usize = 1;
pub(super) const FOREIGN_READS: usize = 2;
pub(super) const FOREIGN_WRITES: usize = 3;

/// The promises of one active call about one argument.
#[derive(Debug)]
pub(super) struct Scope {
    /// The generation of the key that the callee got.
    pub generation: u32,
    /// The generation of the scope that the argument was based on, or zero.
    pub parent: u32,
    /// The argument, as the caller passed it.
    pub argument: Pointer,
    pub terms: PointerTerms,
    /// The bytes that `writable` lets the callee store back on entry.
    pub implicitly_written: u64,
    pub promise: Promise,
    /// The index of the callee's frame, in its thread.
    pub depth: u32,
    pub thread: crate::ThreadId,
    /// The ranges of `initializes`, as offsets from the argument.
    pub to_initialize: SmallVec<[(i64, i64); 1]>,
    /// Whether its terms call for a record of what it writes.
    pub logs_writes: bool,
    pub accessed: ByteSets<4>,
}

/// Where a key stands among the active scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lineage {
    /// The generation of the innermost active scope that it is based on, or zero.
    pub owner: u32,
    /// What the calls that have returned leave of its permission.
    pub permission: Permission,
}

/// Bytes that may not change.
#[derive(Clone, Debug)]
pub(super) struct Invariant {
    pub addresses: Range<u64>,
    pub promised: Trace,
    /// Whether `llvm.invariant.start` made it, and so `llvm.invariant.end` ends it.
    pub can_end: bool,
}

/// Beyond this, the older half of the runs is forgotten, and their keys break no promise.
const MOST_RUNS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Tracking {
    /// By rising generation.
    pub(super) scopes: Vec<Scope>,
    /// The lineage of the keys from each generation up to the next run's.
    runs: Vec<(u32, Lineage)>,
    forgotten: Range<u32>,
    pub(super) is_of_global: bool,
    pub(super) invariants: Vec<Invariant>,
}

impl Tracking {
    pub fn has_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }

    #[inline(always)]
    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.scopes.is_empty() && self.invariants.is_empty()
    }

    /// Drops the invariants, and says whether nothing is left to track.
    pub fn forget_invariants(&mut self) -> bool {
        self.invariants.clear();
        self.is_idle()
    }

    /// `None` if it has been forgotten.
    #[inline]
    pub(super) fn lineage(&self, key: Key) -> Option<Lineage> {
        let generation = key.generation();
        let after = match self.runs.last() {
            Some(&(start, _)) if start <= generation => self.runs.len(),
            _ => self.runs.partition_point(|&(start, _)| start <= generation),
        };
        match after.checked_sub(1) {
            Some(index) => Some(self.runs[index].1),
            None if self.forgotten.contains(&generation) => None,
            None => Some(Lineage { owner: 0, permission: key.permission() }),
        }
    }

    /// The active scopes that a key with this owner is based on, innermost first.
    pub(super) fn ancestry(&mut self, mut owner: u32) -> impl Iterator<Item = &mut Scope> {
        self.scopes.iter_mut().rev().filter(move |scope| {
            let own = scope.generation == owner;
            owner = if own { scope.parent } else { owner };
            own
        })
    }

    #[inline]
    pub(super) fn open(&mut self, scope: Scope, permission: Permission) {
        if self.runs.len() >= MOST_RUNS {
            self.runs.drain(..MOST_RUNS / 2);
            self.forgotten = self.scopes.first().map_or(0, |oldest| oldest.generation)..self.runs[0].0;
        }
        self.runs.push((scope.generation, Lineage { owner: scope.generation, permission }));
        self.scopes.push(scope);
    }

    /// Ends a scope, if it is still here.
    #[inline]
    pub(super) fn close(&mut self, generation: u32) {
        let Some(index) = self.scopes.iter().rposition(|scope| scope.generation == generation) else { return };
        let (parent, kept) = (self.scopes[index].parent, self.scopes[index].terms.kept);
        if index + 1 == self.scopes.len() {
            self.scopes.truncate(index);
        } else {
            self.scopes.remove(index);
        }
        if self.scopes.is_empty() {
            self.runs.clear();
            self.forgotten = 0..0;
            return;
        }
        // Scopes of other threads may outlive their parent.
        self.scopes[index..]
            .iter_mut()
            .filter(|scope| scope.parent == generation)
            .for_each(|scope| scope.parent = parent);
        let first = self.runs.partition_point(|&(start, _)| start < generation);
        let mut length = first;
        for index in first..self.runs.len() {
            let (start, mut lineage) = self.runs[index];
            if lineage.owner == generation {
                lineage = Lineage { owner: parent, permission: lineage.permission.min(kept) };
            }
            if length == 0 || self.runs[length - 1].1 != lineage {
                self.runs[length] = (start, lineage);
                length += 1;
            }
        }
        self.runs.truncate(length);
    }
}
