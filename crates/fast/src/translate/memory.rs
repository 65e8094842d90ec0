//! Lowers allocas, addresses, loads and stores. Memory has operations only for little-endian, 64-bit pointers.

use llvet_ir::{CastOp, Flags, Inst, InstKind, Type};
use llvet_machine::engine::{Engine, LONG_OPERATION, Operand};
use llvet_semantics::Rule;
use llvet_semantics::decoded::{GepOffset, MemoryOperation, alloca_align, gep_offsets};

use super::Translator;
use crate::bytecode::{
    Alloca, Binary, Fallback, Indexed, LogAccess, Near, Op, PointerStep, Reg, Requirement, Rival, Shape, width_of,
};
use crate::placement::{Home, address_of};

/// Where an access goes.
#[derive(Clone, Copy)]
enum Place {
    Near(Near),
    Indexed(Indexed),
}

impl Place {
    fn without_index(self) -> Option<Near> {
        if let Self::Near(near) = self { Some(near) } else { None }
    }
}

type Makers = (fn(Near) -> Op, fn(Indexed) -> Op);

impl<E: Engine> Translator<'_, '_, E> {
    pub(super) fn is_flat_pointer(&self, operand: Operand) -> Option<()> {
        let (layout, ty) = (self.module.data_layout(), self.type_of(operand));
        let is_flat = |space| (layout.pointer(space).bits, layout.pointer(space).index_bits) == (64, 64);
        let space = self.word_width(ty).and(self.module.types.address_space(ty))?;
        (!layout.big_endian && is_flat(0) && is_flat(space)).then_some(())
    }

    fn is_unaddressed(&self, pointer: Operand) -> bool {
        self.outline.variables.at(pointer).is_some()
    }

    fn start_variables(&mut self, alloca: Inst) -> Option<()> {
        for &variable in self.outline.clone().variables.of(alloca) {
            if self.plan.uninitialized.binary_search(&variable).is_ok() {
                let start = (self.home(variable.into())?, self.unwritten(alloca));
                self.prologue.push(start);
            }
        }
        Some(())
    }

    pub(super) fn lower_alloca(&mut self, inst: Inst) -> Option<()> {
        let InstKind::Alloca { allocated, count, align, .. } = self.function[inst].kind else { return None };
        if self.is_unaddressed(inst.into()) {
            return self.start_variables(inst);
        }
        self.is_flat_pointer(inst.into())?;
        let layout = self.module.layout_of(allocated).filter(|layout| !layout.scalable)?;
        let size = layout.size.checked_mul(count.map_or(Some(1), |count| self.immediate(count))?)?.try_into().ok()?;
        let align = alloca_align(self.module, allocated, align).bytes().try_into().ok()?;
        let dormant = self.outline.dormant.contains(inst) && self.machine.options.checks.has(Rule::Lifetime);
        let to = self.result(inst)?;
        self.emit(Op::Alloca(Alloca { dormant, to, size, align, position: self.position }))
    }

    /// An index's register, the width to sign-extend it from, and whether it may be negative.
    fn read_index(&mut self, index: Operand) -> Option<(Reg, u8, bool)> {
        if let (Operand::Inst(inst), Home::Folded) = (index, self.homes.of(index))
            && let InstKind::Cast { op, value } = self.function[inst].kind
            && (op == CastOp::SExt || self.function[inst].flags.contains(Flags::NNEG))
            && let Some(width @ 32..) = self.word_width(self.type_of(value))
        {
            return Some((self.read(value)?, width, op == CastOp::SExt));
        }
        let (a, width) = (self.read(index)?, self.word_width(self.type_of(index))?);
        if width >= 32 {
            return Some((a, width, true));
        }
        let to = self.take_scratch(1)?;
        self.emit(Op::SExt(Binary { width, flags: Flags::NONE, to, a, b: 64 })).map(|()| (to, 64, true))
    }

    pub(super) fn lower_gep(&mut self, inst: Inst, to: Reg) -> Option<()> {
        let data = &self.function[inst];
        let InstKind::Gep { source, base, indices } = &data.kind else { return None };
        self.is_flat_pointer(inst.into())?;
        let mut steps = gep_offsets(self.module, *source, indices.iter().copied())?;
        // If two steps go the same way, the first lands between the start and the end.
        steps.dedup_by(|next, kept| match (*kept, *next) {
            (GepOffset::Fixed(a), GepOffset::Fixed(b)) if a.signum() == b.signum() => {
                a.checked_add(b).map(|sum| *kept = GepOffset::Fixed(sum)).is_some()
            }
            _ => false,
        });
        if steps.is_empty() {
            return self.emit_defined_copy(to, *base);
        }
        let (inbounds, may_step_back) = (data.flags.contains(Flags::INBOUNDS), !data.flags.contains(Flags::NUW));
        let mut base = self.read(*base)?;
        for (number, &step) in steps.iter().enumerate() {
            let to = if number + 1 == steps.len() { to } else { self.take_scratch(1)? };
            let plain = PointerStep { index_width: 64, to, base, index: 0, stride: 0, inbounds, may_step_back };
            let op = match step {
                GepOffset::Fixed(offset) if offset < 0 && !may_step_back => return None,
                GepOffset::Fixed(offset) => Op::Offset(PointerStep { stride: offset.try_into().ok()?, ..plain }),
                GepOffset::Scaled { index, stride } => {
                    let (index, index_width, may_be_negative) = self.read_index(index)?;
                    Op::Index(PointerStep {
                        index,
                        index_width,
                        stride: stride.try_into().ok()?,
                        may_step_back: may_step_back && may_be_negative,
                        ..plain
                    })
                }
            };
            self.emit(op);
            base = to;
        }
        Some(())
    }

    /// The operands of an access. It takes an index only if `may_index`.
    fn place(&mut self, value: Reg, operation: MemoryOperation, may_index: bool) -> Option<Place> {
        let (pointer, align) = (operation.pointer, operation.align.bytes());
        self.is_flat_pointer(pointer)?;
        let align = u8::try_from(align - 1).ok()?;
        let folded = pointer.as_inst().filter(|_| self.homes.of(pointer) == Home::Folded);
        let address = folded
            .and_then(|gep| address_of(self.module, self.function, gep))
            .filter(|address| may_index || address.index.is_none());
        let Some((gep, address)) = folded.zip(address) else {
            return Some(Place::Near(Near { align, value, base: self.read(pointer)?, offset: 0 }));
        };
        let near = Near { align, value, base: self.read(address.base)?, offset: address.offset };
        let Some((index, stride)) = address.index else { return Some(Place::Near(near)) };
        let (index, index_width, may_be_negative) = self.read_index(index)?;
        let may_step_back = may_be_negative && address.offset == 0 && !self.function[gep].flags.contains(Flags::NUW);
        Some(Place::Indexed(Indexed { near, index, stride, index_width, may_step_back }))
    }

    /// The same, with no index.
    pub(super) fn near(&mut self, value: Reg, operation: MemoryOperation) -> Option<Near> {
        self.place(value, operation, false)?.without_index()
    }

    /// The bytes of each register's part of a scalar or a vector, if they are all alike and it has no padding.
    fn lane_size(&self, ty: Type) -> Option<u8> {
        let scalar = self.module.types.scalar(ty);
        match width_of(self.module, scalar)? {
            64 => Some(8),
            _ if self.module.types.address_space(scalar).is_some() => None,
            width @ (8 | 16 | 32) => Some(width as u8 / 8),
            width => (width % 64 == 0).then_some(8),
        }
    }

    /// Emits what its metadata needs before an access.
    fn prepare_access(&mut self, operation: MemoryOperation, place: Place) -> Option<()> {
        let (Place::Near(near) | Place::Indexed(Indexed { near, .. })) = place;
        if let Some(atomic) = operation.atomic {
            (!atomic.elementwise).then(|| self.emit(Op::Alone))?;
        }
        if (operation.volatile || operation.atomic.is_some()) && operation.access.writes() {
            self.emit(Op::Require { pointer: near.base, what: Requirement::NoPromise });
        }
        let Some(annotation) = self.outline.annotations.at(self.position) else { return Some(()) };
        if annotation.invariance.is_some() {
            self.emit(Op::Require { pointer: near.base, what: Requirement::Constant });
        }
        let Some(class) = annotation.class else { return Some(()) };
        let lanes = if self.word_width(operation.ty).is_some() { 0 } else { self.count(operation.ty) as u8 };
        let rivals = (lanes == 0).then(|| self.list_rivals()).flatten().unwrap_or(LogAccess::UNKNOWN_RIVALS);
        self.emit(Op::LogAccess(LogAccess { lanes, class, position: self.position, rivals }))
    }

    /// The entry of `Code::rivals` for the access that is being lowered, if it has a watchlist.
    fn list_rivals(&mut self) -> Option<u32> {
        let (list, mut rivals) = (self.proofs.watchlist(self.point())?, Vec::new());
        for (&pointer, interest) in list.pointers.iter().zip(&list.interests) {
            self.is_flat_pointer(pointer)?;
            let offsets = match interest.offsets {
                Some((start, end)) => Some((start.try_into().ok()?, end.try_into().ok()?)),
                None => None,
            };
            rivals.push(Rival { pointer: *self.listed(pointer)?.first()?, offsets });
        }
        self.code.rivals.push(rivals.into());
        Some(self.code.rivals.len() as u32 - 1)
    }

    fn emit_access(&mut self, operation: MemoryOperation, value: Reg) -> Option<()> {
        let (ty, loads) = (operation.ty, operation.access.reads());
        let Some(size) = self.lane_size(ty) else { return self.emit_parts(operation, value) };
        let count = self.count(ty) as u8;
        let is_scalar = self.word_width(ty).is_some();
        let place = self.place(value, operation, is_scalar && self.outline.annotations.at(self.position).is_none())?;
        self.prepare_access(operation, place)?;
        let (near, indexed): Makers = match (loads, size) {
            (true, _) if !is_scalar => {
                let whole = self.word_width(self.module.types.scalar(ty)).is_none();
                return self.emit(Op::LoadLanes { near: place.without_index()?, size, count, whole });
            }
            (false, _) if !is_scalar => return self.emit(Op::StoreLanes { near: place.without_index()?, size, count }),
            (true, 1) => (Op::Load8, Op::Load8At),
            (true, 2) => (Op::Load16, Op::Load16At),
            (true, 4) => (Op::Load32, Op::Load32At),
            (true, _) if self.module.types.address_space(ty).is_some() => (Op::LoadPointer, Op::LoadPointerAt),
            (true, _) => (Op::Load64, Op::Load64At),
            (false, 1) => (Op::Store8, Op::Store8At),
            (false, 2) => (Op::Store16, Op::Store16At),
            (false, 4) => (Op::Store32, Op::Store32At),
            (false, _) => (Op::Store64, Op::Store64At),
        };
        self.emit(match place {
            Place::Near(place) => near(place),
            Place::Indexed(place) => indexed(place),
        })
    }

    fn emit_parts(&mut self, operation: MemoryOperation, value: Reg) -> Option<()> {
        let (count, annotation) = (self.count(operation.ty), self.outline.annotations.at(self.position));
        if count == 0 || annotation.is_some_and(|annotation| annotation.class.is_some()) {
            return None;
        }
        let shape = Shape::of(self.module, operation.ty).filter(|shape| shape.length < LONG_OPERATION / 8)?;
        let near = self.near(value, operation)?;
        self.prepare_access(operation, Place::Near(near))?;
        self.code.shapes.push(shape);
        let shape = self.code.shapes.len() as u32 - 1;
        self.emit(if operation.access.reads() { Op::LoadParts { near, shape } } else { Op::StoreParts { near, shape } })
    }

    /// Unlike other vectors, one of pointers exposes nothing.
    fn emit_pointer_lanes(&mut self, operation: MemoryOperation, to: Reg) -> Option<()> {
        let (place, count) = (self.place(to, operation, false)?, self.count(operation.ty));
        self.prepare_access(operation, place)?;
        let near = place.without_index()?;
        (0..count).try_for_each(|lane| {
            let (value, offset) = (to + 2 * lane as Reg, near.offset.checked_add(8 * lane)?);
            self.emit(Op::LoadPointer(Near { align: if lane == 0 { near.align } else { 0 }, value, offset, ..near }))
        })
    }

    fn is_vector_of_pointers(&self, ty: Type) -> bool {
        let types = &self.module.types;
        types.lanes(ty).is_some() && types.address_space(types.scalar(ty)).is_some()
    }

    pub(super) fn lower_load(&mut self, inst: Inst) -> Option<()> {
        let operation = MemoryOperation::of(self.module, self.function, inst)?;
        let (to, ty) = (self.result(inst)?, operation.ty);
        if self.is_unaddressed(operation.pointer) {
            let from = self.home(operation.pointer)?;
            self.emit(Op::MoveDefined { to, from });
        } else if self.is_vector_of_pointers(ty) && self.lane_size(ty).is_some() {
            self.emit_pointer_lanes(operation, to)?;
        } else {
            self.emit_access(operation, to)?;
        }
        self.fallback = Fallback::CheckResult;
        let outline = self.outline.clone();
        outline.annotations.result(inst).map_or(Some(()), |contract| self.emit_checks(to, ty, contract))
    }

    pub(super) fn lower_store(&mut self, inst: Inst, value: Operand) -> Option<()> {
        let operation = MemoryOperation::of(self.module, self.function, inst)?;
        if !self.is_unaddressed(operation.pointer) {
            let register = self.read(value)?;
            return self.emit_access(operation, register);
        }
        let to = self.home(operation.pointer)?;
        match self.immediate(value) {
            _ if self.plan.forwarded.contains_key(&value) => Some(()),
            Some(bits) => self.emit(Op::Constant { to, bits }),
            None => self.emit_defined_copy(to, value),
        }
    }
}
