//! The host's side of a run that has several processes, or signals that come at any time.

use llvet_semantics::Stop;

use super::host::{Continuation, Guest};

/// The host's own number for a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProcessId(pub i32);

impl ProcessId {
    /// The process that a run starts with, unless the host says otherwise.
    pub const USUAL_FIRST: Self = Self(1000);
}

/// How a process ended, in a way that leaves the others running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessEnd {
    /// It exited with this status.
    Exit(i32),
    /// It died of this signal.
    Signal(i32),
}

/// What a process runs after [`Reply::Exec`](super::Reply::Exec).
#[derive(Clone)]
pub enum NextProgram {
    /// The module again, from its start.
    Module,
    /// Only this part of the host, which gets [`Wakeup::Woken`](super::Wakeup::Woken) and has no memory.
    Host(Continuation),
}

/// The operating system. One process runs at a time, and every request to the host is that process's.
///
/// A host that never answers [`Reply::Fork`](super::Reply::Fork) or calls [`Guest::interrupt`] needs none of this.
pub trait Kernel {
    /// The process that the run starts with.
    fn first_process(&self) -> ProcessId {
        ProcessId::USUAL_FIRST
    }

    /// Gives `child` a copy of what the host keeps for the running process.
    fn copy_process(&mut self, _child: ProcessId) {}

    /// Drops what the host keeps for the running program, but for what outlasts an `exec`.
    fn clear_process(&mut self) {}

    /// The running process is about to give way.
    fn leave_process(&mut self, _guest: &mut dyn Guest) -> Result<(), Stop> {
        Ok(())
    }

    /// `process` has taken over. This may wake its threads, or end it.
    fn enter_process(&mut self, _guest: &mut dyn Guest, _process: ProcessId) -> Result<(), Stop> {
        Ok(())
    }

    /// The running process has ended, and the next to be entered replaces it.
    fn end_process(&mut self, _guest: &mut dyn Guest, _end: ProcessEnd) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether entering a process that is not running might wake one of its threads.
    fn has_news_for(&self, _process: ProcessId) -> bool {
        false
    }

    /// Whether the run must really wait while every thread sleeps, since others watch the program or work for it.
    fn sleep_takes_time(&self) -> bool {
        false
    }

    /// Whether the running process, which has exited, had the chance to free its memory.
    fn has_tidied_up(&self) -> bool {
        true
    }

    /// What the running thread must do now that it has been interrupted, if anything. That gets
    /// [`Wakeup::Woken`](super::Wakeup::Woken), and when it returns, the thread goes on where it was.
    fn interruption(&mut self, _guest: &mut dyn Guest) -> Result<Option<Continuation>, Stop> {
        Ok(None)
    }
}
