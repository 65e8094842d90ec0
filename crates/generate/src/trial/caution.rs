//! Operations on values, read so cautiously that a defined result is the same under every choice and in every release.
//!
//! - A frozen poison value is undef, since it could be anything.
//! - Undef turns into poison wherever some of its values might make poison.
//! - Any NaN may have any sign and payload, so its bits are poison. A signaling NaN is poison itself.
//! - `nnan`, `ninf` and `nsz` bind every operand, even the arm that a `select` ignores.
//! - A result that is left to the implementation, such as that of an inexact `fmuladd`, is poison.

use llvet_ir::{BinaryOp, CastOp, Flags, Function, Inst, InstData, InstKind, Module, Name, Param, Type};
use llvet_semantics::float::{FloatClass, Format};
use llvet_semantics::{Origin, Pure, Scalar, State, Stop, Value, call_intrinsic, evaluate};
use smallvec::SmallVec;

use super::World;
use crate::numbers::{format_of, member_types};
use crate::release::VALUE_FLAGS;

/// An instruction that only computes, with the values of its operands or arguments.
pub struct Computation<'a> {
    pub m: &'a Module,
    pub f: &'a Function,
    pub inst: Inst,
    pub intrinsic: Option<Pure>,
    pub operands: &'a [Value],
}

impl Computation<'_> {
    /// The result, as if the instruction had `flags`.
    pub fn evaluate(&self, world: &mut World, mut flags: Flags) -> Result<Value, Stop> {
        let Self { m, f, inst, intrinsic, .. } = *self;
        let (kind, ty) = (&f[inst].kind, f[inst].ty);
        if let InstKind::Freeze { .. } = kind {
            let mut result = self.operands[0].clone();
            result.for_each_scalar_mut(&mut |lane| {
                if let Some(origin) = lane.poison_origin() {
                    *lane = Scalar::undef(lane.width(), origin);
                }
            });
            return Ok(result);
        }
        // Rewriting is only allowed in arithmetic on small whole numbers, whose zeros end up as integers.
        if flags.contains(Flags::REASSOC) {
            flags = Flags::NONE;
        }
        let types: SmallVec<[Type; 4]> = match kind {
            InstKind::Call { call } => call.args.iter().map(|&argument| m.type_of(f, argument)).collect(),
            _ => kind.operands().into_iter().map(|operand| m.type_of(f, operand)).collect(),
        };
        let mut operands: SmallVec<[Value; 3]> = self.operands.iter().cloned().collect();
        for (position, operand) in operands.iter_mut().enumerate() {
            if !flags.is_empty() || !passes_undef(kind, position) {
                operand.for_each_scalar_mut(&mut |lane| {
                    if let State::Undef(undef) = &lane.state {
                        *lane = Scalar::poison(lane.width(), undef.origin);
                    }
                });
            }
        }
        let is_bitcast = matches!(kind, InstKind::Cast { op: CastOp::BitCast, .. });
        if is_bitcast {
            hide_nans(m, types[0], &mut operands[0], world.here);
        }
        world.chose = false;
        let mut result = match intrinsic {
            Some(intrinsic) => {
                let variant = (flags != f[inst].flags).then(|| InstData { flags, ..f[inst].clone() });
                call_intrinsic(world, m, f, variant.as_ref().unwrap_or(&f[inst]), intrinsic, &operands)?
            }
            None if flags == f[inst].flags => evaluate(world, m, f, inst, &operands)?,
            None => {
                let (variant, inst) = self.with_flags(flags, &types);
                evaluate(world, m, &variant, inst, &operands)?
            }
        };
        if is_bitcast {
            hide_signaling_nans(m, ty, &mut result, world.here);
        }
        let has = |position: usize, test: &dyn Fn(FloatClass) -> bool| {
            any_float(m, types[position], &operands[position], test)
        };
        let excluded = |class| match class {
            FloatClass::QuietNan | FloatClass::SignalingNan => flags.contains(Flags::NNAN),
            FloatClass::Infinite => flags.contains(Flags::NINF),
            FloatClass::Zero => flags.contains(Flags::NSZ),
            _ => false,
        };
        let breaks_flag = flags.intersects(VALUE_FLAGS) && (0..types.len()).any(|position| has(position, &excluded));
        if world.chose || breaks_flag || self.is_open(&result, &operands, &types) {
            result.for_each_scalar_mut(&mut |lane| *lane = Scalar::poison(lane.width(), world.here));
        }
        Ok(result)
    }

    /// A function that holds only this instruction, with other flags, on parameters of the operands' `types`.
    fn with_flags(&self, flags: Flags, types: &[Type]) -> (Function, Inst) {
        let mut variant = Function::new(&self.m.types, self.f.ty);
        variant.params = types.iter().map(|&ty| Param { ty, name: Name::None }).collect();
        let (mut data, mut position) = (InstData { flags, ..self.f[self.inst].clone() }, 0);
        data.kind.for_each_operand_mut(|operand| {
            *operand = llvet_ir::Value::Param(position);
            position += 1;
        });
        let inst = variant.insts.push(data);
        (variant, inst)
    }

    /// Whether this copies the sign of a NaN, or picks between zeros, which `minnum` did freely before LLVM 21.
    fn is_open(&self, result: &Value, operands: &[Value], types: &[Type]) -> bool {
        let data = &self.f[self.inst];
        let Some(format) = format_of(self.m, data.ty) else { return false };
        let Some(callee) = data.kind.as_call().and_then(|call| self.m.direct_callee(call)) else { return false };
        let name = self.m.global_name(callee);
        let is_any = |stems: &[&str]| stems.iter().any(|stem| name.contains(stem));
        let holds = |bits| operands.iter().flat_map(Value::parts).any(|lane| lane.scalar().bits.low_u128() == bits);
        let is_zero = |class| class == FloatClass::Zero;
        is_any(&["copysign"]) && any_float(self.m, types[1], &operands[1], &|class| class == FloatClass::QuietNan)
            || is_any(&["minnum", "maxnum", "fmin.", "fmax."])
                && any_float(self.m, data.ty, result, &is_zero)
                && holds(0)
                && holds(format.sign())
    }
}

/// Whether undef in this operand of an instruction without flags can never make poison.
fn passes_undef(kind: &InstKind, position: usize) -> bool {
    use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
    match kind {
        InstKind::Binary { op: Add | Sub | Mul | And | Or | Xor, .. }
        | InstKind::Cast { op: CastOp::Trunc | CastOp::ZExt | CastOp::SExt, .. }
        | InstKind::ICmp { .. }
        | InstKind::ShuffleVector { .. }
        | InstKind::ExtractValue { .. }
        | InstKind::InsertValue { .. } => true,
        InstKind::Binary { op: Shl | LShr | AShr, .. } | InstKind::ExtractElement { .. } => position == 0,
        InstKind::InsertElement { .. } => position < 2,
        InstKind::Select { .. } => position > 0,
        _ => false,
    }
}

/// Whether a float that is not poison passes `test`, or might.
fn any_float(m: &Module, ty: Type, value: &Value, test: &dyn Fn(FloatClass) -> bool) -> bool {
    let passes = |format: Format, lane: &Scalar| lane.origin().is_none() && test(format.class(lane.bits.low_u128()));
    format_of(m, ty).is_some_and(|format| value.parts().iter().any(|lane| passes(format, lane.scalar())))
}

/// Makes poison of the NaNs in `value`, whose bits are about to be seen.
pub fn hide_nans(m: &Module, ty: Type, value: &mut Value, origin: Origin) {
    hide(m, ty, value, origin, &[FloatClass::QuietNan, FloatClass::SignalingNan]);
}

/// Makes poison of the signaling NaNs in `value`, which was made from bits.
pub fn hide_signaling_nans(m: &Module, ty: Type, value: &mut Value, origin: Origin) {
    hide(m, ty, value, origin, &[FloatClass::SignalingNan]);
}

fn hide(m: &Module, ty: Type, value: &mut Value, origin: Origin, classes: &[FloatClass]) {
    if let Some(format) = format_of(m, ty) {
        value.for_each_scalar_mut(&mut |lane| {
            if lane.origin().is_some() || classes.contains(&format.class(lane.bits.low_u128())) {
                *lane = Scalar::poison(lane.width(), lane.origin().unwrap_or(origin));
            }
        });
    } else if let (true, Value::List(members)) = (m.types.is_aggregate(ty), value) {
        let types = member_types(m, ty).unwrap_or_default();
        types.into_iter().zip(members).for_each(|(ty, member)| hide(m, ty, member, origin, classes));
    }
}

/// Whether two results are the same, wherever their poison came from.
pub fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Scalar(a), Value::Scalar(b)) => a == b || a.poison_origin().and(b.poison_origin()).is_some(),
        _ => a.parts().iter().zip(b.parts()).all(|(a, b)| alike(a, b)),
    }
}
