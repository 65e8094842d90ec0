//! The integer definitions against ordinary arithmetic, and the domains against each other.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::Bits;
use llvet_semantics::int::{self, Domain, IntOp, IntResult, OverflowOp, Wide, Word};
use num_bigint::{BigInt, BigUint};
use proptest::prelude::{Strategy, any};
use proptest::prop_oneof;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

const FLAGS: [Flags; 7] =
    [Flags::NONE, Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT, Flags::NNEG, Flags::SAMESIGN];

/// Checks a property on the same `cases` values every time.
pub fn for_all<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let result = runner.run(&values, |value| {
        property(value);
        Ok(())
    });
    result.unwrap();
}

/// Values of `width` bits, with many small ones and many next to a power of two.
fn bits(width: u32) -> impl Strategy<Value = Bits> {
    let small = move |value: i8| Bits::new(8, value as u128).resize_signed(width);
    prop_oneof![
        any::<[u64; 4]>().prop_map(move |words| Bits::from_words(width, words.into_iter())),
        (-3..70i8).prop_map(small),
        (prop_oneof![0..width, width - 1..width], -2..3i8)
            .prop_map(move |(power, near)| &small(1).shl(power) + &small(near)),
    ]
}

fn triples(widths: impl Strategy<Value = u32>) -> impl Strategy<Value = [Bits; 3]> {
    widths.prop_flat_map(|width| [bits(width), bits(width), bits(width)])
}

fn integer_ops() -> impl Iterator<Item = BinaryOp> {
    BinaryOp::ALL.iter().copied().filter(|op| !op.is_float())
}

fn narrowed(outcome: IntResult<Bits>) -> IntResult {
    IntResult { value: outcome.value.low_u64(), poison: outcome.poison, ub: outcome.ub }
}

#[test]
fn words_agree_with_bits() {
    for_all(3000, (triples(1..=64u32), 1..=64u32), |(values, other)| {
        let (word, wide) = (Word::new(values[0].width()), Wide::of(&values[0]));
        let [x, y, z] = values.each_ref().map(Bits::low_u64);
        let [a, b, _] = &values;
        for flags in FLAGS {
            for op in integer_ops() {
                let expected = narrowed(int::binary(wide, op, flags, a.clone(), b.clone()));
                assert_eq!(int::binary(word, op, flags, x, y), expected, "{op} {flags:?}");
            }
            for &predicate in IntPredicate::ALL {
                let expected = narrowed(int::compare(wide, predicate, flags, a.clone(), b.clone()));
                assert_eq!(int::compare(word, predicate, flags, x, y), expected, "{predicate}");
            }
            for op in [CastOp::Trunc, CastOp::ZExt, CastOp::SExt] {
                let expected = narrowed(int::cast(wide, Wide::new(other), op, flags, a.clone()));
                assert_eq!(int::cast(word, Word::new(other), op, flags, x), expected, "{op} {flags:?}");
            }
        }
        for &op in IntOp::ALL.iter().filter(|&&op| op != IntOp::Bswap || a.width().is_multiple_of(8)) {
            assert_eq!(
                int::intrinsic(word, op, [x, y, z]),
                narrowed(int::intrinsic(wide, op, values.clone())),
                "{op:?}"
            );
        }
        for &op in OverflowOp::ALL {
            let (value, overflow) = int::with_overflow(wide, op, a.clone(), b.clone());
            assert_eq!(int::with_overflow(word, op, x, y), (value.low_u64(), overflow), "{op:?}");
        }
    });
}

fn number(bits: &Bits, signed: bool) -> BigInt {
    BigInt::from(bits.to_big()) - (BigInt::from(signed && bits.is_negative()) << bits.width())
}

fn wrap(width: u32, value: &BigInt) -> Bits {
    Bits::from_big(width, BigUint::try_from(value & ((BigInt::from(1) << width) - 1)).unwrap())
}

/// The result over all the integers, and whether a remainder was dropped. There is none for poison or UB.
fn ideal(op: BinaryOp, signed: bool, a: &Bits, b: &Bits) -> Option<(BigInt, bool)> {
    let (x, y, amount) = (number(a, signed), number(b, signed), Some(b.clamped()).filter(|&amount| amount < a.width()));
    let divides = || !b.is_zero() && number(&wrap(a.width(), &(&x / &y)), signed) == &x / &y;
    Some(match op {
        BinaryOp::Add => (x + y, false),
        BinaryOp::Sub => (x - y, false),
        BinaryOp::Mul => (x * y, false),
        BinaryOp::UDiv | BinaryOp::SDiv => divides().then(|| (&x / &y, &x % &y != BigInt::ZERO))?,
        BinaryOp::URem | BinaryOp::SRem => divides().then(|| (&x % &y, false))?,
        BinaryOp::Shl => (x << amount?, false),
        BinaryOp::LShr | BinaryOp::AShr => (&x >> amount?, &x >> amount? << amount? != x),
        BinaryOp::And => (x & y, false),
        BinaryOp::Or => (x | y, false),
        _ => (x ^ y, false),
    })
}

#[test]
fn bits_agree_with_arithmetic() {
    for_all(2000, triples(prop_oneof![1..10u32, 1..250u32, 127..130u32]), |[a, b, _]| {
        let width = a.width();
        for (op, flags) in integer_ops().flat_map(|op| FLAGS.map(|flags| (op, flags & op.allowed_flags()))) {
            let signed = flags == Flags::NSW || matches!(op, BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr);
            let found = int::binary(Wide::of(&a), op, flags, a.clone(), b.clone());
            let Some((value, dropped)) = ideal(op, signed, &a, &b) else {
                let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
                assert!(if is_shift { found.poison && !found.ub } else { found.ub }, "{op}");
                continue;
            };
            let poison = match flags {
                Flags::NSW | Flags::NUW => number(&wrap(width, &value), signed) != value,
                Flags::EXACT => dropped,
                Flags::DISJOINT => value != number(&a, false) + number(&b, false),
                _ => false,
            };
            assert_eq!(found, IntResult { value: wrap(width, &value), poison, ub: false }, "{op} {flags:?}");
        }
        let saturating = [
            (IntOp::SAddSat, BinaryOp::Add, true),
            (IntOp::UAddSat, BinaryOp::Add, false),
            (IntOp::SSubSat, BinaryOp::Sub, true),
            (IntOp::USubSat, BinaryOp::Sub, false),
            (IntOp::SShlSat, BinaryOp::Shl, true),
            (IntOp::UShlSat, BinaryOp::Shl, false),
        ];
        for (op, plain, signed) in saturating {
            let found = int::intrinsic(Wide::of(&a), op, [a.clone(), b.clone(), Bits::zero(width)]);
            let least = if signed { Bits::sign_bit(width) } else { Bits::zero(width) };
            let expected = ideal(plain, signed, &a, &b)
                .map(|(value, _)| value.clamp(number(&least, signed), number(&!&least, signed)));
            assert_eq!((!found.poison).then(|| number(&found.value, signed)), expected, "{op:?}");
        }
    });
}

/// [`Wide`] without its own versions of the primitives that have a definition.
#[derive(Clone, Copy)]
struct Plain(Wide);

macro_rules! forward {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $name(self, $($arg: $ty),*) -> $result { self.0.$name($($arg),*) })*
    };
    ($($name:ident)* -> $result:ty) => {
        $(forward! { $name(a: &Bits, b: &Bits) -> $result; })*
    };
}

impl Domain for Plain {
    type Value = Bits;
    type Bool = bool;

    fn with_width(self, width: u32) -> Self {
        Self(Wide::new(width))
    }

    fn resize(self, from: Self, a: &Bits) -> Bits {
        self.0.resize(from.0, a)
    }

    fn resize_signed(self, from: Self, a: &Bits) -> Bits {
        self.0.resize_signed(from.0, a)
    }

    forward! {
        width() -> u32;
        constant(value: u64) -> Bits;
        truth(value: bool) -> bool;
        both(p: bool, q: bool) -> bool;
        either(p: bool, q: bool) -> bool;
        negate(p: bool) -> bool;
        select(p: bool, a: Bits, b: Bits) -> Bits;
    }
    forward! { equal ult slt -> bool }
    forward! { add sub mul udiv urem sdiv srem and or xor shl lshr ashr -> Bits }
}

#[test]
fn bit_counts_and_reversals_agree_with_their_definitions() {
    for_all(300, triples(prop_oneof![1..200u32, (1..25u32).prop_map(|bytes| 8 * bytes)]), |values| {
        let wide = Wide::of(&values[0]);
        for &op in IntOp::ALL.iter().filter(|&&op| op != IntOp::Bswap || wide.width().is_multiple_of(8)) {
            assert_eq!(
                int::intrinsic(wide, op, values.clone()),
                int::intrinsic(Plain(wide), op, values.clone()),
                "{op:?}"
            );
        }
    });
}
