//! A thread's rounding direction and exception flags.
//!
//! Every operation follows the environment as the processor would if it ran the operation where it stands. Where the
//! flags would depend on the code that a compiler or a library picks, they become unknown, and reading one ends the run.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use super::{FloatClass, Format, Round, Wide};

/// A set of exceptions, with the bits that x86 gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exceptions(pub u32);

#[allow(missing_docs, reason = "the constants carry the names of IEEE 754")]
impl Exceptions {
    pub const NONE: Self = Self(0);
    pub const INVALID: Self = Self(1);
    /// A subnormal operand, which only x86's own registers show.
    pub const DENORMAL: Self = Self(2);
    pub const DIVIDE_BY_ZERO: Self = Self(4);
    pub const OVERFLOW: Self = Self(8);
    pub const UNDERFLOW: Self = Self(16);
    pub const INEXACT: Self = Self(32);
    pub const ALL: Self = Self(63);

    /// Whether it shares any with `other`.
    pub fn has(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The same if `condition` holds, and otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Exceptions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Exceptions {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Exceptions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Exceptions {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

/// The directions that a processor has, in the order of x86's encoding.
pub const X86_DIRECTIONS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardNegative, Round::TowardPositive, Round::TowardZero];

/// The floating-point environment. No exception ever traps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// For every format but `x86_fp80`.
    pub main: Unit,
    /// For `x86_fp80`.
    pub x87: Unit,
}

impl Environment {
    /// The part that operations on `format` use.
    pub fn unit(&mut self, format: Format) -> &mut Unit {
        if format == Format::X87 { &mut self.x87 } else { &mut self.main }
    }

    /// Sets the direction for every format.
    pub fn set_rounding(&mut self, direction: Round) {
        (self.main.rounding, self.x87.rounding) = (direction, direction);
    }
}

/// The modes and flags of one arithmetic unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The direction of rounding.
    pub rounding: Round,
    /// The flags that are known to be set.
    pub raised: Exceptions,
    /// The flags that may be set too.
    pub unknown: Exceptions,
    /// Whether a tiny `float` or `double` result becomes zero.
    pub flushes_results: bool,
    /// Whether a subnormal `float` or `double` operand counts as zero.
    pub flushes_operands: bool,
}

impl Default for Unit {
    fn default() -> Self {
        Self {
            rounding: Round::NearestTiesToEven,
            raised: Exceptions::NONE,
            unknown: Exceptions::NONE,
            flushes_results: false,
            flushes_operands: false,
        }
    }
}

/// An operation that IEEE 754 rounds once, with its operands.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants carry the names of `Format`'s methods")]
pub enum Exact {
    Sum(u128, u128),
    Difference(u128, u128),
    Product(u128, u128),
    Quotient(u128, u128),
    Fma(u128, u128, u128),
    Sqrt(u128),
    Ldexp(u128, i32),
    Convert(u128),
}

impl Exact {
    /// The result in the default environment. Only a conversion has a format `to` of its own.
    #[inline]
    pub fn by_default(self, from: Format, to: Format) -> u128 {
        match self {
            Self::Sum(a, b) => from.sum(a, b),
            Self::Difference(a, b) => from.difference(a, b),
            Self::Product(a, b) => from.product(a, b),
            Self::Quotient(a, b) => from.quotient(a, b),
            Self::Fma(a, b, c) => from.fma(a, b, c),
            Self::Sqrt(a) => from.sqrt(a),
            Self::Ldexp(a, power) => from.ldexp(a, power),
            Self::Convert(a) => from.convert(a, to),
        }
    }

    fn value(self, format: Format, direction: Round) -> Wide {
        let wide = |a| Wide::of(format, a);
        // Terms that cancel give a negative zero only when rounding downward.
        let sum = |a: Wide, b: Wide| if direction == Round::TowardNegative { -(-a - b) } else { a + b };
        match self {
            Self::Sum(a, b) => sum(wide(a), wide(b)),
            Self::Difference(a, b) => sum(wide(a), -wide(b)),
            Self::Product(a, b) => wide(a) * wide(b),
            Self::Quotient(a, b) => wide(a) / wide(b),
            Self::Fma(a, b, c) => sum(wide(a) * wide(b), wide(c)),
            Self::Sqrt(a) => wide(a).sqrt(),
            Self::Ldexp(a, power) => wide(a).scale(power.into()),
            Self::Convert(a) => wide(a),
        }
    }
}

const CSR_FLUSHES_OPERANDS: u32 = 1 << 6;
const CSR_MASKS: u32 = Exceptions::ALL.0 << 7;
const CSR_ROUNDING_SHIFT: u32 = 13;
const CSR_FLUSHES_RESULTS: u32 = 1 << 15;

impl Unit {
    /// The flags that may be set or clear.
    pub fn doubtful(self) -> Exceptions {
        self.unknown & !self.raised
    }

    /// The index of the direction in [`X86_DIRECTIONS`].
    pub fn x86_rounding(self) -> u32 {
        X86_DIRECTIONS.iter().position(|&direction| direction == self.rounding).unwrap_or(0) as u32
    }

    /// The unit that a value of x86's MXCSR describes. `None` if it lets an exception trap, or sets a reserved bit.
    pub fn from_mxcsr(bits: u32) -> Option<Self> {
        (bits & CSR_MASKS == CSR_MASKS && bits >> 16 == 0).then(|| Self {
            rounding: X86_DIRECTIONS[(bits >> CSR_ROUNDING_SHIFT & 3) as usize],
            raised: Exceptions(bits) & Exceptions::ALL,
            unknown: Exceptions::NONE,
            flushes_results: bits & CSR_FLUSHES_RESULTS != 0,
            flushes_operands: bits & CSR_FLUSHES_OPERANDS != 0,
        })
    }

    /// The value of MXCSR, with the doubtful flags clear.
    pub fn mxcsr(self) -> u32 {
        let operands = if self.flushes_operands { CSR_FLUSHES_OPERANDS } else { 0 };
        let results = if self.flushes_results { CSR_FLUSHES_RESULTS } else { 0 };
        self.raised.0 | operands | CSR_MASKS | self.x86_rounding() << CSR_ROUNDING_SHIFT | results
    }

    /// Raises what any arithmetic does: it is invalid to use a signaling NaN, or to make a NaN from numbers.
    pub fn note_operands(&mut self, format: Format, operands: &[u128], makes_nan: bool) {
        let has = |class| operands.iter().any(|&a| format.class(a) == class);
        self.raised |=
            Exceptions::INVALID.when(has(FloatClass::SignalingNan) || makes_nan && !has(FloatClass::QuietNan));
        self.unknown |= Exceptions::DENORMAL.when(has(FloatClass::Subnormal));
    }

    /// The result of `operation`, with the flags that its rounding or a division by zero raises.
    pub fn compute(&mut self, operation: Exact, from: Format, to: Format) -> u128 {
        let usual = operation.by_default(from, to);
        // Most operations can raise nothing new.
        let is_ordinary = to.class(usual) == FloatClass::Normal && to.rank(usual) > 1 << to.fraction_bits();
        if is_ordinary && self.rounding == Round::NearestTiesToEven && self.raised.has(Exceptions::INEXACT) {
            return usual;
        }
        match operation {
            Exact::Quotient(a, b) if from.class(b) == FloatClass::Zero => {
                let is_pole = matches!(from.class(a), FloatClass::Normal | FloatClass::Subnormal);
                self.raised |= Exceptions::DIVIDE_BY_ZERO.when(is_pole);
            }
            // Processors differ on whether zero times infinity is invalid when a NaN is added.
            Exact::Fma(a, b, c) if from.is_nan(c) && !from.is_nan(a) && !from.is_nan(b) => {
                self.unknown |= Exceptions::INVALID.when(from.is_nan(from.product(a, b)));
            }
            _ => {}
        }
        if to.is_nan(usual) { usual } else { self.round(operation.value(from, self.rounding), to) }
    }

    /// An exact value in `format`.
    pub fn round(&mut self, value: Wide, format: Format) -> u128 {
        let (result, mut raised) = value.rounded(format, self.rounding);
        let is_tiny = raised.has(Exceptions::UNDERFLOW) || format.class(result) == FloatClass::Subnormal;
        if is_tiny && format.class(result) == FloatClass::Normal {
            // AArch64 judges tininess before rounding, and x86 after rounding with an unbounded exponent.
            let doubled = value.scale(1).rounded(format, self.rounding).0;
            if format.rank(doubled) == 2 << format.fraction_bits() {
                self.unknown |= Exceptions::UNDERFLOW;
                self.raised |= Exceptions::INEXACT;
                return result;
            }
        }
        let is_flushed = is_tiny && self.flushes_results && matches!(format, Format::Single | Format::Double);
        raised |= (Exceptions::UNDERFLOW | Exceptions::INEXACT).when(is_flushed);
        self.raised |= raised;
        if is_flushed { result & format.sign() } else { result }
    }

    /// Notes that a library has approximated a function of `operands`. Says whether the result is known to be
    /// that of the default environment.
    ///
    /// The caller tells an overflow from a pole, and an underflow to zero from an exact zero.
    pub fn note_approximation(&mut self, format: Format, operands: &[u128], result: u128, range: Exceptions) -> bool {
        self.note_operands(format, operands, format.is_nan(result));
        let is_tiny = |a| format.rank(a) != 0 && format.rank(a) >> format.fraction_bits() < 2;
        // A library may underflow on its way from an operand whose square is tiny, or to such a result.
        let is_nearly_tiny = |a| {
            format.rank(a) != 0 && !format.is_nan(a) && format.rank(format.product(a, a)) >> format.fraction_bits() == 0
        };
        let is_exact = format.is_nan(result) || range == Exceptions::DIVIDE_BY_ZERO;
        self.raised |= range | Exceptions::INEXACT.when(range.has(Exceptions::OVERFLOW | Exceptions::UNDERFLOW));
        self.unknown |= Exceptions::INEXACT.when(!is_exact);
        self.unknown |= Exceptions::UNDERFLOW.when(operands.iter().copied().chain([result]).any(is_nearly_tiny));
        let flushes = self.flushes_operands || self.flushes_results;
        self.rounding == Round::NearestTiesToEven && !(flushes && operands.iter().copied().chain([result]).any(is_tiny))
    }
}
