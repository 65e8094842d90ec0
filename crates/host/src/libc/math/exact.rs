//! The functions of `<math.h>` whose results are exact or correctly rounded.

use std::cmp::Ordering;

use llvet_machine::Kind;
use llvet_semantics::decoded::Processor;
use llvet_semantics::float::{Exact, Exceptions, Extremum, FloatClass, Format, NanPolicy, Round, Wide};
use llvet_semantics::{Bits, Scalar};

use super::{Math, Zero, in_every_precision};
use crate::call::{Errno, LibraryResult, Table, on_linux, on_linux64, portable, sig};
use crate::libc::number::format_of;
use crate::libc::number::parse::{self, Signedness, Syntax};

pub(crate) const FUNCTIONS: Table = in_every_precision![
    portable("sqrt", sig!(fn(Real) -> Real), |m| {
        let x = m.operand(0)?;
        let root = m.round(Exact::Sqrt(x));
        m.give_exact(root, &[x], Zero::IsExact)
    }),
    portable("fabs", sig!(fn(Real) -> Real), |m| {
        let x = m.operand(0)?;
        m.give(x & !m.format.sign())
    }),
    portable("copysign", sig!(fn(Real, Real) -> Real), |m| {
        let (x, y, sign) = (m.operand(0)?, m.operand(1)?, m.format.sign());
        m.give(x & !sign | y & sign)
    }),
    portable("fmod", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::fmod)),
    portable("remainder", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::remainder)),
    on_linux("drem", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::remainder)),
    portable("remquo", sig!(fn(Real, Real, Ptr) -> Real), remquo),
    portable("fmin", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Least, NanPolicy::IgnoreQuiet)),
    portable("fmax", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Greatest, NanPolicy::IgnoreQuiet)),
    portable("fminimum", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Least, NanPolicy::Propagate)),
    portable("fmaximum", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Greatest, NanPolicy::Propagate)),
    portable("fminimum_num", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Least, NanPolicy::Ignore)),
    portable("fmaximum_num", sig!(fn(Real, Real) -> Real), |m| extremum(m, Extremum::Greatest, NanPolicy::Ignore)),
    portable("fdim", sig!(fn(Real, Real) -> Real), |m| {
        let (x, y) = (m.operand(0)?, m.operand(1)?);
        let is_none = m.format.compare(x, y).is_some_and(Ordering::is_le);
        let excess = if is_none { 0 } else { m.round(Exact::Difference(x, y)) };
        m.give_exact(excess, &[x, y], Zero::IsExact)
    }),
    on_linux("nextup", sig!(fn(Real) -> Real), |m| step_quietly(m, true)),
    on_linux("nextdown", sig!(fn(Real) -> Real), |m| step_quietly(m, false)),
    portable("nextafter", sig!(fn(Real, Real) -> Real), |m| {
        let (x, toward) = (m.operand(0)?, m.operand(1)?);
        step(m, x, toward, m.format)
    }),
    portable("nexttoward", sig!(fn(Real, LongDouble) -> Real), |m| {
        let (x, width) = (m.operand(0)?, m.c.long_double_width()?);
        let toward = m.c.argument(1, Kind::Float(width))?.bits.low_u128();
        step(m, x, toward, format_of(width))
    }),
    portable("fma", sig!(fn(Real, Real, Real) -> Real), |m| {
        let (x, y, z) = (m.operand(0)?, m.operand(1)?, m.operand(2)?);
        let result = m.round(Exact::Fma(x, y, z));
        m.give_quietly(result, &[x, y, z])
    }),
    portable("floor", sig!(fn(Real) -> Real), |m| round(m, Round::TowardNegative)),
    portable("ceil", sig!(fn(Real) -> Real), |m| round(m, Round::TowardPositive)),
    portable("trunc", sig!(fn(Real) -> Real), |m| round(m, Round::TowardZero)),
    portable("round", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToAway)),
    portable("roundeven", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToEven)),
    portable("rint", sig!(fn(Real) -> Real), |m| {
        let (x, format, direction) = (m.operand(0)?, m.format, current_direction(m));
        m.unit().into_iter().for_each(|unit| unit.raised |= inexactness(format, x));
        round(m, direction)
    }),
    portable("nearbyint", sig!(fn(Real) -> Real), |m| {
        let direction = current_direction(m);
        round(m, direction)
    }),
    portable("lround", sig!(fn(Real) -> Long), |m| round_to_integer(
        m,
        Some(Round::NearestTiesToAway),
        m.c.target().long_width
    )),
    portable("llround", sig!(fn(Real) -> LongLong), |m| round_to_integer(m, Some(Round::NearestTiesToAway), 64)),
    portable("lrint", sig!(fn(Real) -> Long), |m| round_to_integer(m, None, m.c.target().long_width)),
    portable("llrint", sig!(fn(Real) -> LongLong), |m| round_to_integer(m, None, 64)),
    portable("ldexp", sig!(fn(Real, Int) -> Real), scale),
    portable("scalbn", sig!(fn(Real, Int) -> Real), scale),
    portable("scalbln", sig!(fn(Real, Long) -> Real), scale),
    portable("frexp", sig!(fn(Real, Ptr) -> Real), |m| {
        let ((fraction, exponent), result) = (m.format.frexp(m.operand(0)?), m.c.pointer(1)?);
        m.c.store_int(result, exponent)?;
        m.give(fraction)
    }),
    portable("modf", sig!(fn(Real, Ptr) -> Real), |m| {
        let ((fraction, whole), result) = (m.format.modf(m.operand(0)?), m.c.pointer(1)?);
        m.c.guest.store(result, &Scalar::defined(m.bits(whole)))?;
        m.give(fraction)
    }),
    on_linux64("ilogb", sig!(fn(Real) -> Int), |m| {
        let x = m.operand(0)?;
        let exponent = match m.format.class(x) {
            FloatClass::Normal | FloatClass::Subnormal => return m.c.give(m.format.frexp(x).1 - 1),
            FloatClass::Infinite => i32::MAX,
            FloatClass::Zero => m.c.target().x86_64_or(i32::MIN, -i32::MAX),
            _ => m.c.target().x86_64_or(i32::MIN, i32::MAX),
        };
        m.raise(Exceptions::INVALID);
        m.c.set_errno(Errno::DOM)?;
        m.c.give(exponent)
    }),
    portable("logb", sig!(fn(Real) -> Real), |m| {
        let (x, format) = (m.operand(0)?, m.format);
        m.raise(Exceptions::DIVIDE_BY_ZERO.when(format.class(x) == FloatClass::Zero));
        let exponent = match format.class(x) {
            FloatClass::Normal | FloatClass::Subnormal => {
                format.round_signed(&Bits::new(32, (format.frexp(x).1 - 1) as u128))
            }
            FloatClass::Zero => format.infinity() | format.sign(),
            _ => format.product(x, x),
        };
        m.give_quietly(exponent, &[x])
    }),
    portable("nan", sig!(fn(Ptr) -> Real), |m| {
        let (payload, _) = parse::integer(&m.c.string(0)?, 0, Syntax::C99).clamp(64, Signedness::Unsigned);
        m.give(parse::quiet_nan(m.format, payload))
    }),
    portable("isnan", sig!(fn(Real) -> Int), is_nan),
    on_linux("__isnan", sig!(fn(Real) -> Int), is_nan),
    on_linux("isinf", sig!(fn(Real) -> Int), is_infinite),
    on_linux("__isinf", sig!(fn(Real) -> Int), is_infinite),
    on_linux("finite", sig!(fn(Real) -> Int), is_finite),
    on_linux("__finite", sig!(fn(Real) -> Int), is_finite),
    on_linux("__issignaling", sig!(fn(Real) -> Int), |m| {
        let x = m.operand(0)?;
        m.c.give(m.format.class(x) == FloatClass::SignalingNan)
    }),
    on_linux("__signbit", sig!(fn(Real) -> Int), |m| {
        let x = m.operand(0)?;
        m.c.give(m.format.is_negative(x))
    }),
    on_linux("__fpclassify", sig!(fn(Real) -> Int), |m| {
        let class = match m.format.class(m.operand(0)?) {
            FloatClass::SignalingNan | FloatClass::QuietNan => 0,
            FloatClass::Infinite => 1,
            FloatClass::Zero => 2,
            FloatClass::Subnormal => 3,
            FloatClass::Normal => 4,
        };
        m.c.give(class)
    }),
];

fn binary(m: &mut Math<'_, '_>, operation: fn(Format, u128, u128) -> u128) -> LibraryResult {
    let (x, y) = (m.operand(0)?, m.operand(1)?);
    m.give_exact(operation(m.format, x, y), &[x, y], Zero::IsExact)
}

fn extremum(m: &mut Math<'_, '_>, which: Extremum, policy: NanPolicy) -> LibraryResult {
    let (x, y) = (m.operand(0)?, m.operand(1)?);
    m.give_quietly(m.format.extremum(which, policy, x, y), &[x, y])
}

fn current_direction(m: &mut Math<'_, '_>) -> Round {
    m.unit().map_or(Round::NearestTiesToEven, |unit| unit.rounding)
}

fn round(m: &mut Math<'_, '_>, direction: Round) -> LibraryResult {
    let x = m.operand(0)?;
    m.give_quietly(m.format.round(x, direction), &[x])
}

/// Whether rounding `x` to a whole number is inexact.
fn inexactness(format: Format, x: u128) -> Exceptions {
    Exceptions::INEXACT.when(!format.is_nan(x) && format.round(x, Round::TowardZero) != x)
}

/// Rounds in the current direction if none is given. A result out of range is unspecified: the least integer on
/// x86-64, and the nearest on AArch64 and RISC-V.
fn round_to_integer(m: &mut Math<'_, '_>, direction: Option<Round>, width: u32) -> LibraryResult {
    let (x, format) = (m.operand(0)?, m.format);
    let rounded = format.round_to_integer(x, direction.unwrap_or_else(|| current_direction(m)), width);
    if let Some(unit) = m.unit() {
        match (&rounded, direction) {
            (None, _) => unit.raised |= Exceptions::INVALID,
            (_, None) => unit.raised |= inexactness(format, x),
            (_, Some(_)) => unit.unknown |= inexactness(format, x),
        }
    }
    let saturated = |x| format.to_integer_saturating(x, width, true);
    let result = rounded.unwrap_or_else(|| match m.c.target().processor {
        // Software converts this format, and goes by a NaN's sign.
        Processor::AArch64 | Processor::RiscV64 if format == Format::Quad => {
            saturated(x & format.sign() | format.infinity())
        }
        Processor::RiscV64 if format.is_nan(x) => saturated(format.infinity()),
        Processor::AArch64 | Processor::RiscV64 => saturated(x),
        _ => Bits::sign_bit(width),
    });
    m.c.give(result.low_u64())
}

fn scale(m: &mut Math<'_, '_>) -> LibraryResult {
    let (x, exponent) = (m.operand(0)?, m.c.integer(1)?.clamp(-100_000, 100_000));
    let result = m.round(Exact::Ldexp(x, exponent as i32));
    m.give_exact(result, &[x], Zero::Underflows)
}

/// The neighbour of `x`, which is no NaN, above it or below it.
fn neighbour(format: Format, x: u128, is_above: bool) -> u128 {
    let rank = format.rank(x);
    let is_negative = if rank == 0 { !is_above } else { format.is_negative(x) };
    let rank = if is_above == is_negative { rank - 1 } else { (rank + 1).min(format.rank(format.infinity())) };
    format.with_rank(rank) | (u128::from(is_negative) * format.sign())
}

/// `nextup` and `nextdown`, which report no error.
fn step_quietly(m: &mut Math<'_, '_>, is_above: bool) -> LibraryResult {
    let (x, format) = (m.operand(0)?, m.format);
    m.give_quietly(if format.is_nan(x) { format.nan(&[x]) } else { neighbour(format, x, is_above) }, &[x])
}

/// The neighbour of `x` on the side of `toward`, which has the format `other`.
fn step(m: &mut Math<'_, '_>, x: u128, toward: u128, other: Format) -> LibraryResult {
    let (format, rounded) = (m.format, other.convert(toward, m.format));
    let result = match Wide::of(format, x).partial_cmp(&Wide::of(other, toward)) {
        None => {
            m.raise(Exceptions::INVALID.when(other.class(toward) == FloatClass::SignalingNan));
            return m.give_quietly(format.nan(&[x, rounded]), &[x, rounded]);
        }
        Some(Ordering::Equal) => return m.give(rounded),
        Some(order) => neighbour(format, x, order.is_lt()),
    };
    let range = match format.class(result) {
        FloatClass::Normal => return m.give(result),
        FloatClass::Infinite => Exceptions::OVERFLOW,
        _ => Exceptions::UNDERFLOW,
    };
    m.raise(range | Exceptions::INEXACT);
    if format.class(x) != FloatClass::Zero {
        m.c.set_errno(Errno::RANGE)?;
    }
    m.give(result)
}

/// The quotient's low three bits survive a reduction by eight times the divisor.
fn remquo(m: &mut Math<'_, '_>) -> LibraryResult {
    let (x, y, result, format) = (m.operand(0)?, m.operand(1)?, m.c.pointer(2)?, m.format);
    let (reduced, remainder) = (format.fmod(x, format.ldexp(y, 3)), format.remainder(x, y));
    let quotient = format.quotient(format.difference(reduced, remainder), y);
    let quotient = format.round_to_integer(quotient, Round::NearestTiesToEven, 32);
    m.c.store_int(result, quotient.map_or(0, |bits| bits.low_u64() as i32))?;
    m.give_quietly(remainder, &[x, y])
}

fn is_nan(m: &mut Math<'_, '_>) -> LibraryResult {
    let x = m.operand(0)?;
    m.c.give(m.format.is_nan(x))
}

fn is_infinite(m: &mut Math<'_, '_>) -> LibraryResult {
    let x = m.operand(0)?;
    let sign = if m.format.is_negative(x) { -1 } else { 1 };
    m.c.give(if m.format.class(x) == FloatClass::Infinite { sign } else { 0 })
}

fn is_finite(m: &mut Math<'_, '_>) -> LibraryResult {
    let x = m.operand(0)?;
    m.c.give(m.is_finite(x))
}
