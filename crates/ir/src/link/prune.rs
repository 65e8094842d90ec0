//! Drops from a whole program what no run of it can reach.

use super::extract::extract_with;
use crate::{Global, GlobalData, Linkage, Module, Name};

/// The functions that the C library and the loader call, if the program defines them.
const CALLED_BY_NAME: [&str; 12] = [
    "main",
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "free",
    "aligned_alloc",
    "memalign",
    "posix_memalign",
    "valloc",
    "pvalloc",
    "malloc_usable_size",
];

/// How the names of `operator new`, `operator delete` and libFuzzer's hooks begin.
const CALLED_BY_PREFIX: [&str; 5] = ["_Znw", "_Zna", "_Zdl", "_Zda", "LLVMFuzzer"];

/// The program with only what `main`, the loader, the libraries and `more_roots` can reach. It should have been verified.
///
/// Every entity keeps its location. A compile unit of the debug info no longer lists its globals and types.
pub fn prune(program: &Module, more_roots: impl IntoIterator<Item = Global>) -> Module {
    let roots = program.globals.iter().filter(|(_, data)| is_root(program, data)).map(|(global, _)| global);
    extract_with(program, roots.chain(more_roots), &program.named_metadata)
}

fn is_root(program: &Module, data: &GlobalData) -> bool {
    if data.is_declaration() || data.linkage == Linkage::AvailableExternally {
        return false;
    }
    if data.linkage == Linkage::Appending || may_be_in_a_section(program, data) {
        return true;
    }
    let Name::Text(name) = data.name else { return false };
    !data.linkage.is_local() && may_be_looked_up(&program.symbols.text(name), data)
}

/// The loader, or a walk between a section's bounds, reaches a variable there without naming it.
fn may_be_in_a_section(program: &Module, data: &GlobalData) -> bool {
    match data.as_variable() {
        // `#pragma clang section` gives a variable attributes, and nothing else does.
        Some(variable) => data.section.is_some() || program[variable.attributes].iter().next().is_some(),
        None => data.section.is_some_and(|section| !program[section].starts_with(b".text")),
    }
}

/// A library may use the program's own definition of a reserved name, or of one of its variables, such as `optind`.
fn may_be_looked_up(name: &str, data: &GlobalData) -> bool {
    if CALLED_BY_PREFIX.iter().any(|prefix| name.starts_with(prefix)) {
        return true;
    }
    let is_mangled = name.starts_with("_Z") || name.starts_with("_R");
    let is_mutable = data.as_variable().is_some_and(|variable| !variable.constant);
    !is_mangled && (is_mutable || name.starts_with('_') || CALLED_BY_NAME.contains(&name))
}
