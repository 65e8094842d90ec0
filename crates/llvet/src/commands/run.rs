//! `llvet run`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use llvet_host::{Config, System};
use llvet_machine::{Options, Seeded};

use crate::execution::narrator::Narrator;
use crate::execution::settings::{Engine, Settings};
use crate::execution::{self, count};
use crate::shell::diagnostic::Severity;
use crate::shell::{Failure, Outcome, Shell};

/// Run a program, and stop at its first undefined behaviour
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
    /// The function to run
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// The engine
    #[arg(long, default_value = "fast")]
    engine: Engine,
    /// Decides every nondeterministic choice: one seed, one run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Report each site of undefined behaviour once, and go on where possible
    #[arg(long)]
    keep_going: bool,
    /// A host folder that the program may use; all other files live in memory
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// A variable that the program may see
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let module = match shell.load(&args.files) {
        Err(Failure::Invalid) => return Ok(execution::INVALID),
        loaded => loaded?,
    };
    let options = Options {
        entry: args.entry,
        engine: args.engine.into(),
        keep_going: args.keep_going,
        ..args.settings.options()
    };
    let variable = |text: &String| match text.split_once('=') {
        Some((name, value)) => Some((name.into(), value.into())),
        None => Some((text.as_str().into(), std::env::var_os(text)?.into_encoded_bytes())),
    };
    let words = [args.files[0].clone().into_os_string()].into_iter().chain(args.arguments);
    let mut system = System::new(Config {
        args: words.map(OsString::into_encoded_bytes).collect(),
        env: args.env.iter().filter_map(variable).collect(),
        dirs: args.dir,
        seed: args.seed,
        stdin: Box::new(io::stdin()),
        stdout: Box::new(io::stdout()),
        stderr: Box::new(io::stderr()),
        stdout_is_terminal: io::stdout().is_terminal(),
    });
    let mut narrator = Narrator { shell, module: &module };
    let run = llvet_machine::run(&module, &options, &mut system, &mut Seeded::new(args.seed), &mut narrator);
    system.flush();
    let mut outcome = execution::outcome(&run.outcome);
    if let Some(finding) = run.outcome.finding() {
        narrator.tell(Severity::Error, outcome.name, finding);
    }
    run.leaks.iter().for_each(|leak| narrator.tell(Severity::Warning, "leak", leak));
    if !run.passed_over.is_empty() {
        shell.say(&format!("went past undefined behaviour at {}", count(run.passed_over.len(), "site")));
        outcome = execution::UB;
    }
    shell.report.set("steps", run.steps);
    std::mem::forget((module, system));
    Ok(outcome)
}
