//! How a run ends, and what it found on the way.

use llvet_ir::{Global, Inst, Location, Module};
use llvet_semantics::{Rule, Value};

/// A place in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The function or variable.
    pub global: Global,
    /// The instruction; `None` for the global's own line.
    pub inst: Option<Inst>,
}

impl Site {
    /// Where the module's text has it.
    pub fn location(self, module: &Module) -> Location {
        match (self.inst, module.function(self.global)) {
            (Some(inst), Some(function)) => function[inst].location,
            _ => module[self.global].location,
        }
    }
}

/// Something to tell the user about one moment of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule that was broken, if one was.
    pub rule: Option<Rule>,
    /// What happened.
    pub message: String,
    /// The calls that were active, innermost first and cut to a readable length. A library function has no `inst`.
    pub stack: Vec<Site>,
    /// How many outer calls `stack` leaves out.
    pub omitted_frames: usize,
    /// The other places that explain it.
    pub remarks: Vec<Remark>,
}

impl Finding {
    /// The place to blame: the innermost instruction.
    pub fn site(&self) -> Option<Site> {
        innermost(&self.stack)
    }
}

/// Another place that a [`Finding`] refers to: an allocation, a promise, a step in the path of poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// What happened there.
    pub message: String,
    /// The place, then some of its callers if they were recorded. Empty if it has no place in the module.
    pub stack: Vec<Site>,
}

impl Remark {
    /// The place itself.
    pub fn site(&self) -> Option<Site> {
        innermost(&self.stack)
    }
}

fn innermost(stack: &[Site]) -> Option<Site> {
    stack.iter().find(|site| site.inst.is_some()).or(stack.first()).copied()
}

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
    /// The [`Monitor`](crate::Monitor) asked to stop.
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
    /// The IR instructions executed; the same on both engines.
    pub steps: u64,
    /// What the entry point returned, if it did.
    pub result: Option<Value>,
    /// The UB that [`Options::keep_going`](crate::Options::keep_going) went past, once a site.
    pub passed_over: Vec<Finding>,
    /// What may be UB, once a site.
    pub warnings: Vec<Finding>,
    /// Unreachable heap blocks, grouped by where they were allocated, if the leak check is on.
    pub leaks: Vec<Finding>,
    /// Why the choices that the run offered do not cover all of the program's behaviours.
    pub incomplete_choices: Vec<&'static str>,
}
