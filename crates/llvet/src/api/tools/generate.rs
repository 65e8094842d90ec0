//! Random programs that are deterministic and free of undefined behaviour, as `llvet gen` makes them.
//!
//! ```
//! use llvet::generate::Generator;
//! use llvet::{Outcome, Runner};
//!
//! let program = Generator::new().size(20).with("loops".parse()?).generate(7)?;
//! assert!(program.features.iter().any(|feature| feature.name() == "loops"));
//! assert_eq!(Runner::new().run(&program.module)?.outcome, Outcome::Exit(0));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

use std::fmt;
use std::str::FromStr;

use llvet_builder::internal::{Validity, from_ir};
use llvet_diagnostic::Sources;
use llvet_generate::{Config, Stats};

use crate::api::watcher::{on_deep_stack, usage};
use crate::{Diagnostic, Module, Release};

/// A part of the language that a program may use. It parses from its name, such as `vectors`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(llvet_generate::Feature);

impl Feature {
    /// Every feature.
    pub fn all() -> impl Iterator<Item = Self> {
        llvet_generate::Feature::ALL.iter().copied().map(Self)
    }

    /// Its stable name.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// What it adds to programs, in one line.
    pub fn summary(self) -> &'static str {
        self.0.description()
    }
}

impl FromStr for Feature {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        let feature = llvet_generate::Feature::from_name(name);
        feature.map(Self).ok_or_else(|| usage(format!("there is no feature `{name}`")))
    }
}

/// Makes one program of each seed. The seed also turns on a random subset of the features.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    pub(super) config: Config,
}

/// A generated program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// Its IR. `main` prints a checksum for each function under test, and returns 0.
    pub module: Module,
    /// The features that it could use.
    pub features: Vec<Feature>,
}

/// How often some programs use each opcode, type, flag and so on. It prints as a table.
pub struct Statistics(Stats);

impl Statistics {
    /// Each group, such as `opcodes`, with the count of each name in it.
    pub fn groups(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = (&str, u64)>)> {
        let groups = self.0.groups().iter();
        groups.map(|(&group, counts)| (group, counts.iter().map(|(name, &count)| (name.as_str(), count))))
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Debug for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Statistics").field(self.0.groups()).finish()
    }
}

impl Generator {
    /// The default of [`size`](Self::size).
    pub const SIZE: u32 = Config::SIZE;
    /// The default of [`inputs`](Self::inputs).
    pub const INPUTS: u32 = Config::INPUTS;

    /// A generator for the newest release.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps to what this release of LLVM reads, so that [`Module::print_for`] loses nothing.
    pub fn release(mut self, release: Release) -> Self {
        self.config.release = release.major();
        self
    }

    /// Sets about how many instructions the functions under test have in all.
    pub fn size(mut self, instructions: u32) -> Self {
        self.config.size = instructions;
        self
    }

    /// Sets the most inputs that each of those functions is called with.
    pub fn inputs(mut self, inputs: u32) -> Self {
        self.config.inputs = inputs;
        self
    }

    /// Turns a feature on, whatever the seed.
    pub fn with(mut self, feature: Feature) -> Self {
        self.config.with = self.config.with.iter().chain([feature.0]).collect();
        self
    }

    /// Turns a feature off, whatever the seed.
    pub fn without(mut self, feature: Feature) -> Self {
        self.config.without = self.config.without.iter().chain([feature.0]).collect();
        self
    }

    /// The program of `seed`. It is an error if a feature is turned both on and off.
    pub fn generate(&self, seed: u64) -> Result<Program, Diagnostic> {
        let config = self.checked_config()?;
        let program = on_deep_stack(|| llvet_generate::generate(seed, config))?;
        let module = from_ir(program.module, Sources::default(), Validity::Unknown);
        Ok(Program { module, features: program.features.iter().map(Feature).collect() })
    }

    /// What the programs of these seeds use.
    pub fn statistics(&self, seeds: impl IntoIterator<Item = u64>) -> Result<Statistics, Diagnostic> {
        let (config, mut stats) = (self.checked_config()?, Stats::default());
        on_deep_stack(|| seeds.into_iter().for_each(|seed| stats.add(&llvet_generate::generate(seed, config))))?;
        Ok(Statistics(stats))
    }

    fn checked_config(&self) -> Result<&Config, Diagnostic> {
        match self.config.with.iter().find(|&feature| self.config.without.has(feature)) {
            Some(feature) => Err(usage(format!("both --with and --without name the feature `{}`", feature.name()))),
            None => Ok(&self.config),
        }
    }
}
