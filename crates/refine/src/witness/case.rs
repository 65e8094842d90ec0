//! Concrete inputs and what to expect of them, apart from either module.

use std::collections::BTreeMap;

use llvet_ir::{Module, Type, TypeData};
use llvet_semantics::float::Format;
use llvet_semantics::{Bits, State, Value};

/// A concrete scalar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Bits(Bits),
    Poison,
    /// With one of its values, unless it may have any.
    Undef(Option<Bits>),
    /// An offset in one of the case's objects, or an address.
    Pointer(Option<usize>, Bits),
    /// An offset in an object that the function made.
    Local(Bits),
}

impl Datum {
    /// The scalars of one of the interpreter's values.
    pub fn all_of(value: &Value) -> Vec<Self> {
        let mut data = Vec::new();
        value.for_each_scalar(&mut |scalar| {
            data.push(match &scalar.state {
                State::Poison(_) => Self::Poison,
                State::Undef(undef) => {
                    Self::Undef((undef.mask != Bits::ones(scalar.width())).then(|| scalar.bits.clone()))
                }
                State::Defined | State::Pointer(_) => Self::Bits(scalar.bits.clone()),
            });
        });
        data
    }
}

/// An object that exists before the call.
pub struct InputObject {
    /// The name of the global that it is, or a new one.
    pub name: String,
    pub is_global: bool,
    pub size: u64,
    pub address: u64,
    pub is_writable: bool,
    /// Whether it has been freed, or may be.
    pub is_alive: bool,
    pub is_heap: bool,
    /// The bytes and the pointers that matter, by offset.
    pub contents: BTreeMap<u64, Datum>,
}

/// What the source does and the target does not.
#[derive(Clone, PartialEq)]
pub enum Expectation {
    NoUb,
    /// The result has this scalar at this position.
    Result(usize, Datum),
    /// A byte has this value at the end.
    Byte {
        object: usize,
        offset: u64,
        value: u8,
    },
    /// Something that a program cannot test.
    Other,
}

pub struct Case {
    pub arguments: Vec<Vec<Datum>>,
    pub objects: Vec<InputObject>,
    pub expectation: Expectation,
}

/// The members of a vector or an aggregate, and the brackets that its constants have.
pub fn members(module: &Module, ty: Type) -> Option<(Vec<Type>, [&'static str; 2])> {
    Some(match &module[ty] {
        TypeData::Vector { element, lanes, .. } => (vec![*element; *lanes as usize], ["<", ">"]),
        TypeData::Array { element, length } => (vec![*element; *length as usize], ["[", "]"]),
        TypeData::Struct(data) => (data.fields.to_vec(), if data.packed { ["<{ ", " }>"] } else { ["{ ", " }"] }),
        _ => return None,
    })
}

/// A value of type `ty`, made of the next scalars of `data`. `typed` puts the type before each member.
pub fn compose(
    module: &Module,
    ty: Type,
    data: &mut std::slice::Iter<'_, Datum>,
    typed: bool,
    scalar: &dyn Fn(Type, &Datum) -> String,
) -> String {
    let Some((members, [open, close])) = members(module, ty) else {
        return data.next().map_or("poison".to_owned(), |datum| scalar(ty, datum));
    };
    let parts = members.into_iter().map(|member| {
        let text = compose(module, member, data, typed, scalar);
        if typed { format!("{} {text}", module.display_type(member)) } else { text }
    });
    format!("{open}{}{close}", parts.collect::<Vec<_>>().join(", "))
}

fn show_bits(module: &Module, ty: Type, bits: &Bits) -> String {
    match (module.types.float_kind(ty).and_then(Format::of), bits.width()) {
        (Some(format), _) if format.is_nan(bits.low_u128()) => format!("NaN ({:#x})", bits.low_u128()),
        (Some(format), _) => format.decimal(bits.low_u128()).to_string(),
        (None, 1) => (!bits.is_zero()).to_string(),
        _ if module.types.address_space(ty).is_some() => format!("{:#x}", bits.low_u128()),
        _ => bits.decimal(true).to_string(),
    }
}

fn offset_suffix(offset: &Bits) -> String {
    match () {
        () if offset.is_zero() => String::new(),
        () if offset.is_negative() => format!(" - {}", offset.magnitude().decimal(false)),
        () => format!(" + {}", offset.decimal(false)),
    }
}

impl Case {
    fn show_scalar(&self, module: &Module, ty: Type, datum: &Datum) -> String {
        match datum {
            Datum::Bits(bits) => show_bits(module, ty, bits),
            Datum::Poison => "poison".to_owned(),
            Datum::Undef(None) => "undef".to_owned(),
            Datum::Undef(Some(bits)) => format!("undef (such as {})", show_bits(module, ty, bits)),
            Datum::Pointer(None, address) if address.is_zero() => "null".to_owned(),
            Datum::Pointer(None, address) => format!("{:#x}", address.low_u128()),
            Datum::Pointer(Some(object), offset) => format!("@{}{}", self.objects[*object].name, offset_suffix(offset)),
            Datum::Local(offset) => format!("a local object{}", offset_suffix(offset)),
        }
    }

    /// A value for people to read.
    pub fn show(&self, module: &Module, ty: Type, data: &[Datum]) -> String {
        compose(module, ty, &mut data.iter(), false, &|ty, datum| self.show_scalar(module, ty, datum))
    }

    /// A line for each object, and one for each run of its contents.
    pub fn memory_lines(&self, module: &Module) -> Vec<String> {
        let mut lines = Vec::new();
        for object in &self.objects {
            let notes = [
                (!object.is_alive, ", freed"),
                (object.is_heap, ", on the heap"),
                (!object.is_writable, ", read-only"),
            ];
            let notes: String = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect();
            let place = if object.address == 0 { String::new() } else { format!(" at {:#x}", object.address) };
            lines.push(format!("@{}: {} bytes{place}{notes}", object.name, object.size));
            let mut next = None;
            for (&offset, datum) in &object.contents {
                let (text, is_byte) = match datum {
                    Datum::Bits(bits) => (format!("{:02x}", bits.low_u64()), true),
                    other => (self.show_scalar(module, Type::PTR, other), !matches!(other, Datum::Pointer(..))),
                };
                match lines.last_mut().filter(|_| is_byte && next == Some(offset)) {
                    Some(line) => *line += &format!(" {text}"),
                    None => lines.push(format!("  at {offset}: {text}")),
                }
                next = is_byte.then_some(offset + 1);
            }
        }
        lines
    }
}
