//! Finds the heap blocks that nothing points to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use llvet_semantics::Byte;
use rustc_hash::FxHashMap;

use super::{Backend, Memory};
use crate::model::{Family, Slot, Trace};
use crate::objects::ObjectKind;
use crate::storage::Storage;

/// The unreachable blocks that one place allocated.
#[derive(Clone, Copy, Debug)]
pub struct LeakGroup {
    /// The place.
    pub made: Trace,
    /// How many there are.
    pub blocks: u64,
    /// Their total size.
    pub size: u64,
    /// The serial of the oldest.
    first: u64,
}

fn may_leak(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::Heap(Family::Malloc | Family::New | Family::NewArray | Family::Rust))
}

impl<B: Backend> Memory<B> {
    /// The blocks that neither `roots` nor any other object leads to, largest group first. Like a conservative collector,
    /// it takes any word that holds an address inside a block for a pointer to it.
    pub fn leaks(&self, roots: Vec<u64>) -> Vec<LeakGroup> {
        let mut groups = FxHashMap::default();
        for slot in self.unreached_blocks(roots) {
            let object = &self.objects[slot];
            let group = groups.entry(object.made).or_insert(LeakGroup {
                made: object.made,
                blocks: 0,
                size: 0,
                first: u64::MAX,
            });
            group.blocks += 1;
            group.size += object.extent.size;
            group.first = group.first.min(object.serial);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|group| (Reverse(group.size), group.first));
        groups
    }

    /// The total size of the live blocks from `malloc` and `new`.
    pub fn heap_in_use(&self) -> u64 {
        let objects = self.objects.live().map(|slot| &self.objects[slot]);
        objects.filter(|object| may_leak(object.kind)).map(|object| object.extent.size).sum()
    }

    fn unreached_blocks(&self, mut addresses: Vec<u64>) -> impl Iterator<Item = Slot> {
        let with_bytes = self.objects.live().filter(|&slot| self.objects[slot].kind.has_bytes());
        let (blocks, mut to_scan): (Vec<_>, Vec<_>) = with_bytes.partition(|&slot| may_leak(self.objects[slot].kind));
        let mut unreached: BTreeMap<u64, Slot> =
            blocks.into_iter().map(|slot| (self.objects[slot].extent.base, slot)).collect();
        while !unreached.is_empty() {
            for address in addresses.drain(..) {
                if let Some((&base, &slot)) = unreached.range(..=address).next_back()
                    && self.objects[slot].holds(address, 0)
                {
                    unreached.remove(&base);
                    to_scan.push(slot);
                }
            }
            let Some(slot) = to_scan.pop() else { break };
            let object = &self.objects[slot];
            if object.kind == ObjectKind::Heap(Family::Mapping) {
                let used = self.objects.pages.usage.overlapping(object.addresses());
                used.for_each(|(run, _)| self.stored_addresses(slot, run.clone(), &mut addresses));
            } else {
                self.stored_addresses(slot, object.addresses(), &mut addresses);
            }
        }
        unreached.into_values()
    }

    /// Adds the word at each address of a part of an object, if it is defined and could be an address.
    fn stored_addresses(&self, slot: Slot, part: Range<u64>, addresses: &mut Vec<u64>) {
        const PIECE: u64 = 4096;
        let width = self.layout.pointer_width.div_ceil(8).min(8) as usize;
        let mut buffer = Vec::new();
        for start in part.clone().step_by(PIECE as usize) {
            buffer.resize((part.end - start).min(PIECE + width as u64 - 1) as usize, Byte::UNWRITTEN);
            self.storage.read(self.objects.location(slot, start), &mut buffer);
            let words = buffer.windows(width).filter_map(|word| self.address_in(word));
            addresses.extend(words.filter(|address| (1..self.space.top()).contains(address)));
        }
    }

    /// The number in the bytes of a pointer, if they are defined.
    pub(super) fn address_in(&self, word: &[Byte]) -> Option<u64> {
        let append = |value: u64, byte: &Byte| value << 8 | u64::from(byte.bits);
        let fold = || if self.layout.big_endian { word.iter().fold(0, append) } else { word.iter().rfold(0, append) };
        word.iter().all(Byte::is_defined).then(fold)
    }
}
