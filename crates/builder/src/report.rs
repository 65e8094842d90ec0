//! The whole of a [`Diagnostic`], as the command reports it: its files, its stack, its text and its JSON.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use llvet_diagnostic::{self as full, Detail, Sources, Style};
use llvet_ir::Location;

use crate::Diagnostic;
use crate::diagnostic::diagnostic;
use crate::texts::BUILT;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Something is wrong.
    Error,
    /// Something may be wrong.
    Warning,
    /// Something is worth knowing.
    Note,
}

/// What a [`Diagnostic`] is about. Only one of [`Input`](Self::Input) says anything of the IR or the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// The module, or the file that it was to be made from.
    Input,
    /// The options make no sense together, or for this input.
    Usage,
    /// An outside tool is not installed.
    MissingTool,
    /// The operating system refused something, or an outside tool failed.
    System,
    /// The work was stopped on request, before it had a result.
    Interrupted,
    /// A bug in llvet.
    Internal,
}

/// A position in a file. It prints as `FILE:LINE:COL`, as far as they are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place(full::Place);

impl Place {
    /// The file's name, as reports give it.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<u32> {
        Some(self.0.line).filter(|&line| line != 0)
    }

    /// The byte within the line, from 1.
    pub fn column(&self) -> Option<u32> {
        self.line().and(Some(self.0.column)).filter(|&column| column != 0)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// One of the calls that were active at a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The function's name, demangled.
    pub function: String,
    /// Its instruction: in the IR's text, or as given to `set_location`. A function of the C library has none.
    pub place: Option<Place>,
    /// The same in the source, by the debug info.
    pub source_position: Option<Place>,
    /// Whether the call was inlined into the next frame's function.
    pub is_inlined: bool,
}

/// What a diagnostic has besides its rule, message and line.
#[derive(Clone)]
pub struct Account {
    full: Arc<full::Diagnostic>,
    /// The texts that it quotes.
    sources: Arc<Sources>,
    category: Category,
    cause: Option<&'static str>,
    source_position: Option<Place>,
    stack: Vec<Frame>,
}

/// The rule and the message are compared with the rest of the diagnostic.
impl PartialEq for Account {
    fn eq(&self, other: &Self) -> bool {
        (&self.full.place, self.full.severity, &self.stack) == (&other.full.place, other.full.severity, &other.stack)
    }
}

impl Eq for Account {}

impl Account {
    /// The account of `full`, whose places are in `sources`.
    pub fn new(full: full::Diagnostic, sources: &Sources) -> Self {
        let (sources, full) = (Arc::new(sources.quoted_by(&full)), Arc::new(full));
        Self { full, sources, category: Category::Input, cause: None, source_position: None, stack: Vec::new() }
    }

    /// Adds what only the fault of a run has.
    #[must_use]
    pub fn of_run(self, cause: Option<&'static str>, position: Option<full::Place>, stack: Vec<full::Frame>) -> Self {
        let frame = |frame: full::Frame| Frame {
            function: frame.function,
            place: frame.ir.map(Place),
            source_position: frame.source.map(|source| Place(source.place())),
            is_inlined: frame.is_inlined,
        };
        Self { cause, source_position: position.map(Place), stack: stack.into_iter().map(frame).collect(), ..self }
    }

    /// Gives `diagnostic` this account.
    pub fn attach(self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.0.account = Some(self);
        diagnostic
    }

    /// A diagnostic that says just what the account does.
    pub fn into_diagnostic(self, function: Option<String>, related: Vec<Diagnostic>) -> Diagnostic {
        let location = self.full.place.as_ref().map_or(Location::default(), location_of);
        let plain = diagnostic(self.full.rule, self.full.message.clone(), location, function, related);
        self.attach(plain)
    }
}

fn location_of(place: &full::Place) -> Location {
    Location { line: place.line, column: place.column, ..Location::default() }
}

/// What a tool emitted, with its details as the related diagnostics.
pub fn reported(full: &full::Diagnostic, sources: &Sources, category: Category) -> Diagnostic {
    let note = |place: Option<&full::Place>, text: &str| {
        let note = full::Diagnostic::new(full::Severity::Note, "note", text).at(place.cloned());
        Account::new(note, sources).into_diagnostic(None, Vec::new())
    };
    let notes = full.details.iter().filter_map(|detail| match detail {
        Detail::Related(place, text) => Some(note(Some(place), text)),
        Detail::Note(text) | Detail::Help(text) => Some(note(None, text)),
        Detail::Also(_) => None,
    });
    Account { category, ..Account::new(full.clone(), sources) }.into_diagnostic(None, notes.collect())
}

/// A line of a file that `diagnostic` quotes.
pub fn quoted_line<'a>(diagnostic: &'a Diagnostic, file: &str, line: u32) -> Option<&'a str> {
    diagnostic.0.account.as_ref()?.sources.line(file, line)
}

/// The first of `errors`, with the others related to it.
pub fn first_of(errors: impl Iterator<Item = Diagnostic>) -> Option<Diagnostic> {
    Diagnostic::refuse(errors).err()
}

/// These need the feature `reports`, which is on by default.
///
/// ```
/// # use llvet_builder as llvet;
/// let error = llvet::Module::parse("define void @f() {\n  ret void 1\n}").unwrap_err();
/// assert_eq!((error.file(), error.line()), (Some("<text>"), Some(2)));
/// assert!(error.rendered().contains("2 |   ret void 1"));
/// assert!(error.json().contains(r#""line":2"#));
/// ```
impl Diagnostic {
    /// An error of your own, with no place, to be shown among llvet's.
    pub fn error(rule: &'static str, message: impl Into<String>) -> Self {
        reported(&full::Diagnostic::error(rule, message), &Sources::default(), Category::Input)
    }

    /// Adds a fact to the end of its [text](Self::rendered).
    #[must_use]
    pub fn with_note(self, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Note(text.into()))
    }

    /// Adds advice to the end of its [text](Self::rendered).
    #[must_use]
    pub fn with_help(self, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Help(text.into()))
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self.account().full.severity {
            full::Severity::Error => Severity::Error,
            full::Severity::Warning => Severity::Warning,
            full::Severity::Note => Severity::Note,
        }
    }

    /// What it is about.
    pub fn category(&self) -> Category {
        self.account().category
    }

    /// The file that [`line`](Self::line) is in. If llvet compiled the IR, that is the source file.
    ///
    /// The text given to [`Module::parse`](crate::Module::parse) is `<text>`. A module that was built goes by its debug
    /// info, or else by its `source_filename`, or as `<built>`. A mistake in building goes by the last two.
    pub fn file(&self) -> Option<&str> {
        match &self.0.account {
            Some(account) => account.full.place.as_ref().map(|place| place.file.as_str()),
            None => self.line().and(Some(self.built_file())),
        }
    }

    /// Where the fault of a run is by the debug info: the innermost position outside a library, if there is one.
    pub fn source_position(&self) -> Option<&Place> {
        self.0.account.as_ref()?.source_position.as_ref()
    }

    /// The rule that made the poison which a fault is about, such as `nsw`.
    pub fn cause(&self) -> Option<&str> {
        self.0.account.as_ref()?.cause
    }

    /// The calls that were active at the fault of a run, innermost first. A very deep stack lacks its outer calls.
    pub fn stack(&self) -> &[Frame] {
        self.0.account.as_ref().map_or(&[], |account| &account.stack)
    }

    /// The text that the command prints, with the lines that it quotes, and without a final newline.
    pub fn rendered(&self) -> String {
        self.render(Style::Plain)
    }

    /// The same with ANSI colour codes.
    pub fn rendered_in_color(&self) -> String {
        self.render(Style::Colored)
    }

    /// The JSON object that `--report` lists under `diagnostics`.
    pub fn json(&self) -> String {
        serde_json::Value::from(self.account().full.json()).to_string()
    }

    fn render(&self, style: Style) -> String {
        let account = self.account();
        full::render(&account.full, &account.sources, style)
    }

    fn with_detail(self, detail: Detail) -> Self {
        let mut account = self.account().into_owned();
        Arc::make_mut(&mut account.full).details.push(detail);
        account.attach(self)
    }

    fn built_file(&self) -> &str {
        self.0.source_filename.as_deref().unwrap_or(BUILT)
    }

    /// A mistake in building has no account until one is needed.
    fn account(&self) -> Cow<'_, Account> {
        if let Some(account) = &self.0.account {
            return Cow::Borrowed(account);
        }
        let place = |it: &Self| it.line().map(|line| full::Place::new(it.built_file(), line, it.column().unwrap_or(0)));
        let severity = if self.rule() == "note" { full::Severity::Note } else { full::Severity::Error };
        let mut full = full::Diagnostic::new(severity, self.0.rule, self.message()).at(place(self));
        full.details.extend(self.function().map(|function| Detail::Note(format!("in {function}"))));
        let full = self.related().iter().fold(full, |full, related| full.related(place(related), related.message()));
        let category = if self.rule() == "usage" { Category::Usage } else { Category::Input };
        Cow::Owned(Account { category, ..Account::new(full, &Sources::default()) })
    }
}
