//! Promises about all that a call does: `memory(...)`, `nofree` and the `tail` marker.
//!
//! Objects that were made during the call, and the library's own, are exempt.

use llvet_ir::{AttributeKind, MemoryEffects, MemoryLocation};
use llvet_semantics::{Rule, Stop};
use smallvec::SmallVec;

use super::Promise;
use super::byte_set::{ByteSets, runs};
use crate::Family;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Life, ObjectKind, Slot};
use crate::trace::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegionTerms {
    pub effects: MemoryEffects,
    pub nofree: bool,
}

impl RegionTerms {
    pub const NONE: Self = Self { effects: MemoryEffects::ANY, nofree: false };

    pub fn tells_arguments_apart(self) -> bool {
        self.effects.get(MemoryLocation::Argument) != self.effects.get(MemoryLocation::Other)
    }

    /// Whether it can forbid a load or a store.
    fn restricts_access(self) -> bool {
        [MemoryLocation::Argument, MemoryLocation::Other]
            .into_iter()
            .any(|it| self.effects.get(it) != llvet_ir::Access::ReadWrite)
    }

    /// Whether it allows input, output and the like, which LLVM models as inaccessible memory.
    pub fn allows_outside_effects(self) -> bool {
        [MemoryLocation::Inaccessible, MemoryLocation::Other].into_iter().any(|it| self.effects.get(it).writes())
    }
}

#[derive(Debug)]
pub(crate) struct Region {
    /// The index of the callee's frame.
    pub depth: u32,
    terms: RegionTerms,
    promise: Promise,
    /// The serial of the first object made during the call.
    first_own: u64,
    written: ByteSets<1>,
    /// The next region to check. One of the same call site adds nothing, so plain recursion is not quadratic.
    outer: Option<usize>,
    /// Whether this or any outer region restricts access.
    pub watching: bool,
}

impl<E: Engine> Machine<'_, E> {
    /// Puts the newest frame under `terms`.
    pub fn open_region(&mut self, terms: RegionTerms, promise: Promise) {
        let regions = &mut self.thread.regions;
        let outer = match regions.last() {
            Some(last) if (last.promise.callee, last.terms) == (promise.callee, terms) => last.outer,
            _ => regions.len().checked_sub(1),
        };
        let watching = terms.restricts_access() || regions.last().is_some_and(|last| last.watching);
        let (depth, first_own) = (self.thread.frames.len() as u32 - 1, self.objects.next_serial());
        regions.push(Region { depth, terms, promise, first_own, written: ByteSets::new(0), outer, watching });
        self.thread.top_mut().needs_cleanup = true;
        self.update_watch();
    }

    /// The active regions that an object is not exempt from, innermost first.
    fn regions_over(&self, slot: Slot) -> SmallVec<[usize; 4]> {
        let (regions, object) = (&self.thread.regions, &self.objects[slot]);
        if matches!(object.kind, ObjectKind::HostVariable(_) | ObjectKind::Heap(Family::Runtime)) || !object.writable {
            return SmallVec::new();
        }
        // A thread's copy of a thread-local variable is made on first use, but stands for one that was always there.
        let existed = |&index: &usize| object.kind == ObjectKind::Global || object.serial < regions[index].first_own;
        std::iter::successors(regions.len().checked_sub(1), |&index| regions[index].outer).take_while(existed).collect()
    }

    /// Whether a region lets an access read, and whether it lets it write.
    fn allowed_by(&mut self, index: usize, access: Access, slot: Slot) -> (bool, bool) {
        let Region { terms, depth, .. } = self.thread.regions[index];
        let [argument, other] = [MemoryLocation::Argument, MemoryLocation::Other].map(|it| terms.effects.get(it));
        match (argument != other).then(|| self.is_based_on_argument(access.pointer.provenance.into(), slot, depth)) {
            Some(None) => (argument.reads() || other.reads(), argument.writes() || other.writes()),
            Some(Some(true)) => (argument.reads(), argument.writes()),
            _ => (other.reads(), other.writes()),
        }
    }

    pub(super) fn check_regions(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        for index in self.regions_over(slot) {
            let (may_read, may_write) = self.allowed_by(index, access, slot);
            let Region { promise, ref mut written, .. } = self.thread.regions[index];
            if access.writes() && !may_write {
                return self.effects_breach(self.describe_access(access, slot), promise);
            } else if access.writes() && !may_read {
                written.visit(access.addresses(), |_, mask, [set]| *set |= mask);
            } else if !access.writes() && !may_read {
                let mut unwritten = Vec::new();
                written.visit(access.addresses(), |first, mask, [set]| unwritten.extend(runs(first, mask & !*set)));
                for addresses in unwritten {
                    let (action, callee) = (self.describe_access(access, slot), self.describe_promise(promise));
                    let line = self.line_of_promise(promise);
                    self.spoil(
                        addresses,
                        Rule::MemoryEffects,
                        format_args!("`memory(...)` of {callee}{line} excludes the {action}"),
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn check_regions_at_free(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        for index in self.regions_over(slot) {
            let Region { terms, promise, depth, .. } = self.thread.regions[index];
            let freeing = |machine: &Self| format!("freeing {}", machine.describe_object(slot));
            if terms.nofree && !self.library_frees_since(depth) {
                let message = format!(
                    "{}, which existed before `nofree` {} was called",
                    freeing(self),
                    self.describe_promise(promise)
                );
                return self.breach(Rule::NoFree, message, self.promise_remarks(promise, AttributeKind::NoFree));
            }
            if !self.allowed_by(index, access, slot).1 {
                return self.effects_breach(freeing(self), promise);
            }
        }
        Ok(())
    }

    /// LLVM declares `qsort`, `fclose` and others `nofree`, although they or their callbacks free.
    fn library_frees_since(&self, depth: u32) -> bool {
        let is_nofree =
            |function: &llvet_ir::Function| self.module[function.attributes.function].has(AttributeKind::NoFree);
        let mut library = self.thread.frames[depth as usize..].iter().filter(|frame| frame.is_host());
        !self.options.strict && library.any(|frame| self.defined_or_declared(frame.routine).is_none_or(is_nofree))
    }

    /// Judges input, output or another effect outside the program's memory.
    pub fn check_outside_effect(&mut self) -> Result<(), Stop> {
        let regions = &self.thread.regions;
        let mut active = std::iter::successors(regions.last(), |region| region.outer.map(|index| &regions[index]));
        let broken = active.find(|region| !region.terms.allows_outside_effects()).map(|region| region.promise);
        broken.map_or(Ok(()), |promise| self.effects_breach("input or output".to_owned(), promise))
    }

    pub fn effects_breach(&mut self, action: String, promise: Promise) -> Result<(), Stop> {
        let message = format!("{action} is excluded by `memory(...)` of {}", self.describe_promise(promise));
        self.breach(Rule::MemoryEffects, message, self.promise_remarks(promise, AttributeKind::Memory))
    }

    /// Bars the live stack objects of the frame at `depth`, or lifts the bar. Says whether there were any.
    pub fn bar_locals(&mut self, depth: u32, barred: bool) -> bool {
        let mut any = false;
        for local in self.thread.stack.locals.iter().rev().take_while(|local| local.depth >= depth) {
            let object = &mut self.objects[local.slot];
            if local.depth == depth
                && object.kind != ObjectKind::Private
                && (object.barred || object.life == Life::Live)
            {
                object.barred = barred;
                self.objects.refresh(local.slot);
                any = true;
            }
        }
        any
    }

    #[cold]
    pub(super) fn tail_call_breach(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        // Another thread is not the callee.
        let Some(local) = self.thread.stack.locals.iter().rfind(|local| local.slot == slot) else { return Ok(()) };
        let call = self.thread.frames[local.depth as usize].point();
        let mut remarks = vec![self.remark(Trace::at(call), "`tail` is promised here")];
        remarks.extend(self.object_remarks(slot));
        let message =
            format!("{} reaches the stack of a caller that made a `tail` call", self.describe_access(access, slot));
        self.breach(Rule::TailCall, message, remarks)
    }

    /// Ends every promise of the running thread's active calls.
    pub fn void_promises(&mut self) {
        self.void_scopes();
        self.thread.regions.clear();
        self.update_watch();
        for local in &self.thread.stack.locals {
            self.objects[local.slot].barred = false;
            self.objects.refresh(local.slot);
        }
    }
}
