//! Decodes the instructions that allocate, address and access memory.

use super::body::Operation;
use super::error::{Step, damaged, decode, unknown};
use super::record::{self, Fields};
use super::values::{Operand, Written};
use super::{Reader, lookup};
use crate::{Atomic, AtomicOrdering, ConstantKind, InstKind, RmwOp, Symbol, Type};

/// The bits of `alloca`'s last operand. The alignment has the five below and the three above these.
const IN_ALLOCA: u64 = 1 << 5;
const EXPLICIT_TYPE: u64 = 1 << 6;
const SWIFT_ERROR: u64 = 1 << 7;

#[rustfmt::skip]
const RMW_OPERATIONS: [RmwOp; 21] = [
    RmwOp::Xchg, RmwOp::Add, RmwOp::Sub, RmwOp::And, RmwOp::Nand, RmwOp::Or, RmwOp::Xor, RmwOp::Max, RmwOp::Min,
    RmwOp::UMax, RmwOp::UMin, RmwOp::FAdd, RmwOp::FSub, RmwOp::FMax, RmwOp::FMin, RmwOp::UIncWrap, RmwOp::UDecWrap,
    RmwOp::USubCond, RmwOp::USubSat, RmwOp::FMaximum, RmwOp::FMinimum,
];

impl Reader<'_> {
    pub(super) fn alloca(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (allocated, count_type) = (self.ty(fields)?, self.ty(fields)?.ty);
        let (count, packed) = (self.value_of(fields.next()?, count_type)?, fields.next()?);
        if packed & EXPLICIT_TYPE == 0 || packed >> 11 != 0 {
            return unknown("form of 'alloca'");
        }
        let is_one = count_type == Type::I32
            && count.as_constant().is_some_and(|count| self.module[count].kind == ConstantKind::Int(1));
        let kind = InstKind::Alloca {
            allocated: allocated.ty,
            count: (!is_one).then_some(count),
            align: record::alignment(packed & 0x1f | packed >> 8 << 5)?,
            inalloca: packed & IN_ALLOCA != 0,
            swifterror: packed & SWIFT_ERROR != 0,
        };
        let default_space = self.module.data_layout().alloca_address_space;
        let space = fields.optional().map_or(Ok(default_space), record::address_space)?;
        let ty = self.module.types.pointer(space);
        Ok(Operation { written: Written::PointerTo(allocated.id), ..Operation::giving(kind, ty) })
    }

    #[inline]
    pub(super) fn gep(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (flags, source, base) = (fields.next()?, self.ty(fields)?, self.operand(fields)?);
        let (mut ty, mut indices) = (base.ty, Vec::with_capacity(fields.0.len()));
        while !fields.is_empty() {
            let index = self.operand(fields)?;
            if self.module.types.lanes(ty).is_none() {
                ty = self.module.types.with_shape_of(index.ty, ty);
            }
            indices.push(index.value);
        }
        let mut written = Written::Plain;
        if self.types.has_typed_pointers {
            let step = |outer, &index| Some(self.written_member(outer, self.module.field_index(index))?.id);
            written = indices.iter().skip(1).try_fold(source.id, step).map_or(Written::Plain, Written::PointerTo);
        }
        let kind = InstKind::Gep { source: source.ty, base: base.value, indices: indices.into() };
        Operation { written, ..Operation::giving(kind, ty) }.with_flags(flags)
    }

    #[inline]
    pub(super) fn load(&mut self, fields: &mut Fields<'_>, is_atomic: bool) -> Step<Operation> {
        let (pointer, ty) = (self.operand(fields)?.value, self.ty(fields)?);
        let (align, volatile) = (record::alignment(fields.next()?)?, fields.flag()?);
        let atomic = is_atomic.then(|| self.atomic(fields)).transpose()?;
        Ok(Operation::of_type(InstKind::Load { pointer, align, volatile, atomic }, ty))
    }

    #[inline]
    pub(super) fn store(&mut self, fields: &mut Fields<'_>, is_atomic: bool) -> Step<Operation> {
        let (pointer, value) = (self.operand(fields)?.value, self.operand(fields)?.value);
        let (align, volatile) = (record::alignment(fields.next()?)?, fields.flag()?);
        let atomic = is_atomic.then(|| self.atomic(fields)).transpose()?;
        Ok(Operation::effect(InstKind::Store { value, pointer, align, volatile, atomic }))
    }

    pub(super) fn fence(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        Ok(Operation::effect(InstKind::Fence { atomic: self.atomic(fields)? }))
    }

    pub(super) fn compare_exchange(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (pointer, expected) = (self.operand(fields)?.value, self.operand(fields)?);
        let kind = InstKind::CmpXchg {
            pointer,
            expected: expected.value,
            replacement: self.operand_of(fields, expected.ty)?,
            volatile: fields.flag()?,
            atomic: self.atomic(fields)?,
            failure: ordering(fields.next()?)?,
            weak: fields.flag()?,
            align: record::alignment(fields.or_zero())?,
        };
        let ty = self.module.types.literal_struct(&[expected.ty, Type::I1], false);
        let written = if let Written::Type(id) = expected.written { Written::PairOf(id) } else { Written::Plain };
        Ok(Operation { written, ..Operation::giving(kind, ty) })
    }

    /// Up to LLVM 12 the operand has no type of its own, but that of the pointee.
    pub(super) fn read_modify_write(&mut self, fields: &mut Fields<'_>, is_typed: bool) -> Step<Operation> {
        let pointer = self.operand(fields)?;
        let operand = match (is_typed, self.pointee(pointer.written)) {
            (true, _) => self.operand(fields)?,
            (false, Some(ty)) => Operand::new(self.operand_of(fields, ty.ty)?, ty),
            (false, None) => self.defined_value(self.absolute(fields.next()?))?,
        };
        let kind = InstKind::AtomicRmw {
            pointer: pointer.value,
            value: operand.value,
            op: decode(&RMW_OPERATIONS, fields.next()?, "operation of 'atomicrmw'")?,
            volatile: fields.flag()?,
            atomic: self.atomic(fields)?,
            align: record::alignment(fields.or_zero())?,
        };
        Ok(Operation::like(kind, operand))
    }

    fn atomic(&mut self, fields: &mut Fields<'_>) -> Step<Atomic> {
        let ordering = ordering(fields.next()?)?;
        // Not every producer lists the two scopes that every module has.
        let scope = match fields.next()? {
            0 => self.module.symbols.intern("singlethread"),
            1 => Symbol::EMPTY,
            index => self.mention(*lookup(&self.sync_scopes, index, "synchronisation scope")?)?,
        };
        Ok(Atomic { ordering, scope, elementwise: false })
    }
}

fn ordering(code: u64) -> Step<AtomicOrdering> {
    match code.checked_sub(1) {
        Some(index) => decode(AtomicOrdering::ALL, index, "atomic ordering"),
        None => damaged("an atomic operation has no ordering"),
    }
}
