//! Names the objects and libraries of a link that have no IR, since a run ends where it reaches one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use llvet_diagnostic::demangle::demangle;
use llvet_diagnostic::{Diagnostic, Place, Reporter, Severity};
use llvet_input::image::{IR_SECTION, Image, START_SECTION};
use llvet_ir::Module;
use llvet_ir::findings::Rule;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};

use super::trace::Trace;

const MOST_NAMES_LISTED: usize = 3;
const STARTUP_SECTIONS: [&str; 5] = [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];
const HOW_TO_BUILD: &str =
    "build it from C or C++ with CC=\"llvet cc\" CXX=\"llvet c++\", or configure the project without it";

/// The objects of one file that have no IR.
#[derive(Default)]
struct NativePart {
    definitions: BTreeSet<Vec<u8>>,
    has_constructors: bool,
}

fn native_parts(trace: &Trace) -> impl Iterator<Item = (&Path, NativePart)> {
    trace.files().map(|(path, members)| {
        let (bytes, mut part) = (fs::read(path).unwrap_or_default(), NativePart::default());
        match ArchiveFile::parse(&*bytes) {
            Ok(archive) => {
                let taken = archive.members().flatten().filter(|member| members.contains(member.name()));
                taken.filter_map(|member| member.data(&*bytes).ok()).for_each(|object| part.add(object));
            }
            Err(_) => part.add(&bytes),
        }
        (trace.name_of(path), part)
    })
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
    for (path, part) in native_parts(trace) {
        warn(path, part.definitions.iter().map(Vec::as_slice).collect(), part.has_constructors, reporter);
    }
}

/// Names only what the pruned `program` imports from.
pub(super) fn name_for_program(program: &Module, trace: &Trace, libraries: &[Image], reporter: &mut Reporter) {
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
