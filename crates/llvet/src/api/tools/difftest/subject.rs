//! The program that compilers are given.

use std::path::Path;

use llvet_builder::internal::{Validity, from_ir};
use llvet_diagnostic::{Author, Sources};
use llvet_difftest::setup;

use crate::{Diagnostic, Loader, Module};

/// A program to put through compilers. One made [`From`] a module is printed for the oldest of them.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) module: Module,
    /// The text that it was read from, and who wrote that.
    pub(super) text: Option<(String, Author)>,
}

impl Subject {
    /// Reads a file of IR, whose own text the compilers then get, or compiles C or C++ as for an optimised build.
    ///
    /// It takes the flags for clang and the watcher from `loader`.
    pub fn load(path: impl AsRef<Path>, loader: &Loader) -> Result<Self, Diagnostic> {
        loader.watcher.work(Sources::default(), |reporter| {
            let (module, text, author) = setup::load(path.as_ref(), &loader.compilation.clang_flags, reporter)?;
            let module = from_ir(module, reporter.sources.clone(), Validity::Verified);
            Ok(Self { module, text: Some((text, author)) })
        })
    }
}

impl From<Module> for Subject {
    fn from(module: Module) -> Self {
        Self { module, text: None }
    }
}

impl From<&Module> for Subject {
    fn from(module: &Module) -> Self {
        module.clone().into()
    }
}
