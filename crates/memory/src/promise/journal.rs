//! Stands in for the inner scopes of an object that has very many, so that a deep recursion does not ask each about each
//! access. The reference engine never has one.
//!
//! The journal records an access once, with its key and its time. What a scope would have recorded follows from that: it
//! has seen the accesses since it was opened, and one is based on it if the scope is an ancestor of the key's owner. The
//! journal takes only an access that no scope could object to. For any other, the chunks that it touches are *spilled*:
//! written into each scope, and from then on left to them.
//!
//! This relies on the scopes being of one thread, so that they close in the reverse of the order in which they opened.

use std::ops::Range;

use llvet_report::Mode;
use smallvec::SmallVec;

use super::byte_set::{CHUNK, ChunkMap, chunks, runs};
use super::{Route, Scope};
use crate::model::{Key, Style};

/// An access, as scopes see it.
#[derive(Clone, Debug)]
pub struct Touch {
    /// Its pointer's key.
    pub key: Key,
    /// Its bytes.
    pub addresses: Range<u64>,
    /// Whether it writes.
    pub mode: Mode,
    /// Whether it is volatile or atomic.
    pub style: Style,
}

/// The place of a scope among those that it is based on. The link at [`ROOT`] stands for all that the journal leaves out.
#[derive(Clone, Debug, Default)]
struct Link {
    generation: u32,
    /// The innermost scope that it is based on and that the journal leaves out, or zero.
    outer_owner: u32,
    /// Whether it or an ancestor forbids reading, and writing.
    forbids_reads: bool,
    forbids_writes: bool,
    /// The bytes that it needs written before they are read, and a range that also covers those of its ancestors.
    awaited: Range<u64>,
    all_awaited: Range<u64>,
    /// The innermost among it and its ancestors that remembers accesses. The rest is set only for such a *recorder*.
    recorder: usize,
    /// The next recorder outwards, and a farther one. The distances are skew-binary, so a search takes few steps.
    above: usize,
    leap: usize,
    height: usize,
}

const ROOT: usize = 0;

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: Key,
    /// The generation of the newest scope then.
    time: u32,
    mode: Mode,
    mask: u64,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    entries: SmallVec<[Entry; 2]>,
    is_spilled: bool,
}

/// Gives the generation of the innermost active scope that a key is based on, or zero.
pub(super) trait Owners: Fn(Key) -> u32 + Copy {}
impl<F: Fn(Key) -> u32 + Copy> Owners for F {}

#[derive(Clone, Debug)]
pub(super) struct Journal {
    /// The index, among its object's scopes, of the first that it stands in for.
    pub first: usize,
    /// The root, and then one for each of those.
    links: Vec<Link>,
    chunks: ChunkMap<Chunk>,
}

fn overlap(first: &Range<u64>, second: &Range<u64>) -> bool {
    first.start < second.end && second.start < first.end
}

/// The least range that covers both.
pub(super) fn hull(first: Range<u64>, second: Range<u64>) -> Range<u64> {
    match (first.is_empty(), second.is_empty()) {
        (true, _) => second,
        (_, true) => first,
        _ => first.start.min(second.start)..first.end.max(second.end),
    }
}

fn chunks_of(addresses: &Range<u64>) -> impl Iterator<Item = (u64, u64)> + use<> {
    chunks(addresses.start, addresses.end - addresses.start)
}

impl Journal {
    pub fn new(first: usize) -> Self {
        Self { first, links: vec![Link::default()], chunks: ChunkMap::default() }
    }

    /// Stands in for one more scope, the newest.
    pub fn open(&mut self, scope: &Scope) {
        let parent = &self.links[self.link_of(scope.parent)];
        let (above, promises) = (&self.links[parent.recorder], &scope.promises);
        let leaps = [&self.links[above.leap], &self.links[self.links[above.leap].leap]];
        let leaps_are_equal = above.height - leaps[0].height == leaps[0].height - leaps[1].height;
        self.links.push(Link {
            generation: scope.generation,
            outer_owner: self.outer_owner(scope.parent),
            forbids_reads: parent.forbids_reads || promises.readnone,
            forbids_writes: parent.forbids_writes || promises.readnone || promises.readonly,
            awaited: scope.awaited(),
            all_awaited: hull(parent.all_awaited.clone(), scope.awaited()),
            recorder: if promises.noalias || scope.needs_writes { self.links.len() } else { parent.recorder },
            above: parent.recorder,
            leap: if leaps_are_equal { leaps[0].leap } else { parent.recorder },
            height: above.height + 1,
        });
    }

    /// Lets go of the newest scope.
    pub fn close(&mut self) {
        self.links.pop();
    }

    fn link_of(&self, owner: u32) -> usize {
        self.links.binary_search_by_key(&owner, |link| link.generation).unwrap_or(ROOT)
    }

    /// The innermost scope that the journal leaves out, among `owner` and its ancestors; or zero.
    pub fn outer_owner(&self, owner: u32) -> u32 {
        match self.link_of(owner) {
            ROOT => owner,
            link => self.links[link].outer_owner,
        }
    }

    /// The innermost recorder among `owner` and its ancestors that was open by `time`.
    fn recorder_at(&self, owner: u32, time: u32) -> usize {
        let mut link = self.links[self.link_of(owner)].recorder;
        while self.links[link].generation > time {
            let Link { above, leap, .. } = self.links[link];
            link = if self.links[leap].generation > time { leap } else { above };
        }
        link
    }

    /// Whether an access under `owner` takes the same route as an entry did, to every recorder that has seen the entry.
    fn agrees(&self, owner: u32, entry: &Entry, owners: impl Owners) -> bool {
        self.recorder_at(owner, entry.time) == self.recorder_at(owners(entry.key), entry.time)
    }

    /// Whether it is sure that no scope would object to an access.
    fn is_harmless(&self, touch: &Touch, owners: impl Owners) -> bool {
        let (owner, writes) = (owners(touch.key), touch.mode == Mode::Write);
        let link = &self.links[self.link_of(owner)];
        if if writes { link.forbids_writes } else { link.forbids_reads } {
            return false;
        }
        // The time by which every byte had last been written.
        let mut written_at = u32::MAX;
        for (number, mask) in chunks_of(&touch.addresses) {
            let chunk = self.chunks.get(&number);
            if chunk.is_some_and(|chunk| chunk.is_spilled) {
                return false;
            }
            let mut unwritten = mask;
            for entry in chunk.iter().flat_map(|chunk| &chunk.entries).filter(|entry| entry.mask & mask != 0) {
                if (writes || entry.mode == Mode::Write) && !self.agrees(owner, entry, owners) {
                    return false;
                }
                if entry.mode == Mode::Write {
                    (written_at, unwritten) = (written_at.min(entry.time), unwritten & !entry.mask);
                }
            }
            if unwritten != 0 {
                written_at = 0;
            }
        }
        (writes && touch.style.is_ordinary()) || !self.is_awaited(link.recorder, &touch.addresses, written_at)
    }

    /// Whether a recorder or its ancestor, opened after `time`, needs any of these bytes written.
    fn is_awaited(&self, recorder: usize, addresses: &Range<u64>, time: u32) -> bool {
        let outwards = std::iter::successors(Some(&self.links[recorder]), |link| Some(&self.links[link.above]));
        outwards
            .take_while(|link| link.generation > time && overlap(&link.all_awaited, addresses))
            .any(|link| overlap(&link.awaited, addresses))
    }

    /// Records an access, unless a scope might object to it.
    pub fn take(&mut self, touch: &Touch, owners: impl Owners) -> bool {
        if !self.is_harmless(touch, owners) {
            return false;
        }
        let (key, mode, owner) = (touch.key, touch.mode, owners(touch.key));
        let time = self.links.last().map_or(0, |newest| newest.generation);
        for (number, mut mask) in chunks_of(&touch.addresses) {
            let mut entries = std::mem::take(&mut self.chunks.entry(number).or_default().entries);
            let touched = mask;
            // Every scope that has seen an old entry sees the new one, which says as much if the two agree.
            entries.retain(|old| {
                if (old.key, old.time, old.mode) == (key, time, mode) {
                    mask |= std::mem::take(&mut old.mask);
                } else if old.mask & touched != 0
                    && (mode == Mode::Write || (old.mode == Mode::Read && self.agrees(owner, old, owners)))
                {
                    old.mask &= !touched;
                }
                old.mask != 0
            });
            entries.push(Entry { key, time, mode, mask });
            self.chunks.entry(number).or_default().entries = entries;
        }
        true
    }

    /// Writes what one chunk has for a scope into it.
    fn replay(&self, number: u64, scope: &mut Scope, owners: impl Owners) {
        let (link, generation) = (self.link_of(scope.generation), scope.generation);
        let entries = self.chunks.get(&number).into_iter().flat_map(|chunk| &chunk.entries);
        for entry in entries.filter(|entry| entry.time >= generation && self.links[link].recorder == link) {
            let is_based = self.recorder_at(owners(entry.key), generation) == link;
            let route = if is_based { Route::Based } else { Route::Foreign };
            runs(number * CHUNK, entry.mask).for_each(|addresses| scope.remember(route, addresses, entry.mode));
        }
    }

    /// Writes what it has of these addresses into one of its scopes.
    pub fn catch_up(&self, addresses: Range<u64>, scope: &mut Scope, owners: impl Owners) {
        if (addresses.end - addresses.start) / CHUNK < self.chunks.len() as u64 {
            chunks_of(&addresses).for_each(|(number, _)| self.replay(number, scope, owners));
        } else {
            self.chunks.keys().for_each(|&number| self.replay(number, scope, owners));
        }
    }

    /// Leaves the chunks of these addresses to its scopes.
    pub fn spill(&mut self, addresses: &Range<u64>, scopes: &mut [Scope], owners: impl Owners) {
        for (number, _) in chunks_of(addresses) {
            if self.chunks.get(&number).is_some_and(|chunk| !chunk.entries.is_empty()) {
                scopes.iter_mut().for_each(|scope| self.replay(number, scope, owners));
            }
            self.chunks.insert(number, Chunk { entries: SmallVec::new(), is_spilled: true });
        }
    }
}
