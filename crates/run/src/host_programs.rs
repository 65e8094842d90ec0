//! The host's programs that a program under test may start.

use std::path::{Path, PathBuf};
use std::process::Command;

use llvet_host::{HostChild, HostPrograms, Inheritance};
use llvet_machine::ProcessEnd;
use llvet_process::{Background, Bequest, Termination, tool};

/// The canonical path of the program that a user means by a path, or by a name in `PATH`.
pub fn find(name: &Path) -> Option<PathBuf> {
    tool::locate(name.to_str()?)?.canonicalize().ok()
}

/// Allows these programs, which [`find`] gave. `shares_stdin` says that the run's standard input is llvet's own.
pub fn allow(allowed: Vec<PathBuf>, shares_stdin: bool) -> HostPrograms {
    HostPrograms { allowed, shares_stdin, start }
}

fn start(mut command: Command, inheritance: Option<Inheritance>) -> std::io::Result<Box<dyn HostChild>> {
    if let Some(Inheritance { umask, ignored, blocked, descriptors }) = inheritance {
        Bequest { umask, ignored, blocked, descriptors }.leave_to(&mut command)?;
    }
    Ok(Box::new(Child(Background::start(command)?)))
}

struct Child(Background);

impl HostChild for Child {
    fn end(&mut self) -> std::io::Result<Option<ProcessEnd>> {
        match self.0.end() {
            None => Ok(None),
            Some(Termination::Exit(status)) => Ok(Some(ProcessEnd::Exit(status))),
            Some(Termination::Signal(signal)) => Ok(Some(ProcessEnd::Signal(signal))),
            Some(Termination::Stopped) => Err(std::io::ErrorKind::NotFound.into()),
        }
    }

    fn signal(&mut self, signal: i32) {
        self.0.signal(signal);
    }
}
