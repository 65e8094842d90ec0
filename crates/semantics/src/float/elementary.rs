//! The transcendental functions. LangRef ties them to the C library, whose last bit may differ between systems.

use std::f64::consts::PI;

use super::{Format, Wide};

/// A transcendental function of one operand, or of two for `Pow` and `Atan2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry the C library's names")]
pub enum Elementary {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    SinPi,
    CosPi,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    Atan2,
}

impl Elementary {
    /// Whether it takes two operands.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pow | Self::Atan2)
    }

    /// The function for `x86_fp80`, if it is known for every operand.
    fn extended(self) -> Option<fn(Wide, Wide) -> Wide> {
        Some(match self {
            Self::Exp => |x, _| x.exp(),
            Self::Exp2 => |x, _| x.exp2(),
            Self::Log => |x, _| x.ln(),
            Self::Log2 => |x, _| x.log2(),
            Self::Log10 => |x, _| x.log10(),
            Self::Pow => Wide::powf,
            _ => return None,
        })
    }

    fn apply(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::SinPi if x.fract() == 0.0 => 0.0f64.copysign(x),
            Self::SinPi => sine_of_half_turns(x, 0.0),
            Self::CosPi => sine_of_half_turns(x, 1.0) + 0.0,
            Self::Exp => libm::exp(x),
            Self::Exp2 => libm::exp2(x),
            Self::Exp10 => libm::exp10(x),
            Self::Log => libm::log(x),
            Self::Log2 => libm::log2(x),
            Self::Log10 => libm::log10(x),
            Self::Pow => libm::pow(x, y),
            Self::Atan2 => libm::atan2(x, y),
        }
    }
}

/// `sin(pi * x)`, `quarters` quarter turns on. Whole quarter turns come off exactly, before `pi` brings an error in.
fn sine_of_half_turns(x: f64, quarters: f64) -> f64 {
    let within_turn = x % 2.0;
    let whole = (within_turn * 2.0).round();
    let angle = (within_turn - whole / 2.0) * PI;
    match (whole + quarters) as i32 & 3 {
        0 => libm::sin(angle),
        1 => libm::cos(angle),
        2 => -libm::sin(angle),
        _ => -libm::cos(angle),
    }
}

impl Format {
    /// Whether [`Format::elementary`] has the full precision of this format.
    pub fn has_elementary(self, function: Elementary) -> bool {
        if self == Self::X87 { function.extended().is_some() } else { self != Self::Quad }
    }

    /// `function` of `a`, and of `b` if it takes two operands.
    pub fn elementary(self, function: Elementary, a: u128, b: u128) -> u128 {
        let [x, y] = [a, b].map(|operand| f64::from_bits(self.convert(operand, Self::Double) as u64));
        let result = match function.extended().filter(|_| self == Self::X87) {
            Some(extended) => extended(Wide::from_x87(a), Wide::from_x87(b)).to_x87(),
            None => Self::Double.convert(function.apply(x, y).to_bits().into(), self),
        };
        self.settle(result, &[a, b][..1 + usize::from(function.is_binary())])
    }
}
