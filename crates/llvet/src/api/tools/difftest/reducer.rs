//! Shrinking a program that a compiler gets wrong.

use std::ops::ControlFlow;

use llvet_builder::internal::{ir, ir_release};
use llvet_difftest::reduce::{self, Goal};
use llvet_difftest::{Compiler, PrintedModule, instruction_count};
use llvet_process::tool;

use super::{Subject, Trial};
use crate::api::watcher::{Watcher, error_of};
use crate::{Diagnostic, Event, Module, Progress, Release};

/// Shrinks a program while it stays free of undefined behaviour and shows the same fault.
///
/// ```
/// use llvet::difftest::{Reducer, Reduction, Trial};
///
/// let module = llvet::Module::parse("
///     define i32 @main() {
///       %a = add i32 1, 2
///       %b = mul i32 %a, %a
///       %c = sub i32 %b, 9
///       ret i32 %c
///     }")?;
/// let reducer = Reducer::with_test(&Trial::new(), "grep -q mul")?;
/// let Reduction::Reduced(reduced) = reducer.reduce(&module)? else { panic!("the module has a `mul`") };
/// assert!(reduced.text.contains("mul") && reduced.instructions < 4);
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reducer {
    trial: llvet_difftest::Trial,
    goal: Goal,
    watcher: Watcher,
}

/// What came of reducing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reduction {
    /// The program shows no sure fault, or fails the test, as this says.
    NotInteresting(Diagnostic),
    /// The smallest program found.
    Reduced(Box<Reduced>),
}

/// A program that has been reduced.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    /// The program.
    pub module: Module,
    /// Its text, as the compilers and the test had it.
    pub text: String,
    /// How many instructions it has.
    pub instructions: usize,
    /// How many it had.
    pub original_instructions: usize,
    /// How many times the compilers or the test were run.
    pub tests: usize,
}

impl Reducer {
    /// A reducer that keeps the same symptom in the same compiler of `trial`. It is an error if one is not installed.
    pub fn new(trial: &Trial) -> Result<Self, Diagnostic> {
        Ok(Self::of(trial, trial.compilers().map_err(error_of)?))
    }

    /// A reducer that keeps the programs on which `command` succeeds. It is split as a shell would, and gets the file.
    ///
    /// The compilers that `trial` names must keep their symptom too. If it names none, none is run.
    pub fn with_test(trial: &Trial, command: &str) -> Result<Self, Diagnostic> {
        let names_none = trial.opt.is_empty() && trial.llc.is_empty();
        let mut reducer = if names_none { Self::of(trial, Vec::new()) } else { Self::new(trial)? };
        reducer.goal.test = Some(tool::split_all(&[command]).map_err(error_of)?);
        Ok(reducer)
    }

    fn of(trial: &Trial, compilers: Vec<Compiler>) -> Self {
        let goal = Goal {
            release: compilers.iter().map(|compiler| compiler.release).min().unwrap_or_default(),
            compilers: compilers.into_iter().map(Compiler::reading_printed_text).collect(),
            test: None,
        };
        Self { trial: trial.inner, goal, watcher: Watcher::default() }
    }

    /// Prints programs for this release, in place of the one that the compilers report.
    pub fn release(mut self, release: Release) -> Self {
        self.goal.release = ir_release(release);
        self
    }

    /// Tells `watcher` of the progress before each candidate. It may settle for the smallest program so far.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Verifies a program and reduces it.
    pub fn reduce(&self, subject: impl Into<Subject>) -> Result<Reduction, Diagnostic> {
        let module = subject.into().module;
        let mut watch = |best: &PrintedModule| self.watcher.ask(Event::Progress(Progress::Reduced(best.size())));
        let work = |_: &mut _| reduce::reduce(&self.trial, ir(&module), &self.goal, &mut watch);
        Ok(match self.watcher.work_on(&[&module], work)? {
            reduce::Reduction::NotInteresting(why) => {
                let message = format!("there is nothing to reduce: {why}");
                Reduction::NotInteresting(Diagnostic::error("not-interesting", message))
            }
            reduce::Reduction::Reduced(reduced) => Reduction::Reduced(Box::new(Reduced {
                module: Module::parse(&reduced.program.text)?,
                instructions: reduced.program.size(),
                original_instructions: instruction_count(ir(&module)),
                tests: reduced.tests,
                text: reduced.program.text,
            })),
        })
    }
}
