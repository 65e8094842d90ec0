//! Every behaviour that a program may have, as `llvet explore` lists them.
//!
//! ```
//! use llvet::explore::{Explorer, Verdict};
//! use llvet::{Module, Outcome, Runner};
//!
//! let module = Module::parse("
//!     define i32 @main() {
//!       %coin = freeze i1 poison
//!       %divisor = zext i1 %coin to i32
//!       %ratio = udiv i32 6, %divisor
//!       ret i32 %ratio
//!     }")?;
//! let found = Explorer::new(Runner::new(), &module)?.explore()?;
//! assert_eq!((found.verdict, found.behaviours.len()), (Verdict::Undefined, 2));
//!
//! let again = Runner::new().replay(&found.behaviours[1].replay).run(&module)?;
//! assert_eq!(again.outcome, Outcome::Exit(6));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use llvet_builder::internal::{ir, sources};
use llvet_diagnostic::{Narrator, Severity};
use llvet_explore::{Budget, Search};
use llvet_machine::Site;
use llvet_run::{Repeatable, ending};
use llvet_semantics::Rule;
use serde_json::json;

use super::fault::describe;
use super::program::{Entry, Program};
use super::replay::Replay;
use super::stream::Stream;
use crate::api::watcher::usage;
use crate::{Diagnostic, Event, Module, Progress, Run, Runner};

const DEFAULT_RUNS: u64 = 100_000;
const DEFAULT_SAMPLES: u64 = 5_000;
const DEFAULT_TIME: Duration = Duration::from_secs(30);
/// Some schedules never end, such as one that always prefers a spinning thread.
const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;

/// Runs a program again and again. It varies frozen values, NaN payloads, the placement of objects and thread schedules.
#[must_use]
pub struct Explorer<'m> {
    runner: Runner,
    module: &'m Module,
    program: Program<'m>,
    budget: Budget,
}

/// What a search says of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It has seen every behaviour, and none is undefined.
    Exhaustive,
    /// Some behaviour is undefined.
    Undefined,
    /// It has seen no undefined behaviour, but there may be behaviours that it has not seen.
    Sampled,
}

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration {
    /// What it comes to.
    pub verdict: Verdict,
    /// Those that are undefined, then those that end with another fault, then the rest.
    pub behaviours: Vec<Behaviour>,
    /// How many runs were made.
    pub runs: u64,
    /// Why there may be other behaviours. It is empty if there are none.
    pub gaps: Vec<String>,
    /// Whether some run chose between threads. Only sequentially consistent orders are tried.
    pub has_threads: bool,
}

/// One behaviour. It prints as its line in the command's list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Behaviour {
    /// The simplest run found that has it.
    pub run: Run,
    /// Whether the program wrote more than that run has kept.
    pub is_output_cut: bool,
    /// How many runs had it.
    pub runs: u64,
    /// What repeats that run. Of a [call](Runner::call) it has only the function's name.
    pub replay: Replay,
    /// Its faults and warnings, but for those that an earlier behaviour has. Only undefined behaviour is an error.
    pub new_faults: Vec<Diagnostic>,
    summary: String,
    json: String,
}

impl Behaviour {
    /// The JSON object that `--report` lists under `behaviours`, without the name of a replay file.
    pub fn json(&self) -> String {
        self.json.clone()
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.summary)
    }
}

impl fmt::Debug for Explorer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Explorer").field("runner", &self.runner).finish_non_exhaustive()
    }
}

impl<'m> Explorer<'m> {
    /// A search of the runs that `runner` describes: its entry point, arguments, environment, input, settings and seed.
    ///
    /// The runner's watcher is told of the progress. Anything else that it has could not be repeated, and is an error.
    /// Each run is limited to a thousand million steps, unless the runner says otherwise.
    pub fn new(mut runner: Runner, module: &'m Module) -> Result<Self, Diagnostic> {
        let unrepeatable = [
            ("a host folder", !runner.grants.is_empty()),
            ("a host function", !runner.functions.is_empty()),
            ("a stream for its output", runner.streams.iter().any(|stream| matches!(stream, Stream::Passed(_)))),
            ("a terminal", runner.stdout_is_terminal),
            ("`keep_going`", runner.keep_going),
            ("a timeout for each run", runner.timeout.is_some()),
            ("a replay", runner.replay.is_some()),
            ("a trace or the debugger", runner.trace.is_some() || runner.console.is_some()),
        ];
        if let Some((what, _)) = unrepeatable.iter().find(|(_, is_set)| *is_set) {
            return Err(usage(format!("a program cannot be explored with {what}")));
        }
        runner.settings.flags.max_steps.get_or_insert(DEFAULT_MAX_STEPS);
        let program = runner.watcher.work_on(&[module], |reporter| Program::new(&runner, ir(module), reporter))?;
        let budget = Budget { runs: DEFAULT_RUNS, samples: DEFAULT_SAMPLES, time: DEFAULT_TIME };
        Ok(Self { runner, module, program, budget })
    }

    /// Also lets each heap allocation fail.
    pub fn fail_allocations(mut self, is_on: bool) -> Self {
        self.program.options.allocation_may_fail = is_on;
        self
    }

    /// Limits the runs. The default is 100,000, or 5,000 if one choice has more options than that.
    pub fn max_runs(mut self, runs: u64) -> Self {
        (self.budget.runs, self.budget.samples) = (runs, runs);
        self
    }

    /// Limits the time of the whole search. The default is 30 seconds.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.budget.time = time;
        self
    }

    /// Makes the search.
    pub fn explore(self) -> Result<Exploration, Diagnostic> {
        let Self { mut runner, module, program, budget } = self;
        let stdin = Repeatable::new(runner.stdin.take().unwrap_or(Box::new(io::empty())));
        let stdin_file = runner.stdin_file.take();
        runner.watcher.work(sources(module), |reporter| {
            let search = Search {
                program: &program.loaded,
                options: &program.options,
                stdin,
                stdin_file,
                seed: runner.seed,
                budget,
            };
            let found = search.explore(&mut |found| {
                let progress = Progress::Explored { runs: found.runs, behaviours: found.behaviours.len() };
                runner.watcher.ask(Event::Progress(progress))
            });
            let verdict = match found.behaviours.iter().any(llvet_explore::Behaviour::is_ub) {
                true => Verdict::Undefined,
                false if found.gaps.is_empty() => Verdict::Exhaustive,
                false => Verdict::Sampled,
            };
            let narrator = Narrator { reporter, module: &program.loaded.module };
            let mut presenter = Presenter { runner: &runner, program: &program, narrator, told: HashSet::new() };
            Ok(Exploration {
                verdict,
                behaviours: found.behaviours.into_iter().map(|behaviour| presenter.present(behaviour)).collect(),
                runs: found.runs,
                gaps: found.gaps.into_iter().collect(),
                has_threads: found.has_threads,
            })
        })
    }
}

/// Makes the public form of each behaviour in turn.
struct Presenter<'a> {
    runner: &'a Runner,
    program: &'a Program<'a>,
    narrator: Narrator<'a>,
    /// The faults of the behaviours so far.
    told: HashSet<(&'static str, Option<Rule>, Option<Site>)>,
}

impl Presenter<'_> {
    fn present(&mut self, behaviour: llvet_explore::Behaviour) -> Behaviour {
        let new_faults = self.new_faults(&behaviour);
        let (summary, json) = self.summarise(&behaviour);
        let llvet_explore::Behaviour { run, stdout, stderr, decisions, runs, .. } = behaviour;
        let replay = llvet_explore::Replay {
            seed: self.runner.seed,
            allocation_may_fail: self.program.options.allocation_may_fail,
            settings: self.runner.settings.flags.clone(),
            entry: self.runner.entry.as_ref().map(|(Entry::Text(entry) | Entry::Call(entry, _))| entry.clone()),
            arguments: self.runner.args.clone(),
            marks_sources: true,
            decisions,
        };
        let is_output_cut = stdout.is_cut() || stderr.is_cut();
        let run = Run::of(self.program, &mut self.narrator, &run, [stdout.bytes, stderr.bytes]);
        Behaviour { run, is_output_cut, runs, replay: Replay(Arc::new(replay)), new_faults, summary, json }
    }

    fn new_faults(&mut self, behaviour: &llvet_explore::Behaviour) -> Vec<Diagnostic> {
        let run = &behaviour.run;
        let severity = if behaviour.is_ub() { Severity::Error } else { Severity::Warning };
        let last = run.outcome.finding().map(|finding| (severity, ending::name(&run.outcome), finding));
        let warnings = run.warnings.iter().chain(&run.leaks).map(|finding| (Severity::Warning, "warning", finding));
        let all = last.into_iter().chain(warnings);
        let new = all.filter(|(_, kind, finding)| self.told.insert((kind, finding.rule(), finding.site())));
        new.map(|(severity, kind, finding)| describe(&mut self.narrator, severity, kind, finding)).collect()
    }

    /// A behaviour as one line, and as an entry of the report.
    fn summarise(&mut self, behaviour: &llvet_explore::Behaviour) -> (String, String) {
        let llvet_explore::Behaviour { run, stdout, stderr, runs, .. } = behaviour;
        let (outcome, status) = (ending::name(&run.outcome), ending::status(&run.outcome));
        let mut entry = json!({ "outcome": outcome, "status": status, "steps": run.steps, "runs": runs });
        let mut parts = vec![ending::summary(&run.outcome)];
        if let Some(finding) = run.outcome.finding() {
            entry["message"] = finding.message().as_str().into();
            if let Some(rule) = finding.rule() {
                entry["rule"] = rule.name().into();
            }
            if let Some(place) = self.narrator.place(&finding.stack) {
                parts[0] += &format!(" at {place}");
                (entry["file"], entry["line"]) = (place.file.into(), place.line.into());
            }
        }
        if let Some(result) = self.program.loaded.result(run) {
            parts.push(format!("returns {result}"));
            entry["result"] = result.into();
        }
        for (name, captured) in [("stdout", stdout), ("stderr", stderr)] {
            entry[name] = String::from_utf8_lossy(&captured.bytes).into();
            if captured.is_cut() {
                entry[format!("{name}_is_cut")] = true.into();
            }
            parts.extend((!captured.bytes.is_empty()).then(|| format!("{name} {}", captured.excerpt())));
        }
        let mut warnings: Vec<_> =
            run.warnings.iter().chain(&run.leaks).filter_map(|it| Some(it.rule()?.name())).collect();
        warnings.sort_unstable();
        warnings.dedup();
        parts.extend(warnings.iter().map(|rule| format!("warning {rule}")));
        entry["warnings"] = warnings.into();
        (parts.join(", "), entry.to_string())
    }
}
