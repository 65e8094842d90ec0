//! Executables and shared libraries that `llvet cc` made. Each is called an image.
//!
//! An image is a real ELF file. Each of its objects brought its bitcode in one section, which the system's linker joined,
//! so an image holds the IR of just those objects that the linker took. The native code never runs, but its symbol tables
//! say how the dynamic loader would [bind](bind) the names.
//!
//! An executable also [stores](stored) the program that it makes with its libraries. That is used for as long as those
//! libraries stay the same.

mod bind;
mod constructors;
mod elf;
mod exports;
mod native;
mod search;
mod start_files;
mod startup;
mod stored;
mod wrap;

use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_ir::Module;
use llvet_ir::findings::Rule;

pub use self::elf::{CONSTRUCTOR_SECTION, IR_SECTION, Image, NATIVE_SECTION, START_SECTION, WRAP_SECTION, is_runtime};
pub use self::search::libraries_of;
pub use self::startup::section_bounds;
use self::stored::Stored;
pub use self::stored::store_program;
use crate::load::require_valid;
use crate::{Input, read_bytes};

/// How much of an executable's program is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// What a run from `main` can reach.
    Pruned,
    /// Every function, if the executable still has them.
    Whole,
}

/// The program of an executable for which the dynamic loader has found `libraries`, in its order.
pub fn load_executable(
    path: &Path,
    libraries: &[PathBuf],
    extent: Extent,
    reporter: &mut Reporter,
) -> Result<Module, Failure> {
    let libraries = libraries.iter().filter(|path| !is_runtime(path)).map(|path| open(path, reporter));
    let libraries = libraries.collect::<Result<Vec<_>, _>>()?;
    let stored = Stored::read(path).filter(|stored| stored.was_linked_with(&libraries));
    match stored {
        Some(stored) if extent == Extent::Pruned || !open(path, reporter)?.has_ir() => stored.load(path, reporter),
        _ => link_again(&open(path, reporter)?, &libraries, reporter),
    }
}

/// Verifies the IR of an executable and of its libraries, and links it.
pub fn link_executable(executable: &Image, libraries: &[Image], reporter: &mut Reporter) -> Result<Module, Failure> {
    bind::link(Some(executable), Vec::new(), libraries, None, reporter)
}

/// The same for an executable whose stored program cannot be used.
fn link_again(executable: &Image, libraries: &[Image], reporter: &mut Reporter) -> Result<Module, Failure> {
    if !executable.has_ir() && !libraries.iter().any(Image::has_ir) {
        let message = "this executable holds no IR that this llvet can read: it may have been stripped or damaged";
        return Err(refuse(&executable.path, message, reporter));
    }
    link_executable(executable, libraries, reporter)
}

/// Reads an executable or a shared library, whether or not it has IR.
pub fn open(path: &Path, reporter: &mut Reporter) -> Result<Image, Failure> {
    let (_, bytes) = read_bytes(path, reporter)?;
    Image::parse(path, bytes).map_err(|_| refuse(path, "this is not a 64-bit ELF executable or library", reporter))
}

/// Links images that the user named with the libraries that they need, and with other inputs.
pub(crate) fn load_beside(
    images: Vec<Image>,
    others: Vec<Input>,
    entry: Option<&str>,
    reporter: &mut Reporter,
) -> Result<Module, Failure> {
    let (executables, named): (Vec<_>, Vec<_>) = images.into_iter().partition(Image::is_executable);
    if let [_, second, ..] = &executables[..] {
        return Err(refuse(&second.path, "two executables cannot be linked", reporter));
    }
    let executable = executables.first();
    let stored = executable.and_then(|executable| Stored::read(&executable.path));
    let hints = stored.as_ref().map(Stored::library_paths).unwrap_or_default();
    let (libraries, missing) = libraries_of(executable, named, &hints);
    if let Some((name, user)) = missing.first() {
        let message = format!("this needs the library {name}, which was not found; set LD_LIBRARY_PATH");
        return Err(refuse(user, &message, reporter));
    }
    match (executable, stored) {
        (Some(executable), Some(stored)) if !executable.has_ir() && others.is_empty() && libraries.is_empty() => {
            let program = stored.load(&executable.path, reporter)?;
            require_valid(&program, reporter).map(|()| program)
        }
        (Some(executable), _) if others.is_empty() => link_again(executable, &libraries, reporter),
        _ => bind::link(executable, others, &libraries, entry, reporter),
    }
}

fn refuse(path: &Path, message: &str, reporter: &mut Reporter) -> Failure {
    reporter.refuse(&Diagnostic::error(Rule::Link.name(), message).at(Place::whole_file(path.display())))
}
