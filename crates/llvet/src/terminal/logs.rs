//! The files of `--sarif` and `--lcov`, which are written however the command ends.

use std::env;
use std::sync::OnceLock;

use llvet::{Coverage, Diagnostic, Sarif, Severity};

use super::Failure;
use super::output::Output;
use super::report::Report;

/// The command claims them on its own thread, which it may never come back from.
static LOGS: OnceLock<Logs> = OnceLock::new();

/// The logs that were asked for.
pub struct Logs {
    pub sarif: Option<Output>,
    pub lcov: Option<Output>,
    pub writers: Writers,
}

/// Who writes to a log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writers {
    /// This command alone, so it replaces the file.
    One,
    /// Every process of a test suite, perhaps at once, so each adds to the file.
    Many,
}

impl Logs {
    /// Has them written when the command ends.
    pub fn keep(self) {
        let _ = LOGS.set(self);
    }

    fn write_sarif(&self, output: &Output, report: &Report) -> Result<(), Failure> {
        let here = env::current_dir().unwrap_or_default();
        // The tests of a project run in several of its folders, and the log is likely to lie above them all.
        let shared = output.folder().filter(|folder| self.writers == Writers::Many && here.starts_with(folder));
        self.update(output, |old| {
            let mut log = old.map_or_else(|| Ok(Sarif::new(shared.unwrap_or(&here))), Sarif::parse)?;
            report.diagnostics().iter().filter(|it| it.severity() != Severity::Note).for_each(|it| log.add(it));
            Ok(log.to_string())
        })
    }

    fn write_lcov(&self, output: &Output, report: &Report) -> Result<(), Failure> {
        self.update(output, |old| {
            let mut coverage = old.map_or_else(|| Ok(Coverage::default()), Coverage::parse)?;
            coverage.absorb(&report.coverage);
            Ok(coverage.to_string())
        })
    }

    /// `contents` is given what the file holds, if that is to be kept.
    fn update(
        &self,
        output: &Output,
        contents: impl FnOnce(Option<&str>) -> Result<String, Diagnostic>,
    ) -> Result<(), Failure> {
        let shared = (self.writers == Writers::Many).then(|| output.lock_and_read()).transpose()?.flatten();
        let old = shared.as_ref().map(|(_lock, old)| old.as_str()).filter(|old| !old.trim().is_empty());
        let new = contents(old).map_err(|why| output.cannot_add_to(why.message()))?;
        output.write(|out| out.write_all(new.as_bytes()))
    }
}

/// Writes the logs that have been [kept](Logs::keep). One that fails does not hold back the other.
pub fn write(report: &Report) -> Result<(), Failure> {
    let Some(logs) = LOGS.get() else { return Ok(()) };
    let sarif = logs.sarif.iter().try_for_each(|output| logs.write_sarif(output, report));
    sarif.and(logs.lcov.iter().try_for_each(|output| logs.write_lcov(output, report)))
}
