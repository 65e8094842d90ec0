//! What a check of refinement comes to.

use std::fmt;

use llvet_builder::internal::reported;
use llvet_diagnostic::Sources;

use crate::{Category, Diagnostic};

/// Whether a target does only what its source may do. They are ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It does, on every path.
    Proved,
    /// It does on every path within the bound on loops, and some path is not within it.
    Bounded,
    /// llvet cannot tell.
    Undecided,
    /// It does not.
    Refuted,
}

impl Verdict {
    /// Its stable name, such as `proved`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Bounded => "bounded",
            Self::Undecided => "undecided",
            Self::Refuted => "refuted",
        }
    }
}

/// The verdict on one pair of functions, or on a change to a module that no pair covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// What it is about: `@f`, or `@src to @tgt`.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// Why it is not proved. A proof has one if it says nothing, because the source is always undefined.
    pub reason: Option<Diagnostic>,
    /// What refutes it.
    pub counterexample: Option<Counterexample>,
    /// The first pass at fault and what it ran on, if a pipeline is refuted.
    pub blame: Option<String>,
}

impl Judgement {
    pub(super) fn of(judgement: llvet_validate::Judgement, sources: &Sources) -> Self {
        use llvet_refine::Verdict as Found;
        let reason = llvet_validate::diagnostic(&judgement.verdict, sources);
        let (verdict, counterexample) = match judgement.verdict {
            Found::Proved(_) => (Verdict::Proved, None),
            Found::Bounded(_) => (Verdict::Bounded, None),
            Found::Undecided(_) => (Verdict::Undecided, None),
            Found::Refuted(counterexample) => (Verdict::Refuted, Some(Counterexample(counterexample))),
        };
        Self {
            name: judgement.name,
            verdict,
            reason: reason.map(|reason| reported(&reason, sources, Category::Input)),
            counterexample,
            blame: judgement.blame.map(|blame| blame.to_string()),
        }
    }
}

/// All the judgements of one check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refinement {
    /// The worst of their verdicts. A pipeline that changes nothing has no judgements, and is proved.
    pub verdict: Verdict,
    /// The judgements, in the order of the source.
    pub judgements: Vec<Judgement>,
}

/// Inputs on which a target does something that its source cannot. It prints them, and what each function computes.
#[derive(Clone, Debug)]
pub struct Counterexample(pub(crate) Box<llvet_refine::Counterexample>);

impl Counterexample {
    /// One line for each argument.
    pub fn arguments(&self) -> &[String] {
        &self.0.arguments
    }

    /// The IR of a program that calls the target on these inputs, unless no program can be given this memory.
    pub fn program(&self) -> Option<&str> {
        self.0.program.as_deref()
    }

    /// Whether running both functions confirmed all of it. If not, the solver alone vouches for a part.
    pub fn is_replayed(&self) -> bool {
        self.0.unconfirmed.is_empty()
    }

    /// Whether all that is wrong is a [spreading copy](super::Refiner::allow_spreading_copies).
    pub fn spreads_copy(&self) -> bool {
        self.0.spreads_copy
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
