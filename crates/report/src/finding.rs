//! A fault with its places.

use llvet_ir::{Global, Inst, Location, Module};
use llvet_semantics::Rule;

use crate::{Fault, Note};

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
    /// What happened.
    pub fault: Fault,
    /// The calls that were active, innermost first and cut to a readable length. A library function has no `inst`.
    pub stack: Vec<Site>,
    /// How many outer calls `stack` leaves out.
    pub omitted_frames: usize,
    /// The other places that explain it.
    pub remarks: Vec<Remark>,
    /// Whether a suppression could get the run past it.
    pub suppressible: Suppressible,
}

/// Whether a suppression could get a run past a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suppressible {
    /// There is a natural way to go on.
    Yes,
    /// There is none.
    No,
    /// There is none, although a suppression covers the fault.
    NoThoughMatched,
}

impl Finding {
    /// A finding that has no place in the module.
    pub fn without_place(fault: Fault) -> Self {
        Self { fault, stack: Vec::new(), omitted_frames: 0, remarks: Vec::new(), suppressible: Suppressible::No }
    }

    /// The rule that was broken, if one was.
    pub fn rule(&self) -> Option<Rule> {
        self.fault.rule()
    }

    /// What happened, in a sentence.
    pub fn message(&self) -> String {
        self.fault.to_string()
    }

    /// The rule that made the poison which the finding is about.
    pub fn cause(&self) -> Option<Rule> {
        self.remarks.iter().find_map(|remark| match remark.note {
            Note::PoisonMade { rule, .. } => Some(rule),
            _ => None,
        })
    }

    /// The place to blame: the innermost instruction.
    pub fn site(&self) -> Option<Site> {
        innermost(&self.stack)
    }
}

/// Another place that a [`Finding`] refers to: an allocation, a promise, a step in the path of poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// What happened there.
    pub note: Note,
    /// The place, then some of its callers if they were recorded. Empty if it has no place in the module.
    pub stack: Vec<Site>,
}

impl Remark {
    /// What happened there, in a phrase.
    pub fn message(&self) -> String {
        self.note.to_string()
    }

    /// The place itself.
    pub fn site(&self) -> Option<Site> {
        innermost(&self.stack)
    }
}

fn innermost(stack: &[Site]) -> Option<Site> {
    stack.iter().find(|site| site.inst.is_some()).or(stack.first()).copied()
}
