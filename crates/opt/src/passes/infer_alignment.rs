//! `infer-alignment`: raises the alignment of each load and store to that of its address.
//!
//! An access whose address is poison is undefined anyway, so facts that hold only of other values may be used.

use llvet_ir::InstKind;
use llvet_semantics::decoded::MemoryOperation;

use crate::analysis::conditions::Conditions;
use crate::analysis::values::Values;
use crate::body::Body;

pub(super) fn run(body: &mut Body) {
    let flow = body.flow();
    for &block in &flow.order {
        let conditions = Conditions::of_block(body, &flow, block);
        for inst in body.insts_of(&[block]) {
            if !matches!(body[inst].kind, InstKind::Load { .. } | InstKind::Store { .. }) {
                continue;
            }
            let Some(MemoryOperation { pointer, align: stated, .. }) =
                MemoryOperation::of(body.module, body.function(), inst)
            else {
                continue;
            };
            let values = Values { body, flow: &flow, conditions: &conditions };
            let known = body.alignment(pointer, |index| values.fact(index).map_or(0, |it| it.bits.trailing_zeros()));
            if known > stated {
                body.edit(inst, |data| {
                    if let InstKind::Load { align, .. } | InstKind::Store { align, .. } = &mut data.kind {
                        *align = Some(known);
                    }
                });
            }
        }
    }
}
