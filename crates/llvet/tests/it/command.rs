//! Runs the command in a scratch folder.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder that lasts as long as a test.
pub struct Scratch(TempDir);

/// What one run did.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// What `--report` wrote, or null.
    pub report: Value,
}

impl Scratch {
    /// A folder that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(scratch.path(name), text).unwrap());
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `llvet --report report.json ARGS`, to be adjusted and given to [`Scratch::finish`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llvet"));
        command.current_dir(self.0.path()).args(["--report", "report.json"]).args(args).stdin(Stdio::null());
        command
    }

    pub fn finish(&self, command: &mut Command) -> Run {
        let _ = fs::remove_file(self.path("report.json"));
        let output = command.output().unwrap();
        let report =
            fs::read(self.path("report.json")).map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap());
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code().expect("no signal ends llvet"), stdout, stderr, report }
    }

    /// Like [`Scratch::run`], with `input` on standard input.
    pub fn run_with_input(&self, args: &[&str], input: &str) -> Run {
        fs::write(self.path("input.txt"), input).unwrap();
        self.finish(self.command(args).stdin(fs::File::open(self.path("input.txt")).unwrap()))
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.finish(&mut self.command(args))
    }
}

impl Run {
    /// Asserts that standard error has these texts, in this order.
    #[track_caller]
    pub fn says(&self, texts: &[&str]) {
        texts.iter().fold(self.stderr.as_str(), |rest, text| match rest.split_once(text) {
            Some((_, after)) => after,
            None => panic!("{text:?} is missing, or out of order, in:\n{}", self.stderr),
        });
    }

    /// The exit status and the report's outcome.
    pub fn ending(&self) -> (i32, &str) {
        (self.status, self.report["outcome"].as_str().unwrap_or("no report"))
    }
}
