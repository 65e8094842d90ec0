//! Addition, multiplication, division, the fused multiply-add and the square root.

use super::{EXPONENT, Finite, Ieee, shift_sticky};
use crate::term::Term;

fn product(a: Finite, b: Finite) -> Finite {
    let width = 2 * a.significand.width();
    Finite {
        negative: a.negative ^ b.negative,
        significand: a.significand.resize(width) * b.significand.resize(width),
        exponent: a.exponent + b.exponent,
    }
}

/// The sum, exact enough to be rounded. `a_leads` says that `a` has the greater magnitude, and no lesser exponent.
fn sum(a: Finite, b: Finite, a_leads: Term) -> Finite {
    let pick = |x: Finite, y: Finite| Finite {
        negative: a_leads.ite(x.negative, y.negative),
        significand: a_leads.ite(x.significand, y.significand).resize(x.significand.width() + 1),
        exponent: a_leads.ite(x.exponent, y.exponent),
    };
    let (big, small) = (pick(a, b).widened(3), pick(b, a).widened(3));
    let aligned = shift_sticky(small.significand, big.exponent - small.exponent);
    let significand = (a.negative ^ b.negative).ite(big.significand - aligned, big.significand + aligned);
    Finite { negative: significand.is_zero().ite(a.negative & b.negative, big.negative), significand, ..big }
}

impl Ieee {
    /// A NaN if one of `operands` is or the operation is `invalid`, and otherwise `result`.
    fn unless_nan(self, operands: &[Term], invalid: Term, result: Term) -> Term {
        (Term::any(operands.iter().map(|&a| self.is_nan(a))) | invalid).ite(self.nan(), result)
    }

    pub fn add(self, a: Term, b: Term) -> Term {
        let a_leads = self.magnitude(b).ule(self.magnitude(a));
        let finite = self.round(sum(self.unpack(a), self.unpack(b), a_leads));
        let invalid = self.is_infinite(a) & self.is_infinite(b) & (a.sign() ^ b.sign());
        self.unless_nan(&[a, b], invalid, self.is_infinite(a).ite(a, self.is_infinite(b).ite(b, finite)))
    }

    fn is_invalid_product(self, a: Term, b: Term) -> Term {
        self.is_infinite(a) & self.is_zero(b) | self.is_zero(a) & self.is_infinite(b)
    }

    pub fn multiply(self, a: Term, b: Term) -> Term {
        let exact = product(self.unpack(a), self.unpack(b));
        let result = (self.is_infinite(a) | self.is_infinite(b)).ite(self.infinity(exact.negative), self.round(exact));
        self.unless_nan(&[a, b], self.is_invalid_product(a, b), result)
    }

    pub fn divide(self, a: Term, b: Term) -> Term {
        let (x, y) = (self.unpack(a).normalised().widened(self.fraction + 3), self.unpack(b).normalised());
        let (negative, divisor) = (a.sign() ^ b.sign(), y.significand.resize(x.significand.width()));
        let quotient = x.significand.udiv(divisor).resize(self.fraction + 4);
        let significand = quotient.concat(!x.significand.urem(divisor).is_zero());
        let finite = self.round(Finite { negative, significand, exponent: (x.exponent - y.exponent).plus(-1) });
        let result = self.is_infinite(b).ite(negative.pad_below(self.width - 1), finite);
        let result = (self.is_infinite(a) | self.is_zero(b)).ite(self.infinity(negative), result);
        let invalid = self.is_infinite(a) & self.is_infinite(b) | self.is_zero(a) & self.is_zero(b);
        self.unless_nan(&[a, b], invalid, result)
    }

    /// `a * b + c`, rounded once.
    pub fn fused(self, a: Term, b: Term, c: Term) -> Term {
        let x = product(self.unpack(a), self.unpack(b)).normalised();
        let y = self.unpack(c).normalised().widened(self.fraction + 1);
        let is_greater = y.exponent.slt(x.exponent) | x.exponent.equals(y.exponent) & y.significand.ule(x.significand);
        let finite = self.round(sum(x, y, self.is_zero(c) | !x.significand.is_zero() & is_greater));
        let is_huge = self.is_infinite(a) | self.is_infinite(b);
        let invalid = self.is_invalid_product(a, b) | is_huge & self.is_infinite(c) & (x.negative ^ c.sign());
        self.unless_nan(&[a, b, c], invalid, is_huge.ite(self.infinity(x.negative), self.is_infinite(c).ite(c, finite)))
    }

    pub fn sqrt(self, a: Term) -> Term {
        let x = self.unpack(a).normalised().widened(self.fraction + 6);
        let digits = self.fraction + 4;
        // An odd exponent gives a factor of two to the significand.
        let radicand = x.significand.resize(2 * digits);
        let radicand = x.exponent.bit(0).ite(radicand.shl_by(1), radicand);
        let (mut root, mut rest) = (Term::zero(1), Term::zero(1));
        for digit in (0..digits).rev() {
            let trial = root.concat(Term::number(2, 1));
            rest = rest.concat(radicand.extract(2 * digit, 2)).resize(trial.width());
            let fits = trial.ule(rest);
            (root, rest) = (root.concat(fits), fits.ite(rest - trial, rest));
        }
        let exponent = x.exponent.extract(1, EXPONENT - 1).resize_signed(EXPONENT).plus(-1);
        let finite = self.round(Finite { negative: a.sign(), significand: root.concat(!rest.is_zero()), exponent });
        self.unless_nan(&[a], a.sign() & !self.is_zero(a), self.is_infinite(a).ite(a, finite))
    }
}
