//! Cargo, as `cargo llvet` starts it.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use llvet_diagnostic::{Failure, Reporter, Sources};
use llvet_input::Compilation;
use llvet_project::rust::{self, CargoBuild, CargoTask};

use crate::api::watcher::Watcher;
use crate::{Diagnostic, Event};

/// Has Cargo build a package in the working folder so that it runs under llvet.
///
/// ```no_run
/// let mut tests = llvet::project::Cargo::new("/usr/local/bin/llvet").test(["--workspace"])?;
/// assert!(tests.status().is_ok_and(|status| status.success()));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Cargo {
    command: PathBuf,
    watcher: Watcher,
}

impl Cargo {
    /// `command` is the path of the `llvet` that is to link and run the program.
    pub fn new(command: impl Into<PathBuf>) -> Self {
        Self { command: command.into(), watcher: Watcher::default() }
    }

    /// Tells `watcher` of llvet's own errors and warnings.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Prepares llvet's folder in the package's `target`, and gives `cargo run` with these arguments, yet to be started.
    pub fn run(&self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Command, Diagnostic> {
        self.prepare(CargoTask::Run, &words(arguments))
    }

    /// The same for `cargo test`, which goes on after a target whose tests fail.
    pub fn test(&self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Command, Diagnostic> {
        self.prepare(CargoTask::Test, &words(arguments))
    }

    /// Acts as the linker that rustc starts in such a build.
    ///
    /// `sources` is the folder of the program's crates, if those were compiled without passes.
    pub fn link(
        &self,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        sources: Option<&Path>,
    ) -> Result<(), Diagnostic> {
        self.work(|llvet, reporter| rust::link(&words(arguments), sources, llvet, reporter))
    }

    fn prepare(&self, task: CargoTask, arguments: &[OsString]) -> Result<Command, Diagnostic> {
        let how = Compilation::default();
        let prepared = self.work(|llvet, reporter| {
            CargoBuild { llvet: Some(llvet), how: &how, folder: Path::new(".") }.command(task, arguments, reporter)
        })?;
        let mut command = Command::new(prepared.program);
        command.args(prepared.arguments).envs(prepared.variables);
        Ok(command)
    }

    fn work<T>(&self, work: impl FnOnce(&Path, &mut Reporter) -> Result<T, Failure>) -> Result<T, Diagnostic> {
        self.watcher.work(Sources::default(), |reporter| {
            work(&path::absolute(&self.command).map_err(Failure::cannot("find", &self.command))?, reporter)
        })
    }
}

fn words(arguments: impl IntoIterator<Item: Into<OsString>>) -> Vec<OsString> {
    arguments.into_iter().map(Into::into).collect()
}
