//! What `diff`, `reduce` and `fuzz` share: their flags, their input, and the wording of their failures.

use std::path::{Path, PathBuf};

use llvet_difftest::{Compiler, Error, Limits, Program, Stage, Trial, campaign};

use crate::execution::settings::{parse_count, parse_size};
use crate::shell::diagnostic::Diagnostic;
use crate::shell::{Failure, Shell, compile, tool};

/// Clang's own output for an optimised build, with its attributes and metadata, before any of LLVM's passes.
const CLANG_FLAGS: [&str; 6] =
    ["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-fno-discard-value-names"];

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
}

impl Bounds {
    pub fn trial(&self, allow_host: bool) -> Trial {
        Trial { limits: Limits { seconds: self.timeout, memory: self.max_memory, steps: self.max_steps }, allow_host }
    }
}

/// One program, and the stages that it goes through.
#[derive(clap::Args)]
pub struct Subject {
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
    /// Run the program natively even if it could reach this machine's files, processes or network
    #[arg(long)]
    pub allow_host: bool,
}

impl Subject {
    pub fn names_a_stage(&self) -> bool {
        self.opt.is_some() || self.llc.is_some()
    }

    pub fn compilers(&self, trial: &Trial) -> Result<Vec<Compiler>, Failure> {
        compilers(self.opt.as_slice(), self.llc.as_slice(), trial)
    }

    /// The verified program with its own text, and whether that text came from clang.
    pub fn load(&self, shell: &mut Shell) -> Result<(Program, bool), Failure> {
        let input = match compile::clang_driver(&self.file) {
            Some(driver) => {
                let mut flags = CLANG_FLAGS.map(String::from).to_vec();
                flags.extend(self.cflags.iter().map(|text| words(text)).collect::<Result<Vec<_>, _>>()?.concat());
                flags.extend(campaign::csmith_headers().ok().map(|folder| format!("-idirafter{}", folder.display())));
                shell.compile_c(driver, &self.file, &flags)?
            }
            None => shell.read(&self.file)?,
        };
        let name = input.name.clone();
        let module = shell.load_inputs(vec![input])?;
        let text = shell.sources.text(&name).map_or_else(|| llvet_ir::print(&module), str::to_owned);
        Ok((Program::new(module, text), compile::is_generated(&name)))
    }
}

pub fn words(command: &str) -> Result<Vec<String>, Failure> {
    tool::split_words(command).map_err(Failure::usage)
}

/// The compilers that the flags name, or with none `opt -O2` and `llc -O2`.
pub fn compilers(opt: &[String], llc: &[String], trial: &Trial) -> Result<Vec<Compiler>, Failure> {
    let mut compilers = Vec::new();
    for (stage, commands) in [(Stage::Opt, opt), (Stage::Llc, llc)] {
        let mut commands = commands.iter().map(|command| words(command)).collect::<Result<Vec<_>, _>>()?;
        if opt.is_empty() && llc.is_empty() {
            let found = tool::find(stage.name(), "as the compiler to test")?;
            let name = found.file_name().map_or(&*found, Path::new);
            commands.push(vec![name.to_string_lossy().into_owned(), "-O2".to_owned()]);
        }
        for words in commands {
            compilers.push(Compiler::new(stage, words, trial.limits)?);
        }
    }
    Ok(compilers)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::MissingTool { tool, purpose, package: None } => tool::missing(tool, purpose),
            Error::MissingTool { package: Some(package), .. } => {
                let help = format!("install it with `apt install {package}`");
                Self::MissingTool(Box::new(Diagnostic::error("missing-tool", error.to_string()).help(help)))
            }
            Error::System { action, source } => Self::system(action, source),
            Error::Usage(message) => Self::usage(message),
        }
    }
}
