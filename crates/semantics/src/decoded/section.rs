//! Which section a global asks for, and whether it must be emitted (LangRef, "Global Variables").

use llvet_ir::{Constant, ConstantKind, EntitySet, Global, GlobalKind, Module, Symbol};

use super::underlying_global;

/// The section that a global names, with `section` or with the attributes that `#pragma clang section` becomes.
pub fn section_of(module: &Module, global: Global) -> Option<Symbol> {
    let data = &module[global];
    let is_named = |name: &Symbol| !module[*name].is_empty();
    let implicit = || match &data.kind {
        GlobalKind::Function(function) => {
            module.string_attribute(function.attributes.function, "implicit-section-name")
        }
        GlobalKind::Variable(variable) if data.thread_local.is_none() && !module[variable.attributes].is_empty() => {
            let key = match variable.constant {
                true if holds_address(module, global) => "relro-section",
                true => "rodata-section",
                false if is_blank(module, variable.initializer?) => "bss-section",
                false => "data-section",
            };
            module.string_attribute(variable.attributes, key)
        }
        _ => None,
    };
    data.section.filter(is_named).or_else(implicit).filter(is_named)
}

/// Whether a constant needs no bytes in an object file.
fn is_blank(module: &Module, constant: Constant) -> bool {
    match &module[constant].kind {
        ConstantKind::Undef | ConstantKind::Poison => true,
        ConstantKind::Aggregate(members) => members.iter().all(|&member| is_blank(module, member)),
        _ => module.is_zero(constant),
    }
}

/// Whether the loader must write to a variable, so that its section is writable even if it is constant.
pub fn holds_address(module: &Module, variable: Global) -> bool {
    module[variable].kind.constants().any(|contents| module.any_part(contents, |part| part.global().is_some()))
}

/// The globals in `list`, which is `llvm.used` or `llvm.compiler.used`.
pub fn listed_globals(module: &Module, list: &str) -> EntitySet<Global> {
    let entries = module.find_global(list).and_then(|list| module[list].as_variable()?.initializer);
    let mut globals = EntitySet::new();
    if let Some(entries) = entries {
        module[entries].kind.for_each_operand(|entry| globals.extend(underlying_global(module, entry)));
    }
    globals
}
