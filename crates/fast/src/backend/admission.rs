//! The second check of an access. It lets pass what needs only bookkeeping: a pointer without provenance, an object under
//! a promise that the access keeps, an access that races with none, an open page of a mapping that has others.
//!
//! It may record an access in some scopes and still refuse it. That relies on two things: it asks them in the order that
//! the full check does, and recording an ordinary access twice is the same as recording it once.

use std::ops::Range;

use llvet_memory::{
    Key, Life, Mode, Object, ObjectKind, Observer, Races, Route, Scope, Slot, Style, ThreadId, Touch, Trace, Tracking,
    Watch, single_word, words,
};

use super::ObjectTable;
use super::capabilities::{Capabilities, is_ordinary};

/// Where an access that is neither volatile nor atomic goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// It may be any register's tag.
    pub key: Key,
    pub address: u64,
    pub length: u64,
    /// The start and the length of what must lie in the object: the bytes, and any step that led to them.
    pub reach: (u64, u64),
}

impl Request {
    #[inline(always)]
    pub fn new(key: Key, address: u64, length: u64) -> Self {
        Self { key, address, length, reach: (address, length) }
    }

    #[inline(always)]
    pub fn addresses(self) -> Range<u64> {
        self.address..self.address.wrapping_add(self.length)
    }

    /// Whether the first check is enough.
    #[inline(always)]
    pub fn has_capability(self, objects: &ObjectTable, mode: Mode) -> bool {
        objects.observer.allow(self.key, self.reach.0, self.reach.1, mode)
    }
}

/// The call that makes an access.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller {
    pub thread: ThreadId,
    pub depth: u32,
}

/// The object that a register points into; `None` for poison or undef.
#[inline(always)]
pub(crate) fn resolve(objects: &mut ObjectTable, key: Key, address: u64) -> Option<Slot> {
    match key.0 as i64 {
        0 => {
            let slot = objects.exposed_at(address)?;
            let birth = objects.birth_key(slot);
            objects.observer.exposed_keys.set(address, birth);
            Some(slot)
        }
        1.. => objects.slot_of(key),
        _ => None,
    }
}

/// Whether `length` bytes at `address` lie in the key's object, and that has not been released.
#[inline(never)]
pub(crate) fn is_dereferenceable(objects: &mut ObjectTable, key: Key, address: u64, length: u64, mode: Mode) -> bool {
    resolve(objects, key, address).is_some_and(|slot| {
        let object = &objects[slot];
        object.life != Life::Released
            && object.holds(address, length)
            && !objects.lacks_pages(slot, address, length)
            && (object.writable || mode == Mode::Read)
    })
}

/// The object of an access, if nothing is wrong with it but perhaps its alignment, and it needs no record for races.
#[inline(always)]
pub(crate) fn admit(objects: &mut ObjectTable, caller: Caller, request: Request, mode: Mode) -> Option<Slot> {
    match admit_at_once(objects, request, mode) {
        Some(birth) => Some(birth.slot()),
        None => admit_by_object(objects, caller, &request, mode),
    }
}

/// The usual cases of the first check and of admission, which take no call. Gives the key that the object was born with.
#[inline(always)]
pub(crate) fn admit_at_once(objects: &mut ObjectTable, request: Request, mode: Mode) -> Option<Key> {
    let (Request { key, reach: (start, length), .. }, capabilities) = (request, &objects.observer);
    if let Some(birth) = capabilities.unwatched_birth(key, start, length, mode) {
        return is_unwatched(capabilities, birth, request, mode).then_some(birth);
    }
    if key.0 == 0 {
        let birth = capabilities.unwatched_birth(capabilities.exposed_keys.at(start), start, length, mode)?;
        return is_unwatched(capabilities, birth, request, mode).then_some(birth);
    }
    // A scope has the key only if that names this object.
    let (slot, object) = (key.slot(), objects.get(key.slot())?);
    let birth = object.birth_key(slot);
    if !(takes(object, &request, mode)
        && object.open_to.allows(mode)
        && is_unwatched(capabilities, birth, request, mode))
    {
        return None;
    }
    let scope = objects.tracking_mut(slot)?.sole_witness(key, mode)?;
    scope.remember_near(request.address, request.length, mode).then_some(birth)
}

/// Whether nothing watches all of memory, or an access to one word only repeats one that the check of races has seen.
#[inline(always)]
fn is_unwatched(capabilities: &Capabilities, birth: Key, request: Request, mode: Mode) -> bool {
    match (capabilities.watch, single_word(request.address, request.length)) {
        (Watch::Nothing, _) => true,
        (Watch::Races(epoch), Some(word)) => capabilities.recent.repeats(birth, epoch, word, mode),
        _ => false,
    }
}

/// Whether an object allows an access, if its pages and the promises on it do.
#[inline(always)]
fn takes(object: &Object, request: &Request, mode: Mode) -> bool {
    is_ordinary(object)
        && !object.watchers.hear(mode)
        && object.holds(request.reach.0, request.reach.1)
        && (mode == Mode::Read || object.writable)
}

/// The object of an access, if that allows it but for the promises on it.
#[inline(always)]
fn willing_object(objects: &mut ObjectTable, request: &Request, mode: Mode) -> Option<Slot> {
    let slot = resolve(objects, request.key, request.reach.0)?;
    let are_pages_open = || objects[slot].open_to.allows(mode) || objects.pages.are_open(&request.addresses(), mode);
    (takes(&objects[slot], request, mode) && are_pages_open()).then_some(slot)
}

/// Whether an access needs nothing of what is watching all of memory.
#[inline(always)]
fn needs_no_watching(objects: &ObjectTable, slot: Slot, request: &Request, mode: Mode) -> bool {
    match objects.observer.watch {
        Watch::Nothing => true,
        Watch::Races(epoch) => {
            let repeats = |word| objects.observer.recent.repeats(objects.birth_key(slot), epoch, word, mode);
            !objects[slot].is_shared() || words(request.addresses()).all(repeats)
        }
        Watch::Everything => false,
    }
}

/// All of [`admit`].
#[inline(never)]
pub(crate) fn admit_by_object(
    objects: &mut ObjectTable,
    caller: Caller,
    request: &Request,
    mode: Mode,
) -> Option<Slot> {
    let slot = willing_object(objects, request, mode)?;
    (needs_no_watching(objects, slot, request, mode) && keeps_promises(objects, caller, slot, request, mode))
        .then_some(slot)
}

/// The same while races are looked for, with the record that they need. `trace` gives the place of the access.
#[inline(always)]
pub(crate) fn admit_with_race_record(
    objects: &mut ObjectTable,
    races: &mut Races,
    (caller, trace): (Caller, impl FnOnce() -> Option<Trace>),
    request: &Request,
    mode: Mode,
) -> Option<Slot> {
    let slot = willing_object(objects, request, mode)?;
    if !objects[slot].is_shared() {
        // Nothing can race with it, so the next such access may pass for a repeat.
        let birth = objects.birth_key(slot);
        objects.observer.recorded(Some(birth), request.addresses(), mode);
    }
    let is_free_of_races = needs_no_watching(objects, slot, request, mode)
        || races.admit(objects, (caller.thread, trace()?), (slot, request.addresses()), (mode, Style::Plain));
    (is_free_of_races && keeps_promises(objects, caller, slot, request, mode)).then_some(slot)
}

/// Records an access in the scopes on its object, and says whether all that is promised of the object allows it.
#[inline(always)]
fn keeps_promises(objects: &mut ObjectTable, caller: Caller, slot: Slot, request: &Request, mode: Mode) -> bool {
    let (key, is_global) = (request.key, objects[slot].kind == ObjectKind::Global);
    let may_skip_repeats =
        !is_global && !objects.observer.has_objected && matches!(objects.observer.watch, Watch::Nothing);
    let Some(tracking) = objects.tracking_mut(slot) else { return key.0 == 0 || key.permission().allows(mode) };
    if let Some(scope) = tracking.sole_witness(key, mode) {
        scope.remember(Route::Based, request.addresses(), mode);
        return true;
    }
    let (lineage, recorder) = (tracking.lineage(key), Recorder { request, mode, caller, is_global, may_skip_repeats });
    let is_kept = match (key.0 != 0 && lineage.permission.allows(mode)).then(|| tracking.only_scopes(lineage, mode)) {
        Some(Some(scopes)) => {
            let mut owner = lineage.owner;
            recorder.record(scopes.iter_mut().rev().map(
                #[inline(always)]
                |scope| {
                    let route = scope.route(&mut owner);
                    (scope, route)
                },
            ))
        }
        _ => match recorder.record_among_others(tracking) {
            Some(is_kept) => is_kept,
            None => return false,
        },
    };
    // The inner scopes have now seen an access that the outer ones have not, so it must not pass for a repeat.
    if !is_kept && !is_global {
        objects.observer.objected();
    }
    is_kept
}

/// An access that is on its way through the promises on its object.
#[derive(Clone, Copy)]
struct Recorder<'a> {
    request: &'a Request,
    mode: Mode,
    caller: Caller,
    is_global: bool,
    may_skip_repeats: bool,
}

impl Recorder<'_> {
    /// Says whether the scopes, which come innermost first, allow it.
    #[inline(always)]
    fn record<'s>(self, scopes: impl Iterator<Item = (&'s mut Scope, Route)>) -> bool {
        let Self { request, mode, caller, is_global, may_skip_repeats } = self;
        for (scope, route) in scopes {
            if scope.speaks_for_line(mode) {
                scope.remember(route, request.addresses(), mode);
                break;
            }
            // Only the full check knows when a global's address stands for an argument, and what other threads may do.
            if route == Route::Foreign && scope.is_noalias() && (is_global || scope.thread() != caller.thread) {
                return false;
            }
            let is_repeat = match scope.record_usual(route, request.address, request.length, mode) {
                Some(is_repeat) => is_repeat,
                None if let Some(is_repeat) = record_unusual(scope, route, request, mode) => is_repeat,
                None => return false,
            };
            // The outer scopes saw the first such access, by the same routes. Any of them would have objected to whatever
            // clashes with it, before or since.
            if is_repeat && route == Route::Based && may_skip_repeats {
                break;
            }
        }
        true
    }

    /// The same where more is promised than scopes do. `None` if it is refused before any scope has seen it.
    #[inline(never)]
    fn record_among_others(self, tracking: &mut Tracking) -> Option<bool> {
        let Self { request, mode, caller, is_global, .. } = self;
        let (key, addresses) = (request.key, request.addresses());
        if mode == Mode::Write && (tracking.has_invariants() || tracking.results_cover(&addresses)) {
            return None;
        }
        // A pointer without provenance is based on nothing, so it breaks no promise about pointers. It may keep one.
        if key.0 == 0 {
            return (mode == Mode::Read || !tracking.awaits_writes()).then_some(true);
        }
        let lineage = tracking.lineage(key);
        let is_in_range = |window: &Range<u64>| window.start <= addresses.start && addresses.end <= window.end;
        if !lineage.permission.allows(mode)
            || !tracking.window(lineage).is_none_or(is_in_range)
            || tracking.has_results_for(caller.thread, caller.depth)
            || tracking.journal_start().is_some_and(|(_, thread)| is_global || thread != caller.thread)
        {
            return None;
        }
        Some(self.record(tracking.scopes_for(lineage, &Touch { key, addresses, mode, style: Style::Plain }, true)))
    }
}

/// Says whether an access is a repeat, unless the scope objects to it.
#[inline(never)]
fn record_unusual(scope: &mut Scope, route: Route, request: &Request, mode: Mode) -> Option<bool> {
    let mut is_kept = true;
    let is_repeat = scope.record(route, request.addresses(), mode, Style::Plain, |_, _| is_kept = false);
    is_kept.then_some(is_repeat)
}
