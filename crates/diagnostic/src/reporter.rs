//! A tool's connection to its user.

use llvet_ir::findings::Finding;

use crate::{Diagnostic, Failure, Severity, Sources, visible};

/// Something for the user.
pub enum Notice<'a> {
    /// A diagnostic, and the texts that it quotes.
    Diagnostic(&'a Diagnostic, &'a Sources),
    /// Other text, without a final newline.
    Text(&'a str),
}

/// Passes on what a tool has to say, and keeps the texts that it may quote.
pub struct Reporter {
    /// The texts that diagnostics quote.
    pub sources: Sources,
    /// The diagnostics held back by [`Reporter::quietly`].
    held: Option<Vec<Diagnostic>>,
    show: Box<dyn Fn(Notice<'_>)>,
}

impl Reporter {
    /// `show` is given all that is for the user.
    pub fn new(show: impl Fn(Notice<'_>) + 'static) -> Self {
        Self { sources: Sources::default(), held: None, show: Box::new(show) }
    }

    /// Shows a diagnostic.
    pub fn emit(&mut self, diagnostic: &Diagnostic) {
        match &mut self.held {
            Some(held) => held.push(diagnostic.clone()),
            None => (self.show)(Notice::Diagnostic(diagnostic, &self.sources)),
        }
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
            (self.show)(Notice::Text(text));
        }
    }

    /// Shows lines that come from an input or an outside tool, with their control characters spelt out.
    pub fn quote(&self, text: &str) {
        text.lines().for_each(|line| self.say(&visible(line)));
    }

    /// Runs `work`, and gives the diagnostics that it would have shown.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let outer = self.held.replace(Vec::new());
        let result = work(self);
        (result, std::mem::replace(&mut self.held, outer).unwrap_or_default())
    }
}
