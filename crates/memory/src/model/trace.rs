//! Cheap records of where something happened. Memory only keeps them; the machine expands them for reports.

use std::hash::{Hash, Hasher};

use llvet_ir::{EntityRef, Global};

/// A function of the module or the host. The module's have the index of their `Global`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Routine(pub u32);

impl Routine {
    /// The host's own code at the bottom of each thread.
    pub const RUNTIME: Self = Self(u32::MAX);

    /// As an index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The global, for a routine of the module.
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

/// A place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// The function, or for a variable's own line the variable.
    pub routine: Routine,
    /// The instruction's index in the order of its function's text, or [`HEADER`](Self::HEADER).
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
    /// Nowhere in the module.
    pub const NONE: Self = Self::header(Routine::RUNTIME);

    /// A global's own line.
    pub const fn header(routine: Routine) -> Self {
        Self { routine, position: Self::HEADER }
    }
}

/// A point with its nearest callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trace {
    /// The place itself.
    pub point: Point,
    /// The calls that were active.
    pub callers: Callers,
}

impl Trace {
    /// Nowhere in the module.
    pub const NONE: Self = Self::at(Point::NONE);

    /// Without callers.
    #[inline(always)]
    pub const fn at(point: Point) -> Self {
        Self { point, callers: Callers::UNKNOWN }
    }
}

/// The machine's number for a list of callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callers(pub u32);

impl Callers {
    /// They were not recorded.
    pub const UNKNOWN: Self = Self(u32::MAX);
}
