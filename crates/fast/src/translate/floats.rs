//! Lowers the instructions and intrinsics on floats, of any format and any number of lanes.

use llvet_ir::{BinaryOp, CastOp, Flags, Inst, InstKind, Type};
use llvet_machine::engine::{Engine, Operand};
use llvet_semantics::float::Format;
use llvet_semantics::{Choice, Context, Denormals, Maths, Pure};

use super::Translator;
use crate::bytecode::{Binary, FloatOp, FloatTask, Fusion, LaneOp, Op, Reg};

/// The operation that the dispatch loop has for plain arithmetic, if it has one.
fn arithmetic(op: BinaryOp, format: Format) -> Option<fn(Binary) -> Op> {
    Some(match (op, format) {
        (BinaryOp::FAdd, Format::Double) => Op::FAdd64,
        (BinaryOp::FSub, Format::Double) => Op::FSub64,
        (BinaryOp::FMul, Format::Double) => Op::FMul64,
        (BinaryOp::FDiv, Format::Double) => Op::FDiv64,
        (BinaryOp::FAdd, Format::Single) => Op::FAdd32,
        (BinaryOp::FSub, Format::Single) => Op::FSub32,
        (BinaryOp::FMul, Format::Single) => Op::FMul32,
        (BinaryOp::FDiv, Format::Single) => Op::FDiv32,
        _ => return None,
    })
}

impl<E: Engine> Translator<'_, '_, E> {
    fn format_of(&self, ty: Type) -> Option<Format> {
        self.module.types.float_kind(self.module.types.scalar(ty)).and_then(Format::of)
    }

    /// What an instruction does, if it is one on floats.
    pub(super) fn float_instruction(&self, inst: Inst) -> Option<FloatOp> {
        let data = &self.function[inst];
        Some(match data.kind {
            InstKind::Binary { op, .. } if op.is_float() => FloatOp::Binary(op),
            // The predicates are numbered by their truth tables.
            InstKind::FCmp { predicate, .. } => FloatOp::Compare(predicate as u8),
            InstKind::FNeg { .. } => FloatOp::Negate,
            InstKind::Cast { op, value } => match (op, self.lane_width(self.type_of(value))?) {
                (CastOp::FpExt | CastOp::FpTrunc, _) => FloatOp::Convert(self.format_of(data.ty)?),
                (CastOp::SiToFp, width) => FloatOp::FromSigned(width),
                (CastOp::UiToFp, width) if data.flags.contains(Flags::NNEG) => FloatOp::FromNonNegative(width),
                (CastOp::UiToFp, width) => FloatOp::FromUnsigned(width),
                (CastOp::FpToSi, _) => FloatOp::ToSigned(self.lane_width(data.ty)?),
                (CastOp::FpToUi, _) => FloatOp::ToUnsigned(self.lane_width(data.ty)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The same for an intrinsic whose result has type `ty`.
    pub(super) fn float_intrinsic(&self, pure: Pure, ty: Type) -> Option<FloatOp> {
        Some(match pure {
            Pure::Fabs => FloatOp::Absolute,
            Pure::Sqrt => FloatOp::Sqrt,
            Pure::FmulAdd if !self.machine.is_settled(Choice::Float) => FloatOp::MultiplyAdd(Fusion::Either),
            Pure::FmulAdd if !self.machine.fuses_multiply_add() => FloatOp::MultiplyAdd(Fusion::Unfused),
            Pure::FmulAdd | Pure::Maths(Maths::Fma) => FloatOp::MultiplyAdd(Fusion::Fused),
            Pure::Maths(Maths::CopySign) => FloatOp::CopySign,
            Pure::Maths(Maths::IsClass) => FloatOp::IsClass,
            Pure::Maths(Maths::Elementary(function)) => FloatOp::Elementary(function),
            Pure::Maths(Maths::Extremum(which, policy)) => FloatOp::Extremum(which, policy),
            Pure::Maths(Maths::Round(rounding)) => FloatOp::Round(rounding),
            Pure::Maths(Maths::RoundToInteger(rounding)) => FloatOp::RoundToInteger(self.lane_width(ty)?, rounding),
            Pure::Maths(Maths::SaturateSigned) => FloatOp::SaturateSigned(self.lane_width(ty)?),
            Pure::Maths(Maths::SaturateUnsigned) => FloatOp::SaturateUnsigned(self.lane_width(ty)?),
            _ => return None,
        })
    }

    /// `None` unless the instruction works in the default environment, and its flags offer no choice.
    pub(super) fn float_task(&self, op: FloatOp, inst: Inst, first_input: Operand) -> Option<FloatTask> {
        let (program, data) = (&self.machine.program, &self.function[inst]);
        let is_default =
            !program.has_float_environment && program.header_contract(self.routine).denormals == Denormals::IEEE;
        let offers_choice = data.flags.intersects(Flags::FAST) && !self.machine.is_settled(Choice::Float);
        let format = self.format_of(self.type_of(first_input)).or(self.format_of(data.ty))?;
        let (only_finite, allows_nan) = (data.flags.intersects(Flags::NNAN | Flags::NINF), self.code.allows_nan);
        (is_default && !offers_choice).then_some(FloatTask { op, format, only_finite, allows_nan })
    }

    pub(super) fn lower_float(&mut self, op: FloatOp, inst: Inst, to: Reg, inputs: &[Operand]) -> Option<()> {
        let task = self.float_task(op, inst, inputs[0])?;
        let is_on_words = self.word_width(self.function[inst].ty).is_some()
            && inputs.iter().all(|&input| self.word_width(self.type_of(input)).is_some());
        let separate = [BinaryOp::FMul, BinaryOp::FAdd].map(|op| arithmetic(op, task.format));
        let pair = |to, a, b| Binary { width: 64, flags: Flags::NONE, to, a, b };
        match (inputs, separate) {
            (&[a, b, c], [Some(multiply), Some(add)])
                if is_on_words && op == FloatOp::MultiplyAdd(Fusion::Unfused) && !task.only_finite =>
            {
                let (a, b, c, product) = (self.read(a)?, self.read(b)?, self.read(c)?, self.take_scratch(1)?);
                self.emit(multiply(pair(product, a, b.into())));
                self.emit(add(pair(to, product, c.into())))
            }
            ([_] | [_, _], _) if is_on_words => {
                let a = self.read(inputs[0])?;
                let b = inputs.get(1).map_or(Some(a), |&b| self.read(b))?;
                let sign = task.format.sign() as u64;
                self.emit(match op {
                    _ if task.only_finite => Op::Float { task, to, a, b },
                    FloatOp::Negate => Op::XorImm(pair(to, a, sign)),
                    FloatOp::Absolute => Op::AndImm(pair(to, a, !sign)),
                    FloatOp::Binary(op) if let Some(make) = arithmetic(op, task.format) => make(pair(to, a, b.into())),
                    _ => Op::Float { task, to, a, b },
                })
            }
            _ => self.emit_lanes(LaneOp::Float(task), inst, to, inputs),
        }
    }
}
