//! `llvet fuzz`

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use llvet::Event;
use llvet::difftest::{Campaign, Summary};
use llvet::generate::Feature;
use llvet::text::{count, visible};

use super::generate::{feature_parser, generator};
use crate::flags::Bounds;
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output;
use crate::terminal::progress::Progress;
use crate::terminal::{Ending, Failure, Reporter};

const AGREES: Ending = Ending::new("agrees", 0);
const FOUND: Ending = Ending::new("found", 1);
const UNDECIDED: Ending = Ending::new("undecided", 3);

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
    #[arg(long, value_name = "N", default_value_t = Campaign::SIZE)]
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

pub fn run(args: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    let summary = if args.merge.is_empty() { test(&args, reporter)? } else { Campaign::merge(&args.out, &args.merge)? };
    let Summary { programs, undecided, findings, groups, is_conclusive, .. } = summary;
    reporter.set("programs", programs);
    reporter.set("undecided", undecided);
    reporter.set("findings", findings);
    reporter.set("groups", groups);
    let page = args.out.join("index.html");
    output::line(&format!("{}; see {}", totals(summary), page.display()))?;
    Ok(match findings {
        0 if is_conclusive => AGREES,
        0 => UNDECIDED,
        _ => FOUND,
    })
}

fn test(args: &Args, reporter: &Reporter) -> Result<Summary, Failure> {
    let mut campaign = Campaign::new(&args.bounds.trial(&args.opt, &args.llc));
    campaign = match args.csmith {
        true => campaign.csmith(),
        false => campaign.generator(&generator(&args.with, &args.without).size(args.size)),
    };
    campaign = campaign.single_passes(args.single_passes).seeds(args.seeds.clone()).reduce(!args.no_reduce);
    campaign = args.seconds.map(Duration::from_secs).into_iter().fold(campaign, Campaign::max_time);
    campaign = args.jobs.into_iter().fold(campaign, Campaign::jobs);
    let (mut progress, reporter) = (Progress::start(), reporter.clone());
    interrupt::catch(Patience::Unlimited);
    let campaign = campaign.watch(move |event| {
        match event {
            Event::Progress(llvet::Progress::Fuzzed(summary)) => progress.update(|| totals(summary)),
            Event::Found { title, folder, .. } => {
                reporter.say(&visible(&format!("found: {title}: {}", folder.display())))
            }
            Event::Undecided { seed, why, .. } => reporter.say(&visible(&format!("undecided: seed {seed}: {why}"))),
            _ => return reporter.show(event),
        }
        interrupt::poll()
    });
    Ok(campaign.run(&args.out)?)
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
