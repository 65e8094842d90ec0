//! One line of progress at the foot of a terminal, which gives way to everything else that is written there.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Short jobs show nothing.
const FIRST_AFTER: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_millis(200);

// There is one terminal, whoever writes to it.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);
static LINE_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The progress of one job.
pub struct Progress {
    started: Instant,
    /// `None` if standard error is no terminal.
    due: Option<Duration>,
}

impl Progress {
    pub fn start() -> Self {
        Self { started: Instant::now(), due: (!ProgressDrawTarget::stderr().is_hidden()).then_some(FIRST_AFTER) }
    }

    /// Shows the time taken and `status`, if that is due.
    pub fn update(&mut self, status: impl FnOnce() -> String) {
        let Some(due) = &mut self.due else { return };
        let elapsed = self.started.elapsed();
        if elapsed >= *due && !LINE_IS_TAKEN.load(Relaxed) {
            *due = elapsed + INTERVAL;
            shown().get_or_insert_with(new_line).set_message(format!("{} s, {}", elapsed.as_secs(), status()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        clear();
    }
}

fn shown() -> MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A line that is erased when it is dropped.
fn new_line() -> ProgressBar {
    let style = ProgressStyle::with_template("llvet: {wide_msg}").expect("the template is well formed");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Removes the line until the next update, if it is shown.
pub fn clear() {
    *shown() = None;
}

/// Makes way for `bytes`, which are about to reach the terminal. An unfinished line is never drawn over.
pub fn make_way(bytes: &[u8]) {
    clear();
    if let Some(&last) = bytes.last() {
        LINE_IS_TAKEN.store(last != b'\n', Relaxed);
    }
}
