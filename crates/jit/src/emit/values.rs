//! The actions that work only on registers.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use llvet_fast::tier::{Computation, Input, LaneOp, Reg, Speculation};
use llvet_machine::engine::OperandNote;
use llvet_semantics::int::{self, IntResult, Word};

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use super::integers::Emitted;
use crate::runtime::Shared;

impl Emitter<'_, '_> {
    pub(super) fn compute(&mut self, computation: &Computation) {
        let Computation { op, flags, widths, inputs, to } = *computation;
        if let (LaneOp::Select, Some(to)) = (op, to) {
            return self.select(to, inputs);
        }
        let operands @ [a, b, _] = self.defined(inputs);
        let out = self.out;
        let [domain, result_domain] = widths.map(|width| Emitted::new(out, width));
        let sure = |value| IntResult { value, poison: Condition::Known(false), ub: Condition::Known(false) };
        let IntResult { value, poison, ub } = match op {
            LaneOp::Binary(op) => int::binary(domain, op, flags, a, b),
            LaneOp::Compare(predicate) => int::compare(domain, predicate, flags, a, b),
            LaneOp::Cast(op) => int::cast(domain, result_domain, op, flags, a),
            LaneOp::Intrinsic(op) => int::intrinsic(domain, op, operands),
            LaneOp::WithOverflow(op) => {
                let (value, overflows) = int::with_overflow(domain, op, a, b);
                let flag = out.select(&overflows, Int::Known(1), ZERO);
                to.into_iter().for_each(|to| self.write(to + 2, (flag, ZERO)));
                sure(value)
            }
            LaneOp::Float(task) => {
                let (value, is_sure) = out.float(&task, operands);
                IntResult { poison: is_sure.not(), ..sure(value) }
            }
            LaneOp::Select => unreachable!("a selection has a result"),
        };
        self.guard(&poison.or(ub).not());
        to.into_iter().for_each(|to| self.write(to, (value, ZERO)));
    }

    pub(super) fn speculate(&mut self, speculation: &Speculation) {
        let Speculation { computation: Computation { op, flags, widths, inputs, to }, note, tag, is_swapped } =
            *speculation;
        let (LaneOp::Binary(op), Some(to), out) = (op, to, self.out) else { unreachable!("it is arithmetic") };
        let ([a, b, _], domain) = (self.defined(inputs), Emitted::new(out, widths[0]));
        let IntResult { value, poison, ub } = int::binary(domain, op, flags, a, b);
        self.guard(&ub.not());
        let is_poison = Condition::is_zero(out.select(&poison, Int::Known(1), ZERO)).not();
        self.write(to, (value, out.select(&is_poison, Int::Known(tag), ZERO)));

        // Whether it is poison is hard to predict, so a note that is not wanted goes to the sink.
        let note = out.plus(self.field(offset_of!(Shared, notes)), i64::from(note) * size_of::<OperandNote>() as i64);
        let note = out.select(&is_poison, note, out.plus(self.context, offset_of!(Shared, sink) as i64));
        let (first, second) = if is_swapped { (b, a) } else { (a, b) };
        out.store(8, note, offset_of!(OperandNote, operands) as i32, first);
        out.store(8, note, offset_of!(OperandNote, operands) as i32 + 8, second);
        out.store(1, note, offset_of!(OperandNote, is_unworded) as i32, Int::Known(1));
    }

    /// Whether the comparison of a branch holds.
    pub(super) fn holds(&mut self, comparison: &Computation) -> Condition {
        let Computation { op: LaneOp::Compare(predicate), flags, widths, inputs, .. } = *comparison else {
            unreachable!("a branch compares")
        };
        let ([a, b, _], domain) = (self.defined(inputs), Emitted::new(self.out, widths[0]));
        if !flags.is_empty() {
            self.guard(&int::compare(domain, predicate, flags, a, b).poison.not());
        }
        int::holds(domain, predicate, &a, &b)
    }

    fn select(&mut self, to: Reg, [condition, if_true, if_false]: [Input; 3]) {
        let [condition] = self.defined([condition]);
        let is_true = Condition::compare(IntCC::NotEqual, condition, ZERO);
        let bits = self.out.select(&is_true, self.bits(if_true), self.bits(if_false));
        let tag = self.out.select(&is_true, self.tag(if_true), self.tag(if_false));
        self.write(to, (bits, tag));
    }

    pub(super) fn repack(&mut self, to: Reg, lanes: &[Input], [lane_width, width]: [u8; 2], shift: u8) {
        self.guard_defined(lanes);
        let out = self.out;
        let place = |(index, &lane): (u64, _)| out.shl(self.bits(lane), Int::Known(index * u64::from(lane_width)));
        let word = (0..).zip(lanes).map(place).fold(ZERO, |word, lane| out.or(word, lane));
        let kept = out.and(out.lshr(word, Int::Known(shift.into())), Int::Known(Word::new(width.into()).mask()));
        self.write(to, (kept, ZERO));
    }
}
