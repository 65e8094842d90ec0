//! Green threads. One runs at a time, so execution is sequentially consistent.
//!
//! Another thread may take over after each synchronising operation, and must when the running one has used its quantum.

use llvet_semantics::{Choice, Context, Stop};

use crate::execute::Departure;
use crate::machine::{Engine, Machine};
use crate::memory::Key;
use crate::report::FRAMES_SHOWN;
use crate::thread::{Status, Thread};
use crate::trace::Trace;
use crate::{Finding, Outcome, Remark, ThreadId};

const LONGEST_QUANTUM: i64 = 1 << 16;
const QUANTA: u64 = 8;
const MOST_THREADS: usize = 4096;

pub(crate) struct Scheduler<R> {
    /// The live threads other than the running one, by rising id.
    parked: Vec<Thread<R>>,
    started: u32,
    /// The value of the machine's counter at which the running thread must give way.
    pub quantum_end: i64,
    pub switch_offered: bool,
    /// The nanoseconds that the clock has jumped while every thread slept.
    skipped: u64,
}

impl<R> Default for Scheduler<R> {
    fn default() -> Self {
        Self { parked: Vec::new(), started: 1, quantum_end: i64::MAX, switch_offered: false, skipped: 0 }
    }
}

impl<R> Scheduler<R> {
    pub fn others(&self) -> impl Iterator<Item = &Thread<R>> {
        self.parked.iter()
    }

    pub fn has_others(&self) -> bool {
        !self.parked.is_empty()
    }

    pub fn wake(&mut self, id: ThreadId) {
        if let Ok(index) = self.parked.binary_search_by_key(&id, |thread| thread.id)
            && let status @ Status::Waiting { .. } = &mut self.parked[index].status
        {
            *status = Status::Waking { timed_out: false };
        }
    }
}

fn is_ready<R>(thread: &Thread<R>) -> bool {
    !matches!(thread.status, Status::Waiting { .. })
}

fn deadline<R>(thread: &Thread<R>) -> Option<u64> {
    if let Status::Waiting { deadline, .. } = thread.status { deadline } else { None }
}

impl<E: Engine> Machine<'_, E> {
    /// A nanosecond a step.
    pub fn clock(&self) -> u64 {
        self.steps().saturating_add(self.scheduler.skipped)
    }

    pub fn start_thread(&mut self, continuation: crate::Continuation) -> Result<ThreadId, Stop> {
        if self.scheduler.parked.len() + 1 == MOST_THREADS {
            return Err(self.limit(format_args!(
                "the program needs more than {MOST_THREADS} threads at once, the most that llvet runs"
            )));
        }
        let mut thread = Thread::new(ThreadId(self.scheduler.started), Status::Waking { timed_out: false });
        thread.extra().continuation = Some(continuation);
        let id = thread.id;
        self.scheduler.started += 1;
        self.scheduler.parked.push(thread);
        self.races.spawn(self.thread.id, id);
        self.update_watch();
        self.scheduler.switch_offered = true;
        if self.scheduler.quantum_end == i64::MAX {
            self.start_quantum();
        }
        Ok(id)
    }

    fn start_quantum(&mut self) {
        self.scheduler.quantum_end = match self.scheduler.has_others() {
            true => self.counter + (LONGEST_QUANTUM >> self.choose(Choice::Quantum, QUANTA)),
            false => i64::MAX,
        };
    }

    /// The parked threads that could run now.
    fn ready_threads(&mut self) -> Vec<usize> {
        let now = self.clock();
        for thread in self.scheduler.parked.iter_mut().chain([&mut self.thread]) {
            if deadline(thread).is_some_and(|deadline| deadline <= now) {
                thread.status = Status::Waking { timed_out: true };
            }
        }
        (0..self.scheduler.parked.len()).filter(|&index| is_ready(&self.scheduler.parked[index])).collect()
    }

    /// Lets time pass until some thread can run, and gives the parked ones that can.
    fn await_ready_threads(&mut self, counts_running: bool) -> Result<Vec<usize>, Stop> {
        loop {
            let ready = self.ready_threads();
            if !ready.is_empty() || (counts_running && is_ready(&self.thread)) {
                return Ok(ready);
            }
            match self.scheduler.others().chain([&self.thread]).filter_map(deadline).min() {
                Some(earliest) => self.scheduler.skipped += earliest - self.clock(),
                None => return Err(self.deadlock()),
            }
        }
    }

    /// Picks the thread to run, if the running one waits, has used its quantum or has offered to give way.
    pub fn schedule(&mut self) -> Result<(), Stop> {
        let expired = self.counter >= self.scheduler.quantum_end;
        let offered = std::mem::take(&mut self.scheduler.switch_offered) && self.scheduler.has_others();
        if !expired && !offered && is_ready(&self.thread) {
            return Ok(());
        }
        let ready = self.await_ready_threads(true)?;
        if expired && !ready.is_empty() {
            self.choices_incomplete("a thread ran so long that it was preempted, which leaves out schedules");
        }
        let may_stay = is_ready(&self.thread) && (!expired || ready.is_empty());
        let choice = self.choose(Choice::Schedule, ready.len() as u64 + u64::from(may_stay)) as usize;
        match choice.checked_sub(may_stay.into()) {
            Some(choice) => {
                let previous = self.switch_to(ready[choice]);
                let index = self.scheduler.parked.partition_point(|thread| thread.id < previous.id);
                self.scheduler.parked.insert(index, previous);
                self.start_quantum();
            }
            None if expired => self.start_quantum(),
            None => {}
        }
        Ok(())
    }

    fn switch_to(&mut self, index: usize) -> Thread<E::Registers> {
        let previous = std::mem::replace(&mut self.thread, self.scheduler.parked.remove(index));
        self.counter += previous.top().reached() - self.thread.top().reached();
        self.update_watch();
        previous
    }

    /// Ends the running thread, and the program with the last one.
    pub fn end_thread(&mut self) -> Result<(), Stop> {
        while self.thread.depth() > 0 {
            self.pop_frame(Departure::Abandon);
        }
        if !self.scheduler.has_others() {
            return Err(self.end(Outcome::Exit(0)));
        }
        self.release_stack();
        for pointer in std::mem::take(&mut self.thread.thread_locals).into_values() {
            self.objects.release(Key::from(pointer.provenance).slot(), Trace::NONE);
        }
        let ready = self.await_ready_threads(false)?;
        let choice = self.choose(Choice::Schedule, ready.len() as u64) as usize;
        let ended = self.switch_to(ready[choice]);
        self.races.end(ended.id);
        self.start_quantum();
        Ok(())
    }

    fn deadlock(&mut self) -> Stop {
        let mut threads: Vec<_> = self.scheduler.others().chain([&self.thread]).collect();
        threads.sort_by_key(|thread| thread.id);
        let describe = |thread: &Thread<_>| {
            let Status::Waiting { reason, .. } = &thread.status else { return None };
            Some(Remark {
                message: format!("thread {} waits for {reason}", thread.id.0),
                stack: self.sites(&thread.frames, FRAMES_SHOWN),
            })
        };
        let remarks: Vec<_> = threads.into_iter().filter_map(describe).collect();
        let mut finding: Finding = self.finding(None, "deadlock: every thread is waiting".to_owned(), remarks);
        if finding.stack.is_empty() {
            finding.stack = finding.remarks.first().map(|remark| remark.stack.clone()).unwrap_or_default();
        }
        self.end(Outcome::Abort(finding))
    }
}
