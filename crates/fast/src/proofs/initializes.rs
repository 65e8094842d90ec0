//! The bytes that a function's entry block writes through a parameter before it does anything else with it.

use std::ops::Range;

use llvet_ir::{Function, Inst, InstKind};
use llvet_machine::engine::{Operand, Program};
use llvet_semantics::decoded::{BulkForm, Effect, GepOffset, gep_offsets};
use rustc_hash::FxHashMap;

use super::roots::{ValueRoots, param_bit};

/// For each parameter that has `initializes`: those offsets, as sorted ranges that do not touch.
pub(super) fn written_at_entry(
    program: &Program<'_>,
    function: &Function,
    roots: &ValueRoots<'_>,
) -> FxHashMap<u32, Vec<Range<i64>>> {
    let has_initializes = |&index: &u32| {
        !program.param_contract(function.attributes.param(index as usize)).pointer.initializes.is_empty()
    };
    let params = (0..function.params.len() as u32).filter(has_initializes);
    params.map(|index| (index, merged(first_writes(program, function, roots, index)))).collect()
}

fn first_writes(program: &Program<'_>, function: &Function, roots: &ValueRoots<'_>, param: u32) -> Vec<Range<i64>> {
    let module = program.module;
    let (Some(bit), Some(entry)) = (param_bit(module, function, param), function.layout.blocks().next()) else {
        return Vec::new();
    };
    let is_based = |operand| roots.of(operand) & bit != 0;
    let mut offsets = FxHashMap::from_iter([(Operand::Param(param), 0i64)]);
    let mut written = Vec::new();
    for inst in function.layout.block_insts(entry) {
        let kind = &function[inst].kind;
        if let InstKind::Gep { source, base, indices } = kind {
            let add = |sum: i64, step| if let GepOffset::Fixed(step) = step { sum.checked_add(step) } else { None };
            let from =
                |&start: &i64| gep_offsets(module, *source, indices.iter().copied())?.into_iter().try_fold(start, add);
            if let Some(offset) = offsets.get(base).and_then(from) {
                offsets.insert(inst.into(), offset);
            }
        } else if let Some((pointer, length, _)) = ordinary_write(program, function, inst).filter(|it| !is_based(it.2))
        {
            written.extend(offsets.get(&pointer).map(|&start| start..start.saturating_add_unsigned(length)));
        } else if kind.operands().into_iter().any(is_based) {
            break;
        }
    }
    written
}

/// Where an instruction writes, how many bytes at least, and its value or source. It is neither volatile nor atomic.
fn ordinary_write(program: &Program<'_>, function: &Function, inst: Inst) -> Option<(Operand, u64, Operand)> {
    let (module, kind) = (program.module, &function[inst].kind);
    match (kind, program.effect_of(kind)) {
        (&InstKind::Store { value, pointer, volatile: false, atomic: None, .. }, _) => {
            let layout = module.layout_of(module.type_of(function, value)).filter(|layout| !layout.scalable)?;
            Some((pointer, layout.store_size, value))
        }
        (InstKind::Call { call }, Some(Effect::MemSet(form) | Effect::MemCopy(form) | Effect::MemMove(form)))
            if form != BulkForm::ElementAtomic && !form.is_volatile(module, call) =>
        {
            let length = call.args[2].as_constant().and_then(|length| module.as_u64(length));
            Some((call.args[0], length.unwrap_or(0), call.args[1]))
        }
        _ => None,
    }
}

fn merged(mut ranges: Vec<Range<i64>>) -> Vec<Range<i64>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}
