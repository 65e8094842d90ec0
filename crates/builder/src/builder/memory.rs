//! The instructions that address and access memory.

use std::sync::atomic::Ordering;

use llvet_ir::{self as ir, Align, InstKind, TypeData};

use super::{Builder, Class};
use crate::misuse::{NOT_APPLICABLE, WRONG_TYPE};
use crate::operator::atomic;
use crate::{Access, Diagnostic, RmwOp, Type, Value};

impl Builder {
    /// `alloca`: the address of one uninitialised `ty`, or of `count` of them, that lasts until the function returns.
    pub fn alloca(&mut self, ty: Type, count: impl Into<Option<Value>>) -> Result<Value, Diagnostic> {
        let allocated = self.sized_type(ty)?;
        let count = count.into().map(|count| self.operand_of_class(count, Class::Integer, "the count of `alloca`"));
        let count = count.transpose()?.map(|(count, _)| count);
        let align = self.module.layout_of(allocated).map(|layout| layout.preferred_align);
        self.emit(InstKind::Alloca { allocated, count, align, inalloca: false, swifterror: false }, ir::Type::PTR)
    }

    /// `getelementptr`. The first index steps over whole values of `ty`, and each further one picks a member; that of a
    /// struct must be a constant `i32`.
    pub fn gep(&mut self, ty: Type, pointer: Value, indices: &[Value]) -> Result<Value, Diagnostic> {
        let (source, (base, result)) = (self.sized_type(ty)?, self.operand(pointer)?);
        let indices = indices.iter().map(|&index| self.operand(index)).collect::<Result<Vec<_>, _>>()?;
        self.check_gep(source, result, &indices)?;
        self.emit(
            InstKind::Gep { source, base, indices: indices.into_iter().map(|(index, _)| index).collect() },
            result,
        )
    }

    /// Checks the type of a `getelementptr`'s base, and its indices, each with its type.
    pub(super) fn check_gep(
        &self,
        source: ir::Type,
        base: ir::Type,
        indices: &[(ir::Value, ir::Type)],
    ) -> Result<(), Diagnostic> {
        self.require_class(base, Class::Pointer, "the base of `getelementptr`")?;
        let mut reached = source;
        for (number, &(index, ty)) in (1..).zip(indices) {
            self.require_class(ty, Class::Integer, format_args!("index {number}"))?;
            if number > 1 {
                let missing =
                    || self.misuse(WRONG_TYPE, format!("index {number} picks no member of {}", self.show(reached)));
                reached = self.module.gep_step(reached, index).ok_or_else(missing)?;
            }
        }
        Ok(())
    }

    /// The address of an access to a `ty`, and the alignment that it claims.
    fn place(
        &mut self,
        pointer: Value,
        ty: ir::Type,
        access: Access,
    ) -> Result<(ir::Value, Option<Align>), Diagnostic> {
        let (pointer, _) = self.operand_of_class(pointer, Class::Pointer, "the address")?;
        self.require_sized(ty)?;
        let layout = self.module.layout_of(ty);
        let mut natural = layout.map(|layout| layout.align);
        if access.ordering.is_some() {
            let bits = layout.map_or(0, |layout| layout.bits);
            let is_atomic = self.is_scalar(ty) && bits >= 8 && bits.is_power_of_two();
            require!(self, is_atomic, WRONG_TYPE, "{} cannot be accessed atomically", self.show(ty));
            natural = Align::new(bits / 8);
        }
        Ok((pointer, access.align.map(|bytes| self.alignment(bytes)).transpose()?.or(natural)))
    }

    fn forbid_orderings(&self, ordering: Option<Ordering>, barred: &[Ordering], what: &str) -> Result<(), Diagnostic> {
        let Some(ordering) = ordering else { return Ok(()) };
        require!(self, !barred.contains(&ordering), NOT_APPLICABLE, "{what} cannot be {ordering:?}");
        Ok(())
    }

    /// `load`, from an address that is aligned for `ty`.
    pub fn load(&mut self, ty: Type, pointer: Value) -> Result<Value, Diagnostic> {
        self.load_with(ty, pointer, Access::default())
    }

    /// `load` that is unaligned, volatile or atomic.
    pub fn load_with(&mut self, ty: Type, pointer: Value, access: Access) -> Result<Value, Diagnostic> {
        self.forbid_orderings(access.ordering, &[Ordering::Release, Ordering::AcqRel], "a load")?;
        let ty = self.value_type(ty)?;
        let (pointer, align) = self.place(pointer, ty, access)?;
        self.emit(InstKind::Load { pointer, align, volatile: access.volatile, atomic: access.internal_atomic() }, ty)
    }

    /// `store`, to an address that is aligned for the value's type.
    pub fn store(&mut self, value: Value, pointer: Value) -> Result<(), Diagnostic> {
        self.store_with(value, pointer, Access::default())
    }

    /// `store` that is unaligned, volatile or atomic.
    pub fn store_with(&mut self, value: Value, pointer: Value, access: Access) -> Result<(), Diagnostic> {
        self.forbid_orderings(access.ordering, &[Ordering::Acquire, Ordering::AcqRel], "a store")?;
        let (value, ty) = self.operand(value)?;
        let ((pointer, align), atomic) = (self.place(pointer, ty, access)?, access.internal_atomic());
        self.emit_void(InstKind::Store { value, pointer, align, volatile: access.volatile, atomic })
    }

    /// `atomicrmw`, which gives the old value.
    pub fn atomic_rmw(
        &mut self,
        op: RmwOp,
        pointer: Value,
        value: Value,
        ordering: Ordering,
    ) -> Result<Value, Diagnostic> {
        let (op, (value, ty)) = (op.internal(), self.operand(value)?);
        let fits = match self.module[ty] {
            _ if op == ir::RmwOp::Xchg => true,
            TypeData::Float(_) => op.is_float(),
            TypeData::Int(_) => !op.is_float(),
            _ => false,
        };
        require!(self, fits, WRONG_TYPE, "`atomicrmw {op}` does not work on {}", self.show(ty));
        let ((pointer, align), atomic) =
            (self.place(pointer, ty, Access::default().atomic(ordering))?, atomic(ordering));
        self.emit(InstKind::AtomicRmw { op, pointer, value, atomic, align, volatile: false }, ty)
    }

    /// `cmpxchg`, which gives a struct of the old value and an `i1` that says whether it was replaced.
    pub fn cmpxchg(
        &mut self,
        pointer: Value,
        expected: Value,
        replacement: Value,
        success: Ordering,
        failure: Ordering,
    ) -> Result<Value, Diagnostic> {
        self.forbid_orderings(Some(failure), &[Ordering::Release, Ordering::AcqRel], "the failure of `cmpxchg`")?;
        let result = self.struct_type(&[expected.ty, Type::I1]).and_then(|result| self.value_type(result))?;
        let (expected, ty) = self.operand_of_class(expected, Class::Comparable, "the expected value")?;
        let replacement = self.operand_of_type(replacement, ty, "the replacement")?;
        let (pointer, align) = self.place(pointer, ty, Access::default().atomic(success))?;
        let (atomic, failure, volatile, weak) = (atomic(success), atomic(failure).ordering, false, false);
        self.emit(InstKind::CmpXchg { pointer, expected, replacement, atomic, failure, align, volatile, weak }, result)
    }

    /// `fence`
    pub fn fence(&mut self, ordering: Ordering) -> Result<(), Diagnostic> {
        self.forbid_orderings(Some(ordering), &[Ordering::Relaxed], "a fence")?;
        self.emit_void(InstKind::Fence { atomic: atomic(ordering) })
    }

    /// `va_arg`: the next argument, of type `ty`, from a list that `llvm.va_start` has started.
    pub fn va_arg(&mut self, list: Value, ty: Type) -> Result<Value, Diagnostic> {
        let ((list, _), ty) = (self.operand_of_class(list, Class::Pointer, "the list")?, self.first_class_type(ty)?);
        self.emit(InstKind::VaArg { list }, ty)
    }
}
