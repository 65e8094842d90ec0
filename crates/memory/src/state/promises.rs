//! Judges an access, or a free, against the promises that are in force.
//!
//! The promises of active calls are asked from the innermost call outwards, and the first that objects decides. An outer
//! call that relies on its callee's promise is then not blamed as well, and a read that an inner promise turns into
//! poison is no read at all for the outer ones.
//!
//! A pointer without provenance breaks no promise about what it is based on, since nothing says what that is.

use llvet_report::{Action, Mode, Problem};
use llvet_semantics::Rule;
use smallvec::SmallVec;

use super::{Backend, Memory};
use crate::model::{
    Access, Actor, Breach, Consequence, Permission, Point, Pointer, ScopedAccess, Slot, ThreadId, Trace,
};
use crate::objects::{Object, ObjectKind, Observer};
use crate::promise::{AliasLog, Lineage, Objection, Route, ScopedTouch, Touch, Vow};

/// Whether a pointer into an object is based on an argument of the call at `depth`; `None` if it has no provenance.
pub(super) fn is_based_on_call(object: &Object, pointer: Pointer, thread: ThreadId, depth: u32) -> Option<bool> {
    let key = pointer.provenance?.into();
    Some(object.tracking.as_ref().is_some_and(|it| it.is_based_on_call(it.lineage(key), thread, depth)))
}

impl<B: Backend> Memory<B> {
    /// Adds what is wrong with an access that its object allows.
    pub(super) fn check_promises(
        &mut self,
        actor: &mut dyn Actor,
        access: &Access,
        slot: Slot,
        races: bool,
        breaches: &mut Vec<Breach>,
    ) {
        let lineage = self.lineage(access.pointer, slot);
        breaches.extend(self.check_tail_call(actor, access, slot));
        breaches.extend(lineage.and_then(|lineage| self.check_window(access, slot, lineage)));
        // A copy that a call has kept against its promise is that call's fault, and no active one's.
        let lacking = lineage.map(|lineage| lineage.permission).filter(|left| !left.allows(access.mode));
        breaches.extend(lacking.map(|left| self.capture_breach(access.action(), access.pointer, slot, left)));
        let is_decided = lacking.is_some() || self.check_active_calls(actor, access, slot, races, breaches);
        if !is_decided {
            breaches.extend(lineage.and_then(|lineage| self.check_results(actor, access, slot, lineage)));
            self.check_alias_scopes(access, slot, breaches);
        }
        if access.writes() && (is_decided || lineage.is_none()) {
            self.excuse_unrecorded_write(slot, lineage);
        }
        self.forget_overwritten_results(actor, access, slot);
        breaches.extend(self.check_types(actor, access, slot));
        if let Some(kind) = access.claims.invariance {
            self.add_lasting_invariant(slot, access.addresses(), Vow { kind, made: Trace::at(actor.point()) });
        }
    }

    /// What a pointer into `slot` is based on; `None` if it has no provenance.
    pub(super) fn lineage(&self, pointer: Pointer, slot: Slot) -> Option<Lineage> {
        let key = pointer.provenance?.into();
        Some(self.objects[slot].tracking.as_ref().map_or(Lineage::untracked(key), |tracking| tracking.lineage(key)))
    }

    /// The callee of a `tail` call may not access its caller's stack objects. Another thread is not the callee.
    fn check_tail_call(&self, actor: &dyn Actor, access: &Access, slot: Slot) -> Option<Breach> {
        if !self.objects[slot].is_behind_tail_call {
            return None;
        }
        let local = self.running.stack.locals().iter().rfind(|local| local.slot == slot)?;
        Some(Breach::of(access, slot, Problem::TailCall).involving(Trace::at(actor.point_at(local.depth))))
    }

    /// `inrange`.
    fn check_window(&self, access: &Access, slot: Slot, lineage: Lineage) -> Option<Breach> {
        let object = &self.objects[slot];
        let window = object.tracking.as_ref()?.window(lineage)?;
        let addresses = access.addresses();
        let offset = |address: u64| address.wrapping_sub(object.extent.base) as i64;
        (addresses.start < window.start || addresses.end > window.end)
            .then(|| Breach::of(access, slot, Problem::OutOfRange(offset(window.start), offset(window.end))))
    }

    fn capture_breach(&self, action: Action, pointer: Pointer, slot: Slot, left: Permission) -> Breach {
        let (promise, left) =
            (self.objects.recent_captures.get(pointer.key()), (left == Permission::Read).then_some(Mode::Read));
        // The promise of a store's `!captures` is about no argument.
        match promise.filter(|promise| promise.argument.is_none()) {
            Some(store) => Breach::new(action, pointer, Some(slot), Problem::CapturedByStore(left))
                .involving(Trace::at(store.call)),
            None => Breach { promise, ..Breach::new(action, pointer, Some(slot), Problem::Captured(left)) },
        }
    }

    /// Asks the regions and the scopes, and says whether one of them has decided the access.
    fn check_active_calls(
        &mut self,
        actor: &dyn Actor,
        access: &Access,
        slot: Slot,
        races: bool,
        breaches: &mut Vec<Breach>,
    ) -> bool {
        let objection = self.ask_regions(actor, access, slot);
        let outermost = objection.as_ref().map_or(0, |objection| objection.depth + 1);
        if self.ask_scopes(actor, access, slot, outermost, races, breaches) {
            return true;
        }
        let Some(Objection { promise, problem, poisoned, .. }) = objection else { return false };
        let breach = Breach::of(access, slot, problem).against(promise);
        if poisoned.is_empty() {
            breaches.push(breach);
        } else {
            breaches.extend(poisoned.into_iter().map(|addresses| breach.clone().with(Consequence::Poison(addresses))));
        }
        true
    }

    /// The innermost `memory(...)` that excludes an access.
    fn ask_regions(&mut self, actor: &dyn Actor, access: &Access, slot: Slot) -> Option<Objection> {
        if !self.running.regions.restrict_access() {
            return None;
        }
        let (object, thread) = (&self.objects[slot], self.running.id);
        self.running.regions.first_objection(
            |region| object.is_under_effects(region.first_own, access.mode),
            |region| {
                let is_based = is_based_on_call(object, access.pointer, thread, region.depth);
                let objection = region.record(access.addresses(), access.mode, is_based)?;
                let is_excused = region.effects.allows_inaccessible(access.mode)
                    && actor.is_inaccessible(object.made.point, region.depth);
                (!is_excused).then_some(objection)
            },
        )
    }

    /// Records an access in the scopes of the calls from depth `outermost` on, and in those of other threads. Says whether
    /// one of them has decided it.
    fn ask_scopes(
        &mut self,
        actor: &dyn Actor,
        access: &Access,
        slot: Slot,
        outermost: u32,
        races: bool,
        breaches: &mut Vec<Breach>,
    ) -> bool {
        let Some(lineage) = self.lineage(access.pointer, slot) else { return false };
        let (thread, object) = (self.running.id, &self.objects[slot]);
        let finds_races = self.checks.has(Rule::DataRace);
        let global = (object.kind == ObjectKind::Global).then_some(object.made.point);
        let Some(tracking) = self.objects.tracking_mut(slot) else { return false };
        // The outer scopes are not to hear of this access, as they would from the inner ones.
        if outermost > 0 {
            tracking.end_line();
        }
        let (mut is_decided, mut has_objected) = (false, false);
        // The loop passes over some scopes, and a journal cannot.
        let concerns_all = tracking.journal_start().is_none_or(|(depth, its_thread)| match its_thread == thread {
            true => depth >= outermost && !global.is_some_and(|global| actor.may_substitute(global, depth)),
            false => finds_races,
        });
        let touch =
            Touch { key: access.pointer.key(), addresses: access.addresses(), mode: access.mode, style: access.style };
        for (scope, route) in tracking.scopes_for(lineage, &touch, concerns_all) {
            let is_ours = scope.thread == thread;
            if is_ours && scope.depth < outermost {
                continue;
            }
            // Optimisers replace an argument with a global's address once the two compare equal.
            let may_be_substituted = route == Route::Foreign
                && is_ours
                && scope.promises.noalias
                && global.is_some_and(|global| actor.may_substitute(global, scope.depth));
            // Where races are not looked for, another thread's access cannot be told from one.
            let may_race = route == Route::Foreign && !is_ours && !finds_races;
            if may_be_substituted || may_race {
                continue;
            }
            let promise = scope.promise;
            scope.record(route, access.addresses(), access.mode, access.style, |problem, consequence| {
                has_objected = true;
                // Two threads that touch the same bytes in no order have raced, and that is the fault to mend.
                if races && matches!(problem, Problem::BypassesNoAlias(_) | Problem::AliasedArgument(_)) {
                    return;
                }
                is_decided |= consequence != Consequence::EarlierMayBeSpeculated;
                breaches.push(Breach::of(access, slot, problem).with(consequence).against(promise));
            });
            if is_decided {
                break;
            }
        }
        if has_objected {
            self.objects.observer.objected();
        }
        is_decided
    }

    /// The `noalias` results that the running call has got.
    fn check_results(&mut self, actor: &dyn Actor, access: &Access, slot: Slot, lineage: Lineage) -> Option<Breach> {
        let caller = (self.running.id, actor.depth());
        let log = self.objects.tracking_mut(slot)?.results.iter_mut().rfind(|log| (log.thread, log.depth) == caller)?;
        let clash = log.record(lineage.result, access.addresses(), access.mode, actor.point())?;
        let breach = Breach::of(access, slot, clash.problem).with(clash.consequence);
        Some(breach.against(clash.promise).involving(Trace::at(clash.earlier)))
    }

    /// No scope records a write that has no provenance, or that a promise forbids and the run goes on from. Those that it may
    /// have gone through can then no longer tell which bytes are unwritten.
    fn excuse_unrecorded_write(&mut self, slot: Slot, lineage: Option<Lineage>) {
        if let Some(tracking) = self.objects.tracking_mut(slot) {
            tracking.stop_awaiting_writes(lineage);
        }
    }

    /// A log knows only its own call's accesses by pointers that have provenance. Any other write outdates it.
    fn forget_overwritten_results(&mut self, actor: &dyn Actor, access: &Access, slot: Slot) {
        let Some(tracking) = self.objects.tracking_mut(slot).filter(|_| access.writes()) else { return };
        let logged_by = access.pointer.provenance.map(|_| (self.running.id, actor.depth()));
        let others = tracking.results.iter_mut().filter(|log| Some((log.thread, log.depth)) != logged_by);
        others.for_each(|log| log.forget(access.addresses()));
    }

    /// An access is under the alias scopes of its own instruction, and under those of each call that it is part of.
    fn check_alias_scopes(&mut self, access: &Access, slot: Slot, breaches: &mut Vec<Breach>) {
        let object = &self.objects[slot];
        // Nothing writes a constant, so nothing can alias it.
        if !object.writable {
            return;
        }
        let thread = &mut self.running;
        let has_provenance = access.pointer.provenance.is_some();
        let enclosing =
            if has_provenance { thread.scoped_calls.hearing(slot, object, access) } else { SmallVec::new() };

        for ScopedAccess { log, point, class } in access.claims.scoped.into_iter().chain(enclosing) {
            let (position, addresses) = (point.position, access.addresses());
            let touch = ScopedTouch { position, class, mode: access.mode, object: object.birth_key(slot), addresses };
            let Some(overlap) = thread.alias_logs.get(log).and_then(|log| log.record(&touch)) else { continue };
            let consequence = match (overlap.foreign_one_reads, access.mode) {
                (false, _) => Consequence::Undefined,
                (true, Mode::Read) => Consequence::MayBeSpeculated,
                (true, Mode::Write) => Consequence::EarlierMayBeSpeculated,
            };
            let earlier = Trace::at(Point { position: overlap.position, ..point });
            breaches
                .push(Breach::of(access, slot, Problem::AliasScope(overlap.mode)).with(consequence).involving(earlier));
        }
    }

    /// `!tbaa`.
    fn check_types(&mut self, actor: &dyn Actor, access: &Access, slot: Slot) -> Option<Breach> {
        if !self.checks.has(Rule::Tbaa) {
            return None;
        }
        let object = self.objects[slot].serial;
        if access.writes() {
            self.stored_types.store(object, access.addresses(), access.claims.tag, actor.point());
            return None;
        }
        let tag = access.claims.tag?;
        let store = self.stored_types.mismatch(object, access.addresses(), tag, actor)?;
        let problem = Problem::TypeMismatch { loaded: actor.describe_tag(tag), stored: actor.describe_tag(store.tag) };
        Some(Breach::of(access, slot, problem).with(Consequence::MayBeSpeculated).involving(Trace::at(store.point)))
    }

    /// What is wrong with freeing a block, which writes all of it.
    pub(super) fn check_promises_at_free(
        &mut self,
        actor: &dyn Actor,
        action: Action,
        pointer: Pointer,
        slot: Slot,
    ) -> Option<Breach> {
        let lineage = self.lineage(pointer, slot);
        if let Some(left) = lineage.map(|it| it.permission).filter(|&left| left != Permission::Full) {
            return Some(self.capture_breach(action, pointer, slot, left));
        }
        let by_region = self.ask_regions_at_free(actor, pointer, slot);
        let by_scope = lineage.zip(self.objects.tracking_mut(slot)).and_then(|(lineage, tracking)| {
            tracking.ancestry(lineage).find_map(|scope| {
                let problem =
                    Problem::Forbidden(scope.promises.forbids_freeing(|| actor.is_excused_free(scope.depth))?);
                Some(Objection { depth: scope.depth, promise: scope.promise, problem, poisoned: Vec::new() })
            })
        });
        // `nofreeobj` binds every pointer to the object, and not only those that are based on the argument.
        let by_object = self.objects.tracking_mut(slot).and_then(|tracking| {
            let mut scopes = tracking.scopes.iter().rev();
            let scope = scopes.find(|scope| scope.promises.nofreeobj && !actor.is_excused_free(scope.depth))?;
            let problem = Problem::NoFreeArgument;
            Some(Objection { depth: scope.depth, promise: scope.promise, problem, poisoned: Vec::new() })
        });
        let innermost =
            by_scope.into_iter().chain(by_object).chain(by_region).max_by_key(|objection| objection.depth)?;
        Some(Breach::new(action, pointer, Some(slot), innermost.problem).against(innermost.promise))
    }

    fn ask_regions_at_free(&mut self, actor: &dyn Actor, pointer: Pointer, slot: Slot) -> Option<Objection> {
        self.running.regions.innermost()?;
        let (object, thread) = (&self.objects[slot], self.running.id);
        self.running.regions.first_objection(
            |region| object.predates(region.first_own),
            |region| {
                if region.effects.nofree && !actor.is_excused_free(region.depth) {
                    return Some(region.objection(Problem::NoFreeCall));
                }
                let may_write =
                    region.effects.allows(Mode::Write, is_based_on_call(object, pointer, thread, region.depth));
                (!may_write).then(|| region.objection(Problem::ExcludedEffect))
            },
        )
    }

    /// What is wrong with input, output or another effect outside the program's memory.
    pub fn check_input_output(&mut self) -> Option<Breach> {
        let objection = self.running.regions.first_objection(
            |_| true,
            |region| (!region.effects.allows_input_output()).then(|| region.objection(Problem::ExcludedEffect)),
        )?;
        Some(Breach::new(Action::InputOutput, Pointer::NULL, None, objection.problem).against(objection.promise))
    }
}
