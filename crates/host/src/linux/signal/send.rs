//! Sending a signal. One for another process waits in that one's mail until it runs.

use llvet_machine::ThreadId;
use llvet_semantics::Stop;

use super::deliver::{deliver_pending, end_by};
use super::state::Signals;
use super::{BEFORE_DELIVERY, FIRST_QUEUED, KILL, LISTENERS, STOP, bit};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::mail::{Cause, Sent};
use crate::linux::process::table::{Processes, Selection};
use crate::linux::process::{note_received, process_id, thread_of};
use crate::linux::reality::is_real;
use crate::linux::wait::wake_waiters;

/// The most signals that wait in one process.
const MAX_PENDING: usize = 4096;

pub(super) const FUNCTIONS: Table = &[
    on_linux64("raise", sig!(fn(Int) -> Int), |c| {
        let signal = c.int(0)?;
        send_to_thread(c, c.guest.thread(), signal)
    })
    .calling_back(),
    on_linux64("kill", sig!(fn(Int, Int) -> Int), |c| {
        let (receivers, signal) = (c.int(0)?, c.int(1)?);
        kill(c, receivers, signal, Cause::Kill(process_id(c)))
    })
    .calling_back(),
    on_linux64("killpg", sig!(fn(Int, Int) -> Int), |c| match (c.int(0)?, c.int(1)?) {
        (..0, _) => Err(Errno::INVAL.into()),
        (group, signal) => kill(c, -group, signal, Cause::Kill(process_id(c))),
    })
    .calling_back(),
    on_linux64("sigqueue", sig!(fn(Int, Int, Member) -> Int), |c| match (c.int(0)?, c.int(1)?) {
        (..=0, _) => Err(Errno::SRCH.into()),
        (receiver, signal) => {
            let (_, value) = c.unchecked_argument(2).expect("the call has been checked");
            kill(c, receiver, signal, Cause::Queue(process_id(c), value.clone()))
        }
    })
    .calling_back(),
    on_linux64("tgkill", sig!(fn(Int, Int, Int) -> Int), |c| {
        let (process, thread, signal) = (c.int(0)?, c.int(1)?, c.int(2)?);
        if process <= 0 || thread <= 0 {
            return Err(Errno::INVAL.into());
        } else if process != process_id(c) {
            return Err(c.unsupported(format_args!("of a thread in another process")).into());
        }
        send_to_thread(c, thread_of(c, thread).ok_or(Errno::SRCH)?, signal)
    })
    .calling_back(),
];

/// On the real system a number may be that of a process of the host, which no signal of the program reaches.
fn kill_outsider(c: &mut Call<'_>, receiver: i32, signal: i32) -> LibraryResult {
    let receiver = rustix::process::Pid::from_raw(receiver).ok_or(Errno::SRCH)?;
    rustix::process::test_kill_process(receiver).map_err(|error| Errno(error.raw_os_error()))?;
    if signal == 0 { c.give(0) } else { Err(c.unsupported(format_args!("of a process outside the run")).into()) }
}

/// `receivers` means what it does to `kill`.
fn kill(c: &mut Call<'_>, receivers: i32, signal: i32, cause: Cause) -> LibraryResult {
    c.guest.outside_effect()?;
    let (own, processes) = (process_id(c), c.state.get_mut::<Processes>());
    let selection = processes.selection(receivers);
    let mut ids = processes.selected(selection);
    if selection == Selection::All {
        ids.retain(|&id| id != own);
    }
    if receivers > 0 && !processes.has_given(receivers) && is_real(c) {
        return kill_outsider(c, receivers, signal);
    } else if ids.is_empty() {
        // The first process belongs to another user.
        return Err(if receivers == 1 { Errno::PERM } else { Errno::SRCH }.into());
    } else if signal == 0 {
        return c.give(0);
    }
    bit(signal)?;
    let sent = Sent { signal, target: None, cause };
    for &id in ids.iter().filter(|&&id| id != own) {
        let mail = &mut c.state.get_mut::<Processes>().record_mut(id).mail;
        if mail.len() == MAX_PENDING {
            return Err(refuse_more(c).into());
        } else if signal >= FIRST_QUEUED || mail.iter().all(|other| other.signal != signal) {
            mail.push(sent.clone().for_other_memory());
        }
    }
    if ids.contains(&own) {
        post(c, sent)?;
    }
    deliver_pending(c, |c| c.give(0))
}

/// Does what `pthread_kill` does.
pub(crate) fn send_to_thread(c: &mut Call<'_>, thread: ThreadId, signal: i32) -> LibraryResult {
    if signal != 0 {
        bit(signal)?;
        post(c, Sent { signal, target: Some(thread), cause: Cause::ThreadKill(process_id(c)) })?;
    }
    deliver_pending(c, |c| c.give(0))
}

/// Makes pending what other processes have sent to this one.
pub(crate) fn receive_mail(c: &mut Call<'_>) -> Result<(), Stop> {
    let mail = std::mem::take(&mut c.state.get_mut::<Processes>().own_mut().mail);
    for sent in mail {
        if let Cause::Queue(_, value) = &sent.cause {
            note_received(c, &value.bits.low_u64().to_le_bytes());
        }
        enqueue(c, sent)?;
    }
    Ok(())
}

/// Makes a signal from the running thread pending in its own process.
pub(super) fn post(c: &mut Call<'_>, sent: Sent) -> Result<(), Stop> {
    c.guest.release(BEFORE_DELIVERY);
    enqueue(c, sent)
}

pub(super) fn enqueue(c: &mut Call<'_>, sent: Sent) -> Result<(), Stop> {
    if sent.signal == KILL || sent.signal == STOP {
        return Err(end_by(c, &sent));
    }
    let (threads, signals) = (c.guest.threads(), c.state.get_mut::<Signals>());
    // A blocked signal stays pending even if it is ignored, since the action may change first.
    let first = threads.into_iter().find(|&thread| sent.is_for(thread));
    let is_blocked = first.is_some_and(|thread| signals.mask_of(thread) & sent.bit() != 0);
    let is_repeat = signals.pending.iter().any(|other| (other.signal, other.target) == (sent.signal, sent.target));
    if (signals.ignores(sent.signal) && !is_blocked) || (is_repeat && sent.signal < FIRST_QUEUED) {
        return Ok(());
    } else if signals.pending.len() == MAX_PENDING {
        return Err(refuse_more(c));
    }
    signals.pending.push(sent);
    wake_waiters(c, LISTENERS, usize::MAX);
    rouse(c);
    Ok(())
}

fn refuse_more(c: &mut Call<'_>) -> Stop {
    c.guest.unsupported(format_args!("more than {MAX_PENDING} signals are pending in one process"))
}

/// Interrupts, for each pending signal, the oldest thread that can take it.
pub(super) fn rouse(c: &mut Call<'_>) {
    let signals = c.state.get::<Signals>();
    if signals.pending.is_empty() {
        return;
    }
    let threads = c.guest.threads();
    for sent in &signals.pending {
        let mut candidates = threads.iter().filter(|&&thread| sent.is_for(thread));
        let is_awaited = |thread| signals.threads.get(thread).is_some_and(|its| its.awaited & sent.bit() != 0);
        if !candidates.clone().any(is_awaited)
            && let Some(&thread) = candidates.find(|&&thread| signals.mask_of(thread) & sent.bit() == 0)
        {
            c.guest.interrupt(thread);
        }
    }
}
