//! A message to the user: its rule, the place it is about, and the other places that explain it.

use std::fmt;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Something is wrong.
    Error,
    /// Something may be wrong.
    Warning,
    /// Something is worth knowing.
    Note,
}

/// A position in a file. Its line is quoted if [`Sources`](crate::Sources) has a text of that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its name, as the user gave it.
    pub file: String,
    /// From 1; 0 stands for the file as a whole.
    pub line: u32,
    /// In bytes, from 1; 0 stands for the line as a whole.
    pub column: u32,
}

impl Place {
    /// The place at `line` and `column` of `file`.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }

    /// A file as a whole.
    pub fn whole_file(file: impl ToString) -> Self {
        Self::new(file.to_string(), 0, 0)
    }
}

/// `FILE:LINE:COL`, as far as they are known.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        let mut known = [self.line, self.column].into_iter().take_while(|&number| number != 0);
        known.try_for_each(|number| write!(out, ":{number}"))
    }
}

/// What follows the main message, in order.
#[derive(Clone, Debug)]
pub enum Detail {
    /// Another place, in any file, and what happened there.
    Related(Place, String),
    /// The place before this one, as another file has it: the source line of an IR line.
    Also(Place),
    /// A fact. It may have several lines.
    Note(String),
    /// What to do next.
    Help(String),
}

/// A message with a stable rule name. Any of its text may come from the input: it is made safe when shown.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The name in brackets, which `llvet explain` knows.
    pub rule: &'static str,
    /// The headline.
    pub message: String,
    /// What the headline is about.
    pub place: Option<Place>,
    /// What is shown beneath it.
    pub details: Vec<Detail>,
    /// What its entry in the report has besides the rule, the message and the place.
    pub fields: serde_json::Map<String, serde_json::Value>,
}

impl Diagnostic {
    /// A headline without a place.
    pub fn new(severity: Severity, rule: &'static str, message: impl Into<String>) -> Self {
        Self { severity, rule, message: message.into(), place: None, details: Vec::new(), fields: Default::default() }
    }

    /// An error without a place.
    pub fn error(rule: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, rule, message)
    }

    /// Sets the place that the message is about.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = place.into();
        self
    }

    /// Adds another place, or a plain note if the place is unknown.
    pub fn related(mut self, place: impl Into<Option<Place>>, text: impl Into<String>) -> Self {
        let Some(place) = place.into() else { return self.note(text) };
        self.details.push(Detail::Related(place, text.into()));
        self
    }

    /// Adds a fact.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.details.push(Detail::Note(text.into()));
        self
    }

    /// Adds advice.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.details.push(Detail::Help(text.into()));
        self
    }

    /// Its entry in a report.
    pub fn json(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut fields = self.fields.clone();
        fields.insert("rule".to_owned(), self.rule.into());
        fields.insert("message".to_owned(), self.message.as_str().into());
        if let Some(place) = &self.place {
            fields.insert("file".to_owned(), place.file.as_str().into());
            let numbers = [("line", place.line), ("column", place.column)];
            fields.extend(numbers.into_iter().filter(|&(_, n)| n != 0).map(|(name, n)| (name.to_owned(), n.into())));
        }
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        fields.insert("severity".to_owned(), severity.into());
        fields
    }
}
