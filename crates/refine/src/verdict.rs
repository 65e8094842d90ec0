//! What a check comes to.

use std::fmt;

use llvet_ir::Location;

/// Whether the target refines the source.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It does, on every path. The reason is there if that says nothing, since the source always has UB.
    Proved(Option<Reason>),
    /// It does not.
    Refuted(Box<Counterexample>),
    /// It does on every path within the bound on loops, and some path is not.
    Bounded(Reason),
    /// llvet cannot tell.
    Undecided(Reason),
}

impl Verdict {
    /// `proved`, `refuted`, `bounded` or `undecided`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved(_) => "proved",
            Self::Refuted(_) => "refuted",
            Self::Bounded(_) => "bounded",
            Self::Undecided(_) => "undecided",
        }
    }

    /// Why it is not proved, or why its proof says nothing.
    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Proved(caveat) => caveat.as_ref(),
            Self::Refuted(counterexample) => Some(&counterexample.fault),
            Self::Bounded(reason) | Self::Undecided(reason) => Some(reason),
        }
    }
}

/// A sentence, and the place that it is about.
#[derive(Clone, Debug)]
pub struct Reason {
    /// It starts in lower case and has no full stop.
    pub message: String,
    /// In either module.
    pub location: Option<Location>,
}

impl Reason {
    /// A reason without a place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None }
    }
}

/// Inputs on which the target does something that the source cannot. It is displayed without its `fault`.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// What the target does.
    pub fault: Reason,
    /// One line for each argument.
    pub arguments: Vec<String>,
    /// The objects that matter, and their contents on entry.
    pub memory: Vec<String>,
    /// What the source and the target compute, line by line, and how each ends.
    pub steps: [Vec<String>; 2],
    /// What the interpreter could not confirm, so that the solver alone vouches for it. Empty after a full replay.
    pub unconfirmed: Vec<String>,
    /// The target's module with a `main` that calls it on these inputs, and fails if it shows the fault.
    pub program: Option<String>,
    /// Whether nothing else is wrong than that a copy was rewritten so as to spread undef or poison.
    pub spreads_copy: bool,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [source, target] = &self.steps;
        for (title, lines) in
            [("arguments", &self.arguments), ("memory", &self.memory), ("source", source), ("target", target)]
        {
            if !lines.is_empty() {
                writeln!(out, "{title}:")?;
            }
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        if self.unconfirmed.is_empty() {
            return write!(out, "replayed on the interpreter");
        }
        write!(out, "the solver alone vouches for:")?;
        self.unconfirmed.iter().try_for_each(|part| write!(out, "\n  {part}"))
    }
}
