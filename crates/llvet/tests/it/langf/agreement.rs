//! Generated programs end the same way in the direct evaluator, under `llvet run`, and as native code.
//!
//! `LLVET_LANGF_PROGRAMS` sets how many programs each test takes.

use super::evaluator::evaluate;
use super::generator::generate;
use super::{Ending, Program};

/// The first programs that the evaluator finishes, each with its seed and its ending.
fn programs(usual: usize) -> impl Iterator<Item = (u64, Program, Ending)> {
    let count = std::env::var("LLVET_LANGF_PROGRAMS").map_or(usual, |count| count.parse().unwrap());
    let finished =
        (0..).map(|seed| (seed, generate(seed))).filter_map(|(seed, tree)| Some((seed, evaluate(&tree)?, tree)));
    finished.take(count).map(|(seed, ending, tree)| (seed, Program::new(&tree.to_string()), ending))
}

#[test]
fn both_engines_agree_with_the_evaluator() {
    let (mut printed, mut statuses) = (0, Vec::new());
    for (seed, program, ending) in programs(40) {
        for engine in ["fast", "reference"] {
            assert_eq!(program.interpret(&["--engine", engine]), ending, "seed {seed}, {engine}");
        }
        printed += ending.stdout.len();
        statuses.push(ending.status);
    }
    let returned = statuses.iter().filter(|&&status| status == 0).count();
    println!("{} programs printed {printed} bytes, and {returned} ended with status 0", statuses.len());
    assert!(printed > 100 * statuses.len() && returned > statuses.len() / 2 && returned < statuses.len());
}

#[test]
#[ignore = "needs llc 16, 19 and 22, and cc"]
fn native_code_agrees_with_the_evaluator() {
    let compilers = ["llc-22 -O2", "llc-19 -O2", "llc-22 -O0", "llc-16 -O2"].into_iter().cycle();
    for ((seed, program, ending), llc) in programs(8).zip(compilers) {
        let program = program.compile(llc);
        for stress in ["", "1", "3"] {
            assert_eq!(Ending::of(program.executable().env("LANGF_GC_STRESS", stress)), ending, "seed {seed}, {llc}");
        }
    }
}
