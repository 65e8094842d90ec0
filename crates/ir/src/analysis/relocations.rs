//! Which live value of which statepoint each `gc.relocate` stands for. The function must be valid.

use rustc_hash::FxHashMap;

use crate::upgrade::suffixes;
use crate::verify::intrinsics::statepoints::STATEPOINT;
use crate::{Function, Inst, InstKind, Module, Value};

pub(crate) const RELOCATE: &str = "llvm.experimental.gc.relocate";

pub(crate) fn calls(module: &Module, function: &Function, inst: Inst, intrinsic: &str) -> bool {
    let callee = function[inst].kind.as_call().and_then(|call| module.direct_callee(call));
    callee.is_some_and(|callee| suffixes(&module.global_name(callee), intrinsic).is_some())
}

/// A call of `gc.relocate`.
pub(crate) struct Relocation {
    pub inst: Inst,
    /// `None` if its token is undefined, as in dead code.
    pub statepoint: Option<Inst>,
    /// The positions of the base and the derived pointer among the live values.
    pub indices: [usize; 2],
}

pub(crate) fn relocations(module: &Module, function: &Function) -> Vec<Relocation> {
    let mut statepoints = FxHashMap::<Value, Inst>::default();
    for inst in function.layout.insts().filter(|&inst| calls(module, function, inst, STATEPOINT)) {
        statepoints.insert(inst.into(), inst);
        // On the exceptional path, the landing pad stands for the statepoint.
        if let InstKind::Invoke { unwind, .. } = function[inst].kind {
            statepoints.extend(function.first_non_phi(unwind).map(|pad| (pad.into(), inst)));
        }
    }
    let relocation = |inst: Inst| {
        let &[token, base, derived] = &function[inst].kind.as_call()?.args[..] else { return None };
        let index = |value: Value| Some(module.as_u64(value.as_constant()?)? as usize);
        Some(Relocation {
            inst,
            statepoint: statepoints.get(&token).copied(),
            indices: [index(base)?, index(derived)?],
        })
    };
    function.layout.insts().filter(|&inst| calls(module, function, inst, RELOCATE)).filter_map(relocation).collect()
}

/// For each `gc.relocate`, the pointer that it takes and the one that it gives.
///
/// Outside the collected address space, only this shows that a front end takes a pointer for its collector's.
pub fn relocated_pointers(module: &Module, function: &Function) -> Vec<[Value; 2]> {
    let pair = |Relocation { inst, statepoint, indices: [_, derived] }| {
        let call = function[statepoint?].kind.as_call()?;
        let bundle = call.bundles.iter().find(|bundle| &module[bundle.tag] == b"gc-live");
        Some([*bundle.map_or(&call.args, |bundle| &bundle.args).get(derived)?, inst.into()])
    };
    relocations(module, function).into_iter().filter_map(pair).collect()
}
