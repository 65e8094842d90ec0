//! The promises that last as long as a call: how they begin and end. A call is named by its depth in its thread.

use std::ops::Range;

use llvet_ir::AttributeKind;
use llvet_report::Limit;

use super::active_scopes::find_scope;
use super::promises::is_based_on_call;
use super::{Backend, Memory};
use crate::model::{AliasLogId, Key, Point, Pointer, Promise, Slot, Trace};
use crate::objects::{Life, ObjectKind};
use crate::promise::{AliasClasses, AliasLog, ArgumentPromises, Departure, Effects};
use crate::storage::Location;

/// Why the end of a call changes memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftoverCause {
    /// The bytes are poison, by `dead_on_return` or `dead_on_unwind`.
    Dead(AttributeKind),
    /// The bytes are undef, since `initializes` names them and the call did not write them.
    Uninitialised,
}

/// Bytes that the end of a call changes. The caller overwrites them, since only it can make poison and undef.
#[derive(Clone, Copy, Debug)]
pub struct Leftover {
    /// The first byte.
    pub at: Location,
    /// The number of bytes.
    pub length: u64,
    /// Why.
    pub cause: LeftoverCause,
    /// The argument that promised it.
    pub promise: Promise,
}

impl<B: Backend> Memory<B> {
    /// Puts all that the call at `depth` does under `effects`. This comes before its scopes are opened.
    pub fn open_region(&mut self, depth: u32, effects: Effects, promise: Promise) {
        self.running.regions.open(depth, effects, promise, self.objects.next_serial());
        self.update_watch();
    }

    /// Puts an argument of the call at `depth` under `promises`, and gives the key that the callee is to use.
    #[inline]
    pub fn open_scope(
        &mut self,
        depth: u32,
        argument: Pointer,
        promises: &ArgumentPromises,
        promise: Promise,
    ) -> Result<Key, Limit> {
        if promises.marks_argument
            && let Some(slot) = self.objects.unreleased_slot(argument.key())
        {
            self.check_inherited_argument(argument, slot);
        }
        let call = (self.running.id, depth);
        self.running.scopes.open::<B>(&mut self.objects, call, argument, promises, promise).ok_or(Limit::Generations)
    }

    /// A region leaves out an equal outer one only while each of its arguments is one of that one's, or exempt from it.
    fn check_inherited_argument(&mut self, argument: Pointer, slot: Slot) {
        let Some(outer) = self.running.regions.left_out() else { return };
        let is_exempt = !self.objects[slot].predates(outer.first_own);
        let is_inherited = is_based_on_call(&self.objects[slot], argument, self.running.id, outer.depth) == Some(true);
        if !is_exempt && !is_inherited {
            self.running.regions.restore_left_out();
        }
    }

    /// The key for a pointer that the call at `depth` returns: `captures(ret: ...)` may leave it more or less permission
    /// than other copies of the argument that it is based on.
    pub fn key_for_return(&mut self, depth: u32, key: Key) -> Result<Key, Limit> {
        let call = (self.running.id, depth);
        let Some(tracking) = self.objects.slot_of(key).and_then(|slot| self.objects.tracking_mut(slot)) else {
            return Ok(key);
        };
        let lineage = tracking.lineage(key);
        let Some(scope) = tracking.ancestry(lineage).next().filter(|scope| (scope.thread, scope.depth) == call) else {
            return Ok(key);
        };
        if scope.promises.returned == scope.promises.kept {
            return Ok(key);
        }
        // The result leaves as a sibling of the callee's key, under a scope that ends at once.
        let promises = ArgumentPromises { kept: scope.promises.returned.min(lineage.permission), ..Default::default() };
        let (argument, promise) = (scope.argument, scope.promise);
        self.open_scope(depth, argument, &promises, promise)
    }

    /// Starts the log of alias scopes for the newest call, which is at `depth`.
    pub fn start_alias_log(&mut self, depth: u32, classes: &std::rc::Rc<AliasClasses>) -> AliasLogId {
        self.running.alias_logs.start(depth, classes)
    }

    /// Starts an alias scope in a log, and ends its previous run.
    pub fn declare_alias_scope(&mut self, log: AliasLogId, scope: u32) {
        if let Some(log) = self.running.alias_logs.get(log) {
            log.declare(scope);
        }
    }

    /// Keeps the newest call, which is at `depth`, off its caller's live stack objects, as `tail` promises. Those of kind
    /// `spared` stay in reach. Says whether there are any others.
    #[inline]
    pub fn begin_tail_call(&mut self, depth: u32, spared: Option<ObjectKind>) -> bool {
        self.running.stack.begin_tail_call(&mut self.objects, depth, spared)
    }

    /// The same for an intrinsic, which has no frame: the objects are those of the call at `depth` itself.
    pub fn hide_locals(&mut self, depth: u32, spared: Option<ObjectKind>) -> bool {
        self.running.stack.hide(&mut self.objects, depth, spared)
    }

    /// Undoes [`hide_locals`](Self::hide_locals).
    pub fn end_tail_call(&mut self, depth: u32) {
        self.running.stack.reveal(&mut self.objects, depth);
    }

    /// Ends the promises of the newest call, which is at `depth`, and releases its stack objects.
    #[inline]
    pub fn end_call(&mut self, depth: u32, departure: Departure, at: Point) -> Vec<Leftover> {
        self.running.stack.end_call(&mut self.objects, depth, Trace::at(at));
        let mut leftovers = Vec::new();
        while let Some(key) = self.running.scopes.pop_at(depth) {
            self.close_scope(key, departure, &mut leftovers);
        }
        while let Some((_, key)) = self.running.results.pop_if(|&mut (caller, _)| caller == depth) {
            self.close_results(depth, key);
        }
        self.close_scoped_call(depth);
        if self.running.regions.close(depth) {
            self.update_watch();
        }
        leftovers
    }

    #[inline]
    fn close_scope(&mut self, key: Key, departure: Departure, leftovers: &mut Vec<Leftover>) {
        let Some((tracking, index)) = find_scope(&mut self.objects, key) else { return };
        if tracking.scopes[index].may_leave_something() {
            self.find_leftovers(key.slot(), index, departure, leftovers);
        }
        self.objects.change_tracking(key.slot(), |tracking| tracking.close(index));
    }

    /// What `dead_on_return`, `dead_on_unwind` and `initializes` do to memory when the scope at `index` ends.
    fn find_leftovers(&mut self, slot: Slot, index: usize, departure: Departure, leftovers: &mut Vec<Leftover>) {
        let object = &self.objects[slot];
        if object.life != Life::Live || !object.writable || !object.kind.has_bytes() {
            return;
        }
        let extent = object.extent;
        let bounds = extent.base..extent.base + extent.size;
        let Some(scope) = self.objects.tracking_mut(slot).map(|it| it.ending_scope(index, departure)) else { return };
        let promise = scope.promise;
        let mut add = |cause, addresses: Range<u64>| {
            let (start, end) = (addresses.start.max(bounds.start), addresses.end.min(bounds.end));
            if start < end {
                let at = Location::start(slot, extent).plus(start - extent.base);
                leftovers.push(Leftover { at, length: end - start, cause, promise });
            }
        };
        if departure == Departure::Return {
            let unwritten = scope.uninitialised_addresses(bounds.clone());
            unwritten.into_iter().for_each(|addresses| add(LeftoverCause::Uninitialised, addresses));
        }
        let has_dead_on_return = scope.promises.dead_on_return.is_some();
        let attribute = if has_dead_on_return { AttributeKind::DeadOnReturn } else { AttributeKind::DeadOnUnwind };
        scope
            .dead_addresses(departure)
            .into_iter()
            .for_each(|addresses| add(LeftoverCause::Dead(attribute), addresses));
    }

    /// Voids every promise of the running thread's active calls. Their keys stay usable.
    pub fn void_promises(&mut self) {
        for key in self.running.scopes.keys() {
            self.void_scopes_of(key);
        }
        while let Some(depth) = self.running.scoped_calls.innermost_depth() {
            self.close_scoped_call(depth);
        }
        self.running.regions.clear();
        self.update_watch();
        for local in self.running.stack.locals() {
            self.objects.change(local.slot, |object| object.is_behind_tail_call = false);
        }
    }

    /// Voids the promises of the active scopes that a key is based on. It stays based on them.
    pub(super) fn void_scopes_of(&mut self, key: Key) {
        if let Some(tracking) = self.objects.slot_of(key).and_then(|slot| self.objects.tracking_mut(slot)) {
            tracking.void_ancestry(tracking.lineage(key));
        }
    }
}
