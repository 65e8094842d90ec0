//! The flags that say what to run and what it may see, and the loaded program.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use llvet_host::{Config, System};
use llvet_ir::{Location, Module, Type};
use llvet_machine::{Choices, Monitor, Options, Outcome, Run};

use super::call::{self, Entry, Surplus};
use super::console::{Capture, Captured};
use super::settings::Engine;
use crate::shell::compile::{self, Compilation};
use crate::shell::diagnostic::{Diagnostic, Place};
use crate::shell::{Failure, Shell, output};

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
    compilation: Compilation,
}

/// A verified module with its entry point.
pub struct Program {
    pub module: Module,
    pub entry: Entry,
    args: Vec<Vec<u8>>,
    env: Vec<(Vec<u8>, Vec<u8>)>,
}

impl ProgramFlags {
    /// Compiles, verifies and links the inputs.
    pub fn load(&self, shell: &mut Shell) -> Result<Program, Failure> {
        let mut inputs = Vec::new();
        if let Some(package) = &self.cargo {
            inputs.push(shell.build_package(package, self.bin.as_deref(), &self.compilation)?);
        }
        for path in &self.files {
            inputs.push(shell.read_or_compile(path, &self.compilation)?);
        }
        if let Some(path) = &self.save_ir {
            let compiled: Vec<_> = inputs.iter().filter(|input| compile::is_generated(&input.name)).collect();
            let [input] = compiled[..] else { return Err(Failure::usage("--save-ir needs exactly one source file")) };
            let printed = input.built.as_deref().map(llvet_ir::print);
            output::write(path, |out| out.write_all(printed.as_ref().map_or(&input.bytes, |text| text.as_bytes())))?;
        }
        let mut module = shell.load_inputs(inputs)?;
        let entry = self.entry(&mut module, shell)?;
        let words = [self.name().into_os_string()].into_iter().chain(self.arguments.clone());
        let (args, env) = (words.map(OsString::into_encoded_bytes).collect(), self.env.iter().filter_map(variable));
        Ok(Program { module, entry, args, env: env.collect() })
    }

    /// The first input.
    pub fn name(&self) -> PathBuf {
        self.cargo.iter().chain(&self.files).next().cloned().unwrap_or_default()
    }

    /// The file that `--stdin` names.
    pub fn stdin(&self) -> Result<Option<Box<dyn Read>>, Failure> {
        let Some(path) = &self.stdin else { return Ok(None) };
        let file =
            File::open(path).map_err(|error| Failure::system(&format!("cannot read {}", path.display()), &error));
        Ok(Some(Box::new(file?)))
    }

    fn entry(&self, module: &mut Module, shell: &mut Shell) -> Result<Entry, Failure> {
        let text = self.entry.as_deref().unwrap_or("main").trim();
        let is_call = text.contains('(') && module.find_global(text).is_none();
        if is_call {
            let call = match text.split('(').next().and_then(|head| head.find('@')) {
                None => format!("call void @{text}"),
                Some(0) => format!("call void {text}"),
                Some(_) => format!("call {}", text.strip_prefix("call ").unwrap_or(text)),
            };
            let entry = call::add_call(module, &call, Surplus::Refuse, Location::default());
            return entry.map_err(|why| Failure::usage(format!("cannot use --entry: {why}")));
        }
        let name = text.strip_prefix('@').unwrap_or(text);
        let function = match call::defined_function(module, name) {
            Ok((_, function)) => function,
            // An alias, which the machine follows.
            Err(_) if module.find_global(name).is_some() => return Ok(Entry { name: name.into(), result: Type::VOID }),
            Err(message) => {
                let place = Place::new(self.name().display().to_string(), 0, 0);
                let error = Diagnostic::error("invalid", message).at(place).help("--entry names the function to run");
                return Err(shell.refuse(&error));
            }
        };
        let params: Vec<_> = function.params.iter().map(|param| param.ty).collect();
        let is_like_main = matches!(params[..], [] | [Type::I32, Type::PTR] | [Type::I32, Type::PTR, Type::PTR]);
        if name != "main" && !is_like_main {
            let list = call::parameter_list(module, &params);
            let error = Diagnostic::error("usage", format!("@{name} takes {list}, and --entry gives no arguments"));
            let help = format!("write each with its type, as in --entry '{name}(i32 1, ptr null)'");
            return Err(Failure::Usage(Box::new(error.help(help))));
        }
        Ok(Entry { name: name.to_owned(), result: function.result })
    }
}

/// `NAME=VALUE`, or `NAME` with the value that llvet has, if it has one.
fn variable(text: &OsString) -> Option<(Vec<u8>, Vec<u8>)> {
    let bytes = text.as_encoded_bytes();
    match memchr::memchr(b'=', bytes) {
        Some(sign) => Some((bytes[..sign].to_vec(), bytes[sign + 1..].to_vec())),
        None => Some((bytes.to_vec(), std::env::var_os(text)?.into_encoded_bytes())),
    }
}

impl Program {
    /// Its arguments and environment, with no input and no output.
    pub fn config(&self, seed: u64) -> Config {
        Config { args: self.args.clone(), env: self.env.clone(), seed, ..Config::default() }
    }

    /// What an entry point other than `main` returned, as text.
    pub fn result(&self, run: &Run) -> Option<String> {
        let value = run.result.as_ref().filter(|_| self.entry.name != "main" && self.entry.result != Type::VOID)?;
        Some(super::values::typed(&self.module, self.entry.result, value))
    }
}

/// Runs a module in a new process, and then writes out what that still buffers.
pub fn execute(
    module: &Module,
    options: &Options,
    config: Config,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    let mut system = System::new(config);
    let mut run = llvet_machine::run(module, options, &mut system, choices, monitor);
    system.flush();
    if options.deny_warnings && !run.leaks.is_empty() {
        run.outcome = Outcome::Undefined(run.leaks.remove(0));
    }
    run
}

/// Like [`execute`], and gives the program's standard output.
pub fn capture(
    module: &Module,
    options: &Options,
    config: Config,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> (Run, Captured) {
    let stdout = Capture::default();
    let run = execute(module, options, Config { stdout: Box::new(stdout.clone()), ..config }, choices, monitor);
    (run, stdout.take())
}
