//! `opt --validate`: checks each run of one of llvet's own passes.

use std::time::Duration;

use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::{Global, Module};
use llvet_opt::{Optimizer, Pass};
use llvet_refine::{Counterexample, Options, Verdict};

use crate::{diagnostic, usual_solver};

/// Whether a pipeline may go on after a pass.
pub enum PassVerdict {
    /// Nothing is known to be wrong.
    Accepted,
    /// This function no longer does what it did.
    Refuted(Global, Box<Counterexample>),
}

/// Checks passes, and counts the verdicts that let the pipeline go on.
pub struct PassValidator {
    options: Options,
    /// The changes that are right.
    pub proved: u64,
    /// Those that are right up to the bound on loops.
    pub bounded: u64,
    /// Those of which llvet cannot tell.
    pub undecided: u64,
}

impl PassValidator {
    /// `timeout` is the time for each changed function.
    pub fn new(timeout: Duration) -> Self {
        let options = Options { timeout, solver: usual_solver(), ..Options::default() };
        Self { options, proved: 0, bounded: 0, undecided: 0 }
    }

    /// Verifies what `pass` made of `before`, and checks each function that it `changed`. What is wrong is emitted.
    pub fn check(
        &mut self,
        pass: Pass,
        before: &Module,
        after: &Optimizer,
        changed: &[Global],
        reporter: &mut Reporter,
    ) -> Result<PassVerdict, Failure> {
        let errors = after.verify();
        if !errors.is_empty() {
            for error in &errors {
                let mut error = reporter.sources.diagnostic(error);
                error.fields.insert("pass".to_owned(), pass.name().into());
                reporter.emit(&error);
            }
            reporter.say(&format!("note: `{pass}` made the module invalid"));
            return Err(Failure::Internal);
        }
        for &function in changed {
            let verdict = llvet_refine::check((before, function), (after.module(), function), &self.options);
            match &verdict {
                Verdict::Proved(_) => self.proved += 1,
                Verdict::Bounded(_) => self.bounded += 1,
                Verdict::Undecided(_) => self.undecided += 1,
                Verdict::Refuted(counterexample) => {
                    if let Some(error) = diagnostic(&verdict, &reporter.sources) {
                        reporter.emit(&error.note(format!("`{pass}` did this to {}", before.display_global(function))));
                    }
                    reporter.quote(&counterexample.to_string());
                    return Ok(PassVerdict::Refuted(function, counterexample.clone()));
                }
            }
        }
        Ok(PassVerdict::Accepted)
    }
}
