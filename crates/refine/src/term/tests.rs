//! Random expressions: simplifying, substituting and solving them must agree with plain arithmetic.

use std::time::{Duration, Instant};

use llvet_semantics::Bits;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::model::compute;
use super::{Evaluator, Model, Op, Substitution, Term};
use crate::search::notable_value;

/// Terms over a few variables, each with the value that it must have.
pub struct Pool {
    pub model: Model,
    pub terms: Vec<(Term, Bits)>,
}

impl Pool {
    pub fn new(seed: u64, size: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let width = [1, 2, 3, 5, 8, 13, 70][seed as usize % 7];
        let mut pool = Self { model: Model::default(), terms: Vec::new() };
        for index in 0..5 {
            let value = notable_value(&mut random, width);
            let term = if index < 3 { Term::input(width) } else { Term::constant(value.clone()) };
            pool.model.variables.insert(term, value.clone());
            pool.terms.push((term, value));
        }
        while pool.terms.len() < size {
            let [(a, x), (b, y), (c, z)] =
                [(); 3].map(|()| pool.terms[random.next_u32() as usize % pool.terms.len()].clone());
            let low = random.next_u32() % width;
            let both = |op| (Term::binary(op, a, b), compute(op, &x, &y));
            let (term, value) = match random.next_u32() as usize % 24 {
                0 => (!a, !&x),
                1 => (a | b, &x | &y),
                2 | 3 => (c.bit(0).ite(a, b), if z.bit(0) { x.clone() } else { y.clone() }),
                4 => (a.extract(low, width - low), x.lshr(low).resize(width - low)),
                5 => (a.resize(low + 1), x.resize(low + 1)),
                6 => (a.concat(b).extract(low, width), compute(Op::Concat, &x, &y).lshr(low).resize(width)),
                7 => (a.shl_by(low), x.shl(low)),
                8..=10 => both([Op::Add, Op::Sub, Op::And][low as usize % 3]),
                op => {
                    use Op::*;
                    both([And, Xor, Add, Sub, Mul, UDiv, URem, Shl, LShr, AShr, Eq, Ult, Slt][op - 11])
                }
            };
            pool.terms.push(match random.next_u32() % 2 {
                0 => (term.resize(width), value.resize(width)),
                _ => (term.resize_signed(width), value.resize_signed(width)),
            });
        }
        pool
    }

    /// That the variables have their values and some term has another than its own, which cannot be.
    pub fn contradiction(&self) -> Term {
        let is_right = |(term, value): &(Term, Bits)| term.equals(Term::constant(value.clone()));
        Term::all(self.terms[..3].iter().map(is_right)) & !Term::all(self.terms[3..].iter().map(is_right))
    }
}

pub fn soon() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

#[test]
fn simplifying_and_substituting_keep_values() {
    for seed in 0..4000 {
        let pool = Pool::new(seed, 12 + seed as usize % 30);
        let mut evaluator = Evaluator::new(&pool.model);
        let first = pool.terms[0].clone();
        let mut fix =
            Substitution::new(None, |leaf| if leaf == first.0 { Term::constant(first.1.clone()) } else { leaf });
        for (term, value) in &pool.terms {
            assert_eq!(evaluator.value(*term), *value, "seed {seed}");
            assert_eq!(evaluator.value(fix.apply(*term)), *value, "seed {seed}");
        }
    }
}

#[test]
fn polynomials_have_one_form() {
    let [a, b, c] = [(); 3].map(|()| Term::input(32));
    assert_eq!(a * (b + c), c * a + a * b);
    assert_eq!((a + b) * (a - b), a * a - b * b);
    assert_eq!(a * Term::number(32, 9), a.shl_by(3) + a);
    assert_eq!(Term::join((0..4).map(|byte| a.extract(8 * byte, 8))), a);
}
