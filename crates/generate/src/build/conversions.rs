//! Turns a value of any type into one of any other, so that every combination of patterns is well typed.

use llvet_ir::{CastOp, Flags, Type, Value};

use super::Builder;
use crate::numbers::width_of;

/// How integers are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Builder {
    pub(super) fn some_sign(&self) -> Sign {
        self.random.pick(&[Sign::Signed, Sign::Unsigned])
    }

    /// Converts `value`. A float goes to an integer by saturation, which is always defined.
    pub(super) fn convert(&mut self, value: Value, to: Type, sign: Sign) -> Value {
        let from = self.type_of(value);
        if from == to {
            return value;
        }
        if self.module.types.is_aggregate(from) {
            return match self.extract_member(value) {
                Some(member) => self.convert(member, to, sign),
                None => self.constant(to),
            };
        }
        if self.module.types.is_aggregate(to) {
            let rest = self.constant(to);
            return self.insert_member(rest, value);
        }
        let value = self.reshape(value, self.lane_count(to));
        if self.is_float(from) && !self.is_float(to) && self.allows("fptosi.sat") {
            let stem = if sign == Sign::Signed { "fptosi.sat" } else { "fptoui.sat" };
            return self.intrinsic(stem, &[to, self.type_of(value)], to, &[value]);
        }
        self.cast_number(value, to, sign)
    }

    /// The conversion instruction between two types of one shape.
    pub(super) fn cast_number(&mut self, value: Value, to: Type, sign: Sign) -> Value {
        let from = self.type_of(value);
        let (grows, is_signed) = (width_of(&self.module, from) < width_of(&self.module, to), sign == Sign::Signed);
        let op = match (self.is_float(from), self.is_float(to)) {
            _ if from == to => return value,
            (true, true) if grows => CastOp::FpExt,
            (true, true) => CastOp::FpTrunc,
            (true, false) if is_signed => CastOp::FpToSi,
            (true, false) => CastOp::FpToUi,
            (false, true) if is_signed => CastOp::SiToFp,
            (false, true) => CastOp::UiToFp,
            (false, false) if !grows => CastOp::Trunc,
            (false, false) if is_signed => CastOp::SExt,
            (false, false) => CastOp::ZExt,
        };
        let result = self.cast(op, value, to);
        self.folded(result)
    }

    /// Replaces the instruction just written by its result, if its operands are constants.
    pub(super) fn folded(&mut self, value: Value) -> Value {
        let Some(inst) = value.as_inst() else { return value };
        let Some(result) = crate::trial::fold(self.setting(), &self.frame.function, inst) else { return value };
        self.frame.function.remove_inst(inst);
        let ty = self.type_of(value);
        self.numbers.remember(&self.module, ty, result.parts()[0].scalar().bits.low_u128());
        crate::numbers::constant(&mut self.module, ty, &result).into()
    }

    /// `value` with this many lanes, or as a scalar.
    fn reshape(&mut self, value: Value, lanes: Option<u32>) -> Value {
        match (self.lane_count(self.type_of(value)), lanes) {
            (from, to) if from == to => value,
            (Some(_), None) if self.has(crate::Feature::Intrinsics) && self.random.chance(40) => self.reduce(value),
            (Some(from), None) => self.extract_lane(value, self.random.below(from)),
            (Some(from), Some(to)) => {
                let first = self.random.pick(&[0, 0, to]);
                self.shuffle(value, None, (0..to).map(|lane| Some((first + lane) % from)).collect())
            }
            (None, to) => self.splat(value, to.unwrap_or(1)),
        }
    }

    /// Arithmetic that may be rewritten freely. It is on whole numbers so small that every rewriting is exact.
    pub(super) fn exact_floats_statement(&mut self) {
        use llvet_ir::BinaryOp::{FAdd, FMul, FSub};
        /// A product of two numbers up to this is exact in a `float`.
        const GREATEST: u32 = 1 << 10;
        let ty = self.random.pick(&[Type::FLOAT, Type::DOUBLE]);
        let flags = self.random.pick(&[
            Flags::FAST,
            Flags::FAST,
            Flags::REASSOC | Flags::NSZ,
            Flags::REASSOC | Flags::CONTRACT,
        ]);
        // Each term has a bound on what it would be if nothing in it cancelled.
        let mut terms = Vec::new();
        for _ in 0..self.random.between(2, 3) {
            let small = self.bounded(Type::I32, 7);
            terms.push((self.cast_number(small, ty, self.some_sign()), 7));
        }
        for _ in 0..self.random.between(2, 8) {
            let (last, factor) = (terms[terms.len() - 1], self.random.between(1, 5));
            let lhs = self.random.pick(&[last, last, self.random.pick(&terms)]);
            let constant = (self.number(ty, i128::from(factor) * self.random.pick(&[1, -1])), factor);
            let rhs = if self.random.chance(35) { constant } else { self.random.pick(&terms) };
            let op =
                self.random.pick(if lhs.1.max(rhs.1) <= GREATEST { &[FAdd, FSub, FMul][..] } else { &[FAdd, FSub] });
            let bound = if op == FMul { lhs.1 * rhs.1 } else { lhs.1 + rhs.1 };
            if bound > GREATEST * GREATEST {
                break;
            }
            let term = self.binary(op, lhs.0, rhs.0);
            term.as_inst().into_iter().for_each(|inst| self.frame.function[inst].flags = flags);
            terms.push((term, bound));
        }
        let result = self.cast_number(terms[terms.len() - 1].0, Type::I32, Sign::Signed);
        self.publish(result);
    }
}
