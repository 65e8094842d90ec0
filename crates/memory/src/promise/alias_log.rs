//! What one call's accesses under alias scopes have touched.

use std::rc::Rc;

use super::{AliasClasses, Declarations, Footprints, Overlap, ScopedTouch};
use crate::model::AliasLogId;

/// The log of one call.
pub trait AliasLog: Default {
    /// Forgets everything, and serves a new call of a function that has these classes.
    fn restart(&mut self, classes: &Rc<AliasClasses>);

    /// Starts a scope, and ends its previous run.
    fn declare(&mut self, scope: u32);

    /// Records an access, and gives an earlier one that it may not overlap.
    fn record(&mut self, touch: &ScopedTouch) -> Option<Overlap>;
}

/// The reference log.
#[derive(Clone, Debug, Default)]
pub struct PlainLog {
    classes: Rc<AliasClasses>,
    declarations: Declarations,
    footprints: Footprints,
}

impl AliasLog for PlainLog {
    fn restart(&mut self, classes: &Rc<AliasClasses>) {
        self.classes = classes.clone();
        self.declarations.restart(classes);
        self.footprints = Footprints::default();
    }

    fn declare(&mut self, scope: u32) {
        self.declarations.declare(scope);
    }

    fn record(&mut self, touch: &ScopedTouch) -> Option<Overlap> {
        let later = touch.at(self.declarations.now());
        let rivals = self.footprints.rivals(&self.classes, touch);
        let worst = rivals.filter_map(|earlier| self.classes.overlap(&self.declarations, earlier, later)).min();
        self.footprints.insert(&self.classes, &self.declarations, touch, later.time);
        worst
    }
}

/// A thread's logs. One is reused when a call at or below its depth starts its own, so a return has nothing to do.
#[derive(Clone, Debug, Default)]
pub struct AliasLogs<L> {
    /// Each with the depth of its call: by rising depth up to `active`, then spare.
    all: Vec<(u32, L)>,
    active: usize,
}

impl<L: AliasLog> AliasLogs<L> {
    /// Starts a log for the newest call, which is at `depth`.
    #[inline]
    pub fn start(&mut self, depth: u32, classes: &Rc<AliasClasses>) -> AliasLogId {
        let index = self.all[..self.active].iter().rposition(|&(owner, _)| owner < depth).map_or(0, |last| last + 1);
        if index == self.all.len() {
            self.all.push((depth, L::default()));
        }
        self.all[index].0 = depth;
        self.all[index].1.restart(classes);
        self.active = index + 1;
        AliasLogId(index as u32)
    }

    /// The log of an active call; `None` for [`AliasLogId::NONE`].
    #[inline(always)]
    pub fn get(&mut self, id: AliasLogId) -> Option<&mut L> {
        self.all.get_mut(id.0 as usize).map(|(_, log)| log)
    }
}
