//! Splits the text into tokens, counting lines as it goes.
//!
//! Keywords are left as words for the parser to match, because almost every one is special in just one place.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    End,
    /// Text that is no token.
    Stray,
    /// A string or comment that the text ends in.
    Unterminated,
    Word,
    /// `name:` or `"name":`
    Label,
    /// `7:`
    LabelNumber,
    LocalName,
    LocalNumber,
    GlobalName,
    GlobalNumber,
    ComdatName,
    MetadataName,
    MetadataNumber,
    /// `#7`
    AttributeGroup,
    /// `#dbg_value`
    Record,
    /// `^7`
    Summary,
    String,
    /// Decimal digits, perhaps after a minus sign.
    Int,
    /// Any other literal that starts with a digit or a sign.
    Float,
    Ellipsis,
    /// One punctuation character.
    Mark(u8),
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

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// Whether `byte` may be in a name that has no quotes.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    line: u32,
    line_start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, line: 1, line_start: 0 }
    }

    /// A lexer at the start of the same text.
    pub fn restarted(&self) -> Self {
        Self::new(self.text)
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The byte at `index`, or 0 past the end.
    #[inline]
    fn byte(&self, index: usize) -> u8 {
        self.text.as_bytes().get(index).copied().unwrap_or(0)
    }

    #[inline]
    fn end_of_run(&self, mut index: usize, accept: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while index < bytes.len() && accept(bytes[index]) {
            index += 1;
        }
        index
    }

    /// Moves to `end`, past text that may hold line breaks.
    fn skip_lines_to(&mut self, end: usize) {
        for (offset, _) in self.text[self.position..end].match_indices('\n') {
            self.line += 1;
            self.line_start = self.position + offset + 1;
        }
        self.position = end;
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while let Some(&byte) = self.text.as_bytes().get(self.position) {
            match byte {
                b' ' | b'\t' | b'\r' | 0 => self.position += 1,
                b'\n' => {
                    self.position += 1;
                    self.line += 1;
                    self.line_start = self.position;
                }
                b';' => self.position = self.end_of_run(self.position, |byte| byte != b'\n' && byte != b'\r'),
                b'/' if self.byte(self.position + 1) == b'*' => match self.text[self.position + 2..].find("*/") {
                    Some(length) => self.skip_lines_to(self.position + length + 4),
                    None => return,
                },
                _ => return,
            }
        }
    }

    pub fn next_token(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.position;
        let (line, column) = (self.line, (start - self.line_start) as u32 + 1);
        let (kind, text) = match self.byte(start) {
            mark @ (b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b':') => {
                self.take(Kind::Mark(mark), start, start + 1)
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' | b'0'..=b'9' | b'-' | b'+' => self.bare(start),
            b'%' => self.after_sigil(start, Kind::LocalName, Kind::LocalNumber),
            b'@' => self.after_sigil(start, Kind::GlobalName, Kind::GlobalNumber),
            b'#' => self.after_sigil(start, Kind::Record, Kind::AttributeGroup),
            b'^' => self.after_sigil(start, Kind::Stray, Kind::Summary),
            b'!' => self.after_bang(start),
            b'"' => match self.quoted(start, Kind::String) {
                (Kind::String, text) if self.byte(self.position) == b':' => {
                    self.position += 1;
                    (Kind::Label, text)
                }
                token => token,
            },
            0 => return self.end(),
            b'/' if self.byte(start + 1) == b'*' => self.take(Kind::Unterminated, start, self.text.len()),
            _ => self.stray(start),
        };
        Token { kind, text, line, column }
    }

    /// The end is placed after the last visible character, where a report has a line to show.
    #[cold]
    fn end(&self) -> Token<'a> {
        let visible = self.text.trim_end().len();
        let line = self.line.saturating_sub(self.text[visible..].matches('\n').count() as u32).max(1);
        let line_start = self.text[..visible].rfind('\n').map_or(0, |index| index + 1);
        Token { kind: Kind::End, text: "", line, column: (visible - line_start) as u32 + 1 }
    }

    #[inline]
    fn take(&mut self, kind: Kind, start: usize, end: usize) -> (Kind, &'a str) {
        self.position = end;
        (kind, &self.text[start..end])
    }

    #[cold]
    fn stray(&mut self, start: usize) -> (Kind, &'a str) {
        self.take(Kind::Stray, start, self.text.ceil_char_boundary(start + 1))
    }

    fn quoted(&mut self, quote: usize, kind: Kind) -> (Kind, &'a str) {
        match self.text[quote + 1..].find('"') {
            Some(length) => {
                self.skip_lines_to(quote + length + 2);
                (kind, &self.text[quote + 1..][..length])
            }
            None => self.take(Kind::Unterminated, quote, self.text.len()),
        }
    }

    #[inline]
    fn after_sigil(&mut self, sigil: usize, named: Kind, numbered: Kind) -> (Kind, &'a str) {
        let start = sigil + 1;
        match self.byte(start) {
            b'0'..=b'9' => self.take(numbered, start, self.end_of_run(start, |byte| byte.is_ascii_digit())),
            b'"' => self.quoted(start, named),
            byte if is_name_byte(byte) => self.take(named, start, self.end_of_run(start, is_name_byte)),
            _ => self.stray(sigil),
        }
    }

    #[inline]
    fn after_bang(&mut self, bang: usize) -> (Kind, &'a str) {
        let (start, in_name) = (bang + 1, |byte| is_name_byte(byte) || byte == b'\\');
        match self.byte(start) {
            b'0'..=b'9' => self.take(Kind::MetadataNumber, start, self.end_of_run(start, |byte| byte.is_ascii_digit())),
            byte if in_name(byte) => self.take(Kind::MetadataName, start, self.end_of_run(start, in_name)),
            _ => self.take(Kind::Mark(b'!'), bang, start),
        }
    }

    /// A label, word, number, comdat name or ellipsis.
    #[inline]
    fn bare(&mut self, start: usize) -> (Kind, &'a str) {
        let first = self.byte(start);
        let end = self.end_of_run(start + 1, is_name_byte);
        if self.byte(end) == b':' && first != b'+' {
            let text = &self.text[start..end];
            self.position = end + 1;
            return (
                if text.bytes().all(|byte| byte.is_ascii_digit()) { Kind::LabelNumber } else { Kind::Label },
                text,
            );
        }
        match first {
            b'$' if !self.byte(start + 1).is_ascii_digit() => self.after_sigil(start, Kind::ComdatName, Kind::Stray),
            b'.' if &self.text[start..end] == "..." => self.take(Kind::Ellipsis, start, end),
            b'.' | b'$' => self.take(Kind::Stray, start, end),
            b'0'..=b'9' | b'-' | b'+' => self.number(start, end),
            _ => self.take(Kind::Word, start, end),
        }
    }

    fn number(&mut self, start: usize, mut end: usize) -> (Kind, &'a str) {
        let digits = start + usize::from(self.byte(start) == b'-');
        let digits_end = self.end_of_run(digits, |byte| byte.is_ascii_digit());
        // As in `[4x i8]`, a word may follow an integer directly.
        if digits_end > digits && (digits_end == end || &self.text[digits_end..end] == "x") {
            return self.take(Kind::Int, start, digits_end);
        }
        if self.byte(end) == b'+' && matches!(self.byte(end - 1), b'e' | b'E' | b'p' | b'P') {
            end = self.end_of_run(end + 1, |byte| byte.is_ascii_digit());
        }
        self.take(Kind::Float, start, end)
    }
}
