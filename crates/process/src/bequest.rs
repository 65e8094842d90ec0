//! What a child takes over across `exec`, besides its standard streams, folder and environment.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::Mode;
use rustix::io::fcntl_dupfd_cloexec;

/// What a child gets in place of this process's own settings.
pub struct Bequest {
    /// The rights that its new files lack.
    pub umask: u32,
    /// The signals that it ignores.
    pub ignored: Vec<i32>,
    /// The signals that it blocks.
    pub blocked: Vec<i32>,
    /// Files, each with the number above 2 that it is to have.
    pub descriptors: Vec<(i32, OwnedFd)>,
}

impl Bequest {
    /// Has the child that `command` starts take these over.
    pub fn leave_to(self, command: &mut Command) -> io::Result<()> {
        let Self { umask, ignored, blocked, descriptors } = self;
        // Each file moves above all the wanted numbers, so that putting one in place closes no other.
        let above = descriptors.iter().map(|(number, _)| number + 1).max().unwrap_or(0);
        let lift = |(number, file): (i32, OwnedFd)| Ok((number, fcntl_dupfd_cloexec(file, above)?));
        let descriptors: Vec<_> = descriptors.into_iter().map(lift).collect::<io::Result<_>>()?;
        // A wanted number that stayed free could go to the pipe on which the child tells that `exec` failed.
        let occupy = |(number, file): &(i32, OwnedFd)| fcntl_dupfd_cloexec(file, *number);
        let placeholders: Vec<_> = descriptors.iter().map(occupy).collect::<Result<_, _>>()?;

        // SAFETY: the closure only makes system calls, on what was prepared before the fork and on a set that it has
        // filled. It neither allocates nor locks.
        #[expect(unsafe_code, reason = "these settings can only be made between `fork` and `exec`")]
        unsafe {
            command.pre_exec(move || {
                let _ = &placeholders;
                rustix::process::umask(Mode::from_bits_truncate(umask as _));
                let mut mask = MaybeUninit::uninit();
                libc::sigemptyset(mask.as_mut_ptr());
                for &signal in &blocked {
                    libc::sigaddset(mask.as_mut_ptr(), signal);
                }
                libc::sigprocmask(libc::SIG_SETMASK, mask.as_ptr(), std::ptr::null_mut());
                for &signal in &ignored {
                    libc::signal(signal, libc::SIG_IGN);
                }
                for (number, file) in &descriptors {
                    if libc::dup2(file.as_raw_fd(), *number) < 0 {
                        return Err(io::Error::last_os_error());
                    }
                }
                Ok(())
            })
        };
        Ok(())
    }
}
