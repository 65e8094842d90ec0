//! The state of a run, and how it reports what it finds.

mod actor;
mod callers;
mod context;
mod coverage;
mod describe;
mod engine;
mod findings;
mod image;
mod inspector;
mod library_call;
mod origins;
mod process;
mod scheduler;
mod suppression;
mod thread;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

pub use engine::{Engine, Event, Flow};
pub(crate) use findings::FRAMES_SHOWN;
pub(crate) use image::{Binding, Image, NativeFrames, PlacedSection, SectionMember};
pub(crate) use library_call::PointerArgument;
use llvet_ir::{Function, Inst, Module};
use llvet_memory::{Memory, Point, Promise, Routine, ThreadId};
use llvet_report::{Hop, Outcome, Remark};
use llvet_semantics::{Stop, Value};
pub(crate) use origins::{DeferredLoad, Node};
pub use origins::{OperandNote, Origins};
pub(crate) use process::ParkedProcess;
use rustc_hash::FxHashMap;
pub(crate) use scheduler::Scheduler;
pub(crate) use thread::{
    ActiveStatepoint, GroupValue, Interrupted, JumpTarget, Status, VariadicArguments, VariadicCursor,
};
pub use thread::{Cleanup, Frame, Thread, Variadics, Window};

pub use self::callers::CallerTable;
use self::coverage::Counters;
use self::findings::Findings;
use self::library_call::LibraryCall;
use crate::boundary::{Choices, Inspector, Monitor, Options};
use crate::program::{CallPromises, CallSite, Outline, Program};

/// A run in progress.
pub struct Machine<'m, E: Engine> {
    /// The module, with its statepoints lowered.
    pub module: &'m Module,
    /// The settings.
    pub options: &'m Options,
    /// What is known of the module.
    pub program: Program<'m>,
    /// Where its globals lie.
    pub image: Image,
    /// Its memory.
    pub memory: Memory<E::Backend>,
    /// The running thread.
    pub thread: Thread<E::Registers>,
    /// Where its poison and undef came from.
    pub origins: Origins,
    /// The count of its steps.
    pub steps: StepCounter,
    /// The call that the host is about to get, or is running.
    pub library_call: LibraryCall,
    /// The engine's own state.
    pub engine: E,

    pub(crate) scheduler: Scheduler<E::Registers>,
    pub(crate) findings: Findings,
    counters: Counters,
    pub(crate) choices: &'m mut dyn Choices,
    /// Whose approximations the run gets, once it has asked for one.
    chosen_processor: Option<u64>,
    /// Absent while it is being called.
    monitor: Option<&'m mut dyn Monitor>,
    /// The lists of callers that traces name.
    pub callers: CallerTable,
    /// Stands in for the running instruction while something is evaluated on behalf of another.
    evaluating_for: Option<Point>,
    /// What each call tracks when it reaches each callee.
    call_promises: FxHashMap<(Point, Routine), Rc<CallPromises>>,
    /// The `type_info` addresses that have a selector, which is the index plus one.
    pub(crate) type_ids: Vec<u64>,
    pub(crate) jump_targets_made: u64,
    /// For each thread, the rising times at which it has released something during a `nosync` call.
    pub(crate) nosync_releases: BTreeMap<ThreadId, Vec<(Range<u32>, Promise)>>,
    /// Where the running process was made, unless it is the first.
    pub(crate) birth: Option<Remark>,
    /// Names the input that a fuzz harness is running on.
    pub(crate) fuzz_input: Option<Remark>,
    /// The steps that other processes have executed.
    steps_of_others: u64,
}

/// Counts steps so that only a jump or a call has to.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepCounter {
    /// The steps executed, less the position in the newest frame.
    pub base: i64,
    /// A backward jump or a call pauses once `base` has reached this.
    pub deadline: i64,
}

impl<'m, E: Engine> Machine<'m, E> {
    pub(crate) fn new(
        program: Program<'m>,
        memory: Memory<E::Backend>,
        choices: &'m mut dyn Choices,
        monitor: &'m mut dyn Monitor,
    ) -> Self {
        Self {
            module: program.module,
            options: program.options,
            program,
            image: Image::default(),
            memory,
            thread: Thread::new(ThreadId(0), Status::Running),
            origins: Origins::default(),
            steps: StepCounter::default(),
            engine: E::default(),
            scheduler: Scheduler::default(),
            library_call: LibraryCall::default(),
            findings: Findings::default(),
            counters: Counters::default(),
            chosen_processor: None,
            choices,
            monitor: Some(monitor),
            callers: CallerTable::default(),
            evaluating_for: None,
            call_promises: FxHashMap::default(),
            type_ids: Vec::new(),
            jump_targets_made: 0,
            nosync_releases: BTreeMap::new(),
            birth: None,
            fuzz_input: None,
            steps_of_others: 0,
        }
    }

    /// The width of a pointer in bits.
    #[inline]
    pub fn pointer_width(&self) -> u32 {
        self.memory.layout().pointer_width
    }

    /// The running instruction. In a host function, that is the call that reached it.
    #[inline]
    pub fn point(&self) -> Point {
        self.evaluating_for.unwrap_or_else(|| thread::running_point(&self.thread.frames))
    }

    /// Runs `work` as if the instruction at `point` were the running one.
    #[inline]
    pub fn on_behalf_of<T>(&mut self, point: Point, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.evaluating_for.replace(point);
        let result = work(self);
        self.evaluating_for = outer;
        result
    }

    /// The running instruction, with its function.
    pub(crate) fn instruction(&self) -> Option<(&'m Function, Inst)> {
        self.program.instruction_at(self.point())
    }

    /// The call that the frame at `depth` is making, unless that is the host's frame.
    pub fn call_site_at(&self, depth: u32) -> Option<CallSite<'m>> {
        self.program.call_site_at(self.thread.frames[depth as usize].point())
    }

    /// The outline of the newest frame's function, which is not the host's.
    #[inline]
    pub fn running_outline(&self) -> &Rc<Outline> {
        self.program.outline(self.thread.top().routine)
    }

    /// The outline of a defined function.
    pub fn outline(&mut self, routine: Routine) -> Rc<Outline> {
        self.program.prepare(routine, |program, outline, survey| {
            self.engine.excuse_alias_scopes(program, routine, outline, survey);
        })
    }

    /// What the running call must track when it reaches a defined function. A call by the host has no site.
    pub fn call_promises(&mut self, site: Option<CallSite<'m>>, callee: Routine) -> Rc<CallPromises> {
        let call = (if site.is_some() { self.point() } else { Point::NONE }, callee);
        if let Some(known) = self.call_promises.get(&call) {
            return known.clone();
        }
        self.outline(callee);
        let mut promises = self.program.call_promises(site, callee);
        self.engine.excuse_promises(&self.program, callee, &mut promises);
        promises.settle();
        self.call_promises.entry(call).or_insert(Rc::new(promises)).clone()
    }

    /// The instructions executed so far, the running one included.
    pub(crate) fn step_count(&self) -> u64 {
        (self.steps.base + self.thread.top().reached()) as u64
    }

    /// Nanoseconds since the run began: one a step, and those skipped while every thread slept.
    pub(crate) fn clock(&self) -> u64 {
        self.step_count().saturating_add(self.scheduler.skipped)
    }

    /// Adds the running instruction to the path of any poison or undef in `value`.
    #[inline]
    pub fn follow(&mut self, value: &mut Value, hop: Hop) {
        let point = self.point();
        self.origins.follow(value, point, hop);
    }

    /// Whether every choice of this kind takes option 0 and leaves no trace, so that it need not be offered.
    pub fn is_settled(&self, choice: llvet_semantics::Choice) -> bool {
        self.choices.is_settled(choice)
    }

    pub(crate) fn follows_steps(&self) -> bool {
        self.monitor.as_ref().is_some_and(|monitor| monitor.follows_steps())
    }

    /// Lets the monitor see how far the run is, and stop it.
    #[cold]
    pub(crate) fn heartbeat(&mut self) -> Result<(), Stop> {
        match self.notify(|monitor, state| monitor.progress(state.steps())) {
            Some(ControlFlow::Break(())) => Err(self.end_with(Outcome::Interrupted, format_args!("interrupted"))),
            _ => Ok(()),
        }
    }

    /// Calls the monitor, unless it is the one that is calling.
    pub(crate) fn notify<T>(&mut self, call: impl FnOnce(&mut dyn Monitor, &mut dyn Inspector) -> T) -> Option<T> {
        let monitor = self.monitor.take()?;
        let result = call(monitor, self);
        self.monitor = Some(monitor);
        Some(result)
    }
}
