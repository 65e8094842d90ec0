//! `llvet run`

use std::cell::Cell;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::rc::Rc;

use llvet_host::Config;
use llvet_machine::{Choices, EngineKind, Monitor, Options, Outcome as End, Run, Seeded};

use crate::debugging::{Debugger, Tracer};
use crate::execution::console::{Keyboard, Repeatable, Shared};
use crate::execution::narrator::Narrator;
use crate::execution::program::{self, Program, ProgramFlags};
use crate::execution::settings::Settings;
use crate::execution::watcher::Watcher;
use crate::execution::{self, count};
use crate::exploring::replay::Replay;
use crate::shell::diagnostic::{Diagnostic, Severity};
use crate::shell::{Failure, Outcome, Shell, interrupt};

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
    /// A host folder that the program may use; all other files live in memory
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// Make the choices in FILE, which `llvet explore` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    replay: Option<PathBuf>,
    /// Print each instruction and its result, on the reference engine
    #[arg(long)]
    trace: bool,
    /// Step through the run, on the reference engine; commands come from standard input
    #[arg(long, conflicts_with = "trace")]
    debug: bool,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    match load_and_run(args, shell) {
        Err(Failure::Invalid) => Ok(execution::INVALID),
        result => result,
    }
}

fn load_and_run(mut args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    if let Some(path) = args.dir.iter().find(|path| !path.is_dir()) {
        return Err(Failure::usage(format!("--dir needs a folder, and {} is none", path.display())));
    }
    if args.debug && args.program.files.iter().any(|path| path.as_os_str() == "-") {
        return Err(Failure::usage("--debug reads its commands from standard input, so the IR must be in a file"));
    }
    let replay = args.replay.as_ref().map(|path| Replay::read(path, shell)).transpose()?;
    if let Some(replay) = &replay {
        (args.seed, args.settings) = (replay.seed, args.settings.over(&replay.settings));
        args.program.entry = args.program.entry.or(replay.entry.clone());
        if args.program.arguments.is_empty() {
            args.program.arguments = replay.arguments.iter().map(Into::into).collect();
        }
    }
    let program = args.program.load(shell)?;
    let options = Options {
        entry: program.entry.name.clone(),
        engine: if args.trace || args.debug { EngineKind::Reference } else { args.program.engine.into() },
        keep_going: args.keep_going,
        allocation_may_fail: replay.as_ref().is_some_and(|replay| replay.allocation_may_fail),
        ..args.settings.options()
    };
    let job = Job { args, program, options, replay, is_closed: Rc::default(), has_strayed: Cell::new(false) };
    interrupt::catch();
    let narrator = Narrator { shell, module: &job.program.module };
    let outcome = if job.args.debug { job.debug(narrator) } else { job.watch(narrator) };
    // Freeing a large module piece by piece takes time, and the process is about to end.
    std::mem::forget(job);
    outcome
}

/// A program that is ready to run.
struct Job {
    args: Args,
    program: Program,
    options: Options,
    replay: Option<Replay>,
    /// Whether the reader of the program's output has gone.
    is_closed: Rc<Cell<bool>>,
    /// Whether the latest run failed to offer a choice of the replay file.
    has_strayed: Cell<bool>,
}

impl Job {
    fn watch(&self, narrator: Narrator<'_>) -> Result<Outcome, Failure> {
        let [_, trace] = self.streams();
        let tracer = self.args.trace.then(|| Tracer::new(narrator.module, trace));
        let mut watcher = Watcher::new(narrator, tracer, self.is_closed.clone());
        let stdin = self.args.program.stdin()?.unwrap_or(Box::new(Keyboard));
        let run = self.start(stdin, self.streams(), &mut watcher);
        if self.is_closed.get() && matches!(run.outcome, End::Exit(_) | End::Interrupted(_)) {
            return Err(Failure::ClosedPipe);
        }
        Ok(self.conclude(watcher.narrator(), &run))
    }

    fn debug(&self, narrator: Narrator<'_>) -> Result<Outcome, Failure> {
        let stdin = Repeatable::new(self.args.program.stdin()?.unwrap_or(Box::new(io::empty())));
        Ok(Debugger::new(narrator, self.args.dir.is_empty()).hold(
            |debugger| self.start(Box::new(stdin.clone()), debugger.streams(self.streams()), debugger),
            |narrator, run| self.conclude(narrator, run),
        ))
    }

    fn streams(&self) -> [Box<dyn Write>; 2] {
        [Box::new(Shared::new(io::stdout(), &self.is_closed)), Box::new(Shared::new(io::stderr(), &self.is_closed))]
    }

    fn start(&self, stdin: Box<dyn Read>, [stdout, stderr]: [Box<dyn Write>; 2], monitor: &mut dyn Monitor) -> Run {
        let (dirs, stdout_is_terminal) = (self.args.dir.clone(), io::stdout().is_terminal());
        let config = Config { dirs, stdin, stdout, stderr, stdout_is_terminal, ..self.program.config(self.args.seed) };
        let (mut seeded, mut follower) = (Seeded::new(self.args.seed), self.replay.as_ref().map(Replay::follower));
        let choices: &mut dyn Choices = if let Some(follower) = &mut follower { follower } else { &mut seeded };
        let run = program::execute(&self.program.module, &self.options, config, choices, monitor);
        self.has_strayed.set(follower.is_some_and(|follower| !follower.has_arrived()));
        run
    }

    /// Tells how the run ended.
    fn conclude(&self, narrator: &mut Narrator<'_>, run: &Run) -> Outcome {
        let mut outcome = execution::outcome(&run.outcome);
        if let Some(finding) = run.outcome.finding() {
            let severity = if outcome == execution::INTERRUPTED { Severity::Note } else { Severity::Error };
            narrator.tell(severity, outcome.name, finding);
        }
        run.leaks.iter().for_each(|leak| narrator.tell(Severity::Warning, "leak", leak));
        let shell = &mut *narrator.shell;
        if self.has_strayed.get() && outcome != execution::INTERRUPTED {
            let warning =
                Diagnostic::new(Severity::Warning, "replay", "this is not the run that the replay file recorded");
            shell.emit(&warning.note("the program, its input or the flags have changed, so it met other choices"));
        }
        if let Some(result) = self.program.result(run) {
            shell.say(&format!("returned {result}"));
            shell.report.set("result", result);
        }
        let first = run
            .passed_over
            .first()
            .or(run.outcome.finding())
            .and_then(|finding| execution::poison_rule(finding).or(finding.rule));
        if let Some(rule) = first {
            shell.say(&format!("`llvet explain {}` describes the rule", rule.name()));
        }
        if !run.passed_over.is_empty() {
            shell.say(&format!("went past undefined behaviour at {}", count(run.passed_over.len(), "site")));
            outcome = execution::UB;
        }
        shell.report.set("steps", run.steps);
        outcome
    }
}
