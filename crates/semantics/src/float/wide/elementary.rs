//! The elementary functions of a [`Wide`], by series.

use std::sync::LazyLock;

use num_bigint::{BigInt, BigUint, Sign};

use super::{PRECISION, Round, Wide};

const ONE: Wide = Wide::ONE;
const TWO: Wide = Wide::power_of_two(1);

/// The places of pi that are enough to reduce a common angle, and the largest `fp128`.
const FEW_PLACES: i64 = 1024;
const MANY_PLACES: i64 = 17_000;

static SHORT_PI: LazyLock<BigUint> = LazyLock::new(|| scaled_pi(FEW_PLACES));
static LONG_PI: LazyLock<BigUint> = LazyLock::new(|| scaled_pi(MANY_PLACES));
static LN_2: LazyLock<Wide> = LazyLock::new(|| odd_series(ONE / Wide::from(3), ONE / Wide::from(9)).scale(1));
static LN_10: LazyLock<Wide> = LazyLock::new(|| Wide::from(10).ln());

/// `pi * 2^places`, by Machin's formula.
fn scaled_pi(places: i64) -> BigUint {
    const GUARD_BITS: i64 = 32;
    let inverse_arctangent = |x: u32| {
        let mut power = (BigInt::from(1) << (places + GUARD_BITS)) / x;
        let (mut sum, mut divisor) = (BigInt::ZERO, 1u32);
        while power.sign() != Sign::NoSign {
            sum += &power / divisor;
            power = -power / (x * x);
            divisor += 2;
        }
        sum.into_parts().1
    };
    (inverse_arctangent(5) * 16u32 - inverse_arctangent(239) * 4u32) >> GUARD_BITS
}

/// Adds terms until they no longer matter. Each comes from the last and its own number, which counts from 1.
pub(super) fn series(first: Wide, mut next: impl FnMut(Wide, i32) -> Wide) -> Wide {
    let (mut sum, mut term) = (first, first);
    for number in 1.. {
        term = next(term, number);
        if term.is_zero() || !term.is_finite() || term.order() < sum.order() - PRECISION {
            break;
        }
        sum = sum + term;
    }
    sum
}

/// `x + x * ratio / 3 + x * ratio^2 / 5 + ...`: `atanh` for a ratio of `x^2`, and `atan` for its negative.
fn odd_series(x: Wide, ratio: Wide) -> Wide {
    let mut power = x;
    series(x, |_, n| {
        power = power * ratio;
        power / Wide::from(2 * n + 1)
    })
}

#[allow(missing_docs, reason = "the methods carry the names of `f64`")]
impl Wide {
    pub fn pi() -> Self {
        Self::new(SHORT_PI.clone(), -FEW_PLACES)
    }

    fn is_small(self) -> bool {
        self.order() < 0
    }

    /// A finite operand gives a finite result that is not zero, although it may be far outside every format.
    pub fn exp(self) -> Self {
        if !self.is_finite() {
            return if self < Self::ZERO { Self::ZERO } else { self };
        } else if self.order() > 20 {
            return Self::power_of_two(if self.is_negative { -1 << 21 } else { 1 << 21 });
        }
        let twos = (self / *LN_2).round();
        (ONE + (self - twos * *LN_2).exp_m1()).scale(twos.to_f64() as i64)
    }

    pub fn exp_m1(self) -> Self {
        if self.is_small() { series(self, |term, n| term * self / Self::from(n + 1)) } else { self.exp() - ONE }
    }

    pub fn exp2(self) -> Self {
        (self * *LN_2).exp()
    }

    pub fn exp10(self) -> Self {
        (self * *LN_10).exp()
    }

    pub fn ln(self) -> Self {
        if self.is_zero() {
            return -Self::INFINITY;
        } else if self.is_negative || !self.is_finite() {
            return self.sqrt();
        }
        // This leaves between 0.7 and 1.4.
        let twos = (self * Self::from(0.7)).order();
        Self::from(twos as f64) * *LN_2 + (self.scale(-twos) - ONE).ln_1p()
    }

    pub fn ln_1p(self) -> Self {
        let ratio = self / (TWO + self);
        if self.is_small() { odd_series(ratio, ratio * ratio).scale(1) } else { (ONE + self).ln() }
    }

    pub fn log2(self) -> Self {
        self.ln() / *LN_2
    }

    pub fn log10(self) -> Self {
        self.ln() / *LN_10
    }

    pub fn powf(self, power: Self) -> Self {
        if power.is_zero() || self == ONE || self == -ONE && power.is_infinite() {
            return ONE;
        } else if self < Self::ZERO && self.is_finite() && !power.is_whole() {
            return Self::NAN;
        }
        (power * self.abs().ln()).exp().with_sign(self.is_negative && power.is_odd())
    }

    pub fn cbrt(self) -> Self {
        (self.abs().ln() / Self::from(3)).exp().copysign(self)
    }

    pub fn hypot(self, other: Self) -> Self {
        if self.is_infinite() || other.is_infinite() { Self::INFINITY } else { (self * self + other * other).sqrt() }
    }

    /// The nearest whole number of quarter turns, modulo 4, and the angle that is left. That is a NaN for what is
    /// beyond every format.
    fn reduced(self) -> (u32, Self) {
        let places = self.order() + 2 * PRECISION;
        let (pi, known) = match places {
            _ if self.is_small() => return (0, self),
            ..FEW_PLACES => (&*SHORT_PI, FEW_PLACES),
            FEW_PLACES..MANY_PLACES => (&*LONG_PI, MANY_PLACES),
            _ => return (0, Self::NAN),
        };
        let (angle, quarter) = (self.in_units(-places, Round::TowardZero).0, pi >> (known - places + 1));
        let whole = (&angle + (&quarter >> 1u8)) / &quarter;
        let turns = whole.iter_u32_digits().next().unwrap_or(0);
        let (sign, rest) = (BigInt::from(angle) - BigInt::from(whole * quarter)).into_parts();
        let rest = Self::new(rest, -places).with_sign((sign == Sign::Minus) != self.is_negative);
        (if self.is_negative { turns.wrapping_neg() } else { turns } % 4, rest)
    }

    /// The sine of a small angle, `quarters` quarter turns on.
    fn turned_sine(self, quarters: u32) -> Self {
        let ratio = -self * self;
        let value = match quarters % 2 {
            _ if self.is_nan() => self,
            0 => series(self, |term, n| term * ratio / Self::from(2 * n * (2 * n + 1))),
            _ => series(ONE, |term, n| term * ratio / Self::from(2 * n * (2 * n - 1))),
        };
        if quarters % 4 < 2 { value } else { -value }
    }

    pub fn sin(self) -> Self {
        let (quarters, rest) = self.reduced();
        rest.turned_sine(quarters)
    }

    pub fn cos(self) -> Self {
        let (quarters, rest) = self.reduced();
        rest.turned_sine(quarters + 1)
    }

    pub fn tan(self) -> Self {
        self.sin() / self.cos()
    }

    /// `sin(pi * self)`
    pub fn sin_pi(self) -> Self {
        let whole = self.round();
        let sine = ((self - whole) * Self::pi()).sin();
        match sine.is_zero() {
            true => sine.copysign(self),
            false if whole.is_odd() => -sine,
            false => sine,
        }
    }

    /// `cos(pi * self)`
    pub fn cos_pi(self) -> Self {
        let within_turn = self - self.scale(-1).round().scale(1);
        (ONE.scale(-1) - within_turn.abs()).sin_pi()
    }

    pub fn atan(self) -> Self {
        if self.abs() > ONE {
            Self::pi().scale(-1).copysign(self) - (ONE / self).atan()
        } else if self.abs() > ONE.scale(-3) {
            (self / (ONE + ONE.hypot(self))).atan().scale(1)
        } else {
            odd_series(self, -self * self)
        }
    }

    pub fn atan2(self, x: Self) -> Self {
        let ratio = match () {
            () if self.is_zero() && x.is_zero() => self,
            () if self.is_infinite() && x.is_infinite() => ONE,
            () => self / x,
        };
        let angle = ratio.abs().atan();
        (if x.is_negative { Self::pi() - angle } else { angle }).copysign(self)
    }

    pub fn asin(self) -> Self {
        (self / ((ONE - self) * (ONE + self)).sqrt()).atan()
    }

    pub fn acos(self) -> Self {
        ((ONE - self) / (ONE + self)).sqrt().atan().scale(1)
    }

    pub fn sinh(self) -> Self {
        (self.exp_m1() - (-self).exp_m1()).scale(-1).copysign(self)
    }

    pub fn cosh(self) -> Self {
        (self.exp() + (-self).exp()).scale(-1)
    }

    pub fn tanh(self) -> Self {
        let shrunk = (-self.abs().scale(1)).exp_m1();
        (shrunk / (shrunk + TWO)).copysign(self)
    }

    pub fn asinh(self) -> Self {
        let (x, root) = (self.abs(), ONE.hypot(self));
        (if self.is_small() { (x + x * x / (ONE + root)).ln_1p() } else { (x + root).ln() }).copysign(self)
    }

    pub fn acosh(self) -> Self {
        (self - ONE + (self - ONE).sqrt() * (self + ONE).sqrt()).ln_1p()
    }

    pub fn atanh(self) -> Self {
        (self.ln_1p() - (-self).ln_1p()).scale(-1).copysign(self)
    }
}
