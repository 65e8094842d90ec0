//! Finds the alias scopes that set apart only what an outer scope does too.
//!
//! Inlining a method into another of the same object leaves such a scope, often in a loop. Without it, nothing is declared
//! in that loop, and an access that it repeats has nothing new to record.

use llvet_machine::engine::{Outline, ScopeSurvey, ScopedSite};

use super::watchlist::WatchlistFinder;

/// Whether each scope is redundant among `sites`, by its number.
///
/// An outer scope stands for an inner one if it is on the same side at each of that one's sites, and has held whenever that
/// has. The second follows if its sole declaration dominates the inner one's, which dominates those sites: any path from
/// the outer declaration to a site then passes the inner, which starts a new run.
pub(super) fn redundant_scopes(
    finder: &WatchlistFinder<'_>,
    outline: &Outline,
    survey: &ScopeSurvey,
    sites: impl Iterator<Item = ScopedSite>,
) -> Vec<bool> {
    let class_at = |site: &ScopedSite| &survey.classes[site.class.0 as usize];
    let mut members = vec![(Vec::new(), Vec::new()); survey.scope_count + 1];
    for site in sites {
        class_at(&site).own.iter().flatten().for_each(|&scope| members[scope as usize].0.push(site));
        class_at(&site).noalias.iter().for_each(|&scope| members[scope as usize].1.push(site));
    }

    let is_redundant = |inner: u32| {
        let ((own, foreign), start) = (&members[inner as usize], finder.sole_declaration(inner)?);
        let stands_for_it = |outer: u32| {
            // A domain with other scopes sets accesses apart only if those do too.
            finder.sole_declaration(outer).is_some_and(|outer| finder.dominates(outer, start))
                && own.iter().all(|site| class_at(site).own.iter().any(|domain| domain[..] == [outer]))
                && foreign.iter().all(|site| class_at(site).noalias.binary_search(&outer).is_ok())
        };
        let dominates_sites = own.iter().chain(foreign).all(|site| finder.dominates(start, site.position));
        Some(dominates_sites && class_at(own.first()?).own.iter().flatten().copied().any(stands_for_it))
    };
    // `longjmp` takes paths that the text does not show.
    (0..=survey.scope_count as u32)
        .map(|scope| !outline.may_be_reentered && is_redundant(scope) == Some(true))
        .collect()
}
