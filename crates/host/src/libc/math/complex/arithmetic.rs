//! Complex multiplication and division, with the infinities of C's Annex G.

use std::cmp::Ordering;

use llvet_semantics::float::{FloatClass, Format};

use super::Parts;

pub(super) fn is_infinite(f: Format, z: Parts) -> bool {
    z.iter().any(|&part| f.class(part) == FloatClass::Infinite)
}

fn is_lost(f: Format, z: Parts) -> bool {
    z.iter().all(|&part| f.is_nan(part))
}

fn one(f: Format) -> u128 {
    Format::Double.convert(1f64.to_bits().into(), f)
}

/// The direction of an infinite number, with parts of 0 or 1; any other number with zeros for its NaNs.
fn tamed(f: Format, z: Parts) -> Parts {
    z.map(|part| match f.class(part) {
        FloatClass::Infinite => part & f.sign() | one(f),
        _ if is_infinite(f, z) || f.is_nan(part) => part & f.sign(),
        _ => part,
    })
}

fn plain_product(f: Format, [a, b]: Parts, [c, d]: Parts) -> Parts {
    [f.difference(f.product(a, c), f.product(b, d)), f.sum(f.product(a, d), f.product(b, c))]
}

/// An infinite operand or an overflow gives an infinite result where the plain formula gives NaNs.
pub(super) fn multiply(f: Format, z: Parts, w: Parts) -> Parts {
    let product = plain_product(f, z, w);
    let overflows = || z.iter().any(|&a| is_infinite(f, w.map(|c| f.product(a, c))));
    if !is_lost(f, product) || !(is_infinite(f, z) || is_infinite(f, w) || overflows()) {
        return product;
    }
    plain_product(f, tamed(f, z), tamed(f, w)).map(|part| f.product(part, f.infinity()))
}

fn is_smaller(f: Format, a: u128, b: u128) -> bool {
    f.compare(a & !f.sign(), b & !f.sign()) == Some(Ordering::Less)
}

/// Scales both numbers alike, away from where Smith's method would overflow or lose digits.
fn scaled(f: Format, z @ [a, b]: Parts, w @ [c, d]: Parts) -> [Parts; 2] {
    let places = f.fraction_bits() as i32;
    let (least, half_largest) = (f.with_rank(1 << places), f.ldexp(f.with_rank(f.rank(f.infinity()) - 1), -1));
    let divisor = if is_smaller(f, c, d) { d } else { c };
    let has_room = |part| is_smaller(f, part, f.ldexp(half_largest, -places));
    let has_tiny_part = is_smaller(f, a, least) && has_room(b) || is_smaller(f, b, least) && has_room(a);
    let power = match () {
        () if !is_smaller(f, divisor, half_largest) => -1,
        () if is_smaller(f, divisor, f.ldexp(one(f), -places)) || has_tiny_part && has_room(divisor) => places,
        () => return [z, w],
    };
    [z, w].map(|parts| parts.map(|part| f.ldexp(part, power)))
}

/// Smith's method, which avoids squaring the divisor.
fn smiths_quotient(f: Format, [a, b]: Parts, [c, d]: Parts, is_fused: bool) -> Parts {
    let multiply_add = |x, y, z| if is_fused { f.fma(x, y, z) } else { f.sum(f.product(x, y), z) };
    let is_upright = is_smaller(f, c, d);
    let (small, large) = if is_upright { (c, d) } else { (d, c) };
    let ratio = f.quotient(small, large);
    // A subnormal ratio has lost digits.
    let is_precise = is_smaller(f, f.with_rank(1 << f.fraction_bits()), ratio);
    let shrink_and_add = |part, other| match is_precise {
        true => multiply_add(part, ratio, other),
        false => multiply_add(small, f.quotient(part, large), other),
    };
    let parts = match is_upright {
        true => [shrink_and_add(a, b), shrink_and_add(b, a ^ f.sign())],
        false => [shrink_and_add(b, a), shrink_and_add(a ^ f.sign(), b)],
    };
    parts.map(|part| f.quotient(part, multiply_add(small, ratio, large)))
}

/// `is_fused` says whether the target's library was compiled to fuse a product with a sum.
pub(super) fn divide(f: Format, z: Parts, w: Parts, is_fused: bool) -> Parts {
    let conjugate = |f: Format, [x, y]: Parts| [x, y ^ f.sign()];
    let [z, w] = if f == Format::Single { [z, w] } else { scaled(f, z, w) };
    let quotient = if f == Format::Single {
        // A `double` has room for the plain formula.
        let (wide, [z, w]) = (Format::Double, [z, w].map(|parts| parts.map(|part| f.convert(part, Format::Double))));
        let [norm, _] = plain_product(wide, w, conjugate(wide, w));
        plain_product(wide, z, conjugate(wide, w)).map(|part| wide.convert(wide.quotient(part, norm), f))
    } else {
        smiths_quotient(f, z, w, is_fused)
    };
    let is_finite = |z: Parts| !is_infinite(f, z) && !z.iter().any(|&part| f.is_nan(part));
    let direction = |scale| plain_product(f, tamed(f, z), conjugate(f, tamed(f, w))).map(|part| f.product(part, scale));
    match () {
        () if !is_lost(f, quotient) => quotient,
        () if w.iter().all(|&part| f.class(part) == FloatClass::Zero) => {
            z.map(|part| f.product(part, f.infinity() | w[0] & f.sign()))
        }
        () if is_infinite(f, z) && is_finite(w) => direction(f.infinity()),
        () if is_infinite(f, w) && is_finite(z) => direction(0),
        () => quotient,
    }
}
