//! What is true of the C library's functions, whatever a module declares.

use std::sync::LazyLock;

use llvet_ir::{FileId, Global, Module};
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

/// Adds to `contract` what is true of `global`, if that declares a library function.
pub fn add_facts(contract: &mut Contract, module: &Module, global: Global) {
    let declared = module.function(global).filter(|function| function.is_declaration());
    if let Some((function, (ty, facts))) = declared.zip(FACTS.get(&*module.global_name(global)))
        && module.display_type(function.ty).to_string() == *ty
    {
        contract.add(facts);
    }
}

/// Whether `known` promises all that `promised` does.
pub fn covers(known: &Contract, promised: &Contract) -> bool {
    let mut both = known.clone();
    both.add(promised);
    both == *known
}
