//! The files that a program was linked from, which `dlopen` can open.

use std::collections::BTreeMap;

use llvet_diagnostic::Sources;
use llvet_host::LinkedInput;
use llvet_ir::{Module, Visibility};

/// What each file exports. It is empty for a program that could never ask.
pub fn linked_inputs(module: &Module, sources: &Sources) -> Vec<LinkedInput> {
    if ["dlopen", "dlsym", "dladdr"].iter().all(|name| module.find_global(name).is_none()) {
        return Vec::new();
    }
    let mut inputs = BTreeMap::new();
    for (global, data) in module.globals.iter().filter(|(_, data)| !data.is_declaration()) {
        let input = inputs.entry(data.location.file).or_insert_with(|| {
            let name = sources.place(data.location).map(|place| place.file).unwrap_or_default();
            LinkedInput { name, exports: Vec::new() }
        });
        if !data.linkage.is_local() && data.visibility != Visibility::Hidden && !module.is_intrinsic(global) {
            input.exports.push(module.global_name(global).into_owned());
        }
    }
    inputs.into_values().collect()
}
