//! The state of a trial, and its answers to what the semantics asks: any doubt ends the run.

use std::fmt;

use llvet_ir::{Block, Constant, Global, Inst, Module};
use llvet_semantics::{Choice, Context, Extent, Origin, Provenance, Rule, Scalar, Stop, Symbols, Value};

use super::memory::{self, TrialMemory};

/// An instruction of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// The position of its function in the unit.
    pub routine: usize,
    pub inst: Inst,
}

/// The low bits of an [`Origin`] that hold the instruction.
const INST_BITS: u32 = 20;

impl Site {
    pub(super) fn origin(self) -> Origin {
        Origin((self.routine as u32 + 1) << INST_BITS | self.inst.as_u32())
    }
}

pub struct World {
    pub(super) memory: TrialMemory,
    /// The instruction being executed.
    pub(super) here: Origin,
    /// Whether an operation has picked one of several results.
    pub(super) chose: bool,
    blamed: Origin,
}

impl Default for World {
    fn default() -> Self {
        Self { memory: TrialMemory::default(), here: Origin::UNWRITTEN, chose: false, blamed: Origin::UNWRITTEN }
    }
}

impl World {
    pub(super) fn fail(&mut self, blamed: Origin) -> Stop {
        self.blamed = blamed;
        Stop
    }

    /// The instruction behind the last failure.
    pub(super) fn culprit(&self) -> Option<Site> {
        let routine = (self.blamed.0 >> INST_BITS).checked_sub(1)? as usize;
        Some(Site { routine, inst: Inst::from_u32(self.blamed.0 & ((1 << INST_BITS) - 1)) })
    }

    /// Fails if any part of `value` is poison or undef.
    pub(super) fn require_whole(&mut self, value: &Value) -> Result<(), Stop> {
        let mut flaw = None;
        value.for_each_scalar(&mut |scalar| flaw = flaw.or(scalar.origin()));
        flaw.map_or(Ok(()), |origin| Err(self.fail(origin)))
    }

    /// The bits of a scalar that must be defined.
    pub(super) fn number(&mut self, value: &Value) -> Result<u64, Stop> {
        self.require_whole(value).map(|()| value.scalar().bits.low_u64())
    }

    pub(super) fn constant(&mut self, m: &Module, constant: Constant) -> Value {
        llvet_semantics::constant(self, m, constant).expect("a unit's constants are plain")
    }
}

impl Context for World {
    fn poison(&mut self, _: Rule, _: fmt::Arguments<'_>) -> Option<Origin> {
        Some(self.here)
    }

    fn undefined(&mut self, _: Rule, _: fmt::Arguments<'_>) -> Result<(), Stop> {
        Err(self.fail(self.here))
    }

    fn require_defined(&mut self, _: Rule, _: &str, value: &Scalar) -> Result<(), Stop> {
        value.origin().map_or(Ok(()), |origin| Err(self.fail(origin)))
    }

    fn warn(&mut self, _: Rule, _: fmt::Arguments<'_>, culprit: Option<Origin>) -> Result<(), Stop> {
        Err(self.fail(culprit.unwrap_or(self.here)))
    }

    fn unsupported(&mut self, _: fmt::Arguments<'_>) -> Stop {
        self.fail(self.here)
    }

    fn choose(&mut self, choice: Choice, _: u64) -> u64 {
        self.chose |= choice != Choice::Nan;
        0
    }

    fn choices_incomplete(&mut self, _: &'static str) {}

    fn extent(&mut self, _: Option<Provenance>, address: u64) -> Option<Extent> {
        self.memory.extent(address)
    }

    fn expose(&mut self, _: Provenance) {}

    fn vscale(&self) -> u32 {
        1
    }
}

impl Symbols for World {
    fn global(&mut self, global: Global) -> Result<Scalar, Stop> {
        self.memory
            .globals
            .iter()
            .position(|&it| it == global)
            .map(|object| memory::pointer(object, 0, None))
            .ok_or(Stop)
    }

    fn block_address(&mut self, _: Global, _: Block) -> Result<Scalar, Stop> {
        Err(Stop)
    }

    fn literal_origin(&mut self, _: bool) -> Origin {
        Origin::UNWRITTEN
    }
}
