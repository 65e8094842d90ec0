//! The steps that every part of the parser takes over tokens.

use std::str::FromStr;

use super::lexer::{Kind, Token};
use super::{MAX_NESTING, Parser, Step, fail, invalid};
use crate::{Align, ErrorKind, Location, Name, Symbol};

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token<'a> {
        self.lexer.clone().next_token()
    }

    #[inline]
    pub(super) fn here(&self) -> Location {
        Location { file: self.file, line: self.token.line, column: self.token.column }
    }

    /// The current word, or nothing if the token is not one.
    #[inline]
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    #[inline]
    pub(super) fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    #[inline]
    pub(super) fn eat_if(&mut self, present: bool) -> bool {
        if present {
            self.advance();
        }
        present
    }

    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.eat_if(self.at(mark))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_if(self.word() == word)
    }

    /// Takes the current word if `read` knows it.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        if self.token.kind != Kind::Word {
            return None;
        }
        let value = read(self.token.text)?;
        self.advance();
        Some(value)
    }

    pub(super) fn keyword<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Step<T> {
        self.eat_keyword(read).map_or_else(|| self.expected(what), Ok)
    }

    #[inline]
    pub(super) fn expect(&mut self, mark: u8) -> Step {
        if self.eat(mark) { Ok(()) } else { self.expected_quoted(char::from(mark)) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Step {
        if self.eat_word(word) { Ok(()) } else { self.expected_quoted(word) }
    }

    #[inline]
    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Step<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    #[cold]
    fn expected_quoted(&self, text: impl std::fmt::Display) -> Step {
        self.expected(&format!("'{text}'"))
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Step<T> {
        let text = &self.token.text[..self.token.text.floor_char_boundary(60)];
        let (kind, message) = match self.token.kind {
            Kind::End => (ErrorKind::UnexpectedEnd, format!("expected {what}, found the end of the file")),
            Kind::Unterminated => {
                let construct = if text.starts_with("/*") { "comment" } else { "string" };
                (ErrorKind::UnexpectedEnd, format!("this {construct} is still open at the end of the file"))
            }
            Kind::Stray if !text.bytes().all(|byte| byte.is_ascii_graphic()) => {
                let code = text.chars().next().map_or(0, u32::from);
                (ErrorKind::Syntax, format!("expected {what}, found the character U+{code:04X}"))
            }
            Kind::String => (ErrorKind::Syntax, format!("expected {what}, found a string")),
            kind => {
                let (before, after) = match kind {
                    Kind::LocalName | Kind::LocalNumber => ("%", ""),
                    Kind::GlobalName | Kind::GlobalNumber => ("@", ""),
                    Kind::MetadataName | Kind::MetadataNumber => ("!", ""),
                    Kind::AttributeGroup | Kind::Record => ("#", ""),
                    Kind::ComdatName => ("$", ""),
                    Kind::Summary => ("^", ""),
                    Kind::Label | Kind::LabelNumber => ("", ":"),
                    _ => ("", ""),
                };
                (ErrorKind::Syntax, format!("expected {what}, found '{before}{}{after}'", text.escape_debug()))
            }
        };
        fail(kind, self.here(), message)
    }

    /// Reads one level further into the text.
    #[inline]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.depth == MAX_NESTING {
            return fail(
                ErrorKind::Limit,
                self.here(),
                format!("nesting is deeper than the limit of {MAX_NESTING} levels"),
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads items between commas, up to and including the mark `close`.
    #[inline]
    pub(super) fn each_until(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return self.expected(&format!("',' or '{}'", char::from(close)));
            }
        }
    }

    /// Collects the items between the marks `open` and `close`.
    pub(super) fn list<T>(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Step<T>) -> Step<Vec<T>> {
        let mut items = Vec::new();
        self.expect(open)?;
        self.each_until(close, |parser| item(parser).map(|value| items.push(value)))?;
        Ok(items)
    }

    pub(super) fn parenthesised<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.expect(b'(')?;
        let value = read(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Takes a comma that more operands follow, leaving one that starts the attachments.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.eat_if(self.peek().kind != Kind::MetadataName)
    }

    /// A bare integer that must fit in `T`.
    pub(super) fn number<T: FromStr + TryFrom<u64>>(&mut self) -> Step<T> {
        let hexadecimal = self.word().strip_prefix("u0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        if let Some(number) = hexadecimal.and_then(|number| T::try_from(number).ok()) {
            self.advance();
            return Ok(number);
        }
        if self.token.kind != Kind::Int {
            return self.expected("an integer");
        }
        self.token_number()
    }

    /// Takes the digits of the current token, whatever its sigil.
    #[inline]
    pub(super) fn token_number<T: FromStr>(&mut self) -> Step<T> {
        let Ok(number) = self.token.text.parse() else { return invalid(self.here(), "this number is out of range") };
        self.advance();
        Ok(number)
    }

    /// Takes the text of the current token, whatever its sigil.
    #[inline]
    pub(super) fn token_symbol(&mut self) -> Symbol {
        let token = self.advance();
        self.module.symbols.intern(token.unescaped())
    }

    /// Takes a name or label. The empty name, which LLVM treats as none, is [`Name::None`].
    #[inline]
    pub(super) fn token_name(&mut self) -> Step<Name> {
        if matches!(self.token.kind, Kind::LocalNumber | Kind::GlobalNumber | Kind::LabelNumber) {
            return self.token_number().map(Name::Number);
        }
        let text = self.token.unescaped();
        if text.contains(&0) {
            return invalid(self.here(), "a name cannot contain a NUL byte");
        }
        self.advance();
        Ok(if text.is_empty() { Name::None } else { Name::Text(self.module.symbols.intern(text)) })
    }

    pub(super) fn string(&mut self) -> Step<Symbol> {
        if self.token.kind == Kind::String { Ok(self.token_symbol()) } else { self.expected("a string") }
    }

    /// `word "string"`, if the word is next.
    pub(super) fn string_after(&mut self, word: &str) -> Step<Option<Symbol>> {
        self.eat_word(word).then(|| self.string()).transpose()
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Step<Align> {
        let (location, bytes) = (self.here(), self.number::<u64>()?);
        match Align::new(bytes) {
            Some(align) => Ok(align),
            None if bytes.is_power_of_two() => invalid(location, "alignment is larger than 4294967296"),
            None => invalid(location, format!("alignment {bytes} is not a power of two")),
        }
    }

    /// `addrspace(N)`, if it is next.
    pub(super) fn address_space(&mut self) -> Step<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesised(|parser| {
            let (location, layout) = (parser.here(), parser.module.data_layout());
            let space = match (parser.token.kind, parser.token.text) {
                (Kind::String, "A") => layout.alloca_address_space,
                (Kind::String, "G") => layout.globals_address_space,
                (Kind::String, "P") => layout.program_address_space,
                _ => match parser.number::<u32>()? {
                    space if space < 1 << 24 => return Ok(Some(space)),
                    _ => return invalid(location, "an address space must fit in 24 bits"),
                },
            };
            parser.advance();
            Ok(Some(space))
        })
    }

    /// Gives an unnamed definition the next number, or checks the one that it states.
    pub(super) fn assign_number(name: Name, next: &mut u32, sigil: char, location: Location) -> Step<Name> {
        let number = match name {
            Name::Text(_) => return Ok(name),
            Name::None => *next,
            Name::Number(number) if number >= *next => number,
            Name::Number(number) => {
                return invalid(
                    location,
                    format!("'{sigil}{number}' is out of order: expected '{sigil}{next}' or greater"),
                );
            }
        };
        let Some(following) = number.checked_add(1) else { return invalid(location, "this number is out of range") };
        *next = following;
        Ok(Name::Number(number))
    }
}
