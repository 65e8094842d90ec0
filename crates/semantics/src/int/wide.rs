//! Integers of any width, as [`Bits`].

use super::Domain;
use crate::Bits;

/// The integers of one width, each held as [`Bits`]. Up to 64 bits it agrees with [`Word`](super::Word) on everything,
/// the values that [`Domain`] leaves open included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide {
    width: u32,
}

impl Wide {
    /// The domain of `width` bits.
    #[inline]
    pub const fn new(width: u32) -> Self {
        Self { width }
    }

    /// The domain that `bits` belongs to.
    #[inline]
    pub fn of(bits: &Bits) -> Self {
        Self::new(bits.width())
    }

    /// As on x86-64, only the low bits of a shift count are read: at least five.
    fn shift_count(self, amount: &Bits) -> u32 {
        amount.low_u64() as u32 & (self.width.max(32).next_power_of_two() - 1)
    }
}

impl Domain for Wide {
    type Value = Bits;
    type Bool = bool;

    #[inline]
    fn width(self) -> u32 {
        self.width
    }

    #[inline]
    fn with_width(self, width: u32) -> Self {
        Self::new(width)
    }

    #[inline]
    fn constant(self, value: u64) -> Bits {
        Bits::new(self.width, value.into())
    }

    #[inline]
    fn resize(self, _: Self, a: &Bits) -> Bits {
        a.resize(self.width)
    }

    #[inline]
    fn resize_signed(self, _: Self, a: &Bits) -> Bits {
        a.resize_signed(self.width)
    }

    #[inline]
    fn truth(self, value: bool) -> bool {
        value
    }

    #[inline]
    fn both(self, p: bool, q: bool) -> bool {
        p & q
    }

    #[inline]
    fn either(self, p: bool, q: bool) -> bool {
        p | q
    }

    #[inline]
    fn negate(self, p: bool) -> bool {
        !p
    }

    #[inline]
    fn select(self, p: bool, a: Bits, b: Bits) -> Bits {
        if p { a } else { b }
    }

    #[inline]
    fn equal(self, a: &Bits, b: &Bits) -> bool {
        a == b
    }

    #[inline]
    fn ult(self, a: &Bits, b: &Bits) -> bool {
        a.cmp_unsigned(b).is_lt()
    }

    #[inline]
    fn slt(self, a: &Bits, b: &Bits) -> bool {
        a.cmp_signed(b).is_lt()
    }

    #[inline]
    fn add(self, a: &Bits, b: &Bits) -> Bits {
        a + b
    }

    #[inline]
    fn sub(self, a: &Bits, b: &Bits) -> Bits {
        a - b
    }

    #[inline]
    fn mul(self, a: &Bits, b: &Bits) -> Bits {
        a * b
    }

    #[inline]
    fn udiv(self, a: &Bits, b: &Bits) -> Bits {
        a / b
    }

    #[inline]
    fn urem(self, a: &Bits, b: &Bits) -> Bits {
        a % b
    }

    #[inline]
    fn sdiv(self, a: &Bits, b: &Bits) -> Bits {
        let quotient = &a.magnitude() / &b.magnitude();
        if a.is_negative() == b.is_negative() { quotient } else { -&quotient }
    }

    #[inline]
    fn srem(self, a: &Bits, b: &Bits) -> Bits {
        let remainder = &a.magnitude() % &b.magnitude();
        if a.is_negative() { -&remainder } else { remainder }
    }

    #[inline]
    fn and(self, a: &Bits, b: &Bits) -> Bits {
        a & b
    }

    #[inline]
    fn or(self, a: &Bits, b: &Bits) -> Bits {
        a | b
    }

    #[inline]
    fn xor(self, a: &Bits, b: &Bits) -> Bits {
        a ^ b
    }

    #[inline]
    fn shl(self, a: &Bits, amount: &Bits) -> Bits {
        a.shl(self.shift_count(amount))
    }

    #[inline]
    fn lshr(self, a: &Bits, amount: &Bits) -> Bits {
        a.lshr(self.shift_count(amount))
    }

    #[inline]
    fn ashr(self, a: &Bits, amount: &Bits) -> Bits {
        a.ashr(self.shift_count(amount))
    }

    #[inline]
    fn count_ones(self, a: &Bits) -> Bits {
        self.constant(a.count_ones().into())
    }

    #[inline]
    fn leading_zeros(self, a: &Bits) -> Bits {
        self.constant((self.width - a.significant_bits()).into())
    }

    #[inline]
    fn reverse_bits(self, a: &Bits) -> Bits {
        a.reverse_bits()
    }

    #[inline]
    fn swap_bytes(self, a: &Bits) -> Bits {
        a.swap_bytes()
    }
}
