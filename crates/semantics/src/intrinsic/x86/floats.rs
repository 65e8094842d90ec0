//! The x86 intrinsics on floats.

use llvet_ir::{BinaryOp, FloatPredicate};

use super::{Call, alternating_halves};
use crate::float::{Format, Round};
use crate::shape::{lane, lanes, vector};
use crate::undef::opaque;
use crate::{Bits, Context, Scalar, Stop, Value, integer};

/// An operation that is not `packed` works on the lowest lane, and copies the others from its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FloatOp {
    /// The first operand if the predicate holds, and otherwise the second: a minimum or a maximum.
    FirstIf {
        predicate: FloatPredicate,
        packed: bool,
    },
    Compare {
        packed: bool,
    },
    CompareLowest(FloatPredicate),
    Round,
    Horizontal(BinaryOp),
    SubtractAdd,
    ToInteger {
        truncates: bool,
    },
    ToSingles,
}

/// The predicates of `cmpps`, by the low four bits of its immediate.
const PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::{False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True]
};

/// The directions of `roundps`, by the low two bits of its immediate.
const DIRECTIONS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardNegative, Round::TowardPositive, Round::TowardZero];

pub(super) fn apply(cx: &mut dyn Context, op: FloatOp, call: Call<'_>) -> Result<Value, Stop> {
    let (args, width, math) = (call.args, call.width(), call.math(cx)?);
    let (format, count) = (math.format, call.lane_count(cx));
    let immediate = || call.immediate(args.len() - 1).low_u64() as usize;
    let each = |packed: bool, function: &mut dyn FnMut(&Scalar, &Scalar) -> Scalar| {
        let pairs = lanes(&args[0]).zip(lanes(&args[1])).enumerate();
        vector(pairs.map(|(index, (a, b))| if packed || index == 0 { function(a, b) } else { a.clone() }))
    };
    let padded = |function: &mut dyn FnMut(&Scalar) -> Scalar| {
        vector(lanes(&args[0]).map(function).chain(std::iter::repeat(Scalar::int(32, 0))).take(count))
    };
    Ok(match op {
        FloatOp::FirstIf { predicate, packed } => each(packed, &mut |a, b| {
            let chosen = if math.compare(cx, predicate, a, b).bits.is_zero() { b } else { a };
            opaque([a, b], Bits::new(width, math.input(&chosen.bits)))
        }),
        FloatOp::Compare { packed } => each(packed, &mut |a, b| {
            integer::resize_signed(&math.compare(cx, PREDICATES[immediate() % 16], a, b), width)
        }),
        FloatOp::CompareLowest(predicate) => {
            integer::resize(&math.compare(cx, predicate, lane(&args[0], 0), lane(&args[1], 0)), width).into()
        }
        FloatOp::Round => {
            let direction = DIRECTIONS[if immediate() & 4 == 0 { immediate() % 4 } else { 0 }];
            let mut round = |a: &Scalar| opaque([a], Bits::new(width, format.round(math.input(&a.bits), direction)));
            if args.len() == 2 { padded(&mut round) } else { each(false, &mut |_, b| round(b)) }
        }
        FloatOp::Horizontal(op) => {
            vector(alternating_halves(call.first()).chunks(2).map(|pair| math.binary(cx, op, pair[0], pair[1])))
        }
        FloatOp::SubtractAdd => {
            let pairs = lanes(&args[0]).zip(lanes(&args[1])).zip([BinaryOp::FSub, BinaryOp::FAdd].into_iter().cycle());
            vector(pairs.map(|((a, b), op)| math.binary(cx, op, a, b)))
        }
        FloatOp::ToInteger { truncates } => {
            let direction = if truncates { Round::TowardZero } else { Round::NearestTiesToEven };
            let mut convert = |a: &Scalar| {
                opaque(
                    [a],
                    format.round_to_integer(a.bits.low_u128(), direction, width).unwrap_or(Bits::sign_bit(width)),
                )
            };
            if count == 0 { convert(lane(&args[0], 0)).into() } else { padded(&mut convert) }
        }
        FloatOp::ToSingles => padded(&mut |a| {
            let single = format.convert(math.input(&a.bits), Format::Single);
            opaque([a], Bits::new(32, math.denormals.output(cx, Format::Single, single)))
        }),
    })
}
