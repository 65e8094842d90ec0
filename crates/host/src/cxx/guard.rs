//! The guards of local statics. Inlined code reads a guard's first byte, which is set once the variable is ready.

use llvet_machine::{Kind, Pointer, SyncId, ThreadId};
use llvet_semantics::Scalar;
use rustc_hash::FxHashMap;

use crate::call::{Call, LibraryResult, Table, portable, sig};
use crate::linux::wait::{wait_on, wake_waiters};

/// Who is initialising each variable, by the address of its guard.
#[derive(Clone, Default)]
struct Guards(FxHashMap<u64, ThreadId>);

pub(crate) const FUNCTIONS: Table = &[
    portable("__cxa_guard_acquire", sig!(fn(Ptr) -> Int), |c| {
        let guard = c.pointer(0)?;
        acquire(c, guard)
    }),
    portable("__cxa_guard_release", sig!(fn(Ptr)), |c| {
        let guard = c.pointer(0)?;
        c.guest.store_atomic(guard, &Scalar::int(8, 1))?;
        leave(c)
    }),
    portable("__cxa_guard_abort", sig!(fn(Ptr)), leave),
];

/// The guard's own clock; that of its first byte belongs to atomic accesses.
fn clock(guard: Pointer) -> SyncId {
    SyncId(guard.address + 1)
}

fn acquire(c: &mut Call<'_>, guard: Pointer) -> LibraryResult {
    let thread = c.guest.thread();
    match c.state.get::<Guards>().0.get(&guard.address) {
        Some(&owner) if owner == thread => {
            Err(c.misuse(format_args!("finds that a static variable's initialiser needs that variable")).into())
        }
        Some(owner) => {
            let reason = format!("thread {} to initialise a static variable", owner.0);
            wait_on(c, guard.address, reason, None, move |c, _| acquire(c, guard))
        }
        None => {
            c.guest.offer_switch();
            c.guest.acquire(clock(guard));
            let is_needed = c.guest.load_atomic(guard, Kind::Int(8))?.bits.low_u64() == 0;
            c.state.get_mut::<Guards>().0.extend(is_needed.then_some((guard.address, thread)));
            c.give(is_needed)
        }
    }
}

fn leave(c: &mut Call<'_>) -> LibraryResult {
    let guard = c.pointer(0)?;
    c.state.get_mut::<Guards>().0.remove(&guard.address);
    c.guest.release(clock(guard));
    wake_waiters(c, guard.address, usize::MAX);
    c.give(())
}
