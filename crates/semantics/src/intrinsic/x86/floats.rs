//! The x86 intrinsics on floats.

use llvet_ir::{BinaryOp, FloatPredicate};

use super::{Call, alternating_halves};
use crate::float::{Exact, Exceptions, FloatClass, Format, Round, Unit, X86_DIRECTIONS};
use crate::floating::Math;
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
    LowestToSingle,
    ToHalves,
    DotProduct,
    FusedSubtractAdd,
    Reciprocal {
        of_root: bool,
        packed: bool,
    },
}

/// The predicates of `cmpps`, by the low four bits of its immediate.
const PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::{False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True]
};

/// The predicates among those for which a quiet NaN is invalid. The next sixteen are the same, but for that.
const SIGNALING: u32 = 0x6666;

pub(super) fn apply(cx: &mut dyn Context, op: FloatOp, call: Call<'_>) -> Result<Value, Stop> {
    let (args, width, math) = (call.args, call.width(), call.math(cx)?);
    let (format, count) = (math.format, call.lane_count(cx));
    let immediate = || call.immediate(args.len() - 1).low_u64() as usize;
    let each = |packed: bool, function: &mut dyn FnMut(&Scalar, &Scalar) -> Scalar| {
        let pairs = lanes(&args[0]).zip(lanes(&args[1])).enumerate();
        vector(pairs.map(|(index, (a, b))| if packed || index == 0 { function(a, b) } else { a.clone() }))
    };
    let padded = |function: &mut dyn FnMut(&Scalar) -> Scalar| {
        vector(lanes(&args[0]).map(function).chain(std::iter::repeat(Scalar::int(width, 0))).take(count))
    };
    // An immediate names a direction in its low two bits, unless the next asks for the current one.
    let current = math.rounding(cx);
    let named_direction = || if immediate() & 4 == 0 { X86_DIRECTIONS[immediate() % 4] } else { current };
    Ok(match op {
        FloatOp::FirstIf { predicate, packed } => each(packed, &mut |a, b| {
            math.raise(cx, math.invalid_for_nan([a, b]), Exceptions::NONE);
            let chosen = if math.compare(cx, predicate, a, b).bits.is_zero() { b } else { a };
            opaque([a, b], Bits::new(width, math.input(&chosen.bits)))
        }),
        FloatOp::Compare { packed } => each(packed, &mut |a, b| {
            let signals = (SIGNALING >> (immediate() % 16) & 1 == 1) != (immediate() & 16 != 0);
            math.raise(cx, math.invalid_for_nan([a, b]).when(signals), Exceptions::NONE);
            integer::resize_signed(&math.compare_quietly(cx, PREDICATES[immediate() % 16], a, b), width)
        }),
        FloatOp::CompareLowest(predicate) => {
            let [a, b] = call.first().map(|operand| lane(operand, 0));
            math.raise(cx, Exceptions::NONE, math.invalid_for_nan([a, b]));
            integer::resize(&math.compare(cx, predicate, a, b), width).into()
        }
        FloatOp::Round => {
            let mut round = |a: &Scalar| {
                let invalid = Exceptions::INVALID.when(format.class(a.bits.low_u128()) == FloatClass::SignalingNan);
                math.raise(cx, invalid | math.inexactness(a).when(immediate() & 8 == 0), Exceptions::NONE);
                opaque([a], Bits::new(width, format.round(math.input(&a.bits), named_direction())))
            };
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
            let direction = if truncates { Round::TowardZero } else { current };
            let mut convert =
                |a: &Scalar| opaque([a], math.to_integer(cx, a, direction, width).unwrap_or(Bits::sign_bit(width)));
            if count == 0 { convert(lane(&args[0], 0)).into() } else { padded(&mut convert) }
        }
        FloatOp::ToSingles => padded(&mut |a| to_single(cx, math, a)),
        FloatOp::LowestToSingle => {
            let lowest = to_single(cx, math.in_format(Format::Double), lane(&args[1], 0));
            vector([lowest].into_iter().chain(lanes(&args[0]).skip(1).cloned()))
        }
        FloatOp::ToHalves => padded(&mut |a| to_half(cx, math, a, named_direction())),
        FloatOp::DotProduct => {
            let size = 128 / width as usize;
            let halves = args[0].parts().chunks(size).zip(args[1].parts().chunks(size));
            vector(halves.flat_map(|(a, b)| dot_product(cx, math, [a, b], immediate())))
        }
        FloatOp::FusedSubtractAdd => vector((0..count).map(|index| {
            math.exactly(cx, call.first().map(|operand| lane(operand, index)), |[a, b, c]| {
                Exact::Fma(a, b, if index % 2 == 0 && !format.is_nan(c) { c ^ format.sign() } else { c })
            })
        })),
        FloatOp::Reciprocal { of_root, packed } => vector(
            lanes(&args[0])
                .enumerate()
                .map(|(index, a)| if packed || index == 0 { reciprocal(cx, a, of_root) } else { a.clone() }),
        ),
    })
}

/// Unlike `fptrunc`, this leaves no choice of NaN.
fn to_single(cx: &mut dyn Context, math: Math, a: &Scalar) -> Scalar {
    let input = math.input(&a.bits);
    math.unit(cx).into_iter().for_each(|unit| unit.note_operands(math.format, &[input], false));
    let single = math.round(cx, Exact::Convert(input), Format::Single);
    opaque([a], Bits::new(32, math.denormals.output(cx, Format::Single, single)))
}

fn to_half(cx: &mut dyn Context, math: Math, a: &Scalar, rounding: Round) -> Scalar {
    let (input, mut unit) = (math.input(&a.bits), Unit { rounding, ..Default::default() });
    unit.note_operands(math.format, &[input], false);
    let half = unit.compute(Exact::Convert(input), math.format, Format::Half);
    math.raise(cx, unit.raised, unit.unknown);
    opaque([a], Bits::new(16, half))
}

/// Within 128 bits. The high bits of `control` pick the products, and the low bits the lanes that get their sum.
fn dot_product(cx: &mut dyn Context, math: Math, [a, b]: [&[Value]; 2], control: usize) -> Vec<Scalar> {
    let zero = Scalar::int(math.format.width(), 0);
    let product = |index: usize| match control >> (4 + index) & 1 {
        1 => math.binary(cx, BinaryOp::FMul, a[index].scalar(), b[index].scalar()),
        _ => zero.clone(),
    };
    let mut terms: Vec<_> = (0..a.len()).map(product).collect();
    while terms.len() > 1 {
        terms = terms.chunks(2).map(|pair| math.binary(cx, BinaryOp::FAdd, &pair[0], &pair[1])).collect();
    }
    (0..a.len()).map(|index| if control >> index & 1 == 1 { &terms[0] } else { &zero }.clone()).collect()
}

/// `rcpps` and `rsqrtps`, which processors differ on within a relative error of `1.5 * 2^-12`. They ignore the
/// environment, and take every denormal for zero.
fn reciprocal(cx: &mut dyn Context, a: &Scalar, of_root: bool) -> Scalar {
    const ERRORS: [f64; 3] = [0.0, -1.0 / 4096.0, 1.0 / 4096.0];
    let flushed = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
    let operand = f64::from(flushed(f32::from_bits(a.bits.low_u64() as u32)));
    let exact = if of_root { operand.sqrt() } else { operand }.recip();
    let result = if exact.is_nan() {
        Format::Single.nan(&[a.bits.low_u128()])
    } else if exact.is_normal() {
        cx.choices_incomplete("an approximate reciprocal has more values than llvet enumerates");
        let error = ERRORS[cx.choose_processor(ERRORS.len() as u64) as usize];
        flushed((exact + exact * error) as f32).to_bits().into()
    } else {
        (exact as f32).to_bits().into()
    };
    opaque([a], Bits::new(32, result))
}
