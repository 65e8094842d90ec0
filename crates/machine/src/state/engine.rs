//! What an engine must supply to drive the machine, and the shortcuts that it may offer.

use llvet_ir::Block;
use llvet_memory::{Access, Backend, Location, Pointer, Routine, Watched};
use llvet_semantics::{Scalar, Stop, Value};

use super::{Machine, Thread, Window};
use crate::boundary::HostFunction;
use crate::program::{CallPromises, Operand, Outline, Program, ScopeSurvey};

/// Why an engine hands control to the driver.
#[derive(Debug)]
pub enum Event {
    /// The newest frame is this host function's, and its arguments are ready.
    HostCall(HostFunction),
    /// A function returned to the host.
    Returned(Box<Value>),
    /// The exception is leaving the newest frame.
    Unwinding(Pointer),
    /// A limit, a heartbeat or another thread may be due.
    Pause,
}

/// What follows an instruction.
#[derive(Debug)]
pub enum Flow {
    /// The next one.
    Next,
    /// The newest frame's `pc` says, and the frame may be another.
    Moved,
    /// The driver.
    Event(Event),
}

/// Holds the values of parameters and instructions, and picks the next instruction.
pub trait Engine: Clone + Default + 'static {
    /// Its parts of memory.
    type Backend: Backend;
    /// One thread's.
    type Registers: Default;

    /// The engine for the program that a process starts with `exec`.
    fn for_next_program(&self) -> Self {
        Self::default()
    }

    /// Runs the current thread, whose newest frame is not the host's, until it needs the driver.
    fn run(machine: &mut Machine<'_, Self>) -> Result<Event, Stop>;

    /// Makes room for a frame above the newest one, and gives its registers and its first `pc`.
    fn open(machine: &mut Machine<'_, Self>, routine: Routine) -> Result<(Window, u32), Stop>;

    /// A parameter or result of the newest frame.
    fn get(machine: &mut Machine<'_, Self>, operand: Operand) -> Result<Value, Stop>;

    /// Assigns one.
    fn set(machine: &mut Machine<'_, Self>, operand: Operand, value: Value);

    /// The `pc` of what follows a block's phis.
    fn pc_of(machine: &Machine<'_, Self>, block: Block) -> u32;

    /// Like [`get`](Self::get), for a debugger that may ask too early.
    fn assigned(_machine: &mut Machine<'_, Self>, _operand: Operand) -> Option<Value> {
        None
    }

    /// Adds whatever a thread's registers hold that might be an address.
    fn register_words(thread: &Thread<Self::Registers>, words: &mut Vec<u64>);

    /// A copy of the running thread's registers, if the host has the memory.
    fn copy_registers(machine: &Machine<'_, Self>) -> Option<Self::Registers>;

    // The rest are shortcuts. None may change what a run does or finds, and the reference engine takes none.

    /// Takes out of a call's promises those that the callee cannot break.
    fn excuse_promises(&mut self, _: &Program<'_>, _callee: Routine, _: &mut CallPromises) {}

    /// Takes out of a function's alias scopes the accesses that can overlap no other.
    fn excuse_alias_scopes(&mut self, _: &Program<'_>, _: Routine, _: &Outline, _: &mut ScopeSurvey) {}

    /// The objects through which the running call could break its alias scopes.
    fn watched_objects(_machine: &mut Machine<'_, Self>) -> Result<Watched, Stop> {
        Ok(Watched::All)
    }

    /// Where an access goes, if the full check would grant it with no breach. It must keep the records that the full
    /// check would.
    fn admit(_machine: &mut Machine<'_, Self>, _access: &Access) -> Option<Location> {
        None
    }

    /// The scalar of this width that granted bytes hold, if they are plain data or one whole pointer.
    fn read_word(_machine: &mut Machine<'_, Self>, _at: Location, _width: u32) -> Option<Scalar> {
        None
    }

    /// Hands the caller the result of the newest frame, which is the host's and does not leave slowly, or else says no.
    fn take_host_result(_machine: &mut Machine<'_, Self>, _value: &Value) -> bool {
        false
    }
}
