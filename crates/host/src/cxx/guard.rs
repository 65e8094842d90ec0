//! The guards of local statics. Inlined code reads a guard's first byte, which is set once the variable is ready.

use llvet_machine::{Kind, Pointer, SyncId, ThreadId};
use llvet_semantics::Scalar;
use rustc_hash::FxHashMap;

use crate::call::{Call, Outcome};
use crate::table::Table;

/// Who is initialising each variable, by the address of its guard.
pub(super) type Guards = FxHashMap<u64, ThreadId>;

pub(crate) const FUNCTIONS: Table = &[
    ("__cxa_guard_acquire", |c| {
        let guard = c.pointer(0)?;
        acquire(c, guard)
    }),
    ("__cxa_guard_release", |c| {
        let guard = c.pointer(0)?;
        c.guest.store_atomic(guard, &Scalar::int(8, 1))?;
        leave(c)
    }),
    ("__cxa_guard_abort", leave),
];

/// The guard's own clock; that of its first byte belongs to atomic accesses.
fn clock(guard: Pointer) -> SyncId {
    SyncId(guard.address + 1)
}

fn acquire(c: &mut Call<'_>, guard: Pointer) -> Outcome {
    let thread = c.guest.thread();
    match c.system.cxx.guards.get(&guard.address) {
        Some(&owner) if owner == thread => {
            Err(c.misuse(format_args!("finds that a static variable's initialiser needs that variable")).into())
        }
        Some(owner) => {
            let reason = format!("thread {} to initialise a static variable", owner.0);
            c.wait_on(guard.address, reason, None, move |c, _| acquire(c, guard))
        }
        None => {
            c.guest.offer_switch();
            c.guest.acquire(clock(guard));
            let is_needed = c.guest.load_atomic(guard, Kind::Int(8))?.bits.low_u64() == 0;
            c.system.cxx.guards.extend(is_needed.then_some((guard.address, thread)));
            c.give(is_needed)
        }
    }
}

fn leave(c: &mut Call<'_>) -> Outcome {
    let guard = c.pointer(0)?;
    c.system.cxx.guards.remove(&guard.address);
    c.guest.release(clock(guard));
    c.wake_waiters(guard.address, usize::MAX);
    c.give(())
}
