//! The texts that diagnostics quote, by file name, and the files that locations in a module refer to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use llvet_ir::findings::{self, Finding};
use llvet_ir::{FileId, Location, Parsed, bitcode};

use crate::{Detail, Diagnostic, Place, Severity};

/// Up to this many texts of one name are numbered without gaps.
const FEW_CLASHES: usize = 9;

/// Who wrote a module's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The user gave it, so diagnostics quote it.
    User,
    /// It is bitcode, or llvet had a source file compiled. The user has never seen the IR, so diagnostics quote the source.
    Compiler,
}

/// The texts that a tool has read. A clone shares them.
#[derive(Clone, Default)]
pub struct Sources {
    files: HashMap<String, Arc<Source>>,
    /// The name and the author of each module's text.
    modules: BTreeMap<FileId, (String, Author)>,
    /// The folders of the input files, with links resolved.
    input_folders: HashSet<PathBuf>,
}

struct Source {
    content: Content,
    /// Found on first use, so that a clean input never pays for it.
    line_starts: OnceLock<Vec<usize>>,
}

enum Content {
    Text(String),
    /// One module of a file of bitcode. It is read again and printed only if something quotes it.
    Bitcode {
        file: Arc<[u8]>,
        index: usize,
        printed: OnceLock<String>,
    },
}

impl Source {
    fn text(&self) -> &str {
        match &self.content {
            Content::Text(text) => text,
            Content::Bitcode { file, index, printed } => printed.get_or_init(|| {
                let module = || bitcode::split(file).ok()?.get(*index)?.read(FileId::default()).ok();
                llvet_ir::with_deep_stack(|| module().map(|it| llvet_ir::print(&it.module))).unwrap_or_default()
            }),
        }
    }
}

/// What module `index` of the `count` in a file is called.
pub fn module_name(file: &str, index: usize, count: usize) -> String {
    if count == 1 { file.to_owned() } else { format!("{file}#{}", index + 1) }
}

impl Sources {
    /// Gives the id by which the locations of a module are to refer to the file `name`.
    pub fn register(&mut self, name: impl Into<String>, author: Author) -> FileId {
        // No two files of a process share an id, so modules that were read apart can be linked or compared. The
        // default id is left for what was built in memory.
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let file = FileId(NEXT.fetch_add(1, Ordering::Relaxed));
        self.modules.insert(file, (name.into(), author));
        file
    }

    /// Names the file of what was built in memory.
    pub fn register_built(&mut self, name: impl Into<String>) {
        self.modules.insert(FileId::default(), (name.into(), Author::User));
    }

    /// Adds all that `other` has. A text whose name is taken by another text gets a number.
    pub fn absorb(&mut self, other: &Self) {
        let mut modules = other.modules.clone();
        for (name, source) in &other.files {
            let is_same = |old: &Arc<Source>| Arc::ptr_eq(old, source) || old.text() == source.text();
            let free = self.name_for(name, is_same);
            if free != *name {
                modules.values_mut().filter(|it| it.0 == *name).for_each(|it| it.0.clone_from(&free));
            }
            self.files.insert(free, source.clone());
        }
        self.modules.extend(modules);
        self.input_folders.extend(other.input_folders.iter().cloned());
    }

    /// Only the texts that `diagnostic` quotes.
    pub fn quoted_by(&self, diagnostic: &Diagnostic) -> Self {
        let others = diagnostic.details.iter().filter_map(|detail| match detail {
            Detail::Related(place, _) | Detail::Also(place) => Some(place),
            Detail::Note(_) | Detail::Help(_) => None,
        });
        let files = diagnostic.place.iter().chain(others).filter_map(|place| self.files.get_key_value(&place.file));
        Self { files: files.map(|(name, source)| (name.clone(), source.clone())).collect(), ..Self::default() }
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
        self.modules.keys().next_back().copied().unwrap_or_default()
    }

    /// Whether `location` is in IR that the user has not seen.
    pub fn is_generated(&self, location: Location) -> bool {
        matches!(self.modules.get(&location.file), Some((_, Author::Compiler)))
    }

    /// The place of something in a registered module, unless it was built in memory.
    pub fn place(&self, location: Location) -> Option<Place> {
        self.place_or_file(location).filter(|place| place.line != 0)
    }

    fn place_or_file(&self, location: Location) -> Option<Place> {
        // What has no place at all is put down to the first input.
        let first = self.modules.iter().find(|(file, _)| **file != FileId::default()).map(|(_, module)| module);
        let (name, _) = first.filter(|_| location == Location::default()).or(self.modules.get(&location.file))?;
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
        self.keep(name.into(), Content::Text(text));
    }

    fn keep(&mut self, name: String, content: Content) {
        self.files.insert(name, Arc::new(Source { content, line_starts: OnceLock::new() }));
    }

    /// Reads and registers each module in the bitcode file `name`.
    ///
    /// Call it on a thread with [`llvet_ir::STACK_SIZE`] of stack.
    pub fn read_bitcode(&mut self, name: &str, bytes: &[u8]) -> Result<Vec<Parsed>, bitcode::Error> {
        let (units, file) = (bitcode::split(bytes)?, Arc::<[u8]>::from(bytes));
        let mut modules = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            let name = module_name(name, index, units.len());
            modules.push(unit.read(self.register(&name, Author::Compiler))?);
            self.keep(name, Content::Bitcode { file: file.clone(), index, printed: OnceLock::new() });
        }
        Ok(modules)
    }

    /// `name`, with a number if a text has that name already.
    pub fn unused_name(&self, name: &str) -> String {
        self.name_for(name, |_| false)
    }

    /// The same, but it may be the name of a text that `is_same` as the new one.
    fn name_for(&self, name: &str, is_same: impl Fn(&Arc<Source>) -> bool) -> String {
        // Jumping to the number of texts keeps many clashes on one name cheap.
        let numbers = (2..=FEW_CLASHES).chain(self.files.len() + 1..);
        let numbered = numbers.map(|number| format!("{name} ({number})"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        names.find(|name| self.files.get(name).is_none_or(&is_same)).expect("the names never end")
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
        self.files.get(name).map(|source| source.text())
    }

    /// A line of a file, counted from 1, without its ending.
    pub fn line(&self, name: &str, line: u32) -> Option<&str> {
        let source = self.files.get(name)?;
        let text = source.text();
        let starts = source.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect()
        });
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        let end = starts.get(line as usize).copied().unwrap_or(text.len());
        Some(text[start..end].trim_end_matches(['\n', '\r']))
    }
}
