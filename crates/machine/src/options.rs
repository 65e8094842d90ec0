//! What the caller decides about a run.

use llvet_semantics::{Coverage, Rule, Value};

/// Which engine runs the program. They agree on the outcome, the output, the steps and the choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    /// Register bytecode over flat memory.
    #[default]
    Fast,
    /// One IR instruction at a time over per-byte memory.
    Reference,
}

/// A set of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks(u128);

const _: () = assert!(Rule::ALL.len() <= 128);

impl Checks {
    /// Whether `rule` is checked.
    #[inline]
    pub fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 != 0
    }

    /// Turns `rule` on or off.
    pub fn set(&mut self, rule: Rule, on: bool) {
        self.0 = self.0 & !(1 << rule as u32) | u128::from(on) << rule as u32;
    }
}

impl Default for Checks {
    fn default() -> Self {
        let mut checks = Self(0);
        Rule::ALL.iter().for_each(|&rule| checks.set(rule, rule.coverage() == Coverage::Checked));
        checks
    }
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
    /// Ends the run at a warning, as UB.
    pub deny_warnings: bool,
    /// Goes on past UB where there is a natural way to.
    pub keep_going: bool,
    /// Offers the choice that an allocation fails.
    pub allocation_may_fail: bool,
    /// The most IR instructions to execute. It is noticed at the next loop back edge, call or exit.
    pub max_steps: Option<u64>,
    /// The most bytes of heap and stack.
    pub max_memory: u64,
    /// The most active calls in one thread.
    pub max_frames: usize,
    /// The multiplier of scalable vectors. 1 stands for the least that the module allows.
    pub vscale: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            entry: "main".to_owned(),
            arguments: None,
            engine: EngineKind::default(),
            checks: Checks::default(),
            strict: false,
            deny_warnings: false,
            keep_going: false,
            allocation_may_fail: false,
            max_steps: None,
            max_memory: 2 << 30,
            max_frames: 2_000_000,
            vscale: 1,
        }
    }
}
