//! Decides when compiling a function, or compiling it again, is likely to pay.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Site;
use super::decode::MOST_CALLEES;
use crate::bytecode::{Code, Op};

/// A function is compiled once it has interpreted this many operations for each unit of its [`weight`]. Compiling one takes
/// several times as long as that, but what has run this long mostly runs much longer.
const PATIENCE: u64 = 2000;
/// The weight that takes as long to compile as an empty function does.
const OVERHEAD: u64 = 6;
/// An operation that has run less often is left to the loop.
const LEAST_RUNS: u32 = 40;
/// The memory that compiling takes for each unit of weight.
const BYTES_EACH: u64 = 10 << 10;
/// Of a heavier function only the hottest operations are compiled, since Cranelift's time grows faster than their number.
const GREATEST_WEIGHT: u64 = 20_000;

/// About how many plain operations take as much time and memory to compile.
fn weight(code: &Code, op: Op) -> u64 {
    let arguments = |site: u32| u64::from(code.sites[site as usize].arg_count);
    let targets =
        |site: u32| code.linked_addresses.get(&site).map_or(0, |addresses| addresses.len().min(MOST_CALLEES)) as u64;
    1 + match op {
        Op::Call { site } | Op::CallIndirect { site, .. } | Op::TailCall { site, .. } => {
            targets(site) * (3 + arguments(site) / 2)
        }
        Op::Table { count, .. } | Op::Search { count, .. } => u64::from(count) / 3,
        Op::Lanes { index } => u64::from(code.lanes[index as usize].1.count) / 2,
        Op::LoadLanes { count, .. } | Op::StoreLanes { count, .. } => u64::from(count) / 2,
        Op::Gather { count, .. }
        | Op::MoveMany { count, .. }
        | Op::PooledMany { count, .. }
        | Op::Repack { count, .. } => u64::from(count) / 4,
        Op::LogAccess(_) => 3,
        _ => 0,
    }
}

/// When functions are compiled, and how much of each.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// How soon.
    pub eagerness: Eagerness,
    /// The bytes that compiling one function may take.
    pub memory: u64,
}

impl Policy {
    /// The indices of the operations that are worth compiling, which rise, and their weight.
    fn select(self, sites: &[Site], code: &Code, ops: &[Op]) -> (Vec<usize>, u64) {
        let mut selected: Vec<_> = (0..sites.len()).filter(|&index| self.eagerness.selects(&sites[index])).collect();
        selected.sort_by_key(|&index| Reverse(sites[index].runs));
        let (limit, mut total) = (GREATEST_WEIGHT.min(self.memory / BYTES_EACH), 0);
        selected.retain(|&index| {
            Some(total + weight(code, ops[index])).filter(|&more| more <= limit).map(|more| total = more).is_some()
        });
        selected.sort_unstable();
        (selected, total)
    }
}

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

    fn selects(self, site: &Site) -> bool {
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

    /// The indices of the function's operations that are to be compiled now, if any are.
    pub fn review(&mut self, policy: Policy, sites: &[Site], code: &Code, ops: &[Op]) -> Option<Vec<usize>> {
        let (selected, weight) = policy.select(sites, code, ops);
        let size = weight + OVERHEAD;
        let price = match policy.eagerness {
            Eagerness::WhenHot => PATIENCE * size,
            Eagerness::WhenWarm => size.saturating_mul(2u64.saturating_pow(self.rounds)),
            Eagerness::AtOnce if self.rounds == 0 => 0,
            Eagerness::AtOnce => size.saturating_mul(4u64.saturating_pow(self.rounds - 1)),
        };
        // A review reads every operation, so at least as many must run between two.
        if self.work < price {
            self.next_review = price.max(self.work + sites.len() as u64);
            return None;
        }
        let mut hasher = FxHasher::default();
        for &index in &selected {
            (index, std::mem::discriminant(&ops[index]), sites[index].habits()).hash(&mut hasher);
        }
        let is_news = std::mem::replace(&mut self.basis, hasher.finish()) != self.basis;
        (self.work, self.next_review, self.rounds) = (0, price.max(sites.len() as u64), self.rounds + 1);
        is_news.then_some(selected)
    }
}
