//! A program as it is written. Names and literals are still tokens.

use crate::Position;
use crate::lexer::Token;

/// A function's fragments, of which there is at least one. The first is its entry.
pub(crate) type ParsedFunction<'a> = Vec<Fragment<'a>>;

pub(crate) struct Fragment<'a> {
    pub name: Token<'a>,
    pub params: Vec<Token<'a>>,
    pub lets: Vec<(Token<'a>, Rhs<'a>)>,
    /// With the position of its keyword.
    pub exit: (Position, ParsedExit<'a>),
}

pub(crate) enum Rhs<'a> {
    Value(Token<'a>),
    Call(Call<'a>),
    Select { index: Token<'a>, tuple: Token<'a> },
    Alloc(Position, Vec<Token<'a>>),
}

/// A name with arguments: a call or a `goto`.
pub(crate) struct Call<'a> {
    pub name: Token<'a>,
    pub args: Vec<Token<'a>>,
}

pub(crate) enum ParsedExit<'a> {
    Goto(Call<'a>),
    If(Token<'a>, [Call<'a>; 2]),
    Ret(Token<'a>),
    Apply(Call<'a>),
}
