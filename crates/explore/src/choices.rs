//! How a search makes its choices: by counting through all of them, or at random.

use llvet_machine::{Choices, Seeded};
use llvet_semantics::Choice;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::Decision;

/// The most choices of one run that are counted through.
const DEEPEST: usize = 100_000;
/// After this many decisions a run takes option 0, which bounds its replay file.
const MOST_DECISIONS: usize = 100_000;

/// Walks the tree of choices depth first, as an odometer whose last digit turns fastest.
///
/// It leaves the quantum at its longest. A switch is offered at each operation that another thread can observe, so
/// preempting anywhere else adds no behaviour unless there is a data race, which warns.
#[derive(Default)]
pub struct Odometer {
    /// The option taken at each choice, and how many there are.
    digits: Vec<(u64, u64)>,
    position: usize,
    /// Whether some run made more choices than are counted through.
    pub overflowed: bool,
}

impl Odometer {
    /// Moves to the next run. `false` means that there is none.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(std::mem::take(&mut self.position));
        while let Some((taken, options)) = self.digits.pop() {
            if taken + 1 < options {
                self.digits.push((taken + 1, options));
                return true;
            }
        }
        false
    }

    /// The most options of one choice in the latest run. The tree has at least that many leaves.
    pub fn widest(&self) -> u64 {
        self.digits.iter().map(|&(_, options)| options).max().unwrap_or(1)
    }

    /// The product of the options in the latest run: the number of leaves, if every run makes the same choices.
    pub fn estimated_runs(&self) -> u64 {
        self.digits.iter().fold(1, |runs, &(_, options)| runs.saturating_mul(options))
    }
}

impl Choices for Odometer {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if choice == Choice::Quantum {
            return 0;
        }
        if self.position == DEEPEST {
            self.overflowed = true;
            return 0;
        }
        if self.position == self.digits.len() {
            self.digits.push((0, options));
        }
        self.position += 1;
        self.digits[self.position - 1].0
    }
}

/// Chooses as a seeded run does, but favours the frozen values at which programs go wrong.
pub(crate) struct Sampler {
    seeded: Seeded,
    random: Xoshiro256PlusPlus,
    /// One offer in this many may switch threads. It is drawn anew each time, so that a thread can get far ahead.
    patience: u32,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { seeded: Seeded::new(random.next_u64()), patience: 2, random }
    }
}

impl Choices for Sampler {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if choice == Choice::Schedule {
            if !self.random.next_u32().is_multiple_of(self.patience) {
                return 0;
            }
            self.patience = 1 << (self.random.next_u32() % 8);
            return self.random.next_u64() % options;
        }
        if choice != Choice::Freeze {
            return self.seeded.choose(choice, options);
        }
        let (sign, word) = (options / 2, self.random.next_u64());
        let edges = [0, 0, options - 1, options - 1, sign, sign - 1, word & 0xf, word & 0xff];
        let value = match self.random.next_u32() as usize % 12 {
            edge @ 0..8 => edges[edge],
            8 => !(word & 0xff),
            9 => 1 << (word % u64::from(options.ilog2())),
            _ => word,
        };
        value % options
    }
}

/// Notes what another handler chooses.
pub(crate) struct Recorder<'a> {
    inner: &'a mut dyn Choices,
    made: u64,
    pub decisions: Vec<Decision>,
    pub chose_a_thread: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(inner: &'a mut dyn Choices) -> Self {
        Self { inner, made: 0, decisions: Vec::new(), chose_a_thread: false }
    }
}

impl Choices for Recorder<'_> {
    fn choose(&mut self, kind: Choice, options: u64) -> u64 {
        let taken = if self.decisions.len() < MOST_DECISIONS { self.inner.choose(kind, options) } else { 0 };
        if taken != 0 {
            self.decisions.push(Decision { index: self.made, kind, taken, options });
        }
        self.made += 1;
        self.chose_a_thread |= kind == Choice::Schedule;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odometer_reaches_each_leaf_of_an_uneven_tree_once() {
        let (mut odometer, mut leaves) = (Odometer::default(), Vec::new());
        loop {
            let depth = odometer.choose(Choice::Schedule, 3);
            leaves.push(
                (0..depth).fold(depth.to_string(), |path, _| format!("{path}{}", odometer.choose(Choice::Nan, 2))),
            );
            if !odometer.advance() {
                break;
            }
        }
        assert_eq!(leaves, ["0", "10", "11", "200", "201", "210", "211"]);
    }
}
