//! The scopes of one thread's active calls: how they begin, and how those end that leave nothing behind.

use super::Backend;
use crate::model::{Key, Permission, Pointer, Promise, ThreadId};
use crate::objects::{Objects, Observer};
use crate::promise::{ArgumentPromises, Departure, Tracking};

/// A scope, as its thread lists it.
#[derive(Clone, Copy, Debug)]
struct ActiveScope {
    depth: u32,
    may_leave_something_at_return: bool,
    key: Key,
}

/// By rising depth.
#[derive(Clone, Debug, Default)]
pub struct ActiveScopes(Vec<ActiveScope>);

/// Where the scope that gave out `key` is. If its object has been released, it has gone with that.
#[inline(always)]
pub(super) fn find_scope<O: Observer>(objects: &mut Objects<O>, key: Key) -> Option<(&mut Tracking, usize)> {
    let tracking = objects.tracking_mut(objects.slot_of(key)?)?;
    let index = tracking.index_of(key.generation())?;
    Some((tracking, index))
}

impl ActiveScopes {
    /// Puts an argument of a thread's newest call, which is at that depth, under `promises`. Gives the key that the callee is
    /// to use, or `None` if the object has no generation left.
    #[inline(always)]
    pub fn open<B: Backend>(
        &mut self,
        objects: &mut Objects<B::Observer>,
        (thread, depth): (ThreadId, u32),
        argument: Pointer,
        promises: &ArgumentPromises,
        promise: Promise,
    ) -> Option<Key> {
        let key = argument.key();
        let Some(slot) = objects.unreleased_slot(key) else { return Some(key) };
        // Nothing writes a constant, so nothing can alias it. The library's own objects are under no promise.
        let noalias = promises.noalias && objects[slot].is_shared();
        if !noalias && !promises.has_more_than_noalias() {
            return Some(key);
        }

        let derived = Key::new(slot, objects.next_generation(slot)?, key.permission().min(promises.kept));
        let left = objects.change_tracking(
            slot,
            #[inline(always)]
            |tracking| {
                let parent = tracking.lineage(key);
                tracking.open(
                    #[inline(always)]
                    |scope| scope.start(argument, (promises, noalias), promise, (thread, depth)),
                    derived,
                    parent,
                    B::SHORTCUTS,
                );
                parent.permission
            },
        );
        if derived.permission() != Permission::Full {
            // An earlier call stays to blame if it takes more away, or has already taken as much.
            let is_inherited = key.permission() < promises.kept || left <= promises.kept;
            let inherited = if is_inherited { objects.recent_captures.get(key) } else { None };
            objects.recent_captures.insert(derived, inherited.unwrap_or(promise));
        }
        let may_leave_something_at_return = promises.may_leave_something_at_return();
        self.0.push(ActiveScope { depth, may_leave_something_at_return, key: derived });
        Some(derived)
    }

    /// Ends the scopes of the newest call, which is at `depth` and returns, unless that may change memory. Says whether
    /// it did.
    #[inline(always)]
    pub fn close_if_traceless<O: Observer>(&mut self, objects: &mut Objects<O>, depth: u32) -> bool {
        for scope in self.0.iter().rev() {
            if scope.depth != depth {
                break;
            }
            if scope.may_leave_something_at_return && !returns_without_trace(objects, scope.key) {
                return false;
            }
        }
        while let Some(key) = self.pop_at(depth) {
            if let Some((_, index)) = find_scope(objects, key) {
                objects.change_tracking(
                    key.slot(),
                    #[inline(always)]
                    |tracking| tracking.close(index),
                );
            }
        }
        true
    }

    /// Takes out the newest scope if it is of the call at `depth`, and gives its key.
    #[inline(always)]
    pub(super) fn pop_at(&mut self, depth: u32) -> Option<Key> {
        (self.0.last()?.depth == depth).then_some(())?;
        Some(self.0.pop()?.key)
    }

    pub(super) fn keys(&self) -> Vec<Key> {
        self.0.iter().map(|scope| scope.key).collect()
    }
}

#[inline(never)]
fn returns_without_trace<O: Observer>(objects: &mut Objects<O>, key: Key) -> bool {
    let Some(bounds) = objects.unreleased_slot(key).map(|slot| objects[slot].addresses()) else { return true };
    find_scope(objects, key)
        .is_none_or(|(tracking, index)| tracking.ending_scope(index, Departure::Return).returns_without_trace(bounds))
}
