//! The search, and its judgement of whether it has seen everything.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use llvet_host::Config;
use llvet_machine::{Choices, EngineKind, Finding, Monitor, Options, Outcome, Run, Site};
use llvet_semantics::{Choice, Rule};

use super::addresses::AddressWatch;
use super::choices::{Odometer, Recorder, Sampler};
use super::replay::{Decision, Follower};
use crate::execution::console::{Capture, Captured, Repeatable};
use crate::execution::program::{self, Program};
use crate::execution::{self, count};
use crate::shell::interrupt;
use crate::shell::progress::Progress;

/// A depth-first walk varies early choices last, so one run in this many is random instead.
const SAMPLE_EVERY: u64 = 8;
/// The most behaviours kept without UB, and the most with it.
const MOST_BEHAVIOURS: usize = 256;

/// How far a search may go.
pub struct Budget {
    pub runs: u64,
    /// The runs to make once it is plain that `runs` cannot cover the choices.
    pub samples: u64,
    pub time: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Counted,
    Sampled,
}

/// What tells one behaviour from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    outcome: (&'static str, u8),
    fault: Option<(Option<Rule>, Vec<Option<Site>>)>,
    result: Option<String>,
    output: [Captured; 2],
    warnings: BTreeSet<Rule>,
}

/// One behaviour, with the simplest run found that has it.
pub struct Behaviour {
    pub run: Run,
    pub stdout: Captured,
    pub stderr: Captured,
    pub decisions: Vec<Decision>,
    /// How many runs had it.
    pub runs: u64,
    /// The layouts of memory in which a counted run had it.
    placements: HashSet<Vec<Decision>>,
}

/// What a search found.
#[derive(Default)]
pub struct Exploration {
    /// In the order of discovery.
    pub behaviours: Vec<Behaviour>,
    pub runs: u64,
    /// Why there may be other behaviours. Empty if the search was exhaustive.
    pub gaps: BTreeSet<String>,
    pub has_threads: bool,
}

/// A search in progress.
pub struct Search<'a> {
    program: &'a Program,
    options: &'a Options,
    stdin: Repeatable,
    seed: u64,
    budget: Budget,
    started: Instant,
    progress: Progress,
    /// Why the search must end now.
    stop: Option<String>,
    known: HashMap<Identity, usize>,
    found: Exploration,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program, options: &'a Options, stdin: Repeatable, seed: u64, budget: Budget) -> Self {
        let (started, progress, (known, found)) = (Instant::now(), Progress::start(), Default::default());
        Self { program, options, stdin, seed, budget, started, progress, stop: None, known, found }
    }

    pub fn explore(mut self) -> Exploration {
        let mut odometer = Odometer::default();
        let (mut is_counting, mut most_runs) = (true, self.budget.runs);
        while self.progress(0).is_continue() {
            let runs = self.found.runs;
            if runs >= most_runs {
                self.stop = Some(format!("it stopped after {}; --max-runs raises that", count(runs, "run")));
            } else if !is_counting || runs % SAMPLE_EVERY == SAMPLE_EVERY - 1 {
                self.run(&mut Sampler::new(self.seed.rotate_left(32) ^ runs), Method::Sampled);
            } else {
                self.run(&mut odometer, Method::Counted);
                if odometer.widest() > self.budget.runs {
                    self.found.gaps.insert(format!("one choice alone has {} options", odometer.widest()));
                    (is_counting, most_runs) = (false, self.budget.samples);
                } else if !odometer.advance() {
                    break;
                }
            }
        }
        if odometer.overflowed {
            self.found.gaps.insert("a run made more choices than the search varies".to_owned());
        }
        self.found.gaps.extend(self.stop.take());
        if self.found.gaps.is_empty() {
            self.found.gaps.extend(self.doubt().map(String::from));
        }
        self.found
    }

    fn run(&mut self, choices: &mut dyn Choices, method: Method) {
        let (program, stderr) = (self.program, Capture::default());
        let (stdin, mut recorder) = (Box::new(self.stdin.clone()), Recorder::new(choices));
        let config = Config { stdin, stderr: Box::new(stderr.clone()), ..program.config(self.seed) };
        let (run, stdout) = program::capture(&program.module, self.options, config, &mut recorder, self);
        match &run.outcome {
            Outcome::Interrupted(_) => return,
            Outcome::Unsupported(_) | Outcome::Limit(_) | Outcome::Invalid(_) => {
                self.found.gaps.insert("a run could not be taken to its end".to_owned());
            }
            _ => {}
        }
        let warned = run.warnings.iter().filter_map(|warning| warning.rule);
        self.found
            .gaps
            .extend(warned.map(|rule| format!("after a `{}` warning only one path is followed", rule.name())));
        // A sample is preempted early on purpose, which takes nothing from the count.
        if method == Method::Counted {
            self.found.gaps.extend(run.incomplete_choices.iter().map(|&why| why.to_owned()));
        }
        self.found.has_threads |= recorder.chose_a_thread;
        self.found.runs += 1;
        let (stderr, decisions) = (stderr.take(), recorder.decisions);
        self.add(Behaviour { run, stdout, stderr, decisions, runs: 0, placements: HashSet::new() }, method);
    }

    fn add(&mut self, mut new: Behaviour, method: Method) {
        let outcome = execution::outcome(&new.run.outcome);
        let identity = Identity {
            outcome: (outcome.name, outcome.status),
            fault: new.run.outcome.finding().map(|finding| (finding.rule, places(&new.run.outcome, finding))),
            result: self.program.result(&new.run),
            output: [new.stdout.clone(), new.stderr.clone()],
            warnings: new.run.warnings.iter().chain(&new.run.leaks).filter_map(|warning| warning.rule).collect(),
        };
        let placement = new.decisions.iter().filter(|decision| decision.kind == Choice::Placement).copied().collect();
        let behaviours = &mut self.found.behaviours;
        let index = match self.known.get(&identity) {
            Some(&index) if new.decisions.len() < behaviours[index].decisions.len() => {
                (new.runs, new.placements) =
                    (behaviours[index].runs, std::mem::take(&mut behaviours[index].placements));
                behaviours[index] = new;
                index
            }
            Some(&index) => index,
            None if behaviours.iter().filter(|it| it.is_ub() == new.is_ub()).count() == MOST_BEHAVIOURS => {
                self.found.gaps.insert(format!("there are more behaviours than the {MOST_BEHAVIOURS} that are kept"));
                return;
            }
            None => {
                self.known.insert(identity, behaviours.len());
                behaviours.push(new);
                behaviours.len() - 1
            }
        };
        behaviours[index].runs += 1;
        behaviours[index].placements.extend((method == Method::Counted).then_some(placement));
    }

    /// What the behaviours of a finished count say against its being complete.
    fn doubt(&self) -> Option<&'static str> {
        let behaviours = &self.found.behaviours;
        if behaviours.iter().any(|behaviour| behaviour.placements.is_empty()) {
            return Some("one behaviour came only from preempting a thread between its synchronising operations");
        }
        let varies = behaviours.iter().any(|behaviour| behaviour.placements != behaviours[0].placements);
        (varies || behaviours.iter().any(|behaviour| self.looks_at_addresses(behaviour)))
            .then_some("the program looks at the addresses of objects, and only a few layouts are tried")
    }

    fn looks_at_addresses(&self, behaviour: &Behaviour) -> bool {
        let module = &self.program.module;
        let options = Options { engine: EngineKind::Reference, ..self.options.clone() };
        let config = Config { stdin: Box::new(self.stdin.clone()), ..self.program.config(self.seed) };
        let mut watch = AddressWatch::new(module);
        program::execute(module, &options, config, &mut Follower::new(&behaviour.decisions), &mut watch);
        watch.has_looked
    }
}

impl Behaviour {
    pub fn is_ub(&self) -> bool {
        matches!(self.run.outcome, Outcome::Undefined(_))
    }
}

/// Where a run ended. A deadlock is the same whichever thread was the last to wait, so it is where all of them are.
fn places(outcome: &Outcome, finding: &Finding) -> Vec<Option<Site>> {
    match outcome {
        Outcome::Abort(_) if !finding.remarks.is_empty() => finding.remarks.iter().map(|it| it.site()).collect(),
        _ => vec![finding.site()],
    }
}

impl Monitor for Search<'_> {
    fn progress(&mut self, _steps: u64) -> ControlFlow<()> {
        let found = &self.found;
        self.progress
            .update(|| format!("{}, {}", count(found.runs, "run"), count(found.behaviours.len(), "behaviour")));
        if interrupt::take_request() {
            self.stop = Some("it was interrupted".to_owned());
        } else if found.runs > 0 && self.started.elapsed() > self.budget.time {
            self.stop = Some(format!("it stopped after {} s; --seconds raises that", self.budget.time.as_secs()));
        }
        if self.stop.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
