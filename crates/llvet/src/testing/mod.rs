//! Tests written in the comments of IR files: reading them, and judging each.

mod assertion;
pub mod directives;
mod expectation;
mod refinement;

use std::path::Path;

use llvet_host::Config;
use llvet_ir::Module;
use llvet_machine::{Options, Run, Seeded};

use self::directives::{Claim, Directives};
use crate::execution::console::Captured;
use crate::execution::narrator::Narrator;
use crate::execution::settings::{Engine, Settings};
use crate::execution::{self, program};
use crate::shell::diagnostic::{Diagnostic, Place, Severity};
use crate::shell::{Failure, Shell};

/// Keeps a test that loops for ever from holding up the rest.
const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;

/// How tests are run.
pub struct Bench {
    pub settings: Settings,
    pub engine: Engine,
    pub seed: u64,
}

/// The numbers of assertions.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

/// Why an assertion does not hold.
struct Fault {
    rule: &'static str,
    message: String,
    /// What the verifier or the run said.
    evidence: Vec<Diagnostic>,
}

impl Fault {
    fn failed(message: String, evidence: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self { rule: "assertion", message, evidence: evidence.into_iter().collect() }
    }

    fn malformed(message: String) -> Self {
        Self { rule: "malformed-assertion", message, evidence: Vec::new() }
    }
}

/// One file under test.
struct Subject<'a> {
    shell: &'a mut Shell,
    /// `None` if the file is invalid.
    module: Option<Module>,
    /// What reading and verifying it said.
    complaints: Vec<Diagnostic>,
    options: Options,
    seed: u64,
}

impl Bench {
    /// Judges every assertion of a file, and shows those that fail.
    pub fn test_file(&self, path: &Path, shell: &mut Shell) -> Result<Tally, Failure> {
        let input = match shell.read(path) {
            Err(Failure::Invalid) => return Ok(Tally { passed: 0, failed: 1 }),
            input => input?,
        };
        let name = input.name.clone();
        let (loaded, complaints) = shell.quietly(|shell| shell.load_inputs(vec![input]));
        let module = match loaded {
            Err(Failure::Invalid) => None,
            loaded => Some(loaded?),
        };
        let directives = Directives::read((1..).map_while(|line| shell.sources.line(&name, line)));
        let settings = self.settings.over(&directives.flags);
        let max_steps = settings.max_steps.or(Some(DEFAULT_MAX_STEPS));
        let options = Options { engine: self.engine.into(), max_steps, ..settings.options() };
        let mut subject = Subject { shell, module, complaints, options, seed: self.seed };
        let mut tally = Tally::default();
        for (line, claim) in &directives.claims {
            let verdict = match claim {
                Claim::Malformed(why) => Err(Fault::malformed(why.clone())),
                Claim::Refines(trials) => subject.judge_refinement(*trials),
                Claim::Expect(expected) => subject.judge_expectation(expected, &directives),
                Claim::Call { call, wanted } => subject.judge_call(call, wanted, *line),
            };
            let Err(fault) = verdict else {
                tally.passed += 1;
                continue;
            };
            tally.failed += 1;
            subject.shell.emit(&Diagnostic::error(fault.rule, fault.message).at(Place::new(&name, *line, 0)));
            fault.evidence.iter().for_each(|diagnostic| subject.shell.emit(diagnostic));
        }
        subject.shell.sources.remove(&name);
        Ok(tally)
    }
}

impl Subject<'_> {
    /// The module, or the fault of every assertion that needs it. Its errors are shown once.
    fn module(&mut self) -> Result<&mut Module, Fault> {
        self.module.as_mut().ok_or_else(|| Fault::failed("the file is not valid IR".into(), self.complaints.drain(..)))
    }

    fn run(&mut self, entry: &str) -> Result<(Run, Captured), Fault> {
        let (options, seed) = (Options { entry: entry.to_owned(), ..self.options.clone() }, self.seed);
        let config = Config { seed, ..Config::default() };
        Ok(program::capture(self.module()?, &options, config, &mut Seeded::new(seed), &mut ()))
    }

    /// The report of how a run ended, unless it just exited.
    fn evidence(&mut self, run: &Run) -> Option<Diagnostic> {
        let mut narrator = Narrator { shell: self.shell, module: self.module.as_ref()? };
        Some(narrator.diagnostic(Severity::Note, execution::outcome(&run.outcome).name, run.outcome.finding()?))
    }
}
