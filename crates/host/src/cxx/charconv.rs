//! `std::to_chars` and `std::from_chars` for floats. Those for integers are in the headers.

use llvet_machine::Kind;
use llvet_semantics::float::FloatClass;
use llvet_semantics::{Bits, Scalar, Stop};

use super::abi::{address, distance, give_two, int};
use super::names::Members;
use crate::call::{Call, Errno, LibraryResult, on_linux64, sig};
use crate::libc::number::print::{Float, NumberClass, Style};
use crate::libc::number::{format_of, parse};

/// The values of `std::chars_format`.
const SCIENTIFIC: i32 = 1;
const FIXED: i32 = 2;
const GENERAL: i32 = 3;

pub(super) const FUNCTIONS: &[Members] = &[(
    "",
    &[
        on_linux64("_ZSt8to_charsPcS_f", sig!(fn(Ptr, Ptr, Float) -> Pair), |c| to_chars(c, 32)),
        on_linux64("_ZSt8to_charsPcS_fSt12chars_format", sig!(fn(Ptr, Ptr, Float, Int) -> Pair), |c| to_chars(c, 32)),
        on_linux64("_ZSt8to_charsPcS_fSt12chars_formati", sig!(fn(Ptr, Ptr, Float, Int, Int) -> Pair), |c| {
            to_chars(c, 32)
        }),
        on_linux64("_ZSt8to_charsPcS_d", sig!(fn(Ptr, Ptr, Double) -> Pair), |c| to_chars(c, 64)),
        on_linux64("_ZSt8to_charsPcS_dSt12chars_format", sig!(fn(Ptr, Ptr, Double, Int) -> Pair), |c| to_chars(c, 64)),
        on_linux64("_ZSt8to_charsPcS_dSt12chars_formati", sig!(fn(Ptr, Ptr, Double, Int, Int) -> Pair), |c| {
            to_chars(c, 64)
        }),
        on_linux64("_ZSt10from_charsPKcS0_RfSt12chars_format", sig!(fn(Ptr, Ptr, Ptr, Int) -> Pair), |c| {
            from_chars(c, 32)
        }),
        on_linux64("_ZSt10from_charsPKcS0_RdSt12chars_format", sig!(fn(Ptr, Ptr, Ptr, Int) -> Pair), |c| {
            from_chars(c, 64)
        }),
    ],
)];

fn style(c: &mut Call<'_>) -> Result<Style, Stop> {
    match c.int(3)? {
        SCIENTIFIC => Ok(Style::Scientific),
        FIXED => Ok(Style::Fixed),
        GENERAL => Ok(Style::General),
        _ => Err(c.unsupported(format_args!("in hexadecimal"))),
    }
}

fn to_chars(c: &mut Call<'_>, width: u32) -> LibraryResult {
    let (start, end, bits) = (c.pointer(0)?, c.pointer(1)?, &c.argument(2, Kind::Float(width))?.bits);
    let (value, style) = (Float::of(bits), if c.parameter_count() > 3 { Some(style(c)?) } else { None });
    let magnitude = match style {
        Some(style) if c.parameter_count() > 4 => value.magnitude(style, usize::try_from(c.int(4)?).ok(), false),
        _ if value.class != NumberClass::Finite => value.magnitude(Style::General, None, false),
        _ => shortest(bits, &value, style),
    };
    let text = if value.is_negative { format!("-{magnitude}") } else { magnitude };
    if text.len() as u64 > distance(start, end) {
        return give_two(address(end), int(Errno::OVERFLOW.0));
    }
    c.guest.write(start, text.as_bytes())?;
    give_two(address(start.offset(text.len() as u64)), int(0))
}

/// The magnitude of a finite value, in the fewest digits that read back as it.
fn shortest(bits: &Bits, value: &Float, style: Option<Style>) -> String {
    let text = match bits.width() {
        32 => format!("{:e}", f32::from_bits(bits.low_u64() as u32).abs()),
        _ => format!("{:e}", f64::from_bits(bits.low_u64()).abs()),
    };
    let (mantissa, exponent) =
        text.split_once('e').map_or((&text[..], 0), |(it, exponent)| (it, exponent.parse().unwrap_or(0)));
    let (digits, point): (_, i32) = (mantissa.replace('.', ""), exponent + 1);
    let scientific = format!("{mantissa}e{exponent:+03}");
    let fixed = match usize::try_from(point) {
        Ok(point) if point >= digits.len() => value.magnitude(Style::Fixed, Some(0), false),
        Ok(point @ 1..) => format!("{}.{}", &digits[..point], &digits[point..]),
        _ => format!("0.{}{digits}", "0".repeat(point.unsigned_abs() as usize)),
    };
    let is_fixed = match style {
        Some(Style::General) => (-4..6).contains(&exponent),
        Some(style) => style == Style::Fixed,
        None => fixed.len() <= scientific.len(),
    };
    if is_fixed { fixed } else { scientific }
}

fn from_chars(c: &mut Call<'_>, width: u32) -> LibraryResult {
    let (start, end, result, style) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?, style(c)?);
    let (length, _) =
        c.span(start, distance(start, end), |byte| !byte.is_ascii_alphanumeric() && !b"+-.()_".contains(&byte))?;
    let mut text = c.text_within(start, length)?.to_ascii_lowercase();
    // Unlike `strtod`, it takes no plus sign and no `0x`, and for `fixed` no exponent.
    let is_word = text.iter().find(|&&byte| byte != b'-').is_some_and(u8::is_ascii_alphabetic);
    let ends = |&byte: &u8| !is_word && (byte == b'x' || (byte == b'e' && style == Style::Fixed));
    text.truncate(if text.starts_with(b"+") { 0 } else { text.iter().position(ends).unwrap_or(text.len()) });
    let parsed = parse::float(&text, width);
    c.note_parsed_float(parsed.is_out_of_range)?;
    if parsed.length == 0 || (style == Style::Scientific && !is_word && !text[..parsed.length].contains(&b'e')) {
        return give_two(address(start), int(Errno::INVAL.0));
    }
    let class = format_of(width).class(parsed.bits.low_u128());
    let is_lost = parsed.is_out_of_range && matches!(class, FloatClass::Infinite | FloatClass::Zero);
    if !is_lost {
        c.guest.store(result, &Scalar::defined(parsed.bits))?;
    }
    give_two(address(start.offset(parsed.length as u64)), int(if is_lost { Errno::RANGE.0 } else { 0 }))
}
