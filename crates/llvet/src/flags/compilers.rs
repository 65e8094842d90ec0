//! The flags that `diff`, `reduce` and `fuzz` share.

use std::path::PathBuf;

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_difftest::{Compiler, Limits, PrintedModule, Trial, setup};
use llvet_process::tool;
use llvet_run::quantity::{parse_count, parse_size};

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
    pub fn trial(&self) -> Trial {
        let limits = Limits { seconds: self.timeout, memory: self.max_memory, steps: self.max_steps };
        Trial { limits, allow_host: self.allow_host }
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
    pub fn names_a_stage(&self) -> bool {
        self.opt.is_some() || self.llc.is_some()
    }

    pub fn compilers(&self, trial: &Trial) -> Result<Vec<Compiler>, Failure> {
        setup::compilers(self.opt.as_slice(), self.llc.as_slice(), trial)
    }

    pub fn load(&self, reporter: &mut Reporter) -> Result<(PrintedModule, Author), Failure> {
        setup::load(&self.file, &tool::split_all(&self.cflags)?, reporter)
    }
}
