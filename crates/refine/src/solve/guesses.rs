//! Terms that the source's choices are likely to need. A bad guess costs time and never soundness.

use rustc_hash::{FxHashMap, FxHashSet};

use super::quantified::Strategy;
use crate::term::{Node, Op, Role, SOURCE_ROLES, Substitution, Term};

const MOST_PER_CHOICE: usize = 24;
/// The steps spent on solving comparisons for the choices in them.
const EFFORT: usize = 20_000;

pub struct Guesses {
    /// Each choice takes the target's choice of the same origin and rank.
    mirrored: Strategy,
    /// The target's choices of the same origin as each of the source's.
    counterparts: FxHashMap<Term, Vec<Term>>,
    /// What each choice must be for some comparison to be an equality.
    solved: FxHashMap<Term, Vec<Term>>,
    all: FxHashMap<Term, Vec<Term>>,
}

/// What the choices that correspond have in common. A look at undef is a twin, and a lasting choice is not.
fn kind(choice: Term) -> (Option<Term>, u32, bool) {
    (choice.origin(), choice.width(), choice.ancestor() == choice)
}

fn may_take(choice: Term, guess: Term) -> bool {
    !(guess.contains(SOURCE_ROLES) || choice.has(Role::Frozen) && guess.has(Role::Late))
}

impl Guesses {
    /// `terms` are those within the formula, operands first.
    pub fn new(terms: &[Term], choices: &[Term], hints: &[(Term, Term)]) -> Self {
        let mut by_origin: FxHashMap<_, Vec<Term>> = FxHashMap::default();
        for &term in terms.iter().filter(|term| term.origin().is_some() && !term.contains(SOURCE_ROLES)) {
            by_origin.entry(kind(term)).or_default().push(term);
        }
        let (mut ranks, mut mirrored, mut counterparts) =
            (FxHashMap::default(), Strategy::default(), FxHashMap::default());
        let mut hinted: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
        hints.iter().for_each(|&(choice, hint)| hinted.entry(choice).or_default().push(hint));
        for &choice in choices {
            let key = kind(choice);
            let mut others = hinted.remove(&choice).unwrap_or_default();
            let rank = ranks.entry(key).and_modify(|rank| *rank += 1).or_insert(0);
            let rank = if others.is_empty() { *rank } else { 0 };
            others.extend(by_origin.get(&key).into_iter().flatten());
            others.retain(|&other| may_take(choice, other));
            mirrored.insert(choice, others.get(rank).or(others.last()).copied().unwrap_or(Term::zero(choice.width())));
            counterparts.insert(choice, others);
        }
        let solved = solve_comparisons(terms, &mirrored);
        let all = choices.iter().map(|&choice| {
            let (width, solved) = (choice.width(), solved.get(&choice).map_or(&[][..], Vec::as_slice));
            let beside = solved.iter().take(3).flat_map(|guess| [guess.plus(1), guess.plus(-1)]);
            let likely = solved.iter().chain(counterparts[&choice].iter().take(MOST_PER_CHOICE)).copied();
            let limit = Term::number(width, 1).shl_by(width - 1);
            let corners = [Term::zero(width), Term::ones(width), limit, !limit, Term::number(width, 1)];
            let mut seen = FxHashSet::default();
            let all = [mirrored[&choice]].into_iter().chain(likely).chain(corners).chain(beside);
            (choice, all.filter(|&guess| seen.insert(guess)).collect())
        });
        Self { all: all.collect(), mirrored, counterparts, solved }
    }

    /// The guesses for one choice, the best first.
    pub fn of(&self, choice: Term) -> &[Term] {
        &self.all[&choice]
    }

    pub fn likeliest(&self) -> &Strategy {
        &self.mirrored
    }

    /// The strategies to try once the likeliest has failed.
    pub fn alternatives(&self) -> Vec<Strategy> {
        let first_of = |lists: &FxHashMap<Term, Vec<Term>>| -> Strategy {
            let first = |choice| lists.get(choice).and_then(|list| list.first());
            self.mirrored.iter().map(|(choice, mirrored)| (*choice, *first(choice).unwrap_or(mirrored))).collect()
        };
        let mut strategies = vec![first_of(&self.solved), first_of(&self.counterparts)];
        strategies.dedup();
        strategies.retain(|strategy| *strategy != self.mirrored);
        strategies
    }
}

fn solve_comparisons(terms: &[Term], mirrored: &Strategy) -> FxHashMap<Term, Vec<Term>> {
    let mut settle = Substitution::new(Some(SOURCE_ROLES), |leaf| mirrored.get(&leaf).copied().unwrap_or(leaf));
    let mut solved: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    // The comparisons of results are made last, and matter most.
    for &term in terms.iter().rev().filter(|term| term.contains(SOURCE_ROLES)) {
        let mut goals = match term.node() {
            Node::Binary(Op::Eq | Op::Ult | Op::Slt, a, b) => vec![(a, b), (b, a)],
            Node::Binary(Op::Xor, a, b) if term.width() == 1 => vec![(a, b), (b, a)],
            _ => continue,
        };
        while let Some((have, want)) = goals.pop() {
            if !have.contains(SOURCE_ROLES) || seen.len() > EFFORT || !seen.insert((have, want)) {
                continue;
            }
            if !have.is_variable() {
                subgoals(have, want, &mut goals);
                continue;
            }
            let (guess, known) = (settle.apply(want), solved.entry(have).or_default());
            if may_take(have, guess) && known.len() < MOST_PER_CHOICE && !known.contains(&guess) {
                known.push(guess);
            }
        }
    }
    solved
}

/// What the operands of `have` might be for it to equal `want`. The likeliest are pushed last.
fn subgoals(have: Term, want: Term, goals: &mut Vec<(Term, Term)>) {
    match (have.node(), want.node()) {
        (Node::Ite(c, a, b), Node::Ite(d, x, y)) => goals.extend([(a, want), (b, want), (c, d), (a, x), (b, y)]),
        (Node::Binary(op, a, b), Node::Binary(other, x, y)) if op == other && a.width() == x.width() => {
            if a.width() == b.width() {
                goals.extend([(a, y), (b, x)]);
            }
            goals.extend([(a, x), (b, y)]);
        }
        (Node::Extract(a, low), Node::Extract(x, other)) if low == other && a.width() == x.width() => {
            goals.push((a, x))
        }
        (Node::Apply(oracle, a), Node::Apply(other, x)) if oracle == other => goals.push((a, x)),
        (Node::Ite(_, a, b), _) => goals.extend([(a, want), (b, want)]),
        (Node::Not(a), _) => goals.push((a, !want)),
        (Node::SignExtend(a), _) => goals.push((a, want.resize(a.width()))),
        (Node::Extract(a, low), _) => goals.push((a, want.resize(a.width()).shl_by(low))),
        (Node::Binary(Op::Concat, a, b), _) => {
            goals.extend([(a, want.extract(b.width(), a.width())), (b, want.resize(b.width()))]);
        }
        (Node::Binary(Op::Add, a, b), _) => goals.extend([(a, want - b), (b, want - a)]),
        (Node::Binary(Op::Sub, a, b), _) => goals.extend([(a, want + b), (b, a - want)]),
        (Node::Binary(Op::Xor, a, b), _) => goals.extend([(a, want ^ b), (b, want ^ a)]),
        (Node::Binary(Op::And | Op::URem, a, b), _) => goals.extend([(a, want), (b, want)]),
        (Node::Binary(Op::Shl, a, b), _) => goals.push((a, want.shift(Op::LShr, b))),
        (Node::Binary(Op::LShr | Op::AShr, a, b), _) => goals.push((a, want.shift(Op::Shl, b))),
        (Node::Binary(Op::UDiv, a, b), _) => goals.push((a, want * b)),
        (Node::Binary(Op::Mul, a, b), _) if let Some(inverse) = inverse(b) => goals.push((a, want * inverse)),
        _ => {}
    }
}

/// The inverse of an odd constant, by Newton's method.
fn inverse(factor: Term) -> Option<Term> {
    let (width, two) = (factor.width(), Term::number(factor.width(), 2));
    factor.value()?.bit(0).then(|| (0..=width.ilog2()).fold(factor, |guess, _| guess * (two - factor * guess)))
}
