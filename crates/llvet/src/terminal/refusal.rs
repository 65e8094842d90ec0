//! Notices that the host has refused llvet memory, so that the command can end as `limit` with its report.
//!
//! Rust answers a failed allocation by aborting, and offers no hook. So the handler of that signal keeps the thread from
//! going any further, and leaves the rest to the thread that [supervises](super::interrupt::supervise) the command.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use nix::libc::siginfo_t;
use nix::sys::signal::{SigSet, Signal};
use signal_hook::consts::SIGABRT;
use signal_hook::low_level;

/// Enough for the supervisor to start a thread and write the report.
const RESERVE_BYTES: usize = 16 << 20;
/// The thread that was refused may be the supervisor itself. Then nobody else ends the process.
const LONGEST_WAIT: Duration = Duration::from_secs(15);

static HAS_HAPPENED: AtomicBool = AtomicBool::new(false);
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Sets the handler. `status` is the one to end with if the report cannot be written.
pub fn listen(status: u8) {
    let _ = RESERVE.lock().unwrap_or_else(PoisonError::into_inner).try_reserve_exact(RESERVE_BYTES);
    let handler = move |signal: &siginfo_t| {
        if is_refusal(signal) {
            HAS_HAPPENED.store(true, SeqCst);
            thread::sleep(LONGEST_WAIT);
            low_level::exit(status.into());
        }
    };
    // SAFETY: the handler only reads the thread's own state, stores an atomic, and makes system calls. It neither allocates
    // nor takes a lock, so it may run at any point.
    #[expect(unsafe_code, reason = "`sigaction`: no safe handler can keep `abort` from ending the process")]
    let _ = unsafe { signal_hook_registry::register_sigaction(SIGABRT, handler) };
}

/// Rust also aborts at a panic that cannot unwind, and from its handler of a stack overflow. And anybody may send the signal.
fn is_refusal(signal: &siginfo_t) -> bool {
    /// `SI_USER`.
    const SENT_BY_KILL: i32 = 0;
    let handles_overflow = SigSet::thread_get_mask().is_ok_and(|blocked| blocked.contains(Signal::SIGSEGV));
    !thread::panicking() && !handles_overflow && signal.si_code != SENT_BY_KILL
}

/// Whether some thread has been refused. If so, this frees the memory that was set aside for the last words.
pub fn has_happened() -> bool {
    let has_happened = HAS_HAPPENED.load(SeqCst);
    if has_happened {
        *RESERVE.lock().unwrap_or_else(PoisonError::into_inner) = Vec::new();
    }
    has_happened
}
