//! How a tool ends: with a verdict of its own, or with a failure that kept it from reaching one.

use std::path::Path;
use std::{fmt, io};

use crate::Diagnostic;

/// The status of a usage error, a missing tool, or a refusal by the operating system.
const STATUS_TROUBLE: u8 = 2;
/// `EX_SOFTWARE` of sysexits.h.
const STATUS_INTERNAL: u8 = 70;
/// What a shell reports for a process that SIGPIPE ended. Zero would claim a verdict that was never reached.
const STATUS_CLOSED_PIPE: u8 = 141;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ending {
    /// The report's `outcome`.
    pub name: &'static str,
    /// The exit status.
    pub status: u8,
}

impl Ending {
    /// A command that makes something made it.
    pub const OK: Self = Self::new("ok", 0);
    /// The input cannot be read, verified or linked.
    pub const INVALID: Self = Self::new("invalid", 1);
    /// Ctrl-C, with the status that a shell gives a process that SIGINT ended.
    pub const INTERRUPTED: Self = Self::new("interrupted", 130);

    /// The ending called `name`.
    pub const fn new(name: &'static str, status: u8) -> Self {
        Self { name, status }
    }
}

/// Why a tool stopped before it had a verdict.
#[derive(Debug)]
pub enum Failure {
    /// The input is invalid, and the errors have been emitted.
    Invalid,
    /// The arguments make no sense together, or for this input.
    Usage(Box<Diagnostic>),
    /// An outside tool is not installed.
    MissingTool(Box<Diagnostic>),
    /// The operating system refused something, such as writing the output.
    System(Box<Diagnostic>),
    /// Whoever read standard output has gone.
    ClosedPipe,
    /// The user asked llvet to stop.
    Interrupted,
    /// A bug in llvet.
    Internal,
}

impl Failure {
    /// The arguments make no sense, as `message` says.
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

    /// For `map_err`: "cannot VERB PATH".
    pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::system(&format!("cannot {verb} {}", path.display()), &error)
    }

    /// How a command ends that fails so.
    pub fn ending(&self) -> Ending {
        match self {
            Self::Invalid => Ending::INVALID,
            Self::Usage(_) => Ending::new("usage", STATUS_TROUBLE),
            Self::MissingTool(_) => Ending::new("missing-tool", STATUS_TROUBLE),
            Self::System(_) => Ending::new("error", STATUS_TROUBLE),
            Self::ClosedPipe => Ending::new("closed-pipe", STATUS_CLOSED_PIPE),
            Self::Interrupted => Ending::INTERRUPTED,
            Self::Internal => Ending::new("internal-error", STATUS_INTERNAL),
        }
    }

    /// What the user has still to be told.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        match self {
            Self::Invalid | Self::ClosedPipe | Self::Interrupted => None,
            Self::Usage(diagnostic) | Self::MissingTool(diagnostic) | Self::System(diagnostic) => {
                Some(Diagnostic::clone(diagnostic))
            }
            Self::Internal => {
                let message = "llvet stopped at a bug of its own, which says nothing of the input";
                let help = "please report it, with the input and the command";
                Some(Diagnostic::error("internal-error", message).help(help))
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.diagnostic() {
            Some(diagnostic) => out.write_str(&diagnostic.message),
            None => out.write_str(self.ending().name),
        }
    }
}

impl std::error::Error for Failure {}
