//! The part of a module that some calls need. Loading a whole file for each of its assertions would take quadratic time.

use llvet_ir::{Global, GlobalData, GlobalKind, Linkage, Module};
use llvet_semantics::decoded::{FunctionContract, section_of};

/// The globals that bear on a run although nothing in it need refer to them.
pub(crate) fn always_needed(module: &Module) -> Vec<Global> {
    // Assembly and unmangled names refer to globals in ways of their own, and an ifunc is resolved if anything refers to it.
    let has_unseen_references = !module.assembly.is_empty()
        || module.globals.iter().any(|(global, data)| {
            matches!(data.kind, GlobalKind::IFunc { .. }) || module.global_name(global).starts_with('\u{1}')
        });
    let is_needed = |&(global, data): &(Global, &GlobalData)| {
        has_unseen_references
            || data.linkage == Linkage::Appending
            || section_of(module, global).is_some()
            || (!data.is_declaration() && llvet_run::may_look_up(&module.global_name(global)))
            || data
                .as_function()
                .is_some_and(|it| FunctionContract::of(module, it.attributes.function).vscale_range.is_some())
    };
    module.globals.iter().filter(is_needed).map(|(global, _)| global).collect()
}
