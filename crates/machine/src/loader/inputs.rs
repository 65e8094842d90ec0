//! The named sections of the object files that the modules would become, in the order in which a linker meets them.

use llvet_ir::{Comdat, Constant, ConstantKind, FileId, Global, Linkage, Location, Module};
use llvet_semantics::decoded::{ObjectFormat, holds_address, listed_globals, section_of, underlying_global};
use rustc_hash::FxHashMap;

/// The priority of a constructor that states none.
pub(super) const USUAL_PRIORITY: u64 = 65535;

/// Something in a section.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    /// A variable or a function.
    Global(Global),
    /// The address that an entry of `llvm.global_ctors` or `llvm.global_dtors` lists.
    Entry { list: Global, function: Constant },
}

impl Piece {
    /// The global to name in a report.
    pub fn owner(self) -> Global {
        let (Self::Global(global) | Self::Entry { list: global, .. }) = self;
        global
    }
}

/// One section of one object file.
#[derive(Debug)]
pub(super) struct InputSection {
    pub name: String,
    /// The format that `name` is in. The lists of constructors get ELF's names on every target, since those can say
    /// any priority.
    pub format: ObjectFormat,
    /// There is at least one.
    pub pieces: Vec<Piece>,
}

/// What the pieces of one input section have in common. LLVM emits a name several times if these differ.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SectionKey {
    name: String,
    format: ObjectFormat,
    file: FileId,
    comdat: Option<Comdat>,
    /// A member of `llvm.used`, or the associated data of a constructor.
    stands_alone: Option<Global>,
    is_constant: bool,
}

pub(super) fn input_sections(module: &Module, format: ObjectFormat) -> Vec<InputSection> {
    let mut pieces = placed_globals(module, format);
    pieces.extend(listed_entries(module, "llvm.global_ctors", ".init_array"));
    pieces.extend(listed_entries(module, "llvm.global_dtors", ".fini_array"));
    // Linking lists a definition where it was first declared, so the module's own order will not do.
    pieces.sort_by_key(|&(location, ..)| location);

    let (mut sections, mut indices) = (Vec::new(), FxHashMap::default());
    for (_, key, piece) in pieces {
        let index = *indices.entry(key).or_insert_with_key(|key| {
            sections.push(InputSection { name: key.name.clone(), format: key.format, pieces: Vec::new() });
            sections.len() - 1
        });
        sections[index].pieces.push(piece);
    }
    sections
}

fn is_emitted(module: &Module, global: Global) -> bool {
    !module[global].is_declaration() && module[global].linkage != Linkage::AvailableExternally
}

/// Whether a variable is only a message to LLVM, such as `llvm.used`, and so has no bytes in the program.
pub(super) fn is_for_compiler(module: &Module, global: Global) -> bool {
    let is_metadata = module[global].section.is_some_and(|name| &module[name] == b"llvm.metadata");
    is_metadata || (module[global].linkage == Linkage::Appending && module.global_name(global).starts_with("llvm."))
}

fn placed_globals(module: &Module, format: ObjectFormat) -> Vec<(Location, SectionKey, Piece)> {
    let used = listed_globals(module, "llvm.used");
    let mut pieces = Vec::new();
    for (global, data) in module.globals.iter() {
        let Some(section) = section_of(module, global) else { continue };
        if !is_emitted(module, global) || is_for_compiler(module, global) {
            continue;
        }
        let is_elf = format == ObjectFormat::Elf;
        let key = SectionKey {
            name: format.section_name(&module.symbols.text(section)),
            format,
            file: data.location.file,
            comdat: data.comdat,
            stands_alone: (is_elf && used.contains(global)).then_some(global),
            is_constant: is_elf && data.as_variable().is_some_and(|it| it.constant && !holds_address(module, global)),
        };
        pieces.push((data.location, key, Piece::Global(global)));
    }
    pieces
}

fn members_of(module: &Module, constant: Constant) -> &[Constant] {
    if let ConstantKind::Aggregate(members) = &module[constant].kind { members } else { &[] }
}

fn entries_of(module: &Module, list: Global) -> &[Constant] {
    module[list].as_variable().and_then(|variable| variable.initializer).map_or(&[], |array| members_of(module, array))
}

fn listed_entries(module: &Module, list: &str, section: &str) -> Vec<(Location, SectionKey, Piece)> {
    let Some(list) = module.find_global(list) else { return Vec::new() };
    let (mut pieces, mut location) = (Vec::new(), module[list].location);
    for &entry in entries_of(module, list) {
        let &[priority, function, ref rest @ ..] = members_of(module, entry) else { continue };
        let associated = rest.first().and_then(|&data| underlying_global(module, data));
        if module.is_zero(function) || associated.is_some_and(|data| !is_emitted(module, data)) {
            continue;
        }
        // Linking has joined the modules' lists. An entry is taken to be from the module that defines its function,
        // and to follow that module's variables, as it does in clang's output.
        let file = underlying_global(module, function).map(|function| module[function].location.file);
        if let Some(file) = file.filter(|&file| file > location.file) {
            location = Location { file, line: u32::MAX, column: 0 };
        }
        let name = match module[priority].kind {
            ConstantKind::Int(priority) if priority != USUAL_PRIORITY.into() => format!("{section}.{priority}"),
            _ => section.to_owned(),
        };
        let (format, file) = (ObjectFormat::Elf, location.file);
        let key = SectionKey { name, format, file, comdat: None, stands_alone: associated, is_constant: false };
        pieces.push((location, key, Piece::Entry { list, function }));
    }
    pieces
}
