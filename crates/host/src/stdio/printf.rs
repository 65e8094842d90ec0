//! The `printf` family.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Scalar, Stop};

use super::StreamId;
use super::conversion::{Amount, Conversion, Flags, parse};
use super::specification::{Arguments, Length, Supply};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::messages::message;
use crate::number::print::{Class, Float, Style};
use crate::table::Table;
use crate::wide::Encoding;

/// The widest field that is built; C allows up to `INT_MAX`.
const MAX_FIELD: usize = 1 << 27;

// The `_chk` forms have a flag, and some an object size, before the format. Every access is checked anyway.
pub(crate) const FUNCTIONS: Table = &[
    ("printf vprintf", |c| to_stdout(c, 0)),
    ("__printf_chk __vprintf_chk", |c| to_stdout(c, 1)),
    ("fprintf vfprintf", |c| to_stream(c, 1)),
    ("__fprintf_chk __vfprintf_chk", |c| to_stream(c, 2)),
    ("dprintf vdprintf", |c| to_descriptor(c, 1)),
    ("__dprintf_chk __vdprintf_chk", |c| to_descriptor(c, 2)),
    ("sprintf vsprintf", |c| to_buffer(c, u64::MAX, 1)),
    ("__sprintf_chk __vsprintf_chk", |c| to_buffer(c, u64::MAX, 3)),
    ("snprintf vsnprintf", |c| {
        let size = c.size(1)?;
        to_buffer(c, size, 2)
    }),
    ("__snprintf_chk __vsnprintf_chk", |c| {
        let size = c.size(1)?;
        to_buffer(c, size, 4)
    }),
    ("asprintf vasprintf", |c| to_block(c, 1)),
    ("__asprintf_chk __vasprintf_chk", |c| to_block(c, 2)),
    ("strfromf strfromd strfroml", |c| {
        let (buffer, size, template) = (c.pointer(0)?, c.size(1)?, c.string(2)?);
        let conversions = parse(c, &template)?;
        let [Conversion { precision, letter: letter @ (b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G'), .. }] =
            conversions[..]
        else {
            return Err(c.misuse(format_args!("needs a format that is one conversion of a float")).into());
        };
        let width = if c.name == "strfroml" {
            c.long_double_width()
        } else if c.name == "strfromd" {
            64
        } else {
            32
        };
        let (value, precision) = (
            c.argument(3, Kind::Float(width))?,
            if let Amount::Given(digits) = precision { Some(digits) } else { None },
        );
        let text = float_text(c, letter, precision, value)?;
        c.write_truncated(buffer, size, &text)?;
        c.give(text.len())
    }),
    ("gcvt", |c| {
        let (value, digits, buffer) = (c.argument(0, Kind::Float(64))?, c.int(1)?.min(17), c.pointer(2)?);
        let text = float_text(c, b'g', usize::try_from(digits).ok(), value)?;
        c.write_text(buffer, &text)?;
        c.give(buffer)
    }),
    ("wprintf vwprintf", |c| to_wide_stream(c, StreamId::STDOUT, 0)),
    ("__wprintf_chk __vwprintf_chk", |c| to_wide_stream(c, StreamId::STDOUT, 1)),
    ("fwprintf vfwprintf __fwprintf_chk __vfwprintf_chk", |c| {
        let stream = c.stream(0)?;
        to_wide_stream(c, stream, if c.name.ends_with("_chk") { 2 } else { 1 })
    }),
    ("swprintf vswprintf", |c| to_wide_buffer(c, 2)),
    ("__swprintf_chk __vswprintf_chk", |c| to_wide_buffer(c, 4)),
];

fn format_call(c: &mut Call<'_>, format_index: usize) -> Result<Vec<u8>, Failure> {
    let arguments = Arguments::after(c, format_index)?;
    format(c, format_index, arguments)
}

fn to_stdout(c: &mut Call<'_>, format_index: usize) -> Outcome {
    let (text, stream) = (format_call(c, format_index)?, c.standard_stream(StreamId::STDOUT)?);
    c.write_stream(stream, &text)?;
    c.give(text.len())
}

fn to_stream(c: &mut Call<'_>, format_index: usize) -> Outcome {
    let (stream, text) = (c.stream(0)?, format_call(c, format_index)?);
    c.write_stream(stream, &text)?;
    c.give(text.len())
}

fn to_descriptor(c: &mut Call<'_>, format_index: usize) -> Outcome {
    let (number, text) = (c.descriptor(0)?, format_call(c, format_index)?);
    c.write_descriptor(number, &text)?;
    c.give(text.len())
}

fn to_buffer(c: &mut Call<'_>, size: u64, format_index: usize) -> Outcome {
    let (buffer, template, arguments) = (c.pointer(0)?, c.string(format_index)?, Arguments::after(c, format_index)?);
    let mut printer = Printer::new(c, Unit::Byte);
    printer.print(c, &template, arguments)?;
    let written = size.min(printer.output.len() as u64 + 1);
    for &(source, length) in &printer.strings {
        c.require_disjoint((buffer, written), (source, length))?;
    }
    c.write_truncated(buffer, size, &printer.output)?;
    c.give(printer.output.len())
}

fn to_block(c: &mut Call<'_>, format_index: usize) -> Outcome {
    let (result, text) = (c.pointer(0)?, format_call(c, format_index)?);
    let block = c.malloc_text(&text)?;
    c.store_pointer(result, block)?;
    c.give(text.len())
}

fn to_wide_buffer(c: &mut Call<'_>, format_index: usize) -> Outcome {
    let (buffer, size, mut text) = (c.pointer(0)?, c.size(1)?, format_wide(c, format_index)?);
    let length = text.len();
    text.truncate(size.saturating_sub(1) as usize);
    text.extend((size > 0).then_some(0));
    c.write_wide_units(buffer, &text)?;
    c.give(if (length as u64) < size { length as i64 } else { -1 })
}

fn to_wide_stream(c: &mut Call<'_>, stream: StreamId, format_index: usize) -> Outcome {
    let text = format_wide(c, format_index)?;
    c.write_wide(stream, &text)?;
    c.give(text.len())
}

/// Expands the format that is argument `format_index`.
pub(crate) fn format(c: &mut Call<'_>, format_index: usize, arguments: Arguments) -> Result<Vec<u8>, Failure> {
    let (template, mut printer) = (c.string(format_index)?, Printer::new(c, Unit::Byte));
    printer.print(c, &template, arguments)?;
    Ok(printer.output)
}

fn float_text(c: &mut Call<'_>, letter: u8, precision: Option<usize>, value: &Scalar) -> Result<Vec<u8>, Stop> {
    if precision > Some(MAX_FIELD) {
        return Err(c.unsupported(format_args!("with over {MAX_FIELD} digits")));
    }
    let mut printer = Printer::new(c, Unit::Byte);
    printer.float(&Field { flags: Flags::default(), width: 0, precision }, letter, &Float::of(&value.bits));
    Ok(printer.output)
}

/// Expands a wide format, by way of UTF-8.
fn format_wide(c: &mut Call<'_>, format_index: usize) -> Result<Vec<u32>, Failure> {
    let (template, arguments) = (c.wide_as_utf8(format_index)?, Arguments::after(c, format_index)?);
    let mut printer = Printer::new(c, Unit::Character);
    printer.print(c, &template, arguments)?;
    Ok(std::str::from_utf8(&printer.output).map_err(|_| Errno::ILSEQ)?.chars().map(u32::from).collect())
}

/// What widths and precisions count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Byte,
    Character,
}

struct Printer {
    output: Vec<u8>,
    unit: Unit,
    encoding: Encoding,
    /// The strings that were read, which `sprintf` may not write over.
    strings: Vec<(Pointer, u64)>,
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
    fn new(c: &Call<'_>, unit: Unit) -> Self {
        let encoding = if unit == Unit::Byte { c.system.locale.encoding() } else { Encoding::Utf8 };
        Self { output: Vec::with_capacity(64), unit, encoding, strings: Vec::new() }
    }

    fn print(&mut self, c: &mut Call<'_>, template: &[u8], arguments: Arguments) -> Result<(), Failure> {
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
                None if conversion.letter == b'm' => self.pad(&field, "", message(c.errno()?).as_bytes(), false),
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
        mut field: Field,
        value: &Scalar,
    ) -> Result<(), Failure> {
        let (pointer, is_wide) = (Pointer::of(value), conversion.length == Length::Long);
        match conversion.letter {
            b'c' if is_wide => {
                let mut bytes = Vec::new();
                self.encoding.encode(value.bits.low_u64() as u32, &mut bytes)?;
                self.pad(&field, "", &bytes, false);
            }
            b'c' => self.pad(&field, "", &[value.bits.low_u64() as u8], false),
            b's' if pointer.is_null() && field.precision != Some(0) => {
                let why = format_args!("`{}` gets null for `%s`", c.name);
                c.guest.undefined(llvet_semantics::Rule::NullAccess, why)?;
                self.pad(&field, "", b"(null)", false);
            }
            b's' if is_wide => self.wide_string(c, &field, pointer)?,
            b's' => {
                let text = c.text_within(pointer, field.precision.map_or(u64::MAX, |limit| limit as u64))?;
                self.strings.push((pointer, text.len() as u64));
                self.pad(&field, "", text, false);
            }
            b'p' if pointer.is_null() => self.pad(&field, "", b"(nil)", false),
            b'p' => {
                // The text can be scanned back into a pointer.
                pointer.provenance.into_iter().for_each(|provenance| c.guest.expose(provenance));
                field.flags.alternate = true;
                self.integer(&field, b'x', pointer.address, 64);
            }
            b'n' => c.guest.store(pointer, &Scalar::int(conversion.length.bits(c), self.count(&self.output) as u64))?,
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => {
                self.integer(&field, conversion.letter, value.bits.low_u64(), conversion.length.bits(c));
            }
            letter => self.float(&field, letter, &Float::of(&value.bits)),
        }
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
        let prefix = if is_signed { field.sign(signed < 0) } else { marker };
        self.pad(field, prefix, digits.as_bytes(), field.precision.is_none());
    }

    fn float(&mut self, field: &Field, letter: u8, value: &Float) {
        let style = match letter.to_ascii_lowercase() {
            b'f' => Style::Fixed,
            b'e' => Style::Scientific,
            b'g' => Style::General,
            _ => Style::Hexadecimal,
        };
        let (mut prefix, is_finite) = (field.sign(value.is_negative).to_owned(), value.class == Class::Finite);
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
