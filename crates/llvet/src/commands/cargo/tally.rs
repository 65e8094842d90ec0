//! Runs `cargo test`, and then judges by the reports of all the processes that it led to.
//!
//! Cargo's status is not enough. A doctest that should panic passes on any failure, and so may a test that expects one of
//! the package's binaries to fail, even if llvet stopped it.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{env, fs, io, thread};

use llvet::text::{count, visible};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::terminal::interrupt::{self, Patience};
use crate::terminal::{Ending, Failure, Reporter};

/// The outcomes in which llvet may stop a program that would have gone on natively, the gravest first.
const STOPS: [&str; 8] = ["ub", "indeterminate", "unsupported", "limit", "abort", "invalid", "usage", "error"];

/// The runner of tests passes this on as `LLVET_REPORTS`. What a build script starts, such as a probe, is no test.
const TEST_REPORTS: &str = "LLVET_TEST_REPORTS";

/// How long the test that was running has to tell where it was, once Cargo has been interrupted.
const LAST_WORDS: Duration = Duration::from_millis(500);

const TICK: Duration = Duration::from_millis(20);

pub(super) fn run_tests(mut cargo: Command, reporter: &Reporter) -> Result<Ending, Failure> {
    let folder = tempfile::Builder::new().prefix("llvet-").tempdir();
    let folder = folder.map_err(Failure::cannot("make a folder in", &env::temp_dir()))?;
    interrupt::catch(Patience::Unlimited);
    let status = cargo.env(TEST_REPORTS, folder.path()).spawn().and_then(wait);
    let status = status.map_err(|error| Failure::system("cannot run cargo", &error))?;

    if interrupt::signal().is_some() {
        thread::sleep(LAST_WORDS);
        return collect(folder.path()).and(Err(Failure::Interrupted));
    }
    let mut reports = collect(folder.path())?;
    // Of the aborts, only a deadlock is none natively.
    reports.retain(|report| report["outcome"] != "abort" || errors(report).any(is_deadlock));
    let ended_so = |outcome: &'static str| reports.iter().filter(move |report| report["outcome"] == outcome);
    let stopped: Vec<_> =
        STOPS.into_iter().flat_map(|outcome| ended_so(outcome).map(move |it| (outcome, it))).collect();
    let Some(&(gravest, report)) = stopped.first() else {
        let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
        return Ok(Ending::new("exit", status as u8));
    };
    let faults: Vec<_> = stopped.iter().flat_map(|(_, report)| errors(report)).map(describe).collect();
    reporter.say(&format!("\nllvet reported {}:", count(faults.len(), "fault")));
    faults.iter().for_each(|fault| reporter.say(&visible(fault)));
    Ok(Ending::new(gravest, report["status"].as_u64().unwrap_or(1) as u8))
}

/// Ctrl-C reaches Cargo by itself, but a signal that was sent to llvet alone must be passed on.
fn wait(mut cargo: Child) -> io::Result<ExitStatus> {
    while interrupt::poll().is_continue() {
        if let Some(status) = cargo.try_wait()? {
            return Ok(status);
        }
        thread::sleep(TICK);
    }
    kill_process(Pid::from_child(&cargo), Signal::TERM)?;
    cargo.wait()
}

/// Reads the reports in `folder`, and copies them to the user's `LLVET_REPORTS`.
fn collect(folder: &Path) -> Result<Vec<Value>, Failure> {
    let entries = folder.read_dir().map_err(Failure::cannot("read", folder))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    if let Some(wanted) = env::var_os("LLVET_REPORTS").filter(|it| !it.is_empty()) {
        let wanted = Path::new(&wanted);
        let copy = |path: &Path| fs::copy(path, wanted.join(path.file_name().unwrap_or_default())).map(drop);
        let copied = fs::create_dir_all(wanted).and_then(|()| paths.iter().try_for_each(|path| copy(path)));
        copied.map_err(Failure::cannot("write the reports to", wanted))?;
    }
    Ok(paths.iter().filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).collect())
}

fn errors(report: &Value) -> impl Iterator<Item = &Value> {
    report["diagnostics"].as_array().into_iter().flatten().filter(|it| it["severity"] == "error")
}

fn is_deadlock(error: &Value) -> bool {
    error["message"].as_str().is_some_and(|message| message.starts_with("deadlock"))
}

fn describe(error: &Value) -> String {
    let text = |field: &str| error[field].as_str().unwrap_or_default();
    let place = error["line"].as_u64().map(|line| format!("{}:{line}: ", text("file")));
    format!("    {}{}: {}", place.unwrap_or_default(), text("rule"), text("message"))
}
