//! Rules for conditions and `select`.

use llvet_ir::{BinaryOp, CastOp, Constant, Flags, IntPredicate, Type, Value};

use super::Peephole;
use super::folding::of_equal_operands;
use super::site::{Rewrite, Site};
use crate::analysis::speculation::is_total;
use crate::body::Body;
use crate::fold::fold;
use crate::pattern::{Op, predicate};

pub(super) const RULES: &[Peephole] = &[
    ("negate-comparison", negate_comparison),
    ("select-on-negation", select_on_negation),
    ("select-of-bits", select_of_bits),
    ("substitute-equality", substitute_equality),
    ("substitute-constant", substitute_constant),
];

/// How many instructions deep an equality is substituted.
const DEEPEST: u32 = 3;

fn negate_comparison(site: &mut Site) -> Option<Rewrite> {
    let compared = site.body.negated(site.inst.into()).filter(|&it| site.body.has_one_use(it))?;
    let Op::Compare(stated, a, b) = site.body.op(compared) else { return None };
    Rewrite::op(Op::Compare(predicate::inverse(stated), a, b), site.body.flags(compared))
}

fn select_on_negation(site: &mut Site) -> Option<Rewrite> {
    let Op::Select(condition, if_true, if_false) = site.op else { return None };
    let operand = site.body.negated(condition)?;
    site.body.drop_metadata(site.inst, |kind| kind == b"prof");
    Rewrite::op(Op::Select(operand, if_false, if_true), site.flags)
}

/// `select c, 1, 0` is `c`, extended.
fn select_of_bits(site: &mut Site) -> Option<Rewrite> {
    let Op::Select(condition, if_true, if_false) = site.op else { return None };
    match site.body.literal(if_true).filter(|_| site.body.is_literal(if_false, 0))? {
        one if one.bits == 1 && one.width == 1 => Some(Rewrite::Value(condition)),
        one if one.bits == 1 => Rewrite::op(Op::Cast(CastOp::ZExt, condition), Flags::NONE),
        ones if ones.is_all_ones() => Rewrite::op(Op::Cast(CastOp::SExt, condition), Flags::NONE),
        _ => None,
    }
}

/// One side of `and` or `or` that decides the result unless two integers are equal.
struct Equality {
    test: Value,
    from: Value,
    to: Value,
    /// The other side, which matters only when they are.
    other: Value,
    /// What the result is when they are not.
    otherwise: u64,
}

/// The second side of a `select` does not count: it may be poison where the first has decided the result.
fn equalities(site: &Site) -> impl Iterator<Item = Equality> + use<> {
    let side = |op, test, other| {
        let Op::Compare(stated, from, to) = site.body.op(test) else { return None };
        // Equal pointers may differ in what they can reach.
        site.body.module.types.int_width(site.body.type_of(from))?;
        let (needed, otherwise) = if op == BinaryOp::And { (IntPredicate::Eq, 0) } else { (IntPredicate::Ne, 1) };
        (stated == needed).then_some(Equality { test, from, to, other, otherwise })
    };
    let is_symmetric = matches!(site.op, Op::Binary(..));
    let sides =
        site.body.logical(site.inst.into()).map(|(op, a, b)| [side(op, a, b), side(op, b, a).filter(|_| is_symmetric)]);
    sides.into_iter().flatten().flatten()
}

/// `x == y && f(x)` is `false` or `x == y` if `f(y)` is a constant, and likewise `x != y || f(x)`.
fn substitute_equality(site: &mut Site) -> Option<Rewrite> {
    equalities(site).find_map(|Equality { test, from, to, other, otherwise }| {
        let mut results =
            [(from, to), (to, from)].into_iter().map(|(from, to)| substituted(site.body, other, from, to, 0));
        let result = results.find_map(|result| result?.as_constant())?;
        match site.body.literal(result.into())?.bits {
            bits if bits == otherwise => site.becomes_int(bits.into()),
            _ => Some(Rewrite::Value(test)),
        }
    })
}

/// The existing value or constant that `value` would be if `from` were `to`.
fn substituted(body: &mut Body, value: Value, from: Value, to: Value, depth: u32) -> Option<Value> {
    if value == from {
        return Some(to);
    }
    let inst = value.as_inst().filter(|&inst| depth < DEEPEST && is_total(body, inst))?;
    let op = body.op(value);
    let mut through = |operand| substituted(body, operand, from, to, depth + 1).unwrap_or(operand);
    let changed = match op {
        Op::Binary(op, a, b) => Op::Binary(op, through(a), through(b)),
        Op::Compare(stated, a, b) => Op::Compare(stated, through(a), through(b)),
        Op::Cast(op, a) => Op::Cast(op, through(a)),
        _ => return None,
    };
    let constants: Option<Vec<Constant>> = changed.kind().operands().iter().map(|it| it.as_constant()).collect();
    match constants {
        _ if changed == op => None,
        Some(constants) => fold(body, inst, &constants).map(Value::from),
        None => of_equal_operands(body, changed, value),
    }
}

/// `x == 3 && x < y` is `x == 3 && 3 < y`. The comparison loses `samesign`, which spoke of `x` and not of 3.
fn substitute_constant(site: &mut Site) -> Option<Rewrite> {
    equalities(site).find_map(|Equality { from, to, other, .. }| {
        let Op::Compare(stated, a, b) = site.body.op(other) else { return None };
        let (order, operand) = if b == from { (stated, a) } else { (predicate::swapped(stated), b) };
        let applies = (a == from) != (b == from) && from.as_constant().is_none() && site.body.has_one_use(other);
        site.body.literal(to).filter(|_| applies && operand.as_constant().is_none())?;
        let compared = site.body.insert(site.inst, Op::Compare(order, operand, to).kind(), Type::I1, Flags::NONE);
        let mut kind = site.op.kind();
        kind.for_each_operand_mut(|it| *it = if *it == other { compared.into() } else { *it });
        Some(Rewrite::Inst(kind, Flags::NONE))
    })
}
