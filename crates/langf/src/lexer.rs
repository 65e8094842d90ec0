//! Splits the text into tokens, and decodes string literals.

use crate::{Error, ErrorKind, Position};

const RESERVED: [&str; 10] = ["fun", "and", "let", "alloc", "if", "then", "else", "ret", "apply", "goto"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenClass {
    Name,
    Integer,
    String,
    /// A reserved word or a punctuation mark.
    Fixed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub class: TokenClass,
    pub text: &'a str,
    pub at: Position,
}

pub(crate) struct Lexer<'a> {
    rest: &'a str,
    at: Position,
    last: Position,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let start = Position { line: 1, column: 1 };
        Self { rest: text, at: start, last: start }
    }

    /// The next token. The end of the text has the position of the last one.
    pub fn next_token(&mut self) -> Result<Token<'a>, Error> {
        loop {
            let (bytes, at) = (self.rest.as_bytes(), self.at);
            let run = |belongs: fn(&u8) -> bool| 1 + bytes[1..].iter().take_while(|byte| belongs(byte)).count();
            let (class, length) = match bytes {
                [] => return Ok(Token { class: TokenClass::End, text: "", at: self.last }),
                [b' ' | b'\t'..=b'\r', ..] => (None, 1),
                [b'/', b'/', ..] => (None, run(|&byte| byte != b'\n')),
                [b'(' | b')' | b'{' | b'}' | b'[' | b']' | b',' | b'=' | b'#', ..] => (Some(TokenClass::Fixed), 1),
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (Some(TokenClass::Integer), run(u8::is_ascii_digit)),
                [b'"', ..] => (Some(TokenClass::String), decode(self.rest, at)?.1),
                [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => {
                    let length = run(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                    (
                        Some(if RESERVED.contains(&&self.rest[..length]) {
                            TokenClass::Fixed
                        } else {
                            TokenClass::Name
                        }),
                        length,
                    )
                }
                _ => {
                    let character = self.rest.chars().next().unwrap_or_default();
                    return Err(Error::new(ErrorKind::Syntax, at, format!("unexpected character {character:?}")));
                }
            };
            let text;
            (text, self.rest) = self.rest.split_at(length);
            self.at = match text {
                "\n" => Position { line: at.line + 1, column: 1 },
                _ => Position { column: at.column + length as u32, ..at },
            };
            if let Some(class) = class {
                self.last = at;
                return Ok(Token { class, text, at });
            }
        }
    }
}

/// The bytes of the literal that starts `text`, and its length there.
pub(crate) fn decode(text: &str, at: Position) -> Result<(Vec<u8>, usize), Error> {
    let (mut bytes, mut offset) = (Vec::new(), 1);
    loop {
        let fault =
            |message| Error::new(ErrorKind::Syntax, Position { column: at.column + offset as u32, ..at }, message);
        let digit = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
        let (byte, length) = match text.as_bytes()[offset..] {
            [b'"', ..] => return Ok((bytes, offset + 1)),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 4)
            }
            [b'\\', ..] => return Err(fault(r#"the escapes are \n, \t, \", \\ and \xHH"#)),
            [byte @ b' '..=b'~', ..] => (byte, 1),
            [] | [b'\n' | b'\r', ..] => {
                return Err(Error::new(ErrorKind::Syntax, at, "the string is not closed on its line"));
            }
            _ => return Err(fault(r"a string holds printable ASCII only; write other bytes as \xHH")),
        };
        bytes.push(byte);
        offset += length;
    }
}
