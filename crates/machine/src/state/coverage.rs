//! Counts how often each instruction runs, in all threads and processes together.
//!
//! The reference engine counts every instruction. The fast one counts only the first of each *stretch*: instructions
//! that run one after the other unless one of them ends the process. A stretch therefore ends at each terminator, and
//! wherever a frame may be left, re-entered or copied, or its thread set aside.

use std::cell::Cell;
use std::rc::Rc;

use llvet_ir::{Function, Inst, InstKind};
use llvet_memory::{Point, Routine};
use llvet_report::Site;
use llvet_semantics::decoded::{Effect, MemoryOperation};
use rustc_hash::FxHashMap;

use super::{Engine, Machine};
use crate::program::Callee;

/// The counts of a run.
#[derive(Debug, Default)]
pub(crate) struct Counters {
    counts: FxHashMap<Point, Rc<Cell<u64>>>,
    /// Whether only the first instruction of each stretch has a count.
    is_by_stretch: bool,
    /// How many processes have ended in the middle of each instruction.
    endings: FxHashMap<Point, u64>,
}

impl<E: Engine> Machine<'_, E> {
    /// Counts the running instruction.
    pub(crate) fn count_instruction(&mut self) {
        if self.options.counts_instructions {
            self.counters.counts.entry(self.thread.top().point()).or_default().update(|count| count + 1);
        }
    }

    /// What an engine must add one to before it runs the instruction at `point`, if that starts a stretch.
    pub fn stretch_counter(&mut self, point: Point) -> Option<Rc<Cell<u64>>> {
        if !self.options.counts_instructions {
            return None;
        }
        self.counters.is_by_stretch = true;
        let (function, order) = (self.program.function(point.routine), &self.program.outline(point.routine).order);
        let position = point.position as usize;
        let starts_stretch = !function[order[position]].kind.is_phi()
            && order[..position].last().is_none_or(|&previous| self.ends_stretch(function, previous));
        starts_stretch.then(|| self.counters.counts.entry(point).or_default().clone())
    }

    fn ends_stretch(&self, function: &Function, inst: Inst) -> bool {
        let kind = &function[inst].kind;
        let always_goes_on =
            |callee| matches!(callee, Callee::Pure(_) | Callee::Effect(Effect::LifetimeStart | Effect::LifetimeEnd));
        kind.is_terminator()
            || matches!(kind, InstKind::Phi { .. } | InstKind::Fence { .. })
            || kind.as_call().is_some_and(|call| !self.program.direct_callee(call).is_some_and(always_goes_on))
            || MemoryOperation::of(self.module, function, inst).is_some_and(|access| access.atomic.is_some())
    }

    /// Notes that the running instruction has ended its process, so that the rest of its stretch does not run.
    pub(crate) fn cut_stretch_short(&mut self) {
        if self.counters.is_by_stretch {
            *self.counters.endings.entry(self.thread.top().point()).or_default() += 1;
        }
    }

    /// The count of each instruction that has run, but for phis.
    pub(crate) fn instruction_counts(&self) -> Vec<(Site, u64)> {
        let Counters { counts, is_by_stretch, endings } = &self.counters;
        let mut entered: Vec<Routine> = counts.keys().filter(|it| it.position == 0).map(|it| it.routine).collect();
        entered.sort_by_key(|routine| routine.index());
        let mut executed = Vec::new();
        for routine in entered {
            let function = self.program.function(routine);
            let mut arrivals = 0;
            for (position, inst) in (0..).zip(function.layout.insts()) {
                let point = Point { routine, position };
                let count = counts.get(&point).map_or(arrivals, |count| count.get());
                if count > 0 && !function[inst].kind.is_phi() {
                    let site = Site { global: routine.global(), inst: Some(inst) };
                    executed.push((self.program.lowering.original(site).unwrap_or(site), count));
                }
                arrivals = if *is_by_stretch { count.saturating_sub(*endings.get(&point).unwrap_or(&0)) } else { 0 };
            }
        }
        executed
    }
}
