//! `llvet test`

use std::fs;
use std::path::{Path, PathBuf};

use crate::execution::count;
use crate::execution::settings::{Engine, Settings};
use crate::shell::diagnostic::Diagnostic;
use crate::shell::progress::Progress;
use crate::shell::{Failure, Outcome, Shell, output, visible};
use crate::testing::{Bench, Tally};

const PASSED: Outcome = Outcome::new("passed", 0);
const FAILED: Outcome = Outcome::new("failed", 1);

/// Check the assertions in the comments of IR files
///
/// Status 0 means that all hold; 1 that one fails or is malformed, or that there are none.
#[derive(clap::Args)]
#[command(after_help = "Assertions:
  ; ASSERT EQ: i64 4 = call i64 @f(i64 3)
  ; ASSERT EQ: i8 poison = call i8 @g(i8 127)
  ; ASSERT SUCCEEDS: call void @h(ptr @table)
  ; ASSERT FAILS: call void @h(ptr null)
  ; EXPECT: exit 0          (or: ub [RULE], abort, invalid [RULE], valid, ...)
  ; STDOUT: a line that `main` prints")]
pub struct Args {
    /// IR files, or folders to search for `.ll` files
    #[arg(required = true, value_name = "FILE-or-DIR")]
    paths: Vec<PathBuf>,
    /// The engine
    #[arg(long, default_value = "fast")]
    engine: Engine,
    /// Decides every nondeterministic choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let bench = Bench { settings: args.settings, engine: args.engine, seed: args.seed };
    let (mut total, mut tested, mut without_tests) = (Tally::default(), 0, 0);
    let mut progress = Progress::start();
    for path in &args.paths {
        let mut files = Vec::new();
        if path.is_dir() {
            find_files(path, &mut files)?
        } else {
            files.push(path.clone())
        }
        let tested_before = tested;
        for file in files {
            progress.update(|| format!("{} passed, {} failed", total.passed, total.failed));
            let Tally { passed, failed } = bench.test_file(&file, shell)?;
            *(if passed + failed == 0 { &mut without_tests } else { &mut tested }) += 1;
            total = Tally { passed: total.passed + passed, failed: total.failed + failed };
            if failed > 0 {
                output::line(&visible(&format!("FAILED {}: {failed} of {}", file.display(), passed + failed)))?;
            }
        }
        if tested == tested_before && (path.is_dir() || args.paths.len() == 1) {
            let error = Diagnostic::error("no-assertions", format!("{} has no assertion", path.display()));
            shell.emit(&error.help("write one as `; ASSERT EQ: i64 4 = call i64 @f(i64 3)` or `; EXPECT: exit 0`"));
            total.failed += 1;
        }
    }
    shell.report.set("passed", total.passed);
    shell.report.set("failed", total.failed);
    let mut summary = format!("{} passed, {} failed, in {}", total.passed, total.failed, count(tested, "file"));
    if without_tests > 0 {
        summary += &format!("; no assertion in {}", count(without_tests, "file"));
    }
    output::line(&summary)?;
    Ok(if total.failed == 0 && total.passed > 0 { PASSED } else { FAILED })
}

/// Adds the `.ll` files under `folder`, in order of name. Hidden folders and links to folders are not entered.
fn find_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Failure> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| Failure::system(&format!("cannot list {}", folder.display()), &error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_files(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
    Ok(())
}
