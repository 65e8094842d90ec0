//! Wrapping arithmetic on [`Bits`]. Both operands of an operator have one width, and nothing here panics.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Sub};

use num_bigint::BigUint;

use super::{Bits, Digits};

/// Numbers longer than this many bits are described rather than printed.
const LONGEST_SHOWN: u32 = 512;

impl Bits {
    /// No bit set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    /// Every bit set.
    #[inline]
    pub fn ones(width: u32) -> Self {
        if width <= 128 { Self::new(width, u128::MAX) } else { Self::from_words(width, std::iter::repeat(u64::MAX)) }
    }

    /// The lowest `count` bits set.
    pub fn low_ones(width: u32, count: u32) -> Self {
        !&Self::ones(width).shl(count)
    }

    /// Only the top bit set: the least signed value.
    pub fn sign_bit(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    /// The low `width` bits of `value`.
    pub fn from_big(width: u32, value: BigUint) -> Self {
        if width > 128 && value.bits() <= width.into() {
            return Self { width, digits: Digits::Big(Box::new(value)) };
        }
        Self::from_words(width, value.iter_u64_digits())
    }

    /// The unsigned value.
    pub fn to_big(&self) -> BigUint {
        match &self.digits {
            Digits::Small(_) => self.low_u128().into(),
            Digits::Big(value) => (**value).clone(),
        }
    }

    /// The unsigned value, or `u32::MAX` if it is larger: for shift amounts and lane indices.
    #[inline]
    pub fn clamped(&self) -> u32 {
        if self.significant_bits() > 32 { u32::MAX } else { self.low_u64() as u32 }
    }

    /// The signed value, clamped to the range of `i32`: for exponents.
    pub fn clamped_signed(&self) -> i32 {
        let limit = |magnitude: &Self| magnitude.clamped().min(i32::MAX as u32) as i32;
        if self.is_negative() { -limit(&!self) - 1 } else { limit(self) }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.significant_bits() == 0
    }

    /// Whether bit `index` is set.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 == 1
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width.saturating_sub(1))
    }

    /// The number of bits up to the highest that is set.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => 128 - self.low_u128().leading_zeros(),
            Digits::Big(value) => value.bits() as u32,
        }
    }

    /// The number of zeros below the lowest set bit, or the width.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => self.low_u128().trailing_zeros().min(self.width),
            Digits::Big(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => self.low_u128().count_ones(),
            Digits::Big(value) => value.count_ones() as u32,
        }
    }

    /// The bits in reverse order.
    pub fn reverse_bits(&self) -> Self {
        self.reverse_words(u64::reverse_bits)
    }

    /// The bytes in reverse order; the width is a whole number of them.
    pub fn swap_bytes(&self) -> Self {
        self.reverse_words(u64::swap_bytes)
    }

    fn reverse_words(&self, reverse: fn(u64) -> u64) -> Self {
        let padded = self.width.next_multiple_of(64);
        let words = (0..padded as usize / 64).rev().map(|index| reverse(self.word(index)));
        Self::from_words(padded, words).lshr(padded - self.width).resize(self.width)
    }

    /// Truncated or zero-extended to `width`.
    #[inline]
    pub fn resize(&self, width: u32) -> Self {
        match &self.digits {
            Digits::Big(value) if width > 128 => Self::from_big(width, (**value).clone()),
            _ => Self::new(width, self.low_u128()),
        }
    }

    /// Truncated or sign-extended to `width`.
    pub fn resize_signed(&self, width: u32) -> Self {
        if self.is_negative() { !&(!self).resize(width) } else { self.resize(width) }
    }

    /// Shifted left; zero from the width on.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        match &self.digits {
            _ if amount >= self.width => Self::zero(self.width),
            Digits::Small(_) => Self::new(self.width, self.low_u128() << amount),
            Digits::Big(value) => Self::from_big(self.width, &**value << amount),
        }
    }

    /// Shifted right, filling with zeros.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        match &self.digits {
            _ if amount >= self.width => Self::zero(self.width),
            Digits::Small(_) => Self::new(self.width, self.low_u128() >> amount),
            Digits::Big(value) => Self::from_big(self.width, &**value >> amount),
        }
    }

    /// Shifted right, filling with the sign.
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { !&(!self).lshr(amount) } else { self.lshr(amount) }
    }

    /// The absolute value of the signed reading, to be read as unsigned.
    pub fn magnitude(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The order of the unsigned readings.
    #[inline]
    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        match (&self.digits, &other.digits) {
            (Digits::Big(a), Digits::Big(b)) => a.cmp(b),
            _ => self.low_u128().cmp(&other.low_u128()),
        }
    }

    /// The order of the signed readings.
    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }

    /// Prints the signed or the unsigned reading in decimal.
    pub fn decimal(&self, signed: bool) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let (sign, size) = if signed && self.is_negative() { ("-", -self) } else { ("", self.clone()) };
            match size.significant_bits() {
                ..=128 => write!(out, "{sign}{}", size.low_u128()),
                129..=LONGEST_SHOWN => write!(out, "{sign}{}", size.to_big()),
                bits => write!(out, "{sign}(a number of {bits} bits)"),
            }
        })
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(u128, u128) -> u128,
        big: impl FnOnce(&BigUint, &BigUint) -> BigUint,
    ) -> Self {
        match (&self.digits, &other.digits) {
            (Digits::Big(a), Digits::Big(b)) => Self::from_big(self.width, big(a, b)),
            _ => Self::new(self.width, small(self.low_u128(), other.low_u128())),
        }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: $small:expr, $big:expr;)*) => {$(
        impl $trait for &Bits {
            type Output = Bits;

            #[inline]
            fn $method(self, other: Self) -> Bits {
                self.combine(other, $small, $big)
            }
        }
    )*};
}

// Division is unsigned. Dividing by zero gives zero, and leaves the dividend as the remainder.
operators! {
    Add add: u128::wrapping_add, |a, b| a + b;
    Mul mul: u128::wrapping_mul, |a, b| a * b;
    Div div: |a, b| a.checked_div(b).unwrap_or(0), |a, b| if b.bits() == 0 { BigUint::ZERO } else { a / b };
    Rem rem: |a, b| a.checked_rem(b).unwrap_or(a), |a, b| if b.bits() == 0 { a.clone() } else { a % b };
    BitAnd bitand: |a, b| a & b, |a, b| a & b;
    BitOr bitor: |a, b| a | b, |a, b| a | b;
    BitXor bitxor: |a, b| a ^ b, |a, b| a ^ b;
}

impl Sub for &Bits {
    type Output = Bits;

    #[inline]
    fn sub(self, other: Self) -> Bits {
        self.combine(other, u128::wrapping_sub, |a, b| (BigUint::from(1u8) << self.width) + a - b)
    }
}

impl Neg for &Bits {
    type Output = Bits;

    #[inline]
    fn neg(self) -> Bits {
        &Bits::zero(self.width) - self
    }
}

impl Not for &Bits {
    type Output = Bits;

    #[inline]
    fn not(self) -> Bits {
        self ^ &Bits::ones(self.width)
    }
}
