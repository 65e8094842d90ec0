//! What a run came to.

use llvet_diagnostic::{Narrator, Severity};

use super::fault::describe;
use crate::{Datum, Diagnostic};

/// Why a run ended.
///
/// A diagnostic is at the instruction to blame. Its related ones are the places that explain it, such as an allocation,
/// with the rule `note`, and then the active calls, innermost first, with the rule `caller`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The entry point returned, or the program exited. The status is the low 32 bits of an integer result.
    Exit(i32),
    /// The entry point returned poison or undef.
    Indeterminate(Diagnostic),
    /// Undefined behaviour.
    Undefined(Diagnostic),
    /// The program reached something that llvet does not model, such as a function that nobody defines.
    Unsupported(Diagnostic),
    /// A limit on steps, memory or calls was hit.
    Limit(Diagnostic),
    /// `abort`, a trap, an uncaught exception, a deadlock, or [`Halt::abort`](crate::Halt::abort).
    Abort(Diagnostic),
}

/// All that a run came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Why it ended.
    pub outcome: Outcome,
    /// What the entry point returned, if it did return and a [`Datum`] can hold that.
    pub result: Option<Datum>,
    /// What the program wrote to its standard output.
    pub stdout: Vec<u8>,
    /// What the program wrote to its standard error.
    pub stderr: Vec<u8>,
    /// The instructions executed.
    pub steps: u64,
    /// What may be undefined behaviour, though the run went on.
    pub warnings: Vec<Diagnostic>,
}

impl Outcome {
    /// An error if the module could not be run at all.
    pub(super) fn of(narrator: &mut Narrator<'_>, outcome: &llvet_machine::Outcome) -> Result<Self, Diagnostic> {
        use llvet_machine::Outcome as End;
        Ok(match outcome {
            End::Exit(status) => Self::Exit(*status),
            End::Indeterminate(finding) => {
                Self::Indeterminate(describe(narrator, Severity::Error, "indeterminate", finding))
            }
            End::Undefined(finding) => Self::Undefined(describe(narrator, Severity::Error, "ub", finding)),
            End::Unsupported(finding) => Self::Unsupported(describe(narrator, Severity::Error, "unsupported", finding)),
            End::Limit(finding) => Self::Limit(describe(narrator, Severity::Error, "limit", finding)),
            End::Abort(finding) | End::Interrupted(finding) => {
                Self::Abort(describe(narrator, Severity::Error, "abort", finding))
            }
            End::Invalid(finding) => return Err(describe(narrator, Severity::Error, "invalid", finding)),
        })
    }
}
