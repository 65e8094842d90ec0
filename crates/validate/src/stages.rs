//! Validates a pipeline in parts, down to single passes, where it is too hard as a whole. Refinement is transitive.

use std::time::{Duration, Instant};

use llvet_diagnostic::Failure;
use llvet_difftest::Compiler;
use llvet_difftest::blame::{self, Blame};
use llvet_ir::Global;
use llvet_refine::{FunctionRef, Options, Reason, Verdict};

use crate::Pipeline;
use crate::pipeline::LIMITS;

/// The part of the time that a pipeline of several passes gets as a whole.
const WHOLE_SHARE: f64 = 0.5;
/// The part of the time that is left which a run of several passes gets, before it is halved.
const RUN_SHARE: f64 = 0.05;
/// The same for one pass.
const PASS_SHARE: f64 = 0.5;

struct Division<'a> {
    pipeline: &'a Pipeline,
    source: Global,
    options: &'a Options,
    deadline: Instant,
}

impl Pipeline {
    /// The verdict on the whole pipeline, or failing that on its parts.
    pub(crate) fn check(&self, (source, target): (Global, Global), options: &Options) -> Result<Verdict, Failure> {
        let ends = [(&self.before, source), (&self.after, target)];
        let started = Instant::now();
        let check = |timeout| llvet_refine::check(ends[0], ends[1], &Options { timeout, ..options.clone() });
        if self.compiler.runs_one_pass() {
            return Ok(check(options.timeout));
        }
        let whole = check(options.timeout.mul_f64(WHOLE_SHARE));
        let Some(deadline) = started.checked_add(options.timeout).filter(|_| matches!(whole, Verdict::Undecided(_)))
        else {
            return Ok(whole);
        };
        if self.stages.get().is_none() {
            let _ = self.stages.set(blame::stages(&self.compiler, &self.text, LIMITS)?);
        }
        let stages = self.stages.get().map_or(&[][..], Vec::as_slice);
        if stages.len() < 2 {
            return Ok(whole);
        }
        // A callee is checked against the end of the pipeline, which says nothing of its forms on the way.
        let options = &Options { trusts_callees: false, ..options.clone() };
        Division { pipeline: self, source, options, deadline }.halves(ends, stages)
    }
}

impl Division<'_> {
    fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// The verdict on `stages`, which lead from one of the two to the other.
    fn check(&self, [from, to]: [FunctionRef<'_>; 2], stages: &[(Blame, Compiler)]) -> Result<Verdict, Failure> {
        let timeout = self.left().mul_f64(if stages.len() == 1 { PASS_SHARE } else { RUN_SHARE });
        let verdict = llvet_refine::check(from, to, &Options { timeout, ..self.options.clone() });
        let pass = &stages[stages.len() - 1].0;
        let undecided = |message| Verdict::Undecided(Reason::new(message));
        Ok(match (verdict, stages.len()) {
            // That the source always has UB would be a fact about a form on the way.
            (Verdict::Proved(_), _) => Verdict::Proved(None),
            (Verdict::Bounded(reason), _) => Verdict::Bounded(Reason::new(format!("pass by pass, {}", reason.message))),
            // A later pass may undo the harm.
            (Verdict::Refuted(found), 1) => {
                undecided(format!("{pass} is refuted on its own input: {}", found.fault.message))
            }
            (Verdict::Undecided(reason), 1) => undecided(format!("at {pass}: {}", reason.message)),
            _ => self.halves([from, to], stages)?,
        })
    }

    fn halves(&self, [from, to]: [FunctionRef<'_>; 2], stages: &[(Blame, Compiler)]) -> Result<Verdict, Failure> {
        let (first, second) = stages.split_at(stages.len() / 2);
        let (pass, shortened) = &first[first.len() - 1];
        if self.left().is_zero() {
            return Ok(Verdict::Undecided(Reason::new("no answer in time (--timeout), even pass by pass")));
        }
        let Some((module, function)) = self.pipeline.version(shortened, self.source)? else {
            return Ok(Verdict::Undecided(Reason::new(format!("the function cannot be read after {pass}"))));
        };
        let earlier = self.check([from, (&module, function)], first)?;
        if matches!(earlier, Verdict::Undecided(_)) {
            return Ok(earlier);
        }
        Ok(match self.check([(&module, function), to], second)? {
            Verdict::Proved(_) => earlier,
            later => later,
        })
    }
}
