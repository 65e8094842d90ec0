//! A campaign: many generated programs through many compilers, with every finding kept in a folder.
//!
//! Workers take batches of seeds. A seed counts as tested only once its findings are on disk, so a campaign may be
//! killed at any moment, and the same command takes it up again.

mod files;
mod finding;
mod folder;
mod page;
mod plan;
mod report;
mod seeds;
mod source;
mod triage;
mod worker;

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use llvet_diagnostic::Failure;

use self::folder::Folder;
pub use self::folder::Summary;
pub use self::plan::Plan;
pub use self::source::{Source, csmith_headers};
use self::triage::Backoff;
use crate::Trial;

/// How often progress is reported, and how often it is saved.
const TICK: Duration = Duration::from_millis(250);
const CHECKPOINT: Duration = Duration::from_secs(1);

/// How much of a plan to carry out now.
#[derive(Clone, Debug)]
pub struct Effort {
    /// The seeds to test, less those for which the folder has a verdict.
    pub seeds: Range<u64>,
    /// When to start no more programs.
    pub duration: Option<Duration>,
    /// Whether findings are reduced, or only stored.
    pub reduces: bool,
    /// The number of workers.
    pub jobs: usize,
}

/// What a campaign tells its user as it goes.
pub enum Event {
    /// The folder's totals so far.
    Progress(Summary),
    /// A finding that is the first of its group.
    Found {
        /// A line about it.
        title: String,
        /// Where it is.
        folder: PathBuf,
    },
    /// The first program that came to no verdict for a reason of this kind.
    Undecided {
        /// Its seed.
        seed: u64,
        /// The reason.
        why: String,
    },
}

/// Told of each event. `Break` ends the campaign, which keeps what it has.
pub type Listener<'a> = dyn FnMut(Event) -> ControlFlow<()> + 'a;

/// What the workers share.
struct Campaign<'a> {
    plan: &'a Plan,
    trial: &'a Trial,
    reduces: bool,
    deadline: Option<Instant>,
    is_stopped: AtomicBool,
    folder: Mutex<Folder>,
    /// The seeds that no worker has taken.
    remaining: Mutex<Range<u64>>,
    backoff: Mutex<Backoff>,
}

/// What is behind each lock is whole between any two calls, so a worker's panic spoils nothing.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Campaign<'_> {
    fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Whether the deadline passed more than `grace` ago, or the user or a failure has stopped the campaign.
    fn is_over(&self, grace: Duration) -> bool {
        self.is_stopped.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| deadline.elapsed() > grace)
    }
}

/// Carries out `plan` in the folder `out`, which is made if need be, and gives its totals.
pub fn run(
    plan: &Plan,
    trial: &Trial,
    effort: &Effort,
    out: &Path,
    tell: &mut Listener<'_>,
) -> Result<Summary, Failure> {
    let deadline = effort.duration.and_then(|duration| Instant::now().checked_add(duration));
    plan.require_working(trial)?;
    let mut folder = Folder::open(out)?;
    folder.begin(plan.settings(), plan.builds())?;
    let (folder, remaining) = (Mutex::new(folder), Mutex::new(effort.seeds.clone()));
    let (is_stopped, backoff) = Default::default();
    let campaign = Campaign { plan, trial, reduces: effort.reduces, deadline, is_stopped, folder, remaining, backoff };
    let result = thread::scope(|scope| {
        let (events, received) = mpsc::channel();
        let start = |events| {
            let campaign = &campaign;
            let work = move || worker::work(campaign, &events).inspect_err(|_| campaign.stop());
            let started = thread::Builder::new().stack_size(llvet_ir::STACK_SIZE).spawn_scoped(scope, work);
            started.map_err(|error| Failure::system("cannot start a worker", &error))
        };
        let workers: Result<Vec<_>, _> = std::iter::repeat_n(events, effort.jobs).map(start).collect();
        let workers = workers.inspect_err(|_| campaign.stop())?;
        supervise(&campaign, &received, tell).inspect_err(|_| campaign.stop())?;
        workers.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let folder = lock(&campaign.folder);
    result.and(folder.save())?;
    // What other commands did in the folder says nothing of this one's tools.
    Ok(Summary { is_conclusive: folder.current_plan().is_conclusive(), ..folder.summary() })
}

/// Passes on the workers' events and saves their progress, until they have all ended.
fn supervise(campaign: &Campaign<'_>, events: &mpsc::Receiver<Event>, tell: &mut Listener<'_>) -> Result<(), Failure> {
    let mut tell = |event| {
        if tell(event).is_break() {
            campaign.stop();
        }
    };
    let mut saved = (Instant::now(), Summary::default());
    loop {
        match events.recv_timeout(TICK) {
            Ok(event) => tell(event),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let folder = lock(&campaign.folder);
        let summary = folder.summary();
        if saved.0.elapsed() >= CHECKPOINT && saved.1 != summary {
            folder.save()?;
            saved = (Instant::now(), summary);
        }
        drop(folder);
        tell(Event::Progress(summary));
    }
}

/// Adds the findings and the tested seeds of `others` to the folder `out`. Merging a folder twice changes nothing.
pub fn merge(out: &Path, others: &[PathBuf]) -> Result<Summary, Failure> {
    let others = others.iter().map(|other| Folder::read(other)).collect::<Result<Vec<_>, _>>()?;
    let mut folder = Folder::open(out)?;
    others.iter().try_for_each(|other| folder.absorb(other))?;
    folder.save()?;
    Ok(folder.summary())
}
