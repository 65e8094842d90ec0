//! The assertions in the comments of IR files, as `llvet test` checks them.
//!
//! ```
//! # let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("twice.ll");
//! std::fs::write(&path, "
//! define i8 @twice(i8 %n) { %r = shl i8 %n, 1  ret i8 %r }
//! ; ASSERT EQ: i8 6 = call i8 @twice(i8 3)
//! ; ASSERT EQ: i8 9 = call i8 @twice(i8 4)
//! ").unwrap();
//! let tally = llvet::testing::Tester::new().test_file(&path)?;
//! assert_eq!((tally.passed, tally.failed, tally.faults[0].line()), (1, 1, Some(4)));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use llvet_diagnostic::Sources;

use crate::api::watcher::{Watcher, error_of};
use crate::{Diagnostic, Event, Settings};

/// Judges the `ASSERT` and `EXPECT` comments of files.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tester {
    settings: Settings,
    seed: u64,
    watcher: Watcher,
}

/// What came of one file. One with no assertion has neither passed nor failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tally {
    /// The assertions that hold.
    pub passed: usize,
    /// Those that do not, or are malformed. A file that cannot be read counts as one.
    pub failed: usize,
    /// An error for each of those, followed by what the verifier or the run said.
    pub faults: Vec<Diagnostic>,
}

impl Tester {
    /// A tester that runs each file with that file's own `FLAGS`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds these checks, limits and this engine to those.
    pub fn settings(mut self, settings: &Settings) -> Self {
        self.settings = settings.over(&self.settings);
        self
    }

    /// Decides every nondeterministic choice. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Tells `watcher` of each fault as it is found.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Judges every assertion of a file.
    pub fn test_file(&self, path: impl AsRef<Path>) -> Result<Tally, Diagnostic> {
        let (settings, engine) = (self.settings.flags.clone(), self.settings.engine_kind());
        let tester = llvet_testing::Tester { settings, engine, seed: self.seed };
        let (tally, faults) =
            self.watcher.work_and_keep(Sources::default(), |reporter| tester.test_file(path.as_ref(), reporter))?;
        Ok(Tally { passed: tally.passed, failed: tally.failed, faults })
    }
}

/// The file `path`, or the `.ll` files under that folder in order of name. Hidden and linked folders are left out.
pub fn files_at(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Diagnostic> {
    llvet_testing::test_files_at(path.as_ref()).map_err(error_of)
}
