//! The part of a module that some calls need. Loading a whole file for each of its assertions would take quadratic time.

use std::collections::HashSet;

use llvet_ir::{Global, GlobalKind, Linkage, Module};
use llvet_semantics::decoded::{FunctionContract, section_of};

/// The globals that bear on a run although nothing in it need refer to them.
pub(crate) fn always_needed(module: &Module) -> Vec<Global> {
    // Nothing walks a section of code.
    let is_placed = |global| {
        let is_code = |section: &[u8]| module.function(global).is_some() && section.starts_with(b".text");
        section_of(module, global)
            .is_some_and(|section| !is_code(&module[section]) && &module[section] != b"llvm.metadata")
    };
    let has_placed = module.globals.ids().iter().any(|&global| is_placed(global));
    let mut vscale_ranges = HashSet::new();
    let mut needed = first_users_of_ifuncs(module);
    for (global, data) in module.globals.iter() {
        let name = module.global_name(global);
        // These lists only keep the linker from dropping a section.
        let is_idle_list = !has_placed && matches!(&*name, "llvm.used" | "llvm.compiler.used");
        let vscale_range =
            data.as_function().and_then(|it| FunctionContract::of(module, it.attributes.function).vscale_range);
        if vscale_range.is_some_and(|range| vscale_ranges.insert(range))
            || (data.linkage == Linkage::Appending && !is_idle_list)
            || is_placed(global)
            || (!data.is_declaration() && llvet_run::may_look_up(&name))
        {
            needed.push(global);
        }
        // An unmangled name and a plain one may be the same symbol.
        if let Some(symbol) = name.strip_prefix('\u{1}') {
            let spellings = [Some(symbol), symbol.strip_prefix('_')].into_iter().flatten();
            needed.extend(spellings.filter_map(|name| module.find_global(name)).flat_map(|plain| [global, plain]));
        }
    }
    needed
}

/// An ifunc is resolved if anything refers to it, so one thing that does is enough.
fn first_users_of_ifuncs(module: &Module) -> Vec<Global> {
    let is_ifunc = |global: Global| matches!(module[global].kind, GlobalKind::IFunc { .. });
    let (mut users, mut seen) = (Vec::new(), HashSet::new());
    for (global, data) in module.globals.iter() {
        let mut constants: Vec<_> = data.kind.constants().collect();
        if let Some(function) = data.as_function() {
            let operands = function.layout.insts().flat_map(|inst| function[inst].kind.operands());
            constants.extend(operands.filter_map(|operand| operand.as_constant()));
        }
        while let Some(constant) = constants.pop() {
            if seen.insert(constant) {
                module[constant].kind.for_each_operand(|part| constants.push(part));
                users.extend(module[constant].kind.global().filter(|&used| is_ifunc(used)).map(|_| global));
            }
        }
        users.extend(is_ifunc(global).then_some(global));
    }
    users
}
