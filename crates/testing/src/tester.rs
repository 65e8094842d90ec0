//! Loads one file, and judges each claim in it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Narrator, Place, Reporter, Severity};
use llvet_ir::{Global, Module};
use llvet_machine::{EngineKind, Options, Run};
use llvet_run::gauge::Resident;
use llvet_run::{Captured, Config, Execution, Settings, ending};

use crate::directives::{Claim, Directives};
use crate::part::always_needed;

/// Keeps a test that loops for ever from holding up the rest.
const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;
/// More would make each run load more; fewer would copy what all the calls need more often.
const CLAIMS_AT_ONCE: usize = 32;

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
#[derive(Clone)]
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
    pub runner: Runner,
    /// Each `ASSERT SRCTGT` is about all the pairs, so there is one verdict for each number of trials.
    refinements: HashMap<Option<u32>, Result<(), Unmet>>,
}

/// Runs the functions of one file.
pub(crate) struct Runner {
    options: Options,
    seed: u64,
    /// The memory that llvet held before the first run.
    baseline: Resident,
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
        let runner = Runner { options, seed: self.seed, baseline: Resident::now() };
        let mut file = TestFile { reporter, module, complaints, runner, refinements: HashMap::new() };
        let has_calls = directives.claims.iter().any(|(_, claim)| matches!(claim, Claim::Call { .. }));
        let always_needed = file.module.as_ref().filter(|_| has_calls).map(always_needed).unwrap_or_default();
        let mut tally = Tally::default();
        for claims in directives.claims.chunks(CLAIMS_AT_ONCE) {
            for ((line, _), verdict) in claims.iter().zip(file.judge(claims, &directives, &always_needed)) {
                let Err(fault) = verdict else {
                    tally.passed += 1;
                    continue;
                };
                tally.failed += 1;
                file.reporter.emit(&Diagnostic::error(fault.rule, fault.message).at(Place::new(&name, *line, 0)));
                fault.evidence.iter().for_each(|diagnostic| file.reporter.emit(diagnostic));
            }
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

    /// The verdict on each of `claims`. Their calls run in one part of the module.
    fn judge(
        &mut self,
        claims: &[(u32, Claim)],
        file: &Directives,
        always_needed: &[Global],
    ) -> Vec<Result<(), Unmet>> {
        let mut verdicts = Vec::new();
        let mut calls = Vec::new();
        for (line, claim) in claims {
            verdicts.push(match claim {
                Claim::Malformed(why) => Err(Unmet::malformed(why.clone())),
                Claim::Refines(trials) => {
                    let verdict = self.refinements.remove(trials).unwrap_or_else(|| self.judge_refinement(*trials));
                    self.refinements.entry(*trials).or_insert(verdict).clone()
                }
                Claim::Expect(expected) => self.judge_expectation(expected, file),
                Claim::Call { call, wanted } => {
                    self.add_entries(call, wanted, *line).map(|entries| calls.push((verdicts.len(), entries, wanted)))
                }
            });
        }
        if let Some(module) = self.module.as_ref().filter(|_| !calls.is_empty()) {
            let names = calls.iter().flat_map(|(_, entries, _)| entries.names());
            let roots = names.filter_map(|name| module.find_global(name)).chain(always_needed.iter().copied());
            let part = llvet_ir::extract(module, roots);
            for (index, entries, wanted) in calls {
                verdicts[index] = self.judge_call(&part, &entries, wanted);
            }
        }
        verdicts
    }
}

impl Runner {
    pub fn run(&self, module: &Module, entry: &str) -> (Run, Captured) {
        let options = Options { entry: entry.to_owned(), ..self.options.clone() };
        let execution = Execution::new(module, &options).config(Config { seed: self.seed, ..Config::default() });
        let transcript = execution.counting_from(self.baseline).capture(Captured::USUAL_LIMIT);
        (transcript.run, transcript.stdout)
    }
}

/// The report of how a run of `module` ended, unless it just exited.
pub(crate) fn evidence(reporter: &mut Reporter, module: &Module, run: &Run) -> Option<Diagnostic> {
    let mut narrator = Narrator { reporter, module };
    Some(narrator.diagnostic(Severity::Note, ending::name(&run.outcome), run.outcome.finding()?))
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
