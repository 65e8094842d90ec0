//! `nosync` (LangRef, "Function Attributes").
//!
//! An ordered atomic operation or a lock does not break it alone: another thread must be on the other side. The vector
//! clocks show that. An acquire synchronises if it advances the running thread's clock, and a release if another thread's
//! clock later advances to just the time that it published.

use llvet_ir::AttributeKind;
use llvet_memory::{Promise, ThreadId};
use llvet_report::{CallProblem, Fault};
use llvet_semantics::{Rule, Stop};
use smallvec::SmallVec;

use crate::state::{Engine, Machine};

/// Every frame at a multiple of this depth remembers that it is under no `nosync`, so that a search of a deep stack is short.
const MARK_EVERY: u32 = 64;

impl<E: Engine> Machine<'_, E> {
    /// Runs an operation that may acquire or release.
    #[inline]
    pub(crate) fn synchronise<T>(&mut self, operation: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if self.memory.vector_clock().is_empty() || !self.options.checks.has(Rule::NoSync) {
            return operation(self);
        }
        let before = SmallVec::<[u32; 16]>::from_slice(self.memory.vector_clock());
        let result = operation(self)?;
        if self.memory.vector_clock() != &before[..] {
            self.check_clock_change(&before)?;
        }
        Ok(result)
    }

    /// Starting a thread synchronises with it at once.
    pub(super) fn check_may_synchronise(&mut self) -> Result<(), Stop> {
        self.innermost_nosync().map_or(Ok(()), |promise| self.break_nosync(promise, CallProblem::Synchronises))
    }

    fn check_clock_change(&mut self, before: &[u32]) -> Result<(), Stop> {
        let (running, promise) = (self.thread.id, self.innermost_nosync());
        let after = SmallVec::<[u32; 16]>::from_slice(self.memory.vector_clock());
        for (index, &time) in after.iter().enumerate() {
            let (thread, earlier) = (ThreadId(index as u32), before.get(index).copied().unwrap_or(0));
            match promise {
                _ if time == earlier => {}
                Some(promise) if thread == running => {
                    let releases = self.nosync_releases.entry(running).or_default();
                    let last = releases.pop_if(|(times, its)| times.end == earlier && *its == promise);
                    releases.push((last.map_or(earlier, |(times, _)| times.start)..time, promise));
                }
                Some(promise) => self.break_nosync(promise, CallProblem::Synchronises)?,
                None => {
                    if let Some(theirs) = self.nosync_release_at(thread, time).filter(|_| thread != running) {
                        self.break_nosync(theirs, CallProblem::Released)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The `nosync` call during which a thread published this time.
    fn nosync_release_at(&self, thread: ThreadId, time: u32) -> Option<Promise> {
        let releases = self.nosync_releases.get(&thread)?;
        let (times, promise) = releases.get(releases.partition_point(|(times, _)| times.end <= time))?;
        times.contains(&time).then_some(*promise)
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
