//! The functions of `<math.h>` whose last bit may differ between libraries.
//!
//! `float` and `double` use the platform's library wherever Rust's standard library reaches it, so that results equal
//! those of a native run on the same system. Its `cbrt` is its own. A `long double` result is correctly rounded.

use llvet_machine::Pointer;
use llvet_semantics::Scalar;
use llvet_semantics::float::{Elementary, FloatClass, Format, Wide};

use super::{Math, Zero, in_every_precision};
use crate::call::{Errno, LibraryResult, Table, Variables, on_linux, portable, sig};

/// Where a function's values come from.
enum Definition {
    /// It is also an intrinsic.
    Shared(Elementary),
    /// A function for `float`, one for `double` and one for the wider formats.
    Own(fn(f32, f32) -> f32, fn(f64, f64) -> f64, fn(Wide, Wide) -> Wide),
}

impl From<Elementary> for Definition {
    fn from(function: Elementary) -> Self {
        Self::Shared(function)
    }
}

/// The [`Definition`] that is a method of all three types, or three functions.
macro_rules! function {
    ($method:ident) => {
        function!(f32::$method, f64::$method, Wide::$method)
    };
    ($single:expr, $double:expr, $wide:expr) => {
        Definition::Own(|x, _| $single(x), |x, _| $double(x), |x, _| $wide(x))
    };
}

pub(crate) const FUNCTIONS: Table = in_every_precision![
    portable("sin", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Sin.into())),
    portable("cos", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Cos.into())),
    portable("tan", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Tan.into())),
    portable("asin", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Asin.into())),
    portable("acos", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Acos.into())),
    portable("atan", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Atan.into())),
    portable("sinh", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Sinh.into())),
    portable("cosh", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Cosh.into())),
    portable("tanh", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Tanh.into())),
    portable("asinh", sig!(fn(Real) -> Real), |m| unary(m, function!(single::asinh, double::asinh, Wide::asinh))),
    portable("acosh", sig!(fn(Real) -> Real), |m| unary(m, function!(single::acosh, double::acosh, Wide::acosh))),
    portable("atanh", sig!(fn(Real) -> Real), |m| pole(m, function!(single::atanh, double::atanh, Wide::atanh))),
    portable("exp", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp)),
    portable("exp2", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp2)),
    portable("exp10", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp10)),
    portable("expm1", sig!(fn(Real) -> Real), |m| unary(m, function!(exp_m1))),
    portable("log", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log.into())),
    portable("log2", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log2.into())),
    portable("log10", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log10.into())),
    portable("log1p", sig!(fn(Real) -> Real), |m| pole(m, function!(ln_1p))),
    portable("cbrt", sig!(fn(Real) -> Real), |m| unary(m, function!(cbrt))),
    portable("erf", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::erff, libm::erf, Wide::erf))),
    portable("erfc", sig!(fn(Real) -> Real), |m| nonzero(m, function!(libm::erfcf, libm::erfc, Wide::erfc))),
    portable("tgamma", sig!(fn(Real) -> Real), |m| {
        let (x, format) = (m.operand(0)?, m.format);
        let result = evaluate(format, &function!(libm::tgammaf, gamma, Wide::tgamma), x, 0);
        let result = if m.is_domain_error(result, &[x]) { result & !format.sign() } else { result };
        m.give_approximation(result, &[x], Zero::Underflows)
    }),
    portable("lgamma", sig!(fn(Real) -> Real), shared_log_gamma),
    on_linux("gamma", sig!(fn(Real) -> Real), shared_log_gamma),
    portable("j0", sig!(fn(Real) -> Real), |m| bessel(m, Bessel::First, 0, 0)),
    portable("j1", sig!(fn(Real) -> Real), |m| bessel(m, Bessel::First, 1, 0)),
    portable("y0", sig!(fn(Real) -> Real), |m| bessel(m, Bessel::Second, 0, 0)),
    portable("y1", sig!(fn(Real) -> Real), |m| bessel(m, Bessel::Second, 1, 0)),
    on_linux("jn", sig!(fn(Int, Real) -> Real), |m| bessel_of_order(m, Bessel::First)),
    on_linux("yn", sig!(fn(Int, Real) -> Real), |m| bessel_of_order(m, Bessel::Second)),
    portable("atan2", sig!(fn(Real, Real) -> Real), |m| {
        let (y, x) = (m.operand(0)?, m.operand(1)?);
        m.give_approximation(m.format.elementary(Elementary::Atan2, y, x), &[y, x], Zero::Underflows)
    }),
    portable("hypot", sig!(fn(Real, Real) -> Real), |m| {
        let sides = [m.operand(0)?, m.operand(1)?];
        hypot(m, sides)
    }),
    portable("pow", sig!(fn(Real, Real) -> Real), |m| {
        let operands = [m.operand(0)?, m.operand(1)?];
        power(m, Elementary::Pow, &operands)
    }),
    portable("sincos", sig!(fn(Real, Ptr, Ptr)), |m| {
        let x = m.operand(0)?;
        for (index, function) in [(1, Elementary::Sin), (2, Elementary::Cos)] {
            let (place, value) = (m.c.pointer(index)?, m.format.elementary(function, x, 0));
            let value = m.approximation(value, &[x], Zero::IsExact)?;
            m.c.guest.store(place, &Scalar::defined(m.bits(value)))?;
        }
        m.c.give(())
    }),
];

pub(crate) const OTHERS: Table = &[
    on_linux("lgamma_r", sig!(fn(Double, Ptr) -> Double), |c| Math::run(c, 64, reentrant_log_gamma)),
    on_linux("lgammaf_r", sig!(fn(Float, Ptr) -> Float), |c| Math::run(c, 32, reentrant_log_gamma)),
    on_linux("lgammal_r", sig!(fn(LongDouble, Ptr) -> LongDouble), |c| Math::run_long(c, reentrant_log_gamma)),
];

pub(crate) const VARIABLES: Variables = &[("signgam", |c| c.variable("signgam", 4, |_, _| Ok(())))];

#[inline]
fn evaluate(format: Format, function: &Definition, x: u128, y: u128) -> u128 {
    match (function, format) {
        (&Definition::Shared(function), _) => format.elementary(function, x, y),
        (Definition::Own(single, ..), Format::Single) => {
            single(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits().into()
        }
        (Definition::Own(_, double, _), Format::Double) => {
            double(f64::from_bits(x as u64), f64::from_bits(y as u64)).to_bits().into()
        }
        (Definition::Own(.., wide), _) => format.nearest(wide(Wide::of(format, x), Wide::of(format, y)), &[x, y]),
    }
}

fn unary(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let x = m.operand(0)?;
    m.give_approximation(evaluate(m.format, &function, x, 0), &[x], Zero::IsExact)
}

fn nonzero(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let x = m.operand(0)?;
    m.give_approximation(evaluate(m.format, &function, x, 0), &[x], Zero::Underflows)
}

fn power_of_base(m: &mut Math<'_, '_>, function: Elementary) -> LibraryResult {
    let x = m.operand(0)?;
    power(m, function, &[x])
}

/// Whether a `float` was rounded up to the least one, which glibc counts as an underflow.
pub(super) fn is_barely_above_zero(format: Format, function: Elementary, [x, y]: [u128; 2], result: u128) -> bool {
    format == Format::Single && format.rank(result) == 1 && {
        let [x, y, least] = [x, y, 1].map(|value| format.convert(value, Format::Double));
        Format::Double.elementary(function, x, y) & !Format::Double.sign() < least
    }
}

fn power(m: &mut Math<'_, '_>, function: Elementary, operands: &[u128]) -> LibraryResult {
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let result = m.format.elementary(function, x, y);
    if is_barely_above_zero(m.format, function, [x, y], result) {
        m.c.set_errno(Errno::RANGE)?;
    }
    m.give_approximation(result, operands, Zero::Underflows)
}

pub(super) fn hypot(m: &mut Math<'_, '_>, sides @ [x, y]: [u128; 2]) -> LibraryResult {
    let length = evaluate(m.format, &Definition::Own(f32::hypot, f64::hypot, Wide::hypot), x, y);
    m.give_approximation(length, &sides, Zero::IsExact)
}

/// The inverse hyperbolic functions in terms of logarithms, in the ranges that glibc uses each form for.
macro_rules! inverse_hyperbolic {
    ($module:ident, $float:ident, $asinh_limit:literal) => {
        mod $module {
            use std::$float::consts::LN_2;

            /// From here on, 1 is lost beside a square.
            const LARGE: $float = (1 << 28) as $float;

            pub(super) fn asinh(x: $float) -> $float {
                let (size, limit) = (x.abs(), (1 << $asinh_limit) as $float);
                let magnitude = match size {
                    _ if size < limit.recip() => size,
                    _ if size > limit => size.ln() + LN_2,
                    ..=2.0 => (size + x * x / (1.0 + (1.0 + x * x).sqrt())).ln_1p(),
                    _ => (2.0 * size + 1.0 / ((x * x + 1.0).sqrt() + size)).ln(),
                };
                magnitude.copysign(x)
            }

            pub(super) fn acosh(x: $float) -> $float {
                let excess = x - 1.0;
                match x {
                    ..1.0 => -$float::NAN,
                    ..=2.0 => (excess + (2.0 * excess + excess * excess).sqrt()).ln_1p(),
                    ..LARGE => (2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt())).ln(),
                    _ => x.ln() + LN_2,
                }
            }

            pub(super) fn atanh(x: $float) -> $float {
                let (size, twice) = (x.abs(), 2.0 * x.abs());
                match size {
                    _ if size < LARGE.recip() || x.is_nan() => x * 1.0,
                    ..0.5 => (0.5 * (twice + twice * size / (1.0 - size)).ln_1p()).copysign(x),
                    ..=1.0 => (0.5 * (twice / (1.0 - size)).ln_1p()).copysign(x),
                    _ => -$float::NAN,
                }
            }
        }
    };
}

inverse_hyperbolic!(single, f32, 15);
inverse_hyperbolic!(double, f64, 28);

/// Factorials are worked out, so that they are correctly rounded.
fn gamma(x: f64) -> f64 {
    if x.fract() != 0.0 || !(1.0..=171.0).contains(&x) {
        return libm::tgamma(x);
    }
    (1..x as i32).fold(Wide::ONE, |product, factor| product * Wide::from(factor)).to_f64()
}

fn shared_log_gamma(m: &mut Math<'_, '_>) -> LibraryResult {
    // Threads may race on `signgam` unnoticed unless the program names it.
    let sign = m.c.existing_variable("signgam");
    log_gamma(m, sign)
}

fn reentrant_log_gamma(m: &mut Math<'_, '_>) -> LibraryResult {
    let sign = m.c.pointer(1)?;
    log_gamma(m, Some(sign))
}

/// Also stores the sign of the gamma function, if there is a place for it.
fn log_gamma(m: &mut Math<'_, '_>, sign: Option<Pointer>) -> LibraryResult {
    let (x, format) = (m.operand(0)?, m.format);
    // The `libm` crate loses digits near the zeros on the negative side.
    let (result, is_negative) = match format {
        Format::Single | Format::Double if !format.is_negative(x) => {
            (evaluate(format, &function!(libm::lgammaf, libm::lgamma, std::convert::identity), x, 0), false)
        }
        _ => {
            let (logarithm, is_negative) = Wide::of(format, x).lgamma();
            (format.nearest(logarithm, &[x]), is_negative)
        }
    };
    if let Some(sign) = sign {
        m.c.store_int(sign, if is_negative { -1 } else { 1 })?;
    }
    if format.is_negative(x) && format.class(result) == FloatClass::Infinite && m.is_finite(x) {
        return m.give_pole(result);
    }
    m.give_approximation(result, &[x], Zero::IsExact)
}

/// For a function that cannot overflow.
fn pole(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let x = m.operand(0)?;
    let result = evaluate(m.format, &function, x, 0);
    if m.format.class(result) == FloatClass::Infinite && m.is_finite(x) {
        return m.give_pole(result);
    }
    m.give_approximation(result, &[x], Zero::IsExact)
}

#[derive(Clone, Copy, PartialEq)]
enum Bessel {
    First,
    Second,
}

fn bessel_of_order(m: &mut Math<'_, '_>, kind: Bessel) -> LibraryResult {
    /// The work grows with the order.
    const MAX_ORDER: u32 = 10_000;
    let order = m.c.int(0)?;
    if order.unsigned_abs() > MAX_ORDER {
        return Err(m.c.unsupported(format_args!("of an order beyond {MAX_ORDER}")).into());
    }
    bessel(m, kind, order, 1)
}

/// The operand is the argument `index`.
fn bessel(m: &mut Math<'_, '_>, kind: Bessel, order: i32, index: usize) -> LibraryResult {
    let (x, format) = (m.operand(index)?, m.format);
    let result = if let Format::Single | Format::Double = format {
        let function = if kind == Bessel::First { libm::jn } else { libm::yn };
        let result = function(order, f64::from_bits(format.convert(x, Format::Double) as u64));
        Format::Double.convert(result.to_bits().into(), format)
    } else {
        let function = if kind == Bessel::First { Wide::jn } else { Wide::yn };
        format.nearest(function(Wide::of(format, x), order), &[x])
    };
    m.give_approximation(result, &[x], Zero::Underflows)
}
