//! The values of the newest frame, as the general path reads and writes them.

use llvet_ir::{Function, Inst, InstKind, Type};
use llvet_machine::engine::{Flow, Operand};
use llvet_memory::Point;
use llvet_report::Hop;
use llvet_semantics::{Stop, Value};

use super::{FastMachine, running};
use crate::bytecode::Reg;
use crate::bytecode::registers::undef_tag;
use crate::placement::Home;

/// The bits and the tag of a register.
#[inline]
pub(super) fn words(machine: &FastMachine<'_>, register: Reg) -> (u64, u64) {
    let at = machine.thread.top().window.start as usize + usize::from(register);
    (machine.thread.registers[at], machine.thread.registers[at + 1])
}

#[inline]
fn read(machine: &FastMachine<'_>, register: u32, ty: Type) -> Value {
    let mut words = &machine.thread.registers[(machine.thread.top().window.start + register) as usize..];
    machine.engine.packer.unpack(machine.module, ty, machine.options.vscale, &mut words)
}

#[inline]
fn write(machine: &mut FastMachine<'_>, register: u32, value: &Value) {
    let start = (machine.thread.top().window.start + register) as usize;
    machine.engine.packer.pack(value, &mut machine.thread.registers[start..]);
}

/// The first register of a value that is not folded. For an unaddressed alloca, that of its contents.
#[inline]
fn register_of(machine: &FastMachine<'_>, operand: Operand) -> u32 {
    match running(machine).homes.of(operand) {
        Home::Register(register) => register,
        home => unreachable!("{operand:?} is {home:?}"),
    }
}

#[inline]
pub(super) fn get(machine: &mut FastMachine<'_>, operand: Operand) -> Result<Value, Stop> {
    if let (Home::Folded, Operand::Inst(inst)) = (running(machine).homes.of(operand), operand) {
        return evaluate_folded(machine, inst);
    }
    let function = machine.program.function(machine.thread.top().routine);
    Ok(read(machine, register_of(machine, operand), machine.module.type_of(function, operand)))
}

#[inline]
pub(super) fn set(machine: &mut FastMachine<'_>, operand: Operand, mut value: Value) {
    // A value that is made in an unaddressed alloca has been stored by now, as far as the path of its poison goes.
    if matches!(&value, Value::Scalar(scalar) if scalar.origin().is_some())
        && let Some(&position) = running(machine).homes.stored_at.get(&operand)
    {
        let routine = machine.thread.top().routine;
        machine.origins.follow(&mut value, Point { routine, position }, Hop::Stored);
    }
    write(machine, register_of(machine, operand), &value);
}

fn evaluate_folded(machine: &mut FastMachine<'_>, inst: Inst) -> Result<Value, Stop> {
    let routine = machine.thread.top().routine;
    let function = machine.program.function(routine);
    let point = Point { routine, position: machine.running_outline().position[inst] };
    machine.on_behalf_of(point, |machine| match function[inst].kind {
        InstKind::Load { pointer, .. } => Ok(load_unaddressed(machine, pointer, function[inst].ty)),
        _ => machine.compute(function, inst),
    })
}

fn load_unaddressed(machine: &mut FastMachine<'_>, alloca: Operand, ty: Type) -> Value {
    let mut value = read(machine, register_of(machine, alloca), ty);
    machine.follow(&mut value, Hop::Loaded);
    value
}

/// The general path, but for the unaddressed allocas, which have no memory here.
pub(super) fn execute<'m>(machine: &mut FastMachine<'m>, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
    let outline = machine.running_outline();
    let is_unaddressed =
        |pointer: Operand| pointer.as_inst().is_some_and(|alloca| outline.unaddressed.contains(alloca));
    match function[inst].kind {
        InstKind::Alloca { .. } if is_unaddressed(inst.into()) => {
            let at = (machine.thread.top().window.start + register_of(machine, inst.into())) as usize;
            let tag = undef_tag(machine.origins.unwritten(machine.point()));
            machine.thread.registers[at..at + 2].copy_from_slice(&[0, tag]);
        }
        InstKind::Load { pointer, .. } if is_unaddressed(pointer) => {
            let value = load_unaddressed(machine, pointer, function[inst].ty);
            set(machine, inst.into(), value);
        }
        InstKind::Store { value, pointer, .. } if is_unaddressed(pointer) => {
            let mut value = machine.operand(value)?;
            machine.follow(&mut value, Hop::Stored);
            write(machine, register_of(machine, pointer), &value);
        }
        _ => return machine.execute(function, inst),
    }
    Ok(Flow::Next)
}
