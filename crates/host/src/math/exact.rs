//! The functions of `<math.h>` whose results are exact or correctly rounded.

use std::cmp::Ordering;

use llvet_machine::Kind;
use llvet_semantics::float::{Class, Extremum, Format, NanPolicy, Round};
use llvet_semantics::{Bits, Scalar};

use super::{Math, in_every_precision};
use crate::call::Outcome;
use crate::errno::Errno;
use crate::number::parse::{self, Signedness, Syntax};
use crate::table::Table;

pub(crate) const FUNCTIONS: Table = in_every_precision! {
    "sqrt" => |m| {
        let x = m.operand(0)?;
        m.give_checked(m.format.sqrt(x), &[x])
    },
    "fabs" => |m| {
        let x = m.operand(0)?;
        m.give(x & !m.format.sign())
    },
    "copysign" => |m| binary(m, |format, x, y| x & !format.sign() | y & format.sign()),
    "fmod" => |m| binary(m, Format::fmod),
    "remainder" => |m| binary(m, Format::remainder),
    "drem" => |m| binary(m, Format::remainder),
    "remquo" => remquo,
    "fmin" => |m| binary(m, |format, x, y| format.extremum(Extremum::Least, NanPolicy::IgnoreQuiet, x, y)),
    "fmax" => |m| binary(m, |format, x, y| format.extremum(Extremum::Greatest, NanPolicy::IgnoreQuiet, x, y)),
    "fdim" => |m| binary(m, |format, x, y| if format.compare(x, y).is_some_and(Ordering::is_le) { 0 } else { format.difference(x, y) }),
    "nextafter" => |m| {
        let (x, toward) = (m.operand(0)?, m.operand(1)?);
        step(m, x, m.format.convert(toward, Format::Quad))
    },
    "nexttoward" => |m| {
        let (x, width) = (m.operand(0)?, m.c.long_double_width());
        let toward = m.c.argument(1, Kind::Float(width))?.bits.low_u128();
        step(m, x, crate::number::format_of(width).convert(toward, Format::Quad))
    },
    "fma" => |m| {
        let (x, y, z) = (m.operand(0)?, m.operand(1)?, m.operand(2)?);
        m.give(m.format.fma(x, y, z))
    },
    "floor" => |m| round(m, Round::TowardNegative),
    "ceil" => |m| round(m, Round::TowardPositive),
    "trunc" => |m| round(m, Round::TowardZero),
    "round" => |m| round(m, Round::NearestTiesToAway),
    "roundeven" => |m| round(m, Round::NearestTiesToEven),
    "rint" => |m| round(m, Round::NearestTiesToEven),
    "nearbyint" => |m| round(m, Round::NearestTiesToEven),
    "lround" => |m| round_to_integer(m, Round::NearestTiesToAway, m.c.guest.pointer_width()),
    "llround" => |m| round_to_integer(m, Round::NearestTiesToAway, 64),
    "lrint" => |m| round_to_integer(m, Round::NearestTiesToEven, m.c.guest.pointer_width()),
    "llrint" => |m| round_to_integer(m, Round::NearestTiesToEven, 64),
    "ldexp" => scale,
    "scalbn" => scale,
    "scalbln" => scale,
    "frexp" => |m| {
        let ((fraction, exponent), result) = (m.format.frexp(m.operand(0)?), m.c.pointer(1)?);
        m.c.store_int(result, exponent)?;
        m.give(fraction)
    },
    "modf" => |m| {
        let ((fraction, whole), result) = (m.format.modf(m.operand(0)?), m.c.pointer(1)?);
        m.c.guest.store(result, &Scalar::defined(m.bits(whole)))?;
        m.give(fraction)
    },
    "ilogb" => |m| {
        let x = m.operand(0)?;
        let exponent = match m.format.class(x) {
            Class::Normal | Class::Subnormal => return m.c.give(m.format.frexp(x).1 - 1),
            Class::Infinite => i32::MAX,
            _ => i32::MIN,
        };
        m.c.set_errno(Errno::DOM)?;
        m.c.give(exponent)
    },
    "logb" => |m| {
        let (x, format) = (m.operand(0)?, m.format);
        m.give(match format.class(x) {
            Class::Normal | Class::Subnormal => format.round_signed(&Bits::new(32, (format.frexp(x).1 - 1) as u128)),
            Class::Zero => format.infinity() | format.sign(),
            _ => format.product(x, x),
        })
    },
    "nan" => |m| {
        let (payload, _) = parse::integer(&m.c.string(0)?, 0, Syntax::C99).clamp(64, Signedness::Unsigned);
        m.give(parse::quiet_nan(m.format, payload))
    },
    "isnan" => is_nan,
    "__isnan" => is_nan,
    "isinf" => is_infinite,
    "__isinf" => is_infinite,
    "finite" => is_finite,
    "__finite" => is_finite,
    "__signbit" => |m| {
        let x = m.operand(0)?;
        m.c.give(m.format.is_negative(x))
    },
    "__fpclassify" => |m| {
        let class = match m.format.class(m.operand(0)?) {
            Class::SignalingNan | Class::QuietNan => 0,
            Class::Infinite => 1,
            Class::Zero => 2,
            Class::Subnormal => 3,
            Class::Normal => 4,
        };
        m.c.give(class)
    },
};

fn binary(m: &mut Math<'_, '_>, operation: fn(Format, u128, u128) -> u128) -> Outcome {
    let (x, y) = (m.operand(0)?, m.operand(1)?);
    m.give_checked(operation(m.format, x, y), &[x, y])
}

fn round(m: &mut Math<'_, '_>, direction: Round) -> Outcome {
    let x = m.operand(0)?;
    m.give(m.format.round(x, direction))
}

/// A result out of range is unspecified, and the least integer on x86-64.
fn round_to_integer(m: &mut Math<'_, '_>, direction: Round, width: u32) -> Outcome {
    let rounded = m.format.round_to_integer(m.operand(0)?, direction, width);
    m.c.give(rounded.map_or(1 << (width - 1), |bits| bits.low_u64()))
}

fn scale(m: &mut Math<'_, '_>) -> Outcome {
    let (x, exponent) = (m.operand(0)?, m.c.integer(1)?.clamp(-100_000, 100_000));
    m.give_nonzero(m.format.ldexp(x, exponent as i32), &[x])
}

/// The neighbour of `x` on the side of `toward`, which is an `fp128`.
fn step(m: &mut Math<'_, '_>, x: u128, toward: u128) -> Outcome {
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
    m.give_nonzero(if is_negative { magnitude | format.sign() } else { magnitude }, &[x])
}

/// The quotient's low three bits survive a reduction by eight times the divisor.
fn remquo(m: &mut Math<'_, '_>) -> Outcome {
    let (x, y, result, format) = (m.operand(0)?, m.operand(1)?, m.c.pointer(2)?, m.format);
    let (reduced, remainder) = (format.fmod(x, format.ldexp(y, 3)), format.remainder(x, y));
    let quotient = format.quotient(format.difference(reduced, remainder), y);
    let quotient = format.round_to_integer(quotient, Round::NearestTiesToEven, 32);
    m.c.store_int(result, quotient.map_or(0, |bits| bits.low_u64() as i32))?;
    m.give(remainder)
}

fn is_nan(m: &mut Math<'_, '_>) -> Outcome {
    let x = m.operand(0)?;
    m.c.give(m.format.is_nan(x))
}

fn is_infinite(m: &mut Math<'_, '_>) -> Outcome {
    let x = m.operand(0)?;
    let sign = if m.format.is_negative(x) { -1 } else { 1 };
    m.c.give(if m.format.class(x) == Class::Infinite { sign } else { 0 })
}

fn is_finite(m: &mut Math<'_, '_>) -> Outcome {
    let x = m.operand(0)?;
    m.c.give(m.is_finite(x))
}
