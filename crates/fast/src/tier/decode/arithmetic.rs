//! The meanings of operations on integers, floats and their vectors.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::float::Format;
use llvet_semantics::int::IntOp;
use smallvec::smallvec;

use super::{Actions, Decoder, MOST_REGISTERS, ZERO, run};
use crate::bytecode::registers::poison_tag;
use crate::bytecode::{Binary, FloatOp, FloatTask, LaneOp, LaneRegisters, Lanes, Op, Reg, Speculated};
use crate::tier::meaning::{Action, Computation, Input, Speculation, WideComputation};

impl Decoder<'_> {
    pub(super) fn computation(&self, op: Op) -> Option<Computation> {
        use Op::*;
        let of =
            |op, width, to, inputs| Computation { op, flags: Flags::NONE, widths: [width; 2], inputs, to: Some(to) };
        let registers = |op, it: Binary| Computation {
            flags: it.flags,
            ..of(op, it.width, it.to, [self.input(it.a), self.input(it.b as Reg), ZERO])
        };
        let constant = |op, it: Binary| Computation {
            flags: it.flags,
            ..of(op, it.width, it.to, [self.input(it.a), Input::Constant(it.b, 0), ZERO])
        };
        // Masks, casts and the signs of floats share these, so only the whole word is sure to be right.
        let on_words = |it: Computation| Computation { widths: [64; 2], flags: it.flags & Flags::DISJOINT, ..it };
        let unflagged = |it: Computation| Computation { flags: Flags::NONE, ..it };
        let same_sign = |it: Computation| Computation { flags: Flags::SAMESIGN, to: None, ..it };
        let cast = |op, it: Binary| Computation {
            flags: it.flags,
            widths: [it.width, it.b as u8],
            ..of(LaneOp::Cast(op), it.width, it.to, [self.input(it.a), ZERO, ZERO])
        };
        let float = |op, format, it| {
            let task = FloatTask { op: FloatOp::Binary(op), format, only_finite: false, allows_nan: false };
            registers(LaneOp::Float(task), it)
        };
        let (binary, compare, intrinsic) = (LaneOp::Binary, LaneOp::Compare, LaneOp::Intrinsic);
        Some(match op {
            Add32(it) | Add32Nsw(it) | Add32Both(it) | Add64(it) | Add64Nsw(it) | Add64Nuw(it) | Add64Both(it)
            | Add(it) => registers(binary(BinaryOp::Add), it),
            Add32Imm(it) | Add32NswImm(it) | Add32NuwImm(it) | Add32BothImm(it) | Add64Imm(it) | Add64NswImm(it)
            | Add64NuwImm(it) | Add64BothImm(it) | AddImm(it) => constant(binary(BinaryOp::Add), it),
            Sub32(it) | Sub32Nsw(it) | Sub64(it) | Sub64Nsw(it) | Sub64Nuw(it) | Sub(it) => {
                registers(binary(BinaryOp::Sub), it)
            }
            Mul32(it) | Mul32Nsw(it) | Mul64(it) | Mul(it) => registers(binary(BinaryOp::Mul), it),
            Mul32Imm(it) | Mul32NswImm(it) | Mul64Imm(it) | Mul64NswImm(it) | MulImm(it) => {
                constant(binary(BinaryOp::Mul), it)
            }
            And(it) => on_words(registers(binary(BinaryOp::And), it)),
            AndImm(it) => on_words(constant(binary(BinaryOp::And), it)),
            Or(it) => on_words(registers(binary(BinaryOp::Or), it)),
            OrImm(it) => on_words(constant(binary(BinaryOp::Or), it)),
            Xor(it) => on_words(registers(binary(BinaryOp::Xor), it)),
            XorImm(it) => on_words(constant(binary(BinaryOp::Xor), it)),
            Shl(it) => registers(binary(BinaryOp::Shl), it),
            Shl32Imm(it) | Shl32BothImm(it) | Shl64Imm(it) | Shl64NswImm(it) | Shl64BothImm(it) | ShlImm(it) => {
                constant(binary(BinaryOp::Shl), it)
            }
            LShr(it) => registers(binary(BinaryOp::LShr), it),
            LShr32Imm(it) | LShr64Imm(it) | LShrImm(it) => constant(binary(BinaryOp::LShr), it),
            AShr(it) => registers(binary(BinaryOp::AShr), it),
            AShr32Imm(it) | AShr64Imm(it) | AShrImm(it) => constant(binary(BinaryOp::AShr), it),
            UDiv(it) => registers(binary(BinaryOp::UDiv), it),
            SDiv(it) => registers(binary(BinaryOp::SDiv), it),
            URem(it) => registers(binary(BinaryOp::URem), it),
            SRem(it) => registers(binary(BinaryOp::SRem), it),

            Eq(it) => unflagged(registers(compare(IntPredicate::Eq), it)),
            EqImm(it) => unflagged(constant(compare(IntPredicate::Eq), it)),
            Ne(it) => unflagged(registers(compare(IntPredicate::Ne), it)),
            NeImm(it) => unflagged(constant(compare(IntPredicate::Ne), it)),
            Ult(it) => unflagged(registers(compare(IntPredicate::Ult), it)),
            UltImm(it) => unflagged(constant(compare(IntPredicate::Ult), it)),
            Ule(it) => unflagged(registers(compare(IntPredicate::Ule), it)),
            UgtImm(it) => unflagged(constant(compare(IntPredicate::Ugt), it)),
            Slt(it) => unflagged(registers(compare(IntPredicate::Slt), it)),
            SltImm(it) => unflagged(constant(compare(IntPredicate::Slt), it)),
            Sle(it) => unflagged(registers(compare(IntPredicate::Sle), it)),
            SgtImm(it) => unflagged(constant(compare(IntPredicate::Sgt), it)),
            SameSign(it) => same_sign(registers(compare(IntPredicate::Eq), it)),
            SameSignImm(it) => same_sign(constant(compare(IntPredicate::Eq), it)),

            Trunc(it) => cast(CastOp::Trunc, it),
            ZExt(it) => cast(CastOp::ZExt, it),
            SExt(it) | SExt32To64(it) => cast(CastOp::SExt, it),
            UMin(it) => registers(intrinsic(IntOp::UMin), it),
            UMax(it) => registers(intrinsic(IntOp::UMax), it),
            SMin(it) => registers(intrinsic(IntOp::SMin), it),
            SMax(it) => registers(intrinsic(IntOp::SMax), it),
            Intrinsic { op, width, to, operands } => of(intrinsic(op), width, to, operands.map(|it| self.input(it))),
            WithOverflow { op, width, to, a, b } => {
                of(LaneOp::WithOverflow(op), width, to, [self.input(a), self.input(b), ZERO])
            }
            Select { to, condition, if_true, if_false } => {
                of(LaneOp::Select, 64, to, [condition, if_true, if_false].map(|it| self.input(it)))
            }

            FAdd64(it) => float(BinaryOp::FAdd, Format::Double, it),
            FSub64(it) => float(BinaryOp::FSub, Format::Double, it),
            FMul64(it) => float(BinaryOp::FMul, Format::Double, it),
            FDiv64(it) => float(BinaryOp::FDiv, Format::Double, it),
            FAdd32(it) => float(BinaryOp::FAdd, Format::Single, it),
            FSub32(it) => float(BinaryOp::FSub, Format::Single, it),
            FMul32(it) => float(BinaryOp::FMul, Format::Single, it),
            FDiv32(it) => float(BinaryOp::FDiv, Format::Single, it),
            Float { task, to, a, b } => of(LaneOp::Float(task), 64, to, [self.input(a), self.input(b), ZERO]),
            _ => return None,
        })
    }

    pub(super) fn speculation(&self, speculated: &Speculated) -> Action {
        let Speculated { op, operands: Binary { width, flags, to, a, b }, is_immediate, is_swapped, origin, note } =
            *speculated;
        let inputs = [self.input(a), if is_immediate { Input::Constant(b, 0) } else { self.input(b as Reg) }, ZERO];
        let computation = Computation { op: LaneOp::Binary(op), flags, widths: [width; 2], inputs, to: Some(to) };
        Action::Speculate(Box::new(Speculation { computation, note, tag: poison_tag(origin), is_swapped }))
    }

    pub(super) fn lanes(&self, lanes: &Lanes) -> Option<Actions> {
        let Lanes { op, flags, count, result, operands } = *lanes;
        if operands.iter().chain([&result]).any(|value| value.width > 64) {
            return self.wide(lanes);
        }
        let lane = |index: Reg| Computation {
            op,
            flags,
            widths: [operands[0].width, result.width],
            inputs: operands.map(|it| self.input(it.first + index * it.stride)),
            to: Some(result.first + index * result.stride),
        };
        (Reg::from(count) <= MOST_REGISTERS).then(|| (0..count.into()).map(lane).map(Action::Compute).collect())
    }

    pub(super) fn wide(&self, &Lanes { op, flags, result, operands: [a, b, _], .. }: &Lanes) -> Option<Actions> {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
        let words =
            |it: LaneRegisters| [self.input(it.first), if it.width > 64 { self.input(it.first + 2) } else { ZERO }];
        let computation = WideComputation {
            op,
            flags,
            widths: [a.width, result.width],
            inputs: [words(a), words(b)],
            to: result.first,
        };
        matches!(
            op,
            LaneOp::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr) | LaneOp::Compare(_) | LaneOp::Cast(_)
        )
        .then(|| smallvec![Action::ComputeWide(Box::new(computation))])
    }

    pub(super) fn repack(
        &self,
        widths @ [from_width, to_width]: [u8; 2],
        to: Reg,
        from: Reg,
        count: u16,
    ) -> Option<Actions> {
        let (from_bits, to_bits) = (u16::from(from_width), u16::from(to_width));
        let results = Some(count * from_bits / to_bits).filter(|&results| results <= MOST_REGISTERS)?;
        let result = |(index, to): (u16, Reg)| {
            let (first, shift) = (index * to_bits / from_bits, (index * to_bits % from_bits) as u8);
            let lanes = run(from + 2 * first, to_bits.div_ceil(from_bits)).map(|it| self.input(it)).collect();
            Action::Repack { to, lanes, widths, shift }
        };
        Some((0..).zip(run(to, results)).map(result).collect())
    }
}
