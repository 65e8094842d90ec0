//! Judges `ASSERT SRCTGT`: each `@tgtX` of the file refines its `@srcX`.

use llvet_diagnostic::{Diagnostic, Severity};
use llvet_refine::{Options, Verdict};
use llvet_validate::NO_PAIRS;

use crate::tester::{TestFile, Unmet};

impl TestFile<'_> {
    /// Finding nothing up to the bound on loops passes, as testing does. What cannot be decided fails.
    pub(super) fn judge_refinement(&mut self, trials: Option<u32>) -> Result<(), Unmet> {
        let defaults = Options::default();
        let options =
            Options { trials: trials.unwrap_or(defaults.trials), solver: llvet_validate::usual_solver(), ..defaults };
        let module = &*self.module()?;
        let pairs = llvet_validate::pairs(module).map_err(Unmet::malformed)?;
        if pairs.is_empty() {
            return Err(Unmet::malformed(NO_PAIRS.to_owned()));
        }
        let failure = pairs.into_iter().find_map(|(source, target)| {
            let verdict = llvet_refine::check((module, source), (module, target), &options);
            let names = format!("{} refines {}", module.display_global(target), module.display_global(source));
            matches!(verdict, Verdict::Refuted(_) | Verdict::Undecided(_)).then_some((names, verdict))
        });
        let Some((names, verdict)) = failure else { return Ok(()) };
        let evidence = llvet_validate::diagnostic(&verdict, &self.reporter.sources).map(|diagnostic| match &verdict {
            Verdict::Refuted(counterexample) => diagnostic.note(counterexample.to_string()),
            _ => diagnostic,
        });
        let evidence = evidence.map(|diagnostic| Diagnostic { severity: Severity::Note, ..diagnostic });
        Err(Unmet::failed(format!("expected that {names}, but that is {}", verdict.name()), evidence))
    }
}
