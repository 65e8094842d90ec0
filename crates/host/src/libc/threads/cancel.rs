//! Deferred cancellation. A thread acts on a request where it would wait, or at `pthread_testcancel`.

use llvet_machine::Pointer;

use super::{leave, this_thread, thread_argument, thread_state};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};
use crate::linux::cancellation::{Cancellation, unless_cancelled};

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_cancel", sig!(fn(Long) -> ErrorNumber), |c| {
        let thread = thread_argument(c)?;
        let has_ended = thread_state(c, thread).has_ended;
        let state = Cancellation::of(c, thread);
        state.request = Some(act);
        if state.due().is_some() && state.is_waiting {
            c.guest.wake(thread);
        } else if state.due().is_some() && state.is_asynchronous && !has_ended {
            return Err(c.unsupported(format_args!("of a thread that runs with asynchronous cancellation")).into());
        }
        c.guest.offer_switch();
        c.give(0)
    }),
    on_linux("pthread_setcancelstate", sig!(fn(Int, Ptr) -> ErrorNumber), |c| set(c, |state| &mut state.is_disabled))
        .calling_back(),
    on_linux("pthread_setcanceltype", sig!(fn(Int, Ptr) -> ErrorNumber), |c| {
        set(c, |state| &mut state.is_asynchronous)
    })
    .calling_back(),
    on_linux("pthread_testcancel", sig!(fn()), |c| unless_cancelled(c, |c| c.give(()))).calling_back(),
];

fn set(c: &mut Call<'_>, setting: fn(&mut Cancellation) -> &mut bool) -> LibraryResult {
    let (new @ 0..=1, result) = (c.int(0)?, c.pointer(1)?) else { return Err(Errno::INVAL.into()) };
    let old = std::mem::replace(setting(Cancellation::own(c)), new == 1);
    if !result.is_null() {
        c.store_int(result, old.into())?;
    }
    if Cancellation::own(c).is_asynchronous { unless_cancelled(c, |c| c.give(0)) } else { c.give(0) }
}

/// Ends the running thread as cancelled, through its cleanup handlers.
pub(super) fn act(c: &mut Call<'_>) -> LibraryResult {
    let cancelled = Pointer::from_address(u64::MAX).to_scalar(c.guest.pointer_width());
    this_thread(c).result = Some(cancelled);
    Cancellation::own(c).is_disabled = true;
    c.guest.end_promises();
    leave(c)
}
