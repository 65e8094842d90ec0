//! Bitwise operations, choices and comparisons. `or` is written with `and` and `not`.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use llvet_semantics::Bits;

use super::{Node, Op, Term, ordered};

/// How deep a rule looks into its operands.
const REACH: u32 = 3;

impl Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        if self.index() < 2 {
            return Term::truth(self.index() == 0);
        }
        match (self.node(), self.value()) {
            (_, Some(bits)) => Term::constant(!&bits),
            (Node::Not(inner), _) => inner,
            _ => Term::intern(Node::Not(self), self.width()),
        }
    }
}

impl BitAnd for Term {
    type Output = Term;

    fn bitand(self, other: Term) -> Term {
        // Most are of a known truth value, and those are the first two terms.
        match (self.min(other).index(), self.max(other)) {
            (0, _) => return self.min(other),
            (1, rest) => return rest,
            _ => {}
        }
        let (a, b) = ordered(self, other);
        if b.is_never() || a.is_constant() {
            return if a.is_constant() { Term::plain(Op::And, a, b) } else { b };
        }
        if b.is_always() || a.includes(b, REACH) {
            return a;
        }
        if b.includes(a, REACH) {
            return b;
        }
        for (x, y) in [(a, b), (b, a)] {
            let Node::Not(negated) = y.node() else { continue };
            if x.includes(negated, REACH) {
                return Term::zero(a.width());
            }
            let Some((p, q)) = negated.split(Op::And) else { continue };
            for (p, q) in [(p, q), (q, p)] {
                if x.opposes(p) {
                    return x;
                }
                // The two ways out of a branch meet again.
                if let Node::Not(sibling) = x.node()
                    && let Some((r, s)) = sibling.split(Op::And)
                    && (r == p && s.opposes(q) || s == p && r.opposes(q))
                {
                    return !p;
                }
            }
        }
        if let Some(mask) = b.value() {
            if let Some((inner, first)) = a.split(Op::And).filter(|(_, first)| first.is_constant()) {
                return inner & (first & b);
            }
            let (low, count) = (mask.trailing_zeros(), mask.count_ones());
            if mask.significant_bits() == low + count {
                return a.extract(low, count).resize(a.width()).shl_by(low);
            }
        }
        Term::plain(Op::And, a, b)
    }
}

impl BitOr for Term {
    type Output = Term;

    fn bitor(self, other: Term) -> Term {
        !(!self & !other)
    }
}

impl BitAndAssign for Term {
    fn bitand_assign(&mut self, other: Term) {
        *self = *self & other;
    }
}

impl BitOrAssign for Term {
    fn bitor_assign(&mut self, other: Term) {
        *self = *self | other;
    }
}

impl BitXor for Term {
    type Output = Term;

    fn bitxor(self, other: Term) -> Term {
        let (a, b) = ordered(self, other);
        match (a.node(), b.node()) {
            _ if a == b => Term::zero(a.width()),
            _ if b.is_never() => a,
            _ if b.is_always() => !a,
            (Node::Not(a), _) => !(a ^ b),
            (_, Node::Not(b)) => !(a ^ b),
            (Node::Binary(Op::Xor, x, y), _) if y == b || y.is_constant() && b.is_constant() => x ^ (y ^ b),
            (Node::Binary(Op::Xor, x, y), _) if x == b => y,
            (_, Node::Binary(Op::Xor, x, y)) if x == a || y == a => [x, y][usize::from(x == a)],
            _ => Term::plain(Op::Xor, a, b),
        }
    }
}

impl Term {
    /// Whether `part` is plainly one of this term's conjuncts.
    fn includes(self, part: Term, depth: u32) -> bool {
        self == part
            || depth > 0
                && self.split(Op::And).is_some_and(|(a, b)| a.includes(part, depth - 1) || b.includes(part, depth - 1))
    }

    fn opposes(self, other: Term) -> bool {
        self.node() == Node::Not(other) || other.node() == Node::Not(self)
    }

    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::truth(true), Term::bitand)
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::truth(false), Term::bitor)
    }

    pub fn implies(self, other: Term) -> Term {
        !(self & !other)
    }

    /// This truth value, and a known one.
    pub fn only_if(self, known: bool) -> Term {
        if known { self } else { Term::truth(false) }
    }

    /// `a` if this holds, and otherwise `b`.
    pub fn ite(self, a: Term, b: Term) -> Term {
        if a == b || self.is_always() {
            return a;
        }
        match (self.node(), a.node(), b.node()) {
            (Node::Constant(_), ..) => b,
            (Node::Not(c), ..) => c.ite(b, a),
            (_, Node::Ite(c, a, _), _) if c == self => self.ite(a, b),
            (_, _, Node::Ite(c, _, b)) if c == self => self.ite(a, b),
            _ if a.width() > 1 => Term::intern(Node::Ite(self, a, b), a.width()),
            _ if a.is_always() || a == self => self | b,
            _ if a.is_never() => !self & b,
            _ if b.is_always() => !self | a,
            _ if b.is_never() || b == self => self & a,
            _ => Term::intern(Node::Ite(self, a, b), 1),
        }
    }

    /// Whether it is a small tree of choices among constants, which an operation with a constant folds into.
    pub(super) fn is_constant_choice(self, depth: u32) -> bool {
        match self.node() {
            Node::Constant(_) => true,
            Node::Ite(_, a, b) => depth > 0 && a.is_constant_choice(depth - 1) && b.is_constant_choice(depth - 1),
            _ => false,
        }
    }

    pub fn equals(self, other: Term) -> Term {
        let (a, b) = ordered(self, other);
        if a == b || a.is_constant() {
            return Term::truth(a == b);
        }
        if a.width() == 1 {
            return !(a ^ b);
        }
        let halves = |high: Term, low: Term, whole: Term| {
            high.equals(whole.extract(low.width(), high.width())) & low.equals(whole.extract(0, low.width()))
        };
        match (a.node(), b.node()) {
            (Node::Ite(c, x, y), Node::Constant(_)) if a.is_constant_choice(2 * REACH) => {
                c.ite(x.equals(b), y.equals(b))
            }
            (Node::Ite(c, x, y), Node::Ite(d, z, w)) if c == d && (x == z || y == w) => c.ite(x.equals(z), y.equals(w)),
            (Node::Ite(c, x, y), _) if x == b || y == b => c.ite(x.equals(b), y.equals(b)),
            (_, Node::Ite(c, x, y)) if x == a || y == a => c.ite(x.equals(a), y.equals(a)),
            (Node::Not(a), Node::Not(_) | Node::Constant(_)) => a.equals(!b),
            (Node::Binary(Op::Concat, high, low), Node::Constant(_)) => halves(high, low, b),
            (Node::Binary(Op::Concat, high, low), Node::Binary(Op::Concat, _, other))
                if low.width() == other.width() =>
            {
                halves(high, low, b)
            }
            (Node::Binary(Op::Xor, x, y), _) if b.is_never() => x.equals(y),
            _ => a.cancel(b).unwrap_or_else(|| Term::plain(Op::Eq, a, b)),
        }
    }

    pub fn differs(self, other: Term) -> Term {
        !self.equals(other)
    }

    pub fn equals_number(self, value: u64) -> Term {
        self.equals(Term::number(self.width(), value))
    }

    pub fn is_zero(self) -> Term {
        self.equals_number(0)
    }

    pub fn sign(self) -> Term {
        self.bit(self.width() - 1)
    }

    /// A value that it cannot exceed, unsigned.
    fn ceiling(self, depth: u32) -> Bits {
        match (self.node(), self.value()) {
            (_, Some(bits)) => bits,
            (Node::Binary(Op::Concat, high, low), _) if depth > 0 => {
                super::model::compute(Op::Concat, &high.ceiling(depth - 1), &low.ceiling(depth - 1))
            }
            _ => Bits::ones(self.width()),
        }
    }

    pub fn ult(self, other: Term) -> Term {
        if self == other || other.is_never() || self.is_always() {
            return Term::truth(false);
        }
        if self.is_never() || other.is_always() {
            return self.differs(other);
        }
        match (self.value(), other.value()) {
            (None, Some(limit)) if self.ceiling(REACH).cmp_unsigned(&limit).is_lt() => Term::truth(true),
            (None, Some(limit)) if limit.count_ones() == 1 => {
                self.extract(limit.trailing_zeros(), self.width() - limit.trailing_zeros()).is_zero()
            }
            (Some(floor), None) if other.ceiling(REACH).cmp_unsigned(&floor).is_le() => Term::truth(false),
            _ => Term::plain(Op::Ult, self, other),
        }
    }

    pub fn ule(self, other: Term) -> Term {
        !other.ult(self)
    }

    pub fn slt(self, other: Term) -> Term {
        match () {
            () if self == other => Term::truth(false),
            () if other.is_never() => self.sign(),
            () if self.is_always() => !other.sign(),
            () => Term::plain(Op::Slt, self, other),
        }
    }
}
