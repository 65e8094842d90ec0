//! The texts that diagnostics quote, by file name, and the files that locations in a module refer to.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use llvet_ir::findings::{self, Finding};
use llvet_ir::{FileId, Location};

use crate::{Diagnostic, Place, Severity};

/// Who wrote a module's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The user gave it, so diagnostics quote it.
    User,
    /// llvet had a source file compiled. The user has never seen the IR, so diagnostics quote the source.
    Compiler,
}

/// Every text that a command has read.
#[derive(Default)]
pub struct Sources {
    files: HashMap<String, Source>,
    /// The name and the author of each module's text, by its `FileId`.
    modules: Vec<(String, Author)>,
    /// The folders of the input files, with links resolved.
    input_folders: HashSet<PathBuf>,
}

struct Source {
    text: String,
    /// Found on first use, so that a clean input never pays for it.
    line_starts: OnceCell<Vec<usize>>,
}

impl Sources {
    /// Gives the id by which the locations of a module are to refer to the file `name`.
    pub fn register(&mut self, name: impl Into<String>, author: Author) -> FileId {
        self.modules.push((name.into(), author));
        self.newest_file()
    }

    /// Lets diagnostics quote the source files under the folder of the input `path`.
    pub fn add_folder_of(&mut self, path: &Path) {
        let file = fs::canonicalize(path).ok().filter(|file| file.is_file());
        self.input_folders.extend(file.as_deref().and_then(Path::parent).map(Path::to_owned));
    }

    /// Whether `path`, which has no links, is under the working folder or that of an input.
    pub(crate) fn is_near_inputs(&self, path: &Path) -> bool {
        fs::canonicalize(".").is_ok_and(|here| path.starts_with(here))
            || path.ancestors().any(|folder| self.input_folders.contains(folder))
    }

    /// The file that was registered last.
    pub fn newest_file(&self) -> FileId {
        FileId(self.modules.len().saturating_sub(1) as u32)
    }

    /// Whether `location` is in IR that llvet had compiled.
    pub fn is_generated(&self, location: Location) -> bool {
        matches!(self.modules.get(location.file.0 as usize), Some((_, Author::Compiler)))
    }

    /// The place of something in a registered module, unless it was built in memory.
    pub fn place(&self, location: Location) -> Option<Place> {
        self.place_or_file(location).filter(|place| place.line != 0)
    }

    fn place_or_file(&self, location: Location) -> Option<Place> {
        let (name, _) = self.modules.get(location.file.0 as usize)?;
        Some(Place::new(name, location.line, location.column))
    }

    /// A finding about a registered module, ready to show.
    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let severity = match finding.severity {
            findings::Severity::Error => Severity::Error,
            findings::Severity::Warning => Severity::Warning,
            findings::Severity::Note => Severity::Note,
        };
        let mut diagnostic =
            Diagnostic::new(severity, finding.rule.name(), &finding.message).at(self.place_or_file(finding.location));
        diagnostic = finding.note.iter().fold(diagnostic, Diagnostic::note);
        diagnostic = finding.help.iter().fold(diagnostic, Diagnostic::help);
        let related = finding.related.iter().filter_map(|(location, text)| Some((self.place(*location)?, text)));
        related.fold(diagnostic, |diagnostic, (place, text)| diagnostic.related(place, text))
    }

    /// Keeps `text` as the content of the file `name`.
    pub fn add(&mut self, name: impl Into<String>, text: String) {
        self.files.insert(name.into(), Source { text, line_starts: OnceCell::new() });
    }

    /// Frees the text of a file that nothing will quote again.
    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    /// Whether it has the file `name`.
    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// The whole of a file.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|source| source.text.as_str())
    }

    /// A line of a file, counted from 1, without its ending.
    pub fn line(&self, name: &str, line: u32) -> Option<&str> {
        let Source { text, line_starts } = self.files.get(name)?;
        let starts = line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect()
        });
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        let end = starts.get(line as usize).copied().unwrap_or(text.len());
        Some(text[start..end].trim_end_matches(['\n', '\r']))
    }
}
