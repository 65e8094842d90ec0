//! Module flags and attachments that other releases write differently.

use crate::{CastOp, InstKind, MdValue, Module, Type};

/// How a module flag merges.
const ERROR: u64 = 1;
const MAX: u64 = 7;
const MIN: u64 = 8;

pub(super) fn upgrade(module: &mut Module) {
    relax_module_flags(module);
    drop_empty_associations(module);
    rename_nofreeobj(module);
}

/// These flags once had to be equal in all the modules that were linked.
fn relax_module_flags(module: &mut Module) {
    for flag in module.named_nodes("llvm.module.flags").to_vec() {
        let node = module.node(flag);
        let (&[_, MdValue::String(name), _], Some(_)) = (node.operands, node.int_operand(2)) else { continue };
        let behaviour = match (&module[name], node.int_operand(0)) {
            (b"PIC Level", Some(ERROR | MAX)) => MIN,
            (b"PIE Level", Some(ERROR)) => MAX,
            (name, Some(ERROR)) if name == b"branch-target-enforcement" || name.starts_with(b"sign-return-address") => {
                MIN
            }
            _ => continue,
        };
        module.metadata.operands_mut(flag)[0] = MdValue::Constant(module.int(Type::I32, behaviour.into()));
    }
}

/// Before LLVM 17, deleting a global left `null` in each `!associated` that named it.
fn drop_empty_associations(module: &mut Module) {
    let Some(kind) = module.symbols.find("associated") else { return };
    for global in module.globals.ids().to_vec() {
        if module[global]
            .attachments
            .get(kind)
            .is_some_and(|node| matches!(module.node(node).operands, [MdValue::Null]))
        {
            module[global].attachments.remove(kind);
        }
    }
}

/// LLVM 24 calls `!nofree` `!nofreeobj`.
fn rename_nofreeobj(module: &mut Module) {
    let Some(new) = module.symbols.find("nofreeobj") else { return };
    let old = module.symbols.intern("nofree");
    for global in module.globals.ids().to_vec() {
        let Some(function) = module[global].as_function_mut() else { continue };
        let casts =
            function.insts.values_mut().filter(|data| matches!(data.kind, InstKind::Cast { op: CastOp::IntToPtr, .. }));
        for data in casts {
            if let Some(node) = data.attachments.get(new) {
                data.attachments.remove(new);
                data.attachments.set(old, node);
            }
        }
    }
}
