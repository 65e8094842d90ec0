//! Undef and `freeze` against a model in which a value is the set of all that it may be.

use std::collections::BTreeSet;

use llvet_ir::{BinaryOp, Flags};
use llvet_refine::Verdict;
use llvet_semantics::Bits;
use llvet_semantics::int::{Wide, binary};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// The two-bit numbers that a value may be, one bit each, or poison.
type Set = u8;
const UNDEF: Set = 0b1111;
const POISON: Set = 0b1_1111;
const OPS: [BinaryOp; 7] =
    [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor, BinaryOp::Shl];
const CONSTANTS: [(&str, Set); 4] = [("undef", UNDEF), ("1", 0b10), ("-2", 0b100), ("0", 1)];

/// An operation, or `freeze`, on the constants, the two arguments and the earlier results.
type Definition = (Option<BinaryOp>, [usize; 2]);

fn members(set: Set) -> impl Iterator<Item = u8> + Clone {
    (0..4).filter(move |number| set >> number & 1 == 1)
}

/// The result for each way of freezing.
fn results(steps: &[Definition], values: &mut Vec<Set>) -> BTreeSet<Set> {
    let Some((&(op, [a, b]), rest)) = steps.split_first() else { return BTreeSet::from([values[values.len() - 1]]) };
    let (a, b) = (values[a], values[b]);
    let options: Vec<Set> = match op {
        None => members(a).map(|number| 1 << number).collect(),
        Some(_) if a == POISON || b == POISON => vec![POISON],
        Some(op) => {
            let apply =
                |x: u8, y: u8| binary(Wide::new(2), op, Flags::NONE, Bits::new(2, x.into()), Bits::new(2, y.into()));
            let outcomes = members(a).flat_map(|x| members(b).map(move |y| apply(x, y)));
            vec![outcomes.fold(0, |set, it| set | if it.poison { POISON } else { 1 << it.value.low_u64() })]
        }
    };
    let mut found = BTreeSet::new();
    for option in options {
        values.push(option);
        found.extend(results(rest, values));
        values.pop();
    }
    found
}

fn refines(source: &[Definition], target: &[Definition]) -> bool {
    let inputs = [1, 2, 4, 8, UNDEF, POISON];
    inputs.iter().flat_map(|&a| inputs.map(|b| [a, b])).all(|arguments| {
        let mut values: Vec<Set> = CONSTANTS.iter().map(|constant| constant.1).chain(arguments).collect();
        let allowed = results(source, &mut values);
        results(target, &mut values).iter().all(|found| allowed.iter().any(|set| found & !set == 0))
    })
}

fn text(name: &str, steps: &[Definition]) -> String {
    let operand = |index: usize| CONSTANTS.get(index).map_or(format!("%v{index}"), |constant| constant.0.to_owned());
    let lines = (6..).zip(steps).map(|(index, &(op, [a, b]))| match op {
        Some(op) => format!("  %v{index} = {op} i2 {}, {}\n", operand(a), operand(b)),
        None => format!("  %v{index} = freeze i2 {}\n", operand(a)),
    });
    format!("define i2 @{name}(i2 %v4, i2 %v5) {{\n{}  ret i2 %v{}\n}}\n", lines.collect::<String>(), steps.len() + 5)
}

#[test]
fn no_verdict_contradicts_the_sets() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let (mut proved, mut refuted, count) = (0, 0, 600);
    for _ in 0..count {
        let (length, changed) = (1 + below(4), below(4));
        let mut step = |at: usize| (OPS.get(below(9)).copied(), [at + 5 - below(2), below(at + 6)]);
        let source: Vec<Definition> = (0..length).map(&mut step).collect();
        let mut target = source.clone();
        target[changed % length] = step(changed % length);
        let text = text("src", &source) + &text("tgt", &target);
        match (crate::check(&crate::module(&text), &crate::options()), refines(&source, &target)) {
            (Verdict::Proved(_), true) => proved += 1,
            (Verdict::Refuted(_), false) => refuted += 1,
            (Verdict::Undecided(reason), _) if reason.message.contains("too many choices") => {}
            // The sets here have no input that is only partly undef.
            (Verdict::Undecided(reason), true) if reason.message.contains("partly undef") => {}
            (verdict, is_right) => panic!("the sets say {is_right}, but the verdict is {verdict:#?} on\n{text}"),
        }
    }
    println!("{refuted} refuted, {proved} proved");
    assert!(proved > count / 10 && refuted > count / 10 && proved + refuted > count * 98 / 100, "{proved}, {refuted}");
}
