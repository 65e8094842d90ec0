//! The source of every decision. One seed gives the same draws on every platform.

use std::cell::RefCell;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Draws through a shared reference, so that a draw can be an argument of a method that changes its owner.
pub struct Random(RefCell<Xoshiro256PlusPlus>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    pub fn bits(&self) -> u128 {
        let mut source = self.0.borrow_mut();
        u128::from(source.next_u64()) << 64 | u128::from(source.next_u64())
    }

    /// One of `0..bound`, or 0 if that is empty.
    pub fn below(&self, bound: u32) -> u32 {
        ((u64::from(self.0.borrow_mut().next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// One of `least..=most`.
    pub fn between(&self, least: u32, most: u32) -> u32 {
        least + self.below(most - least + 1)
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn any<'a, T>(&self, options: &'a [T]) -> Option<&'a T> {
        options.get(self.below(options.len() as u32) as usize)
    }

    /// One of `options`, of which there must be some.
    pub fn pick<T: Copy>(&self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    /// One of `options`, in proportion to its weight. Some weight must be above zero.
    pub fn weighted<T: Copy>(&self, options: &[(u32, T)]) -> T {
        let mut rest = self.below(options.iter().map(|option| option.0).sum());
        for &(weight, option) in options {
            match rest.checked_sub(weight) {
                Some(less) => rest = less,
                None => return option,
            }
        }
        unreachable!("the draw is below the sum of the weights")
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.between(0, last as u32) as usize);
        }
    }
}
