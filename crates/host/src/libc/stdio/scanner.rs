//! Matches text against a `scanf` format.

use std::ops::{Range, RangeInclusive};

use llvet_semantics::Scalar;

use super::scan_source::Source;
use super::specification::{Cursor, Length, invalid_conversion, require_known};
use crate::call::{Call, Errno, Failure, Targets};
use crate::libc::ctype::{CharacterClass, is_space};
use crate::libc::encoding::Encoding;
use crate::libc::number::parse::{self, Signedness, Syntax};
use crate::libc::wide::unicode::is_in_class;

/// What a scan has found.
pub(super) struct Scan {
    pub(super) assignments: Vec<Assignment>,
    /// What `scanf` returns.
    pub(super) result: i32,
}

pub(super) struct Assignment {
    /// That of the argument that points to the variable.
    pub(super) index: usize,
    /// The conversion's place in the format.
    pub(super) span: Range<usize>,
    /// Whether the variable gets a pointer to a new block.
    pub(super) allocates: bool,
    pub(super) item: Item,
}

pub(super) enum Item {
    Number(Scalar),
    /// An integer that the variable cannot hold, which is UB (C17 7.21.6.2), and what glibc stores for it.
    TooLarge {
        number: Scalar,
        numeral: Vec<u8>,
    },
    Bytes(Vec<u8>),
    Wide(Vec<u32>),
}

/// Why scanning ends early.
enum Halt {
    EndOfInput,
    Mismatch,
    Failure(Failure),
}

impl<T: Into<Failure>> From<T> for Halt {
    fn from(failure: T) -> Self {
        Self::Failure(failure.into())
    }
}

/// The characters that a `%[` conversion takes.
struct Set {
    ranges: Vec<RangeInclusive<u32>>,
    is_negated: bool,
}

struct Scanner<'a, 'c> {
    c: &'a mut Call<'c>,
    source: &'a mut Source,
    syntax: Syntax,
    scan: Scan,
    /// The number that the running conversion has read, and how many characters it may read.
    token: Vec<u8>,
    width: usize,
    /// `errno` as it was at the end of the text, if it has changed since.
    errno_at_end: Option<Errno>,
}

pub(super) fn scan(c: &mut Call<'_>, source: &mut Source, format: &[u8], syntax: Syntax) -> Result<Scan, Failure> {
    let scan = Scan { assignments: Vec::new(), result: 0 };
    let mut scanner = Scanner { c, source, syntax, scan, token: Vec::new(), width: 0, errno_at_end: None };
    match scanner.run(&mut Cursor { text: format, at: 0 }) {
        Err(Halt::Failure(Failure::Errno(errno))) => scanner.c.set_errno(errno)?,
        Err(Halt::Failure(failure)) => return Err(failure),
        Err(Halt::EndOfInput) if scanner.scan.result == 0 => scanner.scan.result = super::EOF,
        _ => {}
    }
    Ok(scanner.scan)
}

impl Scanner<'_, '_> {
    fn peek(&mut self) -> Result<Option<u32>, Failure> {
        self.source.peek(self.c)
    }

    fn note_out_of_range(&mut self) -> Result<(), Failure> {
        if self.source.has_ended() {
            self.errno_at_end = Some(self.c.errno()?);
        }
        Ok(self.c.set_errno(Errno::RANGE)?)
    }

    /// Precedes a directive that reads. If the text has ended, glibc then puts back the `errno` that it had there.
    fn read_on(&mut self) -> Result<(), Failure> {
        Ok(self.errno_at_end.take().map_or(Ok(()), |errno| self.c.set_errno(errno))?)
    }

    fn is_space(&self, character: u32) -> bool {
        match character {
            ..0x80 => is_space(character as u8),
            _ if !self.source.is_wide() || Encoding::current(self.c) != Encoding::Utf8 => false,
            _ => char::from_u32(character).is_some_and(|wide| is_in_class(wide, CharacterClass::Space)),
        }
    }

    fn skip_space(&mut self) -> Result<(), Failure> {
        while self.peek()?.is_some_and(|character| self.is_space(character)) {
            self.source.advance();
        }
        Ok(())
    }

    /// Skips the space before a conversion, which glibc does with `errno` cleared.
    fn skip_to_item(&mut self) -> Result<(), Failure> {
        let had_ended = self.source.has_ended();
        self.skip_space()?;
        if !had_ended && self.source.has_ended() && !self.source.has_failed(self.c) {
            self.errno_at_end = Some(Errno(0));
        }
        Ok(())
    }

    fn expect(&mut self, character: u32) -> Result<(), Halt> {
        if self.peek()?.ok_or(Halt::EndOfInput)? != character {
            return Err(Halt::Mismatch);
        }
        self.source.advance();
        Ok(())
    }

    /// Adds the next character to the token, if it fits the width and is `wanted`.
    fn accept(&mut self, wanted: impl Fn(u8) -> bool) -> Result<bool, Failure> {
        let next = if self.token.len() < self.width { self.peek()? } else { None };
        let Some(byte) = next.and_then(|next| u8::try_from(next).ok()).filter(|&byte| wanted(byte)) else {
            return Ok(false);
        };
        self.token.push(byte);
        self.source.advance();
        Ok(true)
    }

    fn accept_all(&mut self, wanted: impl Fn(u8) -> bool) -> Result<bool, Failure> {
        let before = self.token.len();
        while self.accept(&wanted)? {}
        Ok(self.token.len() > before)
    }

    fn accept_letter(&mut self, letter: u8) -> Result<bool, Failure> {
        self.accept(|byte| byte.eq_ignore_ascii_case(&letter))
    }

    /// glibc loses the character at which a word goes wrong.
    fn require_word(&mut self, word: &[u8]) -> Result<(), Halt> {
        for &letter in word {
            if !self.accept_letter(letter)? {
                self.accept(|_| true)?;
                return Err(Halt::Mismatch);
            }
        }
        Ok(())
    }

    /// The format's next character. A wide format is in UTF-8.
    fn next_of(&self, format: &mut Cursor<'_>) -> Option<u32> {
        let first = format.next()?;
        if first.is_ascii() || !self.source.is_wide() {
            return Some(first.into());
        }
        let start = format.at - 1;
        format.at = start + first.leading_ones() as usize;
        Encoding::Utf8.decode(format.text.get(start..format.at)?).ok().flatten()
    }

    fn run(&mut self, format: &mut Cursor<'_>) -> Result<(), Halt> {
        while let Some(character) = self.next_of(format) {
            match character {
                _ if character == u32::from(b'%') => self.convert(format)?,
                _ if self.is_space(character) => {
                    if format.peek().is_none() {
                        self.read_on()?;
                    }
                    if format.text[format.at..].trim_ascii_start().starts_with(b"%") {
                        self.skip_to_item()?;
                    } else {
                        self.skip_space()?;
                    }
                }
                _ => self.read_on().map_err(Halt::from).and_then(|()| self.expect(character))?,
            }
        }
        Ok(())
    }

    fn convert(&mut self, format: &mut Cursor<'_>) -> Result<(), Halt> {
        let (start, position, mut is_skipped) = (format.at - 1, format.position(), false);
        while let Some(flag @ (b'*' | b'\'' | b'I')) = format.peek() {
            if flag == b'I' {
                // Windows gives this letter another meaning.
                self.c.require_target(Targets::Linux)?;
            }
            is_skipped |= flag == b'*';
            format.at += 1;
        }
        let (width, allocates) = (format.number().filter(|&width| width > 0), format.eat(b'm'));
        let (length, letter) = format.length_and_letter();
        let set = if letter == b'[' { self.parse_set(format) } else { None };
        let is_known =
            set.is_some() || b"%ndiuoxXpaAeEfFgGsc".contains(&letter) || letter == b'b' && self.syntax == Syntax::C23;
        if !is_known || !length.suits(letter) {
            return Err(invalid_conversion(self.c, &format.text[start..format.at]).into());
        }
        require_known(self.c, length, letter)?;
        if !matches!(letter, b'c' | b'[' | b'n') {
            self.skip_to_item()?;
        }
        if letter != b'n' {
            self.read_on()?;
        }
        if letter == b'%' {
            return self.expect(b'%'.into());
        } else if letter != b'n' && self.peek()?.is_none() {
            return Err(Halt::EndOfInput);
        }
        self.token.clear();
        self.width = width.unwrap_or(if letter == b'c' { 1 } else { usize::MAX });
        let (item, ending) = match letter {
            b'n' => (Item::Number(Scalar::int(length.bits(self.c), self.source.count as u64)), Ok(())),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'p' => (self.integer(letter, length)?, Ok(())),
            b'c' | b's' | b'[' => self.text(letter, length, set.as_ref(), is_skipped)?,
            _ => (Item::Number(self.float(length)?), Ok(())),
        };
        if !is_skipped && (ending.is_ok() || !allocates) {
            let index = position.unwrap_or(self.scan.assignments.len());
            self.scan.assignments.push(Assignment { index, span: start..format.at, allocates, item });
            self.scan.result += i32::from(letter != b'n' && ending.is_ok());
        }
        match ending {
            Err(errno) if letter == b'c' && self.source.is_wide() => {
                self.c.set_errno(errno)?;
                Err(Halt::EndOfInput)
            }
            _ => Ok(ending?),
        }
    }

    /// Gives the text, or as much of it as came before a character that cannot be converted.
    fn text(
        &mut self,
        letter: u8,
        length: Length,
        set: Option<&Set>,
        is_skipped: bool,
    ) -> Result<(Item, Result<(), Errno>), Halt> {
        let (encoding, start, stores_wide) = (Encoding::current(self.c), self.source.count, length == Length::Long);
        let decodes = stores_wide && !self.source.is_wide() && !(is_skipped && set.is_some());
        let (mut characters, mut partial, mut ending) = (Vec::new(), Vec::new(), Ok(()));
        while characters.len() < self.width
            && ending.is_ok()
            && let Some(next) = self.peek()?
        {
            let ends_word = letter == b's' && partial.is_empty() && self.is_space(next);
            if ends_word
                || set.is_some_and(|set| set.ranges.iter().any(|range| range.contains(&next)) == set.is_negated)
            {
                break;
            }
            self.source.advance();
            if !decodes {
                characters.push(next);
                continue;
            }
            partial.push(next as u8);
            match encoding.decode(&partial) {
                Ok(None) => {}
                Ok(Some(wide)) => {
                    characters.push(wide);
                    partial.clear();
                }
                Err(errno) => ending = Err(errno),
            }
        }
        if self.source.count == start {
            return Err(Halt::Mismatch);
        } else if !partial.is_empty() {
            ending = Err(Errno::ILSEQ);
        }
        characters.extend((letter != b'c' && ending.is_ok()).then_some(0));
        if stores_wide {
            return Ok((Item::Wide(characters), ending));
        } else if !self.source.is_wide() {
            return Ok((Item::Bytes(characters.into_iter().map(|byte| byte as u8).collect()), ending));
        }
        let mut bytes = Vec::new();
        let ending = characters.into_iter().try_for_each(|wide| encoding.encode(wide, &mut bytes));
        Ok((Item::Bytes(bytes), ending))
    }

    fn integer(&mut self, letter: u8, length: Length) -> Result<Item, Halt> {
        let bits = if letter == b'p' { self.c.guest.pointer_width() } else { length.bits(self.c) };
        if letter == b'p' && self.width >= "(nil)".len() && self.accept_letter(b'(')? {
            for &letter in b"nil)" {
                self.accept_letter(letter)?.then_some(()).ok_or(Halt::Mismatch)?;
            }
            return Ok(Item::Number(Scalar::int(bits, 0)));
        }
        let mut base = match letter {
            b'i' => 0,
            b'b' => 2,
            b'o' => 8,
            b'd' | b'u' => 10,
            _ => 16,
        };
        let syntax = self.syntax;
        self.accept(|byte| byte == b'+' || byte == b'-')?;
        let has_zero = self.accept_letter(b'0')?;
        if has_zero && matches!(base, 0 | 16) && self.accept_letter(b'x')? {
            base = 16;
        } else if has_zero && matches!(base, 0 | 2) && syntax == Syntax::C23 && self.accept_letter(b'b')? {
            base = 2;
        } else if base == 0 {
            base = if has_zero { 8 } else { 10 };
        }
        if !self.accept_all(|byte| char::from(byte).is_digit(base))? && !has_zero {
            return Err(Halt::Mismatch);
        }
        // glibc looks at the next character even if the width is used up.
        self.peek()?;
        let signedness = if matches!(letter, b'd' | b'i') { Signedness::Signed } else { Signedness::Unsigned };
        let parsed = parse::integer(&self.token, base, syntax);
        let (value, overflows) = parsed.clamp(64, signedness);
        if overflows {
            self.note_out_of_range()?;
        }
        // A pattern of bits such as 0xffffffff is often read by `%i`, and means the same everywhere.
        let (_, is_too_large) = parsed.clamp(bits, if base == 10 { signedness } else { Signedness::Unsigned });
        let number = Scalar::int(bits, value);
        Ok(if is_too_large { Item::TooLarge { number, numeral: self.token.clone() } } else { Item::Number(number) })
    }

    fn float(&mut self, length: Length) -> Result<Scalar, Halt> {
        let is_sign = |byte| byte == b'+' || byte == b'-';
        self.accept(is_sign)?;
        if self.accept_letter(b'n')? {
            self.require_word(b"an")?;
        } else if self.accept_letter(b'i')? {
            self.require_word(b"nf")?;
            if self.accept_letter(b'i')? {
                self.require_word(b"nity")?;
            }
        } else {
            let has_zero = self.accept_letter(b'0')?;
            let is_hexadecimal = has_zero && self.width - self.token.len() > 1 && self.accept_letter(b'x')?;
            let (base, marker) = if is_hexadecimal { (16, b'p') } else { (10, b'e') };
            let is_digit = |byte| char::from(byte).is_digit(base);
            let has_whole = self.accept_all(is_digit)? || has_zero && !is_hexadecimal;
            let has_point = self.accept_letter(b'.')?;
            let has_digits = has_point && self.accept_all(is_digit)? || has_whole;
            // glibc takes "0x." for zero.
            if !(has_digits || is_hexadecimal && has_point) {
                return Err(Halt::Mismatch);
            } else if has_digits && self.accept_letter(marker)? {
                self.accept(is_sign)?;
                self.accept_all(|byte| byte.is_ascii_digit())?;
            }
        }
        let width = match length {
            Length::Longest => self.c.long_double_width()?,
            Length::Long => 64,
            _ => 32,
        };
        let parsed = parse::float(&self.token, width);
        self.c.note_parsed_float(parsed.is_out_of_range)?;
        if parsed.is_out_of_range {
            self.note_out_of_range()?;
        }
        Ok(Scalar::defined(parsed.bits))
    }

    /// Reads a set from just after its `[`; `None` if it never closes.
    fn parse_set(&self, format: &mut Cursor<'_>) -> Option<Set> {
        let (is_negated, mut members) = (format.eat(b'^'), Vec::new());
        while members.is_empty() || !format.eat(b']') {
            members.push(self.next_of(format)?);
        }
        let range_at = |index: usize| match members.get(index.saturating_sub(1)..index + 2) {
            Some(&[low, dash, high]) if dash == u32::from(b'-') && low <= high => low..=high,
            _ => members[index]..=members[index],
        };
        Some(Set { ranges: (0..members.len()).map(range_at).collect(), is_negated })
    }
}
