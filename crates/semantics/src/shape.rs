//! The shape of a type's values: how many scalars they have, and how wide each is.

use llvet_ir::{Module, Type, TypeData};

use crate::{Context, Scalar, Stop, Value};

/// The most members, at every level together, that a value in a register may have.
const MOST_MEMBERS: u64 = 1 << 22;
/// The deepest that a value in a register may nest.
const DEEPEST: u32 = 256;

/// The width of a scalar type, or of the lanes of a vector type. Types that hold no bits have none.
pub(crate) fn scalar_width(m: &Module, ty: Type) -> Option<u32> {
    match m[m.types.scalar(ty)] {
        TypeData::Pointer(space) => Some(m.data_layout().pointer(space).bits),
        _ => m.types.primitive_bits(m.types.scalar(ty)),
    }
}

/// [`scalar_width`], where verified IR has a type with bits.
pub(crate) fn width_of(m: &Module, ty: Type) -> u32 {
    scalar_width(m, ty).unwrap_or(1)
}

/// The number of lanes or members; none for a scalar.
pub(crate) fn member_count(m: &Module, ty: Type, vscale: u32) -> u64 {
    match &m[ty] {
        &TypeData::Vector { lanes, scalable, .. } => u64::from(lanes) * u64::from(if scalable { vscale } else { 1 }),
        TypeData::Array { length, .. } => *length,
        TypeData::Struct(data) => data.fields.len() as u64,
        _ => 0,
    }
}

/// The types of the lanes or members, in order.
pub(crate) fn member_types(m: &Module, ty: Type, vscale: u32) -> impl Iterator<Item = Type> {
    m.types.parts(ty).iter().copied().cycle().take(member_count(m, ty, vscale) as usize)
}

/// Whether values of `ty` are single scalars.
pub(crate) fn is_scalar(m: &Module, ty: Type) -> bool {
    matches!(m[ty], TypeData::Int(_) | TypeData::Byte(_) | TypeData::Float(_) | TypeData::Pointer(_))
}

/// Ends the run if values of `ty` are too large or nest too deeply to be held as a [`Value`].
pub fn require_holdable(cx: &mut dyn Context, m: &Module, ty: Type) -> Result<(), Stop> {
    fn size(m: &Module, ty: Type, vscale: u32, depth: u32) -> Option<u64> {
        let parts = m.types.parts(ty);
        let mut total = 0;
        for &part in parts {
            total =
                Some(total + size(m, part, vscale, depth.checked_sub(1)?)?).filter(|&total| total <= MOST_MEMBERS)?;
        }
        let repeats = member_count(m, ty, vscale) / parts.len().max(1) as u64;
        Some(total.saturating_mul(repeats.max(1))).filter(|&total| total <= MOST_MEMBERS).map(|total| total + 1)
    }
    if is_scalar(m, ty) || size(m, ty, cx.vscale(), DEEPEST).is_some() {
        return Ok(());
    }
    Err(cx.unsupported(format_args!("a value of more than {MOST_MEMBERS} members or {DEEPEST} levels outside memory")))
}

/// The value of type `ty` whose every scalar is what `scalar` gives for its width. See [`require_holdable`].
pub fn filled(m: &Module, ty: Type, vscale: u32, scalar: &dyn Fn(u32) -> Scalar) -> Value {
    if is_scalar(m, ty) {
        return scalar(width_of(m, ty)).into();
    }
    Value::List(member_types(m, ty, vscale).map(|member| filled(m, member, vscale, scalar)).collect())
}

/// Lane `index` of a vector. A scalar stands for every lane.
#[inline]
pub(crate) fn lane(value: &Value, index: usize) -> &Scalar {
    match value {
        Value::Scalar(scalar) => scalar,
        Value::List(lanes) => lanes[index].scalar(),
    }
}

/// The lanes of a vector.
pub(crate) fn lanes(value: &Value) -> impl DoubleEndedIterator<Item = &Scalar> + ExactSizeIterator + Clone {
    value.parts().iter().map(Value::scalar)
}

/// The number of lanes of the first vector among `operands`.
#[inline]
pub(crate) fn lane_count<'a>(operands: impl IntoIterator<Item = &'a Value>) -> Option<usize> {
    operands.into_iter().find_map(|operand| if let Value::List(lanes) = operand { Some(lanes.len()) } else { None })
}

/// A vector of these lanes.
pub(crate) fn vector(lanes: impl IntoIterator<Item = Scalar>) -> Value {
    Value::List(lanes.into_iter().map(Value::Scalar).collect())
}

/// Applies `operation` to scalars, or to vectors lane by lane.
#[inline]
pub(crate) fn try_lanewise<const N: usize>(
    operands: [&Value; N],
    mut operation: impl FnMut([&Scalar; N]) -> Result<Scalar, Stop>,
) -> Result<Value, Stop> {
    let mut apply = |index| operation(operands.map(|operand| lane(operand, index))).map(Value::Scalar);
    match lane_count(operands) {
        None => apply(0),
        Some(count) => (0..count).map(apply).collect::<Result<_, _>>().map(Value::List),
    }
}

/// [`try_lanewise`] for an operation that cannot end the run.
#[inline]
pub(crate) fn lanewise<const N: usize>(
    operands: [&Value; N],
    mut operation: impl FnMut([&Scalar; N]) -> Scalar,
) -> Value {
    let mut apply = |index| operation(operands.map(|operand| lane(operand, index)));
    match lane_count(operands) {
        None => apply(0).into(),
        Some(count) => vector((0..count).map(apply)),
    }
}
