//! Running another program in a process: the module itself again, or a program of the host that the user has allowed.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use llvet_machine::{NextProgram, Pointer, Reply, ThreadId};
use llvet_semantics::Stop;

use super::host_program::{self, HostPrograms};
use crate::call::{Call, Errno, Failure, LibraryResult, Part, State, Table, on_linux64, sig};
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::fs::io::close_where;
use crate::linux::fs::programs::{Candidate, candidate_at, host_working_directory};
use crate::linux::limits::Limits;
use crate::linux::mapping;
use crate::linux::process::Controls;
use crate::linux::process::forbid_leaving_harness;
use crate::linux::process::table::{Processes, Start};
use crate::linux::reality::is_real;
use crate::linux::signal::Signals;
use crate::linux::syscall::Functions;
use crate::linux::wait::{OTHER_PROCESSES, wake_waiters};

/// The most bytes of arguments and environment, as with a stack of 8 MiB.
const MOST_ARGUMENT_BYTES: usize = 2 << 20;
const LONGEST_ARGUMENT: usize = 128 << 10;

pub(super) const FUNCTIONS: Table = &[on_linux64("execve", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
    let (path, args, env) = (c.string(0)?, c.pointer(1)?, c.pointer(2)?);
    let invocation = Invocation { args: load_strings(c, args)?, env: load_strings(c, env)? };
    let program = find_program(c, &path)?;
    execute(c, program, invocation)
})];

/// What a process may run.
#[derive(Default)]
pub(crate) struct Executables {
    /// The name that the first process was started by.
    pub(crate) own_name: Vec<u8>,
    pub(crate) on_host: Option<HostPrograms>,
}

impl Part for Executables {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

/// What a program is started with.
#[derive(Clone, Default)]
pub(crate) struct Invocation {
    pub(crate) args: Vec<Vec<u8>>,
    /// Each entry is `NAME=VALUE`.
    pub(crate) env: Vec<Vec<u8>>,
}

impl Invocation {
    /// The names and values in the environment.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.env.iter().filter_map(|entry| {
            let sign = entry.iter().position(|&byte| byte == b'=')?;
            Some((&entry[..sign], &entry[sign + 1..]))
        })
    }
}

/// A program that may be run.
pub(crate) enum Program {
    Own,
    Host(PathBuf),
}

/// An array of strings that null ends. A null array is an empty one.
pub(crate) fn load_strings(c: &mut Call<'_>, array: Pointer) -> Result<Vec<Vec<u8>>, Stop> {
    c.load_pointers(array)?.into_iter().map(|entry| Ok(c.text(entry)?.to_vec())).collect()
}

/// On the real system the program has a file, and only a path to that leads to it.
pub(crate) fn is_own_name(c: &Call<'_>, name: &[u8]) -> bool {
    !is_real(c) && name == c.state.get::<Executables>().own_name
}

/// The program at `path`. If the host has one there that the user has not allowed, the run ends.
pub(crate) fn find_program(c: &mut Call<'_>, path: &[u8]) -> Result<Program, Failure> {
    c.guest.outside_effect()?;
    if is_own_name(c, path) {
        return Ok(Program::Own);
    }
    let on_host = match candidate_at(c, path)? {
        Candidate::Own => return Ok(Program::Own),
        Candidate::InMemory => return Err(c.unsupported(format_args!("of a file that is only in memory")).into()),
        Candidate::Descriptor => return Err(c.unsupported(format_args!("of a descriptor's name")).into()),
        Candidate::OnHost(on_host) => on_host,
    };
    // All that the program learns of a path outside its folders is that no program is there.
    let is_program = |file: std::fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    let canonical = on_host.canonicalize().ok().filter(|file| file.metadata().is_ok_and(is_program));
    let Some(canonical) = canonical else { return Err(Errno::NOENT.into()) };
    let is_allowed = |programs: &HostPrograms| is_real(c) || programs.allowed.contains(&canonical);
    if c.state.get::<Executables>().on_host.as_ref().is_some_and(is_allowed) {
        return Ok(Program::Host(as_spelled(c, path).unwrap_or(on_host)));
    }
    let path = Path::new(OsStr::from_bytes(path)).display();
    let why =
        format_args!("would start `{path}` on the host, unchecked; `--allow-exec {}` allows that", on_host.display());
    Err(c.unsupported(why).into())
}

/// On the real system a path means the same to the host, and a script sees it as its `$0`.
fn as_spelled(c: &Call<'_>, path: &[u8]) -> Option<PathBuf> {
    // A command would look for a bare name in `PATH`.
    let folder = if path.contains(&b'/') { "" } else { "." };
    (is_real(c) && host_working_directory(c).is_some()).then(|| Path::new(folder).join(OsStr::from_bytes(path)))
}

/// Does what `execve` does, once it has found the program.
pub(crate) fn execute(c: &mut Call<'_>, program: Program, mut invocation: Invocation) -> LibraryResult {
    let sizes = || invocation.args.iter().chain(&invocation.env).map(|text| text.len() + 1);
    if sizes().any(|size| size > LONGEST_ARGUMENT) || sizes().map(|size| size + 8).sum::<usize>() > MOST_ARGUMENT_BYTES
    {
        return Err(Errno::TOOBIG.into());
    } else if invocation.args.is_empty() {
        invocation.args.push(Vec::new());
    }
    forbid_leaving_harness(c, "started another program in its place")?;
    mapping::before_switch(c)?;
    let next = match program {
        Program::Own => NextProgram::Module,
        Program::Host(path) => NextProgram::Host(host_program::start(c, &path, &invocation)?),
    };
    close_where(c, |_, closes_on_exec| closes_on_exec);
    let record = c.state.get_mut::<Processes>().own_mut();
    (record.start, record.leader) = (Start::Executed, ThreadId(0));
    record.thread_numbers.clear();
    wake_waiters(c, OTHER_PROCESSES, usize::MAX);
    let signals = std::mem::take(c.state.get_mut::<Signals>());
    c.state.set(signals.after_exec(c.guest.thread()));
    c.state.set(invocation);
    Ok(Reply::Exec(next))
}

/// Moves to a process's new state what the kernel keeps across an `exec`, and gives what the program starts with.
pub(crate) fn carry_over(old: &mut State, new: &mut State) -> Invocation {
    old.hand_over::<Descriptors>(new);
    old.hand_over::<Signals>(new);
    old.hand_over::<Limits>(new);
    old.hand_over::<Controls>(new);
    old.hand_over::<Functions>(new);
    std::mem::take(old.get_mut::<Invocation>())
}
