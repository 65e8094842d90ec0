//! Runs a case in a scratch folder, and compares what happened with its header.

use std::fs;
use std::path::Path;
use std::process::{self, Stdio};

use libtest_mimic::Failed;
use serde_json::{Map, Value};

use crate::command::{Run, Scratch};
use crate::header::{Command, Expected};
use crate::{entries, file_name};

/// The folder of a topic that holds no cases, but files that they use.
pub const INPUTS: &str = "inputs";

/// The fields of an older report whose values, and not only whose names, must last.
const LASTING_VALUES: [&str; 4] = ["outcome", "status", "programs", "findings"];

pub fn script(case: &Path) -> Result<(), Failed> {
    let scratch = scratch_for(case)?;
    let mut bash = process::Command::new("bash");
    bash.arg(file_name(case)).env("LLVET", env!("CARGO_BIN_EXE_llvet"));
    let run = scratch.finish(bash.current_dir(scratch.path("")).stdin(Stdio::null()));
    match run.status {
        0 => Ok(()),
        status => Err(format!("the script exited with {status}\n{}{}", run.stdout, run.stderr).into()),
    }
}

pub fn command(case: &Path, command: &Command) -> Result<(), Failed> {
    let scratch = scratch_for(case)?;
    let run = scratch.run(&command.arguments.iter().map(String::as_str).collect::<Vec<_>>());
    let mut faults = unmet(&command.expected, &run);
    if let Some(name) = &command.expected.older_report {
        let older: Map<String, Value> = serde_json::from_slice(&fs::read(scratch.path(name))?)?;
        for (key, was) in &older {
            if run.report.get(key).is_none_or(|now| now != was && LASTING_VALUES.contains(&key.as_str())) {
                faults.push(format!("the report's `{key}` was {was}, and is {}", run.report[key]));
            }
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    Err(format!("llvet {}\n{}\n{}", command.arguments.join(" "), faults.join("\n"), run.stderr).into())
}

fn unmet(expected: &Expected, run: &Run) -> Vec<String> {
    let mut faults = Vec::new();
    let (status, outcome) = run.ending();
    let has_detail = |detail: &str| match outcome {
        "exit" => status.to_string() == detail,
        _ => run.report["rule"] == detail || run.report["cause"] == detail,
    };
    if outcome != expected.outcome || !expected.detail.as_deref().is_none_or(has_detail) {
        let detail = expected.detail.as_deref().unwrap_or_default();
        faults.push(format!("expected `{} {detail}`, but it ended as `{outcome}`, status {status}", expected.outcome));
    }
    if let Some(stdout) = expected.stdout.as_ref().filter(|&stdout| *stdout != run.stdout) {
        faults.push(format!("expected the output {stdout:?}, but it was {:?}", run.stdout));
    }
    if let Some(line) = expected.blamed_line.filter(|&line| run.report["line"] != line) {
        faults.push(format!("line {} is blamed, not line {line}", run.report["line"]));
    }
    let missing = expected.in_stderr.iter().filter(|&text| !run.stderr.contains(text));
    faults.extend(missing.map(|text| format!("standard error lacks {text:?}")));
    let unwanted = expected.not_in_stderr.iter().filter(|&text| run.stderr.contains(text));
    faults.extend(unwanted.map(|text| format!("standard error has {text:?}")));
    faults
}

fn scratch_for(case: &Path) -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[]);
    fs::copy(case, scratch.path(file_name(case)))?;
    let inputs = case.with_file_name(INPUTS);
    if inputs.is_dir() {
        copy_folder(&inputs, &scratch.path(""))?;
    }
    Ok(scratch)
}

fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for source in entries(from) {
        let target = to.join(file_name(&source));
        if source.is_dir() {
            copy_folder(&source, &target)?;
        } else {
            fs::copy(&source, &target)?;
        }
    }
    Ok(())
}
