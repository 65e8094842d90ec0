//! The flags that decide what is checked, on which engine, and how far a run may go.

use llvet::{Diagnostic, Settings};

use super::values::{parse_count, parse_size, problem};

/// The flags that `run`, `test` and `explore` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Checks and limits")]
pub struct SettingFlags {
    /// Add opt-in checks: `tbaa`, `abi`, `leaks`; `all` is `tbaa` and `abi`
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',', value_parser = opt_in_name)]
    check: Vec<String>,
    /// Turn off rules or groups of rules (`llvet explain` lists them)
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = rule_or_group_name)]
    skip: Vec<String>,
    /// Turn off the leniencies for what optimisers do to correct programs
    #[arg(long)]
    strict: bool,
    /// End the run at a warning, as undefined behaviour
    #[arg(long, value_name = "WHAT")]
    deny: Option<Deny>,
    /// The most IR instructions that a run executes, such as 500000, 20M or 1G
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_steps: Option<u64>,
    /// The most heap and stack, such as 65536, 512M or 8GiB; llvet keeps at most ten times that [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// The most active calls in a thread [default: 2M]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_frames: Option<u64>,
    /// The multiplier of scalable vectors, a power of two [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_vscale)]
    vscale: Option<u32>,
}

impl SettingFlags {
    pub fn settings(&self) -> Result<Settings, Diagnostic> {
        let mut settings = Settings::new().strict(self.strict).deny_warnings(self.deny.is_some());
        settings = self.check.iter().try_fold(settings, |settings, group| settings.check(group))?;
        settings = self.skip.iter().try_fold(settings, |settings, rule| settings.skip(rule))?;
        settings = self.max_steps.into_iter().fold(settings, Settings::max_steps);
        settings = self.max_memory.into_iter().fold(settings, Settings::max_memory);
        settings = self.max_frames.into_iter().fold(settings, Settings::max_frames);
        self.vscale.into_iter().try_fold(settings, Settings::vscale)
    }
}

fn opt_in_name(name: &str) -> Result<String, String> {
    Settings::new().check(name).map(|_| name.to_owned()).map_err(problem)
}

fn rule_or_group_name(name: &str) -> Result<String, String> {
    Settings::new().skip(name).map(|_| name.to_owned()).map_err(problem)
}

fn parse_vscale(text: &str) -> Result<u32, String> {
    // What is no number is refused in the same words as 0.
    let vscale = text.parse().unwrap_or(0);
    Settings::new().vscale(vscale).map(|_| vscale).map_err(problem)
}

/// The value of `--deny`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Deny {
    Warnings,
}

/// The value of `--engine`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Engine {
    /// Register bytecode, compiled to machine code where it is hot
    Fast,
    /// The bytecode, never compiled
    Interpreted,
    /// The bytecode, with each function compiled at its first call
    Compiled,
    /// One IR instruction at a time, over per-byte memory
    Reference,
}

impl From<Engine> for llvet::Engine {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Fast => Self::Fast,
            Engine::Interpreted => Self::Interpreted,
            Engine::Compiled => Self::Compiled,
            Engine::Reference => Self::Reference,
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    /// A flag that files could not store would be lost from a replay.
    #[test]
    fn a_file_stores_every_flag_with_the_same_meaning() {
        let text = "--check tbaa,abi --skip=nsw --strict --deny warnings --max-steps 1k --max-memory=2M \
                    --max-frames=3 --vscale=4";
        let words: Vec<_> = text.split(' ').map(String::from).collect();
        let command = SettingFlags::augment_args(clap::Command::new("flags").no_binary_name(true));
        assert_eq!(command.get_arguments().count(), text.matches("--").count());
        let given = SettingFlags::from_arg_matches(&command.get_matches_from(&words)).unwrap().settings();
        assert_eq!(Settings::from_flags(words), Ok(given.unwrap()));
    }
}
