//! The error, gamma and Bessel functions of a [`Wide`].

use std::sync::LazyLock;

use super::Wide;
use super::elementary::series;

const ONE: Wide = Wide::ONE;

/// From here on, Stirling's series gives 230 bits with this many terms.
const STIRLING_START: i32 = 48;
const STIRLING_TERMS: usize = 32;

/// The coefficients `B(2k) / (2k (2k - 1))` of Stirling's series, by way of the tangent numbers.
static STIRLING: LazyLock<Vec<Wide>> = LazyLock::new(|| {
    let mut tangents = vec![ONE];
    for k in 1..STIRLING_TERMS {
        tangents.push(tangents[k - 1] * Wide::from(k as i32));
    }
    for k in 1..STIRLING_TERMS {
        for j in k..STIRLING_TERMS {
            let distance = (j - k) as i32;
            tangents[j] = Wide::from(distance) * tangents[j - 1] + Wide::from(distance + 2) * tangents[j];
        }
    }
    let coefficient = |(tangent, k): (Wide, i32)| {
        let power = ONE.scale((2 * k).into());
        (tangent / (Wide::from(2 * k - 1) * power * (power - ONE))).with_sign(k % 2 == 0)
    };
    tangents.into_iter().zip(1..).map(coefficient).collect()
});

/// Euler's constant, from the asymptotic series of the harmonic numbers.
static EULER: LazyLock<Wide> = LazyLock::new(|| {
    let n = Wide::from(STIRLING_START);
    let harmonic = (1..=STIRLING_START).fold(Wide::ZERO, |sum, k| sum + ONE / Wide::from(k));
    let terms = STIRLING.iter().enumerate().rev();
    let tail = terms.fold(Wide::ZERO, |sum, (index, &c)| (sum + c * Wide::from(2 * index as i32 + 1)) / (n * n));
    harmonic - n.ln() - ONE / n.scale(1) + tail
});

#[allow(missing_docs, reason = "the methods carry the C library's names")]
impl Wide {
    /// Whether `1 - erf` would lose too many bits.
    fn is_in_tail(self) -> bool {
        self >= Self::from(6)
    }

    pub fn erf(self) -> Self {
        if self.abs().is_in_tail() {
            return (ONE - self.abs().erfc()).copysign(self);
        }
        let square = self * self;
        let sum = series(self, |term, n| term * square.scale(1) / Self::from(2 * n + 1));
        sum.scale(1) * (-square).exp() / Self::pi().sqrt()
    }

    pub fn erfc(self) -> Self {
        if !self.is_in_tail() {
            return ONE - self.erf();
        }
        let fraction = (1..=120).rev().fold(self, |rest, n| self + Self::from(n).scale(-1) / rest);
        (-self * self).exp() / (fraction * Self::pi().sqrt())
    }

    /// The logarithm of the gamma function's magnitude, and whether that function is negative.
    pub fn lgamma(self) -> (Self, bool) {
        if !self.is_finite() {
            return (self.abs(), false);
        } else if self == ONE || self == ONE.scale(1) {
            return (Self::ZERO, false);
        } else if self.is_negative {
            let sine = self.sin_pi();
            let is_negative = self.is_zero() || sine < Self::ZERO;
            return ((Self::pi() / sine.abs()).ln() - (ONE - self).lgamma().0, is_negative);
        }
        let (mut x, mut product) = (self, ONE);
        while x < Self::from(STIRLING_START) {
            (x, product) = (x + ONE, product * x);
        }
        let tail = STIRLING.iter().rev().fold(Self::ZERO, |sum, &c| c + sum / (x * x)) / x;
        ((x - ONE.scale(-1)) * x.ln() - x + tail + (Self::pi().scale(1).sqrt() / product).ln(), false)
    }

    pub fn tgamma(self) -> Self {
        if self < Self::ZERO && self.is_whole() {
            return Self::NAN;
        }
        let (logarithm, is_negative) = self.lgamma();
        logarithm.exp().with_sign(is_negative)
    }

    /// The Bessel function of the first kind. It takes time in proportion to `order`.
    pub fn jn(self, order: i32) -> Self {
        let (x, n) = (self.abs(), order.saturating_abs());
        let value = match () {
            () if x.is_nan() => x,
            () if x.is_zero() && n == 0 => ONE,
            () if x.is_zero() || x.is_infinite() => Self::ZERO,
            () if Self::from(n) <= x || n < 2 => x.raise_order(n, |order| x.low_bessel(order).0).0,
            () => {
                // The recurrence is stable only downward here, so it gives a ratio, and the Wronskian gives the scale.
                let deepest = n.saturating_mul(2).saturating_add(100);
                let ratio =
                    (n..deepest).rev().fold(Self::ZERO, |rest, k| ONE / (Self::from(k + 1).scale(1) / x - rest));
                let (y, next) = x.raise_order(n, |order| x.low_bessel(order).1);
                ONE.scale(1) / (Self::pi() * x * (ratio * y - next))
            }
        };
        if n % 2 == 1 && self.is_negative != (order < 0) { -value } else { value }
    }

    /// The Bessel function of the second kind. It takes time in proportion to `order`.
    pub fn yn(self, order: i32) -> Self {
        let value = match () {
            () if self.is_nan() || self < Self::ZERO => Self::NAN,
            () if self.is_zero() => -Self::INFINITY,
            () if self.is_infinite() => Self::ZERO,
            () => self.raise_order(order.saturating_abs(), |order| self.low_bessel(order).1).0,
        };
        if order % 2 == -1 { -value } else { value }
    }

    /// A Bessel function at orders `n` and `n + 1`, from its values at 0 and 1.
    fn raise_order(self, n: i32, low: impl Fn(i32) -> Self) -> (Self, Self) {
        (1..=n).fold((low(0), low(1)), |(last, this), k| (this, Self::from(k).scale(1) / self * this - last))
    }

    /// Both kinds at the order `n`, which is 0 or 1, for a positive number.
    fn low_bessel(self, n: i32) -> (Self, Self) {
        if self > Self::from(56) {
            return self.far_bessel(n);
        }
        // The second kind weights the terms of the first by the harmonic numbers of `k` and `k + n`.
        let half = self.scale(-1);
        let (first, mut weight) = (if n == 0 { ONE } else { half }, Self::from(n));
        let mut weighted = first * weight;
        let j = series(first, |term, k| {
            let term = -term * half * half / Self::from(k * (k + n));
            weight = weight + Self::from(2 * k + n) / Self::from(k * (k + n));
            weighted = weighted + term * weight;
            term
        });
        (j, ((half.ln() + *EULER).scale(1) * j - weighted - Self::from(n) / half) / Self::pi())
    }

    /// Hankel's expansion, whose terms shrink until their number is twice the operand.
    fn far_bessel(self, n: i32) -> (Self, Self) {
        let (mut term, mut sums) = (ONE, [ONE, Self::ZERO]);
        for k in 1..=112 {
            term = term * Self::from(4 * n - (2 * k - 1) * (2 * k - 1)) / (Self::from(8 * k) * self);
            let sum = &mut sums[k as usize % 2];
            *sum = if k % 4 < 2 { *sum + term } else { *sum - term };
        }
        // The sine and cosine of the phase, times the root of 2.
        let (sine, cosine) = (self.sin(), self.cos());
        let (sine, cosine) = if n == 0 { (sine - cosine, sine + cosine) } else { (-sine - cosine, sine - cosine) };
        let ([p, q], divisor) = (sums, (Self::pi() * self).sqrt());
        ((p * cosine - q * sine) / divisor, (p * sine + q * cosine) / divisor)
    }
}
