//! Programs are valid, defined and deterministic. This tests the machine as much as the generator.

use llvet_generate::{Config, Feature};
use llvet_machine::EngineKind::{Fast, Reference};

use crate::harness::{for_each_seed, output, read, seeds, text};

fn has_one_behaviour(seed: u64, config: &Config) -> Result<(), String> {
    let module = read(&text(seed, config))?;
    let outputs = [output(&module, Fast, 0)?, output(&module, Reference, 0)?, output(&module, Fast, seed + 1)?];
    let is_alike = outputs.iter().all(|output| output.starts_with("f0 ") && *output == outputs[0]);
    if is_alike { Ok(()) } else { Err(format!("the runs printed {outputs:?}")) }
}

#[test]
fn both_engines_and_two_sets_of_choices_agree() {
    for_each_seed(seeds(0..150), |seed| has_one_behaviour(seed, &Config::default()));
}

#[test]
fn all_features_work_together_in_every_release() {
    let with = Feature::ALL.iter().copied().collect();
    for_each_seed(seeds(0..45), |seed| {
        has_one_behaviour(seed, &Config { release: 14 + seed as u32 % 9, with, ..Config::default() })
    });
}

#[test]
fn each_feature_works_alone() {
    for_each_seed(seeds(0..45), |seed| {
        let only = Feature::ALL[seed as usize % Feature::ALL.len()];
        let without = Feature::ALL.iter().copied().filter(|&feature| feature != only).collect();
        has_one_behaviour(seed, &Config { with: [only].into_iter().collect(), without, ..Config::default() })
    });
}

#[test]
fn the_least_sizes_still_give_a_program() {
    for_each_seed(0..20, |seed| has_one_behaviour(seed, &Config { size: 0, inputs: 0, ..Config::default() }));
}

#[test]
fn one_seed_gives_one_program() {
    let config = Config::default();
    assert_eq!(text(7, &config), text(7, &config));
    assert_ne!(text(7, &config), text(8, &config));
}

/// A checksum that missed most faults would make every comparison pass.
#[test]
fn the_checksum_notices_a_wrong_operator() {
    let (mut tried, mut noticed) = (0, 0);
    for seed in 0..60 {
        let original = text(seed, &Config::default());
        let Some(start) = original.rfind(" @f1(") else { continue };
        let body = &original[start..start + original[start..].find("\n}").unwrap()];
        let Some(place) = body.find("= xor ") else { continue };
        let changed = format!("{}= and {}", &original[..start + place], &original[start + place + 6..]);
        let [before, after] = [&original, &changed].map(|text| output(&read(text).unwrap(), Fast, 0));
        tried += 1;
        noticed += u32::from(before != after);
    }
    assert!(tried >= 10 && noticed * 3 >= tried * 2, "{noticed} of {tried}");
}
