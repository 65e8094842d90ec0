//! Promises about all that a call does: `memory(...)` and `nofree` (LangRef, "Function Attributes").
//!
//! Objects that were made during the call, constants, and the library's own are exempt.

use std::ops::Range;

use llvet_ir::{Access as Allowed, MemoryEffects, MemoryLocation};
use llvet_report::{Mode, Problem};

use super::byte_set::{ByteSets, runs};
use crate::model::Promise;

/// What a call may do to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// `memory(...)`.
    pub memory: MemoryEffects,
    /// `nofree`.
    pub nofree: bool,
}

impl Effects {
    /// Promises nothing.
    pub const ANY: Self = Self { memory: MemoryEffects::ANY, nofree: false };

    /// Allows nothing.
    pub const NOTHING: Self = Self { memory: MemoryEffects::uniform(Allowed::None), nofree: true };

    /// What it allows through pointers that are based on arguments.
    pub fn through_arguments(self) -> Allowed {
        self.memory.get(MemoryLocation::Argument)
    }

    /// What it allows through other pointers.
    pub fn elsewhere(self) -> Allowed {
        self.memory.get(MemoryLocation::Other)
    }

    /// Whether the verdict on an access depends on whether it is based on an argument.
    pub fn tells_arguments_apart(self) -> bool {
        self.through_arguments() != self.elsewhere()
    }

    /// Whether it allows an access. With `None`, nothing says what the pointer is based on, and it may be either.
    #[inline]
    pub fn allows(self, mode: Mode, is_based_on_argument: Option<bool>) -> bool {
        let allows = |allowed: Allowed| if mode == Mode::Write { allowed.writes() } else { allowed.reads() };
        match is_based_on_argument {
            Some(true) => allows(self.through_arguments()),
            Some(false) => allows(self.elsewhere()),
            None => allows(self.through_arguments()) || allows(self.elsewhere()),
        }
    }

    /// Whether it allows an access to memory that its module cannot reach.
    pub fn allows_inaccessible(self, mode: Mode) -> bool {
        let allowed = self.memory.get(MemoryLocation::Inaccessible);
        if mode == Mode::Write { allowed.writes() } else { allowed.reads() }
    }

    /// Whether it allows input, output and the like, which LLVM models as inaccessible memory.
    pub fn allows_input_output(self) -> bool {
        self.memory.get(MemoryLocation::Inaccessible).writes() || self.elsewhere().writes()
    }

    /// Whether it can forbid a load or a store.
    fn restricts_access(self) -> bool {
        self.through_arguments() != Allowed::ReadWrite || self.elsewhere() != Allowed::ReadWrite
    }

    /// Whether a call under these effects keeps them for its caller too, given that its arguments are the caller's.
    fn are_hereditary(self) -> bool {
        let (arguments, others) = (self.through_arguments(), self.elsewhere());
        // Memory that may only be written can be read back, so each call needs its own record of writes.
        let needs_record = arguments == Allowed::Write || others == Allowed::Write;
        !needs_record && (arguments.reads() || !others.reads()) && (arguments.writes() || !others.writes())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// The depth of the call.
    pub depth: u32,
    pub effects: Effects,
    pub promise: Promise,
    /// The serial of the first object made during the call.
    pub first_own: u64,
    written: ByteSets<1>,
    /// The next region to check. One that this one implies is left out, so that plain recursion is not quadratic.
    outer: Option<usize>,
    /// Whether this or any outer region restricts access.
    restricts_access: bool,
}

/// Why a region does not allow something.
#[derive(Debug)]
pub(crate) struct Objection {
    pub depth: u32,
    pub promise: Promise,
    pub problem: Problem,
    /// The addresses at which a read gives poison. If there are none, it is undefined behaviour.
    pub poisoned: Vec<Range<u64>>,
}

impl Region {
    pub fn objection(&self, problem: Problem) -> Objection {
        Objection { depth: self.depth, promise: self.promise, problem, poisoned: Vec::new() }
    }

    /// Records an access, and says what is wrong with it.
    pub fn record(
        &mut self,
        addresses: Range<u64>,
        mode: Mode,
        is_based_on_argument: Option<bool>,
    ) -> Option<Objection> {
        let may_read = self.effects.allows(Mode::Read, is_based_on_argument);
        match mode {
            Mode::Write if !self.effects.allows(mode, is_based_on_argument) => {
                Some(self.objection(Problem::ExcludedEffect))
            }
            _ if may_read => None,
            Mode::Write => {
                self.written.visit(addresses, |_, mask, [written]| *written |= mask);
                None
            }
            Mode::Read => {
                let mut poisoned = Vec::new();
                self.written.visit(addresses, |first, mask, [written]| poisoned.extend(runs(first, mask & !*written)));
                (!poisoned.is_empty()).then(|| Objection { poisoned, ..self.objection(Problem::ExcludedEffect) })
            }
        }
    }
}

/// A thread's regions, outermost first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions(Vec<Region>);

impl Regions {
    #[inline(always)]
    pub fn innermost(&self) -> Option<&Region> {
        self.0.last()
    }

    pub fn restrict_access(&self) -> bool {
        self.innermost().is_some_and(|region| region.restricts_access)
    }

    pub fn open(&mut self, depth: u32, effects: Effects, promise: Promise, first_own: u64) {
        let outer = match self.innermost() {
            Some(last) if last.effects == effects && effects.are_hereditary() => last.outer,
            _ => self.0.len().checked_sub(1),
        };
        let restricts_access = effects.restricts_access() || self.restrict_access();
        self.0.push(Region { depth, effects, promise, first_own, written: ByteSets::new(0), outer, restricts_access });
    }

    /// The region that the innermost one has left out on the assumption that its arguments are that one's.
    pub fn left_out(&self) -> Option<&Region> {
        let [.., outer, inner] = &self.0[..] else { return None };
        (inner.outer != Some(self.0.len() - 2)).then_some(outer)
    }

    /// Takes that assumption back.
    pub fn restore_left_out(&mut self) {
        let outer = self.0.len().checked_sub(2);
        if let Some(inner) = self.0.last_mut() {
            inner.outer = outer;
        }
    }

    /// Ends the region of the call at `depth`, and says whether it had one.
    #[inline(always)]
    pub fn close(&mut self, depth: u32) -> bool {
        self.0.pop_if(|region| region.depth == depth).is_some()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Asks the regions, innermost first, until one objects or is one that `covers` denies.
    pub fn first_objection(
        &mut self,
        covers: impl Fn(&Region) -> bool,
        mut ask: impl FnMut(&mut Region) -> Option<Objection>,
    ) -> Option<Objection> {
        let mut next = self.0.len().checked_sub(1);
        while let Some(region) = next.map(|index| &mut self.0[index]).filter(|region| covers(region)) {
            next = region.outer;
            if let Some(objection) = ask(region) {
                return Some(objection);
            }
        }
        None
    }
}
