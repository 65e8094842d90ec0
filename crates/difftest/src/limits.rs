//! The limits on compilers, native programs and runs in llvet.

use std::ffi::OsStr;

use llvet_process::{Process, ResourceLimits};

/// What each child, and each run in llvet, may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Seconds of processor time for a child.
    pub seconds: u32,
    /// Bytes of memory.
    pub memory: u64,
    /// IR instructions for a run in llvet.
    pub steps: u64,
}

impl Limits {
    /// The command `words`, under these limits.
    pub(crate) fn process<'a>(self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Process<'a> {
        let limits = ResourceLimits { seconds: self.seconds, memory: self.memory };
        // Symbolising a crash takes LLVM far longer than compiling does.
        Process::of_words(words).limits(limits).env("LLVM_DISABLE_SYMBOLIZATION", "1")
    }
}
