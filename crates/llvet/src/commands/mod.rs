//! The commands. Each is a module with `Args`, whose doc comment is its help text, and `run(Args, &mut Shell)`.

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
mod opt;
mod reduce;
mod refine;
mod run;
mod test;
mod verify;

use crate::shell::{Failure, Outcome, Shell};

/// A command with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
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
}

impl Command {
    /// Runs the command. What it adds to `shell.report` is written however it ends.
    pub fn run(self, shell: &mut Shell) -> Result<Outcome, Failure> {
        match self {
            Self::Run(args) => run::run(args, shell),
            Self::Test(args) => test::run(args, shell),
            Self::Explore(args) => explore::run(args, shell),
            Self::Refine(args) => refine::run(args, shell),
            Self::Verify(args) => verify::run(args, shell),
            Self::Fmt(args) => fmt::run(args, shell),
            Self::Graph(args) => graph::run(args, shell),
            Self::Diff(args) => diff::run(args, shell),
            Self::Reduce(args) => reduce::run(args, shell),
            Self::Fuzz(args) => fuzz::run(args, shell),
            Self::Opt(args) => opt::run(args, shell),
            Self::Explain(args) => explain::run(args, shell),
            Self::Doctor(args) => doctor::run(args, shell),
            Self::Completions(args) => completions::run(args, shell),
            Self::Gen(args) => generate::run(args, shell),
            Self::Langf(args) => langf::run(args, shell),
        }
    }
}
