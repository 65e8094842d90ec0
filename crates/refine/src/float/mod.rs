//! IEEE 754 arithmetic as circuits over terms, rounding to nearest and even. A float is its bits.
//!
//! Where the answer is a NaN these give the preferred one; which NaNs LLVM allows is decided a layer above.

mod arithmetic;
mod conversion;
#[cfg(test)]
mod tests;

use llvet_ir::{FloatKind, FloatPredicate};
use llvet_semantics::Bits;
use llvet_semantics::float::Format;

use crate::term::{Op, Term};

/// The width of exponents while they are computed with, as signed numbers.
const EXPONENT: u32 = 18;

/// A binary interchange format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ieee {
    width: u32,
    fraction: u32,
}

/// `±significand * 2^exponent`
#[derive(Clone, Copy)]
struct Finite {
    negative: Term,
    significand: Term,
    exponent: Term,
}

impl Finite {
    /// The same number with the top bit of its significand set, unless it is zero.
    fn normalised(mut self) -> Self {
        let width = self.significand.width();
        let mut steps = Vec::new();
        for step in (0..=width.ilog2()).map(|stage| 1 << stage).filter(|&step| step < width).rev() {
            let is_clear = self.significand.extract(width - step, step).is_zero();
            self.significand = is_clear.ite(self.significand.shl_by(step), self.significand);
            steps.push(is_clear);
        }
        if !steps.is_empty() {
            self.exponent = self.exponent - Term::join(steps.into_iter().rev()).resize(EXPONENT);
        }
        self
    }

    /// The same number with `count` more bits at the low end.
    fn widened(self, count: u32) -> Self {
        Self { significand: self.significand.pad_below(count), exponent: self.exponent.plus(-i64::from(count)), ..self }
    }
}

/// Shifts right, and sets the lowest bit if any set bit is lost.
fn shift_sticky(bits: Term, amount: Term) -> Term {
    let width = bits.width();
    let limit = Term::number(EXPONENT, width.into());
    let amount = amount.ult(limit).ite(amount, limit).resize(width.ilog2() + 1).resize(width);
    let lost = bits & !Term::ones(width).shift(Op::Shl, amount);
    bits.shift(Op::LShr, amount) | (!lost.is_zero()).resize(width)
}

impl Ieee {
    /// The format of a type, unless it is `x86_fp80` or `ppc_fp128`.
    pub fn of(kind: FloatKind) -> Option<Self> {
        let format = Format::of(kind).filter(|&format| format != Format::X87)?;
        Some(Self { width: format.width(), fraction: format.infinity().trailing_zeros() })
    }

    fn exponent_bits(self) -> u32 {
        self.width - 1 - self.fraction
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    fn field(self, a: Term) -> Term {
        a.extract(self.fraction, self.exponent_bits())
    }

    /// All but the sign.
    pub fn magnitude(self, a: Term) -> Term {
        a.resize(self.width - 1)
    }

    pub fn with_sign(self, a: Term, negative: Term) -> Term {
        negative.concat(self.magnitude(a))
    }

    pub fn negate(self, a: Term) -> Term {
        self.with_sign(a, !a.sign())
    }

    fn infinity(self, negative: Term) -> Term {
        negative.concat(Term::ones(self.exponent_bits()).pad_below(self.fraction))
    }

    pub fn quiet_bit(self) -> Term {
        Term::constant(Bits::new(self.width, 1).shl(self.fraction - 1))
    }

    /// The preferred NaN.
    pub fn nan(self) -> Term {
        self.infinity(Term::truth(false)) | self.quiet_bit()
    }

    /// Whether it is an infinity or a NaN.
    fn is_special(self, a: Term) -> Term {
        (!self.field(a)).is_zero()
    }

    pub fn is_nan(self, a: Term) -> Term {
        self.is_special(a) & !a.resize(self.fraction).is_zero()
    }

    pub fn is_signaling(self, a: Term) -> Term {
        self.is_nan(a) & !a.bit(self.fraction - 1)
    }

    pub fn is_infinite(self, a: Term) -> Term {
        self.is_special(a) & a.resize(self.fraction).is_zero()
    }

    pub fn is_zero(self, a: Term) -> Term {
        self.field(a).is_zero() & a.resize(self.fraction).is_zero()
    }

    /// Whether `a` is in one of the classes of `mask`, which is as `llvm.is.fpclass` has it.
    pub fn is_in_classes(self, a: Term, mask: u32) -> Term {
        let is_tiny = self.field(a).is_zero();
        let sizes = [self.is_zero(a), is_tiny & !self.is_zero(a), !is_tiny & !self.is_special(a), self.is_infinite(a)];
        let nans = [self.is_signaling(a), self.is_nan(a) & !self.is_signaling(a)];
        let classes = nans.into_iter().chain(sizes.map(|c| c & a.sign()).into_iter().rev());
        let classes = classes.chain(sizes.map(|class| class & !a.sign()));
        Term::any(classes.enumerate().map(|(index, class)| class.only_if(mask >> index & 1 == 1)))
    }

    /// Whether `a` comes before `b`, with -0 before +0. Neither is a NaN.
    pub fn precedes(self, a: Term, b: Term) -> Term {
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        (a.sign() ^ b.sign()).ite(a.sign(), a.sign().ite(y.ult(x), x.ult(y)))
    }

    pub fn compare(self, predicate: FloatPredicate, a: Term, b: Term) -> Term {
        let is_equal = a.equals(b) | self.is_zero(a) & self.is_zero(b);
        // The bits of a predicate's number allow equal, greater, less and unordered.
        let allows = |bit: u8| Term::truth(predicate as u8 >> bit & 1 == 1);
        let ordered = is_equal.ite(allows(0), self.precedes(b, a) & allows(1) | self.precedes(a, b) & allows(2));
        (self.is_nan(a) | self.is_nan(b)).ite(allows(3), ordered)
    }

    fn unpack(self, a: Term) -> Finite {
        let is_tiny = self.field(a).is_zero();
        let field = is_tiny.ite(Term::number(EXPONENT, 1), self.field(a).resize(EXPONENT));
        Finite {
            negative: a.sign(),
            significand: (!is_tiny).concat(a.resize(self.fraction)),
            exponent: field.plus(-self.bias() - i64::from(self.fraction)),
        }
    }

    /// The nearest float.
    fn round(self, number: Finite) -> Term {
        // The significand, a guard bit and a sticky bit.
        let kept = self.fraction + 3;
        let Finite { negative, significand, exponent } =
            number.normalised().widened(kept.saturating_sub(number.significand.width()));
        let width = significand.width();
        let field = exponent.plus(i64::from(width) - 1 + self.bias());
        let sticky = !significand.resize(width - kept + 1).is_zero();
        let bits = significand.extract(width - kept + 1, kept - 1).concat(sticky);
        let is_tiny = field.slt(Term::number(EXPONENT, 1));
        let bits = is_tiny.ite(shift_sticky(bits, (-field).plus(1)), bits);
        let goes_up = bits.bit(1) & (bits.bit(0) | bits.bit(2));
        let stored_field = is_tiny.ite(Term::zero(self.exponent_bits()), field.resize(self.exponent_bits()));
        let magnitude = stored_field.concat(bits.extract(2, self.fraction)) + goes_up.resize(self.width - 1);
        let overflows = Term::signed(EXPONENT, 2 * self.bias()).slt(field);
        let magnitude = overflows.ite(self.magnitude(self.infinity(negative)), magnitude);
        negative.concat(number.significand.is_zero().ite(Term::zero(self.width - 1), magnitude))
    }
}
