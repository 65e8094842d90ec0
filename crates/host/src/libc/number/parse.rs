//! Reads integers and floats as `strtol` and `strtod` do. Floats are correctly rounded.

use llvet_semantics::Bits;
use llvet_semantics::float::{FloatClass, Format};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};

use super::format_of;
use crate::libc::ctype::is_space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signedness {
    Signed,
    Unsigned,
}

/// The edition of C, for C23 added the prefix `0b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    C99,
    C23,
}

/// An integer as it was written.
pub(crate) struct Integer {
    is_negative: bool,
    /// `None` if it does not fit in 64 bits.
    magnitude: Option<u64>,
    /// The bytes that it took; zero if there was no number.
    pub(crate) length: usize,
}

impl Integer {
    /// The value in `width` bits, and whether it had to be clamped.
    pub(crate) fn clamp(&self, width: u32, signedness: Signedness) -> (u64, bool) {
        let limit = match signedness {
            Signedness::Signed => (u64::MAX >> (65 - width)) + u64::from(self.is_negative),
            Signedness::Unsigned => u64::MAX >> (64 - width),
        };
        let signed = |magnitude: u64| if self.is_negative { magnitude.wrapping_neg() } else { magnitude };
        match self.magnitude.filter(|&magnitude| magnitude <= limit) {
            Some(magnitude) => (signed(magnitude), false),
            None => (if signedness == Signedness::Signed { signed(limit) } else { limit }, true),
        }
    }
}

/// Skips spaces and a sign; gives whether it was a minus, and the rest.
fn sign(text: &[u8]) -> (bool, &[u8]) {
    match &text[text.iter().take_while(|&&byte| is_space(byte)).count()..] {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        rest => (false, rest),
    }
}

fn strip_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    text.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()))
        .map(|(_, rest)| rest)
}

fn count_digits(text: &[u8], base: u32) -> usize {
    text.iter().take_while(|&&byte| char::from(byte).is_digit(base)).count()
}

/// `base` is 2 to 36, or 0 to let the prefix decide.
pub(crate) fn integer(text: &[u8], base: u32, syntax: Syntax) -> Integer {
    let (is_negative, rest) = sign(text);
    let prefixed = |prefix, implied| {
        let digits = strip_word(rest, prefix).filter(|digits| count_digits(digits, implied) > 0)?;
        (base == 0 || base == implied).then_some((implied, digits))
    };
    let plain = match base {
        0 if rest.starts_with(b"0") => 8,
        0 => 10,
        _ => base,
    };
    let (base, digits) =
        prefixed("0x", 16).or(prefixed("0b", 2).filter(|_| syntax == Syntax::C23)).unwrap_or((plain, rest));
    let count = count_digits(digits, base);
    let magnitude = digits[..count].iter().try_fold(0u64, |value, &byte| {
        value.checked_mul(base.into())?.checked_add(char::from(byte).to_digit(base)?.into())
    });
    Integer { is_negative, magnitude, length: if count == 0 { 0 } else { text.len() - digits.len() + count } }
}

/// A float that was read.
pub(crate) struct Parsed {
    pub(crate) bits: Bits,
    /// The bytes that it took; zero if there was no number.
    pub(crate) length: usize,
    pub(crate) is_out_of_range: bool,
}

/// Reads a float of `width` bits.
pub(crate) fn float(text: &[u8], width: u32) -> Parsed {
    let (format, (is_negative, rest)) = (format_of(width), sign(text));
    let found = if let Some(rest) = strip_word(rest, "infinity").or(strip_word(rest, "inf")) {
        Some((format.infinity(), false, rest))
    } else if let Some(rest) = strip_word(rest, "nan") {
        let (payload, rest) = nan_payload(rest).unwrap_or((0, rest));
        Some((quiet_nan(format, payload), false, rest))
    } else {
        let hexadecimal = strip_word(rest, "0x").and_then(|digits| finite(format, digits, 16));
        hexadecimal.or_else(|| finite(format, rest, 10))
    };
    let Some((magnitude, is_out_of_range, rest)) = found else {
        return Parsed { bits: Bits::new(width, 0), length: 0, is_out_of_range: false };
    };
    let bits = Bits::new(width, if is_negative { magnitude | format.sign() } else { magnitude });
    Parsed { bits, length: text.len() - rest.len(), is_out_of_range }
}

/// The positive quiet NaN that carries as much of `payload` as fits.
pub(crate) fn quiet_nan(format: Format, payload: u64) -> u128 {
    let nan = format.nan(&[]) ^ format.sign();
    nan | u128::from(payload) & ((1 << nan.trailing_zeros()) - 1)
}

fn nan_payload(text: &[u8]) -> Option<(u64, &[u8])> {
    let inside = text.strip_prefix(b"(")?;
    let (word, rest) =
        inside.split_at(inside.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count());
    let number = integer(word, 0, Syntax::C99);
    Some((number.magnitude.filter(|_| number.length == word.len()).unwrap_or(0), rest.strip_prefix(b")")?))
}

/// Reads digits, a point and an exponent; gives the value, whether it is out of range, and the rest.
fn finite(format: Format, text: &[u8], base: u32) -> Option<(u128, bool, &[u8])> {
    /// No format reaches this far, whatever the digits.
    const MAX_EXPONENT: i64 = 20_000;
    /// No value halfway between two floats has more digits.
    const MAX_DIGITS: usize = 12_000;
    let (whole, rest) = text.split_at(count_digits(text, base));
    let (fraction, mut rest) =
        rest.strip_prefix(b".").map_or((&[][..], rest), |rest| rest.split_at(count_digits(rest, base)));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let (marker, digit_weight) = if base == 16 { ("p", 4) } else { ("e", 1) };
    let mut exponent = 0;
    if let Some(after) = strip_word(rest, marker).filter(|after| !after.first().copied().is_some_and(is_space)) {
        let number = integer(after, 10, Syntax::C99);
        if number.length > 0 {
            (exponent, rest) = (number.clamp(48, Signedness::Signed).0 as i64, &after[number.length..]);
        }
    }
    // Normalise to 0.DIGITS, with neither leading nor trailing zeros.
    let digits: String = whole.iter().chain(fraction).map(|&byte| char::from(byte)).collect();
    let significant = digits.trim_start_matches('0');
    exponent += (significant.len() as i64 - fraction.len() as i64) * digit_weight;
    let significant = significant.trim_end_matches('0');
    if significant.is_empty() {
        return Some((0, false, rest));
    }
    let (kept, sticky) =
        if significant.len() > MAX_DIGITS { (&significant[..MAX_DIGITS], "1") } else { (significant, "") };
    let (prefix, exponent) = (if base == 16 { "0x" } else { "" }, exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT));
    let (bits, is_out_of_range) = round(format, &format!("{prefix}0.{kept}{sticky}{marker}{exponent}"))?;
    Some((bits, is_out_of_range, rest))
}

fn round(format: Format, text: &str) -> Option<(u128, bool)> {
    fn in_software<Soft: Float>(text: &str) -> Option<(u128, bool)> {
        let result = Soft::from_str_r(text, Round::NearestTiesToEven).ok()?;
        Some((result.value.to_bits(), result.status.intersects(Status::OVERFLOW | Status::UNDERFLOW)))
    }
    let (quick, exact): (_, fn(&str) -> _) = match format {
        Format::Single => (text.parse().ok().map(|value| f32::to_bits(value).into()), in_software::<Single>),
        Format::X87 => (None, in_software::<X87DoubleExtended>),
        Format::Quad => (None, in_software::<Quad>),
        _ => (text.parse().ok().map(|value| f64::to_bits(value).into()), in_software::<Double>),
    };
    quick.filter(|&bits| format.class(bits) == FloatClass::Normal).map(|bits| (bits, false)).or_else(|| exact(text))
}

#[cfg(test)]
mod tests {
    use super::{Signedness, Syntax, float, integer};

    #[test]
    fn integers_stop_and_clamp_as_in_c() {
        let read = |text: &str, base, signedness| {
            let number = integer(text.as_bytes(), base, Syntax::C99);
            (number.clamp(32, signedness), number.length)
        };
        assert_eq!(read(" -0x1fg", 0, Signedness::Signed), ((-31i64 as u64, false), 6));
        assert_eq!(read("0x", 16, Signedness::Signed), ((0, false), 1));
        assert_eq!(read("0b1", 0, Signedness::Signed), ((0, false), 1));
        assert_eq!(read("+", 10, Signedness::Signed), ((0, false), 0));
        assert_eq!(read("-2147483649", 10, Signedness::Signed), ((i64::from(i32::MIN) as u64, true), 11));
        assert_eq!(read("-4294967296", 10, Signedness::Unsigned), ((u32::MAX.into(), true), 11));
    }

    #[test]
    fn floats_take_their_longest_prefix() {
        let read = |text: &str| {
            let number = float(text.as_bytes(), 64);
            (f64::from_bits(number.bits.low_u64()), number.length, number.is_out_of_range)
        };
        assert_eq!(read("1.5e+"), (1.5, 3, false));
        assert_eq!(read("0x.8p1x"), (1.0, 6, false));
        assert_eq!(read("0x"), (0.0, 1, false));
        assert_eq!(read("-.e1"), (0.0, 0, false));
        assert_eq!(read("1e99999999999999999999"), (f64::INFINITY, 22, true));
        assert_eq!(read("5e-324"), (5e-324, 6, true));
        assert_eq!(read("0x1p-1074"), (5e-324, 9, false));
        assert_eq!(read(&format!("0.{}1e30001", "0".repeat(30000))).0, 1.0);
    }
}
