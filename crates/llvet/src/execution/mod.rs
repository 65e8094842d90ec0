//! What the commands that execute IR share: their flags, the names of outcomes, and the wording of findings.

pub mod call;
pub mod console;
pub mod narrator;
pub mod program;
pub mod settings;
pub mod source_map;
pub mod stack;
pub mod values;
pub mod watcher;

use llvet_machine::Finding;
use llvet_semantics::Rule;

use crate::shell::Outcome;

/// The input cannot be read, verified or linked, or has no entry point.
pub const INVALID: Outcome = Outcome::new("invalid", 123);
/// Undefined behaviour.
pub const UB: Outcome = Outcome::new("ub", 120);
/// Ctrl-C, with the status that a shell gives a process that SIGINT ended.
pub const INTERRUPTED: Outcome = Outcome::new("interrupted", 130);

/// The name and the exit status of the way a run ended.
pub fn outcome(outcome: &llvet_machine::Outcome) -> Outcome {
    use llvet_machine::Outcome as End;
    match outcome {
        End::Exit(status) => Outcome::new("exit", *status as u8),
        End::Indeterminate(_) => Outcome::new("indeterminate", 119),
        End::Undefined(_) => UB,
        End::Unsupported(_) => Outcome::new("unsupported", 121),
        End::Limit(_) => Outcome::new("limit", 122),
        End::Invalid(_) => INVALID,
        End::Interrupted(_) => INTERRUPTED,
        End::Abort(_) => Outcome::new("abort", 134),
    }
}

/// "exit 3", "ub noalias": as an `EXPECT` header would put it.
pub fn ending(end: &llvet_machine::Outcome) -> String {
    let Outcome { name, status } = outcome(end);
    match end.finding().map(|finding| finding.rule) {
        None => format!("{name} {status}"),
        Some(None) => name.to_owned(),
        Some(Some(rule)) => format!("{name} {}", rule.name()),
    }
}

/// The rule that made the poison which a finding is about. The machine names it at the end of a remark.
pub fn poison_rule(finding: &Finding) -> Option<Rule> {
    finding.remarks.iter().find_map(|remark| Rule::named(remark.message.strip_suffix(']')?.rsplit_once(" [")?.1))
}

/// "1 run", "2 runs".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
