//! Splits the text into tokens, counting lines as it goes.
//!
//! Keywords are left as words for the parser to match, because almost every one is special in just one place.

use std::borrow::Cow;

use logos::{Filter, Logos, Skip};

/// The longest match wins, and of equally long ones the highest priority.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(extras = Line)]
#[logos(subpattern part = r"[-a-zA-Z$._0-9]")]
#[logos(subpattern name = r"[-a-zA-Z$._](?&part)*")]
#[logos(skip r"[ \t\r\x00]+")]
#[logos(skip(r";[^\n\r]*", allow_greedy = true))]
#[logos(skip("\n", next_line))]
pub(super) enum Kind {
    End,
    /// Text that is no token.
    #[regex(r"(\.|\$[0-9])(?&part)*|\^(?&name)")]
    Stray,
    /// A string or comment that the text ends in.
    #[regex(r#"[%@$]?"[^"]*"#)]
    #[token("/*", block_comment)]
    Unterminated,
    #[regex(r"[a-zA-Z_](?&part)*")]
    Word,
    /// `name:` or `"name":`
    #[regex(r#"((?&part)+|"[^"]*"):"#)]
    Label,
    /// `7:`
    #[regex(r"[0-9]+:", priority = 10)]
    LabelNumber,
    #[regex(r#"%((?&name)|"[^"]*")"#)]
    LocalName,
    #[regex(r"%[0-9]+")]
    LocalNumber,
    #[regex(r#"@((?&name)|"[^"]*")"#)]
    GlobalName,
    #[regex(r"@[0-9]+")]
    GlobalNumber,
    #[regex(r#"\$((?&name)|"[^"]*")"#)]
    ComdatName,
    #[regex(r"![-a-zA-Z$._\\]((?&part)|\\)*")]
    MetadataName,
    #[regex(r"![0-9]+")]
    MetadataNumber,
    /// `#7`
    #[regex(r"#[0-9]+")]
    AttributeGroup,
    /// `#dbg_value`
    #[regex(r"#(?&name)")]
    Record,
    /// `^7`
    #[regex(r"\^[0-9]+")]
    Summary,
    #[regex(r#""[^"]*""#)]
    String,
    /// Decimal digits, perhaps after a minus sign. The `x` of `[4x i8]` is given back.
    #[regex(r"-?[0-9]+x?", priority = 10)]
    Int,
    /// Any other literal that starts with a digit or a sign.
    #[regex(r"[-+0-9](?&part)*([eEpP]\+[0-9]*)?")]
    Float,
    #[token("...")]
    Ellipsis,
    /// One punctuation character.
    #[regex(r"[,=()\[\]{}<>*|:!]", |lexer| lexer.slice().as_bytes()[0])]
    Mark(u8),
}

/// The line that the lexer has reached.
#[derive(Clone, Copy)]
pub(super) struct Line {
    number: u32,
    start: usize,
}

impl Line {
    /// Moves past `passed`, which is at `offset` and may hold line breaks.
    fn pass(&mut self, passed: &str, offset: usize) {
        for (index, _) in passed.match_indices('\n') {
            *self = Self { number: self.number + 1, start: offset + index + 1 };
        }
    }
}

fn next_line(lexer: &mut logos::Lexer<Kind>) -> Skip {
    lexer.extras = Line { number: lexer.extras.number + 1, start: lexer.span().end };
    Skip
}

/// Skips the comment, unless it never ends.
fn block_comment(lexer: &mut logos::Lexer<Kind>) -> Filter<()> {
    let Some(length) = lexer.remainder().find("*/") else {
        lexer.bump(lexer.remainder().len());
        return Filter::Emit(());
    };
    lexer.bump(length + 2);
    lexer.extras.pass(lexer.slice(), lexer.span().start);
    Filter::Skip
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// The text without sigil, quotes or colon.
    pub text: &'a str,
    pub line: u32,
    pub column: u32,
}

impl<'a> Token<'a> {
    /// The text with its escapes, `\\` and `\XX`, replaced.
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        let mut rest = self.text.as_bytes();
        if !rest.contains(&b'\\') {
            return Cow::Borrowed(rest);
        }
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.first() {
            let (byte, length) = match rest {
                [b'\\', b'\\', ..] => (first, 2),
                [b'\\', high, low, ..] => {
                    digit(high).zip(digit(low)).map_or((first, 1), |(h, l)| ((h * 16 + l) as u8, 3))
                }
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        Cow::Owned(bytes)
    }
}

/// Whether `byte` may be in a name that has no quotes.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

#[derive(Clone)]
pub(super) struct Lexer<'a>(logos::Lexer<'a, Kind>);

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(Kind::lexer_with_extras(text, Line { number: 1, start: 0 }))
    }

    /// A lexer at the start of the same text.
    pub fn restarted(&self) -> Self {
        Self::new(self.0.source())
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.0.span().end
    }

    pub fn next_token(&mut self) -> Token<'a> {
        let Some(matched) = self.0.next() else { return self.end() };
        let (kind, whole, start) = (matched.unwrap_or(Kind::Stray), self.0.slice(), self.0.span().start);
        let (line, column) = (self.0.extras.number, (start - self.0.extras.start) as u32 + 1);
        let mut text = match kind {
            Kind::Label | Kind::LabelNumber => &whole[..whole.len() - 1],
            Kind::Int if whole.ends_with('x') => self.give_back_last_byte(),
            Kind::LocalName | Kind::LocalNumber | Kind::GlobalName | Kind::GlobalNumber | Kind::ComdatName => {
                &whole[1..]
            }
            Kind::MetadataName | Kind::MetadataNumber | Kind::AttributeGroup | Kind::Record | Kind::Summary => {
                &whole[1..]
            }
            Kind::String => whole,
            _ => return Token { kind, text: whole, line, column },
        };
        if text.starts_with('"') {
            self.0.extras.pass(whole, start);
            text = &text[1..text.len() - 1];
        }
        Token { kind, text, line, column }
    }

    /// Leaves the last byte of the token for the next one, and returns the rest.
    #[cold]
    fn give_back_last_byte(&mut self) -> &'a str {
        let (source, span) = (self.0.source(), self.0.span());
        self.0 = Kind::lexer_with_extras(source, self.0.extras);
        self.0.bump(span.end - 1);
        &source[span.start..span.end - 1]
    }

    /// The end is placed after the last visible character, where a report has a line to show.
    #[cold]
    fn end(&self) -> Token<'a> {
        let text = self.0.source();
        let visible = text.trim_end().len();
        let line = self.0.extras.number.saturating_sub(text[visible..].matches('\n').count() as u32).max(1);
        let line_start = text[..visible].rfind('\n').map_or(0, |index| index + 1);
        Token { kind: Kind::End, text: "", line, column: (visible - line_start) as u32 + 1 }
    }
}
