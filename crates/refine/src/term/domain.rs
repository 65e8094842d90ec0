//! Terms as a domain of the interpreter's integer operations.

use llvet_semantics::int::Domain;

use super::{Op, Term};

/// The terms of one width.
#[derive(Clone, Copy)]
pub struct Symbolic(pub u32);

impl Symbolic {
    pub fn of(term: Term) -> Self {
        Self(term.width())
    }

    fn fields_reversed(self, a: Term, size: u32) -> Term {
        Term::join((0..self.0 / size).rev().map(|index| a.extract(index * size, size)))
    }

    /// The position of the first of `bits` that is set, or the width.
    fn first_set(self, bits: impl DoubleEndedIterator<Item = Term> + ExactSizeIterator) -> Term {
        let number = |value: usize| Term::number(self.count_width(), value as u64);
        let found = bits.enumerate().rev().fold(number(self.0 as usize), |rest, (at, bit)| bit.ite(number(at), rest));
        found.resize(self.0)
    }

    /// Enough bits to count the bits.
    fn count_width(self) -> u32 {
        self.0.ilog2() + 1
    }
}

impl Domain for Symbolic {
    type Value = Term;
    type Bool = Term;

    fn width(self) -> u32 {
        self.0
    }

    fn with_width(self, width: u32) -> Self {
        Self(width)
    }

    fn constant(self, value: u64) -> Term {
        Term::number(self.0, value)
    }

    fn resize(self, _: Self, a: &Term) -> Term {
        a.resize(self.0)
    }

    fn resize_signed(self, _: Self, a: &Term) -> Term {
        a.resize_signed(self.0)
    }

    fn truth(self, value: bool) -> Term {
        Term::truth(value)
    }

    fn both(self, p: Term, q: Term) -> Term {
        p & q
    }

    fn either(self, p: Term, q: Term) -> Term {
        p | q
    }

    fn negate(self, p: Term) -> Term {
        !p
    }

    fn select(self, p: Term, a: Term, b: Term) -> Term {
        p.ite(a, b)
    }

    fn equal(self, a: &Term, b: &Term) -> Term {
        a.equals(*b)
    }

    fn ult(self, a: &Term, b: &Term) -> Term {
        a.ult(*b)
    }

    fn slt(self, a: &Term, b: &Term) -> Term {
        a.slt(*b)
    }

    fn add(self, a: &Term, b: &Term) -> Term {
        *a + *b
    }

    fn sub(self, a: &Term, b: &Term) -> Term {
        *a - *b
    }

    fn mul(self, a: &Term, b: &Term) -> Term {
        *a * *b
    }

    fn udiv(self, a: &Term, b: &Term) -> Term {
        a.udiv(*b)
    }

    fn urem(self, a: &Term, b: &Term) -> Term {
        a.urem(*b)
    }

    fn sdiv(self, a: &Term, b: &Term) -> Term {
        a.magnitude().udiv(b.magnitude()).negated_if(a.sign() ^ b.sign())
    }

    fn srem(self, a: &Term, b: &Term) -> Term {
        a.magnitude().urem(b.magnitude()).negated_if(a.sign())
    }

    fn and(self, a: &Term, b: &Term) -> Term {
        *a & *b
    }

    fn or(self, a: &Term, b: &Term) -> Term {
        *a | *b
    }

    fn xor(self, a: &Term, b: &Term) -> Term {
        *a ^ *b
    }

    fn shl(self, a: &Term, amount: &Term) -> Term {
        a.shift(Op::Shl, *amount)
    }

    fn lshr(self, a: &Term, amount: &Term) -> Term {
        a.shift(Op::LShr, *amount)
    }

    fn ashr(self, a: &Term, amount: &Term) -> Term {
        a.shift(Op::AShr, *amount)
    }

    // The defaults below divide or shift, which costs a solver far more than wiring does.

    fn sadd_overflows(self, a: &Term, b: &Term) -> Term {
        let sum = (*a + *b).sign();
        (a.sign() ^ sum) & (b.sign() ^ sum)
    }

    fn ssub_overflows(self, a: &Term, b: &Term) -> Term {
        (a.sign() ^ b.sign()) & (a.sign() ^ (*a - *b).sign())
    }

    fn umul_overflows(self, a: &Term, b: &Term) -> Term {
        !(a.resize(2 * self.0) * b.resize(2 * self.0)).extract(self.0, self.0).is_zero()
    }

    fn smul_overflows(self, a: &Term, b: &Term) -> Term {
        let top = (a.resize_signed(2 * self.0) * b.resize_signed(2 * self.0)).extract(self.0 - 1, self.0 + 1);
        !top.is_zero() & !(!top).is_zero()
    }

    fn count_ones(self, a: &Term) -> Term {
        let mut counts: Vec<Term> = (0..self.0).map(|index| a.bit(index).resize(self.count_width())).collect();
        while counts.len() > 1 {
            counts = counts.chunks(2).map(|pair| pair.get(1).map_or(pair[0], |&next| pair[0] + next)).collect();
        }
        counts[0].resize(self.0)
    }

    fn trailing_zeros(self, a: &Term) -> Term {
        self.first_set((0..self.0).map(|index| a.bit(index)))
    }

    fn leading_zeros(self, a: &Term) -> Term {
        self.first_set((0..self.0).rev().map(|index| a.bit(index)))
    }

    fn reverse_bits(self, a: &Term) -> Term {
        self.fields_reversed(*a, 1)
    }

    fn swap_bytes(self, a: &Term) -> Term {
        self.fields_reversed(*a, 8)
    }
}
