//! A temporary folder for the files of a few child processes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use llvet_diagnostic::Failure;
use tempfile::TempDir;

use crate::cancel::Lease;

/// A temporary folder, which is removed when this is dropped.
pub struct Scratch {
    folder: TempDir,
    /// Declared last, so that it outlasts the folder.
    _lease: Lease,
}

impl Scratch {
    /// Makes an empty folder.
    pub fn new() -> Result<Self, Failure> {
        let lease = Lease::take()?;
        let folder = tempfile::Builder::new().prefix("llvet-").tempdir();
        Ok(Self { folder: folder.map_err(Failure::cannot("make a folder in", &env::temp_dir()))?, _lease: lease })
    }

    /// The folder itself.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The path of the file `name` in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Writes the file `name`, and gives its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, Failure> {
        let path = self.path(name);
        fs::write(&path, contents).map_err(Failure::cannot("write", &path))?;
        Ok(path)
    }

    /// Reads the file `name`.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, Failure> {
        let path = self.path(name);
        fs::read(&path).map_err(Failure::cannot("read", &path))
    }

    /// What a child said, without this folder's random name.
    pub fn message(&self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).replace(&*self.path("").to_string_lossy(), "")
    }
}
