//! `x86_fp80` in integer arithmetic, for normal numbers and zeros. Each function gives `None` for anything else.

use std::cmp::Ordering;

const SIGN: u128 = 1 << 79;
const BIAS: i32 = 0x3fff;
const HIGHEST_EXPONENT: i32 = 0x7ffe;

/// A normal number.
#[derive(Clone, Copy)]
struct Normal {
    sign: u128,
    /// With its bias.
    exponent: i32,
    significand: u128,
}

#[inline(always)]
fn normal(bits: u128) -> Option<Normal> {
    let (exponent, significand) = ((bits >> 64) as i32 & 0x7fff, bits as u64);
    ((1..=HIGHEST_EXPONENT).contains(&exponent) && significand >> 63 == 1).then_some(Normal {
        sign: bits & SIGN,
        exponent,
        significand: significand.into(),
    })
}

#[inline(always)]
fn is_zero(bits: u128) -> bool {
    bits & !SIGN == 0
}

#[inline(always)]
fn is_ordinary(bits: u128) -> bool {
    is_zero(bits) || normal(bits).is_some()
}

/// The nearest number to `value`, which is not zero and whose bit 126 has this exponent. Its lowest bit may stand for any
/// that were dropped below it.
#[inline(always)]
fn round(sign: u128, exponent: i32, value: u128) -> Option<u128> {
    let (exponent, value) = (exponent + 1 - value.leading_zeros() as i32, value << value.leading_zeros());
    let (kept, rest) = ((value >> 64) as u64, value as u64);
    let (rounded, carries) = kept.overflowing_add((rest > (1 << 63) - (kept & 1)).into());
    (1..HIGHEST_EXPONENT)
        .contains(&exponent)
        .then(|| sign | ((exponent + i32::from(carries)) as u128) << 64 | u128::from(rounded | 1 << 63))
}

#[inline(always)]
pub(super) fn sum(a: u128, b: u128) -> Option<u128> {
    let (a, b) = if a & !SIGN >= b & !SIGN { (a, b) } else { (b, a) };
    if is_zero(b) {
        return if is_zero(a) { Some(a & b) } else { normal(a).map(|_| a) };
    }
    let (large, small) = (normal(a)?, normal(b)?);
    let (distance, whole) = ((large.exponent - small.exponent).min(127), small.significand << 63);
    let addend = whole >> distance | u128::from(whole & ((1 << distance) - 1) != 0);
    let total =
        if large.sign == small.sign { (large.significand << 63) + addend } else { (large.significand << 63) - addend };
    if total == 0 { Some(0) } else { round(large.sign, large.exponent, total) }
}

#[inline(always)]
pub(super) fn difference(a: u128, b: u128) -> Option<u128> {
    sum(a, b ^ SIGN)
}

#[inline(always)]
pub(super) fn product(a: u128, b: u128) -> Option<u128> {
    let sign = (a ^ b) & SIGN;
    match (normal(a), normal(b)) {
        (Some(a), Some(b)) => round(sign, a.exponent + b.exponent - BIAS, a.significand * b.significand),
        _ => (is_ordinary(a) && is_ordinary(b)).then_some(sign),
    }
}

pub(super) fn quotient(a: u128, b: u128) -> Option<u128> {
    let (a, b) = (normal(a)?, normal(b)?);
    let (high, rest) = ((a.significand << 63) / b.significand, (a.significand << 63) % b.significand);
    let (low, rest) = ((rest << 63) / b.significand, (rest << 63) % b.significand);
    round(a.sign ^ b.sign, a.exponent - b.exponent + BIAS, high << 63 | low | u128::from(rest != 0))
}

#[inline(always)]
pub(super) fn compare(a: u128, b: u128) -> Option<Ordering> {
    let rank = |bits: u128| if bits & SIGN == 0 { bits as i128 } else { -((bits ^ SIGN) as i128) };
    (is_ordinary(a) && is_ordinary(b)).then(|| rank(a).cmp(&rank(b)))
}

#[inline(always)]
pub(super) fn from_integer(is_negative: bool, magnitude: u64) -> Option<u128> {
    let Some(exponent) = magnitude.checked_ilog2() else { return Some(0) };
    Some(
        (SIGN * u128::from(is_negative))
            | u128::from(BIAS as u32 + exponent) << 64
            | u128::from(magnitude << (63 - exponent)),
    )
}

#[inline(always)]
pub(super) fn from_double(value: f64) -> Option<u128> {
    let (sign, exponent) = (SIGN * u128::from(value.is_sign_negative()), (value.to_bits() >> 52) as u128 & 0x7ff);
    let significand = u128::from(value.to_bits() << 11 | 1 << 63);
    if value == 0.0 { Some(sign) } else { value.is_normal().then(|| sign | (exponent + 0x3c00) << 64 | significand) }
}
