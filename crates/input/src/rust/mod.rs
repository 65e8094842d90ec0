//! Rust as an input: a file that rustc compiles, and the parts that rustc would hand to a linker.
//!
//! rustc never generates machine code here. With `-Clinker-plugin-lto` its objects and libraries hold bitcode, and
//! llvet does the linker's work on those and on the bitcode that the toolchain's own libraries carry.

mod cache;
mod first_release;
mod flags;
mod link;
mod link_command;
mod standard_library;

use std::ffi::OsString;
use std::path::Path;

use llvet_diagnostic::{Failure, Reporter};
use llvet_process::Scratch;

pub use self::first_release::build_as_first_release;
pub use self::flags::{RUSTC_VARIABLES, RustFlags};
pub use self::link::{RustParts, rust_input};
pub use self::link_command::read_link_command;
use crate::compile::{compiler_for, refuse_source, run_compiler};
use crate::{Compilation, Input, read_bytes};

/// Compiles one file to a module that has all that it needs of the standard library.
pub(crate) fn compile_rust(path: &Path, how: &Compilation, reporter: &mut Reporter) -> Result<Input, Failure> {
    if how.as_in_first_release {
        return first_release::compile(path, how, reporter);
    }
    let flags = RustFlags::new(how);
    let scratch = Scratch::new()?;
    let link_command = scratch.path("link-command");
    let mut print_link_command = OsString::from("--print=link-args=");
    print_link_command.push(&link_command);

    let mut rustc = compiler_for(path, "rustc", reporter)?;
    if !flags.has("--edition") {
        rustc = rustc.arg("--edition=2021");
    }
    if !flags.has("--crate-name") && needs_crate_name(path, reporter)? {
        rustc = rustc.arg("--crate-name=main");
    }
    if flags.is_before_passes() {
        // As in a plain `rustc`. Its default follows the level, which llvet raises to get the promises.
        rustc = rustc.arg("-Cdebug-assertions=on");
        rustc = RUSTC_VARIABLES.into_iter().fold(rustc, |rustc, (name, value)| rustc.env(name, value));
    }
    let rustc = rustc.args(flags.words()).args(RustFlags::WITHOUT_LINKER).arg(print_link_command);
    run_compiler(rustc.args(["--emit=link", "--out-dir"]).arg(scratch.folder()), path, reporter)?;

    // A library is not linked, so its objects are all that there is.
    let arguments = if link_command.exists() {
        read_link_command(&link_command)?
    } else {
        files_in(scratch.folder(), link::OBJECT_ENDING)
    };
    if arguments.is_empty() {
        return Err(refuse_source(path, "rustc wrote no code with these flags".to_owned(), reporter));
    }
    let source_folder = flags.is_before_passes().then(|| scratch.folder());
    RustParts::read(&arguments, source_folder, reporter)?.into_input(path, reporter)
}

/// Whether rustc would refuse the file for want of a name: it takes that from the file's, unless an attribute gives it.
fn needs_crate_name(path: &Path, reporter: &mut Reporter) -> Result<bool, Failure> {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or(".");
    if stem.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)) && !stem.starts_with('-') {
        return Ok(false);
    }
    let text: String = String::from_utf8_lossy(&read_bytes(path, reporter)?.1).split_whitespace().collect();
    Ok(!text.contains("#![crate_name="))
}

/// What rustc wrote to `folder` under a name that ends so.
fn files_in(folder: &Path, ending: &str) -> Vec<OsString> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path().into_os_string());
    let mut files: Vec<_> = paths.filter(|path| path.as_encoded_bytes().ends_with(ending.as_bytes())).collect();
    files.sort();
    files
}
