//! The flags that say which faults are known, and which logs a run writes.

use std::path::PathBuf;

use llvet::{Runner, Suppressions};

use crate::terminal::Failure;
use crate::terminal::logs::{Logs, Writers};
use crate::terminal::output::{Kind, Outputs};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportFlags {
    /// Count and pass over the faults that FILE names, in lines of `RULE fun:GLOB` or `RULE src:GLOB`
    #[arg(long, value_name = "FILE")]
    pub suppress: Vec<PathBuf>,
    /// Write the faults to FILE as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Write how often each source line ran to FILE, as a tracefile of LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

impl ReportFlags {
    /// Claims the logs, which from here on are written however the command ends.
    pub fn claim(&self, outputs: &mut Outputs, writers: Writers) -> Result<(), Failure> {
        let mut claim = |path: &Option<PathBuf>, kind| path.as_ref().map(|path| outputs.claim(path, kind)).transpose();
        Logs { sarif: claim(&self.sarif, Kind::Sarif)?, lcov: claim(&self.lcov, Kind::Coverage)?, writers }.keep();
        Ok(())
    }

    /// `runner` with the suppressions, and counting lines if that is needed.
    pub fn apply(&self, mut runner: Runner) -> Result<Runner, Failure> {
        for path in &self.suppress {
            runner = runner.suppress(&Suppressions::read(path)?);
        }
        Ok(runner.coverage(self.has_coverage()))
    }

    pub fn has_coverage(&self) -> bool {
        self.lcov.is_some()
    }
}
