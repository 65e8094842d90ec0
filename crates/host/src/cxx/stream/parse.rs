//! Reads numbers from a stream, as `num_get` does in the "C" locale.

use llvet_semantics::float::FloatClass;
use llvet_semantics::{Bits, Scalar, Stop};

use super::Stream;
use super::input::failed_if;
use super::ios::Flags;
use super::scan::{Run, Step};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::names::Members;
use crate::libc::number::format_of;
use crate::libc::number::parse;
use crate::libc::number::parse::Signedness::{self, Signed, Unsigned};

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{istream}",
    &[
        on_linux64("rsERs", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Integer(16, Signed))),
        on_linux64("rsERi", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Integer(32, Signed))),
        on_linux64("rsERt 10_M_extractItEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
            extract(c, Target::Integer(16, Unsigned))
        }),
        on_linux64("rsERj 10_M_extractIjEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
            extract(c, Target::Integer(32, Unsigned))
        }),
        on_linux64(
            "rsERl rsERx 10_M_extractIlEER{Si|S2_}RT_ 10_M_extractIxEER{Si|S2_}RT_",
            sig!(fn(Ptr, Ptr) -> Ptr),
            |c| extract(c, Target::Integer(64, Signed)),
        ),
        on_linux64(
            "rsERm rsERy 10_M_extractImEER{Si|S2_}RT_ 10_M_extractIyEER{Si|S2_}RT_",
            sig!(fn(Ptr, Ptr) -> Ptr),
            |c| extract(c, Target::Integer(64, Unsigned)),
        ),
        on_linux64("rsERf 10_M_extractIfEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Float(32))),
        on_linux64("rsERd 10_M_extractIdEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Float(64))),
        on_linux64("rsERe 10_M_extractIeEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
            let width = c.long_double_width()?;
            extract(c, Target::Float(width))
        }),
        on_linux64("rsERb 10_M_extractIbEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Boolean)),
        on_linux64("rsERPv 10_M_extractIPvEER{Si|S2_}RT_", sig!(fn(Ptr, Ptr) -> Ptr), |c| extract(c, Target::Pointer)),
    ],
)];

#[derive(Clone, Copy)]
enum Target {
    Integer(u32, Signedness),
    Float(u32),
    Boolean,
    Pointer,
}

const NAMES: [&[u8]; 2] = [b"false", b"true"];

fn extract(c: &mut Call<'_>, target: Target) -> LibraryResult {
    let (stream, to) = (Stream::argument(c, 0)?, c.pointer(1)?);
    stream.formatted(c, move |c, buffer| {
        let flags = if let Target::Pointer = target { Flags(Flags::HEXADECIMAL) } else { stream.ios.flags(c)? };
        let is_name = matches!(target, Target::Boolean) && flags.has(Flags::BOOL_ALPHA);
        let accept = move |text: &[u8], character| match (target, u8::try_from(character)) {
            (_, Err(_)) => Step::Leave,
            (_, Ok(byte)) if is_name => continue_name(text, byte),
            (Target::Float(_), Ok(byte)) if continues_float(text, byte) => Step::Take,
            (Target::Float(_), _) => Step::Leave,
            (_, Ok(byte)) if continues_integer(flags, text, byte) => Step::Take,
            _ => Step::Leave,
        };
        buffer.scan(c, accept, move |c, (Run { bytes: text, .. }, ending)| {
            if ending.has_thrown() {
                if let Target::Pointer = target {
                    // The library restores the base only after it has read the number.
                    stream.ios.change_flags(c, Flags::BASE, Flags::HEXADECIMAL)?;
                }
                return stream.finish_scan(c, ending, 0);
            }
            let (value, is_valid) = match target {
                _ if is_name => (Scalar::int(8, (text == NAMES[1]).into()), NAMES.contains(&&text[..])),
                Target::Integer(width, signedness) => integer(flags, &text, width, signedness),
                Target::Pointer => integer(flags, &text, 64, Unsigned),
                Target::Float(width) => float(c, &text, width)?,
                Target::Boolean => {
                    let (number, is_valid) = integer(flags, &text, 64, Signed);
                    let number = number.bits.low_u64();
                    (Scalar::int(8, (number != 0).into()), is_valid && number <= 1)
                }
            };
            c.guest.store(to, &value)?;
            stream.finish(c, ending.state() | failed_if(!is_valid))
        })
    })
}

fn continue_name(text: &[u8], byte: u8) -> Step {
    match NAMES.iter().find_map(|name| name.strip_prefix(text)?.strip_prefix(&[byte])) {
        Some([]) => Step::TakeLast,
        Some(_) => Step::Take,
        None => Step::Leave,
    }
}

fn is_sign(byte: u8) -> bool {
    matches!(byte, b'+' | b'-')
}

fn without_sign(text: &[u8]) -> &[u8] {
    if text.first().is_some_and(|&first| is_sign(first)) { &text[1..] } else { text }
}

/// The radix of an integer that starts with `text`, and its digits. With no base set, its prefix decides.
fn radix_and_digits(flags: Flags, text: &[u8]) -> (u32, &[u8]) {
    let is_open = !flags.has(Flags::BASE);
    match without_sign(text) {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        digits @ [b'0', ..] if is_open => (8, digits),
        digits => (flags.radix(), digits),
    }
}

fn continues_integer(flags: Flags, text: &[u8], byte: u8) -> bool {
    match byte {
        b'+' | b'-' => text.is_empty(),
        b'x' | b'X' => without_sign(text) == b"0" && (flags.radix() == 16 || !flags.has(Flags::BASE)),
        _ => char::from(byte).is_digit(radix_and_digits(flags, text).0),
    }
}

/// The value to store, and whether the text was a number that fits.
fn integer(flags: Flags, text: &[u8], width: u32, signedness: Signedness) -> (Scalar, bool) {
    let (radix, digits) = radix_and_digits(flags, text);
    let (value, overflows) = parse::integer(text, radix, parse::Syntax::C99).clamp(width, signedness);
    (Scalar::int(width, value), !digits.is_empty() && !overflows)
}

fn continues_float(text: &[u8], byte: u8) -> bool {
    let has = |wanted: &[u8]| text.iter().any(|byte| wanted.contains(byte));
    match byte {
        b'+' | b'-' => matches!(text.last(), None | Some(b'e' | b'E')),
        b'.' => !has(b".eE"),
        b'e' | b'E' => !has(b"eE") && has(b"0123456789"),
        _ => byte.is_ascii_digit(),
    }
}

fn float(c: &mut Call<'_>, text: &[u8], width: u32) -> Result<(Scalar, bool), Stop> {
    /// The leading bit of an `x86_fp80`'s significand, which other formats leave out.
    const EXPLICIT_ONE: u128 = 1 << 63;
    let parsed = parse::float(text, width);
    c.note_parsed_float(parsed.is_out_of_range)?;
    if text.is_empty() || parsed.length < text.len() {
        return Ok((Scalar::int(width, 0), false));
    }
    let bits = parsed.bits.low_u128();
    if format_of(width).class(bits) != FloatClass::Infinite {
        return Ok((Scalar::defined(parsed.bits), true));
    }
    let largest = if width == 80 { bits - EXPLICIT_ONE - 1 } else { bits - 1 };
    Ok((Scalar::defined(Bits::new(width, largest)), false))
}
