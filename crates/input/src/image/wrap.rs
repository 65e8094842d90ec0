//! The linker's `--wrap=NAME`, with which tests replace a function.

use llvet_ir::{GlobalKind, Module, Name};

use super::bind::{find, make_internal};

/// In one object, makes an undefined `NAME` mean `__wrap_NAME`, and an undefined `__real_NAME` mean `NAME`.
pub(super) fn apply(module: &mut Module, name: &[u8]) {
    redirect(module, name, &[b"__wrap_", name].concat());
    redirect(module, &[b"__real_", name].concat(), name);
}

fn redirect(module: &mut Module, from: &[u8], to: &[u8]) {
    let Some(declared) = find(module, from).filter(|&global| module[global].is_declaration()) else { return };
    let Some(target) = find(module, to) else {
        let name = Name::Text(module.symbols.intern(to));
        return module.globals.rename(declared, name);
    };
    // The module has both names, so the first becomes an alias, which frees it for the second redirection.
    let name = module.unused_global_name(module[declared].name);
    module.globals.rename(declared, name);
    let kind = GlobalKind::Alias { ty: module[declared].value_type(), aliasee: module.address_of(target) };
    let data = &mut module[declared];
    (data.kind, data.attachments) = (kind, Default::default());
    make_internal(data);
}
