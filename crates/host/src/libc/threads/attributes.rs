//! `pthread_attr_t`, and the settings of a thread's scheduling.

use llvet_machine::Pointer;
use llvet_semantics::Scalar;

use crate::call::{Call, LibraryResult, Table, on_linux, sig};
use crate::linux::process::{PAGE_SIZE, STACK_SIZE};

// The words of a `pthread_attr_t`.
const DETACHED: u64 = 0;
const STACK: u64 = 1;
const GUARD: u64 = 2;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_attr_init", sig!(fn(Ptr) -> ErrorNumber), |c| default_attributes(c, 0)),
    on_linux("pthread_getattr_np", sig!(fn(Long, Ptr) -> ErrorNumber), |c| default_attributes(c, 1)),
    on_linux("pthread_attr_setdetachstate", sig!(fn(Ptr, Int) -> ErrorNumber), |c| set_attribute(c, DETACHED)),
    on_linux("pthread_attr_setstacksize", sig!(fn(Ptr, Size) -> ErrorNumber), |c| set_attribute(c, STACK)),
    on_linux("pthread_attr_setguardsize", sig!(fn(Ptr, Size) -> ErrorNumber), |c| set_attribute(c, GUARD)),
    on_linux("pthread_attr_getdetachstate", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| get_attribute(c, DETACHED, 1, 32)),
    on_linux("pthread_attr_getstacksize", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        get_attribute(c, STACK, 1, c.guest.pointer_width())
    }),
    on_linux("pthread_attr_getguardsize", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        get_attribute(c, GUARD, 1, c.guest.pointer_width())
    }),
    on_linux("pthread_attr_getstack", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        // Frames are not laid out in a stack. Runtimes only use its address to recognise an overflow.
        let address = c.pointer(1)?;
        c.store_pointer(address, Pointer::from_address(0x7000_0000))?;
        get_attribute(c, STACK, 2, c.guest.pointer_width())
    }),
    // Without priorities or `fork`, these change nothing.
    on_linux("pthread_attr_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux(
        "pthread_attr_setscope pthread_attr_setschedpolicy pthread_attr_setinheritsched",
        sig!(fn(Ptr, Int) -> ErrorNumber),
        |c| c.give(0),
    ),
    on_linux("pthread_attr_setschedparam", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux("pthread_setaffinity_np", sig!(fn(Long, Size, Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux("pthread_setconcurrency", sig!(fn(Int) -> ErrorNumber), |c| c.give(0)),
    on_linux("pthread_atfork", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux("pthread_attr_setaffinity_np", sig!(fn(Ptr, Size, Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux("pthread_setschedparam", sig!(fn(Long, Int, Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux("sched_setaffinity", sig!(fn(Int, Size, Ptr) -> Int), |c| c.give(0)),
];

fn default_attributes(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let (attributes, word) = (c.pointer(index)?, c.word_size());
    let fields = [(STACK * word, word as u32, STACK_SIZE), (GUARD * word, word as u32, PAGE_SIZE as i64)];
    c.write_record(attributes, 3 * word, &fields)?;
    c.give(0)
}

fn set_attribute(c: &mut Call<'_>, word: u64) -> LibraryResult {
    let (attributes, value) = (c.pointer(0)?, c.integer(1)?);
    c.store_long(attributes.offset(word * c.word_size()), value)?;
    c.give(0)
}

/// Stores an attribute, in `width` bits, where argument `index` points.
fn get_attribute(c: &mut Call<'_>, word: u64, index: usize, width: u32) -> LibraryResult {
    let (attributes, result) = (c.pointer(0)?, c.pointer(index)?);
    let value = c.load_long(attributes.offset(word * c.word_size()))?;
    c.guest.store(result, &Scalar::int(width, value as u64))?;
    c.give(0)
}
