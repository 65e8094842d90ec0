//! Threads, and what orders their accesses (LangRef, "Memory Model for Concurrent Operations").
//!
//! An atomic operation is an [`Access`] of [`Style::Atomic`], and has no other way in. It acquires when it is checked, and
//! releases when it has written.

use std::ops::Range;

use llvet_ir::AtomicOrdering;
use llvet_report::{Action, EarlierAccess, Mode, Problem};

use super::{Backend, Memory, ThreadMemory};
use crate::model::{Access, Actor, Breach, Consequence, Pointer, Slot, Style, SyncId, ThreadId, Trace};
use crate::objects::{Object, Objects, Observer};
use crate::races::{Clock, Keep, Race, Races, Record};

impl Races {
    /// Records an access to an object that allows it and that threads can share. Says whether it is free of races. If not,
    /// it is for the full check to record again, which changes nothing.
    #[inline(always)]
    pub fn admit<O: Observer>(
        &mut self,
        objects: &mut Objects<O>,
        (thread, trace): (ThreadId, Trace),
        (slot, addresses): (Slot, Range<u64>),
        (mode, style): (Mode, Style),
    ) -> bool {
        if let Style::Atomic(atomic) = style {
            self.before_atomic(thread, addresses.start, atomic);
        }
        let record = record_of(thread, trace, &objects[slot], mode, style);
        let is_free =
            self.access_at_once(&addresses, record) || self.access(addresses.clone(), record, Keep::Record).is_none();
        let birth = (is_free && !record.atomic).then(|| objects.birth_key(slot));
        objects.observer.recorded(birth, addresses, mode);
        is_free
    }
}

#[inline]
fn record_of(thread: ThreadId, trace: Trace, object: &Object, mode: Mode, style: Style) -> Record {
    let (wrote, atomic) = (mode == Mode::Write, matches!(style, Style::Atomic(_)));
    Record { thread: thread.0, time: 0, object: object.serial as u32, trace, mask: 0, wrote, atomic }
}

impl<B: Backend> Memory<B> {
    /// Starts a thread, ordered after all that the running one has done.
    pub fn spawn(&mut self, child: ThreadId) {
        self.parked.insert(child, Box::new(ThreadMemory::new(child)));
        self.races.spawn(self.running.id, child);
        self.update_watch();
    }

    /// Lets another thread run.
    pub fn switch_to(&mut self, thread: ThreadId) {
        let mut place = self.parked.remove(&thread).expect("the thread was spawned, and has not ended");
        std::mem::swap(&mut self.running, &mut *place);
        self.parked.insert(place.id, place);
        self.update_watch();
    }

    /// Forgets a thread that is not running, and whose calls have all ended.
    pub fn end_thread(&mut self, thread: ThreadId) {
        if let Some(ended) = self.parked.remove(&thread) {
            self.give_back_stack(ended.stack);
        }
        self.races.end(thread);
    }

    /// Forgets the other threads, as the child of a `fork` does. Their stack objects stay, but nothing races with them.
    pub fn keep_only_running_thread(&mut self) {
        let survivor = self.running.id;
        for thread in self.parked.keys().copied().collect::<Vec<_>>() {
            self.switch_to(thread);
            self.void_promises();
            self.switch_to(survivor);
            self.parked.remove(&thread);
            self.races.end(thread);
        }
        self.races.forget_accesses();
        self.update_watch();
    }

    /// Orders all that the running thread has done before whatever follows a later [`acquire`](Self::acquire) of `id`.
    pub fn release(&mut self, id: SyncId) {
        self.races.release(self.running.id, id.0);
        self.update_watch();
    }

    /// See [`release`](Self::release).
    pub fn acquire(&mut self, id: SyncId) {
        self.races.acquire(self.running.id, id.0);
        self.update_watch();
    }

    /// Drops what was released on `id`, which nothing will acquire again.
    pub fn forget_releases(&mut self, id: SyncId) {
        self.races.forget(id.0);
    }

    /// A `fence` among all threads.
    pub fn fence(&mut self, ordering: AtomicOrdering) {
        self.races.fence(self.running.id, ordering);
        self.update_watch();
    }

    /// For each thread, how much of it happens before the running one's next step. There is none until a second
    /// thread starts. A thread's own time rises with each release, which publishes the time before.
    #[inline]
    pub fn vector_clock(&self) -> Option<&Clock> {
        self.races.clock(self.running.id)
    }

    /// Whether an atomic operation or a fence has anything to order.
    #[inline]
    pub fn orders_accesses(&self) -> bool {
        self.races.is_watching()
    }

    /// Records an access, and gives a breach for each run of its bytes that races.
    pub(super) fn check_race(&mut self, actor: &mut dyn Actor, access: &Access, slot: Slot) -> Vec<Breach> {
        if let Style::Atomic(atomic) = access.style {
            self.races.before_atomic(self.running.id, access.pointer.address, atomic);
        }
        if !self.looks_for_races() || !self.objects[slot].is_shared() {
            return Vec::new();
        }
        let record = self.race_record(actor, slot, access.mode, access.style);
        let race = self.races.access(access.addresses(), record, Keep::Record);
        let birth = (race.is_none() && !record.atomic).then(|| self.objects.birth_key(slot));
        self.objects.observer.recorded(birth, access.addresses(), access.mode);
        let Some(Race { earlier, addresses }) = race else { return Vec::new() };
        let breach = self.race_breach(access.action(), access.pointer, slot, earlier);
        addresses.into_iter().map(|addresses| breach.clone().with(Consequence::Race(addresses))).collect()
    }

    /// Freeing a block or unmapping pages writes all of their addresses.
    #[inline]
    pub(super) fn check_race_at_release(
        &mut self,
        actor: &mut dyn Actor,
        action: Action,
        pointer: Pointer,
        slot: Slot,
        addresses: Range<u64>,
    ) -> Option<Breach> {
        if !self.looks_for_races() {
            return None;
        }
        let record = self.race_record(actor, slot, Mode::Write, Style::Bulk);
        let race = self.races.access(addresses.clone(), record, Keep::Nothing)?;
        Some(self.race_breach(action, pointer, slot, race.earlier).with(Consequence::Race(addresses)))
    }

    /// Publishes an atomic write.
    #[inline]
    pub(super) fn finish_write(&mut self, access: &Access) {
        if let Style::Atomic(atomic) = access.style
            && self.races.is_watching()
        {
            self.races.after_atomic(self.running.id, access.pointer.address, atomic);
            self.update_watch();
        }
    }

    fn race_record(&self, actor: &mut dyn Actor, slot: Slot, mode: Mode, style: Style) -> Record {
        record_of(self.running.id, actor.trace(), &self.objects[slot], mode, style)
    }

    #[cold]
    fn race_breach(&self, action: Action, pointer: Pointer, slot: Slot, other: Record) -> Breach {
        let mode = if other.wrote { Mode::Write } else { Mode::Read };
        let earlier = EarlierAccess { thread: other.thread, mode, is_atomic: other.atomic };
        let problem = Problem::Race { thread: self.running.id.0, earlier };
        Breach::new(action, pointer, Some(slot), problem).involving(other.trace)
    }
}
