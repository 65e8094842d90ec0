//! The one type of everything that the library has to say: misuse, invalid IR, and what a run finds.

use std::fmt;

use llvet_ir::findings::Finding;
use llvet_ir::{FileId, Location};

/// A fault, or a remark about one, with a stable rule name and a place.
///
/// The wording of messages may improve from one release to the next; rule names do not change.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) Box<Contents>);

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Contents {
    pub rule: &'static str,
    message: String,
    location: Location,
    /// The `source_filename` of the module, if this is a mistake in building it.
    pub source_filename: Option<String>,
    function: Option<String>,
    related: Vec<Diagnostic>,
    #[cfg(feature = "reports")]
    pub account: Option<crate::report::Account>,
}

pub(crate) type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

/// Makes a diagnostic. Line 0 stands for no place.
pub fn diagnostic(
    rule: &'static str,
    message: String,
    location: Location,
    function: Option<String>,
    related: Vec<Diagnostic>,
) -> Diagnostic {
    // Each parse has a file id of its own, which must not make equal faults differ. Files are compared by name.
    let location = Location { file: FileId::default(), ..location };
    Diagnostic(Box::new(Contents {
        rule,
        message,
        location,
        source_filename: None,
        function,
        related,
        #[cfg(feature = "reports")]
        account: None,
    }))
}

impl Diagnostic {
    /// The name of the rule that was broken, such as `wrong-type` or `division-by-zero`. A remark has `note`.
    pub fn rule(&self) -> &str {
        self.0.rule
    }

    /// What is wrong, without the place or the rule.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line, from 1: in the text that was parsed, or as given to [`Builder::set_location`](crate::Builder::set_location).
    pub fn line(&self) -> Option<u32> {
        Some(self.0.location.line).filter(|&line| line != 0)
    }

    /// The byte within the line, from 1.
    pub fn column(&self) -> Option<u32> {
        self.line().and(Some(self.0.location.column)).filter(|&column| column != 0)
    }

    /// The function that it is in, without its `@`, if that is known.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The remarks that explain it, and then any further errors in the same module.
    pub fn related(&self) -> &[Diagnostic] {
        &self.0.related
    }

    pub(crate) fn of(finding: Finding, function: Option<String>) -> Self {
        let note = |location, text| diagnostic("note", text, location, None, Vec::new());
        let advice = finding.note.into_iter().chain(finding.help).map(|text| note(Location::default(), text));
        let related = finding.related.map(|(location, text)| note(location, text)).into_iter().chain(advice).collect();
        diagnostic(finding.rule.name(), finding.message, finding.location, function, related)
    }

    /// Says that this is a mistake in building `module`, so that its place is in that one's source file.
    pub(crate) fn in_building(mut self, module: &llvet_ir::Module) -> Self {
        self.0.source_filename = module.source_filename.map(|name| module.symbols.text(name).into_owned());
        self.0.related = self.0.related.into_iter().map(|related| related.in_building(module)).collect();
        self
    }

    /// Fails with the first of `errors`, which carries the others.
    pub(crate) fn refuse(mut errors: impl Iterator<Item = Self>) -> Result {
        let Some(mut first) = errors.next() else { return Ok(()) };
        first.0.related.extend(errors);
        Err(first)
    }
}

/// One line: `3:7: in @main: the divisor is zero [division-by-zero]`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line(), self.column()) {
            (Some(line), Some(column)) => write!(out, "{line}:{column}: ")?,
            (Some(line), None) => write!(out, "{line}: ")?,
            (None, _) => {}
        }
        if let Some(function) = self.function() {
            write!(out, "in @{function}: ")?;
        }
        write!(out, "{} [{}]", self.message(), self.rule())
    }
}

/// The line of [`Display`](fmt::Display), then those of the related diagnostics. It is what `unwrap` shows.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")?;
        self.related().iter().try_for_each(|related| write!(out, "\n  {related}"))
    }
}

impl std::error::Error for Diagnostic {}
