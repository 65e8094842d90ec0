//! The intrinsics that work across lanes: reductions, rearrangements, masks and matrices.

use llvet_ir::{BinaryOp, IntPredicate};

use super::{Call, Pure};
use crate::choice::select_scalar;
use crate::members::{poison_lane, truth};
use crate::shape::{lane, lanes, vector};
use crate::undef::opaque;
use crate::{Bits, Context, Rule, Scalar, Stop, Value, integer};

/// An intrinsic that works across lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum VectorOp {
    /// Folds the lanes in order with an operation, from a start value if the call has one.
    Reduce(&'static Pure),
    PartialReduce(&'static Pure),
    Insert,
    Extract,
    Reverse,
    Repeat,
    Interleave,
    Deinterleave,
    SpliceLeft,
    SpliceRight,
    Step,
    ActiveLaneMask,
    /// `llvm.mask.beforefirst`
    BeforeFirst,
    WriteAfterReadMask,
    ReadAfterWriteMask,
    CountTrailingZeroLanes,
    ExtractLastActive,
    Compress,
    Match,
    Transpose,
    MatrixMultiply,
    /// `llvm.vp.select`
    Select,
    /// `llvm.vp.merge`
    Merge,
}

pub(super) fn apply(cx: &mut dyn Context, op: VectorOp, call: Call<'_>) -> Result<Value, Stop> {
    let (args, count, width) = (call.args, call.lane_count(cx), call.width());
    let number = |index| call.immediate(index).clamped() as usize;
    Ok(match op {
        VectorOp::Reduce(&combine) => fold(cx, combine, call, args.iter().flat_map(Value::parts))?,
        VectorOp::PartialReduce(&combine) => {
            cx.choices_incomplete("a partial reduction may group its lanes in any way");
            let addends = |index| args[1].parts().iter().skip(index).step_by(count);
            let sums = args[0].parts().iter().enumerate();
            let sums = sums.map(|(index, start)| fold(cx, combine, call, [start].into_iter().chain(addends(index))));
            Value::List(sums.collect::<Result<_, _>>()?)
        }
        VectorOp::Insert | VectorOp::Extract => subvector(cx, op, call),
        VectorOp::Reverse => vector(lanes(&args[0]).rev().cloned()),
        VectorOp::Repeat => vector(lanes(&args[0]).cycle().take(count).cloned()),
        VectorOp::Interleave => {
            vector((0..count).map(|index| lane(&args[index % args.len()], index / args.len()).clone()))
        }
        VectorOp::Deinterleave => {
            Value::List((0..count).map(|start| vector(lanes(&args[0]).skip(start).step_by(count).cloned())).collect())
        }
        VectorOp::SpliceLeft | VectorOp::SpliceRight => {
            let (offset, distance) = (args[2].scalar(), number(2));
            if offset.origin().is_some() {
                return Ok(vector(lanes(&args[0]).map(|lane| opaque([offset], lane.bits.clone()))));
            }
            if distance > count {
                return Ok(all_poison(cx, call, format_args!("a splice by {distance} lanes of vectors of {count}")));
            }
            let start = if op == VectorOp::SpliceRight { count - distance } else { distance };
            vector(lanes(&args[0]).chain(lanes(&args[1])).skip(start).take(count).cloned())
        }
        VectorOp::Step => vector((0..count as u64).map(|index| Scalar::int(width, index))),
        VectorOp::ActiveLaneMask => {
            let [base, limit] = call.first().map(|arg| integer::resize(arg.scalar(), arg.scalar().width() + 64));
            let is_active =
                |index| integer::test(IntPredicate::Ult, &integer::wrapping_by(BinaryOp::Add, &base, index), &limit);
            vector((0..count as u64).map(is_active))
        }
        VectorOp::BeforeFirst => {
            let first = lanes(&args[0]).position(|lane| !lane.bits.is_zero()).unwrap_or(count);
            let whole = opaque(lanes(&args[0]), Bits::zero(1));
            vector((0..count).map(|index| opaque([&whole], truth(index < first).bits)))
        }
        VectorOp::WriteAfterReadMask | VectorOp::ReadAfterWriteMask => dependence_mask(cx, op, call)?,
        VectorOp::CountTrailingZeroLanes => {
            let total = args[0].parts().len();
            let none = match number(1) != 0 && lanes(&args[0]).all(|lane| lane.bits.is_zero()) {
                true => poison_lane(
                    cx,
                    Rule::IntrinsicOperand,
                    width,
                    format_args!("every lane is 0, which the call's flag excludes"),
                ),
                false => Scalar::int(width, total as u64),
            };
            let step = |later, (index, lane): (usize, &Scalar)| {
                let is_set = integer::test(IntPredicate::Ne, lane, &Scalar::int(lane.width(), 0));
                select_scalar(&is_set, &Scalar::int(width, index as u64), &later)
            };
            lanes(&args[0]).enumerate().rev().fold(none, step).into()
        }
        VectorOp::ExtractLastActive => {
            let pairs = lanes(&args[0]).zip(lanes(&args[1]));
            pairs.fold(args[2].scalar().clone(), |last, (lane, active)| select_scalar(active, lane, &last)).into()
        }
        VectorOp::Compress => {
            let kept: Vec<_> = lanes(&args[0]).zip(lanes(&args[1])).filter(|(_, keep)| !keep.bits.is_zero()).collect();
            let result = kept.iter().map(|&(lane, _)| lane).chain(lanes(&args[2]).skip(kept.len()));
            match opaque(lanes(&args[1]), Bits::zero(1)) {
                mask if mask.origin().is_some() => vector(result.map(|lane| opaque([&mask], lane.bits.clone()))),
                _ => vector(result.cloned()),
            }
        }
        VectorOp::Match => vector(lanes(&args[0]).zip(lanes(&args[2])).map(|(lane, active)| {
            let found = lanes(&args[1]).any(|needle| needle.bits == lane.bits);
            select_scalar(active, &opaque(lanes(&args[1]).chain([lane]), truth(found).bits), &truth(false))
        })),
        VectorOp::Transpose => {
            let (rows, columns) = (number(1), number(2));
            vector((0..count).map(|index| lane(&args[0], index % columns * rows + index / columns).clone()))
        }
        VectorOp::MatrixMultiply => matrix_product(cx, call, number(2), number(3))?,
        VectorOp::Select | VectorOp::Merge => {
            return Err(cx.unsupported(format_args!("a predicated selection without a vector length")));
        }
    })
}

/// Combines scalars of the result's lane type from left to right.
pub(super) fn fold<'a>(
    cx: &mut dyn Context,
    combine: Pure,
    call: Call<'_>,
    mut values: impl Iterator<Item = &'a Value>,
) -> Result<Value, Stop> {
    let ty = call.m.types.scalar(call.result);
    let mut first = values.next().cloned().unwrap_or(Value::VOID);
    crate::apply_fast_math(cx, call.m, call.flags, ty, &mut first)?;
    values.try_fold(first, |sum, next| {
        super::apply(cx, combine, Call { result: ty, types: &[ty, ty], args: &[sum, next.clone()], ..call })
    })
}

fn all_poison(cx: &mut dyn Context, call: Call<'_>, why: std::fmt::Arguments<'_>) -> Value {
    vector(vec![poison_lane(cx, Rule::LaneIndex, call.width(), why); call.lane_count(cx)])
}

/// The lanes that can be accessed together at two addresses, which LLVM 23 passes as integers.
fn dependence_mask(cx: &mut dyn Context, op: VectorOp, call: Call<'_>) -> Result<Value, Stop> {
    let [a, b] = call.first().map(Value::scalar);
    if a.width() > 64 {
        return Err(cx.unsupported(format_args!("a dependence mask of addresses wider than 64 bits")));
    }
    let (distance, size) =
        (i128::from(b.bits.low_u64()) - i128::from(a.bits.low_u64()), i128::from(call.immediate(2).low_u64()));
    let takes_integers = call.m.types.int_width(call.types[0]).is_some();
    if takes_integers && distance.checked_rem(size).unwrap_or(distance) != 0 && a.origin().or(b.origin()).is_none() {
        let why = format_args!("the addresses are {distance} bytes apart, which is no multiple of {size}");
        return Ok(vector(vec![poison_lane(cx, Rule::IntrinsicOperand, call.width(), why); call.lane_count(cx)]));
    }
    let distance = if op == VectorOp::ReadAfterWriteMask { distance.abs() } else { distance };
    let is_safe = |index: usize| distance <= 0 || index as i128 * size < distance;
    Ok(vector((0..call.lane_count(cx)).map(|index| opaque([a, b], truth(is_safe(index)).bits))))
}

/// `llvm.vector.insert` and `llvm.vector.extract`
fn subvector(cx: &mut dyn Context, op: VectorOp, call: Call<'_>) -> Value {
    let part = if op == VectorOp::Insert { Call { result: call.types[1], ..call } } else { call };
    let scale = if call.m.types.lanes(part.result).is_some_and(|(_, scalable)| scalable) { cx.vscale() } else { 1 };
    let start = call.immediate(call.args.len() - 1).clamped() as usize * scale as usize;
    let (whole, end) = (call.args[0].parts(), start + part.lane_count(cx));
    if end > whole.len() {
        return all_poison(cx, call, format_args!("lane {} is outside a vector of {} lanes", end - 1, whole.len()));
    }
    Value::List(match op {
        VectorOp::Insert => [&whole[..start], call.args[1].parts(), &whole[end..]].concat(),
        _ => whole[start..end].to_vec(),
    })
}

/// The product of column-major matrices, the first of `rows` by `inner`.
fn matrix_product(cx: &mut dyn Context, call: Call<'_>, rows: usize, inner: usize) -> Result<Value, Stop> {
    let ty = call.m.types.scalar(call.result);
    let (multiply, add) = match call.m.types.float_kind(ty) {
        Some(_) => (BinaryOp::FMul, BinaryOp::FAdd),
        None => (BinaryOp::Mul, BinaryOp::Add),
    };
    let (left, right) = (call.args[0].parts(), call.args[1].parts());
    let entries = 0..call.lane_count(cx);
    let entry = |index: usize| {
        let factors = (0..inner).map(|step| [&left[step * rows + index % rows], &right[index / rows * inner + step]]);
        let products = factors.map(|pair| crate::instruction::binary(cx, call.m, multiply, call.flags, ty, pair));
        let products = products.collect::<Result<Vec<_>, _>>()?;
        fold(cx, Pure::Binary(add), call, products.iter())
    };
    entries.map(entry).collect::<Result<_, _>>().map(Value::List)
}
