//! `llvet opt`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use llvet::opt::{Optimizer, Pass, PassRun};
use serde_json::json;

use crate::flags::parse_seconds;
use crate::terminal::output::{Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

const REFUTED: Ending = Ending::new("refuted", 1);

/// Optimise IR with llvet's own passes, and check each step if asked
///
/// Status 0 means that the output was written; 1 that the input is invalid, or that a step was refuted.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    pub(super) file: PathBuf,
    /// The passes to run, in order [default: a pipeline of them all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = passes())]
    passes: Vec<Pass>,
    /// After each pass, verify the module and check each changed function with `refine`
    #[arg(long)]
    validate: bool,
    /// The seconds that --validate gives each changed function
    #[arg(long, value_name = "S", default_value = "2", value_parser = parse_seconds, requires = "validate")]
    timeout: Duration,
    /// Check that a second sweep of `combine` finds nothing
    #[arg(long)]
    verify_fixpoint: bool,
    /// After each pass, print the functions that it changed to standard error
    #[arg(long)]
    print_changed: bool,
    /// Print the time that each pass took to standard error
    #[arg(long)]
    time_passes: bool,
    /// Where to write the result; it may be FILE itself
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Has no effect, as the output is always text: it lets `llvet opt` stand in for LLVM's `opt -S`
    #[arg(short = 'S')]
    _text: bool,
}

fn passes() -> impl TypedValueParser<Value = Pass> {
    let values = Pass::all().map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Pass>())
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let mut optimizer = Optimizer::new().verify_fixpoint(args.verify_fixpoint).print_changed(args.print_changed);
    if !args.passes.is_empty() {
        optimizer = optimizer.passes(&args.passes);
    }
    if args.validate {
        optimizer = optimizer.validate(args.timeout);
    }
    let optimization = optimizer.watch(reporter.watcher()).optimize(super::load(&args.file, reporter)?)?;
    // Freeing a large module piece by piece takes time, and the process is about to end.
    let optimization = std::mem::ManuallyDrop::new(optimization);
    if args.time_passes {
        print_times(&optimization.passes, reporter);
    }
    let entries = optimization.passes.iter().map(|run| json!({ "name": run.pass.name(), "changed": run.changed }));
    reporter.set("passes", entries.collect::<Vec<_>>());
    if let Some(counts) = optimization.validation {
        let counts = [("proved", counts.proved), ("bounded", counts.bounded), ("undecided", counts.undecided)];
        counts.iter().for_each(|&(name, count)| reporter.set(name, count));
        reporter.say(&counts.map(|(name, count)| format!("{count} {name}")).join(", "));
    }
    match &optimization.result {
        Ok(module) => {
            let text = module.print_upgraded().map_err(|error| reporter.refuse(error))?;
            output.write(|out| out.write_all(text.as_bytes())).map(|()| Ending::OK)
        }
        Err(refutation) => {
            reporter.set("pass", refutation.pass.name());
            reporter.set("function", refutation.function.as_str());
            Ok(REFUTED)
        }
    }
}

fn print_times(runs: &[PassRun], reporter: &Reporter) {
    let total: Duration = runs.iter().map(|run| run.time).sum();
    reporter.say(" seconds   share  changed  pass");
    for PassRun { pass, time, changed, .. } in runs {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        reporter.say(&format!("{:8.4}  {share:5.1}%  {changed:7}  {}", time.as_secs_f64(), pass.name()));
    }
    reporter.say(&format!("{:8.4}  100.0%           total", total.as_secs_f64()));
}
