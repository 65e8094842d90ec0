//! Programs tested per CPU-second by `llvet fuzz`, beside Csmith with clang in the same run. It needs Linux.
//!
//! `cargo run --release --example throughput -- LLVET CLANG [PROGRAMS [CSMITH_PROGRAMS]]`

use std::error::Error;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use llvet_process::{Process, Scratch, Termination};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The unit of `/proc/self/stat`, on every processor that Linux runs on.
const TICKS_PER_SECOND: f64 = 100.0;
/// Some of Csmith's programs never end. A short limit is to its advantage.
const RUN_LIMIT: Duration = Duration::from_millis(100);

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [llvet, clang, counts @ ..] = &args[..] else {
        return Err("usage: throughput LLVET CLANG [PROGRAMS [CSMITH_PROGRAMS]]".into());
    };
    let count = |index: usize, default: u32| counts.get(index).map_or(Ok(default), |text| text.parse());
    let (ours, theirs) = (count(0, 400)?, count(1, 40)?);
    let scratch = Scratch::new()?;
    let testing =
        rate("llvet fuzz --no-reduce", ours, || campaign(llvet, ours, "testing", &["--no-reduce"], scratch.folder()))?;
    let whole = rate("llvet fuzz", ours, || campaign(llvet, ours, "whole", &[], scratch.folder()))?;
    let theirs = rate("Csmith, through clang -O2", theirs, || {
        (0..theirs).try_for_each(|seed| csmith(clang, seed, scratch.folder()))
    })?;
    println!("ratios: {:.1} for testing, {:.1} with reducing", testing / theirs, whole / theirs);
    Ok(())
}

fn rate(name: &str, programs: u32, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let before = children_seconds()?;
    work()?;
    let seconds = children_seconds()? - before;
    let rate = f64::from(programs) / seconds;
    println!("{name}: {programs} programs in {seconds:.1} CPU-seconds, {rate:.2} a second");
    Ok(rate)
}

/// The user and system time of every child that has ended, and of its own children.
fn children_seconds() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    let ticks: std::result::Result<f64, _> = fields.skip(13).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}

/// Each program goes through `opt -O2` and `llc -O2`.
fn campaign(llvet: &str, programs: u32, name: &str, flags: &[&str], folder: &Path) -> Result<()> {
    let fuzz = Process::new(llvet).args(["fuzz", "--jobs", "1", "--seeds", &format!("0..{programs}"), "--out"]);
    match fuzz.arg(folder.join(name)).args(flags).sharing_stderr().run()?.end {
        Termination::Exit(0 | 1) => Ok(()),
        _ => Err("the campaign failed".into()),
    }
}

/// One compilation and one run, although Csmith needs a second compiler to compare with.
fn csmith(clang: &str, seed: u32, folder: &Path) -> Result<()> {
    let include = format!("-I{}", llvet_difftest::campaign::csmith_headers()?.display());
    let generate = ["csmith", "--seed", &seed.to_string(), "-o", "program.c"];
    for words in [&generate[..], &[clang, "-O2", "-w", &include, "program.c", "-o", "program"]] {
        if !Process::of_words(words).inside(folder).run()?.succeeded() {
            return Err(format!("{} failed on seed {seed}", words[0]).into());
        }
    }
    Process::new(folder.join("program")).timeout(RUN_LIMIT).run()?;
    Ok(())
}
