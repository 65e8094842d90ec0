//! The arguments that a call passes in memory: `byval` copies, and variadic ones.

use llvet_machine::engine::{VariadicPlace, VariadicPlan};
use llvet_memory::{Content, Key, Location, Mode, ObjectKind, Point, Pointer};
use llvet_semantics::Stop;

use super::{FastMachine, values};
use crate::backend::Request;
use crate::bytecode::{ByValue, Reg};

/// Points an argument of the newest frame at a copy of its own.
pub(super) fn copy(
    machine: &mut FastMachine<'_>,
    ByValue { register, size, align }: ByValue,
    call: Point,
) -> Result<(), Stop> {
    let ((address, tag), size) = (values::words(machine, register), size.into());
    let slot =
        machine.memory.object_of(Pointer { address, provenance: Key(tag).provenance() }).expect("it has been read");
    let copy = machine.reserve_arguments(ObjectKind::ByValue, size, align.into(), call)?;
    let objects = machine.memory.objects();
    let (source, made) = (objects.location(slot, address), objects[slot].made.point);
    let start = Location { slot: copy.key().slot(), offset: 0, address: copy.address };
    machine.memory.overwrite(start, size, Content::Copy(Some(source), &[]));
    machine.memory.parts().storage.name_unwritten(copy.address, size, || machine.origins.unwritten(made));
    values::put(machine, register, (copy.address, copy.key().0));
    Ok(())
}

/// Lays out the variadic arguments of the newest frame, which are defined and lie in the registers from `first` on.
pub(super) fn lay_out(machine: &mut FastMachine<'_>, plan: &VariadicPlan, first: Reg, call: Point) -> Result<(), Stop> {
    let areas = machine.on_behalf_of(call, |machine| machine.open_variadic(plan, call))?;
    let registers = &machine.thread.registers[machine.thread.top().window.start as usize + usize::from(first)..];
    let mut planes = machine.memory.parts().storage.planes();
    for (&VariadicPlace { area, offset, size }, &[bits, tag]) in plan.places.iter().zip(registers.as_chunks().0) {
        planes.store_sized(areas[area].address + offset, size, bits, Key(tag)).expect("a slot takes any defined word");
    }
    Ok(())
}

/// `llvm.va_start`, unless the general path must do it.
pub(super) fn start_list(machine: &mut FastMachine<'_>, list: Reg) -> Option<()> {
    let ((address, tag), words) = (values::words(machine, list), machine.started_list()?);
    let parts = machine.memory.parts();
    let request = Request::new(Key(tag), address, 8 * words.len() as u64);
    request.has_capability(parts.objects, Mode::Write).then_some(())?;
    let (mut planes, addresses) = (parts.storage.planes(), (address..).step_by(8));
    words.iter().zip(addresses).try_for_each(|(word, address)| planes.store::<8>(address, word.address, word.key()))
}
