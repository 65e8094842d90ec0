//! What `atomicrmw` writes.

use llvet_ir::{BinaryOp, Flags, Module, RmwOp, Type};

use crate::float::Extremum::{Greatest, Least};
use crate::float::NanPolicy::{Ignore, IgnoreQuiet, Propagate};
use crate::floating::Math;
use crate::int::IntOp;
use crate::integer::{clamping, wrapping};
use crate::shape::lanewise;
use crate::undef::opaque;
use crate::{Bits, Context, Scalar, Stop, Value};

/// The new contents of memory that held `old`, of type `ty`, after `atomicrmw op` with `operand`.
pub fn atomic_update(
    cx: &mut dyn Context,
    m: &Module,
    op: RmwOp,
    ty: Type,
    old: &Value,
    operand: &Value,
) -> Result<Value, Stop> {
    if !op.is_float() {
        return Ok(lanewise([old, operand], |[old, operand]| integer_update(op, old, operand)));
    }
    let math = Math::new(cx, m, ty, Flags::NONE)?;
    Ok(lanewise([old, operand], |[a, b]| match op {
        RmwOp::FAdd => math.binary(cx, BinaryOp::FAdd, a, b),
        RmwOp::FSub => math.binary(cx, BinaryOp::FSub, a, b),
        RmwOp::FMax => math.extremum(cx, Greatest, IgnoreQuiet, a, b),
        RmwOp::FMin => math.extremum(cx, Least, IgnoreQuiet, a, b),
        RmwOp::FMaximum => math.extremum(cx, Greatest, Propagate, a, b),
        RmwOp::FMinimum => math.extremum(cx, Least, Propagate, a, b),
        RmwOp::FMaximumNum => math.extremum(cx, Greatest, Ignore, a, b),
        _ => math.extremum(cx, Least, Ignore, a, b),
    }))
}

fn integer_update(op: RmwOp, old: &Scalar, operand: &Scalar) -> Scalar {
    let (a, b, width) = (&old.bits, &operand.bits, old.width());
    let (order, one) = (a.cmp_unsigned(b), Bits::new(width, 1));
    let depending = |bits| opaque([old, operand], bits);
    match op {
        RmwOp::Add => wrapping(BinaryOp::Add, old, operand),
        RmwOp::Sub => wrapping(BinaryOp::Sub, old, operand),
        RmwOp::And => wrapping(BinaryOp::And, old, operand),
        RmwOp::Nand => {
            wrapping(BinaryOp::Xor, &wrapping(BinaryOp::And, old, operand), &Scalar::defined(Bits::ones(width)))
        }
        RmwOp::Or => wrapping(BinaryOp::Or, old, operand),
        RmwOp::Xor => wrapping(BinaryOp::Xor, old, operand),
        RmwOp::Max => clamping(IntOp::SMax, old, operand),
        RmwOp::Min => clamping(IntOp::SMin, old, operand),
        RmwOp::UMax => clamping(IntOp::UMax, old, operand),
        RmwOp::UMin => clamping(IntOp::UMin, old, operand),
        RmwOp::USubSat => clamping(IntOp::USubSat, old, operand),
        RmwOp::UIncWrap => depending(if order.is_ge() { Bits::zero(width) } else { a + &one }),
        RmwOp::UDecWrap => depending(if a.is_zero() || order.is_gt() { b.clone() } else { a - &one }),
        RmwOp::USubCond => depending(if order.is_ge() { a - b } else { a.clone() }),
        _ => operand.clone(),
    }
}
