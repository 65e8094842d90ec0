//! Several programs as one, since starting a compiler and a linker costs as much as compiling a small program.

use std::fmt::Write;

use llvet_ir::{FileId, Module, Name};
use llvet_semantics::decoded::Effect;

use crate::library;

const ENDINGS: [&str; 5] = ["exit", "_exit", "_Exit", "abort", "__assert_fail"];

/// One program whose `main` runs each of `modules` in turn and returns the sum of their statuses.
///
/// There is none if a `main` takes arguments, or might end the process and so keep the later ones from running.
pub(crate) fn join<'a>(modules: impl IntoIterator<Item = &'a Module>) -> Option<Module> {
    let (mut declarations, mut calls) = (String::new(), "  %sum0 = add i32 0, 0\n".to_owned());
    let mut renamed: Vec<_> = modules.into_iter().cloned().collect();
    for (index, module) in renamed.iter_mut().enumerate() {
        let main = module.function(module.find_global("main")?)?;
        let may_end_early =
            ENDINGS.iter().any(|name| module.find_global(name).is_some()) || library::uses(module, Effect::Trap);
        if !main.params.is_empty() || may_end_early {
            return None;
        }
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
    let driver = format!("{declarations}define i32 @main() {{\n{calls}  ret i32 %sum{}\n}}\n", renamed.len());
    renamed.push(llvet_ir::parse(&driver, FileId(0)).ok()?);
    llvet_ir::link(renamed).ok()
}
