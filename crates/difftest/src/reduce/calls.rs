//! Edits that change a function together with its calls.

use llvet_ir::{Block, Call, Constant, Function, Global, Inst, InstData, InstKind, Module, Name, Param, Type, Value};
use rustc_hash::FxHashMap;

use crate::program::edit_instructions;

/// Adds a parameter that stands for `inst`, and for which every call passes `value`.
pub(super) fn add_parameter(module: &mut Module, global: Global, inst: Inst, value: Constant) -> Value {
    let mut index = 0;
    module.edit_function(global, |_, function| {
        index = function.params.len();
        function.params.push(Param { ty: function[inst].ty, name: function[inst].name });
    });
    retype(module, global, |call| call.args.insert(index.min(call.args.len()), value.into()));
    Value::Param(index as u32)
}

/// Removes a parameter, and puts `value`, or else zero, in its place.
pub(super) fn remove_parameter(module: &mut Module, global: Global, index: u32, value: Option<Constant>) {
    module.edit_function(global, |module, function| {
        let removed = function.params.remove(index as usize);
        let value = value.unwrap_or_else(|| module.zero(removed.ty));
        function.attributes.remove_param(index as usize);
        function.map_values(|operand| match operand {
            Value::Param(other) if other == index => value.into(),
            Value::Param(other) if other > index => Value::Param(other - 1),
            _ => operand,
        });
    });
    retype(module, global, |call| {
        call.attributes.remove_param(index as usize);
        if (index as usize) < call.args.len() {
            call.args.remove(index as usize);
        }
    });
}

/// Gives a function the type that its parameters now make, and passes each direct call of it to `adjust`.
fn retype(module: &mut Module, global: Global, mut adjust: impl FnMut(&mut Call)) {
    let retyped = module.edit_function(global, |module, function| {
        let params: Vec<_> = function.params.iter().map(|param| param.ty).collect();
        function.ty = module.types.function(function.result, &params, function.variadic);
        function.ty
    });
    let callee = Value::Constant(module.address_of(global));
    edit_instructions(module, |inst| {
        if let Some((call, ty)) = inst.kind.as_call_mut().filter(|call| call.callee == callee).zip(retyped) {
            call.ty = ty;
            adjust(call);
        }
    });
}

/// Puts a copy of the callee's body in place of the call `site`.
pub(super) fn inline(module: &mut Module, caller: &mut Function, site: Inst) {
    let InstKind::Call { call } = caller[site].kind.clone() else { return };
    let callee = module.direct_callee(&call).and_then(|callee| module.function(callee));
    let Some(callee) = callee.filter(|callee| callee.ty == call.ty) else { return };
    let (Some(entry), Some(block), Some(next)) =
        (callee.layout.entry(), caller.layout.inst_block(site), caller.layout.next_inst(site))
    else {
        return;
    };
    let after = caller.split_block(next, Name::None);
    let mut blocks: FxHashMap<Block, Block> = FxHashMap::default();
    let mut insts: FxHashMap<Inst, Inst> = FxHashMap::default();
    for original in callee.layout.blocks() {
        let copy = caller.blocks.push(callee[original]);
        caller.layout.insert_block_before(copy, after);
        blocks.insert(original, copy);
        for inst in callee.layout.block_insts(original) {
            let data = InstData { debug_records: Vec::new(), ..callee[inst].clone() };
            insts.insert(inst, caller.append_inst(copy, data));
        }
    }
    let mut results = Vec::new();
    for inst in callee.layout.insts() {
        let (copy, from) = (insts[&inst], callee.layout.inst_block(inst).map(|block| blocks[&block]));
        let kind = &mut caller[copy].kind;
        kind.for_each_successor_mut(|target| *target = blocks[target]);
        kind.for_each_operand_mut(|operand| match *operand {
            Value::Inst(inst) => *operand = insts[&inst].into(),
            Value::Param(index) => *operand = call.args[index as usize],
            _ => {}
        });
        match kind {
            InstKind::Phi { incoming } => incoming.iter_mut().for_each(|(_, from)| *from = blocks[from]),
            InstKind::Call { call } => call.tail = None,
            InstKind::Ret { value } => {
                results.extend(value.zip(from));
                *kind = InstKind::Br { target: after };
            }
            _ => {}
        }
    }
    if let Some(branch) = caller.terminator(block) {
        caller[branch].kind = InstKind::Br { target: blocks[&entry] };
    }
    caller.layout.remove_inst(site);
    if let [(result, _)] = results[..] {
        caller.replace_uses(site.into(), result);
    } else if caller[site].ty != Type::VOID {
        caller[site] = InstData::new(InstKind::Phi { incoming: results }, caller[site].ty);
        caller.layout.insert_inst_before(site, next);
    }
}
