//! What the caller decides about a run.

use std::sync::Arc;

use llvet_memory::Checks;
use llvet_semantics::Value;

use super::Suppressor;

/// Which engine runs the program. They agree on the outcome, the output, the steps and the choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    /// Register bytecode over flat memory, compiled where it is hot.
    #[default]
    Fast,
    /// The same, but never compiled.
    Interpreted,
    /// The same, with each function compiled whole at its first call.
    Compiled,
    /// The same, but compiled as `Fast` does after a few runs, so that short tests meet code that lacks some operations.
    Hasty,
    /// One IR instruction at a time over per-byte memory.
    Reference,
}

/// The settings of one run.
#[derive(Clone, Debug)]
pub struct Options {
    /// The function to run.
    pub entry: String,
    /// Its arguments, which must fit its parameters. With `None` it takes those of `main`.
    pub arguments: Option<Vec<Value>>,
    /// The engine.
    pub engine: EngineKind,
    /// The rules to check.
    pub checks: Checks,
    /// Turns off the leniencies for what optimisers do to correct programs.
    pub strict: bool,
    /// Judges marked functions as any other IR. An optimiser keeps the mark, although that no longer holds.
    pub ignores_source_marks: bool,
    /// Ends the run at a warning, as UB.
    pub deny_warnings: bool,
    /// Goes on past UB where there is a natural way to.
    pub keep_going: bool,
    /// Tells the faults that are only counted, where there is a natural way to go on.
    pub suppressor: Option<Arc<dyn Suppressor>>,
    /// Counts how often each instruction runs.
    pub counts_instructions: bool,
    /// Offers the choice that an allocation fails.
    pub allocation_may_fail: bool,
    /// The most IR instructions to execute. It is noticed at the next loop back edge, call or exit.
    pub max_steps: Option<u64>,
    /// The most bytes of heap and stack, and the most of one thread's frames.
    pub max_memory: u64,
    /// The most active calls in one thread.
    pub max_frames: usize,
    /// The multiplier of scalable vectors. 1 stands for the least that the module allows.
    pub vscale: u32,
    /// Adds [`Self::LIBRARY_READS_ADDRESS`] to a run's incomplete choices if the library takes the bytes of a pointer
    /// for data, or copies only some of them.
    pub watches_library: bool,
}

impl Options {
    /// See [`Self::watches_library`].
    pub const LIBRARY_READS_ADDRESS: &'static str = "the library reads the bytes of an address";

    /// Whether the run may go on after UB, so that nothing may rely on UB ending it.
    pub fn may_pass_over(&self) -> bool {
        self.keep_going || self.suppressor.is_some()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            entry: "main".to_owned(),
            arguments: None,
            engine: EngineKind::default(),
            checks: Checks::default(),
            strict: false,
            ignores_source_marks: false,
            deny_warnings: false,
            keep_going: false,
            suppressor: None,
            counts_instructions: false,
            allocation_may_fail: false,
            max_steps: None,
            max_memory: 2 << 30,
            max_frames: 2_000_000,
            vscale: 1,
            watches_library: false,
        }
    }
}
