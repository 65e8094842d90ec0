//! A Cargo package as an input: the binary that `cargo run` would run, with all its dependencies.

use std::ffi::OsString;
use std::path::{self, Path};

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_input::{Compilation, Input, RustFlags, RustParts, read, read_bytes, read_link_command};
use llvet_process::Process;

use super::{CargoBuild, CargoTask};

/// Builds the package at `path`, a folder or a manifest. `binary` is needed if Cargo cannot choose one.
///
/// Without the `llvet` command, the C of build scripts is left out.
pub fn build_package(
    path: &Path,
    binary: Option<&str>,
    how: &Compilation,
    llvet: Option<&Path>,
    reporter: &mut Reporter,
) -> Result<Input, Failure> {
    let manifest = if path.is_dir() { path.join("Cargo.toml") } else { path.to_owned() };
    read_bytes(&manifest, reporter)?;
    let mut folder = path::absolute(&manifest).map_err(Failure::cannot("find", &manifest))?;
    folder.pop();
    if how.as_in_first_release {
        return llvet_input::build_as_first_release(path, &folder, binary, how, reporter);
    }

    let is_before_passes = RustFlags::new(how).is_before_passes();
    let mut words: Vec<OsString> = binary.iter().map(|name| format!("--bin={name}").into()).collect();
    words.extend((how.level() != "0").then(|| "--release".into()));
    let command = CargoBuild { llvet, how, folder: &folder }.command(CargoTask::Locate, &words, reporter)?;
    let cargo = Process::new(&command.program).args(&command.arguments).inside(&folder).sharing_stderr();
    let finished = command.variables.iter().fold(cargo, |cargo, (name, value)| cargo.env(name, value)).run()?;
    if !finished.succeeded() {
        let message = "cargo did not build one binary; if the package has several, --bin names one";
        return Err(reporter.refuse(&Diagnostic::error("compile", message).at(Place::whole_file(manifest.display()))));
    }

    let executable = folder.join(&*String::from_utf8_lossy(&finished.stdout));
    if llvet.is_some() {
        let program = llvet_input::parse(read(&executable, reporter)?, reporter)?.module;
        return Ok(llvet_input::rust_input(path, &program));
    }
    let source_folder = is_before_passes.then_some(command.program_folder.as_path());
    RustParts::read(&read_link_command(&executable)?, source_folder, reporter)?.into_input(path, reporter)
}
