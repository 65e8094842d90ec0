//! The scopes on one object.

use std::ops::{Deref, DerefMut};

use super::Scope;

/// The active scopes, as a slice. The places of those that have ended are kept, so that a new one is never moved.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScopeList {
    places: Vec<Scope>,
    active: usize,
}

impl ScopeList {
    /// Adds a scope that has yet to be [started](Scope::start).
    #[inline(always)]
    pub(super) fn add(&mut self) -> &mut Scope {
        if self.active == self.places.len() {
            self.add_place();
        }
        self.active += 1;
        &mut self.places[self.active - 1]
    }

    #[cold]
    fn add_place(&mut self) {
        self.places.reserve_exact(if self.active == self.places.capacity() { self.active.max(1) } else { 0 });
        self.places.push(Scope::vacant());
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, index: usize) {
        self.places[index].accessed.forget_far();
        if index + 1 < self.active {
            self.places[index..self.active].rotate_left(1);
        }
        self.active -= 1;
    }
}

impl Deref for ScopeList {
    type Target = [Scope];

    #[inline(always)]
    fn deref(&self) -> &[Scope] {
        &self.places[..self.active]
    }
}

impl DerefMut for ScopeList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Scope] {
        &mut self.places[..self.active]
    }
}
