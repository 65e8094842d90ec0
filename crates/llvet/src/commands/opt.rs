//! `llvet opt`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use llvet_diagnostic::{Diagnostic, Ending, Failure, Reporter};
use llvet_ir::{FunctionPrinter, Global, Module};
use llvet_opt::{Optimizer, Pass};
use llvet_validate::{PassValidator, PassVerdict};
use serde_json::json;

use crate::terminal::output::{Kind, Outputs};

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
    #[arg(long, value_name = "S", default_value = "2", value_parser = super::refine::seconds, requires = "validate")]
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
    let values = Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Pass>())
}

/// One run of one pass.
struct PassRun {
    pass: Pass,
    time: Duration,
    changed: Vec<Global>,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let mut module = llvet_input::load(&args.file, reporter)?;
    let mut validator = args.validate.then(|| PassValidator::new(args.timeout));
    let (mut optimizer, mut steps, mut outcome) = (Optimizer::new(&mut module), Vec::new(), Ending::OK);
    for &pass in if args.passes.is_empty() { Pass::DEFAULT } else { &args.passes } {
        let (before, start) = (args.validate.then(|| optimizer.module().clone()), Instant::now());
        let step = PassRun { pass, changed: optimizer.run(pass), time: start.elapsed() };
        if args.print_changed {
            print_changed(optimizer.module(), &step, reporter);
        }
        if let Some((validator, before)) = validator.as_mut().zip(before)
            && validator.check(pass, &before, &optimizer, &step.changed, reporter)? == PassVerdict::Refuted
        {
            outcome = REFUTED;
        }
        if args.verify_fixpoint && pass == Pass::Combine && outcome == Ending::OK {
            verify_fixpoint(&mut optimizer, &step, reporter)?;
        }
        steps.push(step);
        if outcome != Ending::OK {
            break;
        }
    }
    if args.time_passes {
        print_times(&steps, reporter);
    }
    let entries = steps.iter().map(|step| json!({ "name": step.pass.name(), "changed": step.changed.len() }));
    reporter.report.set("passes", entries.collect::<Vec<_>>());
    if let Some(counts) = validator.map(|validator| validator.counts()) {
        counts.iter().for_each(|&(name, count)| reporter.report.set(name, count));
        reporter.say(&counts.map(|(name, count)| format!("{count} {name}")).join(", "));
    }
    // Freeing a large module piece by piece takes time, and the process is about to end.
    std::mem::forget(optimizer);
    let module = std::mem::ManuallyDrop::new(module);
    if outcome == Ending::OK {
        let text = llvet_ir::print(&module);
        output.write(|out| out.write_all(text.as_bytes()))?;
    }
    Ok(outcome)
}

fn verify_fixpoint(optimizer: &mut Optimizer, step: &PassRun, reporter: &mut Reporter) -> Result<(), Failure> {
    optimizer.verify_fixpoint(&step.changed).map_err(|unsettled| {
        let function = optimizer.module().display_global(unsettled.function);
        let message = format!("after `combine`, the rule `{}` still applies in {function}", unsettled.rule);
        reporter.emit(&Diagnostic::error("internal-error", message).at(reporter.sources.place(unsettled.location)));
        Failure::Internal
    })
}

fn print_changed(module: &Module, step: &PassRun, reporter: &Reporter) {
    for (global, function) in step.changed.iter().filter_map(|&global| Some((global, module.function(global)?))) {
        let printer = FunctionPrinter::new(module, function);
        let mut text = format!("; *** IR Dump After {} on {} ***", step.pass, module.display_global(global));
        for block in function.layout.blocks() {
            text += &format!("\n{}:", &printer.block(block)[1..]);
            text.extend(function.layout.block_insts(block).map(|inst| format!("\n  {}", printer.inst(inst))));
        }
        reporter.say(&text);
    }
}

fn print_times(steps: &[PassRun], reporter: &Reporter) {
    let total: Duration = steps.iter().map(|step| step.time).sum();
    reporter.say(" seconds   share  changed  pass");
    for PassRun { pass, time, changed } in steps {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        reporter.say(&format!("{:8.4}  {share:5.1}%  {:7}  {pass}", time.as_secs_f64(), changed.len()));
    }
    reporter.say(&format!("{:8.4}  100.0%           total", total.as_secs_f64()));
}
