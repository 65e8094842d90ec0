//! `llvet doctor`

use llvet_diagnostic::{Ending, Failure, Reporter, visible};
use llvet_process::tool;
use serde_json::json;

use crate::terminal::output;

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

pub fn run(_: Args, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let mut entries = Vec::new();
    for (name, enables) in TOOLS {
        let path = tool::find(name, enables).ok();
        let version = path.as_deref().and_then(tool::version);
        let (state, detail) = match (&path, &version) {
            (Some(path), Some(version)) => ("found", format!("{} {version}", path.display())),
            (Some(path), None) => ("broken", format!("{} does not answer --version", path.display())),
            (None, _) => ("missing", tool::how_to_install(name)),
        };
        output::line(&format!("{state:8} {name:9} for {enables}\n{:18} {}", "", visible(&detail)))?;
        let path = path.map(|path| path.display().to_string());
        entries.push(json!({ "name": name, "path": path, "version": version }));
    }
    reporter.report.set("tools", entries);
    Ok(Ending::OK)
}
