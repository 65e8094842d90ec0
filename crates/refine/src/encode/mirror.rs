//! Which of the target's looks at undef each of the source's should copy. A bad hint costs time and never soundness.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::value::Scalar;
use super::{Behaviour, Incident, World};
use crate::term::{Role, SOURCE_ROLES, Term};

/// How many of the source's ways to have UB are paired. Each costs a walk through its whole condition.
const MOST_INCIDENTS: usize = 32;

/// The variables in `terms` that stand for looks at undef, by the source or else by the target, in the order in
/// which those undef bits came about.
fn looks(terms: impl IntoIterator<Item = Term>, by_source: bool) -> Vec<Term> {
    let is_look = |term: &Term| {
        let is_own = if by_source { term.has(Role::Picked) } else { !term.contains(SOURCE_ROLES) };
        is_own && term.ancestor() != *term
    };
    let mut looks: Vec<Term> = Term::within(terms).into_iter().filter(is_look).collect();
    looks.sort_by_key(|look| look.ancestor());
    looks
}

impl World<'_> {
    /// Pairs the looks in two values that are compared, or in two conditions that are likely to be the same.
    fn mirror(&mut self, source: &[Term], target: &[Term]) {
        if !source.iter().any(|term| term.has(Role::Picked)) || self.history.is_spent() {
            return;
        }
        let (own, others) = (looks(source.iter().copied(), true), looks(target.iter().copied(), false));
        let is_matched = |look: &Term, among: &[Term]| among.iter().any(|other| other.origin() == look.origin());
        let mut ranks: FxHashMap<_, usize> = FxHashMap::default();
        for &look in &own {
            // One byte of memory has several origins if its address is written in several ways.
            let origin = look.origin().filter(|_| is_matched(&look, &others));
            let is_akin = |other: &&Term| {
                other.width() == look.width()
                    && if origin.is_some() { other.origin() == origin } else { !is_matched(other, &own) }
            };
            let rank = ranks.entry((origin, look.width())).or_default();
            *rank += 1;
            self.hints.extend(others.iter().filter(is_akin).take(*rank).last().map(|&other| (look, other)));
        }
    }

    pub(super) fn mirror_scalars(&mut self, source: Scalar, target: Scalar) {
        let [source, target] = [source, target].map(|it| [it.bits, it.poison, it.object()]);
        if source.iter().any(|term| term.has(Role::Picked)) {
            self.repeats_looks |= looks(target, false).windows(2).any(|pair| pair[0].ancestor() == pair[1].ancestor());
        }
        self.mirror(&source, &target);
    }

    /// Pairs the looks on which the two sides have UB for the same reason.
    pub(super) fn mirror_undefined(&mut self, [source, target]: &[Behaviour; 2]) {
        let origins = |incident: &Incident, by_source| -> BTreeSet<_> {
            looks([incident.condition], by_source).into_iter().map(Term::origin).collect()
        };
        let models: Vec<_> =
            source.undefined.iter().filter(|it| it.condition.has(Role::Picked)).take(MOST_INCIDENTS).collect();
        let copies = target
            .undefined
            .iter()
            .filter(|copy| models.iter().any(|model| model.what == copy.what))
            .take(4 * MOST_INCIDENTS);
        let mut copies: Vec<_> = copies.map(|copy| (copy, origins(copy, false))).collect();
        for model in models {
            let wanted = origins(model, true);
            let is_alike = |(copy, own): &(&Incident, BTreeSet<_>)| copy.what == model.what && *own == wanted;
            if let Some(index) = copies.iter().position(is_alike) {
                self.mirror(&[model.condition], &[copies.remove(index).0.condition]);
            }
        }
    }
}
