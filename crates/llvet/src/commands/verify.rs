//! `llvet verify`

use std::path::{Path, PathBuf};

use llvet_diagnostic::{Ending, Failure, Reporter, count};
use llvet_ir::findings::{Finding, Severity};
use llvet_ir::verify;

use crate::flags::Deny;

const VALID: Ending = Ending::new("valid", 0);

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
}

pub fn run(args: Args, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let (mut errors, mut warnings) = (0, 0);
    for path in &args.files {
        match check_file(&args, path, reporter) {
            Ok(findings) => {
                reporter.emit_findings(&findings);
                errors += findings.iter().filter(|finding| finding.is_error()).count();
                warnings += findings.iter().filter(|finding| finding.severity == Severity::Warning).count();
            }
            Err(Failure::Invalid) => errors += 1,
            Err(failure) => return Err(failure),
        }
    }
    reporter.report.set("errors", errors);
    reporter.report.set("warnings", warnings);
    if errors + warnings > 1 {
        reporter.say(&format!("{}, {}", count(errors, "error"), count(warnings, "warning")));
    }
    Ok(if errors == 0 { VALID } else { Ending::INVALID })
}

/// The errors of a file, and then its warnings and notes.
fn check_file(args: &Args, path: &Path, reporter: &mut Reporter) -> Result<Vec<Finding>, Failure> {
    let input = llvet_input::read(path, reporter)?;
    let parsed = llvet_input::parse(input, reporter)?;
    let mut findings = verify::verify(&parsed.module);
    if args.lint && !findings.iter().any(Finding::is_error) {
        findings.extend(llvet_lint::lint_parsed(&parsed));
    }
    if let Some(Deny::Warnings) = args.deny {
        let warnings = findings.iter_mut().filter(|finding| finding.severity == Severity::Warning);
        warnings.for_each(|finding| finding.severity = Severity::Error);
    }
    findings.sort_by_key(|finding| (finding.severity, finding.location.line == 0, finding.location));
    if args.files.len() == 1 {
        // Freeing a large module piece by piece takes a tenth of the time, and the process is about to end.
        std::mem::forget(parsed);
    }
    Ok(findings)
}
