//! Up to LLVM 11, a statepoint listed its transition, deoptimisation and live values among its arguments.

use rustc_hash::FxHashMap;

use crate::{Bundle, Call, Function, Inst, InstKind, Module, Type, Value};

/// The arguments before those that are passed to the target.
const FIXED_ARGUMENTS: usize = 5;

/// Moves those values into bundles, and makes each `gc.relocate` count from the first live value.
pub(super) fn use_bundles(module: &mut Module, function: &mut Function, statepoints: &[Inst]) {
    let mut first_live = FxHashMap::<Value, usize>::default();
    for &inst in statepoints {
        let Some(first) = function[inst].kind.as_call_mut().and_then(|call| move_arguments(module, call)) else {
            continue;
        };
        first_live.insert(inst.into(), first);
        // On the exceptional path, the landing pad stands for the statepoint.
        if let InstKind::Invoke { unwind, .. } = function[inst].kind {
            first_live.extend(function.first_non_phi(unwind).map(|pad| (pad.into(), first)));
        }
    }
    if first_live.is_empty() {
        return;
    }
    for inst in function.layout.insts() {
        let Some(call) = function.insts[inst].kind.as_call_mut().filter(|call| call.args.len() == 3) else { continue };
        let relocates = |callee| module.global_name(callee).starts_with("llvm.experimental.gc.relocate");
        let Some(&first) = first_live.get(&call.args[0]).filter(|_| module.direct_callee(call).is_some_and(relocates))
        else {
            continue;
        };
        for arg in &mut call.args[1..] {
            if let Some(index) = count(module, Some(arg)) {
                *arg = module.int(Type::I32, index as i128 - first as i128).into();
            }
        }
    }
}

fn count(module: &Module, arg: Option<&Value>) -> Option<usize> {
    let constant = arg?.as_constant().filter(|&constant| module[constant].ty == Type::I32)?;
    module.as_u64(constant).map(|count| count as usize)
}

/// Returns the old position of the first live value, if there were any.
fn move_arguments(module: &mut Module, call: &mut Call) -> Option<usize> {
    let transition = FIXED_ARGUMENTS + count(module, call.args.get(3))?;
    let deopt = transition + 1 + count(module, call.args.get(transition))?;
    let live = deopt + 1 + count(module, call.args.get(deopt))?;
    let has_live = !call.args.get(live..)?.is_empty();
    let lists =
        [("gc-transition", transition + 1..deopt), ("deopt", deopt + 1..live), ("gc-live", live..call.args.len())];
    for (tag, range) in lists.into_iter().filter(|(_, range)| !range.is_empty()) {
        call.bundles.push(Bundle { tag: module.symbols.intern(tag), args: call.args[range].to_vec() });
    }
    call.args.truncate(transition);
    call.args.extend([Value::from(module.int(Type::I32, 0)); 2]);
    call.attributes.params.truncate(transition);
    has_live.then_some(live)
}
