//! The types and flags of each instruction, taken alone.

use rustc_hash::FxHashSet;

use super::operators::{
    check_binary, check_cast, check_flags, check_gep, check_lane_access, check_shuffle, expect_class, expect_type,
};
use super::types::{TypeFacts, has_floats, has_ints, has_pointers, is_first_class, is_int, is_pointer, same_shape};
use super::{BodyContext, Check, calls, memory};
use crate::{Block, Clause, Constant, ConstantKind, Flags, InstData, InstKind, Module, Type, TypeData, Value};

pub(super) fn check_instruction(body: BodyContext<'_>, facts: &TypeFacts, data: &InstData) -> Check {
    check_types(body, facts, data)?;
    if data.flags.is_empty() {
        return Ok(());
    }
    let allowed = match &data.kind {
        InstKind::Binary { op, .. } => op.allowed_flags(),
        InstKind::Cast { op, .. } => op.allowed_flags(),
        InstKind::Gep { .. } => Flags::GEP,
        InstKind::ICmp { .. } => Flags::SAMESIGN,
        InstKind::FNeg { .. } | InstKind::FCmp { .. } => Flags::FAST,
        InstKind::Select { .. } | InstKind::Phi { .. } | InstKind::Call { .. }
            if body.module.takes_fast_math(data.ty) =>
        {
            Flags::FAST
        }
        _ => Flags::NONE,
    };
    check_flags(data.kind.opcode(), data.flags, allowed)
}

fn check_types(body: BodyContext<'_>, facts: &TypeFacts, data: &InstData) -> Check {
    let (module, result) = (body.module, data.ty);
    let ty = |value: &Value| body.ty(*value);
    let gives = |wanted: Type| expect_type(module, "the result", result, wanted);
    let pointer =
        |what, value: &Value| expect_class(module, what, ty(value), is_pointer(module, ty(value)), "a pointer");
    match &data.kind {
        InstKind::Ret { value } => {
            let (found, wanted) = (value.as_ref().map_or(Type::VOID, ty), body.function.result);
            let show = |ty| body.show_type(ty);
            ensure!(
                found == wanted,
                ReturnType,
                "returns {}, but the function's type says {}",
                show(found),
                show(wanted)
            );
            gives(Type::VOID)
        }
        InstKind::CondBr { condition, .. } => {
            expect_type(module, "the condition", ty(condition), Type::I1).and_then(|()| gives(Type::VOID))
        }
        InstKind::Switch { value, cases, .. } => check_switch(body, ty(value), cases).and_then(|()| gives(Type::VOID)),
        InstKind::IndirectBr { address, .. } => pointer("the address", address).and_then(|()| gives(Type::VOID)),
        InstKind::Br { .. }
        | InstKind::Resume { .. }
        | InstKind::CatchRet { .. }
        | InstKind::CleanupRet { .. }
        | InstKind::Unreachable => gives(Type::VOID),
        InstKind::CatchSwitch { .. } | InstKind::CatchPad { .. } | InstKind::CleanupPad { .. } => gives(Type::TOKEN),
        InstKind::Call { call } | InstKind::Invoke { call, .. } | InstKind::CallBr { call, .. } => {
            pointer("the callee", &call.callee)?;
            calls::check_signature(body, call, result)
        }
        InstKind::FNeg { value } => {
            expect_class(module, "the operand", ty(value), has_floats(module, ty(value)), "floating-point")?;
            gives(ty(value))
        }
        InstKind::Binary { op, lhs, rhs } => check_binary(module, *op, ty(lhs), ty(rhs), result),
        InstKind::Cast { op, value } => check_cast(module, *op, ty(value), result),
        InstKind::ICmp { lhs, rhs, .. } => {
            let holds = has_ints(module, ty(lhs)) || has_pointers(module, ty(lhs));
            expect_class(module, "the first operand", ty(lhs), holds, "an integer or a pointer")?;
            check_comparison(module, ty(lhs), ty(rhs), result)
        }
        InstKind::FCmp { lhs, rhs, .. } => {
            expect_class(module, "the first operand", ty(lhs), has_floats(module, ty(lhs)), "floating-point")?;
            check_comparison(module, ty(lhs), ty(rhs), result)
        }
        InstKind::Select { condition, if_true, if_false } => {
            let holds = ty(condition) == Type::I1 || is_mask_for(module, ty(condition), ty(if_true));
            expect_class(module, "the condition", ty(condition), holds, "`i1` or one `i1` for each lane")?;
            expect_type(module, "the second choice", ty(if_false), ty(if_true))?;
            check_chosen_value(body, data).and_then(|()| gives(ty(if_true)))
        }
        InstKind::Freeze { value } => check_value(body, data).and_then(|()| gives(ty(value))),
        InstKind::Phi { incoming } => {
            check_chosen_value(body, data)?;
            incoming.iter().try_for_each(|(value, _)| expect_type(module, "an incoming value", ty(value), result))
        }
        InstKind::ExtractElement { vector, index } => check_lane_access(module, ty(vector), ty(index), result),
        InstKind::InsertElement { vector, element, index } => {
            check_lane_access(module, ty(vector), ty(index), ty(element)).and_then(|()| gives(ty(vector)))
        }
        InstKind::ShuffleVector { lhs, rhs, mask } => check_shuffle(module, [ty(lhs), ty(rhs), result], *mask),
        InstKind::BitExtract { source, offset } => check_bit_field(module, ty(source), result, ty(offset)),
        InstKind::BitInsert { base, value, offset } => {
            check_bit_field(module, ty(base), ty(value), ty(offset)).and_then(|()| gives(ty(base)))
        }
        InstKind::ExtractValue { aggregate, indices } => gives(member(body, ty(aggregate), indices)?),
        InstKind::InsertValue { aggregate, element, indices } => {
            expect_type(module, "the inserted value", ty(element), member(body, ty(aggregate), indices)?)?;
            gives(ty(aggregate))
        }
        InstKind::Gep { source, base, indices } => {
            check_gep(module, [*source, ty(base), result], indices.iter().map(|index| (ty(index), index.as_constant())))
        }
        InstKind::VaArg { list } => pointer("the argument list", list).and_then(|()| check_value(body, data)),
        InstKind::LandingPad { clauses, .. } => {
            clauses.iter().try_for_each(|&clause| check_clause(body, clause)).and_then(|()| check_value(body, data))
        }
        InstKind::Alloca { .. }
        | InstKind::Load { .. }
        | InstKind::Store { .. }
        | InstKind::Fence { .. }
        | InstKind::CmpXchg { .. }
        | InstKind::AtomicRmw { .. } => memory::check_memory_instruction(body, facts, data),
    }
}

fn check_bit_field(module: &Module, whole: Type, field: Type, offset: Type) -> Check {
    let is_bytes = matches!(module[whole], crate::TypeData::Byte(_));
    expect_class(module, "the first operand", whole, is_bytes, "of a byte type")?;
    expect_class(module, "the field", field, module.is_bit_field(field), "an integer, byte, float or pointer")?;
    expect_type(module, "the offset", offset, Type::I32)
}

fn is_mask_for(module: &Module, mask: Type, value: Type) -> bool {
    module.types.scalar(mask) == Type::I1 && same_shape(module, mask, value)
}

fn check_comparison(module: &Module, lhs: Type, rhs: Type, result: Type) -> Check {
    expect_type(module, "the second operand", rhs, lhs)?;
    expect_class(module, "the result", result, is_mask_for(module, result, lhs), "one `i1` for each lane")
}

/// Checks the result of an instruction that may give a value of any type.
fn check_value(body: BodyContext<'_>, data: &InstData) -> Check {
    let holds = is_first_class(body.module, data.ty) && !matches!(data.ty, Type::METADATA | Type::LABEL);
    ensure!(holds, RestrictedType, "`{}` cannot give {}", data.kind.opcode(), body.show_type(data.ty));
    Ok(())
}

/// A token's origin must be plain to see, so neither `phi` nor `select` may choose one.
fn check_chosen_value(body: BodyContext<'_>, data: &InstData) -> Check {
    ensure!(data.ty != Type::TOKEN, RestrictedType, "`{}` cannot choose between tokens", data.kind.opcode());
    check_value(body, data)
}

fn member(body: BodyContext<'_>, aggregate: Type, indices: &[u32]) -> Check<Type> {
    let found = body.module.types.member_at(aggregate, indices).filter(|_| !indices.is_empty());
    found.ok_or_else(|| fault!(OperandType, "{} has no member at {indices:?}", body.show_type(aggregate)))
}

fn check_switch(body: BodyContext<'_>, ty: Type, cases: &[(Constant, Block)]) -> Check {
    let module = body.module;
    expect_class(module, "the condition", ty, is_int(module, ty), "an integer")?;
    let mut seen = FxHashSet::default();
    for &(case, _) in cases {
        let is_literal = matches!(module[case].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_));
        ensure!(is_literal && module[case].ty == ty, SwitchCases, "a case is not a literal {}", body.show_type(ty));
        let shown = || module.as_signed(case).map_or_else(|| "a value".to_owned(), |value| value.to_string());
        ensure!(seen.insert(case), SwitchCases, "there are two cases for {}", shown());
    }
    Ok(())
}

fn check_clause(body: BodyContext<'_>, clause: Clause) -> Check {
    let module = body.module;
    match clause {
        Clause::Catch(value) => {
            ensure!(is_pointer(module, module[value].ty), EhPad, "a `catch` clause takes a pointer");
        }
        Clause::Filter(list) => {
            let is_list = matches!(module[module[list].ty], TypeData::Array { .. })
                && !matches!(module[list].kind, ConstantKind::Data(_) | ConstantKind::Undef | ConstantKind::Poison);
            ensure!(is_list, EhPad, "a `filter` clause takes a constant array of pointers");
        }
    }
    Ok(())
}
