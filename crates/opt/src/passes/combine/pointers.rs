//! Rules for steps by byte offsets, which is what `ptradd` makes of every `getelementptr`.

use llvet_ir::{ConstantGep, ConstantKind, Flags, Type, Value};

use super::Peephole;
use super::arithmetic::sum_fits;
use super::site::{Rewrite, Site};
use crate::pattern::{Literal, Op, flags_if};

pub(super) const RULES: &[Peephole] = &[
    ("zero-step", zero_step),
    ("merge-steps", merge_steps),
    ("infer-step-nuw", infer_step_nuw),
    ("step-from-global", step_from_global),
];

/// The base and offset of a step by a literal of the index type.
fn literal_step(site: &Site, value: Value) -> Option<(Value, Value, Literal)> {
    let Op::Step(base, offset) = site.body.op(value) else { return None };
    Some((base, offset, site.body.literal(offset).filter(|it| it.width == site.body.index_width(base))?))
}

fn zero_step(site: &mut Site) -> Option<Rewrite> {
    let Op::Step(base, offset) = site.op else { return None };
    site.body.is_literal(offset, 0).then_some(Rewrite::Value(base))
}

/// Two constant steps are one, with the flags that both had, unless adding the offsets overflows.
fn merge_steps(site: &mut Site) -> Option<Rewrite> {
    let (inner, offset, b) = literal_step(site, site.inst.into())?;
    let (base, _, a) = literal_step(site, inner).filter(|it| sum_fits(it.2, b).contains(Flags::NSW))?;
    Rewrite::op(Op::Step(base, site.int(offset, a.signed() + b.signed())), site.flags & site.body.flags(inner))
}

/// Under `nusw`, a step forwards cannot wrap the address.
fn infer_step_nuw(site: &mut Site) -> Option<Rewrite> {
    let Op::Step(_, offset) = site.op else { return None };
    let is_open = site.flags.contains(Flags::NUSW) && !site.flags.contains(Flags::NUW);
    site.gains(flags_if(is_open && site.is_non_negative(offset), Flags::NUW))
}

/// A constant step from a global is a relocation, which costs nothing when the program runs.
fn step_from_global(site: &mut Site) -> Option<Rewrite> {
    let (base, offset, _) = literal_step(site, site.inst.into())?;
    site.body.module.as_global(base).filter(|&global| site.body.module[global].thread_local.is_none())?;
    let (base, indices) = (base.as_constant()?, [offset.as_constant()?].into());
    let gep = ConstantGep { flags: site.flags, in_range: None, source: Type::I8, base, indices };
    let ty = site.body[site.inst].ty;
    Some(Rewrite::Value(site.body.module.constants.intern(ty, ConstantKind::Gep(Box::new(gep))).into()))
}
