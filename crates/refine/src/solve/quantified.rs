//! Formulas that must hold whatever the source chooses, solved by instantiation.
//!
//! A *strategy* gives a term for each of the source's choices. If no input defeats all the strategies so far, there is
//! no model. If one does, either it defeats every choice, or the choice that answers it becomes the next strategy.
//! Each way of freezing meets its own copy of the late variables, so it cannot depend on them.

use llvet_semantics::Bits;
use rustc_hash::FxHashMap;

use super::guesses::Guesses;
use super::{Answer, Session, Unknown};
use crate::term::{Evaluator, Model, Node, Role, SOURCE_ROLES, Substitution, Term};

/// The most copies of the late variables that a candidate is checked with.
const MOST_OBSERVERS: usize = 3;
/// The terms evaluated in one round to turn constant choices into general ones.
const GENERALISING_EFFORT: usize = 2_000_000;
const MOST_ROUNDS: usize = 300;

/// `∃ Free ∀ Frozen ∃ Late ∀ Picked. body`, with the roles of [`Role`].
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub body: Term,
    /// Further conjuncts, with no choices in them, that seldom matter. Each is added once a model breaks it.
    pub lazy: &'a [Term],
    /// For some of the source's choices, terms that are worth trying, the best first.
    pub hints: &'a [(Term, Term)],
}

/// A term for each of the source's choices.
pub type Strategy = FxHashMap<Term, Term>;
/// A variable for each late variable.
type Observer = FxHashMap<Term, Term>;

struct Search<'a> {
    session: Session<'a>,
    body: Term,
    choices: Vec<Term>,
    late: Vec<Term>,
    /// Each way of freezing so far with its observer, the latest last.
    observers: Vec<(Vec<Term>, Observer)>,
    /// That every strategy so far is defeated.
    defeated: Term,
}

impl Session<'_> {
    /// A model has values for the late variables that defeat the latest strategy, and for that strategy's choices.
    pub fn solve(self, problem: Problem<'_>) -> Answer {
        let terms = Term::within([problem.body]);
        let variables = |roles| terms.iter().copied().filter(move |term| term.is_variable() && term.contains(roles));
        let mut search = Search {
            session: self,
            body: problem.body,
            choices: variables(SOURCE_ROLES).collect(),
            late: variables(Role::Late as u8).collect(),
            observers: Vec::new(),
            defeated: Term::truth(true),
        };
        let guesses = Guesses::new(&terms, &search.choices, problem.hints);
        search.add(guesses.likeliest());
        let mut alternatives = guesses.alternatives();
        for _ in 0..MOST_ROUNDS {
            let Some(mut model) = self.satisfy(search.defeated)? else { return Ok(None) };
            if let Some(strategy) = search.answer(&mut model, &guesses)? {
                alternatives.drain(..).chain([strategy]).for_each(|strategy| search.add(&strategy));
                continue;
            }
            let mut evaluator = Evaluator::new(&model);
            let broken = Term::all(problem.lazy.iter().copied().filter(|&fact| !evaluator.holds(fact)));
            if broken.is_always() {
                let shown = guesses.likeliest().iter().map(|(&choice, &term)| (choice, evaluator.value(term)));
                let shown: Vec<_> = shown.collect();
                model.variables.extend(shown);
                return Ok(Some(model));
            }
            search.defeated &= broken;
        }
        Err(Unknown::Failed("the source has too many choices to go through".to_owned()))
    }
}

impl Search<'_> {
    fn add(&mut self, strategy: &Strategy) {
        let frozen: Vec<Term> = self.choices.iter().filter(|c| c.has(Role::Frozen)).map(|c| strategy[c]).collect();
        let observer = match self.observers.iter().position(|(known, _)| *known == frozen) {
            Some(index) => self.observers.remove(index).1,
            None => self.late.iter().map(|&late| (late, late.twin(Role::Free))).collect(),
        };
        let instance = self.body.replace(SOURCE_ROLES, |choice| strategy[&choice]);
        self.defeated &= instance.replace(Role::Late as u8, |late| observer.get(&late).copied().unwrap_or(late));
        self.observers.push((frozen, observer));
    }

    /// A strategy that `model` does not defeat, if there is one. It sets the late variables in `model`.
    fn answer(&self, model: &mut Model, guesses: &Guesses) -> Result<Option<Strategy>, Unknown> {
        let (mut defeats_all, mut latest) = (Term::truth(false), Term::truth(true));
        let observers = &self.observers[self.observers.len().saturating_sub(MOST_OBSERVERS)..];
        for (index, (_, observer)) in observers.iter().enumerate() {
            for (&late, copy) in observer {
                let value = model.variables.get(copy).cloned().unwrap_or_else(|| Bits::zero(late.width()));
                model.variables.insert(late, value);
            }
            if self.choices.is_empty() {
                return Ok(None);
            }
            latest = ground(self.body, model);
            let is_last = index + 1 == observers.len();
            defeats_all |= if is_last { latest } else { latest.replace(Role::Picked as u8, |c| c.twin(Role::Picked)) };
        }
        let Some(answer) = self.session.satisfy(!defeats_all)? else { return Ok(None) };
        Ok(Some(self.generalise(defeats_all, latest, answer, model, guesses)))
    }

    /// Replaces the constants of `answer` with guesses, wherever it still answers the model.
    fn generalise(&self, defeats: Term, latest: Term, mut answer: Model, model: &Model, guesses: &Guesses) -> Strategy {
        let mut evaluator = Evaluator::new(model);
        let relevant = Term::within([latest]);
        let mut trials = GENERALISING_EFFORT / (relevant.len() * MOST_OBSERVERS);
        let mut strategy = Strategy::default();
        // A guess may fit only once a later choice has taken its own.
        for &choice in self.choices.iter().chain(&self.choices) {
            let zero = Bits::zero(choice.width());
            for &guess in guesses.of(choice) {
                let value = evaluator.value(guess);
                let old = answer.variables.insert(choice, value.clone()).unwrap_or(zero.clone());
                let is_harmless = old == value || relevant.binary_search(&choice).is_err();
                trials = trials.saturating_sub((!is_harmless).into());
                if is_harmless || trials > 0 && !Evaluator::new(&answer).holds(defeats) {
                    strategy.insert(choice, guess);
                    break;
                }
                answer.variables.insert(choice, old);
            }
            strategy
                .entry(choice)
                .or_insert_with(|| Term::constant(answer.variables.get(&choice).cloned().unwrap_or(zero)));
        }
        strategy
    }
}

/// `body` with everything but the source's choices taken from `model`.
fn ground(body: Term, model: &Model) -> Term {
    let mut evaluator = Evaluator::new(model);
    Substitution::new(None, |leaf: Term| match leaf.node() {
        _ if !leaf.contains(SOURCE_ROLES) => Term::constant(evaluator.value(leaf)),
        Node::Apply(oracle, argument) => {
            let answers = model.oracles.get(&oracle).into_iter().flatten();
            answers.fold(Term::zero(leaf.width()), |rest, (&known, answer)| {
                argument.equals(known).ite(Term::constant(answer.clone()), rest)
            })
        }
        _ => leaf,
    })
    .apply(body)
}
