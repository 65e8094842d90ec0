//! Reads the instructions that allocate and access memory.

use super::operation::Operation;
use super::{Operand, Parser, Step, invalid};
use crate::{Align, Atomic, AtomicOrdering, InstKind, Location, RmwOp, Symbol, Type, Value};

use AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, Unordered};

#[derive(Clone, Copy)]
struct Manner {
    is_atomic: bool,
    volatile: bool,
    elementwise: bool,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn pointer_operand(&mut self) -> Step<Value> {
        let pointer = self.operand()?;
        Ok(self
            .require_pointer(pointer)
            .map_or_else(|error| self.poison_for(*error, Type::PTR).into(), |()| pointer.value))
    }

    #[inline]
    fn require_pointer(&self, pointer: Operand) -> Step {
        self.require(self.module.types.address_space(pointer.ty).is_some(), pointer, "this operand must be a pointer")
    }

    /// `, align N`, if it is next.
    #[inline]
    fn trailing_alignment(&mut self) -> Step<Option<Align>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    fn ordering(&mut self, role: &str, refused: &[AtomicOrdering]) -> Step<AtomicOrdering> {
        let (location, ordering) = (self.here(), self.keyword("an atomic ordering", AtomicOrdering::from_keyword)?);
        if refused.contains(&ordering) {
            return invalid(location, format!("{role} cannot have the ordering '{ordering}'"));
        }
        Ok(ordering)
    }

    fn atomic(&mut self, role: &str, refused: &[AtomicOrdering]) -> Step<Atomic> {
        let scope = if self.eat_word("syncscope") { self.parenthesised(Self::string)? } else { Symbol::EMPTY };
        Ok(Atomic::new(self.ordering(role, refused)?, scope))
    }

    /// The words before the operands of a load or store.
    #[inline]
    fn manner(&mut self) -> Manner {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        Manner { is_atomic, volatile, elementwise: is_atomic && self.eat_word("elementwise") }
    }

    /// The ordering of a load or store, if it is atomic.
    #[inline]
    fn transfer_ordering(&mut self, manner: Manner, role: &str, refused: &[AtomicOrdering]) -> Step<Option<Atomic>> {
        let atomic = manner.is_atomic.then(|| self.atomic(role, refused)).transpose()?;
        Ok(atomic.map(|atomic| Atomic { elementwise: manner.elementwise, ..atomic }))
    }

    /// The alignment of a load or store, which an atomic one must state.
    #[inline]
    fn access_alignment(&mut self, atomic: Option<Atomic>, location: Location) -> Step<Option<Align>> {
        match self.trailing_alignment()? {
            None if atomic.is_some() => invalid(location, "an atomic load or store must state its alignment"),
            align => Ok(align),
        }
    }

    pub(super) fn alloca(&mut self) -> Step<Operation> {
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let (location, allocated) = (self.here(), self.ty()?);
        self.require_sized(allocated, location, "allocate");
        let (mut count, mut align, mut space) = (None, None, None);
        while space.is_none() && self.eat_operand_comma() {
            if align.is_none() && self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.word() == "addrspace" {
                space = self.address_space()?;
            } else if count.is_none() && align.is_none() {
                let operand = self.operand()?;
                self.require(
                    self.module.types.int_width(operand.ty).is_some(),
                    operand,
                    "the count must be an integer",
                )?;
                count = Some(operand.value);
            } else {
                return self.expected("'align', 'addrspace' or metadata");
            }
        }
        let kind = InstKind::Alloca { allocated, count, align, inalloca, swifterror };
        Ok(Operation::new(kind, self.module.types.pointer(space.unwrap_or(0))))
    }

    pub(super) fn load(&mut self) -> Step<Operation> {
        let manner @ Manner { volatile, .. } = self.manner();
        let (location, ty) = (self.here(), self.ty()?);
        self.require_sized(ty, location, "load");
        self.expect(b',')?;
        let pointer = self.pointer_operand()?;
        let atomic = self.transfer_ordering(manner, "an atomic load", &[Release, AcqRel])?;
        let align = self.access_alignment(atomic, location)?;
        Ok(Operation::new(InstKind::Load { pointer, align, volatile, atomic }, ty))
    }

    pub(super) fn store(&mut self) -> Step<Operation> {
        let manner @ Manner { volatile, .. } = self.manner();
        let [value, pointer] = self.operands()?;
        self.require_sized(value.ty, value.location, "store");
        self.require_pointer(pointer)?;
        let atomic = self.transfer_ordering(manner, "an atomic store", &[Acquire, AcqRel])?;
        let align = self.access_alignment(atomic, value.location)?;
        Ok(Operation::new(
            InstKind::Store { value: value.value, pointer: pointer.value, align, volatile, atomic },
            Type::VOID,
        ))
    }

    pub(super) fn fence(&mut self) -> Step<Operation> {
        Ok(Operation::new(InstKind::Fence { atomic: self.atomic("a fence", &[Unordered, Monotonic])? }, Type::VOID))
    }

    pub(super) fn compare_exchange(&mut self) -> Step<Operation> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let [pointer, expected, replacement] = self.operands()?;
        self.require_pointer(pointer)?;
        self.require_sized(expected.ty, expected.location, "exchange");
        self.same_type("the new value", replacement.ty, expected.ty, replacement.location)?;
        let kind = InstKind::CmpXchg {
            pointer: pointer.value,
            expected: expected.value,
            replacement: replacement.value,
            atomic: self.atomic("'cmpxchg'", &[Unordered])?,
            failure: self.ordering("a failed 'cmpxchg'", &[Unordered, Release, AcqRel])?,
            align: self.trailing_alignment()?,
            volatile,
            weak,
        };
        Ok(Operation::new(kind, self.module.types.literal_struct(&[expected.ty, Type::I1], false)))
    }

    pub(super) fn read_modify_write(&mut self) -> Step<Operation> {
        let (volatile, elementwise) = (self.eat_word("volatile"), self.eat_word("elementwise"));
        let op = self.keyword("an atomic operation such as 'add'", RmwOp::from_keyword)?;
        let (pointer, operand) = (self.pointer_operand()?, self.next_operand()?);
        let lanes = self.module.types.lanes(operand.ty);
        self.require(lanes.is_none_or(|(_, scalable)| !scalable), operand, "an atomic operand needs a fixed size")?;
        self.require(lanes.is_some() || !elementwise, operand, "'elementwise' needs a vector")?;
        if let Err(wanted) = self.module.check_atomic_update(op, operand.ty) {
            self.require(false, operand, &format!("'atomicrmw {op}' needs {wanted}"))?;
        }
        let atomic = Atomic { elementwise, ..self.atomic("'atomicrmw'", &[Unordered])? };
        let align = self.trailing_alignment()?;
        let kind = InstKind::AtomicRmw { op, pointer, value: operand.value, atomic, align, volatile };
        Ok(Operation::new(kind, operand.ty))
    }
}
