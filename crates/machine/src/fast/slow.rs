//! What the fast engine does when the dispatch loop stops.
//!
//! Anything can be handed to the general path. The cases before that are the frequent ones, done with less ceremony.

use llvet_ir::{Block, EntityRef, Function, Inst, InstKind, Type};
use llvet_semantics::int::Word;
use llvet_semantics::{Stop, Value};

use super::dispatch::Exit;
use super::frames::pass_tainted;
use super::op::{Indexed, Near, Op, Reg};
use super::registers::{is_tainted, undef_tag, width_of};
use super::{Fallback, Fast, Source};
use crate::Pointer;
use crate::analysis::Operand;
use crate::execute::{Departure, Event, Flow};
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Mode, Style};
use crate::origins::Step;
use crate::trace::Routine;

impl Op {
    /// The operands of a scalar load or store.
    fn access(self) -> Option<(Near, Option<Indexed>)> {
        use Op::{
            Load8, Load8At, Load16, Load16At, Load32, Load32At, Load64, Load64At, LoadPointer, LoadPointerAt, Store8,
            Store8At, Store16, Store16At, Store32, Store32At, Store64, Store64At,
        };
        match self {
            Load8(near) | Load16(near) | Load32(near) | Load64(near) | LoadPointer(near) => Some((near, None)),
            Store8(near) | Store16(near) | Store32(near) | Store64(near) => Some((near, None)),
            Load8At(at) | Load16At(at) | Load32At(at) | Load64At(at) | LoadPointerAt(at) => Some((at.near, Some(at))),
            Store8At(at) | Store16At(at) | Store32At(at) | Store64At(at) => Some((at.near, Some(at))),
            _ => None,
        }
    }
}

impl<'m> Machine<'m, Fast> {
    #[inline]
    fn register(&self, register: Reg) -> (u64, u64) {
        let at = self.thread.top().window.start as usize + usize::from(register);
        (self.thread.registers[at], self.thread.registers[at + 1])
    }

    #[inline]
    pub(super) fn handle(&mut self, exit: Exit) -> Result<Option<Event>, Stop> {
        let flow = match exit {
            Exit::Due { position } => {
                self.thread.top_mut().position = position;
                Flow::Event(Event::Pause)
            }
            Exit::Entered { site } => {
                self.open_promises(site);
                self.moved_or_paused()
            }
            Exit::GaveUp => self.take_over()?,
        };
        Ok(if let Flow::Event(event) = flow { Some(event) } else { None })
    }

    fn take_over(&mut self) -> Result<Flow, Stop> {
        let top = self.thread.top_mut();
        let (pc, routine) = (top.pc, top.routine);
        let (op, Source { position, next, fallback }) =
            (self.engine.code.ops[pc as usize], self.engine.code.sources[pc as usize]);
        (top.position, top.pc) = (position, next);
        let (function, inst) = (self.function(routine), self.facts_of(routine).order[position as usize]);
        let is_done = match op {
            _ if fallback == Fallback::CheckResult => return self.check_result(function, inst),
            Op::General => false,
            Op::Edge { block } => return self.jump(Block::new(block as usize)),
            Op::CallHost { site } => match self.call_host(site, pc)? {
                Some(flow) => return Ok(flow),
                None => false,
            },
            Op::Unlinked { site } => {
                let callee =
                    self.call_site_at(self.thread.depth()).and_then(|site| self.module.direct_callee(site.call));
                let address = self.image.routine_pointer(callee.expect("the call is direct").into()).address;
                self.engine.code.ops[pc as usize] =
                    if self.link(site, address) { Op::Call { site } } else { Op::General };
                self.thread.top_mut().pc = pc;
                true
            }
            Op::CallIndirect { callee, site } => {
                let (address, tag) = self.register(callee);
                let relinked = !is_tainted(tag)
                    && address != self.engine.code.sites[site as usize].link.address
                    && self.link(site, address);
                self.thread.top_mut().pc = if relinked { pc } else { next };
                relinked
            }
            Op::Return { from, count, .. } => self.return_with_cleanup(function, from, count),
            _ => match op.access() {
                Some((near, indexed)) => self.access_scalar(function, inst, near, indexed, pc)?,
                None => false,
            },
        };
        if is_done {
            return Ok(Flow::Moved);
        }
        let flow = self.execute_in_registers(function, inst)?;
        if pc + 1 == next {
            self.consider_speculated(function, inst, pc);
        }
        Ok(flow)
    }

    /// The general path, but for the private allocas, which have no memory here.
    fn execute_in_registers(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        let facts = self.facts_of(self.thread.top().routine);
        let is_private = |pointer: Operand| pointer.as_inst().is_some_and(|alloca| facts.private.contains(alloca));
        match function[inst].kind {
            InstKind::Alloca { .. } if is_private(inst.into()) => {
                let (point, at) =
                    (self.point(), (self.thread.top().window.start + self.variable(inst.into())) as usize);
                (self.thread.registers[at], self.thread.registers[at + 1]) =
                    (0, undef_tag(self.origins.unwritten(point)));
            }
            InstKind::Load { pointer, .. } if is_private(pointer) => {
                let value = self.load_variable(pointer, function[inst].ty);
                Fast::set(self, inst.into(), value);
            }
            InstKind::Store { value, pointer, .. } if is_private(pointer) => {
                let mut value = self.operand(value)?;
                self.follow(&mut value, Step::Stored);
                self.write_register(self.variable(pointer), &value);
            }
            _ => return self.execute(function, inst),
        }
        Ok(Flow::Next)
    }

    fn check_result(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        let mut value = Fast::get(self, inst.into())?;
        match self.call_site_at(self.thread.depth()) {
            Some(site) => {
                let callee =
                    self.module.direct_callee(site.call).filter(|&global| self.module.function(global).is_some());
                self.constrain_at_site(site, callee.map_or(Routine::RUNTIME, Routine::from), &mut value)?;
            }
            None => self.constrain_loaded(inst, function[inst].ty, &mut value)?,
        }
        Fast::set(self, inst.into(), value);
        Ok(Flow::Next)
    }

    /// A return that has promises to end, or poison or undef to pass on.
    fn return_with_cleanup(&mut self, function: &Function, from: Reg, count: u16) -> bool {
        let (frame, point) = (*self.thread.top(), self.point());
        let Some(site) = self.call_site_at(self.thread.depth() - 1).filter(|_| !frame.leaves_slowly) else {
            return false;
        };
        let start = frame.window.start as usize + usize::from(from);
        let results = start..start + 2 * usize::from(count);
        if self.thread.registers[results.clone()].as_chunks().0.iter().any(|&[_, tag]| is_tainted(tag)) {
            let caller = self.facts_of(self.thread.frames[self.thread.depth() - 1].routine);
            let is_free = |set: llvet_ir::AttributeSet| self.terms[set.index()].value == Default::default();
            if !(is_free(function.attributes.result)
                && is_free(site.call.attributes.result)
                && caller.annotations.result(site.inst).is_none())
                || pass_tainted(&mut self.thread.registers[results.clone()], 0, |origin| {
                    self.origins.after(origin, point, Step::Returned)
                })
                .is_none()
            {
                return false;
            }
        }
        self.pop_frame(Departure::Return);
        let to = self.thread.top().window.start as usize + usize::from(frame.result);
        self.thread.registers.copy_within(results, to);
        true
    }

    /// Whether a step stays inside the object of a pointer, which may have no provenance.
    #[inline]
    fn stays_inside(&mut self, key: Key, base: u64, address: u64) -> bool {
        let slot = self.object_of(Pointer { address: base, provenance: key.provenance() });
        slot.is_some_and(|slot| self.objects.holds(slot, base, 0) && self.objects.holds(slot, address, 0))
    }

    /// A load or store whose object needs the full check, or whose bytes are not plain.
    fn access_scalar(
        &mut self,
        function: &'m Function,
        inst: Inst,
        near: Near,
        indexed: Option<Indexed>,
        pc: u32,
    ) -> Result<bool, Stop> {
        let (base, tag) = self.register(near.base);
        let mut offset = i64::from(near.offset);
        if let Some(at) = indexed {
            let (index, tag) = self.register(at.index);
            let index = i32::try_from(Word::new(at.index_width.into()).signed(index)).ok();
            let Some(index) = index.filter(|&index| !is_tainted(tag) && (index >= 0 || at.may_step_back)) else {
                return Ok(false);
            };
            offset += i64::from(index) * i64::from(at.stride);
        }
        let (key, address) = (Key(tag), base.wrapping_add_signed(offset));
        if is_tainted(tag) || (offset != 0 && !self.stays_inside(key, base, address)) {
            return Ok(false);
        }
        let (mode, ty, volatile) = match function[inst].kind {
            InstKind::Load { volatile, .. } => (Mode::Read, function[inst].ty, volatile),
            InstKind::Store { value, volatile, .. } => (Mode::Write, self.module.type_of(function, value), volatile),
            _ => return Ok(false),
        };
        let Some(width) = width_of(self.module, ty) else { return Ok(false) };
        let (pointer, size) = (Pointer { address, provenance: key.provenance() }, (width / 8) as u8);
        let style = if volatile { Style::Volatile } else { Style::Plain };
        let access = Access { pointer, length: size.into(), align: u64::from(near.align) + 1, mode, style };
        if mode == Mode::Write {
            let (bits, tag) = self.register(near.value);
            let is_plain = tag == 0 || (!is_tainted(tag) && size == 8 && address.is_multiple_of(8));
            return match is_plain {
                true => self
                    .write_with(access, |storage, _| _ = storage.planes().store_sized(address, size, bits, Key(tag)))
                    .map(|()| true),
                false => Ok(false),
            };
        }

        let location = self.check_access(access)?;
        self.check_annotations(access, location)?;
        let plain =
            location.filter(|_| self.spoiled.is_empty()).and_then(|_| self.storage.planes().load_sized(address, size));
        if let Some((bits, key)) = plain {
            if ty != Type::PTR {
                self.objects.expose(key);
            }
            let top = self.thread.top_mut();
            top.pc = pc + 1;
            let at = top.window.start as usize + usize::from(near.value);
            (self.thread.registers[at], self.thread.registers[at + 1]) = (bits, key.0);
        } else {
            let mut value: Value = self.decode_checked(pointer, location, ty, size.into())?;
            self.constrain_loaded(inst, ty, &mut value)?;
            Fast::set(self, inst.into(), value);
        }
        Ok(true)
    }
}
