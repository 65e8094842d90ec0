//! Cheap records of where something happened, and their expansion for reports.

use std::hash::{Hash, Hasher};

use llvet_ir::{EntityRef, Global};
use rustc_hash::FxHashMap;

use crate::Site;
use crate::machine::{Engine, Machine};
use crate::thread::Frame;

/// A function of the module or the host. The module's have the index of their `Global`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Routine(pub u32);

impl Routine {
    /// The host's own code at the bottom of each thread.
    pub const RUNTIME: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn global(self) -> Global {
        Global::new(self.index())
    }
}

impl From<Global> for Routine {
    #[inline(always)]
    fn from(global: Global) -> Self {
        Self(global.index() as u32)
    }
}

/// An instruction, by its position in the order of its function's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub routine: Routine,
    pub position: u32,
}

impl Hash for Point {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.position) << 32 | u64::from(self.routine.0));
    }
}

impl Point {
    /// The position of a global's own line, and of a host function's frame.
    pub const HEADER: u32 = u32::MAX;
    pub const NONE: Self = Self::header(Routine::RUNTIME);

    pub const fn header(routine: Routine) -> Self {
        Self { routine, position: Self::HEADER }
    }
}

/// A point with its nearest callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    pub point: Point,
    callers: Callers,
}

impl Trace {
    pub const NONE: Self = Self::at(Point::NONE);

    /// Without callers.
    #[inline(always)]
    pub const fn at(point: Point) -> Self {
        Self { point, callers: Callers::UNKNOWN }
    }
}

/// An entry of [`CallerTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Callers(u32);

impl Callers {
    pub const UNKNOWN: Self = Self(u32::MAX);
}

/// Enough to get from an allocator through unoptimised Rust to the program's own code.
const CALLERS_KEPT: usize = 16;

/// Each distinct list of nearest callers, once.
#[derive(Debug, Default)]
pub(crate) struct CallerTable {
    lists: Vec<[Point; CALLERS_KEPT]>,
    ids: FxHashMap<[Point; CALLERS_KEPT], Callers>,
}

impl<E: Engine> Machine<'_, E> {
    /// The running instruction with its callers. In a host function, that is the call that reached it.
    pub fn trace(&mut self) -> Trace {
        let frames = &mut self.thread.frames;
        let Some(depth) = frames.iter().rposition(|frame| !frame.is_host()) else { return Trace::at(self.point()) };
        if frames[depth].callers == Callers::UNKNOWN {
            let mut list = [Point::NONE; CALLERS_KEPT];
            list.iter_mut().zip(frames[..depth].iter().rev()).for_each(|(point, frame)| *point = frame.point());
            let table = &mut self.callers;
            frames[depth].callers = *table.ids.entry(list).or_insert_with(|| {
                table.lists.push(list);
                Callers(table.lists.len() as u32 - 1)
            });
        }
        Trace { point: frames[depth].point(), callers: frames[depth].callers }
    }

    /// A place in the user's module.
    pub fn site(&self, point: Point) -> Option<Site> {
        self.exact_site(point).map(|site| self.collector.original(site).unwrap_or(site))
    }

    /// A place in the running module, where statepoints have been lowered.
    pub fn exact_site(&self, point: Point) -> Option<Site> {
        let facts = self.facts.get(point.routine.index())?;
        let inst = facts.as_ref().and_then(|facts| facts.order.get(point.position as usize)).copied();
        Some(Site { global: point.routine.global(), inst })
    }

    pub fn trace_sites(&self, trace: Trace) -> Vec<Site> {
        let callers = self.callers.lists.get(trace.callers.0 as usize).into_iter().flatten();
        [&trace.point].into_iter().chain(callers).filter_map(|&point| self.site(point)).collect()
    }

    /// The innermost `limit` calls, innermost first.
    pub fn sites(&self, frames: &[Frame], limit: usize) -> Vec<Site> {
        frames.iter().rev().filter_map(|frame| self.site(frame.point())).take(limit).collect()
    }
}
