//! What reading, verifying and linting say about a module, and the rules that they say it under.

mod rules;

pub use rules::Rule;

use crate::{Error, ErrorKind, Location};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The module is not valid, and must not be run or transformed.
    Error,
    /// The module is valid, but something in it is surely wrong.
    Warning,
    /// Nothing is wrong with the module.
    Note,
}

/// One thing to tell the user about their input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule that it comes under.
    pub rule: Rule,
    /// Its rule's severity, unless the context raises it.
    pub severity: Severity,
    /// The place to blame. Line 0 stands for the whole file, or for something built in memory.
    pub location: Location,
    /// What is wrong, in lower case and without a final full stop.
    pub message: String,
    /// Another place that explains it, and what is there.
    pub related: Option<(Location, String)>,
    /// A further fact.
    pub note: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Finding {
    /// A finding that has no place yet.
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        let (location, related, note, help) = Default::default();
        Self { rule, severity: rule.severity(), location, message: message.into(), related, note, help }
    }

    /// The same, placed at `location`.
    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// The same, pointing also to `location`.
    pub fn with_related(self, location: Location, text: impl Into<String>) -> Self {
        Self { related: Some((location, text.into())), ..self }
    }

    /// The same, with advice.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether it makes the module invalid.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {} [{}]", self.location.line, self.location.column, self.message, self.rule.name())
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        let rule = match error.kind {
            ErrorKind::Syntax => Rule::Syntax,
            ErrorKind::UnexpectedEnd => Rule::Truncated,
            ErrorKind::Invalid => Rule::IllFormed,
            ErrorKind::Redefinition => Rule::Redefinition,
            ErrorKind::UndefinedLocal
            | ErrorKind::UndefinedGlobal
            | ErrorKind::UndefinedType
            | ErrorKind::UndefinedMetadata => Rule::UndefinedName,
            ErrorKind::UndefinedAttributes => Rule::UndefinedAttributeGroup,
            ErrorKind::WrappedLiteral => Rule::LiteralOutOfRange,
            ErrorKind::Limit => Rule::InputLimit,
            ErrorKind::Link => Rule::Link,
            ErrorKind::Release => Rule::Release,
        };
        let related = error.related.map(|location| (location, "it conflicts with this".to_owned()));
        Self { related, ..Self::new(rule, error.message).at(error.location) }
    }
}
