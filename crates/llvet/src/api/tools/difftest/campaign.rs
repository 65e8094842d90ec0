//! Many generated programs through many compilers.

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::thread;
use std::time::Duration;

use llvet_diagnostic::{Failure, Sources};
use llvet_difftest::Compiler;
use llvet_difftest::campaign::{self, Effort, Plan, Source};
use llvet_process::tool;

use super::Trial;
use crate::api::watcher::{Watcher, error_of, on_deep_stack};
use crate::generate::Generator;
use crate::{Diagnostic, Event, Progress};

/// Tests compilers on generated programs, and keeps each bug in a folder as a small report.
///
/// ```no_run
/// use llvet::difftest::{Campaign, Trial};
///
/// let summary = Campaign::new(&Trial::new().opt("opt-22 -O2")).seeds(0..100).run("bugs")?;
/// assert!(summary.findings == 0 && summary.is_conclusive);
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Campaign {
    trial: Trial,
    /// `None` for Csmith.
    generator: Option<Generator>,
    single_passes: usize,
    effort: Effort,
    watcher: Watcher,
}

/// The totals of a campaign's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The seeds tested.
    pub programs: u64,
    /// Those of them for which some compiler got no verdict.
    pub undecided: u64,
    /// The miscompilations and crashes, duplicates included.
    pub findings: usize,
    /// The groups of duplicates.
    pub groups: usize,
    /// Whether enough seeds came to a verdict that having no finding means something.
    pub is_conclusive: bool,
}

impl Summary {
    fn of(campaign::Summary { programs, undecided, findings, groups, is_conclusive }: campaign::Summary) -> Self {
        Self { programs, undecided, findings, groups, is_conclusive }
    }
}

impl Campaign {
    /// The default size of a program. LLVM's time grows with that, and so does the cost of each finding.
    pub const SIZE: u32 = 60;

    /// A campaign that goes on until its watcher stops it, with a worker for each core.
    pub fn new(trial: &Trial) -> Self {
        let jobs = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self {
            trial: trial.clone(),
            generator: Some(Generator::new().size(Self::SIZE)),
            single_passes: 0,
            effort: Effort { seeds: 0..u64::MAX, duration: None, reduces: true, jobs },
            watcher: Watcher::default(),
        }
    }

    /// Takes the programs from this generator. The compilers decide its release.
    pub fn generator(mut self, generator: &Generator) -> Self {
        self.generator = Some(generator.clone());
        self
    }

    /// Takes the programs from Csmith, through clang.
    pub fn csmith(mut self) -> Self {
        self.generator = None;
        self
    }

    /// Also puts each program through this many single passes of each optimiser, taken in turn from a list.
    pub fn single_passes(mut self, passes: usize) -> Self {
        self.single_passes = passes;
        self
    }

    /// Tests these seeds, but for those on which the folder already has a verdict.
    pub fn seeds(mut self, seeds: Range<u64>) -> Self {
        self.effort.seeds = seeds;
        self
    }

    /// Starts no more programs after this long.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.effort.duration = Some(time);
        self
    }

    /// Works on this many programs at once.
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.effort.jobs = jobs.get();
        self
    }

    /// Whether findings are blamed on a pass and reduced, as they are by default, or only stored.
    pub fn reduce(mut self, is_on: bool) -> Self {
        self.effort.reduces = is_on;
        self
    }

    /// Tells `watcher` of the progress, of each new kind of finding, and of each new reason for having no verdict.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Carries it out in `folder`, which is made if need be. The same campaign resumes there, even after a kill.
    pub fn run(&self, folder: impl AsRef<Path>) -> Result<Summary, Diagnostic> {
        let mut tell = |event| {
            match event {
                campaign::Event::Progress(summary) => {
                    return self.watcher.ask(Event::Progress(Progress::Fuzzed(Summary::of(summary))));
                }
                campaign::Event::Found { title, folder } => {
                    self.watcher.tell(Event::Found { title: &title, folder: &folder });
                }
                campaign::Event::Undecided { seed, why } => self.watcher.tell(Event::Undecided { seed, why: &why }),
            }
            ControlFlow::Continue(())
        };
        self.watcher.work(Sources::default(), |_| {
            campaign::run(&self.plan()?, &self.trial.inner, &self.effort, folder.as_ref(), &mut tell).map(Summary::of)
        })
    }

    /// Adds the findings and the tested seeds of other campaigns' folders to `folder`. A second time changes nothing.
    pub fn merge(
        folder: impl AsRef<Path>,
        others: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Summary, Diagnostic> {
        let others: Vec<_> = others.into_iter().map(|other| other.as_ref().to_owned()).collect();
        on_deep_stack(|| campaign::merge(folder.as_ref(), &others))?.map(Summary::of).map_err(error_of)
    }

    fn plan(&self) -> Result<Plan, Failure> {
        if self.single_passes > 0 && self.trial.opt.is_empty() && !self.trial.llc.is_empty() {
            return Err(Failure::usage("--single-passes needs an optimiser: name one with --opt"));
        }
        let compilers = self.trial.compilers()?.into_iter().map(Compiler::reading_printed_text).collect();
        let source = match &self.generator {
            Some(generator) => Source::Generator(generator.config.clone()),
            None => Source::Csmith(tool::find("clang", "for --csmith")?),
        };
        Ok(Plan { source, compilers, single_passes: self.single_passes })
    }
}
