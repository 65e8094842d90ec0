//! The circuits against the interpreter's arithmetic, on constants.

use llvet_ir::{FloatKind, FloatPredicate};
use llvet_semantics::float::Format;
use llvet_semantics::{Bits, Rounding};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::Ieee;
use crate::search::notable_value;
use crate::term::Term;

const KINDS: [FloatKind; 5] =
    [FloatKind::Half, FloatKind::BFloat, FloatKind::Float, FloatKind::Double, FloatKind::Fp128];

/// A float with a corner for its exponent or one near that of 1, and a corner or anything for its fraction.
fn float(random: &mut Xoshiro256PlusPlus, format: Ieee) -> Term {
    let near_one = Term::signed(format.exponent_bits(), format.bias() + i64::from(random.next_u32() % 24) - 8);
    let is_moderate = random.next_u32().is_multiple_of(2);
    let [sign, field, fraction] =
        [1, format.exponent_bits(), format.fraction].map(|width| Term::constant(notable_value(random, width)));
    sign.concat(if is_moderate { near_one } else { field }).concat(fraction)
}

fn number(term: Term) -> u128 {
    term.value().expect("constants fold").low_u128()
}

fn same(format: Format, found: Term, wanted: u128, what: std::fmt::Arguments<'_>) {
    let found = number(found);
    assert!(
        found == wanted || format.is_nan(found) && format.is_nan(wanted),
        "{what} on {format:?}: {found:#x}, not {wanted:#x}"
    );
}

fn cases(count: usize, test: impl Fn(Ieee, Format, [Term; 3], &mut Xoshiro256PlusPlus)) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for kind in KINDS.into_iter().cycle().take(count) {
        let ieee = Ieee::of(kind).unwrap();
        test(ieee, Format::of(kind).unwrap(), [(); 3].map(|()| float(&mut random, ieee)), &mut random);
    }
}

#[test]
fn arithmetic_agrees_with_the_interpreter() {
    cases(4000, |ieee, format, [a, b, c], _| {
        let [x, y, z] = [a, b, c].map(number);
        same(format, ieee.add(a, b), format.sum(x, y), format_args!("{x:#x} + {y:#x}"));
        same(format, ieee.multiply(a, b), format.product(x, y), format_args!("{x:#x} * {y:#x}"));
        same(format, ieee.divide(a, b), format.quotient(x, y), format_args!("{x:#x} / {y:#x}"));
        same(format, ieee.fused(a, b, c), format.fma(x, y, z), format_args!("{x:#x} * {y:#x} + {z:#x}"));
        let back = ieee.negate(ieee.multiply(a, b));
        same(
            format,
            ieee.fused(a, b, back),
            format.fma(x, y, number(back)),
            format_args!("the error of {x:#x} * {y:#x}"),
        );
        same(format, ieee.sqrt(a), format.sqrt(x), format_args!("the root of {x:#x}"));
    });
}

#[test]
fn conversions_and_questions_agree_with_the_interpreter() {
    cases(4000, |ieee, format, [a, b, _], random| {
        let (x, kind, width) = (number(a), KINDS[random.next_u32() as usize % 5], 1 + random.next_u32() % 130);
        let to = Format::of(kind).unwrap();
        same(to, ieee.convert(a, Ieee::of(kind).unwrap()), format.convert(x, to), format_args!("converting {x:#x}"));
        let whole = notable_value(random, width);
        same(
            format,
            ieee.round_integer(Term::constant(whole.clone()), true),
            format.round_signed(&whole),
            format_args!("{whole:?}"),
        );
        same(
            format,
            ieee.round_integer(Term::constant(whole.clone()), false),
            format.round_unsigned(&whole),
            format_args!("{whole:?}"),
        );
        for signed in [false, true] {
            let (bits, fits) = ieee.truncate(a, width, signed);
            let found: Option<Bits> = bits.value().filter(|_| fits.is_always());
            assert_eq!(found, format.to_integer(x, width, signed), "{x:#x} of {format:?} to i{width}");
        }
        for rounding in [Rounding::Floor, Rounding::Ceil, Rounding::Trunc, Rounding::Away, Rounding::Even] {
            same(
                format,
                ieee.round_whole(a, rounding),
                format.round(x, rounding.direction(llvet_semantics::float::Round::NearestTiesToEven)),
                format_args!("{rounding:?} of {x:#x}"),
            );
        }
        let mask = random.next_u32() % 1024;
        assert_eq!(ieee.is_in_classes(a, mask).is_always(), format.is_in_classes(x, mask));
        let answers = [FloatPredicate::Olt, FloatPredicate::Oeq, FloatPredicate::Ogt]
            .map(|it| ieee.compare(it, a, b).is_always());
        let order = format.compare(x, number(b));
        assert_eq!(answers, [-1, 0, 1].map(|sign| order == Some(sign.cmp(&0))));
    });
}
