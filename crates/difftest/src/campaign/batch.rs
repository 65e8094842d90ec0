//! Several programs as one, since starting a compiler and a linker costs as much as compiling a small program.

use std::fmt::Write;

use llvet_ir::{FileId, Module, Name};

/// How many seeds make a batch. More would save little, and a batch that differs is tested again program by program.
pub(super) const SIZE: u64 = 8;

/// One program whose `main` runs each of `modules` in turn and returns the sum of their statuses.
///
/// Each must return from a `main` that takes no arguments, and define nothing that another needs.
pub(super) fn join(modules: &[Module]) -> Option<Module> {
    let (mut declarations, mut calls) = (String::new(), "  %sum0 = add i32 0, 0\n".to_owned());
    let mut renamed = modules.to_vec();
    for (index, module) in renamed.iter_mut().enumerate() {
        for global in module.globals.ids().to_vec() {
            let is_own = !module[global].is_declaration() && !module.is_intrinsic(global);
            if is_own && matches!(module[global].name, Name::Text(_)) {
                let name = module.name(&format!("p{index}.{}", module.global_name(global)));
                module.globals.rename(global, name);
            }
        }
        let _ = writeln!(declarations, "declare i32 @p{index}.main()");
        let _ = writeln!(calls, "  %status{index} = call i32 @p{index}.main() noinline");
        let _ = writeln!(calls, "  %sum{} = add i32 %sum{index}, %status{index}", index + 1);
    }
    let driver = format!("{declarations}define i32 @main() {{\n{calls}  ret i32 %sum{}\n}}\n", modules.len());
    renamed.push(llvet_ir::parse(&driver, FileId(0)).ok()?);
    llvet_ir::link(renamed).ok()
}
