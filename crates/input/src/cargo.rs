//! A Cargo package as an input: one of its binaries with all dependencies, as one fat-LTO module.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Message;
use llvet_diagnostic::{Failure, Reporter};
use llvet_process::{Process, tool};

use crate::compile::{ir_files_in, refuse_source};
use crate::{Compilation, Input, read, read_bytes};

/// Builds the package at `path`, a folder or a manifest. `binary` is needed if it has several.
pub fn build_package(
    path: &Path,
    binary: Option<&str>,
    how: &Compilation,
    reporter: &mut Reporter,
) -> Result<Input, Failure> {
    let manifest = if path.is_dir() { path.join("Cargo.toml") } else { path.to_owned() };
    read_bytes(&manifest, reporter)?;
    // Cargo and rustup look for their settings from the working folder up.
    let mut folder = Path::new(".").join(&manifest);
    folder.pop();
    let finished = Process::new(tool::find("cargo", "to build a Cargo package")?)
        .inside(&folder)
        .args(["rustc", "--profile=llvet", "--message-format=json-render-diagnostics"])
        .arg(binary.map_or("--bins".to_owned(), |name| format!("--bin={name}")))
        .args(profile(how).map(|setting| format!("--config=profile.llvet.{setting}")))
        .args(["--", "--emit=llvm-ir"])
        .args(&how.rust_flags)
        .sharing_stderr()
        .run()?;
    let Some(executable) = last_executable(&finished.stdout).filter(|_| finished.succeeded()) else {
        let message = "cargo did not build one binary; if the package has several, --bin names one".to_owned();
        return Err(refuse_source(&manifest, message, reporter));
    };
    let Some(ir) = ir_of(&executable) else {
        return Err(refuse_source(&manifest, format!("cargo left no IR beside {}", executable.display()), reporter));
    };
    Ok(Input::generated(path, read(&ir, reporter)?.content))
}

/// The settings of a profile of llvet's own, which keeps the user's builds fresh.
fn profile(how: &Compilation) -> [String; 6] {
    let level = how.level();
    [
        format!("inherits={:?}", if level == "0" { "dev" } else { "release" }),
        if level.parse::<u8>().is_ok() { format!("opt-level={level}") } else { format!("opt-level={level:?}") },
        format!("debug={:?}", how.rust_debug_info()),
        r#"lto="fat""#.to_owned(),
        "codegen-units=1".to_owned(),
        "incremental=false".to_owned(),
    ]
}

fn last_executable(messages: &[u8]) -> Option<PathBuf> {
    let executables = Message::parse_stream(messages).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) => artifact.executable,
        _ => None,
    });
    executables.last().map(PathBuf::from)
}

/// Cargo does not name the IR. It lies in `deps`, beside the original of the executable, among those of other builds.
fn ir_of(executable: &Path) -> Option<PathBuf> {
    let built = fs::read(executable).ok()?;
    ir_files_in(&executable.with_file_name("deps"))
        .find(|ir| fs::read(ir.with_extension(std::env::consts::EXE_EXTENSION)).is_ok_and(|original| original == built))
}
