//! `llvet test`

use std::path::PathBuf;

use llvet::Diagnostic;
use llvet::testing::{self, Tester};
use llvet::text::{count, visible};

use crate::flags::{Engine, SettingFlags};
use crate::terminal::output;
use crate::terminal::progress::Progress;
use crate::terminal::{Ending, Failure, Reporter};

const PASSED: Ending = Ending::new("passed", 0);
const FAILED: Ending = Ending::new("failed", 1);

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
    pub(super) paths: Vec<PathBuf>,
    /// The engine
    #[arg(long, default_value = "fast")]
    engine: Engine,
    /// Decides every nondeterministic choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(args: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    let settings = args.settings.settings()?.engine(args.engine.into());
    let tester = Tester::new().settings(&settings).seed(args.seed).watch(reporter.watcher());
    let (mut passed, mut failed, mut tested, mut without_tests) = (0, 0, 0, 0);
    let mut progress = Progress::start();
    for path in &args.paths {
        let tested_before = tested;
        for file in testing::files_at(path)? {
            progress.update(|| format!("{passed} passed, {failed} failed"));
            let tally = tester.test_file(&file)?;
            let assertions = tally.passed + tally.failed;
            *(if assertions == 0 { &mut without_tests } else { &mut tested }) += 1;
            (passed, failed) = (passed + tally.passed, failed + tally.failed);
            if tally.failed > 0 {
                output::line(&visible(&format!("FAILED {}: {} of {assertions}", file.display(), tally.failed)))?;
            }
        }
        if tested == tested_before && (path.is_dir() || args.paths.len() == 1) {
            let error = Diagnostic::error("no-assertions", format!("{} has no assertion", path.display()));
            let help = "write one as `; ASSERT EQ: i64 4 = call i64 @f(i64 3)` or `; EXPECT: exit 0`";
            reporter.emit(&error.with_help(help));
            failed += 1;
        }
    }
    reporter.set("passed", passed);
    reporter.set("failed", failed);
    let mut summary = format!("{passed} passed, {failed} failed, in {}", count(tested, "file"));
    if without_tests > 0 {
        summary += &format!("; no assertion in {}", count(without_tests, "file"));
    }
    output::line(&summary)?;
    Ok(if failed == 0 && passed > 0 { PASSED } else { FAILED })
}
