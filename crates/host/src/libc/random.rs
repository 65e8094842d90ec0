//! `rand`, `random` and `drand48` with glibc's sequences, and `arc4random`.

use std::collections::VecDeque;

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Scalar;
use rand_xoshiro::rand_core::RngCore;

use crate::call::{Call, Failure, LibraryResult, Table, portable, sig};
use crate::linux::entropy::{Entropy, fill_randomly};

/// The state of `rand` and of `drand48`.
#[derive(Clone)]
struct Generators {
    additive: Additive,
    congruential: u64,
    multiplier: u64,
    addend: u64,
}

impl Default for Generators {
    fn default() -> Self {
        Self { additive: Additive::new(1), congruential: 0, multiplier: MULTIPLIER, addend: ADDEND }
    }
}

/// The last 31 terms of `r[i] = r[i - 3] + r[i - 31]`.
#[derive(Clone)]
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
    portable("rand", sig!(fn() -> Int), |c| random(c, c.target().rand_max)),
    portable("random", sig!(fn() -> Long), |c| random(c, u32::MAX)),
    portable("srand srandom", sig!(fn(IntOrLong)), |c| {
        // Programs pass `time(0)` without a prototype.
        c.state.get_mut::<Generators>().additive = Additive::new(c.integer(0)? as u32);
        c.give(())
    }),
    portable("rand_r", sig!(fn(Ptr) -> Int), |c| {
        let variable = c.pointer(0)?;
        let (mut state, mut value) = (c.load_int(variable)? as u32, 0);
        for bits in [11, 10, 10] {
            state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
            value = value << bits | (state >> 16) & ((1 << bits) - 1);
        }
        c.store_int(variable, state as i32)?;
        c.give(value)
    }),
    portable("srand48", sig!(fn(Long)), |c| {
        let seed = u64::from(c.long(0)? as u32) << 16 | 0x330e;
        restart(c, seed, MULTIPLIER, ADDEND);
        c.give(())
    }),
    portable("seed48", sig!(fn(Ptr) -> Ptr), |c| {
        let (seed, old) = (load_parts(c, 0..3)?, c.state.get::<Generators>().congruential);
        restart(c, seed, MULTIPLIER, ADDEND);
        let result = c.variable("the result of `seed48`", 6, |_, _| Ok(()))?;
        store_parts(c, result, old)?;
        c.give(result)
    }),
    portable("lcong48", sig!(fn(Ptr)), |c| {
        let (seed, multiplier, addend) = (load_parts(c, 0..3)?, load_parts(c, 3..6)?, load_parts(c, 6..7)?);
        restart(c, seed, multiplier, addend);
        c.give(())
    }),
    portable("drand48", sig!(fn() -> Double), |c| step_own(c).and_then(|state| c.give(state as f64 / MODULUS as f64))),
    portable("lrand48", sig!(fn() -> Long), |c| step_own(c).and_then(|state| c.give(state >> 17))),
    portable("mrand48", sig!(fn() -> Long), |c| step_own(c).and_then(|state| c.give((state >> 16) as i32))),
    portable("erand48", sig!(fn(Ptr) -> Double), |c| {
        step_given(c).and_then(|state| c.give(state as f64 / MODULUS as f64))
    }),
    portable("nrand48", sig!(fn(Ptr) -> Long), |c| step_given(c).and_then(|state| c.give(state >> 17))),
    portable("jrand48", sig!(fn(Ptr) -> Long), |c| step_given(c).and_then(|state| c.give((state >> 16) as i32))),
    portable("arc4random_buf", sig!(fn(Ptr, Size)), |c| {
        fill_randomly(c, 0).map_err(Into::into).and_then(|_| c.give(()))
    }),
    portable("arc4random", sig!(fn() -> Int), |c| {
        let value = c.state.get_mut::<Entropy>().0.next_u32();
        c.give(value)
    }),
    portable("arc4random_uniform", sig!(fn(Int) -> Int), |c| {
        let bound = u64::from(c.int(0)? as u32);
        let value = c.state.get_mut::<Entropy>().0.next_u64().checked_rem(bound).unwrap_or(0);
        c.give(value)
    }),
];

fn random(c: &mut Call<'_>, mask: u32) -> LibraryResult {
    let value = c.state.get_mut::<Generators>().additive.next();
    c.give(value & mask)
}

const MODULUS: u64 = 1 << 48;

const MULTIPLIER: u64 = 0x5_deec_e66d;
const ADDEND: u64 = 11;

fn restart(c: &mut Call<'_>, seed: u64, multiplier: u64, addend: u64) {
    let generators = c.state.get_mut::<Generators>();
    (generators.congruential, generators.multiplier, generators.addend) = (seed, multiplier, addend);
}

fn step(c: &Call<'_>, state: u64) -> u64 {
    let Generators { multiplier, addend, .. } = *c.state.get();
    state.wrapping_mul(multiplier).wrapping_add(addend) % MODULUS
}

fn step_own(c: &mut Call<'_>) -> Result<u64, Failure> {
    let state = step(c, c.state.get::<Generators>().congruential);
    c.state.get_mut::<Generators>().congruential = state;
    Ok(state)
}

fn step_given(c: &mut Call<'_>) -> Result<u64, Failure> {
    let (parts, state) = (c.pointer(0)?, load_parts(c, 0..3)?);
    let state = step(c, state);
    store_parts(c, parts, state).map(|()| state)
}

/// The number in some of the `short`s that argument 0 points to, least significant first.
fn load_parts(c: &mut Call<'_>, indices: std::ops::Range<u64>) -> Result<u64, Failure> {
    let parts = c.pointer(0)?;
    indices.rev().try_fold(0, |number, index| {
        Ok(number << 16 | c.load_defined(parts.offset(2 * index), Kind::Int(16))?.bits.low_u64())
    })
}

fn store_parts(c: &mut Call<'_>, parts: Pointer, number: u64) -> Result<(), Failure> {
    Ok((0..3).try_for_each(|index| c.guest.store(parts.offset(2 * index), &Scalar::int(16, number >> (16 * index))))?)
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
