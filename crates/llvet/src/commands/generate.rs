//! `llvet gen`

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use llvet_diagnostic::{Ending, Failure, Reporter};
use llvet_generate::{Config, Feature, Stats};
use llvet_ir::Release;

use crate::terminal::output::{GENERATED, Kind, Outputs};

/// Generate a random program that is deterministic and free of undefined behaviour
///
/// The program prints a checksum for each of its functions under test. Each seed turns on a random subset of features.
#[derive(clap::Args)]
pub struct Args {
    /// One seed gives one program
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep to what this release of LLVM reads, from 14 to 22
    ///
    /// LLVM 14's tools read the result under `-opaque-pointers`.
    #[arg(long, value_name = "VERSION", default_value_t)]
    llvm: Release,
    /// About how many instructions the functions under test have in all
    #[arg(long, value_name = "N", default_value_t = Config::default().size, value_parser = value_parser!(u32).range(1..=100_000))]
    size: u32,
    /// The most inputs that each function under test is called with
    #[arg(long, value_name = "N", default_value_t = Config::default().inputs, value_parser = value_parser!(u32).range(1..=1000))]
    inputs: u32,
    /// Turn these features on, whatever the seed
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = feature_parser())]
    with: Vec<Feature>,
    /// Turn these features off, whatever the seed
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = feature_parser(), hide_possible_values = true)]
    without: Vec<Feature>,
    /// Instead of a program, show the opcodes, types, flags and more in those of COUNT seeds from --seed on
    #[arg(long, value_name = "COUNT", num_args = 0..=1, default_missing_value = "1", value_parser = value_parser!(u64).range(1..=1_000_000))]
    stats: Option<u64>,
    /// Where to write the text
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub(super) fn feature_parser() -> impl TypedValueParser<Value = Feature> {
    let names = Feature::ALL.iter().map(|feature| PossibleValue::new(feature.name()).help(feature.description()));
    PossibleValuesParser::new(names).try_map(|name| Feature::from_name(&name).ok_or("no such feature"))
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, if args.stats.is_some() { Kind::Statistics } else { Kind::Ir })?;
    if let Some(feature) = args.with.iter().find(|feature| args.without.contains(feature)) {
        return Err(Failure::usage(format!("both --with and --without name the feature `{}`", feature.name())));
    }
    let (with, without) = (args.with.into_iter().collect(), args.without.into_iter().collect());
    let config = Config { release: args.llvm.major(), size: args.size, inputs: args.inputs, with, without };
    let text = if let Some(count) = args.stats {
        let mut stats = Stats::default();
        (0..count).for_each(|index| stats.add(&llvet_generate::generate(args.seed.wrapping_add(index), &config)));
        reporter.report.set("stats", serde_json::json!(stats.groups()));
        stats.to_string()
    } else {
        let program = llvet_generate::generate(args.seed, &config);
        let text = llvet_ir::print_for(&program.module, args.llvm).expect("a program keeps to its release");
        let [before_seed, after_seed] = GENERATED;
        format!("{before_seed}{}{after_seed}{}. Features: {}\n{text}", args.seed, args.llvm, program.features)
    };
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Ending::OK)
}
