//! Keys, of which each thread has its own value.

use std::collections::BTreeMap;

use llvet_machine::Pointer;

use super::{Threads, this_thread};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};

const MAX_KEYS: u32 = 1024;
/// `PTHREAD_DESTRUCTOR_ITERATIONS`.
const DESTRUCTOR_ROUNDS: u32 = 4;

/// The live keys and their destructors, which may be null.
#[derive(Clone, Default)]
pub(super) struct Keys(BTreeMap<u32, Pointer>);

#[derive(Clone, Default)]
pub(super) struct Locals {
    /// The keys whose value is not null.
    values: BTreeMap<u32, Pointer>,
}

impl Locals {
    pub(super) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.values.values().copied()
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_key_create __pthread_key_create", sig!(fn(Ptr, Ptr) -> ErrorNumber), create_key),
    on_linux("tss_create", sig!(fn(Ptr, Ptr) -> ThreadCode), create_key),
    on_linux("pthread_key_delete", sig!(fn(Int) -> ErrorNumber), delete_key),
    on_linux("tss_delete", sig!(fn(Int)), delete_key),
    on_linux("pthread_getspecific tss_get", sig!(fn(Int) -> Ptr), |c| {
        let key = c.int(0)? as u32;
        let value = this_thread(c).locals.values.get(&key).copied();
        c.give(value.unwrap_or(Pointer::NULL))
    }),
    on_linux("pthread_setspecific", sig!(fn(Int, Ptr) -> ErrorNumber), set_value),
    on_linux("tss_set", sig!(fn(Int, Ptr) -> ThreadCode), set_value),
];

fn create_key(c: &mut Call<'_>) -> LibraryResult {
    let (result, destructor) = (c.pointer(0)?, c.pointer(1)?);
    let keys = &mut c.state.get_mut::<Threads>().keys.0;
    let Some(key) = (0..MAX_KEYS).find(|key| !keys.contains_key(key)) else { return Err(Errno::AGAIN.into()) };
    keys.insert(key, destructor);
    c.store_int(result, key as i32)?;
    c.give(0)
}

fn delete_key(c: &mut Call<'_>) -> LibraryResult {
    let key = c.int(0)? as u32;
    for thread in c.state.get_mut::<Threads>().all.values_mut() {
        thread.locals.values.remove(&key);
    }
    if c.state.get_mut::<Threads>().keys.0.remove(&key).is_some() { c.give(0) } else { Err(Errno::INVAL.into()) }
}

fn set_value(c: &mut Call<'_>) -> LibraryResult {
    let (key, value) = (c.int(0)? as u32, c.pointer(1)?);
    if !c.state.get::<Threads>().keys.0.contains_key(&key) {
        return Err(Errno::INVAL.into());
    }
    let values = &mut this_thread(c).locals.values;
    if value.is_null() {
        values.remove(&key)
    } else {
        values.insert(key, value)
    };
    c.give(0)
}

/// Runs the destructors of this thread's keys, and goes on with `rest`. `progress` counts through every key of every
/// round, from zero.
pub(super) fn destroy_keys(
    c: &mut Call<'_>,
    mut progress: u32,
    rest: fn(&mut Call<'_>) -> LibraryResult,
) -> LibraryResult {
    while progress < DESTRUCTOR_ROUNDS * MAX_KEYS {
        let (round_start, values) = (progress - progress % MAX_KEYS, &mut this_thread(c).locals.values);
        let Some((&key, &value)) = values.range(progress % MAX_KEYS..).next() else {
            progress = round_start + MAX_KEYS;
            continue;
        };
        values.remove(&key);
        progress = round_start + key + 1;
        if let Some(&destructor) = c.state.get::<Threads>().keys.0.get(&key).filter(|destructor| !destructor.is_null())
        {
            return c.call_back(destructor, vec![c.pointer_value(value)], move |c, _| destroy_keys(c, progress, rest));
        }
    }
    rest(c)
}
