//! A command's connection to its user: standard error, and the report.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anstream::AutoStream;
use llvet::{Diagnostic, Event, Loader};
use serde_json::Value;

use super::report::Report;
use super::{Ending, Failure, progress};

/// The value of `--color`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

/// Whether standard error is a terminal on which colour is wanted.
fn shows_colour() -> bool {
    io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Shows diagnostics, and keeps them for the report. Its clones share that report.
#[derive(Clone)]
pub struct Reporter {
    report: Arc<Mutex<Report>>,
    is_colored: bool,
}

impl Reporter {
    pub fn new(color: ColorChoice) -> Self {
        let is_colored = match color {
            ColorChoice::Auto => shows_colour(),
            ColorChoice::Always => true,
            ColorChoice::Never => false,
        };
        Self { report: Arc::default(), is_colored }
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets a field of the report.
    pub fn set(&self, name: &str, value: impl Into<Value>) {
        self.report().set(name, value.into());
    }

    /// Shows text that is no diagnostic.
    pub fn say(&self, text: &str) {
        progress::clear();
        let choice = if self.is_colored { anstream::ColorChoice::Always } else { anstream::ColorChoice::Never };
        // If standard error is closed, there is nobody left to tell.
        let _ = AutoStream::new(io::stderr().lock(), choice).write_all(format!("{text}\n").as_bytes());
    }

    /// Shows a diagnostic, and records it in the report.
    pub fn emit(&self, diagnostic: &Diagnostic) {
        self.report().record(diagnostic);
        self.say(&if self.is_colored { diagnostic.rendered_in_color() } else { diagnostic.rendered() });
    }

    /// The failure for an error that no watcher has been told of.
    pub fn refuse(&self, error: Diagnostic) -> Failure {
        let failure = Failure::from(error.clone());
        if matches!(failure, Failure::Invalid) {
            self.emit(&error);
        }
        failure
    }

    /// Explains a failure, and gives the ending that it leads to.
    pub fn explain(&self, failure: &Failure) -> Ending {
        if let Some(diagnostic) = failure.diagnostic() {
            self.emit(&diagnostic);
        }
        failure.ending()
    }

    /// Shows an event if it is a diagnostic or a message.
    pub fn show(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Diagnostic(diagnostic) => self.emit(diagnostic),
            Event::Message(text) => self.say(text),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    /// A watcher that does only that.
    pub fn watcher(&self) -> impl FnMut(Event<'_>) -> ControlFlow<()> + use<> {
        let reporter = self.clone();
        move |event| reporter.show(event)
    }

    /// A loader with that watcher.
    pub fn loader(&self) -> Loader {
        Loader::new().watch(self.watcher())
    }
}
