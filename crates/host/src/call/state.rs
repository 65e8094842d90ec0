//! The state of the outside world, which each module adds to without this one knowing of it.

use std::any::{Any, TypeId};
use std::cell::OnceCell;
use std::hash::BuildHasher;

use llvet_machine::Host;
use rustc_hash::FxBuildHasher;

use super::own_allocator::Deferred;
use super::target::Target;

/// More than there are types of state, so that a search soon meets its own slot or a free one.
const SLOTS: usize = 256;

/// A type of state. One that is `Clone` belongs to a process, and a child starts with a copy of it.
pub(crate) trait Part: Any + Default {
    /// `None` for a part of the kernel, of which all processes share one.
    fn copy_for_child(&self) -> Option<Self>;
}

impl<T: Any + Default + Clone> Part for T {
    fn copy_for_child(&self) -> Option<Self> {
        Some(self.clone())
    }
}

struct Entry {
    id: TypeId,
    value: Box<dyn Any>,
    /// Copies the value from a parent's state to its child's.
    bequeath: fn(&State, &mut State),
    /// Moves it to another state, if it is a part of the kernel.
    pass_on: Option<fn(&mut State, &mut State)>,
}

impl Entry {
    #[cold]
    fn new<T: Part>() -> Self {
        let bequeath = |parent: &State, child: &mut State| {
            if let Some(copy) = parent.get::<T>().copy_for_child() {
                child.set(copy);
            }
        };
        let value = T::default();
        let pass_on = value.copy_for_child().is_none().then_some(State::hand_over::<T> as _);
        Self { id: TypeId::of::<T>(), value: Box::new(value), bequeath, pass_on }
    }
}

type Slot = OnceCell<Entry>;

/// One value of each type that has been asked for. A value starts as its type's default.
///
/// Only a module that can name a type can reach its value.
pub(crate) struct State {
    pub(super) target: Target,
    /// Finds this state again in its host, which is all that the machine gives to a continuation.
    pub(super) in_host: fn(&mut dyn Host) -> &mut State,
    /// It is empty whenever no library function is running.
    pub(super) deferred: Option<Box<Deferred>>,
    /// A hash table with linear probing, from which nothing is removed.
    slots: Box<[Slot; SLOTS]>,
}

impl State {
    pub(crate) fn new(in_host: fn(&mut dyn Host) -> &mut State) -> Self {
        Self { target: Target::UNKNOWN, in_host, deferred: None, slots: Box::new([const { OnceCell::new() }; SLOTS]) }
    }

    pub(crate) fn set_target(&mut self, target: Target) {
        self.target = target;
    }

    #[inline]
    pub(crate) fn get<T: Part>(&self) -> &T {
        let slot = self.slots[self.slot_of::<T>()].get();
        slot.and_then(|entry| entry.value.downcast_ref()).expect("a type's slot holds its value")
    }

    #[inline]
    pub(crate) fn get_mut<T: Part>(&mut self) -> &mut T {
        let slot = self.slots[self.slot_of::<T>()].get_mut();
        slot.and_then(|entry| entry.value.downcast_mut()).expect("a type's slot holds its value")
    }

    pub(crate) fn set<T: Part>(&mut self, value: T) {
        *self.get_mut() = value;
    }

    /// Moves a part to another state.
    pub(crate) fn hand_over<T: Part>(&mut self, other: &mut Self) {
        std::mem::swap(self.get_mut::<T>(), other.get_mut::<T>());
    }

    /// A state for the same target that holds nothing.
    pub(crate) fn blank(&self) -> Self {
        Self { target: self.target.clone(), ..Self::new(self.in_host) }
    }

    /// A copy of the running process's parts.
    pub(crate) fn for_child(&self) -> Self {
        let mut child = self.blank();
        self.entries().for_each(|entry| (entry.bequeath)(self, &mut child));
        child
    }

    /// Moves the kernel's parts, which the running process holds, to the one that takes over.
    pub(crate) fn pass_kernel_to(&mut self, next: &mut Self) {
        let moves: Vec<_> = self.entries().filter_map(|entry| entry.pass_on).collect();
        moves.into_iter().for_each(|pass_on| pass_on(self, next));
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.slots.iter().filter_map(OnceCell::get)
    }

    /// The slot of a type, which this fills if the type is new.
    #[inline]
    fn slot_of<T: Part>(&self) -> usize {
        let id = TypeId::of::<T>();
        let first = FxBuildHasher.hash_one(id) as usize % SLOTS;
        let mut candidates = (first..first + SLOTS).map(|index| index % SLOTS);
        let is_own = |&index: &usize| self.slots[index].get_or_init(Entry::new::<T>).id == id;
        candidates.find(is_own).expect("there are more slots than types of state")
    }
}
