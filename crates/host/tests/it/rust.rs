//! Rust programs, as `rustc` emits them.

use std::process::Command;

use llvet_machine::EngineKind;
use llvet_semantics::Rule;
use tempfile::TempDir;

use crate::harness::{Program, compile, source};

fn rustc(name: &str, flags: &[&str]) -> Program {
    // Without linking, `rustc` leaves `std` out of the module.
    let (folder, mut command) = (TempDir::new().unwrap(), Command::new("rustc"));
    command.args(["--edition=2024", "-Ccodegen-units=1", "--emit=llvm-ir=-,link", "--out-dir"]).arg(folder.path());
    command.args(flags).arg(source(name));
    Program::new(&compile(&mut command))
}

/// Checks that the entry point `clean` returns `status`, and that `faulty` breaks `rule`.
#[track_caller]
fn twins(level: &str, (clean, status): (&str, i32), (faulty, rule): (&str, Rule)) {
    let mut program = rustc("unsound.rs", &["--crate-type=lib", "-Cpanic=abort", "-Cdebug-assertions=off", level]);
    program.options.entry = clean.into();
    assert_eq!(program.run(0).status(), status);
    program.options.entry = faulty.into();
    program.run(0).broke(rule);
}

#[test]
fn a_raw_pointer_may_not_outlive_its_box() {
    for level in ["-Copt-level=0", "-O"] {
        twins(level, ("write_before_drop", 7), ("write_after_drop", Rule::UseAfterFree));
    }
}

#[test]
fn two_mutable_references_may_not_alias() {
    twins("-O", ("distinct_references", 3), ("aliasing_references", Rule::NoAlias));
}

#[test]
#[ignore = "needs rustc to optimise all of std, which is slow"]
fn the_standard_library_runs() {
    let program = rustc("runtime.rs", &["-Copt-level=1", "-Clto=fat"]);
    for seed in 0..3 {
        let ending = program.run_on(EngineKind::Fast, seed);
        assert_eq!((ending.status(), ending.stdout.as_str()), (3, "unwound\nthread-local\ndone\n"));
    }
}
