//! One line of progress at the foot of a terminal, which gives way to everything else that is written there.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Short jobs show nothing.
const FIRST_AFTER: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[K";

// There is one terminal, whoever writes to it.
static SHOWN: AtomicBool = AtomicBool::new(false);
static LINE_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The progress of one job.
pub struct Progress {
    started: Instant,
    /// `None` if standard error is no terminal.
    due: Option<Duration>,
}

impl Progress {
    pub fn start() -> Self {
        let is_seen = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self { started: Instant::now(), due: is_seen.then_some(FIRST_AFTER) }
    }

    /// Shows the time taken and `status`, if that is due. It must fit a narrow terminal.
    pub fn update(&mut self, status: impl FnOnce() -> String) {
        let Some(due) = &mut self.due else { return };
        let elapsed = self.started.elapsed();
        if elapsed >= *due && !LINE_IS_TAKEN.load(Relaxed) {
            *due = elapsed + INTERVAL;
            SHOWN.store(true, Relaxed);
            let _ = write!(io::stderr(), "{ERASE_LINE}llvet: {} s, {}", elapsed.as_secs(), status());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        clear();
    }
}

/// Removes the line, if it is shown.
pub fn clear() {
    if SHOWN.swap(false, Relaxed) {
        let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
    }
}

/// Makes way for `bytes`, which are about to reach the terminal. An unfinished line is never drawn over.
pub fn make_way(bytes: &[u8]) {
    clear();
    if let Some(&last) = bytes.last() {
        LINE_IS_TAKEN.store(last != b'\n', Relaxed);
    }
}
