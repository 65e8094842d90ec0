//! `llvet verify`

use std::path::PathBuf;

use llvet::text::{count, visible};
use llvet::{MissingImport, Runner, Severity, Verifier};
use serde_json::json;

use crate::flags::Deny;
use crate::terminal::{Ending, Failure, Reporter, output};

const VALID: Ending = Ending::new("valid", 0);
const MISSING: Ending = Ending::new("missing", 1);

/// Check that IR is well formed, and report every error
///
/// Each file is checked on its own. Status 0 means that all are valid, whatever the warnings; 1 that one is not.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Also warn of what is legal but surely wrong
    #[arg(long)]
    lint: bool,
    /// Count a file with warnings as invalid
    #[arg(long, value_name = "WHAT")]
    deny: Option<Deny>,
    /// Link the files as `run` does, and list what they import and llvet lacks; the status is 1 if a run may need any
    #[arg(long, conflicts_with_all = ["lint", "deny"])]
    missing: bool,
}

pub fn run(args: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    if args.missing {
        return list_missing(&args.files, reporter);
    }
    let loader = reporter.loader();
    let verifier = Verifier::new().lint(args.lint).deny_warnings(args.deny.is_some()).watch(reporter.watcher());
    let (mut errors, mut warnings) = (0, 0);
    for path in &args.files {
        match loader.read(path).and_then(|input| verifier.verify(input)).map_err(Failure::from) {
            Ok(verification) => {
                let number_of = |severity| verification.findings.iter().filter(|it| it.severity() == severity).count();
                errors += number_of(Severity::Error);
                warnings += number_of(Severity::Warning);
                if args.files.len() == 1 {
                    // Freeing a large module piece by piece takes a tenth of the time, and the process is about to end.
                    std::mem::forget(verification);
                }
            }
            Err(Failure::Invalid) => errors += 1,
            Err(failure) => return Err(failure),
        }
    }
    reporter.set("errors", errors);
    reporter.set("warnings", warnings);
    if errors + warnings > 1 {
        reporter.say(&format!("{}, {}", count(errors, "error"), count(warnings, "warning")));
    }
    Ok(if errors == 0 { VALID } else { Ending::INVALID })
}

fn list_missing(files: &[PathBuf], reporter: &Reporter) -> Result<Ending, Failure> {
    let module = reporter.loader().load(files)?;
    let missing = Runner::new().watch(reporter.watcher()).missing(&module)?;
    let record = |it: &MissingImport| json!({ "name": it.name, "kind": it.kind.name(), "weak": it.is_weak });
    reporter.set("missing", missing.iter().map(record).collect::<Vec<_>>());
    for import in &missing {
        let weakness = if import.is_weak { " (weak)" } else { "" };
        output::line(&format!("{} {}{weakness}", import.kind.name(), visible(&import.name)))?;
    }
    Ok(if missing.iter().all(|import| import.is_weak) { VALID } else { MISSING })
}
