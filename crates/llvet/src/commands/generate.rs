//! `llvet gen`

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use llvet::Release;
use llvet::generate::{Feature, Generator};
use serde_json::Value;

use crate::flags::parse_release;
use crate::terminal::output::{GENERATED, Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

/// Generate a random program that is deterministic and free of undefined behaviour
///
/// The program prints a checksum for each of its functions under test. Each seed turns on a random subset of features.
#[derive(clap::Args)]
pub struct Args {
    /// One seed gives one program
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep to what this release of LLVM reads, from 10 to 22
    ///
    /// LLVM 14's tools read the result under `-opaque-pointers`.
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = parse_release)]
    llvm: Release,
    /// About how many instructions the functions under test have in all
    #[arg(long, value_name = "N", default_value_t = Generator::SIZE, value_parser = value_parser!(u32).range(1..=100_000))]
    size: u32,
    /// The most inputs that each function under test is called with
    #[arg(long, value_name = "N", default_value_t = Generator::INPUTS, value_parser = value_parser!(u32).range(1..=1000))]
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
    let names = Feature::all().map(|feature| PossibleValue::new(feature.name()).help(feature.summary()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Feature>())
}

/// A generator that turns the first features on and the second off.
pub(super) fn generator(with: &[Feature], without: &[Feature]) -> Generator {
    let generator = with.iter().copied().fold(Generator::new(), Generator::with);
    without.iter().copied().fold(generator, Generator::without)
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, if args.stats.is_some() { Kind::Statistics } else { Kind::Ir })?;
    let generator = generator(&args.with, &args.without).release(args.llvm).size(args.size).inputs(args.inputs);
    let text = if let Some(count) = args.stats {
        let stats = generator.statistics((0..count).map(|index| args.seed.wrapping_add(index)))?;
        reporter
            .set("stats", stats.groups().map(|(group, counts)| (group, Value::from_iter(counts))).collect::<Value>());
        stats.to_string()
    } else {
        let program = generator.generate(args.seed)?;
        let text = program.module.print_for(args.llvm).expect("a program is valid, and keeps to its release");
        let features = program.features.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(",");
        let [before_seed, after_seed] = GENERATED;
        format!("{before_seed}{}{after_seed}{}. Features: {features}\n{text}", args.seed, args.llvm)
    };
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Ending::OK)
}
