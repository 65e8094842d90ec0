//! The floating-point intrinsics.

use super::Call;
use crate::choice::any_subset;
use crate::float::{Elementary, Extremum, Format, NanPolicy, Round};
use crate::floating::Math;
use crate::shape::lanewise;
use crate::undef::{Operation, opaque};
use crate::{Bits, Context, Scalar, Stop, Value};

/// A floating-point intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum Maths {
    Negate,
    CopySign,
    Canonicalize,
    Fma,
    Powi,
    Ldexp,
    Frexp,
    Modf,
    IsClass,
    ToHalfBits,
    FromHalfBits,
    Elementary(Elementary),
    /// Two functions of one operand, as `llvm.sincos` gives.
    Pair(Elementary, Elementary),
    Extremum(Extremum, NanPolicy),
    /// To a whole float.
    Round(Rounding),
    /// To an integer, which is arbitrary if the result does not fit.
    RoundToInteger(Rounding),
    SaturateSigned,
    SaturateUnsigned,
}

/// A direction of rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum Rounding {
    Floor,
    Ceil,
    Trunc,
    Away,
    Even,
}

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::Floor => Self::TowardNegative,
            Rounding::Ceil => Self::TowardPositive,
            Rounding::Trunc => Self::TowardZero,
            Rounding::Away => Self::NearestTiesToAway,
            Rounding::Even => Self::NearestTiesToEven,
        }
    }
}

/// `llvm.fmuladd`
pub(super) fn multiply_add(cx: &mut dyn Context, math: Math, operands: [&Scalar; 3]) -> Scalar {
    let ([a, b, c], format) = (operands.map(|operand| math.input(&operand.bits)), math.format);
    // Unfused, the product is the result of one operation and an operand of the next.
    let product = math.denormals.output(cx, format, format.product(a, b));
    math.either(cx, operands, format.sum(math.denormals.input(format, product), c), format.fma(a, b, c))
}

pub(super) fn apply(cx: &mut dyn Context, op: Maths, call: Call<'_>) -> Result<Value, Stop> {
    let math = match op {
        Maths::FromHalfBits => Math::new(cx, call.m, call.result, call.flags)?,
        _ => call.math(cx)?,
    };
    let (format, width) = (math.format, call.width());
    let value = |a: &Scalar| math.input(&a.bits);
    let unary = |cx: &mut dyn Context, function: &dyn Fn(u128) -> u128| {
        lanewise(call.first(), |[a]| math.compute(cx, [a], |_, [a]| function(a)))
    };
    Ok(match op {
        Maths::Negate => lanewise(call.first(), |[a]| math.negate(cx, a)),
        Maths::CopySign => lanewise(call.first(), |[a, b]| math.copy_sign(cx, a, b)),
        Maths::Canonicalize => lanewise(call.first(), |[a]| canonicalize(cx, math, a)),
        Maths::Fma => lanewise(call.first::<3>(), |lanes| math.compute(cx, lanes, |_, [a, b, c]| format.fma(a, b, c))),
        Maths::Powi | Maths::Ldexp => lanewise(call.first(), |[a, power]| {
            let function = if op == Maths::Powi { Format::powi } else { Format::ldexp };
            math.conclude(cx, [a, power], 1, format, function(format, value(a), power.bits.clamped_signed()))
        }),
        Maths::Frexp => {
            let width = Call { result: call.m.types.parts(call.result)[1], ..call }.width();
            let exponent = |a: &Scalar| Bits::new(32, (format.frexp(value(a)).1 as u32).into()).resize_signed(width);
            Value::List(vec![unary(cx, &|a| format.frexp(a).0), lanewise(call.first(), |[a]| opaque([a], exponent(a)))])
        }
        Maths::Modf => Value::List(vec![unary(cx, &|a| format.modf(a).0), unary(cx, &|a| format.modf(a).1)]),
        Maths::IsClass => lanewise(call.first(), |[a]| {
            let mask = call.immediate(1).clamped();
            let operation = Operation::on([a]).probing(Bits::new(format.width(), format.infinity()));
            operation.finish_question(|[a]| format.is_in_classes(a.low_u128(), mask))
        }),
        Maths::ToHalfBits => lanewise(call.first(), |[a]| {
            math.conclude(cx, [a], 1, Format::Half, format.convert(value(a), Format::Half))
        }),
        Maths::FromHalfBits => lanewise(call.first(), |[a]| {
            let half = Math { format: Format::Half, ..math };
            half.conclude(cx, [a], 1, format, Format::Half.convert(half.input(&a.bits), format))
        }),
        Maths::Elementary(function) => elementary(cx, math, function, call)?,
        Maths::Pair(first, second) => {
            Value::List(vec![elementary(cx, math, first, call)?, elementary(cx, math, second, call)?])
        }
        Maths::Extremum(which, policy) => lanewise(call.first(), |[a, b]| math.extremum(cx, which, policy, a, b)),
        Maths::Round(rounding) => unary(cx, &|a| format.round(a, rounding.into())),
        Maths::RoundToInteger(rounding) => lanewise(call.first(), |[a]| {
            let rounded = format.round_to_integer(value(a), rounding.into(), width);
            opaque([a], rounded.unwrap_or_else(|| &Bits::sign_bit(width) ^ &any_subset(cx, &Bits::ones(width))))
        }),
        Maths::SaturateSigned | Maths::SaturateUnsigned => lanewise(call.first(), |[a]| {
            opaque([a], format.to_integer_saturating(value(a), width, op == Maths::SaturateSigned))
        }),
    })
}

/// A transcendental function of each lane.
fn elementary(cx: &mut dyn Context, math: Math, function: Elementary, call: Call<'_>) -> Result<Value, Stop> {
    let mut is_known = true;
    let mut evaluate = |format: Format, a, b| {
        let result = format.elementary(function, a, b);
        is_known &= result.is_some();
        result.unwrap_or(0)
    };
    let result = if function.is_binary() {
        lanewise(call.first(), |[a, b]| math.compute(cx, [a, b], |format, [a, b]| evaluate(format, a, b)))
    } else {
        lanewise(call.first(), |[a]| math.compute(cx, [a], |format, [a]| evaluate(format, a, 0)))
    };
    if !is_known {
        let width = math.format.width();
        return Err(cx.unsupported(format_args!("a transcendental function of a float of {width} bits")));
    }
    Ok(result)
}

/// Unlike other operations, this one must quiet a signaling NaN.
fn canonicalize(cx: &mut dyn Context, math: Math, a: &Scalar) -> Scalar {
    let (format, value) = (math.format, a.bits.low_u128());
    if !format.is_nan(value) || a.origin().is_some() {
        return math.compute(cx, [a], |_, [a]| a);
    }
    math.compute(cx, [&Scalar::defined(Bits::new(format.width(), format.nan(&[value])))], |_, [quiet]| quiet)
}
