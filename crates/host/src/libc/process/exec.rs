//! The forms of `exec` that the C library adds to the system call.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::environment::{environ, environment_text};
use crate::linux::lifecycle::exec::{Invocation, Program, execute, find_program, is_own_name, load_strings};

pub(super) const SHELL: &[u8] = b"/bin/sh";
const DEFAULT_PATH: &[u8] = b"/bin:/usr/bin";
const NOT_EXECUTABLE: Errno = Errno(8);

/// Whether a name without a slash is looked for in `PATH`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lookup {
    AsGiven,
    InPath,
}

pub(super) const FUNCTIONS: Table = &[
    on_linux64("execv", sig!(fn(Ptr, Ptr) -> Int), |c| from_array(c, Lookup::AsGiven, None)),
    on_linux64("execvp", sig!(fn(Ptr, Ptr) -> Int), |c| from_array(c, Lookup::InPath, None)),
    on_linux64("execvpe", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let env = c.pointer(2)?;
        from_array(c, Lookup::InPath, Some(env))
    }),
    on_linux64("execl", sig!(fn(Ptr, Ptr, ...) -> Int), |c| {
        let args = listed_arguments(c)?;
        exec(c, Lookup::AsGiven, args, None)
    }),
    on_linux64("execlp", sig!(fn(Ptr, Ptr, ...) -> Int), |c| {
        let args = listed_arguments(c)?;
        exec(c, Lookup::InPath, args, None)
    }),
    on_linux64("execle", sig!(fn(Ptr, Ptr, ...) -> Int), |c| {
        let args = listed_arguments(c)?;
        let env = c.pointer(args.len() + 2)?;
        exec(c, Lookup::AsGiven, args, Some(env))
    }),
];

fn from_array(c: &mut Call<'_>, lookup: Lookup, env: Option<Pointer>) -> LibraryResult {
    let array = c.pointer(1)?;
    let args = load_strings(c, array)?;
    exec(c, lookup, args, env)
}

/// The call's arguments after the first, up to a null.
fn listed_arguments(c: &mut Call<'_>) -> Result<Vec<Vec<u8>>, Stop> {
    let mut args = Vec::new();
    while !c.pointer(args.len() + 1)?.is_null() {
        args.push(c.string(args.len() + 1)?);
    }
    Ok(args)
}

/// The process's environment as it is now.
pub(super) fn own_environment(c: &mut Call<'_>) -> Result<Vec<Vec<u8>>, Stop> {
    let variable = environ(c)?;
    let array = c.load_pointer(variable)?;
    load_strings(c, array)
}

fn exec(c: &mut Call<'_>, lookup: Lookup, args: Vec<Vec<u8>>, env: Option<Pointer>) -> LibraryResult {
    let name = c.string(0)?;
    let env = env.map_or(Ok(None), |array| load_strings(c, array).map(Some))?.map_or_else(|| own_environment(c), Ok)?;
    let (path, program) = look_up(c, &name, lookup)?;
    match execute(c, program, Invocation { args: args.clone(), env: env.clone() }) {
        // A file that is no program is taken for a script.
        Err(Failure::Errno(NOT_EXECUTABLE)) if lookup == Lookup::InPath => {
            let args = [SHELL.to_vec(), path].into_iter().chain(args.into_iter().skip(1)).collect();
            let shell = find_program(c, SHELL)?;
            execute(c, shell, Invocation { args, env })
        }
        result => result,
    }
}

/// The program that `name` stands for, with its path.
pub(super) fn look_up(c: &mut Call<'_>, name: &[u8], lookup: Lookup) -> Result<(Vec<u8>, Program), Failure> {
    if lookup == Lookup::AsGiven || name.is_empty() || name.contains(&b'/') || is_own_name(c, name) {
        return Ok((name.to_vec(), find_program(c, name)?));
    }
    let folders = environment_text(c, "PATH")?.unwrap_or(DEFAULT_PATH.to_vec());
    let mut errno = Errno::NOENT;
    for folder in folders.split(|&byte| byte == b':') {
        let path = if folder.is_empty() { name.to_vec() } else { [folder, name].join(&b'/') };
        match find_program(c, &path) {
            Err(Failure::Errno(Errno::NOENT | Errno::NOTDIR)) => {}
            Err(Failure::Errno(Errno::ACCES)) => errno = Errno::ACCES,
            found => return Ok((path, found?)),
        }
    }
    Err(errno.into())
}
