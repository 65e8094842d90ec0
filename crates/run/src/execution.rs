//! One run of a module, in a process of its own.

use llvet_host::{Config, OwnFunction, System};
use llvet_ir::Module;
use llvet_machine::{Choices, EngineKind, Monitor, Options, Outcome, Run, Seeded};
use llvet_report::{Fault, Finding};

use crate::gauge::{Gauge, Resident};
use crate::streams::{Capture, Captured};

/// A run that is being set up. By default the program has no input, its output is dropped, nothing watches it, and
/// its choices come from the seed of its [`Config`].
#[must_use]
pub struct Execution<'a> {
    module: &'a Module,
    options: &'a Options,
    config: Config,
    functions: Vec<(String, OwnFunction)>,
    choices: Option<&'a mut dyn Choices>,
    monitor: Option<&'a mut dyn Monitor>,
    baseline: Option<Resident>,
}

/// A run with what the program wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// What the run came to.
    pub run: Run,
    /// The program's standard output.
    pub stdout: Captured,
    /// The program's standard error.
    pub stderr: Captured,
}

impl<'a> Execution<'a> {
    /// A run of `module`, which must have been verified.
    pub fn new(module: &'a Module, options: &'a Options) -> Self {
        let config = Config::default();
        Self { module, options, config, functions: Vec::new(), choices: None, monitor: None, baseline: None }
    }

    /// Sets the program's arguments, environment, streams and seed.
    pub fn config(mut self, config: Config) -> Self {
        self.config = config;
        self
    }

    /// Supplies the external function `name`, even in place of one of the C library's.
    pub fn function(mut self, name: String, function: OwnFunction) -> Self {
        self.functions.push((name, function));
        self
    }

    /// Lets `choices` resolve nondeterminism, in place of the seed.
    pub fn choices(mut self, choices: &'a mut dyn Choices) -> Self {
        self.choices = Some(choices);
        self
    }

    /// Lets `monitor` watch the run.
    pub fn monitor(mut self, monitor: &'a mut dyn Monitor) -> Self {
        self.monitor = Some(monitor);
        self
    }

    /// Counts the memory that the run takes from `baseline`, and not from its own start. Runs that follow each other
    /// share one, since the allocator may keep what each has freed.
    pub fn counting_from(mut self, baseline: Resident) -> Self {
        self.baseline = Some(baseline);
        self
    }

    /// Runs the program, and then writes out what it still buffers.
    pub fn run(self) -> Run {
        let mut seeded = Seeded::new(self.config.seed);
        let mut unwatched = ();
        let choices: &mut dyn Choices = match self.choices {
            Some(choices) => choices,
            None => &mut seeded,
        };
        let monitor: &mut dyn Monitor = match self.monitor {
            Some(monitor) => monitor,
            None => &mut unwatched,
        };
        let mut system = System::new(self.config);
        for (name, function) in self.functions {
            system.define(name, function);
        }
        let engine = match self.options.engine {
            #[cfg(feature = "compiler")]
            EngineKind::Fast | EngineKind::Compiled | EngineKind::Hasty => llvet_jit::run,
            #[cfg(not(feature = "compiler"))]
            EngineKind::Fast | EngineKind::Compiled | EngineKind::Hasty => llvet_fast::run,
            EngineKind::Interpreted => llvet_fast::run,
            EngineKind::Reference => llvet_machine::run,
        };
        let mut gauge = Gauge::new(monitor, self.baseline.unwrap_or_else(Resident::now), self.options.max_memory);
        let mut run = engine(self.module, self.options, &mut system, choices, &mut gauge);
        if let (Outcome::Interrupted(finding), Some(limit)) = (&run.outcome, gauge.exceeded) {
            run.outcome = Outcome::Limit(Finding { fault: Fault::Limit(limit), ..finding.clone() });
        }
        system.flush();
        if let Some(loss) = system.lost_files() {
            gauge.hint(&loss);
        }
        // Leaks are found after the program has ended, so the machine could not stop at one.
        if self.options.deny_warnings && !run.leaks.is_empty() {
            run.outcome = Outcome::Undefined(run.leaks.remove(0));
        }
        run
    }

    /// Runs the program, and keeps the first `limit` bytes of each stream in place of writing them.
    pub fn capture(mut self, limit: usize) -> Transcript {
        let (stdout, stderr) = (Capture::new(limit), Capture::new(limit));
        self.config.stdout = Box::new(stdout.clone());
        self.config.stderr = Box::new(stderr.clone());
        let run = self.run();
        Transcript { run, stdout: stdout.take(), stderr: stderr.take() }
    }
}
