//! The functions of `<math.h>` whose last bit may differ between libraries.
//!
//! `float` and `double` use the platform's library wherever Rust's standard library reaches it, so that results equal
//! those of a native run on the same system. Its `cbrt` is its own, and correctly rounded.

use llvet_machine::Pointer;
use llvet_semantics::float::{Elementary, FloatClass, Format, Wide};
use llvet_semantics::{Scalar, Stop};

use super::{Math, in_every_precision};
use crate::call::{Call, Errno, LibraryResult, Table, Variables, on_linux, portable, sig};

/// Where a function's values come from.
enum Definition {
    /// It is also an intrinsic.
    Shared(Elementary),
    /// A function in each precision. The last is `None` for operands that it cannot do.
    Own(fn(f32, f32) -> f32, fn(f64, f64) -> f64, fn(Wide, Wide) -> Option<Wide>),
}

impl From<Elementary> for Definition {
    fn from(function: Elementary) -> Self {
        Self::Shared(function)
    }
}

/// The [`Definition`] that is a method of all three types, or two functions and a method.
macro_rules! function {
    ($method:ident) => {
        Definition::Own(|x, _| x.$method(), |x, _| x.$method(), |x, _| x.$method().into())
    };
    ($single:path, $double:path $(, $method:ident)?) => {
        Definition::Own(|x, _| $single(x), |x, _| $double(x), |_x, _| None$(.or(Some(_x.$method())))?)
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
    portable("asinh", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::asinhf, libm::asinh, asinh))),
    portable("acosh", sig!(fn(Real) -> Real), |m| unary(m, function!(acoshf, acosh, acosh))),
    portable("atanh", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::atanhf, libm::atanh, atanh))),
    portable("exp", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp)),
    portable("exp2", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp2)),
    portable("exp10", sig!(fn(Real) -> Real), |m| power_of_base(m, Elementary::Exp10)),
    portable("expm1", sig!(fn(Real) -> Real), |m| unary(m, function!(exp_m1))),
    portable("log", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log.into())),
    portable("log2", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log2.into())),
    portable("log10", sig!(fn(Real) -> Real), |m| unary(m, Elementary::Log10.into())),
    portable("log1p", sig!(fn(Real) -> Real), |m| unary(m, function!(ln_1p))),
    portable("cbrt", sig!(fn(Real) -> Real), |m| unary(m, function!(cbrt))),
    portable("erf", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::erff, libm::erf))),
    portable("erfc", sig!(fn(Real) -> Real), |m| nonzero(m, function!(libm::erfcf, libm::erfc))),
    portable("tgamma", sig!(fn(Real) -> Real), |m| nonzero(
        m,
        Definition::Own(|x, _| libm::tgammaf(x), |x, _| gamma(x), |_, _| None)
    )),
    portable("lgamma", sig!(fn(Real) -> Real), |m| {
        // Threads may race on `signgam` unnoticed unless the program names it.
        let sign = m.c.existing_variable("signgam");
        log_gamma(m, sign)
    }),
    portable("j0", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::j0f, libm::j0))),
    portable("j1", sig!(fn(Real) -> Real), |m| nonzero(m, function!(libm::j1f, libm::j1))),
    portable("y0", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::y0f, libm::y0))),
    portable("y1", sig!(fn(Real) -> Real), |m| unary(m, function!(libm::y1f, libm::y1))),
    portable("atan2", sig!(fn(Real, Real) -> Real), |m| {
        let (y, x) = (m.operand(0)?, m.operand(1)?);
        let result = evaluate(m, &Elementary::Atan2.into(), y, x)?;
        m.give_nonzero(result, &[y, x])
    }),
    portable("hypot", sig!(fn(Real, Real) -> Real), |m| binary(
        m,
        Definition::Own(f32::hypot, f64::hypot, |x, y| Some(x.hypot(y)))
    )),
    portable("pow", sig!(fn(Real, Real) -> Real), |m| {
        let (x, y) = (m.operand(0)?, m.operand(1)?);
        power(m, Elementary::Pow, [x, y])
    }),
    portable("sincos", sig!(fn(Real, Ptr, Ptr)), |m| {
        let x = m.operand(0)?;
        for (index, function) in [(1, Elementary::Sin.into()), (2, Elementary::Cos.into())] {
            let (place, value) = (m.c.pointer(index)?, evaluate(m, &function, x, 0)?);
            m.c.guest.store(place, &Scalar::defined(m.bits(value)))?;
        }
        if m.format.class(x) == FloatClass::Infinite {
            m.c.set_errno(Errno::DOM)?;
        }
        m.c.give(())
    }),
];

pub(crate) const OTHERS: Table = &[
    on_linux("lgamma_r", sig!(fn(Double, Ptr) -> Double), |c| Math::run(c, 64, reentrant_log_gamma)),
    on_linux("lgammaf_r", sig!(fn(Float, Ptr) -> Float), |c| Math::run(c, 32, reentrant_log_gamma)),
    on_linux("jn", sig!(fn(Int, Double) -> Double), |c| bessel(c, libm::jn)),
    on_linux("yn", sig!(fn(Int, Double) -> Double), |c| bessel(c, libm::yn)),
];

pub(crate) const VARIABLES: Variables = &[("signgam", |c| c.variable("signgam", 4, |_, _| Ok(())))];

#[inline]
fn evaluate(m: &mut Math<'_, '_>, function: &Definition, x: u128, y: u128) -> Result<u128, Stop> {
    let result = match (function, m.format) {
        (&Definition::Shared(function), format) => format.elementary(function, x, y),
        (Definition::Own(single, ..), Format::Single) => {
            Some(single(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits().into())
        }
        (Definition::Own(_, double, _), Format::Double) => {
            Some(double(f64::from_bits(x as u64), f64::from_bits(y as u64)).to_bits().into())
        }
        (Definition::Own(.., wide), Format::X87) => wide(Wide::from_x87(x), Wide::from_x87(y)).map(Wide::to_x87),
        (Definition::Own(..), _) => None,
    };
    result.ok_or_else(|| m.c.unsupported(format_args!("of {} in this precision", m.format.decimal(x))))
}

fn unary(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let x = m.operand(0)?;
    let result = evaluate(m, &function, x, 0)?;
    m.give_checked(result, &[x])
}

fn nonzero(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let x = m.operand(0)?;
    let result = evaluate(m, &function, x, 0)?;
    m.give_nonzero(result, &[x])
}

fn power_of_base(m: &mut Math<'_, '_>, function: Elementary) -> LibraryResult {
    let x = m.operand(0)?;
    power(m, function, [x, 0])
}

/// A `float` also underflows if it was rounded up to the least one.
fn power(m: &mut Math<'_, '_>, function: Elementary, operands: [u128; 2]) -> LibraryResult {
    let result = evaluate(m, &function.into(), operands[0], operands[1])?;
    if m.format == Format::Single && result & !m.format.sign() == 1 {
        let [x, y, least] = [operands[0], operands[1], 1].map(|value| m.format.convert(value, Format::Double));
        if Format::Double.elementary(function, x, y).is_some_and(|closer| closer & !Format::Double.sign() < least) {
            m.c.set_errno(Errno::RANGE)?;
        }
    }
    m.give_nonzero(result, &operands)
}

fn binary(m: &mut Math<'_, '_>, function: Definition) -> LibraryResult {
    let (x, y) = (m.operand(0)?, m.operand(1)?);
    let result = evaluate(m, &function, x, y)?;
    m.give_checked(result, &[x, y])
}

/// The `libm` crate takes the domain for granted. The NaN is the one that x86 makes.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { -f64::NAN } else { libm::acosh(x) }
}

fn acoshf(x: f32) -> f32 {
    if x < 1.0 { -f32::NAN } else { libm::acoshf(x) }
}

/// Factorials are worked out, so that they are correctly rounded.
fn gamma(x: f64) -> f64 {
    if x.fract() != 0.0 || !(1.0..=171.0).contains(&x) {
        return libm::tgamma(x);
    }
    (1..x as i32).fold(Wide::from(1), |product, factor| product * Wide::from(factor)).to_f64()
}

fn reentrant_log_gamma(m: &mut Math<'_, '_>) -> LibraryResult {
    let sign = m.c.pointer(1)?;
    log_gamma(m, Some(sign))
}

/// Also stores the sign of the gamma function, if there is a place for it.
fn log_gamma(m: &mut Math<'_, '_>, sign: Option<Pointer>) -> LibraryResult {
    let x = f64::from_bits(m.format.convert(m.operand(0)?, Format::Double) as u64);
    if let Some(sign) = sign {
        m.c.store_int(sign, libm::lgamma_r(x).1)?;
    }
    unary(m, function!(libm::lgammaf, libm::lgamma))
}

fn bessel(c: &mut Call<'_>, function: fn(i32, f64) -> f64) -> LibraryResult {
    let (order, x) = (c.int(0)?, c.double(1)?);
    let result = function(order, x).to_bits().into();
    Math { c, format: Format::Double }.give_nonzero(result, &[x.to_bits().into()])
}
