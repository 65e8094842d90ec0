//! A message to the user: its rule, the place it is about, and the other places that explain it.

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A position in a file. Its line is quoted if [`Sources`](super::sources::Sources) has a text of that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    /// From 1; 0 stands for the file as a whole.
    pub line: u32,
    /// In bytes, from 1; 0 stands for the line as a whole.
    pub column: u32,
}

impl Place {
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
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
    pub severity: Severity,
    pub rule: &'static str,
    pub message: String,
    pub place: Option<Place>,
    pub details: Vec<Detail>,
    /// What its entry in the report has besides the rule, the message and the place.
    pub fields: serde_json::Map<String, serde_json::Value>,
}

impl Diagnostic {
    pub fn new(severity: Severity, rule: &'static str, message: impl Into<String>) -> Self {
        Self { severity, rule, message: message.into(), place: None, details: Vec::new(), fields: Default::default() }
    }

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

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.details.push(Detail::Note(text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.details.push(Detail::Help(text.into()));
        self
    }
}
