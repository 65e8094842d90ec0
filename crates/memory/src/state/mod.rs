//! The state of memory, and all that can be asked of it.
//!
//! `access` holds the full check. It asks `promises` and `threads` for their parts of it.

mod access;
mod active_scopes;
mod allocation;
mod calls;
mod collected;
mod derived;
mod heap;
mod leaks;
mod mappings;
mod paging;
mod promises;
mod scoped_calls;
mod stack_homes;
mod threads;
mod transfer;

pub use access::Grant;
pub use active_scopes::ActiveScopes;
pub use allocation::FreeGrant;
pub use calls::{Leftover, LeftoverCause};
pub use heap::{BlockRequest, Heap};
pub use leaks::LeakGroup;
use llvet_semantics::Rule;
pub use paging::Paging;
use rustc_hash::FxHashMap;
pub use scoped_calls::{Watched, WatchedBytes};
pub use transfer::{Content, Patch};

use self::collected::CollectedHeap;
use self::mappings::Mappings;
use self::scoped_calls::ScopedCalls;
use crate::model::{Checks, Key, Slot, ThreadId};
use crate::objects::{AddressSpace, Objects, Observer, Span, Stack, Watch};
use crate::promise::{AliasLog, AliasLogs, PlainLog, Regions, Shortcuts, StoredTypes};
use crate::races::Races;
use crate::storage::{PlainStorage, Storage};

/// The parts of memory that an engine may implement in its own way.
pub trait Backend: Clone + 'static {
    /// Holds the bytes.
    type Storage: Storage;
    /// Hears of changes.
    type Observer: Observer + Clone;
    /// Remembers a call's accesses under alias scopes.
    type AliasLog: AliasLog + Clone;
    /// What spares the scopes on one object from being asked about each access.
    const SHORTCUTS: Shortcuts;
}

/// The backend of the reference engine.
#[derive(Clone, Debug, Default)]
pub struct Plain;

impl Backend for Plain {
    type Storage = PlainStorage;
    type Observer = ();
    type AliasLog = PlainLog;
    const SHORTCUTS: Shortcuts = Shortcuts { most_asked: usize::MAX, has_lines: false };
}

/// How the target lays out a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The width of a pointer in bits.
    pub pointer_width: u32,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
}

/// What belongs to one thread and ends with its calls.
#[derive(Clone)]
struct ThreadMemory<B: Backend> {
    id: ThreadId,
    stack: Stack,
    scopes: ActiveScopes,
    regions: Regions,
    scoped_calls: ScopedCalls,
    /// The depth of each call that has got a `noalias` result in an object, with a key of that.
    results: Vec<(u32, Key)>,
    alias_logs: AliasLogs<B::AliasLog>,
    /// The collected objects that it made, or wrote poison or undef to, since its last statepoint.
    unfinished: Vec<Slot>,
}

impl<B: Backend> ThreadMemory<B> {
    fn new(id: ThreadId) -> Self {
        Self {
            id,
            stack: Stack::default(),
            scopes: ActiveScopes::default(),
            regions: Regions::default(),
            scoped_calls: ScopedCalls::default(),
            results: Vec::new(),
            alias_logs: AliasLogs::default(),
            unfinished: Vec::new(),
        }
    }
}

/// The memory of a running program. One thread runs at a time, and every request is that thread's.
pub struct Memory<B: Backend> {
    checks: Checks,
    layout: Layout,
    /// The most bytes of heap and stack.
    limit: u64,

    objects: Objects<B::Observer>,
    space: AddressSpace,
    mappings: Mappings,
    storage: B::Storage,
    /// The address space of heap blocks with an alignment of their own, and of later threads' own variables.
    unusual_spans: FxHashMap<Slot, Span>,

    running: ThreadMemory<B>,
    parked: FxHashMap<ThreadId, Box<ThreadMemory<B>>>,
    races: Races,

    stored_types: StoredTypes,
    /// The key that `inrange` gives each pointer, with the addresses that it allows.
    narrowed: FxHashMap<(Key, u64, u64), Key>,
    /// The serial of each heap block that is promised never to be freed, the instruction that said so, and what a free is.
    never_freed: heap::NeverFreed,
    collected: CollectedHeap,
}

/// Memory, taken apart for an engine that has shown by its own means that what it does is allowed.
pub struct Parts<'a, B: Backend> {
    /// The objects.
    pub objects: &'a mut Objects<B::Observer>,
    /// Their bytes.
    pub storage: &'a mut B::Storage,
    /// Where its blocks lie.
    pub heap: Heap<'a>,
    /// Whether any call of the running thread has promised something of all that it does.
    pub has_regions: bool,
    /// The running thread.
    pub thread: ThreadId,
    /// Its stack objects.
    pub stack: &'a mut Stack,
    /// The scopes of its calls.
    pub scopes: &'a mut ActiveScopes,
    /// The clocks, and the accesses that a later one could race with.
    pub races: &'a mut Races,
    /// Its logs of alias scopes.
    pub alias_logs: &'a mut AliasLogs<B::AliasLog>,
}

impl<B: Backend> Memory<B> {
    /// A copy for a child process, if the host has the address space.
    pub fn duplicate(&self) -> Option<Self> {
        Some(Self {
            checks: self.checks,
            layout: self.layout,
            limit: self.limit,
            storage: self.storage.duplicate(self.storage.size(), &self.used_addresses())?,
            objects: self.objects.clone(),
            space: self.space.clone(),
            mappings: self.mappings.clone(),
            unusual_spans: self.unusual_spans.clone(),
            running: self.running.clone(),
            parked: self.parked.clone(),
            races: self.races.clone(),
            stored_types: self.stored_types.clone(),
            narrowed: self.narrowed.clone(),
            never_freed: self.never_freed.clone(),
            collected: self.collected.clone(),
        })
    }

    /// Empty memory, in which thread 0 runs. The heap and the stacks may take `limit` bytes of `space`.
    pub fn new(space: AddressSpace, storage: B::Storage, layout: Layout, checks: Checks, limit: u64) -> Self {
        let mut memory = Self {
            checks,
            layout,
            limit,
            objects: Objects::default(),
            mappings: Mappings::new(&space),
            space,
            storage,
            unusual_spans: FxHashMap::default(),
            running: ThreadMemory::new(ThreadId(0)),
            parked: FxHashMap::default(),
            races: Races::default(),
            stored_types: StoredTypes::default(),
            narrowed: FxHashMap::default(),
            never_freed: FxHashMap::default(),
            collected: CollectedHeap::default(),
        };
        memory.update_watch();
        memory
    }

    /// How the target lays out a pointer.
    #[inline(always)]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The objects, to look at.
    #[inline(always)]
    pub fn objects(&self) -> &Objects<B::Observer> {
        &self.objects
    }

    /// The running thread's stack objects, to look at.
    #[inline(always)]
    pub fn stack(&self) -> &Stack {
        &self.running.stack
    }

    /// Gives unchecked access. The reference engine never asks for it.
    #[inline(always)]
    pub fn parts(&mut self) -> Parts<'_, B> {
        let Self { space, unusual_spans, never_freed, limit, .. } = self;
        let (heap, has_regions) =
            (Heap { space, unusual_spans, never_freed, limit: *limit }, self.running.regions.innermost().is_some());
        let ThreadMemory { id, stack, scopes, alias_logs, .. } = &mut self.running;
        Parts {
            objects: &mut self.objects,
            storage: &mut self.storage,
            heap,
            has_regions,
            thread: *id,
            stack,
            scopes,
            races: &mut self.races,
            alias_logs,
        }
    }

    fn looks_for_races(&self) -> bool {
        self.races.is_watching() && self.checks.has(Rule::DataRace)
    }

    /// Tells the observer what must see every access. It follows each change of thread, clock or region.
    fn update_watch(&mut self) {
        let thread = &self.running;
        let call_watches_all = thread.scoped_calls.any_watches_all();
        let watch = if thread.regions.restrict_access() || call_watches_all || self.checks.has(Rule::Tbaa) {
            Watch::Everything
        } else if self.looks_for_races() {
            Watch::Races(self.races.epoch(thread.id))
        } else {
            Watch::Nothing
        };
        self.objects.observer.watch(watch);
    }
}
