//! Reads the text of LLVM 10 to 23 into a [`Module`] in LLVM 22's forms.
//!
//! The parser refuses what LLVM's parser refuses, and goes on after any fault that leaves the grammar intact. Rules
//! about the structure of a whole function or module are the verifier's. It recurses only where the text nests, up to
//! [`MAX_NESTING`] levels.

mod attribute_groups;
mod attributes;
mod body;
mod call;
mod constants;
mod cursor;
pub(crate) mod dwarf;
mod expression;
mod fields;
mod finish;
mod globals;
mod header;
mod instruction;
mod lexer;
mod locals;
mod memory;
mod metadata;
mod names;
mod numbers;
mod operation;
mod recovery;
mod refusal;
pub(crate) mod schema;
mod terminator;
mod top_level;
mod types;

pub(crate) use self::lexer::is_name_byte;
use self::lexer::{Lexer, Token};
use self::refusal::Damage;
pub use self::refusal::Refusal;
use crate::upgrade::Deferred;
use crate::{Error, ErrorKind, FileId, Location, Module, Type, Value};

/// The most text that one file may have.
pub const MAX_TEXT_BYTES: usize = 1 << 30;

/// How deep types, constants and metadata may nest in the text. Chains through names have no limit.
pub const MAX_NESTING: u32 = 4096;

/// A thread stack that is enough to read, link and print at [`MAX_NESTING`], in any build profile.
pub const STACK_SIZE: usize = 256 << 20;

/// Leniencies for text from which parts were filtered out. Each use of one leaves a note.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions {
    /// Drops the attachments, debug records and named metadata that lead to an undefined `!N`.
    pub ignore_undefined_metadata: bool,
    /// Declares each undefined `@name`: as a function of its first call's type, or else as an external byte.
    pub declare_undefined_globals: bool,
    /// Takes each undefined `$comdat` to be `any`.
    pub declare_undefined_comdats: bool,
}

/// A module, with what was forgiven in reading it.
#[derive(Debug)]
pub struct Parsed {
    /// The module.
    pub module: Module,
    /// The faults that were passed over. An undefined attribute group is always one, since LLVM ignores it.
    pub notes: Vec<Error>,
}

/// Reads a module, or gives its first error. Call it on a thread with [`STACK_SIZE`] of stack if the text may nest deeply.
pub fn parse(text: &str, file: FileId) -> Result<Module, Error> {
    parse_with(text, file, &ParseOptions::default()).map(|parsed| parsed.module)
}

/// Reads a module as [`parse`] does, with leniencies.
pub fn parse_with(text: &str, file: FileId, options: &ParseOptions) -> Result<Parsed, Error> {
    parse_all(text, file, options).map_err(|refusal| refusal.errors()[0].clone())
}

/// Reads a module as [`parse_with`] does, or gives all its errors.
pub fn parse_all(text: &str, file: FileId, options: &ParseOptions) -> Result<Parsed, Box<Refusal>> {
    let is_too_large = text.len() > MAX_TEXT_BYTES;
    let mut parser = Parser::new(if is_too_large { "" } else { text }, file, *options);
    let reading = if is_too_large {
        fail(ErrorKind::Limit, Location { file, line: 1, column: 1 }, "the text is larger than the limit of 1 GiB")
    } else {
        parser.top_level().and_then(|()| parser.finish())
    };
    parser.damage.is_incomplete |= !parser.passes(reading);
    if parser.damage.errors.is_empty() {
        return Ok(Parsed { module: parser.module, notes: parser.notes });
    }
    Err(Refusal::new(parser.damage, parser.module))
}

/// Boxing the error keeps the result of every small parsing step in registers.
type Step<T = ()> = Result<T, Box<Error>>;

/// A value with the type that was written before it.
#[derive(Clone, Copy)]
struct Operand {
    ty: Type,
    value: Value,
    location: Location,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    file: FileId,
    depth: u32,
    options: ParseOptions,
    module: Module,
    notes: Vec<Error>,
    damage: Damage,
    types: types::TypeNames,
    globals: names::GlobalNames,
    nodes: metadata::NodeNumbers,
    attributes: attribute_groups::AttributeState,
    fields: fields::FieldState,
    /// The function whose body is being read.
    body: Option<body::ParsedBody>,
    /// The constant expressions that LLVM 22 no longer has.
    deferred: Deferred,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, file: FileId, options: ParseOptions) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            token: lexer.next_token(),
            lexer,
            file,
            depth: 0,
            options,
            module: Module::default(),
            notes: Vec::new(),
            damage: Damage::default(),
            types: Default::default(),
            globals: Default::default(),
            nodes: Default::default(),
            attributes: Default::default(),
            fields: Default::default(),
            body: None,
            deferred: Default::default(),
        }
    }
}

#[cold]
fn fail<T>(kind: ErrorKind, location: Location, message: impl Into<String>) -> Step<T> {
    Err(Box::new(Error::new(kind, location, message)))
}

#[cold]
fn invalid<T>(location: Location, message: impl Into<String>) -> Step<T> {
    fail(ErrorKind::Invalid, location, message)
}

#[cold]
fn fail_with_related<T>(kind: ErrorKind, location: Location, related: Location, message: String) -> Step<T> {
    Err(Box::new(Error { kind, location, message, related: Some(related) }))
}

#[cold]
fn redefinition<T>(location: Location, earlier: Location, what: impl std::fmt::Display) -> Step<T> {
    let message = format!("redefinition of {what}, which line {} defines", earlier.line);
    fail_with_related(ErrorKind::Redefinition, location, earlier, message)
}
