//! Conversions between formats and integers, and rounding to whole numbers.

use llvet_semantics::Rounding;

use super::{EXPONENT, Finite, Ieee, shift_sticky};
use crate::term::{Op, Term};

impl Ieee {
    pub fn convert(self, a: Term, to: Self) -> Term {
        self.is_nan(a).ite(to.nan(), self.is_infinite(a).ite(to.infinity(a.sign()), to.round(self.unpack(a))))
    }

    /// The NaN `a` in format `to`, with the high bits of its payload. That may leave an infinity.
    pub fn carry_nan(self, a: Term, to: Self) -> Term {
        let payload = a.resize(self.fraction).pad_below(to.fraction).extract(self.fraction, to.fraction);
        a.sign().concat(Term::ones(to.exponent_bits())).concat(payload)
    }

    pub fn round_integer(self, a: Term, signed: bool) -> Term {
        let negative = a.sign().only_if(signed);
        self.round(Finite { negative, significand: a.negated_if(negative), exponent: Term::zero(EXPONENT) })
    }

    /// The whole part as an integer of `width` bits, and whether it fits.
    pub fn truncate(self, a: Term, width: u32, signed: bool) -> (Term, Term) {
        let Finite { negative, significand, exponent } = self.unpack(a);
        let room = (width + self.fraction + 2).max(EXPONENT);
        let (wide, amount) = (significand.resize(room), exponent.magnitude().resize(room));
        let whole = exponent.sign().ite(wide.shift(Op::LShr, amount), wide.shift(Op::Shl, amount));
        let limit = Term::number(room, 1).shl_by(width - u32::from(signed));
        let below = if signed { whole.ule(limit) } else { whole.is_zero() };
        let is_moderate = !self.is_special(a) & exponent.slt(Term::number(EXPONENT, width.into()));
        (whole.resize(width).negated_if(negative), is_moderate & negative.ite(below, whole.ult(limit)))
    }

    /// The whole number that `a` rounds to.
    pub fn round_whole(self, a: Term, rounding: Rounding) -> Term {
        let Finite { negative, significand, exponent } = self.unpack(a);
        let bits = shift_sticky(significand.pad_below(2), -exponent);
        let (is_odd, has_half, has_more) = (bits.bit(2), bits.bit(1), bits.bit(0));
        let grows = match rounding {
            Rounding::Floor => negative & (has_half | has_more),
            Rounding::Ceil => !negative & (has_half | has_more),
            Rounding::Trunc => Term::truth(false),
            Rounding::Away => has_half,
            Rounding::Even | Rounding::Rint | Rounding::NearbyInt => has_half & (has_more | is_odd),
        };
        let significand = bits.extract(2, significand.width()) + grows.resize(significand.width());
        let rounded = self.round(Finite { negative, significand, exponent: Term::zero(EXPONENT) });
        self.is_nan(a).ite(self.nan(), exponent.sign().ite(rounded, a))
    }
}
