//! Whether an instruction may run where it did not before, and what it must then stop claiming.

use std::cell::OnceCell;

use llvet_ir::{Attribute, BinaryOp, Inst, InstKind, Linkage, Value};
use llvet_semantics::decoded::access_align;

use super::memory::AliasAnalysis;
use crate::body::Body;
use crate::fold::has_default_floats;
use crate::program::CalleeKind;

/// Whether `inst` touches no memory and is defined for all operands.
pub(crate) fn is_total(body: &Body, inst: Inst) -> bool {
    match &body[inst].kind {
        &InstKind::Binary { op: BinaryOp::UDiv | BinaryOp::URem, rhs, .. } => {
            body.literal(rhs).is_some_and(|divisor| divisor.bits != 0)
        }
        &InstKind::Binary { op: BinaryOp::SDiv | BinaryOp::SRem, rhs, .. } => {
            body.literal(rhs).is_some_and(|divisor| divisor.bits != 0 && !divisor.is_all_ones())
        }
        InstKind::Call { call } => {
            let declared = body.declaration(call).map(|function| &function.attributes);
            let mut sets = declared.into_iter().flat_map(|list| list.params.iter().chain([&list.result]));
            matches!(body.callee(inst), Some(CalleeKind::Total(_)))
                && body.is_pure(inst)
                && has_default_floats(body)
                && !sets.any(|&set| body.contract(set).param.value.requires_defined())
        }
        _ => body.is_pure(inst),
    }
}

/// The questions of one pass about one function.
pub(crate) struct Speculation {
    pub memory: AliasAnalysis,
    may_free: OnceCell<bool>,
}

impl Speculation {
    pub fn new(body: &Body) -> Self {
        Self { memory: AliasAnalysis::new(body), may_free: OnceCell::new() }
    }

    /// Whether `inst` is defined wherever its operands are, once [`drop_claims`] has been applied.
    pub fn is_safe(&self, body: &Body, inst: Inst) -> bool {
        let InstKind::Load { pointer, align, volatile: false, atomic: None } = body[inst].kind else {
            return is_total(body, inst);
        };
        let (ty, place) = (body[inst].ty, body.typed_place(pointer, body[inst].ty));
        let end = place.size.map(|size| place.address.offset + i128::from(size));
        place.address.ascends
            && end.zip(self.readable_bytes(body, place.address.root)).is_some_and(|(end, size)| end <= size.into())
            && body.alignment(pointer, |_| 0) >= access_align(body.module, ty, align, None)
    }

    /// How many bytes from `root` may be read throughout the function.
    fn readable_bytes(&self, body: &Body, root: Value) -> Option<u64> {
        if let Some(global) = body.module.as_global(root) {
            let data = Some(&body.module[global]).filter(|data| data.linkage != Linkage::ExternWeak)?;
            return Some(body.module.layout_of(data.as_variable()?.ty)?.store_size);
        }
        let Value::Param(_) = root else { return self.memory.slot_size(body, root) };
        let contract = body.contract_of(root);
        if !contract.pointer.access().reads() || !contract.pointer.initializes.is_empty() {
            return None;
        }
        // `dereferenceable` speaks only of the moment of entry.
        Some(contract.value.dereferenceable).filter(|&bytes| bytes > 0 && !self.may_free(body))
    }

    /// Whether the function, or a thread that it synchronises with, may free memory.
    fn may_free(&self, body: &Body) -> bool {
        let frees = |inst: Inst| match &body[inst].kind {
            InstKind::Load { atomic, .. } | InstKind::Store { atomic, .. } => atomic.is_some(),
            InstKind::Fence { .. } | InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => true,
            kind => kind.as_call().is_some_and(|call| {
                let contract = body.call_contract(call);
                matches!(body.callee(inst), Some(CalleeKind::Opaque | CalleeKind::Statepoint))
                    && !(contract.nofree && contract.nosync)
            }),
        };
        *self.may_free.get_or_init(|| body.layout().insts().any(frees))
    }
}

/// Drops from `inst` all that makes it undefined when false. What only makes its result poison stays: wherever the
/// result is used, the instruction ran before too.
pub(crate) fn drop_claims(body: &mut Body, inst: Inst) {
    body.drop_metadata(inst, |kind| !matches!(kind, b"range" | b"nonnull" | b"align" | b"fpmath" | b"dbg"));
    let Some(mut list) = body[inst].kind.as_call().map(|call| call.attributes.clone()) else { return };
    let is_harmless = |attribute: &Attribute| matches!(attribute, Attribute::Range { .. } | Attribute::NoFpClass(_));
    for set in list.params.iter_mut().chain([&mut list.result, &mut list.function]) {
        *set = body.module.filter_attributes(*set, is_harmless);
    }
    body.program.contracts.update(body.module);
    body.edit(inst, |data| {
        if let Some(call) = data.kind.as_call_mut() {
            call.attributes = list;
        }
    });
}
