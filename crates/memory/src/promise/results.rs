//! The `noalias` results that one active call has got in one object (LangRef, "Parameter Attributes").
//!
//! Such a result must be disjoint from all else that the caller can reach. Nothing says how long it is, so a run can show
//! a breach only by the caller's own accesses: the same byte, once by a pointer that is based on the result and once by
//! one that is not. An allocator may hand bytes out again, so what came before a result was made says nothing about it.

use std::ops::Range;

use llvet_report::{Mode, Problem};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

use crate::model::{Consequence, Point, Promise, ThreadId};

/// An access of the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Touch {
    /// The result that its pointer was based on, or zero.
    result: u32,
    /// The newest result at the time.
    newest: u32,
    point: Point,
}

/// Two accesses that a `noalias` result should have kept apart.
#[derive(Debug)]
pub(crate) struct Clash {
    pub problem: Problem,
    pub consequence: Consequence,
    pub promise: Promise,
    pub earlier: Point,
}

#[derive(Clone, Debug)]
pub(crate) struct ResultLog {
    pub thread: ThreadId,
    pub depth: u32,
    /// By generation: the call that gave each result, and the result that it was itself based on.
    results: FxHashMap<u32, (Promise, u32)>,
    first: u32,
    newest: u32,
    /// The last write of each byte, and its last read since.
    writes: RangeMap<u64, Touch>,
    reads: RangeMap<u64, Touch>,
}

impl ResultLog {
    pub fn new(thread: ThreadId, depth: u32, first: u32) -> Self {
        let (writes, reads) = (RangeMap::new(), RangeMap::new());
        Self { thread, depth, results: FxHashMap::default(), first, newest: first, writes, reads }
    }

    pub fn add(&mut self, generation: u32, promise: Promise, parent: u32) {
        self.results.insert(generation, (promise, self.outer_result(parent)));
        self.newest = generation;
    }

    pub fn first_generation(&self) -> u32 {
        self.first
    }

    /// What a pointer that is based on `result` is based on once this log has ended.
    pub fn outer_result(&self, result: u32) -> u32 {
        self.results.get(&result).map_or(result, |&(_, parent)| parent)
    }

    pub fn forget_accesses(&mut self) {
        self.writes.clear();
        self.reads.clear();
    }

    /// Whether the caller has accessed any of these bytes.
    pub fn covers(&self, addresses: &Range<u64>) -> bool {
        self.writes.overlaps(addresses) || self.reads.overlaps(addresses)
    }

    /// Another call has written these bytes, so they may have been handed out again.
    pub fn forget(&mut self, addresses: Range<u64>) {
        self.writes.remove(addresses.clone());
        self.reads.remove(addresses);
    }

    /// Records an access by a pointer that is based on `result`, and gives an earlier one that it clashes with.
    pub fn record(&mut self, result: u32, addresses: Range<u64>, mode: Mode, point: Point) -> Option<Clash> {
        let result = if self.results.contains_key(&result) { result } else { 0 };
        let clashing = |log: &RangeMap<u64, Touch>| {
            let mut touches = log.overlapping(&addresses).map(|(_, &touch)| touch);
            touches.find(|earlier| earlier.result != result && earlier.newest >= result)
        };
        let after_write = clashing(&self.writes).map(|earlier| (earlier, Mode::Write));
        let after_read = || clashing(&self.reads).filter(|_| mode == Mode::Write).map(|earlier| (earlier, Mode::Read));
        let clash = after_write.or_else(after_read).map(|(earlier, earlier_mode)| {
            // The newer of the two results is the one that was not disjoint.
            let (problem, blamed) = match result > earlier.result {
                true => (Problem::AliasedResult(earlier_mode), result),
                false => (Problem::BypassesResult(earlier_mode), earlier.result),
            };
            // Overwriting is also how a function takes an arena back. Only a read shows that the bytes were shared.
            let consequence = if mode == Mode::Read { Consequence::Undefined } else { Consequence::MayBeReuse };
            Clash { problem, consequence, promise: self.results[&blamed].0, earlier: earlier.point }
        });

        let touch = Touch { result, newest: self.newest, point };
        if mode == Mode::Write {
            self.reads.remove(addresses.clone());
            self.writes.insert(addresses, touch);
        } else {
            self.reads.insert(addresses, touch);
        }
        clash
    }
}
