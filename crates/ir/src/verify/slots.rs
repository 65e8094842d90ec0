//! Values that only certain instructions may use: `swifterror` slots, argument memory, and the tokens of calls.

use rustc_hash::FxHashMap;

use super::intrinsics::statepoints::STATEPOINT;
use super::types::is_pointer;
use super::{BodyContext, Check, Verifier};
use crate::AttributeKind as Kind;
use crate::{Call, Flags, Inst, InstKind, TailKind, Value};

const SETUP: &str = "llvm.call.preallocated.setup";

fn is_swifterror(body: BodyContext<'_>, value: Value) -> bool {
    match value {
        Value::Param(index) => body.module[body.function.attributes.param(index as usize)].has(Kind::SwiftError),
        _ => matches!(body.definition(value), Some(InstKind::Alloca { swifterror: true, .. })),
    }
}

/// Checks that those of the `fixed` arguments that have special attributes come from where these say.
pub(super) fn check_arguments(body: BodyContext<'_>, call: &Call, fixed: usize) -> Check {
    for (index, &arg) in
        call.args.iter().enumerate().take(fixed).filter(|&(_, &arg)| is_pointer(body.module, body.ty(arg)))
    {
        let has = |kind| body.argument_has(call, index, kind);
        if has(Kind::SwiftError) {
            let holds = is_swifterror(body, body.strip_casts(arg));
            ensure!(holds, SwiftError, "a `swifterror` argument must be a `swifterror` parameter or `alloca`");
        }
        if has(Kind::InAlloca) {
            let base = match arg.as_inst().map(|inst| &body.function[inst]) {
                Some(data) if data.flags.contains(Flags::INBOUNDS) => data.kind.operands()[0],
                _ => arg,
            };
            let is_plain =
                matches!(body.definition(body.strip_casts(base)), Some(InstKind::Alloca { inalloca: false, .. }));
            ensure!(!is_plain, ArgumentMemory, "the `alloca` of an `inalloca` argument must be marked `inalloca`");
        }
        if has(Kind::Preallocated) {
            let holds = body.bundle(call, "preallocated").is_some() != (call.tail == Some(TailKind::MustTail));
            ensure!(
                holds,
                ArgumentMemory,
                "a `preallocated` argument needs either a \"preallocated\" bundle or `musttail`"
            );
        }
    }
    Ok(())
}

pub(super) fn check_swifterror_uses(verifier: &mut Verifier<'_>, body: BodyContext<'_>) {
    for inst in body.function.layout.insts() {
        let data = &body.function[inst];
        let is_slot = |value: &Value| is_swifterror(body, *value);
        let holds = match &data.kind {
            InstKind::Load { .. } => true,
            InstKind::Store { value, .. } => !is_slot(value),
            InstKind::Call { call } | InstKind::Invoke { call, .. } => call
                .args
                .iter()
                .enumerate()
                .all(|(index, arg)| !is_slot(arg) || body.argument_has(call, index, Kind::SwiftError)),
            other => !other.operands().iter().any(is_slot),
        };
        if !holds {
            let fault =
                fault!(SwiftError, "a `swifterror` slot can only be loaded, stored to, or passed as `swifterror`");
            verifier.report(data.location, Err(fault));
        }
    }
}

/// Checks the users of each statepoint and of each `llvm.call.preallocated.setup`.
pub(super) fn check_token_uses(verifier: &mut Verifier<'_>, body: BodyContext<'_>) {
    let mut consumers = FxHashMap::default();
    for inst in body.function.layout.insts() {
        let data = &body.function[inst];
        data.kind.for_each_operand(|token| {
            if let Some(setup) = body.call_to(token, SETUP) {
                let earlier = consumers.entry(token).or_default();
                verifier.report(data.location, check_setup_use(body, inst, token, setup, earlier));
            } else if body.call_to(token, STATEPOINT).is_some() {
                let projections = ["llvm.experimental.gc.result", "llvm.experimental.gc.relocate"];
                if projections.iter().all(|name| body.call_to(inst.into(), name).is_none()) {
                    let fault = fault!(Statepoint, "only `gc.result` and `gc.relocate` can use a statepoint's token");
                    verifier.report(data.location, Err(fault));
                }
            }
        });
    }
}

fn check_setup_use(body: BodyContext<'_>, user: Inst, token: Value, setup: &Call, consumed: &mut bool) -> Check {
    let not_a_call = || fault!(ArgumentMemory, "only calls can use the token of `{SETUP}`");
    let call = body.function[user].kind.as_call().ok_or_else(not_a_call)?;
    let count = setup.args.first().and_then(|&count| body.literal(count)).unwrap_or(0);
    match body.callee_name(call) {
        b"llvm.call.preallocated.teardown" => {}
        b"llvm.call.preallocated.arg" => {
            let holds = call.args.get(1).and_then(|&index| body.literal(index)).is_some_and(|index| index < count);
            ensure!(holds, ArgumentMemory, "the index must be below {count}, the number of arguments that were set up");
        }
        _ => {
            let holds = body.bundle(call, "preallocated") == Some(&[token]);
            ensure!(
                holds,
                ArgumentMemory,
                "a call can take the token of `{SETUP}` only in its \"preallocated\" bundle"
            );
            ensure!(!std::mem::replace(consumed, true), ArgumentMemory, "only one call can use what `{SETUP}` set up");
            let given =
                (0..call.args.len()).filter(|&index| body.argument_has(call, index, Kind::Preallocated)).count();
            let holds = given > 0 && given as u64 == count;
            ensure!(holds, ArgumentMemory, "the call has {given} `preallocated` arguments, but {count} were set up");
        }
    }
    Ok(())
}
