//! `llvm.experimental.gc.statepoint`, and the intrinsics that read its result and its relocated pointers.

use rustc_hash::FxHashMap;

use super::{Declarations, Site};
use crate::verify::types::{has_pointers, same_shape};
use crate::verify::{BodyContext, Check};
use crate::{AttributeKind, Call, ConstantKind, FunctionType, InstKind, MemoryEffects, Type, Value};

pub const STATEPOINT: &str = "llvm.experimental.gc.statepoint";

/// The wrapped call's arguments follow an id, a patch size, the callee, their count, and flags.
const FIRST_ARGUMENT: usize = 5;

impl Declarations {
    pub(super) fn check_statepoint_part(&mut self, site: Site<'_>) -> Check {
        match site.name {
            "experimental.gc.statepoint" => check_statepoint(site),
            "experimental.gc.result" => {
                let Some(statepoint) = statepoint_of(site.body, site.call.args[0])? else { return Ok(()) };
                let (found, wanted) = (site.result(), wrapped_type(site.body, statepoint)?.result);
                let show = |ty| site.body.show_type(ty);
                ensure!(
                    found == wanted,
                    Statepoint,
                    "`gc.result` gives {}, but the call returns {}",
                    show(found),
                    show(wanted)
                );
                Ok(())
            }
            "experimental.gc.relocate" => {
                ensure!(has_pointers(site.body.module, site.result()), Statepoint, "`gc.relocate` must give a pointer");
                let token = self.token_behind(site.body, site.call.args[0])?;
                statepoint_of(site.body, token)?.map_or(Ok(()), |statepoint| check_relocation(site, statepoint))
            }
            _ => Ok(()),
        }
    }

    /// On the exceptional path, a landing pad stands for the statepoint that unwinds to it.
    fn token_behind(&mut self, body: BodyContext<'_>, token: Value) -> Check<Value> {
        let function = body.function;
        let Some(pad) = token.as_inst().filter(|&pad| matches!(function[pad].kind, InstKind::LandingPad { .. })) else {
            return Ok(token);
        };
        let unwinders = self.unwinders.get_or_insert_with(|| {
            let mut unwinders = FxHashMap::default();
            for inst in function.layout.blocks().filter_map(|block| function.terminator(block)) {
                if let InstKind::Invoke { unwind, .. } = function[inst].kind {
                    unwinders.entry(unwind).and_modify(|only| *only = None).or_insert(Some(inst));
                }
            }
            unwinders
        });
        let invoke = function.layout.inst_block(pad).and_then(|block| *unwinders.get(&block)?);
        invoke.map(Value::Inst).ok_or_else(|| fault!(Statepoint, "a statepoint needs a landing pad of its own"))
    }
}

/// The statepoint that gave `token`. An undefined token is allowed, as dead code may have one.
fn statepoint_of<'m>(body: BodyContext<'m>, token: Value) -> Check<Option<&'m Call>> {
    if matches!(body.constant(token), Some(ConstantKind::Undef | ConstantKind::Poison)) {
        return Ok(None);
    }
    body.call_to(token, STATEPOINT)
        .map(Some)
        .ok_or_else(|| fault!(Statepoint, "the token does not come from a statepoint"))
}

fn wrapped_type<'m>(body: BodyContext<'m>, statepoint: &Call) -> Check<&'m FunctionType> {
    let ty = body.module[statepoint.attributes.param(2)].type_of(AttributeKind::ElementType);
    let missing = || fault!(Statepoint, "a statepoint's callee needs its function type as `elementtype`");
    ty.and_then(|ty| body.module.types.as_function(ty)).ok_or_else(missing)
}

fn check_statepoint(site: Site<'_>) -> Check {
    let Site { body, call, .. } = site;
    let module = body.module;
    let holds = module[call.attributes.function].memory() == MemoryEffects::ANY;
    ensure!(holds, Statepoint, "a statepoint reads and writes all memory, so cannot be limited by `memory`");
    ensure!(site.immediate(1) < 1 << 31, Statepoint, "a statepoint's number of patch bytes cannot be negative");
    ensure!(site.immediate(4) <= 3, Statepoint, "a statepoint's flags must be from 0 to 3");
    let (callee, count) = (wrapped_type(body, call)?, site.immediate(3) as usize);
    let holds = count == callee.params.len() || (callee.variadic && count > callee.params.len());
    ensure!(holds, Statepoint, "the statepoint passes {count} arguments to a function of {}", callee.params.len());
    ensure!(
        !callee.variadic || callee.result == Type::VOID,
        Statepoint,
        "a statepoint's variadic callee must return `void`"
    );
    let rest = call.args[FIRST_ARGUMENT..].split_at_checked(count);
    let Some((args, _)) = rest.filter(|(_, tail)| tail.len() == 2 && tail.iter().all(|&n| body.literal(n) == Some(0)))
    else {
        let fault = fault!(Statepoint, "a statepoint needs its {count} call arguments, and then exactly two zeros");
        return Err(Box::new(
            fault.with_help("other operands go in \"gc-live\", \"deopt\" and \"gc-transition\" bundles"),
        ));
    };
    for (index, (&arg, &wanted)) in args.iter().zip(&callee.params).enumerate() {
        let (found, show) = (body.ty(arg), |ty| body.show_type(ty));
        ensure!(found == wanted, Statepoint, "call argument {} is {}, not {}", index + 1, show(found), show(wanted));
    }
    Ok(())
}

fn check_relocation(site: Site<'_>, statepoint: &Call) -> Check {
    let (body, types) = (site.body, &site.body.module.types);
    let live = body.bundle(statepoint, "gc-live").unwrap_or(&statepoint.args);
    let pointer = |position: usize| -> Check<Type> {
        let index = site.immediate(position);
        let missing =
            || fault!(Statepoint, "the statepoint has {} live pointers, so none has the index {index}", live.len());
        let ty = body.ty(*live.get(index as usize).ok_or_else(missing)?);
        // Any address space will do, as it did up to LLVM 14. Later releases ask the function's strategy.
        let is_pointer = has_pointers(body.module, ty);
        ensure!(is_pointer, Statepoint, "live value {index} is {}, which is no pointer", body.show_type(ty));
        Ok(ty)
    };
    let (_base, derived, result) = (pointer(1)?, pointer(2)?, site.result());
    let holds = types.scalar(derived) == types.scalar(result) && same_shape(body.module, derived, result);
    ensure!(
        holds,
        Statepoint,
        "`gc.relocate` gives {}, but relocates {}",
        body.show_type(result),
        body.show_type(derived)
    );
    Ok(())
}
