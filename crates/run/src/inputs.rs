//! The files that a program was linked from, which `dlopen` can open.

use std::collections::BTreeMap;

use llvet_diagnostic::Sources;
use llvet_host::LinkedInput;
use llvet_ir::{MdValue, Metadata, Module, Visibility};

/// What each file exports. It is empty for a program that could never ask.
pub fn linked_inputs(module: &Module, sources: &Sources) -> Vec<LinkedInput> {
    if ["dlopen", "dlsym", "dladdr"].iter().all(|name| module.find_global(name).is_none()) {
        return Vec::new();
    }
    let images = module.named_nodes("llvet.images");
    if !images.is_empty() {
        return images.iter().filter_map(|&image| linked_image(module, image)).collect();
    }
    let mut inputs = BTreeMap::new();
    for (global, data) in module.globals.iter().filter(|(_, data)| !data.is_declaration()) {
        let input = inputs.entry(data.location.file).or_insert_with(|| {
            let name = sources.place(data.location).map(|place| place.file).unwrap_or_default();
            LinkedInput { name, exports: Vec::new(), shadowed: Vec::new(), is_shared_library: false }
        });
        if !data.linkage.is_local() && data.visibility != Visibility::Hidden && !module.is_intrinsic(global) {
            input.exports.push(module.global_name(global).into_owned());
        }
    }
    inputs.into_values().collect()
}

/// A shared library or the whole program, as `llvet_input::image` has recorded it.
fn linked_image(module: &Module, node: Metadata) -> Option<LinkedInput> {
    let &[name, exports, shadowed] = module.node(node).operands else { return None };
    let text = |value: MdValue| Some(module.symbols.text(value.as_string()?).into_owned());
    let texts = |list: MdValue| module.node(list.as_node()?).operands.iter().copied().map(text).collect::<Option<_>>();
    let name = text(name)?;
    Some(LinkedInput {
        is_shared_library: !name.is_empty(),
        name,
        exports: texts(exports)?,
        shadowed: texts(shadowed)?,
    })
}
