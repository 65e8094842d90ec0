//! Integer operations on scalars: [`crate::int`] with poison and undef operands, and with explanations.

use std::fmt;

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use crate::int::{self, Domain, IntOp, OverflowOp, Wide};
use crate::undef::{Operation, Search, Spread, rules};
use crate::{Bits, Context, Rule, Scalar, State, Stop};

/// The flags of integer instructions, with their rules.
const FLAG_RULES: [(Flags, Rule); 5] = [
    (Flags::NSW, Rule::Nsw),
    (Flags::NUW, Rule::Nuw),
    (Flags::EXACT, Rule::Exact),
    (Flags::DISJOINT, Rule::Disjoint),
    (Flags::NNEG, Rule::Nneg),
];

fn outcome(op: BinaryOp, flags: Flags, [a, b]: [&Bits; 2]) -> int::IntResult<Bits> {
    int::binary(Wide::of(a), op, flags, a.clone(), b.clone())
}

/// A binary instruction on integers.
pub(crate) fn binary(cx: &mut dyn Context, op: BinaryOp, flags: Flags, a: &Scalar, b: &Scalar) -> Result<Scalar, Stop> {
    let mut operation = Operation::on([a, b]);
    let own = outcome(op, flags, [&a.bits, &b.bits]);
    if operation.is_defined() && !own.poison && !own.ub {
        return Ok(Scalar::defined(own.value));
    }
    match op {
        BinaryOp::UDiv | BinaryOp::URem => check_divisor(cx, b)?,
        BinaryOp::SDiv | BinaryOp::SRem => {
            check_divisor(cx, b)?;
            check_signed_division(cx, a, b)?;
        }
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => operation.poison_if(
            cx,
            Rule::ShiftAmount,
            |values| outcome(op, Flags::NONE, values).poison,
            |[_, amount], out| too_far(amount, out),
        ),
        _ => {}
    }
    for (flag, rule) in FLAG_RULES.into_iter().filter(|&(flag, _)| flags.contains(flag)) {
        let broken = |values: [&Bits; 2]| outcome(op, flag, values).poison && !outcome(op, Flags::NONE, values).poison;
        operation.poison_if(cx, rule, broken, |values, out| explain_flag(op, rule, values, out));
    }
    if flags.contains(Flags::EXACT) && matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
        // A remainder is not monotone, so the corners prove nothing.
        let by_power_of_two = b.origin().is_none() && b.bits.count_ones() == 1;
        if !by_power_of_two {
            operation.doubt();
        }
    }
    Ok(operation.finish(own.value, |[a, b]| rules::binary(op, a, b)))
}

/// The rule by which a binary instruction makes poison of defined operands, and why; `None` if it makes none.
pub fn explain_poison(op: BinaryOp, flags: Flags, values: [&Bits; 2]) -> Option<(Rule, String)> {
    if outcome(op, Flags::NONE, values).poison {
        return Some((Rule::ShiftAmount, fmt::from_fn(|out| too_far(values[1], out)).to_string()));
    }
    let (_, rule) =
        FLAG_RULES.into_iter().find(|&(flag, _)| flags.contains(flag) && outcome(op, flag, values).poison)?;
    Some((rule, fmt::from_fn(|out| explain_flag(op, rule, values, out)).to_string()))
}

fn too_far(amount: &Bits, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(out, "the shift amount {} is too large for i{}", amount.decimal(false), amount.width())
}

fn explain_flag(op: BinaryOp, rule: Rule, [a, b]: [&Bits; 2], out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let signed = rule == Rule::Nsw || matches!(op, BinaryOp::SDiv | BinaryOp::AShr);
    let sign = match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Shl => "<<",
        BinaryOp::LShr | BinaryOp::AShr => ">>",
        BinaryOp::UDiv | BinaryOp::SDiv => "/",
        _ => "and",
    };
    write!(out, "{} {sign} {} ", a.decimal(signed), b.decimal(signed))?;
    match rule {
        Rule::Nsw => write!(out, "overflows i{}", a.width()),
        Rule::Nuw => write!(out, "overflows unsigned i{}", a.width()),
        Rule::Disjoint => write!(out, "both have bit {} set", (a & b).trailing_zeros()),
        _ if sign == "/" => out.write_str("leaves a remainder"),
        _ => out.write_str("shifts out a set bit"),
    }
}

/// Reports UB that `search` found or suspects. `suspects` are the operands, each with its role.
pub(crate) fn report<const N: usize>(
    cx: &mut dyn Context,
    rule: Rule,
    search: Search<N>,
    suspects: [(&str, &Scalar); N],
    what: fmt::Arguments<'_>,
) -> Result<(), Stop> {
    let culprit = suspects.into_iter().find(|(_, operand)| operand.origin().is_some());
    match (search, culprit) {
        (Search::Never, _) => Ok(()),
        (Search::Found(_), None) => cx.undefined(rule, what),
        (Search::Found(_), Some((role, operand))) => {
            // The search is certain, so the report must not soften to a warning over a mask that is inexact.
            let mut certain = operand.clone();
            if let State::Undef(undef) = &mut certain.state {
                (undef.inexact, undef.tied) = (false, 0);
            }
            cx.require_defined(rule, role, &certain)
        }
        (Search::Perhaps, _) => {
            let origin = culprit.and_then(|(_, operand)| operand.origin());
            cx.warn(rule, format_args!("undef bits may make it so that {what}"), origin)
        }
    }
}

/// Reports UB unless `divisor` is sure not to be zero.
pub(crate) fn check_divisor(cx: &mut dyn Context, divisor: &Scalar) -> Result<(), Stop> {
    if divisor.poison_origin().is_some() {
        return cx.require_defined(Rule::DivisionByZero, "the divisor", divisor);
    }
    let search = Operation::on([divisor]).search(|[bits]| bits.is_zero());
    report(cx, Rule::DivisionByZero, search, [("the divisor", divisor)], format_args!("the divisor is zero"))
}

fn check_signed_division(cx: &mut dyn Context, a: &Scalar, b: &Scalar) -> Result<(), Stop> {
    let least = Scalar::defined(Bits::sign_bit(a.width()));
    // Poison is UB wherever some value would be.
    let dividend = if a.poison_origin().is_some() { &least } else { a };
    let search = Operation::on([dividend, b]).search(|[a, b]| Wide::of(a).sdiv_overflows(a, b));
    let suspects = [("the dividend of a signed division by -1", a), ("the divisor of the least signed integer", b)];
    let what = format_args!("{} / -1 overflows i{}", least.bits.decimal(true), a.width());
    report(cx, Rule::DivisionOverflow, search, suspects, what)
}

/// A binary operation without flags, whose operands are known to make no poison or UB.
pub(crate) fn wrapping(op: BinaryOp, a: &Scalar, b: &Scalar) -> Scalar {
    let bits = outcome(op, Flags::NONE, [&a.bits, &b.bits]).value;
    Operation::on([a, b]).finish(bits, |[a, b]| rules::binary(op, a, b))
}

/// [`wrapping`] with a small constant on the right.
pub(crate) fn wrapping_by(op: BinaryOp, a: &Scalar, constant: u64) -> Scalar {
    wrapping(op, a, &Scalar::int(a.width(), constant))
}

/// `icmp`
pub(crate) fn compare(cx: &mut dyn Context, predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
    let mut operation = Operation::on([a, b]);
    if flags.contains(Flags::SAMESIGN) {
        operation.poison_if(
            cx,
            Rule::SameSign,
            |[a, b]| int::compare(Wide::of(a), predicate, flags, a.clone(), b.clone()).poison,
            |[a, b], out| write!(out, "{} and {} differ in sign", a.decimal(true), b.decimal(true)),
        );
    }
    finish_compare(operation, predicate, a, b)
}

/// `icmp` without flags.
pub(crate) fn test(predicate: IntPredicate, a: &Scalar, b: &Scalar) -> Scalar {
    finish_compare(Operation::on([a, b]), predicate, a, b)
}

fn finish_compare(operation: Operation<'_, 2>, predicate: IntPredicate, a: &Scalar, b: &Scalar) -> Scalar {
    let answer = int::holds(Wide::of(&a.bits), predicate, &a.bits, &b.bits);
    operation.finish(Bits::new(1, answer.into()), |[a, b]| rules::compare(predicate, a, b))
}

/// The sign bit, as an `i1`.
pub fn is_negative(a: &Scalar) -> Scalar {
    test(IntPredicate::Slt, a, &Scalar::int(a.width(), 0))
}

/// `trunc`, `zext` or `sext` to `width`.
pub(crate) fn cast(cx: &mut dyn Context, op: CastOp, flags: Flags, a: &Scalar, width: u32) -> Scalar {
    let mut operation = Operation::on([a]);
    for (flag, rule) in FLAG_RULES.into_iter().filter(|&(flag, _)| flags.contains(flag)) {
        operation.poison_if(
            cx,
            rule,
            |[a]| int::cast(Wide::of(a), Wide::new(width), op, flag, a.clone()).poison,
            |[a], out| match rule {
                Rule::Nsw => write!(out, "{} does not fit in i{width}", a.decimal(true)),
                Rule::Nuw => write!(out, "{} does not fit in unsigned i{width}", a.decimal(false)),
                _ => write!(out, "{} is negative", a.decimal(true)),
            },
        );
    }
    finish_cast(operation, op, a, width)
}

/// Truncates or zero-extends.
pub fn resize(a: &Scalar, width: u32) -> Scalar {
    finish_cast(Operation::on([a]), CastOp::ZExt, a, width)
}

/// Truncates or sign-extends.
pub(crate) fn resize_signed(a: &Scalar, width: u32) -> Scalar {
    finish_cast(Operation::on([a]), CastOp::SExt, a, width)
}

fn finish_cast(operation: Operation<'_, 1>, op: CastOp, a: &Scalar, width: u32) -> Scalar {
    let convert = |bits: &Bits| int::cast(Wide::of(bits), Wide::new(width), op, Flags::NONE, bits.clone()).value;
    operation.finish(convert(&a.bits), |[a]| match op {
        CastOp::SExt => rules::copying_sign(a, convert),
        _ => Spread::exact(a.moved(convert)),
    })
}

fn intrinsic_outcome(op: IntOp, values: [&Bits; 3]) -> int::IntResult<Bits> {
    int::intrinsic(Wide::of(values[0]), op, values.map(Bits::clone))
}

/// An integer intrinsic, with operands as [`int::intrinsic`] takes them.
pub(crate) fn intrinsic(cx: &mut dyn Context, op: IntOp, operands: [&Scalar; 3]) -> Scalar {
    let mut operation = Operation::on(operands);
    let rule = if matches!(op, IntOp::SShlSat | IntOp::UShlSat) { Rule::ShiftAmount } else { Rule::IntrinsicOperand };
    if matches!(op, IntOp::Abs | IntOp::Ctlz | IntOp::Cttz | IntOp::SShlSat | IntOp::UShlSat) {
        operation.poison_if(
            cx,
            rule,
            |values| intrinsic_outcome(op, values).poison,
            |[a, b, _], out| match op {
                IntOp::Abs => write!(out, "the absolute value of {} overflows i{}", a.decimal(true), a.width()),
                IntOp::Ctlz | IntOp::Cttz => out.write_str("the operand is 0, which the call's flag excludes"),
                _ => too_far(b, out),
            },
        );
    }
    let bits = intrinsic_outcome(op, operands.map(|operand| &operand.bits)).value;
    operation.finish(bits, |cubes| rules::intrinsic(op, cubes))
}

/// An intrinsic of two operands that makes no poison: a minimum, a maximum, or a saturating sum or difference.
pub(crate) fn clamping(op: IntOp, a: &Scalar, b: &Scalar) -> Scalar {
    let absent = Scalar::int(a.width(), 0);
    let bits = intrinsic_outcome(op, [&a.bits, &b.bits, &absent.bits]).value;
    Operation::on([a, b, &absent]).finish(bits, |cubes| rules::intrinsic(op, cubes))
}

/// The flag of `llvm.*.with.overflow`.
pub(crate) fn overflows(op: OverflowOp, a: &Scalar, b: &Scalar) -> Scalar {
    let (_, flag) = int::with_overflow(Wide::of(&a.bits), op, a.bits.clone(), b.bits.clone());
    Operation::on([a, b]).finish(Bits::new(1, flag.into()), |[a, b]| rules::overflow(op, a, b))
}
