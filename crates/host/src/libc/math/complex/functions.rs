//! The complex functions, by formulas in which nothing cancels. Those of the inverse functions are Kahan's.

use std::ops::{Add, Div, Mul, Neg, Sub};

use llvet_semantics::float::{Format, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    Asin,
    Acos,
    Atan,
    Asinh,
    Acosh,
    Atanh,
}

macro_rules! real_numbers {
    (unary: $($unary:ident)*; binary: $($binary:ident)*) => {
        /// A type that the formulas can be worked in.
        pub(super) trait Real:
            Copy + PartialOrd + Neg<Output = Self> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
            + Div<Output = Self>
        {
            const ZERO: Self;

            fn of(value: f64) -> Self;
            /// `x * x + y * y - 1`, rounded once.
            fn norm_less_one(x: Self, y: Self) -> Self;
            $(fn $unary(self) -> Self;)*
            $(fn $binary(self, other: Self) -> Self;)*
        }

        real_numbers!(@ f32, 0.0, |value| value as f32, |x: f32, y: f32| f64::norm_less_one(x.into(), y.into()) as f32, [$($unary)*] [$($binary)*]);
        real_numbers!(@ f64, 0.0, |value| value, double_norm_less_one, [$($unary)*] [$($binary)*]);
        real_numbers!(@ Wide, Wide::ZERO, Wide::from, wide_norm_less_one, [$($unary)*] [$($binary)*]);
    };
    (@ $type:ty, $zero:expr, $of:expr, $norm:expr, [$($unary:ident)*] [$($binary:ident)*]) => {
        impl Real for $type {
            const ZERO: Self = $zero;

            fn of(value: f64) -> Self { $of(value) }
            fn norm_less_one(x: Self, y: Self) -> Self { $norm(x, y) }
            $(fn $unary(self) -> Self { <$type>::$unary(self) })*
            $(fn $binary(self, other: Self) -> Self { <$type>::$binary(self, other) })*
        }
    };
}

real_numbers!(unary: abs sqrt exp ln ln_1p sin cos sinh cosh asinh; binary: copysign hypot atan2);

fn wide_norm_less_one(x: Wide, y: Wide) -> Wide {
    let (large, small) = if x.abs() < y.abs() { (y, x) } else { (x, y) };
    large * large - Wide::ONE + small * small
}

fn double_norm_less_one(x: f64, y: f64) -> f64 {
    f64::from_bits(wide_norm_less_one(x.into(), y.into()).nearest(Format::Double) as u64)
}

fn swapped<T>([x, y]: [T; 2]) -> [T; 2] {
    [y, x]
}

impl Function {
    /// The part of `z` in which the function's formula grows exponentially; zero if there is none.
    pub(super) fn exponent<T: Real>(self, [x, y]: [T; 2]) -> T {
        match self {
            Self::Exp | Self::Sinh | Self::Cosh | Self::Tanh => x,
            Self::Sin | Self::Cos | Self::Tan => y,
            _ => T::ZERO,
        }
    }

    /// The value at a finite number, if `T` has the range for every step.
    pub(super) fn of<T: Real>(self, z: [T; 2]) -> [T; 2] {
        self.by_symmetry(z, Self::by_formula)
    }

    /// The value anywhere, with the infinities and NaNs of C's Annex G.
    pub(super) fn of_any(self, z: [Wide; 2]) -> [Wide; 2] {
        self.by_symmetry(z, |function, z| function.at_special(z).unwrap_or_else(|| function.at_limit(z)))
    }

    /// Reduces the function to one that `base` knows.
    fn by_symmetry<T: Real>(self, z @ [x, y]: [T; 2], base: impl Fn(Self, [T; 2]) -> [T; 2]) -> [T; 2] {
        match self {
            Self::Sin => swapped(base(Self::Sinh, swapped(z))),
            Self::Cos => base(Self::Cosh, [-y, x]),
            Self::Tan => swapped(base(Self::Tanh, swapped(z))),
            Self::Asinh => swapped(base(Self::Asin, swapped(z))),
            Self::Atan => swapped(base(Self::Atanh, swapped(z))),
            Self::Acosh => {
                let [angle, height] = base(Self::Acos, z);
                let is_nan = y.partial_cmp(&T::ZERO).is_none();
                [height.abs(), if is_nan { angle } else { angle.copysign(y) }]
            }
            _ => base(self, z),
        }
    }

    fn by_formula<T: Real>(self, z @ [x, y]: [T; 2]) -> [T; 2] {
        let [half, one, two] = [0.5, 1.0, 2.0].map(T::of);
        match self {
            Self::Sqrt => sqrt(z),
            Self::Exp => [x.exp() * y.cos(), x.exp() * y.sin()],
            Self::Log => {
                // Near 1 the logarithm lies in the digits that `hypot` rounds away.
                let is_near_one =
                    x * x + y * y >= half && (x.abs() <= one && y.abs() < two || y.abs() <= one && x.abs() < two);
                [if is_near_one { half * T::norm_less_one(x, y).ln_1p() } else { x.hypot(y).ln() }, y.atan2(x)]
            }
            Self::Sinh => [x.sinh() * y.cos(), x.cosh() * y.sin()],
            Self::Cosh => [x.cosh() * y.cos(), x.sinh() * y.sin()],
            Self::Tanh => {
                let divisor = x.sinh() * x.sinh() + y.cos() * y.cos();
                [x.sinh() * x.cosh() / divisor, y.sin() * y.cos() / divisor]
            }
            Self::Atanh => {
                let distance = (one - x.abs()) * (one - x.abs()) + y * y;
                let real = half * half * (two * two * x.abs() / distance).ln_1p();
                [real.copysign(x), half * (two * y).atan2(T::ZERO - T::norm_less_one(x, y))]
            }
            _ => {
                let ([a, b], [c, d]) = (sqrt([one - x, -y]), sqrt([one + x, y]));
                let height = (a * d - b * c).asinh();
                if self == Self::Asin { [x.atan2(a * c - b * d), height] } else { [two * a.atan2(c), -height] }
            }
        }
    }

    /// The formula, with a number beyond every format in place of an infinity.
    fn at_limit(self, z: [Wide; 2]) -> [Wide; 2] {
        let huge = Wide::power_of_two(1 << 20);
        let [x, y] = self.by_formula(z.map(|part| if part.is_infinite() { huge.copysign(part) } else { part }));
        // A logarithm brings that number back into range.
        match self {
            _ if z.iter().all(|part| part.is_finite()) => [x, y],
            Self::Log => [Wide::INFINITY, y],
            Self::Asin | Self::Acos => [x, Wide::INFINITY.copysign(y)],
            _ => [x, y],
        }
    }

    /// The value where no limit gives it. A sign that C leaves open is glibc's.
    fn at_special(self, [x, y]: [Wide; 2]) -> Option<[Wide; 2]> {
        let (nan, infinity, zero, right_angle) = (Wide::NAN, Wide::INFINITY, Wide::ZERO, Wide::pi().scale(-1));
        let is_periodic = matches!(self, Self::Exp | Self::Sinh | Self::Cosh | Self::Tanh);
        let is_infinite = x.is_infinite() || y.is_infinite();
        Some(match self {
            Self::Sqrt if y.is_infinite() => [infinity, y],
            _ if !(x.is_nan() || y.is_nan() || is_periodic && y.is_infinite()) => return None,
            _ if is_periodic && y.is_zero() => [nan, y],
            Self::Sqrt if x == -infinity => [nan, infinity.copysign(y)],
            Self::Exp if x == -infinity => [zero, zero.copysign(y)],
            Self::Tanh if x.is_infinite() => [Wide::ONE.copysign(x), zero.copysign(y)],
            Self::Sqrt | Self::Exp | Self::Sinh | Self::Cosh if x.is_infinite() => [infinity, nan],
            Self::Sinh | Self::Tanh | Self::Asin | Self::Atanh if x.is_zero() => [x, nan],
            Self::Cosh if x.is_zero() => [nan, zero],
            Self::Log if is_infinite => [infinity, nan],
            Self::Asin if is_infinite => [nan, infinity.copysign(y)],
            Self::Acos if is_infinite => [nan, -infinity.copysign(y)],
            Self::Acos if x.is_zero() => [right_angle, nan],
            Self::Atanh if is_infinite => [zero.copysign(x), if y.is_nan() { nan } else { right_angle.copysign(y) }],
            _ => [nan, nan],
        })
    }
}

fn sqrt<T: Real>([x, y]: [T; 2]) -> [T; 2] {
    let half = T::of(0.5);
    let large = (half * (x.hypot(y) + x.abs())).sqrt();
    let small = if x == T::ZERO { large } else { half * (y.abs() / large) };
    if x > T::ZERO { [large, small.copysign(y)] } else { [small, large.copysign(y)] }
}
