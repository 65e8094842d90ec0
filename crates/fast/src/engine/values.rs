//! The values of the newest frame, as the general path reads and writes them.

use llvet_ir::{Function, Inst, InstKind, Type};
use llvet_machine::engine::{Flow, Operand};
use llvet_memory::Point;
use llvet_report::Hop;
use llvet_semantics::decoded::Effect;
use llvet_semantics::{Rule, Scalar, State, Stop, Value};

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
pub(super) fn put(machine: &mut FastMachine<'_>, register: Reg, words: (u64, u64)) {
    let at = machine.thread.top().window.start as usize + usize::from(register);
    (machine.thread.registers[at], machine.thread.registers[at + 1]) = words;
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

/// The first register of a value that is not folded. For a pointer to a variable, that of the variable.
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
    // A value that is made in a variable has been stored by now, as far as the path of its poison goes.
    if matches!(&value, Value::Scalar(scalar) if scalar.origin().is_some())
        && let Some(&position) = running(machine).homes.stored_at.get(&operand)
    {
        let routine = machine.thread.top().routine;
        as_stored(machine, &mut value, Point { routine, position });
    }
    write(machine, register_of(machine, operand), &value);
}

fn evaluate_folded(machine: &mut FastMachine<'_>, inst: Inst) -> Result<Value, Stop> {
    let routine = machine.thread.top().routine;
    let function = machine.program.function(routine);
    let point = Point { routine, position: machine.running_outline().position[inst] };
    machine.on_behalf_of(point, |machine| match function[inst].kind {
        InstKind::Load { pointer, .. } => Ok(load_variable(machine, pointer, function[inst].ty)),
        _ => machine.compute(function, inst),
    })
}

fn load_variable(machine: &mut FastMachine<'_>, pointer: Operand, ty: Type) -> Value {
    let mut value = read(machine, register_of(machine, pointer), ty);
    machine.follow(&mut value, Hop::Loaded);
    value
}

/// Makes a value what the store at `point` leaves in memory, whose bytes do not say which undef bits are tied together.
fn as_stored(machine: &mut FastMachine<'_>, value: &mut Value, point: Point) {
    machine.origins.follow(value, point, Hop::Stored);
    if let Value::Scalar(Scalar { state: State::Undef(undef), .. }) = value {
        undef.tied = 0;
    }
}

/// Makes the variables of an unaddressed alloca unwritten.
fn reset(machine: &mut FastMachine<'_>, alloca: Inst) {
    let (outline, frame) = (machine.running_outline().clone(), *machine.thread.top());
    let tag =
        undef_tag(machine.origins.unwritten(Point { routine: frame.routine, position: outline.position[alloca] }));
    for &variable in outline.variables.of(alloca) {
        let at = (frame.window.start + register_of(machine, variable.into())) as usize;
        machine.thread.registers[at..at + 2].copy_from_slice(&[0, tag]);
    }
}

/// The general path, but for the unaddressed allocas, which have no memory here.
pub(super) fn execute<'m>(machine: &mut FastMachine<'m>, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
    let (variables, data) = (&machine.running_outline().variables, &function[inst]);
    match data.kind {
        InstKind::Alloca { .. } if variables.at(inst.into()).is_some() => reset(machine, inst),
        InstKind::Call { .. } if let Some(alloca) = variables.marked_by(&data.kind) => {
            let starts = machine.program.effect_of(&data.kind) == Some(Effect::LifetimeStart);
            if starts && machine.options.checks.has(Rule::Lifetime) {
                reset(machine, alloca);
            }
        }
        InstKind::Load { pointer, .. } if variables.at(pointer).is_some() => {
            let mut value = load_variable(machine, pointer, data.ty);
            machine.hold_to_metadata(inst, data.ty, &mut value)?;
            set(machine, inst.into(), value);
        }
        InstKind::Store { value, pointer, .. } if variables.at(pointer).is_some() => {
            let mut value = machine.operand(value)?;
            as_stored(machine, &mut value, machine.point());
            write(machine, register_of(machine, pointer), &value);
        }
        _ => return machine.execute(function, inst),
    }
    Ok(Flow::Next)
}
