//! What a run came to.

use llvet_diagnostic::{Narrator, Severity};
use llvet_run::coverage::count_lines;
use llvet_run::ending;
use llvet_semantics::Value;

use super::coverage::Coverage;
use super::datum::kind_of;
use super::fault::describe_with_advice;
use super::program::Program;
use crate::{Data, Datum, Diagnostic, Suppressed};

/// Why a run ended.
///
/// A diagnostic is at the instruction to blame. Its related ones are the places that explain it, such as an allocation,
/// with the rule `note`, and then the active calls, innermost first, with the rule `caller`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The entry point returned, or the program exited. The status is the low 32 bits of an integer result.
    Exit(i32),
    /// The entry point returned a scalar that is poison or undef.
    Indeterminate(Diagnostic),
    /// Undefined behaviour.
    Undefined(Diagnostic),
    /// The program reached something that llvet does not model, such as a function that nobody defines.
    Unsupported(Diagnostic),
    /// A limit on steps, memory, calls or time was hit.
    Limit(Diagnostic),
    /// `abort`, a trap, an uncaught exception, a deadlock, or [`Halt::abort`](crate::Halt::abort).
    Abort(Diagnostic),
    /// The watcher or the debugger stopped it. The diagnostic says where it was.
    Interrupted(Diagnostic),
    /// The program could not start. [`Runner::run`](crate::Runner::run) gives this as its error.
    Invalid(Diagnostic),
}

/// All that a run came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Why it ended.
    pub outcome: Outcome,
    /// What the entry point returned, in short. `None` if it did not return, or returned a scalar that is not defined.
    pub result: Option<Datum>,
    /// What the entry point returned, whatever that is. `None` only if it did not return.
    pub value: Option<Data>,
    /// The same as the command shows it, such as `i32 7`. It shows none for `main` and for `void`.
    pub value_text: Option<String>,
    /// What the program wrote to its standard output, unless that was [passed on](crate::Runner::stdout).
    pub stdout: Vec<u8>,
    /// The same for its standard error.
    pub stderr: Vec<u8>,
    /// The instructions executed.
    pub steps: u64,
    /// What may be undefined behaviour, though the run went on.
    pub warnings: Vec<Diagnostic>,
    /// The undefined behaviour that [`keep_going`](crate::Runner::keep_going) went past. Look here too, if that is on.
    pub passed_over: Vec<Diagnostic>,
    /// The heap blocks that were lost, if the group `leaks` is [checked](crate::Settings::check).
    pub leaks: Vec<Diagnostic>,
    /// A warning, if the run did not offer the choices of its [`Replay`](crate::Replay).
    pub strayed: Option<Diagnostic>,
    /// The [suppressions](crate::Runner::suppress) that covered any fault.
    pub suppressed: Vec<Suppressed>,
    /// How often each line ran, if that was [asked for](crate::Runner::coverage).
    pub coverage: Option<Coverage>,
    verdict: &'static str,
    status: u8,
}

impl Outcome {
    /// What it says of any ending but an exit.
    pub fn fault(&self) -> Option<&Diagnostic> {
        match self {
            Self::Exit(_) => None,
            Self::Indeterminate(fault)
            | Self::Undefined(fault)
            | Self::Unsupported(fault)
            | Self::Limit(fault)
            | Self::Abort(fault)
            | Self::Interrupted(fault)
            | Self::Invalid(fault) => Some(fault),
        }
    }

    fn of(narrator: &mut Narrator<'_>, outcome: &llvet_machine::Outcome) -> Self {
        use llvet_machine::Outcome as End;
        let mut fault = |severity, finding| describe_with_advice(narrator, severity, ending::name(outcome), finding);
        match outcome {
            End::Exit(status) => Self::Exit(*status),
            End::Indeterminate(finding) => Self::Indeterminate(fault(Severity::Error, finding)),
            End::Undefined(finding) => Self::Undefined(fault(Severity::Error, finding)),
            End::Unsupported(finding) => Self::Unsupported(fault(Severity::Error, finding)),
            End::Limit(finding) => Self::Limit(fault(Severity::Error, finding)),
            End::Abort(finding) => Self::Abort(fault(Severity::Error, finding)),
            End::Interrupted(finding) => Self::Interrupted(fault(Severity::Note, finding)),
            End::Invalid(finding) => Self::Invalid(fault(Severity::Error, finding)),
        }
    }
}

impl Run {
    /// The `outcome` in the command's report, such as `exit` or `ub`. It is `ub` if the run went past any.
    pub fn verdict(&self) -> &'static str {
        self.verdict
    }

    /// The status that `llvet run` exits with.
    pub fn status(&self) -> u8 {
        self.status
    }

    pub(super) fn of(
        program: &Program<'_>,
        narrator: &mut Narrator<'_>,
        run: &llvet_machine::Run,
        [stdout, stderr]: [Vec<u8>; 2],
    ) -> Self {
        let first_ub = run.passed_over.first().cloned().map(llvet_machine::Outcome::Undefined);
        let decisive = first_ub.as_ref().unwrap_or(&run.outcome);
        let lines = || Coverage(count_lines(narrator.module, &narrator.reporter.sources, &run.executed));
        let coverage = program.options.counts_instructions.then(lines);
        let suppressed =
            run.suppressed.iter().map(|(&index, &count)| Suppressed::new(&program.suppressions[index], count));
        let mut all = |severity, kind, findings: &[_]| {
            findings.iter().map(|finding| describe_with_advice(narrator, severity, kind, finding)).collect()
        };
        let ty = program.loaded.result_type();
        let datum = |value: &Value| match value {
            _ if ty == llvet_ir::Type::VOID => Some(Datum::Void),
            Value::Scalar(scalar) if scalar.origin().is_some() => None,
            Value::Scalar(scalar) => {
                program.id.datum(scalar, kind_of(&program.loaded.module, ty)).or(Some(Datum::Other))
            }
            Value::List(_) => Some(Datum::Other),
        };
        Self {
            result: run.result.as_ref().and_then(datum),
            value: run.result.as_ref().map(|value| program.converter().export(value, ty)),
            value_text: program.loaded.result(run),
            stdout,
            stderr,
            steps: run.steps,
            warnings: all(Severity::Warning, "warning", &run.warnings),
            passed_over: all(Severity::Error, "ub", &run.passed_over),
            leaks: all(Severity::Warning, "leak", &run.leaks),
            outcome: Outcome::of(narrator, &run.outcome),
            strayed: None,
            suppressed: suppressed.collect(),
            coverage,
            verdict: ending::name(decisive),
            status: ending::status(decisive),
        }
    }
}
