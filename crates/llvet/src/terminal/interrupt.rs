//! Requests to stop: Ctrl-C, SIGTERM, `run --timeout`, and the end of memory.
//!
//! A signal stops every child process. A command that has something to save calls [`catch`], polls, and ends by itself.
//! Any other is given up by the main thread, which [supervises](supervise) it and can still write the report.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use llvet::system::{self, Overrun};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::refusal;

const TICK: Duration = Duration::from_millis(10);
/// Signals this close together are one request: `timeout` signals both its child and the child's group.
const ECHO: Duration = Duration::from_millis(300);
/// How long a run has to notice a request. One that does not is waiting for a pipe, or inside one long library call.
const RUN_PATIENCE: Duration = Duration::from_secs(3);
/// How long children and temporary folders have to go, once a command is given up.
const CLEANING_TIME: Duration = Duration::from_secs(5);
/// The same while a run is still taking memory.
const HASTY_CLEANING_TIME: Duration = Duration::from_millis(400);

/// Why a command was asked to stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Signal(i32),
    Limit(Overrun),
    /// The host has refused memory to a thread, which will never go on.
    Refusal,
}

/// How long a command that polls may take to notice a request.
#[derive(Clone, Copy)]
pub enum Patience {
    /// It has only a stack to lose.
    Brief,
    /// It has results to lose, so only a second signal gives it up.
    Unlimited,
}

/// What the command tells its supervisor.
struct State {
    /// `None` until the command polls.
    patience: Option<Patience>,
    is_blocked: bool,
    /// When the run started, and how long it may take.
    timer: Option<(Instant, Duration)>,
}

static STATE: Mutex<State> = Mutex::new(State { patience: None, is_blocked: false, timer: None });
/// Whether there is a request that the command has not taken.
static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// Whether a signal came since the supervisor last looked.
static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The latest signal, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets the handlers. A signal that can have none keeps its usual effect.
pub fn listen() {
    for signal in [SIGINT, SIGTERM] {
        // Handlers run in this order, so whoever sees one of the flags can tell which signal it was.
        let _ = flag::register_usize(signal, SIGNAL.clone(), signal as usize);
        for flag in [REQUESTED.clone(), SIGNALLED.clone(), system::cancel_flag()] {
            let _ = flag::register(signal, flag);
        }
    }
}

/// Makes a write past `ulimit -f` fail as on a full disk. It would otherwise end llvet, and leave a draft behind.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// The latest signal, if there was one.
pub fn signal() -> Option<i32> {
    Some(SIGNAL.load(SeqCst) as i32).filter(|&signal| signal != 0)
}

/// From now on the command polls [`take_request`].
pub fn catch(patience: Patience) {
    state().patience = Some(patience);
}

/// Whether the command polls.
pub fn is_caught() -> bool {
    state().patience.is_some()
}

/// Whether the command was asked to stop since the last call. SIGTERM cannot be taken back, as a debugger's pause can.
pub fn take_request() -> bool {
    REQUESTED.swap(false, SeqCst) || signal() == Some(SIGTERM)
}

/// Whether to go on, as a library's callback answers it. Once it is `Break`, it stays so.
pub fn poll() -> ControlFlow<()> {
    // A run notices its timeout by itself. That request is left pending, in case the run then never ends.
    if signal().is_none() {
        return ControlFlow::Continue(());
    }
    take_request();
    ControlFlow::Break(())
}

/// Runs `wait`, which cannot poll: meanwhile a request soon gives the command up.
pub fn while_blocked<T>(wait: impl FnOnce() -> T) -> T {
    state().is_blocked = true;
    let result = wait();
    state().is_blocked = false;
    result
}

/// Gives the command up if it goes on well past `limit`, without calling [`stop_timer`].
pub fn start_timer(limit: Duration) {
    state().timer = Some((Instant::now(), limit));
}

/// The run has ended, and a request that came too late must not cut its verdict short.
pub fn stop_timer() {
    let mut state = state();
    if state.timer.take().is_some() {
        REQUESTED.store(false, SeqCst);
    }
}

/// Waits for what the command sends when it ends, or gives it up. No child or temporary folder is left either way.
pub fn supervise<T>(command: &mpsc::Receiver<T>) -> Result<T, Cause> {
    let mut first_request: Option<Instant> = None;
    let mut expired = None;
    loop {
        if let Ok(result) = command.recv_timeout(TICK) {
            return Ok(result);
        }
        if let Some(cause) = refusal::has_happened().then_some(Cause::Refusal).or(system::overrun().map(Cause::Limit)) {
            system::cancel_flag().store(true, SeqCst);
            wait_until_clean(HASTY_CLEANING_TIME);
            return Err(cause);
        }
        let state = state();
        if expired.is_none() {
            expired = state.timer.filter(|(started, limit)| started.elapsed() >= *limit).map(|(_, limit)| limit);
            REQUESTED.fetch_or(expired.is_some(), SeqCst);
        }
        let is_signalled = SIGNALLED.swap(false, SeqCst);
        let Some(cause) = signal().map(Cause::Signal).or(expired.map(|limit| Cause::Limit(Overrun::time(limit))))
        else {
            continue;
        };
        let is_pending = REQUESTED.load(SeqCst);
        if !is_pending && cause != Cause::Signal(SIGTERM) && !matches!(state.patience, Some(Patience::Unlimited)) {
            // The run has taken the request: it is ending, or the debugger has paused it.
            first_request = None;
            continue;
        }
        let waited = first_request.get_or_insert_with(Instant::now).elapsed();
        let is_overdue = match state.patience {
            None => true,
            Some(Patience::Brief) => is_pending && waited > RUN_PATIENCE,
            Some(Patience::Unlimited) => false,
        };
        if is_overdue || (waited > ECHO && (is_signalled || state.is_blocked)) {
            drop(state);
            wait_until_clean(CLEANING_TIME);
            return Err(cause);
        }
    }
}

fn wait_until_clean(longest: Duration) {
    let started = Instant::now();
    while !system::is_clean() && started.elapsed() < longest {
        thread::sleep(TICK);
    }
}
