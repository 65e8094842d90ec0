//! Finding the functions to compare, and wording the verdict on them.

use llvet_diagnostic::{Diagnostic, Severity, Sources};
use llvet_difftest::blame::Blame;
use llvet_ir::{Global, Module};
use llvet_process::tool;
use llvet_refine::{Solver, Verdict};

/// What to say of a file in which [`pairs`] finds none.
pub const NO_PAIRS: &str = "the file defines no `@src` and `@tgt`";

const SPREADING_COPY: &str = "this is a spreading copy: LLVM knowingly rewrites copies in ways that spread undef or \
    poison, and nothing else is wrong here; `refine --allow-spreading-copies` passes over these";

/// z3 if it is on PATH.
pub fn usual_solver() -> Solver {
    tool::find("z3", "").map_or(Solver::BuiltIn, Solver::Z3)
}

/// Each `@srcX` with its `@tgtX`. It is an error if one has none.
pub fn pairs(module: &Module) -> Result<Vec<(Global, Global)>, String> {
    llvet_refine::pairs(module).map_err(|name| format!("`@{name}` has no `@tgt{}`", &name["src".len()..]))
}

/// The functions that both modules define, or only the one called `only`.
pub fn namesakes(before: &Module, after: &Module, only: Option<&str>) -> Vec<(Global, Global)> {
    let defined = |module: &Module, global| module.function(global).is_some_and(|function| !function.is_declaration());
    let pairs = before.functions().filter_map(|(source, _)| {
        let target = llvet_refine::namesake(before, source, after)?;
        (only.is_none_or(|only| only == before.global_name(source))
            && defined(before, source)
            && defined(after, target))
        .then_some((source, target))
    });
    pairs.collect()
}

/// A judgement for each change to the module that no pair of functions covers.
pub fn judge_globals(before: &Module, after: &Module) -> Vec<Judgement> {
    let changes = llvet_refine::module_changes(before, after).into_iter();
    changes.map(|(name, reason)| Judgement { name, verdict: Verdict::Undecided(reason), blame: None }).collect()
}

/// Why a pair is not proved, or why its proof says nothing.
pub fn diagnostic(verdict: &Verdict, sources: &Sources) -> Option<Diagnostic> {
    let reason = verdict.reason()?;
    let severity = if matches!(verdict, Verdict::Refuted(_)) { Severity::Error } else { Severity::Warning };
    let place = reason.location.and_then(|location| sources.place(location));
    let diagnostic = Diagnostic::new(severity, verdict.name(), &reason.message).at(place);
    Some(match verdict {
        Verdict::Refuted(counterexample) if counterexample.spreads_copy => diagnostic.note(SPREADING_COPY),
        _ => diagnostic,
    })
}

/// The verdict on one pair.
pub struct Judgement {
    /// What to call the pair.
    pub name: String,
    /// Whether the second function refines the first.
    pub verdict: Verdict,
    /// The first pass at fault, if a pipeline was bisected.
    pub blame: Option<Blame>,
}
