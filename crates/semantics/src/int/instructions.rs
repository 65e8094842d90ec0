//! The integer instructions: binary operations, `icmp` and casts, with the conditions of their flags.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::{Domain, IntResult, OutcomeIn};

/// Whether `flag` is set and its condition is `broken`.
#[inline(always)]
fn breaks<D: Domain>(d: D, flags: Flags, flag: Flags, broken: D::Bool) -> D::Bool {
    d.both(d.truth(flags.contains(flag)), broken)
}

/// Whether `nuw` or `nsw` is broken.
#[inline(always)]
fn wraps<D: Domain>(d: D, flags: Flags, unsigned: D::Bool, signed: D::Bool) -> D::Bool {
    d.either(breaks(d, flags, Flags::NUW, unsigned), breaks(d, flags, Flags::NSW, signed))
}

/// Whether a shift by `amount` is poison.
#[inline(always)]
pub(super) fn shifts_too_far<D: Domain>(d: D, amount: &D::Value) -> D::Bool {
    d.ult(&d.constant(d.width().wrapping_sub(1).into()), amount)
}

/// A binary operation. Float operations are not integer ones, and count as UB.
#[inline(always)]
pub fn binary<D: Domain>(d: D, op: BinaryOp, flags: Flags, a: D::Value, b: D::Value) -> OutcomeIn<D> {
    let (a, b) = (&a, &b);
    let never = d.truth(false);
    let (value, poison) = match op {
        BinaryOp::Add => (d.add(a, b), wraps(d, flags, d.uadd_overflows(a, b), d.sadd_overflows(a, b))),
        BinaryOp::Sub => (d.sub(a, b), wraps(d, flags, d.ult(a, b), d.ssub_overflows(a, b))),
        BinaryOp::Mul => (d.mul(a, b), wraps(d, flags, d.umul_overflows(a, b), d.smul_overflows(a, b))),
        BinaryOp::UDiv | BinaryOp::SDiv => {
            let quotient = if op == BinaryOp::UDiv { d.udiv(a, b) } else { d.sdiv(a, b) };
            let inexact = d.differ(&d.mul(&quotient, b), a);
            (quotient, breaks(d, flags, Flags::EXACT, inexact))
        }
        BinaryOp::URem => (d.urem(a, b), never),
        BinaryOp::SRem => (d.srem(a, b), never),
        BinaryOp::Shl => {
            let shifted = d.shl(a, b);
            let lost = wraps(d, flags, d.differ(&d.lshr(&shifted, b), a), d.differ(&d.ashr(&shifted, b), a));
            (shifted, d.either(shifts_too_far(d, b), lost))
        }
        BinaryOp::LShr | BinaryOp::AShr => {
            let shifted = if op == BinaryOp::LShr { d.lshr(a, b) } else { d.ashr(a, b) };
            let lost = breaks(d, flags, Flags::EXACT, d.differ(&d.shl(&shifted, b), a));
            (shifted, d.either(shifts_too_far(d, b), lost))
        }
        BinaryOp::And => (d.and(a, b), never),
        BinaryOp::Or => (d.or(a, b), breaks(d, flags, Flags::DISJOINT, d.negate(d.is_zero(&d.and(a, b))))),
        BinaryOp::Xor => (d.xor(a, b), never),
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => (a.clone(), never),
    };
    let ub = match op {
        BinaryOp::UDiv | BinaryOp::URem => d.is_zero(b),
        BinaryOp::SDiv | BinaryOp::SRem => d.either(d.is_zero(b), d.sdiv_overflows(a, b)),
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => d.truth(true),
        _ => d.truth(false),
    };
    IntResult { value, poison, ub }
}

/// Whether `predicate` holds of `a` and `b`.
#[inline(always)]
pub fn holds<D: Domain>(d: D, predicate: IntPredicate, a: &D::Value, b: &D::Value) -> D::Bool {
    match predicate {
        IntPredicate::Eq => d.equal(a, b),
        IntPredicate::Ne => d.differ(a, b),
        IntPredicate::Ugt => d.ult(b, a),
        IntPredicate::Uge => d.negate(d.ult(a, b)),
        IntPredicate::Ult => d.ult(a, b),
        IntPredicate::Ule => d.negate(d.ult(b, a)),
        IntPredicate::Sgt => d.slt(b, a),
        IntPredicate::Sge => d.negate(d.slt(a, b)),
        IntPredicate::Slt => d.slt(a, b),
        IntPredicate::Sle => d.negate(d.slt(b, a)),
    }
}

/// `icmp`. The value is one bit wide.
#[inline(always)]
pub fn compare<D: Domain>(d: D, predicate: IntPredicate, flags: Flags, a: D::Value, b: D::Value) -> OutcomeIn<D> {
    let bit = d.with_width(1);
    IntResult {
        value: bit.select(holds(d, predicate, &a, &b), bit.constant(1), bit.constant(0)),
        poison: breaks(d, flags, Flags::SAMESIGN, d.is_negative(&d.xor(&a, &b))),
        ub: d.truth(false),
    }
}

/// `trunc`, `zext` or `sext`. Any other cast truncates or zero-extends, as those between pointers and integers do.
#[inline(always)]
pub fn cast<D: Domain>(from: D, to: D, op: CastOp, flags: Flags, a: D::Value) -> OutcomeIn<D> {
    let value = if op == CastOp::SExt { to.resize_signed(from, &a) } else { to.resize(from, &a) };
    let poison = match op {
        CastOp::Trunc => {
            let (unsigned, signed) = (from.resize(to, &value), from.resize_signed(to, &value));
            wraps(from, flags, from.differ(&unsigned, &a), from.differ(&signed, &a))
        }
        CastOp::ZExt => breaks(from, flags, Flags::NNEG, from.is_negative(&a)),
        _ => from.truth(false),
    };
    IntResult { value, poison, ub: from.truth(false) }
}
