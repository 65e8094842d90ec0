//! The functions of `<math.h>` whose results are exact or correctly rounded.

use std::cmp::Ordering;

use llvet_machine::Kind;
use llvet_semantics::float::{Extremum, FloatClass, Format, NanPolicy, Round};
use llvet_semantics::{Bits, Scalar};

use super::{Math, in_every_precision};
use crate::call::{Errno, LibraryResult, Table, on_linux, on_x86_64, portable, sig};
use crate::libc::number::format_of;
use crate::libc::number::parse::{self, Signedness, Syntax};

pub(crate) const FUNCTIONS: Table = in_every_precision![
    portable("sqrt", sig!(fn(Real) -> Real), |m| {
        let x = m.operand(0)?;
        m.give_checked(m.format.sqrt(x), &[x])
    }),
    portable("fabs", sig!(fn(Real) -> Real), |m| {
        let x = m.operand(0)?;
        m.give(x & !m.format.sign())
    }),
    portable("copysign", sig!(fn(Real, Real) -> Real), |m| binary(m, |format, x, y| x & !format.sign()
        | y & format.sign())),
    portable("fmod", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::fmod)),
    portable("remainder", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::remainder)),
    on_linux("drem", sig!(fn(Real, Real) -> Real), |m| binary(m, Format::remainder)),
    portable("remquo", sig!(fn(Real, Real, Ptr) -> Real), remquo),
    portable("fmin", sig!(fn(Real, Real) -> Real), |m| binary(m, |format, x, y| format.extremum(
        Extremum::Least,
        NanPolicy::IgnoreQuiet,
        x,
        y
    ))),
    portable("fmax", sig!(fn(Real, Real) -> Real), |m| binary(m, |format, x, y| format.extremum(
        Extremum::Greatest,
        NanPolicy::IgnoreQuiet,
        x,
        y
    ))),
    portable("fdim", sig!(fn(Real, Real) -> Real), |m| binary(m, |format, x, y| {
        if format.compare(x, y).is_some_and(Ordering::is_le) { 0 } else { format.difference(x, y) }
    })),
    portable("nextafter", sig!(fn(Real, Real) -> Real), |m| {
        let (x, toward) = (m.operand(0)?, m.operand(1)?);
        step(m, x, m.format.convert(toward, Format::Quad))
    }),
    portable("nexttoward", sig!(fn(Real, LongDouble) -> Real), |m| {
        let (x, width) = (m.operand(0)?, m.c.long_double_width()?);
        let toward = m.c.argument(1, Kind::Float(width))?.bits.low_u128();
        step(m, x, format_of(width).convert(toward, Format::Quad))
    }),
    portable("fma", sig!(fn(Real, Real, Real) -> Real), |m| {
        let (x, y, z) = (m.operand(0)?, m.operand(1)?, m.operand(2)?);
        m.give(m.format.fma(x, y, z))
    }),
    portable("floor", sig!(fn(Real) -> Real), |m| round(m, Round::TowardNegative)),
    portable("ceil", sig!(fn(Real) -> Real), |m| round(m, Round::TowardPositive)),
    portable("trunc", sig!(fn(Real) -> Real), |m| round(m, Round::TowardZero)),
    portable("round", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToAway)),
    portable("roundeven", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToEven)),
    portable("rint", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToEven)),
    portable("nearbyint", sig!(fn(Real) -> Real), |m| round(m, Round::NearestTiesToEven)),
    portable("lround", sig!(fn(Real) -> Long), |m| round_to_integer(
        m,
        Round::NearestTiesToAway,
        m.c.target().long_width
    )),
    portable("llround", sig!(fn(Real) -> LongLong), |m| round_to_integer(m, Round::NearestTiesToAway, 64)),
    portable("lrint", sig!(fn(Real) -> Long), |m| round_to_integer(
        m,
        Round::NearestTiesToEven,
        m.c.target().long_width
    )),
    portable("llrint", sig!(fn(Real) -> LongLong), |m| round_to_integer(m, Round::NearestTiesToEven, 64)),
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
    on_x86_64("ilogb", sig!(fn(Real) -> Int), |m| {
        let x = m.operand(0)?;
        let exponent = match m.format.class(x) {
            FloatClass::Normal | FloatClass::Subnormal => return m.c.give(m.format.frexp(x).1 - 1),
            FloatClass::Infinite => i32::MAX,
            _ => i32::MIN,
        };
        m.c.set_errno(Errno::DOM)?;
        m.c.give(exponent)
    }),
    portable("logb", sig!(fn(Real) -> Real), |m| {
        let (x, format) = (m.operand(0)?, m.format);
        m.give(match format.class(x) {
            FloatClass::Normal | FloatClass::Subnormal => {
                format.round_signed(&Bits::new(32, (format.frexp(x).1 - 1) as u128))
            }
            FloatClass::Zero => format.infinity() | format.sign(),
            _ => format.product(x, x),
        })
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
    m.give_checked(operation(m.format, x, y), &[x, y])
}

fn round(m: &mut Math<'_, '_>, direction: Round) -> LibraryResult {
    let x = m.operand(0)?;
    m.give(m.format.round(x, direction))
}

/// A result out of range is unspecified, and the least integer on x86-64.
fn round_to_integer(m: &mut Math<'_, '_>, direction: Round, width: u32) -> LibraryResult {
    let rounded = m.format.round_to_integer(m.operand(0)?, direction, width);
    m.c.give(rounded.map_or(1 << (width - 1), |bits| bits.low_u64()))
}

fn scale(m: &mut Math<'_, '_>) -> LibraryResult {
    let (x, exponent) = (m.operand(0)?, m.c.integer(1)?.clamp(-100_000, 100_000));
    m.give_nonzero(m.format.ldexp(x, exponent as i32), &[x])
}

/// The neighbour of `x` on the side of `toward`, which is an `fp128`.
fn step(m: &mut Math<'_, '_>, x: u128, toward: u128) -> LibraryResult {
    let (format, rounded) = (m.format, Format::Quad.convert(toward, m.format));
    let order = match Format::Quad.compare(format.convert(x, Format::Quad), toward) {
        None => return m.give(format.nan(&[x, rounded])),
        Some(Ordering::Equal) => return m.give(rounded),
        Some(order) => order,
    };
    // Magnitudes count up with their bits, once the explicit integer bit of `x86_fp80` is taken out.
    let (magnitude, low) = (x & !format.sign(), u128::from(u64::MAX >> 1));
    let rank = if format == Format::X87 { magnitude >> 64 << 63 | magnitude & low } else { magnitude };
    let is_negative = if rank == 0 { order.is_gt() } else { format.is_negative(x) };
    let rank = if order.is_gt() == is_negative { rank + 1 } else { rank - 1 };
    let magnitude =
        if format == Format::X87 { rank >> 63 << 64 | u128::from(rank > low) << 63 | rank & low } else { rank };
    if x & !format.sign() != 0 && format.class(magnitude) == FloatClass::Subnormal {
        m.c.set_errno(Errno::RANGE)?;
    }
    m.give_nonzero(if is_negative { magnitude | format.sign() } else { magnitude }, &[x])
}

/// The quotient's low three bits survive a reduction by eight times the divisor.
fn remquo(m: &mut Math<'_, '_>) -> LibraryResult {
    let (x, y, result, format) = (m.operand(0)?, m.operand(1)?, m.c.pointer(2)?, m.format);
    let (reduced, remainder) = (format.fmod(x, format.ldexp(y, 3)), format.remainder(x, y));
    let quotient = format.quotient(format.difference(reduced, remainder), y);
    let quotient = format.round_to_integer(quotient, Round::NearestTiesToEven, 32);
    m.c.store_int(result, quotient.map_or(0, |bits| bits.low_u64() as i32))?;
    m.give(remainder)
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
