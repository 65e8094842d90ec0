//! Arithmetic that keeps making poison, as speculated instructions do.
//!
//! Once an instruction's poison has run out of origins of its own, all that more of it changes is the explanation of
//! the last. So its operation is replaced by one that notes the operands, and the explanation is worded if it is needed.

use llvet_ir::BinaryOp;
use llvet_machine::engine::{OperandNote, Origins};
use llvet_semantics::Origin;
use llvet_semantics::int::{self, Word};

use super::registers::{Registers, plain, poison_tag, put};
use super::{Binary, Op, Reg};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Speculated {
    pub op: BinaryOp,
    pub operands: Binary,
    pub is_immediate: bool,
    /// Whether the instruction lists the operands the other way round.
    pub is_swapped: bool,
    pub origin: Origin,
    /// The index of that origin's note.
    pub note: u32,
}

impl Speculated {
    #[inline(never)]
    pub fn run(&self, registers: &mut Registers, origins: &mut Origins) -> Option<()> {
        // Each of the usual ones gets code of its own.
        match self.op {
            BinaryOp::Add => self.run_as(BinaryOp::Add, registers, origins),
            BinaryOp::Sub => self.run_as(BinaryOp::Sub, registers, origins),
            BinaryOp::Shl => self.run_as(BinaryOp::Shl, registers, origins),
            BinaryOp::LShr => self.run_as(BinaryOp::LShr, registers, origins),
            _ => self.run_other(registers, origins),
        }
    }

    #[inline(never)]
    fn run_other(&self, registers: &mut Registers, origins: &mut Origins) -> Option<()> {
        self.run_as(self.op, registers, origins)
    }

    #[inline(always)]
    fn run_as(&self, op: BinaryOp, registers: &mut Registers, origins: &mut Origins) -> Option<()> {
        let Binary { width, flags, to, a, b } = self.operands;
        let (a, b) = (plain(registers, a)?, if self.is_immediate { b } else { plain(registers, b as Reg)? });
        let outcome = Some(int::binary(Word::new(width.into()), op, flags, a, b)).filter(|outcome| !outcome.ub)?;
        put(registers, to, (outcome.value, if outcome.poison { poison_tag(self.origin) } else { 0 }));
        if outcome.poison {
            let operands = if self.is_swapped { [b, a] } else { [a, b] };
            origins.operand_notes[self.note as usize] = OperandNote { operands, is_unworded: true };
        }
        Some(())
    }
}

impl Op {
    /// The operands of integer arithmetic that can make poison, and whether the second is a constant.
    pub fn fallible(self) -> Option<(Binary, bool)> {
        use Op::*;
        match self {
            Add32Nsw(it) | Add32Both(it) | Add64Nsw(it) | Add64Nuw(it) | Add64Both(it) | Add(it) | Sub32Nsw(it)
            | Sub64Nsw(it) | Sub64Nuw(it) | Sub(it) | Mul32Nsw(it) | Mul(it) | Or(it) | Shl(it) | LShr(it)
            | AShr(it) | UDiv(it) | SDiv(it) => Some((it, false)),
            Add32NswImm(it) | Add32NuwImm(it) | Add32BothImm(it) | Add64NswImm(it) | Add64NuwImm(it)
            | Add64BothImm(it) | AddImm(it) | Mul32NswImm(it) | Mul64NswImm(it) | MulImm(it) | OrImm(it)
            | Shl32BothImm(it) | Shl64BothImm(it) | Shl64NswImm(it) | ShlImm(it) | LShrImm(it) | AShrImm(it) => {
                Some((it, true))
            }
            _ => None,
        }
    }
}
