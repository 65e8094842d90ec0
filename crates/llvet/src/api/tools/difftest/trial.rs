//! The compilers under test, and their limits.

use llvet_diagnostic::Failure;
use llvet_difftest::{Compiler, Limits, setup};

/// The compilers to test, and the limits on them and on the programs that they make.
///
/// Only the stages named are run. With neither, they are the newest `opt -O2` and `llc -O2` on PATH.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trial {
    pub(super) opt: Vec<String>,
    pub(super) llc: Vec<String>,
    pub(super) inner: llvet_difftest::Trial,
}

impl Default for Trial {
    fn default() -> Self {
        let limits = Limits { seconds: 20, memory: 2 << 30, steps: 500_000_000 };
        Self { opt: Vec::new(), llc: Vec::new(), inner: llvet_difftest::Trial { limits, allow_host: false } }
    }
}

impl Trial {
    /// A trial of the default compilers, in which native code is confined.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an optimiser with its options, split as a shell would. llvet appends the input, the output and `-S`.
    pub fn opt(mut self, command: &str) -> Self {
        self.opt.push(command.to_owned());
        self
    }

    /// Adds a code generator with its options. It takes the optimiser's output, if there is one.
    pub fn llc(mut self, command: &str) -> Self {
        self.llc.push(command.to_owned());
        self
    }

    /// Limits the processor time of each compiler, test or native program. The default is 20, and the least is 1.
    pub fn max_seconds(mut self, seconds: u32) -> Self {
        self.inner.limits.seconds = seconds.max(1);
        self
    }

    /// Limits the memory of each of those, and of a program that llvet runs. The default is 2 GiB.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.inner.limits.memory = bytes;
        self
    }

    /// Limits the IR instructions that an input may execute. The default is 500 million.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.inner.limits.steps = steps;
        self
    }

    /// Runs any program natively, and unconfined: it can reach this machine's files, processes and network.
    pub fn allow_host(mut self, is_on: bool) -> Self {
        self.inner.allow_host = is_on;
        self
    }

    /// Finds each compiler, and asks it for its release.
    pub(super) fn compilers(&self) -> Result<Vec<Compiler>, Failure> {
        setup::compilers(&self.opt, &self.llc, &self.inner)
    }
}
