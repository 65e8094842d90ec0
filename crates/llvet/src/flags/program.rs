//! The flags that say what to run and what it may see.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_input::{Compilation, Content, Input};
use llvet_process::tool;
use llvet_run::LoadedProgram;

use super::Engine;
use crate::terminal::output::{Kind, Output, Outputs, SAVED};

/// The flags that `run` and `explore` share.
#[derive(clap::Args)]
pub struct ProgramFlags {
    /// IR text or bitcode (`-` for standard input), or C, C++, Rust or LangF (.cfg) source; several files are linked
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
    pub entry: Option<String>,
    /// The engine
    #[arg(long, default_value = "fast")]
    pub engine: Engine,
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
}

/// How source files become IR.
#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
struct CompileFlags {
    /// The optimisation level [default: 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"])]
    level: Option<String>,
    /// Full debug info for Rust too, which otherwise gets line tables; C and C++ always get it
    #[arg(short = 'g')]
    full_debug_info: bool,
    /// More flags for clang, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Vec<String>,
    /// More flags for rustc, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    rustflags: Vec<String>,
}

impl CompileFlags {
    fn compilation(&self) -> Result<Compilation, Failure> {
        Ok(Compilation {
            level: self.level.clone(),
            full_debug_info: self.full_debug_info,
            clang_flags: tool::split_all(&self.cflags)?,
            rust_flags: tool::split_all(&self.rustflags)?,
        })
    }
}

impl ProgramFlags {
    /// Compiles, verifies and links the inputs.
    pub fn load(&self, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<LoadedProgram, Failure> {
        let saved_ir = self.save_ir.as_deref().map(|path| outputs.claim(path, Kind::Ir)).transpose()?;
        let compilation = self.compilation.compilation()?;
        let mut inputs = Vec::new();
        if let Some(package) = &self.cargo {
            inputs.push(llvet_input::build_package(package, self.bin.as_deref(), &compilation, reporter)?);
        }
        for path in &self.files {
            inputs.push(llvet_input::read_or_compile(path, &compilation, reporter)?);
        }
        if let Some(output) = &saved_ir {
            save_ir(&inputs, output)?;
        }
        let module = llvet_input::load_inputs(inputs, reporter)?;
        let mut program = LoadedProgram::new(module, &self.name(), self.entry.as_deref(), reporter)?;
        program.args.extend(self.arguments.iter().cloned().map(OsString::into_encoded_bytes));
        program.env.extend(self.env.iter().filter_map(variable));
        Ok(program)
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
    pub fn stdin(&self) -> Result<Option<Box<dyn Read>>, Failure> {
        let Some(path) = &self.stdin else { return Ok(None) };
        Ok(Some(Box::new(File::open(path).map_err(Failure::cannot("read", path))?)))
    }
}

fn save_ir(inputs: &[Input], output: &Output) -> Result<(), Failure> {
    let compiled: Vec<_> = inputs.iter().filter(|input| input.author == Author::Compiler).collect();
    let [input] = compiled[..] else { return Err(Failure::usage("--save-ir needs exactly one source file")) };
    output.write(|out| {
        match &input.content {
            Content::Bytes(bytes) => out.write_all(bytes)?,
            Content::Module(module) => out.write_all(llvet_ir::print(module).as_bytes())?,
        }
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
