//! A Rust file as release 0.1 compiled it. The choices in that release's replay files fit no other IR.

use std::fs;
use std::path::Path;

use llvet_diagnostic::{Failure, Reporter};
use llvet_process::Scratch;

use super::{RustFlags, files_in};
use crate::compile::{compiler_for, run_compiler};
use crate::{Compilation, Content, Input};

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
    let ir = files_in(&scratch, ".ll").pop().unwrap_or_default();
    let bytes = fs::read(ir).map_err(|error| Failure::system("cannot read the IR that rustc wrote", &error))?;
    Ok(Input::generated(path, Content::Bytes(bytes)))
}
