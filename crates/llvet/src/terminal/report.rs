//! The JSON object of `--report`.

use llvet::{Coverage, Diagnostic, Severity};
use serde_json::{Map, Value, json};

use super::Ending;

/// Raised when a field is removed or changes its meaning; new fields keep the number.
const FORMAT: u32 = 1;
/// The most diagnostics listed, which bounds the report of a long run that keeps going.
const MAX_LISTED: usize = 10_000;

/// The fields gathered so far. `format`, `outcome` and `status` are added when the command ends.
#[derive(Default)]
pub struct Report {
    fields: Map<String, Value>,
    diagnostics: Vec<Diagnostic>,
    /// For `--lcov`; no part of the JSON.
    pub coverage: Coverage,
    has_error: bool,
}

/// One of the library's JSON objects.
pub fn object(json: &str) -> Map<String, Value> {
    serde_json::from_str(json).expect("the library writes JSON objects")
}

impl Report {
    /// Sets a field, replacing any earlier value.
    pub fn set(&mut self, name: &str, value: Value) {
        self.fields.insert(name.to_owned(), value);
    }

    /// Lists a diagnostic under `diagnostics`. The first error also gives the report its own `rule`, `message` and place.
    pub fn record(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.severity() == Severity::Error && !std::mem::replace(&mut self.has_error, true) {
            self.fields.extend(object(&diagnostic.json()).into_iter().filter(|(name, _)| name != "severity"));
        }
        if self.diagnostics.len() < MAX_LISTED {
            self.diagnostics.push(diagnostic.clone());
        }
    }

    /// Those that are listed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The whole report of a command that ended so.
    pub fn to_json(&self, ending: Ending) -> Value {
        let mut report = json!({ "format": FORMAT, "outcome": ending.name, "status": ending.status });
        for (name, value) in &self.fields {
            report[name] = value.clone();
        }
        if !self.diagnostics.is_empty() {
            report["diagnostics"] = self.diagnostics.iter().map(|it| object(&it.json())).collect();
        }
        report
    }
}
