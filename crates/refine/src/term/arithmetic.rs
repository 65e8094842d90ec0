//! Sums and products, kept as polynomials in a normal form: a SAT solver cannot see that `a*(b+c)` is `a*b + a*c`.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use llvet_semantics::Bits;

use super::model::compute;
use super::{Node, Op, Term};

/// The most summands or factors that are put in order. Longer ones stay as they were written.
const MOST_PARTS: usize = 10;

/// A constant plus multiples of terms that are not sums.
#[derive(Clone)]
struct Sum {
    constant: Bits,
    multiples: BTreeMap<Term, Bits>,
}

impl Sum {
    fn new(width: u32) -> Self {
        Self { constant: Bits::zero(width), multiples: BTreeMap::new() }
    }

    fn of(term: Term) -> Self {
        Self::new(term.width()).plus(term, &Bits::new(term.width(), 1))
    }

    fn plus(mut self, term: Term, factor: &Bits) -> Self {
        self.gather(term, factor, &mut (2 * MOST_PARTS));
        self
    }

    fn gather(&mut self, term: Term, factor: &Bits, fuel: &mut usize) {
        if let Some(bits) = term.value() {
            self.constant = compute(Op::Add, &self.constant, &compute(Op::Mul, &bits, factor));
            return;
        }
        *fuel = fuel.saturating_sub(1);
        match term.node() {
            Node::Binary(op @ (Op::Add | Op::Sub), a, b) if *fuel > 0 => {
                self.gather(a, factor, fuel);
                self.gather(b, &if op == Op::Add { factor.clone() } else { -factor }, fuel);
            }
            Node::Binary(Op::Mul, a, b) if let Some(bits) = b.value() => {
                self.gather(a, &compute(Op::Mul, factor, &bits), fuel);
            }
            Node::Binary(Op::Concat, high, low)
                if let Node::Extract(a, 0) = high.node()
                    && low.is_never()
                    && a.width() == term.width() =>
            {
                self.gather(a, &factor.shl(low.width()), fuel);
            }
            Node::Not(a) if a.split(Op::And).is_none() => {
                self.constant = &self.constant - factor;
                self.gather(a, &-factor, fuel);
            }
            _ => {
                let total = self.multiples.remove(&term).map_or(factor.clone(), |old| compute(Op::Add, &old, factor));
                if !total.is_zero() {
                    self.multiples.insert(term, total);
                }
            }
        }
    }

    fn build(&self) -> Term {
        let scaled = |term: Term, factor: &Bits| match factor.count_ones() {
            1 => term.shl_by(factor.trailing_zeros()),
            _ => Term::plain(Op::Mul, term, Term::constant(factor.clone())),
        };
        let (taken, added): (Vec<_>, Vec<_>) = self.multiples.iter().partition(|(_, factor)| factor.is_negative());
        let constant = Term::constant(self.constant.clone());
        let added = added.into_iter().map(|(&term, factor)| scaled(term, factor));
        let start = added.reduce(|sum, term| Term::plain(Op::Add, sum, term));
        let rest = |start| {
            taken.iter().fold(start, |sum, (term, factor)| Term::plain(Op::Sub, sum, scaled(**term, &-*factor)))
        };
        match start {
            None => rest(constant),
            Some(start) if constant.is_never() => rest(start),
            Some(start) => Term::plain(Op::Add, rest(start), constant),
        }
    }
}

fn combine(op: Op, a: Term, b: Term) -> Term {
    if b.is_never() {
        return a;
    }
    let width = a.width();
    let sum = Sum::of(a).plus(b, &if op == Op::Add { Bits::new(width, 1) } else { Bits::ones(width) });
    if sum.multiples.len() > MOST_PARTS { Term::plain(op, a, b) } else { sum.build() }
}

/// The product of two terms that are not sums, with its factors in order.
fn monomial(a: Term, b: Term) -> Term {
    let (mut pending, mut factors) = (vec![a, b], Vec::new());
    while let Some(term) = pending.pop() {
        match term.split(Op::Mul) {
            Some(parts) if pending.len() + factors.len() < MOST_PARTS => pending.extend([parts.0, parts.1]),
            _ => factors.push(term),
        }
    }
    factors.sort_unstable();
    factors.into_iter().reduce(|product, factor| Term::plain(Op::Mul, product, factor)).unwrap_or(a)
}

impl Add for Term {
    type Output = Term;

    fn add(self, other: Term) -> Term {
        combine(Op::Add, self, other)
    }
}

impl Sub for Term {
    type Output = Term;

    fn sub(self, other: Term) -> Term {
        combine(Op::Sub, self, other)
    }
}

impl Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        Term::zero(self.width()) - self
    }
}

impl Mul for Term {
    type Output = Term;

    fn mul(self, other: Term) -> Term {
        let (a, b) = (Sum::of(self), Sum::of(other));
        // Each product that multiplying out makes is a multiplier to solve.
        if a.multiples.len() * b.multiples.len() > 4 {
            return Term::plain(Op::Mul, self, other);
        }
        let mut product = Sum::new(self.width()).plus(other, &a.constant);
        for (&x, m) in &a.multiples {
            product = product.plus(x, &compute(Op::Mul, m, &b.constant));
            for (&y, n) in &b.multiples {
                product = product.plus(monomial(x, y), &compute(Op::Mul, m, n));
            }
        }
        product.build()
    }
}

impl Term {
    pub fn plus(self, number: i64) -> Term {
        self + Term::signed(self.width(), number)
    }

    /// Whether the two are equal, if subtracting them leaves something simpler.
    pub(super) fn cancel(self, other: Term) -> Option<Term> {
        let width = self.width();
        let difference = Sum::of(self).plus(other, &Bits::ones(width));
        let constant = Term::constant(difference.constant.clone());
        let mut multiples = difference.multiples.iter();
        match (multiples.next(), multiples.next(), multiples.next()) {
            (None, ..) => Some(constant.is_zero()),
            (Some((&term, factor)), None, _) if term != self && factor.magnitude() == Bits::new(width, 1) => {
                Some(term.equals(if factor.is_negative() { constant } else { -constant }))
            }
            (Some((&a, m)), Some((&b, n)), None)
                if constant.is_never() && *m == -n && m.magnitude() == Bits::new(width, 1) =>
            {
                Some(Term::plain(Op::Eq, a, b))
            }
            _ => None,
        }
    }

    /// The exponent, if this is a constant power of two.
    fn log2(self) -> Option<u32> {
        self.value().filter(|bits| bits.count_ones() == 1).map(|bits| bits.trailing_zeros())
    }

    pub fn udiv(self, divisor: Term) -> Term {
        match divisor.log2() {
            Some(power) => self.extract(power, self.width() - power).resize(self.width()),
            None => Term::plain(Op::UDiv, self, divisor),
        }
    }

    pub fn urem(self, divisor: Term) -> Term {
        if divisor.log2().is_some() { self & divisor.plus(-1) } else { Term::plain(Op::URem, self, divisor) }
    }

    /// Negated if `condition` holds.
    pub fn negated_if(self, condition: Term) -> Term {
        condition.ite(-self, self)
    }

    pub fn magnitude(self) -> Term {
        match self.split(Op::Sub) {
            Some((zero, negated)) if zero.is_never() => negated.magnitude(),
            _ => self.negated_if(self.sign()),
        }
    }
}
