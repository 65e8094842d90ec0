//! Decides when compiling a function, or compiling it again, is likely to pay.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Site;
use crate::bytecode::Op;

/// A function is compiled once it has interpreted this many operations for each one that would be compiled. Compiling one
/// takes several times as long as that, but what has run this long mostly runs much longer.
const PATIENCE: u64 = 2500;
/// The operations that take as long to compile as an empty function does.
const OVERHEAD: u64 = 6;
/// An operation that has run less often is left to the loop.
const LEAST_RUNS: u32 = 40;

/// How soon functions are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eagerness {
    /// When that is likely to pay, and then only the operations that have run.
    WhenHot,
    /// The same after far fewer runs, and again ever more rarely.
    WhenWarm,
    /// Whole, before they run, and again ever more rarely as more is learnt of them.
    AtOnce,
}

impl Eagerness {
    /// How many interpreted operations are charged to a function at a time. A prime falls in step with few loops.
    pub(super) fn sampling_period(self) -> u32 {
        match self {
            Self::WhenHot => 509,
            Self::WhenWarm => 3,
            Self::AtOnce => 1,
        }
    }

    pub(super) fn selects(self, site: &Site) -> bool {
        match self {
            Self::WhenHot => site.runs >= LEAST_RUNS,
            Self::WhenWarm => site.runs >= 2,
            Self::AtOnce => true,
        }
    }
}

/// The work that one function has left to the loop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Heat {
    /// Since it was last compiled.
    work: u64,
    next_review: u64,
    /// A hash of all that its code was made from.
    basis: u64,
    rounds: u32,
}

impl Heat {
    pub fn is_cold(&self) -> bool {
        self.work == 0 && self.rounds == 0
    }

    /// Says whether it is time for a review.
    #[inline]
    pub fn add(&mut self, work: u64) -> bool {
        self.work += work;
        self.work >= self.next_review
    }

    /// Says whether to compile the function now.
    pub fn review(&mut self, eagerness: Eagerness, sites: &[Site], ops: &[Op]) -> bool {
        let size = sites.iter().filter(|site| eagerness.selects(site)).count() as u64 + OVERHEAD;
        let price = match eagerness {
            Eagerness::WhenHot => PATIENCE * size,
            Eagerness::WhenWarm => size.saturating_mul(2u64.saturating_pow(self.rounds)),
            Eagerness::AtOnce if self.rounds == 0 => 0,
            Eagerness::AtOnce => size.saturating_mul(4u64.saturating_pow(self.rounds - 1)),
        };
        // A review reads every operation, which must not cost more than the work between two does.
        if self.work < price {
            self.next_review = price.max(self.work + sites.len() as u64);
            return false;
        }
        let mut hasher = FxHasher::default();
        for (site, op) in sites.iter().zip(ops) {
            eagerness.selects(site).then(|| (std::mem::discriminant(op), site.habits())).hash(&mut hasher);
        }
        let is_news = std::mem::replace(&mut self.basis, hasher.finish()) != self.basis;
        (self.work, self.next_review, self.rounds) = (0, price.max(sites.len() as u64), self.rounds + 1);
        is_news
    }
}
