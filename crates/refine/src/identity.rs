//! Telling that a function is the same in two modules, so that a pipeline did not touch it.

use llvet_ir::{Block, Canonical, EntityRef, Function, Inst, InstData, InstKind, Module, Value};
use llvet_semantics::decoded::{MemoryOperation, alloca_align};
use rustc_hash::FxHashMap;

use crate::FunctionRef;
use crate::encode::reachable_globals;
use crate::globals::{Pair, is_intrinsic_function, namesake};

/// Whether the two have the same instructions, attributes and metadata. Names and debug information do not count.
pub fn is_unchanged(source: FunctionRef<'_>, target: FunctionRef<'_>) -> bool {
    let Some((before, after)) = source.0.function(source.1).zip(target.0.function(target.1)) else { return false };
    let [old, new] = Canonical::pair([source.0, target.0]);
    let header = |ids: &Canonical<'_>, function: &Function| {
        let constants = [function.prefix, function.prologue, function.personality];
        (
            (ids.of_type(function.ty), function.convention, ids.of_attributes(&function.attributes)),
            (function.gc.map(|name| ids.of_symbol(name)), constants.map(|it| it.map(|it| ids.of_constant(it)))),
        )
    };
    header(&old, before) == header(&new, after) && body(source.0, &old, before).eq(body(target.0, &new, after))
}

/// Whether the two are [unchanged](is_unchanged), and so is all that they reach.
pub fn is_identical(source: FunctionRef<'_>, target: FunctionRef<'_>) -> bool {
    if !is_unchanged(source, target) {
        return false;
    }
    let (pair, reached) = (Pair::new([source.0, target.0]), reachable_globals(source));
    std::ptr::eq(source.0, target.0)
        || source.0.data_layout() == target.0.data_layout()
            && pair.merged_global(&reachable_globals(target)).is_none()
            && reached.into_iter().filter(|&global| !is_intrinsic_function(source.0, global)).all(|global| {
                namesake(source.0, global, target.0).is_some_and(|twin| {
                    pair.change_in_use([global, twin]).is_none()
                        && (source.0.function(global).is_none() || is_unchanged((source.0, global), (target.0, twin)))
                })
            })
}

/// The instructions in common ids, with each local value and block numbered by its position.
fn body<'a>(module: &'a Module, ids: &'a Canonical<'_>, function: &'a Function) -> impl Iterator<Item = InstData> + 'a {
    let blocks: FxHashMap<Block, Block> = function.layout.blocks().zip((0..).map(Block::new)).collect();
    let insts: FxHashMap<Inst, Inst> = function.layout.insts().zip((0..).map(Inst::new)).collect();
    function.layout.insts().map(move |inst| {
        let mut data = ids.of_instruction(&function[inst]);
        data.kind.for_each_successor_mut(|block| *block = blocks[block]);
        data.kind.for_each_operand_mut(|operand| {
            if let Value::Inst(inst) = operand {
                *inst = insts[inst];
            }
        });
        match (&mut data.kind, &function[inst].kind) {
            (InstKind::Phi { incoming }, _) => incoming.iter_mut().for_each(|(_, block)| *block = blocks[block]),
            // `opt` writes out the usual alignments.
            (InstKind::Alloca { align, .. }, &InstKind::Alloca { allocated, .. }) => {
                *align = Some(alloca_align(module, allocated, *align));
            }
            (
                InstKind::Load { align, .. }
                | InstKind::Store { align, .. }
                | InstKind::AtomicRmw { align, .. }
                | InstKind::CmpXchg { align, .. },
                _,
            ) => *align = MemoryOperation::of(module, function, inst).map(|operation| operation.align),
            _ => {}
        }
        data
    })
}
