//! Names the objects and libraries of a link that have no IR, since a run ends where it reaches one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use llvet_diagnostic::demangle::demangle;
use llvet_diagnostic::{Diagnostic, Place, Reporter, Severity};
use llvet_input::image::{IR_SECTION, Image, START_SECTION, is_runtime};
use llvet_ir::Module;
use llvet_ir::findings::Rule;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};

const MOST_NAMES_LISTED: usize = 3;
const STARTUP_SECTIONS: [&str; 5] = [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];
const HOW_TO_BUILD: &str =
    "build it from C or C++ with CC=\"llvet cc\" CXX=\"llvet c++\", or configure the project without it";

/// The inputs that the linker says it took.
#[derive(Default)]
pub(super) struct Trace {
    /// Each file, with the members that were taken if it is an archive.
    files: BTreeMap<PathBuf, BTreeSet<Vec<u8>>>,
    /// The source of each temporary object.
    sources: BTreeMap<PathBuf, PathBuf>,
}

/// The objects of one file that have no IR.
#[derive(Default)]
struct NativePart {
    definitions: BTreeSet<Vec<u8>>,
    has_constructors: bool,
}

impl Trace {
    pub fn note_source(&mut self, object: &Path, source: &Path) {
        self.sources.insert(object.to_owned(), source.to_owned());
    }

    /// Takes the trace out of the linker's output, and gives the rest.
    pub fn read(&mut self, output: &[u8]) -> Vec<u8> {
        let mut rest = Vec::new();
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            match traced_input(line.strip_suffix(b"\n").unwrap_or(line)) {
                Some((file, member)) => self.files.entry(file.to_owned()).or_default().extend(member.map(Vec::from)),
                None => rest.extend(line),
            }
        }
        rest
    }

    /// The files that may be shared libraries.
    pub fn shared_libraries(&self) -> Vec<PathBuf> {
        let is_static = |path: &Path| path.extension().is_some_and(|extension| extension == "o" || extension == "a");
        self.files.keys().filter(|path| !is_runtime(path) && !is_static(path)).cloned().collect()
    }

    fn native_parts(&self) -> impl Iterator<Item = (&Path, NativePart)> {
        self.files.iter().filter(|(path, _)| !is_runtime(path)).map(|(path, members)| {
            let (bytes, mut part) = (fs::read(path).unwrap_or_default(), NativePart::default());
            match ArchiveFile::parse(&*bytes) {
                Ok(archive) => {
                    let taken = archive.members().flatten().filter(|member| members.contains(member.name()));
                    taken.filter_map(|member| member.data(&*bytes).ok()).for_each(|object| part.add(object));
                }
                Err(_) => part.add(&bytes),
            }
            (self.sources.get(path).unwrap_or(path).as_path(), part)
        })
    }
}

/// GNU ld writes a member as `(ARCHIVE)MEMBER`, and the others as `ARCHIVE(MEMBER)`.
fn traced_input(line: &[u8]) -> Option<(&Path, Option<&[u8]>)> {
    let line = line.strip_prefix(b"trace: ").unwrap_or(line);
    let file = |bytes| Some(Path::new(OsStr::from_bytes(bytes))).filter(|path| path.is_file());
    let split_at = |index: usize| match (&line[..index], line[index], &line[index + 1..]) {
        ([b'(', archive @ ..], b')', member) | (archive, b'(', [member @ .., b')']) => {
            Some((file(archive)?, Some(member)))
        }
        _ => None,
    };
    file(line).map(|path| (path, None)).or_else(|| (0..line.len()).find_map(split_at))
}

impl NativePart {
    fn add(&mut self, object: &[u8]) {
        let Some(object) = object::File::parse(object).ok().filter(|it| it.kind() == ObjectKind::Relocatable) else {
            return;
        };
        if [IR_SECTION, START_SECTION].iter().any(|name| object.section_by_name(name).is_some()) {
            return;
        }
        let definitions = object.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        self.definitions.extend(definitions.filter_map(|symbol| symbol.name_bytes().ok()).map(Vec::from));
        let is_run = |name: &str| STARTUP_SECTIONS.iter().any(|section| name.starts_with(section));
        self.has_constructors |= object.sections().any(|section| section.name().is_ok_and(is_run));
    }
}

/// A library may be asked for anything that it defines.
pub(super) fn name_for_library(trace: &Trace, reporter: &mut Reporter) {
    for (path, part) in trace.native_parts() {
        warn(path, part.definitions.iter().map(Vec::as_slice).collect(), part.has_constructors, reporter);
    }
}

/// Names only what the pruned `program` imports from.
pub(super) fn name_for_program(program: &Module, trace: &Trace, libraries: &[Image], reporter: &mut Reporter) {
    let is_imported = |name: &&[u8]| {
        let global = program.symbols.find(name).and_then(|name| program.globals.find(name));
        global.is_some_and(|global| program[global].is_declaration())
    };
    for (path, part) in trace.native_parts() {
        let imports = part.definitions.iter().map(Vec::as_slice).filter(is_imported);
        warn(path, imports.collect(), part.has_constructors, reporter);
    }
    for library in libraries {
        warn(&library.path, library.exports().into_iter().filter(is_imported).collect(), false, reporter);
    }
}

fn warn(path: &Path, names: Vec<&[u8]>, has_constructors: bool, reporter: &mut Reporter) {
    let quoted = |name: &&[u8]| format!("`{}`", demangle(&String::from_utf8_lossy(name)));
    let mut lacking: Vec<_> = names.iter().take(MOST_NAMES_LISTED).map(quoted).collect();
    lacking.extend((names.len() > MOST_NAMES_LISTED).then(|| format!("{} more", names.len() - MOST_NAMES_LISTED)));
    lacking.extend(has_constructors.then(|| "its constructors, which will not run".to_owned()));
    if lacking.is_empty() {
        return;
    }
    let name = path.file_name().unwrap_or_default().display();
    let message = format!("{name} has no IR for {}", lacking.join(", "));
    let mut warning =
        Diagnostic::new(Severity::Warning, Rule::NotIr.name(), message).at(Place::whole_file(path.display()));
    if !names.is_empty() {
        warning = warning.note("a run ends as `unsupported` where it needs one of these, unless llvet has its own");
    }
    reporter.emit(&warning.help(HOW_TO_BUILD));
}
