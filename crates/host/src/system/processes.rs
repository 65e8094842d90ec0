//! Keeps a state for each process, and changes between them when the machine does.

use llvet_machine::{Continuation, Guest, Kernel, ProcessEnd, ProcessId};
use llvet_semantics::Stop;

use super::{System, prepare_program};
use crate::call::{Call, LibraryFunction};
use crate::libc::dynamic::Linker;
use crate::libc::stdio::flush_streams;
use crate::libc::threads::Threads;
use crate::linux::lifecycle::{exec, turns};
use crate::linux::process::SuddenEnd;
use crate::linux::reality::Reality;
use crate::linux::signal;

static KERNEL: LibraryFunction = LibraryFunction::internal("the kernel");

impl System {
    fn in_kernel<'a>(&'a mut self, guest: &'a mut dyn Guest) -> Call<'a> {
        Call::internal(&mut self.state, guest, &KERNEL)
    }
}

impl Kernel for System {
    fn first_process(&self) -> ProcessId {
        self.first
    }

    fn copy_process(&mut self, child: ProcessId) {
        let mut state = self.state.for_child();
        state.get_mut::<Threads>().forget_others();
        self.parked.insert(child, state);
    }

    fn clear_process(&mut self) {
        let blank = self.state.blank();
        let mut old = std::mem::replace(&mut self.state, blank);
        old.pass_kernel_to(&mut self.state);
        self.state.set(old.get::<Linker>().restarted());
        let invocation = exec::carry_over(&mut old, &mut self.state);
        let env = invocation.variables().map(|(name, value)| (name.to_vec(), value.to_vec())).collect();
        prepare_program(&mut self.state, invocation.args, env);
    }

    fn leave_process(&mut self, guest: &mut dyn Guest) -> Result<(), Stop> {
        turns::leave(&mut self.in_kernel(guest))
    }

    fn enter_process(&mut self, guest: &mut dyn Guest, process: ProcessId) -> Result<(), Stop> {
        let next = self.parked.remove(&process).expect("the process that takes over is parked");
        let mut previous = std::mem::replace(&mut self.state, next);
        previous.pass_kernel_to(&mut self.state);
        if let Some(id) = self.running.replace(process) {
            self.parked.insert(id, previous);
        }
        turns::enter(&mut self.in_kernel(guest), process)
    }

    fn end_process(&mut self, guest: &mut dyn Guest, end: ProcessEnd) -> Result<(), Stop> {
        // The user is told of a trap in the first process, and should see the output that led up to it.
        if self.running.take() == Some(self.first) || matches!(end, ProcessEnd::Exit(_)) {
            flush_streams(&mut self.state);
        }
        turns::end(&mut self.in_kernel(guest), end)
    }

    fn has_news_for(&self, process: ProcessId) -> bool {
        turns::has_news(&self.state, &self.parked[&process], process)
    }

    fn sleep_takes_time(&self) -> bool {
        self.state.get::<Reality>().0
    }

    fn has_tidied_up(&self) -> bool {
        !self.state.get::<SuddenEnd>().0
    }

    fn interruption(&mut self, guest: &mut dyn Guest) -> Result<Option<Continuation>, Stop> {
        signal::interruption(&mut self.in_kernel(guest))
    }
}
