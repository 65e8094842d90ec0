//! What a program of the host takes over from the process that starts it on the real system.

use std::fs::File;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::path::Path;

use crate::call::{Call, Errno};
use crate::linux::fs::programs::own_umask;
use crate::linux::process::mail::LAST_SIGNAL;
use crate::linux::signal::{self, Signals};

/// What a program of the host is to get in place of llvet's own settings.
pub struct Inheritance {
    /// The rights that its new files lack.
    pub umask: u32,
    /// The signals that it ignores.
    pub ignored: Vec<i32>,
    /// The signals that it blocks.
    pub blocked: Vec<i32>,
    /// Files, each with the number above 2 that it is to have.
    pub descriptors: Vec<(i32, OwnedFd)>,
}

impl Inheritance {
    pub(super) fn of_process(c: &Call<'_>, descriptors: Vec<(i32, OwnedFd)>) -> Self {
        let listed = |mask: u64| (1..=LAST_SIGNAL).filter(|signal| mask >> (signal - 1) & 1 != 0).collect();
        Self {
            umask: own_umask(c),
            ignored: listed(c.state.get::<Signals>().set_to_ignore()),
            blocked: listed(signal::mask(c)),
            descriptors,
        }
    }
}

/// Fails as `execve` does for a script without `#!`. A command with an inheritance is started by `execvp`, which would
/// give such a file to the shell.
pub(super) fn refuse_bare_script(path: &Path) -> Result<(), Errno> {
    const SAMPLE: u64 = 256;
    let mut head = Vec::new();
    let is_readable = File::open(path).and_then(|file| file.take(SAMPLE).read_to_end(&mut head)).is_ok();
    if is_readable && !head.starts_with(b"#!") && !head.contains(&0) { Err(Errno::NOEXEC) } else { Ok(()) }
}
