//! The part of the machine that belongs to one process.

use std::collections::BTreeMap;
use std::mem::swap;
use std::ops::Range;
use std::rc::Rc;

use llvet_memory::{Memory, Point, Promise, Routine, ThreadId};
use llvet_report::Remark;
use rustc_hash::FxHashMap;

use super::callers::CallerTable;
use super::{Engine, Image, Machine, Origins, Scheduler, Status, Thread};
use crate::program::{CallPromises, Program};

/// A process that is not running. Its fields are the [`Machine`]'s of the same names.
pub(crate) struct ParkedProcess<'m, E: Engine> {
    program: Program<'m>,
    image: Image,
    memory: Memory<E::Backend>,
    thread: Thread<E::Registers>,
    origins: Origins,
    engine: E,
    scheduler: Scheduler<E::Registers>,
    callers: CallerTable,
    call_promises: FxHashMap<(Point, Routine), Rc<CallPromises>>,
    type_ids: Vec<u64>,
    jump_targets_made: u64,
    nosync_releases: BTreeMap<ThreadId, Vec<(Range<u32>, Promise)>>,
    birth: Option<Remark>,
    /// The steps that it has executed.
    own_steps: u64,
}

impl<'m, E: Engine> ParkedProcess<'m, E> {
    /// A process in which nothing is loaded.
    pub fn new(
        engine: E,
        program: Program<'m>,
        memory: Memory<E::Backend>,
        birth: Option<Remark>,
        own_steps: u64,
    ) -> Self {
        Self {
            program,
            image: Image::default(),
            memory,
            thread: Thread::new(ThreadId(0), Status::Running),
            origins: Origins::default(),
            engine,
            scheduler: Scheduler::default(),
            callers: CallerTable::default(),
            call_promises: FxHashMap::default(),
            type_ids: Vec::new(),
            jump_targets_made: 0,
            nosync_releases: BTreeMap::new(),
            birth,
            own_steps,
        }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread<E::Registers>> {
        self.scheduler.parked.iter().chain([&self.thread])
    }

    /// The thread that ran last.
    pub fn thread_mut(&mut self) -> &mut Thread<E::Registers> {
        &mut self.thread
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    /// A copy of the running process that has only the running thread, if the host has the memory for it.
    pub(crate) fn copy_process(&self, birth: Remark) -> Option<ParkedProcess<'m, E>> {
        let mut memory = self.memory.duplicate()?;
        memory.keep_only_running_thread();
        Some(ParkedProcess {
            program: self.program.clone(),
            image: self.image.clone(),
            memory,
            thread: self.thread.copy_with(E::copy_registers(self)?),
            origins: self.origins.clone(),
            engine: self.engine.clone(),
            scheduler: Scheduler { started: self.scheduler.started, ..Scheduler::default() },
            callers: self.callers.clone(),
            call_promises: self.call_promises.clone(),
            type_ids: self.type_ids.clone(),
            jump_targets_made: self.jump_targets_made,
            nosync_releases: self.nosync_releases.clone(),
            birth: Some(birth),
            own_steps: 0,
        })
    }

    /// Makes `other` the running process, and leaves in it the one that ran. The count of steps and the clock go on.
    pub(crate) fn swap_process(&mut self, other: &mut ParkedProcess<'m, E>) {
        let (steps, own_steps) = (self.step_count(), self.own_step_count());
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            module: _,
            options: _,
            steps: _,
            library_call: _,
            findings: _,
            fuzz_input: _,
            counters: _,
            chosen_processor: _,
            choices: _,
            monitor: _,
            evaluating_for: _,
            program,
            image,
            memory,
            thread,
            origins,
            engine,
            scheduler,
            callers,
            call_promises,
            type_ids,
            jump_targets_made,
            nosync_releases,
            birth,
            steps_of_others,
        } = self;
        other.scheduler.skipped = scheduler.skipped;
        *steps_of_others = steps - std::mem::replace(&mut other.own_steps, own_steps);
        swap(program, &mut other.program);
        swap(image, &mut other.image);
        swap(memory, &mut other.memory);
        swap(thread, &mut other.thread);
        swap(origins, &mut other.origins);
        swap(engine, &mut other.engine);
        swap(scheduler, &mut other.scheduler);
        swap(callers, &mut other.callers);
        swap(call_promises, &mut other.call_promises);
        swap(type_ids, &mut other.type_ids);
        swap(jump_targets_made, &mut other.jump_targets_made);
        swap(nosync_releases, &mut other.nosync_releases);
        swap(birth, &mut other.birth);
        self.steps.base = steps as i64 - self.thread.top().reached();
    }

    /// The instructions that the running process has executed.
    pub(crate) fn own_step_count(&self) -> u64 {
        self.step_count() - self.steps_of_others
    }
}
