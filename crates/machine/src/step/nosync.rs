//! `nosync` (LangRef, "Function Attributes").
//!
//! An ordered atomic operation or a lock does not break it alone: another thread must be on the other side. The vector
//! clocks show that. An acquire synchronises if it advances the running thread's clock, and a release if another thread's
//! clock later advances to just the time that it published.

use std::ops::Range;

use llvet_ir::AttributeKind;
use llvet_memory::{Clock, Promise};
use llvet_report::{CallProblem, Fault};
use llvet_semantics::{Rule, Stop};

use crate::state::{Engine, Machine};

/// Every frame at a multiple of this depth remembers that it is under no `nosync`, so that a search of a deep stack is short.
const MARK_EVERY: u32 = 64;

/// Among a thread's releases during `nosync` calls, the call that published this time.
fn release_at(releases: &[(Range<u32>, Promise)], time: u32) -> Option<Promise> {
    let (times, promise) = releases.get(releases.partition_point(|(times, _)| times.end <= time))?;
    times.contains(&time).then_some(*promise)
}

impl<E: Engine> Machine<'_, E> {
    /// Runs an operation that may acquire or release.
    #[inline]
    pub(crate) fn synchronise<T>(&mut self, operation: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        let clock = self.memory.vector_clock().filter(|_| self.options.checks.has(Rule::NoSync));
        let Some(before) = clock.cloned() else { return operation(self) };
        let result = operation(self)?;
        if self.memory.vector_clock().is_some_and(|after| !after.is_copy_of(&before)) {
            self.check_clock_change(before)?;
        }
        Ok(result)
    }

    /// Starting a thread synchronises with it at once.
    pub(super) fn check_may_synchronise(&mut self) -> Result<(), Stop> {
        self.innermost_nosync().map_or(Ok(()), |promise| self.break_nosync(promise, CallProblem::Synchronises))
    }

    fn check_clock_change(&mut self, mut before: Clock) -> Result<(), Stop> {
        let (running, promise) = (self.thread.id, self.innermost_nosync());
        let Some(after) = self.memory.vector_clock() else { return Ok(()) };
        let Some(promise) = promise else {
            let advanced =
                self.nosync_releases.iter().filter(|&(&it, _)| it != running && after.of(it) != before.of(it));
            let broken: Vec<_> = advanced.filter_map(|(&it, releases)| release_at(releases, after.of(it))).collect();
            return broken.into_iter().try_for_each(|theirs| self.break_nosync(theirs, CallProblem::Released));
        };
        let (earlier, time) = (before.of(running), after.of(running));
        if time != earlier {
            let releases = self.nosync_releases.entry(running).or_default();
            let last = releases.pop_if(|(times, its)| times.end == earlier && *its == promise);
            releases.push((last.map_or(earlier, |(times, _)| times.start)..time, promise));
            before.set(running, time);
        }
        if after.has_times_of(&before) { Ok(()) } else { self.break_nosync(promise, CallProblem::Synchronises) }
    }

    fn break_nosync(&mut self, promise: Promise, problem: CallProblem) -> Result<(), Stop> {
        if !self.has_new_cause(Rule::NoSync, Some(promise)) {
            return Ok(());
        }
        let fault = Fault::Call(self.program.name_of(promise.callee), problem);
        self.breach(fault, self.promise_remarks(promise, AttributeKind::NoSync))
    }

    fn innermost_nosync(&mut self) -> Option<Promise> {
        let top = self.thread.depth();
        let marked = self.thread.extras.iter().rfind(|extra| extra.is_outside_nosync).map_or(0, |extra| extra.depth);
        if let Some(depth) = (marked + 1..=top).rfind(|&depth| self.is_nosync_at(depth)) {
            return Some(self.promise_of_call_at(depth, None));
        }
        for depth in (marked + MARK_EVERY..=top).step_by(MARK_EVERY as usize) {
            self.thread.extra_at(depth).is_outside_nosync = true;
        }
        None
    }

    fn is_nosync_at(&self, depth: u32) -> bool {
        let [caller, callee] = [depth - 1, depth].map(|depth| &self.thread.frames[depth as usize]);
        let may_be_at_site = !caller.is_host() && self.program.outline(caller.routine).annotations.has_nosync_calls;
        let site = may_be_at_site.then(|| self.call_site_at(depth - 1)).flatten();
        self.program.call_has(site, callee.routine, |it| it.nosync)
    }
}
