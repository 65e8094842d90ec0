//! Undef masks and the poison and UB that undef operands cause, against their definition as sets of values.
//!
//! Every operand of a few bits is tried: each witness with each mask, exact, tied or loose. What a loose operand may be
//! is unknown, so a claim must hold both if that is only its witness and if it is all that its mask allows.

use llvet_semantics::{Bits, Origin, Scalar, State, Undef, Value};

use crate::harness::{Program, Recorder};

/// A set of values below 64, one bit for each.
type Set = u64;

fn members(set: Set) -> impl Iterator<Item = u64> {
    (0..64 - u64::from(set.leading_zeros())).filter(move |value| set >> value & 1 == 1)
}

/// The values that `scalar` surely may take, and those that it perhaps may.
fn bounds(scalar: &Scalar) -> [Set; 2] {
    let bits = scalar.bits.low_u64();
    let State::Undef(undef) = &scalar.state else { return [1 << bits; 2] };
    let flips = (0..1 << scalar.width()).filter(|flips| flips & !undef.mask.low_u64() == 0);
    let all = flips
        .filter(|flips| [0, undef.tied].contains(&(flips & undef.tied)))
        .fold(0, |set, flips| set | 1 << (bits ^ flips));
    [if undef.inexact && undef.tied == 0 { 1 << bits } else { all }, all]
}

fn every_operand(width: u32, only_exact: bool) -> Vec<Scalar> {
    let mut operands = Vec::new();
    for (bits, mask) in (0..1 << width).flat_map(|bits| (0..1u64 << width).map(move |mask| (bits, mask))) {
        let make = |inexact, tied| {
            let undef = Undef {
                mask: Bits::new(width, mask.into()),
                inexact,
                tied,
                is_poison: false,
                origin: Origin::UNWRITTEN,
            };
            Scalar { state: if mask == 0 { State::Defined } else { State::Undef(undef) }, ..Scalar::int(width, bits) }
        };
        operands.push(make(false, 0));
        if mask != 0 && !only_exact {
            let ties = (0..=mask).filter(|tied| tied & !mask == 0 && tied.count_ones() != 1);
            operands.extend(ties.map(|tied| make(true, tied)));
        }
    }
    operands
}

/// Everything that some operand values give.
#[derive(Clone, Copy, Default)]
struct Results {
    values: Set,
    poison: bool,
    ub: bool,
}

/// How much a rule must know, when its operands are exact.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    /// Whatever it says is true.
    Sound,
    /// It also finds all poison and UB.
    Flags,
    /// It also gives just the set of results, if the last operand is defined.
    ExactByDefined,
    /// It gives just the set of results always.
    Exact,
}

struct Subject {
    body: String,
    program: Program,
    widths: Vec<u32>,
    /// What defined operands give, by their concatenated bits.
    table: Vec<Results>,
}

impl Subject {
    fn new(widths: &[u32], body: &str) -> Self {
        let params: Vec<_> = widths.iter().zip('a'..).map(|(width, name)| format!("i{width} %{name}")).collect();
        let program = Program::new(&params.join(", "), body);
        let entry = |mut index: u64| {
            let mut args: Vec<Value> = Vec::new();
            for &width in widths.iter().rev() {
                args.insert(0, Scalar::int(width, index).into());
                index >>= width;
            }
            match program.run(&mut Recorder::default(), &args) {
                Err(_) => Results { ub: true, ..Results::default() },
                Ok(value) if value.scalar().origin().is_some() => Results { poison: true, ..Results::default() },
                Ok(value) => Results { values: 1 << value.scalar().bits.low_u64(), ..Results::default() },
            }
        };
        let table = (0..1 << widths.iter().sum::<u32>()).map(entry).collect();
        Self { body: body.to_owned(), program, widths: widths.to_vec(), table }
    }

    fn results(&self, sets: &[Set], index: u64, all: &mut Results) {
        let Some((&first, rest)) = sets.split_first() else {
            let one = self.table[index as usize];
            *all = Results { values: all.values | one.values, poison: all.poison | one.poison, ub: all.ub | one.ub };
            return;
        };
        let width = self.widths[self.widths.len() - sets.len()];
        members(first).for_each(|value| self.results(rest, index << width | value, all));
    }

    fn judge(&self, args: &[Value], demand: Demand) -> Result<(), &'static str> {
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let [surely, perhaps] = [0, 1].map(|side| {
            let mut all = Results::default();
            self.results(&args.iter().map(|arg| bounds(arg.scalar())[side]).collect::<Vec<_>>(), 0, &mut all);
            all
        });
        let exact_operands =
            args.iter().all(|arg| !matches!(&arg.scalar().state, State::Undef(undef) if undef.inexact));
        let demand = if exact_operands { demand } else { Demand::Sound };
        let mut cx = Recorder::default();
        let Ok(value) = self.program.run(&mut cx, args) else { return require(surely.ub, "claims UB") };
        require(!surely.ub && (!perhaps.ub || cx.warnings > 0), "misses UB")?;
        let result = value.scalar();
        if result.poison_origin().is_some() {
            return require(surely.poison, "claims poison");
        }
        let [claimed, covered] = bounds(result);
        let knows_nothing = covered.count_ones() == 1 << result.width();
        require(!perhaps.poison || knows_nothing && demand == Demand::Sound, "misses poison")?;
        require(perhaps.values & !covered == 0, "leaves out a value")?;
        require(claimed & !surely.values == 0, "claims an impossible value")?;
        let must_be_exact = demand == Demand::Exact
            || demand == Demand::ExactByDefined && args[args.len() - 1].scalar().origin().is_none();
        require(!must_be_exact || claimed == covered, "is not exact")
    }

    fn try_all(&self, operands: &[Vec<Scalar>], args: &mut Vec<Value>, demand: Demand) {
        let Some(choices) = operands.get(args.len()) else {
            if let Err(fault) = self.judge(args, demand) {
                panic!(
                    "`{}` {fault}\non {args:?}\ngiving {:?}",
                    self.body,
                    self.program.run(&mut Recorder::default(), args)
                );
            }
            return;
        };
        for choice in choices {
            args.push(choice.clone().into());
            self.try_all(operands, args, demand);
            args.pop();
        }
    }
}

/// Inexact operands are tried only while the operands have at most five bits in all, or there is just one.
fn enumerate(widths: &[u32], demand: Demand, body: &str) {
    let only_exact = widths.len() > 1 && widths.iter().sum::<u32>() > 5;
    let operands: Vec<_> = widths.iter().map(|&width| every_operand(width, only_exact)).collect();
    Subject::new(widths, body).try_all(&operands, &mut Vec::new(), demand);
}

/// `template` has `T` for the type of `%a` and `%b`.
fn enumerate_binary(demand: Demand, template: &str) {
    for width in 1..=3 {
        enumerate(&[width, width], demand, &template.replace('T', &format!("i{width}")));
    }
}

#[test]
fn bitwise_operations_and_comparisons_are_exact() {
    for op in ["and", "or", "or disjoint", "xor"] {
        enumerate_binary(Demand::Exact, &format!("{op} T %a, %b"));
    }
    for predicate in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult", "samesign eq"]
    {
        enumerate_binary(Demand::Exact, &format!("icmp {predicate} T %a, %b"));
    }
}

#[test]
fn shifts_by_a_defined_amount_are_exact() {
    for op in ["shl", "shl nuw", "shl nsw", "shl nuw nsw", "lshr", "lshr exact", "ashr", "ashr exact"] {
        enumerate_binary(Demand::ExactByDefined, &format!("{op} T %a, %b"));
    }
    for name in ["fshl", "fshr"] {
        enumerate(&[2, 2, 2], Demand::ExactByDefined, &format!("call i2 @llvm.{name}.i2(i2 %a, i2 %b, i2 %c)"));
        enumerate(&[3, 3], Demand::ExactByDefined, &format!("call i3 @llvm.{name}.i3(i3 %a, i3 5, i3 %b)"));
    }
}

#[test]
fn casts_are_exact() {
    for cast in ["trunc", "trunc nuw", "trunc nsw", "trunc nuw nsw"] {
        (1..4).for_each(|to| enumerate(&[4], Demand::Exact, &format!("{cast} i4 %a to i{to}")));
    }
    for cast in ["zext", "zext nneg", "sext"] {
        (1..5).for_each(|from| enumerate(&[from], Demand::Exact, &format!("{cast} i{from} %a to i5")));
    }
    enumerate(&[4], Demand::Exact, "call i4 @llvm.bitreverse.i4(i4 %a)");
}

#[test]
fn comparing_a_sign_extension_is_exact() {
    for predicate in ["eq", "slt", "ugt"] {
        enumerate(&[2, 4], Demand::Exact, &format!("%x = sext i2 %a to i4; icmp {predicate} i4 %x, %b"));
    }
}

#[test]
fn arithmetic_finds_all_poison_and_ub() {
    for op in ["add", "sub", "mul"] {
        for flags in ["", "nuw", "nsw", "nuw nsw"] {
            enumerate_binary(Demand::Flags, &format!("{op} {flags} T %a, %b"));
        }
        enumerate(&[4, 4], Demand::Flags, &format!("{op} i4 %a, %b"));
    }
    for op in ["udiv", "sdiv", "urem", "srem"] {
        enumerate_binary(Demand::Flags, &format!("{op} T %a, %b"));
    }
    for op in ["udiv", "sdiv"] {
        enumerate_binary(Demand::Sound, &format!("{op} exact T %a, %b"));
    }
}

#[test]
fn intrinsics_find_all_poison() {
    for name in ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat"]
    {
        enumerate_binary(Demand::Flags, &format!("call T @llvm.{name}.T(T %a, T %b)"));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        let call = format!("%r = call {{T, i1}} @llvm.{name}.with.overflow.T(T %a, T %b)");
        enumerate_binary(Demand::Flags, &format!("{call}; extractvalue {{T, i1}} %r, 1"));
    }
    for name in ["scmp", "ucmp"] {
        enumerate_binary(Demand::Flags, &format!("call i2 @llvm.{name}.i2.T(T %a, T %b)"));
    }
    for (name, flag) in ["abs", "ctlz", "cttz"].into_iter().flat_map(|name| [(name, false), (name, true)]) {
        enumerate(&[4], Demand::Flags, &format!("call i4 @llvm.{name}.i4(i4 %a, i1 {flag})"));
    }
    enumerate(&[4], Demand::Flags, "call i4 @llvm.ctpop.i4(i4 %a)");
}

#[test]
fn selections_are_sound() {
    enumerate(&[1, 2, 2], Demand::Flags, "select i1 %a, i2 %b, i2 %c");
    enumerate(&[1, 2], Demand::Flags, "select i1 %a, i2 %b, i2 poison");
    enumerate(&[1], Demand::Exact, "select i1 %a, i4 3, i4 13");
    enumerate(
        &[2, 2],
        Demand::Flags,
        "%v = insertelement <3 x i2> <i2 1, i2 2, i2 1>, i2 %a, i32 2; extractelement <3 x i2> %v, i2 %b",
    );
    enumerate(
        &[2, 2],
        Demand::Flags,
        "%v = insertelement <3 x i2> <i2 1, i2 2, i2 1>, i2 %a, i2 %b; extractelement <3 x i2> %v, i32 1",
    );
}

#[test]
fn freeze_reaches_just_the_values_that_are_sure() {
    let program = Program::new("i4 %a", "freeze i4 %a");
    for operand in every_operand(4, false) {
        // One option is taken at both choices of a tied operand, so those are reached in halves.
        let mut reached = 0;
        for option in 0..16 {
            let value =
                program.run(&mut Recorder { option, ..Recorder::default() }, &[operand.clone().into()]).unwrap();
            assert_eq!(value.scalar().state, State::Defined);
            assert!(option != 0 || value.scalar().bits == operand.bits);
            reached |= 1 << value.scalar().bits.low_u64();
        }
        let sure = bounds(&operand)[0];
        assert_eq!(reached & !sure, 0, "{operand:?}");
        assert!(2 * reached.count_ones() >= sure.count_ones(), "{operand:?}");
        assert!(reached == sure || matches!(&operand.state, State::Undef(undef) if undef.tied != 0), "{operand:?}");
    }
}
