//! Runs a module, and keeps what two runs must have in common.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use llvet_ir::Module;
use llvet_machine::{EngineKind, Finding, Options, Outcome, Site};
use llvet_run::{Captured, Config, Execution};
use llvet_semantics::{Coverage, Rule};

const MOST_OUTPUT: usize = 16 << 20;

/// How much a run objects to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// As `llvet run` does.
    #[default]
    Default,
    /// With `--strict`.
    Strict,
    /// With `--strict`, and the rules that are off by default.
    Everything,
}

/// All that decides a run, but for the module and the engine.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// How much it objects to.
    pub strictness: Strictness,
    /// Whether it goes on past UB.
    pub keep_going: bool,
    /// Decides its choices.
    pub seed: u64,
    /// Where it stops.
    pub max_steps: Option<u64>,
    /// The rules that are not checked.
    pub skipped: Vec<Rule>,
    /// The program's arguments, after its name.
    pub arguments: Vec<String>,
}

/// Writes the flags of `llvet run` that repeat the run.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "--seed {}", self.seed)?;
        match self.strictness {
            Strictness::Default => {}
            Strictness::Strict => write!(out, " --strict")?,
            Strictness::Everything => write!(out, " --strict --check all")?,
        }
        if self.keep_going {
            write!(out, " --keep-going")?;
        }
        self.max_steps.iter().try_for_each(|steps| write!(out, " --max-steps {steps}"))?;
        self.skipped.iter().try_for_each(|rule| write!(out, " --skip {}", rule.name()))?;
        if !self.arguments.is_empty() {
            write!(out, " -- {}", self.arguments.join(" "))?;
        }
        Ok(())
    }
}

/// How a run ended, in terms that do not depend on where anything stands in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Undefined {
        rule: Option<Rule>,
        cause: Option<Rule>,
    },
    Indeterminate,
    Unsupported,
    Limit,
    Invalid,
    Abort,
    Interrupted,
    /// llvet itself panicked.
    Panic,
}

impl Ending {
    /// Its row in a [`Summary`](crate::Summary). The rule that made a poison says more than the one that met it.
    pub fn label(self) -> String {
        match self {
            Self::Exit(_) => "exit".to_owned(),
            Self::Undefined { rule, cause } => cause.or(rule).map_or("ub", Rule::name).to_owned(),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Warning {
    pub rule: Option<Rule>,
    pub site: Option<Site>,
}

/// What the engines must agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Observation {
    pub ending: Ending,
    pub blamed: Option<Site>,
    pub steps: u64,
    pub warnings: Vec<Warning>,
    /// All that the run reports, with its wording and history.
    findings: Vec<Finding>,
    /// Standard output and standard error.
    output: Option<[Captured; 2]>,
}

impl Observation {
    pub fn of(module: &Module, engine: EngineKind, settings: &Settings) -> Self {
        let mut options =
            Options { engine, max_steps: settings.max_steps, keep_going: settings.keep_going, ..Options::default() };
        options.strict = settings.strictness != Strictness::Default;
        for &rule in Rule::ALL {
            if settings.skipped.contains(&rule) {
                options.checks.set(rule, false);
            } else if settings.strictness == Strictness::Everything && rule.coverage() == Coverage::OptIn {
                options.checks.set(rule, true);
            }
        }
        let mut config = Config { seed: settings.seed, ..Config::default() };
        config.args.extend(settings.arguments.iter().map(|argument| argument.clone().into_bytes()));

        let execute = || Execution::new(module, &options).config(config).capture(MOST_OUTPUT);
        let Ok(transcript) = catch_unwind(AssertUnwindSafe(execute)) else {
            let (warnings, findings) = (Vec::new(), Vec::new());
            return Self { ending: Ending::Panic, blamed: None, steps: 0, warnings, findings, output: None };
        };
        let run = transcript.run;
        let warning = |finding: &Finding| Warning { rule: finding.rule(), site: finding.site() };
        Self {
            ending: ending(&run.outcome),
            blamed: run.outcome.finding().and_then(Finding::site),
            steps: run.steps,
            warnings: run.warnings.iter().chain(&run.leaks).map(warning).collect(),
            findings: run.passed_over.iter().chain(&run.warnings).chain(run.outcome.finding()).cloned().collect(),
            output: Some([transcript.stdout, transcript.stderr]),
        }
    }

    /// Whether the two have what every shape of a program has in common.
    pub fn has_result_of(&self, other: &Self) -> bool {
        self.ending == other.ending && self.has_output_of(other)
    }

    pub fn has_output_of(&self, other: &Self) -> bool {
        self.output == other.output
    }

    /// The first finding that the two do not share, from each.
    pub fn first_other_finding<'a>(&'a self, other: &'a Self) -> Option<[Option<&'a Finding>; 2]> {
        let count = self.findings.len().max(other.findings.len());
        (0..count)
            .map(|index| [self.findings.get(index), other.findings.get(index)])
            .find(|[ours, theirs]| ours != theirs)
    }

    /// How it ended, on one line.
    pub fn describe(&self, module: &Module) -> String {
        let place = |site: Option<Site>| {
            site.map_or(String::new(), |site| format!(" in @{}, {:?}", module.global_name(site.global), site.inst))
        };
        let mut text = format!("{:?}{} after {} steps", self.ending, place(self.blamed), self.steps);
        for warning in &self.warnings {
            text += &format!("; warning {}{}", warning.rule.map_or("", Rule::name), place(warning.site));
        }
        text
    }
}

fn ending(outcome: &Outcome) -> Ending {
    match outcome {
        Outcome::Exit(status) => Ending::Exit(*status),
        Outcome::Undefined(finding) => Ending::Undefined { rule: finding.rule(), cause: finding.cause() },
        Outcome::Indeterminate(_) => Ending::Indeterminate,
        Outcome::Unsupported(_) => Ending::Unsupported,
        Outcome::Limit(_) => Ending::Limit,
        Outcome::Invalid(_) => Ending::Invalid,
        Outcome::Abort(_) => Ending::Abort,
        Outcome::Interrupted(_) => Ending::Interrupted,
    }
}
