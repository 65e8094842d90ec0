//! Rules for `icmp`. An unsigned `samesign` comparison is the canonical form of both orders, and serves as either.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate, Type, Value};

use super::Peephole;
use super::site::{Rewrite, Site};
use crate::analysis::range::Interval;
use crate::pattern::{Op, predicate};

pub(super) const RULES: &[Peephole] = &[
    ("compare-boolean", compare_boolean),
    ("compare-extensions", compare_extensions),
    ("compare-sum", compare_sum),
    ("compare-difference", compare_difference),
    ("infer-samesign", infer_samesign),
];

/// `c != false` is `c`, and `c == false` is its negation.
fn compare_boolean(site: &mut Site) -> Option<Rewrite> {
    let Op::Compare(stated @ (IntPredicate::Eq | IntPredicate::Ne), c, other) = site.op else { return None };
    let literal = site.body.literal(other).filter(|literal| literal.width == 1)?;
    if (stated == IntPredicate::Eq) == (literal.bits == 1) {
        return Some(Rewrite::Value(c));
    }
    Rewrite::op(Op::Binary(BinaryOp::Xor, c, site.int(c, 1)), Flags::NONE)
}

/// The value of type `ty` whose `extension` is `wide`.
fn narrowed(site: &mut Site, wide: Value, ty: Type, extension: CastOp) -> Option<Value> {
    if let Op::Cast(op @ (CastOp::ZExt | CastOp::SExt), x) = site.body.op(wide) {
        return (site.body.type_of(x) == ty && (op == extension || site.body.flags(wide) == Flags::NNEG)).then_some(x);
    }
    let (literal, width) = (site.body.literal(wide)?, site.body.module.types.int_width(ty)?);
    let fitting = if extension == CastOp::SExt { Interval::signed(width) } else { Interval::unsigned(width) };
    let number = if extension == CastOp::SExt { literal.signed() } else { literal.unsigned() };
    fitting.has(number).then(|| site.body.int(ty, number))
}

/// Two values that were extended alike compare as they did before. Zero-extended ones are never negative.
fn compare_extensions(site: &mut Site) -> Option<Rewrite> {
    let Op::Compare(stated, a, b) = site.op else { return None };
    let Op::Cast(CastOp::ZExt | CastOp::SExt, x) = site.body.op(a) else { return None };
    let ty = site.body.type_of(x);
    let ways = [(CastOp::SExt, stated, site.flags), (CastOp::ZExt, predicate::unsigned(stated), Flags::NONE)];
    ways.into_iter().find_map(|(extension, narrow, flags)| {
        Rewrite::op(Op::Compare(narrow, narrowed(site, a, ty, extension)?, narrowed(site, b, ty, extension)?), flags)
    })
}

/// `x + 1 < 5` is `x < 4` if the sum cannot wrap in that order. `samesign` lets the flag of either order do.
fn compare_sum(site: &mut Site) -> Option<Rewrite> {
    let Op::Compare(stated, sum, bound) = site.op else { return None };
    let ((x, added, flags), bound) = (site.as_addition(sum)?, site.body.literal(bound)?);
    let (signed, unsigned) = (bound.signed() - added.signed(), bound.unsigned() - added.unsigned());
    let reads_as = |it| it == stated || site.flags == Flags::SAMESIGN;
    let (as_signed, as_unsigned) = (predicate::signed(stated), predicate::unsigned(stated));
    let (order, bound) = match () {
        _ if !site.body.has_one_use(sum) => return None,
        _ if predicate::is_equality(stated) => (stated, signed),
        _ if reads_as(as_unsigned) && flags.contains(Flags::NUW) && unsigned >= 0 => (as_unsigned, unsigned),
        _ if reads_as(as_signed) && flags.contains(Flags::NSW) && Interval::signed(added.width).has(signed) => {
            (as_signed, signed)
        }
        _ => return None,
    };
    Rewrite::op(Op::Compare(order, x, site.int(x, bound)), Flags::NONE)
}

/// `a - b == 0` and `a ^ b == 0` are `a == b`.
fn compare_difference(site: &mut Site) -> Option<Rewrite> {
    let Op::Compare(stated @ (IntPredicate::Eq | IntPredicate::Ne), difference, zero) = site.op else { return None };
    let Op::Binary(BinaryOp::Sub | BinaryOp::Xor, a, b) = site.body.op(difference) else { return None };
    let applies = site.body.is_literal(zero, 0) && site.body.has_one_use(difference);
    applies.then(|| Rewrite::op(Op::Compare(stated, a, b), Flags::NONE))?
}

fn infer_samesign(site: &mut Site) -> Option<Rewrite> {
    let Op::Compare(stated, a, b) = site.op else { return None };
    let is_flagged = site.flags == Flags::SAMESIGN;
    if predicate::is_equality(stated) || is_flagged && !predicate::is_signed(stated) {
        return None;
    }
    let (x, y) = (site.fact(a)?, site.fact(b)?);
    let applies = is_flagged || x.is_non_negative() && y.is_non_negative() || x.is_negative() && y.is_negative();
    applies.then(|| Rewrite::op(Op::Compare(predicate::unsigned(stated), a, b), Flags::SAMESIGN))?
}
