//! Watching a run from outside: progress, interruption, tracing and debugging.

use std::ops::ControlFlow;

use llvet_memory::{Pointer, ThreadId};
use llvet_report::{Finding, Remark, Site};
use llvet_semantics::{Byte, Origin, Provenance, Value};

/// Told what a run does. `Break` ends the run as [`Outcome::Interrupted`](crate::Outcome::Interrupted).
pub trait Monitor {
    /// Called many times a second: after so many steps, and before an operation that may take much time or memory.
    fn progress(&mut self, _steps: u64) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// A new warning, which the [`Run`](crate::Run) lists too.
    fn warning(&mut self, _finding: &Finding) {}

    /// UB that the run goes past, which the [`Run`](crate::Run) lists too.
    fn passed_over(&mut self, _finding: &Finding) {}

    /// Advice from the host.
    fn hint(&mut self, _text: &str) {}

    /// Whether to call [`before`](Self::before) and [`assigned`](Self::assigned). Only the reference engine does.
    fn follows_steps(&self) -> bool {
        false
    }

    /// An instruction other than a phi is about to run.
    fn before(&mut self, _site: Site, _state: &mut dyn Inspector) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// An instruction got its result: at once, or for a call when it returned, or for a phi on entry to its block.
    fn assigned(&mut self, _site: Site, _value: &Value, _state: &mut dyn Inspector) {}
}

/// Watches nothing.
impl Monitor for () {}

/// A paused run. Looking changes nothing.
pub trait Inspector {
    /// The instructions executed so far, the current one included.
    fn steps(&self) -> u64;

    /// The running thread.
    fn thread(&self) -> ThreadId;

    /// The number of its active calls.
    fn depth(&self) -> usize;

    /// Its innermost `limit` calls, innermost first.
    fn stack(&self, limit: usize) -> Vec<Site>;

    /// A parameter or result of the innermost call, if it has been assigned.
    fn local(&mut self, operand: llvet_ir::Value) -> Option<Value>;

    /// The address of a global.
    fn address_of(&mut self, global: llvet_ir::Global) -> Option<Pointer>;

    /// Up to `length` bytes, as far as they lie in the live object that `pointer` reaches.
    fn bytes(&mut self, pointer: Pointer, length: u64) -> Vec<Byte>;

    /// The object that a provenance names ("the 4-byte stack object %x") and its address, if it is remembered.
    fn object(&self, provenance: Provenance) -> Option<(String, u64)>;

    /// Where poison or undef was made, and its path from there.
    fn history(&self, origin: Origin) -> Vec<Remark>;
}
