//! Child processes, each with limits on its time, memory and output.
//!
//! The limits are set by a fixed `sh` script that then becomes the child, since safe Rust cannot set them between fork
//! and exec. The command's words reach it as arguments, and are never interpreted. The kernel enforces the limit on
//! processor time, so a child that loops ends even if llvet is killed first.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fmt};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::Error;

/// A limit that cannot be set is already lower. Dash counts `-f` in blocks of 512 bytes, which makes 256 MiB.
const LIMIT_AND_EXEC: &str =
    r#"{ ulimit -c 0; ulimit -t "$1"; ulimit -d "$2"; ulimit -f 524288; } 2>/dev/null; shift 2; exec "$@""#;
/// How much of each stream is read.
pub(crate) const MOST_OUTPUT: usize = 16 << 20;
/// A busy machine gives a child only part of a processor, so the clock may run this many times longer.
const CLOCK_FACTOR: u32 = 3;
/// SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU and SIGXFSZ: a limit or a person sent them, not the child's own fault.
const SIGNALS_FROM_OUTSIDE: [i32; 6] = [1, 2, 9, 15, 24, 25];

/// What each child, and each run in llvet, may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Seconds of processor time for a child.
    pub seconds: u32,
    /// Bytes of memory.
    pub memory: u64,
    /// IR instructions for a run in llvet.
    pub steps: u64,
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Exit(i32),
    Signal(i32),
    /// A limit or another process ended it.
    Stopped,
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exits with status {status}"),
            Self::Signal(signal) => write!(out, "dies of signal {signal}"),
            Self::Stopped => out.write_str("was stopped at a limit (see --timeout) or from outside"),
        }
    }
}

pub(crate) struct Finished {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exit(0)
    }
}

/// A temporary folder for the files of a few children.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("llvet-").tempdir();
        folder.map(Self).map_err(Error::cannot("make a folder in", &env::temp_dir()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
        let path = self.path(name);
        fs::write(&path, contents).map_err(Error::cannot("write", &path))?;
        Ok(path)
    }

    /// What a child said, without this folder's random name.
    pub fn message(&self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).replace(&*self.path("").to_string_lossy(), "")
    }

    /// Runs `words` where llvet was started, so that the user's relative paths hold.
    pub fn run(&self, words: impl IntoIterator<Item: AsRef<OsStr>>, limits: Limits) -> Result<Finished, Error> {
        self.finish(limited(limits).args(words), limits)
    }

    /// Runs `words` in this folder.
    pub fn run_inside(&self, words: impl IntoIterator<Item: AsRef<OsStr>>, limits: Limits) -> Result<Finished, Error> {
        self.finish(limited(limits).args(words).current_dir(self.0.path()), limits)
    }

    fn finish(&self, command: &mut Command, limits: Limits) -> Result<Finished, Error> {
        // Files, unlike pipes, never fill up, and nobody has to wait for a grandchild to close them.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.path(name));
        let create = |path: &Path| File::create(path).map_err(Error::cannot("write", path));
        let started = command.stdout(create(&stdout)?).stderr(create(&stderr)?).spawn();
        let mut child = started.map_err(Error::cannot("start", Path::new("sh")))?;
        let patience = Duration::from_secs(limits.seconds.into()) * CLOCK_FACTOR;
        let end = match child.wait_timeout(patience).map_err(Error::cannot("wait for", Path::new("sh")))? {
            Some(status) => end_of(status),
            None => {
                let group = format!("-{}", child.id());
                let _ = Command::new("sh").args(["-c", r#"kill -s KILL -- "$0" 2>/dev/null"#, &group]).status();
                let _ = child.kill().and_then(|()| child.wait());
                End::Stopped
            }
        };
        Ok(Finished { end, stdout: read_start(&stdout)?, stderr: read_start(&stderr)? })
    }
}

fn limited(limits: Limits) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", LIMIT_AND_EXEC, "llvet", &limits.seconds.to_string(), &(limits.memory >> 10).to_string()]);
    // Symbolising a crash takes LLVM far longer than compiling does.
    command.stdin(Stdio::null()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

fn end_of(status: ExitStatus) -> End {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return End::of_signal(signal);
    }
    status.code().map_or(End::Stopped, End::Exit)
}

impl End {
    fn of_signal(signal: i32) -> Self {
        if SIGNALS_FROM_OUTSIDE.contains(&signal) { Self::Stopped } else { Self::Signal(signal) }
    }

    /// The same for a tool that may be a script, which reports its own child's signal as a status above 128.
    pub fn through_script(self) -> Self {
        if let Self::Exit(status @ 129..=159) = self { Self::of_signal(status - 128) } else { self }
    }
}

fn read_start(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_OUTPUT as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(Error::cannot("read", path))
}

/// The first of `names` that can be run, or an error about the first.
pub(crate) fn require(names: &[&str], purpose: &str, package: Option<&str>) -> Result<String, Error> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let exists = |name: &&&str| match name.contains('/') {
        true => Path::new(name).is_file(),
        false => env::split_paths(&search_path).any(|folder| folder.join(name).is_file()),
    };
    names.iter().find(exists).map(|&name| name.to_owned()).ok_or_else(|| Error::MissingTool {
        tool: names[0].to_owned(),
        purpose: purpose.to_owned(),
        package: package.map(str::to_owned),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { seconds: 1, memory: 64 << 20, steps: 0 };

    #[test]
    fn a_child_has_limits_and_its_words_stay_text() {
        let script = r#"ulimit -t; ulimit -d; ulimit -c; echo "$0""#;
        let finished = Scratch::new().unwrap().run(["sh", "-c", script, "$HOME; `id`"], LIMITS).unwrap();
        assert_eq!(String::from_utf8_lossy(&finished.stdout), "1\n65536\n0\n$HOME; `id`\n");
    }

    #[test]
    fn a_child_that_sleeps_is_stopped_with_its_own_children() {
        let scratch = Scratch::new().unwrap();
        let script = "(until [ -e go ]; do sleep 0.2; done; touch late) & sleep 600";
        let finished = scratch.run_inside(["sh", "-c", script], LIMITS).unwrap();
        assert_eq!(finished.end, End::Stopped);
        scratch.write("go", "").unwrap();
        std::thread::sleep(Duration::from_secs(1));
        assert!(!scratch.path("late").exists());
    }
}
