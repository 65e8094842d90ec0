//! `llvet doctor`

use llvet::system::{self, Tool};
use llvet::text::visible;
use serde_json::json;

use crate::terminal::output;
use crate::terminal::{Ending, Failure, Reporter};

/// Show which outside tools were found, and what each enables
///
/// llvet needs none of them to read, verify and run IR text, so the status is 0 whatever is missing.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    let mut entries = Vec::new();
    for Tool { name, purpose, path, version, how_to_install, .. } in system::tools() {
        let (state, detail) = match (&path, &version) {
            (Some(path), Some(version)) => ("found", format!("{} {version}", path.display())),
            (Some(path), None) => ("broken", format!("{} does not answer --version", path.display())),
            (None, _) => ("missing", how_to_install),
        };
        output::line(&format!("{state:8} {name:9} for {purpose}\n{:18} {}", "", visible(&detail)))?;
        let path = path.map(|path| path.display().to_string());
        entries.push(json!({ "name": name, "path": path, "version": version }));
    }
    reporter.set("tools", entries);
    Ok(Ending::OK)
}
