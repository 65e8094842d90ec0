//! Random programs that are deterministic and free of undefined behaviour (internal to llvet).
//!
//! A program is a list of independent *units*: a function under test, its helpers, and the inputs that `main` calls it
//! with. `build` writes a unit freely, so it may well be undefined on most inputs. `trial` runs it under a cautious
//! reading of the semantics, `inputs` keeps only the inputs on which it has exactly one behaviour, and `facts` adds the
//! flags and attributes that hold on all of those. A compiler sees neither the inputs nor why the facts hold.

mod build;
mod facts;
mod features;
mod inputs;
mod numbers;
mod pattern;
mod random;
mod release;
mod stats;
mod trial;
mod unit;

use llvet_ir::Module;

use crate::build::Builder;
pub use crate::features::{Feature, Features};
use crate::random::Random;
pub use crate::stats::Stats;

/// What to generate.
#[derive(Clone, Debug)]
pub struct Config {
    /// The LLVM release, 10 to 22, whose instructions, flags and attributes the program keeps to.
    pub release: u32,
    /// About how many instructions the functions under test have in all.
    pub size: u32,
    /// The most inputs that each of those functions is called with.
    pub inputs: u32,
    /// Features that are on whatever the seed.
    pub with: Features,
    /// Features that are off whatever the seed.
    pub without: Features,
}

impl Config {
    /// The default size.
    pub const SIZE: u32 = 80;
    /// The default number of inputs.
    pub const INPUTS: u32 = 12;
}

impl Default for Config {
    fn default() -> Self {
        Self { release: 22, size: Self::SIZE, inputs: Self::INPUTS, with: Features::NONE, without: Features::NONE }
    }
}

/// A generated program.
#[derive(Clone, Debug)]
pub struct GeneratedProgram {
    /// Its IR. `main` prints one line for each function under test, and returns 0.
    pub module: Module,
    /// The features that it could use.
    pub features: Features,
}

/// The program of `seed`.
pub fn generate(seed: u64, config: &Config) -> GeneratedProgram {
    let random = Random::new(seed);
    let drawn = Feature::ALL.iter().copied().filter(|&it| random.chance(it.percent()) || config.with.has(it));
    let features = drawn.filter(|&feature| !config.without.has(feature)).collect();
    let mut builder = Builder::new(random, features, config.release);
    let mut size = 0;
    while size < config.size.max(1) as usize {
        let mut unit = builder.unit();
        let inputs = inputs::choose(&mut builder, &mut unit, config.inputs.max(1) as usize);
        if !inputs.is_empty() {
            facts::add(&mut builder, &mut unit, &inputs);
            size += unit.routines.iter().map(|routine| routine.function.insts.len()).sum::<usize>();
            builder.install(unit, &inputs);
        }
    }
    GeneratedProgram { module: builder.finish(), features }
}
