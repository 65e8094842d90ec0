//! For each byte, the last read and the last write by each instruction that has alias scopes.

use std::ops::Range;

use llvet_report::Mode;
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

use super::{AliasClasses, Declarations, LoggedAccess};
use crate::model::{AliasClass, Key};

/// An access to a writable object, under alias scopes.
#[derive(Clone, Debug)]
pub struct ScopedTouch {
    /// Its instruction.
    pub position: u32,
    /// Its scopes.
    pub class: AliasClass,
    /// Whether it writes.
    pub mode: Mode,
    /// The key that its object was born with, since addresses are reused.
    pub object: Key,
    /// Its bytes.
    pub addresses: Range<u64>,
}

impl ScopedTouch {
    /// As a log holds it, if it happens at `time`.
    #[inline(always)]
    pub fn at(&self, time: u64) -> LoggedAccess {
        LoggedAccess { position: self.position, class: self.class, mode: self.mode, time }
    }
}

/// The accesses of one instruction and mode to one object.
#[derive(Clone, Debug)]
struct Footprint {
    /// The time of the last access to each byte.
    bytes: RangeMap<u64, u64>,
    latest: LoggedAccess,
}

impl Footprint {
    fn is_for(&self, touch: &ScopedTouch) -> bool {
        (self.latest.position, self.latest.mode) == (touch.position, touch.mode)
    }
}

/// The footprints of one call.
#[derive(Clone, Debug, Default)]
pub struct Footprints {
    by_object: FxHashMap<Key, Vec<Footprint>>,
    /// How many objects it may hold before it looks for some to forget.
    room: usize,
}

impl Footprints {
    /// Whether it holds nothing.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.by_object.is_empty()
    }

    /// The accesses that share bytes with `touch`, and that scopes could set apart from it.
    pub fn rivals(&self, classes: &AliasClasses, touch: &ScopedTouch) -> impl Iterator<Item = LoggedAccess> {
        let footprints = self.by_object.get(&touch.object).into_iter().flatten();
        footprints.filter(|footprint| classes.may_conflict(footprint.latest, touch.at(0))).flat_map(|footprint| {
            let overlapping = footprint.bytes.overlapping(&touch.addresses);
            overlapping.map(|(_, &time)| LoggedAccess { time, ..footprint.latest })
        })
    }

    /// Adds an access that happens at `time`, which is no earlier than any before it.
    pub fn insert(&mut self, classes: &AliasClasses, declarations: &Declarations, touch: &ScopedTouch, time: u64) {
        if self.by_object.len() >= self.room {
            self.forget_outdated(classes, declarations);
        }
        let latest = touch.at(time);
        let footprints = self.by_object.entry(touch.object).or_default();
        let index = footprints.iter().position(|footprint| footprint.is_for(touch)).unwrap_or_else(|| {
            footprints.push(Footprint { bytes: RangeMap::new(), latest });
            footprints.len() - 1
        });
        footprints[index].bytes.insert(touch.addresses.clone(), time);
        footprints[index].latest = latest;
    }

    /// Takes out what `touch` would replace, for a log that keeps that elsewhere.
    pub fn erase(&mut self, touch: &ScopedTouch) {
        let mut footprints = self.by_object.get_mut(&touch.object).into_iter().flatten();
        if let Some(footprint) = footprints.find(|footprint| footprint.is_for(touch)) {
            footprint.bytes.remove(touch.addresses.clone());
        }
    }

    /// Drops the footprints that no scope can reach any more, so that a long loop does not fill memory.
    pub fn forget_outdated(&mut self, classes: &AliasClasses, declarations: &Declarations) {
        self.by_object.retain(|_, footprints| {
            footprints.retain(|it| classes.still_matters(declarations, it.latest.class, it.latest.time));
            !footprints.is_empty()
        });
        self.room = 2 * self.by_object.len() + 64;
    }
}
