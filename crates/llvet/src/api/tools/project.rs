//! The compilers that a project's own build runs, as `llvet cc`, `llvet c++` and `cargo llvet` do.
//!
//! ```no_run
//! use llvet::project::Compiler;
//!
//! let status = Compiler::c("/usr/local/bin/llvet").run(["test.c", "-o", "test"])?;
//! assert_eq!(status, 0);
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{self, PathBuf};

use llvet_diagnostic::{Failure, Sources};
use llvet_input::Language;

pub use super::cargo::Cargo;
use crate::api::watcher::Watcher;
use crate::{Diagnostic, Event};

/// Stands in for clang. Its objects and libraries carry IR, and its executables run under llvet.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    language: Language,
    command: PathBuf,
    watcher: Watcher,
}

impl Compiler {
    /// Stands in for `clang`. `command` is the path of the `llvet` that executables are to start.
    pub fn c(command: impl Into<PathBuf>) -> Self {
        Self { language: Language::C, command: command.into(), watcher: Watcher::default() }
    }

    /// The same for `clang++`.
    pub fn cpp(command: impl Into<PathBuf>) -> Self {
        Self { language: Language::Cpp, ..Self::c(command) }
    }

    /// Tells `watcher` of llvet's own errors and warnings, such as of a library that has no IR.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Does what clang does with `arguments`, on this process's standard streams, and gives its exit status.
    pub fn run(&self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<u8, Diagnostic> {
        let arguments = arguments.into_iter().map(Into::into).collect();
        self.watcher.work(Sources::default(), |reporter| {
            let command = path::absolute(&self.command).map_err(Failure::cannot("find", &self.command))?;
            llvet_project::cc::run(self.language, arguments, &command, reporter)
        })
    }
}
