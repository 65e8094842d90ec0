//! `llvet doctor`

use std::path::{self, Path};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::shell::{Failure, Outcome, Shell, output, tool, visible};

/// Each outside tool, and what it enables.
const TOOLS: [(&str, &str); 10] = [
    ("clang", "running C files"),
    ("clang++", "running C++ files"),
    ("rustc", "running Rust files"),
    ("cargo", "running Cargo packages with --cargo"),
    ("llvm-dis", "reading bitcode"),
    ("opt", "testing the optimiser with `diff`, `fuzz` and `reduce`"),
    ("llc", "testing code generation, and compiling LangF to native code"),
    ("cc", "linking what `llc` makes"),
    ("csmith", "`fuzz --csmith`"),
    ("z3", "a second solver for `refine`"),
];

/// Show which outside tools were found, and what each enables
///
/// llvet needs none of them to read, verify and run IR text, so the status is 0 whatever is missing.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let mut entries = Vec::new();
    for (name, enables) in TOOLS {
        let path = tool::find(name, enables).ok();
        let version = path.as_deref().and_then(version);
        let (state, detail) = match (&path, &version) {
            (Some(path), Some(version)) => ("found", format!("{} {version}", path.display())),
            (Some(path), None) => ("broken", format!("{} does not answer --version", path.display())),
            (None, _) => ("missing", tool::how_to_install(name)),
        };
        output::line(&format!("{state:8} {name:9} for {enables}\n{:18} {}", "", visible(&detail)))?;
        let path = path.map(|path| path.display().to_string());
        entries.push(json!({ "name": name, "path": path, "version": version }));
    }
    shell.report.set("tools", entries);
    Ok(Outcome::OK)
}

/// The first word like `22.1.8` that the tool prints.
fn version(program: &Path) -> Option<String> {
    let mut command = Command::new(path::absolute(program).ok()?);
    // Csmith leaves a file wherever it is started. The others stay here, since rustup picks a toolchain by the folder.
    let elsewhere = program.file_stem().filter(|&name| name == "csmith").and_then(|_| tempfile::tempdir().ok());
    if let Some(folder) = &elsewhere {
        command.current_dir(folder);
    }
    let output = command.arg("--version").stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    let mut words = text.split(|c: char| c.is_whitespace() || "()".contains(c));
    words.find(|word| word.starts_with(char::is_numeric) && word.contains('.')).map(String::from)
}
