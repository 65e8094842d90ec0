//! Generates programs and runs them in the machine.

use std::ops::Range;

use llvet_generate::{Config, generate};
use llvet_ir::{Module, Release};
use llvet_machine::{EngineKind, Options, Outcome};
use llvet_run::{Execution, Transcript};

/// `usual`, unless `LLVET_SEEDS` names others.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("LLVET_SEEDS") else { return usual };
    let (start, end) = text.split_once("..").expect("LLVET_SEEDS is A..B");
    start.parse().unwrap()..end.parse().unwrap()
}

pub fn text(seed: u64, config: &Config) -> String {
    let printed = llvet_ir::print_for(&generate(seed, config).module, Release::new(config.release).unwrap());
    printed.unwrap_or_else(|error| panic!("seed {seed}: {error:?}"))
}

/// Parses and verifies.
pub fn read(text: &str) -> Result<Module, String> {
    let module = llvet_ir::parse(text, Default::default()).map_err(|error| format!("{error:?}"))?;
    llvet_ir::verify::verify(&module).first().map_or(Ok(()), |finding| Err(format!("{finding:?}")))?;
    Ok(module)
}

/// What `module` prints, if it exits with 0 under `--strict --deny warnings`.
pub fn output(module: &Module, engine: EngineKind, seed: u64) -> Result<String, String> {
    let options =
        Options { engine, strict: true, deny_warnings: true, max_steps: Some(10_000_000), ..Options::default() };
    let config = llvet_run::Config { seed, ..Default::default() };
    let Transcript { run, stdout, .. } = Execution::new(module, &options).config(config).capture(usize::MAX);
    match run.outcome {
        Outcome::Exit(0) => Ok(String::from_utf8(stdout.bytes).unwrap()),
        outcome => Err(format!("{engine:?}: {:?}", outcome.finding().map(|finding| finding.message()))),
    }
}

/// Fails, listing every seed on which `check` does.
pub fn for_each_seed(seeds: Range<u64>, check: impl Fn(u64) -> Result<(), String>) {
    let failures: Vec<_> =
        seeds.filter_map(|seed| check(seed).err().map(|why| format!("seed {seed}: {why}"))).collect();
    assert!(failures.is_empty(), "{} seeds failed:\n{}", failures.len(), failures.join("\n"));
}
