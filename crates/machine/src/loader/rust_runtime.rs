//! The few functions of Rust's standard library that the host runs in place of their definitions.
//!
//! They are found by name, so a module in which an optimiser has inlined or reshaped them runs as it is.

use llvet_ir::{EntityRef, Global, GlobalKind, Module, Type};
use llvet_semantics::decoded::underlying_global;

use crate::boundary::Host;
use crate::program::Callee;
use crate::state::{Engine, Machine};

/// Each has an entry `__rust_NAME`, a default `__rdl_NAME` and a host function `rust.NAME`.
const ALLOCATOR_OPERATIONS: [&str; 4] = ["alloc", "dealloc", "realloc", "alloc_zeroed"];

/// The part of the name that both of rustc's manglings share.
const MAKE_HANDLER: &str = "14stack_overflow3imp12make_handler";

impl<E: Engine> Machine<'_, E> {
    /// With a `malloc` of the program's own, the default allocator must go on to call that.
    pub(super) fn replace_rust_runtime(&mut self, host: &mut dyn Host, has_own_allocator: bool) {
        let module = self.module;
        let mut replaced = if has_own_allocator { Vec::new() } else { default_allocator(module).unwrap_or_default() };
        replaced.extend(stack_overflow_setup(module).map(|global| (global, "make_handler")));
        for (global, name) in replaced {
            if let Some(function) = host.function(&format!("rust.{name}")) {
                self.program.callees[global.index()] = Callee::Host(function);
                self.program.leaf_functions.insert(global);
            }
        }
    }
}

/// The functions of the default allocator with their operations. `None` unless every block is sure to be made and freed
/// through them, which is not so under a `#[global_allocator]`, or once one of them has been inlined.
fn default_allocator(module: &Module) -> Option<Vec<(Global, &'static str)>> {
    let symbols: Vec<_> = (module.globals.iter())
        .filter(|(_, data)| !data.is_declaration() && data.as_variable().is_none())
        .map(|(global, _)| (global, module.global_name(global)))
        .filter(|(_, name)| name.contains("__rust_") || name.contains("__rdl_"))
        .collect();
    // Newer releases mangle these names, as items of a crate `__rustc`.
    let find = |item: String| {
        let mangled = format!("___rustc{}_{item}", item.len());
        symbols.iter().find(|(_, name)| *name == item || name.ends_with(&mangled)).map(|&(global, _)| global)
    };
    let mut functions = Vec::new();
    for operation in ALLOCATOR_OPERATIONS {
        match (find(format!("__rust_{operation}")), find(format!("__rdl_{operation}"))) {
            (Some(entry), Some(default)) if leads_to(module, entry, default) => {
                let defined = [entry, default].into_iter().filter(|&it| module.function(it).is_some());
                functions.extend(defined.map(|global| (global, operation)));
            }
            // An optimiser always inlines `dealloc`, so where that is intact, a missing entry was merely unused.
            (None, _) if operation != "dealloc" => {}
            _ => return None,
        }
    }
    Some(functions)
}

/// Whether `entry` is an alias of `default`, or only passes its arguments on to that.
fn leads_to(module: &Module, entry: Global, default: Global) -> bool {
    match &module[entry].kind {
        &GlobalKind::Alias { aliasee, .. } => underlying_global(module, aliasee) == Some(default),
        GlobalKind::Function(function) => {
            let mut calls = function.layout.insts().filter_map(|inst| function[inst].kind.as_call());
            calls.next().is_some_and(|call| module.direct_callee(call) == Some(default) && call.ty == function.ty)
        }
        _ => false,
    }
}

/// What gives each thread a stack for the handler of stack overflows.
fn stack_overflow_setup(module: &Module) -> Option<Global> {
    let mut candidates = module.functions().filter(|(_, function)| {
        !function.is_declaration()
            && function.result == Type::PTR
            && function.params.iter().map(|it| it.ty).eq([Type::I1])
    });
    candidates.find(|&(global, _)| module.global_name(global).contains(MAKE_HANDLER)).map(|(global, _)| global)
}
