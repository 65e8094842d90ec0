//! Deferred cancellation. A thread acts on a request where it would wait, or at `pthread_testcancel`.

use llvet_machine::Pointer;

use super::futex::Waited;
use super::{leave, thread_argument};
use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::table::Table;

/// A thread's part in its cancellation.
#[derive(Default)]
pub(super) struct Cancellation {
    is_requested: bool,
    is_disabled: bool,
    is_asynchronous: bool,
    /// Whether the thread waits at a cancellation point.
    is_waiting: bool,
}

impl Cancellation {
    fn is_due(&self) -> bool {
        self.is_requested && !self.is_disabled
    }
}

pub(crate) const FUNCTIONS: Table = &[
    ("pthread_cancel", |c| {
        let thread = thread_argument(c)?;
        let has_ended = c.thread_state(thread).has_ended;
        let state = &mut c.thread_state(thread).cancellation;
        state.is_requested = true;
        if state.is_due() && state.is_waiting {
            c.guest.wake(thread);
        } else if state.is_due() && state.is_asynchronous && !has_ended {
            return Err(c.unsupported(format_args!("of a thread that runs with asynchronous cancellation")).into());
        }
        c.guest.offer_switch();
        c.give(0)
    }),
    ("pthread_setcancelstate", |c| set(c, |state| &mut state.is_disabled)),
    ("pthread_setcanceltype", |c| set(c, |state| &mut state.is_asynchronous)),
    ("pthread_testcancel", |c| c.unless_cancelled(|c| c.give(()))),
];

fn set(c: &mut Call<'_>, setting: fn(&mut Cancellation) -> &mut bool) -> Outcome {
    let (new @ 0..=1, result) = (c.int(0)?, c.pointer(1)?) else { return c.give_status(Errno::INVAL) };
    let old = std::mem::replace(setting(&mut c.this_thread().cancellation), new == 1);
    if !result.is_null() {
        c.store_int(result, old.into())?;
    }
    if c.this_thread().cancellation.is_asynchronous { c.unless_cancelled(|c| c.give(0)) } else { c.give(0) }
}

/// Ends the running thread as cancelled, through its cleanup handlers.
pub(super) fn act(c: &mut Call<'_>) -> Outcome {
    let cancelled = Pointer::from_address(u64::MAX).to_scalar(c.guest.pointer_width());
    let thread = c.this_thread();
    (thread.result, thread.cancellation.is_disabled) = (Some(cancelled), true);
    c.guest.end_promises();
    leave(c)
}

impl Call<'_> {
    /// A cancellation point that does not wait.
    pub(crate) fn unless_cancelled(&mut self, rest: impl FnOnce(&mut Call<'_>) -> Outcome) -> Outcome {
        if self.this_thread().cancellation.is_due() { act(self) } else { rest(self) }
    }

    /// [`wait_on`](Self::wait_on), at a cancellation point.
    pub(crate) fn wait_cancellably(
        &mut self,
        address: u64,
        reason: String,
        deadline: Option<u64>,
        rest: impl FnOnce(&mut Call<'_>, Waited) -> Outcome + 'static,
    ) -> Outcome {
        self.wait_until_cancelled(address, reason, deadline, |c, waited| match waited {
            Some(waited) => rest(c, waited),
            None => act(c),
        })
    }

    /// `rest` gets `None` if the thread must now [`act`]. A thread that used up a wake-up is not cancelled yet.
    pub(super) fn wait_until_cancelled(
        &mut self,
        address: u64,
        reason: String,
        deadline: Option<u64>,
        rest: impl FnOnce(&mut Call<'_>, Option<Waited>) -> Outcome + 'static,
    ) -> Outcome {
        if self.this_thread().cancellation.is_due() {
            return rest(self, None);
        }
        self.this_thread().cancellation.is_waiting = true;
        self.wait_on(address, reason, deadline, |c, waited| {
            let state = &mut c.this_thread().cancellation;
            state.is_waiting = false;
            let is_cancelled = state.is_due() && waited == Waited::TimedOut;
            rest(c, (!is_cancelled).then_some(waited))
        })
    }
}
