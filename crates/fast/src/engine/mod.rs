//! Ties the dispatch loop to the machine.

mod arguments;
mod atomics;
#[cfg(feature = "census")]
mod census;
mod host;
mod link;
mod promises;
mod register_file;
mod slow;
mod undefined;
mod values;

use std::rc::Rc;

use llvet_ir::Block;
use llvet_machine::engine::{
    CallPromises, Engine, Event, Flow, Machine, Operand, Outline, Program, ScopeSurvey, Thread, Window,
};
use llvet_memory::{Access, Claims, Location, Parts, Routine, Watched};
use llvet_report::Limit;
use llvet_semantics::{Bits, Scalar, State, Stop, Value};

use self::promises::LinkedPromises;
use self::register_file::RegisterFile;
use crate::backend::{Caller, Flat, Request, admit};
use crate::bytecode::registers::WINDOW;
use crate::bytecode::{Code, Packer};
use crate::dispatch::{self, Arrival, Core, Detours, Exit};
use crate::proofs::Proofs;
use crate::tier::Tier;
use crate::translate::{Translation, translate};

/// The engine's own state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fast {
    code: Code,
    /// By the index of the routine.
    translations: Vec<Option<Rc<Translation>>>,
    packer: Packer,
    proofs: Proofs,
    /// What links refer to by number.
    promises: Vec<Rc<LinkedPromises>>,
    /// The function that returned last. A report on the result of an indirect call names it.
    returned_from: Option<Routine>,
    tier: Option<Tier>,
    #[cfg(feature = "census")]
    census: census::Census,
}

impl Fast {
    pub fn with(tier: Tier) -> Self {
        Self { tier: Some(tier), ..Self::default() }
    }
}

type FastMachine<'m> = Machine<'m, Fast>;

/// Translates a defined function, if that has not been done.
fn translation(machine: &mut FastMachine<'_>, routine: Routine) -> Rc<Translation> {
    machine.engine.translations.resize(machine.program.global_count(), None);
    if let Some(done) = &machine.engine.translations[routine.index()] {
        return done.clone();
    }
    machine.outline(routine);
    // Translating evaluates constants, which needs the machine but never its engine.
    let mut engine = std::mem::take(&mut machine.engine);
    let translation = translate(machine, &mut engine.code, &mut engine.packer, &engine.proofs, routine);
    machine.engine = engine;
    machine.engine.translations[routine.index()].insert(Rc::new(translation)).clone()
}

/// The translation of a function that has a frame.
#[inline]
fn translated<'a>(machine: &'a FastMachine<'_>, routine: Routine) -> &'a Translation {
    machine.engine.translations[routine.index()].as_ref().expect("a running function is translated")
}

/// The newest frame's.
#[inline]
fn running<'a>(machine: &'a FastMachine<'_>) -> &'a Translation {
    translated(machine, machine.thread.top().routine)
}

/// Runs the dispatch loop from where the newest frame stands.
#[inline(always)]
fn run_operations(machine: &mut FastMachine<'_>) -> Exit {
    let top = machine.thread.top();
    let first = Arrival { pc: top.pc, start: top.window.start };
    let (runs_alone, resumes_at_once) = (machine.runs_alone(), machine.resumes_at_once());
    let Thread { frames, registers, last_entered, variadics, .. } = &mut machine.thread;
    let Parts { objects, storage, heap, has_regions, thread, stack, scopes, races, alias_logs } =
        machine.memory.parts();
    let mut core = Core {
        objects,
        planes: storage.planes(),
        code: &machine.engine.code,
        fuel: machine.steps.deadline - machine.steps.base,
        frames,
        thread,
        heap,
        has_regions,
        callers: &mut machine.callers,
        stack,
        scopes,
        races,
        alias_logs,
        last_entered,
        variadics,
        origins: &mut machine.origins,
        program: &machine.program,
        max_frames: machine.options.max_frames,
        runs_alone,
        resumes_at_once,
        room: registers.len() - WINDOW,
        returned_from: machine.engine.returned_from.unwrap_or(Routine::RUNTIME),
        detours: Detours::default(),
    };
    let (exit, pc) = match &mut machine.engine.tier {
        Some(tier) => tier.run(&mut core, registers, &machine.engine.translations, first.pc),
        None => dispatch::run(&mut core, registers, first, &mut ()),
    };
    let Core { fuel, returned_from, .. } = core;
    machine.steps.base = machine.steps.deadline - fuel;
    machine.engine.returned_from = Some(returned_from);
    machine.thread.top_mut().pc = pc;
    exit
}

impl Engine for Fast {
    type Backend = Flat;
    type Registers = RegisterFile;

    fn for_next_program(&self) -> Self {
        Self { tier: self.tier.as_ref().map(Tier::for_next_program), ..Self::default() }
    }

    fn run(machine: &mut Machine<'_, Self>) -> Result<Event, Stop> {
        loop {
            let exit = run_operations(machine);
            #[cfg(feature = "census")]
            census::count(machine, exit);
            let flow = match exit {
                Exit::Due { position } => {
                    machine.thread.top_mut().position = position;
                    return Ok(Event::Pause);
                }
                Exit::Entered { site } => {
                    promises::open(machine, site)?;
                    machine.moved_or_paused()
                }
                Exit::HostCall { site } => match host::call(machine, site)? {
                    Some(function) => return Ok(Event::HostCall(function)),
                    None => slow::take_over(machine)?,
                },
                Exit::GaveUp => slow::take_over(machine)?,
                Exit::Watched => Flow::Moved,
            };
            if let Flow::Event(event) = flow {
                return Ok(event);
            }
        }
    }

    fn open(machine: &mut Machine<'_, Self>, routine: Routine) -> Result<(Window, u32), Stop> {
        let translation = translation(machine, routine);
        let window = machine.window_above(translation.size as usize, size_of::<u64>())?;
        machine
            .thread
            .registers
            .reserve(window.end, window.start)
            .ok_or_else(|| machine.end_at_limit(Limit::HostMemory))?;
        Ok((window, translation.entry))
    }

    #[inline]
    fn get(machine: &mut Machine<'_, Self>, operand: Operand) -> Result<Value, Stop> {
        values::get(machine, operand)
    }

    #[inline]
    fn set(machine: &mut Machine<'_, Self>, operand: Operand, value: Value) {
        values::set(machine, operand, value);
    }

    fn pc_of(machine: &Machine<'_, Self>, block: Block) -> u32 {
        running(machine).block_pcs[block]
    }

    fn register_words(thread: &Thread<Self::Registers>, words: &mut Vec<u64>) {
        words.extend(thread.registers.iter().take(thread.top().window.end as usize).step_by(2));
    }

    fn copy_registers(machine: &Machine<'_, Self>) -> Option<RegisterFile> {
        machine.thread.registers.duplicate(machine.thread.top().window.end)
    }

    fn excuse_promises(&mut self, program: &Program<'_>, callee: Routine, promises: &mut CallPromises) {
        self.proofs.excuse_promises(program, callee, promises);
    }

    fn excuse_alias_scopes(
        &mut self,
        program: &Program<'_>,
        routine: Routine,
        outline: &Outline,
        survey: &mut ScopeSurvey,
    ) {
        self.proofs.excuse_alias_scopes(program, routine, outline, survey);
    }

    fn watched_objects(machine: &mut Machine<'_, Self>) -> Result<Watched, Stop> {
        promises::watched_by_running_call(machine)
    }

    #[inline(always)]
    fn admit(machine: &mut Machine<'_, Self>, access: &Access) -> Option<Location> {
        let Access { pointer, length, align, mode, style, claims } = *access;
        if claims != Claims::NONE || pointer.address & (align - 1) != 0 {
            return None;
        }
        if !style.is_ordinary() {
            return atomics::admit(machine, access);
        }
        let (depth, request) = (machine.thread.depth(), Request::new(pointer.key(), pointer.address, length));
        let Parts { objects, thread, .. } = machine.memory.parts();
        let slot = match request.has_capability(objects, mode) {
            true => request.key.slot(),
            false => admit(objects, Caller { thread, depth }, request, mode)?,
        };
        Some(objects.location(slot, pointer.address))
    }

    #[inline(always)]
    fn read_word(machine: &mut Machine<'_, Self>, at: Location, width: u32) -> Option<Scalar> {
        if machine.memory.layout().big_endian || !matches!(width, 8 | 16 | 32 | 64) {
            return None;
        }
        let (bits, key) = machine.memory.parts().storage.planes().load_sized(at.address, (width / 8) as u8)?;
        Some(Scalar {
            bits: Bits::new(width, bits.into()),
            state: key.provenance().map_or(State::Defined, State::Pointer),
        })
    }

    #[inline]
    fn take_host_result(machine: &mut Machine<'_, Self>, value: &Value) -> bool {
        host::take_result(machine, value)
    }
}
