//! libatomic: the functions behind the macros of `<stdatomic.h>`, and the `__atomic_*` ones that compilers call for
//! objects too large for an instruction. The latter hold a lock for each address.

use llvet_machine::AtomicOrdering::{self, AcqRel, Acquire, Monotonic, Release, SeqCst};
use llvet_machine::{Family, Pointer, SyncId};
use llvet_semantics::{Note, Rule, Scalar, Stop};

use crate::call::{Call, Errno, Failure, LibraryResult, Table, portable, sig};

pub(crate) const FUNCTIONS: Table = &[
    portable("__atomic_load", sig!(fn(Size, Ptr, Ptr, Int)), |c| {
        let result = c.pointer(2)?;
        locked(c, |c, object, size| Ok(c.move_bytes(result, object, size)?))?;
        c.give(())
    }),
    portable("__atomic_store", sig!(fn(Size, Ptr, Ptr, Int)), |c| {
        let value = c.pointer(2)?;
        locked(c, |c, object, size| Ok(c.move_bytes(object, value, size)?))?;
        c.give(())
    }),
    portable("__atomic_exchange", sig!(fn(Size, Ptr, Ptr, Ptr, Int)), |c| {
        let (value, result) = (c.pointer(2)?, c.pointer(3)?);
        locked(c, |c, object, size| {
            let old = c.guest.allocate(Family::Runtime, size, 16, false)?.ok_or(Errno::NOMEM)?;
            [(old, object), (object, value), (result, old)]
                .into_iter()
                .try_for_each(|(to, from)| c.move_bytes(to, from, size))?;
            Ok(c.guest.free(Family::Runtime, old, None)?)
        })?;
        c.give(())
    }),
    portable("__atomic_compare_exchange", sig!(fn(Size, Ptr, Ptr, Ptr, Int, Int) -> Bool), compare_exchange),
    portable("__atomic_is_lock_free", sig!(fn(Size, Ptr) -> Bool), |c| {
        let (size, object) = (c.size(0)?, c.pointer(1)?);
        c.give(size.is_power_of_two() && size <= c.word_size() && object.address.is_multiple_of(size))
    }),
    portable("atomic_flag_test_and_set", sig!(fn(Ptr) -> Bool), test_and_set),
    portable("atomic_flag_test_and_set_explicit", sig!(fn(Ptr, Int) -> Bool), test_and_set),
    portable("atomic_flag_clear", sig!(fn(Ptr)), clear),
    portable("atomic_flag_clear_explicit", sig!(fn(Ptr, Int)), clear),
    portable("atomic_thread_fence", sig!(fn(Int)), |c| {
        match ordering(c, 0)? {
            Monotonic => {}
            ordering => c.guest.thread_fence(ordering)?,
        }
        c.give(())
    }),
    // A handler sees its own thread's accesses in order anyway.
    portable("atomic_signal_fence", sig!(fn(Int)), |c| {
        ordering(c, 0)?;
        c.give(())
    }),
];

/// The `memory_order` that is an argument, or the strongest if the function has no such parameter.
fn ordering(c: &mut Call<'_>, index: usize) -> Result<AtomicOrdering, Stop> {
    /// As in compilers, `memory_order_consume` acquires.
    const ORDERINGS: [AtomicOrdering; 6] = [Monotonic, Acquire, Acquire, Release, AcqRel, SeqCst];
    if index >= c.parameter_count() {
        return Ok(SeqCst);
    }
    let number = c.int(index)?;
    ORDERINGS
        .get(number as usize)
        .copied()
        .ok_or_else(|| c.misuse(format_args!("needs a memory order, but gets {number}")))
}

fn test_and_set(c: &mut Call<'_>) -> LibraryResult {
    let (flag, ordering) = (c.pointer(0)?, ordering(c, 1)?);
    let old = c.guest.exchange(flag, &Scalar::int(8, 1), ordering)?;
    c.guest.require_defined(Rule::LibraryInput, "the atomic flag", &old)?;
    c.guest.offer_switch();
    c.give(old.bits.low_u64() != 0)
}

fn clear(c: &mut Call<'_>) -> LibraryResult {
    let (flag, ordering) = (c.pointer(0)?, ordering(c, 1)?);
    if matches!(ordering, Acquire | AcqRel) {
        return Err(c.misuse(format_args!("cannot take a memory order that acquires")).into());
    }
    c.guest.store_ordered(flag, &Scalar::int(8, 0), ordering)?;
    c.guest.offer_switch();
    c.give(())
}

/// Runs `operation` on the object and size in the first two arguments.
fn locked<T>(
    c: &mut Call<'_>,
    operation: impl FnOnce(&mut Call<'_>, Pointer, u64) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (size, object) = (c.size(0)?, c.pointer(1)?);
    c.guest.acquire(SyncId(object.address));
    let result = operation(c, object, size)?;
    c.guest.release(SyncId(object.address));
    c.guest.offer_switch();
    Ok(result)
}

fn compare_exchange(c: &mut Call<'_>) -> LibraryResult {
    let (expected, desired) = (c.pointer(2)?, c.pointer(3)?);
    let is_equal = locked(c, |c, object, size| {
        let is_equal = have_equal_bits(c, object, expected, size)?;
        if is_equal { c.move_bytes(object, desired, size) } else { c.move_bytes(expected, object, size) }?;
        Ok(is_equal)
    })?;
    c.give(is_equal)
}

/// Padding is compared too, as by `cmpxchg`: it warns, and the comparison follows the bits that it happens to have.
fn have_equal_bits(c: &mut Call<'_>, a: Pointer, b: Pointer, size: u64) -> Result<bool, Stop> {
    let (a, b) = (c.guest.read(a, size)?, c.guest.read(b, size)?);
    let undefined =
        a.iter().chain(&b).find_map(|byte| if let Note::Origin(origin) = byte.note { Some(origin) } else { None });
    if undefined.is_some() {
        c.guest.warn(Rule::UndefinedOperand, format_args!("`{}` compares undefined bytes", c.name()), undefined)?;
    }
    Ok(a.iter().zip(&b).all(|(x, y)| x.bits == y.bits))
}
