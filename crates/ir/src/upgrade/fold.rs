//! Folds the plain cases of constant expressions while reading.
//!
//! This is not an optimiser. It leaves alone whatever could be poison or undefined, for the engine to judge.

use crate::{
    BinaryOp, CastOp, Constant, ConstantGep, ConstantKind, InstData, InstKind, IntPredicate, Module, TypeData, Value,
};

/// `insertvalue` is folded only into aggregates up to this long, since that spells out every member.
const MAX_MEMBERS: u64 = 64;

/// A scalar integer of up to 64 bits, read both ways.
#[derive(Clone, Copy)]
struct Int {
    unsigned: i128,
    signed: i128,
    width: i128,
}

fn int(module: &Module, value: Value) -> Option<Int> {
    let constant = value.as_constant()?;
    let width = module.types.int_width(module[constant].ty).filter(|&width| width <= 64)?.into();
    Some(Int { unsigned: module.as_u64(constant)?.into(), signed: module.as_signed(constant)?, width })
}

/// The value of an operation on constants, where that is plain.
pub(super) fn fold(module: &mut Module, data: &InstData) -> Option<Constant> {
    let value = match data.kind {
        InstKind::Binary { op, lhs, rhs } if data.flags.is_empty() => binary(op, int(module, lhs)?, int(module, rhs)?)?,
        InstKind::Cast { op: CastOp::Trunc | CastOp::ZExt, value } => int(module, value)?.unsigned,
        InstKind::Cast { op: CastOp::SExt, value } => int(module, value)?.signed,
        InstKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, value } => {
            let pointer = &module[value.as_constant()?];
            let space = module.types.address_space(pointer.ty).filter(|_| pointer.kind == ConstantKind::Null)?;
            (!module.data_layout().null_is_all_ones(space)).then_some(0)?
        }
        InstKind::Cast { op: CastOp::BitCast, value } => match (&module[value.as_constant()?].kind, &module[data.ty]) {
            (&ConstantKind::Float(bits), TypeData::Int(..=64)) => bits as i128,
            (&ConstantKind::Int(bits), TypeData::Float(kind)) if kind.bits() <= 64 => {
                return Some(module.constants.intern(data.ty, ConstantKind::Float(bits)));
            }
            _ => return None,
        },
        InstKind::ICmp { predicate, lhs, rhs } => compare(predicate, int(module, lhs)?, int(module, rhs)?).into(),
        InstKind::Select { condition, if_true, if_false } => {
            return if int(module, condition)?.unsigned != 0 { if_true } else { if_false }.as_constant();
        }
        InstKind::ExtractValue { aggregate, ref indices } => {
            return indices
                .iter()
                .try_fold(aggregate.as_constant()?, |outer, &index| module.member_of(outer, index.into()));
        }
        InstKind::InsertValue { aggregate, element, ref indices } if indices.len() <= 8 => {
            return insert(module, aggregate.as_constant()?, element.as_constant()?, indices);
        }
        _ => return None,
    };
    Some(module.int(data.ty, value))
}

fn binary(op: BinaryOp, a: Int, b: Int) -> Option<i128> {
    let shift = (b.unsigned < a.width).then_some(b.unsigned as u32);
    let overflows = a.signed == -(1 << (a.width - 1)) && b.signed == -1;
    match op {
        BinaryOp::Add => Some(a.signed + b.signed),
        BinaryOp::Sub => Some(a.signed - b.signed),
        BinaryOp::Mul => Some(a.signed * b.signed),
        BinaryOp::UDiv => a.unsigned.checked_div(b.unsigned),
        BinaryOp::URem => a.unsigned.checked_rem(b.unsigned),
        BinaryOp::SDiv if !overflows => a.signed.checked_div(b.signed),
        BinaryOp::SRem if !overflows => a.signed.checked_rem(b.signed),
        BinaryOp::Shl => Some(a.unsigned << shift?),
        BinaryOp::LShr => Some(a.unsigned >> shift?),
        BinaryOp::AShr => Some(a.signed >> shift?),
        BinaryOp::And => Some(a.signed & b.signed),
        BinaryOp::Or => Some(a.signed | b.signed),
        BinaryOp::Xor => Some(a.signed ^ b.signed),
        _ => None,
    }
}

fn compare(predicate: IntPredicate, a: Int, b: Int) -> bool {
    match predicate {
        IntPredicate::Eq => a.signed == b.signed,
        IntPredicate::Ne => a.signed != b.signed,
        IntPredicate::Ugt => a.unsigned > b.unsigned,
        IntPredicate::Uge => a.unsigned >= b.unsigned,
        IntPredicate::Ult => a.unsigned < b.unsigned,
        IntPredicate::Ule => a.unsigned <= b.unsigned,
        IntPredicate::Sgt => a.signed > b.signed,
        IntPredicate::Sge => a.signed >= b.signed,
        IntPredicate::Slt => a.signed < b.signed,
        IntPredicate::Sle => a.signed <= b.signed,
    }
}

fn insert(module: &mut Module, aggregate: Constant, element: Constant, indices: &[u32]) -> Option<Constant> {
    let Some((&index, inner)) = indices.split_first() else { return Some(element) };
    let ty = module[aggregate].ty;
    if module.types.member(ty, MAX_MEMBERS).is_some() {
        return None;
    }
    let mut members: Vec<Constant> = (0..).map_while(|index| module.member_of(aggregate, index)).collect();
    let member = members.get_mut(index as usize)?;
    *member = insert(module, *member, element, inner)?;
    Some(module.aggregate(ty, members))
}

/// The constant expression that LLVM 22 has for an operation on constants, if it has one.
pub(super) fn expression(data: &InstData, in_range: Option<(i64, i64)>) -> Option<ConstantKind> {
    use CastOp::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
    let flags = data.flags;
    Some(match data.kind {
        InstKind::Cast { op: op @ (Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast), value } => {
            ConstantKind::Cast { op, value: value.as_constant()? }
        }
        InstKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor), lhs, rhs } => {
            ConstantKind::Binary { op, flags, lhs: lhs.as_constant()?, rhs: rhs.as_constant()? }
        }
        InstKind::Gep { source, base, ref indices } => {
            let indices = indices.iter().map(|index| index.as_constant()).collect::<Option<_>>()?;
            ConstantKind::Gep(Box::new(ConstantGep { flags, in_range, source, base: base.as_constant()?, indices }))
        }
        InstKind::ExtractElement { vector, index } => {
            ConstantKind::ExtractElement { vector: vector.as_constant()?, index: index.as_constant()? }
        }
        InstKind::InsertElement { vector, element, index } => {
            let (vector, element, index) = (vector.as_constant()?, element.as_constant()?, index.as_constant()?);
            ConstantKind::InsertElement { vector, element, index }
        }
        InstKind::ShuffleVector { lhs, rhs, mask } => {
            ConstantKind::ShuffleVector { lhs: lhs.as_constant()?, rhs: rhs.as_constant()?, mask }
        }
        _ => return None,
    })
}
