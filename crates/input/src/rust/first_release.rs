//! Rust as release 0.1 compiled it. The choices in that release's replay files fit no other IR.

use std::fs;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Failure, Reporter};
use llvet_process::{Process, Scratch, tool};
use serde_json::Value;

use super::{RustFlags, files_in};
use crate::compile::{compiler_for, refuse_source, run_compiler};
use crate::{Compilation, Content, Input, read};

/// Fat LTO brings the standard library into the module, but rustc does it only if it also links.
pub(super) fn compile(path: &Path, how: &Compilation, reporter: &mut Reporter) -> Result<Input, Failure> {
    let (flags, scratch) = (RustFlags::new(how), Scratch::new()?);
    let mut rustc = compiler_for(path, "rustc", reporter)?;
    for (flag, value) in [("--edition", "2021"), ("--crate-name", "main")] {
        if !flags.has(flag) {
            rustc = rustc.args([flag, value]);
        }
    }
    let rustc = rustc.args(["-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir,link", "--out-dir"]);
    run_compiler(rustc.arg(scratch.folder()).args(flags.as_asked()), path, reporter)?;
    let ir = files_in(scratch.folder(), ".ll").pop().unwrap_or_default();
    let bytes = fs::read(ir).map_err(|error| Failure::system("cannot read the IR that rustc wrote", &error))?;
    Ok(Input::generated(path, Content::Bytes(bytes)))
}

/// Builds a binary of the package at `path`, whose manifest is in `folder`, with a profile of its own and fat LTO.
pub fn build_as_first_release(
    path: &Path,
    folder: &Path,
    binary: Option<&str>,
    how: &Compilation,
    reporter: &mut Reporter,
) -> Result<Input, Failure> {
    let finished = Process::new(tool::find("cargo", "to build a Cargo package")?)
        .inside(folder)
        .args(["rustc", "--profile=llvet", "--message-format=json-render-diagnostics"])
        .arg(binary.map_or("--bins".to_owned(), |name| format!("--bin={name}")))
        .args(profile(how).map(|setting| format!("--config=profile.llvet.{setting}")))
        .args(["--", "--emit=llvm-ir"])
        .args(&how.rust_flags)
        .sharing_stderr()
        .run()?;
    let Some(ir) = last_executable(&finished.stdout).filter(|_| finished.succeeded()).and_then(|it| ir_of(&it)) else {
        let message = "cargo did not build one binary as release 0.1 did; if the package has several, --bin names one";
        return Err(refuse_source(path, message.to_owned(), reporter));
    };
    Ok(Input::generated(path, read(&ir, reporter)?.content))
}

fn profile(how: &Compilation) -> [String; 6] {
    let level = how.level();
    [
        format!("inherits={:?}", if level == "0" { "dev" } else { "release" }),
        if level.parse::<u8>().is_ok() { format!("opt-level={level}") } else { format!("opt-level={level:?}") },
        format!("debug={:?}", RustFlags::new(how).debug_info()),
        r#"lto="fat""#.to_owned(),
        "codegen-units=1".to_owned(),
        "incremental=false".to_owned(),
    ]
}

fn last_executable(messages: &[u8]) -> Option<PathBuf> {
    let mut messages = messages.rsplit(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    messages.find_map(|message: Value| message["executable"].as_str().map(PathBuf::from))
}

/// Cargo does not name the IR. It lies in `deps`, beside the original of the executable, among those of other builds.
fn ir_of(executable: &Path) -> Option<PathBuf> {
    let built = fs::read(executable).ok()?;
    let mut files = files_in(&executable.with_file_name("deps"), ".ll").into_iter().map(PathBuf::from);
    files.find(|ir| fs::read(ir.with_extension("")).is_ok_and(|original| original == built))
}
