//! Compares `llvet run` on Csmith's programs with their native builds under UBSan.
//!
//! Csmith means its programs to be defined. So each report of llvet's is a false alarm unless UBSan confirms it, and
//! each of UBSan's is one that llvet must make too.

use std::fmt::{self, Display, Formatter};
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use llvet_process::{Finished, Process, Scratch, Termination, tool};

/// Some of Csmith's programs never end, and most of the others take milliseconds.
const NATIVE_TIME: Duration = Duration::from_secs(2);
const MOST_STEPS: &str = "--max-steps=2G";
const UNDEFINED: Termination = Termination::Exit(120);
const LIMIT: Termination = Termination::Exit(122);

/// How the two runs of one program compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Neither finds a fault, and they print the same.
    Agree,
    /// Both find a fault.
    Confirmed,
    /// One of them hit a limit.
    TooLong,
    /// They differ in this way.
    Differ(String),
}

impl Display for Verdict {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agree => out.write_str("both print the same"),
            Self::Confirmed => out.write_str("both find a fault"),
            Self::TooLong => out.write_str("runs too long"),
            Self::Differ(how) => write!(out, "DIFFER: {how}"),
        }
    }
}

/// Tries the program of `seed` with the command `llvet`. If the runs differ, the program is written to `out`.
pub fn compare(llvet: &Path, seed: u64, out: &Path) -> Result<Verdict> {
    let scratch = Scratch::new()?;
    let find = |name| tool::find(name, "for --csmith").map(Process::new);
    let include = format!("-I{}", llvet_difftest::campaign::csmith_headers()?.display());
    let run = |process: Process<'_>| process.inside(scratch.folder()).run();
    let sanitize = ["-w", "-fsanitize=undefined", "-fno-sanitize-recover=all", &include, "program.c", "-o", "program"];
    for step in [find("csmith")?.args(["--seed", &seed.to_string(), "-o", "program.c"]), find("clang")?.args(sanitize)]
    {
        let (name, finished) = (step.program().to_owned(), run(step)?);
        ensure!(finished.succeeded(), "{} {}: {}", name.display(), finished.end, first_error(&finished));
    }

    let native = run(Process::new(scratch.path("program")).timeout(NATIVE_TIME))?;
    if native.end == Termination::Stopped {
        return Ok(Verdict::TooLong);
    }
    let llvet = fs::canonicalize(llvet).with_context(|| format!("cannot find {}", llvet.display()))?;
    let flags = format!("--cflags=-w {}", shlex::try_quote(&include)?);
    let verdict = judge(&native, &run(Process::new(llvet).args(["run", MOST_STEPS, &flags, "program.c"]))?);
    if matches!(verdict, Verdict::Differ(_)) {
        let kept = out.join(format!("csmith-{seed}.c"));
        let copied = fs::create_dir_all(out).and_then(|()| fs::copy(scratch.path("program.c"), &kept));
        copied.with_context(|| format!("cannot write {}", kept.display()))?;
    }
    Ok(verdict)
}

fn judge(native: &Finished, checked: &Finished) -> Verdict {
    let is_faulty = String::from_utf8_lossy(&native.stderr).contains("runtime error:");
    match checked.end {
        LIMIT => Verdict::TooLong,
        UNDEFINED if is_faulty => Verdict::Confirmed,
        _ if is_faulty => Verdict::Differ(format!("only UBSan reports {}", first_error(native))),
        _ if !checked.succeeded() => Verdict::Differ(format!("llvet {}: {}", checked.end, first_error(checked))),
        _ if !native.succeeded() => Verdict::Differ(format!("the native program {}", native.end)),
        _ if native.stdout != checked.stdout => Verdict::Differ("the checksums are not the same".to_owned()),
        _ => Verdict::Agree,
    }
}

fn first_error(finished: &Finished) -> String {
    let said = String::from_utf8_lossy(&finished.stderr);
    said.lines().find(|line| line.contains("error")).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finished(status: i32, stdout: &str, stderr: &str) -> Finished {
        Finished { end: Termination::Exit(status), stdout: stdout.into(), stderr: stderr.into() }
    }

    #[test]
    fn only_the_same_output_or_a_fault_on_both_sides_passes() {
        let (clean, faulty) = (finished(0, "1", ""), finished(1, "", "a.c:1:1: runtime error: overflow"));
        let reported = finished(120, "", "error[signed-overflow]");
        assert_eq!(judge(&clean, &clean), Verdict::Agree);
        assert_eq!(judge(&faulty, &reported), Verdict::Confirmed);
        let others = [finished(0, "2", ""), finished(121, "1", "error[unsupported]"), reported];
        for (native, checked) in others.iter().map(|other| (&clean, other)).chain([(&faulty, &clean)]) {
            assert!(matches!(judge(native, checked), Verdict::Differ(_)), "{checked:?}");
        }
    }
}
