//! `refine` against `run`: whatever a run tells apart must not be proved, with the callees' bodies or without them.

use std::ops::Range;
use std::time::Duration;

use llvet_refine::{Options, Verdict};

use crate::mutants::{CALLS, driver, pair, surroundings};
use crate::runs::{Behaviour, behaviours};

/// Whether some call of `@tgt` does what the same call of `@src` cannot.
fn is_told_apart(functions: &str) -> bool {
    let drivers = (0..CALLS.len()).flat_map(|index| ["src", "tgt"].map(|name| driver(name, index)));
    let module = crate::module(&(surroundings(true) + functions + &drivers.collect::<String>()));
    (0..CALLS.len()).any(|index| {
        let [allowed, found] = ["src", "tgt"].map(|name| behaviours(&module, &format!("{name}.{index}"), &[]));
        allowed.iter().all(|behaviour| matches!(behaviour, Behaviour::Returns(_))) && !found.is_subset(&allowed)
    })
}

fn compare(seeds: Range<u64>) {
    // A pair that runs out of time contradicts nothing.
    let options = Options { undef_inputs: false, timeout: Duration::from_secs(1), ..crate::options() };
    let (mut told_apart, mut refuted, mut contradictions) = (0, 0, Vec::new());
    for seed in seeds.clone() {
        let functions = pair(seed);
        if !is_told_apart(&functions) {
            continue;
        }
        told_apart += 1;
        for has_bodies in [false, true] {
            match crate::check(&crate::module(&(surroundings(has_bodies) + &functions)), &options) {
                Verdict::Proved(_) | Verdict::Bounded(_) => {
                    contradictions.push(format!("seed {seed}, with bodies: {has_bodies}\n{functions}"));
                }
                Verdict::Refuted(_) => refuted += 1,
                Verdict::Undecided(_) => {}
            }
        }
    }
    println!("{told_apart} pairs told apart; {refuted} of their {} checks refuted", 2 * told_apart);
    assert!(contradictions.is_empty(), "{} proved:\n{}", contradictions.len(), contradictions.join("\n"));
    assert!(told_apart * 5 > seeds.count() && refuted > 0);
}

/// `LLVET_SEEDS=FIRST..END` takes others.
#[test]
fn what_a_run_tells_apart_is_not_proved() {
    let seeds = std::env::var("LLVET_SEEDS").map_or(0..150, |text| {
        let (first, end) = text.split_once("..").expect("LLVET_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    compare(seeds);
}
