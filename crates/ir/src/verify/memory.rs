//! The instructions that allocate and access memory, atomically or not.

use super::operators::{expect_class, expect_type};
use super::types::{TypeFacts, is_int, is_pointer};
use super::{BodyContext, Check};
use crate::AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
use crate::{Atomic, AtomicOrdering, InstData, InstKind, Type, TypeData, Value};

pub(super) fn check_memory_instruction(body: BodyContext<'_>, facts: &TypeFacts, data: &InstData) -> Check {
    let module = body.module;
    let gives = |wanted: Type| expect_type(module, "the result", data.ty, wanted);
    match data.kind {
        InstKind::Alloca { allocated, count, swifterror, .. } => {
            expect_class(module, "the result", data.ty, is_pointer(module, data.ty), "a pointer")?;
            check_alloca(body, facts, allocated, count, swifterror)
        }
        InstKind::Load { pointer, atomic, .. } => {
            check_access(body, "load", pointer, data.ty)?;
            atomic.map_or(Ok(()), |atomic| check_atomic_transfer(body, "load", data.ty, atomic, Release))
        }
        InstKind::Store { value, pointer, atomic, .. } => {
            check_access(body, "store", pointer, body.ty(value))?;
            atomic.map_or(Ok(()), |atomic| check_atomic_transfer(body, "store", body.ty(value), atomic, Acquire))?;
            gives(Type::VOID)
        }
        InstKind::Fence { atomic } => {
            ensure!(!atomic.elementwise, Atomic, "a `fence` cannot be `elementwise`");
            check_ordering("a `fence`", atomic.ordering, &[Unordered, Monotonic]).and_then(|()| gives(Type::VOID))
        }
        InstKind::CmpXchg { pointer, expected, replacement, atomic, failure, .. } => {
            let ty = body.ty(expected);
            check_access(body, "exchange", pointer, ty)?;
            expect_type(module, "the new value", body.ty(replacement), ty)?;
            check_ordering("a `cmpxchg`", atomic.ordering, &[Unordered])?;
            check_ordering("the failure of a `cmpxchg`", failure, &[Unordered, Release, AcqRel])?;
            check_atomic_type(body, "`cmpxchg`", ty, is_int(module, ty) || is_pointer(module, ty))?;
            check_lanes(body, "`cmpxchg`", ty, atomic)?;
            let is_pair = module.types.as_struct(data.ty).is_some_and(|pair| *pair.fields == [ty, Type::I1]);
            expect_class(module, "the result", data.ty, is_pair, "the value paired with an `i1`")
        }
        InstKind::AtomicRmw { op, pointer, value, atomic, .. } => {
            let ty = body.ty(value);
            check_access(body, "update", pointer, ty)?;
            check_ordering("an `atomicrmw`", atomic.ordering, &[Unordered])?;
            check_atomic_type(body, op.keyword(), ty, module.check_atomic_update(op, ty).is_ok())?;
            check_lanes(body, op.keyword(), ty, atomic)?;
            gives(ty)
        }
        _ => Ok(()),
    }
}

fn check_alloca(
    body: BodyContext<'_>,
    facts: &TypeFacts,
    allocated: Type,
    count: Option<Value>,
    swifterror: bool,
) -> Check {
    let (module, show) = (body.module, || body.show_type(allocated));
    let is_allowed = !facts.contents(allocated).not_local && module[allocated] != TypeData::X86Amx;
    ensure!(is_allowed, RestrictedType, "{} cannot be on the stack", show());
    ensure!(module.is_sized(allocated), UnsizedType, "cannot allocate {}, which has no size", show());
    if let Some(count) = count {
        expect_class(module, "the count", body.ty(count), is_int(module, body.ty(count)), "an integer")?;
    }
    let is_one_pointer = is_pointer(module, allocated) && count.is_none_or(|count| body.literal(count) == Some(1));
    ensure!(!swifterror || is_one_pointer, SwiftError, "a `swifterror` slot holds exactly one pointer");
    Ok(())
}

#[inline]
fn check_access(body: BodyContext<'_>, verb: &str, pointer: Value, ty: Type) -> Check {
    let address = body.ty(pointer);
    expect_class(body.module, "the address", address, is_pointer(body.module, address), "a pointer")?;
    ensure!(body.module.is_sized(ty), UnsizedType, "cannot {verb} {}, which has no size", body.show_type(ty));
    Ok(())
}

/// An atomic load or store, which cannot have the `foreign` half of `acq_rel`.
fn check_atomic_transfer(
    body: BodyContext<'_>,
    opcode: &str,
    ty: Type,
    atomic: Atomic,
    foreign: AtomicOrdering,
) -> Check {
    let module = body.module;
    check_ordering(&format!("a `{opcode}`"), atomic.ordering, &[foreign, AcqRel])?;
    if atomic.elementwise {
        check_ordering(&format!("an elementwise `{opcode}`"), atomic.ordering, &[SeqCst])?;
    }
    check_atomic_type(body, opcode, ty, module.is_bit_field(module.types.scalar(ty)))?;
    check_lanes(body, opcode, ty, atomic)
}

/// Each lane of an `elementwise` access must be fit for an atomic access of its own.
fn check_lanes(body: BodyContext<'_>, operation: &str, ty: Type, atomic: Atomic) -> Check {
    if !atomic.elementwise {
        return Ok(());
    }
    let lane = body.module.types.scalar(ty);
    ensure!(lane != ty, Atomic, "`elementwise` needs a vector, not {}", body.show_type(ty));
    check_atomic_type(body, operation, lane, true)
}

fn check_ordering(what: &str, ordering: AtomicOrdering, barred: &[AtomicOrdering]) -> Check {
    ensure!(!barred.contains(&ordering), Atomic, "{what} cannot be `{ordering}`");
    Ok(())
}

fn check_atomic_type(body: BodyContext<'_>, operation: &str, ty: Type, supported: bool) -> Check {
    let layout = body.module.layout_of(ty).filter(|layout| supported && !layout.scalable);
    let bits =
        layout.ok_or_else(|| fault!(Atomic, "an atomic {operation} cannot work on {}", body.show_type(ty)))?.bits;
    let holds = bits >= 8 && bits.is_power_of_two();
    ensure!(
        holds,
        Atomic,
        "an atomic access needs a power of two of bytes, but {} has {bits} bits",
        body.show_type(ty)
    );
    Ok(())
}
