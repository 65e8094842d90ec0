//! Green threads. One runs at a time, so execution is sequentially consistent.
//!
//! Another thread may take over after each synchronising operation, and must when the running one has used its quantum.

use std::time::Duration;

use llvet_memory::{Departure, ThreadId};
use llvet_report::{Fault, Finding, Limit, Note, Outcome, Remark, Site};
use llvet_semantics::{Choice, Context, Stop};
use smallvec::{SmallVec, smallvec};

use crate::boundary::{Continuation, ProcessId};
use crate::state::{Engine, FRAMES_SHOWN, Machine, Status, Thread};

/// The most instructions that a thread runs before another may.
pub const LONGEST_QUANTUM: i64 = 1 << 16;
const QUANTA: u64 = 8;
const MOST_THREADS: usize = 4096;

/// Indices among the parked threads.
type ReadyThreads = SmallVec<[usize; 8]>;

impl<E: Engine> Machine<'_, E> {
    pub(crate) fn start_thread(&mut self, continuation: Continuation) -> Result<ThreadId, Stop> {
        if self.scheduler.parked.len() + 1 == MOST_THREADS {
            return Err(self.end_at_limit(Limit::Threads(MOST_THREADS)));
        }
        self.check_may_synchronise()?;
        let mut thread = Thread::new(ThreadId(self.scheduler.started), Status::Waking { timed_out: false });
        thread.extra().continuation = Some(continuation);
        thread.float_environment = self.thread.float_environment;
        let id = thread.id;
        self.scheduler.started += 1;
        self.scheduler.parked.push(thread);
        self.memory.spawn(id);
        self.scheduler.switch_offered = true;
        if self.scheduler.quantum_end == i64::MAX {
            self.start_quantum();
        }
        Ok(id)
    }

    /// Whether an atomic operation is no more than its accesses, since there is no thread to order them with or give way to.
    #[inline]
    pub fn runs_alone(&self) -> bool {
        !self.scheduler.has_others() && !self.memory.orders_accesses()
    }

    /// Whether nothing follows a call of the host, for as long as the deadline is not reached.
    #[inline]
    pub fn resumes_at_once(&self) -> bool {
        !self.scheduler.has_other_processes && !self.scheduler.switch_offered && !self.thread.is_interrupted
    }

    fn start_quantum(&mut self) {
        self.scheduler.quantum_end = match self.scheduler.has_others() {
            true => self.steps.base + (LONGEST_QUANTUM >> self.choose(Choice::Quantum, QUANTA)),
            false => i64::MAX,
        };
    }

    /// The parked threads that could run now.
    fn ready_threads(&mut self) -> ReadyThreads {
        let now = self.clock();
        let wake_if_due = |thread: &mut Thread<_>| {
            if thread.deadline().is_some_and(|deadline| deadline <= now) {
                thread.status = Status::Waking { timed_out: true };
            }
        };
        wake_if_due(&mut self.thread);
        let mut ready = ReadyThreads::new();
        for (index, thread) in self.scheduler.parked.iter_mut().enumerate() {
            wake_if_due(thread);
            if thread.is_ready() {
                ready.push(index);
            }
        }
        ready
    }

    pub(crate) fn threads(&self) -> impl Iterator<Item = &Thread<E::Registers>> {
        self.scheduler.parked.iter().chain([&self.thread])
    }

    /// The thread in the machine counts too: it may be waiting, in a process that has just taken over.
    pub(crate) fn find_thread(&mut self, id: ThreadId) -> Option<&mut Thread<E::Registers>> {
        if id == self.thread.id { Some(&mut self.thread) } else { self.scheduler.find(id) }
    }

    pub(crate) fn has_ready_thread(&mut self) -> bool {
        !self.ready_threads().is_empty() || self.thread.is_ready()
    }

    /// Lets time pass until some thread can run, and gives the parked ones that can.
    fn await_ready_threads(&mut self, counts_running: bool) -> Result<ReadyThreads, Stop> {
        loop {
            let ready = self.ready_threads();
            if !ready.is_empty() || (counts_running && self.thread.is_ready()) {
                return Ok(ready);
            }
            let earliest = self.threads().filter_map(Thread::deadline).min();
            let Some(earliest) = earliest else {
                let stack = self.finding(Fault::Deadlock, Vec::new()).stack;
                return Err(self.end_in_deadlock(stack, self.waiting_threads(None)));
            };
            self.sleep_until(earliest)?;
        }
    }

    /// Moves the clock on to `deadline`, while no thread can run.
    pub(crate) fn sleep_until(&mut self, deadline: u64) -> Result<(), Stop> {
        /// The nanoseconds between two chances to interrupt a real sleep.
        const NAP: u64 = 50_000_000;
        let mut left = deadline - self.clock();
        self.scheduler.skipped += left;
        while self.program.sleep_takes_time && left > 0 {
            std::thread::sleep(Duration::from_nanos(left.min(NAP)));
            left = left.saturating_sub(NAP);
            self.heartbeat()?;
        }
        Ok(())
    }

    /// Picks the thread to run, if the running one waits, has used its quantum or has offered to give way.
    pub(crate) fn schedule(&mut self) -> Result<(), Stop> {
        let expired = self.steps.base >= self.scheduler.quantum_end;
        let offered = std::mem::take(&mut self.scheduler.switch_offered) && self.scheduler.has_others();
        if !expired && !offered && self.thread.is_ready() {
            return Ok(());
        }
        let ready = self.await_ready_threads(true)?;
        if expired && !ready.is_empty() {
            self.choices_incomplete("a thread ran so long that it was preempted, which leaves out schedules");
        }
        let may_stay = self.thread.is_ready() && (!expired || ready.is_empty());
        let choice = self.choose(Choice::Schedule, ready.len() as u64 + u64::from(may_stay)) as usize;
        match choice.checked_sub(may_stay.into()) {
            Some(choice) => {
                self.switch_to(ready[choice]);
                self.scheduler.put_in_order(ready[choice]);
                self.start_quantum();
            }
            None if expired => self.start_quantum(),
            None => {}
        }
        Ok(())
    }

    /// Lets the running thread change places with the parked one at `index`.
    fn switch_to(&mut self, index: usize) {
        let place = &mut self.scheduler.parked[index];
        std::mem::swap(&mut self.thread, place);
        self.steps.base += place.top().reached() - self.thread.top().reached();
        self.memory.switch_to(self.thread.id);
    }

    /// Ends the running thread, and the program with the last one.
    pub(crate) fn end_thread(&mut self) -> Result<(), Stop> {
        while self.thread.depth() > 0 {
            self.pop_frame(Departure::Abandon);
        }
        if !self.scheduler.has_others() {
            return Err(self.end(Outcome::Exit(0)));
        }
        for pointer in std::mem::take(&mut self.thread.thread_locals).into_values() {
            self.memory.release_thread_local(pointer);
        }
        // Another process may yet wake a thread. The driver will see to that, whichever is picked.
        let is_left_to_driver = self.scheduler.has_other_processes && self.ready_threads().is_empty();
        let ready = if is_left_to_driver { smallvec![0] } else { self.await_ready_threads(false)? };
        let choice = self.choose(Choice::Schedule, ready.len() as u64) as usize;
        self.switch_to(ready[choice]);
        let ended = self.scheduler.parked.remove(ready[choice]);
        self.memory.end_thread(ended.id);
        self.start_quantum();
        Ok(())
    }

    /// What each thread waits for, and where.
    pub(crate) fn waiting_threads(&self, process: Option<ProcessId>) -> Vec<Remark> {
        let mut threads: Vec<_> = self.threads().collect();
        threads.sort_by_key(|thread| thread.id);
        let describe = |thread: &Thread<_>| {
            let Status::Waiting { reason, .. } = &thread.status else { return None };
            Some(Remark {
                note: Note::Waiting { process: process.map(|id| id.0), thread: thread.id.0, reason: reason.clone() },
                stack: self.sites(&thread.frames, FRAMES_SHOWN),
            })
        };
        threads.into_iter().filter_map(describe).collect()
    }

    /// Without a `stack`, the report is placed at the first thread that waits.
    pub(crate) fn end_in_deadlock(&mut self, mut stack: Vec<Site>, remarks: Vec<Remark>) -> Stop {
        if let (true, Some(first)) = (stack.is_empty(), remarks.first()) {
            stack.clone_from(&first.stack);
        }
        self.end(Outcome::Abort(Finding { stack, remarks, ..Finding::without_place(Fault::Deadlock) }))
    }
}
