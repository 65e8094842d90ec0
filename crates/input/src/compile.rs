//! Source files as inputs: C and C++ through clang, Rust through rustc.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_process::{Process, tool};

use crate::clang::{clang_driver, compile_source};
use crate::langf::compile_langf;
use crate::rust::compile_rust;
use crate::{Input, read, read_bytes};

/// How source files become IR.
#[derive(Clone, Debug, Default)]
pub struct Compilation {
    /// The optimisation level, as it follows `-O`. The default is 0.
    pub level: Option<String>,
    /// Whether Rust gets more debug info than line tables. C and C++ always do.
    pub full_debug_info: bool,
    /// More flags for clang.
    pub clang_flags: Vec<String>,
    /// More flags for rustc.
    pub rust_flags: Vec<String>,
    /// Whether level 0 gives the unmarked IR that release 0.1 ran, which its replay files need.
    pub as_in_first_release: bool,
}

impl Compilation {
    /// The level, as it follows `-O`.
    pub fn level(&self) -> &str {
        self.level.as_deref().unwrap_or("0")
    }
}

/// Reads IR, or compiles the file to IR if its extension is that of a source language.
pub fn read_or_compile(path: &Path, how: &Compilation, reporter: &mut Reporter) -> Result<Input, Failure> {
    if let Some(driver) = clang_driver(path) {
        return compile_source(driver, path, how, reporter);
    }
    match path.extension().and_then(OsStr::to_str) {
        Some("rs") => compile_rust(path, how, reporter),
        Some("cfg") => compile_langf(path, reporter),
        _ => read(path, reporter),
    }
}

/// The newest compiler called `name`. An unreadable `source` is reported first, as any other input would be.
pub(crate) fn compiler_for(source: &Path, name: &str, reporter: &mut Reporter) -> Result<Process<'static>, Failure> {
    read_bytes(source, reporter)?;
    Ok(Process::new(tool::find(name, &format!("to compile {}", source.display()))?))
}

/// Gives the compiler's output, and passes on what it says.
pub(crate) fn run_compiler(compiler: Process<'_>, source: &Path, reporter: &mut Reporter) -> Result<Vec<u8>, Failure> {
    let program = compiler.program().to_owned();
    let finished = compiler.arg(as_operand(source)).run()?;
    let said = String::from_utf8_lossy(&finished.stderr);
    reporter.quote(&said);
    if finished.succeeded() {
        return Ok(finished.stdout);
    }
    let cause = said.lines().find(|line| line.contains("error")).map_or(format!("it {}", finished.end), String::from);
    Err(refuse_source(source, format!("{} cannot compile this: {cause}", program.display()), reporter))
}

pub(crate) fn refuse_source(source: &Path, message: String, reporter: &mut Reporter) -> Failure {
    reporter.refuse(&Diagnostic::error("compile", message).at(Place::whole_file(source.display())))
}

/// Keeps a file's name from being read as a flag or a response file.
fn as_operand(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.to_owned() }
}
