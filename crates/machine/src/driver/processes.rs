//! Several processes. One runs at a time, and a child is checked as its parent is.
//!
//! A process that exits or dies of a signal ends alone. Anything else that would end a run, such as UB, ends them all.

use std::collections::VecDeque;

use llvet_report::{Fault, Limit, Note, Outcome, Remark};
use llvet_semantics::decoded::Processor;
use llvet_semantics::{Choice, Context, Stop, Value};

use super::{Driver, Next};
use crate::boundary::{Continuation, NextProgram, ProcessEnd, ProcessId, Wakeup};
use crate::loader::reserve_memory;
use crate::program::Program;
use crate::state::{Engine, FRAMES_SHOWN, ParkedProcess, Status, Thread};

/// The steps after which a process gives way to another that can run.
const SLICE: u64 = 1 << 16;
/// How far the clock may skip for the processes that outlive the first. A daemon would sleep and wake for ever.
const LINGERING: u64 = 60_000_000_000;

/// The processes that are not running.
pub(super) struct Processes<'m, E: Engine> {
    running: ProcessId,
    /// The one that the run started with.
    first_id: ProcessId,
    /// The one that has waited longest comes first.
    parked: VecDeque<(ProcessId, ParkedProcess<'m, E>)>,
    /// The count of steps at which the running one must give way.
    slice_end: u64,
    /// How the first ended, if others outlive it.
    first: Option<FirstEnding>,
    /// The program as it was before anything was loaded.
    unloaded: Program<'m>,
}

struct FirstEnding {
    outcome: Outcome,
    result: Option<Value>,
    /// The time that had been skipped by then.
    skipped: u64,
}

impl<'m, E: Engine> Processes<'m, E> {
    pub fn new(first_id: ProcessId, unloaded: Program<'m>) -> Self {
        Self { running: first_id, first_id, parked: VecDeque::new(), slice_end: 0, first: None, unloaded }
    }

    pub fn has_others(&self) -> bool {
        !self.parked.is_empty()
    }
}

impl<E: Engine> Driver<'_, E> {
    pub(super) fn fork(&mut self, child: ProcessId, in_child: Continuation) -> Result<(), Stop> {
        let machine = &mut self.machine;
        machine.choices_incomplete("the program has several processes, whose schedules are not all tried");
        let birth = Remark { note: Note::Forked(child.0), stack: machine.sites(&machine.thread.frames, FRAMES_SHOWN) };
        let mut process = machine.copy_process(birth).ok_or_else(|| machine.end_at_limit(Limit::HostMemory))?;
        let thread = process.thread_mut();
        thread.extra().continuation = Some(in_child);
        thread.status = Status::Waking { timed_out: false };
        self.host.copy_process(child);
        if !self.processes.has_others() {
            self.processes.slice_end = machine.step_count() + SLICE;
        }
        self.processes.parked.push_back((child, process));
        machine.scheduler.switch_offered = true;
        self.claim_waiting();
        self.machine.heartbeat()
    }

    /// Replaces the running process's memory and threads.
    pub(super) fn exec(&mut self, next: NextProgram) -> Result<Next, Stop> {
        let machine = &mut self.machine;
        let Some(memory) = reserve_memory(machine.module, machine.options, machine.choices) else {
            return Err(machine.end_at_limit(Limit::HostAddressSpace));
        };
        let (program, birth) = (self.processes.unloaded.clone(), machine.birth.take());
        let engine = machine.engine.for_next_program();
        machine.swap_process(&mut ParkedProcess::new(engine, program, memory, birth, machine.own_step_count()));
        self.claim_waiting();
        self.machine.heartbeat()?;
        self.host.clear_process();
        match next {
            NextProgram::Module => self.load_and_start(),
            NextProgram::Host(body) => body(self.host, &mut self.machine, Wakeup::Woken).map(Next::Reply),
        }
    }

    /// Tells the running process whether it is for the driver to decide what happens when all its threads wait.
    fn claim_waiting(&mut self) {
        self.machine.scheduler.has_other_processes = self.processes.has_others() || self.has_survivors();
    }

    /// Picks the process to run, if the running one waits, has used its slice or has offered to give way. Afterwards the
    /// running process has a thread that can run.
    pub(super) fn schedule_processes(&mut self) -> Result<(), Stop> {
        let is_expired = self.machine.step_count() >= self.processes.slice_end;
        if !is_expired && !self.machine.scheduler.switch_offered && self.machine.thread.is_ready() {
            return Ok(());
        }
        let mut may_go_on = !is_expired;
        loop {
            let (is_ready, others) = (self.machine.has_ready_thread(), self.ready_processes());
            if !is_ready && others.is_empty() {
                self.let_time_pass()?;
                continue;
            }
            let may_stay = is_ready && (may_go_on || others.is_empty());
            let choice = self.machine.choose(Choice::Process, others.len() as u64 + u64::from(may_stay)) as usize;
            let Some(choice) = choice.checked_sub(may_stay.into()) else {
                if is_expired {
                    self.processes.slice_end = self.machine.step_count() + SLICE;
                }
                return Ok(());
            };
            self.host.leave_process(&mut self.machine)?;
            let previous = self.swap_with(others[choice]);
            self.processes.parked.push_back(previous);
            self.enter()?;
            if self.machine.has_ready_thread() {
                return Ok(());
            }
            may_go_on = true;
        }
    }

    /// The parked processes that may have something to do.
    fn ready_processes(&self) -> Vec<usize> {
        let now = self.machine.clock();
        let can_run = |thread: &Thread<_>| thread.is_ready() || thread.deadline().is_some_and(|time| time <= now);
        let parked = self.processes.parked.iter().enumerate();
        let ready = parked.filter(|(_, (id, process))| self.host.has_news_for(*id) || process.threads().any(can_run));
        ready.map(|(index, _)| index).collect()
    }

    /// Moves the clock to the first deadline of any thread.
    fn let_time_pass(&mut self) -> Result<(), Stop> {
        let machine = &mut self.machine;
        let parked = self.processes.parked.iter().flat_map(|(_, process)| process.threads());
        let earliest = parked.chain(machine.threads()).filter_map(Thread::deadline).min();
        let Some(earliest) = earliest else { return Err(self.deadlock_of_all()) };
        let Some(first) = &self.processes.first else {
            return machine.sleep_until(earliest).and_then(|()| machine.heartbeat());
        };
        // The user does not wait for a survivor's sleep.
        machine.scheduler.skipped += earliest - machine.clock();
        if machine.scheduler.skipped - first.skipped > LINGERING {
            return Err(self.abandon_survivors());
        }
        machine.heartbeat()
    }

    fn deadlock_of_all(&mut self) -> Stop {
        if self.processes.first.is_some() {
            return self.abandon_survivors();
        }
        // Only a running process can describe itself, so each takes a turn.
        let mut remarks = vec![(self.processes.running, self.machine.waiting_threads(Some(self.processes.running)))];
        for _ in 0..self.processes.parked.len() {
            let previous = self.swap_with(0);
            self.processes.parked.push_back(previous);
            remarks.push((self.processes.running, self.machine.waiting_threads(Some(self.processes.running))));
        }
        remarks.sort_by_key(|&(id, _)| id);
        self.machine.end_in_deadlock(Vec::new(), remarks.into_iter().flat_map(|(_, remarks)| remarks).collect())
    }

    /// Ends the run as the first process ended, though others still wait.
    fn abandon_survivors(&mut self) -> Stop {
        self.machine.give_hint("processes that still waited after the first one had ended were stopped".to_owned());
        self.restore_first_ending();
        self.is_concluded = true;
        Stop
    }

    fn restore_first_ending(&mut self) {
        if let Some(FirstEnding { outcome, result, .. }) = self.processes.first.take() {
            (self.machine.findings.outcome, self.machine.findings.result) = (Some(outcome), result);
        }
    }

    /// Deals with whatever stopped the running process. `Ok` means that another has taken over.
    pub(super) fn end_process(&mut self) -> Result<(), Stop> {
        loop {
            if self.is_concluded {
                return Err(Stop);
            }
            self.conclude_process();
            let outcome = self.machine.findings.outcome.as_ref().expect("whatever stops a run says why");
            let Some(end) = self.process_end(outcome) else { return Err(Stop) };
            let findings = &mut self.machine.findings;
            let (outcome, result) = (findings.outcome.take().expect("it was there above"), findings.result.take());
            if self.processes.running == self.processes.first_id {
                self.processes.first = Some(FirstEnding { outcome, result, skipped: self.machine.scheduler.skipped });
            }
            self.host.end_process(&mut self.machine, end)?;
            if !self.processes.has_others() {
                self.restore_first_ending();
                return Err(Stop);
            }
            drop(self.swap_with(0));
            // The one that takes over may die at once, of a signal that waited for it.
            if self.enter().is_ok() {
                return Ok(());
            }
        }
    }

    /// How the parent sees an outcome, unless that ends the whole run.
    fn process_end(&self, outcome: &Outcome) -> Option<ProcessEnd> {
        const ILLEGAL_INSTRUCTION: i32 = 4;
        const BREAKPOINT: i32 = 5;
        const ABORT: i32 = 6;
        let is_x86 = matches!(self.machine.program.triple.processor, Processor::X86_64 | Processor::X86);
        Some(match outcome {
            Outcome::Exit(status) => ProcessEnd::Exit(*status),
            Outcome::Abort(finding) => ProcessEnd::Signal(match finding.fault {
                Fault::Deadlock => return None,
                Fault::Signal(signal, _) => signal,
                Fault::Trap { is_breakpoint: false } if is_x86 => ILLEGAL_INSTRUCTION,
                Fault::Trap { .. } => BREAKPOINT,
                _ => ABORT,
            }),
            _ => return None,
        })
    }

    /// Whether the first process has ended, so that no wait of another may hold up the run for ever.
    pub(super) fn has_survivors(&self) -> bool {
        self.processes.first.is_some()
    }

    pub(super) fn is_in_first_process(&self) -> bool {
        self.processes.running == self.processes.first_id
    }
}

impl<'m, E: Engine> Driver<'m, E> {
    /// Puts a parked process in the machine, and gives the one that was there.
    fn swap_with(&mut self, index: usize) -> (ProcessId, ParkedProcess<'m, E>) {
        let (id, mut process) = self.processes.parked.remove(index).expect("it is parked");
        self.machine.swap_process(&mut process);
        (std::mem::replace(&mut self.processes.running, id), process)
    }

    fn enter(&mut self) -> Result<(), Stop> {
        self.processes.slice_end = self.machine.step_count() + SLICE;
        self.claim_waiting();
        self.host.enter_process(&mut self.machine, self.processes.running)
    }
}
