//! `llvet run`

use std::cell::Cell;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use llvet::text::{count, visible};
use llvet::{Event, Outcome, Replay, Run, Runner, Suppressed};
use serde_json::{Value, json};

use super::cargo::suite;
use crate::flags::{ProgramFlags, ReportFlags, SettingFlags, parse_seconds};
use crate::terminal::console::{Keyboard, Shared};
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::logs::Writers;
use crate::terminal::output::Outputs;
use crate::terminal::progress::Progress;
use crate::terminal::{Ending, Failure, Reporter};

const INVALID: Ending = Ending::new("invalid", 123);
pub(super) const LIMIT: Ending = Ending::new("limit", 122);

/// Run a program, and stop at its first undefined behaviour
///
/// The status is the program's own, or: 119 `main` returned poison or undef, 120 undefined behaviour, 121 unsupported,
/// 122 a limit was hit, 123 invalid input, 134 abort or deadlock, 128 + N death by signal N.
#[derive(clap::Args)]
pub struct Args {
    /// Decides every nondeterministic choice: one seed, one run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Report each site of undefined behaviour once, and go on where possible
    #[arg(long)]
    keep_going: bool,
    /// End the run as `limit` after this many seconds on the clock, and show where it was
    #[arg(long, value_name = "S", value_parser = parse_seconds, conflicts_with = "debug")]
    timeout: Option<Duration>,
    /// A host folder that the program may use; all other files live in memory
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// A host folder that the program may only read
    #[arg(long, value_name = "PATH")]
    read_dir: Vec<PathBuf>,
    /// A host program that the program may start, unchecked and unconfined; `system` and `popen` need `sh`
    #[arg(long, value_name = "PROGRAM")]
    allow_exec: Vec<PathBuf>,
    /// Make the choices in FILE, which `llvet explore` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub(super) replay: Option<PathBuf>,
    /// Print each instruction and its result, on the reference engine
    #[arg(long)]
    trace: bool,
    /// Step through the run, on the reference engine; commands come from standard input
    #[arg(long, conflicts_with = "trace")]
    debug: bool,
    #[command(flatten)]
    pub(super) program: ProgramFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    pub(super) reports: ReportFlags,
}

pub fn run(mut args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    args.program.keeps_unused = args.reports.has_coverage();
    match load_and_run(&args, outputs, reporter) {
        Err(Failure::Invalid) => Ok(INVALID),
        result => result,
    }
}

fn load_and_run(args: &Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    args.reports.claim(outputs, if args.program.launch.is_some() { Writers::Many } else { Writers::One })?;
    // A mistake in the flags is told before a long compilation. A suite, which makes a runner for each test, needs none.
    let needs_one_run = args.debug || args.trace || args.replay.is_some();
    let suite = args.program.launch.as_ref().filter(|it| it.is_test_suite && !needs_one_run);
    let early_runner = suite.is_none().then(|| runner(args, &args.program.arguments)).transpose()?;
    let replay = args.replay.as_ref().map(Replay::read).transpose().map_err(|error| reporter.refuse(error))?;
    // Freeing a large module piece by piece takes time, and the process is about to end.
    let module = std::mem::ManuallyDrop::new(args.program.load(replay.as_ref(), outputs, reporter)?);
    if let Some(launch) = suite
        && let Some(ending) = suite::run(args, launch, &module, reporter)?
    {
        return Ok(ending);
    }

    let mut runner = early_runner.map_or_else(|| runner(args, &args.program.arguments), Ok)?;
    runner = replay.iter().fold(runner, Runner::replay);
    let is_closed = Rc::default();
    runner = connect(runner, args, &is_closed)?;
    interrupt::catch(Patience::Brief);
    runner = limit_time(runner, args);
    // The debugger goes on without a reader of the program's output.
    let is_closed = if args.debug { Rc::default() } else { is_closed };
    let run = runner.watch(watcher(reporter.clone(), is_closed.clone())).run(&module)?;
    if is_cut_short(&run, &is_closed) { Err(Failure::ClosedPipe) } else { Ok(Ending::new(run.verdict(), run.status())) }
}

/// All that the flags say, but for the streams, the time and a replay. The program gets `arguments`.
pub(super) fn runner(args: &Args, arguments: &[OsString]) -> Result<Runner, Failure> {
    let mut runner = args.program.runner(&args.settings, arguments)?.seed(args.seed).keep_going(args.keep_going);
    runner = args.reports.apply(runner)?;
    runner = args.dir.iter().try_fold(runner, Runner::dir)?;
    runner = args.read_dir.iter().try_fold(runner, Runner::read_dir)?;
    runner = args.allow_exec.iter().try_fold(runner, Runner::allow_exec)?;
    if args.debug && args.program.files.iter().any(|path| path.as_os_str() == "-") {
        return Err(Failure::usage("--debug reads its commands from standard input, so the IR must be in a file"));
    }
    Ok(runner)
}

/// Starts the clock of `--timeout`, for a run that is about to begin.
pub(super) fn limit_time(runner: Runner, args: &Args) -> Runner {
    let Some(timeout) = args.timeout else { return runner };
    interrupt::start_timer(timeout);
    runner.timeout(timeout)
}

/// Joins the program, the trace and the debugger to llvet's own streams. `is_closed` is set once a reader has gone.
fn connect(mut runner: Runner, args: &Args, is_closed: &Rc<Cell<bool>>) -> Result<Runner, Failure> {
    runner = runner.stdout(Shared::new(io::stdout(), is_closed)).stderr(Shared::new(io::stderr(), is_closed));
    runner = match args.program.stdin()? {
        Some(file) => runner.stdin_file(file),
        None if args.debug => runner,
        None => runner.stdin_from(Keyboard).shares_stdin(true),
    };
    if args.trace {
        runner = runner.trace(Shared::new(io::stderr(), is_closed));
    }
    if args.debug {
        runner = runner.debug(Keyboard);
    }
    Ok(runner.stdout_is_terminal(io::stdout().is_terminal()))
}

/// Tells what the run finds as it goes, and stops it at Ctrl-C or when nobody reads its output.
fn watcher(reporter: Reporter, is_closed: Rc<Cell<bool>>) -> impl FnMut(Event<'_>) -> ControlFlow<()> {
    let mut progress = Progress::start();
    move |event| match event {
        Event::Progress(llvet::Progress::Steps(steps)) => {
            progress.update(|| format!("{} million steps (Ctrl-C shows where)", steps / 1_000_000));
            if is_closed.get() { ControlFlow::Break(()) } else { interrupt::poll() }
        }
        Event::Ended(run) => {
            interrupt::stop_timer();
            reporter.report().coverage = run.coverage.clone().unwrap_or_default();
            if !is_cut_short(run, &is_closed) {
                conclude(run, &reporter);
            }
            ControlFlow::Continue(())
        }
        _ => reporter.show(event),
    }
}

/// Whether the run has nothing to tell but that nobody reads its output.
fn is_cut_short(run: &Run, is_closed: &Cell<bool>) -> bool {
    is_closed.get() && matches!(run.outcome, Outcome::Exit(_) | Outcome::Interrupted(_))
}

/// Tells how the run ended.
pub(super) fn conclude(run: &Run, reporter: &Reporter) {
    run.outcome.fault().into_iter().chain(&run.leaks).chain(&run.strayed).for_each(|fault| reporter.emit(fault));
    if let Some(result) = &run.value_text {
        reporter.say(&format!("returned {result}"));
        reporter.set("result", result.as_str());
    }
    // A fault that breaks no rule goes by the name of the outcome.
    let first = run.passed_over.first().or(run.outcome.fault());
    if let Some(rule) = first.map(|fault| fault.cause().unwrap_or(fault.rule())).filter(|&rule| rule != run.verdict()) {
        reporter.say(&format!("`llvet explain {rule}` describes the rule"));
    }
    if !run.passed_over.is_empty() {
        reporter.say(&format!("went past undefined behaviour at {}", count(run.passed_over.len(), "site")));
    }
    if !run.suppressed.is_empty() {
        tell_of_suppressed(&run.suppressed, reporter);
    }
    reporter.set("steps", run.steps);
}

fn tell_of_suppressed(suppressed: &[Suppressed], reporter: &Reporter) {
    let total: u64 = suppressed.iter().map(|it| it.count).sum();
    reporter.say(&format!("suppressed {}:", count(total, "fault")));
    for Suppressed { file, line, text, count, .. } in suppressed {
        reporter.say(&visible(&format!("  {count} by {file}:{line}: {text}")));
    }
    let entry = |it: &Suppressed| json!({ "file": it.file, "line": it.line, "text": it.text, "count": it.count });
    reporter.set("suppressed", total);
    reporter.set("suppressions", suppressed.iter().map(entry).collect::<Value>());
}
