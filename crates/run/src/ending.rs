//! The names and exit statuses of the ways in which a run can end.

use llvet_machine::Outcome;
use llvet_report::{Fault, Finding};

/// The `outcome` of the report.
pub fn name(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Exit(_) => "exit",
        Outcome::Indeterminate(_) => "indeterminate",
        Outcome::Undefined(_) => "ub",
        Outcome::Unsupported(_) => "unsupported",
        Outcome::Limit(_) => "limit",
        Outcome::Invalid(_) => "invalid",
        Outcome::Interrupted(_) => "interrupted",
        Outcome::Abort(_) => "abort",
    }
}

/// The exit status of `llvet run`.
pub fn status(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::Exit(status) => *status as u8,
        Outcome::Indeterminate(_) => 119,
        Outcome::Undefined(_) => 120,
        Outcome::Unsupported(_) => 121,
        Outcome::Limit(_) => 122,
        Outcome::Invalid(_) => 123,
        Outcome::Interrupted(_) => 130,
        Outcome::Abort(Finding { fault: Fault::Signal(signal, _), .. }) => 128 + *signal as u8,
        Outcome::Abort(_) => 134,
    }
}

/// "exit 3", "ub noalias": as an `EXPECT` header would put it.
pub fn summary(outcome: &Outcome) -> String {
    let name = name(outcome);
    match outcome.finding().map(|finding| finding.rule()) {
        None => format!("{name} {}", status(outcome)),
        Some(None) => name.to_owned(),
        Some(Some(rule)) => format!("{name} {}", rule.name()),
    }
}
