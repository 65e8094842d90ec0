//! The monitor of a run that a user is waiting for.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use llvet_debug::Tracer;
use llvet_diagnostic::{Diagnostic, Narrator, Severity};
use llvet_machine::{Finding, Inspector, Monitor, Site};
use llvet_semantics::Value;

use super::interrupt;
use super::progress::Progress;

/// Tells what the run finds as it goes, and stops it at Ctrl-C or when nobody reads its output.
pub struct Watcher<'a> {
    narrator: Narrator<'a>,
    tracer: Option<Tracer<'a>>,
    progress: Progress,
    is_closed: Rc<Cell<bool>>,
}

impl<'a> Watcher<'a> {
    pub fn new(narrator: Narrator<'a>, tracer: Option<Tracer<'a>>, is_closed: Rc<Cell<bool>>) -> Self {
        Self { narrator, tracer, progress: Progress::start(), is_closed }
    }

    /// The narrator, once the trace has caught up with what it will say.
    pub fn narrator(&mut self) -> &mut Narrator<'a> {
        self.tracer.iter_mut().for_each(Tracer::flush);
        &mut self.narrator
    }

    fn may_go_on(&self) -> ControlFlow<()> {
        if self.is_closed.get() { ControlFlow::Break(()) } else { interrupt::poll() }
    }
}

impl Monitor for Watcher<'_> {
    fn progress(&mut self, steps: u64) -> ControlFlow<()> {
        self.progress.update(|| format!("{} million steps (Ctrl-C shows where)", steps / 1_000_000));
        self.may_go_on()
    }

    fn warning(&mut self, finding: &Finding) {
        self.narrator().tell(Severity::Warning, "warning", finding);
    }

    fn passed_over(&mut self, finding: &Finding) {
        self.narrator().tell(Severity::Error, "ub", finding);
    }

    fn hint(&mut self, text: &str) {
        self.narrator().reporter.emit(&Diagnostic::new(Severity::Note, "hint", text));
    }

    fn follows_steps(&self) -> bool {
        self.tracer.is_some()
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.tracer.iter_mut().for_each(|tracer| tracer.before(site, state));
        self.may_go_on()
    }

    fn assigned(&mut self, site: Site, value: &Value, state: &mut dyn Inspector) {
        self.tracer.iter_mut().for_each(|tracer| tracer.assigned(site, value, state));
    }
}
