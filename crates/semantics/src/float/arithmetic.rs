//! The operations that IEEE 754 requires to be exact or correctly rounded.

use std::cmp::Ordering;

use rustc_apfloat::{Float, Round};

use super::{FloatClass, Format};

/// Which of two values to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extremum {
    /// The lesser; -0 is less than +0.
    Least,
    /// The greater.
    Greatest,
}

/// What a minimum or maximum makes of one NaN operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanPolicy {
    /// The result is a NaN, as for `llvm.minimum`.
    Propagate,
    /// The result is the other operand, as for `llvm.minimumnum`.
    Ignore,
    /// Only a quiet NaN is ignored, as for `llvm.minnum`.
    IgnoreQuiet,
}

/// Defines operators that run on the host's own `f32` and `f64`, and in software for the other formats.
macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident $operator:tt;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self, a: u128, b: u128) -> u128 {
            let result = match self {
                Self::Single => (f32::from_bits(a as u32) $operator f32::from_bits(b as u32)).to_bits().into(),
                Self::Double => (f64::from_bits(a as u64) $operator f64::from_bits(b as u64)).to_bits().into(),
                _ => with_soft!(self, Soft => (Soft::from_bits(a) $operator Soft::from_bits(b)).value.to_bits()),
            };
            self.settle(result, &[a, b])
        }
    )*};
}

impl Format {
    operators! {
        /// `a + b`
        sum +;
        /// `a - b`
        difference -;
        /// `a * b`
        product *;
        /// `a / b`
        quotient /;
        /// `frem` and C's `fmod`: the remainder with the sign of `a`.
        fmod %;
    }

    /// Replaces whichever NaN the host or the software gave.
    #[inline]
    pub(super) fn settle(self, result: u128, operands: &[u128]) -> u128 {
        if self.is_nan(result) { self.nan(operands) } else { result }
    }

    /// C's `remainder`: what is left by the nearest whole quotient.
    pub fn remainder(self, a: u128, b: u128) -> u128 {
        self.settle(with_soft!(self, Soft => Soft::from_bits(a).ieee_rem(Soft::from_bits(b)).value.to_bits()), &[a, b])
    }

    /// `a * b + c`, rounded once.
    pub fn fma(self, a: u128, b: u128, c: u128) -> u128 {
        let (single, double) = (|x| f32::from_bits(x as u32), |x| f64::from_bits(x as u64));
        let result = match self {
            Self::Single => libm::fmaf(single(a), single(b), single(c)).to_bits().into(),
            Self::Double => libm::fma(double(a), double(b), double(c)).to_bits().into(),
            _ => {
                with_soft!(self, Soft => Soft::from_bits(a).mul_add(Soft::from_bits(b), Soft::from_bits(c)).value.to_bits())
            }
        };
        self.settle(result, &[a, b, c])
    }

    /// The square root.
    pub fn sqrt(self, a: u128) -> u128 {
        match (self, self.class(a)) {
            (_, FloatClass::Zero) => a,
            _ if self.is_nan(a) || self.is_negative(a) => self.nan(&[a]),
            (_, FloatClass::Infinite) => a,
            (Self::Single, _) => f32::from_bits(a as u32).sqrt().to_bits().into(),
            (Self::Double, _) => f64::from_bits(a as u64).sqrt().to_bits().into(),
            _ => self.soft_sqrt(a),
        }
    }

    /// Extracts the root of positive finite `a` bit by bit, to more places than any format has.
    fn soft_sqrt(self, a: u128) -> u128 {
        const ROOT_BITS: i32 = 116;
        let (significand, exponent) = self.unpack(a);
        // Raise the significand into the top two bits, leaving an even exponent.
        let room = significand.leading_zeros() as i32;
        let raise = room - ((exponent - room) & 1);
        let (mut pending, mut root, mut rest) = (significand << raise, 0u128, 0u128);
        for _ in 0..ROOT_BITS {
            rest = rest << 2 | pending >> 126;
            pending <<= 2;
            let step = root << 2 | 1;
            root <<= 1;
            if rest >= step {
                rest -= step;
                root |= 1;
            }
        }
        self.pack(root | u128::from(rest != 0), (exponent - raise) / 2 + 64 - ROOT_BITS)
    }

    /// `significand * 2^exponent`, which is not subnormal. Its lowest bit may stand for any that were dropped below it.
    pub(super) fn pack(self, significand: u128, exponent: i32) -> u128 {
        // Round in the significand, where no format overflows, before the exponent is applied.
        let dropped = (128 - significand.leading_zeros()).saturating_sub(self.fraction_bits() + 1);
        let (kept, twice_rest) = (significand >> dropped, (significand & ((1 << dropped) - 1)) << 1);
        let rounded = kept + u128::from(twice_rest + (kept & 1) > 1 << dropped);
        with_soft!(self, Soft => Soft::from_u128(rounded).value.scalbn(exponent + dropped as i32).to_bits())
    }

    /// The whole number that `a` rounds to.
    pub fn round(self, a: u128, round: Round) -> u128 {
        if self.is_nan(a) {
            return self.nan(&[a]);
        }
        let native = match round {
            Round::NearestTiesToEven => f64::round_ties_even,
            Round::NearestTiesToAway => f64::round,
            Round::TowardPositive => f64::ceil,
            Round::TowardNegative => f64::floor,
            Round::TowardZero => f64::trunc,
        };
        match self {
            Self::Single => (native(f32::from_bits(a as u32).into()) as f32).to_bits().into(),
            Self::Double => native(f64::from_bits(a as u64)).to_bits().into(),
            _ => with_soft!(self, Soft => Soft::from_bits(a).round_to_integral(round).value.to_bits()),
        }
    }

    /// `a * 2^exponent`
    pub fn ldexp(self, a: u128, exponent: i32) -> u128 {
        self.settle(with_soft!(self, Soft => Soft::from_bits(a).scalbn(exponent).to_bits()), &[a])
    }

    /// A fraction of magnitude in [0.5, 1) and the power of two that makes `a` of it; zero unless `a` is finite.
    pub fn frexp(self, a: u128) -> (u128, i32) {
        if !matches!(self.class(a), FloatClass::Normal | FloatClass::Subnormal) {
            return (self.settle(a, &[a]), 0);
        }
        let mut exponent = 0;
        (with_soft!(self, Soft => Soft::from_bits(a).frexp(&mut exponent).to_bits()), exponent)
    }

    /// The fractional and the whole part, both with the sign of `a`.
    pub fn modf(self, a: u128) -> (u128, u128) {
        let whole = self.round(a, Round::TowardZero);
        let fraction = if self.class(a) == FloatClass::Infinite { 0 } else { self.difference(a, whole) };
        (fraction | a & self.sign(), whole)
    }

    /// The order of `a` and `b`, unless one is a NaN.
    #[inline]
    pub fn compare(self, a: u128, b: u128) -> Option<Ordering> {
        match self {
            Self::Single => f32::from_bits(a as u32).partial_cmp(&f32::from_bits(b as u32)),
            Self::Double => f64::from_bits(a as u64).partial_cmp(&f64::from_bits(b as u64)),
            _ => with_soft!(self, Soft => Soft::from_bits(a).partial_cmp(&Soft::from_bits(b))),
        }
    }

    /// The minimum or the maximum.
    pub fn extremum(self, which: Extremum, policy: NanPolicy, a: u128, b: u128) -> u128 {
        let Some(order) = self.compare(a, b) else {
            let (nan, other) = if self.is_nan(a) { (a, b) } else { (b, a) };
            let ignored = match policy {
                NanPolicy::Propagate => false,
                NanPolicy::Ignore => true,
                NanPolicy::IgnoreQuiet => self.class(nan) == FloatClass::QuietNan,
            };
            return self.settle(if ignored { other } else { nan }, &[a, b]);
        };
        let first_is_less = order.then(self.is_negative(b).cmp(&self.is_negative(a))).is_lt();
        if first_is_less == (which == Extremum::Least) { a } else { b }
    }

    /// `a` to a whole power, by the repeated squaring that compilers' run-time libraries use.
    pub fn powi(self, a: u128, power: i32) -> u128 {
        let one = self.pack(1, 0);
        let (mut result, mut square, mut rest) = (one, a, power.unsigned_abs());
        while rest != 0 {
            if rest & 1 == 1 {
                result = self.product(result, square);
            }
            square = self.product(square, square);
            rest >>= 1;
        }
        if power < 0 { self.quotient(one, result) } else { result }
    }
}
