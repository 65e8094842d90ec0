//! The fast engine: each function is translated at its first call to register operations over flat memory.
//!
//! `plan` decides which instructions need no operation of their own, `allocate` gives the rest registers, and
//! `translate` emits the operations. `dispatch` runs them for as long as nothing is unusual, and `slow` deals with why
//! it stopped, mostly by running one IR instruction as the reference engine would.

mod access;
mod allocate;
#[cfg(feature = "census")]
mod census;
mod coalesce;
mod dispatch;
mod frames;
mod host_link;
mod lanes;
mod link;
mod op;
mod plan;
mod registers;
mod slow;
mod speculation;
mod translate;

use std::rc::Rc;

use llvet_ir::{Block, Inst, InstKind, SecondaryMap};
use llvet_semantics::{Stop, Value, evaluate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::allocate::{Home, Homes};
use self::host_link::HostSite;
use self::link::{Check, Link, LinkedSite};
use self::op::{Lanes, Op};
use self::registers::{Packer, WINDOW};
use self::speculation::Speculated;
use crate::analysis::{Operand, ScopedAccess};
use crate::execute::{CallPromises, Event};
use crate::machine::{Engine, Machine};
use crate::memory::FlatStorage;
use crate::origins::Step;
use crate::thread::{Thread, Window};
use crate::trace::{Point, Routine};

/// What the general path does for an operation that gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fallback {
    /// Runs the whole instruction.
    Execute,
    /// The instruction has run: applies what is promised of its result.
    CheckResult,
}

/// Maps an operation back to its instruction.
#[derive(Clone, Copy, Debug)]
struct Source {
    position: u32,
    /// The operation that follows all of the instruction's. For a jump, the position that it lands on.
    next: u32,
    fallback: Fallback,
}

/// One way out of a `switch` or `indirectbr`.
#[derive(Clone, Copy, Debug, Default)]
struct Edge {
    case: u64,
    target: u32,
    steps: i32,
    position: u32,
}

/// The translated functions, end to end, with the tables that their operations index.
#[derive(Debug, Default)]
struct Code {
    ops: Vec<Op>,
    sources: Vec<Source>,
    pool: Vec<[u64; 2]>,
    /// Registers, or with [`POOLED`] entries of the pool: the arguments of calls and the lanes of shuffles.
    operands: Vec<u32>,
    edges: Vec<Edge>,
    lanes: Vec<Lanes>,
    checks: Vec<Check>,
    sites: Vec<LinkedSite>,
    host_sites: Vec<HostSite>,
    /// Each with its length in bytes, unless a register has that.
    scoped: Vec<(ScopedAccess, u32)>,
    speculated: Vec<Speculated>,
}

const POOLED: u32 = 1 << 31;

/// A translated function.
#[derive(Debug)]
struct Translation {
    entry: u32,
    /// The words of its frame.
    size: u32,
    homes: Homes,
    block_pcs: SecondaryMap<Block, u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Fast {
    code: Code,
    /// By the index of the routine.
    translations: Vec<Option<Rc<Translation>>>,
    packer: Packer,
    /// How each site calls each address; `None` if by the general path.
    links: FxHashMap<(u32, u64), Option<Link>>,
    promises: Vec<Rc<CallPromises>>,
    #[cfg(feature = "census")]
    census: census::Census,
}

impl Machine<'_, Fast> {
    fn translation(&mut self, routine: Routine) -> Rc<Translation> {
        self.engine.translations.resize(self.facts.len(), None);
        if let Some(done) = &self.engine.translations[routine.index()] {
            return done.clone();
        }
        let translation = Rc::new(translate::translate(self, routine));
        self.engine.translations[routine.index()].insert(translation).clone()
    }

    /// The newest frame's.
    #[inline]
    fn running(&self) -> &Translation {
        self.engine.translations[self.thread.top().routine.index()].as_ref().expect("a running function is translated")
    }

    #[inline]
    fn read_register(&self, register: u32, ty: llvet_ir::Type) -> Value {
        let mut words = &self.thread.registers[(self.thread.top().window.start + register) as usize..];
        self.engine.packer.unpack(self.module, ty, self.options.vscale, &mut words)
    }

    #[inline]
    fn write_register(&mut self, register: u32, value: &Value) {
        let start = (self.thread.top().window.start + register) as usize;
        self.engine.packer.pack(value, &mut self.thread.registers[start..]);
    }

    /// The variable that a private alloca became.
    fn variable(&self, alloca: Operand) -> u32 {
        match self.running().homes.of(alloca) {
            Home::Register(register) => register,
            home => unreachable!("a private alloca has a register, not {home:?}"),
        }
    }

    /// Evaluates an instruction that was folded into its users.
    fn evaluate_sunk(&mut self, inst: Inst) -> Result<Value, Stop> {
        let routine = self.thread.top().routine;
        let (module, function) = (self.module, self.function(routine));
        let outer = self.evaluating_for.replace(Point { routine, position: self.facts_of(routine).position[inst] });
        let value = match &function[inst].kind {
            &InstKind::Load { pointer, .. } => self.load_variable(pointer, function[inst].ty),
            kind => {
                let mut operands = SmallVec::<[Value; 3]>::new();
                for operand in kind.operands() {
                    operands.push(self.operand(operand)?);
                }
                evaluate(self, module, function, inst, &operands)?
            }
        };
        self.evaluating_for = outer;
        Ok(value)
    }

    fn load_variable(&mut self, alloca: Operand, ty: llvet_ir::Type) -> Value {
        let mut value = self.read_register(self.variable(alloca), ty);
        self.follow(&mut value, Step::Loaded);
        value
    }

    /// Makes the thread's registers reach a whole window past `end`.
    fn reserve_registers(&mut self, end: u32) {
        let (registers, needed) = (&mut self.thread.registers, end as usize + WINDOW);
        if registers.len() < needed {
            // A fresh vector is zeroed lazily, which growing in place is not.
            let mut larger = vec![0; needed + needed / 2];
            let used = (self.thread.frames.last().map_or(0, |frame| frame.window.end) as usize).min(registers.len());
            larger[..used].copy_from_slice(&registers[..used]);
            *registers = larger;
        }
    }
}

impl Engine for Fast {
    type Storage = FlatStorage;
    type Registers = Vec<u64>;

    fn run(machine: &mut Machine<'_, Self>) -> Result<Event, Stop> {
        loop {
            let exit = dispatch::dispatch(machine);
            #[cfg(feature = "census")]
            machine.count_exit(exit);
            if let Some(event) = machine.handle(exit)? {
                return Ok(event);
            }
        }
    }

    fn open(machine: &mut Machine<'_, Self>, routine: Routine) -> Result<(Window, u32), Stop> {
        let translation = machine.translation(routine);
        let window = machine.window_above(translation.size as usize, size_of::<u64>())?;
        machine.reserve_registers(window.end);
        Ok((window, translation.entry))
    }

    #[inline]
    fn get(machine: &mut Machine<'_, Self>, operand: Operand) -> Result<Value, Stop> {
        match (machine.running().homes.of(operand), operand) {
            (Home::Register(register), _) => {
                let function = machine.function(machine.thread.top().routine);
                Ok(machine.read_register(register, machine.module.type_of(function, operand)))
            }
            (Home::Sunk, Operand::Inst(inst)) => machine.evaluate_sunk(inst),
            (home, _) => unreachable!("{operand:?} is at {home:?}"),
        }
    }

    #[inline]
    fn set(machine: &mut Machine<'_, Self>, operand: Operand, mut value: Value) {
        let homes = &machine.running().homes;
        let Home::Register(register) = homes.of(operand) else { unreachable!("{operand:?} has no register") };
        if matches!(&value, Value::Scalar(scalar) if scalar.origin().is_some())
            && let Some(&position) = homes.stored_at.get(&operand)
        {
            let routine = machine.thread.top().routine;
            machine.origins.follow(&mut value, Point { routine, position }, Step::Stored);
        }
        machine.write_register(register, &value);
    }

    #[inline]
    fn take_host_result(machine: &mut Machine<'_, Self>, value: &Value) -> bool {
        machine.take_host_result(value)
    }

    fn pc_of(machine: &Machine<'_, Self>, block: Block) -> u32 {
        machine.running().block_pcs[block]
    }

    fn register_words(thread: &Thread<Self::Registers>, words: &mut Vec<u64>) {
        words.extend(thread.registers.iter().take(thread.top().window.end as usize).step_by(2));
    }
}
