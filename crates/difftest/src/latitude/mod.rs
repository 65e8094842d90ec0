//! What else a program might have done: the question that separates a miscompilation from a legal difference.
//!
//! Choices are enumerated where they are few. Otherwise they are sampled, which settles the matter for the sign and
//! payload of NaNs but not for `freeze`: one value in 2^64 may matter, and an optimiser may pick just that one.

mod addresses;
pub(crate) mod library;

use llvet_ir::{InstKind, Module, Value};
use llvet_machine::{Finding, Options, Outcome};
use llvet_semantics::Rule;

use crate::Trial;
use crate::behaviour::{Behaviour, Chooser, Observation, Policy, observe, observe_natural};

/// The most runs of an enumeration, and the steps that they may take together.
const MOST_RUNS: u64 = 256;
const MOST_STEPS: u64 = 200_000_000;
/// The random runs of a sample, which also has a run for each option taken at every choice.
const RANDOM_RUNS: u64 = 16;
const UNIFORM_OPTIONS: [u64; 8] = [1, 2, 3, 4, 5, 6, 7, u64::MAX];

/// How well a program's behaviours are known, from worst to best.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It has several, and may have more that were not seen, for this reason.
    Varying(String),
    /// Only one was seen, but it may have others, for this reason.
    Doubtful(String),
    /// It has several, and all were seen.
    Several,
    /// It has exactly one.
    Single,
}

impl Certainty {
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Varying(_) => 0,
            Self::Doubtful(_) => 1,
            Self::Several => 2,
            Self::Single => 3,
        }
    }
}

/// The behaviours that a program was seen to have.
pub(crate) struct Allowance {
    seen: Vec<Behaviour>,
    pub certainty: Certainty,
}

impl Allowance {
    pub fn includes(&self, behaviour: Option<&Behaviour>) -> bool {
        behaviour.is_some_and(|behaviour| self.seen.contains(behaviour))
    }

    /// Whether runs with other choices were seen to differ.
    pub fn varies(&self) -> bool {
        self.seen.len() > 1
    }
}

/// What `module` may do, or the undefined behaviour that it has on some path. `natural` is a run of it.
pub(crate) fn of(module: &Module, natural: &Observation, trial: &Trial) -> Result<Allowance, Box<Finding>> {
    let mut options = trial.options();
    // An optimiser may rely on these promises, although a plain run does not check them.
    [Rule::Tbaa, Rule::Abi].into_iter().for_each(|rule| options.checks.set(rule, true));
    let most_runs = (MOST_STEPS / natural.run.steps.max(1)).clamp(4, MOST_RUNS);
    let seen = natural.behaviour.iter().cloned().collect();
    let mut survey = Survey { module, options, most_runs, seen, doubt: library::latitude(module), froze: false };
    if !survey.enumerate()? {
        survey.sample()?;
    }
    survey.move_objects()?;
    if survey.doubt.is_none() {
        survey.doubt = survey.strict_doubt().or_else(|| addresses::dependence(module, &trial.options()));
    }
    let certainty = match (survey.doubt, survey.seen.len()) {
        (Some(doubt), 1) => Certainty::Doubtful(doubt),
        (Some(doubt), _) => Certainty::Varying(doubt),
        (None, 1) => Certainty::Single,
        (None, _) => Certainty::Several,
    };
    Ok(Allowance { seen: survey.seen, certainty })
}

struct Survey<'a> {
    module: &'a Module,
    options: Options,
    most_runs: u64,
    seen: Vec<Behaviour>,
    /// The first reason to think that `seen` is incomplete.
    doubt: Option<String>,
    froze: bool,
}

impl Survey<'_> {
    fn doubt(&mut self, why: impl Into<String>) {
        self.doubt.get_or_insert_with(|| why.into());
    }

    fn run(&mut self, chooser: &mut Chooser) -> Result<(), Box<Finding>> {
        let observation = observe(self.module, &self.options, chooser, &mut ());
        self.froze |= chooser.froze;
        if let Some(&why) = observation.run.incomplete_choices.first() {
            self.doubt(why);
        }
        if let Some(warning) = observation.run.warnings.first() {
            self.doubt(format!("the input may have undefined behaviour: {}", warning.message));
        }
        match (&observation.behaviour, &observation.run.outcome) {
            (_, Outcome::Undefined(finding)) => return Err(Box::new(finding.clone())),
            (Some(behaviour), _) if self.seen.contains(behaviour) => {}
            (Some(behaviour), _) => self.seen.push(behaviour.clone()),
            (None, _) => self.doubt(format!("with other choices, the input {}", observation.obstacle())),
        }
        Ok(())
    }

    /// Runs every path of choices, or gives `false` as soon as there are plainly too many.
    fn enumerate(&mut self) -> Result<bool, Box<Finding>> {
        let mut path = Vec::new();
        for _ in 0..self.most_runs {
            let mut chooser = Chooser::new(Policy::Path(path.clone()));
            self.run(&mut chooser)?;
            let paths = chooser.offered.iter().fold(1, |paths: u64, &options| paths.saturating_mul(options));
            if paths > self.most_runs || !chooser.listed_all() {
                return Ok(false);
            }
            path.resize(chooser.offered.len(), 0);
            let Some(last) = path.iter().zip(&chooser.offered).rposition(|(taken, options)| taken + 1 < *options)
            else {
                return Ok(true);
            };
            path.truncate(last + 1);
            path[last] += 1;
        }
        Ok(false)
    }

    fn sample(&mut self) -> Result<(), Box<Finding>> {
        let policies = UNIFORM_OPTIONS.map(Policy::Always).into_iter().chain((0..RANDOM_RUNS).map(Policy::Random));
        for (index, policy) in (0..).zip(policies) {
            if index == self.most_runs {
                self.doubt("the input makes too many choices for so long a run");
                break;
            }
            self.run(&mut Chooser::new(policy))?;
        }
        if self.seen.len() > 1 {
            self.doubt("the input has more behaviours than llvet can list");
        } else if self.froze && !self.ignores_frozen_values() {
            self.doubt("the input may depend on the value that a `freeze` picks");
        }
        Ok(())
    }

    /// Whether the program does the same when nothing is frozen, so that poison marks all that a pick could change.
    fn ignores_frozen_values(&self) -> bool {
        let mut thawed = self.module.clone();
        let always = Value::Constant(thawed.int(llvet_ir::Type::I1, 1));
        crate::program::edit_instructions(&mut thawed, |inst| {
            if let InstKind::Freeze { value } = inst.kind {
                inst.kind = InstKind::Select { condition: always, if_true: value, if_false: value };
            }
        });
        let observation = observe_natural(&thawed, &self.options);
        observation.run.warnings.is_empty() && observation.behaviour.as_ref() == self.seen.first()
    }

    /// Finds what [`addresses`] cannot: an address that the C library prints or compares.
    fn move_objects(&mut self) -> Result<(), Box<Finding>> {
        let before = self.seen.len();
        self.run(&mut Chooser::natural().with_placement(5))?;
        if self.seen.len() > before {
            self.doubt("the input depends on where its objects lie");
        }
        Ok(())
    }

    fn strict_doubt(&self) -> Option<String> {
        let observation = observe_natural(self.module, &Options { strict: true, ..self.options.clone() });
        observation.behaviour.is_none().then(|| format!("under `run --strict`, the input {}", observation.obstacle()))
    }
}
