//! Statepoints as each release takes them.
//!
//! LLVM 10 has no bundles for them, and lists everything among the arguments. From LLVM 15 on, the usual strategies
//! relocate only address space 1, so a pointer of address space 0 is cast to that and back.

use rustc_hash::FxHashMap;

use super::Release;
use crate::analysis::relocations::{RELOCATE, Relocation, calls, relocations};
use crate::upgrade::declare;
use crate::verify::intrinsics::statepoints::STATEPOINT;
use crate::{
    Call, CastOp, Error, ErrorKind, Function, GlobalData, GlobalKind, Inst, InstData, InstKind, Module, Name, Type,
    Value,
};

/// The position of the wrapped call's callee. The count of its arguments follows.
pub(super) const CALLEE: usize = 2;
/// The position of the wrapped call's first argument.
pub(super) const FIRST_ARGUMENT: usize = 5;

const COLLECTED_SPACE: u32 = 1;

pub(super) fn has_statepoints(module: &Module) -> bool {
    let has_one = |function: &Function| function.layout.insts().any(|inst| calls(module, function, inst, STATEPOINT));
    module.functions().any(|(_, function)| function.gc.is_some() && has_one(function))
}

/// Whether `module` relocates pointers that its strategy collects only up to LLVM 14.
///
/// [`print`](crate::print) writes those as they are, and [`print_for`](crate::print_for) as a later release needs them.
pub fn relocates_plain_pointers(module: &Module) -> bool {
    let has_one = |function: &Function| {
        let relocations = relocations(module, function);
        relocations.iter().any(|it| !is_collected(module, function[it.inst].ty))
    };
    module.functions().any(|(_, function)| keeps_to_one_space(module, function) && has_one(function))
}

fn keeps_to_one_space(module: &Module, function: &Function) -> bool {
    function.gc.is_some_and(|name| matches!(&module[name], b"statepoint-example" | b"coreclr"))
}

fn is_collected(module: &Module, ty: Type) -> bool {
    module.types.address_space(module.types.scalar(ty)) == Some(COLLECTED_SPACE)
}

pub(super) fn rewrite(module: &mut Module, function: &mut Function, release: Release) -> Result<(), Error> {
    if function.gc.is_none() {
        return Ok(());
    }
    if release.before(11) {
        return list_inline(module, function, release);
    }
    if !release.before(15) && keeps_to_one_space(module, function) {
        for relocation in relocations(module, function) {
            move_to_collected_space(module, function, &relocation).ok_or_else(|| {
                let message =
                    format!("LLVM {release} relocates only address space 1, and this pointer cannot go there");
                Error::new(ErrorKind::Release, function[relocation.inst].location, message)
            })?;
        }
    }
    Ok(())
}

fn call_mut(function: &mut Function, inst: Inst) -> &mut Call {
    function[inst].kind.as_call_mut().expect("it was found as a call")
}

/// Moves the bundles to the arguments, and makes each `gc.relocate` count from the first argument.
fn list_inline(module: &mut Module, function: &mut Function, release: Release) -> Result<(), Error> {
    let relocations = relocations(module, function);
    let mut first_live = FxHashMap::default();
    let statepoints: Vec<_> =
        function.layout.insts().filter(|&inst| calls(module, function, inst, STATEPOINT)).collect();
    for inst in statepoints {
        let call = call_mut(function, inst);
        let mut take = |tag: &str| {
            let position = call.bundles.iter().position(|bundle| &module[bundle.tag] == tag.as_bytes())?;
            Some(call.bundles.remove(position).args)
        };
        let (transition, deopt, live) = (take("gc-transition"), take("deopt"), take("gc-live"));
        // The two zeros at the end are the lengths of the first two lists.
        call.args.truncate(call.args.len() - 2);
        for list in [transition, deopt].map(Option::unwrap_or_default) {
            call.args.push(module.int(Type::I32, list.len() as i128).into());
            call.args.extend(list);
        }
        first_live.extend(live.is_some().then_some((inst, call.args.len())));
        call.args.extend(live.unwrap_or_default());
    }
    for Relocation { inst, statepoint, indices } in relocations {
        let Some(&first) = statepoint.and_then(|statepoint| first_live.get(&statepoint)) else {
            return release.require(11, function[inst].location, || "a relocation of no live value".to_owned());
        };
        let indices = indices.map(|index| Value::from(module.int(Type::I32, (first + index) as i128)));
        call_mut(function, inst).args[1..].copy_from_slice(&indices);
    }
    Ok(())
}

/// The type in the collected address space that holds any value of `ty` unchanged, if there is one.
fn collected_type(module: &mut Module, ty: Type) -> Option<Type> {
    let layout = module.data_layout();
    let fits = module.types.scalar(ty) == Type::PTR && layout.pointer(0) == layout.pointer(COLLECTED_SPACE);
    let pointer = module.types.pointer(COLLECTED_SPACE);
    fits.then(|| module.types.with_shape_of(ty, pointer))
}

fn move_to_collected_space(module: &mut Module, function: &mut Function, relocation: &Relocation) -> Option<()> {
    let cast = |value| InstKind::Cast { op: CastOp::AddrSpaceCast, value };
    if let Some(statepoint) = relocation.statepoint {
        let call = function[statepoint].kind.as_call()?;
        let bundle = call.bundles.iter().position(|bundle| &module[bundle.tag] == b"gc-live");
        for index in relocation.indices {
            let call = call_mut(function, statepoint);
            let value = bundle.map_or(&call.args, |bundle| &call.bundles[bundle].args)[index];
            let ty = module.type_of(function, value);
            if !is_collected(module, ty) {
                let moved = function.insert_before(statepoint, InstData::new(cast(value), collected_type(module, ty)?));
                call_mut(function, statepoint).bundles[bundle?].args[index] = moved.into();
            }
        }
    }
    let inst = relocation.inst;
    if is_collected(module, function[inst].ty) {
        return Some(());
    }
    let result = collected_type(module, function[inst].ty)?;
    let ty = module.types.function(result, &[Type::TOKEN, Type::I32, Type::I32], false);
    let lanes =
        module.types.lanes(result).map(|(lanes, scalable)| format!("{}v{lanes}", if scalable { "nx" } else { "" }));
    let name = module.name(&format!("{RELOCATE}.{}p{COLLECTED_SPACE}", lanes.unwrap_or_default()));
    let callee =
        declare(module, GlobalData::new(name, GlobalKind::Function(Box::new(Function::new(&module.types, ty)))));

    let moved = InstData { ty: result, name: Name::None, debug_records: Vec::new(), ..function[inst].clone() };
    let moved = function.insert_before(inst, moved);
    let call = call_mut(function, moved);
    (call.callee, call.ty) = (module.address_of(callee).into(), ty);
    function[inst].kind = cast(moved.into());
    function[inst].attachments.0.retain(|entry| entry.0 == crate::Symbol::DBG);
    Some(())
}
