//! What a module takes from outside. The module is loaded as for a run, so the answer is what a run would meet.

use llvet_ir::{Constant, ConstantKind, EntityRef, EntitySet, Global, GlobalKind, Module};
use llvet_memory::ObjectKind;
use llvet_report::Outcome;
use llvet_semantics::decoded::Effect;

use super::reference::Reference;
use super::setup::Setup;
use crate::boundary::{Host, Options, Seeded};
use crate::program::Callee;
use crate::state::{Binding, Machine};

/// Who supplies a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplier {
    /// The machine or the loader does, or the host has made the variable.
    Loader,
    /// The host has a function of this name.
    Host,
    /// Nobody: a use is unsupported, and a weak declaration is null.
    Nobody,
}

/// The declarations that a verified module refers to, or why it cannot be loaded.
pub fn imports(original: &Module, host: &mut dyn Host) -> Result<Vec<(Global, Supplier)>, Box<Outcome>> {
    let setup = Setup::new(original, &Options::default());
    let (mut choices, mut monitor) = (Seeded::new(0), ());
    let mut machine = setup.machine::<Reference>(host, &mut choices, &mut monitor)?;
    if machine.load_module(host).is_err() {
        return Err(Box::new(machine.findings.outcome.take().expect("whatever stops a run says why")));
    }
    let used = used_globals(machine.program.module);
    let imported = original.globals.iter().filter(|(global, data)| data.is_declaration() && used.contains(*global));
    Ok(imported.map(|(global, _)| (global, supplier(&mut machine, global))).collect())
}

fn supplier(machine: &mut Machine<'_, Reference>, global: Global) -> Supplier {
    match (machine.image.bindings[global.index()], machine.program.callee(global.into())) {
        (Binding::Refused | Binding::Unbound, _) => Supplier::Nobody,
        (_, Callee::Host(_)) => Supplier::Host,
        // The statepoints that llvet models have been lowered.
        (_, Callee::Effect(Effect::Gc(_))) => Supplier::Nobody,
        (Binding::At(pointer), Callee::Unknown) => {
            let kind = machine.memory.object_of(pointer).map(|slot| machine.memory.objects()[slot].kind);
            let is_absent = pointer.is_null() || matches!(kind, Some(ObjectKind::Unknown | ObjectKind::Code));
            if is_absent { Supplier::Nobody } else { Supplier::Loader }
        }
        _ => Supplier::Loader,
    }
}

/// The globals that an instruction or another global names. A personality routine is never called, so it is left out.
fn used_globals(module: &Module) -> EntitySet<Global> {
    let mut pending: Vec<Constant> = Vec::new();
    for (_, data) in module.globals.iter() {
        let GlobalKind::Function(function) = &data.kind else {
            pending.extend(data.kind.constants());
            continue;
        };
        for inst in function.layout.insts() {
            function[inst].kind.for_each_operand(|operand| pending.extend(operand.as_constant()));
        }
    }
    let (mut seen, mut used) = (EntitySet::new(), EntitySet::new());
    while let Some(constant) = pending.pop() {
        if !seen.insert(constant) {
            continue;
        }
        match module[constant].kind {
            ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                used.insert(global);
            }
            ref kind => kind.for_each_operand(|operand| pending.push(operand)),
        }
    }
    used
}
