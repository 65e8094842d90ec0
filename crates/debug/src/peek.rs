//! Reads bytes as a value without telling the run: a real load may expose an object, or end the run.

use std::fmt::Arguments;

use llvet_ir::{Module, Type};
use llvet_semantics::{Byte, Choice, Context, Extent, Origin, Provenance, Rule, Scalar, Stop, Value};

/// What a load of `ty`, which is not scalable, would give, if llvet can hold that.
pub fn decode(module: &Module, ty: Type, bytes: &[Byte]) -> Option<Value> {
    llvet_semantics::decode(&mut Unobserved, module, ty, bytes).ok()
}

/// Ignores every event.
struct Unobserved;

impl Context for Unobserved {
    fn poison(&mut self, _: Rule, _: Arguments<'_>) -> Option<Origin> {
        None
    }

    fn undefined(&mut self, _: Rule, _: Arguments<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn require_defined(&mut self, _: Rule, _: &str, _: &Scalar) -> Result<(), Stop> {
        Ok(())
    }

    fn warn(&mut self, _: Rule, _: Arguments<'_>, _: Option<Origin>) -> Result<(), Stop> {
        Ok(())
    }

    fn unsupported(&mut self, _: Arguments<'_>) -> Stop {
        Stop
    }

    fn choose(&mut self, _: Choice, _: u64) -> u64 {
        0
    }

    fn choices_incomplete(&mut self, _: &'static str) {}

    fn extent(&mut self, _: Option<Provenance>, _: u64) -> Option<Extent> {
        None
    }

    fn expose(&mut self, _: Provenance) {}

    fn vscale(&self) -> u32 {
        1
    }
}
