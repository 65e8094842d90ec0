//! The static errors of the CFG language.

/// A place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// An integer or a field's index is too large.
    Range,
    /// A name is unknown, or is not a value.
    Unbound,
    /// A name is defined twice.
    Duplicate,
    /// A `goto` has no fragment to go to.
    Label,
    /// A call or `goto` has the wrong number of arguments.
    Arity,
    /// There is no `main` without parameters.
    Main,
}

impl ErrorKind {
    /// The stable name that reports carry.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Range => "range",
            Self::Unbound => "unbound",
            Self::Duplicate => "duplicate",
            Self::Label => "label",
            Self::Arity => "arity",
            Self::Main => "main",
        }
    }
}

/// A fault in a program's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Its class.
    pub kind: ErrorKind,
    /// The offending token.
    pub at: Position,
    /// What is wrong.
    pub message: String,
    /// The definition that it conflicts with.
    pub definition: Option<Position>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, at: Position, message: impl Into<String>) -> Self {
        Self { kind, at, message: message.into(), definition: None }
    }
}
