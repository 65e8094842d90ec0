//! Integers of up to 64 bits in a machine word. No primitive but division branches, whatever the width.

use super::Domain;

/// The integers of one width from 1 to 64, each held zero-extended in a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    width: u32,
}

impl Word {
    /// The domain of `width` bits, from 1 to 64.
    #[inline(always)]
    pub const fn new(width: u32) -> Self {
        Self { width }
    }

    /// The bits that a value may have set.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> self.spare()
    }

    /// The signed reading of `value`.
    #[inline(always)]
    pub const fn signed(self, value: u64) -> i64 {
        self.raised(value) as i64 >> self.spare()
    }

    #[inline(always)]
    const fn spare(self) -> u32 {
        self.width.wrapping_neg() % 64
    }

    /// `value` at the top of the word, where the processor's flags report overflow at this width.
    #[inline(always)]
    const fn raised(self, value: u64) -> u64 {
        value << self.spare()
    }

    /// x86-64 reads five bits of a shift count, or six for operands of more than 32 bits.
    #[inline(always)]
    const fn shift_count(self, amount: u64) -> u32 {
        amount as u32 & (31 | self.width.wrapping_sub(1)) & 63
    }
}

impl Domain for Word {
    type Value = u64;
    type Bool = bool;

    #[inline(always)]
    fn width(self) -> u32 {
        self.width
    }

    #[inline(always)]
    fn with_width(self, width: u32) -> Self {
        Self::new(width)
    }

    #[inline(always)]
    fn constant(self, value: u64) -> u64 {
        value & self.mask()
    }

    #[inline(always)]
    fn resize(self, _: Self, a: &u64) -> u64 {
        a & self.mask()
    }

    #[inline(always)]
    fn resize_signed(self, from: Self, a: &u64) -> u64 {
        from.signed(*a) as u64 & self.mask()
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
    fn select(self, p: bool, a: u64, b: u64) -> u64 {
        if p { a } else { b }
    }

    #[inline(always)]
    fn equal(self, a: &u64, b: &u64) -> bool {
        a == b
    }

    #[inline(always)]
    fn ult(self, a: &u64, b: &u64) -> bool {
        a < b
    }

    #[inline(always)]
    fn slt(self, a: &u64, b: &u64) -> bool {
        (self.raised(*a) as i64) < self.raised(*b) as i64
    }

    #[inline(always)]
    fn add(self, a: &u64, b: &u64) -> u64 {
        a.wrapping_add(*b) & self.mask()
    }

    #[inline(always)]
    fn sub(self, a: &u64, b: &u64) -> u64 {
        a.wrapping_sub(*b) & self.mask()
    }

    #[inline(always)]
    fn mul(self, a: &u64, b: &u64) -> u64 {
        a.wrapping_mul(*b) & self.mask()
    }

    #[inline(always)]
    fn udiv(self, a: &u64, b: &u64) -> u64 {
        a.checked_div(*b).unwrap_or(0)
    }

    #[inline(always)]
    fn urem(self, a: &u64, b: &u64) -> u64 {
        a.checked_rem(*b).unwrap_or(*a)
    }

    #[inline(always)]
    fn sdiv(self, a: &u64, b: &u64) -> u64 {
        let divisor = self.signed(*b);
        if divisor == 0 { 0 } else { self.signed(*a).wrapping_div(divisor) as u64 & self.mask() }
    }

    #[inline(always)]
    fn srem(self, a: &u64, b: &u64) -> u64 {
        let divisor = self.signed(*b);
        if divisor == 0 { *a } else { self.signed(*a).wrapping_rem(divisor) as u64 & self.mask() }
    }

    #[inline(always)]
    fn and(self, a: &u64, b: &u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn or(self, a: &u64, b: &u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn xor(self, a: &u64, b: &u64) -> u64 {
        a ^ b
    }

    #[inline(always)]
    fn shl(self, a: &u64, amount: &u64) -> u64 {
        (a << self.shift_count(*amount)) & self.mask()
    }

    #[inline(always)]
    fn lshr(self, a: &u64, amount: &u64) -> u64 {
        a >> self.shift_count(*amount)
    }

    #[inline(always)]
    fn ashr(self, a: &u64, amount: &u64) -> u64 {
        (self.signed(*a) >> self.shift_count(*amount)) as u64 & self.mask()
    }

    #[inline(always)]
    fn ones(self) -> u64 {
        self.mask()
    }

    #[inline(always)]
    fn signed_min(self) -> u64 {
        (1 << 63) >> self.spare()
    }

    #[inline(always)]
    fn sadd_overflows(self, a: &u64, b: &u64) -> bool {
        (self.raised(*a) as i64).overflowing_add(self.raised(*b) as i64).1
    }

    #[inline(always)]
    fn ssub_overflows(self, a: &u64, b: &u64) -> bool {
        (self.raised(*a) as i64).overflowing_sub(self.raised(*b) as i64).1
    }

    #[inline(always)]
    fn umul_overflows(self, a: &u64, b: &u64) -> bool {
        self.raised(*a).overflowing_mul(*b).1
    }

    #[inline(always)]
    fn smul_overflows(self, a: &u64, b: &u64) -> bool {
        (self.raised(*a) as i64).overflowing_mul(self.signed(*b)).1
    }

    #[inline(always)]
    fn count_ones(self, a: &u64) -> u64 {
        a.count_ones().into()
    }

    #[inline(always)]
    fn trailing_zeros(self, a: &u64) -> u64 {
        (a | !self.mask()).trailing_zeros().into()
    }

    #[inline(always)]
    fn leading_zeros(self, a: &u64) -> u64 {
        a.leading_zeros().wrapping_sub(self.spare()).into()
    }

    #[inline(always)]
    fn reverse_bits(self, a: &u64) -> u64 {
        self.raised(*a).reverse_bits()
    }

    #[inline(always)]
    fn swap_bytes(self, a: &u64) -> u64 {
        self.raised(*a).swap_bytes()
    }
}
