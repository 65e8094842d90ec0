//! Builds a subject, and runs it in both ways.

use std::fs;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use llvet_ir::Module;
use llvet_machine::{Options, Outcome};
use llvet_process::{MOST_OUTPUT, Process, Scratch};
use llvet_run::{Config, Execution};

use super::{Batch, Ending};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/subjects");
/// Each kind of source file, with its compiler.
const LANGUAGES: [(&str, &str); 2] = [("c", "clang-22"), ("cpp", "clang++-22")];
/// Every call must reach the library as it was written.
const FLAGS: [&str; 6] = ["-O1", "-fno-builtin", "-w", "-S", "-emit-llvm", "-o-"];
/// glibc's own regular expressions can loop for ever.
const NATIVE_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_STEPS: u64 = 1 << 30;

/// A compiled subject.
pub struct Subject {
    name: String,
    module: Module,
    /// Holds the native build.
    build: Scratch,
}

impl Subject {
    /// The names of all subjects.
    pub fn names() -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(FOLDER).context(FOLDER)? {
            let path = entry?.path();
            if LANGUAGES.iter().any(|(extension, _)| path.extension().is_some_and(|own| own == *extension)) {
                names.extend(path.file_stem().map(|name| name.to_string_lossy().into_owned()));
            }
        }
        names.sort();
        Ok(names)
    }

    /// Compiles the subject of this name.
    pub fn build(name: &str) -> Result<Self> {
        Self::build_with_fault(name, str::to_owned)
    }

    /// The same, but llvet runs what `edit` makes of the IR. That stands for a fault in the library.
    pub fn build_with_fault(name: &str, edit: impl FnOnce(&str) -> String) -> Result<Self> {
        let sources =
            LANGUAGES.map(|(extension, clang)| (PathBuf::from(format!("{FOLDER}/{name}.{extension}")), clang));
        let (source, clang) = sources.iter().find(|(source, _)| source.exists()).context("there is no such subject")?;
        let text = compile(Process::new(clang).args(FLAGS).arg(source))?;
        let build = Scratch::new().map_err(|failure| anyhow!("{failure}"))?;
        let native = Process::new(clang).args(["-w", "-xir", "-", "-lm", "-o"]).arg(build.path("native"));
        compile(native.input(text.as_bytes()))?;
        Ok(Self { name: name.to_owned(), module: crate::read(&edit(&text))?, build })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Runs in a new, empty folder, as llvet does.
    pub(super) fn run_natively(&self, cases: Range<u64>) -> Result<Batch> {
        let folder = Scratch::new().map_err(|failure| anyhow!("{failure}"))?;
        let process = Process::new(self.build.path("native")).args(arguments(&cases)).inside(folder.folder());
        let finished = process.timeout(NATIVE_TIMEOUT).run().map_err(|failure| anyhow!("{failure}"))?;
        let ending = if finished.succeeded() { Ending::Finished } else { Ending::Broken(finished.end.to_string()) };
        Ok(Batch { output: finished.stdout, ending })
    }

    pub(super) fn run_in_llvet(&self, cases: Range<u64>) -> Result<Batch> {
        let options = Options { max_steps: Some(MAX_STEPS), ..Options::default() };
        let mut config = Config::default();
        config.args.extend(arguments(&cases).map(String::into_bytes));
        let execute = || Execution::new(&self.module, &options).config(config).capture(MOST_OUTPUT);
        let transcript = catch_unwind(AssertUnwindSafe(execute)).map_err(|_| anyhow!("llvet panics in {cases:?}"))?;
        let ending = match &transcript.run.outcome {
            Outcome::Exit(0) => Ending::Finished,
            Outcome::Unsupported(finding) => Ending::Unsupported(finding.message().to_string()),
            other => {
                let message = other.finding().map(|finding| finding.message().to_string()).unwrap_or_default();
                Ending::Broken(format!("{}: {message}", llvet_run::ending::summary(other)))
            }
        };
        Ok(Batch { output: transcript.stdout.bytes, ending })
    }
}

fn arguments(cases: &Range<u64>) -> [String; 2] {
    [cases.start.to_string(), cases.end.to_string()]
}

fn compile(compiler: Process<'_>) -> Result<String> {
    let finished = compiler.run().map_err(|failure| anyhow!("{failure}"))?;
    ensure!(finished.succeeded(), "the compiler failed: {}", String::from_utf8_lossy(&finished.stderr));
    Ok(String::from_utf8(finished.stdout)?)
}
