//! Finds which accesses a function's alias scopes could ever set apart.
//!
//! A scope has two sides: the accesses that name it in `!alias.scope`, and those that name it in `!noalias`. An access
//! needs a record only if it may conflict with one on the other side of some scope.

use llvet_ir::{Function, InstKind};
use llvet_machine::engine::{Outline, Program, ScopeSurvey, ScopedSite};
use llvet_memory::{AliasClass, ClassScopes};
use smallvec::SmallVec;

use super::calls::CallFacts;
use super::nested_scopes::redundant_scopes;
use super::reach::{Contact, ContactFinder, Contacts};
use super::watchlist::{Watchlist, WatchlistFinder};

/// To compare a load or a store with more pointers than these takes longer than to log it.
const MOST_AVOIDED: usize = 4;

/// One side of one scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Side {
    scope: u32,
    is_noalias: bool,
}

impl Side {
    fn index(self) -> usize {
        2 * self.scope as usize + usize::from(self.is_noalias)
    }

    fn opposite(self) -> Self {
        Self { is_noalias: !self.is_noalias, ..self }
    }
}

fn sides_of(class: &ClassScopes) -> impl Iterator<Item = Side> {
    let own = class.own.iter().flatten().map(|&scope| Side { scope, is_noalias: false });
    own.chain(class.noalias.iter().map(|&scope| Side { scope, is_noalias: true }))
}

/// A site that needs a record.
struct Contested {
    site: ScopedSite,
    contacts: SmallVec<[Contact; 2]>,
    /// The sides on which it may conflict with the opposite one.
    sides: SmallVec<[Side; 2]>,
}

/// Leaves in the survey only the sites and scopes that may conflict. Gives the position and the watchlist of each call,
/// load and store among them for which one can be made.
pub(super) fn prune<'m>(
    program: &Program<'m>,
    function: &'m Function,
    outline: &Outline,
    survey: &mut ScopeSurvey,
) -> Vec<(u32, Watchlist)> {
    let mut contested =
        if survey.sites.is_empty() { Vec::new() } else { contested_sites(program, function, outline, survey) };
    let finder =
        (!contested.is_empty()).then(|| WatchlistFinder::new(program.module, function, outline, &survey.declarations));
    if let Some(finder) = &finder {
        let is_redundant = redundant_scopes(finder, outline, survey, contested.iter().map(|it| it.site));
        contested.iter_mut().for_each(|it| it.sides.retain(|side| !is_redundant[side.scope as usize]));
    }
    let mut is_needed = vec![false; survey.scope_count + 1];
    contested.iter().flat_map(|it| &it.sides).for_each(|side| is_needed[side.scope as usize] = true);

    survey.sites = contested.iter().map(|it| it.site).collect();
    survey.declarations.retain(|_, scope| is_needed[*scope as usize]);
    for class in &mut survey.classes {
        // A domain sets accesses apart only if all its scopes do.
        class.own.retain(|domain| domain.iter().all(|&scope| is_needed[scope as usize]));
        class.noalias.retain(|&scope| is_needed[scope as usize]);
    }
    let watchlists = finder.map_or_else(Vec::new, |it| watchlists(program, function, outline, survey, &it, &contested));
    drop_unused_classes(survey);
    watchlists
}

/// Numbers the classes afresh, since a log has a place for each.
fn drop_unused_classes(survey: &mut ScopeSurvey) {
    let mut old = std::mem::take(&mut survey.classes);
    let mut numbers = vec![None; old.len()];
    for site in &mut survey.sites {
        let index = site.class.0 as usize;
        site.class = *numbers[index].get_or_insert_with(|| {
            survey.classes.push(std::mem::take(&mut old[index]));
            AliasClass(survey.classes.len() as u32 - 1)
        });
    }
}

fn contested_sites<'m>(
    program: &Program<'m>,
    function: &'m Function,
    outline: &Outline,
    survey: &ScopeSurvey,
) -> Vec<Contested> {
    let finder = ContactFinder::new(program, function);
    let sides_at = |site: ScopedSite| sides_of(&survey.classes[site.class.0 as usize]);
    let sites: Vec<_> =
        survey.sites.iter().map(|&site| (site, finder.of(outline.order[site.position as usize]))).collect();

    let mut by_side = vec![Contacts::default(); 2 * (survey.scope_count + 1)];
    for (site, contacts) in &sites {
        for side in sides_at(*site) {
            contacts.iter().for_each(|&contact| by_side[side.index()].add(contact));
        }
    }
    let contest = |(site, contacts): (ScopedSite, SmallVec<[Contact; 2]>)| {
        let may_conflict = |side: &Side| contacts.iter().any(|&it| by_side[side.opposite().index()].may_conflict(it));
        let sides: SmallVec<_> = sides_at(site).filter(may_conflict).collect();
        (!sides.is_empty()).then_some(Contested { site, contacts, sides })
    };
    sites.into_iter().filter_map(contest).collect()
}

fn watchlists<'m>(
    program: &Program<'m>,
    function: &'m Function,
    outline: &Outline,
    survey: &ScopeSurvey,
    finder: &WatchlistFinder<'_>,
    contested: &[Contested],
) -> Vec<(u32, Watchlist)> {
    let mut members = vec![Vec::new(); 2 * (survey.scope_count + 1)];
    for it in contested {
        it.sides.iter().for_each(|side| members[side.index()].push(it));
    }

    let mut by_side = rustc_hash::FxHashMap::default();
    let mut rivals_of = |site: &Contested| {
        let mut list = Watchlist::default();
        for &side in &site.sides {
            let rivals = by_side.entry(side).or_insert_with(|| {
                let (ours, theirs) = (&members[side.index()], &members[side.opposite().index()]);
                let positions = ours.iter().chain(theirs).map(|it| it.site.position);
                finder.of_rivals(side.scope, positions, theirs.iter().flat_map(|it| it.contacts.iter().copied()))
            });
            list.add_rivals(rivals.as_ref()?, &site.contacts)?;
        }
        finder.is_ready_at(&list, site.site.position).then_some(list)
    };
    let mut watchlist_of = |it: &Contested| {
        let inst = outline.order[it.site.position as usize];
        if matches!(function[inst].kind, InstKind::Load { .. } | InstKind::Store { .. }) {
            return rivals_of(it).filter(|list| list.pointers.len() <= MOST_AVOIDED);
        }
        CallFacts::of(program, function, inst).filter(CallFacts::has_frame)?;
        Watchlist::of_arguments(program.module, function, &it.contacts).or_else(|| rivals_of(it))
    };
    contested.iter().filter_map(|it| Some((it.site.position, watchlist_of(it)?))).collect()
}
