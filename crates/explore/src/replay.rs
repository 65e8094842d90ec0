//! Replay files: the choices of one run, with the settings under which they were made.
//!
//! A file never names a host file or variable, so following a stranger's file gives the program no access.

use llvet_machine::Choices;
use llvet_run::Settings;
use llvet_semantics::Choice;
use serde_json::{Value, json};

/// Raised when a field is removed or changes its meaning. Every earlier format must still open.
const FORMAT: u64 = 1;
/// Tells a replay file from a report.
const KIND: &str = "llvet-replay";
const CHOICE_NAMES: [(Choice, &str); 8] = [
    (Choice::Freeze, "freeze"),
    (Choice::Nan, "nan"),
    (Choice::Float, "float"),
    (Choice::Placement, "placement"),
    (Choice::Allocation, "allocation"),
    (Choice::Schedule, "schedule"),
    (Choice::Quantum, "quantum"),
    (Choice::Process, "process"),
];

/// A choice that did not take option 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decision {
    /// How many choices the run had made before.
    pub index: u64,
    /// What was chosen.
    pub kind: Choice,
    /// The option that was taken.
    pub taken: u64,
    /// How many there were.
    pub options: u64,
}

/// The contents of a replay file.
pub struct Replay {
    /// Of `getrandom` and its kin.
    pub seed: u64,
    /// Whether each heap allocation offered the choice to fail.
    pub allocation_may_fail: bool,
    /// What was checked, and the limits.
    pub settings: Settings,
    /// The value of `--entry`.
    pub entry: Option<String>,
    /// The program's arguments, without its name.
    pub arguments: Vec<Vec<u8>>,
    /// Whether source files are to be compiled as they are now. Release 0.1 compiled them to other IR.
    pub marks_sources: bool,
    /// By rising index.
    pub decisions: Vec<Decision>,
}

impl Replay {
    /// Choices that repeat the run.
    pub fn follower(&self) -> Follower<'_> {
        Follower::new(&self.decisions)
    }

    /// The text of the file.
    pub fn to_json(&self) -> String {
        let decision = |it: &Decision| {
            let kind = CHOICE_NAMES.iter().find(|(kind, _)| *kind == it.kind).map(|(_, name)| name);
            json!({ "index": it.index, "kind": kind, "taken": it.taken, "options": it.options })
        };
        let object = json!({
            "format": FORMAT,
            "kind": KIND,
            "seed": self.seed,
            "allocation_may_fail": self.allocation_may_fail,
            "flags": self.settings.words(),
            "entry": self.entry,
            "arguments": self.arguments.iter().map(|bytes| argument_to_json(bytes)).collect::<Value>(),
            "marks_sources": self.marks_sources,
            "choices": self.decisions.iter().map(decision).collect::<Value>(),
        });
        format!("{object}\n")
    }

    /// Reads a file, or says what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let object: Value = serde_json::from_slice(bytes).map_err(|error| format!("it is not JSON: {error}"))?;
        if object["kind"] != KIND {
            return Err("`llvet explore` did not write it".to_owned());
        }
        match field(&object, "format", Value::as_u64)? {
            FORMAT => {}
            other => return Err(format!("it has format {other}, and this llvet knows only format {FORMAT}")),
        }
        let texts = |list: &Value| list.as_array()?.iter().map(|text| text.as_str().map(String::from)).collect();
        let flags: Vec<_> = field(&object, "flags", texts)?;
        let decisions = field(&object, "choices", Value::as_array)?.iter().map(decision);
        let decisions = decisions.collect::<Result<Vec<_>, _>>()?;
        if !decisions.is_sorted_by(|a, b| a.index < b.index) {
            return Err("its choices are out of order".to_owned());
        }
        Ok(Self {
            seed: field(&object, "seed", Value::as_u64)?,
            allocation_may_fail: field(&object, "allocation_may_fail", Value::as_bool)?,
            settings: Settings::parse(&flags)?,
            entry: object["entry"].as_str().map(String::from),
            arguments: field(&object, "arguments", |list| list.as_array()?.iter().map(argument).collect())?,
            marks_sources: object["marks_sources"] == true,
            decisions,
        })
    }
}

fn field<'a, T>(object: &'a Value, name: &str, read: impl Fn(&'a Value) -> Option<T>) -> Result<T, String> {
    read(&object[name]).ok_or_else(|| format!("its field `{name}` is missing or wrong"))
}

/// JSON's strings are Unicode, so an argument that is not UTF-8 is a list of its bytes.
fn argument_to_json(bytes: &[u8]) -> Value {
    str::from_utf8(bytes).map_or_else(|_| bytes.into(), Value::from)
}

fn argument(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::String(text) => Some(text.clone().into_bytes()),
        _ => value.as_array()?.iter().map(|byte| byte.as_u64()?.try_into().ok()).collect(),
    }
}

fn decision(object: &Value) -> Result<Decision, String> {
    let options = field(object, "options", Value::as_u64)?;
    Ok(Decision {
        index: field(object, "index", Value::as_u64)?,
        kind: field(object, "kind", |text| CHOICE_NAMES.iter().find(|(_, name)| text == name))?.0,
        taken: field(object, "taken", |number| number.as_u64().filter(|&taken| taken < options))?,
        options,
    })
}

/// Makes the choices of a replay file, and takes option 0 at every other.
pub struct Follower<'a> {
    ahead: &'a [Decision],
    made: u64,
}

impl<'a> Follower<'a> {
    pub(crate) fn new(decisions: &'a [Decision]) -> Self {
        Self { ahead: decisions, made: 0 }
    }

    /// Whether the run offered every decision. After one that it does not offer, none is followed.
    pub fn has_arrived(&self) -> bool {
        self.ahead.is_empty()
    }
}

impl Choices for Follower<'_> {
    fn choose(&mut self, kind: Choice, options: u64) -> u64 {
        self.made += 1;
        match self.ahead.split_first() {
            Some((next, rest)) if (next.index, next.kind, next.options) == (self.made - 1, kind, options) => {
                self.ahead = rest;
                next.taken
            }
            _ => 0,
        }
    }
}
