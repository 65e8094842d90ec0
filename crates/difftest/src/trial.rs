//! Runs a program before and after each compiler, and judges the differences.
//!
//! Agreement is the common case, and costs one run in llvet for each stage. Only a difference pays for finding out
//! what else the input might have done.

use llvet_diagnostic::Failure;
use llvet_ir::{AttributeKind, Module};
use llvet_machine::{Options, Outcome};
use llvet_process::Termination;
use llvet_semantics::decoded::Effect;

use crate::behaviour::{self, Behaviour, Chooser, Observation, Policy, observe, observe_natural};
use crate::compiler::Compiled;
use crate::fault::Difference;
use crate::native::{self, Target};
use crate::nondeterminism::{self, Behaviours};
use crate::{Certainty, Compiler, Fault, Limits, PrintedModule, Stage, Symptom, Verdict, containment, library};

/// A program that stays within these surely fits in a native stack of 8 MiB.
const SAFE_FRAMES: usize = 2_000;
const SAFE_MEMORY: u64 = 2 << 20;
/// Fewer IR instructions than any processor or emulator runs in a second.
const STEPS_PER_SECOND: u64 = 1_000_000;

/// The conditions of a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// What each child and each run may use.
    pub limits: Limits,
    /// Whether to run any program natively, with the host's files, processes and network in its reach.
    pub allow_host: bool,
}

/// A program that has been run.
pub(crate) struct ObservedProgram<'a> {
    pub program: &'a PrintedModule,
    pub observation: Observation,
}

/// What one stage came to.
pub(crate) enum StageResult {
    /// Nothing is known to be wrong. `opt` has an output.
    Passed(Option<Box<PrintedModule>>),
    Ended(Verdict),
}

impl Trial {
    /// Puts `program` through `compilers`, each of which takes the output of the one before.
    pub fn check(&self, program: &PrintedModule, compilers: &[Compiler]) -> Result<Verdict, Failure> {
        self.check_subject(&self.subject(program), compilers)
    }

    pub(crate) fn subject<'a>(&self, program: &'a PrintedModule) -> ObservedProgram<'a> {
        ObservedProgram { program, observation: observe_natural(&program.module, &self.options()) }
    }

    pub(crate) fn options(&self) -> Options {
        behaviour::options(self.limits)
    }

    pub(crate) fn check_subject(
        &self,
        subject: &ObservedProgram<'_>,
        compilers: &[Compiler],
    ) -> Result<Verdict, Failure> {
        let mut latest = None;
        for compiler in compilers {
            match self.step(subject, latest.as_deref().unwrap_or(subject.program), compiler)? {
                StageResult::Passed(output) => latest = output,
                StageResult::Ended(verdict @ Verdict::Differs(_)) => return Ok(verdict),
                StageResult::Ended(verdict) => return Ok(subject.undefined().unwrap_or(verdict)),
            }
        }
        let ObservedProgram { observation, .. } = subject;
        Ok(subject.undefined().unwrap_or_else(|| match observation.behaviour {
            Some(_) => Verdict::Agrees,
            None => Verdict::Undecided(format!("the input {}", observation.obstacle())),
        }))
    }

    /// Gives `compiler` an `input` that should behave as `subject` does. A crash counts even if `subject` cannot run.
    pub(crate) fn step(
        &self,
        subject: &ObservedProgram<'_>,
        input: &PrintedModule,
        compiler: &Compiler,
    ) -> Result<StageResult, Failure> {
        let case = Case { trial: self, subject, input, compiler };
        // Assembly can include any file of the host, which the assembler's messages would then quote.
        let may_quote_host = compiler.stage != Stage::Opt && !self.allow_host && library::has_assembly(&input.module);
        Ok(match compiler.compile(&input.text, self.limits)? {
            (Compiled::Crash(signature), _) if may_quote_host => {
                case.fault(Difference::new(Symptom::Crash, signature), Certainty::Single)
            }
            (Compiled::Refusal(_), _) if may_quote_host => {
                undecided(format!("`{compiler}` refused its input, which has assembly; --allow-host shows why"))
            }
            (Compiled::Crash(signature), log) => {
                let evidence =
                    log.lines().take(20).flat_map(|line| [&line[..line.floor_char_boundary(160)], "\n"]).collect();
                case.fault(Difference { evidence, ..Difference::new(Symptom::Crash, signature) }, Certainty::Single)
            }
            (Compiled::Refusal(message), _) => undecided(format!("`{compiler}` refused its input: {message}")),
            (Compiled::NoAnswer(why), _) => undecided(format!("`{compiler}` {why}")),
            (Compiled::Output(text), _) if compiler.stage == Stage::Opt => case.optimised(&text)?,
            (Compiled::Output(code), _) => case.native(&code)?,
        })
    }
}

impl ObservedProgram<'_> {
    fn undefined(&self) -> Option<Verdict> {
        let Outcome::Undefined(finding) = &self.observation.run.outcome else { return None };
        Some(Verdict::InputUb(Box::new(finding.clone())))
    }
}

fn undecided(why: String) -> StageResult {
    StageResult::Ended(Verdict::Undecided(why))
}

/// One compiler at work on one input.
struct Case<'a> {
    trial: &'a Trial,
    subject: &'a ObservedProgram<'a>,
    input: &'a PrintedModule,
    compiler: &'a Compiler,
}

impl Case<'_> {
    fn fault(&self, difference: Difference, certainty: Certainty) -> StageResult {
        let fault = Fault { compiler: self.compiler.clone(), input: self.input.clone(), difference, certainty };
        StageResult::Ended(Verdict::Differs(Box::new(fault)))
    }

    fn optimised(&self, text: &[u8]) -> Result<StageResult, Failure> {
        let text = String::from_utf8_lossy(text);
        let output = match PrintedModule::parse(text.to_string()) {
            Ok(output) => output,
            Err(complaint) => return self.unreadable(&text, &complaint),
        };
        let Some(expected) = &self.subject.observation.behaviour else {
            return Ok(StageResult::Passed(Some(output.into())));
        };
        // An optimiser may add some work, but an output that needs this much more has probably stopped terminating.
        let most_steps = self.subject.observation.run.steps.saturating_mul(100).saturating_add(1_000_000);
        let options = Options { max_steps: Some(most_steps), ..self.trial.options() };
        let mut allowed = None;
        // Whichever choices the output makes, its behaviour must be one of the input's.
        for policy in [Policy::Always(0), Policy::Always(1), Policy::Always(u64::MAX), Policy::Random(0)] {
            let mut chooser = Chooser::new(policy).with_natural_nans();
            let after = observe(&output.module, &options, &mut chooser, &mut ());
            let difference = match &after.behaviour {
                Some(got) if got == expected => None,
                Some(got) => Some(wrong_value("the output", got, expected)),
                None => match Difference::of_undefined(&output.module, &after.run.outcome) {
                    Some(difference) => Some(difference),
                    None if after.run.steps > most_steps => {
                        return Ok(undecided("the output runs over 100 times as long as the input".to_owned()));
                    }
                    None => return Ok(undecided(format!("the output {}", after.obstacle()))),
                },
            };
            if let Some(difference) = difference {
                let ObservedProgram { program, observation } = self.subject;
                match allowed.get_or_insert_with(|| nondeterminism::survey(&program.module, observation, self.trial)) {
                    Err(finding) => return Ok(StageResult::Ended(Verdict::InputUb(finding.clone()))),
                    Ok(allowed) if allowed.includes(after.behaviour.as_ref()) => {}
                    Ok(Behaviours { certainty, .. }) => {
                        return Ok(self.fault(Difference { output: Some(output), ..difference }, certainty.clone()));
                    }
                }
            }
            if !chooser.chose_a_value {
                break;
            }
        }
        Ok(StageResult::Passed(Some(output.into())))
    }

    /// llvet may be the one that is wrong, so the output counts as invalid only if its maker refuses it too.
    fn unreadable(&self, text: &str, complaint: &str) -> Result<StageResult, Failure> {
        Ok(match self.compiler.compile(text, self.trial.limits)?.0 {
            Compiled::Refusal(evidence) => {
                let summary = format!("the output is not valid IR: {complaint}");
                self.fault(
                    Difference { evidence, ..Difference::new(Symptom::InvalidOutput, summary) },
                    Certainty::Single,
                )
            }
            _ => undecided(format!("llvet cannot read the output of `{}`: {complaint}", self.compiler)),
        })
    }

    fn native(&self, code: &[u8]) -> Result<StageResult, Failure> {
        let ObservedProgram { program, observation } = self.subject;
        if observation.behaviour.is_none() {
            return Ok(StageResult::Passed(None));
        }
        if let Some(outside) = containment::reach(&program.module).filter(|_| !self.trial.allow_host) {
            let why = format!("the input uses {outside}, which may reach the host; --allow-host runs it natively");
            return Ok(undecided(why));
        }
        let target = match Target::of(self.compiler, &self.input.module) {
            Ok(target) => target,
            Err(why) => return Ok(undecided(why)),
        };
        let seconds = (observation.run.steps / STEPS_PER_SECOND).saturating_add(2).try_into().unwrap_or(u32::MAX);
        let finished = match target.run(code, self.trial, seconds)? {
            Ok(finished) => finished,
            Err(why) => return Ok(undecided(why)),
        };
        let end = finished.end;
        let got = Behaviour::native(end, finished.stdout, finished.stderr);
        if got == observation.behaviour {
            return Ok(StageResult::Passed(None));
        }

        let relaid = self.under_layout_of_llc()?;
        let relaid = relaid.as_ref().map(|module| (module, observe_natural(module, &self.trial.options())));
        let (module, observation) = relaid.as_ref().map_or((&program.module, observation), |(it, run)| (it, run));
        let Some(expected) = &observation.behaviour else {
            return Ok(undecided(format!("under the data layout of `llc`, the input {}", observation.obstacle())));
        };
        let certainty = match nondeterminism::survey(module, observation, self.trial) {
            Ok(allowed) if allowed.includes(got.as_ref()) => return Ok(StageResult::Passed(None)),
            Ok(allowed) => allowed.certainty,
            Err(finding) if relaid.is_none() => return Ok(StageResult::Ended(Verdict::InputUb(finding))),
            Err(finding) => return Ok(undecided(format!("under the data layout of `llc`: {}", finding.message()))),
        };
        let difference = match &got {
            Some(got) => wrong_value("the native code", got, expected),
            None => Difference::new(Symptom::IntroducesUb, format!("the native code {end}")),
        };
        let doubt = self.native_doubt(module, &target, code, end);
        Ok(self.fault(difference, doubt.map_or(certainty, |doubt| Certainty::Doubtful(doubt.to_owned()))))
    }

    /// `llc` ignores a module's data layout. This is its input as it sees it, if that is another module.
    fn under_layout_of_llc(&self) -> Result<Option<Module>, Failure> {
        let Some(layout) = native::layout_of(self.compiler, &self.input.module, self.trial.limits)? else {
            return Ok(None);
        };
        let mut module = self.input.module.clone();
        let is_other =
            module.set_data_layout(&layout).is_ok() && module.data_layout() != self.input.module.data_layout();
        Ok(is_other.then_some(module))
    }

    /// What, other than a bug, could have made the native code end in `end`.
    fn native_doubt(&self, module: &Module, target: &Target, code: &[u8], end: Termination) -> Option<&'static str> {
        let is_exhausted = || {
            let options = Options { max_frames: SAFE_FRAMES, max_memory: SAFE_MEMORY, ..self.trial.options() };
            observe_natural(module, &options).behaviour.is_none()
        };
        let names_processor = ["mcpu", "mattr"].iter().any(|name| self.compiler.option(name).is_some())
            || module.functions().any(|(_, function)| {
                let attributes = function.attributes.function;
                module[attributes].has(AttributeKind::String)
                    && module.string_attribute(attributes, "target-features").is_some()
            });
        if matches!(end, Termination::Signal(_)) && is_exhausted() {
            Some("the native code may have run out of stack or memory")
        } else if end == Termination::Signal(4) && names_processor {
            Some("this processor may lack an instruction that the code was allowed to use")
        } else if !target.is_x86_64() && library::uses(module, Effect::VaStart) {
            Some("llvet's `va_list` is that of x86-64")
        } else if self.compiler.release.major() < 15 && native::mentions(code, "hf2") {
            Some("before LLVM 15, `half` is passed to the run-time library in another way than it expects")
        } else {
            None
        }
    }
}

fn wrong_value(what: &str, got: &Behaviour, expected: &Behaviour) -> Difference {
    Difference::new(Symptom::WrongValue, format!("{what} {}", got.contrast(expected)))
}
