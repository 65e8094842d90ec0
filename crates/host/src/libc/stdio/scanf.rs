//! The `scanf` family.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Scalar;

use super::file::standard_stream;
use super::orientation::Orientation::{self, Narrow, Wide};
use super::orientation::orient;
use super::specification::{Arguments, Cursor, Length, Need, Supply, invalid_conversion, require_known};
use super::{StreamId, available_input, stream_argument, stream_state};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Targets, on_linux, portable, sig};
use crate::libc::ctype::is_space;
use crate::libc::encoding::{Encoding, wide_as_utf8, write_wide_units};
use crate::libc::heap::malloc;
use crate::libc::number::parse::{self, Signedness, Syntax};

pub(crate) const FUNCTIONS: Table = &[
    portable("scanf __isoc99_scanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Narrow, Syntax::C99)),
    portable("vscanf __isoc99_vscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Narrow, Syntax::C99)),
    portable("__isoc23_scanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Narrow, Syntax::C23)),
    portable("__isoc23_vscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Narrow, Syntax::C23)),
    portable("fscanf __isoc99_fscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Narrow, Syntax::C99)),
    portable("vfscanf __isoc99_vfscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Narrow, Syntax::C99)),
    portable("__isoc23_fscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Narrow, Syntax::C23)),
    portable("__isoc23_vfscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Narrow, Syntax::C23)),
    portable("sscanf __isoc99_sscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Narrow, Syntax::C99)),
    portable("vsscanf __isoc99_vsscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Narrow, Syntax::C99)),
    portable("__isoc23_sscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Narrow, Syntax::C23)),
    portable("__isoc23_vsscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Narrow, Syntax::C23)),
    on_linux("wscanf __isoc99_wscanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Wide, Syntax::C99)),
    on_linux("__isoc23_wscanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Wide, Syntax::C23)),
    on_linux("fwscanf __isoc99_fwscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Wide, Syntax::C99)),
    on_linux("__isoc23_fwscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Wide, Syntax::C23)),
    on_linux("swscanf __isoc99_swscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Wide, Syntax::C99)),
    on_linux("vswscanf __isoc99_vswscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Wide, Syntax::C99)),
    on_linux("__isoc23_swscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Wide, Syntax::C23)),
    on_linux("__isoc23_vswscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Wide, Syntax::C23)),
];

enum Source {
    Stream(StreamId),
    Text(Vec<u8>),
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

struct Scanner<'a, 'c> {
    c: &'a mut Call<'c>,
    source: Source,
    syntax: Syntax,
    consumed: usize,
    assigned: i32,
    supply: Supply<'a>,
    next_argument: usize,
    /// What the running conversion has read, and how much it may.
    token: Vec<u8>,
    width: usize,
}

/// Reads a string argument. Widths count bytes here, so a wide string must have no longer character.
fn text_argument(c: &mut Call<'_>, index: usize, orientation: Orientation) -> Result<Vec<u8>, Failure> {
    if orientation == Narrow {
        return Ok(c.string(index)?);
    }
    let text = wide_as_utf8(c, index)?;
    if text.is_ascii() { Ok(text) } else { Err(c.unsupported(format_args!("of characters that are not ASCII")).into()) }
}

fn from_stdin(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let stream = standard_stream(c, StreamId::STDIN)?;
    scan(c, Source::Stream(stream), 0, orientation, syntax)
}

fn from_stream(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    scan(c, Source::Stream(stream), 1, orientation, syntax)
}

fn from_text(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let text = text_argument(c, 0, orientation)?;
    scan(c, Source::Text(text), 1, orientation, syntax)
}

fn scan(
    c: &mut Call<'_>,
    source: Source,
    format_index: usize,
    orientation: Orientation,
    syntax: Syntax,
) -> LibraryResult {
    if let Source::Stream(stream) = source {
        orient(c, stream, orientation)?;
    }
    let format = text_argument(c, format_index, orientation)?;
    let arguments = Arguments::after(c, format_index)?;
    let supply = Supply::new(&format, arguments);
    let mut scanner =
        Scanner { c, source, syntax, consumed: 0, assigned: 0, supply, next_argument: 0, token: Vec::new(), width: 0 };
    let count = match scanner.run(&mut Cursor { text: &format, at: 0 }) {
        Err(Halt::Failure(failure)) => return Err(failure),
        Err(Halt::EndOfInput) if scanner.assigned == 0 => -1,
        _ => scanner.assigned,
    };
    c.give(count)
}

impl Scanner<'_, '_> {
    fn peek(&mut self) -> Result<Option<u8>, Failure> {
        Ok(match &self.source {
            Source::Stream(stream) => available_input(self.c, *stream)?.first().copied(),
            Source::Text(text) => text.get(self.consumed).copied(),
        })
    }

    fn advance(&mut self) {
        self.consumed += 1;
        if let Source::Stream(stream) = self.source {
            stream_state(self.c, stream).consumed += 1;
        }
    }

    fn skip_space(&mut self) -> Result<(), Failure> {
        while self.peek()?.is_some_and(is_space) {
            self.advance();
        }
        Ok(())
    }

    fn expect(&mut self, byte: u8) -> Result<(), Halt> {
        if self.peek()?.ok_or(Halt::EndOfInput)? != byte {
            return Err(Halt::Mismatch);
        }
        self.advance();
        Ok(())
    }

    /// Adds the next byte to the token, if it fits the width and `wanted`.
    fn accept(&mut self, wanted: impl Fn(u8) -> bool) -> Result<bool, Failure> {
        let next = if self.token.len() < self.width { self.peek()? } else { None };
        let Some(byte) = next.filter(|&byte| wanted(byte)) else { return Ok(false) };
        self.token.push(byte);
        self.advance();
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

    fn require_word(&mut self, word: &[u8]) -> Result<(), Halt> {
        word.iter().try_for_each(|&letter| if self.accept_letter(letter)? { Ok(()) } else { Err(Halt::Mismatch) })
    }

    fn run(&mut self, format: &mut Cursor<'_>) -> Result<(), Halt> {
        while let Some(byte) = format.next() {
            match byte {
                b'%' => self.convert(format)?,
                _ if is_space(byte) => self.skip_space()?,
                _ => self.expect(byte)?,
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
        let set = if letter == b'[' { parse_set(format) } else { None };
        if set.is_none() && !b"%ndiuoxXbpaAeEfFgGsc".contains(&letter) {
            return Err(invalid_conversion(self.c, &format.text[start..format.at]).into());
        }
        require_known(self.c, length, letter)?;
        if !matches!(letter, b'c' | b'[' | b'n') {
            self.skip_space()?;
        }
        if letter == b'%' {
            return self.expect(b'%');
        } else if letter != b'n' && self.peek()?.is_none() {
            return Err(Halt::EndOfInput);
        }
        self.token.clear();
        self.width = width.unwrap_or(if letter == b'c' { 1 } else { usize::MAX });
        let bits = if letter == b'p' { self.c.guest.pointer_width() } else { length.bits(self.c) };
        let number = match letter {
            b'n' => Some(Scalar::int(bits, self.consumed as u64)),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'p' => Some(Scalar::int(bits, self.integer(letter)?)),
            b'c' | b's' | b'[' => {
                let in_set = |byte: u8| set.as_ref().is_none_or(|set| set[usize::from(byte)]);
                let counts_characters = length == Length::Long && Encoding::current(self.c) == Encoding::Utf8;
                while self.accept(|byte| in_set(byte) && !(letter == b's' && is_space(byte)))? {
                    if counts_characters && let Some(first @ 0xc0..) = self.token.last() {
                        self.width = self.width.saturating_add(first.leading_ones() as usize - 1);
                    }
                }
                if self.token.is_empty() {
                    return Err(Halt::Mismatch);
                }
                self.token.extend((letter != b'c').then_some(0));
                None
            }
            _ => Some(self.float(length)?),
        };
        if is_skipped {
            return Ok(());
        }
        let need = Need { index: position.unwrap_or(self.next_argument), kind: Kind::Pointer, span: start..format.at };
        self.next_argument += 1;
        let target = Pointer::of(&self.supply.take(self.c, &need)?);
        match number {
            Some(number) => self.c.guest.store(target, &number)?,
            None => self.store_text(target, length, allocates)?,
        }
        self.assigned += i32::from(letter != b'n');
        Ok(())
    }

    fn store_text(&mut self, mut target: Pointer, length: Length, allocates: bool) -> Result<(), Failure> {
        let wide = (length == Length::Long).then(|| Encoding::current(self.c).decode_all(&self.token)).transpose()?;
        if allocates {
            let block = malloc(self.c, wide.as_ref().map_or(self.token.len(), |wide| wide.len() * 4) as u64)?;
            self.c.store_pointer(std::mem::replace(&mut target, block), block)?;
        }
        match wide {
            Some(wide) => Ok(write_wide_units(self.c, target, &wide)?),
            None => Ok(self.c.guest.write(target, &self.token)?),
        }
    }

    fn integer(&mut self, letter: u8) -> Result<u64, Halt> {
        if letter == b'p' && self.accept_letter(b'(')? {
            return self.require_word(b"nil)").map(|()| 0);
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
        let signedness = if matches!(letter, b'd' | b'i') { Signedness::Signed } else { Signedness::Unsigned };
        let (value, overflows) = parse::integer(&self.token, base, syntax).clamp(64, signedness);
        if overflows {
            self.c.set_errno(Errno::RANGE)?;
        }
        Ok(value)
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
            let (base, marker) = if has_zero && self.accept_letter(b'x')? { (16, b'p') } else { (10, b'e') };
            let is_digit = |byte| char::from(byte).is_digit(base);
            let has_whole = self.accept_all(is_digit)? || has_zero && base == 10;
            if !(self.accept_letter(b'.')? && self.accept_all(is_digit)? || has_whole) {
                return Err(Halt::Mismatch);
            } else if self.accept_letter(marker)? {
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
            self.c.set_errno(Errno::RANGE)?;
        }
        Ok(Scalar::defined(parsed.bits))
    }
}

/// The bytes that a `%[` conversion takes; `None` if it never closes.
fn parse_set(format: &mut Cursor<'_>) -> Option<[bool; 256]> {
    let is_negated = format.eat(b'^');
    let (mut set, first) = ([is_negated; 256], format.at);
    loop {
        let (is_first, byte) = (format.at == first, format.next()?);
        let (previous, next) = (format.text[format.at - 2], format.peek().unwrap_or(b']'));
        match byte {
            b']' if !is_first => return Some(set),
            b'-' if !is_first && next != b']' && previous <= next => {
                set[previous.into()..=next.into()].fill(!is_negated)
            }
            _ => set[usize::from(byte)] = !is_negated,
        }
    }
}
