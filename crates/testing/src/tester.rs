//! Loads one file, and judges each claim in it.

use std::fs;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Narrator, Place, Reporter, Severity};
use llvet_ir::Module;
use llvet_machine::{EngineKind, Options, Run};
use llvet_run::{Captured, Config, Execution, Settings, ending};

use crate::directives::{Claim, Directives};

/// Keeps a test that loops for ever from holding up the rest.
const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;

/// How tests are run.
pub struct Tester {
    /// They apply on top of each file's own `FLAGS`.
    pub settings: Settings,
    /// The engine.
    pub engine: EngineKind,
    /// Decides every nondeterministic choice.
    pub seed: u64,
}

/// The numbers of assertions.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Those that hold.
    pub passed: usize,
    /// Those that do not, or are malformed.
    pub failed: usize,
}

/// Why an assertion does not hold.
pub(crate) struct Unmet {
    rule: &'static str,
    message: String,
    /// What the verifier or the run said.
    evidence: Vec<Diagnostic>,
}

impl Unmet {
    pub fn failed(message: String, evidence: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self { rule: "assertion", message, evidence: evidence.into_iter().collect() }
    }

    pub fn malformed(message: String) -> Self {
        Self { rule: "malformed-assertion", message, evidence: Vec::new() }
    }
}

/// One file under test.
pub(crate) struct TestFile<'a> {
    pub reporter: &'a mut Reporter,
    /// `None` if the file is invalid.
    pub module: Option<Module>,
    /// What reading and verifying it said.
    pub complaints: Vec<Diagnostic>,
    options: Options,
    seed: u64,
}

impl Tester {
    /// Judges every assertion of a file, and shows those that fail.
    pub fn test_file(&self, path: &Path, reporter: &mut Reporter) -> Result<Tally, Failure> {
        let input = match llvet_input::read(path, reporter) {
            Err(Failure::Invalid) => return Ok(Tally { passed: 0, failed: 1 }),
            input => input?,
        };
        let name = input.name.clone();
        let (loaded, complaints) = reporter.quietly(|reporter| llvet_input::load_inputs(vec![input], reporter));
        let module = match loaded {
            Err(Failure::Invalid) => None,
            loaded => Some(loaded?),
        };
        let directives = Directives::read((1..).map_while(|line| reporter.sources.line(&name, line)));
        let settings = self.settings.over(&directives.flags);
        let max_steps = settings.max_steps.or(Some(DEFAULT_MAX_STEPS));
        let options = Options { engine: self.engine, max_steps, ..settings.options() };
        let mut file = TestFile { reporter, module, complaints, options, seed: self.seed };
        let mut tally = Tally::default();
        for (line, claim) in &directives.claims {
            let verdict = match claim {
                Claim::Malformed(why) => Err(Unmet::malformed(why.clone())),
                Claim::Refines(trials) => file.judge_refinement(*trials),
                Claim::Expect(expected) => file.judge_expectation(expected, &directives),
                Claim::Call { call, wanted } => file.judge_call(call, wanted, *line),
            };
            let Err(fault) = verdict else {
                tally.passed += 1;
                continue;
            };
            tally.failed += 1;
            file.reporter.emit(&Diagnostic::error(fault.rule, fault.message).at(Place::new(&name, *line, 0)));
            fault.evidence.iter().for_each(|diagnostic| file.reporter.emit(diagnostic));
        }
        file.reporter.sources.remove(&name);
        Ok(tally)
    }
}

impl TestFile<'_> {
    /// The module, or the fault of every assertion that needs it. Its errors are shown once.
    pub fn module(&mut self) -> Result<&mut Module, Unmet> {
        self.module.as_mut().ok_or_else(|| Unmet::failed("the file is not valid IR".into(), self.complaints.drain(..)))
    }

    pub fn run(&mut self, entry: &str) -> Result<(Run, Captured), Unmet> {
        let (options, seed) = (Options { entry: entry.to_owned(), ..self.options.clone() }, self.seed);
        let config = Config { seed, ..Config::default() };
        let transcript = Execution::new(self.module()?, &options).config(config).capture(Captured::USUAL_LIMIT);
        Ok((transcript.run, transcript.stdout))
    }

    /// The report of how a run ended, unless it just exited.
    pub fn evidence(&mut self, run: &Run) -> Option<Diagnostic> {
        let mut narrator = Narrator { reporter: self.reporter, module: self.module.as_ref()? };
        Some(narrator.diagnostic(Severity::Note, ending::of(&run.outcome).name, run.outcome.finding()?))
    }
}

/// The file `path`, or the `.ll` files under that folder.
pub fn test_files_at(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    find_files(path, &mut files)?;
    Ok(files)
}

/// Adds the `.ll` files under `folder`, in order of name. Hidden folders and links to folders are not entered.
fn find_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Failure> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(Failure::cannot("list", folder))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_files(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
    Ok(())
}
