//! Values as text, in IR's syntax where it has one for them.

use llvet_ir::{FloatKind, Module, Type, TypeData};
use llvet_semantics::{Scalar, State, Value};

/// The most lanes or members shown of one list.
const MOST_PARTS: usize = 32;

/// `i32 7`, `<2 x i8> <i8 1, i8 poison>`.
pub fn typed(module: &Module, ty: Type, value: &Value) -> String {
    typed_with(module, ty, value, &|_| String::new())
}

/// Like [`typed`], with `suffix` after each scalar.
pub fn typed_with(module: &Module, ty: Type, value: &Value, suffix: &dyn Fn(&Scalar) -> String) -> String {
    let name = module.display_type(ty);
    let parts = match value {
        Value::Scalar(it) => return format!("{name} {}{}", scalar(&module[ty], it), suffix(it)),
        Value::List(parts) => parts,
    };
    let (open, close) = match &module[ty] {
        TypeData::Vector { .. } => ("<", ">"),
        TypeData::Array { .. } => ("[", "]"),
        TypeData::Struct(data) if data.packed => ("<{ ", " }>"),
        TypeData::Struct(_) => ("{ ", " }"),
        _ => return name.to_string(),
    };
    let members = module.types.parts(ty).iter().cycle().zip(parts).take(MOST_PARTS);
    let mut shown: Vec<_> = members.map(|(&ty, part)| typed_with(module, ty, part, suffix)).collect();
    shown.extend((parts.len() > MOST_PARTS).then(|| "...".to_owned()));
    format!("{name} {open}{}{close}", shown.join(", "))
}

fn scalar(ty: &TypeData, value: &Scalar) -> String {
    let bits = &value.bits;
    match (&value.state, ty) {
        (State::Poison(_), _) => "poison".to_owned(),
        (State::Undef(undef), _) if undef.mask.count_ones() == bits.width() && !undef.inexact => "undef".to_owned(),
        (State::Undef(undef), _) if undef.is_poison => {
            format!("{:#x} (poison bits: {:#x})", bits.to_big(), undef.mask.to_big())
        }
        (State::Undef(undef), _) => {
            let bound = if undef.inexact { "at most " } else { "" };
            format!("{:#x} (undef bits: {bound}{:#x})", bits.to_big(), undef.mask.to_big())
        }
        (_, TypeData::Int(1)) => (!bits.is_zero()).to_string(),
        (_, TypeData::Int(_) | TypeData::Byte(_)) => bits.decimal(true).to_string(),
        (_, TypeData::Pointer(_)) if bits.is_zero() => "null".to_owned(),
        (_, TypeData::Float(FloatKind::Float)) => float(f32::from_bits(bits.low_u64() as u32).into(), value),
        (_, TypeData::Float(FloatKind::Double)) => float(f64::from_bits(bits.low_u64()), value),
        _ => format!("{:#x}", bits.to_big()),
    }
}

fn float(number: f64, value: &Scalar) -> String {
    if number.is_nan() { format!("NaN (bits {:#x})", value.bits.low_u64()) } else { format!("{number:?}") }
}
