//! What a command costs, provided that it prints the right thing.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Of CPU time.
    pub seconds: f64,
    /// At its peak.
    pub megabytes: f64,
}

/// What a command prints. It must succeed.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(output.stdout)
}

fn once(command: &mut Command, expected: &[u8]) -> Result<Cost> {
    let (mut file, mut printed) = (tempfile::tempfile()?, Vec::new());
    let child = command.stdout(file.try_clone()?).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let end = child.wait4()?;
    file.rewind()?;
    file.read_to_end(&mut printed)?;
    ensure!(end.status.success() && printed == expected, "{command:?} gave a wrong result");
    Ok(Cost { seconds: (end.rusage.utime + end.rusage.stime).as_secs_f64(), megabytes: end.rusage.maxrss as f64 / 1e6 })
}

pub struct Timer {
    pub llvet: PathBuf,
    pub runs: u32,
}

impl Timer {
    pub fn best(&self, command: &mut Command, expected: &[u8]) -> Result<Cost> {
        let first = once(command, expected)?;
        (1..self.runs).try_fold(first, |best, _| {
            once(command, expected).map(|cost| if cost.seconds < best.seconds { cost } else { best })
        })
    }

    /// The costs of llvet on a small input and on one of ten times its size. The last of `arguments` names the file that
    /// holds it, and the command must succeed.
    ///
    /// The machine's speed drifts, and the best of some short runs is better than any long one. So a round has ten runs
    /// of the small input around one of the large, and this gives the round whose ratio is the median.
    pub fn growth(&self, arguments: &str, texts: [String; 2]) -> Result<[Cost; 2]> {
        let [small, large] = texts.map(|text| self.on_input(arguments, &text));
        let (mut small, mut large) = (small?, large?);
        let mut rounds = Vec::new();
        for _ in 0..self.runs.max(1) {
            let mut costs = (0..5).map(|_| small()).collect::<Result<Vec<_>>>()?;
            let of_large = large()?;
            costs.extend((0..5).map(|_| small()).collect::<Result<Vec<_>>>()?);
            let mean = |part: fn(&Cost) -> f64| costs.iter().map(part).sum::<f64>() / costs.len() as f64;
            rounds.push([Cost { seconds: mean(|it| it.seconds), megabytes: mean(|it| it.megabytes) }, of_large]);
        }
        rounds.sort_by(|[a, b], [c, d]| (b.seconds / a.seconds).total_cmp(&(d.seconds / c.seconds)));
        Ok(rounds[rounds.len() / 2])
    }

    /// Something that runs llvet once on `text`, each time that it is called.
    fn on_input(&self, arguments: &str, text: &str) -> Result<impl FnMut() -> Result<Cost> + use<>> {
        let (mut command, folder) = (Command::new(std::path::absolute(&self.llvet)?), tempfile::tempdir()?);
        std::fs::write(folder.path().join(arguments.rsplit(' ').next().unwrap_or_default()), text)?;
        let expected = output(command.args(arguments.split(' ')).current_dir(folder.path()))?;
        Ok(move || once(command.current_dir(folder.path()), &expected))
    }

    /// The processor's instructions in `llvet run`, which show small differences that times do not. `None` if the run fails.
    pub fn instructions(&self, module: &Path, flags: &[&str], argument: &str) -> Result<Option<f64>> {
        let (mut command, folder) = (Command::new("valgrind"), tempfile::tempdir()?);
        let counts = folder.path().join("counts");
        command
            .args(["-q", "--tool=cachegrind", "--cache-sim=no"])
            .arg(format!("--cachegrind-out-file={}", counts.display()));
        command.arg(&self.llvet).arg("run").args(flags).arg(module).args(["--", argument]);
        if !command.output().context("cannot start valgrind")?.status.success() {
            return Ok(None);
        }
        let counts = std::fs::read_to_string(counts)?;
        let total =
            counts.lines().find_map(|line| line.strip_prefix("summary:")).context("cachegrind gave no total")?;
        Ok(Some(total.trim().parse()?))
    }

    /// The cost of `llvet run`, and the IR instructions that it executed.
    pub fn llvet(&self, module: &Path, argument: &str, expected: &[u8]) -> Result<(Cost, u64)> {
        let (mut command, folder) = (Command::new(&self.llvet), tempfile::tempdir()?);
        let report = folder.path().join("report.json");
        command.arg("run").arg("--report").arg(&report).arg(module).args(["--", argument]);
        let cost = self.best(&mut command, expected)?;
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(report)?)?;
        Ok((cost, report["steps"].as_u64().context("the report has no steps")?))
    }
}
