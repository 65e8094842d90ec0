//! The handler that resolves nondeterminism.

use llvet_semantics::Choice;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Decides each point where the semantics allows several behaviours.
pub trait Choices {
    /// Picks one of `0..options`, of which there are at least two. For [`Choice::Schedule`], option 0 keeps the running
    /// thread if it can go on; for [`Choice::Quantum`], it is the longest.
    fn choose(&mut self, choice: Choice, options: u64) -> u64;

    /// Whether every choice of this kind takes option 0 and leaves no trace, so that it need not be offered.
    fn is_settled(&self, _choice: Choice) -> bool {
        false
    }
}

/// Choices drawn from a seed. Seed 0 keeps floats and addresses at their first option, which is what hardware does,
/// and lets a process run for as long as it can.
#[derive(Clone, Debug)]
pub struct Seeded {
    random: Xoshiro256PlusPlus,
    like_hardware: bool,
}

impl Seeded {
    /// One seed gives one run.
    pub fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), like_hardware: seed == 0 }
    }

    fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.random.next_u64()) * u128::from(bound)) >> 64) as u64
    }
}

impl Choices for Seeded {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        match choice {
            _ if self.is_settled(choice) => 0,
            // Switching at every chance would never let a thread get far on its own.
            Choice::Schedule | Choice::Process if self.below(2) == 0 => 0,
            Choice::Allocation if self.below(8) != 0 => 0,
            _ => self.below(options),
        }
    }

    fn is_settled(&self, choice: Choice) -> bool {
        self.like_hardware && matches!(choice, Choice::Nan | Choice::Float | Choice::Placement | Choice::Process)
    }
}
