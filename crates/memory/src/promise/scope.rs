//! What one active call promises of one pointer argument, and what it has done so far (LangRef, "Parameter Attributes").

use std::ops::Range;
use std::rc::Rc;

use llvet_ir::AttributeKind;
use llvet_report::{Mode, Problem};
use llvet_semantics::decoded::DeadBytes;

use super::byte_set::{ByteSets, runs};
use super::journal::hull;
use crate::model::{Consequence, Key, Permission, Point, Pointer, Promise, Routine, Style, ThreadId};

/// Promises about what a call does through a pointer argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArgumentPromises {
    /// `noalias`.
    pub noalias: bool,
    /// `readonly`.
    pub readonly: bool,
    /// `readnone`.
    pub readnone: bool,
    /// `writeonly`.
    pub writeonly: bool,
    /// `nofree`.
    pub nofree: bool,
    /// `nofreeobj`.
    pub nofreeobj: bool,
    /// `dead_on_return`.
    pub dead_on_return: Option<DeadBytes>,
    /// `dead_on_unwind`.
    pub dead_on_unwind: bool,
    /// The bytes that `writable` lets the callee store back on entry. They count as written when the memory dies.
    pub implicitly_written: u64,
    /// The ranges of `initializes`, as offsets from the argument. There is at least one.
    pub initializes: Option<Rc<[(i64, i64)]>>,
    /// What `captures` lets a copy of the pointer do after the call.
    pub kept: Permission,
    /// The same for a copy that is returned.
    pub returned: Permission,
    /// Whether `memory(...)` must tell this argument's memory from the rest.
    pub marks_argument: bool,
}

impl ArgumentPromises {
    /// Whether there is nothing to track.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.noalias && !self.has_more_than_noalias()
    }

    /// Whether there is something to track even of a constant, which nothing can alias.
    #[inline]
    pub fn has_more_than_noalias(&self) -> bool {
        self.marks_argument
            || self.readonly
            || self.readnone
            || self.nofree
            || self.nofreeobj
            || self.needs_writes()
            || (self.kept, self.returned) != (Permission::Full, Permission::Full)
    }

    /// Whether they depend on which bytes the call has written through the argument.
    #[inline]
    fn needs_writes(&self) -> bool {
        self.writeonly || self.dead_on_return.is_some() || self.dead_on_unwind || self.initializes.is_some()
    }

    /// Whether the call may change memory as it returns.
    #[inline]
    pub(crate) fn may_leave_something_at_return(&self) -> bool {
        self.dead_on_return.is_some() || self.initializes.is_some()
    }

    /// What they let the call do through the argument.
    #[inline(always)]
    pub(super) fn permission(&self) -> Permission {
        match self {
            Self { readnone: true, .. } => Permission::Nothing,
            Self { readonly: true, .. } => Permission::Read,
            _ => Permission::Full,
        }
    }

    /// The attribute that forbids freeing the argument's block. `nofree` may have an excuse.
    pub(crate) fn forbids_freeing(&self, is_excused: impl FnOnce() -> bool) -> Option<AttributeKind> {
        match self {
            Self { nofree: true, .. } if !is_excused() => Some(AttributeKind::NoFree),
            Self { readonly: true, .. } => Some(AttributeKind::ReadOnly),
            Self { readnone: true, .. } => Some(AttributeKind::ReadNone),
            _ => None,
        }
    }
}

/// How a call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    /// By `ret`.
    Return,
    /// By an exception.
    Unwind,
    /// By `longjmp`, a guaranteed tail call or the end of its thread.
    Abandon,
}

/// Whether an access's pointer is based on a scope's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// It is.
    Based,
    /// It is not.
    Foreign,
}

/// The index of one of a scope's sets of bytes.
#[inline(always)]
fn set_of(route: Route, mode: Mode) -> usize {
    2 * usize::from(route == Route::Foreign) + usize::from(mode == Mode::Write)
}

/// The promises of one active call about one argument.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The generation of the key that the callee got.
    pub(crate) generation: u32,
    /// The generation of the scope that the argument was based on, or zero.
    pub(crate) parent: u32,
    /// What the scopes around it will leave of the argument's permission.
    pub(super) outer_ceiling: Permission,
    /// The argument, as the caller passed it.
    pub(crate) argument: Pointer,
    pub(crate) promises: ArgumentPromises,
    pub(crate) promise: Promise,
    /// The depth of the call, in its thread.
    pub(crate) depth: u32,
    pub(crate) thread: ThreadId,
    pub(super) needs_writes: bool,
    /// Whether its promises, and those of all that it is based on, have been voided.
    pub(super) is_void: bool,
    /// The key that the callee got.
    pub(super) key: Key,
    /// What it may record for the whole of its object's [line](super::line), if it is in that.
    pub(super) line_permission: Permission,
    pub(super) accessed: ByteSets<4>,
}

impl Scope {
    /// A place for a scope. That is large, so it is [started](Self::start) where it is to lie.
    pub(super) fn vacant() -> Self {
        Self {
            generation: 0,
            parent: 0,
            outer_ceiling: Permission::Full,
            argument: Pointer::NULL,
            promises: ArgumentPromises::default(),
            promise: Promise { call: Point::NONE, callee: Routine::RUNTIME, argument: None },
            depth: 0,
            thread: ThreadId(0),
            needs_writes: false,
            is_void: false,
            key: Key(0),
            line_permission: Permission::Nothing,
            accessed: ByteSets::new(0),
        }
    }

    /// Sets all but what its keys decide. `noalias` stands in for that of `promises`.
    #[inline(always)]
    pub(crate) fn start(
        &mut self,
        argument: Pointer,
        (promises, noalias): (&ArgumentPromises, bool),
        promise: Promise,
        (thread, depth): (ThreadId, u32),
    ) {
        (self.argument, self.promise, self.thread, self.depth) = (argument, promise, thread, depth);
        self.promises = ArgumentPromises { noalias, initializes: promises.initializes.clone(), ..*promises };
        (self.needs_writes, self.is_void, self.line_permission) = (promises.needs_writes(), false, Permission::Nothing);
        self.accessed.restart(argument.address);
    }

    /// Whether it promises `noalias`.
    #[inline(always)]
    pub fn is_noalias(&self) -> bool {
        self.promises.noalias
    }

    /// How an access stands to it, if `owner` is the innermost scope yet to be asked that the access is based on. That
    /// becomes the next such scope.
    #[inline(always)]
    pub fn route(&self, owner: &mut u32) -> Route {
        if self.generation != *owner {
            return Route::Foreign;
        }
        *owner = self.parent;
        Route::Based
    }

    /// The thread of its call.
    #[inline(always)]
    pub fn thread(&self) -> ThreadId {
        self.thread
    }

    /// Records an access, and passes on each thing that is wrong with it. Recording an ordinary access twice is the same
    /// as recording it once. Says whether the call had already done as much to these bytes, by this route.
    #[inline(always)]
    pub fn record(
        &mut self,
        route: Route,
        addresses: Range<u64>,
        mode: Mode,
        style: Style,
        mut object: impl FnMut(Problem, Consequence),
    ) -> bool {
        let promises = &self.promises;
        let (is_based, writes) = (route == Route::Based, mode == Mode::Write);
        if is_based && promises.readnone {
            object(Problem::Forbidden(AttributeKind::ReadNone), Consequence::Undefined);
            return false;
        }
        if is_based && writes && promises.readonly {
            object(Problem::Forbidden(AttributeKind::ReadOnly), Consequence::Undefined);
            return false;
        }
        let minds_writes = is_based && self.needs_writes;
        if !promises.noalias && !minds_writes {
            return false;
        }

        let other_route = if is_based { Route::Foreign } else { Route::Based };
        let must_follow_a_write = minds_writes && (!writes || !style.is_ordinary());
        let base = self.argument.address;
        let (mut overlapped, mut is_repeat) = (None, true);
        self.accessed.visit(
            addresses,
            #[inline(always)]
            |first, mask, sets| {
                if sets[set_of(other_route, Mode::Write)] & mask != 0 {
                    overlapped = Some(Mode::Write);
                } else if writes && sets[set_of(other_route, Mode::Read)] & mask != 0 {
                    overlapped = overlapped.or(Some(Mode::Read));
                }
                let unwritten = mask & !sets[set_of(Route::Based, Mode::Write)];
                is_repeat &= mask & !(sets[set_of(route, mode)] | sets[set_of(route, Mode::Write)]) == 0;
                sets[set_of(route, mode)] |= mask;
                if must_follow_a_write && unwritten != 0 {
                    runs(first, unwritten).for_each(|run| object_to_unwritten(promises, base, run, mode, &mut object));
                }
            },
        );

        match (overlapped.filter(|_| promises.noalias), route) {
            (None, _) => {}
            (Some(Mode::Read), Route::Based) => {
                object(Problem::AliasedArgument(Mode::Read), Consequence::EarlierMayBeSpeculated)
            }
            (Some(earlier), Route::Based) => object(Problem::AliasedArgument(earlier), Consequence::Undefined),
            (Some(earlier), Route::Foreign) if writes => {
                object(Problem::BypassesNoAlias(earlier), Consequence::Undefined)
            }
            (Some(earlier), Route::Foreign) => object(Problem::BypassesNoAlias(earlier), Consequence::MayBeSpeculated),
        }
        is_repeat
    }

    /// Does what [`record`](Self::record) does for an ordinary access, if that is near the argument and nothing is wrong
    /// with it. Otherwise it changes nothing.
    #[inline(always)]
    pub fn record_usual(&mut self, route: Route, address: u64, length: u64, mode: Mode) -> Option<bool> {
        let (promises, is_based, writes) = (&self.promises, route == Route::Based, mode == Mode::Write);
        if is_based && (promises.readnone || (writes && promises.readonly)) {
            return None;
        }
        if !(promises.noalias || (is_based && self.needs_writes)) {
            return Some(false);
        }
        let must_follow_a_write = is_based && !writes && self.needs_writes && self.awaits_writes();
        let (mask, sets) = self.accessed.near_chunk(address, length)?;
        let other_route = if is_based { Route::Foreign } else { Route::Based };
        let clashing =
            sets[set_of(other_route, Mode::Write)] | if writes { sets[set_of(other_route, Mode::Read)] } else { 0 };
        let written = sets[set_of(route, Mode::Write)];
        if mask & clashing != 0 || (must_follow_a_write && mask & !written != 0) {
            return None;
        }
        let is_repeat = mask & !(sets[set_of(route, mode)] | written) == 0;
        sets[set_of(route, mode)] |= mask;
        Some(is_repeat)
    }

    /// Whether an ordinary access that is based on it keeps its promises and those of every scope around it, and needs
    /// no record but its own.
    #[inline(always)]
    pub fn speaks_for_line(&self, mode: Mode) -> bool {
        self.line_permission.allows(mode) && (mode == Mode::Write || !self.needs_writes || !self.awaits_writes())
    }

    /// Records such an access if it is near the argument, and says whether it was.
    #[inline(always)]
    pub fn remember_near(&mut self, address: u64, length: u64, mode: Mode) -> bool {
        let chunk = self.accessed.near_chunk(address, length);
        chunk.map(|(mask, sets)| sets[set_of(Route::Based, mode)] |= mask).is_some()
    }

    /// Records an access that is known to break nothing.
    #[inline]
    pub fn remember(&mut self, route: Route, addresses: Range<u64>, mode: Mode) {
        self.accessed.visit(addresses, |_, mask, sets| sets[set_of(route, mode)] |= mask);
    }

    /// Whether the verdict on a read depends on which bytes the call has written.
    #[inline(always)]
    pub(super) fn awaits_writes(&self) -> bool {
        self.promises.writeonly || self.promises.initializes.is_some()
    }

    /// A range that covers the bytes for which it does.
    pub(super) fn awaited(&self) -> Range<u64> {
        if self.promises.writeonly { 0..u64::MAX } else { self.promised_initialised() }
    }

    fn promised_initialised(&self) -> Range<u64> {
        to_initialize(&self.promises, self.argument.address).fold(0..0, hull)
    }

    /// A range that covers the bytes whose record matters if the call ends in this way.
    pub(super) fn examined_at_end(&self, departure: Departure) -> Range<u64> {
        hull(self.dying(departure), self.promised_initialised())
    }

    /// The addresses that hold poison once the call has ended in this way, if it has written them.
    fn dying(&self, departure: Departure) -> Range<u64> {
        let dead = match departure {
            Departure::Unwind if self.promises.dead_on_unwind => Some(DeadBytes::All),
            Departure::Return | Departure::Unwind => self.promises.dead_on_return,
            Departure::Abandon => None,
        };
        match dead {
            None => 0..0,
            Some(DeadBytes::All) => 0..u64::MAX,
            Some(DeadBytes::First(count)) => self.argument.address..self.argument.address.saturating_add(count),
        }
    }

    /// Whether its end may change memory.
    #[inline(always)]
    pub(crate) fn may_leave_something(&self) -> bool {
        self.needs_writes
    }

    /// The addresses that hold poison once the call has ended in this way.
    pub(crate) fn dead_addresses(&self, departure: Departure) -> Vec<Range<u64>> {
        let (bounds, base) = (self.dying(departure), self.argument.address);
        if bounds.is_empty() {
            return Vec::new();
        }
        let implicit = base..base.saturating_add(self.promises.implicitly_written);
        let written = self.accessed.members(set_of(Route::Based, Mode::Write)).chain([implicit]);
        written.map(|run| intersection(run, bounds.clone())).filter(|run| !run.is_empty()).collect()
    }

    /// Whether the call has written all of `bounds` that `initializes` names, and its return changes nothing else.
    pub(crate) fn returns_without_trace(&mut self, bounds: Range<u64>) -> bool {
        self.promises.dead_on_return.is_none() && self.uninitialised_addresses(bounds).is_empty()
    }

    /// The addresses among `bounds` that `initializes` names, and that the call has not written.
    pub(crate) fn uninitialised_addresses(&mut self, bounds: Range<u64>) -> Vec<Range<u64>> {
        let mut unwritten = Vec::new();
        for promised in to_initialize(&self.promises, self.argument.address) {
            let promised = intersection(promised, bounds.clone());
            if !promised.is_empty() {
                self.accessed.visit(promised, |first, mask, sets| {
                    unwritten.extend(runs(first, mask & !sets[set_of(Route::Based, Mode::Write)]));
                });
            }
        }
        unwritten
    }
}

/// An access through the argument has met bytes that the call has not written.
#[cold]
fn object_to_unwritten(
    promises: &ArgumentPromises,
    base: u64,
    unwritten: Range<u64>,
    mode: Mode,
    object: &mut impl FnMut(Problem, Consequence),
) {
    if promises.writeonly && mode == Mode::Read {
        object(Problem::NotYetWritten(AttributeKind::WriteOnly), Consequence::Poison(unwritten.clone()));
    }
    for promised in to_initialize(promises, base) {
        match (intersection(promised, unwritten.clone()), mode) {
            (shared, _) if shared.is_empty() => {}
            (shared, Mode::Read) => {
                object(Problem::NotYetWritten(AttributeKind::Initializes), Consequence::Poison(shared))
            }
            (_, Mode::Write) => object(Problem::SpecialFirstWrite, Consequence::Undefined),
        }
    }
}

fn to_initialize(promises: &ArgumentPromises, base: u64) -> impl Iterator<Item = Range<u64>> {
    promises
        .initializes
        .iter()
        .flat_map(|ranges| ranges.iter())
        .map(move |&(low, high)| base.saturating_add_signed(low)..base.saturating_add_signed(high))
}

fn intersection(a: Range<u64>, b: Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}
