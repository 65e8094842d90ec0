//! Fits instructions to a release: their flags, metadata, alignments, orderings, tail markers and bundles.

use super::Release;
use crate::{
    Align, AtomicOrdering, Call, CastOp, Convention, Error, Flags, Function, Inst, InstData, InstKind, Location,
    Module, TailKind,
};

pub(super) fn rewrite(module: &Module, function: &mut Function, release: Release) -> Result<(), Error> {
    function.preferred_align = None;
    for inst in function.layout.insts().collect::<Vec<_>>() {
        function[inst].flags = flags(module, &function[inst], release);
        drop_attachments(module, &mut function[inst], release);
        fit_access(module, function, inst, release)?;
        fit_tail_call(module, function, inst, release)?;
        if let Some(call) = function[inst].kind.as_call() {
            refuse_bundles(module, call, function[inst].location, release)?;
        }
    }
    Ok(())
}

fn flags(module: &Module, data: &InstData, release: Release) -> Flags {
    let since = match data.kind {
        InstKind::Gep { .. } => return release.gep_flags(data.flags),
        InstKind::Binary { .. } if data.flags.contains(Flags::DISJOINT) => 18,
        InstKind::Cast { op: CastOp::ZExt, .. } => 18,
        InstKind::Cast { op: CastOp::AddrSpaceCast, .. } => 24,
        InstKind::Cast { op: CastOp::Trunc | CastOp::UiToFp, .. } => 19,
        InstKind::Cast { .. } | InstKind::ICmp { .. } => 20,
        _ if module.types.as_struct(data.ty).is_some() => 20,
        _ => 0,
    };
    if release.before(since) { Flags::NONE } else { data.flags }
}

fn drop_attachments(module: &Module, data: &mut InstData, release: Release) {
    let is_vector = module.types.lanes(data.ty).is_some();
    let may_be_poison = module.attachment(&data.attachments, "noundef").is_none();
    data.attachments.0.retain(|&mut (kind, node)| {
        let string_at = |index: usize| module.node(node).operands.get(index).and_then(|it| it.as_string());
        let since = match &module[kind] {
            b"range" if is_vector => 17,
            // Breaking one of these used to be undefined behaviour, where it now gives poison.
            b"range" | b"nonnull" | b"align" if may_be_poison => 17,
            b"DIAssignID" => 16,
            b"prof" if string_at(0).is_some_and(|word| &module[word] == b"unknown") => 22,
            b"prof" if string_at(1).is_some() => 19,
            _ => 0,
        };
        !release.before(since)
    });
}

fn fit_access(module: &Module, function: &mut Function, inst: Inst, release: Release) -> Result<(), Error> {
    let location = function[inst].location;
    let size = match function[inst].kind {
        InstKind::CmpXchg { expected: value, .. } | InstKind::AtomicRmw { value, .. } => {
            module.layout_of(module.type_of(function, value)).map_or(0, |layout| layout.store_size)
        }
        _ => 0,
    };
    // An atomic update that states no alignment is aligned to its size.
    let drop_alignment = |align: &mut Option<Align>| match align.take() {
        Some(align) if align.bytes() < size => {
            release.require(13, location, || "an atomic update that is aligned to less than its size".to_owned())
        }
        _ => Ok(()),
    };
    match &mut function[inst].kind {
        InstKind::Alloca { align, .. } => release.require_alignment(*align, location)?,
        InstKind::Load { align, .. } | InstKind::Store { align, .. } => {
            *align = align.map(|align| align.min(release.largest_alignment()));
        }
        InstKind::AtomicRmw { align, .. } if release.before(13) => drop_alignment(align)?,
        InstKind::CmpXchg { align, atomic, failure, .. } if release.before(13) => {
            drop_alignment(align)?;
            // Failure could not be ordered more strongly than success.
            if *failure == AtomicOrdering::SeqCst || atomic.ordering == AtomicOrdering::Monotonic {
                atomic.ordering = *failure;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Before LLVM 13, `musttail` needed equal signatures even in `tailcc`. That convention guarantees a plain `tail` too.
fn fit_tail_call(module: &Module, function: &mut Function, inst: Inst, release: Release) -> Result<(), Error> {
    let InstKind::Call { call } = &mut function.insts[inst].kind else { return Ok(()) };
    if !release.before(13) || call.tail != Some(TailKind::MustTail) || call.convention != Convention::TAIL {
        return Ok(());
    }
    call.tail = Some(TailKind::Tail);
    let disabled = module.string_attribute(function.attributes.function, "disable-tail-calls");
    if disabled.is_some_and(|value| &module[value] == b"true") {
        release
            .require(13, function[inst].location, || "this `musttail` call under \"disable-tail-calls\"".to_owned())?;
    }
    Ok(())
}

/// A release reads any bundle, but compiles the call as if one that it does not know were not there.
fn refuse_bundles(module: &Module, call: &Call, location: Location, release: Release) -> Result<(), Error> {
    call.bundles.iter().try_for_each(|bundle| {
        let since = match &module[bundle.tag] {
            b"preallocated" => 11,
            b"clang.arc.attachedcall" => 14,
            b"kcfi" => 16,
            _ => 0,
        };
        release.require(since, location, || format!("the bundle \"{}\"", module.symbols.text(bundle.tag)))
    })
}
