//! `llvet verify`

use std::path::{Path, PathBuf};

use llvet_ir::findings::Finding;
use llvet_ir::{lint, verify};

use crate::execution::count;
use crate::shell::{Failure, Outcome, Shell};

const VALID: Outcome = Outcome::new("valid", 0);

/// Check that IR is well formed, and report every error
///
/// Each file is checked on its own. Status 0 means that all are valid, whatever the warnings; 1 that one is not.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also warn of what is legal but surely wrong
    #[arg(long)]
    lint: bool,
    /// Count a file with warnings as invalid
    #[arg(long, value_name = "WHAT")]
    deny: Option<Deny>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Deny {
    Warnings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let (mut errors, mut warnings) = (0, 0);
    for path in &args.files {
        match check_file(&args, path, shell) {
            Ok(findings) => {
                shell.emit_findings(&findings, usize::MAX);
                errors += findings.iter().filter(|finding| finding.is_error()).count();
                warnings += findings.iter().filter(|finding| !finding.is_error()).count();
            }
            Err(Failure::Invalid) => errors += 1,
            Err(failure) => return Err(failure),
        }
    }
    shell.report.set("errors", errors);
    shell.report.set("warnings", warnings);
    if errors + warnings > 1 {
        shell.say(&format!("{}, {}", count(errors, "error"), count(warnings, "warning")));
    }
    Ok(if errors == 0 { VALID } else { Outcome::INVALID })
}

/// The errors of a file, and then its warnings.
fn check_file(args: &Args, path: &Path, shell: &mut Shell) -> Result<Vec<Finding>, Failure> {
    let input = shell.read(path)?;
    let parsed = shell.parse(input)?;
    let mut findings = verify::verify(&parsed.module);
    if args.lint && !findings.iter().any(Finding::is_error) {
        findings.extend(lint::lint_parsed(&parsed));
    }
    if let Some(Deny::Warnings) = args.deny {
        findings.iter_mut().for_each(|finding| finding.severity = llvet_ir::findings::Severity::Error);
    }
    findings.sort_by_key(|finding| (finding.severity, finding.location.line == 0, finding.location));
    if args.files.len() == 1 {
        // Freeing a large module piece by piece takes a tenth of the time, and the process is about to end.
        std::mem::forget(parsed);
    }
    Ok(findings)
}
