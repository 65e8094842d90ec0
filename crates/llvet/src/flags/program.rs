//! The flags that say what to run and what it may see.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use llvet::{Diagnostic, Input, Loader, Module, Replay, Runner};

use super::{Engine, SettingFlags};
use crate::commands::launch::Launch;
use crate::commands::own_path;
use crate::terminal::output::{Kind, Output, Outputs, SAVED};
use crate::terminal::{Failure, Reporter};

/// The flags that `run` and `explore` share.
#[derive(clap::Args)]
pub struct ProgramFlags {
    /// IR (`-` for standard input), C, C++, Rust or LangF (.cfg) source, an archive, or what `llvet cc` made; several files are linked
    #[arg(required_unless_present = "cargo", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    pub arguments: Vec<OsString>,
    /// Build and run the binary of the Cargo package at PATH
    #[arg(long, value_name = "PATH")]
    cargo: Option<PathBuf>,
    /// The binary to run, if the package has several
    #[arg(long, value_name = "NAME", requires = "cargo")]
    bin: Option<String>,
    /// The function to run, with its arguments if it has any: `--entry 'gcd(i64 12, i64 18)'` [default: main]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The engine
    #[arg(long, default_value = "fast")]
    engine: Engine,
    /// A variable that the program may see
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<OsString>,
    /// Give the program FILE as its standard input
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Keep the IR that the one source file or package was compiled to
    #[arg(long, value_name = "FILE")]
    save_ir: Option<PathBuf>,
    #[command(flatten)]
    compilation: CompileFlags,
    /// The executable that has been started, if this is its run. It is the first of the files.
    #[arg(skip)]
    pub launch: Option<Launch>,
    /// Whether that is to be loaded with the functions that nothing calls.
    #[arg(skip)]
    pub keeps_unused: bool,
}

/// How source files become IR.
#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
struct CompileFlags {
    /// The optimisation level [default: 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = PossibleValuesParser::new(Loader::OPT_LEVELS))]
    level: Option<String>,
    /// Full debug info for Rust too, which otherwise gets line tables; C and C++ always get it
    #[arg(short = 'g')]
    full_debug_info: bool,
    /// A folder in which C and C++ look for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<String>,
    /// A macro for C and C++
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// More flags for clang, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Vec<String>,
    /// More flags for rustc, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    rustflags: Vec<String>,
}

impl CompileFlags {
    fn loader(&self, reporter: &Reporter) -> Result<Loader, Diagnostic> {
        let mut loader = reporter.loader().full_debug_info(self.full_debug_info);
        loader = self.level.iter().try_fold(loader, |loader, level| loader.opt_level(level))?;
        loader = self.include.iter().fold(loader, |loader, folder| loader.include(folder));
        loader = self.define.iter().fold(loader, |loader, definition| loader.define(definition));
        loader = self.cflags.iter().try_fold(loader, |loader, flags| loader.cflags(flags))?;
        self.rustflags.iter().try_fold(loader, |loader, flags| loader.rustflags(flags))
    }
}

impl ProgramFlags {
    /// Compiles, verifies and links the inputs, as they were for `replay` if there is one.
    pub fn load(&self, replay: Option<&Replay>, outputs: &mut Outputs, reporter: &Reporter) -> Result<Module, Failure> {
        let saved_ir = self.save_ir.as_deref().map(|path| outputs.claim(path, Kind::Ir)).transpose()?;
        let loader = replay.into_iter().fold(self.compilation.loader(reporter)?, Loader::for_replay);
        if let Some(Launch { executable, libraries, .. }) = self.launch.as_ref().filter(|_| self.files.len() == 1) {
            let is_whole = self.keeps_unused || self.entry.is_some();
            let load = if is_whole { Loader::whole_executable } else { Loader::executable };
            return Ok(load(&loader, executable, libraries)?);
        }
        let mut inputs = Vec::new();
        if let Some(package) = &self.cargo {
            inputs.push(loader.clone().command(own_path()?).package(package, self.bin.as_deref())?);
        }
        for path in &self.files {
            inputs.push(loader.read_or_compile(path)?);
        }
        if let Some(output) = &saved_ir {
            save_ir(&inputs, output)?;
        }
        Ok(loader.entry(self.entry_name()).link(inputs)?)
    }

    /// The function that `--entry` names, alone or in a call.
    fn entry_name(&self) -> &str {
        let callee = self.entry.as_deref().and_then(|call| call.split('(').next()).unwrap_or("main");
        callee.rsplit('@').next().unwrap_or_default().trim().trim_matches('"')
    }

    /// A runner with all that these flags and `settings` say, but for the standard input. It passes `arguments`.
    pub fn runner(&self, settings: &SettingFlags, arguments: &[OsString]) -> Result<Runner, Failure> {
        let mut runner = Runner::new().name(self.name()).settings(&settings.settings()?.engine(self.engine.into()));
        if let Some(launch) = &self.launch {
            runner = runner.name(&launch.name).real_system(&launch.executable)?;
        }
        if let Some(entry) = &self.entry {
            runner = runner.entry_text(entry);
        }
        runner = arguments.iter().fold(runner, |runner, argument| runner.arg(argument.as_encoded_bytes()));
        Ok(self.env.iter().filter_map(variable).fold(runner, |runner, (name, value)| runner.env(name, value)))
    }

    /// The files that these flags name for reading.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.stdin)
    }

    /// The first input.
    pub fn name(&self) -> PathBuf {
        self.cargo.iter().chain(&self.files).next().cloned().unwrap_or_default()
    }

    /// The file that `--stdin` names.
    pub fn stdin(&self) -> Result<Option<File>, Failure> {
        let Some(path) = &self.stdin else { return Ok(None) };
        Ok(Some(File::open(path).map_err(Failure::cannot("read", path))?))
    }
}

fn save_ir(inputs: &[Input], output: &Output) -> Result<(), Failure> {
    let compiled: Vec<_> = inputs.iter().filter(|input| input.is_compiled()).collect();
    let [input] = compiled[..] else { return Err(Failure::usage("--save-ir needs exactly one source file")) };
    output.write(|out| {
        out.write_all(&input.bytes())?;
        out.write_all(SAVED.as_bytes())
    })
}

/// `NAME=VALUE`, or `NAME` with the value that llvet has, if it has one.
fn variable(text: &OsString) -> Option<(Vec<u8>, Vec<u8>)> {
    let bytes = text.as_encoded_bytes();
    match bytes.iter().position(|&byte| byte == b'=') {
        Some(sign) => Some((bytes[..sign].to_vec(), bytes[sign + 1..].to_vec())),
        None => Some((bytes.to_vec(), std::env::var_os(text)?.into_encoded_bytes())),
    }
}
