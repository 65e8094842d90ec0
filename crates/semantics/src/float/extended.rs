//! The elementary functions for `x86_fp80`, by series in `fp128`. The 49 spare bits make nearly every result the
//! correctly rounded one.

use std::ops::{Add, Div, Mul, Neg, Sub};

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::Format;

/// An `fp128`. Its methods are named as those of `f64`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Wide(Quad);

macro_rules! operators {
    ($($name:ident $method:ident)*) => {$(
        impl $name for Wide {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0).value)
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div);

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl From<i32> for Wide {
    fn from(value: i32) -> Self {
        Self(Quad::from_i128(value.into()).value)
    }
}

fn one() -> Wide {
    Wide::from(1)
}

fn ln_2() -> Wide {
    Wide(Quad::from_bits(0x3ffe_62e4_2fef_a39e_f357_93c7_6730_07e6))
}

fn half_pi() -> Wide {
    Wide(Quad::from_bits(0x3fff_921f_b544_42d1_8469_898c_c517_01b8))
}

/// What [`half_pi`] leaves out.
fn half_pi_rest() -> Wide {
    Wide(Quad::from_bits(0x3f8c_cd12_9024_e088_a67c_c740_20bb_ea64))
}

/// Adds terms until they no longer matter. Each comes from the last and its own number, which counts from 1.
fn series(first: Wide, mut next: impl FnMut(Wide, i32) -> Wide) -> Wide {
    let (mut sum, mut term) = (first, first);
    for number in 1.. {
        term = next(term, number);
        if sum + term == sum || !term.0.is_finite() {
            break;
        }
        sum = sum + term;
    }
    sum
}

/// `x + x * ratio / 3 + x * ratio^2 / 5 + ...`: `atanh` for a ratio of `x^2`, and `atan` for its negative.
fn odd_series(x: Wide, ratio: Wide) -> Wide {
    series(x, |term, n| term * ratio * Wide::from(2 * n - 1) / Wide::from(2 * n + 1))
}

#[allow(missing_docs, reason = "the methods carry the names of `f64`")]
impl Wide {
    const INFINITY: Self = Self(Quad::INFINITY);

    pub fn from_x87(bits: u128) -> Self {
        Self(Quad::from_bits(Format::X87.convert(bits, Format::Quad)))
    }

    pub fn to_x87(self) -> u128 {
        Format::Quad.convert(self.0.to_bits(), Format::X87)
    }

    fn from_f64(value: f64) -> Self {
        Self(Quad::from_bits(Format::Double.convert(value.to_bits().into(), Format::Quad)))
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(Format::Quad.convert(self.0.to_bits(), Format::Double) as u64)
    }

    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    fn copysign(self, sign: Self) -> Self {
        Self(self.0.copy_sign(sign.0))
    }

    fn scale(self, exponent: i32) -> Self {
        Self(self.0.scalbn(exponent))
    }

    fn round(self) -> Self {
        Self(self.0.round_to_integral(Round::NearestTiesToEven).value)
    }

    fn sqrt(self) -> Self {
        Self(Quad::from_bits(Format::Quad.sqrt(self.0.to_bits())))
    }

    fn is_small(self) -> bool {
        self.abs() < one().scale(-1)
    }

    pub fn exp(self) -> Self {
        if self.0.is_nan() || self.abs() > Self::from(12_000) {
            return Self::from_f64(self.to_f64().exp());
        }
        let twos = (self / ln_2()).round();
        (one() + (self - twos * ln_2()).exp_m1()).scale(twos.to_f64() as i32)
    }

    pub fn exp_m1(self) -> Self {
        if self.is_small() { series(self, |term, n| term * self / Self::from(n + 1)) } else { self.exp() - one() }
    }

    pub fn exp2(self) -> Self {
        (self * ln_2()).exp()
    }

    pub fn ln(self) -> Self {
        if self.0.is_negative() || !self.0.is_finite_non_zero() {
            return Self::from_f64(if self < Self::from(0) { f64::NAN } else { self.to_f64().ln() });
        }
        let twos = (self * Self::from_f64(0.7)).0.ilogb() + 1;
        Self::from(twos) * ln_2() + (self.scale(-twos) - one()).ln_1p()
    }

    pub fn ln_1p(self) -> Self {
        let ratio = self / (Self::from(2) + self);
        if self.is_small() { odd_series(ratio, ratio * ratio).scale(1) } else { (one() + self).ln() }
    }

    pub fn log2(self) -> Self {
        self.ln() / ln_2()
    }

    pub fn log10(self) -> Self {
        self.ln() / Self::from(10).ln()
    }

    pub fn powf(self, power: Self) -> Self {
        if !self.0.is_finite_non_zero() || !power.0.is_finite_non_zero() {
            return Self::from_f64(self.to_f64().powf(power.to_f64()));
        } else if self.0.is_negative() && power.round() != power {
            return -Self(Quad::NAN);
        }
        let (magnitude, is_odd) = ((power * self.abs().ln()).exp(), power.scale(-1).round() != power.scale(-1));
        if is_odd { magnitude.copysign(self) } else { magnitude }
    }

    pub fn cbrt(self) -> Self {
        (self.abs().ln() / Self::from(3)).exp().copysign(self)
    }

    pub fn hypot(self, other: Self) -> Self {
        let (small, large) = if self.abs() < other.abs() { (self, other) } else { (other, self) };
        if self.0.is_infinite() || other.0.is_infinite() {
            return Self::INFINITY;
        }
        let ratio = if small.0.is_zero() { small } else { small / large };
        large.abs() * (one() + ratio * ratio).sqrt()
    }

    /// The sine, `quarters` quarter turns on; `None` beyond the range that the stored digits of pi can reduce.
    fn turned_sine(self, quarters: i128) -> Option<Self> {
        if !self.0.is_finite() {
            return Some(self * Self::from(0));
        }
        let whole = Some((self / half_pi()).round()).filter(|whole| whole.abs() < one().scale(90))?;
        let x = if whole.0.is_zero() {
            self
        } else {
            Self((-whole.0).mul_add(half_pi().0, self.0).value) - whole * half_pi_rest()
        };
        let turn = (whole.0.to_i128(128).value + quarters) & 3;
        let value = match turn & 1 {
            0 => series(x, |term, n| -term * x * x / Self::from(2 * n * (2 * n + 1))),
            _ => series(one(), |term, n| -term * x * x / Self::from(2 * n * (2 * n - 1))),
        };
        Some(if turn < 2 { value } else { -value })
    }

    pub fn sin(self) -> Option<Self> {
        self.turned_sine(0)
    }

    pub fn cos(self) -> Option<Self> {
        self.turned_sine(1)
    }

    pub fn tan(self) -> Option<Self> {
        Some(self.sin()? / self.cos()?)
    }

    pub fn atan(self) -> Self {
        if self.abs() > one() {
            half_pi().copysign(self) - (one() / self).atan()
        } else if self.abs() > one().scale(-2) {
            (self / (one() + one().hypot(self))).atan().scale(1)
        } else {
            odd_series(self, -self * self)
        }
    }

    pub fn atan2(self, x: Self) -> Self {
        let ratio = match (self.0, x.0) {
            (y, x) if y.is_zero() && x.is_zero() => self,
            (y, x) if y.is_infinite() && x.is_infinite() => one(),
            _ => self / x,
        };
        let angle = ratio.abs().atan();
        (if x.0.is_negative() { half_pi().scale(1) - angle } else { angle }).copysign(self)
    }

    pub fn asin(self) -> Self {
        (self / ((one() - self) * (one() + self)).sqrt()).atan()
    }

    pub fn acos(self) -> Self {
        ((one() - self) / (one() + self)).sqrt().atan().scale(1)
    }

    pub fn sinh(self) -> Self {
        if self.is_small() {
            return (self.exp_m1() - (-self).exp_m1()).scale(-1).copysign(self);
        }
        (self - ln_2()).exp() - (-self - ln_2()).exp()
    }

    pub fn cosh(self) -> Self {
        (self - ln_2()).exp() + (-self - ln_2()).exp()
    }

    pub fn tanh(self) -> Self {
        let shrunk = (-self.abs().scale(1)).exp_m1();
        (shrunk / (shrunk + Self::from(2))).copysign(self)
    }

    pub fn asinh(self) -> Self {
        let (x, root) = (self.abs(), one().hypot(self));
        (if self.is_small() { (x + x * x / (one() + root)).ln_1p() } else { (x + root).ln() }).copysign(self)
    }

    pub fn acosh(self) -> Self {
        (self - one() + (self - one()).sqrt() * (self + one()).sqrt()).ln_1p()
    }

    pub fn atanh(self) -> Self {
        (self.ln_1p() - (-self).ln_1p()).scale(-1).copysign(self)
    }
}
