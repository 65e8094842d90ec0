//! Records the callers of a place cheaply, and expands them for reports.

use llvet_ir::Module;
use llvet_memory::{Callers, Point, Trace};
use llvet_report::{Site, is_library_file, source_path};
use rustc_hash::FxHashMap;

use super::{Engine, Frame, Machine};

const CALLERS_KEPT: usize = 16;
/// How many callers are searched for the user's own code. Unoptimised libraries nest dozens of calls.
const CALLERS_SEARCHED: usize = 128;

/// Each distinct list of nearest callers, once.
#[derive(Clone, Debug, Default)]
pub struct CallerTable {
    lists: Vec<[Point; CALLERS_KEPT]>,
    numbers: FxHashMap<[Point; CALLERS_KEPT], Callers>,
    /// Whether each routine is a library's, by its index, once that has been asked.
    is_library: Vec<Option<bool>>,
}

impl CallerTable {
    /// The running instruction with its callers; `None` if only the host is running.
    #[inline(always)]
    pub fn trace(&mut self, module: &Module, frames: &mut [Frame]) -> Option<Trace> {
        match frames.last()? {
            top if !top.is_host() && top.callers != Callers::UNKNOWN => {
                Some(Trace { point: top.point(), callers: top.callers })
            }
            _ => self.find_trace(module, frames),
        }
    }

    #[inline(never)]
    fn find_trace(&mut self, module: &Module, frames: &mut [Frame]) -> Option<Trace> {
        let depth = frames.iter().rposition(|frame| !frame.is_host())?;
        if frames[depth].callers == Callers::UNKNOWN {
            let list = self.callers_of(module, &frames[..=depth]);
            frames[depth].callers = *self.numbers.entry(list).or_insert_with(|| {
                self.lists.push(list);
                Callers(self.lists.len() as u32 - 1)
            });
        }
        Some(Trace { point: frames[depth].point(), callers: frames[depth].callers })
    }

    /// The nearest callers of the last frame. If those would all be a library's, the outer half of them gives way to
    /// the call that entered the library and the user's calls beyond it.
    fn callers_of(&mut self, module: &Module, frames: &[Frame]) -> [Point; CALLERS_KEPT] {
        let mut list = [Point::NONE; CALLERS_KEPT];
        let fill = |points: &mut [Point], from: usize| {
            points.iter_mut().zip(frames.iter().rev().skip(from)).for_each(|(point, frame)| *point = frame.point());
        };
        fill(&mut list, 1);
        if frames.len() > CALLERS_KEPT + 1
            && let Some(own) = frames.iter().rev().take(CALLERS_SEARCHED).position(|it| !self.is_library(module, it))
            && own > CALLERS_KEPT
        {
            fill(&mut list[CALLERS_KEPT / 2..], own - 1);
        }
        list
    }

    fn is_library(&mut self, module: &Module, frame: &Frame) -> bool {
        if frame.is_host() {
            return true;
        }
        self.is_library.resize(module.globals.id_count(), None);
        *self.is_library[frame.routine.index()].get_or_insert_with(|| {
            let subprogram = module.attachment(&module[frame.routine.global()].attachments, "dbg");
            subprogram.and_then(source_path).is_some_and(|path| is_library_file(&path))
        })
    }
}

impl<E: Engine> Machine<'_, E> {
    /// The running instruction with its callers. In a host function, that is the call that reached it.
    pub(crate) fn trace(&mut self) -> Trace {
        self.callers.trace(self.module, &mut self.thread.frames).unwrap_or_else(|| Trace::at(self.point()))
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
