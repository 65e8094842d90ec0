//! The primitives that integer operations are written over.

/// The integers of one width, in some representation. Every primitive is total.
pub trait Domain: Copy {
    /// An integer of this width.
    type Value: Clone;
    /// A truth value that may depend on integers.
    type Bool: Clone;

    /// The number of bits.
    fn width(self) -> u32;
    /// The same representation at another width.
    fn with_width(self, width: u32) -> Self;
    /// The low bits of `value`.
    fn constant(self, value: u64) -> Self::Value;
    /// A value of domain `from`, truncated or zero-extended to this one.
    fn resize(self, from: Self, a: &Self::Value) -> Self::Value;
    /// A value of domain `from`, truncated or sign-extended to this one.
    fn resize_signed(self, from: Self, a: &Self::Value) -> Self::Value;

    /// A known truth value.
    fn truth(self, value: bool) -> Self::Bool;
    /// Conjunction.
    fn both(self, p: Self::Bool, q: Self::Bool) -> Self::Bool;
    /// Disjunction.
    fn either(self, p: Self::Bool, q: Self::Bool) -> Self::Bool;
    /// Negation.
    fn negate(self, p: Self::Bool) -> Self::Bool;
    /// `a` if `p` holds, and otherwise `b`.
    fn select(self, p: Self::Bool, a: Self::Value, b: Self::Value) -> Self::Value;

    /// Equality.
    fn equal(self, a: &Self::Value, b: &Self::Value) -> Self::Bool;
    /// Unsigned less-than.
    fn ult(self, a: &Self::Value, b: &Self::Value) -> Self::Bool;
    /// Signed less-than.
    fn slt(self, a: &Self::Value, b: &Self::Value) -> Self::Bool;

    /// Wrapping addition.
    fn add(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Wrapping subtraction.
    fn sub(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Wrapping multiplication.
    fn mul(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Unsigned division; any value if `b` is zero.
    fn udiv(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Unsigned remainder; any value if `b` is zero.
    fn urem(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Wrapping signed division, towards zero; any value if `b` is zero.
    fn sdiv(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Signed remainder, with the sign of `a`; any value if `b` is zero.
    fn srem(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Bitwise and.
    fn and(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Bitwise or.
    fn or(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Bitwise exclusive or.
    fn xor(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// Left shift; any value if `amount` is the width or more.
    fn shl(self, a: &Self::Value, amount: &Self::Value) -> Self::Value;
    /// Logical right shift; any value if `amount` is the width or more.
    fn lshr(self, a: &Self::Value, amount: &Self::Value) -> Self::Value;
    /// Arithmetic right shift; any value if `amount` is the width or more.
    fn ashr(self, a: &Self::Value, amount: &Self::Value) -> Self::Value;

    /// Every bit set.
    #[inline(always)]
    fn ones(self) -> Self::Value {
        self.sub(&self.constant(0), &self.constant(1))
    }

    /// The least signed value.
    #[inline(always)]
    fn signed_min(self) -> Self::Value {
        self.shl(&self.constant(1), &self.constant((self.width() - 1).into()))
    }

    /// Whether no bit is set.
    #[inline(always)]
    fn is_zero(self, a: &Self::Value) -> Self::Bool {
        self.equal(a, &self.constant(0))
    }

    /// Whether the top bit is set.
    #[inline(always)]
    fn is_negative(self, a: &Self::Value) -> Self::Bool {
        self.slt(a, &self.constant(0))
    }

    /// Inequality.
    #[inline(always)]
    fn differ(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        self.negate(self.equal(a, b))
    }

    /// Whether unsigned addition overflows.
    #[inline(always)]
    fn uadd_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        self.ult(&self.add(a, b), a)
    }

    /// Whether signed addition overflows.
    fn sadd_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        let sum = self.add(a, b);
        self.is_negative(&self.and(&self.xor(a, &sum), &self.xor(b, &sum)))
    }

    /// Whether signed subtraction overflows.
    fn ssub_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        self.is_negative(&self.and(&self.xor(a, b), &self.xor(a, &self.sub(a, b))))
    }

    /// Whether unsigned multiplication overflows.
    fn umul_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        self.both(self.negate(self.is_zero(b)), self.differ(&self.udiv(&self.mul(a, b), b), a))
    }

    /// Whether signed multiplication overflows.
    fn smul_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        let lost = self.both(self.negate(self.is_zero(b)), self.differ(&self.sdiv(&self.mul(a, b), b), a));
        self.either(lost, self.sdiv_overflows(a, b))
    }

    /// Whether signed division overflows.
    #[inline(always)]
    fn sdiv_overflows(self, a: &Self::Value, b: &Self::Value) -> Self::Bool {
        self.both(self.equal(a, &self.signed_min()), self.equal(b, &self.ones()))
    }

    /// The number of set bits.
    fn count_ones(self, a: &Self::Value) -> Self::Value {
        (0..self.width()).fold(self.constant(0), |count, index| self.add(&count, &field(self, a, index, 1)))
    }

    /// The number of zeros below the lowest set bit, or the width.
    #[inline(always)]
    fn trailing_zeros(self, a: &Self::Value) -> Self::Value {
        self.count_ones(&self.and(&self.xor(a, &self.ones()), &self.sub(a, &self.constant(1))))
    }

    /// The number of zeros above the highest set bit, or the width.
    fn leading_zeros(self, a: &Self::Value) -> Self::Value {
        self.trailing_zeros(&self.reverse_bits(a))
    }

    /// The bits in reverse order.
    fn reverse_bits(self, a: &Self::Value) -> Self::Value {
        reverse_fields(self, a, 1)
    }

    /// The bytes in reverse order; the width is a whole number of them.
    fn swap_bytes(self, a: &Self::Value) -> Self::Value {
        reverse_fields(self, a, 8)
    }
}

/// The `size` bits of `a` from bit `start` on.
fn field<D: Domain>(d: D, a: &D::Value, start: u32, size: u32) -> D::Value {
    d.and(&d.lshr(a, &d.constant(start.into())), &d.constant((1 << size) - 1))
}

fn reverse_fields<D: Domain>(d: D, a: &D::Value, size: u32) -> D::Value {
    (0..d.width() / size).fold(d.constant(0), |result, index| {
        let place = d.constant((d.width() - (index + 1) * size).into());
        d.or(&result, &d.shl(&field(d, a, index * size, size), &place))
    })
}
