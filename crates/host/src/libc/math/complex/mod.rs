//! `<complex.h>`, and the multiplication and division that compilers call for.

mod arithmetic;
mod functions;

use llvet_machine::Kind;
use llvet_semantics::decoded::Processor;
use llvet_semantics::float::{Elementary, Exceptions, FloatClass, Format, Round, Wide};
use llvet_semantics::{Rule, Scalar, Stop};

use self::arithmetic::{divide, multiply};
use self::functions::{Function, Real};
use super::{Math, transcendental};
use crate::call::{Errno, LibraryResult, Table, Type, give_pair, on_linux64, on_x86_64, sig};

/// The real and the imaginary part, as bits.
type Parts = [u128; 2];

/// A table of functions of one complex number, in each of which the name also comes with the suffixes `f` and `l`.
macro_rules! of_complex {
    ($double:ident, $single:ident, $long:ident: $($name:literal => $body:expr,)*) => {
        &[$(
            on_linux64($name, sig!(fn(ComplexPart, ComplexPart) -> $double), |c| Math::run(c, 64, $body)),
            on_linux64(concat!($name, "f"), sig!(fn(FloatComplex) -> $single), |c| Math::run(c, 32, $body)),
            on_linux64(concat!($name, "l"), sig!(fn(LongComplex) -> $long), |c| Math::run_long(c, $body)),
        )*]
    };
}

pub(crate) const TO_REAL: Table = of_complex![Double, Float, LongDouble:
    "creal" => |m| {
        let [x, _] = operand(m, 0)?;
        m.give(x)
    },
    "cimag" => |m| {
        let [_, y] = operand(m, 0)?;
        m.give(y)
    },
    "cabs" => |m| {
        let z = operand(m, 0)?;
        transcendental::hypot(m, z)
    },
    "carg" => |m| {
        let [x, y] = operand(m, 0)?;
        m.give_approximation(m.format.elementary(Elementary::Atan2, y, x), &[y, x], super::Zero::Underflows)
    },
];

pub(crate) const TO_COMPLEX: Table = of_complex![Pair, FloatComplex, Pair:
    "conj" => |m| {
        let [x, y] = operand(m, 0)?;
        give(m, [x, y ^ m.format.sign()])
    },
    "cproj" => |m| {
        let (z, format) = (operand(m, 0)?, m.format);
        give(m, if arithmetic::is_infinite(format, z) { [format.infinity(), z[1] & format.sign()] } else { z })
    },
    "csqrt" => |m| function(m, Function::Sqrt),
    "cexp" => |m| {
        let z = operand(m, 0)?;
        exponential(m, z, &[])
    },
    "clog" => |m| function(m, Function::Log),
    "csin" => |m| function(m, Function::Sin),
    "ccos" => |m| function(m, Function::Cos),
    "ctan" => |m| function(m, Function::Tan),
    "csinh" => |m| function(m, Function::Sinh),
    "ccosh" => |m| function(m, Function::Cosh),
    "ctanh" => |m| function(m, Function::Tanh),
    "casin" => |m| function(m, Function::Asin),
    "cacos" => |m| function(m, Function::Acos),
    "catan" => |m| function(m, Function::Atan),
    "casinh" => |m| function(m, Function::Asinh),
    "cacosh" => |m| function(m, Function::Acosh),
    "catanh" => |m| function(m, Function::Atanh),
];

pub(crate) const OF_TWO: Table = &[
    on_linux64("cpow", sig!(fn(ComplexPart, ComplexPart, ComplexPart, ComplexPart) -> Pair), |c| {
        Math::run(c, 64, power)
    }),
    on_linux64("cpowf", sig!(fn(FloatComplex, FloatComplex) -> FloatComplex), |c| Math::run(c, 32, power)),
    on_linux64("cpowl", sig!(fn(LongComplex, LongComplex) -> Pair), |c| Math::run_long(c, power)),
    on_linux64("__mulsc3", sig!(fn(Float, Float, Float, Float) -> FloatComplex), |c| Math::run(c, 32, product)),
    on_linux64("__divsc3", sig!(fn(Float, Float, Float, Float) -> FloatComplex), |c| Math::run(c, 32, quotient)),
    on_linux64("__muldc3", sig!(fn(Double, Double, Double, Double) -> Pair), |c| Math::run(c, 64, product)),
    on_linux64("__divdc3", sig!(fn(Double, Double, Double, Double) -> Pair), |c| Math::run(c, 64, quotient)),
    on_x86_64("__mulxc3", sig!(fn(LongDouble, LongDouble, LongDouble, LongDouble) -> Pair), |c| {
        Math::run(c, 80, product)
    }),
    on_x86_64("__divxc3", sig!(fn(LongDouble, LongDouble, LongDouble, LongDouble) -> Pair), |c| {
        Math::run(c, 80, quotient)
    }),
    // Their signatures differ by target, so the arguments are checked as they are read.
    on_linux64("__multc3", sig!(fn(...)), |c| Math::run(c, 128, |m| in_registers(m, product))),
    on_linux64("__divtc3", sig!(fn(...)), |c| Math::run(c, 128, |m| in_registers(m, quotient))),
];

fn in_registers(m: &mut Math<'_, '_>, body: fn(&mut Math<'_, '_>) -> LibraryResult) -> LibraryResult {
    if m.c.target().processor != Processor::AArch64 {
        return Err(m.c.unsupported(format_args!("on this target; it is known only on AArch64")).into());
    }
    body(m)
}

/// The complex argument `index`, in whichever form the signature gives it.
fn operand(m: &mut Math<'_, '_>, index: usize) -> Result<Parts, Stop> {
    match m.c.signature().parameters.get(index) {
        Some(Type::LongComplex) if m.format == Format::X87 => {
            let copy = m.c.pointer(index)?;
            let mut load = |offset| {
                let part = m.c.guest.load(copy.offset(offset), Kind::Float(80))?;
                m.c.guest.require_defined(Rule::LibraryInput, "a part of the complex argument", &part)?;
                Ok(part.bits.low_u128())
            };
            Ok([load(0)?, load(16)?])
        }
        Some(Type::FloatComplex | Type::LongComplex) => Ok(m.c.parts(index)),
        _ => Ok([m.operand(2 * index)?, m.operand(2 * index + 1)?]),
    }
}

fn give(m: &mut Math<'_, '_>, z: Parts) -> LibraryResult {
    give_pair(z.map(|part| Scalar::defined(m.bits(part))))
}

/// Returns a result that took several roundings, so that only the exceptions that cannot have arisen are known.
fn give_approximation(m: &mut Math<'_, '_>, result: Parts, operands: &[u128]) -> LibraryResult {
    let format = m.format;
    if let Some(unit) = m.unit() {
        let is_tame = |&part: &u128| match format.class(part) {
            FloatClass::Zero => true,
            _ => format.class(format.powi(part, 8)) == FloatClass::Normal,
        };
        let may_have_underflowed = result.iter().any(|&part| format.class(part) == FloatClass::Zero);
        let is_wild = !operands.iter().chain(&result).all(is_tame);
        unit.unknown |=
            Exceptions::INEXACT | Exceptions::UNDERFLOW.when(may_have_underflowed) | Exceptions::ALL.when(is_wild);
        if unit.rounding != Round::NearestTiesToEven || is_wild && (unit.flushes_operands || unit.flushes_results) {
            return Err(m.other_mode().into());
        }
    }
    give(m, result)
}

fn function(m: &mut Math<'_, '_>, function: Function) -> LibraryResult {
    let z = operand(m, 0)?;
    give_approximation(m, evaluate(m.format, function, z), &z)
}

/// Works in the format itself where no step can overflow or underflow, and otherwise with room to spare.
fn evaluate(format: Format, function: Function, z: Parts) -> Parts {
    fn in_own_format<T: Real>(function: Function, z: [T; 2], limit: f64) -> Option<[T; 2]> {
        let is_moderate = |part: T| part == T::ZERO || (T::of(limit.recip())..T::of(limit)).contains(&part.abs());
        let is_safe = z.into_iter().all(is_moderate) && function.exponent(z).abs() < T::of(limit.ln());
        is_safe.then(|| function.of(z))
    }
    let quick = match format {
        Format::Single => in_own_format(function, z.map(|part| f32::from_bits(part as u32)), 1e9)
            .map(|result| result.map(|part| part.to_bits().into())),
        Format::Double => in_own_format(function, z.map(|part| f64::from_bits(part as u64)), 1e70)
            .map(|result| result.map(|part| part.to_bits().into())),
        _ => None,
    };
    quick.unwrap_or_else(|| function.of_any(z.map(|part| Wide::of(format, part))).map(|part| part.nearest(format)))
}

/// As in glibc, the logarithm and the product are rounded to the format on the way.
fn power(m: &mut Math<'_, '_>) -> LibraryResult {
    let (base, power, format) = (operand(m, 0)?, operand(m, 1)?, m.format);
    let exponent = multiply(format, power, evaluate(format, Function::Log, base));
    exponential(m, exponent, &[base, power].concat())
}

/// `sources` are what `z` was computed from. glibc leaves the `errno` of a real `exp` that underflows.
fn exponential(m: &mut Math<'_, '_>, z @ [x, y]: Parts, sources: &[u128]) -> LibraryResult {
    let format = m.format;
    if matches!(format, Format::Single | Format::Double) && m.is_finite(x) && m.is_finite(y) {
        let modulus = format.elementary(Elementary::Exp, x, 0);
        if modulus == 0 || transcendental::is_barely_above_zero(format, Elementary::Exp, [x, 0], modulus) {
            m.c.set_errno(Errno::RANGE)?;
        }
    }
    give_approximation(m, evaluate(format, Function::Exp, z), &[&z, sources].concat())
}

fn product(m: &mut Math<'_, '_>) -> LibraryResult {
    let (z, w) = (operand(m, 0)?, operand(m, 1)?);
    give_approximation(m, multiply(m.format, z, w), &[z, w].concat())
}

fn quotient(m: &mut Math<'_, '_>) -> LibraryResult {
    let (z, w) = (operand(m, 0)?, operand(m, 1)?);
    let is_fused = m.format == Format::Double && m.c.guest.fuses_multiply_add();
    give_approximation(m, divide(m.format, z, w, is_fused), &[z, w].concat())
}
