//! The `llvm.vp` intrinsics and masked division: an operation on only those lanes that a mask and a vector length enable.

use smallvec::SmallVec;

use super::vectors::{VectorOp, fold};
use super::{Call, Pure};
use crate::choice::select_scalar;
use crate::members::poison_lane;
use crate::shape::lane;
use crate::{Context, Rule, Stop, Value};

pub(super) fn apply(cx: &mut dyn Context, inner: Pure, call: Call<'_>) -> Result<Value, Stop> {
    let selects = matches!(inner, Pure::Vector(VectorOp::Select | VectorOp::Merge));
    let last = call.args.len() - 1;
    let mask_at = if selects { 0 } else { last - 1 };
    let (count, length) = (call.args[mask_at].parts().len(), call.args[last].scalar());
    cx.require_defined(Rule::UndefinedOperand, "the vector length", length)?;
    let length = length.bits.clamped() as usize;
    if length > count {
        cx.undefined(
            Rule::UndefinedOperand,
            format_args!("the vector length {length} is more than the {count} lanes"),
        )?;
    }
    on_enabled_lanes(cx, inner, call, mask_at, length)
}

/// `llvm.masked.udiv` and its kin, whose mask comes last.
pub(super) fn apply_masked(cx: &mut dyn Context, inner: Pure, call: Call<'_>) -> Result<Value, Stop> {
    on_enabled_lanes(cx, inner, call, call.args.len() - 1, usize::MAX)
}

/// The mask is argument `mask_at`. It follows the operands, unless it is the condition of a selection.
fn on_enabled_lanes(
    cx: &mut dyn Context,
    inner: Pure,
    call: Call<'_>,
    mask_at: usize,
    length: usize,
) -> Result<Value, Stop> {
    let (mask, selects) = (&call.args[mask_at], mask_at == 0);
    let count = mask.parts().len();
    if !selects && (0..length.min(count)).any(|index| lane(mask, index).origin().is_some()) {
        return Err(cx.unsupported(format_args!("a predicated operation under a poison or undef mask")));
    }
    let is_enabled = |index: &usize| *index < length && (selects || !lane(mask, *index).bits.is_zero());
    if let Pure::Vector(VectorOp::Reduce(&combine)) = inner {
        let enabled = (0..count).filter(is_enabled).map(|index| &call.args[1].parts()[index]);
        return fold(cx, combine, call, [&call.args[0]].into_iter().chain(enabled));
    }
    let result = |index| match inner {
        Pure::Vector(VectorOp::Merge) if !is_enabled(&index) => Ok(lane(&call.args[2], index).clone().into()),
        _ if !is_enabled(&index) => Ok(poison_lane(
            cx,
            Rule::LaneIndex,
            call.width(),
            format_args!("lane {index} of a predicated operation is disabled"),
        )
        .into()),
        _ if selects => {
            let [condition, a, b] = call.first().map(|arg| lane(arg, index));
            Ok(select_scalar(condition, a, b).into())
        }
        _ => {
            let args: SmallVec<[Value; 3]> =
                call.args[..mask_at].iter().map(|arg| lane(arg, index).clone().into()).collect();
            super::apply(cx, inner, Call { result: call.m.types.scalar(call.result), args: &args, ..call })
        }
    };
    (0..count).map(result).collect::<Result<_, _>>().map(Value::List)
}
