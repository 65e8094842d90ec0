//! Upgrades that need what only the text of a call shows: the pointees of its arguments, and its labels.

use crate::{Attribute, AttributeKind, Block, Call, ConstantKind, InlineAsm, Module, Type, Value};

/// The intrinsics that now state a pointee as `elementtype`, each with the position of that argument.
const ELEMENT_TYPED: &[(&str, usize)] = &[
    ("llvm.experimental.gc.statepoint", 2),
    ("llvm.preserve.array.access.index", 0),
    ("llvm.preserve.struct.access.index", 0),
    ("llvm.aarch64.ldxr", 0),
    ("llvm.aarch64.ldaxr", 0),
    ("llvm.aarch64.stxr", 1),
    ("llvm.aarch64.stlxr", 1),
    ("llvm.arm.ldrex.", 0),
    ("llvm.arm.ldaex.", 0),
    ("llvm.arm.strex.", 1),
    ("llvm.arm.stlex.", 1),
];

fn inline_asm<'a>(module: &'a Module, call: &Call) -> Option<&'a InlineAsm> {
    if let ConstantKind::InlineAsm(asm) = &module[call.callee.as_constant()?].kind { Some(asm) } else { None }
}

/// Whether an argument goes with this constraint: an input, or an output through memory.
fn takes_argument(constraint: &[u8]) -> bool {
    !matches!(constraint, [] | [b'~' | b'!', ..]) && (constraint[0] != b'=' || is_indirect(constraint))
}

fn is_indirect(constraint: &[u8]) -> bool {
    matches!(constraint, [b'*', ..] | [b'=', b'*', ..])
}

/// Adds `elementtype` where LLVM took the type from a typed pointer. `pointees` go by the argument's position.
pub(crate) fn add_element_types(module: &mut Module, call: &mut Call, pointees: &[(usize, Type)]) {
    let mut positions = Vec::new();
    if let Some(asm) = inline_asm(module, call) {
        let constraints = module[asm.constraints].split(|&byte| byte == b',').filter(|it| takes_argument(it));
        positions.extend(constraints.enumerate().filter(|(_, it)| is_indirect(it)).map(|(index, _)| index));
    } else if let Some(callee) = module.as_global(call.callee).filter(|&callee| module.is_intrinsic(callee)) {
        let name = module.global_name(callee);
        positions.extend(ELEMENT_TYPED.iter().filter(|entry| name.starts_with(entry.0)).map(|entry| entry.1));
    }
    for &(index, pointee) in pointees {
        let set = call.attributes.param(index);
        if positions.binary_search(&index).is_ok() && !module[set].has(AttributeKind::ElementType) {
            call.attributes
                .set_param(index, module.with_attribute(set, Attribute::Typed(AttributeKind::ElementType, pointee)));
        }
    }
}

/// Before LLVM 15, `callbr` passed each indirect target again as an argument. Those become `!` constraints.
pub(crate) fn label_arguments(module: &mut Module, call: &mut Call, targets: &[Block]) {
    let Some(asm) = inline_asm(module, call).filter(|asm| !module[asm.constraints].contains(&b'!')) else { return };
    let is_label =
        |arg: Value| matches!(arg, Value::Constant(it) if matches!(module[it].kind, ConstantKind::BlockAddress { .. }));
    let mut labels: Vec<usize> = (0..call.args.len()).rev().filter(|&index| is_label(call.args[index])).collect();
    let Some(mut signature) = module.types.as_function(call.ty).cloned() else { return };
    if targets.is_empty() || labels.len() < targets.len() || signature.variadic {
        return;
    }
    labels.truncate(targets.len());
    labels.reverse();
    let is_label = |index: usize| labels.binary_search(&index).is_ok();
    let mut position = 0..;
    let constraints: Vec<Vec<u8>> = module[asm.constraints]
        .split(|&byte| byte == b',')
        .map(
            |it| if takes_argument(it) && position.next().is_some_and(is_label) { b"!i".to_vec() } else { it.to_vec() },
        )
        .collect();
    let mut asm = asm.clone();
    asm.constraints = module.symbols.intern(constraints.join(&b','));
    let kept: Vec<usize> = (0..call.args.len()).filter(|&index| !is_label(index)).collect();
    signature.params = kept.iter().map(|&index| signature.params[index]).collect();
    call.args = kept.iter().map(|&index| call.args[index]).collect();
    call.attributes.params = kept.iter().map(|&index| call.attributes.param(index)).collect();
    call.ty = module.types.function(signature.result, &signature.params, false);
    call.callee = module.constants.intern(Type::PTR, ConstantKind::InlineAsm(Box::new(asm))).into();
}
