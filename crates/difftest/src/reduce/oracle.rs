//! Decides whether a candidate is still worth having.

use llvet_diagnostic::Failure;
use llvet_machine::Outcome;
use llvet_process::{Scratch, tool};

use super::Goal;
use crate::behaviour::Observation;
use crate::trial::ObservedProgram;
use crate::{Fault, PrintedModule, Symptom, Trial, Verdict, batch, nondeterminism};

pub(super) struct Oracle<'a> {
    /// The user's conditions, with a limit on steps that soon stops a candidate that no longer ends.
    pub trial: Trial,
    goal: &'a Goal,
    /// The fault of the last accepted candidate.
    pub fault: Option<Fault>,
    pub tests: usize,
    /// What held of the first program, and so must hold of every candidate.
    runs: bool,
    is_quiet: bool,
    is_steady: bool,
    shows_in_batch: Option<bool>,
}

impl<'a> Oracle<'a> {
    /// An oracle for programs like `program`, or why that one is not interesting.
    pub fn new(trial: &Trial, goal: &'a Goal, program: &PrintedModule) -> Result<Result<Self, String>, Failure> {
        let subject = trial.subject(program);
        let run = &subject.observation.run;
        let (runs, is_quiet) = (subject.observation.behaviour.is_some(), run.warnings.is_empty());
        let mut oracle =
            Self { trial: *trial, goal, fault: None, tests: 1, runs, is_quiet, is_steady: false, shows_in_batch: None };
        if !goal.compilers.is_empty() {
            oracle.fault = match trial.check_subject(&subject, &goal.compilers)? {
                Verdict::Differs(fault) => Some(*fault),
                Verdict::Agrees => return Ok(Err("the output agrees with the input".to_owned())),
                Verdict::InputUb(it) => return Ok(Err(format!("the input has undefined behaviour: {}", it.message()))),
                Verdict::Undecided(why) => return Ok(Err(why)),
            };
        } else if matches!(run.outcome, Outcome::Undefined(_) | Outcome::Indeterminate(_)) {
            return Ok(Err(format!("the input {}", subject.observation.obstacle())));
        }
        if let Some(test) = &goal.test {
            tool::require(&[test.first().map_or("", String::as_str)], "for --test", None)?;
            if !oracle.passes_test(program)? {
                return Ok(Err("the test fails on the input, as llvet prints it".to_owned()));
            }
        }
        oracle.is_steady = runs && oracle.is_steady(&subject);
        let budget = if runs { run.steps.saturating_mul(2).saturating_add(10_000) } else { 10_000 };
        oracle.trial.limits.steps = budget.min(trial.limits.steps);
        Ok(Ok(oracle))
    }

    /// Whether `candidate` is as well defined as the first program was.
    pub fn runs_cleanly(&self, candidate: &PrintedModule) -> bool {
        !self.runs || {
            let Observation { run, behaviour } = self.trial.subject(candidate).observation;
            behaviour.is_some() && (!self.is_quiet || run.warnings.is_empty())
        }
    }

    /// Whether one test of all `candidates` together shows that none has the fault. A mistake here only costs some
    /// reduction, and `best` tells whether the fault shows at all in a part of a larger program.
    pub fn rules_out<'p>(
        &mut self,
        best: &PrintedModule,
        candidates: impl Iterator<Item = &'p PrintedModule>,
    ) -> Result<bool, Failure> {
        if self.shows_in_batch.is_none() {
            self.shows_in_batch = Some(self.runs && self.fault.is_some() && !self.agree_together([best, best])?);
        }
        Ok(self.shows_in_batch == Some(true) && self.agree_together(candidates)?)
    }

    fn agree_together<'p>(&mut self, programs: impl IntoIterator<Item = &'p PrintedModule>) -> Result<bool, Failure> {
        let modules: Vec<_> = programs.into_iter().map(|program| &program.module).collect();
        let mut trial = self.trial;
        trial.limits.steps = trial.limits.steps.saturating_mul(modules.len() as u64);
        let Some(Ok(program)) = batch::join(modules).map(|it| PrintedModule::print(&it, self.goal.release)) else {
            return Ok(false);
        };
        self.tests += 1;
        Ok(matches!(trial.check(&program, &self.goal.compilers)?, Verdict::Agrees))
    }

    /// Whether `candidate`, which runs cleanly, meets the goal, in which case it becomes the one to beat.
    pub fn accepts(&mut self, candidate: &PrintedModule) -> Result<bool, Failure> {
        let subject = self.trial.subject(candidate);
        self.tests += 1;
        let fault = match &self.fault {
            None => None,
            Some(old) => match self.trial.check_subject(&subject, &self.goal.compilers)? {
                Verdict::Differs(new) if new.resembles(old) && new.certainty.rank() >= old.certainty.rank() => {
                    Some(*new)
                }
                _ => return Ok(false),
            },
        };
        // Judging a miscompilation has already looked at the candidate's other behaviours.
        let is_judged = |fault: &Fault| !matches!(fault.difference.symptom, Symptom::Crash | Symptom::InvalidOutput);
        let is_accepted = self.passes_test(candidate)?
            && (!self.is_steady || fault.as_ref().is_some_and(is_judged) || self.is_steady(&subject));
        if is_accepted {
            self.fault = fault;
        }
        Ok(is_accepted)
    }

    /// Whether other choices lead neither to undefined behaviour nor to another result.
    fn is_steady(&self, subject: &ObservedProgram<'_>) -> bool {
        nondeterminism::survey(&subject.program.module, &subject.observation, &self.trial).is_ok_and(|it| !it.varies())
    }

    fn passes_test(&self, candidate: &PrintedModule) -> Result<bool, Failure> {
        let Some(test) = &self.goal.test else { return Ok(true) };
        let scratch = Scratch::new()?;
        let file = scratch.write("candidate.ll", &candidate.text)?;
        Ok(self.trial.limits.process(test).arg(file).run()?.succeeded())
    }
}
