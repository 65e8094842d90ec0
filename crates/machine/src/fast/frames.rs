//! The operations that make and end frames and their stack objects. Each gives `None` where the general path must take
//! over.

use std::rc::Rc;

use llvet_semantics::Origin;

use super::access::Memory;
use super::link::LinkedSite;
use super::op::{Alloca, Reg};
use super::registers::{Frame, get, is_tainted, map_origin, plain, put, shift};
use super::{Code, POOLED};
use crate::analysis::Facts;
use crate::memory::{Key, Life, ObjectKind, Stack};
use crate::origins::{Origins, Step};
use crate::promise::{ActiveScope, Histories, Region};
use crate::thread::{self, Extra, Window};
use crate::trace::{Point, Trace};

/// All that the dispatch loop works on, but for the registers.
///
/// The loop passes it to functions that are never inlined. So it stays in memory, and the processor's registers are
/// left for what every operation needs.
pub(super) struct Core<'a> {
    pub memory: Memory<'a>,
    pub code: &'a Code,
    /// The steps left until the deadline.
    pub fuel: i64,
    pub frames: &'a mut Vec<thread::Frame>,
    pub stack: &'a mut Stack,
    pub histories: &'a mut Histories,
    pub origins: &'a mut Origins,
    pub facts: &'a [Option<Rc<Facts>>],
    pub scopes: &'a [ActiveScope],
    pub regions: &'a [Region],
    pub extras: &'a [Extra],
    pub max_frames: usize,
    /// The last word at which a callee's frame may end.
    pub room: usize,
}

/// Where a call or a return goes on.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub pc: u32,
    /// The first word of the frame.
    pub start: u32,
}

/// Copies an entry of `Code::operands` to a register, and gives its tag.
#[inline(always)]
fn put_listed(frame: &mut Frame, code: &Code, to: Reg, entry: u32) -> u64 {
    match entry & POOLED {
        0 => shift(frame, to, entry as Reg),
        _ => put(frame, to, code.pool[(entry & !POOLED) as usize].into()),
    }
    get(frame, to).1
}

/// Fills consecutive registers from entries of `Code::operands`, and gives the union of their tags.
#[inline(always)]
pub(super) fn gather(frame: &mut Frame, code: &Code, mut to: Reg, first: u32, count: u16) -> u64 {
    let mut tags = 0;
    for &entry in &code.operands[first as usize..][..count.into()] {
        tags |= put_listed(frame, code, to, entry);
        to = to.wrapping_add(2);
    }
    tags
}

/// Adds a step to the path of each poison or undef register, unless one of them must be defined.
#[inline(never)]
pub(super) fn pass_tainted(words: &mut [u64], defined: u16, mut step: impl FnMut(Origin) -> Origin) -> Option<()> {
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
    pub fn call(&mut self, frame: &mut Frame, site: &LinkedSite, next: u32) -> Option<(Arrival, bool)> {
        let (link, depth, code) = (&site.link, self.frames.len(), self.code);
        let caller = self.frames.last_mut()?;
        let (start, first) = (caller.window.end, site.caller_size as Reg);
        if depth > self.max_frames || start as usize + link.size as usize > self.room {
            return None;
        }
        if is_tainted(gather(frame, code, first, site.first_arg, site.arg_count)) {
            std::hint::cold_path();
            let args = &mut frame[first.into()..][..2 * usize::from(site.arg_count)];
            let point = Point { routine: caller.routine, position: site.position };
            pass_tainted(args, link.defined, |origin| self.origins.after(origin, point, Step::Passed))?;
        }
        if link.check_count != 0 {
            for check in &code.checks[link.first_check as usize..][..link.check_count.into()] {
                let (bits, tag) = get(frame, first.wrapping_add(check.register));
                check.passes(self.memory.objects, bits, Key(tag)).then_some(())?;
            }
        }
        (caller.position, caller.pc) = (site.position, next);
        let has_promises = link.promises.is_some() || (link.is_tail && caller.needs_cleanup);
        let callee = thread::Frame::new(link.routine, 0, link.entry, Window { start, end: start + link.size });
        self.frames.push(thread::Frame { result: site.result, leaves_slowly: link.leaves_slowly, ..callee });
        self.fuel -= i64::from(site.position) + 1;
        Some((Arrival { pc: link.entry, start }, !has_promises && self.fuel > 0))
    }

    /// Returns the `count` registers from `from` on, by the instruction at `position`.
    #[inline(never)]
    pub fn leave(&mut self, registers: &mut [u64], from: Reg, count: u16, position: u32) -> Option<Arrival> {
        let [.., caller, callee] = &self.frames[..] else { return None };
        if callee.leaves_slowly {
            return None;
        }
        let from = callee.window.start as usize + usize::from(from);
        let (below, results) = registers.split_at_mut_checked(from)?;
        let to = caller.window.start as usize + usize::from(callee.result);
        let depth = self.frames.len() - 1;
        let has_more_to_end = callee.needs_cleanup
            && (self.scopes.last().is_some_and(|scope| scope.depth as usize == depth)
                || self.regions.last().is_some_and(|region| region.depth as usize == depth)
                || self.extras.last().is_some_and(|extra| extra.depth == depth));
        match count {
            _ if has_more_to_end => return None,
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
        if callee.needs_cleanup {
            self.release_locals(Point { routine: callee.routine, position }, depth);
        }
        self.frames.truncate(depth);
        Some(arrival)
    }

    #[inline(never)]
    fn release_locals(&mut self, at: Point, depth: usize) {
        self.stack.pop_while(self.memory.objects, Trace::at(at), |_, local| local.depth as usize >= depth);
    }

    #[inline(never)]
    pub fn alloca(&mut self, frame: &mut Frame, alloca: &Alloca) -> Option<()> {
        let Alloca { dormant, to, size, align, position } = *alloca;
        let (depth, top) = (self.frames.len() as u32 - 1, self.frames.last_mut()?);
        let kind = (ObjectKind::Stack, if dormant { Life::Dormant } else { Life::Live });
        let made = Trace::at(Point { routine: top.routine, position });
        let (address, key) = self.stack.push(self.memory.objects, depth, (size.into(), align.into()), kind, made)?;
        top.needs_cleanup = true;
        if !dormant {
            self.memory.planes.forget(address, size.into());
        }
        put(frame, to, (address, key.0));
        Some(())
    }

    #[inline(never)]
    pub fn set_lifetime(&mut self, frame: &Frame, object: Reg, starts: bool, position: u32) -> Option<()> {
        let (address, key) = (plain(frame, object)?, Key(get(frame, object).1));
        let at = Trace::at(Point { routine: self.frames.last()?.routine, position });
        let life = if starts { Life::Live } else { Life::Dormant };
        if let Some((_, extent)) = self.memory.objects.set_lifetime(key, address, life, at)
            && starts
        {
            self.memory.planes.forget(extent.base, extent.size);
        }
        Some(())
    }
}
