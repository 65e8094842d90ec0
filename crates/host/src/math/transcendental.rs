//! The functions of `<math.h>` whose last bit may differ between libraries.
//!
//! `float` and `double` use the platform's library wherever Rust's standard library reaches it, so that results equal
//! those of a native run on the same system. Its `cbrt` is its own, and correctly rounded.

use llvet_semantics::float::{Format, Wide};
use llvet_semantics::{Scalar, Stop};

use super::{Math, in_every_precision};
use crate::call::Outcome;
use crate::table::{Table, Variables};

/// A function in each precision. The last is `None` for operands that it cannot do.
struct Function(fn(f32, f32) -> f32, fn(f64, f64) -> f64, fn(Wide, Wide) -> Option<Wide>);

/// The [`Function`] that is a method of all three types, or two functions and a method.
macro_rules! function {
    ($method:ident) => {
        Function(|x, _| x.$method(), |x, _| x.$method(), |x, _| x.$method().into())
    };
    ($method:ident, binary) => {
        Function(f32::$method, f64::$method, |x, y| Some(x.$method(y)))
    };
    ($single:path, $double:path $(, $method:ident)?) => {
        Function(|x, _| $single(x), |x, _| $double(x), |_x, _| None$(.or(Some(_x.$method())))?)
    };
}

pub(crate) const FUNCTIONS: Table = in_every_precision! {
    "sin" => |m| unary(m, function!(sin)),
    "cos" => |m| unary(m, function!(cos)),
    "tan" => |m| unary(m, function!(tan)),
    "asin" => |m| unary(m, function!(asin)),
    "acos" => |m| unary(m, function!(acos)),
    "atan" => |m| unary(m, function!(atan)),
    "sinh" => |m| unary(m, function!(sinh)),
    "cosh" => |m| unary(m, function!(cosh)),
    "tanh" => |m| unary(m, function!(tanh)),
    "asinh" => |m| unary(m, function!(libm::asinhf, libm::asinh, asinh)),
    "acosh" => |m| unary(m, function!(libm::acoshf, libm::acosh, acosh)),
    "atanh" => |m| unary(m, function!(libm::atanhf, libm::atanh, atanh)),
    "exp" => |m| exponential(m, function!(exp)),
    "exp2" => |m| exponential(m, function!(exp2)),
    "exp10" => |m| exponential(m, Function(|x, _| 10f32.powf(x), |x, _| 10f64.powf(x), |x, _| Some(Wide::from(10).powf(x)))),
    "expm1" => |m| unary(m, function!(exp_m1)),
    "log" => |m| unary(m, function!(ln)),
    "log2" => |m| unary(m, function!(log2)),
    "log10" => |m| unary(m, function!(log10)),
    "log1p" => |m| unary(m, function!(ln_1p)),
    "cbrt" => |m| unary(m, function!(cbrt)),
    "erf" => |m| unary(m, function!(libm::erff, libm::erf)),
    "erfc" => |m| exponential(m, function!(libm::erfcf, libm::erfc)),
    "tgamma" => |m| exponential(m, Function(|x, _| libm::tgammaf(x), |x, _| gamma(x), |_, _| None)),
    "lgamma" => log_gamma,
    "j0" => |m| unary(m, function!(libm::j0f, libm::j0)),
    "j1" => |m| unary(m, function!(libm::j1f, libm::j1)),
    "y0" => |m| unary(m, function!(libm::y0f, libm::y0)),
    "y1" => |m| unary(m, function!(libm::y1f, libm::y1)),
    "atan2" => |m| binary(m, function!(atan2, binary)),
    "hypot" => |m| binary(m, function!(hypot, binary)),
    "pow" => |m| {
        let (x, y) = (m.operand(0)?, m.operand(1)?);
        let result = evaluate(m, &function!(powf, binary), x, y)?;
        m.give_nonzero(result, &[x, y])
    },
    "sincos" => |m| {
        let x = m.operand(0)?;
        for (index, function) in [(1, function!(sin)), (2, function!(cos))] {
            let (place, value) = (m.c.pointer(index)?, evaluate(m, &function, x, 0)?);
            m.c.guest.store(place, &Scalar::defined(m.bits(value)))?;
        }
        m.c.give(())
    },
};

pub(crate) const OTHERS: Table = &[
    ("lgamma_r", |c| Math::run(c, 64, log_gamma)),
    ("lgammaf_r", |c| Math::run(c, 32, log_gamma)),
    ("jn yn", |c| {
        let (order, x) = (c.int(0)?, c.double(1)?);
        c.give(if c.name == "jn" { libm::jn(order, x) } else { libm::yn(order, x) })
    }),
];

pub(crate) const VARIABLES: Variables = &[("signgam", |c| c.variable("signgam", 4, |_, _| Ok(())))];

#[inline]
fn evaluate(m: &mut Math<'_, '_>, Function(single, double, wide): &Function, x: u128, y: u128) -> Result<u128, Stop> {
    let result = match m.format {
        Format::Single => Some(single(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits().into()),
        Format::Double => Some(double(f64::from_bits(x as u64), f64::from_bits(y as u64)).to_bits().into()),
        Format::X87 => wide(Wide::from_x87(x), Wide::from_x87(y)).map(Wide::to_x87),
        _ => None,
    };
    result.ok_or_else(|| m.c.unsupported(format_args!("of {} in this precision", m.format.decimal(x))))
}

fn unary(m: &mut Math<'_, '_>, function: Function) -> Outcome {
    let x = m.operand(0)?;
    let result = evaluate(m, &function, x, 0)?;
    m.give_checked(result, &[x])
}

fn exponential(m: &mut Math<'_, '_>, function: Function) -> Outcome {
    let x = m.operand(0)?;
    let result = evaluate(m, &function, x, 0)?;
    m.give_nonzero(result, &[x])
}

fn binary(m: &mut Math<'_, '_>, function: Function) -> Outcome {
    let (x, y) = (m.operand(0)?, m.operand(1)?);
    let result = evaluate(m, &function, x, y)?;
    m.give_checked(result, &[x, y])
}

/// Factorials are worked out, so that they are correctly rounded.
fn gamma(x: f64) -> f64 {
    if x.fract() != 0.0 || !(1.0..=171.0).contains(&x) {
        return libm::tgamma(x);
    }
    (1..x as i32).fold(Wide::from(1), |product, factor| product * Wide::from(factor)).to_f64()
}

fn log_gamma(m: &mut Math<'_, '_>) -> Outcome {
    let x = f64::from_bits(m.format.convert(m.operand(0)?, Format::Double) as u64);
    // Threads may race on `signgam` unnoticed unless the program names it.
    let sign =
        if m.c.name.ends_with("_r") { Some(m.c.pointer(1)?) } else { m.c.system.variables.get("signgam").copied() };
    if let Some(sign) = sign {
        m.c.store_int(sign, libm::lgamma_r(x).1)?;
    }
    unary(m, function!(libm::lgammaf, libm::lgamma))
}
