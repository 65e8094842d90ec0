//! Known faults, which a run counts and passes over.

use std::fs;
use std::path::Path;

use llvet_builder::internal::reported;
use llvet_diagnostic::Sources;
use llvet_run::suppressions::{Suppression, parse};

use crate::api::watcher::usage;
use crate::{Category, Diagnostic};

/// The contents of a file for `--suppress`: lines of `RULE fun:GLOB` or `RULE src:GLOB`, and `#` comments.
///
/// ```
/// use llvet::{Module, Outcome, Runner, Suppressions};
///
/// let module = Module::parse("define i32 @main() {\n  store i8 0, ptr null\n  ret i32 3\n}")?;
/// let known = Suppressions::parse("known.supp", "null-access fun:ma*")?;
/// let run = Runner::new().suppress(&known).run(&module)?;
/// assert_eq!((run.outcome, run.suppressed[0].count), (Outcome::Exit(3), 1));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Suppressions(pub(super) Vec<Suppression>);

impl Suppressions {
    /// Reads a file. A bad line is an error that quotes it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let name = path.as_ref().display().to_string();
        let bytes = fs::read(path).map_err(|error| usage(format!("cannot read the suppressions {name}: {error}")))?;
        Self::parse(&name, bytes)
    }

    /// The same for the contents of a file that is called `name`.
    pub fn parse(name: &str, contents: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let mut sources = Sources::default();
        let parsed = parse(name, contents.as_ref(), &mut sources);
        parsed.map(Self).map_err(|error| reported(&error, &sources, Category::Usage))
    }
}

/// A suppression that a run used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suppressed {
    /// The name of its file.
    pub file: String,
    /// Its line there, from 1.
    pub line: u32,
    /// That line, without its comment.
    pub text: String,
    /// How many faults it covered.
    pub count: u64,
}

impl Suppressed {
    pub(super) fn new(Suppression { place, text, .. }: &Suppression, count: u64) -> Self {
        Self { file: place.file.clone(), line: place.line, text: text.clone(), count }
    }
}
