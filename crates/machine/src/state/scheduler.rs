//! The threads that are not running. `step::threads` decides when one takes over.

use llvet_memory::ThreadId;

use super::Thread;

pub(crate) struct Scheduler<R> {
    /// The live threads other than the running one, by rising id.
    pub parked: Vec<Thread<R>>,
    /// How many threads there have been.
    pub started: u32,
    /// The base of the step counter at which the running thread must give way.
    pub quantum_end: i64,
    pub switch_offered: bool,
    /// The nanoseconds that the clock has jumped while every thread slept.
    pub skipped: u64,
    /// Whether the driver decides what happens when every thread waits.
    pub has_other_processes: bool,
}

impl<R> Default for Scheduler<R> {
    fn default() -> Self {
        Self {
            parked: Vec::new(),
            started: 1,
            quantum_end: i64::MAX,
            switch_offered: false,
            skipped: 0,
            has_other_processes: false,
        }
    }
}

impl<R> Scheduler<R> {
    pub fn has_others(&self) -> bool {
        !self.parked.is_empty()
    }

    /// Moves the parked thread at `index`, which alone may be out of order, to its place.
    pub fn put_in_order(&mut self, index: usize) {
        let (id, parked) = (self.parked[index].id, &mut self.parked);
        let earlier = parked[..index].partition_point(|thread| thread.id < id);
        let later = index + parked[index + 1..].partition_point(|thread| thread.id < id);
        parked[earlier..=index].rotate_right(1);
        parked[index..=later].rotate_left(1);
    }

    pub fn find(&mut self, id: ThreadId) -> Option<&mut Thread<R>> {
        let index = self.parked.binary_search_by_key(&id, |thread| thread.id).ok()?;
        Some(&mut self.parked[index])
    }
}
