//! How a run ends, and what it found on the way.

use std::collections::BTreeMap;

use llvet_semantics::Value;

use crate::{Finding, Site};

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The program exited with this status.
    Exit(i32),
    /// The entry point returned poison or undef.
    Indeterminate(Finding),
    /// Undefined behaviour.
    Undefined(Finding),
    /// The program reached something that llvet does not model.
    Unsupported(Finding),
    /// A limit was hit.
    Limit(Finding),
    /// The module cannot be run: it has no entry point, say.
    Invalid(Finding),
    /// `abort`, a trap, an uncaught exception or a deadlock.
    Abort(Finding),
    /// Whoever watches the run asked to stop.
    Interrupted(Finding),
}

impl Outcome {
    /// What there is to say about it, unless it is a plain exit.
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Exit(_) => None,
            Self::Indeterminate(finding)
            | Self::Undefined(finding)
            | Self::Unsupported(finding)
            | Self::Limit(finding)
            | Self::Invalid(finding)
            | Self::Abort(finding)
            | Self::Interrupted(finding) => Some(finding),
        }
    }
}

/// All that a run came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Why it ended.
    pub outcome: Outcome,
    /// The IR instructions executed; the same on every engine.
    pub steps: u64,
    /// What the entry point returned, if it did.
    pub result: Option<Value>,
    /// The UB that `--keep-going` went past, once a site.
    pub passed_over: Vec<Finding>,
    /// What may be UB, once a site.
    pub warnings: Vec<Finding>,
    /// Unreachable heap blocks, grouped by where they were allocated, if the leak check is on.
    pub leaks: Vec<Finding>,
    /// How many faults each suppression covered, by its index.
    pub suppressed: BTreeMap<usize, u64>,
    /// How often each instruction ran, if the run counted that. Phis and those that never ran are left out.
    pub executed: Vec<(Site, u64)>,
    /// Why the choices that the run offered do not cover all of the program's behaviours.
    pub incomplete_choices: Vec<&'static str>,
}

impl Run {
    /// A run that found nothing on its way.
    pub fn new(outcome: Outcome, steps: u64) -> Self {
        Self {
            outcome,
            steps,
            result: None,
            passed_over: Vec::new(),
            warnings: Vec::new(),
            leaks: Vec::new(),
            suppressed: BTreeMap::new(),
            executed: Vec::new(),
            incomplete_choices: Vec::new(),
        }
    }
}
