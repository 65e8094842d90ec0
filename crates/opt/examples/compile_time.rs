//! Compares the instructions that `llvet opt` executes at two commits, as callgrind counts them.
//!
//! The count barely depends on the machine's load, so a change of 1% shows where a timing would hide it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: compile_time BEFORE AFTER FILE...
BEFORE and AFTER are commits of this repository, which are built for release, or paths of llvet executables.";

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let result = match &args[..] {
        [before, after, files @ ..] if !files.is_empty() => compare(before, after, files),
        _ => Err(USAGE.into()),
    };
    result.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare(before: &str, after: &str, files: &[String]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let programs = [executable(before, "before", scratch.path())?, executable(after, "after", scratch.path())?];
    println!("{:>15} {:>15} {:>8}  file", "before", "after", "change");
    let mut log_sum = 0.0;
    for file in files {
        let [old, new] = [count(&programs[0], file, scratch.path())?, count(&programs[1], file, scratch.path())?];
        let ratio = new as f64 / old as f64;
        println!("{old:15} {new:15} {:+7.2}%  {file}", 100.0 * (ratio - 1.0));
        log_sum += ratio.ln();
    }
    println!("{:31} {:+7.2}%  geometric mean", "", 100.0 * ((log_sum / files.len() as f64).exp() - 1.0));
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.stdin(Stdio::null()).status().map_err(|error| format!("cannot start {program}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed: {status}").into()) }
}

/// `version` itself if it is a file, and otherwise a build of that commit. Both builds share their dependencies.
fn executable(version: &str, name: &str, scratch: &Path) -> Result<PathBuf> {
    if Path::new(version).is_file() {
        return Ok(fs::canonicalize(version)?);
    }
    let (repository, checkout) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), scratch.join("checkout"));
    let git = |folder: &Path, args: &[&str]| run(Command::new("git").arg("-C").arg(folder).args(args));
    let resolved = Command::new("git")
        .arg("-C")
        .arg(&repository)
        .args(["rev-parse", "--verify", "--end-of-options", version])
        .output()?;
    if !resolved.status.success() {
        return Err(format!("`{version}` is neither a file nor a commit").into());
    }
    if !checkout.exists() {
        run(Command::new("git")
            .args(["clone", "--quiet", "--shared", "--no-checkout"])
            .arg(&repository)
            .arg(&checkout))?;
    }
    git(&checkout, &["checkout", "--quiet", "--detach", String::from_utf8(resolved.stdout)?.trim()])?;
    let build = ["build", "--release", "--package", "llvet", "--bin", "llvet", "--target-dir", "target"];
    run(Command::new("cargo").args(build).current_dir(&checkout))?;
    fs::copy(checkout.join("target/release/llvet"), scratch.join(name))?;
    Ok(scratch.join(name))
}

/// The instructions that `program` executes to read, optimise and print `file`.
fn count(program: &Path, file: &str, scratch: &Path) -> Result<u64> {
    let profile = scratch.join("callgrind.out");
    let options =
        ["--quiet".to_owned(), "--tool=callgrind".to_owned(), format!("--callgrind-out-file={}", profile.display())];
    run(Command::new("valgrind").args(options).arg(program).args(["opt", "--", file]).stdout(Stdio::null()))?;
    let text = fs::read_to_string(profile)?;
    let total = text.lines().find_map(|line| line.strip_prefix("summary: ").or(line.strip_prefix("totals: ")));
    Ok(total.ok_or("callgrind wrote no total")?.trim().parse()?)
}
