//! Reads the comments that say how to run a case. Those of plain IR are left to `llvet test`.

use std::fs;
use std::path::Path;

/// How a case is run.
pub enum Header {
    Script { needs: Option<String> },
    Commands(Vec<Command>),
}

/// One run of llvet.
#[derive(Clone)]
pub struct Command {
    pub arguments: Vec<String>,
    pub expected: Expected,
}

/// What the lines after a `RUN` say.
#[derive(Clone, Default)]
pub struct Expected {
    pub needs: Option<String>,
    pub outcome: String,
    /// The status of an `exit`, or else a rule.
    pub detail: Option<String>,
    pub stdout: Option<String>,
    pub in_stderr: Vec<String>,
    pub not_in_stderr: Vec<String>,
    /// A file with a report whose fields must still be there.
    pub older_report: Option<String>,
    pub blamed_line: Option<u64>,
}

impl Header {
    pub fn of(case: &Path) -> Result<Self, String> {
        let bytes = fs::read(case).map_err(|error| error.to_string())?;
        let text = String::from_utf8_lossy(&bytes);
        let fields: Vec<_> = text.lines().filter_map(field).collect();
        let first = |wanted| fields.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value.to_string());
        let name = crate::file_name(case);
        if name.ends_with(".sh") {
            return Ok(Self::Script { needs: first("NEEDS") });
        }
        if first("RUN").is_none() {
            let expected = Expected { outcome: "passed".to_owned(), needs: first("NEEDS"), ..Expected::default() };
            return Ok(Self::Commands(vec![Command { arguments: vec!["test".to_owned(), name.to_owned()], expected }]));
        }

        let blamed_line = (1..).zip(text.lines()).find(|(_, line)| line.contains("<- here")).map(|(number, _)| number);
        let mut commands = Vec::new();
        // A group is some `RUN` lines in a row, and the other lines up to the next.
        for group in fields.chunk_by(|above, below| above.0 == "RUN" || below.0 != "RUN") {
            for (_, line) in group.iter().filter(|(key, _)| *key == "RUN") {
                let arguments = shlex::split(&line.replace("%s", name)).filter(|words| !words.is_empty());
                let arguments = arguments.ok_or_else(|| format!("`RUN: {line}` is not a command line"))?;
                commands.push(Command { arguments, expected: Expected { blamed_line, ..Expected::read(group)? } });
            }
        }
        Ok(Self::Commands(commands))
    }
}

/// The key and the value of a comment such as `; KEY: value`.
fn field(line: &str) -> Option<(&str, &str)> {
    let comment = ["; ", "// ", "# "].into_iter().find_map(|start| line.strip_prefix(start))?;
    let (key, value) = comment.split_once(':')?;
    let is_key = key.chars().all(|letter| letter.is_ascii_uppercase() || letter == '-');
    is_key.then(|| (key, value.strip_prefix(' ').unwrap_or(value)))
}

impl Expected {
    fn read(fields: &[(&str, &str)]) -> Result<Self, String> {
        let mut expected = Self::default();
        for &(key, value) in fields {
            match key {
                "NEEDS" => expected.needs = Some(value.to_owned()),
                "EXPECT" => {
                    let (outcome, detail) = value.split_once(' ').map_or((value, None), |(a, b)| (a, Some(b)));
                    (expected.outcome, expected.detail) = (outcome.to_owned(), detail.map(str::to_owned));
                }
                "STDOUT" => expected.stdout.get_or_insert_default().extend([value, "\n"]),
                "STDERR" => expected.in_stderr.push(value.to_owned()),
                "NOT-STDERR" => expected.not_in_stderr.push(value.to_owned()),
                "FIELDS" => expected.older_report = Some(value.to_owned()),
                "FLAGS" => return Err("a case with a `RUN` line gives its flags there".to_owned()),
                _ => {}
            }
        }
        if expected.outcome.is_empty() {
            return Err("a `RUN` line needs an `EXPECT` line after it".to_owned());
        }
        Ok(expected)
    }
}

impl Command {
    pub fn takes_engine(&self) -> bool {
        matches!(self.arguments[0].as_str(), "run" | "test")
            && !self.arguments.iter().any(|word| word.starts_with("--engine"))
    }

    pub fn on_engine(&self, engine: &str) -> Self {
        let mut command = self.clone();
        command.arguments.insert(1, format!("--engine={engine}"));
        command
    }
}
