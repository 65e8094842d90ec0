//! `llvet opt`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use llvet_ir::{FunctionPrinter, Global, Module};
use llvet_opt::{Optimizer, Pass};
use llvet_refine::{Options, Verdict};
use serde_json::json;

use crate::refining;
use crate::shell::diagnostic::Diagnostic;
use crate::shell::{Failure, Outcome, Shell, output, visible};

const REFUTED: Outcome = Outcome::new("refuted", 1);

/// Optimise IR with llvet's own passes, and check each step if asked
///
/// Status 0 means that the output was written; 1 that the input is invalid, or that a step was refuted.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    file: PathBuf,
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
struct Step {
    pass: Pass,
    time: Duration,
    changed: Vec<Global>,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let mut module = shell.load(std::slice::from_ref(&args.file))?;
    let mut validator = args.validate.then(|| Validator::new(args.timeout));
    let (mut optimizer, mut steps, mut outcome) = (Optimizer::new(&mut module), Vec::new(), Outcome::OK);
    for &pass in if args.passes.is_empty() { Pass::DEFAULT } else { &args.passes } {
        let (before, start) = (args.validate.then(|| optimizer.module().clone()), Instant::now());
        let step = Step { pass, changed: optimizer.run(pass), time: start.elapsed() };
        if args.print_changed {
            print_changed(optimizer.module(), &step, shell);
        }
        if let Some((validator, before)) = validator.as_mut().zip(before) {
            outcome = validator.check(&before, &optimizer, &step, shell)?;
        }
        if args.verify_fixpoint && pass == Pass::Combine && outcome == Outcome::OK {
            verify_fixpoint(&mut optimizer, &step, shell)?;
        }
        steps.push(step);
        if outcome != Outcome::OK {
            break;
        }
    }
    if args.time_passes {
        print_times(&steps, shell);
    }
    let entries = steps.iter().map(|step| json!({ "name": step.pass.name(), "changed": step.changed.len() }));
    shell.report.set("passes", entries.collect::<Vec<_>>());
    validator.iter().for_each(|validator| validator.summarise(shell));
    // Freeing a large module piece by piece takes time, and the process is about to end.
    std::mem::forget(optimizer);
    let module = std::mem::ManuallyDrop::new(module);
    if outcome == Outcome::OK {
        let text = llvet_ir::print(&module);
        output::write(&args.output, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(outcome)
}

fn verify_fixpoint(optimizer: &mut Optimizer, step: &Step, shell: &mut Shell) -> Result<(), Failure> {
    optimizer.verify_fixpoint(&step.changed).map_err(|unsettled| {
        let function = optimizer.module().display_global(unsettled.function);
        let message = format!("after `combine`, the rule `{}` still applies in {function}", unsettled.rule);
        shell.emit(&Diagnostic::error("internal-error", message).at(shell.place(unsettled.location)));
        Failure::Panicked
    })
}

fn print_changed(module: &Module, step: &Step, shell: &Shell) {
    for (global, function) in step.changed.iter().filter_map(|&global| Some((global, module.function(global)?))) {
        let printer = FunctionPrinter::new(module, function);
        let mut text = format!("; *** IR Dump After {} on {} ***", step.pass, module.display_global(global));
        for block in function.layout.blocks() {
            text += &format!("\n{}:", &printer.block(block)[1..]);
            text.extend(function.layout.block_insts(block).map(|inst| format!("\n  {}", printer.inst(inst))));
        }
        shell.say(&text);
    }
}

fn print_times(steps: &[Step], shell: &Shell) {
    let total: Duration = steps.iter().map(|step| step.time).sum();
    shell.say(" seconds   share  changed  pass");
    for Step { pass, time, changed } in steps {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        shell.say(&format!("{:8.4}  {share:5.1}%  {:7}  {pass}", time.as_secs_f64(), changed.len()));
    }
    shell.say(&format!("{:8.4}  100.0%           total", total.as_secs_f64()));
}

/// Checks steps, and counts the verdicts that let the pipeline go on.
struct Validator {
    options: Options,
    counts: [(&'static str, u64); 3],
}

impl Validator {
    fn new(timeout: Duration) -> Self {
        let options = Options { timeout, solver: refining::usual_solver(), ..Options::default() };
        Self { options, counts: [("proved", 0), ("bounded", 0), ("undecided", 0)] }
    }

    fn check(
        &mut self,
        before: &Module,
        after: &Optimizer,
        step: &Step,
        shell: &mut Shell,
    ) -> Result<Outcome, Failure> {
        let errors = after.verify();
        if !errors.is_empty() {
            shell.report.set("pass", step.pass.name());
            shell.emit_findings(&errors, usize::MAX);
            shell.say(&format!("note: `{}` made the module invalid", step.pass));
            return Err(Failure::Panicked);
        }
        for &function in &step.changed {
            let verdict = llvet_refine::check((before, function), (after.module(), function), &self.options);
            if let (Verdict::Refuted(counterexample), Some(diagnostic)) =
                (&verdict, refining::diagnostic(&verdict, shell))
            {
                shell.emit(&diagnostic.note(format!(
                    "`{}` did this to {}",
                    step.pass,
                    before.display_global(function)
                )));
                counterexample.to_string().lines().for_each(|line| shell.say(&visible(line)));
                shell.report.set("pass", step.pass.name());
                shell.report.set("function", before.global_name(function));
                return Ok(REFUTED);
            }
            self.counts.iter_mut().filter(|entry| entry.0 == verdict.name()).for_each(|entry| entry.1 += 1);
        }
        Ok(Outcome::OK)
    }

    fn summarise(&self, shell: &mut Shell) {
        self.counts.iter().for_each(|&(name, count)| shell.report.set(name, count));
        shell.say(&self.counts.map(|(name, count)| format!("{count} {name}")).join(", "));
    }
}
