//! What mutexes, condition variables and their kin share.
//!
//! An object's state lies in the program's memory, as 32-bit fields whose zeros are its static initialiser. So one that
//! was freed, or never initialised, is reported like any other memory.

use llvet_machine::{Kind, Pointer, SyncId};
use llvet_semantics::{Rule, Scalar, Stop};

use crate::call::{Call, Errno, Failure, LibraryResult};
use crate::linux::clock::{Clock, lenient_deadline_at};
use crate::linux::mapping::shared::is_shared;
use crate::linux::process::process_id;
use crate::linux::wait::{OTHER_PROCESSES, Waited, has_waiters, wait_on, wake_waiters};

/// What the first field of a destroyed object holds.
const DESTROYED: u32 = u32::MAX;

/// In shared memory, the holder of a lock is a thread in this many bits, and its process above them.
const THREAD_BITS: u32 = 14;

/// A synchronisation object.
#[derive(Clone, Copy)]
pub(super) struct SyncObject {
    pub(super) pointer: Pointer,
    /// What reports call it.
    noun: &'static str,
}

/// How long an operation may block.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    None,
    Until(u64),
    Forever,
}

impl Patience {
    pub(super) fn deadline(self) -> Option<u64> {
        if let Self::Until(deadline) = self { Some(deadline) } else { None }
    }
}

/// How a function says how long it may block. Most come in all four forms.
#[derive(Clone, Copy)]
pub(super) enum Timing {
    Forever,
    Try,
    /// It takes a time.
    Timed,
    /// It takes a clock, and a time on that clock.
    OnClock,
}

impl Timing {
    /// Reads the arguments from `index` on. A time that comes without a clock is on `clock`.
    pub(super) fn patience(self, c: &mut Call<'_>, index: usize, clock: Clock) -> Result<Patience, Failure> {
        Ok(match self {
            Self::Forever => Patience::Forever,
            Self::Try => Patience::None,
            Self::Timed => Patience::Until(lenient_deadline_at(c, index, clock)?),
            Self::OnClock => {
                let clock = Clock::for_waiting(c.int(index)?)?;
                Patience::Until(lenient_deadline_at(c, index + 1, clock)?)
            }
        })
    }
}

impl SyncObject {
    /// The object that an argument points to, which must be initialised.
    pub(super) fn argument(c: &mut Call<'_>, index: usize, noun: &'static str) -> Result<Self, Stop> {
        c.guest.offer_switch();
        let object = Self { pointer: c.pointer(index)?, noun };
        if object.get(c, 0)? == DESTROYED {
            return Err(c.misuse(format_args!("gets a {noun} that has been destroyed")));
        }
        Ok(object)
    }

    /// Sets the first fields of the object in argument 0, and returns 0.
    pub(super) fn initialise(c: &mut Call<'_>, fields: &[u32]) -> LibraryResult {
        let pointer = c.pointer(0)?;
        (0..).zip(fields).try_for_each(|(index, &value)| c.store_int(pointer.offset(4 * index), value as i32))?;
        c.give(0)
    }

    /// No thread may be waiting for the object.
    pub(super) fn destroy(self, c: &mut Call<'_>) -> LibraryResult {
        if has_waiters(c, self.pointer.address) {
            return Err(c.misuse(format_args!("destroys {}", self.reason(", which a thread waits for"))).into());
        }
        self.set(c, 0, DESTROYED)?;
        c.give(0)
    }

    pub(super) fn get(self, c: &mut Call<'_>, field: u64) -> Result<u32, Stop> {
        let value = c.guest.load_atomic(self.pointer.offset(4 * field), Kind::Int(32))?;
        if value.origin().is_some() {
            c.guest.require_defined(
                Rule::LibraryInput,
                &format!("the {} that `{}` gets", self.noun, c.name()),
                &value,
            )?;
        }
        Ok(value.bits.low_u64() as u32)
    }

    pub(super) fn set(self, c: &mut Call<'_>, field: u64, value: u32) -> Result<(), Stop> {
        c.guest.store_atomic(self.pointer.offset(4 * field), &Scalar::int(32, value.into()))
    }

    /// One of the object's two clocks. They lie between its fields, whose atomic stores have clocks of their own.
    pub(super) fn clock(self, which: u64) -> SyncId {
        SyncId(self.pointer.address + 1 + which)
    }

    pub(super) fn wake(self, c: &mut Call<'_>, limit: usize) {
        let queue = self.queue(c);
        wake_waiters(c, queue, if queue == OTHER_PROCESSES { usize::MAX } else { limit });
    }

    /// Whether it lies in memory that other processes may see.
    pub(super) fn is_shared(self, c: &Call<'_>) -> bool {
        is_shared(c, self.pointer.address)
    }

    /// What its waiters wait on. All the objects in shared memory have one queue, so their waiters must look again.
    pub(super) fn queue(self, c: &Call<'_>) -> u64 {
        if self.is_shared(c) { OTHER_PROCESSES } else { self.pointer.address }
    }

    /// The running thread as the object records its holder; zero is nobody.
    pub(super) fn holder_number(self, c: &Call<'_>) -> u32 {
        let own = c.guest.thread().0 + 1;
        // The child of a `fork` goes on holding its copies of other locks.
        if self.is_shared(c) { own % (1 << THREAD_BITS) + ((process_id(c) as u32) << THREAD_BITS) } else { own }
    }

    /// Completes a wait's reason.
    pub(super) fn held_by(self, c: &Call<'_>, holder: u32) -> String {
        if self.is_shared(c) {
            format!(", which process {} holds", holder >> THREAD_BITS)
        } else {
            format!(", which thread {} holds", holder - 1)
        }
    }

    pub(super) fn reason(self, detail: &str) -> String {
        format!("the {} at {:#x}{detail}", self.noun, self.pointer.address)
    }

    /// Waits for the object to change and then tries again, or fails if `patience` runs out.
    pub(super) fn retry(
        self,
        c: &mut Call<'_>,
        patience: Patience,
        detail: &str,
        again: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        if let Patience::None = patience {
            return Err(Errno::BUSY.into());
        }
        wait_on(c, self.queue(c), self.reason(detail), patience.deadline(), |c, waited| match waited {
            Waited::Woken => again(c),
            Waited::TimedOut => Err(Errno::TIMEDOUT.into()),
        })
    }
}

/// The `int` that an attribute object holds, or zero for null.
pub(super) fn attribute(c: &mut Call<'_>, index: usize) -> Result<u32, Stop> {
    let attributes = c.pointer(index)?;
    Ok(if attributes.is_null() { 0 } else { c.load_int(attributes)? as u32 })
}
