//! Faults as a log in SARIF 2.1.0, which code hosts and editors show beside the source.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{self, Path, PathBuf};

use llvet_builder::internal::quoted_line;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::{Value, json};

use crate::api::watcher::usage;
use crate::{Diagnostic, Frame, Run, Severity, rules};

/// What a path in a URI may not hold as it is.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// What relative paths start from. Code hosts take it for the root of the repository.
const ROOT: &str = "SRCROOT";

/// A log of faults. It prints as `--sarif` writes it.
///
/// ```
/// use llvet::{Module, Runner, Sarif};
///
/// let module = Module::parse("define void @main() {\n  store i8 0, ptr null\n  ret void\n}")?;
/// let mut log = Sarif::new(".");
/// log.add_run(&Runner::new().run(&module)?);
/// assert!(log.to_string().contains(r#""ruleId": "null-access""#));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sarif {
    root: PathBuf,
    /// Each result, and how often it was added.
    results: Vec<(Value, u64)>,
}

impl Sarif {
    /// An empty log, which names the files under the folder `root` relative to that.
    pub fn new(root: impl AsRef<Path>) -> Self {
        Self { root: absolute(root.as_ref()), results: Vec::new() }
    }

    /// Reads what it printed, so that more can be added.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let read = || {
            let log: Value = serde_json::from_str(text).ok()?;
            let run = Some(&log["runs"][0]).filter(|run| run["tool"]["driver"]["name"] == "llvet")?;
            let root = run["originalUriBaseIds"][ROOT]["uri"].as_str()?.strip_prefix("file://")?;
            let counted = |result: &Value| {
                let mut result = result.as_object()?.clone();
                result.remove("ruleIndex");
                let count = result.remove("occurrenceCount")?.as_u64()?;
                Some((result.into(), count))
            };
            let results = run["results"].as_array()?.iter().map(counted).collect::<Option<_>>()?;
            Some(Self { results, ..Self::new(&*percent_decode_str(root).decode_utf8_lossy()) })
        };
        read().ok_or_else(|| usage("this is not a SARIF log that llvet wrote"))
    }

    /// Adds all that a run found. What was suppressed is left out.
    pub fn add_run(&mut self, run: &Run) {
        let found = run.passed_over.iter().chain(run.outcome.fault()).chain(&run.warnings).chain(&run.leaks);
        found.for_each(|fault| self.add(fault));
    }

    /// Adds one diagnostic. If the log has the same one already, it counts that.
    pub fn add(&mut self, diagnostic: &Diagnostic) {
        let result = self.result(diagnostic);
        match self.results.iter_mut().find(|(known, _)| *known == result) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => self.results.push((result, 1)),
        }
    }

    fn result(&self, fault: &Diagnostic) -> Value {
        let level = match fault.severity() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            _ => "note",
        };
        let remarks = || fault.related().iter().filter(|related| related.rule() == "note");
        let related = remarks().filter_map(|remark| Some((self.location(remark)?, remark)));
        let related = related.enumerate().map(|(id, (mut location, remark))| {
            (location["id"], location["message"]) = (id.into(), message(remark.message()));
            location
        });
        let stacks = [fault].into_iter().chain(remarks()).filter(|it| !it.stack().is_empty()).map(|it| {
            let frames: Value = it.stack().iter().map(|frame| json!({ "location": self.call(frame) })).collect();
            json!({ "message": message(it.message()), "frames": frames })
        });
        // The format allows no stack twice.
        let stacks = stacks.fold(Vec::new(), |mut distinct, stack| {
            distinct.extend(Some(stack).filter(|stack| !distinct.contains(stack)));
            distinct
        });
        json!({
            "ruleId": fault.rule(),
            "level": level,
            "message": message(fault.message()),
            "locations": Vec::from_iter(self.location(fault)),
            "relatedLocations": related.collect::<Value>(),
            "stacks": stacks,
        })
    }

    /// Its place in the source if it has one, and else in the IR.
    fn location(&self, diagnostic: &Diagnostic) -> Option<Value> {
        let (file, line, column) = match diagnostic.source_position() {
            Some(place) => (place.file(), place.line(), place.column()),
            None => (diagnostic.file()?, diagnostic.line(), diagnostic.column()),
        };
        let mut location = self.physical_location(file, line);
        // Compilers count bytes, and SARIF counts the units of UTF-16.
        if let (Some(line), Some(column)) = (line, column) {
            let before = quoted_line(diagnostic, file, line).and_then(|text| text.get(..column as usize - 1));
            let column = before.map_or(column as usize, |text| text.encode_utf16().count() + 1);
            location["region"]["startColumn"] = column.into();
        }
        Some(json!({ "physicalLocation": location }))
    }

    fn call(&self, frame: &Frame) -> Value {
        let name = json!({ "fullyQualifiedName": frame.function, "kind": "function" });
        let mut location = json!({ "logicalLocations": [name], "message": message(&frame.function) });
        // Rust's library, and IR that llvet compiled, have names that lead to no file.
        let places = frame.source_position.iter().chain(&frame.place);
        if let Some(place) = places.take(1).find(|place| Path::new(place.file()).is_file()) {
            location["physicalLocation"] = self.physical_location(place.file(), place.line());
        }
        location
    }

    fn physical_location(&self, file: &str, line: Option<u32>) -> Value {
        let path = absolute(Path::new(file));
        let artifact = match path.strip_prefix(&self.root) {
            Ok(relative) => json!({ "uri": encoded(relative), "uriBaseId": ROOT }),
            Err(_) => json!({ "uri": format!("file://{}", encoded(&path)) }),
        };
        match line {
            Some(line) => json!({ "artifactLocation": artifact, "region": { "startLine": line } }),
            None => json!({ "artifactLocation": artifact }),
        }
    }
}

impl fmt::Display for Sarif {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: BTreeSet<_> = self.results.iter().filter_map(|(result, _)| result["ruleId"].as_str()).collect();
        let results = self.results.iter().map(|(result, count)| {
            let mut result = result.clone();
            result["ruleIndex"] = names.iter().position(|name| result["ruleId"] == *name).into();
            result["occurrenceCount"] = (*count).into();
            result
        });
        let rules: Value = names.iter().map(|name| rule(name)).collect();
        let run = json!({
            "tool": { "driver": { "name": "llvet", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "originalUriBaseIds": { ROOT: { "uri": format!("file://{}", encoded(&self.root.join(""))) } },
            "columnKind": "utf16CodeUnits",
            "results": results.collect::<Value>(),
        });
        let schema = "https://json.schemastore.org/sarif-2.1.0.json";
        writeln!(out, "{:#}", json!({ "$schema": schema, "version": "2.1.0", "runs": [run] }))
    }
}

/// A rule with what `llvet explain` says of it.
fn rule(name: &str) -> Value {
    let Ok(explanation) = rules::explain(name) else { return json!({ "id": name }) };
    let first_line = explanation.lines().next().unwrap_or_default();
    let summary = message(first_line.split_once(": ").map_or(first_line, |(_, summary)| summary));
    json!({ "id": name, "shortDescription": summary, "fullDescription": summary, "help": message(&explanation) })
}

/// Braces would be taken for placeholders.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

/// With the links in its folders resolved, so that two names of one file agree.
fn absolute(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = match path.is_dir() {
        true => path.canonicalize().ok(),
        false => path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?))),
    };
    real.unwrap_or(path)
}

fn encoded(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}
