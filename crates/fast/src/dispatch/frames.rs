//! The operations that make and end frames and their stack objects. Each gives `None` where the general path must take
//! over.

use llvet_machine::engine::{Cleanup, Frame, Window};
use llvet_memory::{Key, Life, ObjectKind, Point, Pointer, Routine, StackRequest, Trace};
use llvet_report::Hop;
use llvet_semantics::Origin;

use super::Core;
use crate::bytecode::registers::{Registers, get, is_tainted, map_origin, plain, put, shift};
use crate::bytecode::{Alloca, ByValue, Code, Link, LinkedSite, Listed, Reg};

/// Where a call or a return goes on.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub pc: u32,
    /// The first word of the frame.
    pub start: u32,
}

/// Copies a listed operand to a register, and gives its tag.
#[inline(always)]
fn put_listed(frame: &mut Registers, code: &Code, to: Reg, operand: Listed) -> u64 {
    match operand.place() {
        Ok(register) => shift(frame, to, register),
        Err(index) => put(frame, to, code.pool[index].into()),
    }
    get(frame, to).1
}

/// Fills consecutive registers from entries of `Code::operands`, and gives the union of their tags.
#[inline(always)]
pub(super) fn gather(frame: &mut Registers, code: &Code, mut to: Reg, first: u32, count: u16) -> u64 {
    let mut tags = 0;
    for &entry in &code.operands[first as usize..][..count.into()] {
        tags |= put_listed(frame, code, to, entry);
        to = to.wrapping_add(2);
    }
    tags
}

/// Adds a hop to the path of each poison or undef register, unless one of them must be defined.
#[inline(never)]
pub(crate) fn pass_tainted(words: &mut [u64], defined: u16, mut step: impl FnMut(Origin) -> Origin) -> Option<()> {
    let registers = words.as_chunks_mut::<2>().0;
    let may_be_tainted = |index: usize| index < u16::BITS as usize && defined >> index & 1 == 0;
    registers.iter().enumerate().all(|(index, &[_, tag])| !is_tainted(tag) || may_be_tainted(index)).then_some(())?;
    registers
        .iter_mut()
        .filter(|register| is_tainted(register[1]))
        .for_each(|register| register[1] = map_origin(register[1], &mut step));
    Some(())
}

/// Stands for the register of the result in a frame whose caller has given way to it. No register is odd.
pub const MADE_BY_TAIL_CALL: Reg = Reg::MAX;

impl Core<'_> {
    /// Puts a call's arguments above its frame, if they keep their attributes.
    #[inline(always)]
    fn pass_arguments(&mut self, frame: &mut Registers, site: &LinkedSite, link: &Link) -> Option<()> {
        let (code, first) = (self.code, site.caller_size as Reg);
        if is_tainted(gather(frame, code, first, site.first_arg, site.arg_count)) {
            std::hint::cold_path();
            let args = &mut frame[first.into()..][..2 * usize::from(site.arg_count)];
            let point = Point { routine: self.frames.last()?.routine, position: site.position };
            pass_tainted(args, link.defined, |origin| self.origins.after(origin, point, Hop::Passed))?;
        }
        if link.check_count != 0 {
            for check in &code.checks[link.first_check as usize..][..link.check_count.into()] {
                let (bits, tag) = get(frame, first.wrapping_add(check.register));
                check.passes(self.objects, bits, Key(tag)).then_some(())?;
            }
        }
        Some(())
    }

    /// Replaces the newest frame with the callee's, unless it is the first of its chain. Says whether the loop may go on.
    #[inline(never)]
    pub(super) fn tail_call(&mut self, frame: &mut Registers, site: &LinkedSite, link: &Link) -> Option<bool> {
        let &Frame { routine, window: Window { start, .. }, result, cleanup, .. } = self.frames.last()?;
        if result != MADE_BY_TAIL_CALL || cleanup > Cleanup::Locals || start as usize + link.size as usize > self.room {
            return None;
        }
        self.pass_arguments(frame, site, link)?;
        if cleanup == Cleanup::Locals {
            self.release_locals(Point { routine, position: site.position }, self.frames.len() - 1);
        }
        (0..site.arg_count).for_each(|index| shift(frame, 2 * index, site.caller_size as Reg + 2 * index));
        let callee = Frame::new(link.routine, 0, link.entry, Window { start, end: start + link.size });
        *self.frames.last_mut()? = Frame { result, ..callee };
        self.fuel -= i64::from(site.position) + 1;
        Some(self.fuel > 0)
    }

    /// Enters the callee, to come back to `next`. Gives the first word of its frame, and whether the loop may go on in it.
    ///
    /// It does only what takes no call, so that it has few of the processor's registers to save.
    #[inline(never)]
    pub(crate) fn call(
        &mut self,
        frame: &mut Registers,
        site: &LinkedSite,
        link: &Link,
        next: u32,
    ) -> Option<(u32, bool)> {
        let (code, first) = (self.code, site.caller_size as Reg);
        'simple: {
            if !link.is_simple || is_tainted(gather(frame, code, first, site.first_arg, site.arg_count)) {
                break 'simple;
            }
            for check in code.checks.get(link.first_check as usize..)?.get(..link.check_count.into())? {
                let (bits, tag) = get(frame, first.wrapping_add(check.register));
                if !check.passes_at_once(self.objects, bits, Key(tag)) {
                    break 'simple;
                }
            }
            let has_caller_locals = self.frames.last()?.cleanup != Cleanup::Nothing;
            if (link.is_tail && has_caller_locals)
                || self.frames.len() == self.frames.capacity()
                || !self.has_room(link)
            {
                break 'simple;
            }
            return Some((self.push_frame(site, link, next)?, self.fuel > 0));
        }
        self.call_with_promises(frame, site, link, next)
    }

    #[inline(never)]
    fn call_with_promises(
        &mut self,
        frame: &mut Registers,
        site: &LinkedSite,
        link: &Link,
        next: u32,
    ) -> Option<(u32, bool)> {
        self.has_room(link).then_some(())?;
        self.pass_arguments(frame, site, link)?;
        if link.must_be_inactive {
            self.enter_once(link.routine)?;
        }
        let &Frame { routine, cleanup, .. } = self.frames.last()?;
        let (start, call) = (self.push_frame(site, link, next)?, Point { routine, position: site.position });
        let hides = link.is_tail && cleanup != Cleanup::Nothing;
        let goes_on = self.fuel > 0
            && site.scoped.is_none()
            && (link.promises.is_none() || self.keep_promises(frame, site.caller_size as Reg, link, call).is_some());
        let spared = link.spares_variadic.then_some(ObjectKind::Variadic);
        if goes_on && hides && self.stack.begin_tail_call(self.objects, self.depth(), spared) {
            self.frames.last_mut()?.needs(Cleanup::Locals);
        }
        Some((start, goes_on))
    }

    /// Does all that the newest frame's call must, if that is no more than one copy, some scopes or its variadic arguments.
    #[inline(always)]
    fn keep_promises(&mut self, frame: &mut Registers, first: Reg, link: &Link, call: Point) -> Option<()> {
        match link.only_scopes {
            Some(index) => self.open_scopes(frame, first, &self.code.promised_arguments[index as usize]),
            None if let Some(index) = link.only_variadic => {
                self.lay_out(&frame[first.into()..], &self.code.variadic_calls[index as usize], call)
            }
            None => self.copy_argument(frame, first, link.only_copy?, call),
        }
    }

    #[inline(always)]
    fn has_room(&self, link: &Link) -> bool {
        let Some(caller) = self.frames.last() else { return false };
        self.frames.len() <= self.max_frames && caller.window.end as usize + link.size as usize <= self.room
    }

    /// Gives the first word of the new frame.
    #[inline(always)]
    fn push_frame(&mut self, site: &LinkedSite, link: &Link, next: u32) -> Option<u32> {
        let frames = &mut *self.frames;
        let caller = frames.last_mut()?;
        (caller.position, caller.pc) = (site.position, next);
        let start = caller.window.end;
        let callee = Frame::new(link.routine, 0, link.entry, Window { start, end: start + link.size });
        frames.push(Frame { result: site.result, leaves_slowly: link.leaves_slowly, ..callee });
        self.fuel -= i64::from(site.position) + 1;
        Some(start)
    }

    /// Points an argument of the newest frame, whose registers start at `first`, at a copy of its own. It changes nothing
    /// unless the bytes are all written, and the stack has room.
    #[inline(never)]
    fn copy_argument(&mut self, frame: &mut Registers, first: Reg, copy: ByValue, call: Point) -> Option<()> {
        let (register, size, align) = (first.wrapping_add(copy.register), copy.size.into(), copy.align.into());
        let (source, _) = get(frame, register);
        (align >= 8 && self.planes.are_written(source, size)).then_some(())?;
        let (depth, made) = (self.depth(), Trace::at(call));
        let request = StackRequest { kind: ObjectKind::ByValue, life: Life::Live, size, align, depth, made };
        let pointer = self.stack.push(self.objects, request)?;
        self.planes.copy(pointer.address, source, size).expect("aligned words of data and pointers are copied");
        put(frame, register, (pointer.address, pointer.key().0));
        self.frames.last_mut().map(|top| top.needs(Cleanup::Locals))
    }

    /// Notes that a `norecurse` function is about to get a frame, unless it has one.
    #[inline(never)]
    fn enter_once(&mut self, routine: Routine) -> Option<()> {
        let depth = self.frames.len() as u32;
        let last = self.last_entered.entry(routine).or_insert(depth);
        let is_active = self.frames.get(*last as usize).is_some_and(|frame| frame.routine == routine);
        (!is_active).then(|| *last = depth)
    }

    /// Returns the `count` registers from `from` on, by the instruction at `position`.
    #[inline(never)]
    pub(crate) fn leave(&mut self, registers: &mut [u64], from: Reg, count: u16, position: u32) -> Option<Arrival> {
        let [.., caller, callee] = &self.frames[..] else { return None };
        if callee.leaves_slowly {
            return None;
        }
        if callee.cleanup > Cleanup::Locals {
            return self.leave_scopes(registers, from, count, position);
        }
        let from = callee.window.start as usize + usize::from(from);
        let (below, results) = registers.split_at_mut_checked(from)?;
        let to = caller.window.start as usize + usize::from(callee.result);
        let depth = self.frames.len() - 1;
        match count {
            0 => {}
            1 => {
                let &[bits, tag] = results.first_chunk().filter(|&&[_, tag]| !is_tainted(tag))?;
                // Word by word, as in `shift`.
                *below.get_mut(to)? = bits;
                *below.get_mut(to + 1)? = tag;
            }
            _ => {
                let results = results.get(..2 * usize::from(count))?;
                results.as_chunks().0.iter().all(|&[_, tag]| !is_tainted(tag)).then_some(())?;
                below[to..][..results.len()].copy_from_slice(results);
            }
        }
        let arrival = Arrival { pc: caller.pc, start: caller.window.start };
        self.fuel -= i64::from(position) - i64::from(caller.position);
        self.returned_from = callee.routine;
        if callee.cleanup == Cleanup::Locals {
            self.release_locals(Point { routine: callee.routine, position }, depth);
        }
        self.frames.pop();
        Some(arrival)
    }

    /// The same from a frame that has more than locals to end.
    #[inline(never)]
    fn leave_scopes(&mut self, registers: &mut [u64], from: Reg, count: u16, position: u32) -> Option<Arrival> {
        let callee = self.frames.last().filter(|callee| callee.cleanup == Cleanup::Scopes)?;
        let results =
            registers.get(callee.window.start as usize + usize::from(from)..)?.get(..2 * usize::from(count))?;
        results.as_chunks().0.iter().all(|&[_, tag]| !is_tainted(tag)).then_some(())?;
        self.close_scopes()?;
        self.frames.last_mut()?.cleanup = Cleanup::Locals;
        self.leave(registers, from, count, position)
    }

    #[inline(never)]
    fn release_locals(&mut self, at: Point, depth: usize) {
        self.stack.end_call(self.objects, depth as u32, Trace::at(at));
    }

    #[inline(always)]
    pub(crate) fn alloca(&mut self, frame: &mut Registers, alloca: &Alloca) -> Option<()> {
        let Alloca { dormant, to, size, align, position } = *alloca;
        let (depth, top) = (self.depth(), self.frames.last_mut()?);
        let request = StackRequest {
            kind: ObjectKind::Stack,
            life: if dormant { Life::Dormant } else { Life::Live },
            size: size.into(),
            align: align.into(),
            depth,
            made: Trace::at(Point { routine: top.routine, position }),
        };
        let pointer = self.stack.push(self.objects, request)?;
        top.needs(Cleanup::Locals);
        if !dormant {
            self.planes.forget(pointer.address, size.into());
        }
        put(frame, to, (pointer.address, pointer.key().0));
        Some(())
    }

    #[inline(always)]
    pub(crate) fn set_lifetime(&mut self, frame: &Registers, object: Reg, starts: bool, position: u32) -> Option<()> {
        let pointer = Pointer { address: plain(frame, object)?, provenance: Key(get(frame, object).1).provenance() };
        let at = Trace::at(Point { routine: self.frames.last()?.routine, position });
        let life = if starts { Life::Live } else { Life::Dormant };
        if let Some((_, extent)) = self.objects.set_lifetime(pointer, life, at)
            && starts
        {
            self.planes.forget(extent.base, extent.size);
        }
        Some(())
    }
}
