//! Reads the conversions of a `printf` format.

use std::ops::Range;

use llvet_machine::Kind;
use llvet_semantics::{Rule, Stop};

use super::specification::{Cursor, Length, Need, invalid_conversion, require_known};
use crate::call::{Call, Targets};

/// A width or precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Amount {
    Absent,
    Given(usize),
    Argument(usize),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags {
    pub(super) left: bool,
    pub(super) plus: bool,
    pub(super) space: bool,
    pub(super) alternate: bool,
    pub(super) zero: bool,
}

pub(super) struct Conversion {
    pub(super) span: Range<usize>,
    pub(super) flags: Flags,
    pub(super) width: Amount,
    pub(super) precision: Amount,
    pub(super) length: Length,
    pub(super) letter: u8,
    /// The index and type of its value, if it has one.
    pub(super) value: Option<(usize, Kind)>,
}

impl Conversion {
    pub(super) fn need(&self, (index, kind): (usize, Kind)) -> Need {
        Need { index, kind, span: self.span.clone() }
    }

    /// The part that C leaves undefined for this letter (C17 7.21.6.1). glibc defines `%p` to be as `%#lx`.
    fn undefined_part(&self) -> Option<&'static str> {
        let Self { flags, width, precision, length, letter, .. } = *self;
        let is_bare = flags == Flags::default() && width == Amount::Absent && precision == Amount::Absent;
        match letter {
            _ if !length.suits(letter) => Some("length"),
            b'd' | b'i' | b'u' | b'c' | b's' if flags.alternate => Some("flag `#`"),
            b'c' | b's' if flags.zero => Some("flag `0`"),
            b'c' if precision != Amount::Absent => Some("precision"),
            b'n' | b'%' if !is_bare => Some("flag, width or precision"),
            _ => None,
        }
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        let star = |amount| if let Amount::Argument(index) = amount { Some((index, Kind::Int(32))) } else { None };
        [star(self.width), star(self.precision), self.value].into_iter().flatten().map(|argument| self.need(argument))
    }
}

pub(super) fn parse(c: &mut Call<'_>, text: &[u8]) -> Result<Vec<Conversion>, Stop> {
    let (mut cursor, mut conversions, mut unnumbered) = (Cursor { text, at: 0 }, Vec::new(), 0..);
    while let Some(gap) = text[cursor.at..].iter().position(|&byte| byte == b'%') {
        let start = cursor.at + gap;
        cursor.at = start + 1;
        let (position, mut flags) = (cursor.position(), Flags::default());
        loop {
            match cursor.peek() {
                Some(b'-') => flags.left = true,
                Some(b'+') => flags.plus = true,
                Some(b' ') => flags.space = true,
                Some(b'#') => flags.alternate = true,
                Some(b'0') => flags.zero = true,
                Some(b'\'') => {}
                // Windows gives this letter another meaning.
                Some(b'I') => c.require_target(Targets::Linux)?,
                _ => break,
            }
            cursor.at += 1;
        }
        let mut index = |position: Option<usize>| position.or_else(|| unnumbered.next()).unwrap_or(0);
        let mut amount = |cursor: &mut Cursor<'_>, otherwise| match cursor.eat(b'*') {
            true => Amount::Argument(index(cursor.position())),
            false => cursor.number().map_or(otherwise, Amount::Given),
        };
        let width = amount(&mut cursor, Amount::Absent);
        let precision = if cursor.eat(b'.') { amount(&mut cursor, Amount::Given(0)) } else { Amount::Absent };
        let (length, letter) = cursor.length_and_letter();
        require_known(c, length, letter)?;
        if position.is_some() && b"diouxXbB".contains(&letter) && b"Lq".contains(&text[cursor.at - 2]) {
            // glibc then takes an `int`, though it documents a `long long`.
            return Err(c.unsupported(format_args!("with `L` or `q` for a numbered integer argument")));
        }
        let kind = match letter {
            b'%' | b'm' => None,
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => Some(Kind::Int(length.bits(c))),
            b'c' => Some(Kind::Int(if length == Length::Long { 32 } else { 8 })),
            b's' | b'p' | b'n' => Some(Kind::Pointer),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                Some(Kind::Float(if length == Length::Longest { c.long_double_width()? } else { 64 }))
            }
            _ => {
                let conversion = &text[start..cursor.at];
                return Err(invalid_conversion(c, conversion));
            }
        };
        let value = kind.map(|kind| (index(position), kind));
        let conversion = Conversion { span: start..cursor.at, flags, width, precision, length, letter, value };
        if let Some(part) = conversion.undefined_part() {
            report_undefined(c, &text[start..cursor.at], part)?;
        }
        conversions.push(conversion);
    }
    Ok(conversions)
}

fn report_undefined(c: &mut Call<'_>, conversion: &[u8], part: &str) -> Result<(), Stop> {
    if !c.target().is_among(Targets::Posix) {
        // Windows defines some, such as `%hs`.
        return Err(invalid_conversion(c, conversion));
    }
    let (name, conversion) = (c.name(), conversion.escape_ascii());
    c.guest.undefined(Rule::LibraryContract, format_args!("`{name}` gets `{conversion}`, whose {part} is undefined"))
}
