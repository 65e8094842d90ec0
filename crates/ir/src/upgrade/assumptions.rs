//! The operand bundles that older releases allowed on `llvm.assume`.

use super::rewriter::Rewriter;
use crate::{Bundle, Call, Global, Inst, InstKind, Module, Type};

/// Whether a bundle names an attribute that is no more. None of those was ever given a meaning here.
fn is_obsolete(module: &Module, bundle: &Bundle) -> bool {
    match &module[bundle.tag] {
        b"nocapture" | b"argmemonly" | b"inaccessiblememonly" | b"inaccessiblemem_or_argmemonly" => true,
        b"readnone" | b"readonly" | b"writeonly" => bundle.args.is_empty(),
        _ => false,
    }
}

/// Whether a call has both bundles and a condition, which now take a call each.
fn has_condition(module: &Module, call: &Call) -> bool {
    let is_true = |condition: &crate::Value| condition.as_constant().and_then(|it| module.as_u64(it)) == Some(1);
    !call.bundles.is_empty() && !call.args.iter().all(is_true)
}

pub(super) fn upgrade(module: &mut Module) {
    let Some(assume) = module.find_global("llvm.assume") else { return };
    let signature = module.types.function(Type::VOID, &[Type::I1], false);
    let is_old = |call: &Call| {
        let is_stale = || has_condition(module, call) || call.bundles.iter().any(|bundle| is_obsolete(module, bundle));
        call.ty == signature && module.as_global(call.callee) == Some(assume) && is_stale()
    };
    let mut old_calls: Vec<(Global, Vec<Inst>)> = Vec::new();
    for (global, function) in module.functions() {
        let calls = function
            .layout
            .insts()
            .filter(|&inst| matches!(&function[inst].kind, InstKind::Call { call } if is_old(call)));
        old_calls.extend(Some((global, calls.collect::<Vec<_>>())).filter(|(_, calls)| !calls.is_empty()));
    }
    for (global, calls) in old_calls {
        module.edit_function(global, |module, function| {
            calls.into_iter().for_each(|call| upgrade_call(Rewriter { module, function, call }));
        });
    }
}

fn upgrade_call(mut rewriter: Rewriter<'_>) {
    let Some(call) = rewriter.function[rewriter.call].kind.as_call_mut() else { return };
    call.bundles.retain(|bundle| !is_obsolete(rewriter.module, bundle));
    if has_condition(rewriter.module, call) {
        let condition = Box::new(Call { bundles: Vec::new(), ..call.clone() });
        call.args[0] = rewriter.module.int(Type::I1, 1).into();
        rewriter.emit(InstKind::Call { call: condition }, Type::VOID);
    }
}
