//! The slots of released objects. Each waits for some later releases before it is reused, so that reports can describe it.

use std::collections::VecDeque;

use super::ObjectKind;
use crate::model::Slot;

/// How many releases of its own sort a stack object waits for, and any other.
const STACK_WAIT: usize = 64;
const OTHER_WAIT: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Released {
    /// The latest stack objects, as a ring. No object has the first slot, which marks a place that is still empty.
    waiting_locals: [Slot; STACK_WAIT],
    oldest_local: usize,
    /// The newest is taken first, since it is still in the processor's cache.
    ready_locals: Vec<Slot>,
    /// An engine may leave these objects out, so they must not change when the slots of others are reused.
    unaddressed: Vec<Slot>,
    others: VecDeque<Slot>,
}

impl Default for Released {
    fn default() -> Self {
        Self {
            waiting_locals: [Slot(0); _],
            oldest_local: 0,
            ready_locals: Vec::new(),
            unaddressed: Vec::new(),
            others: VecDeque::new(),
        }
    }
}

impl Released {
    #[inline(always)]
    pub fn add(&mut self, kind: ObjectKind, slot: Slot) {
        match kind {
            ObjectKind::Unaddressed => self.unaddressed.push(slot),
            _ if kind.is_local() => {
                let ready = std::mem::replace(&mut self.waiting_locals[self.oldest_local % STACK_WAIT], slot);
                self.oldest_local = self.oldest_local.wrapping_add(1);
                if ready != Slot(0) {
                    self.ready_locals.push(ready);
                }
            }
            _ => self.others.push_back(slot),
        }
    }

    /// One that has waited long enough to serve an object of this kind.
    #[inline(always)]
    pub fn take(&mut self, kind: ObjectKind) -> Option<Slot> {
        match kind {
            ObjectKind::Unaddressed => self.unaddressed.pop(),
            _ if kind.is_local() => self.ready_locals.pop(),
            _ if self.others.len() > OTHER_WAIT => self.others.pop_front(),
            _ => None,
        }
    }
}
