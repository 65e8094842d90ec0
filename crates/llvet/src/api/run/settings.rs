//! What is checked, on which engine, and how far a run may go.

use llvet_machine::EngineKind;
use llvet_run::settings::{opt_in_name, parse_vscale, rule_or_group_name};

use crate::Diagnostic;
use crate::api::watcher::usage;

/// What executes the instructions. All come to the same outcome, output, reports and steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Register bytecode over flat memory. With the feature `compiler`, hot functions are compiled to machine code.
    #[default]
    Fast,
    /// One IR instruction at a time, over per-byte memory.
    Reference,
    /// The bytecode, never compiled.
    Interpreted,
    /// The bytecode, with each function compiled at its first call where llvet can compile.
    Compiled,
}

/// What is checked, on which engine, and how far a run may go. Each method is the flag of that name.
///
/// ```
/// use llvet::{Module, Outcome, Runner, Settings};
///
/// let module = Module::parse("define i32 @main() {\n  %n = add nsw i32 2147483647, 1\n  ret i32 %n\n}")?;
/// let settings = Settings::new().skip("nsw")?.max_frames(100);
/// assert_eq!(Runner::new().settings(&settings).run(&module)?.outcome, Outcome::Exit(i32::MIN));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Settings {
    pub(crate) flags: llvet_run::Settings,
    engine: Option<Engine>,
}

impl Settings {
    /// The usual checks, on the fast engine, with no limit on steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads flags as a replay file or a test's `FLAGS` header has them, such as `--skip=nsw` or `--strict`.
    pub fn from_flags(words: impl IntoIterator<Item: Into<String>>) -> Result<Self, Diagnostic> {
        let words: Vec<_> = words.into_iter().map(Into::into).collect();
        Ok(Self { flags: llvet_run::Settings::parse(&words).map_err(usage)?, engine: None })
    }

    /// Picks the engine.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = Some(engine);
        self
    }

    /// Adds an opt-in group of checks: `tbaa`, `abi` or `leaks`. `all` is `tbaa` and `abi`.
    pub fn check(mut self, group: &str) -> Result<Self, Diagnostic> {
        self.flags.check.push(opt_in_name(group).map_err(usage)?);
        Ok(self)
    }

    /// Turns off a [rule](crate::rules), or a group of rules.
    pub fn skip(mut self, rule: &str) -> Result<Self, Diagnostic> {
        self.flags.skip.push(rule_or_group_name(rule).map_err(usage)?);
        Ok(self)
    }

    /// Turns off the leniencies for what optimisers do to correct programs.
    pub fn strict(mut self, is_on: bool) -> Self {
        self.flags.strict = is_on;
        self
    }

    /// Ends a run at a warning, as undefined behaviour.
    pub fn deny_warnings(mut self, is_on: bool) -> Self {
        self.flags.deny_warnings = is_on;
        self
    }

    /// See [`Runner::max_steps`](crate::Runner::max_steps).
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.flags.max_steps = Some(steps);
        self
    }

    /// See [`Runner::max_memory`](crate::Runner::max_memory).
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.flags.max_memory = Some(bytes);
        self
    }

    /// Limits the active calls in a thread. The default is 2 million.
    pub fn max_frames(mut self, frames: u64) -> Self {
        self.flags.max_frames = Some(frames);
        self
    }

    /// Sets the multiplier of scalable vectors, a power of two up to 1024.
    pub fn vscale(mut self, vscale: u32) -> Result<Self, Diagnostic> {
        self.flags.vscale = Some(parse_vscale(&vscale.to_string()).map_err(usage)?);
        Ok(self)
    }

    /// Both, with this one's engine and numbers where both have one.
    pub(crate) fn over(&self, base: &Self) -> Self {
        Self { flags: self.flags.over(&base.flags), engine: self.engine.or(base.engine) }
    }

    pub(crate) fn engine_kind(&self) -> EngineKind {
        match self.engine.unwrap_or_default() {
            Engine::Fast => EngineKind::Fast,
            Engine::Reference => EngineKind::Reference,
            Engine::Interpreted => EngineKind::Interpreted,
            Engine::Compiled => EngineKind::Compiled,
        }
    }
}
