//! The executables that `llvet cc` and `cargo llvet` make.

use std::path::{Path, PathBuf};

use llvet_builder::internal::{Validity, from_ir};
use llvet_diagnostic::Sources;
use llvet_input::image::{self, Extent};

use crate::{Diagnostic, Loader, Module};

impl Loader {
    /// The program of an executable that llvet linked, given the shared `libraries` that the dynamic loader finds for it.
    ///
    /// While they are the ones that it was linked with, this only parses what the executable stores, which is what `main`
    /// can reach. Otherwise it links again.
    pub fn executable(&self, path: impl AsRef<Path>, libraries: &[PathBuf]) -> Result<Module, Diagnostic> {
        self.load_executable(path.as_ref(), libraries, Extent::Pruned)
    }

    /// The same with the functions that `main` cannot reach, if the executable has them. That takes a link.
    pub fn whole_executable(&self, path: impl AsRef<Path>, libraries: &[PathBuf]) -> Result<Module, Diagnostic> {
        self.load_executable(path.as_ref(), libraries, Extent::Whole)
    }

    fn load_executable(&self, path: &Path, libraries: &[PathBuf], extent: Extent) -> Result<Module, Diagnostic> {
        self.watcher.work(Sources::default(), |reporter| {
            let module = image::load_executable(path, libraries, extent, reporter)?;
            Ok(from_ir(module, reporter.sources.clone(), Validity::Verified))
        })
    }
}
