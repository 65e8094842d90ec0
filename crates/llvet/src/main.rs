//! The `llvet` command: reads the arguments, runs one command, and writes its report.

mod commands;
mod execution;
mod shell;
mod testing;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Parser;

use commands::Command;
use shell::{ColorChoice, Failure, Shell};

/// Tells you what your LLVM IR means, without linking LLVM.
#[derive(Parser)]
#[command(name = "llvet", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Write the outcome to FILE as one JSON object (`-` for standard output)
    #[arg(long, global = true, value_name = "FILE", display_order = 900)]
    report: Option<PathBuf>,
    /// When to colour diagnostics; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 901)]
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
