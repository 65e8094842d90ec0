//! `cargo llvet`, which reaches llvet as `llvet cargo -- ARG...`, and the commands that its Cargo starts in turn.

mod libtest;
mod output;
mod results;
pub mod suite;
mod tally;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use llvet::project::Cargo;

use super::own_path;
use crate::terminal::{Ending, Failure, Reporter};

const HELP: &str = "\
Run a Cargo package under llvet, and stop at undefined behaviour in its Rust, C or C++

Usage: cargo llvet run [ARG]...     as `cargo run`
       cargo llvet test [ARG]...    as `cargo test`; each test runs apart, and gets its own verdict

The arguments are Cargo's own. Everything is built in `target/llvet`.

Environment:
  LLVET_FLAGS      flags of `llvet run`, such as `--seed 3 --check leaks`
  LLVET_REPORTS    a folder in which each process leaves its JSON report
";

#[derive(clap::Args)]
pub struct Args {
    #[arg(last = true)]
    words: Vec<OsString>,
}

pub fn run(args: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    let cargo = Cargo::new(own_path()?).watch(reporter.watcher());
    let Some((task, arguments)) = args.words.split_first() else {
        return Err(Failure::usage("`cargo llvet` needs `run` or `test`"));
    };
    match &*task.to_string_lossy() {
        "run" | "r" | "test" | "t" if asks_for_help(arguments) => print(HELP),
        "run" | "r" => Err(Failure::system("cannot start cargo", &cargo.run(arguments)?.exec())),
        "test" | "t" => tally::run_tests(cargo.test(arguments)?, reporter),
        "help" | "--help" | "-h" => print(HELP),
        "--version" | "-V" => print(concat!("cargo-llvet ", env!("CARGO_PKG_VERSION"), "\n")),
        other => Err(Failure::usage(format!("`cargo llvet` has `run` and `test`, and no `{other}`"))),
    }
}

fn asks_for_help(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(|first| first == "--help" || first == "-h")
}

fn print(text: &str) -> Result<Ending, Failure> {
    io::stdout().write_all(text.as_bytes()).map_err(|error| Failure::system("cannot write the output", &error))?;
    Ok(Ending::OK)
}

/// The arguments of the linker that rustc starts.
#[derive(clap::Args)]
pub struct LinkerArgs {
    /// The folder of the crates that were compiled without passes.
    #[arg(long)]
    sources: Option<PathBuf>,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub fn link(args: LinkerArgs, reporter: &Reporter) -> Result<Ending, Failure> {
    Cargo::new(own_path()?).watch(reporter.watcher()).link(args.arguments, args.sources.as_deref())?;
    Ok(Ending::OK)
}
