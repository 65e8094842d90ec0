//! `llvet run`

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;

use llvet_host::Config;
use llvet_machine::{Finding, Monitor, Options, Run, Seeded};

use crate::execution::console::{Keyboard, Shared};
use crate::execution::narrator::Narrator;
use crate::execution::program::{self, Program, ProgramFlags};
use crate::execution::settings::Settings;
use crate::execution::{self, count};
use crate::shell::diagnostic::{Diagnostic, Severity};
use crate::shell::progress::Progress;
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
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    if let Some(path) = args.dir.iter().find(|path| !path.is_dir()) {
        return Err(Failure::usage(format!("--dir needs a folder, and {} is none", path.display())));
    }
    let program = match args.program.load(shell) {
        Err(Failure::Invalid) => return Ok(execution::INVALID),
        loaded => loaded?,
    };
    let options = Options {
        entry: program.entry.name.clone(),
        engine: args.program.engine.into(),
        keep_going: args.keep_going,
        ..args.settings.options()
    };
    let is_closed = Rc::default();
    let config = Config {
        dirs: args.dir,
        stdin: args.program.stdin()?.unwrap_or(Box::new(Keyboard)),
        stdout: Box::new(Shared::new(io::stdout(), &is_closed)),
        stderr: Box::new(Shared::new(io::stderr(), &is_closed)),
        stdout_is_terminal: io::stdout().is_terminal(),
        ..program.config(args.seed)
    };
    interrupt::catch();
    let narrator = Narrator { shell, module: &program.module };
    let mut watcher = Watcher { narrator, progress: Progress::start(), is_closed };
    let run = program::execute(&program.module, &options, config, &mut Seeded::new(args.seed), &mut watcher);
    let is_cut_off = matches!(run.outcome, llvet_machine::Outcome::Exit(_) | llvet_machine::Outcome::Interrupted(_));
    if watcher.is_closed.get() && is_cut_off {
        return Err(Failure::ClosedPipe);
    }
    let outcome = conclude(&mut watcher.narrator, &program, &options, &run);
    // Freeing a large module piece by piece takes time, and the process is about to end.
    drop(watcher);
    std::mem::forget(program);
    Ok(outcome)
}

/// Tells how the run ended.
fn conclude(narrator: &mut Narrator<'_>, program: &Program, options: &Options, run: &Run) -> Outcome {
    let mut outcome = execution::outcome(&run.outcome);
    if let Some(finding) = run.outcome.finding() {
        narrator.tell(Severity::Error, outcome.name, finding);
    }
    let severity = if options.deny_warnings { Severity::Error } else { Severity::Warning };
    run.leaks.iter().for_each(|leak| narrator.tell(severity, "leak", leak));
    let shell = &mut *narrator.shell;
    if let Some(result) = program.result(run) {
        shell.say(&format!("returned {result}"));
        shell.report.set("result", result);
    }
    let first = run.passed_over.first().or(run.outcome.finding()).and_then(|finding| finding.rule);
    if let Some(rule) = first {
        shell.say(&format!("`llvet explain {}` describes the rule", rule.name()));
    }
    if !run.passed_over.is_empty() {
        shell.say(&format!("went past undefined behaviour at {}", count(run.passed_over.len(), "site")));
    }
    if !run.passed_over.is_empty() || (options.deny_warnings && !run.leaks.is_empty()) {
        outcome = execution::UB;
    }
    shell.report.set("steps", run.steps);
    outcome
}

/// Tells the user what the run finds as it goes, and stops it when they ask.
struct Watcher<'a> {
    narrator: Narrator<'a>,
    progress: Progress,
    is_closed: Rc<Cell<bool>>,
}

impl Monitor for Watcher<'_> {
    fn progress(&mut self, steps: u64) -> ControlFlow<()> {
        self.progress.update(|| format!("{} million steps (Ctrl-C shows where)", steps / 1_000_000));
        if self.is_closed.get() || interrupt::take_request() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn warning(&mut self, finding: &Finding) {
        self.narrator.tell(Severity::Warning, "warning", finding);
    }

    fn passed_over(&mut self, finding: &Finding) {
        self.narrator.tell(Severity::Error, "ub", finding);
    }

    fn hint(&mut self, text: &str) {
        self.narrator.shell.emit(&Diagnostic::new(Severity::Note, "hint", text));
    }
}
