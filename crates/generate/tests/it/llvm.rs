//! LLVM reads the programs, and its unoptimised code prints what the machine does.

use std::path::Path;
use std::process::Command;

use llvet_generate::{Config, Feature};
use llvet_ir::Release;
use llvet_machine::EngineKind;

use crate::harness::{for_each_seed, output, read, seeds, text};

/// The standard output of `program`, which must succeed within a minute.
fn run(folder: &Path, program: &str, arguments: &[&str]) -> Result<String, String> {
    let result = Command::new("timeout").args(["60", program]).args(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [result.stdout, result.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if result.status.success() { Ok(stdout) } else { Err(format!("{program}: {}: {stderr:.200}", result.status)) }
}

fn verifies(seed: u64, release: u32) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.ll"), text(seed, &Config { release, ..Config::default() })).unwrap();
    let arguments = [Release::new(release).unwrap().tool_options(), &["-passes=verify", "-disable-output", "p.ll"]];
    run(folder.path(), &format!("opt-{release}"), &arguments.concat()).map(drop)
}

#[test]
#[ignore = "needs llvm-22"]
fn the_newest_release_accepts_them() {
    for_each_seed(seeds(0..50), |seed| verifies(seed, 22));
}

#[test]
#[ignore = "needs opt-10, opt-12, llvm-14, llvm-16 and llvm-19"]
fn older_releases_accept_them() {
    for_each_seed(seeds(0..25), |seed| {
        [10, 12, 14, 16, 19].into_iter().try_for_each(|release| verifies(seed, release))
    });
}

#[test]
#[ignore = "needs llvm-22 and a C compiler, on x86-64 Linux"]
fn native_code_agrees() {
    // LLVM 22 miscompiles `musttail` under `tailcc`, at -O0 too: see docs/findings.md.
    let config = Config { without: [Feature::TailConvention].into_iter().collect(), ..Config::default() };
    for_each_seed(seeds(0..30), |seed| {
        let (folder, text) = (tempfile::tempdir().unwrap(), text(seed, &config));
        std::fs::write(folder.path().join("p.ll"), &text).unwrap();
        run(folder.path(), "llc-22", &["-O0", "-filetype=obj", "-relocation-model=pic", "p.ll"])?;
        run(folder.path(), "cc", &["p.o", "-lm", "-o", "p"])?;
        let (native, expected) = (run(folder.path(), "./p", &[])?, output(&read(&text)?, EngineKind::Fast, 0)?);
        let difference = native.lines().zip(expected.lines()).find(|(native, expected)| native != expected);
        if native == expected { Ok(()) } else { Err(format!("native code differs at {difference:?}")) }
    });
}
