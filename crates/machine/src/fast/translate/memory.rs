//! Lowers allocas, addresses, loads and stores. Memory has operations only for little-endian, 64-bit pointers.

use llvet_ir::{Align, CastOp, Flags, Inst, InstKind, Type};
use llvet_semantics::Rule;

use super::Translator;
use crate::analysis::{GepStep, Operand, ScopedAccess, gep_steps};
use crate::fast::Fallback;
use crate::fast::allocate::Home;
use crate::fast::op::{Alloca, Binary, Indexed, Near, Note, NoteWord, Op, Reg, Requirement, Step};
use crate::fast::plan::address_of;
use crate::promise::Shape;

type Makers = (fn(Near) -> Op, fn(Indexed) -> Op);

impl Translator<'_, '_> {
    pub(super) fn is_flat_pointer(&self, operand: Operand) -> Option<()> {
        let layout = self.module.data_layout();
        (self.type_of(operand) == Type::PTR
            && !layout.big_endian
            && (layout.pointer(0).bits, layout.pointer(0).index_bits) == (64, 64))
            .then_some(())
    }

    fn is_private(&self, pointer: Operand) -> bool {
        pointer.as_inst().is_some_and(|alloca| self.facts.private.contains(alloca))
    }

    pub(super) fn lower_alloca(&mut self, inst: Inst) -> Option<()> {
        let InstKind::Alloca { allocated, count, align, .. } = self.function[inst].kind else { return None };
        if self.facts.private.contains(inst) {
            return self.start_undef(inst);
        }
        self.is_flat_pointer(inst.into())?;
        let layout = self.module.layout_of(allocated).filter(|layout| !layout.scalable)?;
        let size = layout.size.checked_mul(count.map_or(Some(1), |count| self.immediate(count))?)?.try_into().ok()?;
        let align = align.unwrap_or(layout.preferred_align).bytes().try_into().ok()?;
        let dormant = self.facts.dormant.contains(inst) && self.machine.options.checks.has(Rule::Lifetime);
        let to = self.result(inst)?;
        self.emit(Op::Alloca(Alloca { dormant, to, size, align, position: self.position }))
    }

    /// An index's register, the width to sign-extend it from, and whether it may be negative.
    fn read_index(&mut self, index: Operand) -> Option<(Reg, u8, bool)> {
        if let (Operand::Inst(inst), Home::Sunk) = (index, self.homes.of(index))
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
        let mut steps = gep_steps(self.module, *source, indices)?;
        // If two steps go the same way, the first lands between the start and the end.
        steps.dedup_by(|next, kept| match (*kept, *next) {
            (GepStep::Fixed(a), GepStep::Fixed(b)) if a.signum() == b.signum() => {
                a.checked_add(b).map(|sum| *kept = GepStep::Fixed(sum)).is_some()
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
            let plain = Step { index_width: 64, to, base, index: 0, stride: 0, inbounds, may_step_back };
            let op = match step {
                GepStep::Fixed(offset) if offset < 0 && !may_step_back => return None,
                GepStep::Fixed(offset) => Op::Offset(Step { stride: offset.try_into().ok()?, ..plain }),
                GepStep::Scaled { index, stride } => {
                    let (index, index_width, may_be_negative) = self.read_index(index)?;
                    Op::Index(Step {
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

    /// The operands of an access to `pointer`. It takes an index only if `may_index`.
    fn access(&mut self, value: Reg, pointer: Operand, align: u64, may_index: bool) -> Option<Result<Near, Indexed>> {
        self.is_flat_pointer(pointer)?;
        let align = u8::try_from(align - 1).ok()?;
        let sunk = pointer.as_inst().filter(|_| self.homes.of(pointer) == Home::Sunk);
        let address = sunk
            .and_then(|gep| address_of(self.module, self.function, gep))
            .filter(|address| may_index || address.index.is_none());
        let Some((gep, address)) = sunk.zip(address) else {
            return Some(Ok(Near { align, value, base: self.read(pointer)?, offset: 0 }));
        };
        let near = Near { align, value, base: self.read(address.base)?, offset: address.offset };
        let Some((index, stride)) = address.index else { return Some(Ok(near)) };
        let (index, index_width, may_be_negative) = self.read_index(index)?;
        let may_step_back = may_be_negative && address.offset == 0 && !self.function[gep].flags.contains(Flags::NUW);
        Some(Err(Indexed { near, index, stride, index_width, may_step_back }))
    }

    /// The bytes of each register's part of a value, if they are whole and it has no padding.
    fn lane_size(&self, ty: Type) -> Option<u8> {
        let width = crate::fast::registers::width_of(self.module, self.module.types.scalar(ty))?;
        let is_other_pointer =
            self.module.types.address_space(self.module.types.scalar(ty)).is_some_and(|space| space != 0);
        match width {
            _ if is_other_pointer => None,
            8 | 16 | 32 | 64 => Some(width as u8 / 8),
            _ => (width % 64 == 0).then_some(8),
        }
    }

    /// Has the frame's history record an access, if it is under alias scopes that need that.
    pub(super) fn emit_note(&mut self, note: Note, size: u32, leads_word: bool) -> Option<()> {
        let Some(access) = self.facts.annotations.at(self.position).and_then(|annotation| annotation.scopes) else {
            return Some(());
        };
        if let (Note { writes, base, length: None, offset, .. }, 1..=8) = (note, size)
            && let ScopedAccess { class, position, opens_block: false } = access
        {
            let shape = Shape::new(class, size as u8, writes);
            return self.emit(Op::NoteWord(NoteWord { leads_word, base, offset, shape, position }));
        }
        let scoped = &mut self.machine.engine.code.scoped;
        scoped.push((access, size));
        let site = scoped.len() as u32 - 1;
        self.emit(Op::Note(Note { site, ..note }))
    }

    /// Emits what must come before an access of `size` bytes.
    fn prepare_access(&mut self, Near { base, offset, align, .. }: Near, size: u32, writes: bool) -> Option<()> {
        let kind = &self.function[self.facts.order[self.position as usize]].kind;
        if self.facts.annotations.at(self.position).is_some_and(|annotation| annotation.invariant) {
            self.emit(Op::Require { pointer: base, what: Requirement::Constant });
        } else if matches!(kind, InstKind::Store { volatile: true, .. }) {
            self.emit(Op::Require { pointer: base, what: Requirement::NoPromise });
        }
        self.emit_note(Note { writes, base, length: None, offset, site: 0 }, size, size == 8 && align < 8)
    }

    fn emit_access(&mut self, loads: bool, ty: Type, value: Reg, pointer: Operand, align: Option<Align>) -> Option<()> {
        let (size, count) = (self.lane_size(ty)?, self.count(ty) as u8);
        let align = align.unwrap_or(self.module.layout_of(ty)?.align).bytes();
        let (is_scalar, is_annotated) =
            (self.word_width(ty).is_some(), self.facts.annotations.at(self.position).is_some());
        let place = self.access(value, pointer, align, is_scalar && !is_annotated)?;
        self.prepare_access(place.unwrap_or_else(|indexed| indexed.near), u32::from(size) * u32::from(count), !loads);
        let (near, indexed): Makers = match (loads, size) {
            (true, _) if !is_scalar => {
                let whole = self.word_width(self.module.types.scalar(ty)).is_none();
                return self.emit(Op::LoadLanes { near: place.ok()?, size, count, whole });
            }
            (false, _) if !is_scalar => return self.emit(Op::StoreLanes { near: place.ok()?, size, count }),
            (true, 1) => (Op::Load8, Op::Load8At),
            (true, 2) => (Op::Load16, Op::Load16At),
            (true, 4) => (Op::Load32, Op::Load32At),
            (true, _) if ty == Type::PTR => (Op::LoadPointer, Op::LoadPointerAt),
            (true, _) => (Op::Load64, Op::Load64At),
            (false, 1) => (Op::Store8, Op::Store8At),
            (false, 2) => (Op::Store16, Op::Store16At),
            (false, 4) => (Op::Store32, Op::Store32At),
            (false, _) => (Op::Store64, Op::Store64At),
        };
        self.emit(place.map_or_else(indexed, near))
    }

    pub(super) fn lower_load(&mut self, inst: Inst, pointer: Operand, align: Option<Align>) -> Option<()> {
        let (to, ty) = (self.result(inst)?, self.function[inst].ty);
        if self.is_private(pointer) {
            let from = self.home(pointer)?;
            return self.emit(Op::MoveDefined { to, from });
        }
        // Unlike other vectors, one of pointers exposes nothing.
        if ty != Type::PTR && self.module.types.scalar(ty) == Type::PTR {
            let (near, count) = (self.access(to, pointer, align?.bytes(), false)?.ok()?, self.count(ty));
            self.prepare_access(near, 8 * count, false);
            for lane in 0..count {
                let align = if lane == 0 { near.align } else { 0 };
                self.emit(Op::LoadPointer(Near {
                    align,
                    value: to + 2 * lane as Reg,
                    offset: near.offset.checked_add(8 * lane)?,
                    ..near
                }));
            }
        } else {
            self.emit_access(true, ty, to, pointer, align)?;
        }
        self.fallback = Fallback::CheckResult;
        self.facts.clone().annotations.result(inst).map_or(Some(()), |terms| self.emit_checks(to, ty, terms))
    }

    pub(super) fn lower_store(&mut self, value: Operand, pointer: Operand, align: Option<Align>) -> Option<()> {
        if !self.is_private(pointer) {
            let register = self.read(value)?;
            return self.emit_access(false, self.type_of(value), register, pointer, align);
        }
        let to = self.home(pointer)?;
        match self.immediate(value) {
            _ if self.plan.forwarded.contains_key(&value) => Some(()),
            Some(bits) => self.emit(Op::Constant { to, bits }),
            None => self.emit_defined_copy(to, value),
        }
    }
}
