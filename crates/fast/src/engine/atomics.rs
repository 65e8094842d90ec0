//! Admission for an atomic access while threads run. The general path makes the access, and offers the switch that follows.

use llvet_memory::{Access, Location, Parts, Style, Watch};

use super::FastMachine;

/// Where an aligned access that claims nothing goes, if it is atomic, needs no record but that for races, and has no race.
pub(super) fn admit(machine: &mut FastMachine<'_>, access: &Access) -> Option<Location> {
    let Access { pointer, length, mode, style: style @ Style::Atomic(_), .. } = *access else { return None };
    let Parts { objects, races, thread, .. } = machine.memory.parts();
    let slot = objects.observer.unwatched_birth(pointer.key(), pointer.address, length, mode)?.slot();
    if !matches!(objects.observer.watch, Watch::Races(_)) || !objects[slot].is_shared() {
        return None;
    }
    let trace = machine.callers.trace(machine.module, &mut machine.thread.frames)?;
    let is_free = races.admit(objects, (thread, trace), (slot, access.addresses()), (mode, style));
    is_free.then(|| objects.location(slot, pointer.address))
}
