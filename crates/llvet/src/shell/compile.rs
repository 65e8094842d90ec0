//! Source files as inputs: C and C++ through clang, Rust through rustc.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::diagnostic::{Diagnostic, Place};
use super::input::Input;
use super::{Failure, Shell, tool};

/// Starts the name of IR that exists only in memory.
const GENERATED: &str = "<IR of ";

/// How source files become IR.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Compiling")]
pub struct Compilation {
    /// The optimisation level [default: 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub(super) level: Option<String>,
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

impl Compilation {
    pub(super) fn level(&self) -> &str {
        self.level.as_deref().unwrap_or("0")
    }

    pub(super) fn rust_debug_info(&self) -> &'static str {
        if self.full_debug_info { "full" } else { "line-tables-only" }
    }

    pub(super) fn rust_flags(&self) -> Result<Vec<String>, Failure> {
        words(&self.rustflags)
    }

    fn clang_flags(&self) -> Result<Vec<String>, Failure> {
        // Names make reports readable. The last flag only makes clang mark lifetimes at -O0, as it does above.
        let ours = ["-g", "-fno-discard-value-names", "-Xclang", "-fsanitize-address-use-after-scope"];
        Ok([vec![format!("-O{}", self.level())], ours.map(String::from).into(), words(&self.cflags)?].concat())
    }
}

fn words(texts: &[String]) -> Result<Vec<String>, Failure> {
    let split: Result<Vec<_>, _> = texts.iter().map(|text| tool::split_words(text)).collect();
    Ok(split.map_err(Failure::usage)?.concat())
}

/// Whether the input of this name is IR that llvet had compiled, so that the user has never seen it.
pub fn is_generated(name: &str) -> bool {
    name.starts_with(GENERATED)
}

/// `clang` or `clang++`, if the file is C or C++.
pub fn clang_driver(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "c" | "i" => Some("clang"),
        "cpp" | "cc" | "cxx" | "c++" | "C" | "ii" => Some("clang++"),
        _ => None,
    }
}

impl Input {
    /// The IR that `source` was compiled to.
    pub fn generated(source: &Path, bytes: Vec<u8>) -> Self {
        Self { name: format!("{GENERATED}{}>", source.display()), bytes, built: None }
    }
}

impl Shell {
    /// Reads IR, or compiles the file to IR if its extension is that of a source language.
    pub fn read_or_compile(&mut self, path: &Path, how: &Compilation) -> Result<Input, Failure> {
        if let Some(driver) = clang_driver(path) {
            return self.compile_c(driver, path, &how.clang_flags()?);
        }
        match path.extension().and_then(OsStr::to_str) {
            Some("rs") => self.compile_rust(path, how),
            Some("cfg") => self.compile_langf(path),
            _ => self.read(path),
        }
    }

    /// Compiles one file to IR text with the newest `driver` (`clang` or `clang++`), which gets only these `flags`.
    pub fn compile_c(&mut self, driver: &str, path: &Path, flags: &[String]) -> Result<Input, Failure> {
        self.read(path)?;
        let mut command = Command::new(tool::find(driver, &format!("to compile {}", path.display()))?);
        command.args(flags).args(["-S", "-emit-llvm", "-o", "-"]).arg(as_operand(path));
        Ok(Input::generated(path, self.run_compiler(&mut command, path)?))
    }

    /// Fat LTO brings the standard library into the module, but rustc does it only if it also links.
    fn compile_rust(&mut self, path: &Path, how: &Compilation) -> Result<Input, Failure> {
        self.read(path)?;
        let mut command = Command::new(tool::find("rustc", &format!("to compile {}", path.display()))?);
        let folder = tempfile::tempdir().map_err(|error| Failure::system("cannot make a temporary folder", &error))?;
        let flags = how.rust_flags()?;
        for (flag, value) in [("--edition", "2021"), ("--crate-name", "main")] {
            if !flags.iter().any(|given| given.starts_with(flag)) {
                command.args([flag, value]);
            }
        }
        command.args(["-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir,link", "--out-dir"]).arg(folder.path());
        command.arg(format!("-Copt-level={}", how.level())).arg(format!("-Cdebuginfo={}", how.rust_debug_info()));
        self.run_compiler(command.args(flags).arg(as_operand(path)), path)?;
        let mut outputs = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let ir = outputs.find(|path| path.extension().is_some_and(|extension| extension == "ll")).unwrap_or_default();
        let bytes = fs::read(ir).map_err(|error| Failure::system("cannot read the IR that rustc wrote", &error))?;
        Ok(Input::generated(path, bytes))
    }

    /// Gives the compiler's output, and passes on what it says.
    fn run_compiler(&mut self, command: &mut Command, source: &Path) -> Result<Vec<u8>, Failure> {
        let program = PathBuf::from(command.get_program());
        let output = command.stdin(Stdio::null()).output();
        let output = output.map_err(|error| tool::cannot_start(&program, "to compile the input", &error))?;
        let said = String::from_utf8_lossy(&output.stderr);
        said.lines().for_each(|line| self.say(&super::visible(line)));
        if output.status.success() {
            return Ok(output.stdout);
        }
        let cause = said.lines().find(|line| line.contains("error")).map_or(output.status.to_string(), String::from);
        Err(self.refuse_source(source, format!("{} cannot compile this: {cause}", program.display())))
    }

    pub(super) fn refuse_source(&mut self, source: &Path, message: String) -> Failure {
        self.refuse(&Diagnostic::error("compile", message).at(Place::new(source.display().to_string(), 0, 0)))
    }
}

/// Keeps a file's name from being read as a flag or a response file.
fn as_operand(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.to_owned() }
}
