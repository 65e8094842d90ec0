//! The settings that decide what is checked and how far a run may go.

use llvet_diagnostic::suggestion;
use llvet_machine::{Checks, Options};
use llvet_semantics::{Coverage, Rule};

use crate::quantity::{parse_count, parse_size};

/// The opt-in groups that `--check all` stands for: those that find UB.
const ALL_GROUPS: [&str; 2] = ["tbaa", "abi"];
/// The largest `vscale` of any target: 65,536-bit RISC-V registers.
const MOST_VSCALE: u32 = 1024;

/// What is checked, and how far a run may go. A replay file and a test's `FLAGS` header store these as flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The opt-in groups or rules to check.
    pub check: Vec<String>,
    /// The rules or groups to turn off.
    pub skip: Vec<String>,
    /// Whether the leniencies for what optimisers do to correct programs are off.
    pub strict: bool,
    /// Whether a warning ends the run, as undefined behaviour.
    pub deny_warnings: bool,
    /// The most IR instructions to execute.
    pub max_steps: Option<u64>,
    /// The most bytes of heap and stack. All that llvet keeps for the run is held to a multiple of it.
    pub max_memory: Option<u64>,
    /// The most active calls in a thread.
    pub max_frames: Option<u64>,
    /// The multiplier of scalable vectors.
    pub vscale: Option<u32>,
}

impl Settings {
    /// Reads flags that a file has stored.
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let mut settings = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--strict" {
                settings.strict = true;
                continue;
            }
            let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let set = setter(flag).ok_or_else(|| format!("unexpected argument '{flag}' found"))?;
            let value = attached.or_else(|| words.next());
            let value = value.ok_or_else(|| format!("a value is required for '{flag}' but none was supplied"))?;
            set(&mut settings, value).map_err(|why| format!("invalid value '{value}' for '{flag}': {why}"))?;
        }
        Ok(settings)
    }

    /// The flags that [`Settings::parse`] reads back.
    pub fn words(&self) -> Vec<String> {
        let lists = [("check", &self.check), ("skip", &self.skip)];
        let lists =
            lists.into_iter().flat_map(|(flag, names)| names.iter().map(move |name| format!("--{flag}={name}")));
        let switches = [("--strict", self.strict), ("--deny=warnings", self.deny_warnings)];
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
            deny_warnings: self.deny_warnings || base.deny_warnings,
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
            deny_warnings: self.deny_warnings,
            max_steps: self.max_steps,
            max_memory: self.max_memory.unwrap_or(defaults.max_memory),
            max_frames: self.max_frames.map_or(defaults.max_frames, |most| most.try_into().unwrap_or(usize::MAX)),
            vscale: self.vscale.unwrap_or(defaults.vscale),
            ..defaults
        }
    }
}

type Setter = fn(&mut Settings, &str) -> Result<(), String>;

/// What reads the value of `flag`, if that is a setting and has one.
fn setter(flag: &str) -> Option<Setter> {
    Some(match flag {
        "--check" => |settings, names| add_names(&mut settings.check, names, opt_in_name),
        "--skip" => |settings, names| add_names(&mut settings.skip, names, rule_or_group_name),
        "--deny" => |settings, what| {
            settings.deny_warnings = true;
            if what == "warnings" { Ok(()) } else { Err("expected `warnings`".to_owned()) }
        },
        "--max-steps" => |settings, text| parse_count(text).map(|steps| settings.max_steps = Some(steps)),
        "--max-memory" => |settings, text| parse_size(text).map(|bytes| settings.max_memory = Some(bytes)),
        "--max-frames" => |settings, text| parse_count(text).map(|frames| settings.max_frames = Some(frames)),
        "--vscale" => |settings, text| parse_vscale(text).map(|vscale| settings.vscale = Some(vscale)),
        _ => return None,
    })
}

fn add_names(list: &mut Vec<String>, names: &str, known: fn(&str) -> Result<String, String>) -> Result<(), String> {
    for name in names.split(',') {
        list.push(known(name)?);
    }
    Ok(())
}

pub(crate) fn rules_named(name: &str) -> impl Iterator<Item = Rule> {
    let matches = move |rule: &Rule| match name {
        "all" => ALL_GROUPS.contains(&rule.group()),
        _ => rule.name() == name || rule.group() == name,
    };
    Rule::ALL.iter().copied().filter(matches)
}

/// `name`, if `--check` takes it.
pub fn opt_in_name(name: &str) -> Result<String, String> {
    let opt_in = || Rule::ALL.iter().filter(|rule| rule.coverage() == Coverage::OptIn).map(|rule| rule.group());
    let known = || opt_in().chain(["all"]);
    let problem = match rules_named(name).next().map(Rule::coverage) {
        Some(Coverage::OptIn) => return Ok(name.to_owned()),
        Some(Coverage::Checked) => "it is checked by default".to_owned(),
        Some(Coverage::BeyondOneRun | Coverage::Avoided) => "a run cannot check it".to_owned(),
        None => format!("there is no such group{}", suggestion(name, known())),
    };
    Err(format!("{problem}\n  the opt-in groups are {}", known().collect::<Vec<_>>().join(", ")))
}

/// `name`, if `--skip` takes it.
pub fn rule_or_group_name(name: &str) -> Result<String, String> {
    let known = || Rule::ALL.iter().flat_map(|rule| [rule.name(), rule.group()]);
    match known().any(|known| known == name) {
        true => Ok(name.to_owned()),
        false => {
            Err(format!("there is no such rule or group{}\n  `llvet explain` lists them", suggestion(name, known())))
        }
    }
}

/// The value of `--vscale`.
pub fn parse_vscale(text: &str) -> Result<u32, String> {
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
    fn a_value_may_follow_its_flag_and_a_wrong_flag_is_named() {
        let parse = |text: &str| Settings::parse(&text.split(' ').map(String::from).collect::<Vec<_>>());
        assert_eq!(
            parse("--skip nsw,nuw --max-steps 2k").unwrap().words(),
            ["--skip=nsw", "--skip=nuw", "--max-steps=2000"]
        );
        assert_eq!(parse("--dir=.").unwrap_err(), "unexpected argument '--dir' found");
        for wrong in ["--strict=no", "--vscale", "--vscale=3", "--deny=errors", "--check=nsw", "strict"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
