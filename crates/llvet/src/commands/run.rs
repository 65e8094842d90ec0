//! `llvet run`

use std::cell::Cell;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use llvet_debug::{Debugger, Tracer};
use llvet_diagnostic::{Diagnostic, Ending, Failure, Narrator, Place, Reporter, Severity, count};
use llvet_explore::Replay;
use llvet_machine::{EngineKind, Finding, Monitor, Options, Outcome, Run};
use llvet_report::{Fault, Limit};
use llvet_run::{Config, Execution, Grant, LoadedProgram, Repeatable, Right, ending};

use crate::flags::{ProgramFlags, SettingFlags};
use crate::terminal::console::{Keyboard, Shared};
use crate::terminal::interrupt::{self, Patience};
use crate::terminal::output::Outputs;
use crate::terminal::watcher::Watcher;

/// Run a program, and stop at its first undefined behaviour
///
/// The status is the program's own, or: 119 `main` returned poison or undef, 120 undefined behaviour, 121 unsupported,
/// 122 a limit was hit, 123 invalid input, 134 abort or deadlock.
#[derive(clap::Args)]
pub struct Args {
    /// Decides every nondeterministic choice: one seed, one run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Report each site of undefined behaviour once, and go on where possible
    #[arg(long)]
    keep_going: bool,
    /// End the run as `limit` after this many seconds on the clock, and show where it was
    #[arg(long, value_name = "S", value_parser = super::refine::seconds, conflicts_with = "debug")]
    timeout: Option<Duration>,
    /// A host folder that the program may use; all other files live in memory
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// A host folder that the program may only read
    #[arg(long, value_name = "PATH")]
    read_dir: Vec<PathBuf>,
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
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    match load_and_run(args, outputs, reporter) {
        Err(Failure::Invalid) => Ok(ending::INVALID),
        result => result,
    }
}

fn load_and_run(mut args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let grants = [grant("--dir", &args.dir, Right::ReadAndWrite)?, grant("--read-dir", &args.read_dir, Right::Read)?];
    if args.debug && args.program.files.iter().any(|path| path.as_os_str() == "-") {
        return Err(Failure::usage("--debug reads its commands from standard input, so the IR must be in a file"));
    }
    let replay = args.replay.as_ref().map(|path| read_replay(path, reporter)).transpose()?;
    let mut settings = args.settings.settings();
    if let Some(replay) = &replay {
        (args.seed, settings) = (replay.seed, settings.over(&replay.settings));
        args.program.entry = args.program.entry.or(replay.entry.clone());
        if args.program.arguments.is_empty() {
            args.program.arguments = replay.arguments.iter().map(Into::into).collect();
        }
    }
    let program = args.program.load(outputs, reporter)?;
    let options = Options {
        entry: program.entry.name.clone(),
        engine: if args.trace || args.debug { EngineKind::Reference } else { args.program.engine.into() },
        keep_going: args.keep_going,
        allocation_may_fail: replay.as_ref().is_some_and(|replay| replay.allocation_may_fail),
        ..settings.options()
    };
    let (grants, has_strayed) = (grants.concat(), Cell::new(false));
    let job = Job { args, program, options, grants, replay, is_closed: Rc::default(), has_strayed };
    interrupt::catch(Patience::Brief);
    let narrator = Narrator { reporter, module: &job.program.module };
    let outcome = if job.args.debug { job.debug(narrator) } else { job.watch(narrator) };
    // Freeing a large module piece by piece takes time, and the process is about to end.
    std::mem::forget(job);
    outcome
}

fn grant(flag: &str, paths: &[PathBuf], right: Right) -> Result<Vec<Grant>, Failure> {
    let open = |path: &PathBuf| match path.is_dir() {
        true => Grant::open(path, right).map_err(Failure::cannot("open", path)),
        false => Err(Failure::usage(format!("{flag} needs a folder, and {} is none", path.display()))),
    };
    paths.iter().map(open).collect()
}

fn read_replay(path: &Path, reporter: &mut Reporter) -> Result<Replay, Failure> {
    let (name, bytes) = llvet_input::read_bytes(path, reporter)?;
    Replay::parse(&bytes).map_err(|why| {
        let error = Diagnostic::error("replay", format!("cannot follow this replay file: {why}"));
        reporter.refuse(&error.at(Place::whole_file(name)))
    })
}

/// A program that is ready to run.
struct Job {
    args: Args,
    program: LoadedProgram,
    options: Options,
    grants: Vec<Grant>,
    replay: Option<Replay>,
    /// Whether the reader of the program's output has gone.
    is_closed: Rc<Cell<bool>>,
    /// Whether the latest run failed to offer a choice of the replay file.
    has_strayed: Cell<bool>,
}

impl Job {
    fn watch(&self, narrator: Narrator<'_>) -> Result<Ending, Failure> {
        let [_, trace] = self.streams();
        let tracer = self.args.trace.then(|| Tracer::new(narrator.module, trace));
        let mut watcher = Watcher::new(narrator, tracer, self.is_closed.clone());
        let stdin = self.args.program.stdin()?.unwrap_or(Box::new(Keyboard));
        let mut run = interrupt::with_timeout(self.args.timeout, || self.start(stdin, self.streams(), &mut watcher));
        if self.is_closed.get() && matches!(run.outcome, Outcome::Exit(_) | Outcome::Interrupted(_)) {
            return Err(Failure::ClosedPipe);
        }
        // Neither a closed pipe nor a signal stopped it, so the clock did.
        if let (Outcome::Interrupted(finding), Some(limit), None) =
            (&run.outcome, self.args.timeout, interrupt::signal())
        {
            run.outcome = Outcome::Limit(Finding { fault: Fault::Limit(Limit::Time(limit)), ..finding.clone() });
        }
        Ok(self.conclude(watcher.narrator(), &run))
    }

    fn debug(&self, narrator: Narrator<'_>) -> Result<Ending, Failure> {
        let stdin = Repeatable::new(self.args.program.stdin()?.unwrap_or(Box::new(io::empty())));
        let mut keyboard = Keyboard;
        let mut debugger = Debugger::new(narrator, &mut keyboard);
        debugger.can_go_back = self.args.dir.is_empty();
        Ok(debugger.hold(
            |debugger| self.start(Box::new(stdin.clone()), debugger.streams(self.streams()), debugger),
            |narrator, run| self.conclude(narrator, run),
        ))
    }

    fn streams(&self) -> [Box<dyn Write>; 2] {
        [Box::new(Shared::new(io::stdout(), &self.is_closed)), Box::new(Shared::new(io::stderr(), &self.is_closed))]
    }

    fn start(&self, stdin: Box<dyn Read>, [stdout, stderr]: [Box<dyn Write>; 2], monitor: &mut dyn Monitor) -> Run {
        let (grants, stdout_is_terminal) = (self.grants.clone(), io::stdout().is_terminal());
        let config =
            Config { grants, stdin, stdout, stderr, stdout_is_terminal, ..self.program.config(self.args.seed) };
        let mut follower = self.replay.as_ref().map(Replay::follower);
        let execution = Execution::new(&self.program.module, &self.options).config(config).monitor(monitor);
        let run = match &mut follower {
            Some(follower) => execution.choices(follower).run(),
            None => execution.run(),
        };
        self.has_strayed.set(follower.is_some_and(|follower| !follower.has_arrived()));
        run
    }

    /// Tells how the run ended.
    fn conclude(&self, narrator: &mut Narrator<'_>, run: &Run) -> Ending {
        let mut outcome = ending::of(&run.outcome);
        if let Some(finding) = run.outcome.finding() {
            let severity = if outcome == Ending::INTERRUPTED { Severity::Note } else { Severity::Error };
            narrator.tell(severity, outcome.name, finding);
        }
        run.leaks.iter().for_each(|leak| narrator.tell(Severity::Warning, "leak", leak));
        let reporter = &mut *narrator.reporter;
        if self.has_strayed.get() && outcome != Ending::INTERRUPTED {
            let warning =
                Diagnostic::new(Severity::Warning, "replay", "this is not the run that the replay file recorded");
            reporter.emit(&warning.note("the program, its input or the flags have changed, so it met other choices"));
        }
        if let Some(result) = self.program.result(run) {
            reporter.say(&format!("returned {result}"));
            reporter.report.set("result", result);
        }
        let first =
            run.passed_over.first().or(run.outcome.finding()).and_then(|finding| finding.cause().or(finding.rule()));
        if let Some(rule) = first {
            reporter.say(&format!("`llvet explain {}` describes the rule", rule.name()));
        }
        if !run.passed_over.is_empty() {
            reporter.say(&format!("went past undefined behaviour at {}", count(run.passed_over.len(), "site")));
            outcome = ending::UB;
        }
        reporter.report.set("steps", run.steps);
        outcome
    }
}
