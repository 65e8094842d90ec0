//! Finds the heap blocks that nothing points to at exit.

use std::collections::BTreeMap;

use llvet_semantics::{Byte, Extent, Rule};
use rustc_hash::FxHashMap;

use super::{Location, ObjectKind, Slot, Storage};
use crate::machine::{Engine, Machine};
use crate::report::bytes;
use crate::{Family, Finding, Pointer};

impl<E: Engine> Machine<'_, E> {
    /// Like a conservative collector, it takes any word that holds an address inside a block for a pointer to it.
    pub fn leaks(&mut self, host_roots: &[Pointer]) -> Vec<Finding> {
        let may_leak = |kind| matches!(kind, ObjectKind::Heap(Family::Malloc | Family::New | Family::NewArray));
        let (blocks, mut work): (Vec<_>, Vec<_>) =
            self.objects.live().partition(|&slot| may_leak(self.objects[slot].kind));
        work.retain(|&slot| !matches!(self.objects[slot].kind, ObjectKind::Code | ObjectKind::Unknown));
        let mut unreached: BTreeMap<u64, Slot> =
            blocks.into_iter().map(|slot| (self.objects.extent(slot).base, slot)).collect();
        let mut found: Vec<u64> = host_roots.iter().map(|root| root.address).collect();
        for thread in self.scheduler.others().chain([&self.thread]) {
            E::register_words(thread, &mut found);
        }
        while !unreached.is_empty() {
            for address in found.drain(..) {
                if let Some((&base, &slot)) = unreached.range(..=address).next_back()
                    && self.objects.holds(slot, address, 0)
                {
                    unreached.remove(&base);
                    work.push(slot);
                }
            }
            let Some(slot) = work.pop() else { break };
            self.stored_words(slot, &mut found);
        }

        let mut by_site = FxHashMap::default();
        for slot in unreached.into_values() {
            let (count, size, first) = by_site.entry(self.objects[slot].made).or_insert((0, 0, u64::MAX));
            (*count, *size) = (*count + 1, *size + self.objects.extent(slot).size);
            *first = self.objects[slot].serial.min(*first);
        }
        let mut groups: Vec<_> = by_site.into_iter().collect();
        groups.sort_by_key(|&(_, (_, size, first))| (std::cmp::Reverse(size), first));
        let describe = |(made, (count, size, _))| Finding {
            rule: Some(Rule::Leak),
            message: format!(
                "{} in {count} block{} allocated here cannot be reached at exit",
                bytes(size),
                if count == 1 { "" } else { "s" }
            ),
            stack: self.trace_sites(made),
            omitted_frames: 0,
            remarks: Vec::new(),
        };
        groups.into_iter().map(describe).collect()
    }

    /// Adds the defined, non-zero word at each offset of an object.
    fn stored_words(&self, slot: Slot, found: &mut Vec<u64>) {
        const PIECE: u64 = 4096;
        let extent @ Extent { size, .. } = self.objects.extent(slot);
        let width = self.pointer_width.div_ceil(8).min(8) as usize;
        let mut buffer = Vec::new();
        for start in (0..size).step_by(PIECE as usize) {
            buffer.resize((size - start).min(PIECE + width as u64 - 1) as usize, Byte::UNWRITTEN);
            self.storage.read(Location::start(slot, extent).plus(start), &mut buffer);
            for word in buffer.windows(width).filter(|word| word.iter().all(Byte::is_defined)) {
                let append = |value: u64, byte: &Byte| value << 8 | u64::from(byte.bits);
                let value = if self.big_endian { word.iter().fold(0, append) } else { word.iter().rfold(0, append) };
                found.extend((1..self.space.top()).contains(&value).then_some(value));
            }
        }
    }
}
