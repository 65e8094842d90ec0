//! A Cargo package as an input: one of its binaries with all dependencies, as one fat-LTO module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::compile::Compilation;
use super::input::Input;
use super::{Failure, Shell, tool};

const PURPOSE: &str = "to build a Cargo package";

impl Shell {
    /// Builds the package at `path`, a folder or a manifest. A profile of llvet's own keeps the user's builds fresh.
    pub fn build_package(&mut self, path: &Path, binary: Option<&str>, how: &Compilation) -> Result<Input, Failure> {
        let manifest = if path.is_dir() { path.join("Cargo.toml") } else { path.to_owned() };
        self.read(&manifest)?;
        let cargo = tool::find("cargo", PURPOSE)?;
        let mut command = Command::new(&cargo);
        // Cargo and rustup look for their settings from the working folder up.
        command.current_dir(Path::new(".").join(&manifest).parent().unwrap_or(Path::new(".")));
        command.args(["rustc", "--profile=llvet", "--message-format=json-render-diagnostics"]);
        command.arg(binary.map_or("--bins".to_owned(), |name| format!("--bin={name}")));
        let level = how.level();
        let settings = [
            format!("inherits={:?}", if level == "0" { "dev" } else { "release" }),
            if level.parse::<u8>().is_ok() { format!("opt-level={level}") } else { format!("opt-level={level:?}") },
            format!("debug={:?}", how.rust_debug_info()),
            r#"lto="fat""#.to_owned(),
            "codegen-units=1".to_owned(),
            "incremental=false".to_owned(),
        ];
        command.args(settings.iter().map(|setting| format!("--config=profile.llvet.{setting}")));
        command.args(["--", "--emit=llvm-ir"]).args(how.rust_flags()?);
        let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.map_err(|error| tool::cannot_start(&cargo, PURPOSE, &error))?;
        let Some(executable) = last_executable(&output.stdout).filter(|_| output.status.success()) else {
            let message = "cargo did not build one binary; if the package has several, --bin names one".to_owned();
            return Err(self.refuse_source(&manifest, message));
        };
        let Some(ir) = ir_of(&executable) else {
            return Err(self.refuse_source(&manifest, format!("cargo left no IR beside {}", executable.display())));
        };
        Ok(Input::generated(path, self.read(&ir)?.bytes))
    }
}

fn last_executable(messages: &[u8]) -> Option<PathBuf> {
    let mut messages = messages.rsplit(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    messages.find_map(|message: Value| message["executable"].as_str().map(PathBuf::from))
}

/// Cargo does not name the IR. It lies in `deps`, beside the original of the executable, among those of other builds.
fn ir_of(executable: &Path) -> Option<PathBuf> {
    let built = fs::read(executable).ok()?;
    let is_its_ir = |path: &PathBuf| {
        let original = || fs::read(path.with_extension(std::env::consts::EXE_EXTENSION));
        path.extension().is_some_and(|it| it == "ll") && original().is_ok_and(|bytes| bytes == built)
    };
    fs::read_dir(executable.with_file_name("deps")).ok()?.flatten().map(|entry| entry.path()).find(is_its_ir)
}
