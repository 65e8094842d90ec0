//! `llvet gen`

use crate::command::Scratch;

#[test]
fn a_generated_program_runs() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.run(&["gen", "--seed", "5", "--llvm", "16", "-o", "p.ll"]).ending(), (0, "ok"));
    let run = scratch.run(&["run", "--strict", "p.ll"]);
    assert_eq!(run.ending(), (0, "exit"));
    assert!(run.stdout.starts_with("f0 "), "{run:?}");
}

#[test]
fn stats_count_the_features_asked_for() {
    let run = Scratch::with(&[]).run(&["gen", "--stats", "4", "--with", "loops", "--without", "floats"]);
    assert_eq!(run.report["stats"]["features"]["loops"], 4);
    assert_eq!(run.report["stats"]["features"]["floats"], 0);
    assert!(run.stdout.contains("opcodes: ") && run.stdout.contains("never"), "{run:?}");
}

#[test]
fn senseless_flags_are_refused() {
    let scratch = Scratch::with(&[]);
    for flags in [&["--llvm", "9"][..], &["--size", "0"], &["--with", "lops"], &["--with=loops", "--without=loops"]] {
        let run = scratch.run(&[&["gen"], flags].concat());
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{flags:?}");
    }
}
