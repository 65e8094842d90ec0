//! Floats of 256 bits whose exponent has no limit in practice.
//!
//! An operation that is not exact sets the last bit of its result. So one operation and then [`Wide::rounded`] is
//! correctly rounded, in every format and direction. The functions of `elementary` and `special` lose some of the
//! spare bits, and are for [`Wide::nearest`].

mod elementary;
mod special;

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigUint;

use super::{Exceptions, FloatClass, Format, Round};

const PRECISION: i64 = 256;

/// A float with more range and precision than any [`Format`]. Its methods are named as those of `f64`.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    is_negative: bool,
    magnitude: Magnitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Magnitude {
    Zero,
    /// `digits * 2^exponent`. The most significant digit comes first, and its top bit is set.
    Finite {
        exponent: i64,
        digits: [u32; 8],
    },
    Infinite,
    Nan,
}

#[allow(missing_docs, reason = "the methods carry the names of `f64`")]
impl Wide {
    pub const ZERO: Self = Self { is_negative: false, magnitude: Magnitude::Zero };
    pub const ONE: Self = Self::power_of_two(0);
    pub const INFINITY: Self = Self { is_negative: false, magnitude: Magnitude::Infinite };
    pub const NAN: Self = Self { is_negative: false, magnitude: Magnitude::Nan };

    pub const fn power_of_two(power: i64) -> Self {
        let digits = [1 << 31, 0, 0, 0, 0, 0, 0, 0];
        Self { is_negative: false, magnitude: Magnitude::Finite { exponent: power + 1 - PRECISION, digits } }
    }

    /// `significand * 2^exponent`
    pub fn new(significand: BigUint, exponent: i64) -> Self {
        let Some(zeros) = significand.trailing_zeros() else { return Self::ZERO };
        let excess = significand.bits() as i64 - PRECISION;
        let kept = if excess > 0 { significand >> excess } else { significand << -excess };
        let mut digits = [0; 8];
        digits.iter_mut().rev().zip(kept.iter_u32_digits()).for_each(|(place, digit)| *place = digit);
        digits[7] |= u32::from((zeros as i64) < excess);
        Self { is_negative: false, magnitude: Magnitude::Finite { exponent: exponent + excess, digits } }
    }

    /// The value of the bits `a`. A NaN keeps only its sign.
    pub fn of(format: Format, a: u128) -> Self {
        let magnitude = match format.class(a) {
            FloatClass::SignalingNan | FloatClass::QuietNan => Self::NAN,
            FloatClass::Infinite => Self::INFINITY,
            _ => {
                let (significand, exponent) = format.unpack(a);
                Self::new(significand.into(), exponent.into())
            }
        };
        magnitude.with_sign(format.is_negative(a))
    }

    /// The significand and the exponent, unless the value is zero, infinite or a NaN.
    fn parts(self) -> Option<(BigUint, i64)> {
        let Magnitude::Finite { exponent, mut digits } = self.magnitude else { return None };
        digits.reverse();
        Some((BigUint::from_slice(&digits), exponent))
    }

    /// The least power of two that is above the magnitude.
    fn order(self) -> i64 {
        match self.magnitude {
            Magnitude::Zero => i64::MIN / 2,
            Magnitude::Finite { exponent, .. } => exponent + PRECISION,
            Magnitude::Infinite | Magnitude::Nan => i64::MAX / 2,
        }
    }

    /// The magnitude in whole units of `2^unit`, and whether that is inexact.
    fn in_units(self, unit: i64, direction: Round) -> (BigUint, bool) {
        let Some((significand, exponent)) = self.parts() else { return (BigUint::ZERO, false) };
        if unit <= exponent {
            return (significand << (exponent - unit), false);
        }
        let half = (unit - exponent - 1) as u64;
        let (has_half, has_more) = (significand.bit(half), significand.trailing_zeros() < Some(half));
        let whole = significand >> (half + 1);
        let goes_up = match direction {
            Round::NearestTiesToEven => has_half && (has_more || whole.bit(0)),
            Round::NearestTiesToAway => has_half,
            _ => (has_half || has_more) && self.rounds_outward(direction),
        };
        (whole + u32::from(goes_up), has_half || has_more)
    }

    fn rounds_outward(self, direction: Round) -> bool {
        direction != Round::TowardZero
            && direction != if self.is_negative { Round::TowardPositive } else { Round::TowardNegative }
    }

    /// The value in `format`, with what that raises. It underflows if it is inexact, and tiny before it is rounded.
    pub fn rounded(self, format: Format, direction: Round) -> (u128, Exceptions) {
        let sign = u128::from(self.is_negative) * format.sign();
        match self.magnitude {
            Magnitude::Nan => return (sign | format.infinity() | format.quiet_bit(), Exceptions::NONE),
            Magnitude::Infinite => return (sign | format.infinity(), Exceptions::NONE),
            _ => {}
        }
        let least = i64::from(format.unpack(0).1);
        let full_unit = self.order() - 1 - i64::from(format.fraction_bits());
        let unit = full_unit.max(least);
        let (units, is_inexact) = self.in_units(unit, direction);
        // The integer bit of `units` carries into the exponent. No format has more than 15 bits of exponent.
        let rank = (((unit - least).min(1 << 15) as u128) << format.fraction_bits())
            + u128::try_from(units).expect("a significand has at most 113 bits");
        let infinity = format.rank(format.infinity());
        let (rank, raised) = match is_inexact {
            _ if rank >= infinity => {
                (infinity - u128::from(!self.rounds_outward(direction)), Exceptions::OVERFLOW | Exceptions::INEXACT)
            }
            true if full_unit < least => (rank, Exceptions::UNDERFLOW | Exceptions::INEXACT),
            true => (rank, Exceptions::INEXACT),
            false => (rank, Exceptions::NONE),
        };
        (sign | format.with_rank(rank), raised)
    }

    /// The value of `format` that is nearest to this approximation. One that is within its error of a tie is a tie.
    pub fn nearest(self, format: Format) -> u128 {
        self.to_multiple(self.order() - 200).rounded(format, Round::NearestTiesToEven).0
    }

    /// The nearest multiple of `2^unit`.
    fn to_multiple(self, unit: i64) -> Self {
        match self.magnitude {
            Magnitude::Finite { exponent, .. } if exponent < unit => {
                Self::new(self.in_units(unit, Round::NearestTiesToEven).0, unit).copysign(self)
            }
            _ => self,
        }
    }

    pub fn round(self) -> Self {
        self.to_multiple(0)
    }

    fn is_whole(self) -> bool {
        self.round() == self
    }

    fn is_odd(self) -> bool {
        self.is_whole() && !self.scale(-1).is_whole()
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.rounded(Format::Double, Round::NearestTiesToEven).0 as u64)
    }

    pub fn is_nan(self) -> bool {
        self.magnitude == Magnitude::Nan
    }

    pub fn is_infinite(self) -> bool {
        self.magnitude == Magnitude::Infinite
    }

    pub fn is_finite(self) -> bool {
        self.magnitude < Magnitude::Infinite
    }

    pub fn is_zero(self) -> bool {
        self.magnitude == Magnitude::Zero
    }

    pub fn is_sign_negative(self) -> bool {
        self.is_negative
    }

    pub fn with_sign(self, is_negative: bool) -> Self {
        Self { is_negative, ..self }
    }

    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.with_sign(sign.is_negative)
    }

    /// `self * 2^power`
    pub fn scale(mut self, power: i64) -> Self {
        if let Magnitude::Finite { exponent, .. } = &mut self.magnitude {
            *exponent += power;
        }
        self
    }

    pub fn sqrt(self) -> Self {
        if self < Self::ZERO {
            return Self::NAN;
        }
        let Some((significand, exponent)) = self.parts() else { return self };
        let raise = PRECISION + 2 + (exponent & 1);
        let square = significand << raise;
        let root = square.sqrt();
        let is_inexact = &root * &root != square;
        Self::new(root * 2u32 + u32::from(is_inexact), (exponent - raise) / 2 - 1)
    }
}

impl From<i32> for Wide {
    fn from(value: i32) -> Self {
        Self::new(value.unsigned_abs().into(), 0).with_sign(value < 0)
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::of(Format::Double, value.to_bits().into())
    }
}

impl PartialEq for Wide {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(match (self.is_negative, other.is_negative) {
            _ if self.is_nan() || other.is_nan() => return None,
            _ if self.is_zero() && other.is_zero() => Ordering::Equal,
            (false, false) => self.magnitude.cmp(&other.magnitude),
            (true, true) => other.magnitude.cmp(&self.magnitude),
            (ours, theirs) => theirs.cmp(&ours),
        })
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        self.with_sign(!self.is_negative)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) = if self.magnitude < other.magnitude { (other, self) } else { (self, other) };
        let cancels = large.is_negative != small.is_negative;
        if cancels && large.magnitude == small.magnitude {
            return if large.is_finite() { Self::ZERO } else { Self::NAN };
        }
        let (Some((a, high)), Some((b, low))) = (large.parts(), small.parts()) else { return large };
        // Anything smaller than this changes only the last bit, and in the same way.
        let gap = (high - low).min(2 * PRECISION);
        let a = a << gap;
        Self::new(if cancels { a - b } else { a + b }, high - gap).copysign(large)
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = match (self.parts(), other.parts()) {
            (Some((a, first)), Some((b, second))) => Self::new(a * b, first + second),
            _ if self.is_finite() && other.is_finite() => Self::ZERO,
            _ if self.is_nan() || other.is_nan() || self.is_zero() || other.is_zero() => Self::NAN,
            _ => Self::INFINITY,
        };
        product.with_sign(self.is_negative != other.is_negative)
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let quotient = match (self.parts(), other.parts()) {
            (Some((a, first)), Some((b, second))) => {
                let dividend = a << PRECISION;
                let whole = &dividend / &b;
                let is_inexact = &whole * b != dividend;
                Self::new(whole * 2u32 + u32::from(is_inexact), first - second - PRECISION - 1)
            }
            _ if self.is_nan() || other.is_nan() || self.magnitude == other.magnitude => Self::NAN,
            _ if self.magnitude < other.magnitude => Self::ZERO,
            _ => Self::INFINITY,
        };
        quotient.with_sign(self.is_negative != other.is_negative)
    }
}
