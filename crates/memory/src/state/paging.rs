//! The pages of mappings: the check of an access to them, and what a kernel may do with them.

use std::ops::Range;

use llvet_report::{Limit, Mode};
use llvet_semantics::{Byte, Note};

use super::{Backend, Memory};
use crate::model::{Access, Breach, Family, Pointer, Slot};
use crate::objects::{Life, Mirror, ObjectKind, PAGE_SIZE, Protection, Usage, intersection};
use crate::storage::Storage;

/// What a kernel does with pages. None of it is an access of the program's.
///
/// Every range is of whole pages, unless a method says otherwise. What lies in no mapping is passed over.
pub trait Paging {
    /// A pointer to the first of the addresses, if one mapping has them all. Its pages need not be mapped.
    fn mapping_of(&self, addresses: &Range<u64>) -> Option<Pointer>;

    /// Whether some of the addresses are among those of the globals, the heap and the stacks.
    fn is_ordinary(&self, addresses: &Range<u64>) -> bool;

    /// Sets what pages allow. Those that were not mapped now are, and hold zeros.
    fn protect(&mut self, addresses: &Range<u64>, protection: Protection);

    /// The same for `length` bytes of a heap block or a global. Gives `false` if the pointer is to anything else, or
    /// the pages are not its alone, unless nothing would change.
    fn protect_object(&mut self, start: Pointer, length: u64, protection: Protection) -> bool;

    /// Takes pages for written, so that no write to them has to be noted.
    fn commit(&mut self, addresses: &Range<u64>);

    /// Makes pages hold zeros and cost nothing.
    fn discard(&mut self, addresses: &Range<u64>);

    /// Makes any run of bytes hold `bytes`. A byte that has its value already keeps its state. Says whether any changed.
    fn load(&mut self, address: u64, bytes: &[u8]) -> bool;

    /// The values of any run of bytes in one mapping. The pointers among them are exposed.
    fn save(&mut self, addresses: &Range<u64>) -> Vec<u8>;

    /// The pages that may hold something other than zeros.
    fn used(&self, addresses: &Range<u64>) -> Vec<Range<u64>>;

    /// The pages that may have been written since they were mapped, discarded or marked as clean.
    fn dirty(&self, addresses: &Range<u64>) -> Vec<Range<u64>>;

    /// The other parts of any run of bytes.
    fn unwritten(&self, addresses: &Range<u64>) -> Vec<Range<u64>>;

    /// See [`dirty`](Self::dirty).
    fn mark_clean(&mut self, addresses: &Range<u64>);

    /// Copies pages, with their state, to unused ones of one mapping.
    fn copy_pages(&mut self, from: &Range<u64>, to: u64);

    /// Replaces the list of pages that show the same bytes as others.
    fn set_mirrors(&mut self, mirrors: Vec<Mirror>);

    /// Exposes every object if `bytes`, which come from another process, could hold the address of one.
    fn expose_if_addressed(&mut self, bytes: &[u8]);
}

impl<B: Backend> Memory<B> {
    /// Checks an access to an object that is not open to it as a whole, and notes a write.
    #[cold]
    pub(super) fn check_pages(&mut self, access: &Access, slot: Slot) -> Result<(), Box<Breach>> {
        let addresses = access.addresses();
        if let Some(problem) = self.objects.pages.objection(&addresses, access.mode) {
            return Err(Box::new(Breach { other: self.unmapped_at(slot), ..Breach::of(access, slot, problem) }));
        }
        if access.mode == Mode::Write {
            self.use_pages(slot, &addresses, Usage::Dirty);
        }
        Ok(())
    }

    /// Whether the byte at `pointer` may be written.
    pub fn is_writable(&mut self, pointer: Pointer) -> bool {
        let byte = pointer.address..pointer.address.saturating_add(1);
        self.object_of(pointer).map(|slot| &self.objects[slot]).is_some_and(|object| {
            let is_open = object.open_to == Protection::ReadWrite;
            object.writable && (is_open || self.objects.pages.objection(&byte, Mode::Write).is_none())
        })
    }

    /// The limit on memory, if the use of pages has exceeded it.
    #[inline]
    pub fn exceeded_limit(&self) -> Option<Limit> {
        (self.space.in_use() > self.limit).then_some(Limit::Memory(self.limit))
    }

    /// Counts the pages that hold `bytes` as used. One that is dirty stays so.
    fn use_pages(&mut self, slot: Slot, bytes: &Range<u64>, usage: Usage) {
        let pages = bytes.start / PAGE_SIZE * PAGE_SIZE..bytes.end.next_multiple_of(PAGE_SIZE);
        let pages = intersection(&pages, &self.objects[slot].addresses());
        let table = &mut self.objects.pages.usage;
        for unused in Vec::from_iter(table.gaps(&pages)) {
            self.space.charge(unused.end - unused.start);
            table.insert(unused, usage);
        }
        if usage == Usage::Dirty {
            table.insert(pages, usage);
        }
        self.update_openness(slot);
    }

    pub(super) fn discard_pages(&mut self, slot: Slot, addresses: &Range<u64>) {
        for (run, _) in self.objects.pages.used(addresses) {
            self.storage.clear(self.objects.location(slot, run.start), run.end - run.start);
            self.space.refund(run.end - run.start);
            self.objects.pages.usage.remove(run);
        }
    }

    /// Works out anew what all the pages of an object allow.
    pub(super) fn update_openness(&mut self, slot: Slot) {
        let (pages, addresses) = (&self.objects.pages, self.objects[slot].addresses());
        let open_to = match [Mode::Read, Mode::Write].map(|mode| pages.are_open(&addresses, mode)) {
            [_, true] => Protection::ReadWrite,
            [true, _] => Protection::Read,
            _ => Protection::None,
        };
        self.objects.change(slot, |object| object.open_to = open_to);
    }

    /// Drops the protection of a heap block that is being freed.
    #[cold]
    pub(super) fn forget_pages(&mut self, slot: Slot) {
        let addresses = self.objects[slot].addresses();
        self.objects.pages.protection.remove(addresses.clone());
        self.objects.pages.usage.remove(addresses);
    }

    /// Copies what was just written to the other pages that show it.
    #[cold]
    pub(super) fn reflect_write(&mut self, slot: Slot, written: &Range<u64>) {
        for (from, to) in self.objects.pages.reflections(written) {
            for (target, share) in self.mappings_in(&(to..to + (from.end - from.start))) {
                let source = self.objects.location(slot, from.start + (share.start - to));
                self.use_pages(target, &share, Usage::Clean);
                self.storage.copy(self.objects.location(target, share.start), source, share.end - share.start);
            }
        }
    }

    /// Makes the bytes at `address`, which lie in one page, hold `bytes`. Says whether any changed.
    fn load_in_page(&mut self, slot: Slot, address: u64, bytes: &[u8]) -> bool {
        let (at, addresses) = (self.objects.location(slot, address), address..address + bytes.len() as u64);
        if !self.objects.pages.usage.contains_key(&address) {
            if bytes == &[0; PAGE_SIZE as usize][..bytes.len()] {
                return false;
            }
            self.use_pages(slot, &addresses, Usage::Clean);
        }
        let plain = self.storage.plain_data(at, bytes.len() as u64);
        if plain.len() == bytes.len() {
            let differs = plain != bytes;
            if differs {
                self.storage.write_data(at, bytes);
            }
            return differs;
        }
        let mut held = vec![Byte::UNWRITTEN; bytes.len()];
        self.storage.read(at, &mut held);
        let mut differs = false;
        // What another process stored cannot be told from an undefined byte of the same value. So a word that has
        // changed at all is taken whole, and only a pointer that is still the same keeps its state.
        for (offset, (old, new)) in (0..).step_by(8).zip(held.chunks(8).zip(bytes.chunks(8))) {
            let is_same = old.iter().map(|byte| byte.bits).eq(new.iter().copied());
            if !is_same || !old.iter().all(Byte::is_defined) {
                self.storage.write_data(at.plus(offset), new);
            }
            differs |= !is_same;
        }
        differs
    }
}

impl<B: Backend> Paging for Memory<B> {
    fn mapping_of(&self, addresses: &Range<u64>) -> Option<Pointer> {
        let (slot, _) = self.mappings_in(addresses).into_iter().find(|(_, share)| share == addresses)?;
        Some(Pointer { address: addresses.start, provenance: self.objects.birth_key(slot).provenance() })
    }

    fn is_ordinary(&self, addresses: &Range<u64>) -> bool {
        !intersection(addresses, &self.space.used_range()).is_empty() || self.mappings.stacks.overlaps(addresses)
    }

    fn protect(&mut self, addresses: &Range<u64>, protection: Protection) {
        for (slot, share) in self.mappings_in(addresses) {
            self.objects.pages.protection.insert(share, protection);
            self.occupy_mapping(slot);
            self.update_openness(slot);
        }
    }

    fn protect_object(&mut self, start: Pointer, length: u64, protection: Protection) -> bool {
        let addresses = start.address..start.address.saturating_add(length);
        let Some(slot) = self.object_of(start).or_else(|| self.objects.any_at(start.address)) else { return false };
        let object = &self.objects[slot];
        let is_protected = self.objects.pages.protection.overlaps(&addresses);
        if protection == Protection::ReadWrite && !is_protected {
            return object.writable;
        }
        let may_protect = match object.kind {
            ObjectKind::Heap(family) => family.is_manual() && family != Family::Mapping,
            ObjectKind::Global => !self.unusual_spans.contains_key(&slot),
            _ => false,
        };
        if !may_protect || object.life != Life::Live || !object.holds(start.address, length) {
            return false;
        }
        let whole = object.addresses();
        if !is_protected {
            self.objects.pages.protection.insert(whole.clone(), Protection::ReadWrite);
            self.objects.pages.usage.insert(whole, Usage::Dirty);
        }
        self.objects.pages.protection.insert(addresses, protection);
        self.update_openness(slot);
        if self.objects[slot].open_to == Protection::ReadWrite {
            self.forget_pages(slot);
        }
        true
    }

    fn commit(&mut self, addresses: &Range<u64>) {
        for (slot, share) in self.mappings_in(addresses) {
            // What does not fit may still be used in part.
            if self.space.in_use().saturating_add(share.end - share.start) <= self.limit / 2 {
                self.use_pages(slot, &share, Usage::Dirty);
            }
        }
    }

    fn discard(&mut self, addresses: &Range<u64>) {
        for (slot, share) in self.mappings_in(addresses) {
            self.discard_pages(slot, &share);
            self.update_openness(slot);
        }
    }

    fn load(&mut self, address: u64, bytes: &[u8]) -> bool {
        let mut has_changed = false;
        for (slot, mut share) in self.mappings_in(&(address..address + bytes.len() as u64)) {
            while !share.is_empty() {
                let end = (share.start + 1).next_multiple_of(PAGE_SIZE).min(share.end);
                let part = &bytes[(share.start - address) as usize..(end - address) as usize];
                has_changed |= self.load_in_page(slot, share.start, part);
                share.start = end;
            }
        }
        has_changed
    }

    fn save(&mut self, addresses: &Range<u64>) -> Vec<u8> {
        let Some((slot, share)) = self.mappings_in(addresses).pop() else { return Vec::new() };
        let (at, length) = (self.objects.location(slot, share.start), share.end - share.start);
        let mut bits = self.storage.plain_data(at, length).to_vec();
        let mut rest = vec![Byte::UNWRITTEN; length as usize - bits.len()];
        self.storage.read(at.plus(bits.len() as u64), &mut rest);
        for byte in rest {
            if let Note::Pointer { provenance, .. } = byte.note {
                self.expose(Some(provenance));
            }
            bits.push(byte.bits);
        }
        bits
    }

    fn used(&self, addresses: &Range<u64>) -> Vec<Range<u64>> {
        self.objects.pages.used(addresses).into_iter().map(|(run, _)| run).collect()
    }

    fn dirty(&self, addresses: &Range<u64>) -> Vec<Range<u64>> {
        let runs = self.objects.pages.used(addresses).into_iter();
        runs.filter(|&(_, usage)| usage == Usage::Dirty).map(|(run, _)| run).collect()
    }

    fn unwritten(&self, addresses: &Range<u64>) -> Vec<Range<u64>> {
        self.objects.pages.unwritten(addresses)
    }

    fn mark_clean(&mut self, addresses: &Range<u64>) {
        for (slot, share) in self.mappings_in(addresses) {
            self.dirty(&share).into_iter().for_each(|run| self.objects.pages.usage.insert(run, Usage::Clean));
            self.update_openness(slot);
        }
    }

    fn copy_pages(&mut self, from: &Range<u64>, to: u64) {
        let Some((target, _)) = self.mappings_in(&(to..to + (from.end - from.start))).pop() else { return };
        for (slot, share) in self.mappings_in(from) {
            for (run, usage) in self.objects.pages.used(&share) {
                let (start, length) = (to + (run.start - from.start), run.end - run.start);
                self.use_pages(target, &(start..start + length), usage);
                self.storage.copy(self.objects.location(target, start), self.objects.location(slot, run.start), length);
            }
        }
    }

    fn set_mirrors(&mut self, mirrors: Vec<Mirror>) {
        let old = std::mem::replace(&mut self.objects.pages.mirrors, mirrors.clone());
        for mirror in old.iter().chain(&mirrors) {
            self.mappings_in(&mirror.addresses).into_iter().for_each(|(slot, _)| self.update_openness(slot));
        }
    }

    fn expose_if_addressed(&mut self, bytes: &[u8]) {
        let (words, _) = bytes.as_chunks::<8>();
        let from_bytes = if self.layout.big_endian { u64::from_be_bytes } else { u64::from_le_bytes };
        if words.iter().any(|&word| self.space.used_range().contains(&from_bytes(word))) {
            let addressed = self.objects.live().filter(|&slot| self.objects[slot].kind != ObjectKind::Unaddressed);
            Vec::from_iter(addressed).into_iter().for_each(|slot| self.objects.expose(self.objects.birth_key(slot)));
        }
    }
}
