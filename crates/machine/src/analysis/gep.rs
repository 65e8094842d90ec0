//! A `getelementptr` as a sum of byte offsets.

use llvet_ir::{Module, Type, TypeData};
use smallvec::SmallVec;

use super::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GepStep {
    Fixed(i64),
    Scaled { index: Operand, stride: i64 },
}

/// The steps that are not zero, in order. `None` if a size is scalable or a constant step overflows.
pub(crate) fn gep_steps(module: &Module, source: Type, indices: &[Operand]) -> Option<SmallVec<[GepStep; 2]>> {
    let fixed_layout = |ty| module.layout_of(ty).filter(|layout| !layout.scalable);
    let (mut steps, mut ty) = (SmallVec::new(), source);
    for (depth, &index) in indices.iter().enumerate() {
        let constant = index.as_constant().and_then(|index| module.as_signed(index));
        let step = if depth > 0 && matches!(module[ty], TypeData::Struct(_)) {
            let field = usize::try_from(constant?).ok()?;
            let offset = *fixed_layout(ty)?.offsets.get(field)?;
            ty = module.types.member(ty, field as u64)?;
            GepStep::Fixed(offset.try_into().ok()?)
        } else {
            if depth > 0 {
                let TypeData::Array { element, .. } = module[ty] else { return None };
                ty = element;
            }
            let stride = i64::try_from(fixed_layout(ty)?.size).ok()?;
            match constant {
                Some(index) => GepStep::Fixed(i64::try_from(index).ok()?.checked_mul(stride)?),
                None => GepStep::Scaled { index, stride },
            }
        };
        steps.extend((step != GepStep::Fixed(0)).then_some(step));
    }
    Some(steps)
}
