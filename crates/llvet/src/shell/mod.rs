//! What every command shares: diagnostics, the report, input and output files, and outside tools.
//!
//! A command gets a [`Shell`] and returns an [`Outcome`] or a [`Failure`]. It never exits the process itself, so the
//! report is written however it ends.

pub mod cargo;
pub mod compile;
pub mod diagnostic;
pub mod input;
pub mod interrupt;
mod langf;
pub mod output;
pub mod progress;
mod render;
pub mod report;
pub mod sources;
pub mod tool;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use diagnostic::{Diagnostic, Severity};
pub use render::visible;
use report::Report;
use sources::Sources;

/// The status of a usage error, a missing tool, or a refusal by the operating system.
const STATUS_TROUBLE: u8 = 2;
/// `EX_SOFTWARE` of sysexits.h.
const STATUS_PANICKED: u8 = 70;
/// What a shell reports for a process that SIGPIPE ended. Zero would claim a verdict that was never reached.
const STATUS_CLOSED_PIPE: u8 = 141;

/// How a command ended: the report's `outcome`, and the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub name: &'static str,
    pub status: u8,
}

impl Outcome {
    /// A command that makes something made it.
    pub const OK: Self = Self::new("ok", 0);
    /// The input cannot be read, verified or linked.
    pub const INVALID: Self = Self::new("invalid", 1);

    pub const fn new(name: &'static str, status: u8) -> Self {
        Self { name, status }
    }
}

/// Why a command stopped before it had an outcome of its own.
#[derive(Debug)]
pub enum Failure {
    /// The input is invalid, and the errors have been shown. Ends as [`Outcome::INVALID`].
    Invalid,
    /// The arguments make no sense together, or for this input.
    Usage(Box<Diagnostic>),
    /// An outside tool is not installed.
    MissingTool(Box<Diagnostic>),
    /// The operating system refused something, such as writing the output.
    System(Box<Diagnostic>),
    /// Whoever read standard output has gone.
    ClosedPipe,
    /// A bug in llvet.
    Panicked,
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(Box::new(Diagnostic::error("usage", message)))
    }

    /// `action` says what failed, as in "cannot write out.ll".
    pub fn system(action: &str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::System(Box::new(Diagnostic::error("io", format!("{action}: {error}")))),
        }
    }
}

/// The value of `--color`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

/// A command's connection to its user.
pub struct Shell {
    /// The fields of `--report`.
    pub report: Report,
    /// The texts that diagnostics quote.
    pub sources: Sources,
    /// The name of each IR file parsed so far, by its `FileId`.
    files: Vec<String>,
    /// The diagnostics held back by [`Shell::quietly`].
    held: Option<Vec<Diagnostic>>,
    color: bool,
}

impl Shell {
    pub fn new(color: ColorChoice) -> Self {
        let color = match color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                io::stderr().is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
            }
        };
        Self { report: Report::default(), sources: Sources::default(), files: Vec::new(), held: None, color }
    }

    /// Shows a diagnostic and records it in the report, whose `rule`, `message`, `file` and `line` are the first error's.
    pub fn emit(&mut self, diagnostic: &Diagnostic) {
        if let Some(held) = &mut self.held {
            return held.push(diagnostic.clone());
        }
        self.report.record(diagnostic);
        self.say(&render::render(diagnostic, &self.sources, self.color));
    }

    /// Runs `work`, and gives the diagnostics that it would have shown and recorded.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let outer = self.held.replace(Vec::new());
        let result = work(self);
        (result, std::mem::replace(&mut self.held, outer).unwrap_or_default())
    }

    /// Shows an error and gives the failure for an invalid input.
    pub fn refuse(&mut self, error: &Diagnostic) -> Failure {
        debug_assert_eq!(error.severity, Severity::Error);
        self.emit(error);
        Failure::Invalid
    }

    /// Writes a line to standard error. If that is closed, there is nobody left to tell.
    pub fn say(&self, line: &str) {
        if self.held.is_none() {
            progress::clear();
            let _ = writeln!(io::stderr().lock(), "{line}");
        }
    }

    /// Explains a failure, writes the report if one was asked for, and gives the exit status.
    pub fn finish(mut self, result: Result<Outcome, Failure>, report: Option<&Path>) -> u8 {
        progress::clear();
        self.held = None;
        let outcome = result.unwrap_or_else(|failure| self.explain(failure));
        let written = report.map_or(Ok(()), |path| {
            let json = self.report.to_json(outcome);
            output::write(path, |out| writeln!(out, "{json}"))
        });
        // Freeing a large text takes time, and the process is about to end.
        let status = written.map_or_else(|failure| self.explain(failure).status, |()| outcome.status);
        std::mem::forget(self);
        status
    }

    fn explain(&mut self, failure: Failure) -> Outcome {
        let (diagnostic, outcome) = match failure {
            Failure::Invalid => return Outcome::INVALID,
            Failure::ClosedPipe => return Outcome::new("closed-pipe", STATUS_CLOSED_PIPE),
            Failure::Usage(diagnostic) => (*diagnostic, Outcome::new("usage", STATUS_TROUBLE)),
            Failure::MissingTool(diagnostic) => (*diagnostic, Outcome::new("missing-tool", STATUS_TROUBLE)),
            Failure::System(diagnostic) => (*diagnostic, Outcome::new("error", STATUS_TROUBLE)),
            Failure::Panicked => (
                Diagnostic::error(
                    "internal-error",
                    "llvet stopped at a bug of its own, which says nothing of the input",
                )
                .help("please report it, with the input and the command"),
                Outcome::new("internal-error", STATUS_PANICKED),
            ),
        };
        self.emit(&diagnostic);
        outcome
    }
}
