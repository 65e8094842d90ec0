//! Random programs that are deterministic and free of undefined behaviour (internal to llvet).

mod features;

use std::fmt::Write;

use llvet_ir::Module;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub use features::{Feature, Features};

/// What to generate.
#[derive(Clone, Debug)]
pub struct Config {
    /// The LLVM release, 14 to 22, whose instructions, flags and attributes the program keeps to.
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

impl Default for Config {
    fn default() -> Self {
        Self { release: 22, size: 200, inputs: 12, with: Features::NONE, without: Features::NONE }
    }
}

/// A generated program.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its IR. `main` prints one line for each function under test, and returns 0.
    pub module: Module,
    /// The features that it could use.
    pub features: Features,
}

/// The program of `seed`.
pub fn generate(seed: u64, config: &Config) -> Program {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: u32| random.next_u32() % bound;
    let drawn = Feature::ALL.iter().copied().filter(|&feature| below(100) < feature.percent() || config.with.has(feature));
    let features = drawn.filter(|&feature| !config.without.has(feature)).collect();
    let mut text = String::from("@line = constant [6 x i8] c\"%llx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n");
    text += "define i64 @f0(i64 %v0, i64 %v1) noinline {\n";
    let last = config.size + 1;
    for index in 2..=last {
        let op = ["add", "sub", "mul", "xor", "or", "and"][below(6) as usize];
        let other = if below(2) == 0 { below(1000).to_string() } else { format!("%v{}", below(index)) };
        let _ = writeln!(text, "%v{index} = {op} i64 %v{}, {other}", index - 1);
    }
    let _ = writeln!(text, "ret i64 %v{last}\n}}\ndefine i32 @main() noinline optnone {{");
    let _ = writeln!(text, "%h = call i64 @f0(i64 {}, i64 {})", below(1000), below(1000));
    text += "call i32 (ptr, ...) @printf(ptr @line, i64 %h)\nret i32 0\n}\n";
    Program { module: llvet_ir::parse(&text, Default::default()).expect("the text is well formed"), features }
}
