//! One run on the interpreter, by LangRef's rules without leniency, with nothing of the host in sight.

use llvet_ir::Module;
use llvet_machine::{Choices, EngineKind, Inspector, Monitor, Options, Outcome, Run, Seeded, Site};
use llvet_run::Execution;
use llvet_semantics::{Choice, Rule, Value};

use super::case::Datum;
use crate::Side;

const MOST_STEPS: u64 = 20_000;
const MOST_MEMORY: u64 = 1 << 26;

pub struct Trial {
    pub run: Run,
    pub made_choices: bool,
}

struct Watched {
    choices: Seeded,
    was_asked: bool,
}

impl Choices for Watched {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if self.is_settled(choice) {
            return 0;
        }
        self.was_asked = true;
        self.choices.choose(choice, options)
    }

    fn is_settled(&self, choice: Choice) -> bool {
        matches!(choice, Choice::Placement | Choice::Quantum)
    }
}

fn run(module: &Module, options: Options, side: Side, seed: u64, monitor: &mut dyn Monitor) -> Trial {
    let mut options = Options {
        engine: EngineKind::Reference,
        strict: true,
        ignores_source_marks: true,
        max_steps: Some(MOST_STEPS),
        max_memory: MOST_MEMORY,
        ..options
    };
    // An optimiser may rely on the source's types, and nothing is held against the target's.
    options.checks.set(Rule::Tbaa, side == Side::Source);
    let mut choices = Watched { choices: Seeded::new(seed), was_asked: false };
    let run = Execution::new(module, &options).choices(&mut choices).monitor(monitor).run();
    Trial { run, made_choices: choices.was_asked }
}

fn call(entry: &str, arguments: &[Value]) -> Options {
    Options { entry: entry.to_owned(), arguments: Some(arguments.to_vec()), ..Options::default() }
}

impl Trial {
    pub(crate) fn of_call(module: &Module, entry: &str, arguments: &[Value], side: Side) -> Self {
        run(module, call(entry, arguments), side, 0, &mut ())
    }

    pub(crate) fn of_program(module: &Module, side: Side, seed: u64) -> Self {
        run(module, Options::default(), side, seed, &mut ())
    }

    /// Whether it returned, and no other run could have gone otherwise.
    pub fn is_the_only_behaviour(&self) -> bool {
        matches!(self.run.outcome, Outcome::Exit(_) | Outcome::Indeterminate(_))
            && self.run.result.is_some()
            && !self.made_choices
            && self.run.warnings.is_empty()
            && self.run.incomplete_choices.is_empty()
    }
}

struct StepLog(Vec<(Site, Vec<Datum>)>);

impl Monitor for StepLog {
    fn follows_steps(&self) -> bool {
        true
    }

    fn assigned(&mut self, site: Site, value: &Value, _: &mut dyn Inspector) {
        self.0.push((site, Datum::all_of(value)));
    }
}

/// Each result of a call's instructions.
pub fn steps_of(module: &Module, entry: &str, arguments: &[Value]) -> Vec<(Site, Vec<Datum>)> {
    let mut steps = StepLog(Vec::new());
    run(module, call(entry, arguments), Side::Target, 0, &mut steps);
    steps.0
}
