//! The objects that `mmap` makes.
//!
//! Each is a run of pages, of which any may be unmapped. They lie above the heap, so that a reservation takes only
//! addresses; a page counts towards the limit once it is used. An object outlives its last page for a while, because
//! a program may map the same addresses again and go on with its old pointers.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use llvet_report::{Action, Allocator, Limit};
use llvet_semantics::Extent;

use rangemap::RangeSet;

use super::{Backend, Memory};
use crate::model::{Actor, Breach, Family, Pointer, Slot, Trace};
use crate::objects::{AddressSpace, Life, ObjectKind, PAGE_SIZE, Span, exactly_aligned, intersection};
use crate::storage::{Contents, Location, Storage};

/// How many addresses there are for mappings.
const ROOM: u64 = 1 << 44;
/// How many objects without pages are kept, and how large they may be together.
const MOST_VACANT: (usize, u64) = (64, 16 << 20);

#[derive(Clone, Debug)]
pub(super) struct Mappings {
    /// All the addresses that mappings may take.
    pub(super) area: Range<u64>,
    pub(super) space: AddressSpace,
    /// The addresses that have been given to stacks.
    pub(super) stacks: RangeSet<u64>,
    /// Each object by its first address, with the addresses that it keeps from others.
    by_base: BTreeMap<u64, (Slot, Span)>,
    /// The objects that have no page left, oldest first, and where each lost its last one.
    vacant: VecDeque<(Slot, Trace)>,
}

impl Mappings {
    /// None yet. They will lie as far above the heap's addresses as those do above null, so that both move together.
    pub fn new(heap: &AddressSpace) -> Self {
        let start = (heap.end() + heap.used_range().start).next_multiple_of(PAGE_SIZE);
        let area = start..start + ROOM;
        let space = AddressSpace::new(area.start, area.end);
        Self { area, space, stacks: RangeSet::new(), by_base: BTreeMap::new(), vacant: VecDeque::new() }
    }
}

impl<B: Backend> Memory<B> {
    /// Makes a mapping with no pages yet, at `address` if one is given. `None` if that is not free for mappings.
    pub fn reserve_mapping(&mut self, address: Option<u64>, size: u64, made: Trace) -> Result<Option<Pointer>, Limit> {
        self.release_vacant_mappings(address.map(|address| address..address.saturating_add(size)));
        // A page on either side keeps objects from touching.
        let length = size.checked_add(2 * PAGE_SIZE).filter(|_| !self.objects.is_full()).ok_or(Limit::AddressSpace)?;
        let (span, base) = match address {
            Some(base) => {
                let span = Span { start: base.saturating_sub(PAGE_SIZE), length };
                if !self.mappings.area.contains(&span.start) || !self.mappings.space.take_exactly(span) {
                    return Ok(None);
                }
                (span, base)
            }
            None => {
                let (span, _) = self.mappings.space.take(length).ok_or(Limit::AddressSpace)?;
                (span, exactly_aligned(span.start, PAGE_SIZE))
            }
        };
        self.widen_storage(span.end())?;
        let extent = Extent { base, size };
        let key = self.objects.create(ObjectKind::Heap(Family::Mapping), Life::Live, extent, made);
        self.storage.create(Location::start(key.slot(), extent), size, Contents::Untouched);
        self.mappings.by_base.insert(base, (key.slot(), span));
        // The kernel deals in addresses.
        self.objects.expose(key);
        self.update_openness(key.slot());
        Ok(Some(Pointer { address: base, provenance: key.provenance() }))
    }

    /// Sees to it that the storage has the addresses below `end`.
    pub(super) fn widen_storage(&mut self, end: u64) -> Result<(), Limit> {
        if end > self.storage.size() {
            let used = self.used_addresses();
            let wider = self.storage.duplicate(end.next_power_of_two(), &used);
            self.storage = wider.or_else(|| self.storage.duplicate(end, &used)).ok_or(Limit::AddressSpace)?;
        }
        Ok(())
    }

    /// The addresses that may hold something other than zeros.
    pub(super) fn used_addresses(&self) -> Vec<Range<u64>> {
        let pages = self.objects.pages.used(&self.mappings.area).into_iter().map(|(run, _)| run);
        std::iter::once(0..self.space.top()).chain(pages).collect()
    }

    /// Releases the vacant objects that are in the way of `wanted`, and the oldest if there are too many.
    fn release_vacant_mappings(&mut self, wanted: Option<Range<u64>>) {
        let (mut count, mut size) = (0, 0);
        for (slot, ended) in std::mem::take(&mut self.mappings.vacant).into_iter().rev() {
            let base = self.objects[slot].extent.base;
            let (_, span) = self.mappings.by_base[&base];
            let is_near = |wanted: &Range<u64>| {
                wanted.start < span.end() + PAGE_SIZE && span.start < wanted.end.saturating_add(PAGE_SIZE)
            };
            if count < MOST_VACANT.0 && size + span.length <= MOST_VACANT.1 && !wanted.as_ref().is_some_and(is_near) {
                (count, size) = (count + 1, size + span.length);
                self.mappings.vacant.push_front((slot, ended));
                continue;
            }
            self.mappings.by_base.remove(&base);
            self.objects.release(slot, ended);
            self.storage.destroy(slot);
            self.mappings.space.give_back(span);
        }
    }

    /// The mappings that have some of `addresses`, each with its share of them.
    pub(super) fn mappings_in(&self, addresses: &Range<u64>) -> Vec<(Slot, Range<u64>)> {
        let below_end = self.mappings.by_base.range(..addresses.end).rev();
        let shares = below_end.map(|(_, &(slot, _))| (slot, intersection(&self.objects[slot].addresses(), addresses)));
        shares.take_while(|(_, share)| !share.is_empty()).collect()
    }

    /// Notes that a mapping has a page.
    pub(super) fn occupy_mapping(&mut self, slot: Slot) {
        self.mappings.vacant.retain(|&(vacant, _)| vacant != slot);
    }

    /// Unmaps those of the pages that are in mappings. That counts as writing the ones that were used, and gives the
    /// races that it has.
    pub fn unmap(&mut self, actor: &mut dyn Actor, addresses: &Range<u64>) -> Vec<Breach> {
        let mut races = Vec::new();
        for (slot, share) in self.mappings_in(addresses) {
            if !self.objects.pages.protection.overlaps(&share) {
                continue;
            }
            for (run, _) in self.objects.pages.used(&share) {
                let (action, pointer) = (Action::Free(Allocator::Mapping), Pointer::from_address(run.start));
                races.extend(self.check_race_at_release(actor, action, pointer, slot, run));
            }
            self.discard_pages(slot, &share);
            self.objects.pages.protection.remove(share);
            self.update_openness(slot);
            if !self.objects.pages.protection.overlaps(&self.objects[slot].addresses()) {
                self.mappings.vacant.push_back((slot, actor.trace()));
            }
        }
        races
    }

    /// Where a mapping lost its last page, if it has none.
    pub(super) fn unmapped_at(&self, slot: Slot) -> Option<Trace> {
        self.mappings.vacant.iter().find(|&&(vacant, _)| vacant == slot).map(|&(_, ended)| ended)
    }
}
