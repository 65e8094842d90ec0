//! Whether a module's native code is sure to be nothing but its instructions, and to call only what keeps to the program's
//! memory and standard streams.
//!
//! Much in a module can put bytes where they run, or name a function for the code generator to call. So each kind of thing
//! is held to a list of what is allowed.

use llvet_ir::{Attribute, Global, GlobalData, GlobalKind, Module, Name};

use crate::library;

/// Sections that the linker and the loader only place, or walk as llvet does. A suffix after a dot is allowed.
const DATA_SECTIONS: [&str; 10] =
    [".data", ".rodata", ".bss", ".tdata", ".tbss", ".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];
/// The keys of string attributes that only choose among instructions.
const STRING_ATTRIBUTES: &str = "\
    frame-pointer min-legal-vector-width prefer-vector-width stack-protector-buffer-size target-cpu target-features \
    target-abi tune-cpu no-trapping-math no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math unsafe-fp-math \
    approx-func-fp-math less-precise-fpmad correctly-rounded-divide-sqrt-fp-math reciprocal-estimates denormal-fp-math \
    denormal-fp-math-f32 use-soft-float disable-tail-calls no-jump-tables no-builtins alloc-family alloc-variant-zeroed \
    modular-format stackrealign no-frame-pointer-elim no-frame-pointer-elim-non-leaf branch-target-enforcement \
    sign-return-address sign-return-address-key uniform-work-group-size dontcall-warn warn-stack-size patchable-function-entry \
    zero-call-used-regs";
/// The named metadata of LLVM's own that puts nothing in the code.
const NAMED_METADATA: [&str; 5] =
    ["llvm.module.flags", "llvm.ident", "llvm.dbg.cu", "llvm.errno.tbaa", "llvm.commandline"];
/// The reserved names that a program may define. Under another, its code might replace some that the system runs.
const RESERVED_NAMES: [&str; 3] = ["_Z", "__clang_call_terminate", "__dso_handle"];
/// A program may also define a lower-case name after one underscore, unless its first word is one of the system's.
const SYSTEM_WORDS: &str = "dl edata end environ etext exit fini fp init libc longjmp mcount nl nss obstack pthread r res \
    rtld setjmp start sys tolower toupper";

/// Something through which the native program could reach the world beyond its standard streams.
pub(crate) fn reach(module: &Module) -> Option<String> {
    if library::has_assembly(module) {
        return Some("assembly".to_owned());
    }
    let in_global = || module.globals.iter().find_map(|(global, data)| reach_of_global(module, global, data));
    let in_comdat =
        || module.comdats.values().any(|it| !is_plain_name(&module[it.name])).then(|| "an odd comdat".into());
    in_global().or_else(in_comdat).or_else(|| reach_of_attributes(module)).or_else(|| reach_of_metadata(module))
}

/// Whether assembly can hold it, in quotes if need be, as nothing but a name.
fn is_plain_name(name: &[u8]) -> bool {
    name.iter().all(|byte| !byte.is_ascii_control() && !b"\"\\".contains(byte))
}

fn is_reserved(name: &str) -> bool {
    let Some(rest) = name.strip_prefix('_') else { return false };
    let first_word = rest.split('_').next().unwrap_or_default();
    let is_ordinary = rest.starts_with(|c: char| c.is_ascii_lowercase()) && !library::lists(SYSTEM_WORDS, first_word);
    !is_ordinary && !RESERVED_NAMES.iter().any(|allowed| name.starts_with(allowed))
}

fn reach_of_global(module: &Module, global: Global, data: &GlobalData) -> Option<String> {
    let (name, shown) = (module.global_name(global), module.display_global(global));
    let section = data.section.map(|section| module.symbols.text(section));
    Some(match &data.kind {
        _ if matches!(data.name, Name::Text(text) if !is_plain_name(&module[text])) => format!("the name {shown}"),
        _ if data.is_declaration() => return (!library::is_contained(&name)).then(|| format!("`{name}`")),
        _ if is_reserved(&name) && !data.linkage.is_local() => format!("the reserved name {shown}"),
        _ if data.partition.is_some() => format!("a partition for {shown}"),
        _ if let Some(section) = section.filter(|section| !is_allowed_section(section, data)) => {
            format!("the section {section:?} for {shown}")
        }
        GlobalKind::Function(function) if function.prologue.is_some() => format!("prologue data in {shown}"),
        GlobalKind::Function(function) if function.prefix.is_some() => format!("prefix data in {shown}"),
        _ => return None,
    })
}

fn is_allowed_section(section: &str, data: &GlobalData) -> bool {
    let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_under = |parent: &str| {
        section == parent
            || section.strip_prefix(parent).is_some_and(|it| it.starts_with('.') && it.split('.').all(is_word))
    };
    let is_the_programs_own = is_word(section) && !section.starts_with("__");
    match data.as_function() {
        Some(_) => is_the_programs_own || is_under(".text"),
        None => is_the_programs_own || section == "llvm.metadata" || DATA_SECTIONS.into_iter().any(is_under),
    }
}

fn reach_of_attributes(module: &Module) -> Option<String> {
    module.attribute_sets().flat_map(|(_, set)| set.iter()).find_map(|attribute| {
        let &Attribute::String { key, value } = attribute else { return None };
        let (key, value) = (module.symbols.text(key), module.symbols.text(value));
        let is_allowed = library::lists(STRING_ATTRIBUTES, &key)
            || key.starts_with("no-builtin-")
            || (key == "probe-stack" && value == "inline-asm");
        (!is_allowed).then(|| format!("the attribute {key:?}"))
    })
}

fn reach_of_metadata(module: &Module) -> Option<String> {
    let used = module.named_metadata.iter().filter(|named| !named.nodes.is_empty());
    let mut names = used.map(|named| module.symbols.text(named.name));
    names.find(|name| name.starts_with("llvm.") && !NAMED_METADATA.contains(&&**name)).map(|name| format!("`!{name}`"))
}
