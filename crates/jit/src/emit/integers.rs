//! Integers whose operations append code. Over this domain, the definitions of `llvet_semantics` compile themselves.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Opcode, Type};
use llvet_semantics::int::{Domain, OverflowOp, Word};

use super::builder::{Builder, Int, ZERO};
use super::condition::Condition;

/// The integers of one width from 1 to 64, each held zero-extended as in [`Word`].
#[derive(Clone, Copy)]
pub(super) struct Emitted<'b, 'f> {
    out: &'b Builder<'f>,
    width: u32,
}

impl<'b, 'f> Emitted<'b, 'f> {
    pub fn new(out: &'b Builder<'f>, width: u8) -> Self {
        Self { out, width: width.into() }
    }

    fn word(self) -> Word {
        Word::new(self.width)
    }

    fn masked(self, a: Int) -> Int {
        self.out.and(a, Int::Known(self.word().mask()))
    }

    fn spare(self) -> Int {
        Int::Known((64 - self.width).into())
    }

    /// The type in which the processor works at exactly this width.
    fn native(self) -> Option<Type> {
        [I32, I64].into_iter().find(|ty| ty.bits() == self.width)
    }

    /// An operation whose low bits depend only on those of its operands.
    fn wrapping(self, opcode: Opcode, a: Int, b: Int, on_words: fn(&Builder<'f>, Int, Int) -> Int) -> Int {
        match (self.width, a, b) {
            (32, Int::Computed(_), _) | (32, _, Int::Computed(_)) => self.out.binary_in(I32, opcode, a, b),
            _ => self.masked(on_words(self.out, a, b)),
        }
    }

    /// An amount that is too large counts as in [`Word`], since poison keeps the bits that it gives.
    fn shift_count(self, amount: Int) -> Int {
        if self.width < 32 || (self.width == 32 && matches!(amount, Int::Known(_))) {
            self.out.and(amount, Int::Known(31))
        } else {
            amount
        }
    }

    /// The processor traps where the definitions take any value, so those divisors become one.
    fn divide(self, opcode: Opcode, a: Int, b: Int) -> Int {
        let is_signed = matches!(opcode, Opcode::Sdiv | Opcode::Srem);
        let traps = self.is_zero(&b).or(if is_signed { self.sdiv_overflows(&a, &b) } else { self.truth(false) });
        let (b, ty) = (self.out.select(&traps, Int::Known(1), b), if self.width <= 32 { I32 } else { I64 });
        let extended = |it| if is_signed && self.native().is_none() { self.out.signed(it, self.width) } else { it };
        self.masked(self.out.binary_in(ty, opcode, extended(a), extended(b)))
    }

    /// At the top of the word, the processor's flags report overflow at any width.
    fn overflows(self, op: OverflowOp, a: Int, b: Int) -> Condition {
        if let Some(ty) = self.native() {
            return Condition::Overflow(op, ty, a, b, true);
        }
        let b = match op {
            OverflowOp::UMul => b,
            OverflowOp::SMul => self.out.signed(b, self.width),
            _ => self.out.shl(b, self.spare()),
        };
        Condition::Overflow(op, I64, self.out.shl(a, self.spare()), b, true)
    }

    fn unary(self, opcode: Opcode, a: Int) -> Int {
        let a = self.out.value(a);
        Int::Computed(self.out.emit(|at| {
            let (inst, dfg) = at.ins().Unary(opcode, I64, a);
            dfg.first_result(inst)
        }))
    }
}

impl Domain for Emitted<'_, '_> {
    type Value = Int;
    type Bool = Condition;

    fn width(self) -> u32 {
        self.width
    }

    fn with_width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn constant(self, value: u64) -> Int {
        Int::Known(value & self.word().mask())
    }

    fn resize(self, from: Self, a: &Int) -> Int {
        if from.width <= self.width { *a } else { self.masked(*a) }
    }

    fn resize_signed(self, from: Self, a: &Int) -> Int {
        self.masked(self.out.signed(*a, from.width))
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

    fn select(self, p: Condition, a: Int, b: Int) -> Int {
        self.out.select(&p, a, b)
    }

    fn equal(self, a: &Int, b: &Int) -> Condition {
        Condition::compare_in(self.native().unwrap_or(I64), IntCC::Equal, *a, *b)
    }

    fn ult(self, a: &Int, b: &Int) -> Condition {
        Condition::compare_in(self.native().unwrap_or(I64), IntCC::UnsignedLessThan, *a, *b)
    }

    fn slt(self, a: &Int, b: &Int) -> Condition {
        let extended = |&it| self.out.signed(it, self.width);
        match self.native() {
            Some(ty) => Condition::compare_in(ty, IntCC::SignedLessThan, *a, *b),
            None => Condition::compare(IntCC::SignedLessThan, extended(a), extended(b)),
        }
    }

    fn add(self, a: &Int, b: &Int) -> Int {
        self.wrapping(Opcode::Iadd, *a, *b, Builder::add)
    }

    fn sub(self, a: &Int, b: &Int) -> Int {
        self.wrapping(Opcode::Isub, *a, *b, Builder::sub)
    }

    fn mul(self, a: &Int, b: &Int) -> Int {
        self.wrapping(Opcode::Imul, *a, *b, Builder::mul)
    }

    fn udiv(self, a: &Int, b: &Int) -> Int {
        self.divide(Opcode::Udiv, *a, *b)
    }

    fn urem(self, a: &Int, b: &Int) -> Int {
        self.divide(Opcode::Urem, *a, *b)
    }

    fn sdiv(self, a: &Int, b: &Int) -> Int {
        self.divide(Opcode::Sdiv, *a, *b)
    }

    fn srem(self, a: &Int, b: &Int) -> Int {
        self.divide(Opcode::Srem, *a, *b)
    }

    fn and(self, a: &Int, b: &Int) -> Int {
        self.out.and(*a, *b)
    }

    fn or(self, a: &Int, b: &Int) -> Int {
        self.out.or(*a, *b)
    }

    fn xor(self, a: &Int, b: &Int) -> Int {
        self.out.xor(*a, *b)
    }

    fn shl(self, a: &Int, amount: &Int) -> Int {
        self.wrapping(Opcode::Ishl, *a, self.shift_count(*amount), Builder::shl)
    }

    fn lshr(self, a: &Int, amount: &Int) -> Int {
        self.wrapping(Opcode::Ushr, *a, self.shift_count(*amount), Builder::lshr)
    }

    fn ashr(self, a: &Int, amount: &Int) -> Int {
        match self.width {
            32 => self.out.binary_in(I32, Opcode::Sshr, *a, *amount),
            _ => self.masked(self.out.ashr(self.out.signed(*a, self.width), self.shift_count(*amount))),
        }
    }

    fn ones(self) -> Int {
        Int::Known(self.word().ones())
    }

    fn signed_min(self) -> Int {
        Int::Known(self.word().signed_min())
    }

    fn uadd_overflows(self, a: &Int, b: &Int) -> Condition {
        match *b {
            Int::Known(addend) => self.ult(&self.constant(!addend), a),
            _ => self.overflows(OverflowOp::UAdd, *a, *b),
        }
    }

    fn sadd_overflows(self, a: &Int, b: &Int) -> Condition {
        let (word, least) = (self.word(), self.word().signed_min());
        match *b {
            ZERO => self.truth(false),
            Int::Known(addend) if word.is_negative(&addend) => self.slt(a, &Int::Known(word.sub(&least, &addend))),
            Int::Known(addend) => self.slt(&Int::Known(least - 1 - addend), a),
            _ => self.overflows(OverflowOp::SAdd, *a, *b),
        }
    }

    fn ssub_overflows(self, a: &Int, b: &Int) -> Condition {
        self.overflows(OverflowOp::SSub, *a, *b)
    }

    fn umul_overflows(self, a: &Int, b: &Int) -> Condition {
        match *b {
            Int::Known(factor @ 1..) => self.ult(&Int::Known(self.word().mask() / factor), a),
            _ => self.overflows(OverflowOp::UMul, *a, *b),
        }
    }

    fn smul_overflows(self, a: &Int, b: &Int) -> Condition {
        self.overflows(OverflowOp::SMul, *a, *b)
    }

    fn count_ones(self, a: &Int) -> Int {
        self.unary(Opcode::Popcnt, *a)
    }

    fn trailing_zeros(self, a: &Int) -> Int {
        self.unary(Opcode::Ctz, self.out.or(*a, Int::Known(!self.word().mask())))
    }

    fn leading_zeros(self, a: &Int) -> Int {
        self.out.sub(self.unary(Opcode::Clz, *a), self.spare())
    }

    fn reverse_bits(self, a: &Int) -> Int {
        self.unary(Opcode::Bitrev, self.out.shl(*a, self.spare()))
    }

    fn swap_bytes(self, a: &Int) -> Int {
        self.unary(Opcode::Bswap, self.out.shl(*a, self.spare()))
    }
}
