//! `llvet explore`

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use llvet_machine::Options;
use serde_json::{Value, json};

use crate::execution::console::{Keyboard, Repeatable};
use crate::execution::narrator::Narrator;
use crate::execution::program::{Program, ProgramFlags};
use crate::execution::settings::{Settings, parse_count};
use crate::execution::stack::spell;
use crate::execution::{self, count};
use crate::exploring::replay::Replay;
use crate::exploring::{Behaviour, Budget, Exploration, Search};
use crate::shell::diagnostic::Severity;
use crate::shell::{Failure, Outcome, Shell, interrupt, output, visible};

const EXHAUSTIVE: Outcome = Outcome::new("exhaustive", 0);
const UB: Outcome = Outcome::new("ub", 1);
const SAMPLED: Outcome = Outcome::new("sampled", 3);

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
    program: ProgramFlags,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let program = args.program.load(shell)?;
    let mut settings = args.settings.clone();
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
    let folder = args.out.clone().unwrap_or_else(|| default_folder(&args.program.name()));
    fs::create_dir_all(&folder)
        .map_err(|error| Failure::system(&format!("cannot make {}", folder.display()), &error))?;

    interrupt::catch();
    let mut found = Search::new(&program, &options, stdin, args.seed, budget).explore();
    found.behaviours.sort_by_key(|behaviour| (!behaviour.is_ub(), behaviour.run.outcome.finding().is_none()));

    let mut replay = Replay {
        seed: args.seed,
        allocation_may_fail: args.fail_allocations,
        settings,
        entry: args.program.entry.clone(),
        arguments: args.program.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        decisions: Vec::new(),
    };
    let path = |index: usize| folder.join(format!("{}.json", index + 1));
    for (index, behaviour) in found.behaviours.iter().enumerate() {
        replay.decisions.clone_from(&behaviour.decisions);
        replay.write(&path(index))?;
    }
    // What an earlier search left would pass for this one's.
    let is_replay = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| Replay::parse(&bytes).is_ok());
    for stale in (found.behaviours.len()..).map(path).take_while(is_replay) {
        fs::remove_file(&stale)
            .map_err(|error| Failure::system(&format!("cannot remove {}", stale.display()), &error))?;
    }
    present(shell, &program, &found, &path)?;
    Ok(match found.behaviours.iter().any(Behaviour::is_ub) {
        true => UB,
        false if found.gaps.is_empty() => EXHAUSTIVE,
        false => SAMPLED,
    })
}

fn default_folder(input: &Path) -> PathBuf {
    let mut name = input.file_stem().filter(|stem| *stem != "-").unwrap_or("program".as_ref()).to_owned();
    name.push(".replays");
    name.into()
}

/// Shows each distinct fault in full, lists the behaviours, and fills the report.
fn present(
    shell: &mut Shell,
    program: &Program,
    found: &Exploration,
    replay_path: &dyn Fn(usize) -> PathBuf,
) -> Result<(), Failure> {
    let mut narrator = Narrator { shell, module: &program.module };
    let (mut told, mut entries, mut lines) = (HashSet::new(), Vec::new(), Vec::new());
    for (index, behaviour) in found.behaviours.iter().enumerate() {
        let (run, path) = (&behaviour.run, replay_path(index).display().to_string());
        let severity = if behaviour.is_ub() { Severity::Error } else { Severity::Warning };
        let ending = run.outcome.finding().map(|finding| (severity, execution::outcome(&run.outcome).name, finding));
        let warnings = run.warnings.iter().chain(&run.leaks).map(|finding| (Severity::Warning, "warning", finding));
        for (severity, kind, finding) in ending.into_iter().chain(warnings) {
            if told.insert((kind, finding.rule, finding.site())) {
                let diagnostic = narrator.diagnostic(severity, kind, finding);
                narrator.shell.emit(&diagnostic.help(format!("`llvet run --replay {path}` repeats this run")));
            }
        }
        let (summary, mut entry) = describe(&mut narrator, program, behaviour);
        entry["replay"] = path.as_str().into();
        entries.push(entry);
        lines.push(format!("{path}: {summary}"));
    }
    let shell = narrator.shell;
    shell.report.set("behaviours", entries);
    shell.report.set("runs", found.runs);
    shell.report.set("gaps", found.gaps.iter().cloned().collect::<Value>());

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
fn describe(narrator: &mut Narrator<'_>, program: &Program, behaviour: &Behaviour) -> (String, Value) {
    let Behaviour { run, stdout, stderr, runs, .. } = behaviour;
    let outcome = execution::outcome(&run.outcome);
    let mut entry = json!({ "outcome": outcome.name, "status": outcome.status, "steps": run.steps, "runs": runs });
    let mut parts = vec![execution::ending(&run.outcome)];
    if let Some(finding) = run.outcome.finding() {
        entry["message"] = finding.message.as_str().into();
        if let Some(rule) = finding.rule {
            entry["rule"] = rule.name().into();
        }
        if let Some(place) = narrator.place(&finding.stack) {
            parts[0] += &format!(" at {}", spell(&place));
            (entry["file"], entry["line"]) = (place.file.into(), place.line.into());
        }
    }
    if let Some(result) = program.result(run) {
        parts.push(format!("returns {result}"));
        entry["result"] = result.into();
    }
    for (name, captured) in [("stdout", stdout), ("stderr", stderr)] {
        entry[name] = String::from_utf8_lossy(&captured.bytes).into();
        parts.extend((!captured.bytes.is_empty()).then(|| format!("{name} {}", captured.excerpt())));
    }
    let mut warnings: Vec<_> = run.warnings.iter().chain(&run.leaks).filter_map(|it| Some(it.rule?.name())).collect();
    warnings.sort_unstable();
    warnings.dedup();
    parts.extend(warnings.iter().map(|rule| format!("warning {rule}")));
    entry["warnings"] = warnings.into();
    (parts.join(", "), entry)
}
