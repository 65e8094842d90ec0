//! What can keep a tool from reaching a verdict.

use std::path::Path;
use std::{fmt, io};

use crate::Diagnostic;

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
        Self::System(Box::new(Diagnostic::error("io", format!("{action}: {error}"))))
    }

    /// For `map_err`: "cannot VERB PATH".
    pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::system(&format!("cannot {verb} {}", path.display()), &error)
    }

    /// The failure in words.
    pub fn diagnostic(&self) -> Diagnostic {
        match self {
            Self::Usage(diagnostic) | Self::MissingTool(diagnostic) | Self::System(diagnostic) => {
                Diagnostic::clone(diagnostic)
            }
            Self::Invalid => Diagnostic::error("invalid", "the input is invalid"),
            Self::Interrupted => Diagnostic::error("interrupted", "llvet was asked to stop"),
            Self::Internal => Diagnostic::error("internal-error", "llvet stopped at a bug of its own"),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.diagnostic().message)
    }
}

impl std::error::Error for Failure {}
