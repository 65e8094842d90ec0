//! Integers of up to 128 bits, as one more domain of `semantics`' own operations.

use llvet_semantics::int::Domain;

/// The integers of one width from 1 to 128, each held zero-extended.
#[derive(Clone, Copy, Debug)]
pub(super) struct DoubleWord(pub u32);

impl DoubleWord {
    #[inline(always)]
    fn spare(self) -> u32 {
        self.0.wrapping_neg() % 128
    }

    #[inline(always)]
    fn mask(self) -> u128 {
        u128::MAX >> self.spare()
    }

    #[inline(always)]
    fn raised(self, value: u128) -> u128 {
        value << self.spare()
    }

    #[inline(always)]
    fn signed(self, value: u128) -> i128 {
        self.raised(value) as i128 >> self.spare()
    }
}

impl Domain for DoubleWord {
    type Value = u128;
    type Bool = bool;

    #[inline(always)]
    fn width(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn with_width(self, width: u32) -> Self {
        Self(width)
    }

    #[inline(always)]
    fn constant(self, value: u64) -> u128 {
        u128::from(value) & self.mask()
    }

    #[inline(always)]
    fn resize(self, _: Self, a: &u128) -> u128 {
        a & self.mask()
    }

    #[inline(always)]
    fn resize_signed(self, from: Self, a: &u128) -> u128 {
        from.signed(*a) as u128 & self.mask()
    }

    #[inline(always)]
    fn truth(self, value: bool) -> bool {
        value
    }

    #[inline(always)]
    fn both(self, p: bool, q: bool) -> bool {
        p & q
    }

    #[inline(always)]
    fn either(self, p: bool, q: bool) -> bool {
        p | q
    }

    #[inline(always)]
    fn negate(self, p: bool) -> bool {
        !p
    }

    #[inline(always)]
    fn select(self, p: bool, a: u128, b: u128) -> u128 {
        if p { a } else { b }
    }

    #[inline(always)]
    fn equal(self, a: &u128, b: &u128) -> bool {
        a == b
    }

    #[inline(always)]
    fn ult(self, a: &u128, b: &u128) -> bool {
        a < b
    }

    #[inline(always)]
    fn slt(self, a: &u128, b: &u128) -> bool {
        self.signed(*a) < self.signed(*b)
    }

    #[inline(always)]
    fn add(self, a: &u128, b: &u128) -> u128 {
        a.wrapping_add(*b) & self.mask()
    }

    #[inline(always)]
    fn sub(self, a: &u128, b: &u128) -> u128 {
        a.wrapping_sub(*b) & self.mask()
    }

    #[inline(always)]
    fn mul(self, a: &u128, b: &u128) -> u128 {
        a.wrapping_mul(*b) & self.mask()
    }

    #[inline(always)]
    fn udiv(self, a: &u128, b: &u128) -> u128 {
        a.checked_div(*b).unwrap_or(0)
    }

    #[inline(always)]
    fn urem(self, a: &u128, b: &u128) -> u128 {
        a.checked_rem(*b).unwrap_or(0)
    }

    #[inline(always)]
    fn sdiv(self, a: &u128, b: &u128) -> u128 {
        self.signed(*a).checked_div(self.signed(*b)).map_or(*a, |it| it as u128 & self.mask())
    }

    #[inline(always)]
    fn srem(self, a: &u128, b: &u128) -> u128 {
        self.signed(*a).checked_rem(self.signed(*b)).map_or(0, |it| it as u128 & self.mask())
    }

    #[inline(always)]
    fn and(self, a: &u128, b: &u128) -> u128 {
        a & b
    }

    #[inline(always)]
    fn or(self, a: &u128, b: &u128) -> u128 {
        a | b
    }

    #[inline(always)]
    fn xor(self, a: &u128, b: &u128) -> u128 {
        a ^ b
    }

    #[inline(always)]
    fn shl(self, a: &u128, amount: &u128) -> u128 {
        a.wrapping_shl(*amount as u32) & self.mask()
    }

    #[inline(always)]
    fn lshr(self, a: &u128, amount: &u128) -> u128 {
        a.wrapping_shr(*amount as u32)
    }

    #[inline(always)]
    fn ashr(self, a: &u128, amount: &u128) -> u128 {
        self.signed(*a).wrapping_shr(*amount as u32) as u128 & self.mask()
    }

    #[inline(always)]
    fn sadd_overflows(self, a: &u128, b: &u128) -> bool {
        (self.raised(*a) as i128).overflowing_add(self.raised(*b) as i128).1
    }

    #[inline(always)]
    fn ssub_overflows(self, a: &u128, b: &u128) -> bool {
        (self.raised(*a) as i128).overflowing_sub(self.raised(*b) as i128).1
    }

    #[inline(always)]
    fn umul_overflows(self, a: &u128, b: &u128) -> bool {
        self.raised(*a).overflowing_mul(*b).1
    }

    #[inline(always)]
    fn smul_overflows(self, a: &u128, b: &u128) -> bool {
        (self.raised(*a) as i128).overflowing_mul(self.signed(*b)).1
    }

    #[inline(always)]
    fn count_ones(self, a: &u128) -> u128 {
        a.count_ones().into()
    }

    #[inline(always)]
    fn leading_zeros(self, a: &u128) -> u128 {
        (a.leading_zeros() - self.spare()).into()
    }

    #[inline(always)]
    fn reverse_bits(self, a: &u128) -> u128 {
        self.raised(*a).reverse_bits()
    }

    #[inline(always)]
    fn swap_bytes(self, a: &u128) -> u128 {
        self.raised(*a).swap_bytes()
    }
}
