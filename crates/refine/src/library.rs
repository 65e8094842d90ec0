//! What is true of the C library's functions, whatever a module declares.

use std::sync::LazyLock;

use llvet_ir::{FileId, Function, Global, Module};
use llvet_semantics::decoded::Contract;
use rustc_hash::FxHashMap;

/// The type and the contract of each function, by its name.
static FACTS: LazyLock<FxHashMap<String, (String, Contract)>> = LazyLock::new(|| {
    let module = llvet_ir::parse(include_str!("library.ll"), FileId(0)).expect("the table is valid IR");
    let entries = module.functions().map(|(global, function)| {
        let ty = module.display_type(function.ty).to_string();
        (module.global_name(global).into_owned(), (ty, Contract::of_function(&module, function)))
    });
    entries.collect()
});

/// What is true of `global`, if that declares a library function.
fn facts(module: &Module, global: Global) -> Option<&'static Contract> {
    let function = module.function(global).filter(|function| function.is_declaration())?;
    let (ty, facts) = FACTS.get(&*module.global_name(global))?;
    (module.display_type(function.ty).to_string() == *ty).then_some(facts)
}

pub fn has_facts(module: &Module, global: Global) -> bool {
    facts(module, global).is_some()
}

pub fn add_facts(contract: &mut Contract, module: &Module, global: Global) {
    facts(module, global).into_iter().for_each(|facts| contract.add(facts));
}

/// Whether a call of `name` in `caller` means the library's function.
pub fn is_available(module: &Module, caller: &Function, name: &str) -> bool {
    let is_off = |key: &str| module.string_attribute(caller.attributes.function, key).is_some();
    !is_off("no-builtins") && !is_off(&format!("no-builtin-{name}"))
}

/// Whether `known` promises all that `promised` does.
pub fn covers(known: &Contract, promised: &Contract) -> bool {
    let mut both = known.clone();
    both.add(promised);
    both == *known
}
