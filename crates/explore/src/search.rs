//! The search, and its judgement of whether it has seen everything.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use llvet_diagnostic::count;
use llvet_machine::{Choices, Finding, Monitor, Options, Outcome, Run, Site};
use llvet_run::gauge::Resident;
use llvet_run::{Captured, Config, Execution, LoadedProgram, Repeatable, Transcript, ending};
use llvet_semantics::{Choice, Rule};

use crate::choices::{Recorder, Sampler};
use crate::{AddressWatcher, Decision, Follower, Odometer};

/// A depth-first walk varies early choices last, so one run in this many is random instead.
const SAMPLE_EVERY: u64 = 8;
/// The most behaviours kept without UB, and the most with it.
const MOST_BEHAVIOURS: usize = 256;
/// The most bytes of output kept of all behaviours together. Past that, each keeps only [`SHORT_OUTPUT`] of each stream.
const MOST_OUTPUT: usize = 8 << 20;
const SHORT_OUTPUT: usize = 4 << 10;
const LOOKS_AT_ADDRESSES: &str = "the program looks at the addresses of objects, and only a few layouts are tried";

/// How far a search may go.
pub struct Budget {
    /// The most runs.
    pub runs: u64,
    /// The runs to make once it is plain that `runs` cannot cover the choices.
    pub samples: u64,
    /// The most time.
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
    ending: (&'static str, u8),
    fault: Option<(Option<Rule>, Vec<Option<Site>>)>,
    result: Option<String>,
    output: [Captured; 2],
    warnings: BTreeSet<Rule>,
}

/// One behaviour, with the simplest run found that has it.
pub struct Behaviour {
    /// What that run came to.
    pub run: Run,
    /// Its standard output.
    pub stdout: Captured,
    /// Its standard error.
    pub stderr: Captured,
    /// The choices that repeat it.
    pub decisions: Vec<Decision>,
    /// How many runs had it.
    pub runs: u64,
    /// The layouts of memory in which a counted run had it.
    placements: HashSet<Vec<Decision>>,
}

/// What a search found.
#[derive(Default)]
pub struct Exploration {
    /// Those with UB, then those with another finding, then the rest; each in the order of discovery.
    pub behaviours: Vec<Behaviour>,
    /// How many runs were made.
    pub runs: u64,
    /// Why there may be other behaviours. Empty if the search was exhaustive.
    pub gaps: BTreeSet<String>,
    /// Whether some run chose between threads.
    pub has_threads: bool,
}

/// A search that is yet to be made.
pub struct Search<'a> {
    /// What to run.
    pub program: &'a LoadedProgram<'a>,
    /// How to run it.
    pub options: &'a Options,
    /// What every run reads.
    pub stdin: Repeatable,
    /// A regular file that stands in its place.
    pub stdin_file: Option<Rc<File>>,
    /// Decides the samples, and what `getrandom` gives.
    pub seed: u64,
    /// When to give up.
    pub budget: Budget,
}

impl Search<'_> {
    /// Makes the search. `watch` is shown what has been found every so often, and may interrupt it.
    pub fn explore(self, watch: &mut dyn FnMut(&Exploration) -> ControlFlow<()>) -> Exploration {
        let (known, found) = Default::default();
        let (started, baseline) = (Instant::now(), Resident::now());
        let mut found = Explorer { search: self, watch, started, baseline, stop: None, known, found }.explore();
        found.behaviours.sort_by_key(|behaviour| (!behaviour.is_ub(), behaviour.run.outcome.finding().is_none()));
        found
    }

    fn config(&self) -> Config {
        Config {
            stdin: Box::new(self.stdin.clone()),
            stdin_file: self.stdin_file.clone(),
            ..self.program.config(self.seed)
        }
    }
}

/// A search in progress.
struct Explorer<'a> {
    search: Search<'a>,
    watch: &'a mut dyn FnMut(&Exploration) -> ControlFlow<()>,
    started: Instant,
    /// The memory that llvet held before the first run.
    baseline: Resident,
    /// Why the search must end now.
    stop: Option<String>,
    /// The index of each behaviour in `found`.
    known: HashMap<Identity, usize>,
    found: Exploration,
}

impl Explorer<'_> {
    fn explore(mut self) -> Exploration {
        let mut odometer = Odometer::default();
        let (mut is_counting, mut most_runs) = (true, self.search.budget.runs);
        while self.progress(0).is_continue() {
            let runs = self.found.runs;
            if runs >= most_runs {
                self.stop = Some(format!("it stopped after {}; --max-runs raises that", count(runs, "run")));
            } else if !is_counting || runs % SAMPLE_EVERY == SAMPLE_EVERY - 1 {
                self.run(&mut Sampler::new(self.search.seed.rotate_left(32) ^ runs), Method::Sampled);
            } else {
                self.run(&mut odometer, Method::Counted);
                if odometer.widest() > self.search.budget.runs {
                    self.found.gaps.insert(format!("one choice alone has {} options", odometer.widest()));
                    (is_counting, most_runs) = (false, self.search.budget.samples);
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
            let doubt = self.doubt();
            self.found.gaps.extend(doubt);
        }
        self.found
    }

    fn run(&mut self, choices: &mut dyn Choices, method: Method) {
        let mut recorder = Recorder::new(choices);
        let config = self.search.config();
        let execution = Execution::new(&self.search.program.module, self.search.options).config(config);
        let execution = execution.choices(&mut recorder).counting_from(self.baseline);
        let Transcript { run, stdout, stderr } = execution.monitor(self).capture(Captured::USUAL_LIMIT);
        match &run.outcome {
            Outcome::Interrupted(_) => return,
            Outcome::Unsupported(_) | Outcome::Limit(_) | Outcome::Invalid(_) => {
                self.found.gaps.insert("a run could not be taken to its end".to_owned());
            }
            _ => {}
        }
        let warned = run.warnings.iter().filter_map(|warning| warning.rule());
        self.found
            .gaps
            .extend(warned.map(|rule| format!("after a `{}` warning only one path is followed", rule.name())));
        // A sample is preempted early on purpose, which takes nothing from the count.
        if method == Method::Counted {
            self.found.gaps.extend(run.incomplete_choices.iter().map(|&why| why.to_owned()));
        }
        self.found.has_threads |= recorder.chose_a_thread;
        self.found.runs += 1;
        let decisions = recorder.decisions;
        self.add(Behaviour { run, stdout, stderr, decisions, runs: 0, placements: HashSet::new() }, method);
    }

    fn add(&mut self, mut new: Behaviour, method: Method) {
        let identity = Identity {
            ending: (ending::name(&new.run.outcome), ending::status(&new.run.outcome)),
            fault: new.run.outcome.finding().map(|finding| (finding.rule(), places(&new.run.outcome, finding))),
            result: self.search.program.result(&new.run),
            output: [new.stdout.shortened(SHORT_OUTPUT), new.stderr.shortened(SHORT_OUTPUT)],
            warnings: new.run.warnings.iter().chain(&new.run.leaks).filter_map(|warning| warning.rule()).collect(),
        };
        let placement = new.decisions.iter().filter(|decision| decision.kind == Choice::Placement).copied().collect();
        let behaviours = &mut self.found.behaviours;
        let index = match self.known.get(&identity) {
            Some(&index) if new.decisions.len() < behaviours[index].decisions.len() => {
                (behaviours[index].run, behaviours[index].decisions) = (new.run, new.decisions);
                index
            }
            Some(&index) => index,
            None if behaviours.iter().filter(|it| it.is_ub() == new.is_ub()).count() == MOST_BEHAVIOURS => {
                self.found.gaps.insert(format!("there are more behaviours than the {MOST_BEHAVIOURS} that are kept"));
                return;
            }
            None => {
                let size = |it: &Behaviour| it.stdout.bytes.len() + it.stderr.bytes.len();
                if behaviours.iter().chain([&new]).map(size).sum::<usize>() > MOST_OUTPUT {
                    [new.stdout, new.stderr] = identity.output.clone();
                }
                self.known.insert(identity, behaviours.len());
                behaviours.push(new);
                if self.baseline.is_outgrown(self.search.options.max_memory) {
                    self.stop = Some("what it has found takes all the memory that --max-memory allows".to_owned());
                }
                behaviours.len() - 1
            }
        };
        behaviours[index].runs += 1;
        behaviours[index].placements.extend((method == Method::Counted).then_some(placement));
    }

    /// What the behaviours of a finished count say against its being complete.
    fn doubt(&mut self) -> Option<String> {
        let behaviours = &self.found.behaviours;
        if behaviours.iter().any(|behaviour| behaviour.placements.is_empty()) {
            return Some(
                "one behaviour came only from preempting a thread between its synchronising operations".into(),
            );
        }
        if behaviours.iter().any(|behaviour| behaviour.placements != behaviours[0].placements) {
            return Some(LOOKS_AT_ADDRESSES.to_owned());
        }
        (0..behaviours.len()).find_map(|index| self.doubt_of_addresses(index))
    }

    /// Repeats a run of one behaviour, to see whether it depends on where its objects lie.
    fn doubt_of_addresses(&mut self, behaviour: usize) -> Option<String> {
        let module = &self.search.program.module;
        let watcher = AddressWatcher::new(module)?;
        if self.progress(0).is_break() {
            return self.stop.take();
        }
        let options = AddressWatcher::options(self.search.options);
        let decisions = self.found.behaviours[behaviour].decisions.clone();
        let mut follower = Follower::new(&decisions);
        let execution = Execution::new(module, &options).config(self.search.config()).counting_from(self.baseline);
        let mut progress = |steps| self.progress(steps);
        let mut watcher = watcher.reporting_to(&mut progress);
        let run = execution.choices(&mut follower).monitor(&mut watcher).run();
        match run.outcome {
            _ if watcher.has_seen_use(&run) => Some(LOOKS_AT_ADDRESSES.to_owned()),
            Outcome::Interrupted(_) => self.stop.take(),
            Outcome::Limit(finding) => {
                Some(format!("the run that watches addresses ended early: {}", finding.message()))
            }
            _ => None,
        }
    }
}

impl Behaviour {
    /// Whether it is undefined.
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

impl Monitor for Explorer<'_> {
    fn progress(&mut self, _steps: u64) -> ControlFlow<()> {
        if (self.watch)(&self.found).is_break() {
            self.stop = Some("it was interrupted".to_owned());
        } else if self.found.runs > 0 && self.started.elapsed() > self.search.budget.time {
            self.stop =
                Some(format!("it stopped after {} s; --seconds raises that", self.search.budget.time.as_secs()));
        }
        if self.stop.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
