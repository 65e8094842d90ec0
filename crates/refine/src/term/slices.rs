//! Taking bit vectors apart and putting them together. Bytes that were stored and loaded again give the term back.

use super::{Node, Op, Term};

impl Term {
    /// `width` bits, from bit `low` up.
    pub fn extract(self, low: u32, width: u32) -> Term {
        debug_assert!(width > 0 && low + width <= self.width());
        if width == self.width() {
            return self;
        }
        if let Some(bits) = self.value() {
            return Term::constant(bits.lshr(low).resize(width));
        }
        match self.node() {
            Node::Extract(inner, start) => inner.extract(start + low, width),
            Node::Not(inner) => !inner.extract(low, width),
            Node::Binary(Op::Concat, high, rest) => match rest.width() {
                edge if low >= edge => high.extract(low - edge, width),
                edge if low + width <= edge => rest.extract(low, width),
                edge => high.extract(0, low + width - edge).concat(rest.extract(low, edge - low)),
            },
            Node::SignExtend(inner) if low + 1 >= inner.width() => inner.sign().resize_signed(width),
            Node::SignExtend(inner) => inner.extract(low, width.min(inner.width() - low)).resize_signed(width),
            Node::Ite(c, a, b) if self.is_constant_choice(4) => c.ite(a.extract(low, width), b.extract(low, width)),
            _ => Term::intern(Node::Extract(self, low), width),
        }
    }

    pub fn bit(self, index: u32) -> Term {
        self.extract(index, 1)
    }

    /// This as the high part, above `low`.
    pub fn concat(self, low: Term) -> Term {
        if let Some(joined) = self.fuse(low) {
            return joined;
        }
        if let Some((top, middle)) = self.split(Op::Concat)
            && let Some(joined) = middle.fuse(low)
        {
            return top.concat(joined);
        }
        if let Some((middle, bottom)) = low.split(Op::Concat)
            && let Some(joined) = self.fuse(middle)
        {
            return joined.concat(bottom);
        }
        Term::plain(Op::Concat, self, low)
    }

    /// The two parts as one, if they are pieces of the same thing.
    fn fuse(self, low: Term) -> Option<Term> {
        match (self.node(), low.node()) {
            (Node::Constant(_), Node::Constant(_)) => Some(Term::plain(Op::Concat, self, low)),
            (Node::Extract(a, upper), Node::Extract(b, lower)) if a == b && upper == lower + low.width() => {
                Some(a.extract(lower, self.width() + low.width()))
            }
            (Node::SignExtend(a), _) if a.width() == 1 && a == low.sign() => {
                Some(low.resize_signed(self.width() + low.width()))
            }
            (Node::Not(a), Node::Not(b)) => a.fuse(b).map(|joined| !joined),
            (Node::Ite(c, a, b), Node::Ite(d, x, y)) if c == d => Some(c.ite(a.concat(x), b.concat(y))),
            _ => None,
        }
    }

    /// The parts, least significant first, as one. There is at least one.
    pub fn join(parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().reduce(|low, high| high.concat(low)).expect("there is a part")
    }

    /// Truncated or zero-extended.
    pub fn resize(self, width: u32) -> Term {
        match width.checked_sub(self.width()) {
            None | Some(0) => self.extract(0, width),
            Some(extra) => Term::zero(extra).concat(self),
        }
    }

    /// Truncated or sign-extended.
    pub fn resize_signed(self, width: u32) -> Term {
        match (self.node(), self.value()) {
            _ if width <= self.width() => self.extract(0, width),
            (_, Some(bits)) => Term::constant(bits.resize_signed(width)),
            (Node::SignExtend(inner), _) => inner.resize_signed(width),
            (Node::Binary(Op::Concat, high, _), _) if high.is_never() => self.resize(width),
            _ => Term::intern(Node::SignExtend(self), width),
        }
    }

    /// With `count` zeros appended below.
    pub fn pad_below(self, count: u32) -> Term {
        if count == 0 { self } else { self.concat(Term::zero(count)) }
    }

    pub fn shl_by(self, amount: u32) -> Term {
        let width = self.width();
        if amount >= width { Term::zero(width) } else { self.extract(0, width - amount).pad_below(amount) }
    }

    /// `op` is one of the three shifts.
    pub fn shift(self, op: Op, amount: Term) -> Term {
        let width = self.width();
        let Some(count) = amount.value().map(|bits| bits.clamped().min(width)) else {
            return if self.is_never() { self } else { Term::plain(op, self, amount) };
        };
        match op {
            Op::Shl => self.shl_by(count),
            Op::LShr if count == width => Term::zero(width),
            Op::LShr => self.extract(count, width - count).resize(width),
            _ => {
                let count = count.min(width - 1);
                self.extract(count, width - count).resize_signed(width)
            }
        }
    }
}
