//! `llvet cc` and `llvet c++`, which stand in for clang in a build.
//!
//! clang does all that it is asked to, so a build gets the diagnostics, dependency files and link errors of a native one.
//! Each source is also [compiled](compile) to IR, which is [attached](section) to its object. The system's `ar` and `ld`
//! carry that along without knowing of it. When an executable is [linked](link), so is its IR.

mod command_line;
mod compile;
mod flags;
mod link;
mod lost_imports;
mod native_parts;
mod response_file;
mod section;
mod symbols;
mod trace;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Failure, Reporter};
use llvet_input::Language;
use llvet_process::{Process, Scratch, Termination, tool};

use self::command_line::{CommandLine, Goal};

/// The most bytes of arguments that are given to clang without a response file.
const LONGEST_COMMAND: usize = 100_000;

/// Does what clang, or clang++ for C++, does with `arguments`, and gives its status.
///
/// An executable starts the command at the absolute path `llvet`.
pub fn run(language: Language, arguments: Vec<OsString>, llvet: &Path, reporter: &mut Reporter) -> Result<u8, Failure> {
    let name = if language == Language::C { "clang" } else { "clang++" };
    let clang = tool::find(name, "to compile C and C++")?;
    let line = CommandLine::parse(response_file::expand(arguments)?, language);
    if let Some(source) = line.overwritten_source() {
        return Err(Failure::usage(format!("the output would replace the input {}", source.display())));
    }
    let driver = Driver { clang, llvet, scratch: Scratch::new()? };
    let end = match line.goal() {
        Goal::Other => driver.clang("native", line.words())?.sharing_streams().run()?.end,
        Goal::Compile => compile::to_objects(&driver, &line, reporter)?,
        Goal::Link(product) => link::run(&driver, &line, product, reporter)?,
    };
    Ok(match end {
        Termination::Exit(status) => status as u8,
        Termination::Signal(signal) => 128 + signal as u8,
        Termination::Stopped => 1,
    })
}

/// What every step of one command uses.
struct Driver<'a> {
    clang: PathBuf,
    llvet: &'a Path,
    scratch: Scratch,
}

impl Driver<'_> {
    /// A run of clang. Runs that overlap need different names for their `step`.
    fn clang<'a>(&self, step: &str, words: Vec<OsString>) -> Result<Process<'a>, Failure> {
        let clang = Process::new(&self.clang);
        if words.iter().map(|word| word.len() + size_of::<usize>()).sum::<usize>() <= LONGEST_COMMAND {
            return Ok(clang.args(words));
        }
        let file = self.scratch.write(&format!("{step}.rsp"), response_file::quote(&words))?;
        Ok(clang.arg(joined("@", file)))
    }
}

const SUCCESS: Termination = Termination::Exit(0);

fn joined(first: impl AsRef<OsStr>, second: impl AsRef<OsStr>) -> OsString {
    [first.as_ref(), second.as_ref()].into_iter().collect()
}
