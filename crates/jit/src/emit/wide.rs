//! Integers of up to 128 bits, each a low and a high word: one more domain for the definitions of `llvet_semantics`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{InstBuilder, Opcode};
use llvet_fast::tier::{LaneOp, WideComputation};
use llvet_semantics::int::{self, Domain, IntResult};

use super::Emitter;
use super::builder::{Builder, Int, ZERO};
use super::condition::Condition;

type Pair = [Int; 2];

/// The integers of one width, each held zero-extended.
#[derive(Clone, Copy)]
struct Pairs<'b, 'f> {
    out: &'b Builder<'f>,
    width: u32,
}

fn known(value: u128) -> Pair {
    [Int::Known(value as u64), Int::Known((value >> 64) as u64)]
}

impl Pairs<'_, '_> {
    fn masked(self, a: Pair) -> Pair {
        self.and(&a, &self.ones())
    }

    /// Extends a value by its sign to all 128 bits.
    fn signed(self, &[low, high]: &Pair) -> Pair {
        if self.width > 64 {
            return [low, self.out.signed(high, self.width - 64)];
        }
        let low = self.out.signed(low, self.width);
        [low, self.out.ashr(low, Int::Known(63))]
    }

    /// An operation of Cranelift's on 128 bits.
    fn whole(self, opcode: Opcode, a: &Pair, b: &Pair) -> Pair {
        let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|pair| pair.map(|word| self.out.value(word)));
        let (low, high) = self.out.emit(|at| {
            let (a, b) = (at.ins().iconcat(a_low, a_high), at.ins().iconcat(b_low, b_high));
            let (inst, dfg) = at.ins().Binary(opcode, I128, a, b);
            let result = dfg.first_result(inst);
            at.ins().isplit(result)
        });
        self.masked([Int::Computed(low), Int::Computed(high)])
    }

    /// A shift to the right, which brings in the bits of `fill`. Most take the high word, or part of it.
    fn shift_right(self, opcode: Opcode, a @ [_, high]: Pair, amount: &Pair, fill: Int) -> Pair {
        match amount[0] {
            Int::Known(64) => self.masked([high, fill]),
            Int::Known(by @ 65..128) => self.masked([self.out.binary_in(I64, opcode, high, Int::Known(by - 64)), fill]),
            _ => self.whole(opcode, &a, amount),
        }
    }

    fn is_less(self, high_code: IntCC, [a_low, a_high]: Pair, [b_low, b_high]: Pair) -> Condition {
        let by_low = Condition::compare(IntCC::UnsignedLessThan, a_low, b_low);
        Condition::compare(high_code, a_high, b_high).or(Condition::compare(IntCC::Equal, a_high, b_high).and(by_low))
    }

    /// Whether a product could overflow, since a factor does not fit half the width. The loop then finds out.
    fn may_overflow(self, a: &Pair, b: &Pair, extend: fn(Self, Self, &Pair) -> Pair) -> Condition {
        let half = self.with_width(self.width / 2);
        let is_large = |it| self.differ(&extend(self, half, &half.resize(self, it)), it);
        is_large(a).or(is_large(b))
    }
}

impl Domain for Pairs<'_, '_> {
    type Value = Pair;
    type Bool = Condition;

    fn width(self) -> u32 {
        self.width
    }

    fn with_width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn constant(self, value: u64) -> Pair {
        self.masked(known(value.into()))
    }

    fn resize(self, from: Self, a: &Pair) -> Pair {
        if from.width <= self.width { *a } else { self.masked(*a) }
    }

    fn resize_signed(self, from: Self, a: &Pair) -> Pair {
        self.masked(from.signed(a))
    }

    fn truth(self, value: bool) -> Condition {
        Condition::Known(value)
    }

    fn both(self, p: Condition, q: Condition) -> Condition {
        p.and(q)
    }

    fn either(self, p: Condition, q: Condition) -> Condition {
        p.or(q)
    }

    fn negate(self, p: Condition) -> Condition {
        p.not()
    }

    fn select(self, p: Condition, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|word| self.out.select(&p, a[word], b[word]))
    }

    fn equal(self, a: &Pair, b: &Pair) -> Condition {
        let [low, high] = [0, 1].map(|word| Condition::compare(IntCC::Equal, a[word], b[word]));
        low.and(high)
    }

    fn ult(self, a: &Pair, b: &Pair) -> Condition {
        self.is_less(IntCC::UnsignedLessThan, *a, *b)
    }

    fn slt(self, a: &Pair, b: &Pair) -> Condition {
        self.is_less(IntCC::SignedLessThan, self.signed(a), self.signed(b))
    }

    fn add(self, a: &Pair, b: &Pair) -> Pair {
        self.whole(Opcode::Iadd, a, b)
    }

    fn sub(self, a: &Pair, b: &Pair) -> Pair {
        self.whole(Opcode::Isub, a, b)
    }

    fn mul(self, a: &Pair, b: &Pair) -> Pair {
        self.whole(Opcode::Imul, a, b)
    }

    fn udiv(self, _: &Pair, _: &Pair) -> Pair {
        unreachable!("a wide computation does not divide")
    }

    fn urem(self, a: &Pair, b: &Pair) -> Pair {
        self.udiv(a, b)
    }

    fn sdiv(self, a: &Pair, b: &Pair) -> Pair {
        self.udiv(a, b)
    }

    fn srem(self, a: &Pair, b: &Pair) -> Pair {
        self.udiv(a, b)
    }

    fn and(self, a: &Pair, b: &Pair) -> Pair {
        [0, 1].map(|word| self.out.and(a[word], b[word]))
    }

    fn or(self, a: &Pair, b: &Pair) -> Pair {
        [0, 1].map(|word| self.out.or(a[word], b[word]))
    }

    fn xor(self, a: &Pair, b: &Pair) -> Pair {
        [0, 1].map(|word| self.out.xor(a[word], b[word]))
    }

    fn shl(self, a: &Pair, amount: &Pair) -> Pair {
        if amount[0] == Int::Known(64) { self.masked([ZERO, a[0]]) } else { self.whole(Opcode::Ishl, a, amount) }
    }

    fn lshr(self, a: &Pair, amount: &Pair) -> Pair {
        self.shift_right(Opcode::Ushr, *a, amount, ZERO)
    }

    fn ashr(self, a: &Pair, amount: &Pair) -> Pair {
        let signed = self.signed(a);
        self.shift_right(Opcode::Sshr, signed, amount, self.out.ashr(signed[1], Int::Known(63)))
    }

    fn ones(self) -> Pair {
        known(u128::MAX >> (128 - self.width))
    }

    fn signed_min(self) -> Pair {
        known(1 << (self.width - 1))
    }

    fn umul_overflows(self, a: &Pair, b: &Pair) -> Condition {
        self.may_overflow(a, b, Self::resize)
    }

    fn smul_overflows(self, a: &Pair, b: &Pair) -> Condition {
        let as_unsigned = self.umul_overflows(a, b).or(self.is_negative(&self.mul(a, b)));
        self.may_overflow(a, b, Self::resize_signed).and(as_unsigned)
    }
}

impl Emitter<'_, '_> {
    pub(super) fn compute_wide(&mut self, computation: &WideComputation) {
        let WideComputation { op, flags, widths, inputs: [a, b], to } = *computation;
        let [a_low, a_high, b_low, b_high] = self.defined([a[0], a[1], b[0], b[1]]);
        let ([domain, result_domain], a, b) =
            (widths.map(|it| Pairs { out: self.out, width: it.into() }), [a_low, a_high], [b_low, b_high]);
        let IntResult { value: [low, high], poison, ub } = match op {
            LaneOp::Binary(op) => int::binary(domain, op, flags, a, b),
            LaneOp::Compare(predicate) => int::compare(domain, predicate, flags, a, b),
            LaneOp::Cast(op) => int::cast(domain, result_domain, op, flags, a),
            _ => unreachable!("{op:?} is not computed on two registers"),
        };
        self.guard(&poison.or(ub).not());
        self.write(to, (low, ZERO));
        if widths[1] > 64 {
            self.write(to + 2, (high, ZERO));
        }
    }
}
