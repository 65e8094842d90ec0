//! Passes what a run finds on to its watcher, and stops it when that asks or the time is up.

use std::ops::ControlFlow;
use std::time::Instant;

use llvet_debug::Tracer;
use llvet_diagnostic::{Diagnostic, Narrator, Severity};
use llvet_machine::{Finding, Inspector, Monitor, Site};
use llvet_semantics::Value;

use super::fault::describe_with_advice;
use crate::api::watcher::Watcher;
use crate::{Event, Progress};

pub(super) struct Relay<'a> {
    pub narrator: Narrator<'a>,
    pub watcher: &'a Watcher,
    pub tracer: Option<Tracer<'a>>,
    pub deadline: Option<Instant>,
    /// Whether the deadline is what stopped the run.
    pub is_late: bool,
}

impl Relay<'_> {
    /// Lets the trace catch up with what is about to be said.
    pub fn flush(&mut self) {
        self.tracer.iter_mut().for_each(Tracer::flush);
    }

    fn tell(&mut self, severity: Severity, kind: &'static str, finding: &Finding) {
        self.flush();
        self.watcher.tell(Event::Diagnostic(&describe_with_advice(&mut self.narrator, severity, kind, finding)));
    }
}

impl Monitor for Relay<'_> {
    fn progress(&mut self, steps: u64) -> ControlFlow<()> {
        self.watcher.ask(Event::Progress(Progress::Steps(steps)))?;
        self.is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if self.is_late { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn warning(&mut self, finding: &Finding) {
        self.tell(Severity::Warning, "warning", finding);
    }

    fn passed_over(&mut self, finding: &Finding) {
        self.tell(Severity::Error, "ub", finding);
    }

    fn hint(&mut self, text: &str) {
        self.flush();
        self.narrator.reporter.emit(&Diagnostic::new(Severity::Note, "hint", text));
    }

    fn follows_steps(&self) -> bool {
        self.tracer.is_some()
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.tracer.iter_mut().for_each(|tracer| tracer.before(site, state));
        self.progress(state.steps())
    }

    fn assigned(&mut self, site: Site, value: &Value, state: &mut dyn Inspector) {
        self.tracer.iter_mut().for_each(|tracer| tracer.assigned(site, value, state));
    }
}
