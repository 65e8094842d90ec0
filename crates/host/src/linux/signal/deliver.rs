//! Acting on a signal: running its handler, or ending the process.

use llvet_machine::{Continuation, Guest, Host, Reply, Wakeup};
use llvet_semantics::{Scalar, Stop};

use super::names::description;
use super::send::post;
use super::sets::{mask, set_mask};
use super::state::{Action, Signals};
use super::{ABORT, ALARM, BEFORE_DELIVERY, PIPE, STOP};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, portable, sig};
use crate::linux::process::mail::{Cause, INFORMATION_SIZE, Sent};
use crate::linux::process::{SuddenEnd, abort_run, process_id};
use crate::linux::wait::{Interruption, resume_wait, suspend_wait};

/// `SIGSTOP`, `SIGTSTP`, `SIGTTIN` and `SIGTTOU`.
const STOPPING_BY_DEFAULT: [i32; 4] = [STOP, 20, 21, 22];

pub(super) const FUNCTIONS: Table =
    &[portable("abort", sig!(fn()), |c| abort(c, "the program called `abort`".into())).calling_back()];

/// Takes the next pending signal that has a handler for the running thread to run. One that ends the process does so.
fn take_handled(c: &mut Call<'_>) -> Result<Option<Sent>, Stop> {
    let (thread, signals) = (c.guest.thread(), c.state.get_mut::<Signals>());
    let closed = signals.threads.get(&thread).map_or(0, |its| its.mask | its.awaited);
    while let Some(sent) = signals.take(thread, !closed) {
        if signals.action(sent.signal).has_handler() {
            return Ok(Some(sent));
        } else if !signals.ignores(sent.signal) {
            return Err(end_by(c, &sent));
        }
    }
    Ok(None)
}

/// Acts on every pending signal that is not blocked, and goes on with `rest`.
pub(super) fn deliver_pending(
    c: &mut Call<'_>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    match take_handled(c)? {
        Some(sent) => run_handler(c, sent, |c| deliver_pending(c, rest)),
        None => rest(c),
    }
}

/// What a thread does that a signal has interrupted, at any point of its work or in a wait.
pub(crate) fn interruption(c: &mut Call<'_>) -> Result<Option<Continuation>, Stop> {
    let Some(sent) = take_handled(c)? else { return Ok(None) };
    let restarts = c.state.get::<Signals>().action(sent.signal).flags & Action::RESTART != 0;
    // The handler ends a `sigwait`, and may jump away from it.
    c.state.get_mut::<Signals>().threads.entry(c.guest.thread()).or_default().awaited = 0;
    let wait = suspend_wait(c, if restarts { Interruption::Restart } else { Interruption::Fail });
    let go_back = move |c: &mut Call<'_>| {
        if let Some(wait) = wait {
            resume_wait(c, wait);
        }
        c.give(())
    };
    Ok(Some(c.then(move |c, _| {
        let Reply::Call { callee, args, then } = run_handler(c, sent, move |c| deliver_pending(c, go_back))? else {
            unreachable!("a handler is called")
        };
        // The interrupted instruction is no call, so nothing says how to unwind through it.
        let then: Continuation = Box::new(move |host: &mut dyn Host, guest: &mut dyn Guest, wakeup| match wakeup {
            Wakeup::Threw(_) => Err(guest.unsupported(format_args!("an exception leaves the handler of a signal"))),
            _ => then(host, guest, wakeup),
        });
        Ok(Reply::Try { callee, args, then })
    })))
}

fn run_handler(
    c: &mut Call<'_>,
    sent: Sent,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (action, old_mask) = (c.state.get::<Signals>().action(sent.signal), mask(c));
    if action.flags & Action::RESET_HANDLER != 0 {
        c.state.get_mut::<Signals>().install(sent.signal, Action { handler: Action::DEFAULT.handler, ..action })?;
    }
    set_mask(c, old_mask | action.mask | if action.flags & Action::NO_DEFER == 0 { sent.bit() } else { 0 });
    c.guest.acquire(BEFORE_DELIVERY);

    // Linux passes all three arguments to every handler, but fills the record only on request.
    let record = match c.state.get_mut::<Signals>().spare_records.pop() {
        Some(spare) => spare,
        None => c.guest.define_variable("`siginfo_t` of a handler", INFORMATION_SIZE, 16)?,
    };
    let mut args = vec![Scalar::int(32, sent.signal as u64).into()];
    if action.flags & Action::WITH_INFORMATION != 0 {
        sent.describe(c, record)?;
        let context = c.guest.signal_context()?;
        args.extend([record, context].map(|pointer| c.pointer_value(pointer)));
    }
    // The thread gets its floating-point environment back afterwards. On x86-64 the handler starts with the default one.
    let starts_afresh = c.target().x86_64_or(true, false);
    let interrupted = c.guest.float_environment().map(|it| if starts_afresh { std::mem::take(it) } else { *it });
    c.call_back(action.handler, args, move |c, _| {
        if let Some((environment, interrupted)) = c.guest.float_environment().zip(interrupted) {
            *environment = interrupted;
        }
        c.state.get_mut::<Signals>().spare_records.push(record);
        set_mask(c, old_mask);
        rest(c)
    })
}

/// The default action of a signal that is not ignored.
pub(super) fn end_by(c: &mut Call<'_>, &Sent { signal, ref cause, .. }: &Sent) -> Stop {
    let what = format!("signal {signal} ({})", description(signal));
    if STOPPING_BY_DEFAULT.contains(&signal) {
        return c.guest.unsupported(format_args!("{what} would stop the process"));
    }
    let why = match *cause {
        Cause::Kill(sender) | Cause::Queue(sender, _) if sender != process_id(c) => {
            format!("process {sender} sent {what}")
        }
        Cause::Kernel if signal == ALARM => "the program's alarm rang".to_owned(),
        _ => format!("the program raised {what}"),
    };
    c.state.set(SuddenEnd(true));
    c.guest.kill(signal, format_args!("{why}"))
}

/// Whether a function can run a signal's handler before it returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handlers {
    Run,
    /// The handler interrupts the thread as the function returns.
    Refuse,
}

/// Sends `SIGPIPE` for a write to a pipe that nobody reads, and gives how the write ends.
pub(crate) fn break_pipe(c: &mut Call<'_>, handlers: Handlers) -> Failure {
    let sent = Sent { signal: PIPE, target: Some(c.guest.thread()), cause: Cause::Kill(process_id(c)) };
    let has_handler = c.state.get::<Signals>().action(PIPE).has_handler();
    let outcome = match post(c, sent) {
        Err(stop) => Err(stop.into()),
        Ok(()) if has_handler && handlers == Handlers::Refuse => Err(Errno::PIPE.into()),
        Ok(()) => deliver_pending(c, |_| Err(Errno::PIPE.into())),
    };
    c.divert(outcome)
}

/// Does what `abort` does: runs the handler of `SIGABRT`, even if that is blocked, and ends the process if it returns.
pub(crate) fn abort(c: &mut Call<'_>, why: String) -> LibraryResult {
    let end = move |c: &mut Call<'_>| Err(abort_run(c, format_args!("{why}")).into());
    if !c.state.get::<Signals>().action(ABORT).has_handler() {
        return end(c);
    }
    run_handler(c, Sent { signal: ABORT, target: None, cause: Cause::ThreadKill(process_id(c)) }, end)
}
