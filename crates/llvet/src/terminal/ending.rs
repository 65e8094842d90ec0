//! How a command ends: with a verdict of its own, or with a failure that kept it from reaching one.

use std::io;
use std::path::Path;

use llvet::{Category, Diagnostic};

/// The status of a usage error, a missing tool, or a refusal by the operating system.
const STATUS_TROUBLE: u8 = 2;
/// `EX_SOFTWARE` of sysexits.h.
const STATUS_INTERNAL: u8 = 70;
/// What a shell reports for a process that SIGPIPE ended. Zero would claim a verdict that was never reached.
const STATUS_CLOSED_PIPE: u8 = 141;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub const fn new(name: &'static str, status: u8) -> Self {
        Self { name, status }
    }
}

/// Why a command stopped before it had a verdict.
#[derive(Debug)]
pub enum Failure {
    /// The input is invalid, and the errors have been shown.
    Invalid,
    /// The arguments make no sense together, or for this input.
    Usage(Diagnostic),
    MissingTool(Diagnostic),
    /// The operating system refused something, such as writing the output.
    System(Diagnostic),
    /// The host has no memory for the work.
    NoMemory,
    /// Whoever read standard output has gone.
    ClosedPipe,
    Interrupted,
    /// A bug in llvet.
    Internal,
}

/// For the error of a tool that has a watcher, which has shown it if it is the input's.
impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        match error.category() {
            Category::Input => Self::Invalid,
            Category::Usage => Self::Usage(error),
            Category::MissingTool => Self::MissingTool(error),
            Category::System if error.rule() == "limit" => Self::NoMemory,
            Category::System => Self::System(error),
            Category::Interrupted => Self::Interrupted,
            _ => Self::Internal,
        }
    }
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(Diagnostic::error("usage", message))
    }

    /// `action` says what failed, as in "cannot write out.ll".
    pub fn system(action: &str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::System(Diagnostic::error("io", format!("{action}: {error}"))),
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
            Self::System(_) | Self::NoMemory => Ending::new("error", STATUS_TROUBLE),
            Self::ClosedPipe => Ending::new("closed-pipe", STATUS_CLOSED_PIPE),
            Self::Interrupted => Ending::INTERRUPTED,
            Self::Internal => Ending::new("internal-error", STATUS_INTERNAL),
        }
    }

    /// What the user has still to be told.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        match self {
            Self::Invalid | Self::NoMemory | Self::ClosedPipe | Self::Interrupted => None,
            Self::Usage(error) | Self::MissingTool(error) | Self::System(error) => Some(error.clone()),
            Self::Internal => {
                let message = "llvet stopped at a bug of its own, which says nothing of the input";
                let help = "please report it, with the input and the command";
                Some(Diagnostic::error("internal-error", message).with_help(help))
            }
        }
    }
}
