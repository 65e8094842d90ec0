//! `llvet explore`

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use llvet::Event;
use llvet::explore::{Exploration, Explorer, Verdict};
use llvet::text::{count, visible};
use serde_json::Value;

use crate::flags::{ProgramFlags, SettingFlags, parse_count};
use crate::terminal::console::Keyboard;
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output::{self, Kind, Outputs};
use crate::terminal::progress::Progress;
use crate::terminal::report;
use crate::terminal::{Ending, Failure, Reporter};

const EXHAUSTIVE: Ending = Ending::new("exhaustive", 0);
const UB: Ending = Ending::new("ub", 1);
const SAMPLED: Ending = Ending::new("sampled", 3);

/// The most behaviours listed on standard output; the report has them all.
const MOST_LISTED: usize = 32;

/// List every behaviour that a program may have
///
/// It varies frozen values, NaN payloads, the placement of objects and thread schedules, and writes for each behaviour
/// a file that `llvet run --replay` follows. Status 0 means that the search was exhaustive and found no undefined
/// behaviour; 1 that it found some; 3 that it only sampled.
#[derive(clap::Args)]
pub struct Args {
    /// The folder for the replay files [default: the input's name, with `.replays`]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also let each heap allocation fail
    #[arg(long)]
    fail_allocations: bool,
    /// The most runs [default: 100K, or 5K if one choice has more options than that]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_runs: Option<u64>,
    /// The most time to search
    #[arg(long, value_name = "S", default_value_t = 30)]
    seconds: u64,
    /// Decides the samples, and what `getrandom` gives
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub(super) program: ProgramFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Args {
    /// The folder for the replay files.
    pub(super) fn folder(&self) -> PathBuf {
        self.out.clone().unwrap_or_else(|| {
            let input = self.program.name();
            let mut name = input.file_stem().filter(|stem| *stem != "-").unwrap_or("program".as_ref()).to_owned();
            name.push(".replays");
            name.into()
        })
    }
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let module = args.program.load(None, outputs, reporter)?;
    let (mut progress, mut show) = (Progress::start(), reporter.watcher());
    let runner =
        args.program.runner(&args.settings, &args.program.arguments)?.seed(args.seed).watch(move |event| match event {
            Event::Progress(llvet::Progress::Explored { runs, behaviours, .. }) => {
                progress.update(|| format!("{}, {}", count(runs, "run"), count(behaviours, "behaviour")));
                interrupt::poll()
            }
            _ => show(event),
        });
    let runner = match args.program.stdin()? {
        Some(file) => runner.stdin_file(file),
        None => runner.stdin_from(Keyboard),
    };
    let mut explorer = Explorer::new(runner, &module)?.fail_allocations(args.fail_allocations);
    explorer = args.max_runs.into_iter().fold(explorer.max_time(Duration::from_secs(args.seconds)), Explorer::max_runs);
    let folder = args.folder();
    fs::create_dir_all(&folder).map_err(Failure::cannot("make", &folder))?;
    output::probe(&folder).map_err(Failure::cannot("write in", &folder))?;

    interrupt::catch(Patience::Unlimited);
    let found = explorer.explore()?;

    // A name that some other file has is passed over.
    let mut names = (1..).map(|number| folder.join(format!("{number}.json")));
    let mut paths = Vec::new();
    for behaviour in &found.behaviours {
        let path = names.find(|path| outputs.is_free(path, Kind::Replay)).expect("the names never end");
        outputs.claim(&path, Kind::Replay)?.write(|out| write!(out, "{}", behaviour.replay))?;
        paths.push(path);
    }
    // What an earlier search left would pass for this one's.
    let existing = names.take_while(|path| path.symlink_metadata().is_ok());
    for stale in existing.filter(|path| outputs.is_free(path, Kind::Replay)) {
        fs::remove_file(&stale).map_err(Failure::cannot("remove", &stale))?;
    }
    present(reporter, &found, &paths)?;
    Ok(match found.verdict {
        Verdict::Undefined => UB,
        Verdict::Exhaustive => EXHAUSTIVE,
        _ => SAMPLED,
    })
}

/// Shows each distinct fault in full, lists the behaviours, and fills the report.
fn present(reporter: &Reporter, found: &Exploration, replay_paths: &[PathBuf]) -> Result<(), Failure> {
    let (mut entries, mut lines) = (Vec::new(), Vec::new());
    for (behaviour, path) in found.behaviours.iter().zip(replay_paths) {
        let path = path.display().to_string();
        for fault in &behaviour.new_faults {
            reporter.emit(&fault.clone().with_help(format!("`llvet run --replay {path}` repeats this run")));
        }
        lines.push(format!("{path}: {behaviour}"));
        let mut entry = report::object(&behaviour.json());
        entry.insert("replay".to_owned(), path.into());
        entries.push(entry);
    }
    reporter.set("behaviours", entries);
    reporter.set("runs", found.runs);
    reporter.set("gaps", found.gaps.iter().cloned().collect::<Value>());

    if lines.len() > MOST_LISTED {
        lines.truncate(MOST_LISTED);
        lines.push(format!("... and {} more, which --report lists", found.behaviours.len() - MOST_LISTED));
    }
    let (behaviours, runs) = (count(found.behaviours.len(), "behaviour"), count(found.runs, "run"));
    lines.push(match (found.gaps.is_empty(), found.has_threads) {
        (true, false) => format!("exhaustive: {behaviours} in {runs}"),
        (true, true) => format!("exhaustive, under sequential consistency: {behaviours} in {runs}"),
        (false, _) => format!("sampled: {behaviours} in {runs}; there may be others, because"),
    });
    lines.extend(found.gaps.iter().map(|gap| format!("  {gap}")));
    lines.iter().try_for_each(|line| output::line(&visible(line)))
}
