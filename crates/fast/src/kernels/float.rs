//! Float operations on defined operands. Each gives `None` where there would be poison or a choice.
//!
//! [`by_definition`] does every case with `semantics`' own functions. The rest are shortcuts for the common ones.

use std::cmp::Ordering;

use llvet_ir::BinaryOp;
use llvet_semantics::float::{Extremum, FloatClass, Format, NanPolicy, Round};
use llvet_semantics::int::Word;
use llvet_semantics::{Bits, Rounding};

use super::x87;
use crate::bytecode::{FloatOp, FloatTask, Fusion};

#[inline(always)]
fn holds(table: u8, order: Option<Ordering>) -> bool {
    let bit = match order {
        Some(order) => u8::from(order.is_gt()) + 2 * u8::from(order.is_lt()),
        None => 3,
    };
    table >> bit & 1 == 1
}

/// Defines the shortcut for a format that the host has.
macro_rules! on_host {
    ($name:ident, $float:ty, $bits:ty) => {
        #[inline(always)]
        fn $name(op: FloatOp, [a, b, c]: [u64; 3]) -> Option<u64> {
            let (x, y, z) =
                (<$float>::from_bits(a as $bits), <$float>::from_bits(b as $bits), <$float>::from_bits(c as $bits));
            let result = match op {
                FloatOp::Binary(BinaryOp::FAdd) => x + y,
                FloatOp::Binary(BinaryOp::FSub) => x - y,
                FloatOp::Binary(BinaryOp::FMul) => x * y,
                FloatOp::Binary(BinaryOp::FDiv) => x / y,
                FloatOp::Compare(table) => return Some(holds(table, x.partial_cmp(&y)).into()),
                FloatOp::Negate => -x,
                FloatOp::Absolute => x.abs(),
                FloatOp::Sqrt => x.sqrt(),
                FloatOp::MultiplyAdd(Fusion::Unfused) => x * y + z,
                FloatOp::Extremum(which, _) => match (x.partial_cmp(&y)?, which) {
                    // Equal numbers differ at most in the sign of a zero.
                    (Ordering::Equal, Extremum::Least) => return Some(a | b),
                    (Ordering::Equal, Extremum::Greatest) => return Some(a & b),
                    (Ordering::Less, Extremum::Least) | (Ordering::Greater, Extremum::Greatest) => x,
                    _ => y,
                },
                FloatOp::Round(Rounding::Floor) => x.floor(),
                FloatOp::Round(Rounding::Ceil) => x.ceil(),
                FloatOp::Round(Rounding::Trunc) => x.trunc(),
                FloatOp::Convert(Format::Single) if !x.is_nan() => return Some((x as f32).to_bits().into()),
                FloatOp::Convert(Format::Double) if !x.is_nan() => return Some((x as f64).to_bits()),
                FloatOp::FromSigned(width @ ..=64) => Word::new(width.into()).signed(a) as $float,
                FloatOp::FromUnsigned(..=64) => a as $float,
                FloatOp::FromNonNegative(width @ ..=64) if a >> (width - 1) == 0 => a as i64 as $float,
                FloatOp::ToSigned(width @ ..=64) | FloatOp::SaturateSigned(width @ ..=64) => {
                    let fits = x.abs() < (1u64 << (width - 1)) as $float;
                    return fits.then(|| x as i64 as u64 & Word::new(width.into()).mask());
                }
                FloatOp::ToUnsigned(width @ ..=64) | FloatOp::SaturateUnsigned(width @ ..=64) => {
                    return (x >= 0.0 && x < 2.0 * (1u64 << (width - 1)) as $float).then_some(x as u64);
                }
                _ => return None,
            };
            (!result.is_nan()).then(|| result.to_bits().into())
        }
    };
}

on_host!(on_single, f32, u32);
on_host!(on_double, f64, u64);

/// The shortcut for `float` and `double`. It knows nothing of `nnan` and `ninf`, and makes no NaN.
#[inline(always)]
pub(crate) fn on_host(op: FloatOp, format: Format, operands: [u64; 3]) -> Option<u64> {
    match format {
        Format::Single => on_single(op, operands),
        Format::Double => on_double(op, operands),
        _ => None,
    }
}

/// The same for `x86_fp80`. It takes and makes only finite numbers.
#[inline(always)]
fn on_x87(op: FloatOp, format: Format, [a, b, c]: [u128; 3]) -> Option<u128> {
    match (format, op) {
        (Format::X87, FloatOp::Binary(BinaryOp::FAdd)) => x87::sum(a, b),
        (Format::X87, FloatOp::Binary(BinaryOp::FSub)) => x87::difference(a, b),
        (Format::X87, FloatOp::Binary(BinaryOp::FMul)) => x87::product(a, b),
        (Format::X87, FloatOp::Binary(BinaryOp::FDiv)) => x87::quotient(a, b),
        (Format::X87, FloatOp::MultiplyAdd(Fusion::Unfused)) => x87::sum(x87::product(a, b)?, c),
        (Format::X87, FloatOp::Compare(table)) => Some(holds(table, Some(x87::compare(a, b)?)).into()),
        (Format::X87, FloatOp::FromUnsigned(..=64)) => x87::from_integer(false, a as u64),
        (Format::X87, FloatOp::FromNonNegative(width @ ..=64)) if a >> (width - 1) == 0 => {
            x87::from_integer(false, a as u64)
        }
        (Format::X87, FloatOp::FromSigned(width @ ..=64)) => {
            let value = Word::new(width.into()).signed(a as u64);
            x87::from_integer(value < 0, value.unsigned_abs())
        }
        (Format::Double, FloatOp::Convert(Format::X87)) => x87::from_double(f64::from_bits(a as u64)),
        _ => None,
    }
}

/// An operation whose operands and result each fit a register.
#[inline(always)]
pub(crate) fn on_words(task: &FloatTask, operands: [u64; 3]) -> Option<u64> {
    match on_host(task.op, task.format, operands) {
        Some(result) if !task.only_finite || words_are_finite(*task, operands, result) => Some(result),
        _ => {
            std::hint::cold_path();
            words_by_definition(task, operands[0], operands[1], operands[2])
        }
    }
}

/// Any other.
#[inline(always)]
pub(super) fn on_double_words(task: &FloatTask, operands: [u128; 3]) -> Option<u128> {
    match on_x87(task.op, task.format, operands) {
        None => by_definition(*task, operands),
        result => result,
    }
}

#[cold]
#[inline(never)]
pub(crate) fn words_by_definition(task: &FloatTask, a: u64, b: u64, c: u64) -> Option<u64> {
    by_definition(*task, [a.into(), b.into(), c.into()]).map(|result| result as u64)
}

#[inline(always)]
fn words_are_finite(task: FloatTask, operands: [u64; 3], result: u64) -> bool {
    let is_finite = |format, bits: u64| match format {
        Format::Single => f32::from_bits(bits as u32).is_finite(),
        _ => f64::from_bits(bits).is_finite(),
    };
    let (count, result_format) = floats_of(task);
    operands[..count].iter().all(|&bits| is_finite(task.format, bits))
        && result_format.is_none_or(|format| is_finite(format, result))
}

impl FloatTask {
    /// How many of its first operands are floats.
    pub fn float_operands(self) -> usize {
        floats_of(self).0
    }
}

pub(super) fn operand_count(op: FloatOp) -> usize {
    let (floats, _) = floats_of(FloatTask { op, format: Format::Double, only_finite: false, allows_nan: false });
    floats.max(1) + usize::from(op == FloatOp::IsClass)
}

/// How many of the first operands are floats, and the format of the result if that is one.
#[inline(always)]
fn floats_of(FloatTask { op, format, .. }: FloatTask) -> (usize, Option<Format>) {
    use FloatOp::*;
    match op {
        Negate | Absolute | Sqrt | Round(_) => (1, Some(format)),
        Binary(_) | CopySign | Extremum(..) => (2, Some(format)),
        Elementary(function) => (1 + usize::from(function.is_binary()), Some(format)),
        MultiplyAdd(_) => (3, Some(format)),
        Compare(_) => (2, None),
        Convert(to) => (1, Some(to)),
        FromSigned(_) | FromUnsigned(_) | FromNonNegative(_) => (0, Some(format)),
        IsClass | ToSigned(_) | ToUnsigned(_) | SaturateSigned(_) | SaturateUnsigned(_) | RoundToInteger(..) => {
            (1, None)
        }
    }
}

#[inline(never)]
fn by_definition(task: FloatTask, operands: [u128; 3]) -> Option<u128> {
    let (result, (count, result_format)) = (value_of(task, operands)?, floats_of(task));
    let is_finite = |format: Format, bits| !format.is_nan(bits) && format.class(bits) != FloatClass::Infinite;
    let is_excluded = task.only_finite
        && !(operands[..count].iter().all(|&bits| is_finite(task.format, bits))
            && result_format.is_none_or(|format| is_finite(format, result)));
    let is_chosen = match task.op {
        FloatOp::Negate | FloatOp::Absolute | FloatOp::CopySign => false,
        FloatOp::Extremum(..) => operands[..count].iter().any(|&bits| task.format.is_nan(bits)),
        _ => result_format.is_some_and(|format| format.is_nan(result)),
    };
    (!is_excluded && (task.allows_nan || !is_chosen)).then_some(result)
}

/// The result at the first option of every choice of NaN.
fn value_of(FloatTask { op, format, .. }: FloatTask, [a, b, c]: [u128; 3]) -> Option<u128> {
    let direction = |rounding: Rounding| rounding.direction(Round::NearestTiesToEven);
    let unfused = || format.sum(format.product(a, b), c);
    Some(match op {
        FloatOp::Binary(BinaryOp::FAdd) => format.sum(a, b),
        FloatOp::Binary(BinaryOp::FSub) => format.difference(a, b),
        FloatOp::Binary(BinaryOp::FMul) => format.product(a, b),
        FloatOp::Binary(BinaryOp::FDiv) => format.quotient(a, b),
        FloatOp::Binary(_) => format.fmod(a, b),
        FloatOp::Compare(table) => holds(table, format.compare(a, b)).into(),
        FloatOp::Negate => a ^ format.sign(),
        FloatOp::Absolute => a & !format.sign(),
        FloatOp::CopySign => a & !format.sign() | b & format.sign(),
        FloatOp::Sqrt => format.sqrt(a),
        FloatOp::MultiplyAdd(Fusion::Fused) => format.fma(a, b, c),
        FloatOp::MultiplyAdd(Fusion::Unfused) => unfused(),
        FloatOp::MultiplyAdd(Fusion::Either) => Some(format.fma(a, b, c)).filter(|&fused| fused == unfused())?,
        FloatOp::Extremum(which, NanPolicy::IgnoreQuiet) => format.extremum(which, NanPolicy::Ignore, a, b),
        FloatOp::Extremum(which, policy) => format.extremum(which, policy, a, b),
        FloatOp::Round(rounding) => format.round(a, direction(rounding)),
        FloatOp::Elementary(function) => format.elementary(function, a, if function.is_binary() { b } else { 0 }),
        FloatOp::IsClass => format.is_in_classes(a, b as u32).into(),
        FloatOp::Convert(to) => format.convert(a, to),
        FloatOp::FromSigned(width) => format.round_signed(&Bits::new(width.into(), a)),
        FloatOp::FromNonNegative(width) if a >> (width - 1) != 0 => return None,
        FloatOp::FromUnsigned(width) | FloatOp::FromNonNegative(width) => {
            format.round_unsigned(&Bits::new(width.into(), a))
        }
        FloatOp::ToSigned(width) => format.to_integer(a, width.into(), true)?.low_u128(),
        FloatOp::ToUnsigned(width) => format.to_integer(a, width.into(), false)?.low_u128(),
        FloatOp::SaturateSigned(width) => format.to_integer_saturating(a, width.into(), true).low_u128(),
        FloatOp::SaturateUnsigned(width) => format.to_integer_saturating(a, width.into(), false).low_u128(),
        FloatOp::RoundToInteger(width, rounding) => {
            format.round_to_integer(a, direction(rounding), width.into())?.low_u128()
        }
    })
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::*;

    /// Runs of ones and zeros make ties and carries, and nearby exponents make terms cancel.
    fn draw(random: &mut Xoshiro256PlusPlus, format: Format) -> u128 {
        let mut below = |bound: u64| u128::from(random.next_u64() % bound);
        let (places, highest) = (format.fraction_bits(), format.rank(format.infinity()) >> format.fraction_bits());
        let exponent = match below(8) {
            0 => below(3),
            1 => highest - below(3),
            2 => below(highest as u64),
            3 => highest / 2 + below(4),
            _ => highest / 2 + below(140) - 70,
        };
        let fraction = match below(4) {
            0 => 0,
            1 => below(u64::MAX),
            _ => (0..3).fold(0, |bits, _| bits ^ ((1 << below(u64::from(places) + 1)) - 1)),
        };
        let magnitude = format.with_rank(exponent << places | fraction & ((1 << places) - 1));
        let integer_bit = if format == Format::X87 && below(50) == 0 { 1 << 63 } else { 0 };
        magnitude ^ integer_bit | (below(2) * format.sign())
    }

    fn operations() -> Vec<FloatOp> {
        use FloatOp::*;
        let mut all = vec![Negate, Absolute, Sqrt, MultiplyAdd(Fusion::Unfused)];
        all.extend([BinaryOp::FAdd, BinaryOp::FSub, BinaryOp::FMul, BinaryOp::FDiv].map(Binary));
        all.extend([1, 2, 4, 8].map(Compare));
        all.extend([super::Extremum::Least, super::Extremum::Greatest].map(|it| Extremum(it, NanPolicy::Propagate)));
        all.extend([Rounding::Floor, Rounding::Ceil, Rounding::Trunc].map(Round));
        all.extend([Format::Single, Format::Double, Format::X87].map(Convert));
        for make in [FromSigned, FromUnsigned, FromNonNegative, ToSigned, ToUnsigned, SaturateSigned, SaturateUnsigned]
        {
            all.extend([1, 32, 64].map(make));
        }
        all
    }

    #[test]
    fn each_shortcut_gives_what_the_definition_does() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for format in [Format::Single, Format::Double, Format::X87] {
            let mut taken = 0;
            for op in operations().into_iter().cycle().take(200_000) {
                let mut operands = [(); 3].map(|()| draw(&mut random, format));
                if let FloatOp::FromSigned(width) | FloatOp::FromUnsigned(width) | FloatOp::FromNonNegative(width) = op
                {
                    operands[0] = (draw(&mut random, Format::X87) as u64 ^ random.next_u64() << 63).into();
                    operands[0] &= u128::from(Word::new(width.into()).mask());
                }
                let words = operands.map(|operand| operand as u64);
                let shortcut = on_x87(op, format, operands).or(on_host(op, format, words).map(u128::from));
                if shortcut.is_some() {
                    let task = FloatTask { op, format, only_finite: false, allows_nan: false };
                    assert_eq!(shortcut, by_definition(task, operands), "{task:?} of {operands:x?}");
                    taken += 1;
                }
            }
            assert!(taken > 50_000, "{format:?} has {taken} shortcuts");
        }
    }
}
