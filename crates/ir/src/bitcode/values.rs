//! The table of values, and the ways in which an instruction names its operands.
//!
//! An operand that is defined further on gets its instruction's id at once, with a stand-in that the definition
//! overwrites.

use super::error::{Step, damaged};
use super::record::Fields;
use super::size::Size;
use super::types::{TypeId, WrittenType};
use super::{Reader, lookup};
use crate::{Constant, InstData, InstKind, Type, TypeData, Value};

/// What is known of a value's type in the file's own terms. Old attributes and instructions rely on pointees.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Type(TypeId),
    PointerTo(TypeId),
    /// The result of `cmpxchg`, whose first member has this type.
    PairOf(TypeId),
    /// It holds no typed pointer that an instruction could rely on.
    Plain,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    pub ty: Type,
    pub written: Written,
    pub size: Size,
}

impl Operand {
    #[inline]
    pub fn new(value: Value, ty: WrittenType) -> Self {
        Self { value, ty: ty.ty, written: Written::Type(ty.id), size: ty.size }
    }

    pub fn constant(self) -> Step<Constant> {
        self.value.as_constant().map_or_else(|| damaged("a local value stands where a constant must"), Ok)
    }
}

impl Reader<'_> {
    /// The value with this number, which must have been defined.
    #[inline]
    pub(super) fn defined_value(&mut self, id: u64) -> Step<Operand> {
        let operand = *lookup(&self.values, id, "value")?;
        self.budget.charge(operand.size).map(|()| operand)
    }

    /// The number of the value that lies `distance` before the next one. Distances wrap, to name later values.
    #[inline]
    pub(super) fn absolute(&self, distance: u64) -> u64 {
        (self.values.len() as u32).wrapping_sub(distance as u32).into()
    }

    /// An operand that is followed by its type if it is not defined yet.
    #[inline]
    pub(super) fn operand(&mut self, fields: &mut Fields<'_>) -> Step<Operand> {
        let id = self.absolute(fields.next()?);
        if id < self.values.len() as u64 {
            return self.defined_value(id);
        }
        let ty = self.ty(fields)?;
        Ok(Operand::new(self.value_of(id, ty.ty)?, ty))
    }

    /// An operand whose type follows from the instruction.
    #[inline]
    pub(super) fn operand_of(&mut self, fields: &mut Fields<'_>, ty: Type) -> Step<Value> {
        self.value_of(self.absolute(fields.next()?), ty)
    }

    /// The value with this number. Whether a defined one has the type `ty` is for the verifier to say.
    #[inline]
    pub(super) fn value_of(&mut self, id: u64, ty: Type) -> Step<Value> {
        if ty == Type::METADATA {
            self.metadata_argument(id)
        } else if id < self.values.len() as u64 {
            Ok(self.defined_value(id)?.value)
        } else {
            let body = &mut self.body;
            let stand_in = || body.insts.push(InstData::new(InstKind::Unreachable, ty));
            Ok((*body.awaited.entry(id).or_insert_with(stand_in)).into())
        }
    }

    pub(super) fn require_no_forward_values(&self) -> Step {
        match self.body.awaited.keys().min() {
            Some(id) => damaged(format_args!("value {id} is used and never defined")),
            None => Ok(()),
        }
    }

    /// What a typed pointer points to.
    pub(super) fn pointee(&self, written: Written) -> Option<WrittenType> {
        match written {
            _ if !self.types.has_typed_pointers => None,
            Written::PointerTo(id) => self.types.get(id.into()).ok(),
            Written::Type(id) => {
                self.module.types.address_space(self.types.get(id.into()).ok()?.ty)?;
                self.types.part(id, 0)
            }
            Written::PairOf(_) | Written::Plain => None,
        }
    }

    /// Member `index` of a struct, or the element of an array or vector.
    pub(super) fn written_member(&self, id: TypeId, index: Option<u32>) -> Option<WrittenType> {
        match self.module[self.types.get(id.into()).ok()?.ty] {
            TypeData::Struct(_) => self.types.part(id, index? as usize),
            TypeData::Array { .. } | TypeData::Vector { .. } => self.types.part(id, 0),
            _ => None,
        }
    }
}
