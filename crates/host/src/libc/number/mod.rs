//! Numbers and their text: `strtol`, `strtod` and their kin, and the integer arithmetic of `<stdlib.h>`.

pub(crate) mod parse;
pub(crate) mod print;

use llvet_machine::{Kind, Pointer};
use llvet_semantics::float::Format;
use llvet_semantics::{Rule, Scalar, Stop};

use self::parse::{Signedness, Syntax};
use super::ctype::is_space;
use super::encoding::UNIT;
use crate::call::{
    Call, Errno, FloatBits, LibraryResult, Table, Type, give_pair, on_linux, on_linux64, portable, sig, signed,
};

pub(crate) const FUNCTIONS: Table = &[
    portable("strtol", sig!(fn(Ptr, Ptr, Int) -> Long), |c| strtol(c, Text::Narrow, Syntax::C99, Signedness::Signed)),
    portable("strtoll strtoq strtoimax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Signed)
    }),
    on_linux("strtol_l", sig!(fn(Ptr, Ptr, Int, Ptr) -> Long), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Signed)
    }),
    on_linux("strtoll_l", sig!(fn(Ptr, Ptr, Int, Ptr) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Signed)
    }),
    portable("__isoc23_strtol", sig!(fn(Ptr, Ptr, Int) -> Long), |c| {
        strtol(c, Text::Narrow, Syntax::C23, Signedness::Signed)
    }),
    portable("__isoc23_strtoll __isoc23_strtoimax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C23, Signedness::Signed)
    }),
    on_linux("wcstol", sig!(fn(Ptr, Ptr, Int) -> Long), |c| strtol(c, Text::Wide, Syntax::C99, Signedness::Signed)),
    on_linux("wcstoll wcstoimax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Wide, Syntax::C99, Signedness::Signed)
    }),
    on_linux("__isoc23_wcstol", sig!(fn(Ptr, Ptr, Int) -> Long), |c| {
        strtol(c, Text::Wide, Syntax::C23, Signedness::Signed)
    }),
    on_linux("__isoc23_wcstoll", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Wide, Syntax::C23, Signedness::Signed)
    }),
    portable("strtoul", sig!(fn(Ptr, Ptr, Int) -> Long), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Unsigned)
    }),
    portable("strtoull strtouq strtoumax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Unsigned)
    }),
    on_linux("strtoul_l", sig!(fn(Ptr, Ptr, Int, Ptr) -> Long), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Unsigned)
    }),
    on_linux("strtoull_l", sig!(fn(Ptr, Ptr, Int, Ptr) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C99, Signedness::Unsigned)
    }),
    portable("__isoc23_strtoul", sig!(fn(Ptr, Ptr, Int) -> Long), |c| {
        strtol(c, Text::Narrow, Syntax::C23, Signedness::Unsigned)
    }),
    portable("__isoc23_strtoull __isoc23_strtoumax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Narrow, Syntax::C23, Signedness::Unsigned)
    }),
    on_linux("wcstoul", sig!(fn(Ptr, Ptr, Int) -> Long), |c| strtol(c, Text::Wide, Syntax::C99, Signedness::Unsigned)),
    on_linux("wcstoull wcstoumax", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Wide, Syntax::C99, Signedness::Unsigned)
    }),
    on_linux("__isoc23_wcstoul", sig!(fn(Ptr, Ptr, Int) -> Long), |c| {
        strtol(c, Text::Wide, Syntax::C23, Signedness::Unsigned)
    }),
    on_linux("__isoc23_wcstoull", sig!(fn(Ptr, Ptr, Int) -> LongLong), |c| {
        strtol(c, Text::Wide, Syntax::C23, Signedness::Unsigned)
    }),
    portable("atoi", sig!(fn(Ptr) -> Int), atoi),
    portable("atol", sig!(fn(Ptr) -> Long), atoi),
    portable("atoll", sig!(fn(Ptr) -> LongLong), atoi),
    portable("strtof", sig!(fn(Ptr, Ptr) -> Float), |c| strtod(c, Text::Narrow)),
    portable("strtod", sig!(fn(Ptr, Ptr) -> Double), |c| strtod(c, Text::Narrow)),
    portable("strtold", sig!(fn(Ptr, Ptr) -> LongDouble), |c| strtod(c, Text::Narrow)),
    on_linux("strtof_l __strtof_l", sig!(fn(Ptr, Ptr, Ptr) -> Float), |c| strtod(c, Text::Narrow)),
    on_linux("strtod_l __strtod_l", sig!(fn(Ptr, Ptr, Ptr) -> Double), |c| strtod(c, Text::Narrow)),
    on_linux("strtold_l __strtold_l", sig!(fn(Ptr, Ptr, Ptr) -> LongDouble), |c| strtod(c, Text::Narrow)),
    on_linux("wcstof", sig!(fn(Ptr, Ptr) -> Float), |c| strtod(c, Text::Wide)),
    on_linux("wcstod", sig!(fn(Ptr, Ptr) -> Double), |c| strtod(c, Text::Wide)),
    on_linux("wcstold", sig!(fn(Ptr, Ptr) -> LongDouble), |c| strtod(c, Text::Wide)),
    portable("atof", sig!(fn(Ptr) -> Double), |c| give_float(c, Text::Narrow, Pointer::NULL, 64)),
    portable("abs", sig!(fn(Int) -> Int), |c| absolute(c, Kind::Int(32))),
    portable("labs", sig!(fn(Long) -> Long), |c| absolute(c, Kind::Int(c.target().long_width))),
    portable("llabs imaxabs", sig!(fn(LongLong) -> LongLong), |c| absolute(c, Kind::Int(64))),
    on_linux64("div", sig!(fn(Int, Int) -> LongLong), |c| {
        let (quotient, remainder) = divide(c, 32)?;
        c.give(remainder << 32 | i64::from(quotient as u32))
    }),
    on_linux64("ldiv lldiv imaxdiv", sig!(fn(Long, Long) -> Pair), |c| {
        let (quotient, remainder) = divide(c, 64)?;
        give_pair([quotient, remainder].map(|part| Scalar::int(64, part as u64)))
    }),
    portable("ffs", sig!(fn(Int) -> Int), ffs),
    portable("ffsl", sig!(fn(Long) -> Int), ffs),
    portable("ffsll", sig!(fn(LongLong) -> Int), ffs),
];

fn ffs(c: &mut Call<'_>) -> LibraryResult {
    let value = c.integer(0)?;
    c.give(if value == 0 { 0 } else { value.trailing_zeros() + 1 })
}

/// The format of a C float of this many bits.
pub(crate) fn format_of(width: u32) -> Format {
    match width {
        32 => Format::Single,
        80 => Format::X87,
        128 => Format::Quad,
        _ => Format::Double,
    }
}

/// The start of the string in argument 0, as far as it could be a number. Nothing beyond that is inspected.
fn numeral(c: &mut Call<'_>, text: Text) -> Result<Vec<u8>, Stop> {
    let (start, mut previous) = (c.pointer(0)?, b' ');
    let mut stops = |byte| {
        let goes_on = match byte {
            b'+' | b'-' => is_space(previous) || matches!(previous, b'e' | b'E' | b'p' | b'P'),
            _ if is_space(byte) => is_space(previous),
            _ => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'(' | b')' | b'_'),
        };
        previous = byte;
        !goes_on
    };
    if text == Text::Wide {
        let bytes =
            (0..).map(|index| c.load_int(start.offset(index * UNIT)).map(|wide| u8::try_from(wide).unwrap_or(0)));
        return bytes.take_while(|byte| !byte.is_ok_and(&mut stops)).collect();
    }
    let (length, _) = c.span(start, u64::MAX, stops)?;
    Ok(c.text_within(start, length)?.to_vec())
}

/// The characters of a function's text, as their size.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Text {
    Narrow = 1,
    Wide = UNIT as isize,
}

fn conclude(c: &mut Call<'_>, text: Text, end: Pointer, length: usize, is_out_of_range: bool) -> Result<(), Stop> {
    if !end.is_null() {
        let start = c.pointer(0)?;
        c.store_pointer(end, start.offset(length as u64 * text as u64))?;
    }
    if is_out_of_range { c.set_errno(Errno::RANGE) } else { Ok(()) }
}

/// The bits that a function reads an integer into. `atoi` cuts a `long` short.
fn integer_width(c: &Call<'_>) -> u32 {
    if c.signature().result == Type::LongLong { 64 } else { c.target().long_width }
}

fn strtol(c: &mut Call<'_>, text: Text, syntax: Syntax, signedness: Signedness) -> LibraryResult {
    let (end, base) = (c.pointer(1)?, c.int(2)?);
    if !matches!(base, 0 | 2..=36) {
        c.set_errno(Errno::INVAL)?;
        return c.give(0);
    }
    let parsed = parse::integer(&numeral(c, text)?, base as u32, syntax);
    let (value, overflows) = parsed.clamp(integer_width(c), signedness);
    conclude(c, text, end, parsed.length, overflows)?;
    c.give(value)
}

fn atoi(c: &mut Call<'_>) -> LibraryResult {
    let text = numeral(c, Text::Narrow)?;
    let parsed = parse::integer(&text, 10, Syntax::C99);
    let (value, overflows) = parsed.clamp(integer_width(c), Signedness::Signed);
    let result_width = if c.signature().result == Type::Int { 32 } else { integer_width(c) };
    // Unlike `strtol`, these are undefined then (C17 7.22.1).
    if parsed.clamp(result_width, Signedness::Signed).1 {
        let (name, number) = (c.name(), text[..parsed.length].trim_ascii().escape_ascii());
        let why = format_args!("`{name}` reads {number}, which does not fit in {result_width} bits");
        c.guest.undefined(Rule::LibraryContract, why)?;
    }
    conclude(c, Text::Narrow, Pointer::NULL, parsed.length, overflows)?;
    c.give(value)
}

fn strtod(c: &mut Call<'_>, text: Text) -> LibraryResult {
    let (end, width) = (c.pointer(1)?, c.float_width(c.signature().result)?);
    give_float(c, text, end, width)
}

fn give_float(c: &mut Call<'_>, text: Text, end: Pointer, width: u32) -> LibraryResult {
    let parsed = parse::float(&numeral(c, text)?, width);
    c.note_parsed_float(parsed.is_out_of_range)?;
    conclude(c, text, end, parsed.length, parsed.is_out_of_range)?;
    c.give(FloatBits(parsed.bits))
}

fn absolute(c: &mut Call<'_>, kind: Kind) -> LibraryResult {
    let argument = c.argument(0, kind)?;
    let value = signed(argument);
    if value == i64::MIN >> (64 - argument.bits.width().min(64)) {
        return Err(c.misuse(format_args!("cannot represent the magnitude of {value}")).into());
    }
    c.give(value.abs())
}

fn divide(c: &mut Call<'_>, width: u32) -> Result<(i64, i64), Stop> {
    let (a, b) = (signed(c.argument(0, Kind::Int(width))?), signed(c.argument(1, Kind::Int(width))?));
    if b == 0 || b == -1 && a == i64::MIN >> (64 - width) {
        return Err(c.misuse(format_args!("cannot divide {a} by {b}")));
    }
    Ok((a / b, a % b))
}
