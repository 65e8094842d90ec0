//! Why a comparison could not be made at all.

use std::io;
use std::path::Path;

/// A fault in the surroundings, which says nothing of the program or the compiler.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An outside tool is not installed.
    #[error("`{tool}` is needed {purpose}, but it is not on PATH")]
    MissingTool {
        /// Its name.
        tool: String,
        /// What completes "... is needed".
        purpose: String,
        /// The Debian package that has it, unless the user named the tool.
        package: Option<String>,
    },
    /// The operating system refused something.
    #[error("{action}: {source}")]
    System {
        /// What failed, as in "cannot write out.ll".
        action: String,
        /// Why.
        source: io::Error,
    },
    /// The user's commands or folders cannot be used.
    #[error("{0}")]
    Usage(String),
}

impl Error {
    /// For `map_err`: "cannot VERB PATH".
    pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action: format!("cannot {verb} {}", path.display()), source }
    }
}
