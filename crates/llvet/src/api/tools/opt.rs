//! llvet's own optimiser, whose every step can be checked, as in `llvet opt`.
//!
//! ```
//! use std::time::Duration;
//! use llvet::{Module, opt::Optimizer};
//!
//! let module = Module::parse("define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}")?;
//! let optimizer = Optimizer::new().passes(&["combine".parse()?]).validate(Duration::from_secs(20));
//! let optimization = optimizer.optimize(module)?;
//! assert_eq!(optimization.validation.unwrap().proved, 1);
//! assert!(optimization.result.unwrap().to_string().contains("ret i8 %x"));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

use std::ops::ControlFlow;
use std::str::FromStr;
use std::time::{Duration, Instant};

use llvet_builder::internal::{Validity, from_ir, into_ir, sources};
use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::{FunctionPrinter, Global};
use llvet_validate::{PassValidator, PassVerdict};

use super::refine::Counterexample;
use crate::api::watcher::{Watcher, usage};
use crate::{Diagnostic, Event, Module};

/// A transformation of one function at a time. It parses from its name, such as `mem2reg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass(llvet_opt::Pass);

impl Pass {
    /// Every pass.
    pub fn all() -> impl Iterator<Item = Self> {
        llvet_opt::Pass::ALL.iter().copied().map(Self)
    }

    /// Its stable name.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        self.0.summary()
    }
}

impl FromStr for Pass {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        name.parse().map(Self).map_err(usage)
    }
}

/// Runs passes over a module.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Optimizer {
    passes: Option<Vec<llvet_opt::Pass>>,
    validation_time: Option<Duration>,
    verify_fixpoint: bool,
    print_changed: bool,
    watcher: Watcher,
}

/// What an [`Optimizer`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimization {
    /// The optimised module, unless validation showed a pass to be wrong.
    pub result: Result<Module, Box<Refutation>>,
    /// The passes that were run, in order.
    pub passes: Vec<PassRun>,
    /// The other verdicts, if the passes were validated.
    pub validation: Option<Validation>,
}

/// One run of one pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassRun {
    /// The pass.
    pub pass: Pass,
    /// How long it took.
    pub time: Duration,
    /// How many functions it changed.
    pub changed: usize,
}

/// How many changes to a function had each [verdict](crate::refine::Verdict).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Validation {
    /// Those that are right.
    pub proved: u64,
    /// Those that are right up to the bound on loops.
    pub bounded: u64,
    /// Those of which llvet cannot tell.
    pub undecided: u64,
}

/// A pass has changed what a function does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refutation {
    /// The pass.
    pub pass: Pass,
    /// The function's name, without its `@`.
    pub function: String,
    /// The inputs that show it.
    pub counterexample: Counterexample,
}

impl Optimizer {
    /// An optimiser with the default pipeline, which has every pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs these passes, in this order.
    pub fn passes(mut self, passes: &[Pass]) -> Self {
        self.passes = Some(passes.iter().map(|pass| pass.0).collect());
        self
    }

    /// After each pass, verifies the module and gives [refinement](crate::refine) this long for each changed function.
    pub fn validate(mut self, time: Duration) -> Self {
        self.validation_time = Some(time);
        self
    }

    /// Checks that a second sweep of `combine` finds nothing. If it does, that is an internal error.
    pub fn verify_fixpoint(mut self, is_on: bool) -> Self {
        self.verify_fixpoint = is_on;
        self
    }

    /// After each pass, tells the watcher each function that it changed, as a message.
    pub fn print_changed(mut self, is_on: bool) -> Self {
        self.print_changed = is_on;
        self
    }

    /// Tells `watcher` of what is wrong with a pass.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Verifies a module and optimises it.
    pub fn optimize(&self, module: Module) -> Result<Optimization, Diagnostic> {
        self.watcher.require_valid(&module)?;
        self.watcher.work(sources(&module), |reporter| {
            let mut module = into_ir(module);
            let mut validator = self.validation_time.map(PassValidator::new);
            let mut passes = Vec::new();
            let refutation = self.run_passes(&mut module, validator.as_mut(), &mut passes, reporter)?;
            let result = match refutation {
                Some(refutation) => Err(Box::new(refutation)),
                None => Ok(from_ir(module, reporter.sources.clone(), Validity::Unknown)),
            };
            let validation =
                validator.map(|it| Validation { proved: it.proved, bounded: it.bounded, undecided: it.undecided });
            Ok(Optimization { result, passes, validation })
        })
    }

    fn run_passes(
        &self,
        module: &mut llvet_ir::Module,
        mut validator: Option<&mut PassValidator>,
        runs: &mut Vec<PassRun>,
        reporter: &mut Reporter,
    ) -> Result<Option<Refutation>, Failure> {
        let mut optimizer = llvet_opt::Optimizer::new(module);
        for &pass in self.passes.as_deref().unwrap_or(llvet_opt::Pass::DEFAULT) {
            let (before, start) = (validator.is_some().then(|| optimizer.module().clone()), Instant::now());
            let changed = optimizer.run(pass);
            runs.push(PassRun { pass: Pass(pass), time: start.elapsed(), changed: changed.len() });
            if self.print_changed {
                print_changed(optimizer.module(), pass, &changed, reporter);
            }
            if let Some((validator, before)) = validator.as_mut().zip(before)
                && let PassVerdict::Refuted(function, counterexample) =
                    validator.check(pass, &before, &optimizer, &changed, reporter)?
            {
                let function = before.global_name(function).into_owned();
                return Ok(Some(Refutation {
                    pass: Pass(pass),
                    function,
                    counterexample: Counterexample(counterexample),
                }));
            }
            if self.verify_fixpoint && pass == llvet_opt::Pass::Combine {
                verify_fixpoint(&mut optimizer, &changed, reporter)?;
            }
        }
        Ok(None)
    }
}

fn verify_fixpoint(
    optimizer: &mut llvet_opt::Optimizer,
    changed: &[Global],
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    optimizer.verify_fixpoint(changed).map_err(|unsettled| {
        let function = optimizer.module().display_global(unsettled.function);
        let message = format!("after `combine`, the rule `{}` still applies in {function}", unsettled.rule);
        let place = reporter.sources.place(unsettled.location);
        reporter.emit(&llvet_diagnostic::Diagnostic::error("internal-error", message).at(place));
        Failure::Internal
    })
}

fn print_changed(module: &llvet_ir::Module, pass: llvet_opt::Pass, changed: &[Global], reporter: &Reporter) {
    for (global, function) in changed.iter().filter_map(|&global| Some((global, module.function(global)?))) {
        let printer = FunctionPrinter::new(module, function);
        let mut text = format!("; *** IR Dump After {pass} on {} ***", module.display_global(global));
        for block in function.layout.blocks() {
            text += &format!("\n{}:", &printer.block(block)[1..]);
            text.extend(function.layout.block_insts(block).map(|inst| format!("\n  {}", printer.inst(inst))));
        }
        reporter.say(&text);
    }
}
