//! Rules for conversions. `zext nneg` is the canonical form of both extensions, and serves as either.

use std::cmp::Ordering;

use llvet_ir::CastOp::{self, BitCast, SExt, SiToFp, Trunc, UiToFp, ZExt};
use llvet_ir::{Flags, Value};

use super::Peephole;
use super::site::{Rewrite, Site};
use crate::analysis::range::Range;
use crate::pattern::{Op, flags_if};

pub(super) const RULES: &[Peephole] = &[
    ("needless-bitcast", needless_bitcast),
    ("merge-extensions", merge_extensions),
    ("truncate-cast", truncate_cast),
    ("extend-truncation", extend_truncation),
    ("infer-nneg", infer_nneg),
    ("infer-trunc-no-wrap", infer_trunc_no_wrap),
];

fn needless_bitcast(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast(BitCast, x) = site.op else { return None };
    (site.body.type_of(x) == site.body[site.inst].ty).then_some(Rewrite::Value(x))
}

/// Two extensions are one, unless the first makes a negative number whose sign the second ignores.
fn merge_extensions(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast(outer @ (ZExt | SExt), inner) = site.op else { return None };
    match (site.body.op(inner), outer) {
        (Op::Cast(ZExt, x), _) => Rewrite::op(Op::Cast(ZExt, x), site.body.flags(inner)),
        (Op::Cast(SExt, x), SExt) => Rewrite::op(Op::Cast(SExt, x), Flags::NONE),
        (Op::Cast(SExt, x), _) if site.flags == Flags::NNEG => Rewrite::op(Op::Cast(ZExt, x), Flags::NNEG),
        _ => None,
    }
}

/// `x` at the width of the result, by `extension` or by a `trunc` with `trunc_flags`.
fn resize(site: &Site, x: Value, extension: (CastOp, Flags), trunc_flags: Flags) -> Option<Rewrite> {
    let types = &site.body.module.types;
    let [from, to] = [x, site.inst.into()].map(|value| types.int_width(types.scalar(site.body.type_of(value))));
    match from.cmp(&to) {
        Ordering::Equal => Some(Rewrite::Value(x)),
        Ordering::Less => Rewrite::op(Op::Cast(extension.0, x), extension.1),
        Ordering::Greater => Rewrite::op(Op::Cast(Trunc, x), trunc_flags),
    }
}

/// Truncating an extension or a truncation needs only the original.
fn truncate_cast(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast(Trunc, inner) = site.op else { return None };
    let (Op::Cast(op @ (ZExt | SExt | Trunc), x), inner_flags) = (site.body.op(inner), site.body.flags(inner)) else {
        return None;
    };
    resize(site, x, (op, inner_flags), if op == Trunc { site.flags & inner_flags } else { site.flags })
}

/// An extension gives back what a truncation took, if the flags say that it took only copies of the right bit.
fn extend_truncation(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast(op @ (ZExt | SExt), inner) = site.op else { return None };
    let (Op::Cast(Trunc, x), kept) = (site.body.op(inner), site.body.flags(inner)) else { return None };
    let as_signed = op == SExt || site.flags == Flags::NNEG;
    let is_undone = op == ZExt && kept.contains(Flags::NUW) || as_signed && kept.contains(Flags::NSW);
    is_undone.then(|| resize(site, x, (op, site.flags), kept))?
}

fn infer_nneg(site: &mut Site) -> Option<Rewrite> {
    let (op, x) = match site.op {
        Op::Cast(ZExt | SExt, x) => (ZExt, x),
        Op::Cast(UiToFp | SiToFp, x) => (UiToFp, x),
        _ => return None,
    };
    let applies = !site.flags.contains(Flags::NNEG) && site.is_non_negative(x);
    applies.then(|| Rewrite::op(Op::Cast(op, x), site.flags | Flags::NNEG))?
}

fn infer_trunc_no_wrap(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast(Trunc, x) = site.op else { return None };
    let (range, all) = (site.fact(x)?.range, Range::full(site.body.width(site.inst.into())?));
    let unsigned = flags_if(all.unsigned.contains(range.unsigned), Flags::NUW);
    site.gains(unsigned | flags_if(all.signed.contains(range.signed), Flags::NSW))
}
