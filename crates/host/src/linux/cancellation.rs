//! Cancellation points: the waits that another thread can cut short.
//!
//! What the cancelled thread does next is up to whoever asks, so this layer need not know how threads end.

use llvet_machine::ThreadId;
use rustc_hash::FxHashMap;

use super::wait::{Interruption, Waited, allow_interruption, take_interruption, wait_on};
use crate::call::{Call, Implementation, LibraryResult};

/// A thread's part in its cancellation.
#[derive(Clone, Default)]
pub(crate) struct Cancellation {
    /// What the thread has been asked to do in place of its next wait.
    pub(crate) request: Option<Implementation>,
    pub(crate) is_disabled: bool,
    pub(crate) is_asynchronous: bool,
    /// Whether the thread waits at a cancellation point.
    pub(crate) is_waiting: bool,
}

#[derive(Clone, Default)]
struct Cancellations(FxHashMap<ThreadId, Cancellation>);

impl Cancellation {
    pub(crate) fn of<'a>(c: &'a mut Call<'_>, thread: ThreadId) -> &'a mut Self {
        c.state.get_mut::<Cancellations>().0.entry(thread).or_default()
    }

    /// That of the running thread.
    pub(crate) fn own<'a>(c: &'a mut Call<'_>) -> &'a mut Self {
        Self::of(c, c.guest.thread())
    }

    /// The request, if the thread must act on it.
    pub(crate) fn due(&self) -> Option<Implementation> {
        self.request.filter(|_| !self.is_disabled)
    }
}

/// A cancellation point that does not wait.
pub(crate) fn unless_cancelled(c: &mut Call<'_>, rest: impl FnOnce(&mut Call<'_>) -> LibraryResult) -> LibraryResult {
    match Cancellation::own(c).due() {
        Some(request) => request(c),
        None => rest(c),
    }
}

/// Waits as `wait_on` does, at a cancellation point.
pub(crate) fn wait_cancellably(
    c: &mut Call<'_>,
    address: u64,
    reason: String,
    deadline: Option<u64>,
    rest: impl FnOnce(&mut Call<'_>, Waited) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    wait_until_cancelled(c, address, reason, deadline, |c, waited| match waited {
        Some(waited) => rest(c, waited),
        None => unless_cancelled(c, |c| rest(c, Waited::TimedOut)),
    })
}

/// The same, for a wait that a signal's handler ends too. `rest` hears whether one did.
pub(crate) fn wait_interruptibly(
    c: &mut Call<'_>,
    address: u64,
    reason: String,
    deadline: Option<u64>,
    rest: impl FnOnce(&mut Call<'_>, Option<Interruption>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    unless_cancelled(c, |c| {
        let reply = wait_cancellably(c, address, reason, deadline, |c, _| {
            let interruption = take_interruption(c);
            rest(c, interruption)
        });
        allow_interruption(c);
        reply
    })
}

/// `rest` gets `None` if the thread must now act on a request. A thread that used up a wake-up is not cancelled yet.
pub(crate) fn wait_until_cancelled(
    c: &mut Call<'_>,
    address: u64,
    reason: String,
    deadline: Option<u64>,
    rest: impl FnOnce(&mut Call<'_>, Option<Waited>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    if Cancellation::own(c).due().is_some() {
        return rest(c, None);
    }
    Cancellation::own(c).is_waiting = true;
    wait_on(c, address, reason, deadline, |c, waited| {
        let state = Cancellation::own(c);
        state.is_waiting = false;
        let is_cancelled = state.due().is_some() && waited == Waited::TimedOut;
        rest(c, (!is_cancelled).then_some(waited))
    })
}
