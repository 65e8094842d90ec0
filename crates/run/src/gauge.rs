//! Bounds all that a run makes llvet keep, by measuring it.
//!
//! Memory counts the program's heap and stack exactly. The rest is llvet's own: shadow state, frames, records of promises
//! and races, files, the pages of globals that were touched. Its many parts have one thing in common, that they make the
//! process grow. So a run ends as `limit` once the process has grown by a multiple of `--max-memory`.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use llvet_machine::{Finding, Inspector, Monitor, Site};
use llvet_report::Limit;
use llvet_semantics::Value;

/// How much the process may grow.
#[derive(Clone, Copy)]
struct Allowance {
    times_limit: u64,
    extra: u64,
    /// It may take no more than this of the machine's memory, or its container's. Past that the kernel would kill it.
    percent_of_machine: u64,
}

/// Where a run ends by itself. A heap that is full of the smallest blocks takes nearly this much.
const SOFT: Allowance = Allowance { times_limit: 8, extra: 64 << 20, percent_of_machine: 85 };
/// Where a run that has not noticed, because it is in one long operation, must be given up.
const HARD: Allowance = Allowance { times_limit: 9, extra: 128 << 20, percent_of_machine: 92 };
/// A measurement costs some tens of microseconds. A process grows by a few MiB a millisecond at most, so there is one
/// millisecond between two for each this much of the limit, within [`MILLISECONDS_BETWEEN`].
const LIMIT_PER_MILLISECOND: u64 = 8 << 20;
const MILLISECONDS_BETWEEN: (u64, u64) = (2, 20);
/// No machine is smaller, so below this nothing needs to ask how large it is.
const SMALLEST_MACHINE: u64 = 128 << 20;

static MACHINE_MEMORY: LazyLock<u64> = LazyLock::new(|| machine_memory().unwrap_or(u64::MAX));

fn machine_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let memory = system.cgroup_limits().map_or(system.total_memory(), |container| container.total_memory);
    Some(memory + system.total_swap()).filter(|&total| total > 0)
}

/// The sum of the hard ceilings of the runs under way.
static HARD_CEILINGS: AtomicU64 = AtomicU64::new(0);
/// The `--max-memory` of the latest of them.
static LATEST_LIMIT: AtomicU64 = AtomicU64::new(0);

/// The memory that the process holds at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Resident(u64);

impl Resident {
    /// Measures it.
    pub fn now() -> Self {
        Self(memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64))
    }

    /// Whether the process has since grown so far that a run under this `--max-memory` would be ended.
    pub fn is_outgrown(self, limit: u64) -> bool {
        Self::now().passes(self.ceiling(SOFT, limit), SOFT, limit).is_some()
    }

    fn ceiling(self, allowance: Allowance, limit: u64) -> u64 {
        // No limit this large can be met, and sums of them must not overflow.
        self.0 + limit.min(1 << 44) * allowance.times_limit + allowance.extra
    }

    fn passes(self, ceiling: u64, allowance: Allowance, limit: u64) -> Option<Limit> {
        let fills_machine = self.0 > SMALLEST_MACHINE && self.0 > *MACHINE_MEMORY / 100 * allowance.percent_of_machine;
        (self.0 > ceiling).then_some(Limit::OwnMemory(limit)).or(fills_machine.then_some(Limit::HostMemory))
    }
}

/// Why the process must end now, if the runs under way have grown far past their limits without noticing. It is for
/// another thread to ask every so often.
pub fn overrun() -> Option<Limit> {
    let ceiling = Some(HARD_CEILINGS.load(Relaxed)).filter(|&sum| sum > 0)?;
    Resident::now().passes(ceiling, HARD, LATEST_LIMIT.load(Relaxed))
}

/// Stands between a run and its monitor, and interrupts the run once it has taken too much memory.
pub(crate) struct Gauge<'a> {
    monitor: &'a mut dyn Monitor,
    baseline: Resident,
    limit: u64,
    measured_at: Instant,
    /// The last measurement.
    latest: Option<Resident>,
    /// Why it has interrupted the run, if it has.
    pub exceeded: Option<Limit>,
}

impl<'a> Gauge<'a> {
    pub fn new(monitor: &'a mut dyn Monitor, baseline: Resident, limit: u64) -> Self {
        LATEST_LIMIT.store(limit, Relaxed);
        HARD_CEILINGS.fetch_add(baseline.ceiling(HARD, limit), Relaxed);
        Self { monitor, baseline, limit, measured_at: Instant::now(), latest: None, exceeded: None }
    }

    fn measure(&mut self) {
        let now = Resident::now();
        // The allocator may still hold what an earlier run freed. A run that only reuses that is not to blame.
        if self.latest.replace(now).is_some_and(|before| now.0 > before.0) {
            self.exceeded = now.passes(self.baseline.ceiling(SOFT, self.limit), SOFT, self.limit);
        }
        self.measured_at = Instant::now();
    }
}

impl Drop for Gauge<'_> {
    fn drop(&mut self) {
        HARD_CEILINGS.fetch_sub(self.baseline.ceiling(HARD, self.limit), Relaxed);
    }
}

impl Monitor for Gauge<'_> {
    fn progress(&mut self, steps: u64) -> ControlFlow<()> {
        let (shortest, longest) = MILLISECONDS_BETWEEN;
        let pause = Duration::from_millis((self.limit / LIMIT_PER_MILLISECOND).clamp(shortest, longest));
        if self.measured_at.elapsed() >= pause {
            self.measure();
        }
        if self.exceeded.is_some() { ControlFlow::Break(()) } else { self.monitor.progress(steps) }
    }

    fn warning(&mut self, finding: &Finding) {
        self.monitor.warning(finding);
    }

    fn passed_over(&mut self, finding: &Finding) {
        self.monitor.passed_over(finding);
    }

    fn hint(&mut self, text: &str) {
        self.monitor.hint(text);
    }

    fn follows_steps(&self) -> bool {
        self.monitor.follows_steps()
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.monitor.before(site, state)
    }

    fn assigned(&mut self, site: Site, value: &Value, state: &mut dyn Inspector) {
        self.monitor.assigned(site, value, state);
    }
}
