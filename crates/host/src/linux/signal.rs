//! Signals that the program sends to itself. None comes from outside, and a fault is a report, not a signal.

use llvet_machine::{Kind, Pointer, Reply, ThreadId};
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashMap;

use super::cancellation::wait_cancellably;
use super::clock::SECOND;
use super::process::{PROCESS, USER, abort_run};
use super::wait::{has_waiters, wait_on, wake_waiters};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, portable, sig};

const ABORT: i32 = 6;
const KILL: i32 = 9;
const PIPE: i32 = 13;
const ALARM: i32 = 14;
const STOP: i32 = 19;
/// `SIGSTOP`, `SIGTSTP`, `SIGTTIN` and `SIGTTOU`.
const STOPPING_BY_DEFAULT: [i32; 4] = [STOP, 20, 21, 22];
/// From this one on, a signal is pending as often as it was sent.
const FIRST_QUEUED: i32 = 32;
const MAX_PENDING: usize = 4096;
/// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
const IGNORED_BY_DEFAULT: [i32; 4] = [17, 18, 23, 28];

/// The address that `SIG_IGN` is; `SIG_DFL` is null.
const IGNORE: u64 = 1;
const WITH_INFORMATION: u32 = 4;
const NO_DEFER: u32 = 0x4000_0000;
const RESET_HANDLER: u32 = 0x8000_0000;

/// What `pause` and `sigwait` wait on, and what the thread of an alarm does. No object has these addresses.
const LISTENERS: u64 = 2;
const TIMERS: u64 = 4;

const SET_SIZE: u64 = 128;
// The fields of `struct sigaction` after its handler.
const ACTION_MASK: u64 = 8;
const ACTION_FLAGS: u64 = 136;
const ACTION_SIZE: u64 = 152;

#[derive(Clone, Copy)]
struct Action {
    handler: Pointer,
    mask: u64,
    flags: u32,
}

impl Action {
    const DEFAULT: Self = Self { handler: Pointer::NULL, mask: 0, flags: 0 };
}

/// The `si_code` of a signal.
#[derive(Clone, Copy)]
enum Sender {
    Process = 0,
    Thread = -6,
    Kernel = 0x80,
}

/// A signal that has been sent.
#[derive(Clone, Copy)]
struct Sent {
    signal: i32,
    /// One thread, or whichever takes it.
    target: Option<ThreadId>,
    sender: Sender,
}

impl Sent {
    fn is_for(self, thread: ThreadId) -> bool {
        self.target.is_none_or(|target| target == thread)
    }

    fn bit(self) -> u64 {
        1 << (self.signal - 1)
    }
}

/// The handlers, and what is blocked and pending. In a set, bit `n - 1` stands for signal `n`.
#[derive(Clone, Default)]
pub(crate) struct Signals {
    actions: FxHashMap<i32, Action>,
    masks: FxHashMap<ThreadId, u64>,
    pending: Vec<Sent>,
    /// When the alarm rings, on the machine's clock.
    alarm: Option<u64>,
}

impl Signals {
    fn action(&self, signal: i32) -> Action {
        self.actions.get(&signal).copied().unwrap_or(Action::DEFAULT)
    }

    fn ignores(&self, signal: i32) -> bool {
        let handler = self.action(signal).handler.address;
        handler == IGNORE || handler == 0 && IGNORED_BY_DEFAULT.contains(&signal)
    }

    fn pending_for(&self, thread: ThreadId) -> u64 {
        self.pending.iter().filter(|sent| sent.is_for(thread)).fold(0, |all, sent| all | sent.bit())
    }

    /// Takes the lowest pending signal in `set`. The thread's own come first.
    fn take(&mut self, thread: ThreadId, set: u64) -> Option<Sent> {
        let due = self.pending.iter().enumerate().filter(|(_, sent)| sent.is_for(thread) && sent.bit() & set != 0);
        let (index, _) = due.min_by_key(|(_, sent)| (sent.target.is_none(), sent.signal))?;
        Some(self.pending.remove(index))
    }

    /// Gives the old action.
    fn install(&mut self, signal: i32, action: Action) -> Result<Action, Errno> {
        if bit(signal).is_err() || signal == KILL || signal == STOP {
            return Err(Errno::INVAL);
        }
        let old = self.actions.insert(signal, action).unwrap_or(Action::DEFAULT);
        if self.ignores(signal) {
            self.pending.retain(|sent| sent.signal != signal);
        }
        Ok(old)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("signal bsd_signal", sig!(fn(Int, Ptr) -> Ptr), |c| signal(c, 0)),
    on_linux64("sysv_signal __sysv_signal", sig!(fn(Int, Ptr) -> Ptr), |c| signal(c, NO_DEFER | RESET_HANDLER)),
    on_linux64("sigaction", sig!(fn(Int, Ptr, Ptr) -> Int), sigaction),
    on_linux64("raise", sig!(fn(Int) -> Int), |c| {
        let signal = c.int(0)?;
        raise(c, Some(c.guest.thread()), signal)
    })
    .calling_back(),
    on_linux64("kill", sig!(fn(Int, Int) -> Int), |c| match (i64::from(c.int(0)?), c.int(1)?) {
        (process, signal) if process == 0 || process.abs() == PROCESS => kill(c, signal),
        _ => Err(Errno::SRCH.into()),
    })
    .calling_back(),
    on_linux64("sigwait", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (set, result) = (load_set(c, 0)?, c.pointer(1)?);
        sigwait(c, set, result)
    })
    .calling_back(),
    on_linux64("pause", sig!(fn() -> Int), pause).calling_back(),
    on_linux64("alarm", sig!(fn(Int) -> Int), alarm),
    portable("abort", sig!(fn()), |c| abort(c, "the program called `abort`".into())).calling_back(),
    on_linux64("sigemptyset", sig!(fn(Ptr) -> Int), |c| {
        store_set(c, 0, 0).map_err(Failure::from).and_then(|()| c.give(0))
    }),
    on_linux64("sigfillset", sig!(fn(Ptr) -> Int), |c| {
        store_set(c, 0, u64::MAX).map_err(Failure::from).and_then(|()| c.give(0))
    }),
    on_linux64("sigaddset", sig!(fn(Ptr, Int) -> Int), |c| change_set(c, |set, bit| set | bit)),
    on_linux64("sigdelset", sig!(fn(Ptr, Int) -> Int), |c| change_set(c, |set, bit| set & !bit)),
    on_linux64("sigismember", sig!(fn(Ptr, Int) -> Int), |c| {
        let is_member = load_set(c, 0)? & bit(c.int(1)?)? != 0;
        c.give(is_member)
    }),
    on_linux64("sigpending", sig!(fn(Ptr) -> Int), |c| {
        store_set(c, 0, c.state.get::<Signals>().pending_for(c.guest.thread()))?;
        c.give(0)
    }),
    on_linux64("sigprocmask", sig!(fn(Int, Ptr, Ptr) -> Int), change_mask).calling_back(),
    on_linux64("pthread_sigmask", sig!(fn(Int, Ptr, Ptr) -> ErrorNumber), change_mask).calling_back(),
    // Handlers run on the machine's own frames, so no alternate stack is ever in use.
    on_linux64("sigaltstack", sig!(fn(Ptr, Ptr) -> Int), |c| {
        const DISABLED: i64 = 2;
        let (old, word) = (c.pointer(1)?, c.word_size());
        if !old.is_null() {
            c.write_record(old, 3 * word, &[(word, 4, DISABLED)])?;
        }
        c.give(0)
    }),
    on_linux64("strsignal", sig!(fn(Int) -> Ptr), |c| {
        let text = description(c.int(0)?);
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    on_linux64("__libc_current_sigrtmin", sig!(fn() -> Int), |c| c.give(34)),
    on_linux64("__libc_current_sigrtmax", sig!(fn() -> Int), |c| c.give(64)),
];

fn change_mask(c: &mut Call<'_>) -> LibraryResult {
    let old = mask(c);
    if !c.pointer(1)?.is_null() {
        let set = load_set(c, 1)?;
        let new = *[old | set, old & !set, set].get(c.int(0)? as usize).ok_or(Errno::INVAL)?;
        set_mask(c, new);
    }
    if !c.pointer(2)?.is_null() {
        store_set(c, 2, old)?;
    }
    deliver_pending(c, |c| c.give(0))
}

fn bit(signal: i32) -> Result<u64, Errno> {
    if (1..=64).contains(&signal) { Ok(1 << (signal - 1)) } else { Err(Errno::INVAL) }
}

/// The signals that the running thread blocks.
pub(crate) fn mask(c: &Call<'_>) -> u64 {
    mask_of(c, c.guest.thread())
}

fn mask_of(c: &Call<'_>, thread: ThreadId) -> u64 {
    c.state.get::<Signals>().masks.get(&thread).copied().unwrap_or(0)
}

/// Has a new thread block what the running one does.
pub(crate) fn inherit_mask(c: &mut Call<'_>, thread: ThreadId) {
    let mask = mask(c);
    c.state.get_mut::<Signals>().masks.insert(thread, mask);
}

/// Notes that the running thread has ended, and so takes no more signals.
pub(crate) fn retire_thread(c: &mut Call<'_>) {
    c.state.get_mut::<Signals>().masks.insert(c.guest.thread(), u64::MAX);
}

pub(crate) fn set_mask(c: &mut Call<'_>, mask: u64) {
    c.state.get_mut::<Signals>().masks.insert(c.guest.thread(), mask & !(1 << (KILL - 1) | 1 << (STOP - 1)));
}

fn load_set(c: &mut Call<'_>, index: usize) -> Result<u64, Stop> {
    let set = c.pointer(index)?;
    Ok(c.load_defined(set, Kind::Int(64))?.bits.low_u64())
}

fn store_set(c: &mut Call<'_>, index: usize, signals: u64) -> Result<(), Stop> {
    let set = c.pointer(index)?;
    c.write_record(set, SET_SIZE, &[(0, 8, signals as i64)])
}

fn signal(c: &mut Call<'_>, flags: u32) -> LibraryResult {
    let (signal, handler) = (c.int(0)?, c.pointer(1)?);
    match c.state.get_mut::<Signals>().install(signal, Action { handler, mask: 0, flags }) {
        Ok(old) => c.give(old.handler),
        Err(errno) => c.set_errno(errno).map_err(Failure::from).and_then(|()| c.give(-1)),
    }
}

fn sigaction(c: &mut Call<'_>) -> LibraryResult {
    let (signal, new, old) = (c.int(0)?, c.pointer(1)?, c.pointer(2)?);
    let previous = bit(signal).map(|_| c.state.get::<Signals>().action(signal))?;
    if !new.is_null() {
        let (handler, flags) = (c.load_pointer(new)?, c.load_int(new.offset(ACTION_FLAGS))? as u32);
        let mask = c.load_long(new.offset(ACTION_MASK))? as u64;
        c.state.get_mut::<Signals>().install(signal, Action { handler, mask, flags })?;
    }
    if !old.is_null() {
        c.write_record(
            old,
            ACTION_SIZE,
            &[(ACTION_MASK, 8, previous.mask as i64), (ACTION_FLAGS, 4, previous.flags.into())],
        )?;
        c.store_pointer(old, previous.handler)?;
    }
    c.give(0)
}

fn post(c: &mut Call<'_>, sent: Sent) -> Result<(), Failure> {
    bit(sent.signal)?;
    let pending = &mut c.state.get_mut::<Signals>().pending;
    if pending.len() == MAX_PENDING {
        return Err(c.unsupported(format_args!("with {MAX_PENDING} signals pending")).into());
    }
    let is_repeat = pending.iter().any(|other| (other.signal, other.target) == (sent.signal, sent.target));
    if sent.signal >= FIRST_QUEUED || !is_repeat {
        pending.push(sent);
    }
    wake_waiters(c, LISTENERS, usize::MAX);
    Ok(())
}

fn raise(c: &mut Call<'_>, target: Option<ThreadId>, signal: i32) -> LibraryResult {
    if signal != 0 {
        post(c, Sent { signal, target, sender: if target.is_some() { Sender::Thread } else { Sender::Process } })?;
    }
    deliver_pending(c, |c| c.give(0))
}

/// A signal that the sender blocks goes to any thread that does not.
fn kill(c: &mut Call<'_>, signal: i32) -> LibraryResult {
    let (signals, set) = (c.state.get::<Signals>(), bit(signal).unwrap_or(0));
    let is_open = |&thread: &ThreadId| mask_of(c, thread) & set == 0;
    if mask(c) & set != 0 && signals.masks.keys().chain([&ThreadId(0)]).any(is_open) {
        if signals.ignores(signal) {
            return c.give(0);
        } else if !has_waiters(c, LISTENERS) {
            return Err(refuse_interruption(c));
        }
    }
    raise(c, None, signal)
}

fn refuse_interruption(c: &mut Call<'_>) -> Failure {
    c.unsupported(format_args!("of a signal that would interrupt another thread")).into()
}

/// Whether a function can run a signal's handler before it returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handlers {
    Run,
    Refuse,
}

/// Sends `SIGPIPE` for a write to a pipe that nobody reads, and gives how the write ends.
pub(crate) fn break_pipe(c: &mut Call<'_>, handlers: Handlers) -> Failure {
    let sent = Sent { signal: PIPE, target: Some(c.guest.thread()), sender: Sender::Process };
    let handler = c.state.get::<Signals>().action(PIPE).handler.address;
    let outcome = match handler {
        _ if mask(c) & sent.bit() != 0 => post(c, sent).and(Err(Errno::PIPE.into())),
        IGNORE => Err(Errno::PIPE.into()),
        0 => Err(end_by(c, PIPE)),
        _ if handlers == Handlers::Run => run_handler(c, sent, |c| deliver_pending(c, |_| Err(Errno::PIPE.into()))),
        _ => Err(c.unsupported(format_args!("that would run the handler of `SIGPIPE` (`write` can)")).into()),
    };
    c.divert(outcome)
}

/// The default action of a signal that is not ignored.
fn end_by(c: &mut Call<'_>, signal: i32) -> Failure {
    if STOPPING_BY_DEFAULT.contains(&signal) {
        return c.unsupported(format_args!("that would stop the process")).into();
    }
    abort_run(c, format_args!("the program raised signal {signal} ({})", description(signal))).into()
}

fn sigwait(c: &mut Call<'_>, set: u64, result: Pointer) -> LibraryResult {
    match c.state.get_mut::<Signals>().take(c.guest.thread(), set) {
        Some(sent) => c.store_int(result, sent.signal).map_err(Failure::from).and_then(|()| c.give(0)),
        None => wait_cancellably(c, LISTENERS, "a signal".into(), None, move |c, _| {
            if is_due(c, !set) { deliver_pending(c, move |c| sigwait(c, set, result)) } else { sigwait(c, set, result) }
        }),
    }
}

fn pause(c: &mut Call<'_>) -> LibraryResult {
    wait_cancellably(c, LISTENERS, "a signal".into(), None, |c, _| {
        if is_due(c, u64::MAX) { deliver_pending(c, |_| Err(Errno::INTR.into())) } else { pause(c) }
    })
}

/// A thread of the library's own waits for the moment. It cannot interrupt one that computes or sleeps.
fn alarm(c: &mut Call<'_>) -> LibraryResult {
    let (seconds, now) = (u64::from(c.int(0)? as u32), c.guest.now());
    let deadline = (seconds > 0).then(|| now.saturating_add(seconds * SECOND));
    let left = std::mem::replace(&mut c.state.get_mut::<Signals>().alarm, deadline).map(|old| old.saturating_sub(now));
    wake_waiters(c, TIMERS, usize::MAX);
    if deadline.is_some() {
        let timer = c.then(move |c, _| keep_time(c, deadline));
        c.guest.spawn(timer)?;
    }
    c.give(left.map_or(0, |left| ((left + SECOND / 2) / SECOND).max(1)))
}

fn keep_time(c: &mut Call<'_>, deadline: Option<u64>) -> LibraryResult {
    if c.state.get::<Signals>().alarm != deadline {
        return Ok(Reply::EndThread);
    } else if deadline > Some(c.guest.now()) {
        return wait_on(c, TIMERS, "its alarm".into(), deadline, move |c, _| keep_time(c, deadline));
    }
    c.state.get_mut::<Signals>().alarm = None;
    match c.state.get::<Signals>().action(ALARM).handler.address {
        IGNORE => {}
        _ if has_waiters(c, LISTENERS) => post(c, Sent { signal: ALARM, target: None, sender: Sender::Kernel })?,
        0 if mask_of(c, ThreadId(0)) & bit(ALARM)? == 0 => {
            return Err(abort_run(c, format_args!("the program's alarm rang")).into());
        }
        _ => return Err(c.unsupported(format_args!("that rings while no thread is in `pause` or `sigwait`")).into()),
    }
    Ok(Reply::EndThread)
}

/// Whether the running thread can act on a signal in `set`.
fn is_due(c: &Call<'_>, set: u64) -> bool {
    c.state.get::<Signals>().pending_for(c.guest.thread()) & !mask(c) & set != 0
}

/// Acts on every pending signal that is not blocked, and goes on with `rest`.
fn deliver_pending(
    c: &mut Call<'_>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let unblocked = !mask(c);
    let Some(sent) = c.state.get_mut::<Signals>().take(c.guest.thread(), unblocked) else { return rest(c) };
    let signals = c.state.get::<Signals>();
    match signals.action(sent.signal).handler.address {
        _ if signals.ignores(sent.signal) => deliver_pending(c, rest),
        0 => Err(end_by(c, sent.signal)),
        _ => run_handler(c, sent, |c| deliver_pending(c, rest)),
    }
}

fn run_handler(
    c: &mut Call<'_>,
    Sent { signal, sender, .. }: Sent,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (action, old_mask) = (c.state.get::<Signals>().action(signal), mask(c));
    if action.flags & RESET_HANDLER != 0 {
        c.state.get_mut::<Signals>().actions.remove(&signal);
    }
    set_mask(c, old_mask | action.mask | if action.flags & NO_DEFER == 0 { bit(signal)? } else { 0 });
    let mut args = vec![Scalar::int(32, signal as u64).into()];
    if action.flags & WITH_INFORMATION != 0 {
        let information = c.variable("the `siginfo_t` of a handler", 128, |_, _| Ok(()))?;
        c.write_record(
            information,
            128,
            &[(0, 4, signal.into()), (8, 4, sender as i64), (16, 4, PROCESS), (20, 4, USER)],
        )?;
        args.extend([information, Pointer::NULL].map(|pointer| c.pointer_value(pointer)));
    }
    c.call_back(action.handler, args, move |c, _| {
        set_mask(c, old_mask);
        rest(c)
    })
}

/// Does what `abort` does: runs the handler of `SIGABRT`, and ends the run if that returns.
pub(crate) fn abort(c: &mut Call<'_>, why: String) -> LibraryResult {
    let end = move |c: &mut Call<'_>| Err(abort_run(c, format_args!("{why}")).into());
    let is_handled = c.state.get::<Signals>().action(ABORT).handler.address > IGNORE && mask(c) & bit(ABORT)? == 0;
    let sent = Sent { signal: ABORT, target: Some(c.guest.thread()), sender: Sender::Thread };
    if is_handled { run_handler(c, sent, end) } else { end(c) }
}

fn description(signal: i32) -> String {
    const DESCRIPTIONS: &str = "Hangup;Interrupt;Quit;Illegal instruction;Trace/breakpoint trap;Aborted;Bus error;\
        Floating point exception;Killed;User defined signal 1;Segmentation fault;User defined signal 2;Broken pipe;\
        Alarm clock;Terminated;Stack fault;Child exited;Continued;Stopped (signal);Stopped;Stopped (tty input);\
        Stopped (tty output);Urgent I/O condition;CPU time limit exceeded;File size limit exceeded;\
        Virtual timer expired;Profiling timer expired;Window changed;I/O possible;Power failure;Bad system call";
    match DESCRIPTIONS.split(';').nth((signal as usize).wrapping_sub(1)) {
        Some(text) => text.into(),
        None if (34..=64).contains(&signal) => format!("Real-time signal {}", signal - 34),
        None => format!("Unknown signal {signal}"),
    }
}

fn change_set(c: &mut Call<'_>, change: fn(u64, u64) -> u64) -> LibraryResult {
    let (set, bit) = (load_set(c, 0)?, bit(c.int(1)?)?);
    store_set(c, 0, change(set, bit))?;
    c.give(0)
}

/// Does what `pthread_kill` does.
pub(crate) fn send_to_thread(c: &mut Call<'_>, thread: ThreadId, signal: i32) -> LibraryResult {
    if signal == 0 {
        return c.give(0);
    }
    let is_blocked = mask_of(c, thread) & bit(signal)? != 0;
    if thread != c.guest.thread() && !is_blocked {
        return Err(refuse_interruption(c));
    }
    raise(c, Some(thread), signal)
}
