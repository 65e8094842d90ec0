//! `llvet fuzz`

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use llvet_diagnostic::{Ending, Failure, Reporter, count, visible};
use llvet_difftest::campaign::{self, Effort, Event, Plan, Source, Summary};
use llvet_difftest::{Compiler, setup};
use llvet_generate::{Config, Feature};
use llvet_process::tool;

use super::generate::feature_parser;
use crate::flags::Bounds;
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output;
use crate::terminal::progress::Progress;

const AGREES: Ending = Ending::new("agrees", 0);
const FOUND: Ending = Ending::new("found", 1);
const UNDECIDED: Ending = Ending::new("undecided", 3);
/// Below that of `gen`: LLVM's time grows with a program's size, and so does the cost of each finding.
const SIZE: u32 = 60;

/// Test compilers on generated programs, and keep each bug as a small report
///
/// It runs until the seeds or the time are used up, or until Ctrl-C. The same command resumes it, even after a kill.
/// Only the stages named are run; with neither, they are `opt -O2` and `llc -O2`.
#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// An optimiser and its options; every program goes through each
    #[arg(long, value_name = "COMMAND")]
    opt: Vec<String>,
    /// A code generator and its options; it takes the optimisers' outputs and the programs themselves in turn
    #[arg(long, value_name = "COMMAND")]
    llc: Vec<String>,
    /// Also put each program through N single passes of each optimiser, taken in turn from a list
    #[arg(long, value_name = "N", default_value_t = 0)]
    single_passes: usize,
    /// Start no more programs after this long
    #[arg(long, value_name = "S")]
    seconds: Option<u64>,
    /// The seeds from A up to but not including B
    #[arg(long, value_name = "A..B", default_value = "0..", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// How many programs to work on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// About how many instructions each program has under test
    #[arg(long, value_name = "N", default_value_t = SIZE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    size: u32,
    /// Features of `llvet gen` that every program has
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = feature_parser())]
    #[arg(hide_possible_values = true)]
    with: Vec<Feature>,
    /// Features that no program has
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = feature_parser())]
    #[arg(hide_possible_values = true)]
    without: Vec<Feature>,
    /// Take the programs from Csmith, through clang
    #[arg(long, conflicts_with_all = ["size", "with", "without"])]
    csmith: bool,
    /// Store findings as they are, without blaming or reducing them
    #[arg(long)]
    no_reduce: bool,
    /// Test nothing: add the findings and the progress of these campaigns to the folder
    #[arg(long, value_name = "DIR", num_args = 1..)]
    #[arg(conflicts_with_all = ["opt", "llc", "single_passes", "seconds", "seeds", "size", "with", "without", "csmith"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(args: Args, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let summary = if args.merge.is_empty() { test(&args, reporter)? } else { campaign::merge(&args.out, &args.merge)? };
    let Summary { programs, undecided, findings, groups, is_conclusive } = summary;
    reporter.report.set("programs", programs);
    reporter.report.set("undecided", undecided);
    reporter.report.set("findings", findings);
    reporter.report.set("groups", groups);
    let page = args.out.join("index.html");
    output::line(&format!("{}; see {}", totals(summary), page.display()))?;
    Ok(match findings {
        0 if is_conclusive => AGREES,
        0 => UNDECIDED,
        _ => FOUND,
    })
}

fn test(args: &Args, reporter: &mut Reporter) -> Result<Summary, Failure> {
    if args.single_passes > 0 && args.opt.is_empty() && !args.llc.is_empty() {
        return Err(Failure::usage("--single-passes needs an optimiser: name one with --opt"));
    }
    let trial = args.bounds.trial();
    let compilers = setup::compilers(&args.opt, &args.llc, &trial)?;
    let [with, without] = [&args.with, &args.without].map(|features| features.iter().copied().collect());
    let plan = Plan {
        source: match args.csmith {
            true => Source::Csmith(tool::find("clang", "for --csmith")?),
            false => Source::Generator(Config { size: args.size, with, without, ..Config::default() }),
        },
        compilers: compilers.into_iter().map(Compiler::reading_printed_text).collect(),
        single_passes: args.single_passes,
    };
    let effort = Effort {
        seeds: args.seeds.clone(),
        duration: args.seconds.map(Duration::from_secs),
        reduces: !args.no_reduce,
        jobs: args.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
    };
    let mut progress = Progress::start();
    interrupt::catch(Patience::Unlimited);
    let mut tell = |event| {
        match event {
            Event::Progress(summary) => progress.update(|| totals(summary)),
            Event::Found { title, folder } => reporter.say(&visible(&format!("found: {title}: {}", folder.display()))),
            Event::Undecided { seed, why } => reporter.say(&visible(&format!("undecided: seed {seed}: {why}"))),
        }
        interrupt::poll()
    };
    campaign::run(&plan, &trial, &effort, &args.out, &mut tell)
}

fn totals(Summary { programs, undecided, findings, groups, .. }: Summary) -> String {
    let (programs, findings, groups) = (count(programs, "program"), count(findings, "finding"), count(groups, "group"));
    format!("{programs} ({undecided} undecided), {findings} in {groups}")
}

fn parse_seeds(text: &str) -> Result<Range<u64>, String> {
    let range = text
        .split_once("..")
        .and_then(|(start, end)| Some(start.parse().ok()?..if end.is_empty() { u64::MAX } else { end.parse().ok()? }));
    range.filter(|range| !range.is_empty()).ok_or_else(|| "expected A..B with A below B, or A.. for no end".to_owned())
}
