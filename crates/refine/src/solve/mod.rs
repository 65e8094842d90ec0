//! Deciding formulas. The back ends see bit vectors only: oracles and quantifiers are dealt with here.
//!
//! No back end is trusted about a model: each is evaluated before it is used.

mod blast;
mod circuits;
mod guesses;
mod quantified;
mod z3;

use std::time::Instant;

use llvet_semantics::Bits;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub use quantified::Problem;

use crate::Solver;
use crate::search::notable_value;
use crate::term::{Evaluator, Model, Node, ORACLES, Oracle, Substitution, Term, until};

/// The most terms that one check may make, which bounds its memory and the depth of recursion.
pub const MOST_TERMS: usize = 1_500_000;
/// The terms evaluated in the search for a model by luck.
const SAMPLING_EFFORT: usize = 60_000;

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    Timeout,
    TooLarge,
    Failed(String),
}

/// A model, or `None` if there is none.
pub type Answer = Result<Option<Model>, Unknown>;

/// An oracle, its argument, and the variable for its answer.
type Application = (Oracle, Term, Term);

/// A solver and the time that it has.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub solver: &'a Solver,
    pub deadline: Instant,
}

impl Session<'_> {
    /// Fails once the time or the room for terms is used up.
    pub fn check_limits(self) -> Result<(), Unknown> {
        match () {
            () if Instant::now() >= self.deadline => Err(Unknown::Timeout),
            () if Term::count() > MOST_TERMS => Err(Unknown::TooLarge),
            () => Ok(()),
        }
    }

    /// The same, with a part of the time that is left.
    pub fn share(self, part: f64) -> Self {
        let now = Instant::now();
        Self { deadline: now + self.deadline.saturating_duration_since(now).mul_f64(part), ..self }
    }

    /// Values for all variables and oracles that make `formula` true.
    pub fn satisfy(self, formula: Term) -> Answer {
        if formula.is_constant() {
            return Ok(formula.is_always().then(Model::default));
        }
        self.check_limits()?;
        until(self.deadline, || self.satisfy_in_time(formula)).unwrap_or(Err(Unknown::Timeout))
    }

    fn satisfy_in_time(self, formula: Term) -> Answer {
        let (plain, applications) = self.without_oracles(formula)?;
        let Some(mut model) = self.satisfy_plain(plain)? else { return Ok(None) };
        let mut evaluator = Evaluator::new(&model);
        let answers: Vec<_> = applications
            .iter()
            .map(|&(oracle, argument, answer)| (oracle, evaluator.value(argument), evaluator.value(answer)))
            .collect();
        for (oracle, argument, answer) in answers {
            model.oracles.entry(oracle).or_default().entry(Term::constant(argument)).or_insert(answer);
        }
        if !Evaluator::new(&model).holds(formula) {
            return Err(Unknown::Failed("the solver gave values that do not satisfy its query".to_owned()));
        }
        Ok(Some(model))
    }

    /// Replaces each application with a new variable, or with an earlier one if the arguments are equal.
    fn without_oracles(self, formula: Term) -> Result<(Term, Vec<Application>), Unknown> {
        let mut applications: Vec<Application> = Vec::new();
        let mut within_limits = Ok(());
        let plain = Substitution::new(Some(ORACLES), |leaf: Term| {
            let Node::Apply(oracle, argument) = leaf.node() else { return leaf };
            let own = Term::input(leaf.width());
            within_limits = self.check_limits();
            let earlier = applications.iter().rev().filter(|earlier| within_limits.is_ok() && earlier.0 == oracle);
            let answer = earlier.fold(own, |rest, &(_, other, answer)| argument.equals(other).ite(answer, rest));
            applications.push((oracle, argument, own));
            answer
        })
        .apply(formula);
        within_limits.map(|()| (plain, applications))
    }

    fn satisfy_plain(self, formula: Term) -> Answer {
        let terms = Term::within([formula]);
        if let Some(model) = sample(formula, &terms) {
            return Ok(Some(model));
        }
        match self.solver {
            Solver::BuiltIn => blast::solve(formula, &terms, self.deadline, blast::Effort::Full),
            Solver::Z3(program) => blast::solve(formula, &terms, self.share(0.5).deadline, blast::Effort::Brief)
                .or_else(|_| z3::solve(program, formula, &terms, self.deadline)),
        }
    }
}

/// Tries boundary and random values, which find at once many models that are hidden behind a multiplier.
fn sample(formula: Term, terms: &[Term]) -> Option<Model> {
    let variables: Vec<Term> = terms.iter().copied().filter(|term| term.is_variable()).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(terms.len() as u64);
    (0..(SAMPLING_EFFORT / terms.len()).clamp(1, 64)).find_map(|round| {
        let mut value = |width| match width {
            // Most single bits say that an input is poison or undef.
            1 => Bits::new(1, (random.next_u32() % 4 == 0).into()),
            _ => notable_value(&mut random, width),
        };
        let values = variables.iter().filter(|_| round > 0).map(|&variable| (variable, value(variable.width())));
        let model = Model { variables: values.collect(), ..Model::default() };
        Evaluator::new(&model).holds(formula).then_some(model)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::tests::{Pool, soon};

    /// A back end must find no way for a term to have a wrong value, and a way for all to have the right ones.
    fn agrees_with_arithmetic(seeds: u64, solve: impl Fn(Term, &[Term]) -> Answer) {
        for seed in 0..seeds {
            let pool = Pool::new(seed, if seed % 7 == 6 { 10 } else { 30 });
            let (wrong, (last, value)) = (pool.contradiction(), pool.terms[pool.terms.len() - 1].clone());
            if !wrong.is_constant() {
                assert!(solve(wrong, &Term::within([wrong])).unwrap().is_none(), "seed {seed}");
            }
            let right = last.equals(Term::constant(value));
            if !right.is_constant() && seed % 7 != 6 {
                let model = solve(right, &Term::within([right])).unwrap().expect("there is a model");
                assert!(Evaluator::new(&model).holds(right), "seed {seed}");
            }
        }
    }

    #[test]
    fn the_built_in_solver_agrees_with_arithmetic() {
        agrees_with_arithmetic(300, |formula, terms| blast::solve(formula, terms, soon(), blast::Effort::Full));
    }

    #[test]
    #[ignore = "needs z3"]
    fn z3_agrees_with_arithmetic() {
        agrees_with_arithmetic(50, |formula, terms| z3::solve("z3".as_ref(), formula, terms, soon()));
    }

    #[test]
    fn an_oracle_gives_equal_answers_to_equal_questions() {
        let session = Session { solver: &Solver::BuiltIn, deadline: soon() };
        let [a, b] = [(); 2].map(|()| Term::input(8));
        let differ = Term::ask("f", &[a], 8).differs(Term::ask("f", &[b], 8));
        assert!(session.satisfy(differ).unwrap().is_some());
        assert!(session.satisfy(differ & a.ule(b) & b.ule(a)).unwrap().is_none());
    }
}
