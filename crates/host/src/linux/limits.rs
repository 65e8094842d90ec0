//! `getrlimit`, `setrlimit` and `prlimit`. A limit that llvet would have to enforce cannot change.

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::process::{MAX_DESCRIPTORS, STACK_SIZE, process_id};
use crate::call::{Call, Errno, Failure, Table, on_linux64, sig};

const STACK: i32 = 3;
const CORE: i32 = 4;
const FILES: i32 = 7;
const RESOURCES: i32 = 16;
const UNLIMITED: u64 = u64::MAX;

/// The soft and the hard limit of each resource that the program has set.
#[derive(Clone, Default)]
pub(super) struct Limits(FxHashMap<i32, [u64; 2]>);

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("prlimit prlimit64", sig!(fn(Int, Int, Ptr, Ptr) -> Int), |c| {
        let (process, resource, new, old) = (c.int(0)?, c.int(1)?, c.pointer(2)?, c.pointer(3)?);
        if process != 0 && process != process_id(c) {
            return Err(c.unsupported(format_args!("of another process")).into());
        }
        let before = limits(c, resource)?;
        if !new.is_null() {
            set_limits(c, resource, new)?;
        }
        if !old.is_null() {
            store_limits(c, old, before)?;
        }
        c.give(0)
    }),
    on_linux64("getrlimit getrlimit64", sig!(fn(Int, Ptr) -> Int), |c| {
        let (resource, record) = (c.int(0)?, c.pointer(1)?);
        store_limits(c, record, limits(c, resource)?)?;
        c.give(0)
    }),
    on_linux64("setrlimit setrlimit64", sig!(fn(Int, Ptr) -> Int), |c| {
        let (resource, record) = (c.int(0)?, c.pointer(1)?);
        set_limits(c, resource, record)?;
        c.give(0)
    }),
];

fn store_limits(c: &mut Call<'_>, record: Pointer, [soft, hard]: [u64; 2]) -> Result<(), Stop> {
    c.write_record(record, 16, &[(0, 8, soft as i64), (8, 8, hard as i64)])
}

fn set_limits(c: &mut Call<'_>, resource: i32, record: Pointer) -> Result<(), Failure> {
    let [old_soft, old_hard] = limits(c, resource)?;
    let [soft, hard] = [c.load_long(record)? as u64, c.load_long(record.offset(8))? as u64];
    if soft > hard {
        return Err(Errno::INVAL.into());
    } else if hard > old_hard {
        return Err(Errno::PERM.into());
    } else if soft != old_soft && !matches!(resource, STACK | CORE) {
        return Err(c.unsupported(format_args!("that changes the limit of resource {resource}")).into());
    }
    c.state.get_mut::<Limits>().0.insert(resource, [soft, hard]);
    Ok(())
}

fn limits(c: &Call<'_>, resource: i32) -> Result<[u64; 2], Errno> {
    let at_start = match resource {
        STACK => [STACK_SIZE as u64, UNLIMITED],
        FILES => [MAX_DESCRIPTORS as u64; 2],
        0..RESOURCES => [UNLIMITED; 2],
        _ => return Err(Errno::INVAL),
    };
    Ok(c.state.get::<Limits>().0.get(&resource).copied().unwrap_or(at_start))
}
