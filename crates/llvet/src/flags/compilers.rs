//! The flags that `diff`, `reduce` and `fuzz` share.

use std::path::PathBuf;

use llvet::difftest::{Subject, Trial};

use super::values::{parse_count, parse_size};
use crate::terminal::{Failure, Reporter};

/// The limits on compilers and programs.
#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Bounds {
    /// Seconds of processor time for each compiler, test or native program
    #[arg(long, value_name = "S", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The most memory for each of them, and for a program that llvet runs
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = parse_size)]
    max_memory: u64,
    /// The most IR instructions that the input may execute
    #[arg(long, value_name = "N", default_value = "500M", value_parser = parse_count)]
    max_steps: u64,
    /// Run any program natively, and unconfined: it can reach this machine's files, processes and network
    #[arg(long)]
    allow_host: bool,
}

impl Bounds {
    /// A trial of these compilers.
    pub fn trial(&self, opt: &[String], llc: &[String]) -> Trial {
        let trial = Trial::new().max_seconds(self.timeout).max_memory(self.max_memory).max_steps(self.max_steps);
        let trial = opt.iter().fold(trial.allow_host(self.allow_host), |trial, command| trial.opt(command));
        llc.iter().fold(trial, |trial, command| trial.llc(command))
    }
}

/// One program, and the stages that it goes through.
#[derive(clap::Args)]
pub struct ComparisonArgs {
    /// IR text or bitcode (`-` for standard input), or C or C++ for clang
    pub file: PathBuf,
    /// The optimiser and its options; llvet appends the input, the output and -S
    #[arg(long, value_name = "COMMAND")]
    opt: Option<String>,
    /// The code generator and its options; it takes the optimiser's output, if there is one
    #[arg(long, value_name = "COMMAND")]
    llc: Option<String>,
    /// More flags for clang, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Vec<String>,
}

impl ComparisonArgs {
    pub fn trial(&self, bounds: &Bounds) -> Trial {
        bounds.trial(self.opt.as_slice(), self.llc.as_slice())
    }

    pub fn load(&self, reporter: &Reporter) -> Result<Subject, Failure> {
        let loader = self.cflags.iter().try_fold(reporter.loader(), |loader, flags| loader.cflags(flags))?;
        Ok(Subject::load(&self.file, &loader)?)
    }
}
