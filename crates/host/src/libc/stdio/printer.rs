//! Expands a `printf` format.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Scalar, Stop};

use super::conversion::{Amount, Conversion, Flags, parse};
use super::specification::{Arguments, Length, Supply};
use crate::call::{Call, Errno, Failure};
use crate::libc::encoding::Encoding;
use crate::libc::error_text::{error_name, message};
use crate::libc::number::print::{Float, NumberClass, Style};

/// The widest field that is built; C allows up to `INT_MAX`.
const MAX_FIELD: usize = 1 << 27;

pub(super) fn float_text(
    c: &mut Call<'_>,
    letter: u8,
    precision: Option<usize>,
    value: &Scalar,
) -> Result<Vec<u8>, Stop> {
    if precision > Some(MAX_FIELD) {
        return Err(c.unsupported(format_args!("with over {MAX_FIELD} digits")));
    }
    let mut printer = Printer::new(c, Unit::Byte);
    printer.float(
        &Field { flags: Flags::default(), width: 0, precision },
        letter,
        &Float::of(&value.bits).rounding(c.rounding()),
    );
    Ok(printer.output)
}

/// What widths and precisions count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Byte,
    Character,
}

pub(super) struct Printer {
    pub(super) output: Vec<u8>,
    unit: Unit,
    encoding: Encoding,
    /// The strings that were read, which `sprintf` may not write over.
    pub(super) strings: Vec<(Pointer, u64)>,
}

/// A conversion with its width and precision known.
struct Field {
    flags: Flags,
    width: usize,
    precision: Option<usize>,
}

impl Field {
    fn sign(&self, is_negative: bool) -> &'static str {
        match self.flags {
            _ if is_negative => "-",
            Flags { plus: true, .. } => "+",
            Flags { space: true, .. } => " ",
            _ => "",
        }
    }
}

impl Printer {
    pub(super) fn new(c: &Call<'_>, unit: Unit) -> Self {
        let encoding = if unit == Unit::Byte { Encoding::current(c) } else { Encoding::Utf8 };
        Self { output: Vec::with_capacity(64), unit, encoding, strings: Vec::new() }
    }

    pub(super) fn print(&mut self, c: &mut Call<'_>, template: &[u8], arguments: Arguments) -> Result<(), Failure> {
        let (conversions, mut supply, mut done) = (parse(c, template)?, Supply::new(template, arguments), 0);
        supply.prefetch(c, conversions.iter().flat_map(Conversion::needs))?;
        for conversion in &conversions {
            self.output.extend_from_slice(&template[done..conversion.span.start]);
            done = conversion.span.end;
            let mut amount = |amount| match amount {
                Amount::Absent => Ok::<_, Stop>(None),
                Amount::Given(number) => Ok(Some(number.min(i64::MAX as usize) as i64)),
                Amount::Argument(index) => {
                    let scalar = supply.take(c, &conversion.need((index, Kind::Int(32))))?;
                    Ok(Some(i64::from(scalar.bits.low_u64() as i32)))
                }
            };
            let (width, precision) = (amount(conversion.width)?.unwrap_or(0), amount(conversion.precision)?);
            let field = Field {
                flags: Flags { left: conversion.flags.left || width < 0, ..conversion.flags },
                width: width.unsigned_abs() as usize,
                precision: precision.and_then(|precision| usize::try_from(precision).ok()),
            };
            if width < 0
                && field.flags.zero
                && matches!(conversion.value, Some((_, Kind::Float(_))))
                && template[conversion.span.clone()].contains(&b'$')
            {
                // glibc then puts the zeros after the number.
                return Err(c.unsupported(format_args!("with `0` and a negative width for a numbered float")).into());
            }
            let size = field.width.max(field.precision.filter(|_| conversion.letter != b's').unwrap_or(0));
            if size > i32::MAX as usize {
                return Err(Errno::OVERFLOW.into());
            } else if size > MAX_FIELD {
                return Err(c.unsupported(format_args!("with a field of {size} characters")).into());
            }
            match conversion.value {
                Some(argument) => {
                    let value = supply.take(c, &conversion.need(argument))?;
                    self.convert(c, conversion, field, &value)?;
                }
                None if conversion.letter == b'm' => self.error_text(c, &field)?,
                None => self.output.push(b'%'),
            }
        }
        self.output.extend_from_slice(&template[done..]);
        Ok(())
    }

    fn convert(
        &mut self,
        c: &mut Call<'_>,
        conversion: &Conversion,
        field: Field,
        value: &Scalar,
    ) -> Result<(), Failure> {
        let (pointer, is_wide) = (Pointer::of(value), conversion.length == Length::Long);
        match conversion.letter {
            b'c' if is_wide => {
                let mut bytes = Vec::new();
                self.encoding.encode(value.bits.low_u64() as u32, &mut bytes)?;
                self.pad(&field, "", &bytes, false);
            }
            b'c' if self.unit == Unit::Character && !(value.bits.low_u64() as u8).is_ascii() => {
                return Err(c.unsupported(format_args!("of a byte that is no character, for `%c`")).into());
            }
            b'c' => self.pad(&field, "", &[value.bits.low_u64() as u8], false),
            b's' if pointer.is_null() && field.precision != Some(0) => {
                let why = format_args!("`{}` gets null for `%s`", c.name());
                c.guest.undefined(llvet_semantics::Rule::NullAccess, why)?;
                self.pad(&field, "", b"(null)", false);
            }
            b's' if is_wide => self.wide_string(c, &field, pointer)?,
            b's' if self.unit == Unit::Character => self.multibyte_string(c, &field, pointer)?,
            b's' => {
                let text = c.text_within(pointer, field.precision.map_or(u64::MAX, |limit| limit as u64))?;
                self.strings.push((pointer, text.len() as u64));
                self.pad(&field, "", text, false);
            }
            b'p' if pointer.is_null() => self.pad(&field, "", b"(nil)", false),
            b'p' => {
                // The text can be scanned back into a pointer.
                pointer.provenance.into_iter().for_each(|provenance| c.guest.expose(provenance));
                self.integer(&field, b'p', pointer.address, 64);
            }
            b'n' => c.guest.store(pointer, &Scalar::int(conversion.length.bits(c), self.count(&self.output) as u64))?,
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => {
                self.integer(&field, conversion.letter, value.bits.low_u64(), conversion.length.bits(c));
            }
            letter => self.float(&field, letter, &Float::of(&value.bits).rounding(c.rounding())),
        }
        Ok(())
    }

    fn error_text(&mut self, c: &mut Call<'_>, field: &Field) -> Result<(), Stop> {
        let errno = c.errno()?;
        let mut text = match error_name(errno).or((errno.0 == 0).then_some("0")) {
            _ if !field.flags.alternate => message(errno).into_bytes(),
            Some(name) => name.into(),
            None => {
                self.integer(field, b'd', errno.0 as u64, 32);
                return Ok(());
            }
        };
        text.truncate(field.precision.unwrap_or(usize::MAX));
        self.pad(field, "", &text, false);
        Ok(())
    }

    fn count(&self, text: &[u8]) -> usize {
        match self.unit {
            Unit::Byte => text.len(),
            Unit::Character => text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count(),
        }
    }

    /// Writes `prefix` and `body` in the field's width. Zeros go between them, if `allows_zeros`.
    fn pad(&mut self, field: &Field, prefix: &str, body: &[u8], allows_zeros: bool) {
        let spare = field.width.saturating_sub(prefix.len() + self.count(body));
        let (before, zeros, after) = match field.flags {
            Flags { left: true, .. } => (0, 0, spare),
            Flags { zero: true, .. } if allows_zeros => (0, spare, 0),
            _ => (spare, 0, 0),
        };
        self.output.extend(std::iter::repeat_n(b' ', before));
        self.output.extend_from_slice(prefix.as_bytes());
        self.output.extend(std::iter::repeat_n(b'0', zeros));
        self.output.extend_from_slice(body);
        self.output.extend(std::iter::repeat_n(b' ', after));
    }

    /// Prints a string in a wide format, whose precision counts characters.
    fn multibyte_string(&mut self, c: &mut Call<'_>, field: &Field, text: Pointer) -> Result<(), Failure> {
        let (mut bytes, mut complete, mut count) = (Vec::new(), 0, 0);
        while count < field.precision.unwrap_or(usize::MAX) {
            bytes.push(c.guest.inspect(text.offset(bytes.len() as u64), 1)?[0]);
            match Encoding::current(c).decode(&bytes[complete..])? {
                Some(0) => break,
                Some(_) => (complete, count) = (bytes.len(), count + 1),
                None => {}
            }
        }
        self.pad(field, "", &bytes[..complete], false);
        Ok(())
    }

    fn wide_string(&mut self, c: &mut Call<'_>, field: &Field, text: Pointer) -> Result<(), Failure> {
        let (mut bytes, limit) = (Vec::new(), field.precision.unwrap_or(usize::MAX));
        let (mut next, mut count) = (text, 0);
        while count < limit {
            let (wide, before) = (c.load_int(next)? as u32, bytes.len());
            self.encoding.encode(wide, &mut bytes)?;
            (next, count) = (next.offset(4), count + self.count(&bytes[before..]));
            if wide == 0 || count > limit {
                bytes.truncate(before);
                break;
            }
        }
        self.pad(field, "", &bytes, false);
        Ok(())
    }

    fn integer(&mut self, field: &Field, letter: u8, bits: u64, width: u32) {
        let (spare, is_signed) = (64 - width, matches!(letter, b'd' | b'i'));
        let signed = (bits as i64) << spare >> spare;
        let magnitude = if is_signed { signed.unsigned_abs() } else { bits << spare >> spare };
        let (mut digits, marker) = match letter {
            _ if magnitude == 0 => (String::new(), ""),
            b'o' => (format!("{magnitude:o}"), ""),
            b'x' => (format!("{magnitude:x}"), "0x"),
            b'p' => (format!("{magnitude:x}"), ""),
            b'X' => (format!("{magnitude:X}"), "0X"),
            b'b' => (format!("{magnitude:b}"), "0b"),
            b'B' => (format!("{magnitude:b}"), "0B"),
            _ => (magnitude.to_string(), ""),
        };
        let least = if letter == b'o' && field.flags.alternate { digits.len() + 1 } else { 0 };
        let zeros = field.precision.unwrap_or(1).max(least).saturating_sub(digits.len());
        if zeros > 0 {
            digits.insert_str(0, &"0".repeat(zeros));
        }
        let marker = if field.flags.alternate { marker } else { "" };
        let prefix = match letter {
            b'p' => &format!("{}0x", field.sign(false)),
            _ if is_signed => field.sign(signed < 0),
            _ => marker,
        };
        self.pad(field, prefix, digits.as_bytes(), field.precision.is_none());
    }

    fn float(&mut self, field: &Field, letter: u8, value: &Float) {
        let style = match letter.to_ascii_lowercase() {
            b'f' => Style::Fixed,
            b'e' => Style::Scientific,
            b'g' => Style::General,
            _ => Style::Hexadecimal,
        };
        let (mut prefix, is_finite) = (field.sign(value.is_negative).to_owned(), value.class == NumberClass::Finite);
        if is_finite && style == Style::Hexadecimal {
            prefix.push_str("0x");
        }
        let mut body = value.magnitude(style, field.precision, field.flags.alternate);
        if letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(field, &prefix, body.as_bytes(), is_finite);
    }
}
