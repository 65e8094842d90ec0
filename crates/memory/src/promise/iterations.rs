//! What one run of a parallel loop has accessed (LangRef, "'llvm.loop.parallel_accesses' Metadata").

use std::ops::Range;

use llvet_report::Mode;
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

use crate::model::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct IterationAccess {
    iteration: u64,
    point: Point,
}

#[derive(Clone, Debug, Default)]
struct ObjectAccesses {
    /// The last write of each byte.
    writes: RangeMap<u64, IterationAccess>,
    /// The first read of each byte since then.
    reads: RangeMap<u64, IterationAccess>,
}

/// An access of an earlier iteration that a later one depends on.
#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    /// Whether it wrote.
    pub mode: Mode,
    /// Its instruction.
    pub point: Point,
}

/// The accesses that a loop declares parallel, since it was entered.
#[derive(Clone, Debug, Default)]
pub struct IterationLog {
    iteration: u64,
    /// By serial, since addresses are reused.
    objects: FxHashMap<u64, ObjectAccesses>,
}

impl IterationLog {
    /// Follows a back edge.
    pub fn next_iteration(&mut self) {
        self.iteration += 1;
    }

    /// Records an access to the object with this serial, and gives the one that it depends on.
    pub fn record(&mut self, object: u64, addresses: Range<u64>, mode: Mode, point: Point) -> Option<Dependence> {
        let access = IterationAccess { iteration: self.iteration, point };
        let ObjectAccesses { writes, reads } = self.objects.entry(object).or_default();
        let earlier_in = |log: &RangeMap<u64, IterationAccess>, mode| {
            let (_, earlier) = log.overlapping(&addresses).find(|(_, other)| other.iteration != access.iteration)?;
            Some(Dependence { mode, point: earlier.point })
        };
        let mut dependence = earlier_in(writes, Mode::Write);
        if mode == Mode::Write {
            dependence = dependence.or_else(|| earlier_in(reads, Mode::Read));
            reads.remove(addresses.clone());
            writes.insert(addresses, access);
        } else {
            let unread: Vec<_> = reads.gaps(&addresses).collect();
            unread.into_iter().for_each(|gap| reads.insert(gap, access));
        }
        dependence
    }
}
