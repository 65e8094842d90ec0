//! `llvet explore`

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use llvet_diagnostic::{Ending, Failure, Narrator, Reporter, Severity, count, visible};
use llvet_explore::{Behaviour, Budget, Exploration, Replay, Search};
use llvet_machine::Options;
use llvet_run::quantity::parse_count;
use llvet_run::{LoadedProgram, Repeatable, ending};
use serde_json::{Value, json};

use crate::flags::{ProgramFlags, SettingFlags};
use crate::terminal::console::Keyboard;
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output::{self, Kind, Outputs};
use crate::terminal::progress::Progress;

const EXHAUSTIVE: Ending = Ending::new("exhaustive", 0);
const UB: Ending = Ending::new("ub", 1);
const SAMPLED: Ending = Ending::new("sampled", 3);

const DEFAULT_RUNS: u64 = 100_000;
const DEFAULT_SAMPLES: u64 = 5_000;
/// Some schedules never end, such as one that always prefers a spinning thread.
const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;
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

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let program = args.program.load(outputs, reporter)?;
    let mut settings = args.settings.settings();
    settings.max_steps.get_or_insert(DEFAULT_MAX_STEPS);
    let options = Options {
        entry: program.entry.name.clone(),
        engine: args.program.engine.into(),
        allocation_may_fail: args.fail_allocations,
        ..settings.options()
    };
    let budget = Budget {
        runs: args.max_runs.unwrap_or(DEFAULT_RUNS),
        samples: args.max_runs.unwrap_or(DEFAULT_SAMPLES),
        time: Duration::from_secs(args.seconds),
    };
    let stdin = Repeatable::new(args.program.stdin()?.unwrap_or(Box::new(Keyboard)));
    let folder = args.folder();
    fs::create_dir_all(&folder).map_err(Failure::cannot("make", &folder))?;
    output::probe(&folder).map_err(Failure::cannot("write in", &folder))?;

    interrupt::catch(Patience::Unlimited);
    let mut progress = Progress::start();
    let search = Search { program: &program, options: &options, stdin, seed: args.seed, budget };
    let found = search.explore(&mut |found| {
        progress.update(|| format!("{}, {}", count(found.runs, "run"), count(found.behaviours.len(), "behaviour")));
        interrupt::poll()
    });

    let mut replay = Replay {
        seed: args.seed,
        allocation_may_fail: args.fail_allocations,
        settings,
        entry: args.program.entry.clone(),
        arguments: args.program.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        decisions: Vec::new(),
    };
    // A name that some other file has is passed over.
    let mut names = (1..).map(|number| folder.join(format!("{number}.json")));
    let mut paths = Vec::new();
    for behaviour in &found.behaviours {
        let path = names.find(|path| outputs.is_free(path, Kind::Replay)).expect("the names never end");
        replay.decisions.clone_from(&behaviour.decisions);
        outputs.claim(&path, Kind::Replay)?.write(|out| out.write_all(replay.to_json().as_bytes()))?;
        paths.push(path);
    }
    // What an earlier search left would pass for this one's.
    let existing = names.take_while(|path| path.symlink_metadata().is_ok());
    for stale in existing.filter(|path| outputs.is_free(path, Kind::Replay)) {
        fs::remove_file(&stale).map_err(Failure::cannot("remove", &stale))?;
    }
    present(reporter, &program, &found, &paths)?;
    Ok(match found.behaviours.iter().any(Behaviour::is_ub) {
        true => UB,
        false if found.gaps.is_empty() => EXHAUSTIVE,
        false => SAMPLED,
    })
}

/// Shows each distinct fault in full, lists the behaviours, and fills the report.
fn present(
    reporter: &mut Reporter,
    program: &LoadedProgram,
    found: &Exploration,
    replay_paths: &[PathBuf],
) -> Result<(), Failure> {
    let mut narrator = Narrator { reporter, module: &program.module };
    let (mut told, mut entries, mut lines) = (HashSet::new(), Vec::new(), Vec::new());
    for (behaviour, path) in found.behaviours.iter().zip(replay_paths) {
        let (run, path) = (&behaviour.run, path.display().to_string());
        let severity = if behaviour.is_ub() { Severity::Error } else { Severity::Warning };
        let last = run.outcome.finding().map(|finding| (severity, ending::of(&run.outcome).name, finding));
        let warnings = run.warnings.iter().chain(&run.leaks).map(|finding| (Severity::Warning, "warning", finding));
        for (severity, kind, finding) in last.into_iter().chain(warnings) {
            if told.insert((kind, finding.rule(), finding.site())) {
                let diagnostic = narrator.diagnostic(severity, kind, finding);
                narrator.reporter.emit(&diagnostic.help(format!("`llvet run --replay {path}` repeats this run")));
            }
        }
        let (summary, mut entry) = describe(&mut narrator, program, behaviour);
        entry["replay"] = path.as_str().into();
        entries.push(entry);
        lines.push(format!("{path}: {summary}"));
    }
    let reporter = narrator.reporter;
    reporter.report.set("behaviours", entries);
    reporter.report.set("runs", found.runs);
    reporter.report.set("gaps", found.gaps.iter().cloned().collect::<Value>());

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

/// A behaviour as one line, and as an entry of the report.
fn describe(narrator: &mut Narrator<'_>, program: &LoadedProgram, behaviour: &Behaviour) -> (String, Value) {
    let Behaviour { run, stdout, stderr, runs, .. } = behaviour;
    let outcome = ending::of(&run.outcome);
    let mut entry = json!({ "outcome": outcome.name, "status": outcome.status, "steps": run.steps, "runs": runs });
    let mut parts = vec![ending::summary(&run.outcome)];
    if let Some(finding) = run.outcome.finding() {
        entry["message"] = finding.message().as_str().into();
        if let Some(rule) = finding.rule() {
            entry["rule"] = rule.name().into();
        }
        if let Some(place) = narrator.place(&finding.stack) {
            parts[0] += &format!(" at {place}");
            (entry["file"], entry["line"]) = (place.file.into(), place.line.into());
        }
    }
    if let Some(result) = program.result(run) {
        parts.push(format!("returns {result}"));
        entry["result"] = result.into();
    }
    for (name, captured) in [("stdout", stdout), ("stderr", stderr)] {
        entry[name] = String::from_utf8_lossy(&captured.bytes).into();
        if captured.is_cut() {
            entry[format!("{name}_is_cut")] = true.into();
        }
        parts.extend((!captured.bytes.is_empty()).then(|| format!("{name} {}", captured.excerpt())));
    }
    let mut warnings: Vec<_> = run.warnings.iter().chain(&run.leaks).filter_map(|it| Some(it.rule()?.name())).collect();
    warnings.sort_unstable();
    warnings.dedup();
    parts.extend(warnings.iter().map(|rule| format!("warning {rule}")));
    entry["warnings"] = warnings.into();
    (parts.join(", "), entry)
}
