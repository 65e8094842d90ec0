//! Names the objects and libraries of a link that have no IR, since a run ends where it reaches one.

use std::collections::BTreeSet;
use std::path::Path;

use llvet_diagnostic::demangle::demangle;
use llvet_diagnostic::{Diagnostic, Place, Reporter, Severity};
use llvet_input::image::{IR_SECTION, Image, START_SECTION, section_bounds};
use llvet_ir::Module;
use llvet_ir::findings::Rule;
use object::{Object, ObjectSection};

use super::symbols::Symbols;
use super::trace::Trace;

const MOST_NAMES_LISTED: usize = 3;
const STARTUP_SECTIONS: [&str; 5] = [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];
const HOW_TO_BUILD: &str =
    "build it from C or C++ with CC=\"llvet cc\" CXX=\"llvet c++\", or configure the project without it";

/// What the objects of one file have no IR for.
#[derive(Default)]
struct NativePart {
    definitions: BTreeSet<Vec<u8>>,
    /// The linker's names for the ends of the sections that they add to.
    bounds: BTreeSet<Vec<u8>>,
    imports: BTreeSet<Vec<u8>>,
    has_constructors: bool,
}

fn native_parts(trace: &Trace) -> impl Iterator<Item = (&Path, NativePart)> {
    trace.objects().map(|(path, objects)| {
        let mut part = NativePart::default();
        objects.iter().filter_map(|bytes| object::File::parse(&**bytes).ok()).for_each(|object| part.add(&object));
        (path, part)
    })
}

impl NativePart {
    fn add(&mut self, object: &object::File<'_>) {
        let recorded = Symbols::recorded(object);
        let is_llvet_s = [IR_SECTION, START_SECTION].iter().any(|name| object.section_by_name(name).is_some());
        if is_llvet_s && recorded.is_none() {
            return;
        }
        let recorded = recorded.unwrap_or_default();
        self.definitions.extend(Symbols::present(object).definitions_beyond(&recorded).map(Vec::from));
        if is_llvet_s {
            return;
        }
        self.imports.extend(Symbols::present(object).imports().map(Vec::from));
        for section in object.sections() {
            let name = section.name().unwrap_or_default();
            self.has_constructors |= STARTUP_SECTIONS.iter().any(|section| name.starts_with(section));
            self.bounds.extend(section_bounds(name).into_iter().flatten().map(String::into_bytes));
        }
    }
}

/// The names whose meaning depends on objects without IR.
pub(super) fn names(trace: &Trace) -> BTreeSet<Vec<u8>> {
    native_parts(trace).flat_map(|(_, part)| part.definitions.into_iter().chain(part.bounds)).collect()
}

/// The entries of the [section](llvet_input::image::CONSTRUCTOR_SECTION) that tells what constructors without IR may use.
pub(super) fn constructor_entries(trace: &Trace) -> Vec<Vec<u8>> {
    let mut entries = Vec::new();
    for (path, part) in native_parts(trace).filter(|(_, part)| part.has_constructors) {
        let file = path.file_name().unwrap_or_default().as_encoded_bytes();
        entries.extend(part.imports.difference(&part.definitions).map(|name| [name, &b" "[..], file].concat()));
    }
    entries
}

/// A library may be asked for anything that it defines.
pub(super) fn name_for_library(trace: &Trace, reporter: &mut Reporter) {
    for (path, part) in native_parts(trace) {
        warn(path, part.definitions.iter().map(Vec::as_slice).collect(), part.has_constructors, reporter);
    }
}

/// Names only what the pruned `program` imports from.
pub(super) fn name_for_program(
    program: &Module,
    trace: &Trace,
    executable: &Image,
    libraries: &[Image],
    reporter: &mut Reporter,
) {
    let is_imported = |name: &&[u8]| {
        let global = program.symbols.find(name).and_then(|name| program.globals.find(name));
        // The linker defines the bounds of a section, and so does llvet.
        let is_bound = name.starts_with(b"__start_") || name.starts_with(b"__stop_");
        global.map_or(*name == b"main", |global| program[global].is_declaration()) && !is_bound
    };
    for (path, part) in native_parts(trace) {
        let imports = part.definitions.iter().map(Vec::as_slice).filter(is_imported);
        warn(path, imports.collect(), part.has_constructors, reporter);
    }
    let with_ir: Vec<_> = libraries.iter().filter(|library| library.has_ir()).chain([executable]).collect();
    for library in libraries {
        // One of the system's libraries may need dozens more, which the user never asked for.
        let is_asked_for = with_ir.iter().any(|image| image.needs(library));
        let has_constructors = is_asked_for && !library.has_ir() && library.has_constructors();
        warn(&library.path, library.exports().into_iter().filter(is_imported).collect(), has_constructors, reporter);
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
    if has_constructors {
        warning = warning.note("if that file uses a name that has IR, a run is `unsupported` from its start");
    }
    reporter.emit(&warning.help(HOW_TO_BUILD));
}
