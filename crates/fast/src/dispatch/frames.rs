//! The operations that make and end frames and their stack objects. Each gives `None` where the general path must take
//! over.

use llvet_machine::engine::{Cleanup, Frame, Window};
use llvet_memory::{Key, Life, ObjectKind, Point, Pointer, Routine, StackRequest, Trace};
use llvet_report::Hop;
use llvet_semantics::Origin;

use super::Core;
use crate::bytecode::registers::{Registers, get, is_tainted, map_origin, plain, put, shift};
use crate::bytecode::{Alloca, Code, Link, LinkedSite, Listed, Reg};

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

impl Core<'_> {
    /// Enters the callee, to come back to `next`. Says whether the loop may go on in it.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        frame: &mut Registers,
        site: &LinkedSite,
        link: &Link,
        next: u32,
    ) -> Option<(Arrival, bool)> {
        let (depth, code) = (self.frames.len(), self.code);
        let caller = self.frames.last_mut()?;
        let (start, first) = (caller.window.end, site.caller_size as Reg);
        if depth > self.max_frames || start as usize + link.size as usize > self.room {
            return None;
        }
        if is_tainted(gather(frame, code, first, site.first_arg, site.arg_count)) {
            std::hint::cold_path();
            let args = &mut frame[first.into()..][..2 * usize::from(site.arg_count)];
            let point = Point { routine: caller.routine, position: site.position };
            pass_tainted(args, link.defined, |origin| self.origins.after(origin, point, Hop::Passed))?;
        }
        if link.check_count != 0 {
            for check in &code.checks[link.first_check as usize..][..link.check_count.into()] {
                let (bits, tag) = get(frame, first.wrapping_add(check.register));
                check.passes(self.objects, bits, Key(tag)).then_some(())?;
            }
        }
        (caller.position, caller.pc) = (site.position, next);
        let has_promises =
            link.promises.is_some() || site.scoped.is_some() || (link.is_tail && caller.cleanup != Cleanup::Nothing);
        if link.must_be_inactive {
            self.enter_once(link.routine)?;
        }
        let callee = Frame::new(link.routine, 0, link.entry, Window { start, end: start + link.size });
        self.frames.push(Frame { result: site.result, leaves_slowly: link.leaves_slowly, ..callee });
        self.fuel -= i64::from(site.position) + 1;
        Some((Arrival { pc: link.entry, start }, !has_promises && self.fuel > 0))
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
    pub(super) fn leave(&mut self, registers: &mut [u64], from: Reg, count: u16, position: u32) -> Option<Arrival> {
        let [.., caller, callee] = &self.frames[..] else { return None };
        if callee.leaves_slowly || callee.cleanup == Cleanup::Everything {
            return None;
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
        self.frames.truncate(depth);
        Some(arrival)
    }

    #[inline(never)]
    fn release_locals(&mut self, at: Point, depth: usize) {
        self.stack.release_from_depth(self.objects, depth as u32, Trace::at(at));
    }

    #[inline(never)]
    pub(super) fn alloca(&mut self, frame: &mut Registers, alloca: &Alloca) -> Option<()> {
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

    #[inline(never)]
    pub(super) fn set_lifetime(&mut self, frame: &Registers, object: Reg, starts: bool, position: u32) -> Option<()> {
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
