//! The second check of an access. It lets pass what needs only bookkeeping: a pointer without provenance, an object under
//! a promise that the access keeps, a repeated access while threads run, an open page of a mapping that has others.
//!
//! It may record an access in some scopes and still refuse it. That relies on two things: it asks them in the order that
//! the full check does, and recording an ordinary access twice is the same as recording it once.

use std::ops::Range;

use llvet_memory::{
    Key, Life, Mode, ObjectKind, Observer, Route, Scope, Slot, Style, ThreadId, Touch, Tracking, Watch, single_word,
    words,
};

use super::ObjectTable;
use super::capabilities::is_ordinary;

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
        0 => objects.exposed_at(address),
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

/// The object of an access, if nothing is wrong with it but perhaps its alignment.
#[inline(always)]
pub(crate) fn admit(objects: &mut ObjectTable, caller: Caller, request: Request, mode: Mode) -> Option<Slot> {
    match admit_repeat(objects, request, mode) {
        Some(birth) => Some(birth.slot()),
        None => admit_by_object(objects, caller, &request, mode),
    }
}

/// The key that the object of an access was born with, if the first or the second check allows the access.
#[inline(always)]
pub(crate) fn birth_if_allowed(objects: &mut ObjectTable, caller: Caller, request: Request, mode: Mode) -> Option<Key> {
    let by_capability = match objects.observer.watch {
        Watch::Nothing => objects.observer.unwatched_birth(request.key, request.reach.0, request.reach.1, mode),
        _ => admit_repeat(objects, request, mode),
    };
    by_capability.or_else(|| admit_by_object(objects, caller, &request, mode).map(|slot| objects.birth_key(slot)))
}

/// The part of admission that needs only the capability: a repeated access to one word, while threads run.
#[inline(always)]
fn admit_repeat(objects: &ObjectTable, request: Request, mode: Mode) -> Option<Key> {
    let capabilities = &objects.observer;
    let Watch::Races(epoch) = capabilities.watch else { return None };
    let Request { mut key, reach: (start, length), .. } = request;
    if key.0 == 0 {
        let [guess, _] = capabilities.guess_exposed(start)?;
        key = objects.is_exposed_at(guess, start).then(|| objects.birth_key(guess))?;
    }
    let birth = capabilities.unwatched_birth(key, start, length, mode)?;
    let word = single_word(request.address, request.length)?;
    capabilities.recent.repeats(birth, epoch, word, mode).then_some(birth)
}

#[inline(never)]
fn admit_by_object(objects: &mut ObjectTable, caller: Caller, request: &Request, mode: Mode) -> Option<Slot> {
    let Request { key, reach: (start, length), .. } = *request;
    let slot = resolve(objects, key, start)?;
    let object = &objects[slot];
    if !is_ordinary(object)
        || object.watchers.hear(mode)
        || !object.holds(start, length)
        || (mode == Mode::Write && !object.writable)
        || !(object.open_to.allows(mode) || objects.pages.are_open(&request.addresses(), mode))
    {
        return None;
    }
    let needs_no_watching = match objects.observer.watch {
        Watch::Nothing => true,
        Watch::Races(epoch) => {
            let repeats = |word| objects.observer.recent.repeats(object.birth_key(slot), epoch, word, mode);
            !object.is_shared() || words(request.addresses()).all(repeats)
        }
        Watch::Everything => false,
    };
    (needs_no_watching && keeps_promises(objects, caller, slot, request, mode)).then_some(slot)
}

/// Records an access in the scopes on its object, and says whether all that is promised of the object allows it.
#[inline(always)]
fn keeps_promises(objects: &mut ObjectTable, caller: Caller, slot: Slot, request: &Request, mode: Mode) -> bool {
    let (key, is_global) = (request.key, objects[slot].kind == ObjectKind::Global);
    let may_skip_repeats =
        !is_global && !objects.observer.has_objected && matches!(objects.observer.watch, Watch::Nothing);
    let Some(tracking) = objects.tracking_mut(slot) else { return key.0 == 0 || key.permission().allows(mode) };
    let (lineage, recorder) = (tracking.lineage(key), Recorder { request, mode, caller, is_global, may_skip_repeats });
    let is_kept = match tracking.only_scopes() {
        Some(scopes) if key.0 != 0 && lineage.permission.allows(mode) => {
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
