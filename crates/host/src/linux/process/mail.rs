//! A signal on its way to a process.

use llvet_machine::{Pointer, ProcessEnd, ThreadId};
use llvet_semantics::{Scalar, Stop};

use super::own_numbers;
use crate::call::{Call, Errno};

pub(crate) const LAST_SIGNAL: i32 = 64;
/// The size of a `siginfo_t`.
pub(crate) const INFORMATION_SIZE: u64 = 128;

/// The set of one signal: bit `n - 1` stands for signal `n`.
pub(crate) fn bit(signal: i32) -> Result<u64, Errno> {
    if (1..=LAST_SIGNAL).contains(&signal) { Ok(1 << (signal - 1)) } else { Err(Errno::INVAL) }
}

/// Why a signal was sent. Each has the process that did it.
#[derive(Clone)]
pub(crate) enum Cause {
    Kill(i32),
    ThreadKill(i32),
    /// `sigqueue`, with its value.
    Queue(i32, Scalar),
    /// The timer with this number and value has expired.
    Timer(i32, Scalar),
    Kernel,
    ChildEnded(i32, ProcessEnd),
}

/// A signal that has been sent.
#[derive(Clone)]
pub(crate) struct Sent {
    pub(crate) signal: i32,
    /// One thread, or whichever takes it.
    pub(crate) target: Option<ThreadId>,
    pub(crate) cause: Cause,
}

impl Sent {
    pub(crate) fn is_for(&self, thread: ThreadId) -> bool {
        self.target.is_none_or(|target| target == thread)
    }

    pub(crate) fn bit(&self) -> u64 {
        1 << (self.signal - 1)
    }

    /// Fills a `siginfo_t`.
    pub(crate) fn describe(&self, c: &mut Call<'_>, record: Pointer) -> Result<(), Stop> {
        const VALUE: u64 = 24;
        let own = own_numbers(c).user.into();
        let (code, sender, user, status) = match self.cause {
            Cause::Kill(sender) => (0, sender, own, 0),
            Cause::Queue(sender, _) => (-1, sender, own, 0),
            Cause::Timer(number, _) => (-2, number, 0, 0),
            Cause::ThreadKill(sender) => (-6, sender, own, 0),
            Cause::Kernel => (0x80, 0, 0, 0),
            Cause::ChildEnded(child, ProcessEnd::Exit(status)) => (1, child, own, status & 0xff),
            Cause::ChildEnded(child, ProcessEnd::Signal(signal)) => (2, child, own, signal),
        };
        let fields = [(0, self.signal.into()), (8, code), (16, sender.into()), (20, user), (VALUE, status.into())];
        c.write_record(record, INFORMATION_SIZE, &fields.map(|(offset, value)| (offset, 4, value)))?;
        match &self.cause {
            Cause::Queue(_, value) | Cause::Timer(_, value) => c.guest.store(record.offset(VALUE), value),
            _ => Ok(()),
        }
    }

    /// The same for a process with other threads and other memory, where a pointer is only a number.
    pub(crate) fn for_other_memory(mut self) -> Self {
        if let Cause::Queue(_, value) | Cause::Timer(_, value) = &mut self.cause {
            *value = Scalar::defined(value.bits.clone());
        }
        Self { target: None, ..self }
    }
}
