//! A tool's connection to its user.

use llvet_ir::findings::Finding;

use crate::render::{Style, render};
use crate::{Diagnostic, Ending, Failure, Report, Severity, Sources, visible};

/// Lays diagnostics out, passes the text on, and keeps them for the report.
pub struct Reporter {
    /// The fields of `--report`.
    pub report: Report,
    /// The texts that diagnostics quote.
    pub sources: Sources,
    /// The diagnostics held back by [`Reporter::quietly`].
    held: Option<Vec<Diagnostic>>,
    style: Style,
    show: Box<dyn Fn(&str) + Send>,
}

impl Reporter {
    /// `show` is given each piece of text for the user, without a final newline.
    pub fn new(style: Style, show: impl Fn(&str) + Send + 'static) -> Self {
        Self { report: Report::default(), sources: Sources::default(), held: None, style, show: Box::new(show) }
    }

    /// Shows a diagnostic, and records it in the report.
    pub fn emit(&mut self, diagnostic: &Diagnostic) {
        if let Some(held) = &mut self.held {
            return held.push(diagnostic.clone());
        }
        self.report.record(diagnostic);
        self.say(&render(diagnostic, &self.sources, self.style));
    }

    /// Emits each finding about a module that was parsed from [`Reporter::sources`].
    pub fn emit_findings(&mut self, findings: &[Finding]) {
        for finding in findings {
            self.emit(&self.sources.diagnostic(finding));
        }
    }

    /// Emits an error, and gives the failure for an invalid input.
    pub fn refuse(&mut self, error: &Diagnostic) -> Failure {
        debug_assert_eq!(error.severity, Severity::Error);
        self.emit(error);
        Failure::Invalid
    }

    /// Like [`Reporter::refuse`], for an error of parsing, linking or printing.
    pub fn refuse_ir(&mut self, error: impl Into<Finding>) -> Failure {
        self.refuse(&self.sources.diagnostic(&error.into()))
    }

    /// Shows text that is llvet's own, and no diagnostic.
    pub fn say(&self, text: &str) {
        if self.held.is_none() {
            (self.show)(text);
        }
    }

    /// Shows lines that come from an input or an outside tool, with their control characters spelt out.
    pub fn quote(&self, text: &str) {
        text.lines().for_each(|line| self.say(&visible(line)));
    }

    /// Runs `work`, and gives the diagnostics that it would have shown and recorded.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let outer = self.held.replace(Vec::new());
        let result = work(self);
        (result, std::mem::replace(&mut self.held, outer).unwrap_or_default())
    }

    /// Explains a failure, and gives the ending that it leads to.
    pub fn explain(&mut self, failure: &Failure) -> Ending {
        // A panic may have cut `quietly` short.
        self.held = None;
        if let Some(diagnostic) = failure.diagnostic() {
            self.emit(&diagnostic);
        }
        failure.ending()
    }
}
