//! The floating-point intrinsics.

use super::Call;
use crate::choice::any_subset;
use crate::float::{Elementary, Exact, Exceptions, Extremum, FloatClass, Format, NanPolicy, Round};
use crate::floating::Math;
use crate::shape::{lanewise, try_lanewise};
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
    /// In the direction of the environment.
    Rint,
    /// The same, but it is never inexact.
    NearbyInt,
}

impl Rounding {
    /// The direction, where that of the environment is `current`.
    pub fn direction(self, current: Round) -> Round {
        match self {
            Self::Floor => Round::TowardNegative,
            Self::Ceil => Round::TowardPositive,
            Self::Trunc => Round::TowardZero,
            Self::Away => Round::NearestTiesToAway,
            Self::Even => Round::NearestTiesToEven,
            Self::Rint | Self::NearbyInt => current,
        }
    }
}

/// `llvm.fmuladd`
pub(super) fn multiply_add(cx: &mut dyn Context, math: Math, operands: [&Scalar; 3]) -> Scalar {
    let ([a, b, c], format) = (operands.map(|operand| math.input(&operand.bits)), math.format);
    // Each way starts from the same flags, and only those of the chosen way count.
    let before = math.unit(cx).copied();
    let fused = math.round(cx, Exact::Fma(a, b, c), format);
    let after_fused = math.unit(cx).zip(before).map(|(unit, before)| std::mem::replace(unit, before));
    // Unfused, the product is the result of one operation and an operand of the next.
    let product = math.round(cx, Exact::Product(a, b), format);
    let product = math.denormals.input(format, math.denormals.output(cx, format, product));
    let unfused = math.round(cx, Exact::Sum(product, c), format);
    let is_fused = math.takes_first(cx, unfused, fused) == cx.fuses_multiply_add();
    if let Some((unit, after)) = math.unit(cx).zip(after_fused).filter(|_| is_fused) {
        *unit = after;
    }
    math.conclude(cx, operands, 3, format, if is_fused { fused } else { unfused })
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
        Maths::Fma => lanewise(call.first::<3>(), |lanes| math.exactly(cx, lanes, |[a, b, c]| Exact::Fma(a, b, c))),
        Maths::Powi => try_lanewise(call.first(), |[a, power]| {
            approximate(cx, math, [a, power], 1, format.powi(value(a), power.bits.clamped_signed()))
        })?,
        Maths::Ldexp => lanewise(call.first(), |[a, power]| {
            let result = math.round(cx, Exact::Ldexp(value(a), power.bits.clamped_signed()), format);
            math.conclude(cx, [a, power], 1, format, result)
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
        Maths::ToHalfBits => lanewise(call.first(), |[a]| math.convert(cx, a, Format::Half)),
        Maths::FromHalfBits => lanewise(call.first(), |[a]| math.in_format(Format::Half).convert(cx, a, format)),
        Maths::Elementary(function) => elementary(cx, math, function, call)?,
        Maths::Pair(first, second) => {
            Value::List(vec![elementary(cx, math, first, call)?, elementary(cx, math, second, call)?])
        }
        Maths::Extremum(which, policy) => lanewise(call.first(), |[a, b]| math.extremum(cx, which, policy, a, b)),
        Maths::Round(rounding) => lanewise(call.first(), |[a]| {
            let direction = rounding.direction(math.rounding(cx));
            math.raise(
                cx,
                math.inexactness(a).when(rounding == Rounding::Rint),
                math.inexactness(a).when(rounding == Rounding::Away),
            );
            math.compute(cx, [a], |_, [a]| format.round(a, direction))
        }),
        Maths::RoundToInteger(rounding) => lanewise(call.first(), |[a]| {
            let direction = rounding.direction(math.rounding(cx));
            let rounded = if rounding == Rounding::Rint {
                math.to_integer(cx, a, direction, width)
            } else {
                let rounded = format.round_to_integer(value(a), direction, width);
                math.raise(cx, Exceptions::INVALID.when(rounded.is_none()), math.inexactness(a));
                rounded
            };
            opaque([a], rounded.unwrap_or_else(|| &Bits::sign_bit(width) ^ &any_subset(cx, &Bits::ones(width))))
        }),
        Maths::SaturateSigned | Maths::SaturateUnsigned => lanewise(call.first(), |[a]| {
            math.raise(cx, Exceptions::NONE, Exceptions::INVALID | math.inexactness(a));
            opaque([a], format.to_integer_saturating(value(a), width, op == Maths::SaturateSigned))
        }),
    })
}

/// A transcendental function of each lane.
fn elementary(cx: &mut dyn Context, math: Math, function: Elementary, call: Call<'_>) -> Result<Value, Stop> {
    if function.is_binary() {
        try_lanewise(call.first(), |[a, b]| {
            approximate(cx, math, [a, b], 2, math.format.elementary(function, math.input(&a.bits), math.input(&b.bits)))
        })
    } else {
        try_lanewise(call.first(), |[a]| {
            approximate(cx, math, [a], 1, math.format.elementary(function, math.input(&a.bits), 0))
        })
    }
}

/// Concludes an operation that a library does, and whose `result` is that of the default environment.
fn approximate<const N: usize>(
    cx: &mut dyn Context,
    math: Math,
    operands: [&Scalar; N],
    floats: usize,
    result: u128,
) -> Result<Scalar, Stop> {
    if let Some(unit) = math.unit(cx) {
        let inputs = operands.map(|operand| operand.bits.low_u128());
        unit.unknown |= match math.format.class(result) {
            FloatClass::Infinite => Exceptions::OVERFLOW | Exceptions::DIVIDE_BY_ZERO,
            FloatClass::Zero => Exceptions::UNDERFLOW | Exceptions::OVERFLOW,
            _ => Exceptions::NONE,
        };
        if !unit.note_approximation(math.format, &inputs[..floats], result, Exceptions::NONE) {
            return Err(cx.unsupported(format_args!("a transcendental function in a mode other than the default")));
        }
    }
    Ok(math.conclude(cx, operands, floats, math.format, result))
}

/// Unlike other operations, this one must quiet a signaling NaN.
fn canonicalize(cx: &mut dyn Context, math: Math, a: &Scalar) -> Scalar {
    let (format, value) = (math.format, a.bits.low_u128());
    if !format.is_nan(value) || a.origin().is_some() {
        return math.compute(cx, [a], |_, [a]| a);
    }
    math.raise(cx, Exceptions::INVALID.when(format.class(value) == FloatClass::SignalingNan), Exceptions::NONE);
    math.compute(cx, [&Scalar::defined(Bits::new(format.width(), format.nan(&[value])))], |_, [quiet]| quiet)
}
