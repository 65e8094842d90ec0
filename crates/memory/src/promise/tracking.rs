//! What an object remembers while promises are in force on it.

use std::ops::Range;

use llvet_report::Mode;

use super::invariants::Invariants;
use super::journal::{Journal, Owners, Touch};
use super::line::Line;
use super::lineage::{Lineage, Runs};
use super::scope_list::ScopeList;
use super::{ArgumentPromises, Departure, ResultLog, Route, Scope};
use crate::model::{Key, Permission, Style, ThreadId};

fn owners_in(runs: &Runs) -> impl Owners {
    move |key| runs.lineage(key).owner
}

/// How an engine spares the scopes on one object from being asked about each access.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// A journal stands in for any more than these.
    pub most_asked: usize,
    /// Whether one scope may record an access for those around it.
    pub has_lines: bool,
}

/// The promises that are in force on one object.
#[derive(Clone, Debug, Default)]
pub struct Tracking {
    /// By rising generation, and so for one thread by rising depth.
    pub(crate) scopes: ScopeList,
    /// The oldest of them, which share their records. It is empty unless they are all that is promised.
    line: Line,
    /// Stands in for the newest of them, if they are very many.
    journal: Option<Box<Journal>>,
    /// How many of them await writes.
    awaiting: usize,
    runs: Runs,
    /// The addresses that each `inrange` allows.
    windows: Vec<Range<u64>>,
    pub(crate) results: Vec<ResultLog>,
    pub(crate) invariants: Invariants,
}

impl Tracking {
    /// Whether the verdict on an access depends on what its pointer is based on.
    #[inline(always)]
    pub fn tells_pointers_apart(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Whether a write must be compared with what it overwrites.
    #[inline(always)]
    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty()
    }

    /// Whether the call at `depth` of this thread has got a `noalias` result in the object.
    #[inline(always)]
    pub fn has_results_for(&self, thread: ThreadId, depth: u32) -> bool {
        self.results.iter().rev().any(|log| (log.thread, log.depth) == (thread, depth))
    }

    /// Whether the log of any call's `noalias` results has these bytes.
    #[inline(always)]
    pub fn results_cover(&self, addresses: &Range<u64>) -> bool {
        self.results.iter().any(|log| log.covers(addresses))
    }

    /// Whether a scope depends on which bytes its call has written.
    #[inline(always)]
    pub fn awaits_writes(&self) -> bool {
        self.awaiting > 0
    }

    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.runs.is_empty() && self.invariants.is_empty()
    }

    /// Drops what was promised of the bytes, and says whether nothing is left to track.
    pub(crate) fn forget_contents(&mut self) -> bool {
        self.invariants = Invariants::default();
        self.results.iter_mut().for_each(ResultLog::forget_accesses);
        self.is_idle()
    }

    /// What a key of this object is based on.
    #[inline(always)]
    pub fn lineage(&self, key: Key) -> Lineage {
        self.runs.lineage(key)
    }

    /// The addresses that `inrange` allows a key.
    #[inline(always)]
    pub fn window(&self, lineage: Lineage) -> Option<&Range<u64>> {
        self.windows.get((lineage.window as usize).checked_sub(1)?)
    }

    /// The depth and the thread of the first scope that a journal stands in for, if there is one.
    #[inline(always)]
    pub fn journal_start(&self) -> Option<(u32, ThreadId)> {
        self.journal.as_ref().map(|journal| &self.scopes[journal.first]).map(|scope| (scope.depth, scope.thread))
    }

    /// The active scopes that must record an access under `lineage`, innermost first, each with how the access stands to
    /// it. `concerns_all` says that the caller would pass over none of those of the journal, which may then take it.
    #[inline(always)]
    pub fn scopes_for(
        &mut self,
        lineage: Lineage,
        touch: &Touch,
        concerns_all: bool,
    ) -> impl Iterator<Item = (&mut Scope, Route)> + use<'_> {
        let (count, mut owner) = match self.journal {
            None => (self.scopes.len(), lineage.owner),
            Some(_) => self.offer_to_journal(lineage, touch, concerns_all),
        };
        self.line.prepare_for(&mut self.scopes[..count], owner, touch.mode, touch.style);
        self.scopes[..count].iter_mut().rev().map(move |scope| {
            let route = scope.route(&mut owner);
            (scope, route)
        })
    }

    #[inline(always)]
    fn has_only_scopes(&self) -> bool {
        self.journal.is_none() && self.results.is_empty() && self.windows.is_empty() && self.invariants.is_empty()
    }

    /// All the active scopes, oldest first, ready for an ordinary access under `lineage`. `None` if more is promised of the object,
    /// or a journal stands in for any.
    #[inline(always)]
    pub fn only_scopes(&mut self, lineage: Lineage, mode: Mode) -> Option<&mut [Scope]> {
        self.has_only_scopes().then(|| {
            self.line.prepare_for(&mut self.scopes, lineage.owner, mode, Style::Plain);
            &mut self.scopes[..]
        })
    }

    /// The newest scope, if its callee got this key and it [speaks](Scope::speaks_for_line) for all that is promised.
    #[inline(always)]
    pub fn sole_witness(&mut self, key: Key, mode: Mode) -> Option<&mut Scope> {
        let newest = self.scopes.last_mut()?;
        if newest.key == key && newest.speaks_for_line(mode) { Some(newest) } else { None }
    }

    /// Gives every scope all of its record. This comes before any promise other than a scope is added.
    #[inline]
    pub(crate) fn end_line(&mut self) {
        self.line.shorten_to(0, &mut self.scopes);
    }

    /// Gives how many scopes are left to ask, and the innermost of those that the access is based on.
    #[inline(never)]
    fn offer_to_journal(&mut self, lineage: Lineage, touch: &Touch, concerns_all: bool) -> (usize, u32) {
        if let Some(journal) = &mut self.journal {
            if concerns_all && journal.take(touch, owners_in(&self.runs)) {
                return (journal.first, journal.outer_owner(lineage.owner));
            }
            journal.spill(&touch.addresses, &mut self.scopes[journal.first..], owners_in(&self.runs));
        }
        (self.scopes.len(), lineage.owner)
    }

    /// The scope at `index`, with all of its record that matters if its call ends in this way.
    pub(crate) fn ending_scope(&mut self, index: usize, departure: Departure) -> &mut Scope {
        self.line.shorten_to(index + 1, &mut self.scopes);
        let scope = &mut self.scopes[index];
        if let Some(journal) = self.journal.as_ref().filter(|journal| journal.first <= index) {
            journal.catch_up(scope.examined_at_end(departure), scope, owners_in(&self.runs));
        }
        scope
    }

    /// Leaves everything to the scopes themselves. The journal stands in for those before the one at `end`.
    #[cold]
    fn end_journal(&mut self, end: usize) {
        let Some(journal) = self.journal.take() else { return };
        for scope in &mut self.scopes[journal.first..end] {
            journal.catch_up(0..u64::MAX, scope, owners_in(&self.runs));
        }
    }

    /// The index of the active scope whose callee got a key of this generation.
    #[inline(always)]
    pub(crate) fn index_of(&self, generation: u32) -> Option<usize> {
        match self.scopes.last() {
            _ if generation == 0 => None,
            Some(newest) if newest.generation == generation => Some(self.scopes.len() - 1),
            _ => self.search_scope(generation),
        }
    }

    #[inline(never)]
    fn search_scope(&self, generation: u32) -> Option<usize> {
        self.scopes.binary_search_by_key(&generation, |scope| scope.generation).ok()
    }

    fn ancestry_from(&self, owner: u32) -> impl Iterator<Item = &Scope> {
        let scope_of = |generation| self.index_of(generation).map(|index| &self.scopes[index]);
        std::iter::successors(scope_of(owner), move |scope| scope_of(scope.parent))
    }

    /// The active scopes that a key is based on, innermost first.
    pub(crate) fn ancestry(&self, lineage: Lineage) -> impl Iterator<Item = &Scope> {
        self.ancestry_from(lineage.owner)
    }

    /// Whether a key is based on an argument of the call at `depth` of this thread.
    pub(crate) fn is_based_on_call(&self, lineage: Lineage, thread: ThreadId, depth: u32) -> bool {
        let is_outside_journal = self.journal_start().is_some_and(|start| start.0 > depth || start.1 != thread);
        let journal = self.journal.as_ref().filter(|_| is_outside_journal);
        let mut ancestry = self.ancestry_from(journal.map_or(lineage.owner, |it| it.outer_owner(lineage.owner)));
        ancestry.find(|scope| scope.thread == thread && scope.depth <= depth).is_some_and(|scope| scope.depth == depth)
    }

    /// Takes away promises of the scope at `index`.
    fn weaken(&mut self, index: usize, change: impl FnOnce(&mut ArgumentPromises)) {
        let scope = &mut self.scopes[index];
        self.awaiting -= usize::from(scope.awaits_writes());
        change(&mut scope.promises);
        self.awaiting += usize::from(scope.awaits_writes());
    }

    /// Voids the promises of the active scopes that a key is based on. It stays based on them.
    pub(crate) fn void_ancestry(&mut self, lineage: Lineage) {
        let mut owner = lineage.owner;
        while let Some(index) = self.index_of(owner).filter(|&index| !self.scopes[index].is_void) {
            self.weaken(index, |promises| *promises = ArgumentPromises::default());
            (self.scopes[index].is_void, owner) = (true, self.scopes[index].parent);
        }
    }

    /// Lets the scopes that a key is based on, or with `None` all of them, stop caring which bytes are unwritten.
    pub(crate) fn stop_awaiting_writes(&mut self, lineage: Option<Lineage>) {
        if self.awaiting == 0 {
            return;
        }
        let indices: Vec<_> = match lineage {
            Some(lineage) => self.ancestry(lineage).filter_map(|scope| self.index_of(scope.generation)).collect(),
            None => (0..self.scopes.len()).collect(),
        };
        for index in indices {
            self.weaken(index, |promises| (promises.writeonly, promises.initializes) = Default::default());
        }
    }

    /// Gives the keys from `generation` on a lineage. That generation must be the object's newest.
    #[inline(always)]
    pub(crate) fn derive(&mut self, generation: u32, lineage: Lineage) {
        self.runs.add(generation, lineage);
    }

    /// The lineage of a key that is based on one of `parent`, and may access only `addresses`.
    pub(crate) fn narrowed(&mut self, parent: Lineage, addresses: Range<u64>) -> Lineage {
        let outer = self.window(parent).cloned().unwrap_or(0..u64::MAX);
        self.windows.push(addresses.start.max(outer.start)..addresses.end.min(outer.end));
        Lineage { window: self.windows.len() as u32, ..parent }
    }

    /// Starts a scope on an argument of lineage `parent`. The callee gets `key`, which is of the object's newest generation.
    #[inline(always)]
    pub(crate) fn open(&mut self, start: impl FnOnce(&mut Scope), key: Key, parent: Lineage, shortcuts: Shortcuts) {
        let generation = key.generation();
        let newest = self.scopes.add();
        (newest.generation, newest.parent, newest.outer_ceiling) = (generation, parent.owner, parent.ceiling);
        newest.key = key;
        start(newest);
        let ceiling = newest.promises.kept.min(parent.ceiling);
        self.awaiting += usize::from(newest.awaits_writes());
        self.runs.add_scope(generation, ceiling, parent);
        if self.scopes.len() > shortcuts.most_asked {
            self.add_to_journal();
        } else if shortcuts.has_lines && self.has_only_scopes() {
            let permission = if key.permission() < ceiling { key.permission() } else { parent.permission };
            self.line.offer(&mut self.scopes, permission);
        }
    }

    #[inline(never)]
    fn add_to_journal(&mut self) {
        let newest = self.scopes.len() - 1;
        if self.journal_start().is_some_and(|(_, thread)| thread != self.scopes[newest].thread) {
            self.end_journal(newest);
        }
        self.journal.get_or_insert_with(|| Box::new(Journal::new(newest))).open(&self.scopes[newest]);
    }

    #[inline(never)]
    fn remove_from_journal(&mut self, index: usize) {
        match &mut self.journal {
            _ if index + 1 < self.scopes.len() => self.end_journal(self.scopes.len()),
            Some(journal) if journal.first < index => journal.close(),
            _ => self.journal = None,
        }
    }

    /// Ends the scope at this index of `scopes`.
    #[inline(always)]
    pub(crate) fn close(&mut self, index: usize) {
        if self.scopes.len() == 1 && self.has_only_scopes() {
            (self.line, self.awaiting) = (Line::default(), 0);
            self.scopes.remove(index);
            return self.runs.clear();
        }
        self.line.end_scope(index, &mut self.scopes);
        if self.journal.is_some() {
            self.remove_from_journal(index);
        }
        let Scope { generation, parent, outer_ceiling: ceiling, .. } = self.scopes[index];
        let kept = self.scopes[index].promises.kept;
        self.awaiting -= usize::from(self.scopes[index].awaits_writes());
        self.scopes.remove(index);
        // Scopes of other threads may outlive their parent.
        for orphan in &mut self.scopes[index..] {
            if orphan.parent == generation {
                orphan.parent = parent;
            }
        }
        self.rewrite_runs(generation, |lineage| match lineage.permission.min(kept) {
            _ if lineage.owner != generation => lineage,
            // The keys' own bits say this much. Leaving it to them lets the runs of a loop's calls merge.
            permission if permission < ceiling => {
                Lineage { owner: parent, permission: Permission::Full, ceiling, ..lineage }
            }
            permission => Lineage { owner: parent, permission, ceiling, ..lineage },
        });
    }

    /// Ends the log at this index of `results`.
    pub(crate) fn close_results(&mut self, index: usize) {
        let log = self.results.remove(index);
        self.rewrite_runs(log.first_generation(), |lineage| Lineage {
            result: log.outer_result(lineage.result),
            ..lineage
        });
    }

    #[inline(always)]
    fn rewrite_runs(&mut self, generation: u32, change: impl Fn(Lineage) -> Lineage) {
        // With nothing left to be based on, each key's own bits say all that its run would.
        if self.scopes.is_empty() && self.results.is_empty() && self.windows.is_empty() {
            self.runs.clear();
        } else {
            self.runs.rewrite(generation, self.journal.is_some(), change);
        }
    }
}
