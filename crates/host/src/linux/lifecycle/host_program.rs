//! A process that runs a program of the host. It stands in for that program among llvet's processes: it relays
//! descriptors and signals, and ends as the program does.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use llvet_machine::{Continuation, ProcessEnd, Reply};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use super::exec::{Executables, Invocation};
use super::inheritance::{Inheritance, refuse_bare_script};
use crate::call::{Call, Errno, Failure, LibraryResult};
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::fs::io::read_descriptor;
use crate::linux::fs::programs::{
    Inherited, are_duplicates, first_file_in_memory, host_file, host_working_directory, inherited, is_shared,
    only_writes, open_numbers, write_now,
};
use crate::linux::reality::is_real;
use crate::linux::signal::{self, Signals, description};
use crate::linux::wait::{DESCRIPTORS, wait_on};

/// How long the relay rests when nothing moves, on the host's clock and on the program's alike.
const REST: Duration = Duration::from_millis(1);
const PORTION: usize = 1 << 16;

/// The host's programs that the user has allowed, and the means to start them.
#[derive(Clone)]
pub struct HostPrograms {
    /// Their canonical paths.
    pub allowed: Vec<PathBuf>,
    /// Whether the run's standard input is llvet's own, which such a program can then read directly.
    pub shares_stdin: bool,
    /// Starts one.
    pub start: Start,
}

type Start = fn(Command, Option<Inheritance>) -> io::Result<Box<dyn HostChild>>;

/// A running program of the host. Dropping it ends it.
pub trait HostChild {
    /// How it has ended, if it has.
    fn end(&mut self) -> io::Result<Option<ProcessEnd>>;

    /// Sends it a signal.
    fn signal(&mut self, signal: i32);
}

struct Relay {
    program: Box<dyn HostChild>,
    input: Option<Feed>,
    outputs: Vec<Drain>,
    /// The signals that the process ignored or blocked when it started the program, unless that has inherited them.
    not_inherited: u64,
}

/// Carries descriptor 0 to the program.
struct Feed {
    /// `None` after the end of the input.
    pipe: Option<PipeWriter>,
    /// The program's end, which shows how much it left unread.
    far_end: PipeReader,
    held: Vec<u8>,
}

/// Carries what the program writes to a descriptor.
struct Drain {
    pipe: PipeReader,
    number: i32,
    held: Vec<u8>,
}

/// Starts the program, and gives what the process does from then on.
pub(super) fn start(c: &mut Call<'_>, path: &Path, invocation: &Invocation) -> Result<Continuation, Failure> {
    if let Some(file) = first_file_in_memory(c) {
        let (path, file) = (path.display(), file.display());
        let why =
            format_args!("of `{path}`, which could not see `{file}` in memory; `--dir` puts a folder on the host");
        return Err(c.unsupported(why).into());
    }
    let mut command = Command::new(path);
    let args = invocation.args.iter().map(|arg| OsStr::from_bytes(arg));
    let variables = invocation.variables().map(|(name, value)| (OsStr::from_bytes(name), OsStr::from_bytes(value)));
    command.arg0(OsStr::from_bytes(&invocation.args[0])).args(args.skip(1)).env_clear().envs(variables);
    if let Some(folder) = host_working_directory(c) {
        command.current_dir(folder);
    }
    let programs = c.state.get::<Executables>().on_host.as_ref().expect("the program has been allowed");
    let (input, mut outputs) = connect(c, &mut command, programs.shares_stdin).map_err(Errno::from)?;
    let (inheritance, not_inherited) = if is_real(c) {
        refuse_bare_script(&command.get_current_dir().unwrap_or(".".as_ref()).join(path))?;
        (Some(Inheritance::of_process(c, connect_others(c, &mut outputs).map_err(Errno::from)?)), 0)
    } else {
        (None, signal::mask(c) | c.state.get::<Signals>().set_to_ignore())
    };
    let program = (programs.start)(command, inheritance).map_err(Errno::from)?;
    let relay = Rc::new(RefCell::new(Relay { program, input, outputs, not_inherited }));
    Ok(c.then(|c, _| {
        signal::set_mask(c, u64::MAX);
        signal::restart_timers(c)?;
        go_on(c, relay)
    }))
}

fn connect(c: &Call<'_>, command: &mut Command, shares_stdin: bool) -> io::Result<(Option<Feed>, Vec<Drain>)> {
    let mut input = None;
    command.stdin(match (inherited(c, 0), direct(c, 0)) {
        // The wrong end of a pipe gives `EBADF`, as a closed descriptor does.
        (Inherited::Closed, _) => io::pipe()?.1.into(),
        (_, Some(file)) => file?.into(),
        (Inherited::FirstInput, None) if shares_stdin => Stdio::inherit(),
        (Inherited::FirstInput | Inherited::Open, None) => {
            let (far_end, pipe) = io::pipe()?;
            ioctl_fionbio(&pipe, true)?;
            input = Some(Feed { pipe: Some(pipe), far_end: far_end.try_clone()?, held: Vec::new() });
            far_end.into()
        }
    });
    let mut outputs = Vec::new();
    // One pipe for both keeps the order of what goes to one file.
    let stdout = output(c, 1, &mut outputs)?;
    let is_joined = are_duplicates(c, [1, 2]);
    command.stderr(if is_joined { stdout.try_clone()? } else { output(c, 2, &mut outputs)? }).stdout(stdout);
    Ok((input, outputs))
}

/// The descriptors above 2. Of those that exist only in llvet, it gets the ones for writing: to feed it the others would
/// take data from their other readers.
fn connect_others(c: &Call<'_>, outputs: &mut Vec<Drain>) -> io::Result<Vec<(i32, OwnedFd)>> {
    let is_passed = |&number: &i32| {
        number > 2 && inherited(c, number) == Inherited::Open && (only_writes(c, number) || direct(c, number).is_some())
    };
    open_numbers(c).filter(is_passed).map(|number| Ok((number, output(c, number, outputs)?))).collect()
}

/// On the real system, a file of the host needs no relay.
fn direct(c: &Call<'_>, number: i32) -> Option<io::Result<OwnedFd>> {
    is_real(c).then(|| host_file(c, number)).flatten()
}

/// What the program gets for a descriptor that it may write to.
fn output(c: &Call<'_>, number: i32, outputs: &mut Vec<Drain>) -> io::Result<OwnedFd> {
    if inherited(c, number) == Inherited::Closed {
        return Ok(io::pipe()?.0.into());
    } else if let Some(file) = direct(c, number) {
        return file;
    }
    let (pipe, far_end) = io::pipe()?;
    ioctl_fionbio(&pipe, true)?;
    outputs.push(Drain { pipe, number, held: Vec::new() });
    Ok(far_end.into())
}

fn go_on(c: &mut Call<'_>, shared: Rc<RefCell<Relay>>) -> LibraryResult {
    let mut relay = shared.borrow_mut();
    while let Some(sent) = c.state.get_mut::<Signals>().take(c.guest.thread(), u64::MAX) {
        if relay.not_inherited & sent.bit() != 0 {
            let what = format!("signal {} ({})", sent.signal, description(sent.signal));
            let why = format_args!(
                "of a host program that gets {what}, which it should have inherited as ignored or blocked"
            );
            return Err(c.unsupported(why).into());
        }
        relay.program.signal(sent.signal);
    }
    // The end is noted first, so that all that the program wrote before it is drained below.
    let end = relay.program.end().map_err(|_| c.unsupported(format_args!("has lost sight of the host's program")))?;
    let mut has_moved = false;
    if let Some(feed) = relay.input.as_mut().filter(|_| end.is_none()) {
        has_moved |= feed.advance(c);
    }
    for mut drain in std::mem::take(&mut relay.outputs) {
        if let Some(moved) = drain.advance(c)? {
            has_moved |= moved;
            relay.outputs.push(drain);
        }
    }
    if let Some(end) = end.filter(|_| !has_moved && relay.outputs.iter().all(|drain| drain.held.is_empty())) {
        relay.input.take().map_or(Ok(()), |feed| feed.give_back(c))?;
        return match end {
            ProcessEnd::Exit(status) => Ok(Reply::Exit(status)),
            ProcessEnd::Signal(signal) => {
                let why = format_args!("the host's program died of signal {signal} ({})", description(signal));
                Err(c.guest.kill(signal, why).into())
            }
        };
    }
    drop(relay);
    if !has_moved {
        std::thread::sleep(REST);
    }
    let deadline = c.guest.now() + if has_moved { 1 } else { REST.as_nanos() as u64 };
    wait_on(c, DESCRIPTORS, "a program of the host".into(), Some(deadline), |c, _| go_on(c, shared))
}

impl Feed {
    /// Gives whether anything moved.
    fn advance(&mut self, c: &mut Call<'_>) -> bool {
        let Some(pipe) = &mut self.pipe else { return false };
        if self.held.is_empty() {
            match read_descriptor(c, 0, PORTION as u64) {
                Ok(bytes) if !bytes.is_empty() => self.held = bytes,
                Err(Errno::AGAIN) => return false,
                _ => {
                    self.pipe = None;
                    return true;
                }
            }
        }
        let count = pipe.write(&self.held).unwrap_or(0);
        self.held.drain(..count);
        count > 0
    }

    /// What the program did not read is there for the next reader.
    fn give_back(self, c: &mut Call<'_>) -> Result<(), Failure> {
        let unread = ioctl_fionread(&self.far_end).unwrap_or(0) as i64 + self.held.len() as i64;
        let descriptors = c.state.get::<Descriptors>();
        if unread == 0 || !is_shared(c, 0) || descriptors.get(0)?.seek(SeekFrom::Current(-unread)).is_ok() {
            return Ok(());
        }
        Err(c.unsupported(format_args!("of a host program that leaves unread some input that others share")).into())
    }
}

impl Drain {
    /// Gives whether anything moved, or `None` once either side has closed.
    fn advance(&mut self, c: &mut Call<'_>) -> Result<Option<bool>, Failure> {
        if self.held.is_empty() {
            let mut portion = vec![0; PORTION];
            match self.pipe.read(&mut portion) {
                Ok(count @ 1..) => self.held.extend(&portion[..count]),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    return Ok(Some(false));
                }
                _ => return Ok(None),
            }
        }
        match write_now(c, self.number, &self.held) {
            Ok(count) => Ok(Some(self.held.drain(..count).len() > 0)),
            Err(Failure::Errno(Errno::AGAIN)) => Ok(Some(false)),
            Err(Failure::Errno(_)) => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}
