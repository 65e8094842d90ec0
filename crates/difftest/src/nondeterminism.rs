//! What else a program might have done: the question that separates a miscompilation from a legal difference.
//!
//! Choices are enumerated where they are few. Otherwise they are sampled, which can find UB but settles nothing: one value in
//! 2^64 may matter, and an optimiser may pick just that one.

use llvet_explore::{AddressWatcher, Odometer};
use llvet_ir::{FunctionPrinter, GlobalKind, InstKind, Linkage, Module, Value};
use llvet_machine::{Finding, Options, Outcome, Site};
use llvet_semantics::decoded::{FunctionContract, listed_globals, section_of};
use llvet_semantics::{Denormals, Rule};

use crate::behaviour::{Behaviour, Chooser, Observation, Policy, observe, observe_natural};
use crate::{Trial, library};

/// The most runs of an enumeration, and the steps that they may take together.
const MOST_RUNS: u64 = 256;
const MOST_STEPS: u64 = 200_000_000;
/// The random runs of a sample, which also has a run for each option taken at every choice.
const RANDOM_RUNS: u64 = 16;
const UNIFORM_OPTIONS: [u64; 8] = [1, 2, 3, 4, 5, 6, 7, u64::MAX];
/// The longest run that is watched for its use of addresses; watching is a hundred times slower than running.
const MOST_WATCHED_STEPS: u64 = 20_000_000;
/// A placement whose addresses are no round numbers, which a program might also have as plain data.
const WATCHED_PLACEMENT: u64 = 7;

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
pub(crate) struct Behaviours {
    seen: Vec<Behaviour>,
    pub certainty: Certainty,
}

impl Behaviours {
    pub fn includes(&self, behaviour: Option<&Behaviour>) -> bool {
        behaviour.is_some_and(|behaviour| self.seen.contains(behaviour))
    }

    /// Whether runs with other choices were seen to differ.
    pub fn varies(&self) -> bool {
        self.seen.len() > 1
    }
}

/// What `module` may do, or the undefined behaviour that it has on some path. `natural` is a run of it.
pub(crate) fn survey(module: &Module, natural: &Observation, trial: &Trial) -> Result<Behaviours, Box<Finding>> {
    let mut options = trial.options();
    // An optimiser may rely on these promises, although a plain run does not check them.
    [Rule::Tbaa, Rule::Abi].into_iter().for_each(|rule| options.checks.set(rule, true));
    let most_runs = (MOST_STEPS / natural.run.steps.max(1)).clamp(4, MOST_RUNS);
    let seen = natural.behaviour.iter().cloned().collect();
    let doubt = library::reason_to_differ(module).or_else(|| dependence_on_surroundings(module));
    let mut survey = Survey { module, options, most_runs, seen, doubt, froze: false, chose_a_float: false };
    if !survey.enumerate()? {
        survey.sample()?;
    }
    survey.move_objects()?;
    if survey.doubt.is_none() {
        survey.doubt = survey.strict_doubt().or_else(|| dependence_on_addresses(module, &trial.options()));
    }
    let certainty = match (survey.doubt, survey.seen.len()) {
        (Some(doubt), 1) => Certainty::Doubtful(doubt),
        (Some(doubt), _) => Certainty::Varying(doubt),
        (None, 1) => Certainty::Single,
        (None, _) => Certainty::Several,
    };
    Ok(Behaviours { seen: survey.seen, certainty })
}

struct Survey<'a> {
    module: &'a Module,
    options: Options,
    most_runs: u64,
    seen: Vec<Behaviour>,
    /// The first reason to think that `seen` is incomplete.
    doubt: Option<String>,
    froze: bool,
    chose_a_float: bool,
}

impl Survey<'_> {
    fn doubt(&mut self, why: impl Into<String>) {
        self.doubt.get_or_insert_with(|| why.into());
    }

    fn run(&mut self, chooser: &mut Chooser<'_>) -> Result<(), Box<Finding>> {
        let observation = observe(self.module, &self.options, chooser, &mut ());
        self.froze |= chooser.froze;
        self.chose_a_float |= chooser.chose_a_float;
        if let Some(&why) = observation.run.incomplete_choices.first() {
            self.doubt(why);
        }
        if let Some(warning) = observation.run.warnings.first() {
            self.doubt(format!("the input may have undefined behaviour: {}", warning.message()));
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
        let mut odometer = Odometer::default();
        for _ in 0..self.most_runs {
            self.run(&mut Chooser::new(Policy::Counted(&mut odometer)))?;
            if odometer.estimated_runs() > self.most_runs {
                return Ok(false);
            }
            if !odometer.advance() {
                return Ok(true);
            }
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
        } else if self.chose_a_float {
            self.doubt("the input leaves more bits of NaNs and signs of zeros open than llvet can try");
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

    /// Finds what an [`AddressWatcher`] cannot: an address that the C library prints or compares.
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

/// What `module` expects of the processor or the loader that a correct compiler need not preserve, if anything.
fn dependence_on_surroundings(module: &Module) -> Option<String> {
    let kept = ["llvm.used", "llvm.compiler.used"].map(|list| listed_globals(module, list));
    module.globals.iter().filter(|(_, data)| !data.is_declaration()).find_map(|(global, data)| {
        let may_be_dropped = (data.linkage.is_local()
            || matches!(data.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr))
            && !kept.iter().any(|list| list.contains(global));
        let why = match &data.kind {
            GlobalKind::Function(function)
                if FunctionContract::of(module, function.attributes.function).denormals != Denormals::IEEE =>
            {
                "has a denormal mode, which optimisers may ignore and a native run does not set"
            }
            GlobalKind::IFunc { .. } => "is an ifunc, whose resolver runs only while a reference to it is left",
            GlobalKind::Variable(_) if may_be_dropped && section_of(module, global).is_some() => {
                "is in a named section but not in `llvm.used`, so it may be dropped"
            }
            _ => return None,
        };
        Some(format!("{} {why}", module.display_global(global)))
    })
}

/// Why the run of `module` may depend on where its objects lie, if it may.
fn dependence_on_addresses(module: &Module, options: &Options) -> Option<String> {
    let mut watcher = AddressWatcher::new(module)?;
    let options = Options { max_steps: Some(MOST_WATCHED_STEPS), ..AddressWatcher::options(options) };
    let mut chooser = Chooser::natural().with_placement(WATCHED_PLACEMENT);
    let observation = observe(module, &options, &mut chooser, &mut watcher);
    match watcher.first_use() {
        Some(Site { global, inst }) => {
            let text = FunctionPrinter::new(module, module.function(global)?).inst(inst?);
            Some(format!("the input may depend on where its objects lie, through `{text}`"))
        }
        None if watcher.has_seen_use(&observation.run) => Some(Options::LIBRARY_READS_ADDRESS.to_owned()),
        None if observation.behaviour.is_some() => None,
        None => Some("the input runs too long to tell whether it depends on where its objects lie".to_owned()),
    }
}
