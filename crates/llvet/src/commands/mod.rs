//! The commands. Each is a module with `Args`, whose doc comment is its help text, and `run`.
//!
//! One that writes a file claims it from [`Outputs`] before it starts its work.

mod cargo;
mod cc;
mod completions;
mod diff;
mod doctor;
mod explain;
mod explore;
mod fmt;
mod fuzz;
mod generate;
mod graph;
mod langf;
pub mod launch;
mod opt;
mod reduce;
mod refine;
mod run;
mod test;
mod verify;

use std::path::{Path, PathBuf};

use llvet::Module;
use llvet::project::Compiler;

use self::launch::Launch;
use crate::terminal::output::Outputs;
use crate::terminal::{Ending, Failure, Reporter};

/// A command with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    /// Stand in for clang in a build, as CC="llvet cc"; the executables run under llvet
    Cc(cc::Args),
    /// Stand in for clang++ in a build, as CXX="llvet c++"
    #[command(name = "c++")]
    Cxx(cc::Args),
    Test(test::Args),
    Explore(explore::Args),
    Refine(refine::Args),
    Verify(verify::Args),
    Fmt(fmt::Args),
    Graph(graph::Args),
    Diff(diff::Args),
    Reduce(reduce::Args),
    Fuzz(fuzz::Args),
    Opt(opt::Args),
    Explain(explain::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    Gen(generate::Args),
    Langf(langf::Args),
    #[command(hide = true)]
    Cargo(cargo::Args),
    #[command(hide = true)]
    CargoLinker(cargo::LinkerArgs),
}

impl Command {
    /// Makes `run` the run of an executable that has been started.
    pub fn set_launch(&mut self, launch: Launch) {
        if let Self::Run(args) = self {
            args.program.launch = Some(launch);
        }
    }

    /// The files that it is told to read.
    pub fn inputs(&self) -> Vec<&PathBuf> {
        match self {
            Self::Run(args) => args.program.inputs().chain(&args.replay).chain(&args.reports.suppress).collect(),
            Self::Test(args) => args.paths.iter().collect(),
            Self::Explore(args) => args.program.inputs().collect(),
            Self::Refine(args) => [&args.before].into_iter().chain(&args.after).collect(),
            Self::Verify(args) => args.files.iter().collect(),
            Self::Fmt(args) => vec![&args.file],
            Self::Graph(args) => vec![&args.file],
            Self::Diff(args) => vec![&args.subject.file],
            Self::Reduce(args) => vec![&args.subject.file],
            Self::Opt(args) => vec![&args.file],
            Self::Langf(args) => vec![&args.file],
            Self::Cc(_) | Self::Cxx(_) | Self::Cargo(_) | Self::CargoLinker(_) => Vec::new(),
            Self::Fuzz(_) | Self::Explain(_) | Self::Doctor(_) | Self::Completions(_) | Self::Gen(_) => Vec::new(),
        }
    }

    /// The folder that it makes for its results, if it makes one.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Explore(args) => Some(args.folder()),
            Self::Fuzz(args) => Some(args.out.clone()),
            _ => None,
        }
    }

    /// How it ends if it must be given up at a limit.
    pub fn ending_at_limit(&self) -> Ending {
        const CANNOT_TELL: u8 = 3;
        let ending = run::LIMIT;
        if matches!(self, Self::Run(_)) { ending } else { Ending { status: CANNOT_TELL, ..ending } }
    }

    /// Runs the command. What it adds to the report is written however it ends.
    pub fn run(self, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
        match self {
            Self::Run(args) => run::run(args, outputs, reporter),
            Self::Cc(args) => cc::run(args, Compiler::c, reporter),
            Self::Cxx(args) => cc::run(args, Compiler::cpp, reporter),
            Self::Cargo(args) => cargo::run(args, reporter),
            Self::CargoLinker(args) => cargo::link(args, reporter),
            Self::Test(args) => test::run(args, reporter),
            Self::Explore(args) => explore::run(args, outputs, reporter),
            Self::Refine(args) => refine::run(args, outputs, reporter),
            Self::Verify(args) => verify::run(args, reporter),
            Self::Fmt(args) => fmt::run(args, outputs, reporter),
            Self::Graph(args) => graph::run(args, outputs, reporter),
            Self::Diff(args) => diff::run(args, reporter),
            Self::Reduce(args) => reduce::run(args, outputs, reporter),
            Self::Fuzz(args) => fuzz::run(args, reporter),
            Self::Opt(args) => opt::run(args, outputs, reporter),
            Self::Explain(args) => explain::run(args, reporter),
            Self::Doctor(args) => doctor::run(args, reporter),
            Self::Completions(args) => completions::run(args, reporter),
            Self::Gen(args) => generate::run(args, outputs, reporter),
            Self::Langf(args) => langf::run(args, outputs, reporter),
        }
    }
}

/// The path of this command, for the programs that are to start it again.
pub fn own_path() -> Result<PathBuf, Failure> {
    std::env::current_exe().map_err(|error| Failure::system("cannot find llvet's own file", &error))
}

/// Reads and verifies one file of IR.
fn load(path: &Path, reporter: &Reporter) -> Result<Module, Failure> {
    let loader = reporter.loader();
    Ok(loader.link([loader.read(path)?])?)
}
