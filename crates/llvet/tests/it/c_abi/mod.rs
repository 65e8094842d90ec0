//! Calls between Rust and C with random types, against native runs. `C_ABI_SEED` picks other programs.

mod front_ends;
mod generator;

use std::process::Command;

use crate::command::Scratch;

/// Gives what the command printed.
#[track_caller]
fn output_of(scratch: &Scratch, line: &str) -> String {
    let mut words = line.split_ascii_whitespace();
    let mut command = Command::new(words.next().unwrap());
    let output = command.args(words).current_dir(scratch.path("")).env("RUSTC_BOOTSTRAP", "1").output().unwrap();
    assert!(output.status.success(), "{line}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compare_with_native_run(processor: &str, launcher: &str) {
    let sources = generator::generate(std::env::var("C_ABI_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let scratch = Scratch::with(&[("c.c", &sources.c), ("r.rs", &sources.rust)]);
    let clang = format!("clang-22 --target={processor}-linux-gnu -w c.c");
    let rustc = format!("rustc --target={processor}-unknown-linux-gnu --crate-type=lib -Cpanic=abort r.rs");
    output_of(&scratch, &format!("{rustc} -Copt-level=1 -Cno-prepopulate-passes --emit=obj=r.o,llvm-bc=r-source.bc"));
    output_of(&scratch, &format!("{rustc} -Copt-level=2 --emit=llvm-bc=r-optimised.bc"));
    output_of(&scratch, &format!("{clang} -O1 -Xclang -disable-llvm-passes -c -emit-llvm -o c-source.bc"));
    output_of(&scratch, &format!("{clang} -O2 -c -emit-llvm -o c-optimised.bc"));
    output_of(&scratch, &format!("{clang} r.o -static -o native"));
    let native = output_of(&scratch, &format!("{launcher} ./native"));

    let optimised = llvet::Loader::new().load(["r-optimised.bc", "c-optimised.bc"].map(|name| scratch.path(name)));
    std::fs::write(scratch.path("linked.ll"), optimised.unwrap().to_string()).unwrap();
    for inputs in [&["c-source.bc", "r-source.bc"][..], &["linked.ll"], &["linked.ll", "--engine", "reference"]] {
        let run = scratch.run(&[&["run"], inputs].concat());
        assert_eq!((run.ending(), run.stderr.as_str()), ((0, "exit"), ""), "{inputs:?}");
        let difference = run.stdout.lines().zip(native.lines()).find(|(ours, native)| ours != native);
        assert_eq!((difference, run.stdout.len()), (None, native.len()), "{inputs:?}");
    }
}

#[test]
#[ignore = "needs clang-22 and rustc"]
fn random_calls_on_x86_64_pass_what_native_ones_do() {
    compare_with_native_run("x86_64", "env");
}

#[test]
#[ignore = "needs clang-22, rustc, qemu-user and gcc-aarch64-linux-gnu"]
fn random_calls_on_aarch64_pass_what_native_ones_do() {
    compare_with_native_run("aarch64", "qemu-aarch64");
}
