//! The formats: where their fields lie, the classes of their values, and their NaNs.

use std::fmt;

use llvet_ir::FloatKind;
use rustc_apfloat::Float;

/// A format that llvet can compute in: all of LLVM's but `ppc_fp128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// `half`
    Half,
    /// `bfloat`
    BFloat,
    /// `float`
    Single,
    /// `double`
    Double,
    /// `x86_fp80`
    X87,
    /// `fp128`
    Quad,
}

/// What kind of value a float is, apart from its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatClass {
    /// A NaN whose quiet bit is clear, or an `x86_fp80` pattern that the processor rejects.
    SignalingNan,
    /// A NaN whose quiet bit is set.
    QuietNan,
    /// An infinity.
    Infinite,
    /// A normal number.
    Normal,
    /// A subnormal number.
    Subnormal,
    /// A zero.
    Zero,
}

impl Format {
    /// The format of a type, unless it is `ppc_fp128`.
    pub fn of(kind: FloatKind) -> Option<Self> {
        Some(match kind {
            FloatKind::Half => Self::Half,
            FloatKind::BFloat => Self::BFloat,
            FloatKind::Float => Self::Single,
            FloatKind::Double => Self::Double,
            FloatKind::X86Fp80 => Self::X87,
            FloatKind::Fp128 => Self::Quad,
            FloatKind::PpcFp128 => return None,
        })
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        with_soft!(self, Soft => Soft::BITS as u32)
    }

    /// The number of bits of the significand below its integer bit.
    #[inline]
    pub fn fraction_bits(self) -> u32 {
        with_soft!(self, Soft => Soft::PRECISION as u32 - 1)
    }

    /// The lowest bit of the exponent. Only `x86_fp80` stores its integer bit.
    #[inline]
    fn exponent_start(self) -> u32 {
        self.fraction_bits() + u32::from(self == Self::X87)
    }

    /// The sign bit.
    #[inline]
    pub fn sign(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// Positive infinity.
    #[inline]
    pub fn infinity(self) -> u128 {
        self.sign() - (1 << self.fraction_bits())
    }

    #[inline]
    pub(crate) fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    #[inline]
    pub(super) fn fraction(self, a: u128) -> u128 {
        a & ((1 << self.fraction_bits()) - 1)
    }

    #[inline]
    fn biased_exponent(self, a: u128) -> u128 {
        (a & (self.sign() - 1)) >> self.exponent_start()
    }

    /// How many magnitudes lie below that of `a`: its bits without the sign, or the integer bit of `x86_fp80`.
    pub fn rank(self, a: u128) -> u128 {
        (self.biased_exponent(a) << self.fraction_bits()) | self.fraction(a)
    }

    /// The positive value that has this [`rank`](Self::rank).
    pub fn with_rank(self, rank: u128) -> u128 {
        let exponent = rank >> self.fraction_bits();
        let integer_bit = u128::from(self == Self::X87 && exponent != 0) << self.fraction_bits();
        exponent << self.exponent_start() | integer_bit | self.fraction(rank)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self, a: u128) -> bool {
        a & self.sign() != 0
    }

    /// The class of `a`.
    #[inline]
    pub fn class(self, a: u128) -> FloatClass {
        let exponent = self.biased_exponent(a);
        match exponent {
            0 if a & !self.sign() == 0 => FloatClass::Zero,
            0 => FloatClass::Subnormal,
            _ if self == Self::X87 && a >> 63 & 1 == 0 => FloatClass::SignalingNan,
            _ if exponent != self.biased_exponent(self.infinity()) => FloatClass::Normal,
            _ if self.fraction(a) == 0 => FloatClass::Infinite,
            _ if a & self.quiet_bit() == 0 => FloatClass::SignalingNan,
            _ => FloatClass::QuietNan,
        }
    }

    /// Whether `a` is a NaN.
    #[inline]
    pub fn is_nan(self, a: u128) -> bool {
        matches!(self.class(a), FloatClass::SignalingNan | FloatClass::QuietNan)
    }

    /// Whether `a` is in one of the classes of `mask`, which is as `llvm.is.fpclass` and `nofpclass` have it.
    pub fn is_in_classes(self, a: u128, mask: u32) -> bool {
        let signed = |negative, positive| if self.is_negative(a) { negative } else { positive };
        let bit = match self.class(a) {
            FloatClass::SignalingNan => 0,
            FloatClass::QuietNan => 1,
            FloatClass::Infinite => signed(2, 9),
            FloatClass::Normal => signed(3, 8),
            FloatClass::Subnormal => signed(4, 7),
            FloatClass::Zero => signed(5, 6),
        };
        mask >> bit & 1 == 1
    }

    /// The magnitude of finite `a` as a significand and the power of two that it is to be multiplied by.
    pub fn unpack(self, a: u128) -> (u128, i32) {
        let exponent = self.biased_exponent(a) as i32;
        let integer_bit = u128::from(exponent != 0) << self.fraction_bits();
        let least = with_soft!(self, Soft => Soft::MIN_EXP) - self.fraction_bits() as i32;
        (a & ((1 << self.exponent_start()) - 1) | integer_bit, least + (exponent - 1).max(0))
    }

    /// The NaN that x86-64 gives for an operation on `operands`: one of theirs made quiet, or else its default NaN.
    pub fn nan(self, operands: &[u128]) -> u128 {
        let quiet = self.infinity() | self.quiet_bit();
        let mut nans = operands.iter().copied().filter(|&operand| self.is_nan(operand));
        let source = match self {
            Self::X87 => nans.max_by_key(|&nan| (self.fraction(nan), !self.is_negative(nan))),
            _ => nans.next(),
        };
        source.filter(|nan| nan & self.infinity() == self.infinity()).unwrap_or(self.sign()) | quiet
    }

    /// Prints `a` in decimal.
    pub fn decimal(self, a: u128) -> impl fmt::Display {
        fmt::from_fn(move |out| match (self, self.class(a)) {
            (_, FloatClass::SignalingNan | FloatClass::QuietNan) => out.write_str("NaN"),
            (_, FloatClass::Infinite) => out.write_str(if self.is_negative(a) { "-inf" } else { "inf" }),
            (Self::Single, _) => write!(out, "{:?}", f32::from_bits(a as u32)),
            (Self::Double, _) => write!(out, "{:?}", f64::from_bits(a as u64)),
            _ => with_soft!(self, Soft => write!(out, "{}", Soft::from_bits(a))),
        })
    }
}
