//! Why a module could not be read or linked.

use crate::Location;

/// A fault in the input, with the place to blame.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", location.line, location.column)]
pub struct Error {
    /// The class of fault.
    pub kind: ErrorKind,
    /// Where it is.
    pub location: Location,
    /// What is wrong, in lower case and without a final full stop.
    pub message: String,
    /// A second place that explains it, such as an earlier definition.
    pub related: Option<Location>,
}

impl Error {
    /// An error with no related place.
    pub fn new(kind: ErrorKind, location: Location, message: impl Into<String>) -> Self {
        Self { kind, location, message: message.into(), related: None }
    }
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// The text stops in the middle of a construct.
    UnexpectedEnd,
    /// A construct is grammatical but not allowed, as when operand types differ.
    Invalid,
    /// A name is defined twice.
    Redefinition,
    /// A `%value` or label is used and never defined.
    UndefinedLocal,
    /// An `@name` or `$comdat` is used and never defined.
    UndefinedGlobal,
    /// A `%type` is used and never defined.
    UndefinedType,
    /// A `!N` is used and never defined.
    UndefinedMetadata,
    /// An attribute group `#N` is used and never defined. LLVM ignores that, so it is only ever a note.
    UndefinedAttributes,
    /// An integer literal does not fit its type. LLVM lets it wrap, so it is only ever a note.
    WrappedLiteral,
    /// One of the stated limits is exceeded.
    Limit,
    /// Two modules cannot be combined.
    Link,
    /// The release that a module is printed for cannot say something in it.
    Release,
}
