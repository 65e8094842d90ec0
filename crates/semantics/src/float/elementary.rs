//! The transcendental functions that have an intrinsic. LangRef gives each the value of the C library's function, so
//! this is the one definition of both.
//!
//! `float` and `double` come from the platform's own library, by way of Rust's. Their last bit may differ between
//! systems, and equals that of a native run on the same system. The wider formats are correctly rounded.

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

/// The table of the functions on `f32` or `f64`.
macro_rules! from_platform {
    ($function:expr, $x:ident, $y:ident, $float:ty) => {
        match $function {
            Elementary::Sin => $x.sin(),
            Elementary::Cos => $x.cos(),
            Elementary::Tan => $x.tan(),
            Elementary::Asin => $x.asin(),
            Elementary::Acos => $x.acos(),
            Elementary::Atan => $x.atan(),
            Elementary::Sinh => $x.sinh(),
            Elementary::Cosh => $x.cosh(),
            Elementary::Tanh => $x.tanh(),
            Elementary::SinPi => sin_pi($x.into()) as $float,
            Elementary::CosPi => cos_pi($x.into()) as $float,
            Elementary::Exp => $x.exp(),
            Elementary::Exp2 => $x.exp2(),
            Elementary::Exp10 => <$float>::powf(10.0, $x),
            Elementary::Log => $x.ln(),
            Elementary::Log2 => $x.log2(),
            Elementary::Log10 => $x.log10(),
            Elementary::Pow => $x.powf($y),
            Elementary::Atan2 => $x.atan2($y),
        }
    };
}

impl Elementary {
    /// Whether it takes two operands.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pow | Self::Atan2)
    }

    fn of_single(self, x: f32, y: f32) -> f32 {
        from_platform!(self, x, y, f32)
    }

    fn of_double(self, x: f64, y: f64) -> f64 {
        from_platform!(self, x, y, f64)
    }

    fn of_wide(self, x: Wide, y: Wide) -> Wide {
        match self {
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::SinPi => x.sin_pi(),
            Self::CosPi => x.cos_pi(),
            Self::Exp => x.exp(),
            Self::Exp2 => x.exp2(),
            Self::Exp10 => x.exp10(),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Pow => x.powf(y),
            Self::Atan2 => x.atan2(y),
        }
    }
}

fn sin_pi(x: f64) -> f64 {
    if x.fract() == 0.0 { 0.0f64.copysign(x) } else { sine_of_half_turns(x, 0.0) }
}

fn cos_pi(x: f64) -> f64 {
    // The sum turns a negative zero into a positive one.
    sine_of_half_turns(x, 1.0) + 0.0
}

/// `sin(pi * x)`, `quarters` quarter turns on. Whole quarter turns come off exactly, before `pi` brings an error in.
fn sine_of_half_turns(x: f64, quarters: f64) -> f64 {
    let within_turn = x % 2.0;
    let whole = (within_turn * 2.0).round();
    let angle = (within_turn - whole / 2.0) * PI;
    match (whole + quarters) as i32 & 3 {
        0 => angle.sin(),
        1 => angle.cos(),
        2 => -angle.sin(),
        _ => -angle.cos(),
    }
}

impl Format {
    /// `function` of `a`, and of `b` if it takes two operands.
    pub fn elementary(self, function: Elementary, a: u128, b: u128) -> u128 {
        match self {
            Self::Single => function.of_single(f32::from_bits(a as u32), f32::from_bits(b as u32)).to_bits().into(),
            Self::Double => function.of_double(f64::from_bits(a as u64), f64::from_bits(b as u64)).to_bits().into(),
            Self::X87 | Self::Quad => {
                use Elementary::{Acos, Asin, Log, Log2, Log10};
                let result = self.nearest(function.of_wide(Wide::of(self, a), Wide::of(self, b)), &[a, b]);
                // Outside their domain, glibc gives a positive NaN for these.
                let is_positive =
                    matches!(function, Asin | Acos | Log | Log2 | Log10) && self.is_nan(result) && !self.is_nan(a);
                if is_positive { result & !self.sign() } else { result }
            }
            // The library has no narrower function, so compiled code calls that of `float`.
            _ => {
                let [a, b] = [a, b].map(|operand| self.convert(operand, Self::Single));
                Self::Single.convert(Self::Single.elementary(function, a, b), self)
            }
        }
    }

    /// The value nearest to an approximation of a function of `operands`, or the NaN that those give.
    pub fn nearest(self, approximation: Wide, operands: &[u128]) -> u128 {
        self.settle(approximation.nearest(self), operands)
    }
}
