//! The intrinsics that compute a value from their arguments and touch neither memory nor the machine.

mod arithmetic;
mod constrained;
mod maths;
mod neon;
mod predicated;
mod vectors;
mod x86;

use llvet_ir::{BinaryOp, CastOp, Flags, Function, InstData, Module, Type, Value as Operand};
use smallvec::SmallVec;

pub use self::arithmetic::Arithmetic;
pub(crate) use self::arithmetic::FixedPoint;
pub use self::maths::{Maths, Rounding};
pub(crate) use self::neon::Neon;
pub use self::vectors::VectorOp;
pub(crate) use self::x86::X86;
use crate::float::Exact;
use crate::floating::Math;
use crate::int::{IntOp, OverflowOp};
use crate::members::truth;
use crate::shape::{lanewise, member_count, require_holdable, width_of};
use crate::undef::Operation;
use crate::{Bits, Context, Rule, Scalar, Stop, Value, cast, instruction, integer};

/// A pure intrinsic, whatever types it is called at. [`crate::decoded::Intrinsic`] finds one by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    /// One that [`crate::int::intrinsic`] defines.
    Int(IntOp),
    /// One that [`crate::int::with_overflow`] defines.
    WithOverflow(OverflowOp),
    /// `llvm.fabs`
    Fabs,
    /// `llvm.sqrt`
    Sqrt,
    /// `llvm.fmuladd`, which is fused or not by a choice.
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
    /// The constrained form of another, with a rounding mode and an exception behaviour.
    Constrained(&'static Pure),
    /// The constrained forms of `fcmp`, whose predicate is an argument.
    ConstrainedCompare {
        /// Whether a quiet NaN is invalid too.
        signals: bool,
    },
    /// The `llvm.vp` form of another, with a mask and a vector length.
    Predicated(&'static Pure),
    /// The `llvm.masked` form of a division, with a mask.
    Masked(&'static Pure),
    /// One of x86's.
    X86(X86),
    /// One of AArch64's.
    Neon(Neon),
}

impl Pure {
    /// Whether it works lane by lane, although its signature lets its vectors differ in length.
    fn needs_one_shape(self) -> bool {
        match self {
            Self::Constrained(plain) => plain.needs_one_shape(),
            _ => matches!(self, Self::Arithmetic(_) | Self::Maths(_) | Self::Cast(_) | Self::ConstrainedCompare { .. }),
        }
    }
}

/// What an intrinsic that speaks to the optimiser gives when no optimiser has answered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// Its first argument.
    Identity,
    /// This truth value, although an optimiser may give the other.
    Answer(bool),
    /// The answer of `llvm.objectsize` that means "unknown".
    UnknownSize,
    /// The answer of `llvm.can.load.speculatively` that every target may give, which is no.
    CanSpeculate,
}

/// A call's types and arguments.
#[derive(Clone, Copy)]
struct Call<'a> {
    m: &'a Module,
    flags: Flags,
    result: Type,
    types: &'a [Type],
    /// The arguments as they are written.
    operands: &'a [Operand],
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

/// The result of the instruction `data` in `f`, which calls `intrinsic` with `args`.
///
/// Any value may stand in `args` for a metadata argument. The call's fast-math flags are applied to the result here.
pub fn call_intrinsic(
    cx: &mut dyn Context,
    m: &Module,
    f: &Function,
    data: &InstData,
    intrinsic: Pure,
    args: &[Value],
) -> Result<Value, Stop> {
    require_holdable(cx, m, data.ty)?;
    let operands = data.kind.as_call().map_or(&[][..], |call| &call.args);
    let types: SmallVec<[Type; 4]> = operands.iter().map(|&operand| m.type_of(f, operand)).collect();
    let call = Call { m, flags: data.flags, result: data.ty, types: &types, operands, args };
    if intrinsic.needs_one_shape() && !call.has_one_shape() {
        return Err(
            cx.unsupported(format_args!("an intrinsic that works lane by lane, on vectors of different lengths"))
        );
    }
    apply(cx, intrinsic, call)
}

fn apply(cx: &mut dyn Context, intrinsic: Pure, call: Call<'_>) -> Result<Value, Stop> {
    let Call { m, flags, result, types, args, .. } = call;
    Ok(match intrinsic {
        Pure::Int(op) => {
            let (width, absent) = (call.width(), Scalar::int(1, 0).into());
            let operands = std::array::from_fn::<_, 3, _>(|index| args.get(index).unwrap_or(&absent));
            lanewise(operands, |lanes| integer::intrinsic(cx, op, lanes.map(|lane| widened(lane, width)).each_ref()))
        }
        Pure::WithOverflow(op) => Value::List(vec![
            lanewise(call.first(), |[a, b]| integer::wrapping(op.wrapping(), a, b)),
            lanewise(call.first(), |[a, b]| integer::overflows(op, a, b)),
        ]),
        Pure::Fabs => {
            let math = call.math(cx)?;
            lanewise(call.first(), |[a]| math.absolute(cx, a))
        }
        Pure::Sqrt => {
            let math = call.math(cx)?;
            lanewise(call.first(), |[a]| math.exactly(cx, [a], |[a]| Exact::Sqrt(a)))
        }
        Pure::FmulAdd => {
            let math = call.math(cx)?;
            lanewise(call.first(), |operands| maths::multiply_add(cx, math, operands))
        }
        Pure::Arithmetic(op) => arithmetic::apply(cx, op, call)?,
        Pure::Maths(op) => maths::apply(cx, op, call)?,
        Pure::Vector(op) => vectors::apply(cx, op, call)?,
        Pure::Hint(hint) => answer(cx, hint, call)?,
        Pure::Binary(op) => instruction::binary(cx, m, op, flags, result, call.first())?,
        Pure::Cast(op) => cast::cast(cx, m, op, flags, [types[0], result], &args[0])?,
        Pure::Constrained(&plain) => constrained::apply(cx, plain, call)?,
        Pure::ConstrainedCompare { signals } => constrained::compare(cx, signals, call)?,
        Pure::Predicated(&inner) => predicated::apply(cx, inner, call)?,
        Pure::Masked(&inner) => predicated::apply_masked(cx, inner, call)?,
        Pure::X86(op) => op.apply(cx, call)?,
        Pure::Neon(op) => op.apply(cx, call)?,
    })
}

fn widened(operand: &Scalar, width: u32) -> Scalar {
    if operand.width() == width { operand.clone() } else { integer::resize(operand, width) }
}

fn answer(cx: &mut dyn Context, hint: Hint, call: Call<'_>) -> Result<Value, Stop> {
    if hint != Hint::Identity {
        cx.choices_incomplete("an intrinsic's result depends on what an optimiser knows");
    }
    Ok(match hint {
        Hint::Identity => {
            let mut value = call.args[0].clone();
            crate::apply_fast_math(cx, call.m, call.flags, call.result, &mut value)?;
            value
        }
        Hint::Answer(value) => truth(value).into(),
        Hint::CanSpeculate => {
            let mut operation = Operation::on(call.first::<2>().map(Value::scalar));
            operation.poison_if(
                cx,
                Rule::IntrinsicOperand,
                |[_, size]| size.count_ones() != 1,
                |[_, size], out| write!(out, "the size {} is not a power of two", size.decimal(false)),
            );
            operation.finish_opaque(Bits::zero(1)).into()
        }
        Hint::UnknownSize if call.immediate(1).is_zero() => Scalar::defined(Bits::ones(call.width())).into(),
        Hint::UnknownSize => Scalar::int(call.width(), 0).into(),
    })
}
