//! The JSON object of `--report`.

use serde_json::{Map, Value, json};

use crate::{Diagnostic, Ending, Severity};

/// Raised when a field is removed or changes its meaning; new fields keep the number.
const FORMAT: u32 = 1;
/// The most diagnostics listed, which bounds the report of a long run that keeps going.
const MAX_LISTED: usize = 10_000;

/// The fields gathered so far. `format`, `outcome` and `status` are added when the command ends.
#[derive(Default)]
pub struct Report {
    fields: Map<String, Value>,
    diagnostics: Vec<Value>,
    has_error: bool,
}

impl Report {
    /// Sets a field, replacing any earlier value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.fields.insert(name.to_owned(), value.into());
    }

    /// Lists a diagnostic under `diagnostics`. The first error also gives the report its own `rule`, `message` and place.
    pub(crate) fn record(&mut self, diagnostic: &Diagnostic) {
        let fields = diagnostic.json();
        if diagnostic.severity == Severity::Error && !std::mem::replace(&mut self.has_error, true) {
            self.fields.extend(fields.clone().into_iter().filter(|(name, _)| name != "severity"));
        }
        if self.diagnostics.len() < MAX_LISTED {
            self.diagnostics.push(fields.into());
        }
    }

    /// The whole report of a command that ended so.
    pub fn to_json(&self, ending: Ending) -> Value {
        let mut object = json!({ "format": FORMAT, "outcome": ending.name, "status": ending.status });
        for (name, value) in &self.fields {
            object[name] = value.clone();
        }
        if !self.diagnostics.is_empty() {
            object["diagnostics"] = self.diagnostics.clone().into();
        }
        object
    }
}
