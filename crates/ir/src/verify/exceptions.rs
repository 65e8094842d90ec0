//! Exception handling: landing pads, and the funclet pads of Windows and WebAssembly.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BodyContext, Check, Verifier};
use crate::analysis::Cfg;
use crate::{Block, ConstantKind, Inst, InstKind, Type, Value};

pub(super) fn is_funclet_pad(kind: &InstKind) -> bool {
    matches!(kind, InstKind::CatchPad { .. } | InstKind::CleanupPad { .. })
}

pub(super) fn check_exceptions(verifier: &mut Verifier<'_>, body: BodyContext<'_>, cfg: &Cfg) {
    let function = body.function;
    let faults_before = verifier.findings.len();
    let mut exception_type = None;
    let mut has_funclets = false;
    for block in function.layout.blocks() {
        for inst in function.layout.block_insts(block) {
            let data = &function[inst];
            verifier.report(data.location, check_alone(body, block, inst, &mut exception_type));
            has_funclets |= data.kind.is_pad() && data.ty == Type::TOKEN;
        }
        if let Some(pad) = body.pad(block) {
            for terminator in cfg.predecessors(block).iter().filter_map(|&from| function.terminator(from)) {
                verifier.report(function[terminator].location, check_edge_into_pad(body, terminator, block, pad));
            }
        }
    }
    if has_funclets && verifier.findings.len() == faults_before {
        check_funclets(verifier, body);
    }
}

fn check_alone(body: BodyContext<'_>, block: Block, inst: Inst, exception_type: &mut Option<Type>) -> Check {
    let (function, data) = (body.function, &body.function[inst]);
    let opcode = data.kind.opcode();
    if data.kind.is_pad() || matches!(data.kind, InstKind::Resume { .. }) {
        ensure!(function.personality.is_some(), EhPersonality, "`{opcode}` needs its function to have a `personality`");
    }
    if data.kind.is_pad() {
        ensure!(body.pad(block) == Some(inst), EhPad, "`{opcode}` must come first in its block, after any phis");
        ensure!(function.layout.entry() != Some(block), EhPad, "`{opcode}` cannot be in the entry block");
    }
    let mut agrees = |ty: Type| {
        let first = *exception_type.get_or_insert(ty);
        let show = |ty| body.show_type(ty);
        ensure!(first == ty, EhPad, "the exception is {} here, but {} earlier in the function", show(ty), show(first));
        Ok(())
    };
    let pad_at = |block| body.pad(block).map(|pad| &function[pad].kind);
    let operand = |value, holds: fn(&InstKind) -> bool, wanted: &str| {
        ensure!(body.definition(value).is_some_and(holds), EhFunclet, "the operand of `{opcode}` must be {wanted}");
        Ok(())
    };
    let nested_in = |parent| match body.constant(parent) {
        Some(ConstantKind::Null) if body.ty(parent) == Type::TOKEN => Ok(()),
        _ => operand(parent, is_funclet_pad, "`none`, a `catchpad` or a `cleanuppad`"),
    };
    let unwinds_to_funclet = |unwind: Option<Block>| {
        let holds = unwind.is_none_or(|to| pad_at(to).is_some_and(|pad| !matches!(pad, InstKind::LandingPad { .. })));
        ensure!(holds, EhPad, "`{opcode}` must unwind to a `catchswitch` or a `cleanuppad`");
        Ok(())
    };
    match data.kind {
        InstKind::Invoke { unwind, .. } => {
            ensure!(
                pad_at(unwind).is_some(),
                EhPad,
                "{} is unwound to, so must start with a pad",
                body.show_block(unwind)
            );
            Ok(())
        }
        InstKind::LandingPad { cleanup, ref clauses } => {
            ensure!(cleanup || !clauses.is_empty(), EhPad, "a `landingpad` needs `cleanup` or a clause");
            agrees(data.ty)
        }
        InstKind::Resume { value } => agrees(body.ty(value)),
        InstKind::CatchSwitch { parent, ref handlers, unwind } => {
            let is_handler = |&handler: &Block| matches!(pad_at(handler), Some(InstKind::CatchPad { .. }));
            let holds = !handlers.is_empty() && handlers.iter().all(is_handler);
            ensure!(holds, EhPad, "a `catchswitch` needs handlers, each of which starts with a `catchpad`");
            nested_in(parent).and_then(|()| unwinds_to_funclet(unwind))
        }
        InstKind::CatchPad { parent, .. } => {
            operand(parent, |kind| matches!(kind, InstKind::CatchSwitch { .. }), "a `catchswitch`")
        }
        InstKind::CleanupPad { parent, .. } => nested_in(parent),
        InstKind::CatchRet { pad, .. } => {
            operand(pad, |kind| matches!(kind, InstKind::CatchPad { .. }), "a `catchpad`")
        }
        InstKind::CleanupRet { pad, unwind } => {
            operand(pad, |kind| matches!(kind, InstKind::CleanupPad { .. }), "a `cleanuppad`")?;
            unwinds_to_funclet(unwind)
        }
        _ => Ok(()),
    }
}

fn check_edge_into_pad(body: BodyContext<'_>, terminator: Inst, block: Block, pad: Inst) -> Check {
    let (function, name) = (body.function, || body.show_block(block));
    let pad = &function[pad].kind;
    if let InstKind::CatchPad { parent, .. } = *pad {
        let holds = parent == Value::Inst(terminator)
            && matches!(function[terminator].kind, InstKind::CatchSwitch { unwind, .. } if unwind != Some(block));
        ensure!(
            holds,
            EhPad,
            "{} starts with a `catchpad`, so can be entered only as a handler of its `catchswitch`",
            name()
        );
        return Ok(());
    }
    let unwinds = match function[terminator].kind {
        InstKind::Invoke { normal, .. } => normal != block,
        InstKind::CatchSwitch { .. } | InstKind::CleanupRet { .. } => true,
        _ => false,
    };
    ensure!(unwinds, EhPad, "{} starts with a `{}`, so can be entered only by unwinding", name(), pad.opcode());
    Ok(())
}

/// The pad that `pad` is nested in; `None` is the function itself.
fn parent(body: BodyContext<'_>, pad: Inst) -> Option<Inst> {
    match body.function[pad].kind {
        InstKind::CatchSwitch { parent, .. }
        | InstKind::CatchPad { parent, .. }
        | InstKind::CleanupPad { parent, .. } => parent.as_inst(),
        _ => None,
    }
}

/// The pad that `inst` unwinds from, and the one it unwinds to. `None` is the function itself, and its caller.
fn unwind_edge(body: BodyContext<'_>, inst: Inst) -> Option<(Option<Inst>, Option<Inst>)> {
    let (from, to) = match body.function[inst].kind {
        InstKind::Invoke { ref call, unwind, .. } if !body.callee_name(call).starts_with(b"llvm.seh.") => {
            (body.bundle(call, "funclet").and_then(|pads| pads.first()?.as_inst()), Some(unwind))
        }
        InstKind::CleanupRet { pad, unwind } => (pad.as_inst(), unwind),
        // A `catchswitch` has no way to say that it does not unwind, so unwinding to the caller commits it to nothing.
        InstKind::CatchSwitch { unwind: Some(unwind), .. } => (Some(inst), Some(unwind)),
        _ => return None,
    };
    let to = to.and_then(|block| body.pad(block));
    to.is_none_or(|pad| body.function[pad].ty == Type::TOKEN).then_some((from, to))
}

fn check_funclets(verifier: &mut Verifier<'_>, body: BodyContext<'_>) {
    let function = body.function;
    let pads = || function.layout.blocks().filter_map(|block| body.pad(block));
    if let Some(pad) = find_cycle(pads(), |pad| parent(body, pad)) {
        verifier.report(function[pad].location, Err(fault!(EhFunclet, "the pad is nested within itself")));
        return;
    }
    let mut exits = FxHashMap::default();
    for inst in function.layout.blocks().filter_map(|block| function.terminator(block)) {
        if let Some((from, to)) = unwind_edge(body, inst) {
            verifier.report(function[inst].location, check_unwind(body, inst, from, to, &mut exits));
        }
    }
    let sibling = |pad| exits.get(&pad).copied().flatten().filter(|&to| parent(body, to) == parent(body, pad));
    if let Some(pad) = find_cycle(pads(), sibling) {
        verifier.report(function[pad].location, Err(fault!(EhFunclet, "pads cannot handle each other's exceptions")));
    }
}

/// Walks out of the pads that an unwind edge leaves, and records in `exits` where each of them unwinds to.
fn check_unwind(
    body: BodyContext<'_>,
    inst: Inst,
    from: Option<Inst>,
    to: Option<Inst>,
    exits: &mut FxHashMap<Inst, Option<Inst>>,
) -> Check {
    let enclosing = to.and_then(|to| parent(body, to));
    let is_return = matches!(body.function[inst].kind, InstKind::CleanupRet { .. });
    ensure!(!(is_return && from == enclosing), EhFunclet, "a `cleanupret` must leave its `cleanuppad`");
    let mut current = from;
    while current != enclosing {
        let pad = current.ok_or_else(|| {
            fault!(EhFunclet, "an unwind edge can enter only one pad, but this one enters a nested pad")
        })?;
        ensure!(Some(pad) != to, EhFunclet, "a pad cannot handle the exceptions raised within it");
        let (known, is_switch) = match body.function[pad].kind {
            InstKind::CatchSwitch { unwind, .. } => (Some(unwind.and_then(|block| body.pad(block))), true),
            _ => (exits.get(&pad).copied(), false),
        };
        ensure!(
            known.is_none_or(|known| known == to),
            EhFunclet,
            "all exits from {} must unwind to one place",
            body.show_inst(pad)
        );
        // An earlier edge has walked on from here, or the `catchswitch` will itself.
        if exits.insert(pad, to).is_some() || (is_switch && to.is_none()) {
            break;
        }
        current = parent(body, pad);
    }
    Ok(())
}

/// A pad on a cycle of `next`, if there is one.
fn find_cycle(pads: impl Iterator<Item = Inst>, next: impl Fn(Inst) -> Option<Inst>) -> Option<Inst> {
    let mut cleared = FxHashSet::default();
    for start in pads {
        let mut trail = FxHashSet::default();
        let mut chain = std::iter::successors(Some(start), |&pad| next(pad)).take_while(|pad| !cleared.contains(pad));
        if let Some(repeated) = chain.find(|&pad| !trail.insert(pad)) {
            return Some(repeated);
        }
        cleared.extend(trail);
    }
    None
}
