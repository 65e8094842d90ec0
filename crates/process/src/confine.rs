//! Has the kernel keep a child to its own memory and its standard streams.
//!
//! seccomp lets it make only the system calls on a list, none of which changes a file or reaches the network or another
//! process. The loader must open libraries, so Landlock says which files it may read.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, path_beneath_rules,
};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::Inmate;

/// Where the loader finds itself and the system's libraries.
const LIBRARIES: [&str; 9] = [
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/nix/store",
    "/gnu/store",
];

/// What the loader, the C library and an emulator need, whatever the arguments.
const ALWAYS_ALLOWED: &[libc::c_long] = &[
    // Its descriptors.
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_pread64,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_lseek,
    libc::SYS_close,
    libc::SYS_fstat,
    // Its memory.
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    libc::SYS_futex,
    // Its start and its end.
    libc::SYS_execve,
    libc::SYS_set_tid_address,
    libc::SYS_set_robust_list,
    libc::SYS_rseq,
    libc::SYS_exit,
    libc::SYS_exit_group,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_arch_prctl,
    // Its signals.
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_rt_sigsuspend,
    libc::SYS_sigaltstack,
    // Questions.
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_getuid,
    libc::SYS_geteuid,
    libc::SYS_getgid,
    libc::SYS_getegid,
    libc::SYS_getrandom,
    libc::SYS_uname,
    libc::SYS_sysinfo,
    libc::SYS_sched_getaffinity,
    libc::SYS_sched_yield,
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    // The loader's search for libraries.
    libc::SYS_newfstatat,
    libc::SYS_faccessat,
    libc::SYS_readlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
];

/// Stands for the child's process id, which is not known until it has been forked. No process has this one.
const OWN_ID: u32 = 0x7fff_fffe;

/// A confinement that is ready for one child to enter.
pub struct Confinement {
    files: Option<RulesetCreated>,
    calls: BpfProgram,
}

impl Confinement {
    /// The signal that ends a child at a system call that it may not make.
    pub const SIGNAL: i32 = libc::SIGSYS;

    /// For a child that may read and run `programs` and the system's libraries. The error says what this machine lacks.
    pub fn new(programs: &[PathBuf], inmate: Inmate) -> Result<Self, String> {
        let files = readable_files(programs).map_err(|_| "this kernel has no Landlock".to_owned())?;
        let calls = filter(inmate).map_err(|error| format!("seccomp cannot be used: {error}"))?;
        Ok(Self { files: Some(files), calls })
    }

    /// Takes the files from the calling process. It allocates nothing, so it may run between `fork` and `exec`.
    pub(crate) fn hide_files(&mut self) -> io::Result<()> {
        let files = self.files.take().ok_or(io::ErrorKind::InvalidInput)?;
        files.restrict_self().map(drop).map_err(|_| io::Error::last_os_error())
    }

    /// The same for the system calls.
    pub(crate) fn forbid_calls(&mut self) -> io::Result<()> {
        self.calls.iter_mut().filter(|step| step.k == OWN_ID).for_each(|step| step.k = std::process::id());
        seccompiler::apply_filter(&self.calls).map_err(|_| io::Error::last_os_error())
    }
}

fn readable_files(programs: &[PathBuf]) -> Result<RulesetCreated, RulesetError> {
    let paths = LIBRARIES.into_iter().map(Path::new).chain(programs.iter().map(PathBuf::as_path));
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        .create()?
        .add_rules(path_beneath_rules(paths, AccessFs::ReadFile | AccessFs::Execute))
}

fn filter(inmate: Inmate) -> Result<BpfProgram, BackendError> {
    use SeccompCmpArgLen::{Dword, Qword};
    use SeccompCmpOp::{Eq, MaskedEq};
    let only_if =
        |index, length, test, value| SeccompRule::new(vec![SeccompCondition::new(index, length, test, value)?]);
    let changes_file = (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) as u64;

    let mut allowed: BTreeMap<i64, Vec<SeccompRule>> = ALWAYS_ALLOWED.iter().map(|&call| (call, Vec::new())).collect();
    allowed.insert(libc::SYS_openat, vec![only_if(2, Dword, MaskedEq(changes_file), 0)?]);
    #[cfg(target_arch = "x86_64")]
    allowed.insert(libc::SYS_open, vec![only_if(1, Dword, MaskedEq(changes_file), 0)?]);
    // A stream asks whether it is a terminal.
    allowed.insert(libc::SYS_ioctl, vec![only_if(1, Dword, Eq, libc::TCGETS as _)?]);
    // It may ask for limits, and set none.
    allowed.insert(libc::SYS_prlimit64, vec![only_if(2, Qword, Eq, 0)?]);
    for signalling in [libc::SYS_kill, libc::SYS_tgkill] {
        allowed.insert(signalling, vec![only_if(0, Dword, Eq, OWN_ID.into())?]);
    }

    let otherwise = match inmate {
        Inmate::Program => SeccompAction::KillProcess,
        Inmate::Emulator => {
            let thread = libc::CLONE_THREAD as u64;
            allowed.insert(libc::SYS_clone, vec![only_if(0, Dword, MaskedEq(thread), thread)?]);
            // It tries much that it can do without, if it is told that the kernel has no such call.
            SeccompAction::Errno(libc::ENOSYS as u32)
        }
    };
    SeccompFilter::new(allowed, otherwise, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?.try_into()
}
