//! Promises about what a call does through one pointer argument: `noalias`, `captures`, `readonly`, `readnone`,
//! `writeonly`, `nofree`, `initializes`, `dead_on_return` and `dead_on_unwind`.
//!
//! A pointer without provenance breaks none of them, since nothing says what it is based on.

use std::ops::Range;

use llvet_ir::{AttributeKind, AttributeSet};
use llvet_semantics::{Byte, Context, Note, Origin, Rule, State, Stop, Value};
use smallvec::SmallVec;

use super::byte_set::{ByteSets, runs};
use super::tracking::{FOREIGN_READS, FOREIGN_WRITES, Lineage, OWN_READS, OWN_WRITES, Scope};
use super::{PointerTerms, Promise, Tracking};
use crate::Pointer;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Life, Mode, ObjectKind, Permission, Slot, Storage, Style};

/// A scope, as its thread lists it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActiveScope {
    /// The index of the callee's frame.
    pub depth: u32,
    key: Key,
}

/// How a call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    Return,
    Unwind,
    /// By `longjmp`, a guaranteed tail call or the end of its thread.
    Abandon,
}

/// What outlives scopes.
#[derive(Debug, Default)]
pub(crate) struct Restrictions {
    /// The promises behind recent keys that `captures` restricts, by a hash of the key.
    recent: Vec<Option<(Key, Promise)>>,
    #[expect(clippy::vec_box, reason = "the boxes are what is recycled")]
    spare: Vec<Box<Tracking>>,
}

impl Restrictions {
    const RECENT: usize = 1024;

    fn index(key: Key) -> usize {
        (key.generation() as usize * 31 + key.slot().index()) % Self::RECENT
    }

    pub(super) fn new_tracking(&mut self) -> Box<Tracking> {
        self.spare.pop().unwrap_or_default()
    }
}

/// What an access does against one scope.
#[derive(Debug)]
enum Conflict {
    /// The attribute forbids any such access through the argument.
    Forbidden(AttributeKind, Rule),
    /// It overlaps these earlier accesses.
    Aliases(usize),
    /// It reads these bytes before the call has written them.
    Early(Range<u64>, Rule),
}

impl Scope {
    /// Records an access, and passes on what is wrong with it.
    #[inline(always)]
    fn record(
        &mut self,
        addresses: Range<u64>,
        mode: Mode,
        style: Style,
        own: bool,
        mut conflict: impl FnMut(Conflict),
    ) {
        let (terms, writes) = (&self.terms, mode == Mode::Write);
        if own && terms.readnone {
            conflict(Conflict::Forbidden(AttributeKind::ReadNone, Rule::ReadNone));
        } else if own && writes && terms.readonly {
            conflict(Conflict::Forbidden(AttributeKind::ReadOnly, Rule::ReadOnly));
        }
        if !(terms.noalias || own && self.logs_writes) {
            return;
        }
        let (set, their_writes, their_reads) = match (own, writes) {
            (true, false) => (OWN_READS, FOREIGN_WRITES, FOREIGN_READS),
            (true, true) => (OWN_WRITES, FOREIGN_WRITES, FOREIGN_READS),
            (false, false) => (FOREIGN_READS, OWN_WRITES, OWN_READS),
            (false, true) => (FOREIGN_WRITES, OWN_WRITES, OWN_READS),
        };
        let (base, mut aliases) = (self.argument.address, None);
        let may_not_be_first = own && self.logs_writes && (!writes || matches!(style, Style::Volatile | Style::Atomic));
        self.accessed.visit(addresses, |first, mask, sets| {
            if sets[their_writes] & mask != 0 {
                aliases = Some(their_writes);
            } else if writes && sets[their_reads] & mask != 0 {
                aliases = aliases.or(Some(their_reads));
            }
            let unwritten = mask & !sets[OWN_WRITES];
            sets[set] |= mask;
            if !may_not_be_first || unwritten == 0 {
                return;
            }
            if terms.writeonly && !writes {
                runs(first, unwritten).for_each(|run| conflict(Conflict::Early(run, Rule::WriteOnly)));
            }
            for &(low, high) in &self.to_initialize {
                let (low, high) = (base.saturating_add_signed(low), base.saturating_add_signed(high));
                let overlaps = runs(first, unwritten).map(|run| run.start.max(low)..run.end.min(high));
                overlaps
                    .filter(|run| !run.is_empty())
                    .for_each(|run| conflict(Conflict::Early(run, Rule::Initializes)));
            }
        });
        if let Some(earlier) = aliases.filter(|_| terms.noalias) {
            conflict(Conflict::Aliases(earlier));
        }
    }
}

impl Tracking {
    /// Records an access in each scope, innermost first, and passes on what is wrong with it.
    #[inline(always)]
    fn record(
        &mut self,
        mut owner: u32,
        (addresses, mode, style): (Range<u64>, Mode, Style),
        mut conflict: impl FnMut(Promise, Conflict),
    ) {
        for scope in self.scopes.iter_mut().rev() {
            let (own, promise) = (scope.generation == owner, scope.promise);
            owner = if own { scope.parent } else { owner };
            scope.record(addresses.clone(), mode, style, own, |found| conflict(promise, found));
        }
    }

    /// Records an ordinary access, and says whether it keeps every promise.
    pub fn admit(&mut self, key: Key, addresses: Range<u64>, mode: Mode) -> bool {
        let Some(Lineage { owner, permission }) = self.lineage(key) else { return true };
        // Whether an access to a global is foreign takes more to tell.
        let mut is_kept = permission.allows(mode) && !(owner == 0 && self.is_of_global && self.has_scopes());
        if is_kept {
            self.record(owner, (addresses, mode, Style::Plain), |_, _| is_kept = false);
        }
        is_kept
    }
}

impl<E: Engine> Machine<'_, E> {
    /// Puts an argument of the newest frame under `terms`, and gives the key that the callee is to use.
    pub fn open_scope(
        &mut self,
        argument: Pointer,
        terms: PointerTerms,
        implicitly_written: u64,
        promise: Promise,
    ) -> Key {
        let key = Key::from(argument.provenance);
        let Some(slot) = self.objects.slot_of(key) else { return key };
        let object = &mut self.objects[slot];
        // Nothing writes a constant, so nothing can alias it.
        let terms = PointerTerms { noalias: terms.noalias && object.writable, ..terms };
        if object.life == Life::Released || object.newest == u32::MAX || terms.is_empty() {
            return key;
        }
        let tracking = object.tracking.get_or_insert_with(|| self.restrictions.new_tracking());
        let Some(Lineage { owner, permission }) = tracking.lineage(key) else { return key };
        object.newest += 1;
        let (generation, depth) = (object.newest, self.thread.frames.len() as u32 - 1);
        let accessed = ByteSets::new(argument.address);
        let thread = self.thread.id;
        let promised = Some(terms.initializes).filter(|&set| set != AttributeSet::EMPTY);
        let to_initialize = promised.map_or_else(SmallVec::new, |set| self.module[set].initializes().into());
        let logs_writes = terms.writeonly || terms.dead_on_return || terms.dead_on_unwind || promised.is_some();
        let scope = Scope {
            generation,
            parent: owner,
            argument,
            terms,
            implicitly_written,
            promise,
            depth,
            thread,
            to_initialize,
            logs_writes,
            accessed,
        };
        tracking.is_of_global = object.kind == ObjectKind::Global;
        tracking.open(scope, permission);
        self.objects.refresh(slot);

        let derived = Key::new(slot, generation, key.permission().min(terms.kept));
        if derived.permission() != Permission::Full {
            let recent = &mut self.restrictions.recent;
            recent.resize(Restrictions::RECENT, None);
            let inherited =
                recent[Restrictions::index(key)].filter(|&(its, _)| its == key && key.permission() < terms.kept);
            recent[Restrictions::index(derived)] = Some((derived, inherited.map_or(promise, |(_, promise)| promise)));
        }
        self.thread.scopes.push(ActiveScope { depth, key: derived });
        self.thread.top_mut().needs_cleanup = true;
        derived
    }

    /// Ends the scopes of the newest frame.
    pub fn close_scopes(&mut self, departure: Departure) {
        let depth = self.thread.frames.len() as u32 - 1;
        while let Some(ActiveScope { key, .. }) = self.thread.scopes.pop_if(|scope| scope.depth == depth) {
            self.close_scope(key, departure);
        }
    }

    fn close_scope(&mut self, key: Key, departure: Departure) {
        let Some(slot) = self.objects.slot_of(key) else { return };
        let Some(mut tracking) = self.objects[slot].tracking.take() else { return };
        if let Some(scope) = tracking.scopes.iter_mut().rfind(|scope| scope.generation == key.generation()) {
            self.leave_behind(scope, slot, departure);
        }
        tracking.close(key.generation());
        if tracking.is_idle() {
            self.restrictions.spare.push(tracking);
        } else {
            self.objects[slot].tracking = Some(tracking);
        }
        self.objects.refresh(slot);
    }

    /// Applies what `dead_on_return`, `dead_on_unwind` and `initializes` do to memory when the call ends.
    #[inline]
    fn leave_behind(&mut self, scope: &mut Scope, slot: Slot, departure: Departure) {
        let (terms, base) = (scope.terms, scope.argument.address);
        let dead = match departure {
            Departure::Return => terms.dead_on_return,
            Departure::Unwind => terms.dead_on_return || terms.dead_on_unwind,
            Departure::Abandon => false,
        };
        if dead {
            let written: SmallVec<[_; 4]> =
                scope.accessed.members(OWN_WRITES).chain(Some(base..base + scope.implicitly_written)).collect();
            let attribute = if terms.dead_on_return { "dead_on_return" } else { "dead_on_unwind" };
            let argument = self.describe_promise(scope.promise);
            if let Some(origin) = self.poison(Rule::DeadOnExit, format_args!("{argument} is `{attribute}`")) {
                written.into_iter().for_each(|addresses| self.overwrite(slot, addresses, Byte::poison(origin)));
            }
        } else if departure == Departure::Return && terms.initializes != AttributeSet::EMPTY {
            let extent = self.objects.extent(slot);
            let inside = |offset| base.saturating_add_signed(offset).clamp(extent.base, extent.base + extent.size);
            let mut unwritten = Vec::new();
            for &(low, high) in &scope.to_initialize {
                scope.accessed.visit(inside(low)..inside(high), |first, mask, sets| {
                    unwritten.extend(runs(first, mask & !sets[OWN_WRITES]))
                });
            }
            for addresses in unwritten {
                let origin = self.unkept_initializes(scope.promise);
                self.overwrite(slot, addresses, Byte { note: Note::Origin(origin), ..Byte::UNWRITTEN });
            }
        }
    }

    fn unkept_initializes(&mut self, promise: Promise) -> Origin {
        let (argument, point) = (self.describe_promise(promise), self.point());
        self.origins
            .undef(point, format_args!("{argument} promises `initializes`, but the call left these bytes unwritten"))
    }

    fn overwrite(&mut self, slot: Slot, addresses: Range<u64>, byte: Byte) {
        let pointer = Pointer { address: addresses.start, provenance: self.objects.birth_key(slot).provenance() };
        if let Some((location, room)) = self.locate(pointer).filter(|_| self.objects[slot].writable) {
            self.storage.fill(location, room.min(addresses.end - addresses.start), byte);
        }
    }

    /// Gives each pointer that the newest frame returns the permission that `captures(ret: ...)` grants it.
    pub fn release_returned_pointers(&mut self, value: &mut Value) {
        let (depth, thread) = (self.thread.frames.len() as u32 - 1, self.thread.id);
        value.for_each_scalar_mut(&mut |scalar| {
            let key = Key::from(scalar.provenance());
            let Some(tracking) = self.objects.slot_of(key).and_then(|slot| self.objects[slot].tracking.as_mut()) else {
                return;
            };
            let Some(lineage) = tracking.lineage(key) else { return };
            let Some(scope) = tracking.ancestry(lineage.owner).next() else { return };
            if (scope.depth, scope.thread) != (depth, thread) || scope.terms.returned == scope.terms.kept {
                return;
            }
            let terms = PointerTerms { kept: scope.terms.returned.min(lineage.permission), ..PointerTerms::default() };
            let (argument, promise) = (scope.argument, scope.promise);
            let key = self.open_scope(argument, terms, 0, promise);
            scalar.state = key.provenance().map_or(State::Defined, State::Pointer);
        });
    }

    /// An `allocptr` argument goes back to its allocator, free of what was promised of it.
    pub fn unrestricted(&mut self, key: Key) -> Key {
        let Some(slot) = self.objects.slot_of(key) else { return key };
        if let Some(tracking) = &mut self.objects[slot].tracking
            && let Some(lineage) = tracking.lineage(key)
        {
            tracking.ancestry(lineage.owner).for_each(|scope| scope.terms = PointerTerms::default());
        }
        self.objects.birth_key(slot)
    }

    /// Voids the running thread's scopes without ending them, so that their keys stay usable.
    pub fn void_scopes(&mut self) {
        for index in 0..self.thread.scopes.len() {
            self.unrestricted(self.thread.scopes[index].key);
        }
    }

    /// Whether `key` is based on an argument of the running thread's frame at `depth`; `None` if that is not known.
    pub(super) fn is_based_on_argument(&mut self, key: Key, slot: Slot, depth: u32) -> Option<bool> {
        key.provenance()?;
        let Some(tracking) = &mut self.objects[slot].tracking else { return Some(false) };
        let owner = tracking.lineage(key)?.owner;
        Some(tracking.ancestry(owner).any(|scope| (scope.depth, scope.thread) == (depth, self.thread.id)))
    }

    #[inline]
    fn lineage(&self, key: Key, slot: Slot) -> Option<Lineage> {
        key.provenance()?;
        let untracked = Lineage { owner: 0, permission: key.permission() };
        self.objects[slot].tracking.as_ref().map_or(Some(untracked), |tracking| tracking.lineage(key))
    }

    #[inline]
    pub(super) fn check_scopes(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        let Some(Lineage { owner, permission }) = self.lineage(access.pointer.provenance.into(), slot) else {
            return Ok(());
        };
        if !permission.allows(access.mode) {
            self.capture_breach(self.describe_access(access, slot), access.pointer, permission)?;
        }
        let substituted = self.objects[slot].kind == ObjectKind::Global && owner == 0 && self.may_be_substituted(slot);
        let Some(tracking) = self.objects[slot].tracking.as_mut().filter(|_| !substituted) else { return Ok(()) };
        let mut conflicts = Vec::new();
        let what = (access.addresses(), access.mode, access.style);
        tracking.record(owner, what, |promise, conflict| conflicts.push((promise, conflict)));
        conflicts.into_iter().try_for_each(|(promise, conflict)| self.scope_breach(access, slot, promise, conflict))
    }

    /// Optimisers replace a pointer with a global's address once the two compare equal. So in a function that makes
    /// such a comparison, and in its callees, that address may stand for a `noalias` argument.
    fn may_be_substituted(&self, slot: Slot) -> bool {
        let oldest = self.objects[slot].tracking.as_ref().and_then(|tracking| tracking.scopes.first());
        let Some(oldest) = oldest.filter(|_| !self.options.strict) else { return false };
        let global = self.objects[slot].made.point.routine.global();
        let mut frames = self.thread.frames.iter().skip(oldest.depth as usize).filter(|frame| !frame.is_host());
        frames.any(|frame| self.facts_of(frame.routine).compared_globals.contains(&global))
    }

    pub(super) fn check_scopes_at_free(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        let Some(lineage) = self.lineage(access.pointer.provenance.into(), slot) else { return Ok(()) };
        let freeing = |machine: &Self| format!("freeing {}", machine.describe_object(slot));
        if lineage.permission != Permission::Full {
            self.capture_breach(freeing(self), access.pointer, lineage.permission)?;
        }
        let broken = self.objects[slot].tracking.as_mut().and_then(|tracking| {
            tracking.ancestry(lineage.owner).find_map(|scope| match scope.terms {
                PointerTerms { nofree: true, .. } => Some((scope.promise, AttributeKind::NoFree, Rule::NoFree)),
                PointerTerms { readonly: true, .. } => Some((scope.promise, AttributeKind::ReadOnly, Rule::ReadOnly)),
                PointerTerms { readnone: true, .. } => Some((scope.promise, AttributeKind::ReadNone, Rule::ReadNone)),
                _ => None,
            })
        });
        broken.map_or(Ok(()), |(promise, attribute, rule)| self.forbidden(freeing(self), promise, attribute, rule))
    }

    /// Reports an action through an argument whose attribute forbids it.
    pub fn forbidden(
        &mut self,
        action: String,
        promise: Promise,
        attribute: AttributeKind,
        rule: Rule,
    ) -> Result<(), Stop> {
        let message =
            format!("{action} goes through {}, which is `{}`", self.describe_promise(promise), attribute.keyword());
        self.breach(rule, message, self.promise_remarks(promise, attribute))
    }

    #[cold]
    fn capture_breach(&mut self, action: String, pointer: Pointer, left: Permission) -> Result<(), Stop> {
        let key = Key::from(pointer.provenance);
        let promise =
            self.restrictions.recent.get(Restrictions::index(key)).copied().flatten().filter(|&(its, _)| its == key);
        let argument = promise.map_or("an argument".to_owned(), |(_, promise)| self.describe_promise(promise));
        let allowed = if left == Permission::Read { "allows only reads" } else { "allows no access" };
        let remarks =
            promise.map(|(_, promise)| self.promise_remarks(promise, AttributeKind::Captures)).unwrap_or_default();
        self.breach(
            Rule::Captures,
            format!("{action} goes through a copy of {argument}, whose `captures` {allowed} after the call"),
            remarks,
        )
    }

    #[cold]
    fn scope_breach(&mut self, access: Access, slot: Slot, promise: Promise, conflict: Conflict) -> Result<(), Stop> {
        if matches!(conflict, Conflict::Aliases(FOREIGN_READS))
            && !self.options.strict
            && !self.would_warn(Rule::NoAlias)
        {
            return Ok(());
        }
        let (action, argument) = (self.describe_access(access, slot), self.describe_promise(promise));
        match conflict {
            Conflict::Forbidden(attribute, rule) => self.forbidden(action, promise, attribute, rule),
            Conflict::Early(_, rule) if access.writes() => {
                let message =
                    format!("{action} is volatile or atomic, but is the first under `initializes` on {argument}");
                self.breach(rule, message, self.promise_remarks(promise, AttributeKind::Initializes))
            }
            Conflict::Early(addresses, rule) => {
                let line = self.line_of_promise(promise);
                let why = format_args!(
                    "{argument} is `{}`{line}, and the call has not yet written what it reads",
                    rule.name()
                );
                self.spoil(addresses, rule, why);
                Ok(())
            }
            Conflict::Aliases(earlier) => {
                let message = match earlier {
                    OWN_READS => {
                        format!("{action} bypasses `noalias` {argument}, through which the call read those bytes")
                    }
                    OWN_WRITES => {
                        format!("{action} bypasses `noalias` {argument}, through which the call wrote those bytes")
                    }
                    FOREIGN_READS => {
                        format!("{action} goes through `noalias` {argument}, but the call read those bytes another way")
                    }
                    _ => format!(
                        "{action} goes through `noalias` {argument}, but the call wrote those bytes another way"
                    ),
                };
                let remarks = self.promise_remarks(promise, AttributeKind::NoAlias);
                match earlier {
                    // Either read may have been speculated.
                    FOREIGN_READS if !self.options.strict => self.warning(Rule::NoAlias, message, remarks),
                    OWN_WRITES => self.breach_unless_speculated(access, Rule::NoAlias, message, remarks),
                    _ => self.breach(Rule::NoAlias, message, remarks),
                }
            }
        }
    }

    /// " (line 12)", of the callee's header.
    pub(super) fn line_of_promise(&self, promise: Promise) -> String {
        let header =
            self.defined_or_declared(promise.callee).map(|_| self.module[promise.callee.global()].location.line);
        header.map(|line| format!(" (line {line})")).unwrap_or_default()
    }
}
