//! `llvet reduce`

use std::path::PathBuf;

use llvet::difftest::{Reducer, Reduction};
use llvet::text::count;
use llvet::{Event, Release};

use crate::flags::{Bounds, ComparisonArgs, parse_release};
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output::{Kind, Outputs};
use crate::terminal::progress::Progress;
use crate::terminal::{Ending, Failure, Reporter};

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
    #[arg(long, value_name = "VERSION", value_parser = parse_release)]
    llvm: Option<Release>,
    /// Where to write the reduced program
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let trial = args.subject.trial(&args.bounds);
    let reducer = match &args.test {
        Some(command) => Reducer::with_test(&trial, command)?,
        None => Reducer::new(&trial)?,
    };
    let subject = args.subject.load(reporter)?;
    let (mut progress, mut show) = (Progress::start(), reporter.watcher());
    interrupt::catch(Patience::Unlimited);
    let reducer = args.llvm.into_iter().fold(reducer, Reducer::release).watch(move |event| match event {
        Event::Progress(llvet::Progress::Reduced(size)) => {
            progress.update(|| count(size, "instruction"));
            interrupt::poll()
        }
        _ => show(event),
    });
    let reduced = match reducer.reduce(subject)? {
        Reduction::Reduced(reduced) => reduced,
        Reduction::NotInteresting(why) => {
            reporter.emit(&why);
            return Ok(NOT_INTERESTING);
        }
        _ => return Err(Failure::Internal),
    };
    // Its line of progress goes with it.
    drop(reducer);
    output.write(|out| out.write_all(reduced.text.as_bytes()))?;
    let (before, after) = (reduced.original_instructions, reduced.instructions);
    reporter.say(&format!("reduced {} to {after} in {}", count(before, "instruction"), count(reduced.tests, "test")));
    reporter.set("instructions", after);
    Ok(Ending::OK)
}
