//! Rules for integer arithmetic. Where one changes the opcode, a flag keeps what the old opcode said.

use llvet_ir::BinaryOp::{AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use llvet_ir::Flags;

use super::Peephole;
use super::site::{Rewrite, Site};
use crate::analysis::range::{Interval, Range};
use crate::pattern::{Literal, Op, flags_if};

pub(super) const RULES: &[Peephole] = &[
    ("sub-to-add", sub_to_add),
    ("merge-masks", merge_masks),
    ("merge-additions", merge_additions),
    ("needless-mask", needless_mask),
    ("undo-shift", undo_shift),
    ("power-of-two", power_of_two),
    ("signed-to-unsigned", signed_to_unsigned),
    ("or-disjoint", or_disjoint),
    ("infer-no-wrap", infer_no_wrap),
    ("infer-exact", infer_exact),
];

/// `x - 1` is `x + -1`. An addition could not say `nuw`, nor `nsw` of the least number, so those stay as they are.
fn sub_to_add(site: &mut Site) -> Option<Rewrite> {
    let (Sub, x, literal) = site.with_literal(site.inst)? else { return None };
    let negated = Some(-literal.signed()).filter(|&it| Interval::signed(literal.width).has(it))?;
    let negated = (!site.flags.contains(Flags::NUW)).then(|| site.int(x, negated))?;
    Rewrite::op(Op::Binary(Add, x, negated), site.flags)
}

/// `(x & 6) & 3` is `x & 2`, and likewise for `or` and `xor`.
fn merge_masks(site: &mut Site) -> Option<Rewrite> {
    let (op, inner, b) = site.with_literal(site.inst)?;
    let (_, x, a) = site.with_literal(inner).filter(|it| it.0 == op)?;
    let mask = match op {
        And => a.bits & b.bits,
        Or => a.bits | b.bits,
        Xor => a.bits ^ b.bits,
        _ => return None,
    };
    Rewrite::op(Op::Binary(op, x, site.int(x, mask.into())), site.flags & site.body.flags(inner))
}

/// The no-wrap flags under which `a + b` does not wrap.
pub(super) fn sum_fits(a: Literal, b: Literal) -> Flags {
    flags_if(Interval::unsigned(a.width).has(a.unsigned() + b.unsigned()), Flags::NUW)
        | flags_if(Interval::signed(a.width).has(a.signed() + b.signed()), Flags::NSW)
}

/// `(x + 1) + 2` is `x + 3`, with the flags that both had and that the sum of the constants does not break.
fn merge_additions(site: &mut Site) -> Option<Rewrite> {
    let (inner, b, outer_flags) = site.as_addition(site.inst.into())?;
    let (x, a, inner_flags) = site.as_addition(inner)?;
    let sum = site.int(x, a.signed() + b.signed());
    Rewrite::op(Op::Binary(Add, x, sum), outer_flags & inner_flags & sum_fits(a, b))
}

/// An `and` that clears no bit that might be set, or an `or` that sets none that might be clear.
fn needless_mask(site: &mut Site) -> Option<Rewrite> {
    let (op @ (And | Or), x, mask) = site.with_literal(site.inst)? else { return None };
    let bits = site.fact(x)?.bits;
    let changed = if op == And { bits.possible() & !mask.bits } else { mask.bits & !bits.ones };
    (changed == 0).then_some(Rewrite::Value(x))
}

/// A shift that lost no bits is undone by the opposite shift.
fn undo_shift(site: &mut Site) -> Option<Rewrite> {
    let Op::Binary(outer, shifted, amount) = site.op else { return None };
    let Op::Binary(inner, x, first_amount) = site.body.op(shifted) else { return None };
    let needed = match (inner, outer) {
        (Shl, LShr) => Flags::NUW,
        (Shl, AShr) => Flags::NSW,
        (LShr | AShr, Shl) => Flags::EXACT,
        _ => return None,
    };
    (amount == first_amount && site.body.flags(shifted).contains(needed)).then_some(Rewrite::Value(x))
}

/// Multiplication, division and remainder by a power of two are shifts and masks.
fn power_of_two(site: &mut Site) -> Option<Rewrite> {
    let (op, x, literal) = site.with_literal(site.inst).filter(|it| it.2.bits.is_power_of_two())?;
    let (log, is_positive) = (literal.bits.ilog2().into(), literal.signed() > 0);
    let (op, operand, flags) = match op {
        Mul => (Shl, log, site.flags.without(flags_if(!is_positive, Flags::NSW))),
        UDiv => (LShr, log, site.flags),
        SDiv if is_positive && site.flags == Flags::EXACT => (AShr, log, site.flags),
        URem => (And, literal.unsigned() - 1, Flags::NONE),
        _ => return None,
    };
    Rewrite::op(Op::Binary(op, x, site.int(x, operand)), flags)
}

/// On operands that are not negative, `ashr`, `sdiv` and `srem` are their unsigned twins.
fn signed_to_unsigned(site: &mut Site) -> Option<Rewrite> {
    let Op::Binary(op @ (AShr | SDiv | SRem), a, b) = site.op else { return None };
    let unsigned = match op {
        _ if !site.is_non_negative(a) => return None,
        AShr => LShr,
        _ if !site.is_non_negative(b) => return None,
        SDiv => UDiv,
        _ => URem,
    };
    Rewrite::op(Op::Binary(unsigned, a, b), site.flags)
}

/// On operands that share no set bit, `add`, `xor` and `or` agree. `disjoint` remembers that it is all three.
fn or_disjoint(site: &mut Site) -> Option<Rewrite> {
    let Op::Binary(Add | Xor | Or, a, b) = site.op else { return None };
    if site.flags == Flags::DISJOINT || site.fact(a)?.bits.possible() & site.fact(b)?.bits.possible() != 0 {
        return None;
    }
    Rewrite::op(Op::Binary(Or, a, b), Flags::DISJOINT)
}

fn infer_no_wrap(site: &mut Site) -> Option<Rewrite> {
    let Op::Binary(op @ (Add | Sub | Mul | Shl), a, b) = site.op else { return None };
    let (a, mut b) = (site.fact(a)?.range, site.fact(b)?.range);
    if op == Shl {
        let factors = (b.unsigned.max < a.width.into()).then(|| Interval::new(1, 1 << b.unsigned.max))?;
        b = Range { unsigned: factors, signed: factors, ..b };
    }
    let (op, all) = (if op == Shl { Mul } else { op }, Range::full(a.width));
    let unsigned = flags_if(all.unsigned.contains(Interval::exact(op, a.unsigned, b.unsigned)?), Flags::NUW);
    site.gains(unsigned | flags_if(all.signed.contains(Interval::exact(op, a.signed, b.signed)?), Flags::NSW))
}

fn infer_exact(site: &mut Site) -> Option<Rewrite> {
    let (LShr | AShr, x, amount) = site.with_literal(site.inst)? else { return None };
    site.gains(flags_if(amount.bits <= site.fact(x)?.bits.trailing_zeros().into(), Flags::EXACT))
}
