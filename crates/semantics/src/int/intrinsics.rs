//! The integer intrinsics whose result has their operands' width, and those that report overflow.

use llvet_ir::BinaryOp;

use super::instructions::shifts_too_far;
use super::{Domain, IntResult, OutcomeIn};

/// An intrinsic from integers to an integer of the same width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum IntOp {
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    Ctpop,
    Ctlz,
    Cttz,
    Bswap,
    BitReverse,
    Fshl,
    Fshr,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    SShlSat,
    UShlSat,
}

impl IntOp {
    /// Every operation.
    pub const ALL: &[Self] = &[
        Self::SMin,
        Self::SMax,
        Self::UMin,
        Self::UMax,
        Self::Abs,
        Self::Ctpop,
        Self::Ctlz,
        Self::Cttz,
        Self::Bswap,
        Self::BitReverse,
        Self::Fshl,
        Self::Fshr,
        Self::SAddSat,
        Self::UAddSat,
        Self::SSubSat,
        Self::USubSat,
        Self::SShlSat,
        Self::UShlSat,
    ];
}

/// The operation of an `llvm.*.with.overflow` intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum OverflowOp {
    SAdd,
    UAdd,
    SSub,
    USub,
    SMul,
    UMul,
}

impl OverflowOp {
    /// Every operation.
    pub const ALL: &[Self] = &[Self::SAdd, Self::UAdd, Self::SSub, Self::USub, Self::SMul, Self::UMul];

    /// The instruction that gives the same wrapped result.
    pub fn wrapping(self) -> BinaryOp {
        match self {
            Self::SAdd | Self::UAdd => BinaryOp::Add,
            Self::SSub | Self::USub => BinaryOp::Sub,
            Self::SMul | Self::UMul => BinaryOp::Mul,
        }
    }
}

/// The wrapped result, and whether it overflowed.
#[inline(always)]
pub fn with_overflow<D: Domain>(d: D, op: OverflowOp, a: D::Value, b: D::Value) -> (D::Value, D::Bool) {
    let (a, b) = (&a, &b);
    match op {
        OverflowOp::SAdd => (d.add(a, b), d.sadd_overflows(a, b)),
        OverflowOp::UAdd => (d.add(a, b), d.uadd_overflows(a, b)),
        OverflowOp::SSub => (d.sub(a, b), d.ssub_overflows(a, b)),
        OverflowOp::USub => (d.sub(a, b), d.ult(a, b)),
        OverflowOp::SMul => (d.mul(a, b), d.smul_overflows(a, b)),
        OverflowOp::UMul => (d.mul(a, b), d.umul_overflows(a, b)),
    }
}

/// An integer intrinsic. Operands are as the call has them, an `i1` flag zero-extended, and zero where it has none.
#[inline(always)]
pub fn intrinsic<D: Domain>(d: D, op: IntOp, operands: [D::Value; 3]) -> OutcomeIn<D> {
    let [a, b, c] = &operands;
    let value = match op {
        IntOp::SMin => d.select(d.slt(a, b), a.clone(), b.clone()),
        IntOp::SMax => d.select(d.slt(a, b), b.clone(), a.clone()),
        IntOp::UMin => d.select(d.ult(a, b), a.clone(), b.clone()),
        IntOp::UMax => d.select(d.ult(a, b), b.clone(), a.clone()),
        IntOp::Abs => d.select(d.is_negative(a), d.sub(&d.constant(0), a), a.clone()),
        IntOp::Ctpop => d.count_ones(a),
        IntOp::Ctlz => d.leading_zeros(a),
        IntOp::Cttz => d.trailing_zeros(a),
        IntOp::Bswap => d.swap_bytes(a),
        IntOp::BitReverse => d.reverse_bits(a),
        IntOp::Fshl => {
            let (amount, rest) = funnel_amounts(d, c);
            d.select(d.is_zero(&amount), a.clone(), d.or(&d.shl(a, &amount), &d.lshr(b, &rest)))
        }
        IntOp::Fshr => {
            let (amount, rest) = funnel_amounts(d, c);
            d.select(d.is_zero(&amount), b.clone(), d.or(&d.shl(a, &rest), &d.lshr(b, &amount)))
        }
        IntOp::SAddSat => d.select(d.sadd_overflows(a, b), signed_limit(d, a), d.add(a, b)),
        IntOp::UAddSat => d.select(d.uadd_overflows(a, b), d.ones(), d.add(a, b)),
        IntOp::SSubSat => d.select(d.ssub_overflows(a, b), signed_limit(d, a), d.sub(a, b)),
        IntOp::USubSat => d.select(d.ult(a, b), d.constant(0), d.sub(a, b)),
        IntOp::SShlSat => d.select(d.equal(&d.ashr(&d.shl(a, b), b), a), d.shl(a, b), signed_limit(d, a)),
        IntOp::UShlSat => d.select(d.equal(&d.lshr(&d.shl(a, b), b), a), d.shl(a, b), d.ones()),
    };
    let poison = match op {
        IntOp::Abs => d.both(d.negate(d.is_zero(b)), d.equal(a, &d.signed_min())),
        IntOp::Ctlz | IntOp::Cttz => d.both(d.negate(d.is_zero(b)), d.is_zero(a)),
        IntOp::SShlSat | IntOp::UShlSat => shifts_too_far(d, b),
        _ => d.truth(false),
    };
    IntResult { value, poison, ub: d.truth(false) }
}

/// The amount modulo the width, and the width less that.
#[inline(always)]
fn funnel_amounts<D: Domain>(d: D, amount: &D::Value) -> (D::Value, D::Value) {
    let width = d.constant(d.width().into());
    // Rotates are hot, and a width that is known only at run time would otherwise cost a division.
    let amount = if d.width().is_power_of_two() {
        d.and(amount, &d.sub(&width, &d.constant(1)))
    } else {
        d.urem(amount, &width)
    };
    let rest = d.sub(&width, &amount);
    (amount, rest)
}

/// The end of the signed range on the side of `a`.
#[inline(always)]
fn signed_limit<D: Domain>(d: D, a: &D::Value) -> D::Value {
    d.select(d.is_negative(a), d.signed_min(), d.xor(&d.signed_min(), &d.ones()))
}
