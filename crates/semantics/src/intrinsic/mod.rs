//! The intrinsics that compute a value from their arguments and touch neither memory nor the machine.

mod arithmetic;
mod maths;
mod names;
mod predicated;
mod vectors;
mod x86;

use llvet_ir::{BinaryOp, CastOp, Flags, Module, Type};

pub use self::arithmetic::Arithmetic;
pub use self::maths::{Maths, Rounding};
pub use self::vectors::VectorOp;
use self::x86::X86;
use crate::floating::Math;
use crate::int::{IntOp, OverflowOp};
use crate::members::truth;
use crate::shape::{lanewise, member_count, require_holdable, width_of};
use crate::{Bits, Context, Scalar, Stop, Value, cast, instruction, integer};

/// A pure intrinsic, whatever types it is called at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// One that [`crate::int::intrinsic`] defines.
    Int(IntOp),
    /// One that [`crate::int::with_overflow`] defines.
    WithOverflow(OverflowOp),
    /// `llvm.fabs`
    Fabs,
    /// `llvm.sqrt`
    Sqrt,
    /// `llvm.fmuladd`, which is not fused unless a choice says so.
    FmulAdd,
    /// Any other on integers or pointers.
    Arithmetic(Arithmetic),
    /// Any other on floats.
    Maths(Maths),
    /// One that works across the lanes of vectors.
    Vector(VectorOp),
    /// One that speaks to the optimiser.
    Hint(Hint),
    /// The constrained or predicated form of a binary instruction.
    Binary(BinaryOp),
    /// The constrained or predicated form of a cast.
    Cast(CastOp),
    /// The `llvm.vp` form of another, with a mask and a vector length.
    Predicated(&'static Intrinsic),
    /// One of x86's.
    X86(X86),
}

/// What an intrinsic that speaks to the optimiser gives when no optimiser has answered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// No result.
    Nothing,
    /// Its first argument.
    Identity,
    /// This truth value, although an optimiser may give the other.
    Answer(bool),
    /// The answer of `llvm.objectsize` that means "unknown".
    UnknownSize,
}

/// A call's types and arguments.
#[derive(Clone, Copy)]
struct Call<'a> {
    m: &'a Module,
    flags: Flags,
    result: Type,
    types: &'a [Type],
    args: &'a [Value],
}

impl<'a> Call<'a> {
    /// The first `N` arguments.
    fn first<const N: usize>(self) -> [&'a Value; N] {
        std::array::from_fn(|index| &self.args[index])
    }

    /// Argument `index`, which is an `immarg`.
    fn immediate(self, index: usize) -> &'a Bits {
        &self.args[index].scalar().bits
    }

    /// The width of the result, or of its lanes.
    fn width(self) -> u32 {
        width_of(self.m, self.result)
    }

    /// The number of lanes of the result.
    fn lane_count(self, cx: &dyn Context) -> usize {
        member_count(self.m, self.result, cx.vscale()) as usize
    }

    /// Whether every result and every vector argument has the lanes of the first argument. LLVM's verifier does not
    /// always ask that.
    fn has_one_shape(self) -> bool {
        let types = &self.m.types;
        let shape = self.types.first().and_then(|&first| types.lanes(first));
        let results = types.as_struct(self.result).map_or(std::slice::from_ref(&self.result), |data| &data.fields);
        results.iter().all(|&ty| types.lanes(ty) == shape)
            && self.types.iter().all(|&ty| [None, shape].contains(&types.lanes(ty)))
    }

    /// Float arithmetic in the format of the first argument.
    fn math(self, cx: &mut dyn Context) -> Result<Math, Stop> {
        Math::new(cx, self.m, self.types[0], self.flags)
    }
}

/// The result of a call of `intrinsic` with `args`, whose `types` and `result` type fit its signature.
///
/// Metadata arguments are not read, and may be any value. Fast-math `flags` are applied to the result here.
pub fn call_intrinsic(
    cx: &mut dyn Context,
    m: &Module,
    intrinsic: Intrinsic,
    flags: Flags,
    result: Type,
    types: &[Type],
    args: &[Value],
) -> Result<Value, Stop> {
    require_holdable(cx, m, result)?;
    let call = Call { m, flags, result, types, args };
    if matches!(intrinsic, Intrinsic::Arithmetic(_) | Intrinsic::Maths(_) | Intrinsic::Cast(_)) && !call.has_one_shape()
    {
        return Err(
            cx.unsupported(format_args!("an intrinsic that works lane by lane, on vectors of different lengths"))
        );
    }
    apply(cx, intrinsic, call)
}

fn apply(cx: &mut dyn Context, intrinsic: Intrinsic, call: Call<'_>) -> Result<Value, Stop> {
    let Call { m, flags, result, types, args } = call;
    Ok(match intrinsic {
        Intrinsic::Int(op) => {
            let (width, absent) = (call.width(), Scalar::int(1, 0).into());
            let operands = std::array::from_fn::<_, 3, _>(|index| args.get(index).unwrap_or(&absent));
            lanewise(operands, |lanes| integer::intrinsic(cx, op, lanes.map(|lane| widened(lane, width)).each_ref()))
        }
        Intrinsic::WithOverflow(op) => Value::List(vec![
            lanewise(call.first(), |[a, b]| integer::wrapping(op.wrapping(), a, b)),
            lanewise(call.first(), |[a, b]| integer::overflows(op, a, b)),
        ]),
        Intrinsic::Fabs => {
            let math = call.math(cx)?;
            lanewise(call.first(), |[a]| math.absolute(cx, a))
        }
        Intrinsic::Sqrt => {
            let math = call.math(cx)?;
            lanewise(call.first(), |[a]| math.compute(cx, [a], |format, [a]| format.sqrt(a)))
        }
        Intrinsic::FmulAdd => {
            let math = call.math(cx)?;
            lanewise(call.first(), |operands| maths::multiply_add(cx, math, operands))
        }
        Intrinsic::Arithmetic(op) => arithmetic::apply(cx, op, call)?,
        Intrinsic::Maths(op) => maths::apply(cx, op, call)?,
        Intrinsic::Vector(op) => vectors::apply(cx, op, call)?,
        Intrinsic::Hint(hint) => answer(cx, hint, call)?,
        Intrinsic::Binary(op) => instruction::binary(cx, m, op, flags, result, call.first())?,
        Intrinsic::Cast(op) => cast::cast(cx, m, op, flags, [types[0], result], &args[0])?,
        Intrinsic::Predicated(&inner) => predicated::apply(cx, inner, call)?,
        Intrinsic::X86(op) => op.apply(cx, call)?,
    })
}

fn widened(operand: &Scalar, width: u32) -> Scalar {
    if operand.width() == width { operand.clone() } else { integer::resize(operand, width) }
}

fn answer(cx: &mut dyn Context, hint: Hint, call: Call<'_>) -> Result<Value, Stop> {
    if matches!(hint, Hint::Answer(_) | Hint::UnknownSize) {
        cx.choices_incomplete("an intrinsic's result depends on what an optimiser knows");
    }
    Ok(match hint {
        Hint::Nothing => Value::VOID,
        Hint::Identity => {
            let mut value = call.args[0].clone();
            crate::apply_fast_math(cx, call.m, call.flags, call.result, &mut value)?;
            value
        }
        Hint::Answer(value) => truth(value).into(),
        Hint::UnknownSize if call.immediate(1).is_zero() => Scalar::defined(Bits::ones(call.width())).into(),
        Hint::UnknownSize => Scalar::int(call.width(), 0).into(),
    })
}
