//! Memory that may not change: `!invariant.load` and `llvm.invariant.start`.
//!
//! Read literally, `!invariant.load` forbids even the store that initialised the memory. Only later stores that
//! change it are reported.

use std::ops::Range;

use llvet_semantics::{Byte, Rule, Stop};

use super::tracking::Invariant;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Location, Slot, Storage};
use crate::trace::Trace;

/// Invariant bytes that a write covers, as they were before it.
pub(crate) struct Snapshot {
    at: Location,
    bytes: Vec<Byte>,
    promised: Trace,
}

/// An object keeps this many ranges; promises about further ones are not checked.
const MOST_INVARIANTS: usize = 256;

impl<E: Engine> Machine<'_, E> {
    pub fn declare_invariant(&mut self, slot: Slot, addresses: Range<u64>, can_end: bool) {
        let (promised, object) = (Trace::at(self.point()), &mut self.objects[slot]);
        if !object.writable || !self.options.checks.has(Rule::Invariant) {
            return;
        }
        let invariants = &mut object.tracking.get_or_insert_with(|| self.restrictions.new_tracking()).invariants;
        let touches = |old: &&mut Invariant| {
            !old.can_end
                && old.promised == promised
                && old.addresses.start <= addresses.end
                && addresses.start <= old.addresses.end
        };
        if let Some(old) = invariants.iter_mut().find(touches) {
            old.addresses = old.addresses.start.min(addresses.start)..old.addresses.end.max(addresses.end);
        } else if invariants.len() < MOST_INVARIANTS {
            invariants.push(Invariant { addresses, promised, can_end });
        }
        self.objects.refresh(slot);
    }

    /// `llvm.invariant.end`.
    pub fn end_invariant(&mut self, slot: Slot, start: u64) {
        self.objects[slot].tracking.take_if(|tracking| {
            let newest = tracking.invariants.iter().rposition(|it| it.can_end && it.addresses.start == start);
            newest.map(|index| tracking.invariants.remove(index));
            tracking.is_idle()
        });
        self.objects.refresh(slot);
    }

    pub fn invariant_bytes(&self, write: Access, location: Location) -> Vec<Snapshot> {
        let written = write.addresses();
        let invariants = self.objects[location.slot].tracking.iter().flat_map(|tracking| &tracking.invariants);
        let snapshot = |invariant: &Invariant| {
            let (start, end) = (invariant.addresses.start.max(written.start), invariant.addresses.end.min(written.end));
            (start < end).then(|| {
                let (at, mut bytes) =
                    (location.plus(start - written.start), vec![Byte::UNWRITTEN; (end - start) as usize]);
                self.storage.read(at, &mut bytes);
                Snapshot { at, bytes, promised: invariant.promised }
            })
        };
        invariants.filter_map(snapshot).collect()
    }

    pub fn check_invariants(&mut self, write: Access, before: Vec<Snapshot>) -> Result<(), Stop> {
        for Snapshot { at, bytes, promised } in before {
            let mut after = bytes.clone();
            self.storage.read(at, &mut after);
            if bytes.iter().zip(after).any(|(old, new)| old.is_defined() && (!new.is_defined() || old.bits != new.bits))
            {
                let message = format!("{} changes memory that is invariant", self.describe_access(write, at.slot));
                return self.breach(
                    Rule::Invariant,
                    message,
                    vec![self.remark(promised, "invariance is promised here")],
                );
            }
        }
        Ok(())
    }
}
