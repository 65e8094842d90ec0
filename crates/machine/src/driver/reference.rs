//! The reference engine: one IR instruction at a time, each value in a place of its own, over per-byte memory.
//!
//! It overrides none of [`Engine`]'s shortcuts.

use llvet_ir::{Block, EntityRef, Inst, InstKind};
use llvet_memory::{Plain, Routine};
use llvet_report::{Outcome, Site};
use llvet_semantics::{Stop, Value};

use crate::program::Operand;
use crate::state::{Engine, Event, Flow, Machine, Thread, Window};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reference;

/// A `pc` is the position of the next instruction, or this: the running `invoke` has returned.
const AFTER_INVOKE: u32 = u32::MAX;

impl Machine<'_, Reference> {
    /// A frame holds its function's parameters, then the results of its instructions.
    fn place_of(&mut self, operand: Operand) -> Option<&mut Option<Value>> {
        let frame = *self.thread.top();
        let index = match operand {
            _ if frame.is_host() => return None,
            Operand::Param(index) => index as usize,
            Operand::Inst(inst) => self.program.function(frame.routine).params.len() + inst.index(),
            Operand::Constant(_) | Operand::Metadata(_) => return None,
        };
        self.thread.registers[frame.window.start as usize..frame.window.end as usize].get_mut(index)
    }

    /// Whether the monitor is to hear of an instruction of the newest frame.
    fn is_followed(&self, inst: Option<Inst>) -> bool {
        self.follows_steps()
            && self.program.lowering.original(Site { global: self.thread.top().routine.global(), inst }).is_none()
    }

    fn step(&mut self) -> Result<Flow, Stop> {
        let frame = *self.thread.top();
        let function = self.program.function(frame.routine);
        let position = if frame.pc == AFTER_INVOKE { frame.position } else { frame.pc };
        let inst = self.program.outline(frame.routine).order[position as usize];
        let next = match function[inst].kind {
            InstKind::Invoke { normal, .. } | InstKind::CallBr { default: normal, .. } if frame.pc == AFTER_INVOKE => {
                return self.jump(normal);
            }
            InstKind::Invoke { .. } | InstKind::CallBr { .. } => AFTER_INVOKE,
            _ => position + 1,
        };
        let top = self.thread.top_mut();
        (top.position, top.pc) = (position, next);
        self.count_instruction();
        if self.is_followed(Some(inst)) {
            let site = Site { global: frame.routine.global(), inst: Some(inst) };
            if self.notify(|monitor, state| monitor.before(site, state)).is_some_and(|flow| flow.is_break()) {
                return Err(self.end_with(Outcome::Interrupted, format_args!("interrupted")));
            }
        }
        self.execute(function, inst)
    }
}

impl Engine for Reference {
    type Backend = Plain;
    type Registers = Vec<Option<Value>>;

    fn run(machine: &mut Machine<'_, Self>) -> Result<Event, Stop> {
        loop {
            if let Flow::Event(event) = machine.step()? {
                return Ok(event);
            }
        }
    }

    fn open(machine: &mut Machine<'_, Self>, routine: Routine) -> Result<(Window, u32), Stop> {
        let function = machine.program.function(routine);
        let window = machine.window_above(function.params.len() + function.insts.len(), size_of::<Option<Value>>())?;
        machine.thread.registers.truncate(window.start as usize);
        machine.thread.registers.resize(window.end as usize, None);
        Ok((window, 0))
    }

    fn get(machine: &mut Machine<'_, Self>, operand: Operand) -> Result<Value, Stop> {
        Ok(Self::assigned(machine, operand).expect("a definition dominates its uses"))
    }

    fn set(machine: &mut Machine<'_, Self>, operand: Operand, value: Value) {
        let followed = machine.is_followed(operand.as_inst()).then(|| value.clone());
        *machine.place_of(operand).expect("only parameters and results are set") = Some(value);
        if let (Some(value), Operand::Inst(inst)) = (followed, operand) {
            let site = Site { global: machine.thread.top().routine.global(), inst: Some(inst) };
            machine.notify(|monitor, state| monitor.assigned(site, &value, state));
        }
    }

    fn pc_of(machine: &Machine<'_, Self>, block: Block) -> u32 {
        let routine = machine.thread.top().routine;
        machine.program.outline(routine).block_start[block]
            + machine.program.function(routine).phis(block).count() as u32
    }

    fn assigned(machine: &mut Machine<'_, Self>, operand: Operand) -> Option<Value> {
        machine.place_of(operand)?.clone()
    }

    fn copy_registers(machine: &Machine<'_, Self>) -> Option<Self::Registers> {
        Some(machine.thread.registers.clone())
    }

    fn register_words(thread: &Thread<Self::Registers>, words: &mut Vec<u64>) {
        for value in thread.registers.iter().take(thread.top().window.end as usize).flatten() {
            value.for_each_scalar(&mut |scalar| words.push(scalar.bits.low_u64()));
        }
    }
}
