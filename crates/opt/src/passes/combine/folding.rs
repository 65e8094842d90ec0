//! Rules that find an instruction's value among its operands or the constants.

use llvet_ir::{BinaryOp, Constant, Flags, InstKind, Value};

use super::Peephole;
use super::site::{Rewrite, Site};
use crate::body::Body;
use crate::fold::fold;
use crate::pattern::{Op, is_commutative, predicate};
use crate::program::CalleeKind;

pub(super) const RULES: &[Peephole] = &[
    ("fold-constants", fold_constants),
    ("poison-operand", poison_operand),
    ("constant-last", constant_last),
    ("neutral-operand", neutral_operand),
    ("equal-operands", equal_operands),
    ("known-value", known_value),
    ("known-condition", known_condition),
    ("phi-of-one-value", phi_of_one_value),
    ("needless-freeze", needless_freeze),
];

fn fold_constants(site: &mut Site) -> Option<Rewrite> {
    let skipped = match site.body.callee(site.inst) {
        Some(CalleeKind::Total(_)) => 1,
        Some(_) => return None,
        None => 0,
    };
    let operands = site.body.is_pure(site.inst).then(|| site.body[site.inst].kind.operands())?;
    let operands: Vec<Constant> = operands[skipped..].iter().map(|it| it.as_constant()).collect::<Option<_>>()?;
    fold(site.body, site.inst, &operands).map(|constant| Rewrite::Value(constant.into()))
}

/// A poison divisor makes the division undefined, of which poison is one outcome.
fn poison_operand(site: &mut Site) -> Option<Rewrite> {
    let (Op::Binary(_, a, b) | Op::Compare(_, a, b) | Op::Step(a, b)) = site.op else { return None };
    let ty = site.body[site.inst].ty;
    (site.body.is_poison(a) || site.body.is_poison(b)).then(|| Rewrite::Value(site.body.module.poison(ty).into()))
}

fn constant_last(site: &mut Site) -> Option<Rewrite> {
    let swapped = match site.op {
        Op::Binary(_, _, Value::Constant(_)) | Op::Compare(_, _, Value::Constant(_)) => return None,
        Op::Binary(op, a @ Value::Constant(_), b) if is_commutative(op) => Op::Binary(op, b, a),
        Op::Compare(stated, a @ Value::Constant(_), b) => Op::Compare(predicate::swapped(stated), b, a),
        _ => return None,
    };
    Rewrite::op(swapped, site.flags)
}

fn neutral_operand(site: &mut Site) -> Option<Rewrite> {
    use BinaryOp::*;
    let (op, x, literal) = site.with_literal(site.inst)?;
    let is_neutral = match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr => literal.bits == 0,
        Mul | UDiv | SDiv => literal.bits == 1,
        _ => false,
    };
    is_neutral.then_some(Rewrite::Value(x))
}

fn equal_operands(site: &mut Site) -> Option<Rewrite> {
    of_equal_operands(site.body, site.op, site.inst.into()).map(Rewrite::Value)
}

/// The value of `op`, which has the type of `like`, if its two operands are the same.
pub(super) fn of_equal_operands(body: &mut Body, op: Op, like: Value) -> Option<Value> {
    let number = match op {
        Op::Binary(BinaryOp::And | BinaryOp::Or, a, b) | Op::Select(_, a, b) if a == b => return Some(a),
        Op::Binary(BinaryOp::Sub | BinaryOp::Xor, a, b) if a == b => 0,
        Op::Compare(stated, a, b) if a == b => predicate::holds_of_equals(stated).into(),
        _ => return None,
    };
    Some(body.int(body.type_of(like), number))
}

fn known_value(site: &mut Site) -> Option<Rewrite> {
    if site.op == Op::Other && !site.body[site.inst].kind.is_phi() {
        return None;
    }
    site.becomes_int(site.fact(site.inst.into())?.constant()?.into())
}

fn known_condition(site: &mut Site) -> Option<Rewrite> {
    match site.body[site.inst].kind {
        InstKind::Select { condition, if_true, if_false } => {
            Some(Rewrite::Value(if site.fact(condition)?.constant()? == 1 { if_true } else { if_false }))
        }
        InstKind::CondBr { condition, if_true, if_false } if condition.as_constant().is_none() => {
            let condition = site.int(condition, site.fact(condition)?.constant()?.into());
            Some(Rewrite::Inst(InstKind::CondBr { condition, if_true, if_false }, Flags::NONE))
        }
        _ => None,
    }
}

/// A value that arrives along every edge dominates the phi.
fn phi_of_one_value(site: &mut Site) -> Option<Rewrite> {
    let InstKind::Phi { incoming } = &site.body[site.inst].kind else { return None };
    let mut values = incoming.iter().map(|entry| entry.0).filter(|&value| value != site.inst.into());
    values.next().filter(|&first| values.all(|value| value == first)).map(Rewrite::Value)
}

fn needless_freeze(site: &mut Site) -> Option<Rewrite> {
    let InstKind::Freeze { value } = site.body[site.inst].kind else { return None };
    site.body.is_well_defined(value).then_some(Rewrite::Value(value))
}
