//! `llvet refine`

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use llvet::Event;
use llvet::refine::{Judgement, Refinement, Refiner, Solver, Verdict};
use llvet::text::visible;
use serde_json::{Value, json};

use crate::flags::parse_seconds;
use crate::terminal::output::{self, Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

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
    #[arg(long, value_name = "N", default_value_t = Refiner::UNROLL)]
    unroll: u32,
    /// The seconds for each function
    #[arg(long, value_name = "S", default_value = "30", value_parser = parse_seconds)]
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

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = args.output.as_deref().map(|path| outputs.claim(path, Kind::Ir)).transpose()?;
    let solver = match args.solver {
        None => Solver::usual(),
        Some(SolverName::Z3) => Solver::Z3,
        Some(SolverName::Builtin) => Solver::BuiltIn,
    };
    let mut refiner = Refiner::new().solver(solver)?.unroll(args.unroll).timeout(args.timeout);
    refiner = refiner.undef_inputs(!args.no_undef_inputs).allow_spreading_copies(args.allow_spreading_copies);
    refiner = args.function.as_deref().into_iter().fold(refiner, Refiner::function);
    reporter.set("solver", if solver == Solver::BuiltIn { "builtin" } else { "z3" });

    let unprinted = Rc::default();
    let refiner = refiner.watch(watcher(reporter.clone(), Rc::clone(&unprinted)));
    let before = super::load(&args.before, reporter)?;
    let result = match (&args.opt, &args.after) {
        (Some(command), _) => refiner.pipeline(&before, command),
        (None, Some(path)) => refiner.modules(&before, &super::load(path, reporter)?),
        (None, None) => refiner.pairs(&before),
    };
    let refinement = result.map_err(|error| unprinted.take().unwrap_or_else(|| error.into()))?;

    let program = refinement.judgements.iter().find_map(|judgement| judgement.counterexample.as_ref()?.program());
    match (args.output.zip(output), program) {
        (Some((_, output)), Some(program)) => output.write(|out| out.write_all(program.as_bytes()))?,
        (Some((path, _)), None) if refinement.verdict == Verdict::Refuted => {
            reporter.say(&format!("note: {} was not written: a program cannot be given this memory", path.display()));
        }
        _ => {}
    }
    Ok(finish(&refinement, reporter))
}

/// Prints each judgement. If that fails, it leaves the failure in `unprinted` and stops the work.
fn watcher(reporter: Reporter, unprinted: Rc<Cell<Option<Failure>>>) -> impl FnMut(Event<'_>) -> ControlFlow<()> {
    let mut worst = Verdict::Proved;
    move |event| {
        let Event::Judged(judgement) = event else { return reporter.show(event) };
        if let Some(reason) = judgement.reason.as_ref().filter(|_| judgement.verdict > worst) {
            reporter.set("message", reason.message());
        }
        worst = worst.max(judgement.verdict);
        let Err(failure) = print(judgement, &reporter) else { return ControlFlow::Continue(()) };
        unprinted.set(Some(failure));
        ControlFlow::Break(())
    }
}

fn print(judgement: &Judgement, reporter: &Reporter) -> Result<(), Failure> {
    output::line(&visible(&format!("{}: {}", judgement.name, judgement.verdict.name())))?;
    if let Some(reason) = &judgement.reason {
        reporter.emit(reason);
    }
    if let Some(blame) = &judgement.blame {
        output::line(&visible(&format!("the first pass at fault is {blame}")))?;
    }
    let Some(counterexample) = &judgement.counterexample else { return Ok(()) };
    counterexample.to_string().lines().try_for_each(|line| output::line(&visible(line)))
}

/// A judgement's entry in the report.
fn entry(judgement: &Judgement) -> Value {
    let mut entry = json!({ "name": judgement.name, "outcome": judgement.verdict.name() });
    if let Some(reason) = &judgement.reason {
        entry["message"] = reason.message().into();
    }
    if let Some(blame) = &judgement.blame {
        entry["pass"] = blame.as_str().into();
    }
    if let Some(counterexample) = &judgement.counterexample {
        if counterexample.spreads_copy() {
            entry["class"] = "spreading-copy".into();
        }
        entry["arguments"] = counterexample.arguments().into();
        entry["replayed"] = counterexample.is_replayed().into();
    }
    entry
}

fn finish(Refinement { verdict, judgements, .. }: &Refinement, reporter: &Reporter) -> Ending {
    if judgements.len() > 1 {
        let mut verdicts: Vec<_> = judgements.iter().map(|judgement| judgement.verdict).collect();
        verdicts.sort();
        let counts = verdicts.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0].name()));
        reporter.say(&counts.collect::<Vec<_>>().join(", "));
    }
    reporter.set("functions", judgements.iter().map(entry).collect::<Value>());
    let status = match verdict {
        Verdict::Proved => 0,
        Verdict::Refuted => 1,
        _ => 3,
    };
    Ending::new(verdict.name(), status)
}
