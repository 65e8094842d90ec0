//! Numbers and their text: `strtol`, `strtod` and their kin, and the integer arithmetic of `<stdlib.h>`.

pub(crate) mod parse;
pub(crate) mod print;

use llvet_machine::{Kind, Pointer, Reply};
use llvet_semantics::float::Format;
use llvet_semantics::{Scalar, Stop, Value};

use self::parse::{Signedness, Syntax};
use crate::call::{Call, FloatBits, Outcome, signed};
use crate::ctype::is_space;
use crate::errno::Errno;
use crate::table::Table;
use crate::wide;

pub(crate) const FUNCTIONS: Table = &[
    ("strtol strtol_l __isoc23_strtol wcstol __isoc23_wcstol", |c| {
        strtol(c, c.guest.pointer_width(), Signedness::Signed)
    }),
    ("strtoul strtoul_l __isoc23_strtoul wcstoul __isoc23_wcstoul", |c| {
        strtol(c, c.guest.pointer_width(), Signedness::Unsigned)
    }),
    (
        "strtoll strtoq strtoimax strtoll_l __isoc23_strtoll __isoc23_strtoimax wcstoll __isoc23_wcstoll wcstoimax",
        |c| strtol(c, 64, Signedness::Signed),
    ),
    (
        "strtoull strtouq strtoumax strtoull_l __isoc23_strtoull __isoc23_strtoumax wcstoull __isoc23_wcstoull wcstoumax",
        |c| strtol(c, 64, Signedness::Unsigned),
    ),
    ("atoi atol", |c| give_integer(c, Pointer::NULL, 10, c.guest.pointer_width(), Signedness::Signed)),
    ("atoll", |c| give_integer(c, Pointer::NULL, 10, 64, Signedness::Signed)),
    ("strtof strtof_l wcstof", |c| strtod(c, 32)),
    ("strtod strtod_l wcstod", |c| strtod(c, 64)),
    ("strtold strtold_l wcstold", |c| strtod(c, c.long_double_width())),
    ("atof", |c| give_float(c, Pointer::NULL, 64)),
    ("abs", |c| absolute(c, Kind::Int(32))),
    ("labs", |c| absolute(c, c.long_kind())),
    ("llabs imaxabs", |c| absolute(c, Kind::Int(64))),
    ("div", |c| {
        let (quotient, remainder) = divide(c, 32)?;
        c.give(remainder << 32 | i64::from(quotient as u32))
    }),
    ("ldiv lldiv imaxdiv", |c| {
        let (quotient, remainder) = divide(c, 64)?;
        give_pair(c, [quotient, remainder].map(|part| Scalar::int(64, part as u64)))
    }),
    ("ffs ffsl ffsll", |c| {
        let value = c.integer(0)?;
        c.give(if value == 0 { 0 } else { value.trailing_zeros() + 1 })
    }),
];

/// The format of a C float of this many bits.
pub(crate) fn format_of(width: u32) -> Format {
    match width {
        32 => Format::Single,
        80 => Format::X87,
        128 => Format::Quad,
        _ => Format::Double,
    }
}

impl Call<'_> {
    /// The bits of the target's `long double`.
    pub(crate) fn long_double_width(&self) -> u32 {
        let triple = self.guest.triple();
        let is_x86 = triple.is_empty() || triple.starts_with("x86") || triple.get(2..4) == Some("86");
        let has_quad = self.guest.pointer_width() == 64 && !triple.contains("apple") || triple.starts_with("wasm");
        match () {
            () if triple.contains("msvc") => 64,
            () if is_x86 => 80,
            () if has_quad => 128,
            () => 64,
        }
    }
}

/// Returns a structure of two members, which x86-64 passes in registers.
pub(crate) fn give_pair(c: &mut Call<'_>, members: [Scalar; 2]) -> Outcome {
    c.require_x86_64_layout()?;
    if !matches!(c.result, Kind::Other | Kind::Void) {
        return Err(c.wrong_result("two values").into());
    }
    Ok(Reply::Return(Value::List(members.map(Value::from).into())))
}

/// The start of the string in argument 0, as far as it could be a number. Nothing beyond that is inspected.
fn numeral(c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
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
    if unit(c) > 1 {
        let bytes =
            (0..).map(|index| c.load_int(start.offset(index * wide::UNIT)).map(|wide| u8::try_from(wide).unwrap_or(0)));
        return bytes.take_while(|byte| !byte.is_ok_and(&mut stops)).collect();
    }
    let (length, _) = c.span(start, u64::MAX, stops)?;
    Ok(c.text_within(start, length)?.to_vec())
}

/// The size of a character of the function's text.
fn unit(c: &Call<'_>) -> u64 {
    if c.name.trim_start_matches("__isoc23_").starts_with('w') { wide::UNIT } else { 1 }
}

fn conclude(c: &mut Call<'_>, end: Pointer, length: usize, is_out_of_range: bool) -> Result<(), Stop> {
    if !end.is_null() {
        let start = c.pointer(0)?;
        c.store_pointer(end, start.offset(length as u64 * unit(c)))?;
    }
    if is_out_of_range { c.set_errno(Errno::RANGE) } else { Ok(()) }
}

fn strtol(c: &mut Call<'_>, width: u32, signedness: Signedness) -> Outcome {
    let (end, base) = (c.pointer(1)?, c.int(2)?);
    if !matches!(base, 0 | 2..=36) {
        c.set_errno(Errno::INVAL)?;
        return c.give(0);
    }
    give_integer(c, end, base as u32, width, signedness)
}

fn give_integer(c: &mut Call<'_>, end: Pointer, base: u32, width: u32, signedness: Signedness) -> Outcome {
    let parsed = parse::integer(&numeral(c)?, base, Syntax::of(c.name));
    let (value, overflows) = parsed.clamp(width, signedness);
    conclude(c, end, parsed.length, overflows)?;
    c.give(value)
}

fn strtod(c: &mut Call<'_>, width: u32) -> Outcome {
    let end = c.pointer(1)?;
    give_float(c, end, width)
}

fn give_float(c: &mut Call<'_>, end: Pointer, width: u32) -> Outcome {
    let parsed = parse::float(&numeral(c)?, width);
    conclude(c, end, parsed.length, parsed.is_out_of_range)?;
    c.give(FloatBits(parsed.bits))
}

fn absolute(c: &mut Call<'_>, kind: Kind) -> Outcome {
    let argument = c.argument(0, kind)?;
    let value = signed(argument);
    if value == i64::MIN >> (64 - argument.bits.width().min(64)) {
        return Err(c.misuse(format_args!("cannot represent the magnitude of {value}")).into());
    }
    c.give(value.abs())
}

fn divide(c: &mut Call<'_>, width: u32) -> Result<(i64, i64), Stop> {
    c.require_x86_64_layout()?;
    let (a, b) = (signed(c.argument(0, Kind::Int(width))?), signed(c.argument(1, Kind::Int(width))?));
    if b == 0 || b == -1 && a == i64::MIN >> (64 - width) {
        return Err(c.misuse(format_args!("cannot divide {a} by {b}")));
    }
    Ok((a / b, a % b))
}
