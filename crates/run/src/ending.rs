//! The names and exit statuses of the ways in which a run can end.

use llvet_diagnostic::Ending;
use llvet_machine::Outcome;
use llvet_report::{Fault, Finding};

/// Undefined behaviour.
pub const UB: Ending = Ending::new("ub", 120);

/// The name and the exit status of the way a run ended.
pub fn of(outcome: &Outcome) -> Ending {
    match outcome {
        Outcome::Exit(status) => Ending::new("exit", *status as u8),
        Outcome::Indeterminate(_) => Ending::new("indeterminate", 119),
        Outcome::Undefined(_) => UB,
        Outcome::Unsupported(_) => Ending::new("unsupported", 121),
        Outcome::Limit(_) => Ending::new("limit", 122),
        Outcome::Invalid(_) => Ending::new("invalid", 123),
        Outcome::Interrupted(_) => Ending::INTERRUPTED,
        Outcome::Abort(Finding { fault: Fault::Signal(signal, _), .. }) => Ending::new("abort", 128 + *signal as u8),
        Outcome::Abort(_) => Ending::new("abort", 134),
    }
}

/// "exit 3", "ub noalias": as an `EXPECT` header would put it.
pub fn summary(outcome: &Outcome) -> String {
    let Ending { name, status } = of(outcome);
    match outcome.finding().map(|finding| finding.rule()) {
        None => format!("{name} {status}"),
        Some(None) => name.to_owned(),
        Some(Some(rule)) => format!("{name} {}", rule.name()),
    }
}
