//! C programs print what their native builds print, with no report and no leak.

use std::fs::{self, File};
use std::process::Command;

use llvet_machine::EngineKind;
use llvet_semantics::Rule;
use tempfile::TempDir;

use crate::harness::{INPUT, Program, compile, source};

fn agrees_with_native(name: &str, seeds: u64) {
    let fortified = ["-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"];
    builds_agree_with_native(&["clang-22"], name, &[&["-O0"], &["-O2"], &fortified], seeds);
}

/// Compiles a program by `compiler`, natively and then with each list of flags to IR, which runs under each seed.
pub fn builds_agree_with_native(compiler: &[&str], name: &str, builds: &[&[&str]], seeds: u64) {
    let clang = || {
        let mut command = Command::new(compiler[0]);
        command.args(&compiler[1..]).arg(source(name)).arg("-w");
        command
    };
    let folder = TempDir::new().unwrap();
    let (executable, input) = (folder.path().join("native"), folder.path().join("input"));
    compile(clang().args(["-lm", "-o"]).arg(&executable));
    fs::write(&input, INPUT).unwrap();
    let native =
        Command::new(executable).env_clear().current_dir(&folder).stdin(File::open(input).unwrap()).output().unwrap();
    let expected = String::from_utf8_lossy(&native.stdout);
    for &flags in builds {
        let text = compile(clang().args(flags).args(["-S", "-emit-llvm", "-o-"]));
        let mut program = Program::new(&text);
        program.options.checks.set(Rule::Leak, true);
        for seed in 0..seeds {
            let ending = program.run_on(EngineKind::Fast, seed);
            assert_eq!(Some(ending.status()), native.status.code(), "{flags:?}");
            ending
                .stdout
                .lines()
                .zip(expected.lines())
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{flags:?}"));
            assert_eq!((ending.stdout.len(), ending.run.leaks), (expected.len(), Vec::new()), "{flags:?}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn formats() {
    agrees_with_native("formats.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn strings() {
    agrees_with_native("strings.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn wide() {
    agrees_with_native("wide.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn files() {
    agrees_with_native("files.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn stream_states() {
    agrees_with_native("stream_states.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn stream_waits() {
    agrees_with_native("stream_waits.c", 3);
}

#[test]
#[ignore = "needs clang"]
fn dates() {
    builds_agree_with_native(&["clang-22"], "dates.c", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn fortified() {
    builds_agree_with_native(&["clang-22", "-fno-builtin"], "fortified.c", &[&["-O0"], &["-O2"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn maths_at_the_edges() {
    builds_agree_with_native(&["clang-22", "-fno-builtin"], "edges.c", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn maths() {
    agrees_with_native("maths.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn process() {
    agrees_with_native("process.c", 1);
}

#[test]
#[ignore = "needs clang"]
fn threads() {
    agrees_with_native("threads.c", 20);
}

#[test]
#[ignore = "needs clang"]
fn kernel() {
    agrees_with_native("kernel.c", 2);
}

#[test]
#[ignore = "needs clang"]
fn processes() {
    agrees_with_native("processes.c", 5);
}
