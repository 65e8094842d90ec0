//! What the back end settles within one module, before a linker sees it. Merging the modules would lose it.

use crate::{Attribute, AttributeKind, AttributeSet, Constant, Global, GlobalKind, Linkage, Module};

pub(super) fn prepare(module: &mut Module) {
    state_abi_at_calls(module);
    drop_list_entries(module, |module, key| {
        module[key].is_declaration() || module[key].linkage == Linkage::AvailableExternally
    });
}

/// A direct call passes its values as its own module's declaration says, and another module's may replace that.
fn state_abi_at_calls(module: &mut Module) {
    for caller in module.globals.ids().to_vec() {
        let Some(function) = module.function(caller) else { continue };
        let mut calls = Vec::new();
        for (inst, data) in function.insts.iter() {
            if let Some(call) = data.kind.as_call()
                && let Some(callee) = module.direct_callee(call).filter(|&it| !module[it].linkage.is_local())
                && let Some(header) = module.function(callee).filter(|header| header.ty == call.ty)
                && let sets = header.attributes.params.iter().chain([&header.attributes.result])
                && sets.flat_map(|&set| module[set].iter()).any(is_abi)
            {
                calls.push((inst, header.attributes.clone()));
            }
        }
        module.edit_function(caller, |module, function| {
            for (inst, declared) in calls {
                let Some(call) = function.insts[inst].kind.as_call_mut() else { continue };
                let own = &mut call.attributes;
                own.result = with_abi_of(module, own.result, declared.result);
                for (index, &set) in declared.params.iter().enumerate() {
                    own.set_param(index, with_abi_of(module, own.param(index), set));
                }
            }
        });
    }
}

fn is_abi(attribute: &Attribute) -> bool {
    AttributeKind::ABI.contains(&attribute.kind())
}

/// A call that states any such attribute is left alone, since most of them exclude each other.
fn with_abi_of(module: &mut Module, own: AttributeSet, declared: AttributeSet) -> AttributeSet {
    if module[own].iter().any(is_abi) {
        return own;
    }
    let inherited = module[declared].iter().filter(|attribute| is_abi(attribute));
    let attributes: Vec<_> = module[own].iter().chain(inherited).cloned().collect();
    module.attribute_set(attributes)
}

const STARTUP_LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

/// Keeps only the [`live_entries`] of the lists of constructors and destructors.
pub(super) fn drop_list_entries(module: &mut Module, is_gone: impl Fn(&Module, Global) -> bool) {
    for list in STARTUP_LISTS.map(|name| module.find_global(name)).into_iter().flatten() {
        let entries = live_entries(module, list, &is_gone);
        if entries.len() < array_entries(module, list).len() {
            set_array_entries(module, list, entries);
        }
    }
}

/// The entries of an appending array, less the constructors and destructors whose associated data is gone (LangRef,
/// "The 'llvm.global_ctors' Global Variable").
pub(super) fn live_entries(
    module: &mut Module,
    list: Global,
    is_gone: impl Fn(&Module, Global) -> bool,
) -> Vec<Constant> {
    let mut entries = array_entries(module, list);
    if STARTUP_LISTS.contains(&&*module.global_name(list)) {
        entries.retain(|&entry| {
            let key = module.member_of(entry, 2).and_then(|key| module.as_global(key.into()));
            !key.is_some_and(|key| is_gone(module, key))
        });
    }
    entries
}

pub(super) fn array_entries(module: &mut Module, global: Global) -> Vec<Constant> {
    /// Longer arrays are not spelled out by any compiler, and `zeroinitializer` could ask for any length.
    const MAX_ENTRIES: u64 = 1 << 24;
    let array = module[global].as_variable().and_then(|variable| variable.initializer);
    (0..MAX_ENTRIES).map_while(|index| module.member_of(array?, index)).collect()
}

pub(super) fn set_array_entries(module: &mut Module, global: Global, entries: Vec<Constant>) {
    let Some(&element) = module.types.parts(module[global].value_type()).first() else { return };
    let ty = module.types.array(element, entries.len() as u64);
    let initializer = Some(module.aggregate(ty, entries));
    if let GlobalKind::Variable(variable) = &mut module[global].kind {
        (variable.ty, variable.initializer) = (ty, initializer);
    }
}
