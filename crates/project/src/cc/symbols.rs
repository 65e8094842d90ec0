//! The global symbols that an object had when it got its IR, which `objcopy` may have changed since.
//!
//! The list also tells which definitions have IR in an object that `ld -r` made of several.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use llvet_diagnostic::demangle::demangle;
use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use object::{Object, ObjectSection, ObjectSymbol};

use super::section::{self, Keep};
use super::trace::Trace;

/// For each symbol, it has the letter of its [`Role`], its name and a NUL.
const SECTION: &str = ".llvet.symbols";

/// The letters are those of `nm`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Strong = b'T' as isize,
    Weak = b'W' as isize,
    Undefined = b'U' as isize,
}

const ROLES: [Role; 3] = [Role::Strong, Role::Weak, Role::Undefined];

/// The global symbols of an object.
#[derive(Default)]
pub(super) struct Symbols<'a>(BTreeSet<(Role, &'a [u8])>);

impl<'a> Symbols<'a> {
    pub fn present(object: &object::File<'a>) -> Self {
        let role = |symbol: &object::Symbol<'_, '_>| match symbol {
            _ if symbol.is_undefined() => Role::Undefined,
            _ if symbol.is_weak() || symbol.is_common() => Role::Weak,
            _ => Role::Strong,
        };
        let globals = object.symbols().filter(ObjectSymbol::is_global);
        Self(globals.filter_map(|symbol| Some((role(&symbol), symbol.name_bytes().ok()?))).collect())
    }

    /// Gives nothing for an object in which `llvet cc` had no part.
    pub fn recorded(object: &object::File<'a>) -> Option<Self> {
        let entry = |entry: &'a [u8]| {
            let (&letter, name) = entry.split_first()?;
            Some((ROLES.into_iter().find(|&role| role as u8 == letter)?, name))
        };
        Some(Self(object.section_by_name(SECTION)?.data().ok()?.split(|&byte| byte == 0).filter_map(entry).collect()))
    }

    fn has(&self, role: Role, name: &[u8]) -> bool {
        self.0.contains(&(role, name))
    }

    fn defines(&self, name: &[u8]) -> bool {
        self.has(Role::Strong, name) || self.has(Role::Weak, name)
    }

    /// Its definitions, but for those that the `recorded` symbols of the same object account for.
    pub fn definitions_beyond(&self, recorded: &Self) -> impl Iterator<Item = &'a [u8]> {
        let strong = self.names(Role::Strong).filter(|name| !recorded.has(Role::Strong, name));
        strong.chain(self.names(Role::Weak).filter(|name| !recorded.defines(name)))
    }

    pub fn imports(&self) -> impl Iterator<Item = &'a [u8]> {
        self.names(Role::Undefined)
    }

    fn mentions(&self, name: &[u8]) -> bool {
        ROLES.into_iter().any(|role| self.has(role, name))
    }

    fn names(&self, wanted: Role) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter(move |&&(role, _)| role == wanted).map(|&(_, name)| name)
    }
}

/// Gives a new object the list of its symbols.
pub(super) fn record(object: &Path, reporter: &mut Reporter) -> Result<(), Failure> {
    let bytes = fs::read(object).map_err(Failure::cannot("read", object))?;
    let symbols = object::File::parse(&*bytes).map(|file| Symbols::present(&file).0).unwrap_or_default();
    let list: Vec<_> = symbols.into_iter().flat_map(|(role, name)| [&[role as u8], name, &[0]].concat()).collect();
    section::add(object, SECTION, &list, Keep::UntilLinked, reporter)
}

/// Whether an object defines a function that the loader calls for its name alone.
pub(super) fn defines_init(trace: &Trace) -> bool {
    trace.objects().flat_map(|(_, objects)| objects).any(|bytes| {
        let symbols = object::File::parse(&*bytes).map(|object| Symbols::present(&object)).unwrap_or_default();
        symbols.defines(b"_init") || symbols.defines(b"_fini")
    })
}

/// An object as the linker saw it, and as its IR has it.
struct Linked<'a> {
    path: &'a Path,
    present: Symbols<'a>,
    recorded: Option<Symbols<'a>>,
}

/// Refuses a link in which a changed symbol makes native code and IR bind a name differently.
pub(super) fn refuse_changes(trace: &Trace, reporter: &mut Reporter) -> Result<(), Failure> {
    let files: Vec<_> = trace.objects().collect();
    let mut all = Vec::new();
    for (path, objects) in &files {
        let parsed = objects.iter().filter_map(|bytes| object::File::parse(&**bytes).ok());
        all.extend(parsed.map(|it| Linked { path, present: Symbols::present(&it), recorded: Symbols::recorded(&it) }));
    }
    let Some((path, name)) = all.iter().find_map(|object| Some((object.path, misbound_name(object, &all)?))) else {
        return Ok(());
    };
    let name = String::from_utf8_lossy(name);
    let message = format!("the symbol `{}` was changed after it was compiled, and its IR was not", demangle(&name));
    let error = Diagnostic::error("unsupported", message).at(Place::whole_file(path.display()));
    Err(reporter.refuse(&error.help("instead of `objcopy`, use `-D`, the attribute `weak` or the linker's `--wrap`")))
}

fn misbound_name<'a>(object: &Linked<'a>, all: &[Linked<'a>]) -> Option<&'a [u8]> {
    let (present, recorded) = (&object.present, object.recorded.as_ref()?);
    let is_contested = |name: &&[u8]| {
        all.iter().filter(|other| !std::ptr::eq(*other, object)).any(|other| {
            let had = other.recorded.as_ref().unwrap_or(&other.present);
            had.defines(name) || had.mentions(name) && !present.defines(name)
        })
    };
    let definition = recorded.names(Role::Strong).filter(|name| !present.has(Role::Strong, name)).find(is_contested);
    // `strip` too drops an import, if nothing refers to it, but it leaves no other in its place.
    let has_new_import = present.names(Role::Undefined).any(|name| !recorded.mentions(name));
    let is_gone = |name: &&[u8]| !present.mentions(name) && !recorded.defines(name);
    definition.or_else(|| recorded.names(Role::Undefined).filter(|_| has_new_import).find(is_gone))
}
