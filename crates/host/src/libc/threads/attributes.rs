//! `pthread_attr_t`, and where a thread's stack lies.

use std::ops::RangeInclusive;

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;

use super::scheduling::{self, check_priority};
use super::{thread_argument, thread_state};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, sig};
use crate::linux::process::{PAGE_SIZE, STACK_SIZE};

// The words of a `pthread_attr_t`.
const DETACHED: u64 = 0;
const STACK: u64 = 1;
const GUARD: u64 = 2;
const STACK_ADDRESS: u64 = 3;
const EXPLICIT_SCHEDULING: u64 = 4;
/// The policy in its low byte, and the priority above.
const SCHEDULING: u64 = 5;
/// A mask, or zero if the thread inherits its creator's.
const PROCESSORS: u64 = 6;
const WORDS: u64 = 7;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("pthread_attr_init", sig!(fn(Ptr) -> ErrorNumber), |c| {
        let record = c.pointer(0)?;
        Attributes::default().store(c, record)?;
        c.give(0)
    }),
    on_linux("pthread_getattr_np", sig!(fn(Long, Ptr) -> ErrorNumber), |c| {
        let (thread, record) = (thread_argument(c)?, c.pointer(1)?);
        let attributes = thread_state(c, thread).attributes;
        attributes.store(c, record)?;
        c.give(0)
    }),
    on_linux("pthread_attr_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        get(c, DETACHED).map_err(Failure::from).and(c.give(0))
    }),
    on_linux("pthread_attr_setdetachstate", sig!(fn(Ptr, Int) -> ErrorNumber), |c| set_within(c, DETACHED, 0..=1)),
    on_linux("pthread_attr_getdetachstate", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| give_int(c, DETACHED, |it| it)),
    on_linux("pthread_attr_setstacksize", sig!(fn(Ptr, Size) -> ErrorNumber), |c| {
        let size = stack_size_argument(c, 1)?;
        set(c, STACK, size)
    }),
    on_linux("pthread_attr_getstacksize", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| give_word(c, STACK, 1)),
    on_linux("pthread_attr_setguardsize", sig!(fn(Ptr, Size) -> ErrorNumber), |c| {
        let size = c.size(1)?;
        set(c, GUARD, size)
    }),
    on_linux("pthread_attr_getguardsize", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| give_word(c, GUARD, 1)),
    on_linux("pthread_attr_getstack", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        give_word(c, STACK_ADDRESS, 1)?;
        give_word(c, STACK, 2)
    }),
    on_linux("pthread_attr_setscope", sig!(fn(Ptr, Int) -> ErrorNumber), |c| match c.int(1)? {
        // Linux has only `PTHREAD_SCOPE_SYSTEM`.
        0 => c.give(0),
        1 => Err(Errno::OPNOTSUPP.into()),
        _ => Err(Errno::INVAL.into()),
    }),
    on_linux("pthread_attr_getscope", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| give_int(c, DETACHED, |_| 0)),
    on_linux("pthread_attr_setinheritsched", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        set_within(c, EXPLICIT_SCHEDULING, 0..=1)
    }),
    on_linux("pthread_attr_getinheritsched", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        give_int(c, EXPLICIT_SCHEDULING, |it| it)
    }),
    on_linux("pthread_attr_setschedpolicy", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        let (policy @ 0..=2, old) = (c.int(1)?, get(c, SCHEDULING)?) else { return Err(Errno::INVAL.into()) };
        set(c, SCHEDULING, old & !0xff | policy as u64)
    }),
    on_linux("pthread_attr_getschedpolicy", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        give_int(c, SCHEDULING, |it| it & 0xff)
    }),
    on_linux("pthread_attr_setschedparam", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let (parameters, policy) = (c.pointer(1)?, get(c, SCHEDULING)? & 0xff);
        let priority = c.load_int(parameters)?;
        check_priority(policy as i32, priority)?;
        set(c, SCHEDULING, (priority as u64) << 8 | policy)
    }),
    on_linux("pthread_attr_getschedparam", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        give_int(c, SCHEDULING, |it| it >> 8)
    }),
    on_linux("pthread_attr_setaffinity_np", sig!(fn(Ptr, Size, Ptr) -> ErrorNumber), |c| {
        /// Makes the mask of an empty set differ from none.
        const GIVEN: u64 = 1 << 16;
        let is_given = c.size(1)? != 0 && !c.pointer(2)?.is_null();
        let mask = if is_given { scheduling::mask_argument(c)? | GIVEN } else { 0 };
        set(c, PROCESSORS, mask)
    }),
];

/// What a thread keeps of its attributes.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub(super) is_detached: bool,
    stack_size: u64,
    guard_size: u64,
    /// The stack's lowest address, if it has been [placed](place_stack).
    stack_address: Option<u64>,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { is_detached: false, stack_size: STACK_SIZE as u64, guard_size: PAGE_SIZE, stack_address: None }
    }
}

impl Attributes {
    /// The attributes for a new thread, and the processors that they name. `record` may be null.
    pub(super) fn load(c: &mut Call<'_>, record: Pointer) -> Result<(Self, Option<u64>), Failure> {
        if record.is_null() {
            return Ok((Self::default(), None));
        }
        let mut words = [0; WORDS as usize];
        for (index, word) in (0..).zip(&mut words) {
            *word = load_word(c, record, index)?;
        }
        let word = |index: u64| words[index as usize];
        if word(STACK_ADDRESS) != 0 {
            return Err(c.unsupported(format_args!("on a given stack")).into());
        } else if word(STACK) >= 1 << 46 {
            return Err(Errno::AGAIN.into());
        } else if word(EXPLICIT_SCHEDULING) != 0 {
            scheduling::check_policy(c, (word(SCHEDULING) & 0xff) as i32, (word(SCHEDULING) >> 8) as i32)?;
        }
        let processors = (word(PROCESSORS) != 0).then(|| scheduling::existing(word(PROCESSORS))).transpose()?;
        let guard_size = word(GUARD).checked_next_multiple_of(PAGE_SIZE).ok_or(Errno::INVAL)?;
        let attributes =
            Self { is_detached: word(DETACHED) != 0, stack_size: word(STACK), guard_size, stack_address: None };
        Ok((attributes, processors))
    }

    fn store(self, c: &mut Call<'_>, record: Pointer) -> Result<(), Stop> {
        let size = c.word_size();
        let words = [
            (DETACHED, self.is_detached.into()),
            (STACK, self.stack_size),
            (GUARD, self.guard_size),
            (STACK_ADDRESS, self.stack_address.unwrap_or(0)),
        ];
        c.write_record(record, WORDS * size, &words.map(|(word, value)| (word * size, size as u32, value as i64)))
    }
}

/// Keeps a new thread's stack objects in one range of addresses, if the program can ask which.
pub(super) fn place_stack(c: &mut Call<'_>, thread: ThreadId) {
    if c.guest.mentions("pthread_getattr_np") {
        let attributes = thread_state(c, thread).attributes;
        let size = attributes.stack_size.next_multiple_of(PAGE_SIZE);
        // What is reported of the stack is its top, where the first objects are.
        let address = c.guest.place_stack(thread, size).map(|lowest| lowest + size - attributes.stack_size);
        thread_state(c, thread).attributes.stack_address = Some(address.unwrap_or(NOWHERE));
    }
}

/// The same for the first thread, which has no guard.
pub(crate) fn place_first_stack(c: &mut Call<'_>) {
    let thread = c.guest.thread();
    thread_state(c, thread).attributes.guard_size = 0;
    place_stack(c, thread);
}

/// The address of a stack that could not be placed.
const NOWHERE: u64 = 1;

fn stack_size_argument(c: &mut Call<'_>, index: usize) -> Result<u64, Failure> {
    let least = if c.word_size() == 8 { c.target().aarch64_or(128 << 10, 16 << 10) } else { 16 << 10 };
    Ok(Some(c.size(index)?).filter(|&size| size >= least).ok_or(Errno::INVAL)?)
}

fn load_word(c: &mut Call<'_>, record: Pointer, word: u64) -> Result<u64, Stop> {
    Ok(c.load_defined(record.offset(word * c.word_size()), c.word_kind())?.bits.low_u64())
}

/// A word of the attributes in argument 0.
fn get(c: &mut Call<'_>, word: u64) -> Result<u64, Stop> {
    let record = c.pointer(0)?;
    load_word(c, record, word)
}

fn set(c: &mut Call<'_>, word: u64, value: u64) -> LibraryResult {
    let record = c.pointer(0)?;
    c.store_long(record.offset(word * c.word_size()), value as i64)?;
    c.give(0)
}

fn set_within(c: &mut Call<'_>, word: u64, allowed: RangeInclusive<i32>) -> LibraryResult {
    let value = Some(c.int(1)?).filter(|value| allowed.contains(value)).ok_or(Errno::INVAL)?;
    set(c, word, value as u64)
}

/// Stores a part of a word where argument 1 points.
fn give_int(c: &mut Call<'_>, word: u64, part: fn(u64) -> u64) -> LibraryResult {
    let (value, result) = (get(c, word)?, c.pointer(1)?);
    c.store_int(result, part(value) as i32)?;
    c.give(0)
}

/// Stores a word where argument `index` points.
fn give_word(c: &mut Call<'_>, word: u64, index: usize) -> LibraryResult {
    let (value, result) = (get(c, word)?, c.pointer(index)?);
    if (word, value) == (STACK_ADDRESS, NOWHERE) {
        return Err(c.unsupported(format_args!("where there are too few addresses to keep a stack together")).into());
    }
    c.store_long(result, value as i64)?;
    c.give(0)
}
