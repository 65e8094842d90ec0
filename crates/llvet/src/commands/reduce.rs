//! `llvet reduce`

use std::path::PathBuf;

use llvet_diagnostic::{Diagnostic, Ending, Failure, Reporter, count};
use llvet_difftest::reduce::{self, Goal, Reduction};
use llvet_difftest::{Compiler, PrintedModule};
use llvet_ir::Release;
use llvet_process::tool;

use crate::flags::{Bounds, ComparisonArgs};
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output::{Kind, Outputs};
use crate::terminal::progress::Progress;

const NOT_INTERESTING: Ending = Ending::new("not-interesting", 1);

/// Shrink a program that a compiler gets wrong, keeping it free of undefined behaviour
///
/// With no stage and no test, the stages are `opt -O2` and `llc -O2`. Ctrl-C or SIGTERM writes the smallest program so
/// far.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub(super) subject: ComparisonArgs,
    /// A command that succeeds on the programs that are worth keeping; llvet appends the file
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// The release to print programs for [default: the one that the compiler reports]
    #[arg(long, value_name = "VERSION")]
    llvm: Option<Release>,
    /// Where to write the reduced program
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let trial = args.bounds.trial();
    let has_stages = args.subject.names_a_stage() || args.test.is_none();
    let compilers = if has_stages { args.subject.compilers(&trial)? } else { Vec::new() };
    let goal = Goal {
        release: args.llvm.or(compilers.iter().map(|compiler| compiler.release).min()).unwrap_or_default(),
        compilers: compilers.into_iter().map(Compiler::reading_printed_text).collect(),
        test: args.test.as_deref().map(|command| tool::split_all(&[command])).transpose()?,
    };
    let (program, _) = args.subject.load(reporter)?;
    let mut progress = Progress::start();
    interrupt::catch(Patience::Unlimited);
    let mut watcher = |best: &PrintedModule| {
        progress.update(|| count(best.size(), "instruction"));
        interrupt::poll()
    };
    let reduced = match reduce::reduce(&trial, &program.module, &goal, &mut watcher)? {
        Reduction::Reduced(reduced) => reduced,
        Reduction::NotInteresting(why) => {
            reporter.emit(&Diagnostic::error(NOT_INTERESTING.name, format!("there is nothing to reduce: {why}")));
            return Ok(NOT_INTERESTING);
        }
    };
    drop(progress);
    output.write(|out| out.write_all(reduced.program.text.as_bytes()))?;
    let (before, after) = (program.size(), reduced.program.size());
    reporter.say(&format!("reduced {} to {after} in {}", count(before, "instruction"), count(reduced.tests, "test")));
    reporter.report.set("instructions", after);
    Ok(Ending::OK)
}
