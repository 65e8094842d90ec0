//! Convergence control tokens (LLVM's "Convergent Operation Semantics", static rules).

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{BodyContext, Check, Verifier};
use crate::analysis::{Cfg, DominatorTree};
use crate::{AttributeKind, Block, Call, Inst, Value};

const PREFIX: &str = "llvm.experimental.convergence.";

/// Which of the three intrinsics a call is: `entry`, `anchor`, `loop`, or none.
fn role<'m>(body: BodyContext<'m>, call: &Call) -> &'m [u8] {
    body.callee_name(call).strip_prefix(PREFIX.as_bytes()).unwrap_or_default()
}

pub(super) fn check_convergence<'m>(
    verifier: &mut Verifier<'_>,
    body: BodyContext<'m>,
    cfg: &Cfg,
    dominators: &DominatorTree,
) {
    let function = body.function;
    let calls =
        |block| function.layout.block_insts(block).filter_map(|inst| Some((inst, function[inst].kind.as_call()?)));
    let faults_before = verifier.findings.len();
    let mut controlled = None;
    for block in function.layout.blocks() {
        let mut is_first = true;
        for (inst, call) in calls(block) {
            verifier.report(function[inst].location, check_call(body, block, call, &mut is_first, &mut controlled));
        }
    }
    if controlled != Some(true) || verifier.findings.len() > faults_before {
        return;
    }
    // The regions open on entry to a block, outermost first: those that all its predecessors so far leave open.
    let mut open_at: SecondaryMap<Block, Option<Vec<Inst>>> = SecondaryMap::new();
    let mut cycles = FxHashMap::default();
    for block in cfg.reverse_postorder() {
        let mut open = open_at[block].take().unwrap_or_default();
        for (inst, call) in calls(block) {
            if let Some(&[Value::Inst(token)]) = body.bundle(call, "convergencectrl") {
                let home = function.layout.inst_block(token).unwrap_or(block);
                let in_cycle = *cycles.entry((home, block)).or_insert_with(|| is_on_cycle(cfg, block, home));
                let is_header = cfg.predecessors(block).iter().any(|&from| dominators.dominates(block, from));
                let is_heart = role(body, call) == b"loop" && is_header;
                verifier.report(function[inst].location, check_token_use(&mut open, token, in_cycle && !is_heart));
            }
            open.extend((!role(body, call).is_empty()).then_some(inst));
        }
        for &next in cfg.successors(block) {
            let common = open_at[next].get_or_insert_with(|| open.clone());
            common.retain(|token| open.contains(token));
        }
    }
}

fn check_call<'m>(
    body: BodyContext<'m>,
    block: Block,
    call: &'m Call,
    is_first: &mut bool,
    controlled: &mut Option<bool>,
) -> Check {
    let (role, token) = (role(body, call), body.bundle(call, "convergencectrl"));
    if let Some(operands) = token {
        let holds = matches!(*operands, [token] if body.call_to(token, PREFIX).is_some());
        ensure!(holds, Convergence, "a \"convergencectrl\" bundle needs one token, from a convergence intrinsic");
    }
    if role.is_empty() && !body.call_has(call, AttributeKind::Convergent) {
        return Ok(());
    }
    let was_first = std::mem::take(is_first);
    if role == b"entry" {
        let is_convergent = body.module[body.function.attributes.function].has(AttributeKind::Convergent);
        let holds = is_convergent && body.function.layout.entry() == Some(block);
        ensure!(holds, Convergence, "`{PREFIX}entry` must be in the entry block of a `convergent` function");
    }
    if !role.is_empty() {
        ensure!(
            was_first || role == b"anchor",
            Convergence,
            "this must be the first convergent operation of its block"
        );
        ensure!(
            token.is_some() == (role == b"loop"),
            Convergence,
            "of the convergence intrinsics, just `loop` takes a token"
        );
    }
    let has_control = token.is_some() || !role.is_empty();
    let holds = *controlled.get_or_insert(has_control) == has_control;
    ensure!(holds, Convergence, "either all of a function's convergent operations have tokens, or none has");
    Ok(())
}

fn check_token_use(open: &mut Vec<Inst>, token: Inst, enters_cycle: bool) -> Check {
    let not_nested = || fault!(Convergence, "the token's region overlaps another without nesting in it");
    open.truncate(open.iter().rposition(|&other| other == token).ok_or_else(not_nested)? + 1);
    ensure!(!enters_cycle, Convergence, "a token from outside a loop can be used only by `{PREFIX}loop` in its header");
    Ok(())
}

/// Whether `block` can be reached from itself without passing `home`, which dominates it.
fn is_on_cycle(cfg: &Cfg, block: Block, home: Block) -> bool {
    let mut seen = EntitySet::new();
    let mut pending = vec![block];
    while let Some(next) = pending.pop().filter(|_| block != home) {
        pending.extend(cfg.predecessors(next).iter().filter(|&&from| from != home && seen.insert(from)));
    }
    seen.contains(block)
}
