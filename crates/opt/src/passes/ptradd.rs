//! `ptradd`: turns each `getelementptr` into steps by byte offsets, so that equal addresses look equal.
//!
//! LangRef states the flags for each index in turn: its truncation, its product with the stride, and its addition to
//! the address. So a chain with one step for each index keeps them all. One step by the sum could not: `p + a + b` may
//! be in bounds where `p + a` is not, and that fact would be lost.

use llvet_ir::{BinaryOp, CastOp, Flags, Inst, Type, Value};

use crate::analysis::address::{ByteSteps, Offset};
use crate::analysis::range::Interval;
use crate::body::Body;
use crate::pattern::{Op, flags_if};

pub(super) fn run(body: &mut Body) {
    let flow = body.flow();
    for inst in body.insts_of(&flow.order) {
        if let Some(gep) = body.gep(inst.into()) {
            split(body, inst, gep);
        } else {
            select_offset(body, inst);
        }
    }
}

fn split(body: &mut Body, inst: Inst, ByteSteps { base, flags, offsets }: ByteSteps) {
    let (ty, width) = (body[inst].ty, body.index_width(inst.into()));
    let index_type = body.module.types.int(width);
    let is_done =
        matches!(body.op(inst.into()), Op::Step(_, by) if body.module.types.scalar(body.type_of(by)) == index_type);
    let Some(offsets) = offsets.filter(|_| !is_done) else { return };
    let mut steps = Vec::new();
    for offset in merge_constants(&offsets, width) {
        steps.push(match offset {
            Offset::Bytes(bytes) => body.int(index_type, bytes),
            Offset::Scaled(index, stride) => scale(body, inst, index, stride, index_type),
        });
    }
    // A vector index makes a vector of addresses even if it adds nothing.
    let is_vector = |value: &Value| body.module.types.lanes(body.type_of(*value)).is_some();
    if ty != body.type_of(base) && !steps.iter().any(is_vector) {
        let zeros = body.module.types.with_shape_of(ty, index_type);
        steps.push(body.module.zero(zeros).into());
    }
    let Some(last) = steps.pop() else { return body.replace(inst, base) };
    let before_last = steps.into_iter().fold(base, |pointer, offset| {
        let ty = if body.module.types.lanes(body.type_of(offset)).is_some() { ty } else { body.type_of(pointer) };
        body.insert(inst, Op::Step(pointer, offset).kind(), ty, flags).into()
    });
    body.edit(inst, |data| data.kind = Op::Step(before_last, last).kind());
}

/// Adds up neighbouring constants, and leaves out what adds nothing.
fn merge_constants(offsets: &[Offset], width: u32) -> Vec<Offset> {
    let mut merged = Vec::new();
    for &offset in offsets {
        match (merged.last_mut(), offset) {
            (_, Offset::Bytes(0) | Offset::Scaled(_, 0)) => {}
            (Some(Offset::Bytes(sum)), Offset::Bytes(bytes)) if Interval::signed(width.min(64)).has(*sum + bytes) => {
                *sum += bytes;
            }
            _ => merged.push(offset),
        }
    }
    merged
}

/// `index * stride` in the index type, with the no-wrap flags that `gep` implies.
fn scale(body: &mut Body, gep: Inst, mut index: Value, stride: u64, index_type: Type) -> Value {
    let flags = flags_if(body[gep].flags.contains(Flags::NUSW), Flags::NSW) | (body[gep].flags & Flags::NUW);
    let ty = body.module.types.with_shape_of(body.type_of(index), index_type);
    let width = |ty| body.module.types.int_width(body.module.types.scalar(ty));
    if body.type_of(index) != ty {
        let narrows = width(body.type_of(index)) > width(ty);
        let (op, flags) = if narrows { (CastOp::Trunc, flags) } else { (CastOp::SExt, Flags::NONE) };
        index = body.insert(gep, Op::Cast(op, index).kind(), ty, flags).into();
    }
    if stride == 1 {
        return index;
    }
    let stride = body.int(ty, stride.into());
    body.insert(gep, Op::Binary(BinaryOp::Mul, index, stride).kind(), ty, flags).into()
}

/// `select c, p + n, p` is `p + (select c, n, 0)`. The flags stay, since a step by zero breaks none of them.
fn select_offset(body: &mut Body, select: Inst) -> Option<()> {
    let Op::Select(condition, if_true, if_false) = body.op(select.into()) else { return None };
    body.module.types.address_space(body[select].ty)?;
    let step_from = |step: Value, other: Value| match body.op(step) {
        Op::Step(base, offset) if base == other && body.has_one_use(step) => Some((step.as_inst()?, base, offset)),
        _ => None,
    };
    let (step, base, offset) = step_from(if_true, if_false).or_else(|| step_from(if_false, if_true))?;
    let (ty, flags) = (body.type_of(offset), body[step].flags);
    let zero = body.int(ty, 0);
    let [if_true, if_false] = if base == if_false { [offset, zero] } else { [zero, offset] };
    let chosen = body.insert(select, Op::Select(condition, if_true, if_false).kind(), ty, Flags::NONE);
    body.drop_metadata(select, |kind| kind != b"dbg");
    body.edit(select, |data| (data.kind, data.flags) = (Op::Step(base, chosen.into()).kind(), flags));
    body.erase(step);
    Some(())
}
