//! `llvet reduce`

use std::ops::ControlFlow;
use std::path::PathBuf;

use llvet_difftest::reduce::{self, Goal, Reduction};
use llvet_difftest::{Compiler, Program};
use llvet_ir::Release;

use crate::comparison::{self, Bounds, Subject};
use crate::execution::count;
use crate::shell::diagnostic::Diagnostic;
use crate::shell::progress::Progress;
use crate::shell::{Failure, Outcome, Shell, interrupt, output};

const NOT_INTERESTING: Outcome = Outcome::new("not-interesting", 1);

/// Shrink a program that a compiler gets wrong, keeping it free of undefined behaviour
///
/// With no stage and no test, the stages are `opt -O2` and `llc -O2`. Ctrl-C writes the smallest program so far.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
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

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let trial = args.bounds.trial(args.subject.allow_host);
    let has_stages = args.subject.names_a_stage() || args.test.is_none();
    let compilers = if has_stages { args.subject.compilers(&trial)? } else { Vec::new() };
    let goal = Goal {
        release: args.llvm.or(compilers.iter().map(|compiler| compiler.release).min()).unwrap_or_default(),
        compilers: compilers.into_iter().map(Compiler::reading_printed_text).collect(),
        test: args.test.as_deref().map(comparison::words).transpose()?,
    };
    let (program, _) = args.subject.load(shell)?;
    let mut progress = Progress::start();
    interrupt::catch();
    let mut watcher = |best: &Program| {
        progress.update(|| count(best.size(), "instruction"));
        if interrupt::take_request() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let reduced = match reduce::reduce(&trial, &program.module, &goal, &mut watcher)? {
        Reduction::Reduced(reduced) => reduced,
        Reduction::NotInteresting(why) => {
            shell.emit(&Diagnostic::error(NOT_INTERESTING.name, format!("there is nothing to reduce: {why}")));
            return Ok(NOT_INTERESTING);
        }
    };
    drop(progress);
    output::write(&args.output, |out| out.write_all(reduced.program.text.as_bytes()))?;
    let (before, after) = (program.size(), reduced.program.size());
    shell.say(&format!("reduced {} to {after} in {}", count(before, "instruction"), count(reduced.tests, "test")));
    shell.report.set("instructions", after);
    Ok(Outcome::OK)
}
