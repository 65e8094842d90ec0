//! What each library has for itself, and would share once it is part of one module: the order of its constructors and
//! destructors, and its named sections.

use std::collections::BTreeSet;

use llvet_ir::{Constant, Global, GlobalKind, Module, Type};

use super::bind::find;

const LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];
pub(super) const BOUNDS: [&str; 2] = ["__start_", "__stop_"];
const ARRAYS: [&str; 4] = [".init_array", ".fini_array", ".ctors", ".dtors"];
/// The priorities up to this are kept for the implementation, so the executable's come later.
const LAST_RESERVED_PRIORITY: u64 = 100;
const DEFAULT_PRIORITY: u64 = 65535;

/// `libraries` are in the order in which they start.
pub(super) fn keep_apart(libraries: &mut [Module]) {
    let mut first_free = 0;
    for (number, library) in libraries.iter_mut().enumerate() {
        let mut used = BTreeSet::new();
        map_priorities(library, |priority| {
            used.insert(priority);
            priority
        });
        let rank = |priority| first_free + used.range(..priority).count() as u64;
        map_priorities(library, |priority| rank(priority).min(LAST_RESERVED_PRIORITY));
        first_free += used.len() as u64;
        rename_sections(library, number);
    }
}

fn map_priorities(module: &mut Module, mut map: impl FnMut(u64) -> u64) {
    for list in LISTS.map(|name| module.find_global(name)).into_iter().flatten() {
        let Some(array) = module[list].as_variable().and_then(|variable| variable.initializer) else { continue };
        let mut entries = Vec::new();
        for entry in members(module, array) {
            let mut fields = members(module, entry);
            if let Some(field) = fields.first_mut() {
                let priority = map(module.as_u64(*field).unwrap_or(DEFAULT_PRIORITY));
                *field = module.int(Type::I32, priority.into());
            }
            entries.push(module.aggregate(module[entry].ty, fields));
        }
        let array = module.aggregate(module[array].ty, entries);
        if let GlobalKind::Variable(variable) = &mut module[list].kind {
            variable.initializer = Some(array);
        }
    }
    for (global, section) in sections(module) {
        let Some((array, suffix)) = ARRAYS.iter().find_map(|it| Some((it, section.strip_prefix(it)?))) else {
            continue;
        };
        // The numbers of the older two count down.
        let turn =
            |number: u64| if array.ends_with("_array") { number } else { DEFAULT_PRIORITY.saturating_sub(number) };
        let number = turn(map(suffix.trim_start_matches('.').parse().map_or(DEFAULT_PRIORITY, turn)));
        module[global].section = Some(module.symbols.intern(format!("{array}.{number:05}")));
    }
}

fn members(module: &mut Module, aggregate: Constant) -> Vec<Constant> {
    (0..).map_while(|index| module.member_of(aggregate, index)).collect()
}

fn sections(module: &Module) -> Vec<(Global, String)> {
    let named = module.globals.iter().filter_map(|(global, data)| Some((global, data.section?)));
    named.map(|(global, section)| (global, module.symbols.text(section).into_owned())).collect()
}

/// The names that the linker gives to the ends of a section, if it gives any.
pub fn section_bounds(section: &str) -> Option<[String; 2]> {
    let is_identifier = !section.is_empty() && section.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_identifier.then(|| BOUNDS.map(|bound| format!("{bound}{section}")))
}

/// A library's `__start_NAME` and `__stop_NAME` bound only its own part of the section.
fn rename_sections(module: &mut Module, number: usize) {
    for (global, section) in sections(module) {
        let Some(bounds) = section_bounds(&section) else { continue };
        let own = format!("{section}_of_library_{number}");
        module[global].section = Some(module.symbols.intern(&own));
        for (bound, own) in bounds.into_iter().zip(section_bounds(&own).into_iter().flatten()) {
            if let Some(symbol) = find(module, bound.as_bytes()) {
                let name = module.name(&own);
                module.globals.rename(symbol, name);
            }
        }
    }
}
