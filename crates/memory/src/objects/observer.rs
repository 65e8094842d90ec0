//! How an engine hears of changes, so that it can keep shortcuts of its own up to date.

use std::ops::Range;

use llvet_report::Mode;

use super::Object;
use crate::model::{Key, Slot};
use crate::races::Epoch;

/// What must see an access, whatever its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    /// Nothing.
    Nothing,
    /// The check for data races. The running thread is in this epoch.
    Races(Epoch),
    /// A promise about all of memory.
    Everything,
}

/// Told of every change that bears on whether an access is allowed. Nothing that it does changes a verdict.
pub trait Observer: Default {
    /// A slot has a new object, which is writable and has no promise on it.
    fn created(&mut self, _slot: Slot, _object: &Object) {}

    /// An object's life, its writability, what its pages allow or the kinds of promise on it have changed.
    fn changed(&mut self, _slot: Slot, _object: &Object) {}

    /// An object has been released.
    fn released(&mut self, _slot: Slot) {}

    /// What must see every access has changed.
    fn watch(&mut self, _watch: Watch) {}

    /// An access has been recorded for the check of races. If it was not atomic and did not race, `birth` is the key
    /// that its object was born with.
    fn recorded(&mut self, _birth: Option<Key>, _addresses: Range<u64>, _mode: Mode) {}

    /// A scope has objected to an access, which the run may go on from.
    fn objected(&mut self) {}

    /// An exposed object has `address`.
    fn exposed(&mut self, _slot: Slot, _address: u64) {}

    /// Objects that may be the exposed one at `address`. The table checks each guess.
    fn guess_exposed(&self, _address: u64) -> Option<[Slot; 2]> {
        None
    }
}

/// Observes nothing.
impl Observer for () {}
