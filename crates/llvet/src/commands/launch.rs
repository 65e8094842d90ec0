//! `llvet launch EXECUTABLE LIBRARY... -- ARGV0 ARG...`, which an executable that llvet linked replaces itself with.
//!
//! It is `llvet run` with the flags in `LLVET_FLAGS`, on the real system. `launch-tests` is the same for Rust's tests.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, process};

use llvet::Diagnostic;

use crate::terminal::Failure;

/// An executable that has been started.
pub struct Launch {
    pub executable: PathBuf,
    /// What the dynamic loader found for it.
    pub libraries: Vec<PathBuf>,
    /// Its `argv[0]`.
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// Whether each of its Rust tests is to be a run of its own.
    pub is_test_suite: bool,
}

impl Launch {
    /// Gives nothing unless `words`, which follow llvet's own name, are this command.
    pub fn parse(words: &[OsString]) -> Option<Self> {
        let (ours, theirs) = words.split_at(words.iter().position(|word| word == "--")?);
        let [command, executable, libraries @ ..] = ours else { return None };
        let is_test_suite = command == "launch-tests";
        (command == "launch" || is_test_suite).then(|| Self {
            is_test_suite,
            executable: executable.into(),
            libraries: libraries.iter().map(PathBuf::from).collect(),
            name: theirs.get(1).cloned().unwrap_or_default(),
            arguments: theirs.iter().skip(2).cloned().collect(),
        })
    }

    /// The command line of `llvet run` that it amounts to.
    pub fn words(&self) -> Result<Vec<OsString>, Failure> {
        let text = setting("LLVET_FLAGS").unwrap_or_default();
        let Some(flags) = shlex::bytes::split(text.as_bytes()) else {
            return Err(Failure::usage("LLVET_FLAGS has an unclosed quote or ends in a backslash"));
        };
        let mut words = vec!["llvet".into(), "run".into(), self.executable.clone().into()];
        words.extend(flags.into_iter().map(OsString::from_vec));
        words.push("--".into());
        words.extend_from_slice(&self.arguments);
        Ok(words)
    }
}

/// One of llvet's variables. If this process lacks it, it is that of the nearest checked program that led to this one.
///
/// A test may give its child an empty environment, and that must not hide the child's faults.
fn setting(name: &str) -> Option<OsString> {
    let parent = Some(parent_id()).filter(|&id| id > 0);
    let ancestors = std::iter::successors(parent, |&id| parent_of(id));
    env::var_os(name).or_else(|| ancestors.filter(|&id| is_launch(id)).find_map(|id| variable_of(id, name)))
}

fn parent_of(id: u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{id}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok().filter(|&id| id > 0)
}

/// Whether a process is this same llvet, running an executable.
fn is_launch(id: u32) -> bool {
    let is_llvet =
        fs::read_link(format!("/proc/{id}/exe")).is_ok_and(|it| env::current_exe().is_ok_and(|own| own == it));
    is_llvet && words_of(id, "cmdline").get(1..).and_then(Launch::parse).is_some()
}

fn variable_of(id: u32, name: &str) -> Option<OsString> {
    let value = |entry: &OsString| Some(entry.as_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"=")?.to_vec());
    words_of(id, "environ").iter().find_map(value).map(OsString::from_vec)
}

/// A list that the kernel keeps for a process.
fn words_of(id: u32, file: &str) -> Vec<OsString> {
    let bytes = fs::read(format!("/proc/{id}/{file}")).unwrap_or_default();
    bytes.split(|&byte| byte == 0).map(|word| OsString::from_vec(word.to_vec())).collect()
}

/// The failure for flags that `run` does not take.
pub fn misuse(error: &clap::Error) -> Failure {
    let text = error.to_string();
    let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    let error = Diagnostic::error("usage", format!("in LLVET_FLAGS: {cause}"));
    Failure::Usage(error.with_help("`llvet run --help` lists the flags"))
}

/// A new name in the folder `LLVET_REPORTS`, if that is set, for the report of a run of `executable`.
pub fn report_path(executable: &Path) -> Result<Option<PathBuf>, Failure> {
    /// Leaves room for the rest within the longest name of a file.
    const LONGEST_STEM: usize = 100;
    let Some(folder) = setting("LLVET_REPORTS").filter(|it| !it.is_empty()).map(PathBuf::from) else {
        return Ok(None);
    };
    fs::create_dir_all(&folder).map_err(Failure::cannot("make the folder for LLVET_REPORTS,", &folder))?;
    let name = executable.file_name().unwrap_or_default().to_string_lossy();
    let stem = &name[..name.floor_char_boundary(LONGEST_STEM)];
    // The time tells apart the processes that have had one id.
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    Ok(Some(folder.join(format!("{stem}.{}.{time:x}.json", process::id()))))
}
