//! `rand`, `random` and `drand48` with glibc's sequences, and entropy drawn from the run's seed.

use std::collections::VecDeque;

use llvet_machine::Kind;
use llvet_semantics::{Scalar, Stop};
use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::call::{Call, Outcome};
use crate::table::Table;

/// Every generator's state.
pub(crate) struct Random {
    entropy: Xoshiro256StarStar,
    additive: Additive,
    congruential: u64,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self { entropy: Xoshiro256StarStar::seed_from_u64(seed), additive: Additive::new(1), congruential: 0 }
    }

    pub(crate) fn entropy(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.entropy.fill_bytes(&mut bytes);
        bytes
    }
}

/// The last 31 terms of `r[i] = r[i - 3] + r[i - 31]`.
struct Additive(VecDeque<u32>);

impl Additive {
    fn new(seed: u32) -> Self {
        let next = |&term: &i32| Some((i64::from(term) * 16807).rem_euclid(i32::MAX.into()) as i32);
        let mut terms: VecDeque<_> =
            std::iter::successors(Some(seed.max(1) as i32), next).take(31).map(|term| term as u32).collect();
        terms.rotate_left(3);
        let mut generator = Self(terms);
        for _ in 0..310 {
            generator.next();
        }
        generator
    }

    fn next(&mut self) -> u32 {
        let term = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(term);
        term >> 1
    }
}

pub(crate) const FUNCTIONS: Table = &[
    ("rand random", |c| {
        let value = c.system.random.additive.next();
        c.give(value)
    }),
    ("srand srandom", |c| {
        // Programs pass `time(0)` without a prototype.
        c.system.random.additive = Additive::new(c.integer(0)? as u32);
        c.give(())
    }),
    ("rand_r", |c| {
        let variable = c.pointer(0)?;
        let (mut state, mut value) = (c.load_int(variable)? as u32, 0);
        for bits in [11, 10, 10] {
            state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
            value = value << bits | (state >> 16) & ((1 << bits) - 1);
        }
        c.store_int(variable, state as i32)?;
        c.give(value)
    }),
    ("srand48", |c| {
        c.system.random.congruential = u64::from(c.long(0)? as u32) << 16 | 0x330e;
        c.give(())
    }),
    ("drand48", |c| step_own(c).and_then(|state| c.give(state as f64 / MODULUS as f64))),
    ("lrand48", |c| step_own(c).and_then(|state| c.give(state >> 17))),
    ("mrand48", |c| step_own(c).and_then(|state| c.give((state >> 16) as i32))),
    ("erand48", |c| step_given(c).and_then(|state| c.give(state as f64 / MODULUS as f64))),
    ("nrand48", |c| step_given(c).and_then(|state| c.give(state >> 17))),
    ("jrand48", |c| step_given(c).and_then(|state| c.give((state >> 16) as i32))),
    ("getrandom", |c| getrandom(c, 0)),
    ("getentropy", |c| fill(c, 0).map_err(Into::into).and_then(|_| c.give(0))),
    ("arc4random_buf", |c| fill(c, 0).map_err(Into::into).and_then(|_| c.give(()))),
    ("arc4random", |c| {
        let value = c.system.random.entropy.next_u32();
        c.give(value)
    }),
    ("arc4random_uniform", |c| {
        let bound = u64::from(c.int(0)? as u32);
        let value = c.system.random.entropy.next_u64().checked_rem(bound).unwrap_or(0);
        c.give(value)
    }),
];

const MODULUS: u64 = 1 << 48;

fn step(state: u64) -> u64 {
    state.wrapping_mul(0x5_deec_e66d).wrapping_add(11) % MODULUS
}

fn step_own(c: &mut Call<'_>) -> Result<u64, crate::call::Failure> {
    c.system.random.congruential = step(c.system.random.congruential);
    Ok(c.system.random.congruential)
}

/// Steps the three `short`s that argument 0 points to, least significant first.
fn step_given(c: &mut Call<'_>) -> Result<u64, crate::call::Failure> {
    let (parts, mut state) = (c.pointer(0)?, 0);
    for index in 0..3 {
        state |= c.load_defined(parts.offset(2 * index), Kind::Int(16))?.bits.low_u64() << (16 * index);
    }
    state = step(state);
    (0..3).try_for_each(|index| c.guest.store(parts.offset(2 * index), &Scalar::int(16, state >> (16 * index))))?;
    Ok(state)
}

/// Fills the buffer that arguments `first` and the next describe, and gives its length.
fn fill(c: &mut Call<'_>, first: usize) -> Result<u64, Stop> {
    let (buffer, length) = (c.pointer(first)?, c.integer(first + 1)? as u64);
    // This checks the length before anything that long is made.
    c.zero(buffer, length)?;
    let bytes = c.system.random.entropy(length as usize);
    c.write_bytes(buffer, &bytes)?;
    Ok(length)
}

/// `getrandom`, whose arguments start at `first`.
pub(crate) fn getrandom(c: &mut Call<'_>, first: usize) -> Outcome {
    let length = fill(c, first)?;
    c.give(length)
}

#[cfg(test)]
mod tests {
    use super::Additive;

    #[test]
    fn the_default_seed_gives_glibcs_sequence() {
        let mut generator = Additive::new(1);
        assert_eq!([(); 3].map(|()| generator.next()), [1804289383, 846930886, 1681692777]);
    }
}
