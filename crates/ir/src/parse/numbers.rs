//! Reads integer and floating-point literals, in the spellings of every release.

use num_bigint::{BigInt, BigUint};
use num_traits::One;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, ppc};

use super::lexer::Kind;
use super::{Parser, Step, fail, invalid};
use crate::{Constant, ErrorKind, FloatKind, Type};

/// A little more than the decimal digits of the widest integer.
const MAX_INT_DIGITS: usize = 2_600_000;
/// More than the digits that can matter in any format. Conversion takes quadratic time.
const MAX_FLOAT_DIGITS: usize = 20_000;

impl Parser<'_> {
    pub(super) fn at_int_literal(&self) -> bool {
        self.token.kind == Kind::Int || self.word().starts_with("u0x") || self.word().starts_with("s0x")
    }

    pub(super) fn at_float_literal(&self) -> bool {
        self.token.kind == Kind::Float || self.word().starts_with("f0x")
    }

    /// Takes the current token if it is a decimal integer of ordinary size.
    #[inline]
    pub(super) fn eat_small_int(&mut self) -> Option<i64> {
        let value = (self.token.kind == Kind::Int).then(|| self.token.text.parse().ok()).flatten()?;
        self.advance();
        Some(value)
    }

    /// An integer literal, which wraps to the width of `ty`.
    #[inline]
    pub(super) fn int_literal(&mut self, ty: Type) -> Step<Constant> {
        let (location, width) = (self.here(), self.module.types.primitive_bits(ty).unwrap_or(u32::MAX));
        // A literal fits if it does as either a signed or an unsigned number.
        let (constant, bits) = match self.eat_small_int() {
            Some(value) => {
                let bits = if value < 0 { 65 - value.leading_ones() } else { 64 - value.leading_zeros() };
                (self.module.int(ty, value.into()), bits.into())
            }
            None => {
                let value = self.big_literal()?;
                let bits =
                    if value.sign() == num_bigint::Sign::Minus { (&value + 1u8).bits() + 1 } else { value.bits() };
                (self.module.big_int(ty, value), bits)
            }
        };
        if bits > width.into() {
            let message = format!("the literal needs {bits} bits, so it wraps in `{}`", self.module.display_type(ty));
            self.notes.push(crate::Error::new(crate::ErrorKind::WrappedLiteral, location, message));
        }
        Ok(constant)
    }

    pub(super) fn big_literal(&mut self) -> Step<BigInt> {
        let text = self.token.text;
        if text.len() > MAX_INT_DIGITS {
            return fail(ErrorKind::Limit, self.here(), "the integer is wider than the limit of 8388608 bits");
        }
        let value = match (self.token.kind, text.strip_prefix('-'), text.split_at_checked(3)) {
            (Kind::Int, Some(digits), _) => Some(-BigInt::from(decimal(digits.as_bytes()))),
            (Kind::Int, None, _) => Some(decimal(text.as_bytes()).into()),
            (Kind::Word, _, Some(("u0x", digits))) => hexadecimal(digits).map(BigInt::from),
            // The highest set bit is the sign.
            (Kind::Word, _, Some(("s0x", digits))) => hexadecimal(digits).map(|bits| match bits.bits() {
                0 => BigInt::ZERO,
                width => BigInt::from(bits) - (BigInt::one() << width),
            }),
            _ => None,
        };
        let Some(value) = value else { return self.expected("an integer") };
        self.advance();
        Ok(value)
    }

    /// A floating-point literal, as the bits of a `kind`.
    pub(super) fn float_literal(&mut self, kind: FloatKind) -> Step<u128> {
        let (location, text) = (self.here(), self.advance().text);
        if text.len() > MAX_FLOAT_DIGITS {
            return fail(ErrorKind::Limit, location, "the literal is longer than the limit of 20000 digits");
        }
        let bits = if matches!(text, "+nan" | "-nan" | "+snan" | "-snan") {
            let payload = self.parenthesised(|parser| {
                let digits = parser.token.text.strip_prefix("0x").and_then(hex_bits);
                let Some(payload) = digits else { return parser.expected("a hexadecimal payload") };
                parser.advance();
                Ok(payload)
            })?;
            nan_with_payload(kind, text, payload)
        } else {
            float_bits(kind, text)
        };
        bits.or_else(|cause| invalid(location, format!("'{text:.60}' is not a valid '{kind}' constant: {cause}")))
    }
}

/// Splits long numbers in half, which avoids quadratic time.
fn decimal(digits: &[u8]) -> BigUint {
    if digits.len() <= 4000 {
        return BigUint::parse_bytes(digits, 10).expect("the lexer found only digits");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    decimal(high) * BigUint::from(10u8).pow(low.len() as u32) + decimal(low)
}

fn is_hexadecimal(digits: &str) -> bool {
    digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hexadecimal(digits: &str) -> Option<BigUint> {
    BigUint::parse_bytes(digits.as_bytes(), 16).filter(|_| is_hexadecimal(digits))
}

fn hex_bits(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|_| is_hexadecimal(digits))
}

/// Evaluates `$body` with `$format` naming the software float type of `$kind`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!($kind, $format => $body; Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad, PpcFp128 ppc::DoubleDouble)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $ty:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $ty;
                $body
            })*
        }
    };
}

const MALFORMED: &str = "it is malformed";

fn float_bits(kind: FloatKind, text: &str) -> Result<u128, &'static str> {
    if let Some(digits) = text.strip_prefix("f0x") {
        return hex_bits(digits).filter(|_| digits.len() as u32 * 4 == kind.bits()).ok_or("it has the wrong digits");
    }
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        return old_hexadecimal(kind, digits);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let negative = text.starts_with('-');
    let finite = unsigned.starts_with(|first: char| first.is_ascii_digit()) && unsigned.contains('.');
    match (unsigned, kind) {
        ("inf", _) => Ok(with_format!(kind, F => signed(F::INFINITY, negative))),
        ("qnan", _) => Ok(with_format!(kind, F => signed(F::qnan(None), negative))),
        _ if !finite => Err(MALFORMED),
        (_, FloatKind::Double) if !unsigned.starts_with("0x") => {
            text.parse::<f64>().map(|value| value.to_bits().into()).map_err(|_| MALFORMED)
        }
        (_, FloatKind::Float) if !unsigned.starts_with("0x") => {
            text.parse::<f32>().map(|value| value.to_bits().into()).map_err(|_| MALFORMED)
        }
        _ => with_format!(kind, F => {
            F::from_str_r(text, Round::NearestTiesToEven).map(|read| read.value.to_bits()).map_err(|_| MALFORMED)
        }),
    }
}

fn signed<F: Float>(value: F, negative: bool) -> u128 {
    if negative { -value } else { value }.to_bits()
}

fn nan_with_payload(kind: FloatKind, text: &str, payload: u128) -> Result<u128, &'static str> {
    let (negative, signalling) = (text.starts_with('-'), text.ends_with("snan"));
    let precision = if kind == FloatKind::PpcFp128 { Double::PRECISION } else { with_format!(kind, F => F::PRECISION) };
    if payload >> (precision - 2) != 0 || signalling && payload == 0 {
        return Err("its payload is out of range");
    }
    Ok(
        with_format!(kind, F => signed(if signalling { F::snan(Some(payload)) } else { F::qnan(Some(payload)) }, negative)),
    )
}

/// `0x` with the bits of a `double`, or with a letter that names another format.
fn old_hexadecimal(kind: FloatKind, text: &str) -> Result<u128, &'static str> {
    let (written, digits) = match text.split_at_checked(1).ok_or(MALFORMED)? {
        ("H", digits) => (FloatKind::Half, digits),
        ("R", digits) => (FloatKind::BFloat, digits),
        ("K", digits) => (FloatKind::X86Fp80, digits),
        ("L", digits) => (FloatKind::Fp128, digits),
        ("M", digits) => (FloatKind::PpcFp128, digits),
        _ => (FloatKind::Double, text),
    };
    let bits = hex_bits(digits).ok_or(MALFORMED)?;
    if bits.checked_shr(written.bits()).unwrap_or(0) != 0 {
        return Err("it has too many digits");
    }
    // The wide forms are read as two words from the left, so short ones are not simply padded.
    let words = |first: usize| {
        let (first, second) = digits.split_at(first.min(digits.len()));
        (hex_bits(first).unwrap_or(0), hex_bits(second).unwrap_or(0))
    };
    match written {
        FloatKind::Double if kind.bits() < 64 => {
            narrow_double(bits as u64, kind).ok_or("the type cannot hold it exactly")
        }
        _ if written != kind => Err("it is written for another type"),
        _ if written.bits() > 64 && digits.len() as u32 * 4 > written.bits() => Err("it has too many digits"),
        FloatKind::X86Fp80 => Ok(words(4).0 << 64 | words(4).1),
        FloatKind::Fp128 | FloatKind::PpcFp128 if digits.len() < 16 => Ok(bits << 64),
        FloatKind::Fp128 | FloatKind::PpcFp128 => Ok(words(16).1 << 64 | words(16).0),
        _ => Ok(bits),
    }
}

fn narrow_double(bits: u64, kind: FloatKind) -> Option<u128> {
    fn narrow<F: Float>(bits: u64) -> Option<u128>
    where
        Double: rustc_apfloat::FloatConvert<F>,
    {
        let double = Double::from_bits(bits.into());
        if double.is_nan() {
            // Converting would make a signalling NaN quiet.
            let (fraction, dropped) = (bits & ((1 << 52) - 1), 53 - F::PRECISION as u32);
            let nan = signed(F::INFINITY, double.is_negative()) | u128::from(fraction >> dropped);
            return (fraction.trailing_zeros() >= dropped).then_some(nan);
        }
        let mut inexact = false;
        let value: F = rustc_apfloat::FloatConvert::convert(double, &mut inexact).value;
        (!inexact).then(|| value.to_bits())
    }
    match kind {
        FloatKind::Half => narrow::<Half>(bits),
        FloatKind::BFloat => narrow::<BFloat>(bits),
        _ => narrow::<Single>(bits),
    }
}
