//! The active calls that have `!alias.scope` or `!noalias`, which hold of every access that such a call makes.

use std::ops::Range;

use llvet_report::Mode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Backend, Memory};
use crate::model::{Access, Key, ScopedAccess, Slot};
use crate::objects::Object;

/// The accesses during a call that count against its alias scopes.
#[derive(Clone, Debug)]
pub enum Watched {
    /// All of them.
    All,
    /// Only these. The engine has shown that no other can matter.
    Only(SmallVec<[WatchedBytes; 2]>),
}

/// Some bytes of one object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchedBytes {
    /// The key that the object was born with.
    pub object: Key,
    /// Where they lie.
    pub addresses: Range<u64>,
    /// Whether reading them matters, as well as writing.
    pub hears_reads: bool,
}

/// Watches are filed by stretches of this many bytes, so that an access in a deep recursion need not ask every call.
const STRETCH: u64 = 256;

/// Where a watch is filed: its object, its first stretch unless it is longer than one, and whether it hears reads.
type Filing = (Key, Option<u64>, bool);

/// The index of a call, and the addresses that it watches.
type FiledWatch = (usize, Range<u64>);

impl WatchedBytes {
    fn filing(&self) -> Filing {
        let is_short = self.addresses.end - self.addresses.start <= STRETCH;
        (self.object, is_short.then_some(self.addresses.start / STRETCH), self.hears_reads)
    }
}

#[derive(Clone, Debug)]
struct ScopedCall {
    depth: u32,
    site: ScopedAccess,
    /// The serial of the first object made during the call.
    first_own: u64,
    watched: Watched,
}

/// Those of one thread.
#[derive(Clone, Debug, Default)]
pub(super) struct ScopedCalls {
    /// By rising depth. The lists below have indices into this, in the same order.
    calls: Vec<ScopedCall>,
    watching_all: Vec<usize>,
    filed: FxHashMap<Filing, SmallVec<[FiledWatch; 1]>>,
}

impl ScopedCalls {
    pub fn any_watches_all(&self) -> bool {
        !self.watching_all.is_empty()
    }

    pub fn innermost_depth(&self) -> Option<u32> {
        self.calls.last().map(|call| call.depth)
    }

    /// The calls that must log an access to an object, innermost first. One that began before the object did need not.
    pub fn hearing(&self, slot: Slot, object: &Object, access: &Access) -> SmallVec<[ScopedAccess; 2]> {
        let covers = |index: usize| object.predates(self.calls[index].first_own);
        let mut indices: SmallVec<[usize; 4]> =
            self.watching_all.iter().rev().copied().take_while(|&it| covers(it)).collect();
        if object.watchers.hear(access.mode) {
            let addresses = access.addresses();
            // A short watch that starts in the stretch before may reach into this one.
            let stretches = (addresses.start / STRETCH).saturating_sub(1)..=(addresses.end - 1) / STRETCH;
            let kinds: &[bool] = if access.mode == Mode::Write { &[true, false] } else { &[true] };
            for stretch in stretches.map(Some).chain([None]) {
                let lists = kinds.iter().filter_map(|&kind| self.filed.get(&(object.birth_key(slot), stretch, kind)));
                let overlapping =
                    lists.flatten().filter(|(_, it)| it.start < addresses.end && addresses.start < it.end);
                indices.extend(overlapping.map(|&(index, _)| index).filter(|&index| covers(index)));
            }
            indices.sort_unstable_by(|a, b| b.cmp(a));
            indices.dedup();
        }
        indices.into_iter().map(|index| self.calls[index].site).collect()
    }
}

impl<B: Backend> Memory<B> {
    /// Puts every access of the call at `depth` under the alias scopes of its call site.
    pub fn open_scoped_call(&mut self, depth: u32, site: ScopedAccess, watched: Watched) {
        let index = self.running.scoped_calls.calls.len();
        match &watched {
            Watched::All => {
                self.running.scoped_calls.watching_all.push(index);
                self.update_watch();
            }
            Watched::Only(watches) => {
                for watch in watches {
                    let list = self.running.scoped_calls.filed.entry(watch.filing()).or_default();
                    list.push((index, watch.addresses.clone()));
                    self.count_watcher(watch, 1);
                }
            }
        }
        let first_own = self.objects.next_serial();
        self.running.scoped_calls.calls.push(ScopedCall { depth, site, first_own, watched });
    }

    /// Ends the alias scopes of the call at `depth`, if it has any.
    #[inline]
    pub(super) fn close_scoped_call(&mut self, depth: u32) {
        match self.running.scoped_calls.calls.pop_if(|call| call.depth == depth).map(|call| call.watched) {
            None => {}
            Some(Watched::All) => {
                self.running.scoped_calls.watching_all.pop();
                self.update_watch();
            }
            Some(Watched::Only(watches)) => watches.iter().for_each(|watch| self.end_watch(watch)),
        }
    }

    fn end_watch(&mut self, watch: &WatchedBytes) {
        let filed = &mut self.running.scoped_calls.filed;
        let is_last = filed.get_mut(&watch.filing()).is_some_and(|list| list.pop().is_some() && list.is_empty());
        if is_last {
            filed.remove(&watch.filing());
        }
        self.count_watcher(watch, -1);
    }

    fn count_watcher(&mut self, watch: &WatchedBytes, change: i32) {
        // An object that has taken over the slot has a count of its own.
        let Some(slot) = self.objects.slot_of(watch.object) else { return };
        self.objects.change(slot, |Object { watchers, .. }| {
            watchers.of_writes = watchers.of_writes.wrapping_add_signed(change);
            watchers.of_reads = watchers.of_reads.wrapping_add_signed(if watch.hears_reads { change } else { 0 });
        });
    }
}
