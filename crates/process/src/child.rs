//! Child processes, which may have limits on their time, memory and output.
//!
//! The kernel enforces the limit on processor time, so a child that loops ends even if llvet is killed first.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{env, fmt};

use llvet_diagnostic::Failure;
use wait_timeout::ChildExt;

use crate::cancel::{self, Lease};
use crate::{Confinement, restrictions, tool};

const SEND_SIGNAL: &str = r#"kill -s "$0" -- "$@" 2>/dev/null"#;
/// How much is read of each stream of a child that has limits.
pub const MOST_OUTPUT: usize = 16 << 20;
/// A busy machine gives a child only part of a processor, so the clock may run this many times longer.
const CLOCK_FACTOR: u32 = 3;
/// How often a thread that waits for a child looks whether llvet was interrupted.
const TICK: Duration = Duration::from_millis(50);
/// How long a child that is being stopped has to remove its own temporary files.
const TIME_TO_TIDY: Duration = Duration::from_millis(200);
/// SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU and SIGXFSZ: a limit or a person sent them, not the child's own fault.
const SIGNALS_FROM_OUTSIDE: [i32; 6] = [1, 2, 9, 15, 24, 25];

/// What a child may use.
#[derive(Clone, Copy, Debug)]
pub struct ResourceLimits {
    /// Seconds of processor time.
    pub seconds: u32,
    /// Bytes of memory.
    pub memory: u64,
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// It exited with this status.
    Exit(i32),
    /// It died of this signal.
    Signal(i32),
    /// A limit or another process ended it.
    Stopped,
}

impl Termination {
    /// How a child with limits ends if it cannot be run, or its libraries cannot be loaded.
    pub const NOT_STARTED: Self = Self::Exit(127);

    pub(crate) fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        status.code().map_or(Self::Stopped, Self::Exit)
    }

    /// The same, with a signal that the child did not bring on itself counted as being stopped.
    fn excused(self) -> Self {
        match self {
            Self::Signal(signal) if SIGNALS_FROM_OUTSIDE.contains(&signal) => Self::Stopped,
            _ => self,
        }
    }

    /// The same for a tool that may be a script, which reports its own child's signal as a status above 128.
    pub fn through_script(self) -> Self {
        if let Self::Exit(status @ 129..=159) = self { Self::Signal(status - 128).excused() } else { self }
    }
}

/// Completes "the tool ...".
impl fmt::Display for Termination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exits with status {status}"),
            Self::Signal(signal) => write!(out, "dies of signal {signal}"),
            Self::Stopped => out.write_str("was stopped at a limit (see --timeout) or from outside"),
        }
    }
}

/// A child that has ended.
#[derive(Debug)]
pub struct Finished {
    /// How it ended.
    pub end: Termination,
    /// What it wrote to standard output.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error.
    pub stderr: Vec<u8>,
}

impl Finished {
    /// Whether it exited with status 0.
    pub fn succeeded(&self) -> bool {
        self.end == Termination::Exit(0)
    }
}

/// A child that is yet to be started. By default it has no input and no limits, and works where llvet was started.
#[derive(Default)]
#[must_use]
pub struct Process<'a> {
    program: PathBuf,
    arguments: Vec<OsString>,
    variables: Vec<(&'a str, &'a OsStr)>,
    folder: Option<&'a Path>,
    input: Option<&'a [u8]>,
    limits: Option<ResourceLimits>,
    confinement: Option<Confinement>,
    timeout: Option<Duration>,
    shares_stderr: bool,
    shares_streams: bool,
}

impl<'a> Process<'a> {
    /// A run of `program`, without arguments.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    /// A run of the first of `words`, with the others as its arguments.
    pub fn of_words(words: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut words = words.into_iter();
        Self::new(words.next().map(|program| program.as_ref().to_owned()).unwrap_or_default()).args(words)
    }

    /// What it runs.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Adds an argument.
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Adds a variable to the environment, which is otherwise llvet's.
    pub fn env(mut self, name: &'a str, value: &'a (impl AsRef<OsStr> + ?Sized)) -> Self {
        self.variables.push((name, value.as_ref()));
        self
    }

    /// Sets the working folder.
    pub fn inside(self, folder: &'a Path) -> Self {
        Self { folder: Some(folder), ..self }
    }

    /// Sets what it reads from standard input.
    pub fn input(self, bytes: &'a [u8]) -> Self {
        Self { input: Some(bytes), ..self }
    }

    /// Stops it after this much time on the clock.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Limits it and its own children, which are all stopped together.
    pub fn limits(self, limits: ResourceLimits) -> Self {
        Self { limits: Some(limits), ..self }.timeout(Duration::from_secs(limits.seconds.into()) * CLOCK_FACTOR)
    }

    /// Confines it, with an empty environment. It must have [limits](Self::limits) too.
    pub fn confined(self, confinement: Confinement) -> Self {
        assert!(self.limits.is_some(), "a confinement is entered along with the limits");
        Self { confinement: Some(confinement), ..self }
    }

    /// Lets it write to llvet's own standard error as it goes, as a long build should.
    pub fn sharing_stderr(self) -> Self {
        Self { shares_stderr: true, ..self }
    }

    /// Gives it llvet's own standard output and error, and its standard input unless there is an [input](Self::input).
    pub fn sharing_streams(self) -> Self {
        Self { shares_streams: true, ..self.sharing_stderr() }
    }

    /// Starts it, and waits for its end. If llvet is interrupted, the child is stopped and this fails.
    pub fn run(mut self) -> Result<Finished, Failure> {
        let _lease = Lease::take()?;
        let mut command = self.command();
        let cannot_start = |error| tool::cannot_start(&self.program, error);
        let cannot_write = |error| Failure::cannot("use a file in", &env::temp_dir())(error);
        if let Some(bytes) = self.input {
            command.stdin(file_with(bytes).map_err(cannot_write)?);
        }
        if self.timeout.is_none() {
            command.stdout(if self.shares_streams { Stdio::inherit() } else { Stdio::piped() });
            if !self.shares_stderr {
                command.stderr(Stdio::piped());
            }
            let mut child = command.spawn().map_err(cannot_start)?;
            let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
            let end = self.wait(child)?;
            let collect = |reader: io::Result<Reader>| {
                let bytes = reader.and_then(|reader| reader.join().expect("reading does not panic"));
                bytes.map_err(Failure::cannot("read the output of", &self.program))
            };
            return Ok(Finished { end, stdout: collect(stdout)?, stderr: collect(stderr)? });
        }

        // Files, unlike pipes, never fill up, and nobody has to wait for a grandchild to close them.
        let stdout = file_with(b"").map_err(cannot_write)?;
        let stderr = file_with(b"").map_err(cannot_write)?;
        command.stdout(stdout.try_clone().map_err(cannot_write)?);
        if !self.shares_stderr {
            command.stderr(stderr.try_clone().map_err(cannot_write)?);
        }
        let end = match command.spawn() {
            Ok(child) => self.wait(child)?,
            // A tool under test may be missing or broken for a while, which is its failure and not llvet's.
            Err(error)
                if self.limits.is_some() && !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::OutOfMemory) =>
            {
                let stderr = format!("{}: {error}", self.program.display()).into_bytes();
                return Ok(Finished { end: Termination::NOT_STARTED, stdout: Vec::new(), stderr });
            }
            Err(error) => return Err(cannot_start(error)),
        };
        let read = |file| self.read_back(file).map_err(cannot_write);
        Ok(Finished { end, stdout: read(stdout)?, stderr: read(stderr)? })
    }

    fn command(&mut self) -> Command {
        let mut command = Command::new(&self.program);
        if self.confinement.is_some() {
            command.env_clear();
        }
        if let Some(limits) = self.limits {
            restrictions::impose(&mut command, limits, self.confinement.take());
        }
        command.args(&self.arguments).envs(self.variables.iter().copied());
        command.stdin(if self.shares_streams { Stdio::inherit() } else { Stdio::null() });
        if let Some(folder) = self.folder {
            command.current_dir(folder);
        }
        if self.shares_stderr {
            command.stderr(Stdio::inherit());
        }
        command
    }

    fn wait(&self, mut child: Child) -> Result<Termination, Failure> {
        let started = Instant::now();
        let end = loop {
            let left = self.timeout.map_or(TICK, |timeout| timeout.saturating_sub(started.elapsed()));
            match child.wait_timeout(left.min(TICK)).map_err(Failure::cannot("wait for", &self.program))? {
                Some(status) if self.limits.is_some() => break Termination::of(status).excused(),
                Some(status) => break Termination::of(status),
                None if left.is_zero() || cancel::check().is_err() => break self.stop(child),
                None => {}
            }
        };
        // Ctrl-C may have reached the child too, and then its end says nothing of its input.
        cancel::check().map(|()| end)
    }

    fn stop(&self, mut child: Child) -> Termination {
        // Only a child with limits leads a process group of its own.
        let targets = if self.limits.is_some() { vec![format!("-{}", child.id())] } else { family(child.id()) };
        let send = |signal| Command::new("sh").args(["-c", SEND_SIGNAL, signal]).args(&targets).status();
        let _ = send("TERM").and_then(|_| child.wait_timeout(TIME_TO_TIDY));
        let _ = send("KILL");
        let _ = child.kill().and_then(|()| child.wait());
        Termination::Stopped
    }

    fn read_back(&self, mut file: File) -> io::Result<Vec<u8>> {
        let most = if self.limits.is_some() { MOST_OUTPUT as u64 } else { u64::MAX };
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

type Reader = JoinHandle<io::Result<Vec<u8>>>;

/// Reads a child's pipe to its end on another thread, so that the child never waits for room in it.
fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Reader> {
    thread::Builder::new().spawn(|| {
        let mut bytes = Vec::new();
        pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes))?;
        Ok(bytes)
    })
}

/// The ids of a process and, on Linux, of its descendants.
pub(crate) fn family(id: u32) -> Vec<String> {
    let mut ids = vec![id.to_string()];
    for task in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
        ids.extend(children.split_whitespace().flat_map(str::parse).flat_map(family));
    }
    ids
}

/// A file without a name, open at its start.
fn file_with(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scratch;

    const LIMITS: ResourceLimits = ResourceLimits { seconds: 1, memory: 64 << 20 };

    #[test]
    fn a_child_has_limits_and_its_words_stay_text() {
        let script = r#"ulimit -t; ulimit -d; ulimit -c; echo "$0""#;
        let finished = Process::of_words(["sh", "-c", script, "$HOME; `id`"]).limits(LIMITS).run().unwrap();
        assert_eq!(String::from_utf8_lossy(&finished.stdout), "1\n65536\n0\n$HOME; `id`\n");
    }

    #[test]
    fn input_and_output_larger_than_a_pipe_pass_whole() {
        let input = vec![b'x'; 1 << 20];
        for process in [Process::new("cat"), Process::new("cat").timeout(Duration::from_secs(600))] {
            assert!(process.input(&input).run().unwrap().stdout == input);
        }
    }

    #[test]
    fn a_child_that_sleeps_is_stopped_with_its_own_children() {
        let scratch = Scratch::new().unwrap();
        let script = "(until [ -e go ]; do sleep 0.2; done; touch late) & sleep 600";
        let finished = Process::of_words(["sh", "-c", script]).inside(scratch.folder()).limits(LIMITS).run().unwrap();
        assert_eq!(finished.end, Termination::Stopped);
        scratch.write("go", "").unwrap();
        std::thread::sleep(Duration::from_secs(1));
        assert!(!scratch.path("late").exists());
    }
}
