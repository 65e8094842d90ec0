//! Records the callers of a place cheaply, and expands them for reports.

use llvet_memory::{Callers, Point, Trace};
use llvet_report::Site;
use rustc_hash::FxHashMap;

use super::{Engine, Frame, Machine};

/// Enough to get from an allocator through unoptimised Rust to the program's own code.
const CALLERS_KEPT: usize = 16;

/// Each distinct list of nearest callers, once.
#[derive(Clone, Debug, Default)]
pub(super) struct CallerTable {
    lists: Vec<[Point; CALLERS_KEPT]>,
    numbers: FxHashMap<[Point; CALLERS_KEPT], Callers>,
}

impl CallerTable {
    /// The running instruction with its callers; `None` if only the host is running.
    pub fn trace(&mut self, frames: &mut [Frame]) -> Option<Trace> {
        let depth = frames.iter().rposition(|frame| !frame.is_host())?;
        if frames[depth].callers == Callers::UNKNOWN {
            let mut list = [Point::NONE; CALLERS_KEPT];
            list.iter_mut().zip(frames[..depth].iter().rev()).for_each(|(point, frame)| *point = frame.point());
            frames[depth].callers = *self.numbers.entry(list).or_insert_with(|| {
                self.lists.push(list);
                Callers(self.lists.len() as u32 - 1)
            });
        }
        Some(Trace { point: frames[depth].point(), callers: frames[depth].callers })
    }
}

impl<E: Engine> Machine<'_, E> {
    /// The running instruction with its callers. In a host function, that is the call that reached it.
    pub(crate) fn trace(&mut self) -> Trace {
        self.callers.trace(&mut self.thread.frames).unwrap_or_else(|| Trace::at(self.point()))
    }

    pub(crate) fn trace_sites(&self, trace: Trace) -> Vec<Site> {
        let callers = self.callers.lists.get(trace.callers.0 as usize).into_iter().flatten();
        [&trace.point].into_iter().chain(callers).filter_map(|&point| self.program.site(point)).collect()
    }

    /// The innermost `limit` calls, innermost first. A sanitizer's handler is left out, since the source does not call it.
    pub(crate) fn sites(&self, frames: &[Frame], limit: usize) -> Vec<Site> {
        // Where the host stands in for a definition, none of that has run, and the call is the place to show.
        let is_replaced = |frame: &Frame| {
            frame.is_host() && self.program.declaration(frame.routine).is_some_and(|it| !it.is_declaration())
        };
        let shown = frames
            .iter()
            .rev()
            .filter(|frame| !is_replaced(frame) && !self.program.is_sanitizer_handler(frame.routine));
        shown.filter_map(|frame| self.program.site(frame.point())).take(limit).collect()
    }
}
