//! Gives an object a [`Tracking`] for as long as there are promises on it.

use super::{Life, Objects, Observer};
use crate::model::{Key, Slot};
use crate::promise::Tracking;

/// Those that have fallen idle, with the room that they have grown.
#[derive(Debug, Default)]
#[expect(clippy::vec_box, reason = "the boxes are what is recycled")]
pub(super) struct SpareTrackings(Vec<Box<Tracking>>);

impl Clone for SpareTrackings {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<O: Observer> Objects<O> {
    /// The key's object, unless it has been released.
    #[inline(always)]
    pub(crate) fn unreleased_slot(&self, key: Key) -> Option<Slot> {
        let slot = self.slot_of(key)?;
        (self[slot].life != Life::Released).then_some(slot)
    }

    /// Changes the promises on an object.
    #[inline(always)]
    pub(crate) fn change_tracking<T>(&mut self, slot: Slot, change: impl FnOnce(&mut Tracking) -> T) -> T {
        let (object, spare) = (&mut self.objects[slot.index()], &mut self.spare_trackings.0);
        let tracking = object.tracking.get_or_insert_with(|| spare.pop().unwrap_or_default());
        let bearing = |tracking: &Tracking| (tracking.tells_pointers_apart(), tracking.has_invariants());
        let before = bearing(tracking);
        let result = change(tracking);
        let has_changed = bearing(tracking) != before;
        if let Some(idle) = object.tracking.take_if(|tracking| tracking.is_idle()) {
            spare.push(idle);
        }
        if has_changed {
            self.observer.changed(slot, object);
        }
        result
    }
}
