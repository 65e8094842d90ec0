//! Complex multiplication and division, which compilers call for, and the common functions of `<complex.h>`.

use std::cmp::Ordering;

use llvet_semantics::float::{FloatClass, Format};
use llvet_semantics::{Scalar, Stop};

use super::Math;
use crate::call::{Call, LibraryResult, Table, Type, give_pair, on_x86_64, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_x86_64("__mulsc3", sig!(fn(Float, Float, Float, Float) -> FloatComplex), |c| {
        Math::run(c, 32, |m| arithmetic(m, multiply))
    }),
    on_x86_64("__muldc3", sig!(fn(Double, Double, Double, Double) -> Pair), |c| {
        Math::run(c, 64, |m| arithmetic(m, multiply))
    }),
    on_x86_64("__mulxc3", sig!(fn(LongDouble, LongDouble, LongDouble, LongDouble) -> Pair), |c| {
        Math::run(c, 80, |m| arithmetic(m, multiply))
    }),
    on_x86_64("__divsc3", sig!(fn(Float, Float, Float, Float) -> FloatComplex), |c| {
        Math::run(c, 32, |m| arithmetic(m, divide))
    }),
    on_x86_64("__divdc3", sig!(fn(Double, Double, Double, Double) -> Pair), |c| {
        Math::run(c, 64, |m| arithmetic(m, divide))
    }),
    on_x86_64("__divxc3", sig!(fn(LongDouble, LongDouble, LongDouble, LongDouble) -> Pair), |c| {
        Math::run(c, 80, |m| arithmetic(m, divide))
    }),
    on_x86_64("cabs", sig!(fn(ComplexPart, ComplexPart) -> Double), |c| real_function(c, |(x, y)| x.hypot(y))),
    on_x86_64("cabsf", sig!(fn(FloatComplex) -> Float), |c| real_function(c, |(x, y)| x.hypot(y))),
    on_x86_64("carg", sig!(fn(ComplexPart, ComplexPart) -> Double), |c| real_function(c, |(x, y)| y.atan2(x))),
    on_x86_64("cargf", sig!(fn(FloatComplex) -> Float), |c| real_function(c, |(x, y)| y.atan2(x))),
    on_x86_64("cexp", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| function(c, exp)),
    on_x86_64("cexpf", sig!(fn(FloatComplex) -> FloatComplex), |c| function(c, exp)),
    on_x86_64("clog", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| function(c, log)),
    on_x86_64("clogf", sig!(fn(FloatComplex) -> FloatComplex), |c| function(c, log)),
    on_x86_64("csqrt", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| function(c, sqrt)),
    on_x86_64("csqrtf", sig!(fn(FloatComplex) -> FloatComplex), |c| function(c, sqrt)),
    on_x86_64("csin", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| {
        function(c, |(x, y)| (x.sin() * y.cosh(), x.cos() * y.sinh()))
    }),
    on_x86_64("csinf", sig!(fn(FloatComplex) -> FloatComplex), |c| {
        function(c, |(x, y)| (x.sin() * y.cosh(), x.cos() * y.sinh()))
    }),
    on_x86_64("ccos", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| {
        function(c, |(x, y)| (x.cos() * y.cosh(), -(x.sin() * y.sinh())))
    }),
    on_x86_64("ccosf", sig!(fn(FloatComplex) -> FloatComplex), |c| {
        function(c, |(x, y)| (x.cos() * y.cosh(), -(x.sin() * y.sinh())))
    }),
    on_x86_64("ctan", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| function(c, tan)),
    on_x86_64("ctanf", sig!(fn(FloatComplex) -> FloatComplex), |c| function(c, tan)),
    on_x86_64("csinh", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| {
        function(c, |(x, y)| (x.sinh() * y.cos(), x.cosh() * y.sin()))
    }),
    on_x86_64("csinhf", sig!(fn(FloatComplex) -> FloatComplex), |c| {
        function(c, |(x, y)| (x.sinh() * y.cos(), x.cosh() * y.sin()))
    }),
    on_x86_64("ccosh", sig!(fn(ComplexPart, ComplexPart) -> Pair), |c| {
        function(c, |(x, y)| (x.cosh() * y.cos(), x.sinh() * y.sin()))
    }),
    on_x86_64("ccoshf", sig!(fn(FloatComplex) -> FloatComplex), |c| {
        function(c, |(x, y)| (x.cosh() * y.cos(), x.sinh() * y.sin()))
    }),
    on_x86_64("ctanh", sig!(fn(ComplexPart, ComplexPart) -> Pair), ctanh),
    on_x86_64("ctanhf", sig!(fn(FloatComplex) -> FloatComplex), ctanh),
    on_x86_64("cpow", sig!(fn(ComplexPart, ComplexPart, ComplexPart, ComplexPart) -> Pair), cpow),
    on_x86_64("cpowf", sig!(fn(FloatComplex, FloatComplex) -> FloatComplex), cpow),
];

fn ctanh(c: &mut Call<'_>) -> LibraryResult {
    function(c, |(x, y)| {
        let (y, x) = tan((y, x));
        (x, y)
    })
}

fn cpow(c: &mut Call<'_>) -> LibraryResult {
    let (a, b) = operand(c, 1)?;
    function(c, |base| {
        let (x, y) = log(base);
        exp((a * x - b * y, a * y + b * x))
    })
}

type Complex = (f64, f64);

/// `float` is worked out in `double`.
fn is_single(c: &Call<'_>) -> bool {
    c.signature().parameters[0] == Type::FloatComplex
}

/// A `double _Complex` comes as two arguments, and a `float _Complex` as one vector.
fn operand(c: &mut Call<'_>, index: usize) -> Result<Complex, Stop> {
    if !is_single(c) {
        return Ok((c.double(2 * index)?, c.double(2 * index + 1)?));
    }
    let [x, y] = c.float_complex(index).map(f64::from);
    Ok((x, y))
}

fn real_function(c: &mut Call<'_>, apply: fn(Complex) -> f64) -> LibraryResult {
    let result = apply(operand(c, 0)?);
    if is_single(c) { c.give(result as f32) } else { c.give(result) }
}

fn function(c: &mut Call<'_>, apply: impl Fn(Complex) -> Complex) -> LibraryResult {
    let (x, y) = apply(operand(c, 0)?);
    // C's table of infinite and NaN cases is not modelled.
    if x.is_nan() || y.is_nan() {
        return Err(c.unsupported(format_args!("at an infinity, a NaN or a singularity")).into());
    }
    let scalar = |part: f64| {
        if is_single(c) { Scalar::int(32, (part as f32).to_bits().into()) } else { Scalar::int(64, part.to_bits()) }
    };
    give_pair([x, y].map(scalar))
}

fn tan((x, y): Complex) -> Complex {
    let divisor = x.cos() * x.cos() + y.sinh() * y.sinh();
    (x.sin() * x.cos() / divisor, y.sinh() * y.cosh() / divisor)
}

fn exp((x, y): Complex) -> Complex {
    (x.exp() * y.cos(), x.exp() * y.sin())
}

/// A power of four that takes a number away from where its modulus overflows or loses digits.
fn safe_scale((x, y): Complex) -> f64 {
    match x.abs().max(y.abs()) {
        ..1e-300 => 2f64.powi(108),
        1e300.. => 0.25,
        _ => 1.0,
    }
}

fn log((x, y): Complex) -> Complex {
    let scale = safe_scale((x, y));
    let modulus = (x * scale).hypot(y * scale);
    if !(0.75..1.5).contains(&modulus) {
        return (modulus.ln() - scale.ln(), y.atan2(x));
    }
    // Near 1 the logarithm lies in the digits that `hypot` rounds away. A square is exact in `fp128`.
    let [large, small, start] = [x.abs().max(y.abs()), x.abs().min(y.abs()), -1.0]
        .map(|part| Format::Double.convert(part.to_bits().into(), Format::Quad));
    let excess = Format::Quad.fma(small, small, Format::Quad.fma(large, large, start));
    (0.5 * f64::from_bits(Format::Quad.convert(excess, Format::Double) as u64).ln_1p(), y.atan2(x))
}

fn sqrt((x, y): Complex) -> Complex {
    let scale = safe_scale((x, y));
    let large = (0.5 * ((x * scale).hypot(y * scale) + (x * scale).abs())).sqrt() / scale.sqrt();
    let small = match large {
        0.0 => 0.0,
        _ if x == 0.0 => large,
        _ => 0.5 * (y.abs() / large),
    };
    if x > 0.0 { (large, small.copysign(y)) } else { (small, large.copysign(y)) }
}

/// The real and the imaginary part, as bits.
type Parts = [u128; 2];

fn arithmetic(m: &mut Math<'_, '_>, operation: fn(Format, Parts, Parts) -> Parts) -> LibraryResult {
    let result = operation(m.format, [m.operand(0)?, m.operand(1)?], [m.operand(2)?, m.operand(3)?]);
    let result = result.map(|part| Scalar::defined(m.bits(part)));
    give_pair(result)
}

fn is_infinite(f: Format, z: Parts) -> bool {
    z.iter().any(|&part| f.class(part) == FloatClass::Infinite)
}

fn is_lost(f: Format, z: Parts) -> bool {
    z.iter().all(|&part| f.is_nan(part))
}

/// The direction of an infinite number, with parts of 0 or 1; any other number with zeros for its NaNs.
fn tamed(f: Format, z: Parts) -> Parts {
    let one = Format::Double.convert(1f64.to_bits().into(), f);
    z.map(|part| match f.class(part) {
        FloatClass::Infinite => part & f.sign() | one,
        _ if is_infinite(f, z) || f.is_nan(part) => part & f.sign(),
        _ => part,
    })
}

fn plain_product(f: Format, [a, b]: Parts, [c, d]: Parts) -> Parts {
    [f.difference(f.product(a, c), f.product(b, d)), f.sum(f.product(a, d), f.product(b, c))]
}

/// As C's Annex G asks, an infinite operand gives an infinite result where the plain formula gives NaNs.
fn multiply(f: Format, z: Parts, w: Parts) -> Parts {
    let product = plain_product(f, z, w);
    if !is_lost(f, product) || !is_infinite(f, z) && !is_infinite(f, w) {
        return product;
    }
    plain_product(f, tamed(f, z), tamed(f, w)).map(|part| f.product(part, f.infinity()))
}

/// Smith's method, which avoids squaring the divisor. `float` has room to use the plain formula in `double`.
fn divide(f: Format, z @ [a, b]: Parts, w @ [c, d]: Parts) -> Parts {
    let conjugate = |f: Format, [x, y]: Parts| [x, y ^ f.sign()];
    let quotient = if f == Format::Single {
        let (wide, [z, w]) = (Format::Double, [z, w].map(|parts| parts.map(|part| f.convert(part, Format::Double))));
        let [norm, _] = plain_product(wide, w, conjugate(wide, w));
        plain_product(wide, z, conjugate(wide, w)).map(|part| wide.convert(wide.quotient(part, norm), f))
    } else if f.compare(c & !f.sign(), d & !f.sign()) == Some(Ordering::Less) {
        let ratio = f.quotient(c, d);
        let parts = [f.sum(f.product(a, ratio), b), f.difference(f.product(b, ratio), a)];
        parts.map(|part| f.quotient(part, f.sum(f.product(c, ratio), d)))
    } else {
        let ratio = f.quotient(d, c);
        let parts = [f.sum(f.product(b, ratio), a), f.difference(b, f.product(a, ratio))];
        parts.map(|part| f.quotient(part, f.sum(f.product(d, ratio), c)))
    };
    let is_finite = |z: Parts| !is_infinite(f, z) && !z.iter().any(|&part| f.is_nan(part));
    let direction = |scale| plain_product(f, tamed(f, z), conjugate(f, tamed(f, w))).map(|part| f.product(part, scale));
    match () {
        () if !is_lost(f, quotient) => quotient,
        () if w.iter().all(|&part| f.class(part) == FloatClass::Zero) => {
            z.map(|part| f.product(part, f.infinity() | c & f.sign()))
        }
        () if is_infinite(f, z) && is_finite(w) => direction(f.infinity()),
        () if is_infinite(f, w) && is_finite(z) => direction(0),
        () => quotient,
    }
}
