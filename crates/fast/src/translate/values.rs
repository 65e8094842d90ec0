//! Lowers arithmetic, comparisons and casts of integers and pointers that fit a register.

use llvet_ir::{BinaryOp, CastOp, Flags, Inst, InstKind, IntPredicate};
use llvet_machine::engine::{Engine, Operand};

use super::Translator;
use crate::bytecode::{Binary, Op, Reg, commutes};

type Make = fn(Binary) -> Op;

/// The operation for two registers, and the one for a register and a constant if there is one.
fn integer_ops(op: BinaryOp, width: u8, flags: Flags) -> Option<(Make, Option<Make>)> {
    const BOTH: Flags = Flags::NSW.union(Flags::NUW);
    Some(match (op, width, flags) {
        (BinaryOp::Add, 32, Flags::NONE) => (Op::Add32, Some(Op::Add32Imm)),
        (BinaryOp::Add, 32, Flags::NSW) => (Op::Add32Nsw, Some(Op::Add32NswImm)),
        (BinaryOp::Add, 32, Flags::NUW) => (Op::Add, Some(Op::Add32NuwImm)),
        (BinaryOp::Add, 32, BOTH) => (Op::Add32Both, Some(Op::Add32BothImm)),
        (BinaryOp::Add, 64, Flags::NONE) => (Op::Add64, Some(Op::Add64Imm)),
        (BinaryOp::Add, 64, Flags::NSW) => (Op::Add64Nsw, Some(Op::Add64NswImm)),
        (BinaryOp::Add, 64, Flags::NUW) => (Op::Add64Nuw, Some(Op::Add64NuwImm)),
        (BinaryOp::Add, 64, BOTH) => (Op::Add64Both, Some(Op::Add64BothImm)),
        (BinaryOp::Add, ..) => (Op::Add, Some(Op::AddImm)),
        (BinaryOp::Sub, 32, Flags::NONE) => (Op::Sub32, None),
        (BinaryOp::Sub, 32, Flags::NSW) => (Op::Sub32Nsw, None),
        (BinaryOp::Sub, 64, Flags::NONE) => (Op::Sub64, None),
        (BinaryOp::Sub, 64, Flags::NSW) => (Op::Sub64Nsw, None),
        (BinaryOp::Sub, 64, Flags::NUW) => (Op::Sub64Nuw, None),
        (BinaryOp::Sub, ..) => (Op::Sub, None),
        (BinaryOp::Mul, 32, Flags::NONE) => (Op::Mul32, Some(Op::Mul32Imm)),
        (BinaryOp::Mul, 64, Flags::NONE) => (Op::Mul64, Some(Op::Mul64Imm)),
        (BinaryOp::Mul, 32, Flags::NSW) => (Op::Mul32Nsw, Some(Op::Mul32NswImm)),
        (BinaryOp::Mul, 64, Flags::NSW) => (Op::Mul, Some(Op::Mul64NswImm)),
        (BinaryOp::Mul, ..) => (Op::Mul, Some(Op::MulImm)),
        (BinaryOp::And, ..) => (Op::And, Some(Op::AndImm)),
        (BinaryOp::Or, ..) => (Op::Or, Some(Op::OrImm)),
        (BinaryOp::Xor, ..) => (Op::Xor, Some(Op::XorImm)),
        (BinaryOp::Shl, 32, Flags::NONE) => (Op::Shl, Some(Op::Shl32Imm)),
        (BinaryOp::Shl, 64, Flags::NONE) => (Op::Shl, Some(Op::Shl64Imm)),
        (BinaryOp::Shl, 32, BOTH) => (Op::Shl, Some(Op::Shl32BothImm)),
        (BinaryOp::Shl, 64, BOTH) => (Op::Shl, Some(Op::Shl64BothImm)),
        (BinaryOp::Shl, 64, Flags::NSW) => (Op::Shl, Some(Op::Shl64NswImm)),
        (BinaryOp::Shl, ..) => (Op::Shl, Some(Op::ShlImm)),
        (BinaryOp::LShr, 32, Flags::NONE) => (Op::LShr, Some(Op::LShr32Imm)),
        (BinaryOp::LShr, 64, Flags::NONE) => (Op::LShr, Some(Op::LShr64Imm)),
        (BinaryOp::LShr, ..) => (Op::LShr, Some(Op::LShrImm)),
        (BinaryOp::AShr, 32, Flags::NONE) => (Op::AShr, Some(Op::AShr32Imm)),
        (BinaryOp::AShr, 64, Flags::NONE) => (Op::AShr, Some(Op::AShr64Imm)),
        (BinaryOp::AShr, ..) => (Op::AShr, Some(Op::AShrImm)),
        (BinaryOp::UDiv, ..) => (Op::UDiv, None),
        (BinaryOp::SDiv, ..) => (Op::SDiv, None),
        (BinaryOp::URem, ..) => (Op::URem, None),
        (BinaryOp::SRem, ..) => (Op::SRem, None),
        _ => return None,
    })
}

/// The same for a comparison, and whether the operation for two registers takes them swapped.
fn comparison_ops(predicate: IntPredicate) -> (Make, Option<Make>, bool) {
    match predicate {
        IntPredicate::Eq => (Op::Eq, Some(Op::EqImm), false),
        IntPredicate::Ne => (Op::Ne, Some(Op::NeImm), false),
        IntPredicate::Ult => (Op::Ult, Some(Op::UltImm), false),
        IntPredicate::Ugt => (Op::Ult, Some(Op::UgtImm), true),
        IntPredicate::Ule => (Op::Ule, None, false),
        IntPredicate::Uge => (Op::Ule, None, true),
        IntPredicate::Slt => (Op::Slt, Some(Op::SltImm), false),
        IntPredicate::Sgt => (Op::Slt, Some(Op::SgtImm), true),
        IntPredicate::Sle => (Op::Sle, None, false),
        IntPredicate::Sge => (Op::Sle, None, true),
    }
}

/// The fast-math flags that can change a result.
pub(super) const CHANGING_FLAGS: Flags = Flags::NNAN.union(Flags::NINF).union(Flags::NSZ);

impl<E: Engine> Translator<'_, '_, E> {
    pub(super) fn emit_binary(
        &mut self,
        (make, with_constant, swaps): (Make, Option<Make>, bool),
        flags: Flags,
        to: Reg,
        [lhs, rhs]: [Operand; 2],
    ) -> Option<()> {
        let (width, a) = (self.word_width(self.type_of(lhs))?, self.read(lhs)?);
        if let Some((make, b)) = with_constant.zip(self.immediate(rhs)) {
            return self.emit(make(Binary { width, flags, to, a, b }));
        }
        let b = self.read(rhs)?;
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        self.emit(make(Binary { width, flags, to, a, b: b.into() }))
    }

    pub(super) fn lower_scalar(&mut self, inst: Inst, to: Reg) -> Option<()> {
        let (data, flags) = (&self.function[inst], self.function[inst].flags);
        match data.kind {
            InstKind::Binary { op, lhs, rhs } => {
                let (make, with_constant) = integer_ops(op, self.word_width(data.ty)?, flags)?;
                let operands = if commutes(op) && lhs.as_constant().is_some() { [rhs, lhs] } else { [lhs, rhs] };
                self.emit_binary((make, with_constant, false), flags, to, operands)
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                if flags.contains(Flags::SAMESIGN) {
                    self.emit_binary((Op::SameSign, Some(Op::SameSignImm), false), flags, to, [lhs, rhs])?;
                }
                self.emit_binary(comparison_ops(predicate), flags, to, [lhs, rhs])
            }
            InstKind::Select { condition, if_true, if_false } if !flags.intersects(CHANGING_FLAGS) => {
                let (condition, if_true, if_false) = (self.read(condition)?, self.read(if_true)?, self.read(if_false)?);
                (0..self.count(data.ty) as Reg).try_for_each(|index| {
                    self.emit(Op::Select {
                        to: to + 2 * index,
                        condition,
                        if_true: if_true + 2 * index,
                        if_false: if_false + 2 * index,
                    })
                })
            }
            InstKind::Freeze { value } => self.emit_defined_copy(to, value),
            InstKind::Cast { op: CastOp::IntToPtr, .. } if self.outline.annotations.result(inst).is_some() => None,
            InstKind::Cast { op, value } => self.lower_cast(op, inst, to, value),
            _ => None,
        }
    }

    pub(super) fn emit_defined_copy(&mut self, to: Reg, value: Operand) -> Option<()> {
        let from = self.read(value)?;
        (0..self.count(self.type_of(value)) as Reg)
            .try_for_each(|index| self.emit(Op::MoveDefined { to: to + 2 * index, from: from + 2 * index }))
    }

    fn lower_cast(&mut self, op: CastOp, inst: Inst, to: Reg, value: Operand) -> Option<()> {
        let (source, target, flags) = (self.type_of(value), self.function[inst].ty, self.function[inst].flags);
        let (from_width, to_width) = (self.word_width(source)?, self.word_width(target)?);
        if from_width == to_width && matches!(op, CastOp::BitCast | CastOp::IntToPtr) {
            return self.copy(to, value);
        }
        let a = self.read(value)?;
        let cast = Binary { width: from_width, flags, to, a, b: to_width.into() };
        self.emit(match op {
            CastOp::Trunc if flags.is_empty() => Op::AndImm(Binary { b: u64::MAX >> (64 - to_width), ..cast }),
            CastOp::Trunc => Op::Trunc(cast),
            CastOp::ZExt if flags.is_empty() => Op::AndImm(Binary { b: u64::MAX, ..cast }),
            CastOp::ZExt => Op::ZExt(cast),
            CastOp::SExt if (from_width, to_width) == (32, 64) => Op::SExt32To64(cast),
            CastOp::SExt => Op::SExt(cast),
            CastOp::PtrToInt if from_width == to_width => Op::PtrToInt { to, from: a },
            CastOp::PtrToAddr | CastOp::IntToPtr => Op::AndImm(Binary { b: u64::MAX >> (64 - to_width), ..cast }),
            CastOp::AddrSpaceCast if from_width == to_width && flags.is_empty() => Op::MoveDefined { to, from: a },
            _ => return None,
        })
    }
}
