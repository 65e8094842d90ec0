//! Printing for an older release of LLVM.

use std::fmt;
use std::str::FromStr;

use llvet_ir::{self as ir, Location};

use crate::diagnostic::diagnostic;
use crate::{Diagnostic, Module};
use llvet_ir::with_deep_stack;

/// A major release of LLVM that llvet prints for. The default is the newest.
///
/// It parses from `19`, or from a whole version such as `19.1.7`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(ir::Release);

impl Release {
    /// The release with this major version, if llvet prints for it.
    pub fn new(major: u32) -> Option<Self> {
        ir::Release::new(major).map(Self)
    }

    /// All of them, from the oldest.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..=ir::Release::NEWEST.major()).filter_map(Self::new)
    }

    /// Its major version.
    pub fn major(self) -> u32 {
        self.0.major()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Release {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        text.parse().map(Self).map_err(|why| diagnostic("usage", why, Location::default(), None, Vec::new()))
    }
}

impl Module {
    /// The text as `release` reads it, without the promises and hints that it lacks.
    ///
    /// It is an error if the module is invalid, or holds something that the release cannot say.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// let module = llvet::Module::parse("define i8 @f(i8 %x) {\n  %y = or disjoint i8 %x, 1\n  ret i8 %y\n}")?;
    /// assert!(module.print_for("16".parse()?)?.contains("%y = or i8 %x, 1"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn print_for(&self, release: Release) -> Result<String, Diagnostic> {
        self.verify()?;
        with_deep_stack(|| ir::print_for(&self.ir, release.0)).map_err(|error| self.texts.describe(error.into()))
    }

    /// The text that `Display` gives, unless statepoints relocate plain pointers, as only LLVM 14 and older allow. Such
    /// a module is printed [for](Self::print_for) the newest release, which casts them.
    pub fn print_upgraded(&self) -> Result<String, Diagnostic> {
        if ir::relocates_plain_pointers(&self.ir) { self.print_for(Release::default()) } else { Ok(self.to_string()) }
    }
}

/// Whether LLVM 22 reads all of a small module as it prints. The parser also knows the words of later releases.
pub(crate) fn is_current(scratch: &ir::Module) -> bool {
    ir::print_for(scratch, ir::Release::NEWEST).is_ok_and(|text| text == ir::print(scratch))
}

/// What a release stands for.
pub fn ir_release(release: Release) -> ir::Release {
    release.0
}
