//! The arguments that a call passes in memory: `byval` copies, and variadic ones.

use llvet_machine::engine::VariadicPlan;
use llvet_memory::{Content, Key, Location, ObjectKind, Point, Pointer};
use llvet_semantics::Stop;

use super::{FastMachine, values};
use crate::bytecode::{ByValue, VariadicCall};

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

/// Lays out the variadic arguments of the newest frame.
pub(super) fn lay_out(machine: &mut FastMachine<'_>, variadic: &VariadicCall, call: Point) -> Result<(), Stop> {
    let mut reserve = |size| {
        machine.on_behalf_of(call, |it| it.reserve_arguments(ObjectKind::Variadic, size, VariadicPlan::ALIGN, call))
    };
    let [registers, overflow] = variadic.plan.sizes();
    let (areas, thread) = ([reserve(registers)?, reserve(overflow)?], &mut machine.thread);
    thread.variadics.open(&thread.frames, &variadic.plan, areas);
    variadic.fill(
        &mut machine.memory.parts().storage.planes(),
        &thread.registers[thread.top().window.start as usize..],
        areas,
    );
    Ok(())
}
