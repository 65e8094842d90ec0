//! `llvet refine`

use std::path::PathBuf;
use std::time::Duration;

use llvet_diagnostic::{Ending, Failure, Reporter, visible};
use llvet_process::tool;
use llvet_refine::{Options, Solver, Verdict};
use llvet_validate::{Judgement, NO_PAIRS, Pipeline};
use serde_json::{Value, json};

use crate::terminal::output::{self, Kind, Outputs};

/// From the best to the worst.
const ENDINGS: [Ending; 4] =
    [Ending::new("proved", 0), Ending::new("bounded", 3), Ending::new("undecided", 3), Ending::new("refuted", 1)];

/// Prove that a transformation is right, or show an input on which it is wrong
///
/// With one file, each `@tgtX` is checked against its `@srcX`. With two, each function of the second is checked
/// against the one of that name in the first. Status 0 means proved, 1 refuted, and 3 bounded or undecided.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    #[arg(value_name = "FILE")]
    pub(super) before: PathBuf,
    /// The same module after the transformation
    #[arg(value_name = "AFTER", conflicts_with = "opt")]
    pub(super) after: Option<PathBuf>,
    /// Check each function that this `opt` command changes, and name the first pass at fault
    #[arg(long, value_name = "COMMAND")]
    opt: Option<String>,
    /// Check only this function; with one file, only this `@srcX`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How often a loop may repeat, or a function recurse, where the inputs decide that
    #[arg(long, value_name = "N", default_value_t = Options::default().unroll)]
    unroll: u32,
    /// The seconds for each function
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// The solver [default: z3 if it is on PATH]
    #[arg(long)]
    solver: Option<SolverName>,
    /// Assume that no argument, no byte of the caller's and no callee's result is undef
    #[arg(long)]
    no_undef_inputs: bool,
    /// Pass over rewrites of `memcpy` and `memcmp` that only spread undef or poison, which LLVM makes knowingly
    #[arg(long)]
    allow_spreading_copies: bool,
    /// Save the first counterexample as a program for `llvet run`
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SolverName {
    Z3,
    #[value(alias = "built-in")]
    Builtin,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = args.output.as_deref().map(|path| outputs.claim(path, Kind::Ir)).transpose()?;
    let solver = match args.solver {
        None => llvet_validate::usual_solver(),
        Some(SolverName::Z3) => Solver::Z3(tool::find("z3", "for --solver z3")?),
        Some(SolverName::Builtin) => Solver::BuiltIn,
    };
    reporter.report.set("solver", if solver == Solver::BuiltIn { "builtin" } else { "z3" });
    let options = Options {
        unroll: args.unroll,
        timeout: args.timeout,
        solver,
        undef_inputs: !args.no_undef_inputs,
        allows_spreading_copies: args.allow_spreading_copies,
        trusts_callees: args.function.is_none(),
        ..Options::default()
    };
    let (before, mut results) = (llvet_input::load(&args.before, reporter)?, Results::default());
    let only = args.function.as_deref().map(|name| name.strip_prefix('@').unwrap_or(name));
    if let Some(name) = only {
        llvet_run::call::defined_function(&before, name).map_err(Failure::usage)?;
    }
    if let Some(command) = &args.opt {
        let pipeline = Pipeline::run(command, before, reporter)?;
        let pairs = pipeline.changed(only);
        if pairs.is_empty() {
            reporter.say("the pipeline changed no function that it kept");
        }
        for pair in pairs {
            results.tell(pipeline.judge(pair, &options)?, reporter)?;
        }
        if only.is_none() {
            pipeline.judge_globals().into_iter().try_for_each(|judgement| results.tell(judgement, reporter))?;
        }
    } else if let Some(path) = args.after {
        let after = llvet_input::load(&path, reporter)?;
        let pairs = llvet_validate::namesakes(&before, &after, only);
        if pairs.is_empty() {
            return Err(Failure::usage(match only {
                None => "no function is defined in both files".to_owned(),
                Some(name) => format!("`@{name}` is not defined in both files"),
            }));
        }
        for (source, target) in pairs {
            let verdict = llvet_refine::check((&before, source), (&after, target), &options);
            let name = before.display_global(source).to_string();
            results.tell(Judgement { name, verdict, blame: None }, reporter)?;
        }
        if only.is_none() {
            let judgements = llvet_validate::judge_globals(&before, &after);
            judgements.into_iter().try_for_each(|judgement| results.tell(judgement, reporter))?;
        }
    } else {
        let mut pairs = llvet_validate::pairs(&before).map_err(Failure::usage)?;
        pairs.retain(|&(source, _)| only.is_none_or(|name| name == before.global_name(source)));
        if pairs.is_empty() {
            return Err(Failure::usage(match only {
                None => format!("{NO_PAIRS}: give a second file, or --opt"),
                Some(name) => format!("`@{name}` is not the `@srcX` of a pair: give a second file, or --opt"),
            }));
        }
        for (source, target) in pairs {
            let verdict = llvet_refine::check((&before, source), (&before, target), &options);
            let name = format!("{} to {}", before.display_global(source), before.display_global(target));
            results.tell(Judgement { name, verdict, blame: None }, reporter)?;
        }
    }
    match (args.output.zip(output), &results.program) {
        (Some((_, output)), Some(program)) => output.write(|out| out.write_all(program.as_bytes()))?,
        (Some((path, _)), None) if results.has_counterexample() => {
            reporter.say(&format!("note: {} was not written: a program cannot be given this memory", path.display()));
        }
        _ => {}
    }
    Ok(results.finish(reporter))
}

/// The verdicts so far.
#[derive(Default)]
struct Results {
    /// How many pairs had each of [`ENDINGS`].
    counts: [usize; 4],
    entries: Vec<Value>,
    /// The first counterexample that can be run.
    program: Option<String>,
}

impl Results {
    fn tell(&mut self, Judgement { name, verdict, blame }: Judgement, reporter: &mut Reporter) -> Result<(), Failure> {
        let rank = match verdict {
            Verdict::Proved(_) => 0,
            Verdict::Bounded(_) => 1,
            Verdict::Undecided(_) => 2,
            Verdict::Refuted(_) => 3,
        };
        let mut entry = json!({ "name": name, "outcome": verdict.name() });
        output::line(&visible(&format!("{name}: {}", verdict.name())))?;
        if let Some(diagnostic) = llvet_validate::diagnostic(&verdict, &reporter.sources) {
            entry["message"] = diagnostic.message.as_str().into();
            if rank > self.worst() {
                reporter.report.set("message", diagnostic.message.as_str());
            }
            reporter.emit(&diagnostic);
        }
        if let Some(blame) = blame {
            output::line(&visible(&format!("the first pass at fault is {blame}")))?;
            entry["pass"] = blame.to_string().into();
        }
        if let Verdict::Refuted(counterexample) = verdict {
            counterexample.to_string().lines().try_for_each(|line| output::line(&visible(line)))?;
            if counterexample.spreads_copy {
                entry["class"] = "spreading-copy".into();
            }
            entry["arguments"] = counterexample.arguments.into();
            entry["replayed"] = counterexample.unconfirmed.is_empty().into();
            self.program = self.program.take().or(counterexample.program);
        }
        self.counts[rank] += 1;
        self.entries.push(entry);
        Ok(())
    }

    /// The index of the worst of [`ENDINGS`] so far.
    fn worst(&self) -> usize {
        self.counts.iter().rposition(|&count| count > 0).unwrap_or(0)
    }

    fn has_counterexample(&self) -> bool {
        self.worst() == ENDINGS.len() - 1
    }

    fn finish(self, reporter: &mut Reporter) -> Ending {
        if self.entries.len() > 1 {
            let seen = self.counts.iter().zip(ENDINGS).filter(|&(&count, _)| count > 0);
            let parts: Vec<_> = seen.map(|(count, ending)| format!("{count} {}", ending.name)).collect();
            reporter.say(&parts.join(", "));
        }
        let ending = ENDINGS[self.worst()];
        reporter.report.set("functions", self.entries);
        ending
    }
}
