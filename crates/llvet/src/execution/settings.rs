//! The flags that decide what is checked and how far a run may go.

use llvet_machine::{Checks, EngineKind, Options};
use llvet_semantics::{Coverage, Rule};

/// The opt-in groups that `--check all` stands for: those that find UB.
const ALL_GROUPS: [&str; 2] = ["tbaa", "abi"];
/// The largest `vscale` of any target: 65,536-bit RISC-V registers.
const MOST_VSCALE: u32 = 1024;

/// The flags that `run`, `test` and `explore` share.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Checks and limits")]
pub struct Settings {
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
    pub max_steps: Option<u64>,
    /// The most heap and stack, such as 65536, 512M or 8GiB [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// The most active calls in a thread [default: 2M]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_frames: Option<u64>,
    /// The multiplier of scalable vectors, a power of two [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_vscale)]
    vscale: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Deny {
    Warnings,
}

/// The value of `--engine`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Engine {
    /// Register bytecode over flat memory
    Fast,
    /// One IR instruction at a time, over per-byte memory
    Reference,
}

impl From<Engine> for EngineKind {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Fast => Self::Fast,
            Engine::Reference => Self::Reference,
        }
    }
}

impl Settings {
    /// Reads flags that a file has stored.
    pub fn parse(words: &[String]) -> Result<Self, String> {
        use clap::{Args, FromArgMatches};
        let command = Self::augment_args(clap::Command::new("flags").no_binary_name(true).disable_help_flag(true));
        let parsed = command.try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches));
        parsed.map_err(|error| error.to_string().lines().next().unwrap_or_default().replacen("error: ", "", 1))
    }

    /// The flags that [`Settings::parse`] reads back.
    pub fn words(&self) -> Vec<String> {
        let lists = [("check", &self.check), ("skip", &self.skip)];
        let lists =
            lists.into_iter().flat_map(|(flag, names)| names.iter().map(move |name| format!("--{flag}={name}")));
        let switches = [("--strict", self.strict), ("--deny=warnings", self.deny.is_some())];
        let numbers = [
            ("max-steps", self.max_steps),
            ("max-memory", self.max_memory),
            ("max-frames", self.max_frames),
            ("vscale", self.vscale.map(u64::from)),
        ];
        lists
            .chain(switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.to_owned()))
            .chain(numbers.into_iter().filter_map(|(flag, number)| Some(format!("--{flag}={}", number?))))
            .collect()
    }

    /// Both sets of flags, with this one's numbers where both have one.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            check: [&base.check[..], &self.check].concat(),
            skip: [&base.skip[..], &self.skip].concat(),
            strict: self.strict || base.strict,
            deny: self.deny.or(base.deny),
            max_steps: self.max_steps.or(base.max_steps),
            max_memory: self.max_memory.or(base.max_memory),
            max_frames: self.max_frames.or(base.max_frames),
            vscale: self.vscale.or(base.vscale),
        }
    }

    /// The machine's options, with defaults for all that these flags leave open.
    pub fn options(&self) -> Options {
        let defaults = Options::default();
        let mut checks = Checks::default();
        for (names, on) in [(&self.check, true), (&self.skip, false)] {
            let rules = names.iter().flat_map(|name| rules_named(name));
            rules.for_each(|rule| checks.set(rule, on));
        }
        Options {
            checks,
            strict: self.strict,
            deny_warnings: self.deny.is_some(),
            max_steps: self.max_steps,
            max_memory: self.max_memory.unwrap_or(defaults.max_memory),
            max_frames: self.max_frames.map_or(defaults.max_frames, |most| most.try_into().unwrap_or(usize::MAX)),
            vscale: self.vscale.unwrap_or(defaults.vscale),
            ..defaults
        }
    }
}

fn rules_named(name: &str) -> impl Iterator<Item = Rule> {
    let matches = move |rule: &Rule| match name {
        "all" => ALL_GROUPS.contains(&rule.group()),
        _ => rule.name() == name || rule.group() == name,
    };
    Rule::ALL.iter().copied().filter(matches)
}

fn opt_in_name(name: &str) -> Result<String, String> {
    let opt_in = || Rule::ALL.iter().filter(|rule| rule.coverage() == Coverage::OptIn).map(|rule| rule.group());
    let known = || opt_in().chain(["all"]);
    let problem = match rules_named(name).next().map(Rule::coverage) {
        Some(Coverage::OptIn) => return Ok(name.to_owned()),
        Some(Coverage::Checked) => "it is checked by default".to_owned(),
        Some(Coverage::BeyondOneRun | Coverage::Unchecked) => "a run cannot check it".to_owned(),
        None => format!("there is no such group{}", suggestion(name, known())),
    };
    Err(format!("{problem}\n  the opt-in groups are {}", known().collect::<Vec<_>>().join(", ")))
}

fn rule_or_group_name(name: &str) -> Result<String, String> {
    let known = || Rule::ALL.iter().flat_map(|rule| [rule.name(), rule.group()]);
    match known().any(|known| known == name) {
        true => Ok(name.to_owned()),
        false => {
            Err(format!("there is no such rule or group{}\n  `llvet explain` lists them", suggestion(name, known())))
        }
    }
}

/// "; did you mean `a` or `b`?", or nothing if no candidate is near `name`.
pub fn suggestion<T: AsRef<str>>(name: &str, candidates: impl Iterator<Item = T>) -> String {
    let name = name.to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&name, &candidate);
        if name.len() >= 3 && candidate.contains(&name) { similarity.max(0.7) } else { similarity }
    };
    let scored = candidates.map(|candidate| (score(candidate.as_ref()), candidate));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score >= 0.6).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.as_ref().cmp(b.1.as_ref())));
    let mut names: Vec<_> = near.iter().map(|(_, name)| format!("`{}`", name.as_ref())).collect();
    names.dedup();
    names.truncate(3);
    if names.is_empty() { String::new() } else { format!("; did you mean {}?", names.join(" or ")) }
}

/// A number with an optional K, M, G or T, which are powers of 1000.
pub fn parse_count(text: &str) -> Result<u64, String> {
    scaled(text, 1000).ok_or_else(|| "expected a whole number below 2^64, such as 500000, 20M or 1G".to_owned())
}

/// Bytes, with an optional K, M, G or T, which are powers of 1024 however they are spelt.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.to_lowercase();
    let bare = lower.strip_suffix("ib").or(lower.strip_suffix('b')).unwrap_or(&lower);
    scaled(bare, 1024).ok_or_else(|| "expected a size below 2^64 bytes, such as 65536, 512M or 8GiB".to_owned())
}

fn scaled(text: &str, base: u64) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "k", "m", "g", "t"].iter().position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    digits.trim_end().replace('_', "").parse::<u64>().ok()?.checked_mul(base.pow(power as u32))
}

fn parse_vscale(text: &str) -> Result<u32, String> {
    let vscale = text.parse().ok().filter(|vscale: &u32| vscale.is_power_of_two() && *vscale <= MOST_VSCALE);
    vscale.ok_or_else(|| format!("expected a power of two from 1 to {MOST_VSCALE}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_read_back_as_they_were_written() {
        let text =
            "--check=tbaa --skip=nsw --strict --deny=warnings --max-steps=1 --max-memory=2 --max-frames=3 --vscale=4";
        let words: Vec<_> = text.split(' ').map(String::from).collect();
        assert_eq!(Settings::default().over(&Settings::parse(&words).unwrap()).words(), words);
    }

    #[test]
    fn counts_are_decimal_and_sizes_binary() {
        assert_eq!(["7", "20M", "1_000k"].map(parse_count), [Ok(7), Ok(20_000_000), Ok(1_000_000)]);
        assert_eq!(["7B", "512M", "8GiB", "2 kb"].map(parse_size), [Ok(7), Ok(512 << 20), Ok(8 << 30), Ok(2048)]);
        for bad in ["", "M", "-1", "1.5G", "3X", "99999999999T", "1é"] {
            assert!(parse_count(bad).is_err() && parse_size(bad).is_err(), "{bad}");
        }
    }
}
