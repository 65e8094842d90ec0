//! What a program imports and a run would lack.

use llvet_host::{Config, System};
use llvet_ir::{Global, Module};
use llvet_machine::{Outcome, Supplier};

/// The declarations that a verified module uses and nothing supplies on its target, or why it cannot be loaded.
pub fn missing_imports(module: &Module) -> Result<Vec<Global>, Box<Outcome>> {
    let mut system = System::new(Config::default());
    let imports = llvet_machine::imports(module, &mut system)?;
    let (triple, layout) = (llvet_semantics::decoded::Triple::of(module), module.data_layout());
    let is_missing = |&(global, supplier): &(Global, Supplier)| match supplier {
        Supplier::Loader => false,
        Supplier::Nobody => true,
        Supplier::Host => {
            let name = module.global_name(global);
            !llvet_host::runs_on(name.trim_start_matches('\u{1}'), triple, layout.pointer(0).bits, layout.big_endian)
        }
    };
    Ok(imports.into_iter().filter(is_missing).map(|(global, _)| global).collect())
}
