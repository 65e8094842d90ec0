//! What a child does to itself after `fork`, before it becomes the program that it is to run.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::{Confinement, ResourceLimits};

const LARGEST_FILE: u64 = 256 << 20;

/// What a confined child is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inmate {
    /// A program with one thread.
    Program,
    /// An emulator of such a program, which has threads of its own.
    Emulator,
}

/// Has the child lead a process group of its own, under `limits` and perhaps confined.
pub(crate) fn impose(command: &mut Command, limits: ResourceLimits, mut confinement: Option<Confinement>) {
    let amounts = [
        (Resource::Core, 0),
        (Resource::Cpu, limits.seconds.into()),
        (Resource::Data, limits.memory),
        (Resource::Fsize, LARGEST_FILE),
    ];
    let restrict = move || {
        confinement.as_mut().map_or(Ok(()), Confinement::hide_files)?;
        for (resource, most) in amounts {
            // A limit that cannot be set is already lower.
            let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        }
        confinement.as_mut().map_or(Ok(()), Confinement::forbid_calls)
    };
    command.process_group(0);
    // SAFETY: `restrict` only makes system calls on what was prepared before the fork. It neither allocates nor locks.
    #[expect(unsafe_code, reason = "`setrlimit`, Landlock and seccomp must be called between `fork` and `exec`")]
    unsafe {
        command.pre_exec(restrict)
    };
}
