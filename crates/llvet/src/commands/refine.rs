//! `llvet refine`

use std::path::PathBuf;
use std::time::Duration;

use llvet_refine::{Options, Solver};

use crate::refining::{self, NO_PAIRS, Results, pipeline};
use crate::shell::{Failure, Outcome, Shell, output, tool};

/// Prove that a transformation is right, or show an input on which it is wrong
///
/// With one file, each `@tgtX` is checked against its `@srcX`. With two, each function of the second is checked
/// against the one of that name in the first. Status 0 means proved, 1 refuted, and 3 bounded or undecided.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    #[arg(value_name = "FILE")]
    before: PathBuf,
    /// The same module after the transformation
    #[arg(value_name = "AFTER", conflicts_with = "opt")]
    after: Option<PathBuf>,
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

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let solver = match args.solver {
        None => refining::usual_solver(),
        Some(SolverName::Z3) => Solver::Z3(tool::find("z3", "for --solver z3")?),
        Some(SolverName::Builtin) => Solver::BuiltIn,
    };
    shell.report.set("solver", if solver == Solver::BuiltIn { "builtin" } else { "z3" });
    let options = Options {
        unroll: args.unroll,
        timeout: args.timeout,
        solver,
        undef_inputs: !args.no_undef_inputs,
        ..Options::default()
    };
    let (before, mut results) = (shell.load(&[args.before])?, Results::default());
    let only = args.function.as_deref().map(|name| name.strip_prefix('@').unwrap_or(name));
    if let Some(name) = only {
        crate::execution::call::defined_function(&before, name).map_err(Failure::usage)?;
    }
    if let Some(command) = &args.opt {
        pipeline::validate(command, before, only, &options, &mut results, shell)?;
    } else if let Some(path) = args.after {
        let after = shell.load(&[path])?;
        let pairs = refining::namesakes(&before, &after, only);
        if pairs.is_empty() {
            let what = only.map_or("no function".to_owned(), |name| format!("`@{name}` is not"));
            return Err(Failure::usage(format!(
                "{what}{} defined in both files",
                if only.is_some() { "" } else { " is" }
            )));
        }
        for (source, target) in pairs {
            let verdict = llvet_refine::check((&before, source), (&after, target), &options);
            results.tell(shell, &before.display_global(source).to_string(), verdict, None)?;
        }
    } else {
        let mut pairs = refining::pairs(&before).map_err(Failure::usage)?.unwrap_or_default();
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
            results.tell(shell, &name, verdict, None)?;
        }
    }
    match (&args.output, &results.program) {
        (Some(path), Some(program)) => output::write(path, |out| out.write_all(program.as_bytes()))?,
        (Some(path), None) if results.has_counterexample() => {
            shell.say(&format!("note: {} was not written: a program cannot be given this memory", path.display()));
        }
        _ => {}
    }
    Ok(results.finish(shell))
}
