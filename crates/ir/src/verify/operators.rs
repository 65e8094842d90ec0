//! The typing rules that instructions share with constant expressions.

use super::types::{has_floats, has_ints, has_pointers, is_int, lane_bits, same_shape};
use super::{Check, show_type};
use crate::{BinaryOp, CastOp, Constant, ConstantKind, Flags, Module, Type, TypeData};

/// Checks that `what`, of type `found`, has the type `wanted`.
#[inline]
pub(super) fn expect_type(module: &Module, what: &str, found: Type, wanted: Type) -> Check {
    ensure!(found == wanted, OperandType, "{what} is {}, not {}", show_type(module, found), show_type(module, wanted));
    Ok(())
}

/// Checks that `what`, of type `found`, is of the class that `wanted` describes.
#[inline]
pub(super) fn expect_class(module: &Module, what: &str, found: Type, holds: bool, wanted: &str) -> Check {
    ensure!(holds, OperandType, "{what} is {}, not {wanted}", show_type(module, found));
    Ok(())
}

#[inline]
pub(super) fn check_flags(opcode: &str, flags: Flags, allowed: Flags) -> Check {
    if allowed.contains(flags) {
        return Ok(());
    }
    let stray = Flags::KEYWORDS.iter().find(|&&(flag, _)| flags.without(allowed).contains(flag));
    let keyword = stray.map_or("an unknown flag", |&(_, keyword)| keyword);
    let reason =
        if Flags::FAST.contains(flags.without(allowed)) { ", which needs a floating-point result" } else { "" };
    Err(fault!(InstructionFlag, "this `{opcode}` cannot have `{keyword}`{reason}"))
}

pub(super) fn check_binary(module: &Module, op: BinaryOp, lhs: Type, rhs: Type, result: Type) -> Check {
    let (holds, wanted) =
        if op.is_float() { (has_floats(module, lhs), "floating-point") } else { (has_ints(module, lhs), "integer") };
    ensure!(holds, OperandType, "`{op}` takes {wanted} operands, not {}", show_type(module, lhs));
    expect_type(module, "the second operand", rhs, lhs)?;
    expect_type(module, "the result", result, lhs)
}

pub(super) fn check_cast(module: &Module, op: CastOp, from: Type, to: Type) -> Check {
    let holds = module.check_cast(op, from, to)
        && (op != CastOp::PtrToAddr || lane_bits(module, to) == index_bits(module, from));
    let converts = match op {
        CastOp::Trunc => "an integer to a narrower one",
        CastOp::ZExt | CastOp::SExt => "an integer to a wider one",
        CastOp::FpTrunc => "a float to a narrower one",
        CastOp::FpExt => "a float to a wider one",
        CastOp::FpToUi | CastOp::FpToSi => "a float to an integer",
        CastOp::UiToFp | CastOp::SiToFp => "an integer to a float",
        CastOp::PtrToInt => "a pointer to an integer",
        CastOp::PtrToAddr => "a pointer to an integer as wide as its address",
        CastOp::IntToPtr => "an integer to a pointer",
        CastOp::AddrSpaceCast => "a pointer to another address space",
        CastOp::BitCast => "between scalars or vectors of one size, and keeps pointers as they are",
    };
    ensure!(
        holds,
        Cast,
        "cannot `{op}` {} to {}: it converts {converts}",
        show_type(module, from),
        show_type(module, to)
    );
    Ok(())
}

/// The width of address arithmetic on a pointer, or on a vector of them.
pub(super) fn index_bits(module: &Module, pointer: Type) -> Option<u32> {
    Some(module.data_layout().pointer(module.types.address_space(module.types.scalar(pointer))?).index_bits)
}

/// Checks a `getelementptr`, given each index's type and, if it is a constant, its value.
pub(super) fn check_gep(
    module: &Module,
    [source, base, result]: [Type; 3],
    indices: impl ExactSizeIterator<Item = (Type, Option<Constant>)>,
) -> Check {
    let types = &module.types;
    expect_class(module, "the base", base, has_pointers(module, base), "a pointer")?;
    if indices.len() > 0 {
        let layout = module.layout_of(source);
        ensure!(layout.is_some(), UnsizedType, "cannot step over {}, which has no size", show_type(module, source));
        let is_scalable_struct = layout.is_some_and(|layout| layout.scalable) && types.as_struct(source).is_some();
        ensure!(!is_scalable_struct, GepIndices, "cannot index into a struct of scalable vectors");
    }
    let mut lanes = types.lanes(base);
    let mut current = source;
    for (position, (ty, constant)) in indices.enumerate() {
        let number = position + 1;
        ensure!(has_ints(module, ty), GepIndices, "index {number} is {}, not an integer", show_type(module, ty));
        if let Some(own) = types.lanes(ty) {
            ensure!(*lanes.get_or_insert(own) == own, GepIndices, "index {number} has a different number of lanes");
        }
        current = match &module[current] {
            _ if position == 0 => current,
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => *element,
            TypeData::Struct(data) => {
                let is_fixed = types.lanes(ty).is_none_or(|(_, scalable)| !scalable);
                let field = constant.filter(|_| is_fixed).and_then(|constant| module.field_index(constant.into()));
                let field = field
                    .ok_or_else(|| fault!(GepIndices, "index {number} picks a field, so must be a constant `i32`"))?;
                let missing = || fault!(GepIndices, "{} has no field {field}", show_type(module, current));
                *data.fields.get(field as usize).ok_or_else(missing)?
            }
            _ => {
                return Err(fault!(
                    GepIndices,
                    "index {number} goes into {}, which has no parts",
                    show_type(module, current)
                ));
            }
        };
    }
    let fits = types.scalar(result) == types.scalar(base) && types.lanes(result) == lanes;
    expect_class(module, "the result", result, fits, "the base's kind of pointer")
}

/// Checks the vector and index of `extractelement` or `insertelement`, and the type of the lane read or written.
pub(super) fn check_lane_access(module: &Module, vector: Type, index: Type, element: Type) -> Check {
    expect_class(module, "the first operand", vector, module.types.lanes(vector).is_some(), "a vector")?;
    expect_class(module, "the lane number", index, is_int(module, index), "an integer")?;
    expect_type(module, "the element", element, module.types.scalar(vector))
}

pub(super) fn check_shuffle(module: &Module, [lhs, rhs, result]: [Type; 3], mask: Constant) -> Check {
    let types = &module.types;
    let not_a_vector = || fault!(OperandType, "the first operand is {}, not a vector", show_type(module, lhs));
    let (lanes, scalable) = types.lanes(lhs).ok_or_else(not_a_vector)?;
    expect_type(module, "the second operand", rhs, lhs)?;
    let mask_type = module[mask].ty;
    let is_mask = types.scalar(mask_type) == Type::I32 && types.lanes(mask_type).is_some_and(|mask| mask.1 == scalable);
    ensure!(is_mask, ShuffleMask, "{} cannot be the mask for {}", show_type(module, mask_type), show_type(module, lhs));
    let choices = match &module[mask].kind {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => &[],
        ConstantKind::Splat(choice) => std::slice::from_ref(choice),
        ConstantKind::Aggregate(choices) => &choices[..],
        _ => return Err(fault!(ShuffleMask, "the mask is an expression, not a list of lanes")),
    };
    let limit = if scalable { 1 } else { 2 * u64::from(lanes) };
    for &choice in choices.iter().filter(|&&c| !matches!(module[c].kind, ConstantKind::Undef | ConstantKind::Poison)) {
        let lane = module.as_u64(choice).ok_or_else(|| fault!(ShuffleMask, "a lane of the mask is not a literal"))?;
        ensure!(lane < limit, ShuffleMask, "the mask picks lane {lane}, but may pick only lanes below {limit}");
    }
    let fits = types.scalar(result) == types.scalar(lhs) && same_shape(module, result, mask_type);
    expect_class(module, "the result", result, fits, "a vector of the inputs' elements, as long as the mask")
}
