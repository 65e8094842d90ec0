//! The `llvet` command: reads the arguments, runs one command, and writes its report.

mod commands;
mod flags;
mod terminal;

use std::panic::{self, AssertUnwindSafe};
use std::path::{self, Path, PathBuf};
use std::process::{self, ExitCode};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use clap::Parser;
use llvet::Diagnostic;
use llvet::system::Overrun;

use commands::Command;
use commands::launch::{self, Launch};
use terminal::interrupt::{self, Cause};
use terminal::output::{self, Kind, Output, Outputs};
use terminal::{ColorChoice, Ending, Failure, Reporter, logs, progress, refusal};

/// How long the report and the last message may take, once a command is given up.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// As much as a main thread usually has. The library brings its own stack for what may nest deeply.
const STACK_SIZE: usize = 8 << 20;

const HELP: &str = "\
{about}

Examples:
  llvet run prog.c                   run it, and stop at the first undefined behaviour
  llvet run a.ll b.ll -- arg         link IR files, and pass the program an argument
  llvet run --debug prog.ll          step through it, forwards and backwards
  CC=\"llvet cc\" cmake -B build      build a project so that its tests run under llvet
  llvet verify --lint prog.ll        report every error in a module
  llvet test tests/                  check the assertions in the comments of IR files
  llvet explore threads.c            list every behaviour that it may have
  llvet diff prog.ll                 tell whether a wrong result is the program's fault or LLVM's
  llvet fuzz --out bugs              test LLVM on generated programs, and reduce what goes wrong
  llvet langf prog.cfg -o prog       compile a LangF program, with its collector
  llvet refine before.ll after.ll    prove a transformation right, or show an input on which it is wrong
  llvet opt --validate prog.ll       optimise it, and check every step
  llvet explain noalias              describe a rule that a report names

{usage-heading} {usage}

{all-args}";

/// Tells you what your LLVM IR means, without linking LLVM.
#[derive(Parser)]
#[command(name = "llvet", version, help_template = HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Write the outcome to FILE as one JSON object (`-` for standard output)
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// When to colour diagnostics; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: ColorChoice,
}

fn main() -> ExitCode {
    let (Arguments { command, report, color }, own_report) = match read_arguments() {
        Ok(read) => read,
        Err(failure) => return ExitCode::from(Reporter::new(ColorChoice::Auto).explain(&failure).status),
    };
    // The command takes a reporter to its own thread. This one is for the endings that the command does not reach.
    let spare = Reporter::new(color);
    interrupt::survive_size_limit();
    let mut outputs = Outputs::new(command.inputs());
    let claims = report.iter().chain(&own_report).map(|path| claim_report(path, &command, &mut outputs));
    let reports = match claims.collect::<Result<Vec<_>, _>>() {
        Ok(reports) => reports,
        Err(failure) => return ExitCode::from(spare.explain(&failure).status),
    };

    // Not before the claim, which may wait for a pipe's reader while nothing supervises it.
    interrupt::listen();
    let at_limit = command.ending_at_limit();
    refusal::listen(at_limit.status);
    let (sender, receiver) = mpsc::channel();
    let work = move || {
        let reporter = Reporter::new(color);
        let result = panic::catch_unwind(AssertUnwindSafe(|| command.run(&mut outputs, &reporter)));
        let _ = sender.send((result.unwrap_or(Err(Failure::Internal)), reporter));
    };
    let worker = thread::Builder::new().name("llvet".to_owned()).stack_size(STACK_SIZE);
    // Only a want of memory or addresses keeps a process from starting its second thread.
    let started = worker.spawn(work).map_err(|_| Cause::Refusal);
    let (result, reporter) = match started.and_then(|_| interrupt::supervise(&receiver)) {
        Ok((Err(Failure::NoMemory), _)) => give_up(Cause::Refusal, at_limit, &reports, &spare),
        Ok(ended) => ended,
        Err(cause) => give_up(cause, at_limit, &reports, &spare),
    };
    // A command that does not poll may have taken its stopped child for a tool that failed, so its verdict is void.
    if let Some(signal) = interrupt::signal().filter(|_| !interrupt::is_caught()) {
        give_up(Cause::Signal(signal), at_limit, &reports, &reporter);
    }
    let ending = finish(result, &reports, &reporter);
    ExitCode::from(ending.status)
}

/// The arguments, which for an executable that has been started come from `LLVET_FLAGS`, and its file in `LLVET_REPORTS`.
fn read_arguments() -> Result<(Arguments, Option<PathBuf>), Failure> {
    let Some(launch) = Launch::parse(&Vec::from_iter(env::args_os().skip(1))) else {
        return Ok((Arguments::parse(), None));
    };
    let mut arguments = Arguments::try_parse_from(launch.words()?).map_err(|error| launch::misuse(&error))?;
    let report = launch::report_path(&launch.executable)?;
    arguments.command.set_launch(launch);
    Ok((arguments, report))
}

/// The report may be meant for the folder that the command is about to make.
fn claim_report(path: &Path, command: &Command, outputs: &mut Outputs) -> Result<Output, Failure> {
    if let Some(folder) = command.folder()
        && let (Ok(folder), Ok(report)) = (path::absolute(folder), path::absolute(path))
        && let Some(parent) = report.parent().filter(|parent| folder.starts_with(parent))
    {
        fs::create_dir_all(parent).map_err(Failure::cannot("write", path))?;
    }
    outputs.claim(path, Kind::Report)
}

/// Explains a failure, and writes the report if one was asked for. No command exits on its own, so this always runs.
fn finish(result: Result<Ending, Failure>, reports: &[Output], reporter: &Reporter) -> Ending {
    progress::clear();
    let mut ending = result.unwrap_or_else(|failure| reporter.explain(&failure));
    if let (Ending::INTERRUPTED, Some(signal)) = (ending, interrupt::signal()) {
        // As a shell reports a process that the signal ended.
        ending.status = 128 + signal as u8;
    }
    let logged = logs::write(&reporter.report());
    ending = logged.map_or_else(|failure| reporter.explain(&failure), |()| ending);
    if reports.is_empty() {
        return ending;
    }
    let json = reporter.report().to_json(ending);
    match reports.iter().try_for_each(|report| report.write(|out| writeln!(out, "{json}"))) {
        Ok(()) => ending,
        Err(failure) => reporter.explain(&failure),
    }
}

/// Ends the process without waiting for the command.
fn give_up(cause: Cause, at_limit: Ending, reports: &[Output], reporter: &Reporter) -> ! {
    // The command may be stuck in a write to the very stream that the last words go to.
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let (ending, limit) = match cause {
            Cause::Signal(_) => (Ending::INTERRUPTED, None),
            Cause::Limit(limit) => (at_limit, Some(limit)),
            Cause::Refusal => (at_limit, Some(Overrun::HOST_MEMORY)),
        };
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            if let Some(limit) = limit {
                let error = Diagnostic::error(ending.name, limit.to_string());
                reporter.emit(&error.with_note("there is no stack, since llvet was waiting or in one long operation"));
            }
            let _ = sender.send(finish(Ok(ending), reports, reporter));
        });
        let ending = receiver.recv_timeout(LAST_WORDS).unwrap_or(ending);
        // A thread that was refused memory never finishes its draft.
        let _no_more_drafts = (cause != Cause::Refusal).then(output::lock_drafts);
        if let Cause::Signal(signal) = cause {
            // A shell leaves its loop or its script only if the signal itself ended the command.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        process::exit(ending.status.into())
    })
}
