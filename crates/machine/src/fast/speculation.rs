//! Arithmetic that keeps making poison, as speculated instructions do.
//!
//! Once an instruction's poison has run out of origins of its own, all that more of it changes is the explanation of
//! the last. So its operation is replaced by one that notes the operands, and the explanation is worded if it is needed.

use llvet_ir::{BinaryOp, Function, Inst, InstKind};
use llvet_semantics::int::{self, Word};
use llvet_semantics::{Origin, Rule};

use super::Fast;
use super::op::{Binary, Op, Reg};
use super::registers::{Frame, get, is_tainted, plain, poison_origin, poison_tag, put};
use crate::machine::Machine;
use crate::origins::Origins;

#[derive(Clone, Copy, Debug)]
pub(super) struct Speculated {
    op: BinaryOp,
    operands: Binary,
    is_immediate: bool,
    /// Whether the instruction lists the operands the other way round.
    is_swapped: bool,
    origin: Origin,
}

impl Speculated {
    #[inline(never)]
    pub fn run(&self, frame: &mut Frame, origins: &mut Origins) -> Option<()> {
        // Each of the usual ones gets code of its own.
        match self.op {
            BinaryOp::Add => self.run_as(BinaryOp::Add, frame, origins),
            BinaryOp::Sub => self.run_as(BinaryOp::Sub, frame, origins),
            BinaryOp::Shl => self.run_as(BinaryOp::Shl, frame, origins),
            BinaryOp::LShr => self.run_as(BinaryOp::LShr, frame, origins),
            _ => self.run_other(frame, origins),
        }
    }

    #[inline(never)]
    fn run_other(&self, frame: &mut Frame, origins: &mut Origins) -> Option<()> {
        self.run_as(self.op, frame, origins)
    }

    #[inline(always)]
    fn run_as(&self, op: BinaryOp, frame: &mut Frame, origins: &mut Origins) -> Option<()> {
        let Binary { width, flags, to, a, b } = self.operands;
        let (a, b) = (plain(frame, a)?, if self.is_immediate { b } else { plain(frame, b as Reg)? });
        let outcome = Some(int::binary(Word::new(width.into()), op, flags, a, b)).filter(|outcome| !outcome.ub)?;
        put(frame, to, (outcome.value, if outcome.poison { poison_tag(self.origin) } else { 0 }));
        if outcome.poison {
            origins.note_operands(self.origin, if self.is_swapped { [b, a] } else { [a, b] });
        }
        Some(())
    }
}

impl Op {
    /// The operands of integer arithmetic that can make poison, and whether the second is a constant.
    fn fallible(self) -> Option<(Binary, bool)> {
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

impl Machine<'_, Fast> {
    /// Replaces the operation at `pc`, whose instruction the general path has just run, if that is worth it.
    pub(super) fn consider_speculated(&mut self, function: &Function, inst: Inst, pc: u32) {
        const RULES: [Rule; 5] = [Rule::Nsw, Rule::Nuw, Rule::Exact, Rule::Disjoint, Rule::ShiftAmount];
        let InstKind::Binary { op, lhs, .. } = function[inst].kind else { return };
        let Some((operands, is_immediate)) = self.engine.code.ops[pc as usize].fallible() else { return };
        let frame = super::registers::window(
            &mut self.thread.registers,
            self.thread.frames.last().map_or(0, |top| top.window.start),
        );
        let tag = get(frame, operands.to).1;
        if let Some(origin) = is_tainted(tag).then(|| poison_origin(tag)).flatten()
            && self.origins.is_shared_at(origin, self.point())
            && RULES.iter().all(|&rule| self.options.checks.has(rule))
        {
            let is_swapped = lhs.as_constant().is_some() && super::op::commutes(op);
            let code = &mut self.engine.code;
            code.ops[pc as usize] = Op::Speculated { index: code.speculated.len() as u32 };
            code.speculated.push(Speculated { op, operands, is_immediate, is_swapped, origin });
        }
    }
}
