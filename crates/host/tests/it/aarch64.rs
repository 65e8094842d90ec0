//! Programs that are built for AArch64 or RISC-V Linux print what they print under qemu.

use std::fs::{self, File};
use std::process::Command;

use llvet_machine::EngineKind;
use tempfile::TempDir;

use crate::harness::{INPUT, Program, compile, source};

fn agrees_with_qemu(processor: &str, name: &str, levels: &[&str]) {
    let clang = || {
        let mut command = Command::new(if name.ends_with(".cpp") { "clang++-22" } else { "clang-22" });
        command
            .arg(format!("--target={processor}-linux-gnu"))
            .args(["-w", "-Xclang", "-fexperimental-strict-floating-point"])
            .arg(source(name));
        command
    };
    let folder = TempDir::new().unwrap();
    let (executable, input) = (folder.path().join("native"), folder.path().join("input"));
    compile(clang().args(["-static", "-lm", "-o"]).arg(&executable));
    fs::write(&input, INPUT).unwrap();
    let mut qemu = Command::new("env");
    qemu.arg("-i")
        .arg(format!("qemu-{processor}"))
        .arg(executable)
        .current_dir(&folder)
        .stdin(File::open(input).unwrap());
    let native = qemu.output().unwrap();
    let expected = String::from_utf8_lossy(&native.stdout);
    for level in levels {
        let text = compile(clang().args([level, "-S", "-emit-llvm", "-o-"]));
        let ending = Program::new(&text).run_on(EngineKind::Fast, 0);
        assert_eq!(Some(ending.status()), native.status.code(), "{level}");
        ending.stdout.lines().zip(expected.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{level}"));
        assert_eq!(ending.stdout.len(), expected.len(), "{level}");
    }
}

#[test]
#[ignore = "needs clang, qemu-aarch64 and glibc for AArch64"]
fn calls_and_types() {
    agrees_with_qemu("aarch64", "calling.c", &["-O0", "-O2"]);
}

#[test]
#[ignore = "needs clang, qemu-aarch64 and glibc for AArch64"]
fn neon() {
    agrees_with_qemu("aarch64", "neon.c", &["-O1"]);
}

#[test]
#[ignore = "needs clang, qemu-aarch64 and glibc for AArch64"]
fn c_library() {
    for name in ["formats.c", "strings.c", "wide.c", "files.c", "threads.c", "processor.c"] {
        agrees_with_qemu("aarch64", name, &["-O0"]);
    }
}

#[test]
#[ignore = "needs clang, qemu-aarch64 and libstdc++ for AArch64"]
fn cxx_runtime() {
    agrees_with_qemu("aarch64", "language.cpp", &["-O0"]);
    agrees_with_qemu("aarch64", "streams.cpp", &["-O0"]);
    agrees_with_qemu("aarch64", "stream_corners.cpp", &["-O2"]);
}

#[test]
#[ignore = "needs clang, qemu-riscv64 and glibc for RISC-V"]
fn risc_v() {
    for name in ["formats.c", "files.c", "threads.c", "processor.c"] {
        agrees_with_qemu("riscv64", name, &["-O0"]);
    }
}
