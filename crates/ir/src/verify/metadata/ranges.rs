//! Lists of integer ranges, as in `!range`, `!absolute_symbol` and `!noalias.addrspace`.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::integer;
use crate::verify::{Check, show_type};
use crate::{ConstantKind, Module, Node, Type};

/// Checks pairs of bounds of type `ty`. Equal bounds stand for every value only where `allows_full` and they are -1.
pub(super) fn check_ranges(module: &Module, kind: &str, node: Node<'_>, ty: Type, allows_full: bool) -> Check {
    let operands = node.operands;
    ensure!(
        !operands.is_empty() && operands.len().is_multiple_of(2),
        MetadataAttachment,
        "`!{kind}` needs pairs of bounds"
    );
    let bound = |operand| {
        let constant = integer(module, operand).filter(|&constant| module[constant].ty == ty)?;
        match &module[constant].kind {
            ConstantKind::WideInt(value) => Some((**value).clone()),
            _ => module.as_signed(constant).map(BigInt::from),
        }
    };
    let mistyped =
        || fault!(MetadataAttachment, "the bounds of `!{kind}` must be literals of type {}", show_type(module, ty));
    let bounds: Vec<BigInt> =
        operands.iter().map(|&operand| bound(operand)).collect::<Option<_>>().ok_or_else(mistyped)?;
    let ranges: Vec<&[BigInt]> = bounds.chunks(2).collect();
    for range in &ranges {
        let is_full = allows_full && ranges.len() == 1 && (&range[0] + BigInt::one()).is_zero();
        ensure!(range[0] != range[1] || is_full, MetadataAttachment, "a range of `!{kind}` cannot have equal bounds");
    }
    for pair in ranges.windows(2) {
        ensure!(pair[0][0] < pair[1][0], MetadataAttachment, "the ranges of `!{kind}` must be in signed order");
    }
    let neighbours = ranges
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .chain((ranges.len() > 2).then(|| (ranges[0], ranges[ranges.len() - 1])));
    for (a, b) in neighbours {
        let holds = !reaches(a, &b[0]) && !reaches(b, &a[0]);
        ensure!(holds, MetadataAttachment, "the ranges of `!{kind}` can neither overlap nor touch");
    }
    Ok(())
}

/// Whether `value` is in the range, which may wrap, or is its upper bound.
fn reaches(range: &[BigInt], value: &BigInt) -> bool {
    let (lower, upper) = (&range[0], &range[1]);
    if lower < upper { lower <= value && value <= upper } else { lower <= value || value <= upper }
}
