//! Before LLVM 22, a lifetime marker could take any pointer. Now it must take an `alloca` itself.

use rustc_hash::FxHashMap;

use crate::{CastOp, ConstantKind, Function, Inst, InstKind, Module, Value};

/// Points each of `markers` at the `alloca` that its pointer is a plain cast of.
///
/// If any has none, all are dropped: a marker that lost its partner would make a live object look dead.
pub(super) fn point_at_allocas(module: &Module, function: &mut Function, markers: &[Inst]) {
    let mut roots = FxHashMap::default();
    let pointer = |&marker: &Inst| function[marker].kind.as_call().map(|call| call.args[0]);
    let objects: Option<Vec<Value>> =
        markers.iter().map(|it| object(module, function, pointer(it)?, &mut roots)).collect();
    for (index, &marker) in markers.iter().enumerate() {
        match (&objects, function[marker].kind.as_call_mut()) {
            (Some(objects), Some(call)) => call.args[0] = objects[index],
            _ => function.remove_inst(marker),
        }
    }
}

fn object(
    module: &Module,
    function: &Function,
    pointer: Value,
    roots: &mut FxHashMap<Inst, Option<Value>>,
) -> Option<Value> {
    let (mut value, mut path) = (pointer, Vec::new());
    let root = loop {
        let inst = match value {
            Value::Inst(inst) => inst,
            Value::Constant(constant) if module[constant].kind == ConstantKind::Poison => break Some(value),
            _ => break None,
        };
        // An entry made on this same walk is `None`, which ends a cycle in unreachable code.
        if let Some(&root) = roots.get(&inst) {
            break root;
        }
        roots.insert(inst, None);
        path.push(inst);
        let is_zero = |index: &Value| index.as_constant().is_some_and(|index| module.is_zero(index));
        value = match &function[inst].kind {
            InstKind::Alloca { .. } => break Some(value),
            InstKind::Cast { op: CastOp::BitCast, value } => *value,
            InstKind::Gep { base, indices, .. } if indices.iter().all(is_zero) => *base,
            _ => break None,
        };
    };
    roots.extend(path.into_iter().map(|inst| (inst, root)));
    root.filter(|&root| module.type_of(function, root) == module.type_of(function, pointer))
}
