//! Known bits and bounds together, each narrowed by the other.
//!
//! A fact holds of a value unless that is poison. If the value has undef bits, it holds for every choice of them.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::int::Word;

use super::known_bits::KnownBits;
use super::range::{Interval, Range};
use crate::pattern::{Literal, predicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub bits: KnownBits,
    pub range: Range,
}

impl Fact {
    /// What follows from both, or `None` if no value fits them.
    fn consistent(bits: KnownBits, range: Range) -> Option<Self> {
        let (width, word, sign) = (bits.width, Word::new(bits.width), 1 << (bits.width - 1));
        let (least, greatest) = (bits.ones | bits.possible() & sign, bits.possible() & !sign | bits.ones & sign);
        let signed = Interval::new(word.signed(least).into(), word.signed(greatest).into());
        let range =
            range.both(Range { width, unsigned: Interval::new(bits.ones.into(), bits.possible().into()), signed });
        let bits = bits.both(KnownBits::between(width, range.unsigned.min as u64, range.unsigned.max as u64));
        (!range.is_empty() && !bits.is_contradictory()).then_some(Self { bits, range })
    }

    /// A contradiction means poison or dead code, where any fact is true. The weakest keeps the arithmetic simple.
    fn new(bits: KnownBits, range: Range) -> Self {
        Self::consistent(bits, range).unwrap_or(Self::unknown(bits.width))
    }

    pub fn unknown(width: u32) -> Self {
        Self { bits: KnownBits::unknown(width), range: Range::full(width) }
    }

    pub fn exactly(literal: Literal) -> Self {
        let (Literal { width, bits }, only) = (literal, |number| Interval::new(number, number));
        let range = Range { width, unsigned: only(literal.unsigned()), signed: only(literal.signed()) };
        Self { bits: KnownBits::new(width, !bits, bits), range }
    }

    /// Of a value that has `bits` where `mask` is set.
    pub fn masked(width: u32, mask: u64, bits: u64) -> Self {
        Self::new(KnownBits::new(width, mask & !bits, mask & bits), Range::full(width))
    }

    /// Of a value from `lower` up to but not including `upper`, which may wrap, as in `!range`.
    pub fn half_open(lower: Literal, upper: Literal) -> Self {
        let all = Range::full(lower.width);
        let last = Literal { bits: upper.bits.wrapping_sub(1) & Word::new(upper.width).mask(), ..upper };
        let or_all = |it: Interval, all| if it.is_empty() { all } else { it };
        let unsigned = or_all(Interval::new(lower.unsigned(), last.unsigned()), all.unsigned);
        let signed = or_all(Interval::new(lower.signed(), last.signed()), all.signed);
        Self::new(KnownBits::unknown(all.width), Range { unsigned, signed, ..all })
    }

    pub fn constant(self) -> Option<u64> {
        (self.bits.ones == self.bits.possible()).then_some(self.bits.ones)
    }

    pub fn is_non_negative(self) -> bool {
        self.range.signed.min >= 0
    }

    pub fn is_negative(self) -> bool {
        self.range.signed.max < 0
    }

    pub fn both(self, other: Self) -> Self {
        Self::new(self.bits.both(other.bits), self.range.both(other.range))
    }

    pub fn either(self, other: Self) -> Self {
        Self::new(self.bits.either(other.bits), self.range.either(other.range))
    }

    pub fn binary(op: BinaryOp, flags: Flags, a: Self, b: Self) -> Self {
        Self::new(KnownBits::binary(op, a.bits, b.bits), Range::binary(op, flags, a.range, b.range))
    }

    /// Through `trunc`, `zext` or `sext`.
    pub fn cast(self, op: CastOp, flags: Flags, width: u32) -> Self {
        Self::new(self.bits.cast(op, width), self.range.cast(op, flags, width))
    }

    /// This fact about a value that is also known to compare so with `other`, or `None` if it cannot.
    pub fn given(self, predicate: IntPredicate, other: Self) -> Option<Self> {
        let narrow = |own: Interval, other: Interval| match predicate::unsigned(predicate) {
            IntPredicate::Ult => Interval::new(own.min, other.max - 1),
            IntPredicate::Ule => Interval::new(own.min, other.max),
            IntPredicate::Ugt => Interval::new(other.min + 1, own.max),
            IntPredicate::Uge => Interval::new(other.min, own.max),
            IntPredicate::Eq => other,
            _ if other.min != other.max => own,
            _ => Interval::new(own.min + i128::from(own.min == other.min), own.max - i128::from(own.max == other.max)),
        };
        let mut range = self.range;
        if !predicate::is_signed(predicate) {
            range.unsigned = narrow(range.unsigned, other.range.unsigned);
        }
        if predicate::is_signed(predicate) || predicate::is_equality(predicate) {
            range.signed = narrow(range.signed, other.range.signed);
        }
        let bits = if predicate == IntPredicate::Eq { self.bits.both(other.bits) } else { self.bits };
        Self::consistent(bits, self.range.both(range))
    }

    /// The result of comparing two values, if their facts decide it.
    pub fn compare(predicate: IntPredicate, a: Self, b: Self) -> Option<bool> {
        match (a.given(predicate, b), a.given(predicate::inverse(predicate), b)) {
            (None, _) => Some(false),
            (_, None) => Some(true),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use llvet_semantics::int;

    use super::*;

    const WIDTH: u32 = 3;

    fn is_true_of(fact: Fact, bits: u64) -> bool {
        let literal = Literal { width: fact.bits.width, bits };
        bits & fact.bits.zeros == 0
            && !bits & fact.bits.ones == 0
            && fact.range.unsigned.has(literal.unsigned())
            && fact.range.signed.has(literal.signed())
    }

    /// The strongest fact about each set of values, with every value that it allows.
    fn facts() -> Vec<(Fact, Vec<u64>)> {
        let mut facts = Vec::new();
        for set in 1..1u32 << (1 << WIDTH) {
            let members = (0..1 << WIDTH).filter(|bits| set >> bits & 1 != 0);
            let fact =
                members.clone().map(|bits| Fact::exactly(Literal { width: WIDTH, bits })).reduce(Fact::either).unwrap();
            assert!(members.into_iter().all(|bits| is_true_of(fact, bits)));
            let entry = (fact, (0..1 << WIDTH).filter(|&bits| is_true_of(fact, bits)).collect());
            if !facts.contains(&entry) {
                facts.push(entry);
            }
        }
        facts
    }

    fn subsets(flags: Flags) -> impl Iterator<Item = Flags> {
        (0..=flags.bits()).map(Flags::from_bits).filter(move |&subset| flags.contains(subset))
    }

    fn for_each_pair(mut check: impl FnMut(Fact, Fact, &[(u64, u64)])) {
        let facts = facts();
        for ((a, xs), (b, ys)) in facts.iter().flat_map(|a| facts.iter().map(move |b| (a, b))) {
            check(*a, *b, &xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y))).collect::<Vec<_>>());
        }
    }

    #[test]
    fn every_defined_result_fits_the_fact_of_its_operation() {
        for &op in BinaryOp::ALL.iter().filter(|op| !op.is_float()) {
            for flags in subsets(op.allowed_flags()) {
                for_each_pair(|a, b, values| {
                    let fact = Fact::binary(op, flags, a, b);
                    for &(x, y) in values {
                        let result = int::binary(Word::new(WIDTH), op, flags, x, y);
                        assert!(
                            result.poison || result.ub || is_true_of(fact, result.value),
                            "{op} {x}, {y}: {fact:?}"
                        );
                    }
                });
            }
        }
    }

    #[test]
    fn every_defined_result_fits_the_fact_of_its_cast() {
        for (op, width) in [(CastOp::Trunc, 1), (CastOp::Trunc, 2), (CastOp::ZExt, 4), (CastOp::SExt, 64)] {
            for flags in subsets(op.allowed_flags()) {
                for (fact, values) in facts() {
                    let results = values.iter().map(|&x| int::cast(Word::new(WIDTH), Word::new(width), op, flags, x));
                    let fact = fact.cast(op, flags, width);
                    assert!(results.filter(|it| !it.poison).all(|it| is_true_of(fact, it.value)), "{op}: {fact:?}");
                }
            }
        }
    }

    #[test]
    fn a_comparison_rules_out_only_values_that_fail_it() {
        for &predicate in IntPredicate::ALL {
            for_each_pair(|a, b, values| {
                let narrowed = a.given(predicate, b);
                for (x, y) in values.iter().filter(|(x, y)| int::holds(Word::new(WIDTH), predicate, x, y)) {
                    assert!(narrowed.is_some_and(|fact| is_true_of(fact, *x)), "{x} {predicate} {y}: {narrowed:?}");
                }
            });
        }
    }
}
