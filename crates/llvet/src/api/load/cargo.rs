//! Cargo packages as inputs.

use std::path::{Path, PathBuf};

use llvet_project::rust;

use crate::{Diagnostic, Input, Loader};

impl Loader {
    /// Gives the absolute path of the `llvet` command, so that a [package](Self::package) has its C and C++ too.
    ///
    /// Its build scripts then use that command as their compiler.
    pub fn command(mut self, llvet: impl Into<PathBuf>) -> Self {
        self.command = Some(llvet.into());
        self
    }

    /// Builds the binary that `cargo run` would run in the package at `path`, with all its dependencies. `binary` is
    /// needed where Cargo cannot choose one.
    ///
    /// Cargo runs the package's build scripts, and writes its messages to this process's standard error.
    pub fn package(&self, path: impl AsRef<Path>, binary: Option<&str>) -> Result<Input, Diagnostic> {
        let llvet = self.command.as_deref();
        self.input(|reporter| rust::build_package(path.as_ref(), binary, &self.compilation, llvet, reporter))
    }
}
