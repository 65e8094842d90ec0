//! The `llvet` command: reads the arguments, runs one command, and writes its report.

mod commands;
mod comparison;
mod debugging;
mod execution;
mod exploring;
mod manual;
mod refining;
mod shell;
mod testing;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Parser;

use commands::Command;
use shell::{ColorChoice, Failure, Shell};

const HELP: &str = "\
{about}

Examples:
  llvet run prog.c                   run it, and stop at the first undefined behaviour
  llvet run a.ll b.ll -- arg         link IR files, and pass the program an argument
  llvet run --debug prog.ll          step through it, forwards and backwards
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
    let Arguments { command, report, color } = Arguments::parse();
    let mut shell = Shell::new(color);
    let result = thread::scope(|scope| {
        let worker = thread::Builder::new().name("llvet".to_owned()).stack_size(llvet_ir::STACK_SIZE);
        match worker.spawn_scoped(scope, || command.run(&mut shell)) {
            Ok(worker) => worker.join().unwrap_or(Err(Failure::Panicked)),
            Err(error) => Err(Failure::system("cannot reserve the command's stack", &error)),
        }
    });
    ExitCode::from(shell.finish(result, report.as_deref()))
}
