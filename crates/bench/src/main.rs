//! Times llvet beside its peers in one run, and prints Markdown tables. See docs/performance.md.

mod chart;
mod imports;
mod measure;
mod shapes;
mod start;
mod workloads;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use measure::{Cost, Timer};
use shapes::{SHAPES, Shape};
use workloads::{DebugBuilds, KERNELS, PROGRAMS, Workshop};

/// The work of a program, in percent of its usual, at which no tool's start-up decides its time.
const LONG_RUN: &str = "1000";

/// The same for debug builds, which run several times as many instructions.
const LONG_DEBUG_RUN: &str = "200";

/// `lli` runs this fraction of a kernel's rounds, and its time is scaled up.
const SHORTENING: u32 = 10;

/// An input of ten times the size may take this many times the time and the memory.
const MOST_GROWTH: f64 = 15.0;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Six kernels beside `lli -force-interpreter`
    Kernels,
    /// Seven programs beside memcheck, at ten times their usual work
    Programs,
    /// The programs from source, beside memcheck and ASan with UBSan on debug builds, at twice their usual work
    Unoptimised,
    /// The instructions that the programs take with one group of checks off or on
    Checks,
    /// The programs at ten times the work
    Scaling,
    /// Inputs of awkward shapes at ten times their size; it fails if one takes over 15 times the time or the memory
    Shapes,
    /// Reading and verifying the programs, as text and as bitcode, beside `opt -passes=verify`
    Reading,
    /// The start of a Rust file beside rustc, and of a C test beside its native build; it fails if one is over its limit
    Start,
    /// The share of the programs in a folder that import nothing from libc, libm or libstdc++ that llvet lacks
    Imports,
}

/// Times llvet beside its peers. Needs clang-22, llvm-22, llvm-22-runtime, libclang-rt-22-dev, valgrind and Rust.
#[derive(Parser)]
struct Arguments {
    #[arg(required = true)]
    tables: Vec<Table>,
    /// The binary to time
    #[arg(long, default_value = "target/release/llvet")]
    llvet: PathBuf,
    /// Where the workloads are built
    #[arg(long, default_value = "target/bench")]
    built: PathBuf,
    /// Each time is the best of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Measure only the shapes or unoptimised programs whose name has this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// The folder whose programs `imports` reads
    #[arg(long, default_value = "/usr/bin")]
    folder: PathBuf,
    /// Draw the table of programs as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

struct Bench {
    timer: Timer,
    workshop: Workshop,
    chart: Option<PathBuf>,
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "---:|".repeat(columns.len() - 1));
}

impl Bench {
    /// What llvet takes for a module, whose output must be the native program's.
    fn llvet(&self, name: &str, level: &str, percent: &str) -> Result<(Cost, u64)> {
        let built = self.workshop.build(name, 1)?;
        let expected = measure::output(Command::new(&built.executable).arg(percent))?;
        self.timer.llvet(&built.module(level), percent, &expected)
    }

    fn kernels(&self) -> Result<()> {
        heading(&["kernel", "M instructions a second", "times as fast as `lli`"]);
        let mut ratios = Vec::new();
        for (name, level) in KERNELS.iter().flat_map(|name| [(name, "O2"), (name, "O0")]) {
            let (ours, steps) = self.llvet(name, level, "100")?;
            let short = self.workshop.build(name, SHORTENING)?;
            let expected = measure::output(&mut Command::new(&short.executable))?;
            let theirs = self
                .timer
                .best(Command::new("lli-22").arg("-force-interpreter").arg(short.module(level)), &expected)?;
            let ratio = theirs.seconds * f64::from(SHORTENING) / ours.seconds;
            println!("| {name} -{level} | {:.0} | {ratio:.0} |", steps as f64 / ours.seconds / 1e6);
            ratios.push(ratio);
        }
        println!("| geometric mean | | **{:.0}** |", geometric_mean(&ratios));
        Ok(())
    }

    fn programs(&self) -> Result<()> {
        heading(&["program", "llvet, s", "memcheck, s", "times as fast", "llvet, MB", "memcheck, MB"]);
        let mut ratios = Vec::new();
        for name in PROGRAMS {
            let ((ours, _), executable) = (self.llvet(name, "O2", LONG_RUN)?, self.workshop.build(name, 1)?.executable);
            let expected = measure::output(Command::new(&executable).arg(LONG_RUN))?;
            let theirs =
                self.timer.best(Command::new("valgrind").arg("-q").arg(executable).arg(LONG_RUN), &expected)?;
            let ratio = theirs.seconds / ours.seconds;
            println!(
                "| {name} | {:.2} | {:.2} | {ratio:.2} | {:.0} | {:.0} |",
                ours.seconds, theirs.seconds, ours.megabytes, theirs.megabytes
            );
            ratios.push(ratio);
        }
        println!("| geometric mean | | | **{:.2}** | | |", geometric_mean(&ratios));
        if let Some(path) = &self.chart {
            std::fs::write(path, chart::bars(PROGRAMS.into_iter().zip(ratios).collect()))?;
        }
        Ok(())
    }

    fn unoptimised(&self, only: &str) -> Result<()> {
        heading(&["program", "llvet, s", "memcheck, s", "ASan and UBSan, s", "times as fast as memcheck"]);
        let mut ratios = Vec::new();
        for name in PROGRAMS.into_iter().filter(|name| name.contains(only)) {
            let folder = tempfile::tempdir()?;
            let DebugBuilds { native, sanitized, mut checked } =
                workloads::debug_builds(name, &self.timer.llvet, folder.path())?;
            let expected = measure::output(Command::new(&native).arg(LONG_DEBUG_RUN))?;
            let seconds =
                |command: &mut Command| anyhow::Ok(self.timer.best(command.arg(LONG_DEBUG_RUN), &expected)?.seconds);
            let (ours, theirs) = (seconds(&mut checked)?, seconds(Command::new("valgrind").arg("-q").arg(native))?);
            let sanitized = sanitized.map(|it| seconds(&mut Command::new(it))).transpose()?;
            let sanitized = sanitized.map_or(String::new(), |seconds| format!("{seconds:.2}"));
            println!("| {name} | {ours:.2} | {theirs:.2} | {sanitized} | {:.2} |", theirs / ours);
            ratios.push(theirs / ours);
        }
        println!("| geometric mean | | | | **{:.2}** |", geometric_mean(&ratios));
        Ok(())
    }

    fn checks(&self) -> Result<()> {
        const VARIANTS: [[&str; 2]; 6] = [
            ["--skip", "flags"],
            ["--skip", "attributes"],
            ["--skip", "effects"],
            ["--skip", "aliasing"],
            ["--skip", "threads"],
            ["--check", "tbaa"],
        ];
        let titles = VARIANTS.map(|flags| format!("`{}`", flags.join(" ")));
        heading(&["program"].into_iter().chain(titles.iter().map(String::as_str)).collect::<Vec<_>>());
        for name in PROGRAMS {
            let module = self.workshop.build(name, 1)?.module("O2");
            let count = |flags: &[&str], percent| self.timer.instructions(&module, flags, percent);
            let ran = || format!("{name} did not run to its end");
            let (start_up, usual) = (count(&[], "1")?.with_context(ran)?, count(&[], "10")?.with_context(ran)?);
            // An opt-in check may find something, and then the run is no measure of it.
            let cell = |flags: &[&str; 2]| {
                let ratio = |count: f64| format!("{:.2}", (count - start_up) / (usual - start_up));
                Ok(count(flags, "10")?.map_or("stops".to_owned(), ratio))
            };
            println!("| {name} | {} |", VARIANTS.iter().map(cell).collect::<Result<Vec<_>>>()?.join(" | "));
        }
        Ok(())
    }

    fn scaling(&self) -> Result<()> {
        heading(&["program", "ns a step", "at ten times the work", "MB", "at ten times the work", "natively"]);
        for name in PROGRAMS {
            let [(small, few), (large, many)] = [self.llvet(name, "O2", "100")?, self.llvet(name, "O2", LONG_RUN)?];
            let mut native = Command::new(self.workshop.build(name, 1)?.executable);
            let expected = measure::output(native.arg(LONG_RUN))?;
            let native = self.timer.best(&mut native, &expected)?;
            let [before, after] = [small.seconds / few as f64, large.seconds / many as f64].map(|each| each * 1e9);
            println!(
                "| {name} | {before:.1} | {after:.1} | {:.0} | {:.0} | {:.0} |",
                small.megabytes, large.megabytes, native.megabytes
            );
        }
        Ok(())
    }

    fn reading(&self) -> Result<()> {
        heading(&[
            "module",
            "text, times as fast",
            "share of the memory",
            "bitcode, times as fast",
            "share of the memory",
        ]);
        for (name, level) in PROGRAMS.iter().flat_map(|name| [(name, "O0"), (name, "O2")]) {
            let text = self.workshop.build(name, 1)?.module(level);
            let bitcode = text.with_extension("bc");
            measure::output(Command::new("llvm-as-22").arg(&text).arg("-o").arg(&bitcode))?;
            let cells = |file: &PathBuf| {
                let ours = self.timer.best(Command::new(&self.timer.llvet).arg("verify").arg(file), b"")?;
                let mut opt = Command::new("opt-22");
                let theirs = self.timer.best(opt.args(["-passes=verify", "-disable-output"]).arg(file), b"")?;
                anyhow::Ok(format!("{:.1} | {:.2}", theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes))
            };
            println!("| {name} -{level} | {} | {} |", cells(&text)?, cells(&bitcode)?);
        }
        Ok(())
    }

    fn shapes(&self, only: &str) -> Result<()> {
        heading(&["shape", "size", "s", "times that at ten times the size", "MB", "times that"]);
        let mut too_steep = Vec::new();
        for &Shape { name, command, size, text } in SHAPES.iter().filter(|shape| shape.name.contains(only)) {
            let [small, large] = self.timer.growth(command, [text(size), text(10 * size)])?;
            let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
            println!("| {name} | {size} | {:.2} | {time:.1} | {:.0} | {memory:.1} |", small.seconds, small.megabytes);
            too_steep.extend((time.max(memory) > MOST_GROWTH).then_some(name));
        }
        anyhow::ensure!(too_steep.is_empty(), "these grow too fast: {}", too_steep.join("; "));
        Ok(())
    }
}

fn main() -> Result<()> {
    let Arguments { tables, llvet, built, runs, only, folder, chart } = Arguments::parse();
    anyhow::ensure!(llvet.is_file(), "there is no {}; run `cargo build --release` first", llvet.display());
    let bench = Bench { timer: Timer { llvet, runs }, workshop: Workshop::new(&built)?, chart };
    tables.into_iter().try_for_each(|table| match table {
        Table::Kernels => bench.kernels(),
        Table::Programs => bench.programs(),
        Table::Unoptimised => bench.unoptimised(&only),
        Table::Checks => bench.checks(),
        Table::Scaling => bench.scaling(),
        Table::Reading => bench.reading(),
        Table::Start => start::print(&bench.timer),
        Table::Imports => imports::print(&bench.timer.llvet, &folder),
        Table::Shapes => bench.shapes(&only),
    })
}
