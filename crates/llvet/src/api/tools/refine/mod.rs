//! Proving that a transformation is right, or finding an input on which it is wrong, as `llvet refine` does.
//!
//! ```
//! use llvet::Module;
//! use llvet::refine::{Refiner, Verdict};
//!
//! let before = Module::parse("define i8 @half(i8 %x) {\n  %y = sdiv i8 %x, 2\n  ret i8 %y\n}")?;
//! let after = Module::parse("define i8 @half(i8 %x) {\n  %y = ashr i8 %x, 1\n  ret i8 %y\n}")?;
//! let refinement = Refiner::new().modules(&before, &after)?;
//! assert_eq!(refinement.verdict, Verdict::Refuted);
//! assert!(refinement.judgements[0].counterexample.as_ref().unwrap().is_replayed());
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

mod judgement;

use std::ops::ControlFlow;
use std::time::Duration;

use llvet_builder::internal::ir;
use llvet_diagnostic::{Failure, Reporter};
use llvet_process::tool;
use llvet_refine::Options;
use llvet_validate::{NO_PAIRS, Pipeline};

pub use self::judgement::{Counterexample, Judgement, Refinement, Verdict};
use crate::api::watcher::{Watcher, error_of};
use crate::{Diagnostic, Event, Module};

/// What decides the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// A bit-blaster and a SAT solver in this process.
    BuiltIn,
    /// The `z3` on PATH, for whatever the built-in solver does not settle soon.
    Z3,
}

impl Solver {
    /// The default: z3 if it is on PATH.
    pub fn usual() -> Self {
        match llvet_validate::usual_solver() {
            llvet_refine::Solver::BuiltIn => Self::BuiltIn,
            llvet_refine::Solver::Z3(_) => Self::Z3,
        }
    }
}

/// Checks that functions refine others.
#[derive(Clone, Debug)]
#[must_use]
pub struct Refiner {
    options: Options,
    function: Option<String>,
    watcher: Watcher,
}

impl Default for Refiner {
    fn default() -> Self {
        let options = Options { solver: llvet_validate::usual_solver(), trusts_callees: true, ..Options::default() };
        Self { options, function: None, watcher: Watcher::default() }
    }
}

impl Refiner {
    /// The default of [`unroll`](Self::unroll).
    pub const UNROLL: u32 = Options::UNROLL;

    /// A refiner that checks every function, with the [usual](Solver::usual) solver.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks only this function, or only this `@srcX`.
    pub fn function(mut self, name: &str) -> Self {
        self.function = Some(name.strip_prefix('@').unwrap_or(name).to_owned());
        // Its callees are then not checked by themselves.
        self.options.trusts_callees = false;
        self
    }

    /// Sets how often a loop may repeat, or a function recurse, where the inputs decide that.
    pub fn unroll(mut self, times: u32) -> Self {
        self.options.unroll = times;
        self
    }

    /// Limits the time for each function. The default is 30 seconds.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.options.timeout = time;
        self
    }

    /// Picks the solver. It is an error if that is not installed.
    pub fn solver(mut self, solver: Solver) -> Result<Self, Diagnostic> {
        self.options.solver = match solver {
            Solver::BuiltIn => llvet_refine::Solver::BuiltIn,
            Solver::Z3 => llvet_refine::Solver::Z3(tool::find("z3", "for --solver z3").map_err(error_of)?),
        };
        Ok(self)
    }

    /// Whether an argument, a byte of the caller's or a callee's result may be undef. By default they may.
    pub fn undef_inputs(mut self, is_on: bool) -> Self {
        self.options.undef_inputs = is_on;
        self
    }

    /// Passes over rewrites of `memcpy` and `memcmp` that only spread undef or poison, which LLVM makes knowingly.
    pub fn allow_spreading_copies(mut self, is_on: bool) -> Self {
        self.options.allows_spreading_copies = is_on;
        self
    }

    /// Tells `watcher` of each judgement as it is made.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Checks each `@tgtX` of a module against its `@srcX`. It is an error if there is none.
    pub fn pairs(&self, module: &Module) -> Result<Refinement, Diagnostic> {
        self.check(&[module], |judge| {
            let (module, only) = (ir(module), self.function.as_deref());
            let mut pairs = llvet_validate::pairs(module).map_err(Failure::usage)?;
            pairs.retain(|&(source, _)| only.is_none_or(|name| name == module.global_name(source)));
            if pairs.is_empty() {
                return Err(Failure::usage(match only {
                    None => format!("{NO_PAIRS}: give a second file, or --opt"),
                    Some(name) => format!("`@{name}` is not the `@srcX` of a pair: give a second file, or --opt"),
                }));
            }
            pairs.into_iter().try_for_each(|(source, target)| {
                let verdict = llvet_refine::check((module, source), (module, target), &self.options);
                let name = format!("{} to {}", module.display_global(source), module.display_global(target));
                judge.add(llvet_validate::Judgement { name, verdict, blame: None })
            })
        })
    }

    /// Checks each function of `after` against the one of that name in `before`. It is an error if there is none.
    pub fn modules(&self, before: &Module, after: &Module) -> Result<Refinement, Diagnostic> {
        self.check(&[before, after], |judge| {
            let (before, after, only) = (ir(before), ir(after), self.function.as_deref());
            let pairs = llvet_validate::namesakes(before, after, only);
            if pairs.is_empty() {
                return Err(Failure::usage(match only {
                    None => "no function is defined in both files".to_owned(),
                    Some(name) => format!("`@{name}` is not defined in both files"),
                }));
            }
            for (source, target) in pairs {
                let verdict = llvet_refine::check((before, source), (after, target), &self.options);
                let name = before.display_global(source).to_string();
                judge.add(llvet_validate::Judgement { name, verdict, blame: None })?;
            }
            let others = if only.is_none() { llvet_validate::judge_globals(before, after) } else { Vec::new() };
            others.into_iter().try_for_each(|judgement| judge.add(judgement))
        })
    }

    /// Checks each function that an `opt` command changes, such as `opt-22 -O2`, and names the first pass at fault.
    pub fn pipeline(&self, module: &Module, command: &str) -> Result<Refinement, Diagnostic> {
        self.check(&[module], |judge| {
            let (pipeline, only) =
                (Pipeline::run(command, ir(module).clone(), judge.reporter)?, self.function.as_deref());
            let pairs = pipeline.changed(only);
            if pairs.is_empty() {
                judge.reporter.say("the pipeline changed no function that it kept");
            }
            for pair in pairs {
                judge.add(pipeline.judge(pair, &self.options)?)?;
            }
            let others = if only.is_none() { pipeline.judge_globals() } else { Vec::new() };
            others.into_iter().try_for_each(|judgement| judge.add(judgement))
        })
    }

    /// The source is the first of `modules`.
    fn check(
        &self,
        modules: &[&Module],
        work: impl FnOnce(&mut Judge<'_>) -> Result<(), Failure>,
    ) -> Result<Refinement, Diagnostic> {
        self.watcher.work_on(modules, |reporter| {
            if let Some(name) = &self.function {
                llvet_run::call::defined_function(ir(modules[0]), name).map_err(Failure::usage)?;
            }
            let mut judge = Judge { reporter, watcher: &self.watcher, judgements: Vec::new() };
            work(&mut judge)?;
            let verdict = judge.judgements.iter().map(|judgement| judgement.verdict).max().unwrap_or(Verdict::Proved);
            Ok(Refinement { verdict, judgements: judge.judgements })
        })
    }
}

/// Gathers the judgements, and tells of each.
struct Judge<'a> {
    reporter: &'a mut Reporter,
    watcher: &'a Watcher,
    judgements: Vec<Judgement>,
}

impl Judge<'_> {
    fn add(&mut self, judgement: llvet_validate::Judgement) -> Result<(), Failure> {
        let judgement = Judgement::of(judgement, &self.reporter.sources);
        // The worst of some judgements would pass for that of them all.
        if self.watcher.ask(Event::Judged(&judgement)).is_break() {
            return Err(Failure::Interrupted);
        }
        self.judgements.push(judgement);
        Ok(())
    }
}
