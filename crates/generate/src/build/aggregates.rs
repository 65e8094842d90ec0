//! Structs and arrays as values, and slots: allocas and globals that are only accessed at their own type.
//!
//! Slots are where odd widths, padding and vectors of `i1` meet memory, since no other type may read those bytes.

use llvet_ir::{InstKind, Linkage, Type, Value};

use super::{Builder, emit};
use crate::Feature;
use crate::numbers::member_types;

impl Builder {
    pub(super) fn aggregate_statement(&mut self) {
        let Some(aggregate) = self.find(|ty| self.module.types.is_aggregate(ty)).filter(|_| self.random.chance(80))
        else {
            let ty = self.aggregate_type(self.random.between(1, 3));
            let value = if self.random.chance(35) { self.operand(ty) } else { self.assemble(ty, None) };
            return self.publish(value);
        };
        let ty = self.type_of(aggregate);
        let value = match self.random.below(10) {
            0..=2 => self.extract_member(aggregate).unwrap_or(aggregate),
            3 | 4 => {
                let member = self.operand_or_constant(self.some_scalar(), 20);
                self.insert_member(aggregate, member)
            }
            5 => self.assemble(ty, Some(aggregate)),
            6 => {
                let (other, condition) = (self.operand_or_constant(ty, 30), self.condition());
                self.select(condition, aggregate, other)
            }
            _ if self.has(Feature::Memory) => return self.slot_statement(),
            _ => self.emit(InstKind::Freeze { value: aggregate }, ty),
        };
        self.publish(value);
    }

    /// Builds an aggregate member by member, taking most from `model` if there is one.
    fn assemble(&mut self, ty: Type, model: Option<Value>) -> Value {
        let mut members: Vec<_> = member_types(&self.module, ty).unwrap_or_default().into_iter().zip(0..).collect();
        if self.random.chance(30) {
            self.random.shuffle(&mut members);
        }
        let empty = if members.is_empty() { self.module.zero(ty) } else { self.module.poison(ty) };
        members.into_iter().fold(empty.into(), |aggregate, (member, index)| {
            let element = match model.filter(|_| self.random.chance(85)) {
                Some(aggregate) => self.emit(InstKind::ExtractValue { aggregate, indices: [index].into() }, member),
                None if self.module.types.is_aggregate(member) => self.assemble(member, None),
                None => self.operand_or_constant(member, 20),
            };
            self.emit(InstKind::InsertValue { aggregate, element, indices: [index].into() }, ty)
        })
    }

    /// Indices into `ty`, mostly down to a scalar or vector, and the type that they reach.
    fn path(&self, mut ty: Type) -> (Vec<u32>, Type) {
        let mut indices = Vec::new();
        while self.module.types.is_aggregate(ty) && (indices.is_empty() || self.random.chance(85)) {
            let members = member_types(&self.module, ty).unwrap_or_default();
            let index = self.random.below(members.len() as u32);
            let Some(&member) = members.get(index as usize) else { break };
            indices.push(index);
            ty = member;
        }
        (indices, ty)
    }

    /// Some member, unless there is none.
    pub(super) fn extract_member(&mut self, aggregate: Value) -> Option<Value> {
        let (indices, ty) = self.path(self.type_of(aggregate));
        (!indices.is_empty()).then(|| self.emit(InstKind::ExtractValue { aggregate, indices: indices.into() }, ty))
    }

    /// `aggregate` with some member, if it has any, made from `value`.
    pub(super) fn insert_member(&mut self, aggregate: Value, value: Value) -> Value {
        let ty = self.type_of(aggregate);
        let (indices, member) = self.path(ty);
        if indices.is_empty() {
            return aggregate;
        }
        let element = self.convert(value, member, self.some_sign());
        self.emit(InstKind::InsertValue { aggregate, element, indices: indices.into() }, ty)
    }

    /// Stores to a slot or to a member of one, and loads from it.
    pub(super) fn slot_statement(&mut self) {
        let (slot, ty) = match self.random.any(&self.frame.slots).filter(|_| self.random.chance(75)) {
            Some(&known) => known,
            None => self.new_slot(),
        };
        if self.random.chance(60) {
            let (pointer, member) = self.member_address(slot, ty);
            let value = self.operand_or_constant(member, 25);
            self.store(value, pointer, 1);
        }
        if self.random.chance(70) {
            let (pointer, member) = self.member_address(slot, ty);
            let value = self.load(member, pointer, 1);
            self.publish(value);
        }
    }

    fn new_slot(&mut self) -> (Value, Type) {
        let value = self.find(|_| true).filter(|_| self.random.chance(70)).unwrap_or_else(|| {
            let ty = self.some_type();
            self.operand_or_constant(ty, 30)
        });
        let (ty, align) = (self.type_of(value), self.random.pick(&[1, 4, 8, 16, 32]));
        let slot = if self.random.chance(75) {
            self.alloca(ty, align)
        } else {
            let contents = self.constant(ty).as_constant().unwrap_or_else(|| self.module.zero(ty));
            let global = emit::define(&mut self.module, "slot", contents, false, align);
            self.module[global].linkage = self.random.pick(&[Linkage::Internal, Linkage::Internal, Linkage::External]);
            self.unit.variables.push(global);
            self.module.address_of(global).into()
        };
        self.store(value, slot, align);
        self.frame.slots.push((slot, ty));
        (slot, ty)
    }

    /// The slot itself, or a member or lane of it, with its type.
    fn member_address(&mut self, slot: Value, ty: Type) -> (Value, Type) {
        let (path, member) = self.path(ty);
        if path.is_empty() || self.random.chance(30) {
            return (slot, ty);
        }
        let mut indices: Vec<_> = [0].iter().chain(&path).map(|&index| self.number(Type::I32, index.into())).collect();
        if let (llvet_ir::TypeData::Array { length, .. }, true) = (&self.module[ty], self.random.chance(40)) {
            indices[1] = self.bounded(Type::I64, *length as u32 - 1);
        }
        let pointer = self.gep(ty, slot, &indices);
        (self.in_bounds(pointer), member)
    }
}
