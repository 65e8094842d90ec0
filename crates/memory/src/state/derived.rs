//! Gives pointers new keys, so that what is based on them can be told from the rest of their object's pointers.

use std::ops::Range;

use llvet_report::Limit;

use super::{Backend, Memory};
use crate::model::{Key, Permission, Point, Pointer, Promise, Slot};
use crate::promise::{Lineage, ResultLog, Tracking};

impl<B: Backend> Memory<B> {
    /// Changes the promises on an object, other than its scopes.
    #[inline(always)]
    pub(super) fn track<T>(&mut self, slot: Slot, change: impl FnOnce(&mut Tracking) -> T) -> T {
        self.objects.change_tracking(slot, |tracking| {
            tracking.end_line();
            change(tracking)
        })
    }

    /// Gives the next generation of a live key's object, which `record` enters with the lineage of that key.
    #[inline(always)]
    fn derive(&mut self, key: Key, record: impl FnOnce(&mut Tracking, u32, Lineage)) -> Result<u32, Limit> {
        let slot = key.slot();
        let generation = self.objects.next_generation(slot).ok_or(Limit::Generations)?;
        self.track(slot, |tracking| record(tracking, generation, tracking.lineage(key)));
        Ok(generation)
    }

    /// The key for a pointer that may access only `addresses`, as `inrange` says.
    pub fn narrow(&mut self, key: Key, addresses: Range<u64>) -> Result<Key, Limit> {
        let Some(slot) = self.objects.unreleased_slot(key) else { return Ok(key) };
        let request = (key, addresses.start, addresses.end);
        if let Some(&known) = self.narrowed.get(&request) {
            return Ok(known);
        }
        let generation = self.derive(key, |tracking, generation, parent| {
            let lineage = tracking.narrowed(parent, addresses);
            tracking.derive(generation, lineage);
        })?;
        Ok(*self.narrowed.entry(request).or_insert(Key::new(slot, generation, key.permission())))
    }

    /// The key for the copy of a pointer that the store at `point` makes, which `!captures` leaves at most `kept`.
    pub fn key_for_store(&mut self, key: Key, kept: Permission, point: Point) -> Result<Key, Limit> {
        let Some(slot) = self.objects.unreleased_slot(key) else { return Ok(key) };
        if self.objects[slot].tracking.as_ref().map_or(key.permission(), |it| it.lineage(key).permission) <= kept {
            return Ok(key);
        }
        let generation = self.derive(key, |tracking, generation, parent| {
            // With nothing to be based on, the key's own bits say all.
            if tracking.tells_pointers_apart() {
                tracking.derive(generation, parent.with_permission(kept));
            }
        })?;
        let stored = Key::new(slot, generation, key.permission().min(kept));
        let inherited = self.objects.recent_captures.get(key).filter(|_| key.permission() < kept);
        self.objects
            .recent_captures
            .insert(stored, inherited.unwrap_or(Promise { call: point, callee: point.routine, argument: None }));
        Ok(stored)
    }

    /// The key for a pointer that goes back to its allocator, free of all that was promised of it.
    pub fn unrestricted(&mut self, key: Key) -> Result<Key, Limit> {
        let Some(slot) = self.objects.unreleased_slot(key) else { return Ok(key) };
        if !self.objects[slot].tracking.as_ref().is_some_and(|tracking| tracking.tells_pointers_apart()) {
            return Ok(self.objects.birth_key(slot));
        }
        self.void_scopes_of(key);
        let generation = self.derive(key, |tracking, generation, parent| {
            tracking.derive(generation, parent.with_permission(Permission::Full));
        })?;
        Ok(Key::new(slot, generation, Permission::Full))
    }

    /// See [`Objects::receive_new_block`](crate::Objects::receive_new_block).
    pub fn receive_new_block(&mut self, result: Pointer, depth: u32, point: Point) -> bool {
        self.objects.receive_new_block(result, depth, point)
    }

    /// The key for a `noalias` result that the call at `depth` has got.
    pub fn noalias_result(&mut self, depth: u32, result: Pointer, promise: Promise) -> Result<Key, Limit> {
        let key = result.key();
        let Some(slot) = self.objects.unreleased_slot(key).filter(|&slot| self.objects[slot].is_shared()) else {
            return Ok(key);
        };
        let thread = self.running.id;
        let mut is_first = false;
        let generation = self.derive(key, |tracking, generation, parent| {
            let known = tracking.results.iter().rposition(|log| (log.thread, log.depth) == (thread, depth));
            is_first = known.is_none();
            let index = known.unwrap_or_else(|| {
                tracking.results.push(ResultLog::new(thread, depth, generation));
                tracking.results.len() - 1
            });
            tracking.results[index].add(generation, promise, parent.result);
            tracking.derive(generation, parent.with_result(generation));
        })?;
        if is_first {
            self.forget_freed_results();
            self.running.results.push((depth, key));
        }
        Ok(Key::new(slot, generation, key.permission()))
    }

    /// Keeps a loop that allocates and frees from growing the thread's list.
    fn forget_freed_results(&mut self) {
        let mut results = std::mem::take(&mut self.running.results);
        if results.len() == results.capacity() {
            results.retain(|&(_, key)| self.objects.unreleased_slot(key).is_some());
            results.reserve(results.len());
        }
        self.running.results = results;
    }

    pub(super) fn close_results(&mut self, depth: u32, key: Key) {
        let caller = (self.running.id, depth);
        let Some(slot) = self.objects.unreleased_slot(key) else { return };
        self.track(slot, |tracking| {
            if let Some(index) = tracking.results.iter().rposition(|log| (log.thread, log.depth) == caller) {
                tracking.close_results(index);
            }
        });
    }
}
