//! The codes of the operators, predicates and flags that instructions and constant expressions share.

use super::error::{Step, decode, unknown};
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, InstKind, IntPredicate, Value};

const FIRST_INT_PREDICATE: u64 = 32;

/// Integer and floating-point operators share their codes.
#[inline]
pub(super) fn binary(code: u64, is_float: bool) -> Step<BinaryOp> {
    use BinaryOp::{
        AShr, Add, And, FAdd, FDiv, FMul, FRem, FSub, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor,
    };
    let op = decode(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], code, "operator")?;
    Ok(match op {
        Add if is_float => FAdd,
        Sub if is_float => FSub,
        Mul if is_float => FMul,
        SDiv if is_float => FDiv,
        SRem if is_float => FRem,
        _ => op,
    })
}

#[inline]
pub(super) fn cast(code: u64) -> Step<CastOp> {
    #[rustfmt::skip]
    const BY_CODE: [CastOp; 14] = [
        CastOp::Trunc, CastOp::ZExt, CastOp::SExt, CastOp::FpToUi, CastOp::FpToSi, CastOp::UiToFp, CastOp::SiToFp,
        CastOp::FpTrunc, CastOp::FpExt, CastOp::PtrToInt, CastOp::IntToPtr, CastOp::BitCast, CastOp::AddrSpaceCast,
        CastOp::PtrToAddr,
    ];
    decode(&BY_CODE, code, "conversion")
}

#[inline]
pub(super) fn comparison(code: u64, lhs: Value, rhs: Value) -> Step<InstKind> {
    Ok(match code.checked_sub(FIRST_INT_PREDICATE) {
        Some(index) => InstKind::ICmp { predicate: decode(IntPredicate::ALL, index, "integer predicate")?, lhs, rhs },
        None => InstKind::FCmp { predicate: decode(FloatPredicate::ALL, code, "predicate")?, lhs, rhs },
    })
}

pub(super) fn negation(code: u64, value: Value) -> Step<InstKind> {
    if code == 0 { Ok(InstKind::FNeg { value }) } else { unknown(format_args!("unary operator {code}")) }
}

/// The flags of an operation. What each bit means depends on the operation.
#[inline]
pub(super) fn flags(kind: &InstKind, bits: u64) -> Step<Flags> {
    if bits == 0 {
        return Ok(Flags::NONE);
    }
    // The lowest bit is the old `fast`.
    const FAST_MATH: &[Flags] =
        &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];
    const WRAPPING: &[Flags] = &[Flags::NUW, Flags::NSW];
    const GEP: &[Flags] = &[Flags::INBOUNDS.union(Flags::NUSW), Flags::NUSW, Flags::NUW];
    let by_bit = match kind {
        InstKind::Binary { op, .. } => match op.allowed_flags() {
            Flags::FAST => FAST_MATH,
            Flags::NONE => &[],
            Flags::EXACT => &[Flags::EXACT],
            Flags::DISJOINT => &[Flags::DISJOINT],
            _ => WRAPPING,
        },
        InstKind::Cast { op: CastOp::Trunc, .. } => WRAPPING,
        InstKind::Cast { op: CastOp::ZExt | CastOp::UiToFp, .. } => &[Flags::NNEG],
        InstKind::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => FAST_MATH,
        InstKind::Cast { .. } => &[],
        InstKind::ICmp { .. } => &[Flags::SAMESIGN],
        InstKind::Gep { .. } => GEP,
        _ => FAST_MATH,
    };
    if bits >> by_bit.len() != 0 {
        return unknown(format_args!("flag of '{}'", kind.opcode()));
    }
    let set = by_bit.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
    Ok(set.fold(Flags::NONE, |flags, (_, &flag)| flags | flag))
}
