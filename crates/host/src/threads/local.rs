//! What each thread has of its own: the values of keys, and `thread_local` objects to destroy.

use std::collections::BTreeMap;

use llvet_machine::Pointer;

use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::table::Table;

const MAX_KEYS: u32 = 1024;
/// `PTHREAD_DESTRUCTOR_ITERATIONS`.
const DESTRUCTOR_ROUNDS: u32 = 4;

/// The live keys and their destructors, which may be null.
#[derive(Default)]
pub(super) struct Keys(BTreeMap<u32, Pointer>);

#[derive(Default)]
pub(super) struct Locals {
    /// The keys whose value is not null.
    values: BTreeMap<u32, Pointer>,
    /// Each destructor with its object, in order of construction.
    objects: Vec<(Pointer, Pointer)>,
}

impl Locals {
    pub(super) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.values.values().copied().chain(self.objects.iter().map(|&(_, object)| object))
    }
}

pub(crate) const FUNCTIONS: Table = &[
    ("pthread_key_create __pthread_key_create tss_create", |c| {
        let (result, destructor) = (c.pointer(0)?, c.pointer(1)?);
        let keys = &mut c.system.threads.keys.0;
        let Some(key) = (0..MAX_KEYS).find(|key| !keys.contains_key(key)) else { return c.give_status(Errno::AGAIN) };
        keys.insert(key, destructor);
        c.store_int(result, key as i32)?;
        c.give(0)
    }),
    ("pthread_key_delete tss_delete", |c| {
        let key = c.int(0)? as u32;
        for thread in c.system.threads.all.values_mut() {
            thread.locals.values.remove(&key);
        }
        if c.system.threads.keys.0.remove(&key).is_some() { c.give(0) } else { c.give_status(Errno::INVAL) }
    }),
    ("pthread_getspecific tss_get", |c| {
        let key = c.int(0)? as u32;
        let value = c.this_thread().locals.values.get(&key).copied();
        c.give(value.unwrap_or(Pointer::NULL))
    }),
    ("pthread_setspecific tss_set", |c| {
        let (key, value) = (c.int(0)? as u32, c.pointer(1)?);
        if !c.system.threads.keys.0.contains_key(&key) {
            return c.give_status(Errno::INVAL);
        }
        let values = &mut c.this_thread().locals.values;
        if value.is_null() {
            values.remove(&key)
        } else {
            values.insert(key, value)
        };
        c.give(0)
    }),
    ("__cxa_thread_atexit_impl __cxa_thread_atexit", |c| {
        let entry = (c.pointer(0)?, c.pointer(1)?);
        c.this_thread().locals.objects.push(entry);
        c.give(0)
    }),
];

/// Destroys this thread's `thread_local` objects, and goes on with `rest`.
pub(crate) fn destroy_objects(c: &mut Call<'_>, rest: impl FnOnce(&mut Call<'_>) -> Outcome + 'static) -> Outcome {
    match c.this_thread().locals.objects.pop() {
        Some((destructor, object)) => {
            c.call_back(destructor, vec![c.pointer_value(object)], |c, _| destroy_objects(c, rest))
        }
        None => rest(c),
    }
}

/// Runs the destructors of this thread's keys, and goes on with `rest`. `progress` counts through every key of every
/// round, from zero.
pub(super) fn destroy_keys(c: &mut Call<'_>, mut progress: u32, rest: fn(&mut Call<'_>) -> Outcome) -> Outcome {
    while progress < DESTRUCTOR_ROUNDS * MAX_KEYS {
        let (round_start, values) = (progress - progress % MAX_KEYS, &mut c.this_thread().locals.values);
        let Some((&key, &value)) = values.range(progress % MAX_KEYS..).next() else {
            progress = round_start + MAX_KEYS;
            continue;
        };
        values.remove(&key);
        progress = round_start + key + 1;
        if let Some(&destructor) = c.system.threads.keys.0.get(&key).filter(|destructor| !destructor.is_null()) {
            return c.call_back(destructor, vec![c.pointer_value(value)], move |c, _| destroy_keys(c, progress, rest));
        }
    }
    rest(c)
}
