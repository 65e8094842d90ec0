//! Conversions between formats, and between floats and integers of any width.

use rustc_apfloat::{Float, FloatConvert, Round, ieee::Quad};

use super::{FloatClass, Format};
use crate::Bits;

impl Format {
    /// `a` rounded to the nearest value of format `to`.
    #[inline]
    pub fn convert(self, a: u128, to: Self) -> u128 {
        match (self, to) {
            _ if self.is_nan(a) => to.nan(&[self.carry_nan(self.nan(&[a]), to)]),
            (Self::Single, Self::Double) => f64::from(f32::from_bits(a as u32)).to_bits().into(),
            (Self::Double, Self::Single) => (f64::from_bits(a as u64) as f32).to_bits().into(),
            _ => {
                // Every format's values are values of `fp128`, so this rounds once.
                let exact: Quad = with_soft!(self, Soft => Soft::from_bits(a).convert(&mut false).value);
                with_soft!(to, Soft => FloatConvert::<Soft>::convert(exact, &mut false).value.to_bits())
            }
        }
    }

    /// The pattern of format `to` with the sign, the quiet bit and the leading payload of the NaN `a`.
    pub(crate) fn carry_nan(self, a: u128, to: Self) -> u128 {
        let fraction = self.fraction(a) << (128 - self.fraction_bits()) >> (128 - to.fraction_bits());
        (u128::from(self.is_negative(a)) * to.sign()) | to.infinity() | fraction
    }

    /// The nearest value to an unsigned integer.
    pub fn round_unsigned(self, value: &Bits) -> u128 {
        let dropped = value.significant_bits().saturating_sub(128);
        let kept = value.lshr(dropped).low_u128() | u128::from(value.trailing_zeros() < dropped);
        match self {
            Self::Single if dropped == 0 => (kept as f32).to_bits().into(),
            Self::Double if dropped == 0 => (kept as f64).to_bits().into(),
            _ => self.pack(kept, dropped as i32),
        }
    }

    /// The nearest value to a signed integer.
    pub fn round_signed(self, value: &Bits) -> u128 {
        self.round_unsigned(&value.magnitude()) | (u128::from(value.is_negative()) * self.sign())
    }

    /// The whole part of `a` as an integer of `width` bits, if it fits.
    pub fn to_integer(self, a: u128, width: u32, signed: bool) -> Option<Bits> {
        if !matches!(self.class(a), FloatClass::Normal | FloatClass::Subnormal | FloatClass::Zero) {
            return None;
        }
        let (significand, exponent) = self.unpack(a);
        let whole = significand.checked_shr(exponent.min(0).unsigned_abs()).unwrap_or(0);
        if whole == 0 {
            return Some(Bits::zero(width));
        }
        let raise = exponent.max(0) as u32;
        if 128 - whole.leading_zeros() + raise > width {
            return None;
        }
        let (magnitude, negative) = (Bits::new(width, whole).shl(raise), self.is_negative(a));
        let value = if negative { -&magnitude } else { magnitude };
        let fits = if signed { value.is_negative() == negative } else { !negative };
        fits.then_some(value)
    }

    /// [`Format::to_integer`], with NaN taken to zero and anything else out of range to the nearer limit.
    pub fn to_integer_saturating(self, a: u128, width: u32, signed: bool) -> Bits {
        self.to_integer(a, width, signed).unwrap_or_else(|| {
            let least = if signed { Bits::sign_bit(width) } else { Bits::zero(width) };
            match (self.is_nan(a), self.is_negative(a)) {
                (true, _) => Bits::zero(width),
                (false, true) => least,
                (false, false) => !&least,
            }
        })
    }

    /// The signed integer that `a` rounds to, if it fits in `width` bits.
    pub fn round_to_integer(self, a: u128, round: Round, width: u32) -> Option<Bits> {
        self.to_integer(self.round(a, round), width, true)
    }
}
