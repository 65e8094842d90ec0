//! Literal operands that make an operation undefined, or its result poison.

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{BinaryOp, Constant, ConstantKind, InstData, InstKind, Module, Value};

use crate::body::LintedFunction;

pub(super) fn check(body: LintedFunction<'_>, data: &InstData) -> Option<Finding> {
    let module = body.module;
    match data.kind {
        InstKind::Binary {
            op: op @ (BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem), rhs, ..
        } => {
            let divisor = lanes(module, rhs).into_iter().find_map(|lane| match module[lane].kind {
                ConstantKind::Undef => Some("undef"),
                ConstantKind::Poison => Some("poison"),
                _ => module.is_zero(lane).then_some("zero"),
            })?;
            Some(Finding::new(Rule::ZeroDivisor, format!("`{op}` by {divisor} is undefined behaviour")))
        }
        InstKind::Binary { op: op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), rhs, .. } => {
            // Poison in some lanes of a vector may well go unused.
            let (width, lanes) = (module.types.int_width(module.types.scalar(data.ty))?, lanes(module, rhs));
            (!lanes.is_empty() && lanes.iter().all(|&lane| is_at_least(module, lane, width)))
                .then(|| Finding::new(Rule::OversizedShift, format!("`{op}` by {width} bits or more gives poison")))
        }
        InstKind::ExtractElement { vector, index } | InstKind::InsertElement { vector, index, .. } => {
            let (count, scalable) = module.types.lanes(body.ty(vector))?;
            let message = || format!("the vector's lanes are 0 to {}, so this gives poison", count - 1);
            (!scalable && is_at_least(module, index.as_constant()?, count))
                .then(|| Finding::new(Rule::LaneOutOfRange, message()))
        }
        _ => None,
    }
}

/// The scalars that a constant operand is made of; none if it is not constant.
fn lanes(module: &Module, value: Value) -> Vec<Constant> {
    match value.as_constant().map(|constant| (constant, &module[constant].kind)) {
        Some((_, ConstantKind::Aggregate(lanes))) => lanes.to_vec(),
        Some((_, &ConstantKind::Splat(lane)) | (lane, _)) => vec![lane],
        None => Vec::new(),
    }
}

fn is_at_least(module: &Module, constant: Constant, bound: u32) -> bool {
    matches!(module[constant].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_))
        && module.as_u64(constant).is_none_or(|value| value >= bound.into())
}
