//! Judges `ASSERT SRCTGT`: each `@tgtX` of the file refines its `@srcX`.

use llvet_refine::{Options, Verdict};

use super::{Fault, Subject};
use crate::refining::{self, NO_PAIRS};
use crate::shell::diagnostic::{Diagnostic, Severity};

impl Subject<'_> {
    /// Finding nothing up to the bound on loops passes, as testing does. What cannot be decided fails.
    pub(super) fn judge_refinement(&mut self, trials: Option<u32>) -> Result<(), Fault> {
        let defaults = Options::default();
        let options =
            Options { trials: trials.unwrap_or(defaults.trials), solver: refining::usual_solver(), ..defaults };
        let module = &*self.module()?;
        let pairs = refining::pairs(module).map_err(Fault::malformed)?;
        let pairs = pairs.ok_or_else(|| Fault::malformed(NO_PAIRS.to_owned()))?;
        let failure = pairs.into_iter().find_map(|(source, target)| {
            let verdict = llvet_refine::check((module, source), (module, target), &options);
            let names = format!("{} refines {}", module.display_global(target), module.display_global(source));
            matches!(verdict, Verdict::Refuted(_) | Verdict::Undecided(_)).then_some((names, verdict))
        });
        let Some((names, verdict)) = failure else { return Ok(()) };
        let evidence = refining::diagnostic(&verdict, self.shell).map(|diagnostic| match &verdict {
            Verdict::Refuted(counterexample) => diagnostic.note(counterexample.to_string()),
            _ => diagnostic,
        });
        let evidence = evidence.map(|diagnostic| Diagnostic { severity: Severity::Note, ..diagnostic });
        Err(Fault::failed(format!("expected that {names}, but that is {}", verdict.name()), evidence))
    }
}
